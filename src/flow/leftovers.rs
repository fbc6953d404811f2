//! Edits that were left behind unfinished. They are named until they are committed, undone or taken up again.

use anyhow::Result;
use gatewalk_sys::text;

use super::{Workspace, evaluate, weakenings};
use crate::work::baseline::Baseline;
use crate::work::worktree::{Leftover, WorktreeEvent};

/// The open change is about to be parked or dropped.
pub fn of_change(work: &mut Workspace) -> Result<()> {
    let change = work.change()?;
    let is_rejected = change.record().review.standing_findings().is_some() || evaluate::findings_stand(change);
    let (name, base) = (change.name.clone(), change.base.clone());
    leave(work, Some(name), &base, is_rejected).map(drop)
}

/// The open lane is about to end with no check, or with no review that it needs. Tells whether it leaves edits.
pub fn of_lane(work: &mut Workspace) -> Result<bool> {
    let Some(lane) = work.store.worktree.lane.clone() else { return Ok(false) };
    leave(work, None, &lane.base, lane.review.standing_findings().is_some())
}

/// Edits that belong to no change and no lane are about to outlast their turn.
pub fn of_turn(work: &mut Workspace) -> Result<()> {
    let loose = work.store.worktree.loose.clone().filter(|_| work.store.review().is_none());
    loose.map_or(Ok(()), |loose| leave(work, None, &loose, false).map(drop))
}

fn leave(work: &mut Workspace, change: Option<String>, base: &Baseline, is_rejected: bool) -> Result<bool> {
    let paths = work.measure(base)?.paths;
    if paths.is_empty() {
        return Ok(false);
    }
    let leftover = Leftover { change, paths, is_rejected, weakenings: weakenings::since(work, base)? };
    work.store.log(WorktreeEvent::Left { leftover }).map(|()| true)
}

/// Forgets the files that are as in the last commit, so that a later edit of one is not taken for a leftover.
pub fn forget_committed(work: &mut Workspace) -> Result<()> {
    if work.store.worktree.leftovers.is_empty() {
        return Ok(());
    }
    let Some(uncommitted) = work.uncommitted()? else { return Ok(()) };
    let paths = work.store.worktree.leftovers.iter().flat_map(|it| &it.paths);
    let paths: Vec<_> = paths.filter(|path| !uncommitted.contains(*path)).cloned().collect();
    if paths.is_empty() { Ok(()) } else { work.store.log(WorktreeEvent::Settled { paths }) }
}

/// A clause for each leftover that is still uncommitted, other than those of the change `except`.
pub fn named(work: &Workspace, except: Option<&str>) -> Result<Vec<String>> {
    let mut leftovers = work.store.worktree.leftovers.clone();
    leftovers.retain(|it| except.is_none() || it.change.as_deref() != except);
    let uncommitted = if leftovers.is_empty() { None } else { work.uncommitted()? };
    let clause = |Leftover { change, mut paths, is_rejected, mut weakenings }| {
        paths.retain(|path| uncommitted.as_ref().is_none_or(|uncommitted| uncommitted.contains(path)));
        let owner = change.map_or("earlier work".into(), |name| format!("the change {name}"));
        let how = if is_rejected { "that a reviewer rejected" } else { "unfinished" };
        weakenings.retain(|what| paths.iter().any(|path| what.starts_with(path)));
        let easier = if weakenings.is_empty() {
            String::new()
        } else {
            format!(", which make a check easier ({})", weakenings.join("; "))
        };
        (!paths.is_empty()).then(|| format!("{owner} left edits {how} in {}{easier}", text::short_list(&paths)))
    };
    Ok(leftovers.into_iter().filter_map(clause).collect())
}
