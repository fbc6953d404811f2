//! What a `gatewalk` command will have done by the time that the rest of its shell line runs.

use crate::gates::{Refusal, spec};
use crate::plans::plan;
use crate::work::change::Phase;
use crate::work::review::Ruling;
use crate::work::store;
use crate::work::summary::Summary;
use crate::work::worktree::{Grant, Lane};

use super::project::TouchedProject;

pub enum Foreseen {
    State(Box<Summary>),
    /// The command will fail, which says more than the refusal of the write behind it would.
    Failure(Refusal),
}

/// What follows from `command`, where that bears on a write. If it fails unforeseen, `next` sees the edit.
pub fn after(touched: &TouchedProject, session: &str, command: &str, arguments: &[Option<String>]) -> Option<Foreseen> {
    let words = || arguments.iter().flatten().skip_while(|word| *word != command).skip(1);
    let operand = words().find(|word| !word.starts_with('-'));
    let is_named = |name: &str| operand.is_some_and(|operand| name.ends_with(operand.as_str()));
    let is_granted = touched.state.worktree.turn(session).is_some_and(|turn| turn.grants.contains(&Grant::Quick));
    let open = touched.state.change.as_ref().filter(|change| change.phase != Phase::Done);
    let steps_down = open.is_some_and(|it| it.form.is_bug() && matches!(it.phase, Phase::Brainstorm | Phase::Plan));
    let lane = |unlimited| Some(Lane { unlimited, ..Lane::default() });
    let mut state = ["quick", "new", "switch", "drop", "widen"].contains(&command).then(|| touched.state.clone())?;
    match (command, open) {
        ("quick", None) => state.worktree.lane = lane(is_granted),
        ("quick", Some(_)) if is_granted => state.worktree.lane = lane(true),
        ("quick", Some(_)) if steps_down => {
            // The temporary edits will be gone, so only the call's own are weighed.
            (state.change, state.worktree.weighed_from, state.worktree.lane) = (None, None, lane(false));
        }
        ("quick", Some(change)) => return Some(Foreseen::Failure(spec::lane_is_closed(&change.name))),
        // Temporary edits have no limits either.
        ("new", None) if words().any(|word| word == "--bug") => state.worktree.lane = lane(true),
        ("switch" | "drop", _) if arguments.contains(&None) => return None,
        ("switch", Some(change)) if operand.is_none() => {
            let files = store::read_change(&touched.project, &change.name).ok()?.claimed_files();
            state.worktree.shelved.insert(change.name.clone(), files);
            (state.worktree.lane, state.worktree.weighed_from, state.change) = (None, None, None);
        }
        // The task's files are not known here, so its scope is left to `next`.
        ("switch", _) => {
            let parked =
                state.worktree.shelved.keys().chain(state.worktree.parked_on.values()).find(|name| is_named(name))?;
            store::read_change(&touched.project, parked).ok()?.approved?;
            state.worktree.lane = lane(true);
        }
        ("drop", Some(change)) if operand.is_none() || is_named(&change.name) => {
            (state.worktree.weighed_from, state.change) = (None, None);
        }
        ("drop", _) => state.worktree.shelved.retain(|name, _| !is_named(name)),
        ("widen", Some(_)) => {
            let paths = words().take_while(|word| !word.starts_with("--why"));
            let patterns = paths.filter_map(|path| plan::writable_pattern(path, &touched.project.root).ok());
            state.change.as_mut()?.writable.extend(patterns);
        }
        _ => return None,
    }
    Some(Foreseen::State(Box::new(state)))
}

/// In `gatewalk next && git commit`, git runs only once the work is finished, which is what "when green" waits for.
pub fn after_green_checks(touched: &TouchedProject, session: &str) -> Option<Foreseen> {
    let mut state = touched.state.clone();
    let is_approved = state.review().is_some_and(|review| review.ruling == Some(Ruling::Approve));
    let ends_the_work = match state.change.as_ref().filter(|change| change.phase != Phase::Done) {
        None => state.phase() == Phase::Quick,
        // Before the last review, `next` also ends well when it hands out a task or a review.
        Some(change) => change.is_at_end && is_approved && state.lane().is_none(),
    };
    let turn = state.worktree.turns.iter_mut().find(|turn| ends_the_work && turn.session == session)?;
    let met = |grant: &Grant| match *grant {
        Grant::OnceGreen(kind) | Grant::Postponed(kind) => Some(Grant::Asked(kind)),
        _ => None,
    };
    turn.grants.extend(Vec::from_iter(turn.grants.iter().filter_map(met)));
    Some(Foreseen::State(Box::new(state)))
}
