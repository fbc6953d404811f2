//! The stages and the look-ups that a quick fix, a task and a change have in common.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use gatewalk_jvm::api::classpath::ApiCache;
use gatewalk_jvm::api::errors;
use gatewalk_sys::error::Problem;
use gatewalk_sys::process::Ending;
use gatewalk_sys::{glob, text};

use super::{Excuse, Inspection, Pass, Ready, RedCheck, Standing, Target};
use crate::checks;
use crate::config::Gate;
use crate::flow::checking::{self, Known};
use crate::flow::{Workspace, bounds, unseen};
use crate::gates::{self, Owner, Refusal};
use crate::work::baseline::Baseline;
use crate::work::check_run::{Before, CheckRun};
use crate::work::review::{Review, ReviewRequest, Ruling};

impl Pass<'_> {
    /// The work that the gates have yet to pass: the lane's, the task's, or what was edited after the last task.
    pub fn latest(&mut self) -> Result<Rc<Inspection>> {
        let work = self.work;
        match self.target {
            Target::Lane => self.inspect(
                &work.store.worktree.lane.as_ref().ok_or_else(|| Problem::internal("no quick lane is open"))?.base,
                true,
            ),
            Target::Task | Target::Change => self.inspect(&work.change()?.task_base, true),
        }
    }

    /// All of the target's work.
    pub fn whole(&mut self) -> Result<Rc<Inspection>> {
        let work = self.work;
        if self.target == Target::Change { self.inspect(&work.change()?.base, false) } else { self.latest() }
    }

    /// What the current task's review would cover: the task, and the light ones that wait for it.
    pub fn under_review(&mut self) -> Result<Rc<Inspection>> {
        let change = self.work.change()?;
        if change.batch().next().is_some() { self.inspect(change.review_base(), false) } else { self.latest() }
    }

    pub fn inspect(&mut self, base: &Baseline, asks_gates: bool) -> Result<Rc<Inspection>> {
        let (work, key) = (self.work, (self.target, asks_gates, base.clone(), self.work.now.tree.clone()));
        self.evaluator.inspected.retain(|earlier| earlier.key.3 == work.now.tree);
        if let Some(earlier) = self.evaluator.inspected.iter().find(|earlier| earlier.key == key) {
            return Ok(earlier.clone());
        }
        let edits = work.measure(base)?;
        let patch =
            if edits.paths.is_empty() { String::new() } else { work.trees.diff(&edits.base, &work.now.tree)? };
        let mut inspection = Inspection { key, edits, patch, refusals: Vec::new(), weakenings: OnceCell::new() };
        if asks_gates {
            inspection.refusals = self.ask_gates(&inspection)?;
        }
        let inspection = Rc::new(inspection);
        self.evaluator.inspected.push(inspection.clone());
        Ok(inspection)
    }

    fn ask_gates(&self, Inspection { edits, patch, .. }: &Inspection) -> Result<Vec<Refusal>> {
        let work = self.work;
        let (owner, strays, meant) = match work.store.worktree.lane.as_ref().filter(|_| self.target == Target::Lane) {
            Some(lane) => {
                let named = edits.paths.iter().filter(|path| lane.why.contains(*path)).cloned().collect();
                (Owner::Lane, Vec::new(), named)
            }
            None => {
                let change = work.change()?;
                let owner = change.step().map_or(Owner::Plan, |step| Owner::Task(step.task.id));
                let meant: BTreeSet<_> = change.writable().into_iter().chain(change.accepted.clone()).collect();
                (owner, bounds::stray_paths(work, edits), meant)
            }
        };
        let (project, config, pack) = (&work.project, &work.config, &work.pack()?);
        gates::on_diff(&gates::Diff {
            project,
            config,
            pack,
            owner,
            text: patch,
            trees: &work.trees,
            from: &edits.base,
            to: &work.now.tree,
            strays: &strays,
            meant: &meant,
        })
    }

    /// Applies the gates' modes and the person's waivers to `refusals`.
    pub fn weigh(&mut self, refusals: impl IntoIterator<Item = Refusal>) -> Option<Standing> {
        let (enforced, excuses) = super::by_mode(self.work, refusals);
        self.facts.excuses.extend(excuses);
        (!enforced.is_empty()).then_some(Standing::Refused(enforced))
    }

    pub fn are_checks_waived(&self) -> bool {
        self.work.store.worktree.waiver(Gate::Verify).is_some()
    }

    pub fn ready(&mut self) -> Result<Ready> {
        let whole = self.whole()?;
        let flags = self.facts.all_flags();
        let (tree, shares_review) = (self.work.now.tree.clone(), self.facts.shares_review);
        Ok(Ready { tree, files: whole.edits.paths.clone(), flags, shares_review })
    }
}

pub fn gates(pass: &mut Pass) -> Result<Option<Standing>> {
    let refusals = pass.latest()?.refusals.clone();
    Ok(pass.weigh(refusals))
}

pub fn unseen_files(pass: &mut Pass) -> Result<Option<Standing>> {
    let change = pass.work.store.open_change().filter(|_| pass.target != Target::Lane);
    let writable = change.map(|change| change.writable()).unwrap_or_default();
    let found = unseen::in_work(pass.work, &writable, &pass.latest()?.patch)?;
    // The files of a short change are the same for both of its tasks.
    let is_new = |clause: &String| change.is_none_or(|change| change.flags.iter().all(|flag| !flag.ends_with(clause)));
    pass.facts.flags.extend(found.into_iter().filter(is_new));
    Ok(None)
}

/// What a review of `request` has come to, if it has not approved.
pub fn verdict(review: &Review, request: ReviewRequest) -> Option<Standing> {
    match review.answer().filter(|_| review.request.as_ref() == Some(&request)) {
        None => Some(Standing::NeedsReview(Some(request))),
        Some(verdict) if verdict.ruling == Ruling::Changes => Some(Standing::Findings(vec![verdict.clone()])),
        Some(_) => None,
    }
}

pub fn checks(pass: &mut Pass) -> Result<Option<Standing>> {
    if pass.are_checks_waived() {
        pass.facts.excuses.push(Excuse::NoChecks);
        return Ok(None);
    }
    run_checks(pass)
}

pub fn run_checks(pass: &mut Pass) -> Result<Option<Standing>> {
    let due = checking::due(pass.work, pass.target);
    let Known::Ran(mut runs) = pass.evaluator.checker.known(pass.work, &due.commands) else {
        return Ok(Some(Standing::NeedsChecks(due)));
    };
    // A task that changes nothing has only its check to show that it is done.
    let is_planned =
        pass.target == Target::Task && pass.work.step()?.fix.is_none() && !pass.work.change()?.was_done_along();
    if let Some(red) = runs.iter().position(CheckRun::has_no_new_failure)
        && is_planned
        && pass.latest()?.edits.paths.is_empty()
    {
        runs.truncate(red + 1);
        runs[red].before = None;
    }
    if let Some(last) = runs.last_mut()
        && let Some(test) = checking::named_old_failure(pass.work, last)
    {
        last.before = Some(Before::Named { test });
    }
    let failed = runs.last().filter(|run| !run.passes()).cloned();
    pass.facts.runs = Some(runs);
    failed.map(|run| failure(pass, run, None)).transpose()
}

/// What a check that did not pass means for the work.
pub fn failure(pass: &Pass, run: CheckRun, module: Option<String>) -> Result<Standing> {
    if let Ending::NotStarted(why) = &run.ending
        && !(pass.target == Target::Task && blames_own_script(pass.work, &run.command, why)?)
    {
        return Ok(Standing::EnvironmentFault(environment_fault(&run, why)));
    }
    let excerpt = checks::excerpt(&pass.work.project.path(&run.log))?;
    let before = run.comparison().map(|sentence| sentence + "\n").unwrap_or_default();
    // This is only help, so a library that cannot be read must not hide the failure.
    let real = ApiCache::of(&pass.work.project)
        .and_then(|cache| errors::explain(&cache, &excerpt))
        .ok()
        .flatten()
        .unwrap_or_default();
    let report = format!("{}\n{before}{excerpt}{real}All of its output: {}", run.describe(), run.log);
    Ok(Standing::Red(vec![RedCheck { run, report, module }]))
}

/// Whether the shell's complaint names a script that the command runs and that is the task's own to write.
fn blames_own_script(work: &Workspace, command: &str, complaint: &str) -> Result<bool> {
    let writable = work.change()?.writable();
    Ok(complaint.split(": ").any(|path| {
        path.contains('/')
            && !path.starts_with('/')
            && command.contains(path)
            && glob::covers_any(&writable, path.trim_start_matches("./"))
    }))
}

/// The error for a check that could not start.
fn environment_fault(run: &CheckRun, why: &str) -> Problem {
    let command = text::code(&run.command);
    Problem::new(format!("{command} could not start, which is a fault of the environment and not of the code: {why}")).hint(
        "in a sandbox, run `gatewalk` on its own, with no pipe or prefix. Otherwise run `gatewalk pause WHY`, and tell the \
         person what is missing, or that the command in the plan or the config is wrong",
    )
}
