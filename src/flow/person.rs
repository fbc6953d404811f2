//! What only a person decides: approving a plan and waiving a gate.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::Workspace;
use super::next::{self, design};
use crate::config::Gate;
use crate::gates;
use crate::work::change::{ChangeEvent, Phase};
use crate::work::worktree::{Lasts, Waiver, WorktreeEvent};

/// The plan that awaits approval.
pub struct Pending {
    pub digest: String,
    /// Its tasks and their `Verify` lines, verbatim.
    pub text: String,
    /// Whether its terms had been shown before this call.
    pub was_shown: bool,
}

pub fn pending(work: &mut Workspace) -> Result<Pending> {
    if work.store.change_phase() != Phase::Approval {
        let problem = Problem::new(format!("no plan awaits approval (phase: {})", work.store.phase()));
        return Err(problem.hint(work.store.summary().next_step().trim_end_matches('.')).into());
    }
    let mut was_shown = design::is_presented(work)?;
    if !was_shown {
        let earlier = work.change()?.shown.clone();
        design::present(work)?
            .map_err(|faults| Problem::new(faults).hint("ask the agent to fix them and run `gatewalk next`"))?;
        was_shown =
            earlier.zip(work.change()?.shown.as_ref()).is_some_and(|(old, new)| old.differences(new).is_empty());
    }
    Ok(Pending { digest: work.store.digest.clone(), text: design::presentation(work)?, was_shown })
}

/// Approves the plan with this digest, and no other.
pub fn approve(work: &mut Workspace, digest: &str) -> Result<String> {
    if work.store.digest != digest || work.store.change_phase() != Phase::Approval {
        return Err(Problem::new("the plan changed while you were reading it")
            .hint("run `gatewalk approve` again")
            .into());
    }
    work.store.log_change(ChangeEvent::Approved)?;
    next::write_brief(work)?;
    let change = work.change()?;
    let task = change.step().map(|step| format!(" Task {} ({}) has started.", step.task.id, step.task.title));
    Ok(format!("The plan of {} is approved.{}", change.name, task.unwrap_or_default()))
}

pub fn waive(work: &mut Workspace, gate: Gate, why: &str) -> Result<String> {
    if let Some(instead) = gates::instead_of_waiver(gate) {
        return Err(Problem::new(format!("a waiver covers work, and the {gate} gate judges single actions"))
            .hint(instead)
            .into());
    }
    if why.trim().is_empty() {
        return Err(Problem::usage("a waiver needs a reason, which the report shows")
            .hint(format!("type `/gw-waive {gate} WHY`"))
            .into());
    }
    let (lasts, reach) = match work.store.open_change() {
        _ if work.store.worktree.lane.is_some() => (Lasts::Lane, "the rest of this quick fix".into()),
        // A secret that turns up later is another matter, and what was found by now stays accepted for the change.
        Some(change) if gate != Gate::Hygiene && !change.is_task_list() => {
            (Lasts::Change(change.name.clone()), format!("the rest of the change {}", change.name))
        }
        _ => (Lasts::Tree, "the files as they are now".into()),
    };
    record_waiver(work, gate, why, lasts)?;
    Ok(format!("The {gate} gate is waived for {reach}."))
}

pub fn record_waiver(work: &mut Workspace, gate: Gate, why: &str, lasts: Lasts) -> Result<()> {
    let waiver = Waiver { gate, why: text::one_line(why), tree: work.now.tree.clone(), lasts };
    if waiver.lasts != Lasts::Lane {
        work.store.log_change(ChangeEvent::Waived { waiver: waiver.clone() })?;
    }
    work.store.log(WorktreeEvent::Waived { waiver })
}

/// Turns all gates of this working tree on or off.
pub fn switch_gates(work: &mut Workspace, on: bool) -> Result<()> {
    if work.store.worktree.off != on {
        return Ok(());
    }
    if !on {
        work.store
            .log_change(ChangeEvent::Unconfirmed { what: "the person turned the gates off for a while".into() })?;
    }
    work.store.log(WorktreeEvent::Switched { on })
}
