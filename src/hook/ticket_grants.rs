//! The writes to the tracker that a prompt allows.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_sys::text;
use gatewalk_words::{self as words, Request, TicketRequest, TicketWork};
use itertools::Itertools;

use super::Actor;
use super::grants::{Answering, Granted, grant};
use crate::flow::Workspace;
use crate::work::worktree::Grant;

/// Kinds of write, each with the number of its ticket, or with none for any ticket.
type Writes = BTreeSet<(TicketWork, Option<u64>)>;

/// The writes that name no key, or one that this project's tracker could have.
fn of_project(work: &Workspace, request: &TicketRequest) -> Writes {
    let Some(tracker) = &work.config.tracker else { return Writes::new() };
    let numbers = request.keys.iter().filter(|key| tracker.may_have(key)).map(|key| words::ticket_number(key));
    let of_write = |(kind, key): &(TicketWork, Option<String>)| match key {
        Some(key) if *kind != TicketWork::Create => {
            numbers.clone().filter(|_| tracker.may_have(key)).map(|number| (*kind, number)).collect()
        }
        _ => vec![(*kind, None)],
    };
    request.writes.iter().flat_map(of_write).collect()
}

/// Notes what the agent's last words offer, which a yes will allow.
pub fn note_offer(work: &mut Workspace, actor: &Actor, message: &str) -> Result<()> {
    if work.config.tracker.is_none() {
        return Ok(());
    }
    let offered = of_project(work, &words::offered_ticket_work(message));
    offered.into_iter().try_for_each(|(kind, number)| grant(work, actor, Grant::TicketOffered(kind, number)))
}

/// What the words ask for, what their yes takes up, and what was asked for with a change that is still open. Call it
/// before the prompt's turn begins.
pub fn asked(work: &Workspace, actor: &Actor, answering: Answering, request: &Request) -> Writes {
    let worktree = &work.store.worktree;
    let asked_in = worktree.plan_shown_in.as_deref().filter(|_| answering == Answering::Plan).unwrap_or(&actor.session);
    let earlier = worktree.turn(asked_in).into_iter().flat_map(|turn| &turn.grants).filter_map(|grant| match grant {
        Grant::TicketOffered(kind, number) if request.assents => Some((*kind, *number)),
        Grant::Ticket(kind, number) if work.store.open_change().is_some() && !request.tickets.holds_back => {
            Some((*kind, *number))
        }
        _ => None,
    });
    earlier.chain(of_project(work, &request.tickets)).collect()
}

pub fn allow(work: &mut Workspace, actor: &Actor, asked: &Writes) -> Result<Option<Granted>> {
    asked.iter().try_for_each(|(kind, number)| grant(work, actor, Grant::Ticket(*kind, *number)))?;
    let commands = text::codes(asked.iter().map(|(kind, _)| format!("gatewalk ticket {kind}")).dedup());
    let reach = if asked.iter().all(|(_, number)| number.is_some()) { ", for the named tickets only" } else { "" };
    Ok((!asked.is_empty())
        .then(|| Granted { done: format!("as asked, this turn allows {commands}{reach}."), step: String::new() }))
}
