//! Comparing the tree with what may have changed, which catches what no hook could judge.

use anyhow::Result;

use super::Workspace;
use crate::config::{Gate, Mode};
use crate::gates::{Refusal, api, plan, rules, scope, spec};
use crate::work::baseline::{Baseline, Work};
use crate::work::change::Phase;
use crate::work::trees::outside;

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
    Ok(strays_in(work, &work.measure(base)?, among))
}

pub fn stray_paths(work: &Workspace, done: &Work, among: Option<&[String]>) -> Vec<String> {
    let mut paths = done.paths.clone();
    paths.retain(|path| !done.shared.contains(path) && among.is_none_or(|among| among.binary_search(path).is_ok()));
    let Some(change) = work.store.open_change().filter(|change| change.approved.is_some()) else { return paths };
    paths.retain(|path| !change.record().rewritten.contains(path) && !change.carried.contains(path));
    outside(&paths, &change.writable())
}

fn strays_in(work: &Workspace, done: &Work, among: Option<&[String]>) -> Option<Refusal> {
    let (paths, change) = (stray_paths(work, done, among), work.store.open_change());
    (!paths.is_empty()).then(|| match (change, work.store.change_phase()) {
        (Some(change), _) if change.approved.is_some() => {
            scope::changed(&paths, change.step().map(|step| step.task.id))
        }
        (_, Phase::Plan | Phase::Approval) => plan::changed(&paths),
        _ => spec::changed(&paths, change.map(|change| change.name.as_str())),
    })
}

/// What the gates have against a task's work, whatever their modes.
pub fn objections(work: &Workspace, done: &Work, diff: &str) -> Result<Vec<Refusal>> {
    Ok(strays_in(work, done, None).into_iter().chain(bad_lines(work, diff)?).collect())
}

/// What the gates have against the lines that `diff` adds.
pub fn bad_lines(work: &Workspace, diff: &str) -> Result<Vec<Refusal>> {
    let broken = rules::added(&crate::rules::checks::run(&work.pack()?, diff)?);
    let invented = match work.config.mode(Gate::Api) {
        Mode::Off => None,
        _ => api::imports(&gatewalk_jvm::api::check::added_imports(&work.project, diff)?),
    };
    Ok(broken.into_iter().chain(invented).collect())
}
