//! The writes to the tracker that a prompt allows.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_sys::text;
use gatewalk_words::{self as words, Request, TicketRequest, TicketWork};

use super::Actor;
use super::grants::{Answering, Granted, grant};
use crate::flow::Workspace;
use crate::work::worktree::Grant;

/// The writes that name no key, or one that this project's tracker could have.
fn of_project(work: &Workspace, request: &TicketRequest) -> BTreeSet<TicketWork> {
    let is_ours = |key: &Option<String>| {
        work.config.tracker.as_ref().is_some_and(|it| key.as_ref().is_none_or(|key| it.may_have(key)))
    };
    request.writes.iter().filter(|(_, key)| is_ours(key)).map(|(kind, _)| *kind).collect()
}

/// Notes what the agent's last words offer, which a yes will allow.
pub fn note_offer(work: &mut Workspace, actor: &Actor, message: &str) -> Result<()> {
    if work.config.tracker.is_none() {
        return Ok(());
    }
    let offered = of_project(work, &words::offered_ticket_work(message));
    offered.into_iter().try_for_each(|kind| grant(work, actor, Grant::TicketOffered(kind)))
}

/// What the words ask for, what their yes takes up, and what was asked for with a change that is still open. Call it
/// before the prompt's turn begins.
pub fn asked(work: &Workspace, actor: &Actor, answering: Answering, request: &Request) -> BTreeSet<TicketWork> {
    let worktree = &work.store.worktree;
    let asked_in = worktree.plan_shown_in.as_deref().filter(|_| answering == Answering::Plan).unwrap_or(&actor.session);
    let earlier = worktree.turn(asked_in).into_iter().flat_map(|turn| &turn.grants).filter_map(|grant| match grant {
        Grant::TicketOffered(kind) if request.assents => Some(*kind),
        Grant::Ticket(kind) if work.store.open_change().is_some() && !request.tickets.holds_back => Some(*kind),
        _ => None,
    });
    earlier.chain(of_project(work, &request.tickets)).collect()
}

pub fn allow(work: &mut Workspace, actor: &Actor, asked: &BTreeSet<TicketWork>) -> Result<Option<Granted>> {
    asked.iter().try_for_each(|kind| grant(work, actor, Grant::Ticket(*kind)))?;
    let commands = text::codes(asked.iter().map(|kind| format!("gatewalk ticket {kind}")));
    Ok((!asked.is_empty())
        .then(|| Granted { done: format!("as asked, this turn allows {commands}."), step: String::new() }))
}
