//! One headless call of an agent: a prompt goes in, and its last message, its cost and how it ended come out.

mod claude;
mod codex;
mod opencode;
mod pi;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result};
use gatewalk_sys::supervise::{self, Ending, Finished, Terms};
use gatewalk_sys::{process, text};
use jiff::Timestamp;
use serde_json::Value;

use super::Host;
use crate::config::Tier;
use crate::config::run::{Agent, Role, Slot};
use crate::work::usage::{Tokens, Usage};

/// Tells a command, and our hooks, what the call is for.
pub const ROLE_VARIABLE: &str = "GATEWALK_ROLE";
pub const TASK_VARIABLE: &str = "GATEWALK_TASK";
/// Tells our hooks, as a JSON list, the paths and globs that the call may write.
pub const WRITABLE_VARIABLE: &str = "GATEWALK_WRITABLE";

/// What a host sets for its shell, beside the session's id. The agent is no part of that conversation.
const CALLER_VARIABLES: [&str; 7] = [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PROJECT_DIR",
    "CODEX_THREAD_ID",
    "CODEX_TOOL_CALL_ID",
];

/// `EX_TEMPFAIL`, by which a command reports a usage limit.
const TRY_LATER: i32 = 75;
const WHY_BYTES: usize = 500;

pub struct Call<'a> {
    /// Its agent or its command is set.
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

/// How one agent's program is started and understood.
struct Protocol {
    /// The prompt comes on stdin.
    prepare: fn(&mut Command, &Call) -> Result<()>,
    read: fn(&mut Heard, &Value),
}

fn protocol(agent: Agent) -> Protocol {
    match agent {
        Agent::Claude => Protocol { prepare: claude::prepare, read: claude::read },
        Agent::Codex => Protocol { prepare: codex::prepare, read: codex::read },
        Agent::Pi => Protocol { prepare: pi::prepare, read: pi::read },
        Agent::Opencode => Protocol { prepare: opencode::prepare, read: opencode::read },
    }
}

/// What an agent's events have said so far.
#[derive(Debug, Default)]
struct Heard {
    /// Whether the agent got as far as its work.
    began: bool,
    end: Option<End>,
    message: String,
    usage: Usage,
    model: Option<String>,
    /// Whether the host has said that it has no login or no credit.
    refused: bool,
    /// When the host expects a limit to lift, if it says so apart from the error.
    resets_at: Option<Timestamp>,
}

impl Heard {
    /// Adds one step's figures. Hosts report zero for what they were not told, and for a model with no known price.
    fn spend(&mut self, tokens: Tokens, dollars: &Value) {
        if tokens != Tokens::default() {
            let sum = self.usage.tokens.get_or_insert_default();
            sum.input = sum.input.saturating_add(tokens.input);
            sum.cached_input = sum.cached_input.saturating_add(tokens.cached_input);
            sum.output = sum.output.saturating_add(tokens.output);
        }
        if let Some(dollars) = dollars.as_f64().filter(|dollars| *dollars > 0.0) {
            *self.usage.dollars.get_or_insert_default() += dollars;
        }
    }
}

/// Whether this process runs below an agent that Gatewalk itself has started.
pub fn is_unattended() -> bool {
    std::env::var_os(ROLE_VARIABLE).is_some_and(|role| !role.is_empty())
}

/// Runs the slot's agent or command to its end. Calls may run side by side.
pub fn call(call: &Call) -> Result<Reply> {
    call_until(call, &|| false)
}

/// As `call`, but the agent is ended once `cancelled`.
pub fn call_until(call: &Call, cancelled: &dyn Fn() -> bool) -> Result<Reply> {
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
    let mut heard = Heard::default();
    let terms =
        Terms { input: call.prompt, log: call.log, timeout: call.timeout, idle: call.idle, lock: call.lock, cancelled };
    let outcome = supervise::run(command, &terms, &mut |line| {
        if let Some(protocol) = &protocol
            && let Ok(event) = serde_json::from_slice(line)
        {
            (protocol.read)(&mut heard, &event);
        }
    })?;
    let end = match &outcome.ending {
        Ending::Exited(status) if protocol.is_some() => agent_end(&heard, *status, &outcome),
        Ending::Exited(status) => command_end(*status, &outcome),
        Ending::NotStarted(why) => End::Unusable(format!("`{program}` could not start: {why}")),
        Ending::TimedOut => End::TimedOut,
        Ending::Idle => End::Idle,
        Ending::Cancelled => End::Failed("it was ended".into()),
    };
    let message = if protocol.is_some() { heard.message } else { outcome.stdout };
    Ok(Reply { end, message, usage: heard.usage, model: heard.model.or_else(|| call.slot.model.clone()) })
}

fn set_environment(command: &mut Command, call: &Call) {
    for name in CALLER_VARIABLES.into_iter().chain(Host::ALL.map(Host::session_variable)).chain([TASK_VARIABLE]) {
        command.env_remove(name);
    }
    // Whatever an agent prints is logged.
    for name in gatewalk_forge::token_variables().chain([crate::config::run::TELEGRAM_TOKEN]) {
        command.env_remove(name);
    }
    // opencode believes `PWD` over its working directory.
    command.current_dir(call.dir).env("PWD", call.dir).env(ROLE_VARIABLE, call.role.to_string());
    command.envs(call.task.map(|task| (TASK_VARIABLE, task.to_string())));
    command.envs(call.env.iter().map(|(name, value)| (name, value)));
}

fn agent_end(heard: &Heard, status: ExitStatus, outcome: &Finished) -> End {
    match heard.end.clone() {
        Some(End::Finished) if !status.success() => End::Failed(exit_reason(status, outcome)),
        Some(end) => end,
        // As over a wrong flag or a broken config.
        None if !heard.began && status.code().is_some_and(|code| code != 0) => {
            End::Unusable(exit_reason(status, outcome))
        }
        None => End::Failed(format!("it gave no result; {}", exit_reason(status, outcome))),
    }
}

fn command_end(status: ExitStatus, outcome: &Finished) -> End {
    match status.code() {
        Some(0) => End::Finished,
        Some(TRY_LATER) => End::Limited { why: exit_reason(status, outcome), retry_at: None },
        // The shell's codes for a program that cannot be run, or found.
        Some(126 | 127) => End::Unusable(exit_reason(status, outcome)),
        _ => End::Failed(exit_reason(status, outcome)),
    }
}

fn exit_reason(status: ExitStatus, outcome: &Finished) -> String {
    let how =
        status.code().map_or_else(|| format!("it was ended by {status}"), |code| format!("it exited with {code}"));
    let said = text::one_line(&outcome.stderr);
    match &said[said.ceil_char_boundary(said.len().saturating_sub(WHY_BYTES))..] {
        "" => how,
        last_words => format!("{how}: {last_words}"),
    }
}

/// What an error of the model's provider means, by its HTTP status.
fn provider_error(status: Option<u64>, message: &str, retry_at: Option<Timestamp>) -> End {
    let why = text::clip(&text::one_line(message), WHY_BYTES).into_owned();
    match status {
        Some(429 | 529) => End::Limited { why, retry_at },
        Some(401..=404) => End::Unusable(why),
        _ => End::Failed(why),
    }
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The sum of the counts at `keys`.
fn count(figures: &Value, keys: &[&str]) -> u64 {
    keys.iter().filter_map(|key| figures[key].as_u64()).fold(0, u64::saturating_add)
}

fn option(command: &mut Command, flag: &str, value: Option<&String>) {
    command.args(value.into_iter().flat_map(|value| [flag, value]));
}

pub fn host_of(agent: Agent) -> Option<Host> {
    match agent {
        Agent::Claude => Some(Host::Claude),
        Agent::Codex => Some(Host::Codex),
        Agent::Pi | Agent::Opencode => None,
    }
}

impl From<Host> for Agent {
    fn from(host: Host) -> Self {
        match host {
            Host::Claude => Self::Claude,
            Host::Codex => Self::Codex,
        }
    }
}

/// How `agent` fills a role that the config leaves open. pi and opencode keep the model of their own settings.
pub fn default_slot(agent: Agent, role: Role) -> Slot {
    let tier = match role {
        Role::Small | Role::Dispatcher => Tier::Light,
        Role::Medium | Role::Judge => Tier::Standard,
        Role::Large | Role::Supervisor | Role::Reviewer | Role::Planner => Tier::Deep,
    };
    let slot = Slot { agent: Some(agent), ..Slot::default() };
    match (host_of(agent), tier) {
        // There is no main model to inherit from.
        (Some(Host::Claude), Tier::Deep) => Slot { model: Some("opus".into()), ..slot },
        (Some(host @ Host::Claude), _) => Slot { model: Some(host.default_model(tier).into()), ..slot },
        (Some(host @ Host::Codex), _) => Slot { effort: Some(host.default_model(tier).into()), ..slot },
        (None, _) => slot,
    }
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
