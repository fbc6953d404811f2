//! `gatewalk init`

use anyhow::Result;
use clap::ValueEnum;
use dialoguer::{Input, MultiSelect, Select};
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{CONFIG, DIR};
use gatewalk_sys::text::{self, count};
use itertools::Itertools;
use serde_json::json;

use super::report::{Report, paragraphs};
use super::{DryRun, trial};
use crate::cli::Cx;
use crate::config::Platform;
use crate::hosts::Host;
use crate::install::takeover::{self, Imported, TOOL};
use crate::install::{
    self, Action, Changes, Checks, InstallSummary, InstallTarget, Request, Settings, WriteMode, trust,
};
use crate::plans::verify_line::{CANNOT_FAIL, MAKE_IT_FAIL};
use crate::rules::Pin;

#[derive(clap::Args)]
pub struct Args {
    /// The hosts to install for [default: those found, else claude and codex]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    host: Vec<Host>,
    /// The kind of project [default: from the build files]
    #[arg(long, ignore_case = true)]
    platform: Option<Platform>,
    /// A command that must pass before a change is done; repeat for several [default: from the build files]
    #[arg(long, value_name = "CMD")]
    verify: Vec<String>,
    /// Leave the config, lock, overlays, specs, plans and memory visible to git, for the team to commit
    #[arg(long)]
    shared: bool,
    /// Keep Gatewalk's agent commands off the hosts' allow lists, or take them off
    #[arg(long)]
    no_allow: bool,
    /// Register Gatewalk's MCP server with the hosts
    #[arg(long)]
    mcp: bool,
    /// Take that server out again
    #[arg(long, conflicts_with = "mcp")]
    no_mcp: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    if args.verify.iter().any(|command| command.trim().is_empty()) {
        return Err(Problem::usage("--verify needs a command").hint("write it like --verify 'make test'").into());
    }
    if let Some(command) = args.verify.iter().find(|command| gatewalk_shell::cannot_fail(command)) {
        return Err(Problem::usage(format!("{} {CANNOT_FAIL}", text::code(command))).hint(MAKE_IT_FAIL).into());
    }
    let (home, mode) = (Home::locate()?, args.dry_run.mode());
    let target = match InstallTarget::around(&cx.dir)? {
        Some(target) => target,
        None => choose_root(cx, &home)?,
    };
    let hosts: Vec<_> = Host::ALL.into_iter().filter(|host| args.host.contains(host)).collect();
    let mut request = Request {
        docs_mcp: None,
        mcp: (args.mcp || args.no_mcp).then_some(args.mcp),
        settings: Settings {
            platform: args.platform,
            hosts: Some(hosts).filter(|hosts| !hosts.is_empty()),
            verify: (!args.verify.is_empty()).then(|| Checks { commands: args.verify, folders: Vec::new() }),
            shared: args.shared.then_some(true),
        },
        allow: if args.no_allow { Some(false) } else { cx.ui.yes.then_some(true) },
        take_over: (cx.ui.yes && takeover::is_present(target.root())).then_some(true),
        may_change_tracked: cx.ui.yes,
        pack: None,
    };
    let is_first = !target.is_configured()?;
    if is_first && request.settings.verify.is_none() {
        for why in install::unreadable(target.root()) {
            cx.ui.progress(format_args!("warning: no check is proposed from {why}"));
        }
    }
    if cx.ui.asks() && mode == WriteMode::Apply {
        interview(cx, &target, &home, &mut request)?;
    }
    let (mut summary, mut outcome) = install::sync(&target, &home, &request, mode)?;
    let imports = request.take_over == Some(true) && mode == WriteMode::Apply;
    let imported = imports
        .then(|| takeover::import(&target, &home, &mut summary, &mut outcome, crate::flow::adopt))
        .transpose()?;

    let commands = trust::commands(&summary.config);
    if mode == WriteMode::Apply {
        trust::accept(&target.project(), &commands)?;
    }
    let report = Report { outcome: &outcome, mode, base: target.root() };
    let next = if mode == WriteMode::Apply { next_steps(&target, &summary, &outcome) } else { Vec::new() };
    let value = json!({
        "root": target.root(),
        "hosts": summary.hosts,
        "platform": summary.config.platform,
        "verify": summary.config.verify.commands,
        "commands": commands,
        "shared": summary.config.shared,
        "rules": summary.rules,
        "allowed": summary.choices.allow == Some(true),
        "mcp": summary.choices.mcp,
        "plugins_turned_off": plugins_turned_off(&target, &summary, &outcome),
        "imported": imported,
        "next": next,
    });
    let taken_over = match imported {
        Some(imported) => describe_import(&imported, &summary),
        None if request.take_over == Some(true) => {
            format!("It would then import {TOOL}'s pack, specs, plans and progress.")
        }
        None => String::new(),
    };
    let steps: String = next.iter().map(|step| format!("\n  - {step}")).collect();
    let next = if steps.is_empty() { steps } else { format!("Next:{steps}") };
    cx.ui.result(
        &report.json(value),
        paragraphs([report.text(describe(&target, &summary, &report)), taken_over, next]),
    )?;
    if is_first && cx.ui.asks() && !cx.ui.json && mode == WriteMode::Apply && !summary.config.verify.commands.is_empty()
    {
        trial::offer(cx, target.root(), &summary.config.verify)?;
    }
    Ok(Exit::Done)
}

/// Below a repository's top, the person may mean one project of a monorepo, or the whole.
fn choose_root(cx: &Cx, home: &Home) -> Result<InstallTarget> {
    let here = InstallTarget::for_new(&cx.dir, home)?;
    if !cx.ui.asks() || here.root() == here.checkout.top {
        return Ok(here);
    }
    let items = [
        format!("this folder, {}", here.root().display()),
        format!("the whole repository, {}", here.checkout.top.display()),
    ];
    match Select::new().with_prompt("The project is").items(&items).default(0).interact()? {
        0 => Ok(here),
        _ => InstallTarget::for_new(&here.checkout.top, home),
    }
}

/// Asks what flags, the config and earlier answers leave open.
fn interview(cx: &Cx, target: &InstallTarget, home: &Home, request: &mut Request) -> Result<()> {
    // A file that would stop the install does so before the person has answered anything.
    install::sync(target, home, request, WriteMode::DryRun)?;
    if !target.is_configured()? {
        request.settings = confirm_settings(cx, target, &request.settings)?;
    }
    let (summary, _) = install::sync(target, home, request, WriteMode::DryRun)?;
    if summary.choices.allow.is_none() {
        cx.ui.progress(format_args!(
            "The agent's commands (`gatewalk next` and the like) run only the Verify lines\n\
             of plans that you approve, and your checks: {}",
            checks(&summary.config.verify.commands)
        ));
        request.allow = Some(cx.ui.confirm("Let the agent run them unasked, outside its sandbox?", true)?);
    }
    if summary.choices.take_over.is_none() && takeover::is_present(target.root()) {
        cx.ui.progress(format_args!(
            "{TOOL} is installed here. Gatewalk can import its rules, plans and progress, and switch\n\
             its hooks and skills off for this repository. None of its files is deleted."
        ));
        request.take_over = Some(cx.ui.confirm("Take over?", true)?);
    }
    ask_about_tracked(cx, target, home, request)
}

pub fn ask_about_tracked(cx: &Cx, target: &InstallTarget, home: &Home, request: &mut Request) -> Result<()> {
    let (_, outcome) = install::sync(target, home, request, WriteMode::DryRun)?;
    if !outcome.withheld.is_empty() {
        let names = Report { outcome: &outcome, mode: WriteMode::DryRun, base: target.root() }.names(&outcome.withheld);
        cx.ui.progress(format_args!("Git tracks {}. Gatewalk's entries hold paths of this machine.", names.join(", ")));
        request.may_change_tracked = cx.ui.confirm("Add them anyway? `gatewalk uninstall` takes them out.", false)?;
    }
    Ok(())
}

fn confirm_settings(cx: &Cx, target: &InstallTarget, asked: &Settings) -> Result<Settings> {
    let found = install::propose(target.root(), asked);
    let (mut hosts, platform) = (found.hosts.clone().unwrap_or_default(), found.platform.unwrap_or_default());
    let Checks { commands: proposed, folders } = found.verify.clone().unwrap_or_default();
    cx.ui.progress(format_args!("Proposed for {}:\n{}", target.root().display(), table(&hosts, platform, &proposed)));
    if cx.ui.confirm("Install with these?", true)? {
        let commands = if proposed.is_empty() { ask_commands(&[])? } else { proposed };
        return Ok(Settings { verify: Some(Checks { commands, folders }), ..found });
    }
    let items = Host::ALL.map(|host| (host.title(), hosts.contains(&host)));
    hosts.clear();
    while hosts.is_empty() {
        let chosen =
            MultiSelect::new().with_prompt("Hosts (space picks, enter confirms)").items_checked(items).interact()?;
        hosts.extend(chosen.into_iter().map(|index| Host::ALL[index]));
    }
    let platforms = Platform::value_variants();
    let current = platforms.iter().position(|known| *known == platform).unwrap_or_default();
    let platform = platforms[Select::new().with_prompt("Platform").items(platforms).default(current).interact()?];
    let verify = Some(Checks { commands: ask_commands(&proposed)?, folders });
    Ok(Settings { hosts: Some(hosts), platform: Some(platform), verify, ..found })
}

fn ask_commands(proposed: &[String]) -> Result<Vec<String>> {
    let mut commands = Vec::new();
    for position in 0.. {
        let prompt =
            if position == 0 { "A command that must pass (empty for none)" } else { "Another (empty for no more)" };
        let initial = proposed.get(position).cloned().unwrap_or_default();
        let typed: String =
            Input::new().with_prompt(prompt).with_initial_text(initial).allow_empty(true).interact_text()?;
        match typed.trim() {
            "" if position + 1 >= proposed.len() => break,
            "" => {}
            command => commands.push(command.to_owned()),
        }
    }
    Ok(commands)
}

fn checks(commands: &[String]) -> String {
    if commands.is_empty() { "none".into() } else { commands.join("; ") }
}

fn table(hosts: &[Host], platform: Platform, commands: &[String]) -> String {
    let hosts: Vec<_> = hosts.iter().map(|host| host.title()).collect();
    format!("  hosts     {}\n  platform  {platform}\n  checks    {}", hosts.join(", "), checks(commands))
}

fn describe(target: &InstallTarget, summary: &InstallSummary, report: &Report) -> String {
    let table = table(&summary.hosts, summary.config.platform, &summary.config.verify.commands);
    let mcp = if summary.choices.mcp { "\n  MCP       on" } else { "" };
    let row = |label: &str, items: Vec<String>| match items.is_empty() {
        true => String::new(),
        false => format!("\n  {label:10}{}", text::short_list(&items).replace('`', "")),
    };
    let steps = &report.outcome.steps;
    let edited = steps.iter().filter(|step| step.action() == Action::Change).map(|step| report.name(&step.path));
    let plugins = plugins_turned_off(target, summary, report.outcome).into_iter().map(|name| {
        format!("\nIf you use the {name} plugin, it is now off in this project, as its workflow would compete.")
    });
    let changed = row("changed", edited.collect()) + &plugins.collect::<String>();
    let mut others = trust::commands(&summary.config);
    others.retain(|command| command.key != "verify.commands");
    let others =
        (!others.is_empty()).then(|| format!("\nThe config lets it run these too:\n{}", trust::listed(&others)));
    format!(
        "Gatewalk is installed in {} ({}).\n{table}\n  rules     {}{mcp}{changed}{}",
        target.root().display(),
        report.tally(),
        summary.rules,
        others.unwrap_or_default()
    )
}

/// The plugins whose skills compete with Gatewalk's, and that this run has switched off for the repository.
fn plugins_turned_off(target: &InstallTarget, summary: &InstallSummary, outcome: &Changes) -> Vec<&'static str> {
    let of_host = |host: &Host| {
        let step = outcome.steps.iter().find(|step| step.path == host.hooks_file(&target.places))?;
        let [before, after] = [&step.before, &step.after].map(|it| host.plugins_off(it.as_deref().unwrap_or_default()));
        Some(after.into_iter().filter(move |plugin| !before.contains(plugin)))
    };
    let names = summary.hosts.iter().filter_map(of_host).flatten().filter_map(|plugin| plugin.split('@').next());
    names.unique().collect()
}

fn describe_import(imported: &Imported, summary: &InstallSummary) -> String {
    let mut lines = Vec::from_iter(imported.pack.then(|| "its rules pack is now this project's".to_owned()));
    if !imported.documents.is_empty() {
        lines.push(format!("{} copied to {DIR}/", count(imported.documents.len(), "document")));
    }
    let parked = |name| format!("unfinished work is parked: `gatewalk switch {name}` resumes it, for your approval");
    lines.extend(imported.changes.iter().map(parked).chain(imported.notes.iter().cloned()));
    lines.extend(summary.hosts.iter().filter_map(|host| host.stop_hooks_of(TOOL)));
    let lines: String = lines.iter().map(|line| format!("\n  - {line}")).collect();
    format!("Gatewalk has taken over from {TOOL}, whose files are as they were.{lines}")
}

fn next_steps(target: &InstallTarget, summary: &InstallSummary, outcome: &Changes) -> Vec<String> {
    let changed = |path| outcome.steps.iter().any(|step| step.path == path);
    let skills: Vec<_> = summary.skills.iter().map(String::as_str).collect();
    let obstacles = summary.hosts.iter().flat_map(|host| host.obstacles(&target.places, &skills));
    let mut steps: Vec<_> =
        obstacles.map(|fault| format!("In {}, {}: {}.", fault.file, fault.message, fault.fix)).collect();
    if summary.config.verify.commands.is_empty() {
        steps.push(
            "Name a check with `gatewalk init --verify 'COMMAND'`. Without one, no change counts as verified.".into(),
        );
    }
    if summary.choices.allow.is_none() {
        steps.push(
            "Run `gatewalk init --yes` to allow-list the agent's commands. Until then the host asks for each.".into(),
        );
    }
    if summary.choices.take_over.is_none() && takeover::is_present(target.root()) {
        steps.push(format!("Run `gatewalk init --yes` to take over from {TOOL}. Until then both steer the agent."));
    }
    if summary.config.shared {
        steps.extend(
            Pin::load(target.root()).ok().flatten().and_then(|pin| pin.out_of_reach("rules use")).map(|why| why + "."),
        );
    }
    if summary.config.shared && changed(target.root().join(CONFIG)) {
        steps.push(format!("Commit {DIR}/. A teammate's `gatewalk init` then makes the same install."));
    }
    for host in summary.hosts.iter().filter(|host| changed(host.hooks_file(&target.places))) {
        steps.extend(
            host.first_start().map(|step| format!("{} skips hooks until you trust them:\n    {step}.", host.title())),
        );
    }
    let is_builtin = || Pin::load(target.root()).ok().flatten().is_some_and(|pin| pin.is_builtin());
    if summary.config.platform == Platform::Android && changed(target.root().join(CONFIG)) && is_builtin() {
        steps.push(
            "To have examples from your own code, run `gatewalk rules new DIR --from .` and `gatewalk rules use DIR`."
                .into(),
        );
    }
    let hosts: Vec<_> = summary.hosts.iter().map(|host| format!("`{host}`")).collect();
    steps.push(format!(
        "Start {} in that folder and describe a change. `gatewalk doctor` checks the install.\n    \
         A light job needs no plan. To have a larger one done without a plan, type {}.",
        hosts.join(" or "),
        summary.hosts.iter().map(|host| format!("`{}gw-quick JOB`", host.sigil())).unique().join(" or ")
    ));
    steps
}
