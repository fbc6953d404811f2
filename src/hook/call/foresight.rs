//! What a `gatewalk` command will have done by the time that the rest of its shell line runs.

use crate::gates::{Refusal, spec};
use crate::plans::plan;
use crate::work::baseline::Baseline;
use crate::work::change::Phase;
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
    let has_operand = words().any(|word| !word.starts_with('-')) || arguments.contains(&None);
    let is_granted = touched.state.worktree.turn(session).is_some_and(|turn| turn.grants.contains(&Grant::Quick));
    let open = touched.state.change.as_ref().filter(|change| change.phase != Phase::Done);
    let steps_down = open.is_some_and(|it| it.form.is_bug() && matches!(it.phase, Phase::Brainstorm | Phase::Plan));
    let lane = |unlimited| Some(Lane { why: String::new(), base: Baseline::default(), unlimited, is_left: false });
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
        ("switch" | "drop", Some(change)) if !has_operand => {
            let worktree = &mut state.worktree;
            worktree.shelved = if command == "switch" { Some(change.name.clone()) } else { worktree.shelved.take() };
            (worktree.lane, worktree.weighed_from, state.change) = (None, None, None);
        }
        ("widen", Some(_)) => {
            let paths = words().take_while(|word| !word.starts_with("--why"));
            let patterns = paths.filter_map(|path| plan::writable_pattern(path, &touched.project.root).ok());
            state.change.as_mut()?.writable.extend(patterns);
        }
        _ => return None,
    }
    Some(Foreseen::State(Box::new(state)))
}
