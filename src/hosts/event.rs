//! What a host tells a hook, and what the hook answers, in terms that hold for every host.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_shell::Effect;
use gatewalk_sys::text;

use super::Host;
use crate::config::Gate;

/// The conversation that `doctor` names when it tries a hook out.
pub const TRIAL_SESSION: &str = "gatewalk-doctor";

pub struct Event {
    pub session: String,
    pub cwd: PathBuf,
    pub subagent: Option<Subagent>,
    pub kind: Kind,
}

/// An event, with the host's own name for it, which the answer may have to repeat.
pub struct Received {
    pub name: String,
    pub event: Event,
}

pub struct Subagent {
    pub id: String,
    pub name: String,
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    SessionStart(Start),
    SessionEnd,
    /// `id` is the same where a host reports one prompt twice.
    Prompt {
        id: Option<String>,
        text: String,
        command: Option<Typed>,
    },
    /// A message that wakes the agent but does not come from the person.
    Notification,
    Call(Call),
    /// A read tool has shown this file from its first line to its last.
    ReadWhole(PathBuf),
    SkillLoaded(String),
    /// A tool of `gatewalk mcp` has answered with this text, which may hold examples.
    Shown(String),
    /// A tool has fetched the pages whose addresses this text holds.
    Fetched(String),
    ShellDone {
        command: String,
        output: String,
    },
    /// The host has moved the conversation into a worktree.
    EnteredWorktree {
        is_new: bool,
    },
    /// It is about to move it back.
    LeavingWorktree {
        removes: bool,
    },
    SubagentStart,
    SubagentStop {
        report: String,
        asked_again: bool,
    },
    /// `busy` while a subagent is still at work in the background.
    Stop {
        busy: bool,
        /// The agent's last words.
        message: String,
    },
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Fresh,
    Resumed,
    /// After a clear or a compaction.
    Emptied,
}

/// A tool call that is about to run.
pub enum Call {
    /// A call whose effects the host's adapter has worked out.
    Edit(Vec<Effect>),
    Shell(String),
    /// A tool of `gatewalk mcp`, by its name.
    OwnTool(String),
    /// `setting` is the model or effort that the call asks for instead of the agent's own.
    Spawn {
        agent: String,
        setting: Option<Override>,
    },
    /// This subagent is to work in a worktree of its own.
    SpawnApart(String),
    Schedule(String),
    /// A tool whose effects are not known.
    Opaque,
    /// A known tool whose input cannot be read.
    Garbled(String),
}

pub struct Override {
    pub asked: String,
    /// The model of the conversation that makes the call.
    pub main_model: String,
}

/// A command that only a person can type in a conversation.
#[derive(Debug, PartialEq, Eq)]
pub enum Typed {
    Approve,
    Commit,
    Quick {
        job: String,
    },
    /// The gate is `Err` with the word that names none.
    Waive {
        gate: Result<Gate, String>,
        why: String,
    },
}

impl Typed {
    pub const NAMES: [&str; 4] = ["gw-approve", "gw-commit", "gw-quick", "gw-waive"];

    pub fn name(&self) -> &'static str {
        let [approve, commit, quick, waive] = Self::NAMES;
        match self {
            Self::Approve => approve,
            Self::Commit => commit,
            Self::Quick { .. } => quick,
            Self::Waive { .. } => waive,
        }
    }

    pub fn new(name: &str, arguments: &str) -> Option<Self> {
        let arguments = arguments.trim();
        // A plugin puts its own name before those of its skills.
        match name.rsplit(':').next()? {
            "gw-approve" => Some(Self::Approve),
            "gw-commit" => Some(Self::Commit),
            "gw-quick" => Some(Self::Quick { job: arguments.into() }),
            "gw-waive" => {
                let (gate, why) = arguments.split_once(char::is_whitespace).unwrap_or((arguments, ""));
                let gate = gate.trim_matches(|c: char| !c.is_alphabetic());
                Some(Self::Waive { gate: gate.parse().map_err(|_| gate.into()), why: why.trim().into() })
            }
            _ => None,
        }
    }
}

#[derive(Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    #[default]
    Silent,
    /// Refuses a tool call.
    Deny(String),
    /// Puts this question about a tool call to the person, in the host's own dialog.
    Ask(String),
    /// Keeps an agent from stopping.
    Block(String),
    Tell {
        model: Option<String>,
        person: Option<String>,
    },
}

impl Decision {
    pub fn tell_model(text: String) -> Self {
        Self::Tell { model: Some(text), person: None }
    }

    pub fn tell_person(text: String) -> Self {
        Self::Tell { model: None, person: Some(text) }
    }

    fn map_text(self, change: impl Fn(String) -> String) -> Self {
        match self {
            Self::Silent => Self::Silent,
            Self::Deny(why) => Self::Deny(change(why)),
            Self::Ask(question) => Self::Ask(change(question)),
            Self::Block(why) => Self::Block(change(why)),
            Self::Tell { model, person } => Self::Tell { model: model.map(&change), person: person.map(&change) },
        }
    }
}

/// Claude Code diverts more than 10,000 characters to a file, and Codex more than 2,500 tokens of four bytes.
pub const MAX_TEXT_BYTES: usize = 9800;

impl Host {
    /// Reads a hook's payload, decides, and returns what the hook prints.
    pub fn answer(self, payload: &[u8], decide: impl FnOnce(Event) -> Decision) -> Result<String> {
        let Received { name, event } = self.read_event(payload)?;
        let fit = |text: String| text::clip(&self.spell(&text), MAX_TEXT_BYTES).into_owned();
        let decision = match decide(event) {
            // A host without a dialog would let the call run.
            Decision::Ask(question) if !self.has_dialog() => Decision::Deny(question),
            decision => decision,
        };
        Ok(self.write_answer(&name, payload, decision.map_text(fit)))
    }
}
