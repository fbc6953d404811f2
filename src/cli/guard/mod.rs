//! Refusing the person's commands in an agent's shell. The hook does so where it can read the command line; this also
//! covers a script that calls them, and an agent that has no hooks.

#[cfg(test)]
mod tests;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;
use gatewalk_words::TicketWork;

use crate::config::{Config, Gate, Mode};
use crate::gates::{self, Refusal, itself, tracker};
use crate::hosts::commands::{CommandKind, Invocation};
use crate::hosts::{Host, headless};
use crate::work::summary::Summary;
use crate::work::worktree::Grant;

/// Lets this process's command go ahead, unless an agent called it and no agent may.
pub fn admit() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| Some(word.to_string_lossy().into())).collect();
    match Invocation::read(&arguments) {
        // Hooks, jobs and the MCP server inherit the variables of the agent that they serve.
        Invocation::Command(row) if row.kind == CommandKind::Internal => Ok(()),
        invocation => itself::command(&invocation).map_or(Ok(()), refuse_an_agent),
    }
}

/// Lets a write to the tracker go ahead, unless an agent makes it and the person has had no say.
pub fn admit_ticket_work(project: &Project, work: TicketWork, keys: &[&String]) -> Result<()> {
    if !is_called_by_agent() {
        return Ok(());
    }
    let worktree = Summary::load(project)?.worktree;
    let is_enforced = !worktree.off && gates::mode(Gate::Tracker, &Config::of(project)?, &worktree) == Mode::Enforce;
    // An MCP server is not told which conversation it serves, so any that is at work counts.
    let own = Host::of_this_shell().and_then(|(_, session)| worktree.turn(&session));
    let mut turns =
        worktree.turns.iter().filter(|turn| own.map_or(turn.base.is_some(), |own| own.session == turn.session));
    // A key that ends in no number matches no ticket that was named.
    let tickets: Vec<_> = keys.iter().map(|key| gatewalk_words::ticket_number(key).unwrap_or(0)).collect();
    let is_asked = turns
        .any(|turn| tracker::is_allowed(work, &tickets, turn) || turn.grants.contains(&Grant::TicketInDialog(work)));
    tracker::write(&[work], &tickets, None).filter(|_| is_enforced && !is_asked).map_or(Ok(()), refuse_an_agent)
}

/// Whether this process runs in an agent's shell, or for one of its MCP tools.
pub fn is_called_by_agent() -> bool {
    Host::of_this_shell().is_some()
        || headless::is_unattended()
        || std::env::var_os(crate::mcp::CALLER_VARIABLE).is_some()
}

pub fn caller() -> gatewalk_forge::Caller {
    if is_called_by_agent() { gatewalk_forge::Caller::Agent } else { gatewalk_forge::Caller::Person }
}

fn refuse_an_agent(refusal: Refusal) -> Result<()> {
    if !is_called_by_agent() {
        return Ok(());
    }
    Err(Problem::new(format!("{} This is an agent's shell.", refusal.why)).hint(refusal.step).into())
}
