//! `run`: its flags, and the summary that the person approves.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::text;
use itertools::Itertools;
use jiff::SignedDuration;
use serde_json::json;

use super::run_view::View;
use super::shard::Sharding;
use crate::agents::money::Windows;
use crate::cli::Cx;
use crate::config::run::{Agent, Role, Slot};
use crate::flow::calling::Limits;
use crate::flow::{SnapshotCause, Workspace, remember};
use crate::hosts::headless;
use crate::plans::verifying::only_verifies;
use crate::run;
use crate::run::event::{Event, RunEnd};
use crate::run::source::{self, Proposal};
use crate::run::{Options, Runner};

const TASKS_SHOWN: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// A plan of ours, or a task list of Ralph, spec-kit, OpenSpec or superpowers [default: the active plan]
    plan: Option<PathBuf>,
    /// The check for tasks that have none (repeatable)
    #[arg(long, value_name = "CMD", value_parser = super::words)]
    verify: Vec<String>,
    /// Have a model write the spec and the plan for GOAL, and stop for approval
    #[arg(long, value_name = "GOAL", conflicts_with_all = ["plan", "verify"], value_parser = super::words)]
    draft: Option<String>,
    /// The agent for roles that the config leaves open [default: the project's first host]
    #[arg(long, conflicts_with = "agent_command")]
    agent: Option<Agent>,
    /// Any other agent: it gets the prompt on stdin, and GATEWALK_ROLE and GATEWALK_TASK
    #[arg(long, value_name = "CMD", value_parser = super::words)]
    agent_command: Option<String>,
    /// Attempts for each task [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    attempts: Option<u32>,
    /// The time limit of one attempt [default: 30m]
    #[arg(long, value_name = "TIME", value_parser = time)]
    timeout: Option<Duration>,
    /// How long an agent may print nothing [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = time)]
    idle: Option<Duration>,
    /// Pause once this run has cost so many dollars
    #[arg(long, value_name = "DOLLARS", value_parser = dollars)]
    budget: Option<f64>,
    /// Call models only within the config's off-peak windows
    #[arg(long)]
    off_peak: bool,
    /// Work on up to N tasks with disjoint files at once, in scratch checkouts
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=32))]
    jobs: u8,
    /// Waive the judge and the final review; the report says so
    #[arg(long)]
    no_review: bool,
    /// Show the tasks as they are read, and start nothing
    #[arg(long, conflicts_with_all = ["draft", "shard", "patch_out"])]
    dry_run: bool,
    #[command(flatten)]
    sharding: Sharding,
}

fn time(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<SignedDuration>().ok().filter(SignedDuration::is_positive);
    time.map(SignedDuration::unsigned_abs).ok_or("write it like 90s, 30m or 2h")
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$').parse().ok().filter(|sum: &f64| *sum > 0.0).ok_or("write it like 5 or 2.50")
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    if args.dry_run {
        return show_tasks(cx, &args);
    }
    let Args {
        plan,
        verify,
        draft,
        agent,
        agent_command,
        attempts,
        timeout,
        idle,
        budget,
        off_peak,
        jobs,
        no_review,
        ..
    } = args;
    let mut sharding = args.sharding;
    let agent = Slot { agent, command: agent_command, ..Slot::default() };
    let options =
        Options { limits: Limits { agent, timeout, idle, budget, off_peak }, attempts, jobs: jobs.into(), no_review };
    let project = cx.project()?;
    let lock = run::exclusive(&project)?;
    super::person::accept_commands(cx, &project)?;
    let mut view = View::new(cx.ui);
    let mut tell = |event| view.show(&event);
    let exit = Workspace::with(&project, SnapshotCause::Resuming, |work| {
        Windows::parse(&work.config.run.off_peak)?;
        if off_peak && work.config.run.off_peak.is_empty() {
            return Err(Problem::usage("no off-peak window is set")
                .hint("add off_peak = [\"22:00-06:00\"] under [run] in the config")
                .into());
        }
        if work.store.open_change().is_none() {
            remember::capture(work)?.into_iter().for_each(|remembered| cx.ui.progress(remembered));
        }
        if let Some(goal) = &draft {
            let shown = Runner::new(work, &options, lock, &mut tell).draft(goal)?;
            let text = format!("{shown}\nNext: read the spec and the plan; `gatewalk run` approves and runs them.");
            tell(Event::Drafted { text });
            return Ok(Exit::Done);
        }
        let mut proposal = source::propose(work, plan.map(|plan| cx.dir.join(plan)).as_deref(), &verify)?;
        let has_tasks = sharding.narrow(cx, work, &mut proposal)?;
        if !has_tasks || proposal.is_spent(work) {
            let text = if has_tasks { "Every task is done already." } else { "There is nothing to do." };
            return cx
                .ui
                .print(if cx.ui.json { json!({"event": "notice", "text": text}).to_string() } else { text.into() })
                .map(|()| Exit::Done);
        }
        let mut runner = Runner::new(work, &options, lock, &mut tell);
        cx.ui.progress(summary(&proposal, &mut runner, &options)?);
        let ask = || cx.ui.confirm("Approve these tasks and checks, and start?", true);
        if cx.ui.asks() && !runner.work().store.unlocked(ask)?? {
            return Err(Problem::new("the run was not started").into());
        }
        proposal.approve(runner.work())?;
        sharding.confine(runner.work())?;
        Ok(if runner.run()? == RunEnd::Done { Exit::Done } else { Exit::Refused })
    })?;
    sharding.write(cx, &project, exit)
}

fn show_tasks(cx: &Cx, args: &Args) -> Result<Exit> {
    let mut work = Workspace::read_only(&cx.project()?, SnapshotCause::Terminal)?;
    let file = args.plan.as_ref().map(|plan| cx.dir.join(plan));
    let proposal = source::propose(&mut work, file.as_deref(), &args.verify)?;
    let mut lines = vec![heading(&proposal)];
    for task in &proposal.open {
        let remark = if only_verifies(task) { " (needs no edit)" } else { "" };
        lines.push(format!("\nTask {}: {}{remark}", task.id, text::one_line(&task.title)));
        lines.push(format!("  Files: {}", if task.files == ["**"] { "any".into() } else { text::codes(&task.files) }));
        lines.extend((!task.after.is_empty()).then(|| format!("  After: {}", task.after.iter().join(", "))));
        lines.extend(task.checks().map(|command| format!("  Verify: {}", text::code(&command))));
    }
    lines.extend(proposal.warnings.iter().map(|warning| format!("warning: {warning}")));
    let tasks = proposal.open.iter().map(|it| json!({"id": it.id, "title": it.title, "files": it.files, "after": it.after, "verify": it.checks().collect_vec()}));
    let value =
        json!({"event": "tasks", "title": proposal.title, "tasks": tasks.collect_vec(), "done": proposal.finished});
    cx.ui.print(if cx.ui.json { value.to_string() } else { lines.join("\n") }).map(|()| Exit::Done)
}

fn heading(proposal: &Proposal) -> String {
    let open = text::count(proposal.open.len(), "task");
    format!("{}: {open} to do, {} done.", text::one_line(&proposal.title), proposal.finished)
}

fn summary(proposal: &Proposal, runner: &mut Runner, options: &Options) -> Result<String> {
    let mut lines = vec![heading(proposal)];
    lines.extend(proposal.open.iter().take(TASKS_SHOWN).map(|task| {
        let anywhere = if task.files == ["**"] { " (may write anywhere)" } else { "" };
        format!("  {:>3}  {}{anywhere}", task.id, text::clip(&text::one_line(&task.title), 100))
    }));
    lines.extend(
        proposal.open.get(TASKS_SHOWN).map(|_| format!("       and {} more", proposal.open.len() - TASKS_SHOWN)),
    );
    lines.push("Checks that Gatewalk will run:".into());
    let own = runner.work().config.verify.commands.clone();
    lines.extend(
        proposal
            .open
            .iter()
            .flat_map(|task| task.verify.clone())
            .chain(own)
            .unique()
            .map(|command| format!("  {command}")),
    );
    let modules = crate::flow::checking::module_templates(runner.work())
        .into_iter()
        .map(|(_, command)| command)
        .unique()
        .collect_vec();
    lines.extend(modules.iter().map(|command| format!("  {command}    (for each touched module)")));
    lines.push("Roles:".into());
    let reviewing = [Role::Judge, Role::Reviewer].into_iter().filter(|_| !options.no_review);
    let mut filled: Vec<(String, Vec<String>)> = Vec::new();
    for role in Role::WORKERS.into_iter().chain([Role::Dispatcher, Role::Supervisor]).chain(reviewing) {
        let Some(agent) =
            runner.slot(role)?.map(|slot| slot.command.clone().unwrap_or_else(|| headless::describe(&slot)))
        else {
            continue;
        };
        match filled.iter_mut().find(|(other, _)| *other == agent) {
            Some((_, roles)) => roles.push(role.to_string()),
            None => filled.push((agent, vec![role.to_string()])),
        }
    }
    lines.extend(filled.iter().map(|(agent, roles)| format!("  {}: {agent}", roles.join(", "))));
    let limits = &runner.work().config.run;
    let time = |flag: Option<Duration>, set| flag.and_then(|flag| SignedDuration::try_from(flag).ok()).unwrap_or(set);
    lines.push(format!(
        "Limits: {} a task, {:#} an attempt, {:#} of silence, {}. Nothing is committed.",
        text::count(options.attempts.unwrap_or(limits.attempts) as usize, "attempt"),
        time(options.limits.timeout, limits.timeout),
        time(options.limits.idle, limits.idle),
        options.limits.budget.map_or("no budget".into(), |budget| format!("${budget:.2}")),
    ));
    lines.extend(proposal.warnings.iter().map(|warning| format!("warning: {warning}")));
    Ok(lines.join("\n"))
}
