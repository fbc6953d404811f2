//! The end of a turn: what the turn changed has to be in bounds, and checked.

use anyhow::Result;
use gatewalk_sys::project::Project;

use super::Actor;
use crate::config::{Gate, Mode};
use crate::flow::evaluate::{self, Evaluation, Evaluator, Policy, Standing, Target};
use crate::flow::{SnapshotCause, Workspace, bounds, checking, close, lane};
use crate::gates::{Refusal, verify};
use crate::hosts::event::Decision;
use crate::words;
use crate::work::change::{ChangeEvent, Phase, Step};
use crate::work::trees::outside;
use crate::work::worktree::{Turn, WorktreeEvent};

pub fn stopping(actor: &Actor, project: &Project, message: &str) -> Result<Decision> {
    Workspace::with(project, SnapshotCause::Stop(&actor.session), |work| {
        let session = actor.session.clone();
        let Some(turn) = work.store.worktree.turn(&session).cloned() else { return Ok(Decision::Silent) };
        lane::reopen(work)?;
        let loose_end = loose_end(work, &turn)?;
        if let Some(LooseEnd::Fixable(refusal)) = &loose_end
            && turn.acted
            && turn.paused.is_none()
            && turn.blocks < verify::MAX_BLOCKS
        {
            refusal.log(Mode::Enforce);
            work.store.log(WorktreeEvent::StopBlocked { session })?;
            work.store.log(WorktreeEvent::Refused { gate: refusal.gate })?;
            return Ok(Decision::Block(refusal.to_string()));
        }
        close_if_untouched(work)?;
        work.store.log(WorktreeEvent::TurnEnded { session, offered_git: words::offered_git(message) })?;
        let announced = turn.announcement.map(|text| format!("Gatewalk: {text}"));
        let Some(LooseEnd::Fixable(Refusal { why, .. }) | LooseEnd::Stated(why)) = loose_end else {
            return Ok(announced.map_or(Decision::Silent, Decision::tell_person));
        };
        let why = why.lines().next().unwrap_or_default();
        work.store.log_change(ChangeEvent::Remarked { text: format!("A turn ended unverified: {why}") })?;
        let question = turn.paused.map(|why| format!(" The agent paused: {why}")).unwrap_or_default();
        let announced = announced.map(|text| format!("\n{text}")).unwrap_or_default();
        Ok(Decision::tell_person(format!("Gatewalk: the work is unverified: {why}{question}{announced}")))
    })
}

/// A lane in which nothing was changed has nothing to come back to.
fn close_if_untouched(work: &mut Workspace) -> Result<()> {
    let Some(open) = &work.store.worktree.lane else { return Ok(()) };
    let others_at_work = work.store.worktree.turns.iter().filter(|turn| turn.base.is_some()).count() > 1;
    if !others_at_work && work.measure(&open.base)?.paths.is_empty() {
        work.store.log(WorktreeEvent::LaneDropped)?;
    }
    Ok(())
}

/// Whether the next move is the person's. The agent may then write nothing, and has been told to stop.
fn awaits_person(work: &Workspace) -> bool {
    match work.store.phase() {
        Phase::Brainstorm | Phase::Plan | Phase::Approval => true,
        Phase::Implement => work.step().is_ok_and(Step::is_blocked),
        _ => false,
    }
}

enum LooseEnd {
    /// The agent can see to it before it stops.
    Fixable(Refusal),
    /// Another try would change nothing, so the person is only told.
    Stated(String),
}

fn loose_end(work: &mut Workspace, turn: &Turn) -> Result<Option<LooseEnd>> {
    let Some(base) = turn.base.as_ref().filter(|_| turn.has_work()) else { return Ok(None) };
    let mut paths = work.measure(base)?.paths;
    paths.retain(|path| !turn.foreign.contains(path));
    if paths.is_empty() {
        let is_unchecked = turn.resolved && work.store.worktree.verified.as_ref() != Some(&work.now.tree);
        let why = "no check has passed since the conflicts were resolved; `gatewalk verify` runs them.";
        return Ok((is_unchecked && work.mode(Gate::Verify) != Mode::Off).then(|| LooseEnd::Stated(why.into())));
    }
    let is_lane = work.store.worktree.lane.is_some();
    let lane = is_lane.then(|| Evaluator::new(Policy::ATTENDED).evaluate(work, Target::Lane)).transpose()?;
    let refusals = match lane.as_ref().map(|evaluation| &evaluation.standing) {
        Some(Standing::Refused(refusals)) => refusals.clone(),
        Some(_) => Vec::new(),
        // The task's files are the very thing that the person is being asked about.
        None if awaits_person(work) && work.change()?.approved.is_some() => Vec::new(),
        None => evaluate::by_mode(work, bounds::strays(work, Some(&paths))?).0,
    };
    if let Some(refusal) = refusals.into_iter().next() {
        return Ok(Some(LooseEnd::Fixable(refusal)));
    }
    let worktree = &work.store.worktree;
    let unbuilt = outside(&paths, &work.config.verify.skip);
    if unbuilt.is_empty() || worktree.verified.as_ref() == Some(&work.now.tree) {
        if let Some(Evaluation { standing: Standing::Ready(ready), facts, target }) = lane {
            close::record_facts(work, target, &facts)?;
            close::quick_fix(work, ready)?;
        }
        return Ok(None);
    }
    if worktree.no_new_failures.as_ref() == Some(&work.now.tree) {
        return Ok(Some(LooseEnd::Stated(
            "some tests still fail. They failed before the work too, and there are no new failures.".into(),
        )));
    }
    let refusal = verify::unchecked(&unbuilt, work.store.phase(), work.now.conflicts.is_some());
    Ok(match work.config.mode(Gate::Verify) {
        Mode::Off => None,
        _ if worktree.waiver(Gate::Verify).is_some() => Some(LooseEnd::Stated("its checks were waived.".into())),
        _ if checking::due(work, Target::current(work)).commands.is_empty() => {
            Some(LooseEnd::Stated(checking::NONE_CONFIGURED.into()))
        }
        Mode::Enforce if !awaits_person(work) => Some(LooseEnd::Fixable(refusal)),
        Mode::Enforce | Mode::Warn => Some(LooseEnd::Stated(refusal.why)),
    })
}
