//! The quick lane: a small fix with no spec and no approval.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::Workspace;
use crate::work::attempts::RUN_LOCK;
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::change::ChangeEvent;
use crate::work::worktree::{Grant, WorktreeEvent};

pub const GRANTED: &str = "the person allowed it";

pub fn open(work: &mut Workspace, why: &str, session: Option<&str>) -> Result<String> {
    let turn = work.turn(session);
    if turn.is_some_and(|turn| turn.grants.contains(&Grant::Quick)) {
        open_unlimited(work, why)?;
        return Ok(
            "The quick lane is open for this turn, without its limits.\nNext: make the edit, then run `gatewalk next`."
                .into(),
        );
    }
    let refuse =
        |why: String| Problem::new(why).hint("do it within a change, or ask the person to type `/gw-quick JOB`");
    if let Some(change) = work.store.open_change() {
        return Err(refuse(format!("the quick lane is closed while the change {} is active", change.name)).into());
    }
    if turn.is_some_and(|turn| turn.in_change) {
        return Err(refuse("the quick lane is closed in a turn in which a change was active".into()).into());
    }
    let worktree = &work.store.worktree;
    let earlier =
        worktree.lane.as_ref().map(|lane| &lane.base).or(worktree.spent_lane.as_ref()).or(worktree.loose.as_ref());
    let base = earlier.cloned().unwrap_or_else(|| Baseline::at(&work.now.tree));
    if work.store.change.is_some() {
        work.store.deactivate(ChangeEvent::Dropped, None)?;
    }
    work.store.log(WorktreeEvent::LaneOpened { why: text::one_line(why), base, unlimited: false })?;
    let limits = &work.config.quick;
    Ok(format!(
        "The quick lane is open: up to {} and {} in this turn, none of it sensitive code.\nNext: make the edit, then run `gatewalk next`.",
        text::count(limits.max_files, "file"),
        text::count(limits.max_lines, "changed line"),
    ))
}

pub fn open_unlimited(work: &mut Workspace, why: &str) -> Result<()> {
    // The lane would take in the edits of the run's agent, and so keep them from their check and their review.
    if work.store.open_change().is_some() && work.is_held(RUN_LOCK) {
        let problem = Problem::new("a run is at work in this folder, so its edits could not be told from a quick fix");
        return Err(problem.hint("wait for it, stop it, or make the fix in another worktree").into());
    }
    let base = work.store.worktree.lane.as_ref().map_or_else(|| Baseline::at(&work.now.tree), |lane| lane.base.clone());
    work.store.log(WorktreeEvent::LaneOpened { why: text::one_line(why), base, unlimited: true })
}

/// A lane without limits lasts as long as the turn that was granted it. `session` has just begun a turn.
pub fn follow_grant(work: &mut Workspace, session: Option<&str>) -> Result<()> {
    let worktree = &work.store.worktree;
    let holders: Vec<_> =
        worktree.turns.iter().filter(|turn| turn.base.is_some() && turn.grants.contains(&Grant::Quick)).collect();
    if holders.iter().any(|turn| Some(turn.session.as_str()) == session) {
        open_unlimited(work, GRANTED)
    } else if holders.is_empty() && worktree.lane.as_ref().is_some_and(|lane| lane.unlimited) {
        close(work)
    } else {
        Ok(())
    }
}

/// What a lane did in the middle of a change is no part of that change, and its report says so.
pub fn close(work: &mut Workspace) -> Result<()> {
    let Some(lane) = work.store.worktree.lane.clone() else { return Ok(()) };
    if work.store.open_change().is_some() {
        let done = work.measure(&lane.base)?;
        if !done.paths.is_empty() {
            let what = format!("edited in the quick lane, with no review ({}): {}", lane.why, done.paths.join(", "));
            work.store
                .log_change(ChangeEvent::EditedExternally { edit: ExternalEdit::whole(&done.base, &work.now.tree) })?;
            work.store.log_change(ChangeEvent::Unconfirmed { what })?;
        }
    }
    work.store.log(WorktreeEvent::LaneClosed)
}
