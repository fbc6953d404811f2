//! Getting green checks on the tree as it is: reusing results, starting a job, collecting one.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use gatewalk_jvm::build::BuildTool;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::STATE;
use gatewalk_sys::{glob, text};
use itertools::Itertools;

use super::Workspace;
use super::evaluate::Target;
use crate::checks::{self, JobResult, Request};
use crate::gates::hygiene;
use crate::install::trust::{self, ConfiguredCommand};
use crate::plans::plan::GOAL_CHECK;
use crate::plans::spec::Form;
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::change::{Change, ChangeEvent, FixCause, Step};
use crate::work::check_run;
use crate::work::check_run::{Before, CheckRun, WithoutWork};
use crate::work::job::{Job, JobKind, State};
use crate::work::trees::{Tree, outside};
use crate::work::weight;
use crate::work::worktree::WorktreeEvent;

/// One command starts the same checks at most this often, in case something keeps changing the tree.
const MAX_STARTS: usize = 4;

/// Commands that have to pass together.
#[derive(Clone, Debug, Default)]
pub struct Due {
    pub commands: Vec<String>,
    /// False for the check of a module, which may well have no tests.
    pub needs_tests: bool,
    /// The folder of the module that they check, after the last task.
    pub module: Option<String>,
    /// Where the work began, if a failure that was there already is to be told from a new one.
    pub base: Option<Baseline>,
    /// If set, they are only to be tried on this tree, which has the work's tests and nothing else of it.
    pub without_work: Option<Tree>,
}

/// The commands that have to pass for `target`. They come from the config and the approved plan, and nowhere else.
pub fn due(work: &Workspace, target: Target) -> Due {
    let own = configured(work, work.base_of_work()).into_iter();
    let change = work.store.change.as_ref().filter(|_| target != Target::Lane);
    let step = change.and_then(Change::step);
    let all = || {
        let is_excused = |command: &String| change.is_some_and(|change| change.excused.contains(command));
        change.into_iter().flat_map(planned).chain(own.clone().filter(|it| !is_excused(it))).unique().collect_vec()
    };
    // A fix repeats commands, one of which the person may since have replaced in the config.
    let is_outdated = |step: &&Step| {
        matches!(step.fix, Some(FixCause::Check | FixCause::Review)) && {
            let all: HashSet<_> = all().into_iter().collect();
            !step.task.verify.iter().all(|command| all.contains(command))
        }
    };
    let commands = step.filter(|step| !is_outdated(step)).map_or_else(all, |step| step.task.checks().collect());
    let base = match change {
        // Such a task is there because its check was red.
        _ if step.is_some_and(Step::was_red) => None,
        Some(change) => change.is_open().then(|| change.base.clone()),
        None => work.store.worktree.lane.as_ref().map(|lane| lane.base.clone()),
    };
    Due {
        commands,
        needs_tests: step.is_none_or(|step| step.fix != Some(FixCause::Module)),
        module: None,
        base,
        without_work: None,
    }
}

/// The config's checks for the work since `base`. If it cannot be told what that has touched, they all count.
pub fn configured(work: &Workspace, base: Option<&Baseline>) -> Vec<String> {
    let verify = &work.config.verify;
    let edits = base.filter(|_| !verify.folders.is_empty()).and_then(|base| work.measure(base).ok());
    verify.commands_for(&edits.map(|edits| outside(&edits.paths, &verify.skip)).unwrap_or_default())
}

/// Why passing `commands` would verify nothing, if that is so.
pub fn why_no_proof(commands: &[String]) -> Option<String> {
    let (what, fix) = match commands {
        [] => ("no check is configured".into(), "add one"),
        _ if commands.iter().all(|it| gatewalk_shell::cannot_fail(it)) => {
            (format!("{} cannot fail", text::short_list(commands)), "set a real check")
        }
        _ => return None,
    };
    Some(format!("{what}; the person can {fix} under [verify] in .gatewalk/config.toml."))
}

/// The commands that a job of checks may run, and that the person has been shown neither as such nor in the plan.
pub fn untrusted(work: &Workspace) -> Result<Vec<ConfiguredCommand>> {
    let mut pending = trust::pending(&work.project, &work.config)?;
    let is_for_checks = |key: &str| !key.starts_with("run.roles") && !key.starts_with("run.notify");
    pending.retain(|it| {
        is_for_checks(&it.key) && !work.store.open_change().into_iter().flat_map(planned).contains(&it.command)
    });
    Ok(pending)
}

/// A test that failed before the work too, and that the work speaks of, so that it may be meant to fix it.
pub fn named_old_failure(work: &Workspace, run: &CheckRun) -> Option<String> {
    let Some(Before::SameFailures { tests, .. }) = &run.before else { return None };
    let said = match (&work.store.worktree.lane, work.store.open_change()) {
        (Some(lane), _) => lane.why.clone(),
        (None, Some(change)) => {
            let task = change.step().filter(|step| step.fix.is_none()).map(|step| &step.task);
            let of_task = task.map(|task| [&task.title, &task.done_when].into_iter().chain(&task.verify).join("\n"));
            let of_bug = change.form.is_bug().then(|| work.store.documents.spec.clone());
            of_task.into_iter().chain(of_bug).join("\n")
        }
        (None, None) => return None,
    };
    tests.iter().find(|test| checks::names_test(&said, test)).cloned()
}

/// The commands of the approved plan, without those of fixes.
fn planned(change: &Change) -> impl Iterator<Item = String> {
    let approved = change.steps.iter().filter(|step| change.approved.is_some() && step.fix.is_none());
    approved.flat_map(|step| step.task.checks())
}

/// The commands, not yet filled in, that check the open change's modules.
pub fn module_templates(work: &Workspace) -> Vec<(BuildTool, String)> {
    let is_campaign = work.store.open_change().is_some_and(|change| change.form == Form::Campaign);
    checks::modules::templates(&work.project, &work.config, is_campaign)
}

/// What is known about some commands on the tree as it is.
pub enum Known {
    /// They have not all run, and none that has run is red.
    NotYet,
    /// All of them passed or have no new failure, or the last of these runs failed.
    Ran(Vec<CheckRun>),
}

/// What one command has learnt about the jobs that run checks.
#[derive(Default)]
pub struct Checker {
    /// The runs that this command collected. A red result is kept only here, so asking again runs the check again.
    collected: Vec<(Tree, CheckRun)>,
    /// How commands ended on trees without the work.
    tried: Vec<(Tree, String, WithoutWork)>,
    /// Whether results from before this command are passed over.
    pub runs_again: bool,
    /// How often each list of commands was started, with the work and without it.
    starts: HashMap<(Vec<String>, bool), usize>,
    /// The commands of the job that is being waited for.
    pub running: Vec<String>,
    /// The folder that their output goes to.
    pub logs: String,
}

impl Checker {
    /// Takes in the result of a finished job. False while one is still running.
    pub fn collect(&mut self, work: &mut Workspace) -> Result<bool> {
        let job = Job::of(&work.project, JobKind::Checks);
        let (request, outcome) = match job.state::<Request, JobResult>()? {
            State::Idle => return Ok(true),
            State::Running(request) => {
                if request.actions != work.store.worktree.actions && request.tree != work.now.tree {
                    job.cancel()?;
                }
                (self.running, self.logs) = (request.commands, request.logs);
                return Ok(false);
            }
            State::Died if self.starts.is_empty() => return job.clear().map(|()| true),
            State::Died => {
                job.clear()?;
                let message = format!("the job that runs the checks ended without a result. {}", job.error_output());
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
            JobResult::Tried { outcomes } => {
                let tree = request.without_work.unwrap_or_default();
                self.tried.extend(
                    request.commands.into_iter().zip(outcomes).map(|(command, it)| (tree.clone(), command, it)),
                );
            }
            JobResult::Ran { tree, runs, mut rewritten, foreign, fewer_tests } => {
                for run in &runs {
                    tracing::debug!(command = run.command, result = run.result(), millis = run.millis, %tree, "a check ran");
                }
                let in_task = work.store.worktree.lane.is_none()
                    && work.store.open_change().is_some_and(|change| change.approved.is_some());
                // A task answers for what a formatter rewrites, but a check's logs and build output are nobody's work.
                // What any other process may have written is weighed and scoped like the agent's own edits.
                let (by_product, mut edits): (Vec<_>, Vec<_>) = foreign.into_iter().partition(|path| {
                    hygiene::stray_kind(path).is_some()
                        || weight::is_weightless(path, &[]) && !weight::is_doc(path, &[])
                });
                rewritten.extend(by_product);
                // A quick fix has no reviewer to be shown them, and a rewritten snapshot makes its check easier.
                edits.extend(
                    rewritten.extract_if(.., |path| {
                        !in_task && weight::is_test(path) && hygiene::stray_kind(path).is_none()
                    }),
                );
                // Nobody has asked for a new file outside the task's.
                let writable = work.store.open_change().map(Change::writable).unwrap_or_default();
                let mut unasked = work.trees.deltas(&request.tree, &tree)?;
                unasked.retain(|delta| delta.old.is_none() && !glob::covers_any(&writable, &delta.path));
                let unasked: HashSet<_> = unasked.into_iter().map(|delta| delta.path).collect();
                let (own, litter): (Vec<_>, Vec<_>) = rewritten
                    .into_iter()
                    .partition(|path| in_task && hygiene::stray_kind(path).is_none() && !unasked.contains(path));
                if !litter.is_empty() {
                    let except = own.iter().cloned().chain(edits).collect();
                    work.add_external_edit(ExternalEdit { from: request.tree, to: tree.clone(), except })?;
                }
                if !own.is_empty() {
                    work.store.log_change(ChangeEvent::Rewritten { paths: own })?;
                }
                let keys = |is_green| {
                    runs.iter()
                        .filter(|run| run.is_green() == is_green)
                        .map(|run| check_run::key(&run.command))
                        .collect()
                };
                work.store.log(WorktreeEvent::Checked {
                    tree: tree.clone(),
                    green: keys(true),
                    red: keys(false),
                    fewer_tests,
                    failed: !runs.iter().all(CheckRun::is_green),
                })?;
                self.collected.extend(runs.into_iter().map(|run| (tree.clone(), run)));
            }
        }
        Ok(true)
    }

    /// Call [`Self::collect`] first.
    pub fn known(&self, work: &Workspace, commands: &[String]) -> Known {
        let mut runs: Vec<_> = commands.iter().filter_map(|command| self.result(work, command)).collect();
        match runs.iter().position(|run| !run.passes() || named_old_failure(work, run).is_some()) {
            Some(red) => runs.truncate(red + 1),
            None if runs.len() < commands.len() => return Known::NotYet,
            None => {}
        }
        Known::Ran(runs)
    }

    fn result(&self, work: &Workspace, command: &str) -> Option<CheckRun> {
        let tree = &work.now.tree;
        let collected = self.collected.iter().rfind(|(checked, run)| checked == tree && run.command == command);
        let is_stored = || work.store.worktree.is_green(tree, &check_run::key(command));
        // Without this, a check that was red before would run again after each review.
        let recorded = || {
            let records = work.store.open_change()?.records().filter_map(|record| record.checks.as_ref());
            let mut runs = records.filter(|(checked, _)| checked == tree).flat_map(|(_, runs)| runs);
            runs.find(|run| run.command == command && run.has_no_new_failure()).cloned()
        };
        let stored = || is_stored().then(|| CheckRun::reused(command, &logs(work)));
        collected.map(|(_, run)| run.clone()).or_else(|| stored().or_else(recorded).filter(|_| !self.runs_again))
    }

    pub fn without_work(&self, tree: &Tree, command: &str) -> Option<&WithoutWork> {
        self.tried.iter().rfind(|tried| (&tried.0, tried.1.as_str()) == (tree, command)).map(|(.., outcome)| outcome)
    }

    /// Starts a job for those of the commands that have not passed yet.
    pub fn start(&mut self, work: &Workspace, due: Due) -> Result<()> {
        Job::of(&work.project, JobKind::Checks).start(&self.request(work, due)?)
    }

    /// Does that job in this process, with the state's lock free. No host's time limit hangs over a run.
    pub fn run_here(&mut self, work: &mut Workspace, due: Due) -> Result<()> {
        let (job, request) = (Job::of(&work.project, JobKind::Checks), self.request(work, due)?);
        let (lock, Workspace { project, store, trees, .. }) = (job.begin_here(&request)?, work);
        store.unlocked(|| job.end(lock, &checks::run(project, trees, &job, request)?))?
    }

    fn request(
        &mut self,
        work: &Workspace,
        Due { mut commands, needs_tests, base, without_work, .. }: Due,
    ) -> Result<Request> {
        // The job takes a command that it need not run for a green one.
        commands.retain(|command| {
            without_work.is_some() || self.result(work, command).is_none_or(|run| !run.has_no_new_failure())
        });
        trust::require(&untrusted(work)?)?;
        let starts = self.starts.entry((commands.clone(), without_work.is_some())).or_default();
        *starts += 1;
        if *starts > MAX_STARTS {
            let hint = "stop whatever writes in the project, or have git ignore its files";
            return Err(Problem::new("the tree keeps changing, so no check can count for it").hint(hint).into());
        }
        (self.running, self.logs) = (commands.clone(), logs(work));
        // What has passed once in this change was broken by it, whatever the base says.
        let records = work.store.open_change().into_iter().flat_map(Change::records);
        let runs = records.filter_map(|record| record.checks.as_ref()).flat_map(|(_, runs)| runs);
        let was_green: HashSet<_> = runs.filter(|run| run.is_green()).map(|run| &run.command).collect();
        // A reproduction is meant to fail on the base, and has to pass all the same.
        let steps = work.store.open_change().into_iter().flat_map(|change| &change.steps);
        let must_pass: HashSet<_> = was_green
            .into_iter()
            .chain(
                steps
                    .filter(|it| it.done || work.step().is_ok_and(|now| now.task.id == it.task.id))
                    .filter_map(|it| it.task.reproduction()),
            )
            .collect();
        let compared =
            commands.iter().filter(|it| !must_pass.contains(it) && !it.starts_with(GOAL_CHECK)).cloned().collect_vec();
        let red_by_design = compared.iter().filter(|it| !work.config.verify.commands.contains(it)).cloned().collect();
        Ok(Request {
            tree: work.now.tree.clone(),
            green: commands.iter().filter(|command| self.result(work, command).is_some()).cloned().collect(),
            commands,
            timeout: work.config.verify.timeout.unsigned_abs(),
            needs_tests,
            logs: logs(work),
            actions: work.store.worktree.actions,
            base,
            compared,
            red_by_design,
            prepare: work.config.ship.prepare.clone(),
            without_work,
        })
    }
}

/// The folder for the checks' output, from the project's root.
fn logs(work: &Workspace) -> String {
    work.store.open_change().map_or(format!("{STATE}/checks"), |change| change.file("checks"))
}
