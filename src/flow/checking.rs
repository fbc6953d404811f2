//! Getting green checks on the tree as it is: reusing results, starting a job, collecting one.

use anyhow::Result;
use gatewalk_jvm::build::Tool;
use gatewalk_sys::error::Problem;
use gatewalk_sys::process::Ending;
use gatewalk_sys::text;

use super::Workspace;
use crate::checks::{self, JobResult, Request};
use crate::plans::spec::Form;
use crate::work::baseline::ExternalEdit;
use crate::work::change::{Change, ChangeEvent, distinct};
use crate::work::check_run;
use crate::work::check_run::CheckRun;
use crate::work::job::{Job, Slot, State};
use crate::work::trees::Tree;
use crate::work::worktree::WorktreeEvent;

pub const NONE_CONFIGURED: &str =
    "no check is configured; the person can add one under [verify] in .gatewalk/config.toml.";
/// One command starts at most this many jobs, in case something keeps changing the tree.
const MAX_STARTS: usize = 4;

/// The commands that have to pass now. They come from the config and the approved plan, and nowhere else.
pub fn commands(work: &Workspace) -> Vec<String> {
    let own = work.config.verify.commands.iter().cloned();
    let change = work.store.change.as_ref().filter(|_| work.store.worktree.lane.is_none());
    match change.map(|change| (change, change.step())) {
        Some((_, Some(step))) => step.task.verify.clone(),
        Some((change, None)) => {
            distinct(planned(change).chain(own.filter(|command| !change.excused.contains(command))))
        }
        None => distinct(own),
    }
}

/// A fix task only repeats commands, which the person may since have taken out of the config.
fn planned(change: &Change) -> impl Iterator<Item = String> {
    let approved = change.steps.iter().filter(|step| change.approved.is_some() && step.fix.is_none());
    approved.flat_map(|step| step.task.verify.clone())
}

/// The commands, not yet filled in, that check the open change's modules.
pub fn module_templates(work: &Workspace) -> Vec<(Tool, String)> {
    let is_campaign = work.store.open_change().is_some_and(|change| change.form == Form::Campaign);
    checks::modules::templates(&work.project, &work.config, is_campaign)
}

pub enum Checks {
    Green(Vec<CheckRun>),
    /// The check that failed, with its excerpt in words for the agent.
    Red(CheckRun, String),
    Running,
}

/// What one command has learnt about jobs so far.
#[derive(Default)]
pub struct Checker {
    /// A red result is reported once; asking again runs the check again.
    fresh: Option<(Tree, Vec<CheckRun>)>,
    starts: usize,
    /// The commands of the job that is being waited for.
    pub running: Vec<String>,
}

impl Checker {
    /// Takes in the result of a finished job. False while one is still running.
    pub fn collect(&mut self, work: &mut Workspace) -> Result<bool> {
        let job = Job::of(&work.project, Slot::Checks);
        let (request, outcome) = match job.state::<Request, JobResult>()? {
            State::Idle => return Ok(true),
            State::Running(request) => {
                if request.actions != work.store.worktree.actions && request.tree != work.now.tree {
                    job.cancel()?;
                }
                self.running = request.commands;
                return Ok(false);
            }
            State::Died if self.starts == 0 => return job.clear().map(|()| true),
            State::Died => {
                job.clear()?;
                let message = format!("the job that runs the checks ended without a result. {}", job.last_words());
                return Err(Problem::new(message.trim_end())
                    .hint("this is a fault of the environment; run the command again")
                    .into());
            }
            State::Finished(request, outcome) => (request, outcome),
        };
        job.clear()?;
        match outcome {
            JobResult::Disturbed => {}
            JobResult::Restless { paths } => {
                let message = format!("files kept changing while the checks ran: {}", text::short_list(&paths));
                return Err(Problem::new(message)
                    .hint("if a check writes them, have git ignore them; then run the command again")
                    .into());
            }
            JobResult::Ran { tree, runs, rewritten } => {
                let in_task = work.store.worktree.lane.is_none()
                    && work.store.open_change().is_some_and(|change| change.approved.is_some());
                match (rewritten.is_empty(), in_task) {
                    (true, _) => {}
                    (false, true) => work.store.log_change(ChangeEvent::Rewritten { paths: rewritten })?,
                    (false, false) => work.add_external_edit(ExternalEdit::whole(&request.tree, &tree))?,
                }
                let green = runs.iter().filter(|run| run.is_green()).map(|run| check_run::key(&run.command)).collect();
                work.store.log(WorktreeEvent::Checked {
                    tree: tree.clone(),
                    green,
                    failed: !runs.iter().all(CheckRun::is_green),
                })?;
                self.fresh = Some((tree, runs));
            }
        }
        Ok(true)
    }

    /// Call [`Self::collect`] first.
    pub fn check(&mut self, work: &mut Workspace, commands: Vec<String>) -> Result<Checks> {
        let tree = work.now.tree.clone();
        let logs = work
            .store
            .open_change()
            .map_or(format!("{}/checks", gatewalk_sys::project::STATE), |change| change.file("checks"));
        let fresh = self.fresh.iter().filter(|(checked, _)| *checked == tree).flat_map(|(_, runs)| runs);
        let known = |command: &String| {
            let reused = || {
                work.store.worktree.is_green(&tree, &check_run::key(command)).then(|| CheckRun::reused(command, &logs))
            };
            fresh.clone().find(|run| run.command == *command).cloned().or_else(reused)
        };
        let runs: Vec<CheckRun> = commands.iter().filter_map(known).collect();
        let red = runs.iter().find(|run| !run.is_green()).cloned();
        if red.is_none() && runs.len() < commands.len() {
            self.starts += 1;
            if self.starts > MAX_STARTS {
                let hint = "stop whatever writes in the project, or have git ignore its files";
                return Err(Problem::new("the tree keeps changing, so no check can count for it").hint(hint).into());
            }
            self.running.clone_from(&commands);
            let (green, timeout) =
                (runs.into_iter().map(|run| run.command).collect(), work.config.verify.timeout.unsigned_abs());
            let request = Request {
                tree,
                commands,
                green,
                timeout,
                logs,
                actions: work.store.worktree.actions,
                warm: work.trees.is_warm(),
            };
            return Job::of(&work.project, Slot::Checks).start(&request).map(|()| Checks::Running);
        }
        record(work, &runs)?;
        let Some(red) = red else {
            if work.store.worktree.verified.as_ref() != Some(&tree) {
                work.store.log(WorktreeEvent::Verified { tree })?;
            }
            return Ok(Checks::Green(runs));
        };
        if let Ending::NotStarted(why) = &red.ending {
            let message = format!(
                "{} could not start, which is a fault of the environment and no red check: {why}",
                text::code(&red.command)
            );
            let hint = "if the command is wrong, fix it in the plan; else tell the person what is missing. In a sandbox, run `gatewalk` on its own, with no pipe or prefix";
            return Err(Problem::new(message).hint(hint).into());
        }
        let excerpt = checks::excerpt(&work.project.path(&red.log))?;
        let report = format!("{}\n{excerpt}All of its output: {}", red.describe(), red.log);
        Ok(Checks::Red(red, report))
    }
}

/// Puts the runs on the change's record, unless it already says the same.
fn record(work: &mut Workspace, runs: &[CheckRun]) -> Result<()> {
    let same = |(tree, old): &(Tree, Vec<CheckRun>)| {
        *tree == work.now.tree
            && old.iter().map(|run| (&run.command, &run.ending)).eq(runs.iter().map(|run| (&run.command, &run.ending)))
    };
    if work.store.worktree.lane.is_some()
        || work.store.open_change().is_none_or(|change| change.record().checks.as_ref().is_some_and(same))
    {
        return Ok(());
    }
    work.store.log_change(ChangeEvent::Checked { tree: work.now.tree.clone(), runs: runs.to_vec() })
}
