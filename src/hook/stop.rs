//! The end of a turn: what the turn changed has to be in bounds and checked, and the person is told how it stands.

use anyhow::Result;
use gatewalk_sys::project::Project;
use itertools::Itertools;

use super::{Actor, grants, status_line};
use crate::config::{Gate, Mode};
use crate::flow::evaluate::{self, Evaluation, Evaluator, Policy, Standing, Target};
use crate::flow::{SnapshotCause, Workspace, amend, bounds, checking, close, lane, leftovers, unseen};
use crate::gates::{Refusal, git, review, verify};
use crate::hosts::event::Decision;
use crate::work::change::{ChangeEvent, Phase, Step};
use crate::work::trees::outside;
use crate::work::worktree::{Turn, WorktreeEvent};
use gatewalk_words as words;

pub fn stopping(actor: &Actor, project: &Project, message: &str) -> Result<Decision> {
    Workspace::with(project, SnapshotCause::Stop(&actor.session), |work| {
        let session = actor.session.clone();
        let Some(turn) = work.store.worktree.turn(&session).cloned() else { return Ok(Decision::Silent) };
        lane::reopen(work)?;
        amend::widen_to_docs(work)?;
        leftovers::forget_committed(work)?;
        let paths = edited_in(work, &turn)?;
        let loose_end = loose_end(work, &turn, &paths)?;
        let refused = match &loose_end {
            _ if turn.paused.is_some() => None,
            Some(LooseEnd::Fixable(refusal)) => (turn.acted && turn.blocks < verify::MAX_BLOCKS)
                .then(|| (refusal.clone(), WorktreeEvent::StopBlocked { session: session.clone() })),
            _ => None,
        };
        let is_due_a_reminder =
            (turn.has_advanced || !paths.is_empty()) && turn.blocks == 0 && !turn.was_reminded && turn.paused.is_none();
        let reminder = || {
            let refusal = unfinished(work).filter(|_| is_due_a_reminder && !words::asks_a_question(message))?;
            Some((refusal, WorktreeEvent::Reminded { session: session.clone() }))
        };
        if let Some((refusal, event)) = refused.or_else(reminder) {
            refusal.log(Mode::Enforce);
            work.store.log(event)?;
            work.store.log(WorktreeEvent::Refused { gate: refusal.gate })?;
            return Ok(Decision::Block(refusal.to_string()));
        }
        close_if_untouched(work)?;
        let status = status(work, &session, &paths, loose_end)?;
        let offered_git = grants::note_offer(work, &session, message)?;
        super::ticket_grants::note_offer(work, actor, message)?;
        let asks = words::asks_a_question(message);
        work.store.log(WorktreeEvent::TurnEnded { session, offered_git, asks })?;
        let told = status.into_iter().chain(turn.announcement.map(|text| format!("Gatewalk: {text}"))).join("\n");
        Ok(if told.is_empty() { Decision::Silent } else { Decision::tell_person(told) })
    })
}

fn edited_in(work: &Workspace, turn: &Turn) -> Result<Vec<String>> {
    let Some(base) = turn.base.as_ref().filter(|_| turn.has_work()) else { return Ok(Vec::new()) };
    let mut paths = work.measure(base)?.paths;
    paths.retain(|path| !turn.foreign.contains(path));
    Ok(paths)
}

/// The refusal for a stop in the middle of approved work.
fn unfinished(work: &Workspace) -> Option<Refusal> {
    let is_under_way = matches!(work.store.phase(), Phase::Implement | Phase::Review | Phase::Verify);
    let change =
        work.store.open_change().filter(|_| is_under_way && !awaits_person(work) && work.now.conflicts.is_none())?;
    let state = work.store.summary();
    let left = status_line::what_is_left(change, state.reviewer().map(|_| "awaits its review"));
    (work.mode(Gate::Verify) == Mode::Enforce).then(|| verify::unfinished(&left, &state.next_step()))
}

/// The line for the person, unless the turn has changed nothing and left nothing to tell.
fn status(
    work: &mut Workspace,
    session: &str,
    paths: &[String],
    loose_end: Option<LooseEnd>,
) -> Result<Option<String>> {
    let mut turn = work.store.worktree.turn(session).cloned().unwrap_or_default();
    if turn.acted && work.store.open_change().is_none() && paths.is_empty() {
        turn.flags.extend(unseen::in_work(work, &[], "")?);
    }
    let checks = match loose_end {
        Some(LooseEnd::Fixable(Refusal { why, .. }) | LooseEnd::Stated(why)) => {
            let why = why.lines().next().unwrap_or_default();
            work.store.log_change(ChangeEvent::Remarked { text: format!("A turn ended unverified: {why}") })?;
            leftovers::of_turn(work)?;
            format!("the work is unverified: {why}")
        }
        None if paths.is_empty() && turn.flags.is_empty() && !turn.has_advanced => return Ok(None),
        None if work.store.worktree.verified.as_ref() == Some(&work.now.tree) => status_line::what_passed(work),
        None if paths.is_empty() => "this turn changed no file that git sees.".into(),
        None if outside(paths, &work.config.verify.skip).is_empty() => "nothing that changed needs a check.".into(),
        None if work.is_as_built(work.store.worktree.verified.as_ref()) => {
            "the checks passed, and nothing that changed after them needs one.".into()
        }
        None => "the work is unverified, and the verify gate is off.".into(),
    };
    status_line::of(work, &turn, &checks).map(Some)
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

/// The files of the stashes that the turn has brought back, unless it has also merged something.
fn unstashed(work: &Workspace, turn: &Turn) -> Result<Option<Vec<String>>> {
    if turn.squashed.is_empty() || git::CAN_CONFLICT.iter().any(|kind| turn.git_done.contains(kind)) {
        return Ok(None);
    }
    let mut paths = Vec::new();
    for stash in &turn.squashed {
        let [from, to] = [&format!("{stash}^"), stash].map(|commit| work.trees.project_tree(commit));
        paths.extend(work.trees.changed(&from?, &to?)?);
    }
    Ok(Some(paths))
}

enum LooseEnd {
    /// The agent can see to it before it stops.
    Fixable(Refusal),
    /// Another try would change nothing, so the person is only told.
    Stated(String),
}

fn loose_end(work: &mut Workspace, turn: &Turn, paths: &[String]) -> Result<Option<LooseEnd>> {
    if paths.is_empty() {
        let is_unchecked = turn.resolved && work.store.worktree.verified.as_ref() != Some(&work.now.tree);
        let why = "no check has passed since the conflicts were resolved; `gatewalk verify` runs them.";
        return Ok((is_unchecked && work.mode(Gate::Verify) != Mode::Off).then(|| LooseEnd::Stated(why.into())));
    }
    let is_lane = work.store.worktree.lane.is_some();
    let lane = is_lane.then(|| Evaluator::new(Policy::ATTENDED).evaluate(work, Target::Lane)).transpose()?;
    let refusals = match lane.as_ref().map(|evaluation| &evaluation.standing) {
        Some(Standing::Refused(refusals)) => refusals.clone(),
        Some(Standing::NeedsReview(_) | Standing::Findings(_)) => vec![review::unreviewed_fix()],
        Some(_) => Vec::new(),
        // The task's files are the very thing that the person is being asked about.
        None if awaits_person(work) && work.change()?.approved.is_some() => Vec::new(),
        None => evaluate::by_mode(work, bounds::strays(work, Some(paths))?).0,
    };
    if let Some(refusal) = refusals.into_iter().next() {
        return Ok(Some(LooseEnd::Fixable(refusal)));
    }
    let worktree = &work.store.worktree;
    let unbuilt = outside(paths, &work.config.verify.skip);
    if unbuilt.is_empty() || work.is_as_built(worktree.verified.as_ref()) {
        if let Some(Evaluation { standing: Standing::Ready(ready), facts, target }) = lane {
            close::record_facts(work, target, &facts)?;
            close::quick_fix(work, ready)?;
        }
        return Ok(None);
    }
    if work.is_as_built(worktree.no_new_failures.as_ref()) {
        return Ok(Some(LooseEnd::Stated(
            "some tests still fail. They failed before the work too, and there are no new failures.".into(),
        )));
    }
    // After a stash or a pull, the files that the checks have not seen may be none of the turn's own.
    let since = worktree.verified.as_ref().and_then(|tree| work.trees.changed(tree, &work.now.tree).ok());
    let others = since.filter(|since| !unbuilt.iter().any(|path| since.contains(path)));
    // Work that was put aside may be half done, and whether it passes says nothing of this turn's.
    let is_only_unstashed = unstashed(work, turn)?
        .zip(others.as_ref())
        .is_some_and(|(unstashed, others)| others.iter().all(|path| unstashed.contains(path)));
    let refusal = verify::unchecked(&others.unwrap_or(unbuilt), work.store.phase(), work.now.conflicts.is_some());
    Ok(match work.config.mode(Gate::Verify) {
        Mode::Off => None,
        _ if worktree.waiver(Gate::Verify).is_some() => Some(LooseEnd::Stated("its checks were waived.".into())),
        _ if let Some(why) = checking::why_no_proof(&checking::due(work, Target::current(work)).commands) => {
            Some(LooseEnd::Stated(why))
        }
        _ if !checking::untrusted(work)?.is_empty() => {
            Some(LooseEnd::Stated("the config has checks that came through git; `gatewalk trust` shows them.".into()))
        }
        _ if is_only_unstashed => Some(LooseEnd::Stated("its checks passed, but not with the stashed edits.".into())),
        Mode::Enforce if !awaits_person(work) => Some(LooseEnd::Fixable(refusal)),
        Mode::Enforce | Mode::Warn => Some(LooseEnd::Stated(refusal.why)),
    })
}
