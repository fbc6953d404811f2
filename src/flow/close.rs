//! The one writer of "checked", "closed", "reviewed" and "finished". It writes only what the evaluator has found.

use anyhow::Result;

use super::evaluate::{Evaluation, Excuse, Facts, Policy, Ready, Target};
use super::next::design;
use super::{Workspace, lane, remember};
use crate::config::Mode;
use crate::memory::capture;
use crate::work::change::ChangeEvent;
use crate::work::check_run::CheckRun;
use crate::work::trees::Tree;
use crate::work::worktree::WorktreeEvent;

/// Puts on the record what an evaluation established, so that the review package and the report show it.
pub fn record(work: &mut Workspace, evaluation: &Evaluation) -> Result<()> {
    record_facts(work, evaluation.target, &evaluation.facts)
}

pub fn record_facts(work: &mut Workspace, target: Target, facts: &Facts) -> Result<()> {
    facts.excuses.iter().try_for_each(|excused| excuse(work, excused))?;
    let tree = work.now.tree.clone();
    facts.reason.iter().try_for_each(|reason| work.store.log_reason_for_weakening(reason.clone()))?;
    // A request for the final review ends the span of these edits, so they are not looked at again.
    if target == Target::Change && !facts.weakenings.is_empty() {
        let flags = facts.weakenings.iter().map(|what| format!("the last edits: {what}"));
        let known = &work.change()?.flags;
        let flags: Vec<_> = flags.filter(|flag| !known.contains(flag)).collect();
        flag_in_the_change(work, &flags)?;
    }
    if facts.is_reviewed && work.change()?.reviewed.as_ref() != Some(&tree) {
        work.store.log_change(ChangeEvent::Reviewed { tree, is_empty: facts.is_empty })?;
    }
    if let Some((tree, outcome)) = facts.reproduced.clone() {
        work.store.log_change(ChangeEvent::Reproduced { tree, outcome })?;
    }
    facts.runs.iter().try_for_each(|runs| record_runs(work, target, runs))?;
    if target == Target::Change && !facts.pictures.is_empty() && work.change()?.pictures != facts.pictures {
        work.store.log_change(ChangeEvent::Pictured { pictures: facts.pictures.clone() })?;
    }
    facts.unconfirmed.iter().try_for_each(|what| work.store.log_change(ChangeEvent::Unconfirmed { what: what.clone() }))
}

/// Notes on the current record that a gate was passed by a waiver or by its mode.
pub fn excuse(work: &mut Workspace, excuse: &Excuse) -> Result<()> {
    let Some(change) = work.store.open_change() else { return Ok(()) };
    let (gate, record) = (excuse.gate(), change.record());
    let (what, mut findings) = match excuse {
        Excuse::Refusal(refusal) => (refusal.headline(), refusal.findings.clone()),
        Excuse::NoChecks => ("no check was run", Vec::new()),
        Excuse::NoReview => ("no review was required", Vec::new()),
    };
    let passed = match work.store.worktree.waiver(gate) {
        Some(waiver) => (!record.waivers.contains(waiver)).then(|| ChangeEvent::Waived { waiver: waiver.clone() }),
        None => (!record.overlooked.contains(&(gate, what.into())))
            .then(|| ChangeEvent::Overlooked { gate, what: what.into() }),
    };
    // Nobody is told what a gate that is off finds, so it comes up again once the gate is on.
    let was_told = work.config.mode(gate) != Mode::Off;
    findings.retain(|finding| was_told && !change.accepted.contains(finding));
    let accepted = (!findings.is_empty()).then_some(ChangeEvent::Accepted { findings });
    passed.into_iter().chain(accepted).try_for_each(|event| work.store.log_change(event))
}

fn record_runs(work: &mut Workspace, target: Target, runs: &[CheckRun]) -> Result<()> {
    let tree = work.now.tree.clone();
    let essence = |runs: &[CheckRun]| Vec::from_iter(runs.iter().map(|run| (run.command.clone(), run.result())));
    let is_same = |(checked, old): &(Tree, Vec<CheckRun>)| *checked == tree && essence(old) == essence(runs);
    let change = work.store.open_change().filter(|_| target != Target::Lane);
    if change.is_some_and(|change| !change.record().checks.as_ref().is_some_and(is_same)) {
        work.store.log_change(ChangeEvent::Checked { tree: tree.clone(), runs: runs.to_vec() })?;
    }
    let (is_green, worktree) = (runs.iter().all(CheckRun::is_green), &work.store.worktree);
    if is_green && !runs.iter().all(CheckRun::cannot_fail) && worktree.verified.as_ref() != Some(&tree) {
        work.store.log(WorktreeEvent::Verified { tree })?;
    } else if !is_green && runs.iter().all(CheckRun::passes) && worktree.no_new_failures.as_ref() != Some(&tree) {
        work.store.log(WorktreeEvent::NoNewFailures { tree })?;
    }
    Ok(())
}

/// Closes the quick lane, and returns what the person should look at.
pub fn quick_fix(work: &mut Workspace, ready: Ready) -> Result<Vec<String>> {
    let (_, files, flags) = ready.into_parts();
    flag_for_the_person(work, &flags)?;
    if let Some(lane) = work.store.worktree.lane.as_ref().filter(|_| work.store.open_change().is_none()) {
        let from = start_of_earlier_fix(work)?.map_or_else(|| work.measure(&lane.base).map(|done| done.base), Ok)?;
        let to = work.now.tree.clone();
        remember::put_by(work, "quick", capture::of_quick_fix(&lane.why, &lane.origin, &files).as_slice())?;
        work.store.log(WorktreeEvent::FixFinished { from, to })?;
    }
    lane::close(work).map(|()| flags)
}

/// The fixes of one turn are undone together, but for one that has been committed.
fn start_of_earlier_fix(work: &Workspace) -> Result<Option<Tree>> {
    let worktree = &work.store.worktree;
    let Some((from, to)) = worktree.last_fix.as_ref().filter(|_| worktree.spent_lane.is_some()) else {
        return Ok(None);
    };
    let Some(head) = work.head_tree()? else { return Ok(Some(from.clone())) };
    let uncommitted = work.trees.changed(&head, to)?;
    Ok(work.trees.changed(from, to)?.iter().all(|path| uncommitted.contains(path)).then(|| from.clone()))
}

/// Closes the current task, and returns what it has flagged for the person and the final reviewer.
pub fn task(work: &mut Workspace, ready: Ready, policy: Policy) -> Result<Vec<String>> {
    let shares_review = ready.shares_review();
    let (tree, files, flags) = ready.into_parts();
    let id = work.step()?.task.id;
    let flags: Vec<_> = flags.iter().map(|what| format!("task {id}: {what}")).collect();
    flag_in_the_change(work, &flags)?;
    note_progress(work)?;
    let unattended = policy == Policy::UNATTENDED;
    work.store.log_change(ChangeEvent::TaskClosed { tree, files, unattended, shares_review })?;
    Ok(flags)
}

fn note_progress(work: &mut Workspace) -> Result<()> {
    work.conversation().map_or(Ok(()), |session| work.store.log(WorktreeEvent::Advanced { session }))
}

fn flag_in_the_change(work: &mut Workspace, flags: &[String]) -> Result<()> {
    flags.iter().try_for_each(|what| work.store.log_change(ChangeEvent::Flagged { what: what.clone() }))?;
    flag_for_the_person(work, flags)
}

/// They hear it from Gatewalk when the turn ends, whatever the agent passes on.
fn flag_for_the_person(work: &mut Workspace, flags: &[String]) -> Result<()> {
    let Some(session) = work.conversation().filter(|_| !flags.is_empty()) else { return Ok(()) };
    work.store.log(WorktreeEvent::Flagged { session, flags: flags.into() })
}

pub struct FinishedChange {
    pub name: String,
    pub files: usize,
    pub minor_findings: Vec<String>,
    pub flags: Vec<String>,
    /// What the change left in the project's memory.
    pub remembered: Option<String>,
}

pub fn change(work: &mut Workspace, ready: Ready) -> Result<FinishedChange> {
    let (tree, files, _) = ready.into_parts();
    let flags = work.change()?.flags.iter().cloned().collect();
    let (name, count) = (work.change()?.name.clone(), files.len());
    let minor_findings = work.change()?.minor_findings();
    remember::put_by(work, &work.change()?.name, &remember::drafts(work, &design::read_spec(work)?.0, &files)?)?;
    note_progress(work)?;
    work.store.log_change(ChangeEvent::Finished { tree, files })?;
    work.store.log(WorktreeEvent::Finished)?;
    Ok(FinishedChange { name, files: count, minor_findings, flags, remembered: remember::capture(work)? })
}
