//! Where the work stands, as `gatewalk status` gives it.

use std::fmt;

use anyhow::Result;
use gatewalk_sys::project::Project;
use gatewalk_sys::text;
use serde::Serialize;

use super::change::{Change, Phase, TaskState};
use super::progress;
use super::store::{self, Store};
use super::summary::Summary;
use super::trees::Tree;
use super::worktree::WorktreeState;
use crate::plans::plan_path;

/// What `gatewalk status` prints. The JSON keys are a public contract.
#[derive(Serialize)]
pub struct Status {
    pub phase: Phase,
    pub change: Option<String>,
    pub task: Option<u32>,
    pub verified: bool,
    pub reviewer: Option<&'static str>,
    pub spec: Option<String>,
    pub plan: Option<String>,
    pub progress: Option<String>,
    pub next: String,
    pub tasks: Vec<TaskStatus>,
    /// Whether the gates are on. It is false after `gatewalk off`.
    pub enabled: bool,
    pub parked: Vec<String>,
    /// What the phase means for this work.
    #[serde(skip)]
    pub doing: String,
    #[serde(skip)]
    pub checks: Checks,
}

/// How the checks ended on the files as they are.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Checks {
    #[strum(to_string = "passed on the files as they are")]
    Passed,
    #[strum(to_string = "no new failures on the files as they are, but old ones remain")]
    NoNewFailures,
    #[strum(to_string = "failed on the files as they are")]
    Failed,
    #[strum(to_string = "the project's own have not run on the files as they are")]
    NotRun,
}

impl Checks {
    fn of(worktree: &WorktreeState, now: &Tree) -> Self {
        if worktree.verified.as_ref() == Some(now) {
            Self::Passed
        } else if worktree.no_new_failures.as_ref() == Some(now) {
            Self::NoNewFailures
        } else if worktree.has_red(now) {
            Self::Failed
        } else {
            Self::NotRun
        }
    }
}

#[derive(Serialize)]
pub struct TaskStatus {
    pub id: u32,
    pub title: String,
    pub state: TaskState,
}

/// The approved tasks, or those that await approval.
pub fn tasks(change: &Change, phase: Phase, now: Option<&Tree>) -> Vec<TaskStatus> {
    let row =
        |step: &super::change::Step, state| TaskStatus { id: step.task.id, title: step.task.title.clone(), state };
    if phase == Phase::Approval {
        let proposed = change.proposed_steps();
        return proposed
            .iter()
            .map(|step| row(step, if step.done { TaskState::Done } else { TaskState::Pending }))
            .collect();
    }
    change.steps.iter().map(|step| row(step, change.state_of(step, now))).collect()
}

/// The open changes other than the active one. One that cannot be read is `doctor`'s to report.
pub fn parked(project: &Project, store: &Store) -> Result<Vec<String>> {
    let mut names = store::change_names(project)?;
    names.retain(|name| {
        store.worktree.active.as_ref() != Some(name)
            && store::read_change(project, name).is_ok_and(|change| change.is_open())
    });
    Ok(names)
}

fn doing(summary: &Summary, tasks: &[TaskStatus]) -> String {
    let done = tasks.iter().filter(|task| task.state == TaskState::Done).count();
    match summary.phase() {
        Phase::Idle => "nothing is open".into(),
        Phase::Quick => summary.worktree.lane.as_ref().map(|lane| lane.why.clone()).unwrap_or_default(),
        Phase::Brainstorm if summary.is_probing() => "looking for the bug's cause".into(),
        Phase::Brainstorm => "settling what to build".into(),
        Phase::Plan => "splitting the work into tasks".into(),
        Phase::Approval => "no code changes until the plan is approved".into(),
        Phase::Implement | Phase::Review | Phase::Verify | Phase::Done => {
            format!("{done} of {} done", text::count(tasks.len(), "task"))
        }
    }
}

impl Status {
    /// The status as of `store`, which has just taken a snapshot of the working tree.
    pub fn of(project: &Project, store: &Store) -> Result<Self> {
        let summary = store.summary();
        let now = store.worktree.seen.as_ref().map(|seen| &seen.tree);
        let change = store.change.as_ref();
        let name = change.map(|change| change.name.as_str());
        let tasks = change.map_or_else(Vec::new, |change| tasks(change, store.change_phase(), now));
        let checks = now.map_or(Checks::NotRun, |now| Checks::of(&store.worktree, now));
        let is_blocked = tasks.iter().any(|task| task.state == TaskState::Blocked);
        let next = match (checks, store.phase()) {
            (Checks::Failed, Phase::Quick | Phase::Implement | Phase::Verify)
                if !is_blocked && summary.reviewer().is_none() =>
            {
                "Fix what the check found, then run `gatewalk next`, which also shows the failure.".into()
            }
            _ => summary.next_step(),
        };
        Ok(Self {
            phase: store.phase(),
            change: name.map(String::from),
            task: summary.change.as_ref().and_then(|change| Some(change.task.as_ref()?.id)),
            verified: checks == Checks::Passed,
            reviewer: summary.reviewer(),
            spec: change.map(Change::spec_file),
            plan: name.map(plan_path),
            progress: name.map(progress::path),
            next,
            doing: doing(&summary, &tasks),
            checks,
            tasks,
            enabled: !store.worktree.off,
            parked: parked(project, store)?,
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.enabled {
            writeln!(f, "The gates are off; `gatewalk on` turns them on.")?;
        }
        writeln!(f, "Phase:    {} ({})", self.phase, self.doing)?;
        for (label, value) in [("Change:  ", &self.change), ("Progress:", &self.progress)] {
            value.iter().try_for_each(|value| writeln!(f, "{label} {value}"))?;
        }
        for TaskStatus { id, title, state } in &self.tasks {
            writeln!(f, "  {id:>6}  {:<7}  {}", state.to_string(), text::one_line(title))?;
        }
        writeln!(f, "Checks:   {}", self.checks)?;
        if !self.parked.is_empty() {
            writeln!(f, "Parked:   {} (`gatewalk switch NAME` resumes one)", self.parked.join(", "))?;
        }
        write!(f, "Next:     {}", self.next)
    }
}
