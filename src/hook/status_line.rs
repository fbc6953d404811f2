//! The one line in which Gatewalk tells the person how a turn has left the work.

use anyhow::Result;
use gatewalk_sys::text;

use crate::flow::{Workspace, bounds, checking, leftovers, weakenings};
use crate::plans::verify_line::CANNOT_FAIL;
use crate::work::change::{Change, Phase};
use crate::work::check_run;
use crate::work::worktree::Turn;

/// `checks` says how the tree stands with its checks, in a sentence.
pub fn of(work: &Workspace, turn: &Turn, checks: &str) -> Result<String> {
    let mut sentences = vec![checks.to_owned()];
    sentences.extend(progress(work, turn));
    sentences.extend(turn.paused.iter().map(|why| format!("The agent paused: {why}")));
    if !turn.flags.is_empty() {
        sentences.push(format!("Flagged: {}.", turn.flags.join("; ")));
    }
    let in_hand = bounds::baseline(work).filter(|_| matches!(work.store.phase(), Phase::Quick | Phase::Implement));
    let pending = in_hand.map(|base| weakenings::since(work, base)).transpose()?.unwrap_or_default();
    if !pending.is_empty() && !checks.contains(&pending[0]) {
        sentences.push(format!("The open work makes a check easier: {}.", pending.join("; ")));
    }
    let left = leftovers::named(work, None)?;
    sentences.extend((!left.is_empty()).then(|| format!("Still uncommitted: {}.", left.join("; "))));
    Ok(format!("Gatewalk: {}", text::one_line(&sentences.join(" "))))
}

/// For a tree that is verified. Until the end of a change, that is only by its tasks' own checks.
pub fn what_passed(work: &Workspace) -> String {
    let base = work.base_of_work().or(work.store.change.as_ref().map(|change| &change.base));
    let (worktree, commands) = (&work.store.worktree, checking::configured(work, base));
    let (useless, real): (Vec<_>, Vec<_>) = commands.iter().partition(|command| gatewalk_shell::cannot_fail(command));
    let has_passed = |command: &&String| worktree.is_green(&work.now.tree, &check_run::key(command));
    let passed = match real.iter().all(has_passed) {
        true => "the checks passed on the files as they are now.",
        false => "the task's own check passed on the files as they are now; the project's checks are still to come.",
    };
    let caution = (!useless.is_empty()).then(|| format!(" {} {CANNOT_FAIL}.", text::short_list(&useless)));
    format!("{passed}{}", caution.unwrap_or_default())
}

fn progress(work: &Workspace, turn: &Turn) -> Option<String> {
    let awaited = work.store.summary().reviewer().map(|_| "awaits its review");
    let rejected =
        work.store.review().and_then(|it| it.standing_findings()).map(|_| "has a reviewer's findings against it");
    let state = awaited.or(rejected);
    match (work.store.phase(), &work.store.change) {
        (Phase::Quick, _) => state.map(|state| format!("The quick fix {state}.")),
        (Phase::Done, Some(change)) => turn.has_advanced.then(|| format!("The change {} is done.", change.name)),
        (Phase::Implement | Phase::Review | Phase::Verify, Some(change)) => {
            Some(format!("The change is not done: {}.", what_is_left(change, state)))
        }
        _ => None,
    }
}

/// A clause such as "1 of 3 tasks are finished, and task 2 awaits its review".
pub fn what_is_left(change: &Change, state: Option<&str>) -> String {
    let (done, all) = (change.steps.iter().filter(|step| step.done).count(), change.steps.len());
    match change.step() {
        Some(step) => format!(
            "{done} of {} finished, and task {} {}",
            text::count(all, "task"),
            step.task.id,
            state.unwrap_or("is open")
        ),
        None => {
            format!("its tasks are finished, but it {}", state.unwrap_or("has not passed its last review and checks"))
        }
    }
}
