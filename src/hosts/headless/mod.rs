//! One headless call of an agent: a prompt goes in, and its last message, its cost and how it ended come out.

mod limit;
mod opencode;
mod pi;
pub(super) mod protocol;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result};
use gatewalk_sys::process::{Ending, Process, Supervised, Supervision};
use gatewalk_sys::{process, text};
use jiff::Timestamp;
use protocol::{Protocol, Reported, WHY_BYTES};

use super::Host;
use crate::config::Tier;
use crate::config::run::{Agent, Role, Slot};
use crate::work::usage::Usage;

/// Tells a command, and our hooks, what the call is for.
pub const ROLE_VARIABLE: &str = "GATEWALK_ROLE";
pub const TASK_VARIABLE: &str = "GATEWALK_TASK";
/// Tells our hooks, as a JSON list, the paths and globs that the call may write.
pub const WRITABLE_VARIABLE: &str = "GATEWALK_WRITABLE";

/// `EX_TEMPFAIL`, by which a command reports a usage limit.
const TRY_LATER: i32 = 75;

pub struct Call<'a> {
    /// The slot has an agent or a command.
    pub slot: &'a Slot,
    pub role: Role,
    pub task: Option<u32>,
    pub prompt: &'a str,
    pub dir: &'a Path,
    pub env: &'a [(&'a str, String)],
    pub log: &'a Path,
    pub timeout: Duration,
    pub idle: Duration,
    /// A locked file. If this process dies, it stays locked until the agent has been ended.
    pub lock: Option<&'a std::fs::File>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    /// The host's own error, or an exit code.
    Failed(String),
    Limited {
        why: String,
        retry_at: Option<Timestamp>,
    },
    /// Not installed, not logged in, no sandbox: another attempt would fare no better.
    Unusable(String),
    TimedOut,
    Idle,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub end: End,
    /// The last message; for a command, the tail of its stdout.
    pub message: String,
    /// The host's own figures.
    pub usage: Usage,
    pub model: Option<String>,
}

fn protocol(agent: Agent) -> Protocol {
    match agent {
        Agent::Host(host) => host.protocol(),
        Agent::Pi => Protocol { prepare: pi::prepare, read: pi::read },
        Agent::Opencode => Protocol { prepare: opencode::prepare, read: opencode::read },
    }
}

/// Whether this process runs below an agent that Gatewalk itself has started.
pub fn is_unattended() -> bool {
    std::env::var_os(ROLE_VARIABLE).is_some_and(|role| !role.is_empty())
}

/// Runs the slot's agent or command to its end, or until it is `cancelled`. Calls may run side by side.
pub fn call(call: &Call, cancelled: &dyn Fn() -> bool) -> Result<Reply> {
    let protocol = call.slot.agent.filter(|_| call.slot.command.is_none()).map(protocol);
    let mut command = match (&call.slot.command, call.slot.agent) {
        (Some(line), _) => process::shell(line, call.dir),
        (None, agent) => {
            let name = agent.with_context(|| format!("the role `{}` has no agent and no command", call.role))?;
            // On Windows, only a search finds npm's `.cmd` launchers.
            Command::new(which::which(name.to_string()).unwrap_or_else(|_| name.to_string().into()))
        }
    };
    if let Some(protocol) = &protocol {
        (protocol.prepare)(&mut command, call)?;
        command.args(&call.slot.args);
    }
    set_environment(&mut command, call);
    let program = command.get_program().display().to_string();
    let mut reported = Reported::default();
    let supervision = Supervision { log: call.log, silence_limit: Some(call.idle), lock: call.lock, cancelled };
    let process = Process::from(command).input(call.prompt).time_limit(call.timeout);
    let outcome = process.supervise(&supervision, &mut |line| {
        if let Some(protocol) = &protocol
            && let Ok(event) = serde_json::from_slice(line)
        {
            (protocol.read)(&mut reported, &event);
        }
    })?;
    if let Some(host) = call.slot.agent.filter(|_| protocol.is_some()).and_then(host_of) {
        host.read_afterwards(&mut reported, call);
    }
    let end = match (outcome.status, &outcome.ending) {
        (Some(status), _) if protocol.is_some() => agent_end(&reported, status, &outcome),
        (Some(status), _) => command_end(status, &outcome),
        (None, Ending::NotStarted(why)) => End::Unusable(format!("`{program}` could not start: {why}")),
        (None, Ending::Cancelled) => End::Failed("it was ended".into()),
        // A server that the agent started can keep a host alive after it has given its result.
        (None, _) if let Some(end) = reported.end.clone().filter(|_| !reported.is_at_work) => end,
        (None, _) if outcome.fell_silent => End::Idle,
        (None, _) => End::TimedOut,
    };
    let message = if protocol.is_some() { reported.message } else { outcome.stdout };
    Ok(Reply { end, message, usage: reported.usage, model: reported.model.or_else(|| call.slot.model.clone()) })
}

fn set_environment(command: &mut Command, call: &Call) {
    // The agent is no part of the conversation that Gatewalk may have been started from.
    for host in Host::ALL {
        for name in host.conversation_variables().iter().chain([&host.session_variable()]) {
            command.env_remove(name);
        }
    }
    command.env_remove(TASK_VARIABLE);
    // Whatever an agent prints is logged, so it gets no token.
    for name in gatewalk_forge::token_variables().chain([crate::config::run::TELEGRAM_TOKEN]) {
        command.env_remove(name);
    }
    // opencode believes `PWD` over its working directory.
    command.current_dir(call.dir).env("PWD", call.dir).env(ROLE_VARIABLE, call.role.to_string());
    gatewalk_jvm::build::jdk::provide(command);
    command.envs(call.task.map(|task| (TASK_VARIABLE, task.to_string())));
    command.envs(call.env.iter().map(|(name, value)| (name, value)));
}

fn agent_end(reported: &Reported, status: ExitStatus, outcome: &Supervised) -> End {
    match reported.end.clone() {
        Some(End::Finished) if !status.success() => End::Failed(exit_reason(status, outcome)),
        Some(end) => end,
        // The agent failed before it began, as it does over a wrong flag or a broken config.
        None if !reported.began && status.code().is_some_and(|code| code != 0) => {
            End::Unusable(exit_reason(status, outcome))
        }
        None => End::Failed(format!("it gave no result; {}", exit_reason(status, outcome))),
    }
}

fn command_end(status: ExitStatus, outcome: &Supervised) -> End {
    match status.code() {
        Some(0) => End::Finished,
        Some(TRY_LATER) => protocol::limited(exit_reason(status, outcome), &outcome.stderr, None),
        // The shell's codes for a program that cannot be run, or found.
        Some(126 | 127) => End::Unusable(exit_reason(status, outcome)),
        _ => End::Failed(exit_reason(status, outcome)),
    }
}

fn exit_reason(status: ExitStatus, outcome: &Supervised) -> String {
    let how =
        status.code().map_or_else(|| format!("it was ended by {status}"), |code| format!("it exited with {code}"));
    let said = text::one_line(&outcome.stderr);
    match &said[said.ceil_char_boundary(said.len().saturating_sub(WHY_BYTES))..] {
        "" => how,
        last_words => format!("{how}: {last_words}"),
    }
}

pub fn host_of(agent: Agent) -> Option<Host> {
    if let Agent::Host(host) = agent { Some(host) } else { None }
}

/// How `agent` fills a role that the config leaves open. pi and opencode keep the model of their own settings.
pub fn default_slot(agent: Agent, role: Role) -> Slot {
    let tier = match role {
        Role::Small | Role::Dispatcher => Tier::Light,
        Role::Medium | Role::Judge => Tier::Standard,
        Role::Large | Role::Supervisor | Role::Reviewer | Role::Planner => Tier::Deep,
    };
    Slot { agent: Some(agent), ..host_of(agent).map(|host| host.default_slot(tier)).unwrap_or_default() }
}

/// The first of `hosts` that is on PATH.
pub fn default_agent(hosts: &[Host]) -> Option<Agent> {
    hosts.iter().find(|host| host.program().is_some()).map(|&host| host.into())
}

/// A few words for a slot, such as `claude sonnet` or `codex (high)`.
pub fn describe(slot: &Slot) -> String {
    let who = match &slot.command {
        Some(line) => Some(text::clip(&text::one_line(line), 40).into_owned()),
        None => slot.agent.map(|agent| agent.to_string()),
    };
    let effort = slot.effort.as_ref().map(|effort| format!("({effort})"));
    [who, slot.model.clone(), effort].into_iter().flatten().collect::<Vec<_>>().join(" ")
}
