//! `gatewalk tasks check`: the `Verify` line of a campaign's task.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use gatewalk_jvm::build::Layout;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, hash};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::goal::{self, Goal, Report};
use super::marks::{self, Finder, Marks};
use super::places::Places;
use super::{lint, regenerate, testing};
use crate::checks;
use crate::work::trees::{Snapshot, Tree, Trees};

#[derive(Default, Serialize)]
pub struct GoalResult {
    /// Why the task is not done; empty if it is.
    pub objections: Vec<String>,
    /// An excerpt of the command's output, where that explains the objections.
    pub output: String,
    /// Whether the objections are only some of the task's own findings, the others being fixed.
    pub is_partly_done: bool,
}

impl GoalResult {
    fn of(objections: Vec<String>) -> Self {
        Self { objections, ..Self::default() }
    }

    pub fn passes(&self, partly: bool) -> bool {
        self.objections.is_empty() || (partly && self.is_partly_done)
    }
}

/// The reports of one command on one tree. A campaign's tasks often share the command.
#[derive(Serialize, Deserialize)]
struct Remembered<T> {
    tree: Tree,
    fresh: BTreeMap<usize, T>,
}

struct GoalCheck<'a> {
    project: &'a Project,
    id: &'a str,
    command: Option<&'a str>,
    partly: bool,
    trees: Trees,
    now: Snapshot,
}

pub fn judge(project: &Project, id: &str, number: usize, command: Option<&str>, partly: bool) -> Result<GoalResult> {
    let goal = goal::load(project, id)?;
    let trees = Trees::open(project)?;
    let mut check = GoalCheck { project, id, command, partly, now: trees.snapshot()?, trees };
    let absent = || Problem::usage(format!("the campaign has no task {number}"));
    let at = number.checked_sub(1).ok_or_else(absent)?;
    let objections = match &goal {
        Goal::Match(goal) => {
            let left = goal.objections(project, goal.files.get(at).ok_or_else(absent)?)?;
            [check.added("forbidden", &goal.marks, &[], &goal.finder()?)?, left].concat()
        }
        Goal::Tests(goal) => {
            let task = goal.tasks.get(at).ok_or_else(absent)?;
            let read = |_: &Places, report: &str| testing::read(project, report);
            return check
                .reports(&goal.reports, &task.reports, read, |fresh| GoalResult::of(goal.objections(task, fresh)));
        }
        Goal::Lint(goal) => {
            let task = goal.tasks.get(at).ok_or_else(absent)?;
            let (finder, tree) = (marks::suppressions()?, check.now.tree.clone());
            let suppressed = |check: &GoalCheck| {
                check.added("suppressed, not fixed", &goal.marks, &goal.generated_reports(), &finder)
            };
            let before = suppressed(&check)?;
            if !before.is_empty() {
                return Ok(GoalResult::of(before));
            }
            let read = |places: &Places, report: &str| lint::read_again(project, places, report);
            let result = check.reports(&goal.reports, &task.reports, read, |fresh| goal.judge(task, fresh))?;
            // The command itself may have added to a lint baseline, so a tree that it changed is scanned again.
            let after = if result.passes(partly) && check.now.tree != tree { suppressed(&check)? } else { Vec::new() };
            if after.is_empty() {
                return Ok(result);
            }
            after
        }
    };
    Ok(GoalResult::of(objections))
}

impl GoalCheck<'_> {
    fn added(&self, what: &str, allowed: &Marks, except: &[&str], find: &Finder) -> Result<Vec<String>> {
        let marks = marks::beyond(&marks::added(&self.trees, &self.now, except, find)?, allowed);
        Ok(marks.iter().map(|mark| format!("{what}: {mark}")).collect())
    }

    /// Runs `judge` on reports of the current tree. The command has to write each report that `needed` lists.
    fn reports<T: Serialize + DeserializeOwned>(
        &mut self,
        reports: &[Report],
        needed: &BTreeSet<usize>,
        read: impl Fn(&Places, &str) -> Result<T>,
        judge: impl Fn(&BTreeMap<usize, T>) -> GoalResult,
    ) -> Result<GoalResult> {
        let project = self.project;
        let command = self.command.ok_or_else(|| Problem::usage("the command that writes the reports is missing"))?;
        // Scratch checkouts share a report that lies outside them.
        let is_shared = reports.iter().any(|report| Path::new(&report.path).is_absolute());
        let owner = Project {
            root: if is_shared { &project.installed_root } else { &project.root }.clone(),
            ..project.clone()
        };
        [&owner, project].into_iter().try_for_each(|project| fs_err::create_dir_all(regenerate::folder(project)))?;
        let _lock = fs::lock(&regenerate::folder(&owner).join("lock"))?;

        let stale = |fresh: &BTreeMap<usize, T>| {
            let missing = needed.iter().filter(|at| !fresh.contains_key(at)).filter_map(|&at| reports.get(at));
            missing.map(|report| format!("stale report: the command did not write {}", report.path)).collect::<Vec<_>>()
        };
        let memory =
            regenerate::folder(project).join(format!("{}.json", hash::short(format!("{} {command}", self.id))));
        let remembered =
            std::fs::read(&memory).ok().and_then(|json| serde_json::from_slice::<Remembered<T>>(&json).ok());
        // A red result is never reused.
        let remembered = remembered.filter(|old| old.tree == self.now.tree && stale(&old.fresh).is_empty());
        if let Some(result) = remembered.map(|old| judge(&old.fresh)).filter(|result| result.passes(self.partly)) {
            return Ok(result);
        }
        let regenerate::Regenerated { fresh, fault } = regenerate::run(project, reports, command, |written| {
            let layout = Layout::of(project)?;
            let places = Places::new(&layout, &project.root);
            written.into_iter().map(|at| Ok((at, read(&places, &reports[at].path)?))).collect()
        })?;
        let stale = stale(&fresh);
        if !stale.is_empty() {
            return match fault {
                Some(why) => Err(Problem { exit: Exit::NotStarted, ..Problem::new(why) }.into()),
                None => Ok(GoalResult { output: checks::excerpt(&regenerate::log(project))?, ..GoalResult::of(stale) }),
            };
        }
        let result = judge(&fresh);
        let before = std::mem::replace(&mut self.now, self.trees.snapshot()?);
        if before.tree == self.now.tree {
            fs::write_atomic(&memory, serde_json::to_vec(&Remembered { tree: before.tree, fresh })?)?;
        }
        Ok(result)
    }
}
