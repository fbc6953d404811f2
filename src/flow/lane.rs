//! The quick lane: a light fix with no spec and no approval.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::{Workspace, probes};
use crate::gates::Refusal;
use crate::gates::spec::{self, Excess};
use crate::work::attempts::RUN_LOCK;
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::change::{Change, ChangeEvent};
use crate::work::routing;
use crate::work::trees::{Tree, Trees};
use crate::work::weight::Weight;
use crate::work::worktree::{Grant, WorktreeEvent};

pub const GRANTED: &str = "the person allowed it";

pub fn open(work: &mut Workspace, why: &str, session: Option<&str>) -> Result<String> {
    let is_granted = work.turn(session).is_some_and(|turn| turn.grants.contains(&Grant::Quick));
    let mut said = String::new();
    if work.store.open_change().is_some_and(Change::can_step_down) {
        said = probes::step_down(work)?;
    }
    let limits = if is_granted {
        open_unlimited(work, why)?;
        "for this turn, without its limits".into()
    } else {
        open_limited(work, why)?;
        let (files, lines) = (work.config.quick.max_files, work.config.quick.max_lines);
        format!(
            "for {} in this turn, none of it sensitive code. Docs, lock files, added tests, moves and a renaming \
             count for nothing",
            Weight { files, lines }
        )
    };
    Ok(format!("{said}The quick lane is open {limits}.\nNext: make the edit, then run `gatewalk next`."))
}

fn open_limited(work: &mut Workspace, why: &str) -> Result<()> {
    if let Some(change) = work.store.open_change() {
        let Refusal { why, step, .. } = spec::lane_is_closed(&change.name);
        return Err(Problem::new(why).hint(step).into());
    }
    let worktree = &work.store.worktree;
    // What an earlier turn left in the lane is not this fix's to answer for.
    let earlier = worktree.lane.as_ref().filter(|lane| !lane.is_left).map(|lane| &lane.base);
    let base = earlier.or(worktree.loose.as_ref()).cloned().unwrap_or_else(|| Baseline::at(&work.now.tree));
    if work.store.change.is_some() {
        work.store.deactivate(ChangeEvent::Dropped, None)?;
    }
    work.store.log(WorktreeEvent::LaneOpened { why: text::one_line(why), base, unlimited: false })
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

/// An edit after the turn's quick fix has finished goes on with that fix.
pub fn reopen(work: &mut Workspace) -> Result<()> {
    let worktree = &work.store.worktree;
    let is_idle = worktree.lane.is_none() && work.store.open_change().is_none();
    let Some((spent, base)) = worktree.spent_lane.clone().zip(worktree.loose.clone()).filter(|_| is_idle) else {
        return Ok(());
    };
    if work.measure(&base)?.paths.is_empty() {
        return Ok(());
    }
    work.store.log(WorktreeEvent::LaneOpened { why: spent.why, base, unlimited: spent.unlimited })
}

/// `session` has just begun a turn. A lane without limits lasts as long as the turn that was granted it, and any other
/// until its edits are checked or committed.
pub fn begin_turn(work: &mut Workspace, session: Option<&str>) -> Result<()> {
    let worktree = &work.store.worktree;
    let at_work = || worktree.turns.iter().filter(|turn| turn.base.is_some());
    let holders: Vec<_> = at_work().filter(|turn| turn.grants.contains(&Grant::Quick)).collect();
    if holders.iter().any(|turn| Some(turn.session.as_str()) == session) {
        return open_unlimited(work, GRANTED);
    }
    let is_over = match &worktree.lane {
        None => false,
        Some(lane) if lane.unlimited => holders.is_empty(),
        Some(lane) => is_committed(work, &work.measure(&lane.base)?.paths)?,
    };
    if is_over {
        close(work)?;
        work.store.log(WorktreeEvent::LaneDropped)?;
    }
    Ok(())
}

fn head_tree(work: &Workspace) -> Result<Option<Tree>> {
    work.now.head.as_ref().map(|head| work.trees.project_tree(head)).transpose()
}

fn is_committed(work: &Workspace, paths: &[String]) -> Result<bool> {
    let Some(head) = head_tree(work)?.filter(|_| !paths.is_empty()) else { return Ok(false) };
    Ok(!work.trees.changed(&head, &work.now.tree)?.iter().any(|path| paths.binary_search(path).is_ok()))
}

type Scale = fn(&Trees, &Tree, &str, &[String]) -> Result<Weight>;

/// Why the work since `base` would be more than a quick fix if the files were as in `to`.
fn excess(work: &Workspace, base: &Baseline, to: &Tree, scale: Scale) -> Result<Option<Excess>> {
    let parked = spec::parked_files(&work.project, &work.store.worktree);
    let excess_over = |from: &Tree| -> Result<_> {
        let (paths, patch) = (work.trees.changed(from, to)?, work.trees.diff(from, to)?);
        if let Some(excess) = paths.iter().find_map(|path| Excess::of_parked(path, parked.as_ref())) {
            return Ok(Some(excess));
        }
        if let Some(why) = routing::sensitivity(&paths, &patch, &work.config.review) {
            return Ok(Some(Excess::Sensitive(why)));
        }
        let weight = scale(&work.trees, to, &patch, &work.config.verify.skip)?;
        Ok((!weight.fits(&work.config.quick)).then_some(Excess::Heavy(weight)))
    };
    let Some(excess) = excess_over(&base.measure(&work.trees, to)?.base)? else { return Ok(None) };
    // What was committed within the turn counts against nothing.
    Ok(match head_tree(work)? {
        Some(head) if excess_over(&head)?.is_none() => None,
        _ => Some(excess),
    })
}

/// Why the edit that leads to `after` does not fit the lane. With no `base`, it is weighed alone.
pub fn excess_of_edit(work: &Workspace, base: Option<&Baseline>, after: &Tree) -> Result<Option<Excess>> {
    let base = base.cloned().unwrap_or_else(|| Baseline::at(&work.now.tree));
    let Some(then) = excess(work, &base, after, Weight::so_far)? else { return Ok(None) };
    // Work that has outgrown the lane may be edited back into it.
    Ok(match (excess(work, &base, &work.now.tree, Weight::so_far)?, &then) {
        (Some(Excess::Heavy(now)), Excess::Heavy(then)) if then.lines <= now.lines && then.files <= now.files => None,
        _ => Some(then),
    })
}

/// The refusal for work that has outgrown the open lane.
pub fn outgrown(work: &Workspace) -> Result<Option<Refusal>> {
    let worktree = &work.store.worktree;
    let Some(lane) = worktree.lane.as_ref().filter(|lane| !lane.unlimited) else { return Ok(None) };
    let base = worktree.weighed_from.as_ref().unwrap_or(&lane.base);
    Ok(excess(work, base, &work.now.tree, Weight::of)?.map(|excess| excess.after_edit(&work.config)))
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
