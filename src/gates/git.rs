//! The person commits.

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::work::worktree::{Grant, Turn};

pub(super) const GATE: Definition = Definition {
    instead_of_waiver: Some("type `/gw-commit`, or run `gatewalk allow git`"),
    ..Definition::of(Gate::Git)
};

pub fn run(action: &str, turn: Option<&Turn>) -> Option<Refusal> {
    let granted = turn.is_some_and(|turn| turn.grants.contains(&Grant::Git));
    let step = "Leave it to the person, or ask them to type `/gw-commit`, which allows it for one turn. \
                To undo an edit of your own, use `gatewalk restore PATH`.";
    (!granted).then(|| Refusal::new(Gate::Git, format!("the person has not asked for `{action}`."), step))
}
