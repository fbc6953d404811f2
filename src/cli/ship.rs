//! `ship`: its flags, what the person is shown before they agree, and the result.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_forge as forge;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::text;
use itertools::Itertools;

use super::Cx;
use crate::config::Config;
use crate::flow::{SnapshotCause, Workspace, shelf};
use crate::run;
use crate::ship::report::{Branch, BranchState, CheckResult, ShipReport, Unshipped};
use crate::ship::{FinishedWork, Options, PublishLevel, ShipPlan, Ticket, bundle};
use crate::work::store::Store;
use crate::work::trees::Trees;

#[derive(clap::Args)]
pub struct Args {
    /// The change [default: the active or the latest one]
    name: Option<String>,
    /// Ship the folders that `run --patch-out` wrote
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with = "name")]
    from: Vec<PathBuf>,
    /// Go on where a shard's folder is missing
    #[arg(long, requires = "from")]
    partial: bool,
    /// The most files in one branch [default: 100]
    #[arg(long, value_name = "FILES")]
    batch: Option<NonZeroUsize>,
    /// The most branches that await a merge at a time [default: 3]
    #[arg(long, value_name = "N")]
    max_branches: Option<NonZeroUsize>,
    /// Leave out these tasks, and those that cannot be parted from them
    #[arg(long, value_name = "TASK,...", value_delimiter = ',')]
    skip: Vec<u32>,
    /// Push the branches
    #[arg(long)]
    push: bool,
    /// Push them, and open a pull request for each
    #[arg(long)]
    pr: bool,
    /// [default: origin]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// The branch that pull requests go into [default: the one checked out]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// The kind of forge, where its address does not show it
    #[arg(long)]
    forge: Option<forge::Kind>,
    /// The repository's address at the forge [default: the remote's]
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
    /// The branches' names, with {change}, {ticket}, {module}, {n} and {id} [default: gatewalk/{change}-{n}-{id}]
    #[arg(long, value_name = "TEMPLATE")]
    branch: Option<String>,
    /// The commits' messages, which may also have {title} and {tasks} [default: "{title} ({tasks})"]
    #[arg(long, value_name = "TEMPLATE")]
    message: Option<String>,
    /// The ticket's key, such as APP-123 [default: the one that the change began with]
    #[arg(long, value_name = "KEY", value_parser = key)]
    ticket: Option<String>,
    /// Make the ticket in the tracker that the config names
    #[arg(long, conflicts_with = "ticket")]
    new_ticket: bool,
    /// Show what would be done, and stop
    #[arg(long)]
    dry_run: bool,
}

fn key(text: &str) -> Result<String, &'static str> {
    let key = text.trim();
    let is_plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_#".contains(c));
    is_plain.then(|| key.into()).ok_or("write it like APP-123")
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let project = cx.project()?;
    let lock = (!args.dry_run).then(|| run::exclusive(&project)).transpose()?;
    // A fresh clone has no state folder yet.
    drop(Store::open(&project)?);
    let (mut config, trees) = (Config::of(&project)?, Trees::open(&project)?);
    let work = Workspace::read_only(&project, SnapshotCause::PersonCommand)?;
    let finished = if args.from.is_empty() {
        let change = shelf::named(&work, args.name.as_deref())?;
        FinishedWork::of(&change, &trees, &config.verify.commands)?
    } else {
        bundle::gather(&trees, &args.from.iter().map(|dir| cx.dir.join(dir)).collect::<Vec<_>>(), args.partial)?
    };
    let ship = &mut config.ship;
    ship.batch = args.batch.unwrap_or(ship.batch);
    ship.max_branches = args.max_branches.unwrap_or(ship.max_branches);
    ship.remote = args.remote.unwrap_or(ship.remote.clone());
    ship.base = args.base.or(ship.base.take());
    ship.forge = args.forge.or(ship.forge);
    ship.repository = args.repository.or(ship.repository.take());
    ship.branch = args.branch.or(ship.branch.take());
    ship.message = args.message.or(ship.message.take());
    let level = match (args.pr, args.push) {
        (true, _) => PublishLevel::Pull,
        (false, true) => PublishLevel::Push,
        (false, false) => PublishLevel::Branch,
    };
    let ticket = if args.new_ticket {
        Ticket::New
    } else {
        args.ticket.or(finished.ticket.clone()).map_or(Ticket::None, Ticket::Given)
    };
    let options = Options {
        config,
        worktree: work.store.worktree,
        level,
        ticket,
        skip: args.skip,
        is_dry: args.dry_run,
        caller: super::guard::caller(),
    };

    let plan = ShipPlan::new(&project, &trees, &finished, &options)?;
    let exit = |report: &ShipReport| if report.is_clean() { Exit::Done } else { Exit::Refused };
    let Some(lock) = lock else {
        return cx.ui.result(&plan.report, proposal(&plan, &options)).map(|()| exit(&plan.report));
    };
    if plan.acts() {
        cx.ui.progress(proposal(&plan, &options) + "\n");
        if !cx.ui.confirm("Run these checks, and ship?", false)? {
            let problem = Problem::new("nothing was shipped");
            return Err(if cx.ui.asks() { problem } else { problem.hint("pass `--yes` to ship this") }.into());
        }
    }
    let report = plan.deliver(&lock, &|step| cx.ui.progress(step))?;
    cx.ui.result(&report, result(&report, level)).map(|()| exit(&report))
}

fn proposal(plan: &ShipPlan, options: &Options) -> String {
    let (report, ship) = (&plan.report, &options.config.ship);
    let mut lines = vec![format!("{}, on top of {}:", text::one_line(&report.title), &report.base[..10])];
    lines.extend(report.branches.iter().map(row));
    let checks = report
        .branches
        .iter()
        .flat_map(|branch| &branch.checks)
        .map(|check| check.command.clone())
        .unique()
        .collect_vec();
    if !checks.is_empty() {
        lines.push("Checks that Gatewalk will run, each branch in a scratch checkout:".into());
        lines.extend(ship.prepare.iter().chain(&checks).map(|command| format!("  {command}")));
    }
    lines.push(plan.destination().map_or("Nothing is pushed.".into(), |remote| format!("Pushes go to {remote}.")));
    lines.extend(
        plan.target
            .iter()
            .filter(|_| options.level == PublishLevel::Pull)
            .map(|base| format!("Pull requests go into {base}.")),
    );
    lines.extend(match (&report.ticket, &options.ticket, options.config.tracker_of_ship()) {
        (Some(key), ..) => Some(format!("The ticket is {key}.")),
        (None, Ticket::New, Some(tracker)) => {
            let place = tracker.project.map_or("the tracker".into(), |project| format!("the project {project}"));
            Some(format!("A ticket is made in {place}, unless this plan has one there."))
        }
        _ => None,
    });
    lines.extend(report.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(rest(report));
    lines.join("\n")
}

fn result(report: &ShipReport, level: PublishLevel) -> String {
    let mut lines = Vec::new();
    for branch in &report.branches {
        lines.push(row(branch));
        let excused = branch.checks.iter().filter(|check| check.result == Some(CheckResult::AlsoFailsOnBase));
        let excused =
            excused.map(|check| format!("{} fails, and does so without this branch too.", text::code(&check.command)));
        let notes = excused.chain(branch.error.iter().flat_map(|error| error.lines().map(String::from)));
        lines.extend(notes.map(|note| format!("           {note}")));
    }
    lines.extend(report.ticket.iter().map(|key| format!("The ticket is {key}.")));
    lines.extend(rest(report));
    let has = |state| report.branches.iter().any(|branch| branch.state == state);
    if has(BranchState::Red) {
        lines.push("A red branch is not made. If it needs another's work, pass a larger `--batch`; `--skip` leaves a task out.".into());
    }
    if has(BranchState::Created) && level == PublishLevel::Branch {
        lines.push("Next: the same command with `--push`, or with `--pr` to open pull requests too.".into());
    }
    lines.join("\n")
}

fn row(branch: &Branch) -> String {
    let pull = branch.pull_request.as_ref().map(|url| format!("  {url}")).unwrap_or_default();
    let files = text::count(branch.files.len(), "file");
    format!("  {:<7}  {}  {files}, {}{pull}", branch.state.to_string(), branch.name, tasks(&branch.tasks))
}

fn rest(report: &ShipReport) -> Vec<String> {
    let mut lines: Vec<_> = report.later.iter().map(|one| left("Later", one)).collect();
    lines.extend(report.refused.iter().map(|one| left("Refused", one)));
    lines.extend((!report.unnamed.is_empty()).then(|| format!("No task names {}.", text::codes(&report.unnamed))));
    for (label, ids) in [("Nothing to add to HEAD", &report.unchanged), ("Not finished", &report.unfinished)] {
        lines.extend((!ids.is_empty()).then(|| format!("{label}: {}.", tasks(ids))));
    }
    lines
}

pub fn left(label: &str, left: &Unshipped) -> String {
    format!("{label}, {}: {}.\n  fix: {}", tasks(&left.tasks), text::one_line(&left.why), left.fix)
}

/// "task 4", or "tasks 1-3, 7".
fn tasks(ids: &[u32]) -> String {
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = ids.chunk_by(|one, next| one.checked_add(1) == Some(*next)).map(run).collect();
    format!("task{} {}", if ids.len() == 1 { "" } else { "s" }, runs.join(", "))
}
