//! The quick lane: a light fix with no spec and no approval.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::{Workspace, leftovers, probes};
use crate::gates::Refusal;
use crate::gates::spec::{self, Excess};
use crate::work::attempts::RUN_LOCK;
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::change::{Change, ChangeEvent, Origin};
use crate::work::routing;
use crate::work::trees::{Tree, Trees};
use crate::work::weight::Weight;
use crate::work::worktree::{Grant, WorktreeEvent};

pub const GRANTED: &str = "the person allowed it";
pub const DOCS: &str = "docs";
pub const TESTS: &str = "tests";

pub fn open(work: &mut Workspace, why: &str, session: Option<&str>) -> Result<String> {
    let is_granted = work.turn(session).is_some_and(|turn| turn.grants.contains(&Grant::Quick));
    let (mut said, mut origin) = (String::new(), Origin::default());
    if work.store.open_change().is_some_and(Change::can_step_down) {
        origin = work.change()?.origin.clone();
        said = probes::step_down(work)?;
    }
    let limits = if is_granted {
        open_unlimited(work, why)?;
        "for this turn, without its limits".into()
    } else {
        let left = open_limited(work, why)?;
        if !left.is_empty() {
            said += &format!(
                "The earlier edits to {} stay unchecked, and are no part of this fix.\n",
                text::short_list(&left)
            );
        }
        let (files, lines) = (work.config.quick.max_files, work.config.quick.max_lines);
        format!(
            "for {} in this turn, outside sensitive code such as sign-in or payments. Added tests, docs, comments, moves and renames weigh nothing",
            Weight { files, lines }
        )
    };
    if !origin.is_empty() {
        work.store.log(WorktreeEvent::SteppedDown { origin })?;
    }
    Ok(format!("{said}The quick lane is open {limits}.\nNext: the edit, then `gatewalk next`."))
}

/// Returns the files of an earlier fix that the lane leaves behind.
fn open_limited(work: &mut Workspace, why: &str) -> Result<Vec<String>> {
    if let Some(change) = work.store.open_change() {
        let Refusal { why, step, .. } = spec::lane_is_closed(&change.name);
        return Err(Problem::new(why).hint(step).into());
    }
    let worktree = &work.store.worktree;
    // Work that an earlier turn could not fit into the lane is not this fix's to answer for.
    let (left, continued) = match worktree.lane.clone() {
        Some(lane) if lane.is_outgrown => (work.measure(&lane.base)?.paths, None),
        lane => (Vec::new(), lane.map(|lane| lane.base)),
    };
    let base = continued.or(worktree.loose.clone()).unwrap_or_else(|| Baseline::at(&work.now.tree));
    if !left.is_empty() {
        leftovers::of_lane(work)?;
    }
    if work.store.change.is_some() {
        work.store.deactivate(ChangeEvent::Dropped, None)?;
    }
    work.store.log(WorktreeEvent::LaneOpened { why: text::one_line(why), base, unlimited: false }).map(|()| left)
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

/// Opens the lane for edits that needed no `gatewalk quick`: those after the turn's fix has finished, docs and tests.
pub fn reopen(work: &mut Workspace) -> Result<()> {
    let worktree = &work.store.worktree;
    let is_idle = worktree.lane.is_none() && work.store.open_change().is_none();
    let Some(base) = worktree.loose.clone().filter(|_| is_idle) else { return Ok(()) };
    let paths = work.measure(&base)?.paths;
    let is_doc = |path: &String| spec::is_plain_doc(path, &work.config);
    let (why, unlimited) = match worktree.spent_lane.clone() {
        _ if paths.is_empty() => return Ok(()),
        Some(spent) => (spent.why, spent.unlimited),
        None if paths.iter().all(is_doc) => (DOCS.into(), false),
        None if paths.iter().all(|path| is_doc(path) || spec::is_plain_test(path, &work.config)) => {
            (TESTS.into(), false)
        }
        None => return Ok(()),
    };
    work.store.log(WorktreeEvent::LaneOpened { why, base, unlimited })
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
    let Some(lane) = worktree.lane.clone() else { return Ok(()) };
    let is_over = if lane.unlimited { holders.is_empty() } else { is_committed(work, &lane.base)? };
    if is_over {
        leftovers::of_lane(work)?;
        close(work)?;
        return work.store.log(WorktreeEvent::LaneExpired);
    }
    // A new turn has new limits, but they do not excuse work that had already passed the old ones.
    if !lane.unlimited && fit(work, &lane.base, &work.now.tree, Weight::of)?.is_err() {
        work.store.log(WorktreeEvent::LaneOutgrown)?;
    }
    Ok(())
}

fn is_committed(work: &Workspace, base: &Baseline) -> Result<bool> {
    let paths = work.measure(base)?.paths;
    Ok(!paths.is_empty() && work.uncommitted()?.is_some_and(|left| !paths.iter().any(|path| left.contains(path))))
}

type Scale = fn(&Trees, &Tree, &str, &[String]) -> Result<Weight>;

/// The weight of work that fits the lane, or why it does not.
pub type Fit = Result<Weight, Excess>;

/// How the work since `base` would fit if the files were as in `to`.
fn fit(work: &Workspace, base: &Baseline, to: &Tree, scale: Scale) -> Result<Fit> {
    let fit_from = |from: &Tree| -> Result<Fit> {
        let (paths, patch) = (work.trees.changed(from, to)?, work.trees.diff(from, to)?);
        if let Some(excess) =
            paths.iter().find_map(|path| Excess::of_parked(path, &work.project, &work.store.worktree, &work.config))
        {
            return Ok(Err(excess));
        }
        if let Some(why) = routing::sensitivity(&paths, &patch, &work.config.review) {
            return Ok(Err(Excess::Sensitive(why)));
        }
        let weight = scale(&work.trees, to, &patch, &work.config.verify.skip)?;
        Ok(if weight.fits(&work.config.quick) { Ok(weight) } else { Err(Excess::Heavy(weight)) })
    };
    let fit = fit_from(&base.measure(&work.trees, to)?.base)?;
    // What was committed within the turn counts against nothing.
    Ok(match fit.is_err().then(|| work.head_tree()).transpose()?.flatten() {
        Some(head) => fit_from(&head)?.or(fit),
        None => fit,
    })
}

/// How the edit that leads to `after` fits the lane. With no `base`, it is weighed alone.
pub fn fit_of_edit(work: &Workspace, base: Option<&Baseline>, after: &Tree) -> Result<Fit> {
    let base = base.cloned().unwrap_or_else(|| Baseline::at(&work.now.tree));
    let after = fit(work, &base, after, Weight::so_far)?;
    let Err(Excess::Heavy(then)) = after else { return Ok(after) };
    // Work that has outgrown the lane may be edited back into it.
    Ok(match fit(work, &base, &work.now.tree, Weight::so_far)? {
        Err(Excess::Heavy(now)) if then.lines <= now.lines && then.files <= now.files => Ok(then),
        _ => after,
    })
}

/// The refusal for work that has outgrown the open lane.
pub fn outgrown(work: &Workspace) -> Result<Option<Refusal>> {
    let worktree = &work.store.worktree;
    let Some(lane) = worktree.lane.as_ref().filter(|lane| !lane.unlimited) else { return Ok(None) };
    let base = worktree.weighed_from.as_ref().unwrap_or(&lane.base);
    Ok(fit(work, base, &work.now.tree, Weight::of)?.err().map(|excess| excess.after_edit(&work.config)))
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
