//! Where the work stands, as `gatewalk status` gives it.

use std::fmt;

use anyhow::Result;
use gatewalk_sys::project::Project;
use gatewalk_sys::text;
use serde::Serialize;

use super::change::{Change, Phase, TaskState};
use super::progress;
use super::store::{self, Store};
use super::trees::Tree;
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

impl Status {
    /// The status as of `store`, which has just taken a snapshot of the working tree.
    pub fn of(project: &Project, store: &Store) -> Result<Self> {
        let summary = store.summary();
        let now = store.worktree.seen.as_ref().map(|seen| &seen.tree);
        let change = store.change.as_ref();
        let name = change.map(|change| change.name.as_str());
        Ok(Self {
            phase: store.phase(),
            change: name.map(String::from),
            task: summary.change.as_ref().and_then(|change| Some(change.task.as_ref()?.id)),
            verified: now.is_some() && store.worktree.verified.as_ref() == now,
            reviewer: summary.reviewer(),
            spec: change.map(Change::spec_file),
            plan: name.map(plan_path),
            progress: name.map(progress::path),
            next: summary.next_step(),
            tasks: change.map_or_else(Vec::new, |change| tasks(change, store.change_phase(), now)),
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
        writeln!(f, "Phase:    {}", self.phase)?;
        for (label, value) in [("Change:  ", &self.change), ("Progress:", &self.progress)] {
            value.iter().try_for_each(|value| writeln!(f, "{label} {value}"))?;
        }
        writeln!(
            f,
            "Checks:   {}",
            if self.verified { "passed on the files as they are" } else { "none has passed on the files as they are" }
        )?;
        for TaskStatus { id, title, state } in &self.tasks {
            writeln!(f, "  {id:>3}  {:<7}  {}", state.to_string(), text::one_line(title))?;
        }
        if !self.parked.is_empty() {
            writeln!(f, "Parked:   {} (`gatewalk switch NAME` resumes one)", self.parked.join(", "))?;
        }
        write!(f, "Next:     {}", self.next)
    }
}
