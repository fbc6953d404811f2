//! Comparing the tree with what may have changed, which catches what no hook could judge.

use anyhow::Result;
use gatewalk_sys::glob;

use super::Workspace;
use crate::gates::{Refusal, plan, scope, spec};
use crate::work::baseline::{Baseline, Edits};
use crate::work::change::Phase;

/// Where the work in hand is measured from; `None` between turns with nothing open.
pub fn baseline(work: &Workspace) -> Option<&Baseline> {
    let worktree = &work.store.worktree;
    match (&worktree.lane, work.store.open_change()) {
        (Some(lane), _) => Some(&lane.base),
        (None, Some(change)) if change.approved.is_some() => Some(&change.task_base),
        (None, Some(change)) => Some(&change.held),
        (None, None) => worktree.loose.as_ref(),
    }
}

/// A refusal for the files that changed where none should have. `among` narrows it to one turn's.
pub fn strays(work: &Workspace, among: Option<&[String]>) -> Result<Option<Refusal>> {
    let Some(base) = baseline(work) else { return Ok(None) };
    let (mut paths, change) = (stray_paths(work, &work.measure(base)?), work.store.open_change());
    paths.retain(|path| among.is_none_or(|among| among.binary_search(path).is_ok()));
    Ok((!paths.is_empty()).then(|| match (change, work.store.change_phase()) {
        (Some(change), _) if change.approved.is_some() => {
            scope::changed(&paths, change.step().map(|step| step.task.id))
        }
        (_, Phase::Plan | Phase::Approval) => plan::changed(&paths),
        _ => spec::changed(&paths, change),
    }))
}

/// The edited files that may not be written now. Before a plan is approved, that is all of them.
pub fn stray_paths(work: &Workspace, edits: &Edits) -> Vec<String> {
    let mut paths = edits.paths.clone();
    paths.retain(|path| !edits.shared.contains(path));
    let Some(change) = work.store.open_change().filter(|change| change.approved.is_some()) else { return paths };
    paths.retain(|path| !change.record().rewritten.contains(path) && !change.carried.contains(path));
    let writable = change.writable();
    paths.retain(|path| !glob::covers_any(&writable, path));
    paths
}
