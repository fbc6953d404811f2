//! Nothing is written to the tracker unless the person has asked for it.

use gatewalk_words::TicketWork;

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::work::worktree::{Grant, Turn};

pub(super) const GATE: Definition = Definition {
    instead_of_waiver: Some("ask for the write, or run `gatewalk allow tracker`"),
    ..Definition::of(Gate::Tracker)
};

/// `tickets` are the numbers of those that the call may mean. It is empty if they cannot be told.
pub fn is_allowed(work: TicketWork, tickets: &[u64], turn: &Turn) -> bool {
    turn.grants.iter().any(|grant| match *grant {
        Grant::Ticket(kind, number) => {
            kind == work && number.is_none_or(|it| tickets.is_empty() || tickets.contains(&it))
        }
        grant => grant == Grant::Tracker,
    })
}

/// `works` holds what the call may write: one kind for a command, and several for a tool that runs any of them.
pub fn write(works: &[TicketWork], tickets: &[u64], turn: Option<&Turn>) -> Option<Refusal> {
    if works.is_empty() || turn.is_some_and(|turn| works.iter().any(|work| is_allowed(*work, tickets, turn))) {
        return None;
    }
    let (what, offer) = match works {
        [work] => (format!("this `gatewalk ticket {work}`"), offer(*work)),
        _ => ("this write to the tracker".into(), offer(TicketWork::Comment)),
    };
    let why = format!("no request of the person's was recognised for {what}.");
    let step = format!(
        "Leave it to the person. If they want it, end with the question \"{offer}\", which their yes then allows. \
         They can also run `gatewalk allow tracker`."
    );
    let question = Some(format!("Gatewalk did not see you ask for {what}. Allow it?"));
    Some(Refusal { question, ..Refusal::new(Gate::Tracker, why, step) })
}

fn offer(work: TicketWork) -> &'static str {
    match work {
        TicketWork::Create => "Shall I create a ticket for this?",
        TicketWork::Edit => "Shall I edit KEY?",
        TicketWork::Comment => "Shall I comment on KEY?",
        TicketWork::Move => "Shall I change the status of KEY to STATUS?",
        TicketWork::Link => "Shall I link KEY to KEY?",
        TicketWork::Log => "Shall I log the time on KEY?",
        TicketWork::Attach => "Shall I attach the file to KEY?",
    }
}

#[cfg(test)]
mod tests {
    use TicketWork::*;

    use super::*;

    #[test]
    fn a_yes_to_the_question_that_a_refusal_names_allows_its_write() {
        for work in [Create, Edit, Comment, Move, Link, Log, Attach] {
            let question = offer(work).replace("KEY", "APP-12").replace("STATUS", "Won't Do");
            let offered = gatewalk_words::offered_ticket_work(&question).writes;
            assert_eq!(offered.iter().map(|(work, _)| *work).collect::<Vec<_>>(), [work], "{question}");
        }
    }
}
