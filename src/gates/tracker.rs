//! Nothing is written to the tracker unless the person has asked for it.

use gatewalk_words::TicketWork;

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::work::worktree::{Grant, Turn};

pub(super) const GATE: Definition = Definition {
    instead_of_waiver: Some("ask for the write, or run `gatewalk allow tracker`"),
    ..Definition::of(Gate::Tracker)
};

pub fn is_allowed(work: TicketWork, turn: &Turn) -> bool {
    turn.grants.contains(&Grant::Tracker) || turn.grants.contains(&Grant::Ticket(work))
}

/// `works` holds what the call may write: one kind for a command, and several for a tool that runs any of them.
pub fn write(works: &[TicketWork], turn: Option<&Turn>) -> Option<Refusal> {
    if works.is_empty() || turn.is_some_and(|turn| works.iter().any(|work| is_allowed(*work, turn))) {
        return None;
    }
    let what = match works {
        [work] => format!("`gatewalk ticket {work}`"),
        _ => "this write to the tracker".into(),
    };
    let why = format!("the person has not asked for {what}.");
    let step = "Leave it to the person. If they may want it, end with a question such as \"Shall I comment on KEY and move it \
                to Done?\", which their yes then allows. They can also run `gatewalk allow tracker`.";
    let question = Some(format!("Gatewalk: it is not clear that the person has asked for {what}. Allow it?"));
    Some(Refusal { question, ..Refusal::new(Gate::Tracker, why, step) })
}
