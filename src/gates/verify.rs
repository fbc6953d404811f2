//! A turn that changed the tree does not end without green checks on that tree.

use gatewalk_sys::text;

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::work::change::Phase;

pub(super) const GATE: Definition = Definition::of(Gate::Verify);

/// A stop is blocked this often in one turn, and then let through.
pub const MAX_BLOCKS: u8 = 2;

pub fn unchecked(paths: &[String], phase: Phase, is_merging: bool) -> Refusal {
    let command = match phase {
        Phase::Quick | Phase::Implement | Phase::Review | Phase::Verify if !is_merging => "next",
        _ => "verify",
    };
    let why =
        format!("this turn changed {}, and no check has passed on the tree as it is now.", text::short_list(paths));
    let step = format!("Run `gatewalk {command}`. To hand over with a question instead, run `gatewalk pause WHY`.");
    Refusal::new(Gate::Verify, why, step)
}

/// A stop with no question, in the middle of a plan that the person has approved. `left` says what remains.
pub fn unfinished(left: &str, next_step: &str) -> Refusal {
    let step =
        format!("{next_step} If the person wants you to stop here, or you need their answer, say so and end the turn.");
    Refusal::new(Gate::Verify, format!("the change is not done: {left}."), step)
}

/// Leaving a worktree with open work, whose edits no later hook of the conversation would see.
pub fn left_behind() -> Refusal {
    let step = "Finish it with `gatewalk next`, or give it up with `gatewalk drop` and tell the person that its edits are \
                unverified.";
    Refusal::new(Gate::Verify, "work is still open in this worktree.", step)
}
