//! What a hook is given on stdin.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::hosts::event::{Call, Event, Kind, Received, Start, Subagent, TRIAL_SESSION};
use crate::hosts::files::OWN_SERVER;

/// `kind` reads the events and tools that are the host's own, and leaves the rest to [`Payload::common_kind`].
pub fn read(payload: &[u8], kind: fn(&Payload) -> Kind) -> Result<Received> {
    let payload: Payload = serde_json::from_slice(payload)?;
    Ok(Received { event: payload.event(kind(&payload)), name: payload.hook_event_name })
}

/// The payload of a tool call that is about to run, for trying the hook out.
pub fn tool_call(cwd: &Path, tool: &str, input: Value) -> String {
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "session_id": TRIAL_SESSION,
        "cwd": cwd,
        "permission_mode": "default",
        "tool_name": tool,
        "tool_input": input,
        "tool_use_id": TRIAL_SESSION,
    });
    payload.to_string()
}

/// Tool inputs and outputs stay unparsed until their tool is known, as they can be large.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    pub hook_event_name: String,
    session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub agent_id: Option<String>,
    agent_type: Option<String>,
    pub model: Option<&'a RawValue>,
    source: Option<String>,
    pub prompt: Option<String>,
    pub prompt_id: Option<String>,
    pub command_name: Option<String>,
    pub command_args: Option<String>,
    pub tool_name: Option<String>,
    #[serde(borrow)]
    pub tool_input: Option<&'a RawValue>,
    pub tool_response: Option<&'a RawValue>,
    pub last_assistant_message: Option<String>,
    stop_hook_active: Option<bool>,
    pub background_tasks: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub struct CommandInput {
    pub command: String,
}

pub fn parse<T: DeserializeOwned>(raw: Option<&RawValue>) -> serde_json::Result<T> {
    serde_json::from_str(raw.map_or("null", RawValue::get))
}

/// The text of an MCP tool's answer, which hosts pass on as a string, as its blocks, or whole.
fn text_in(answer: &Value) -> String {
    match answer {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text_in).collect(),
        _ => answer.get("content").or(answer.get("text")).map(text_in).unwrap_or_default(),
    }
}

impl Payload<'_> {
    pub fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    fn own_tool(&self) -> Option<&str> {
        self.tool().strip_prefix("mcp__")?.strip_prefix(OWN_SERVER)?.strip_prefix("__")
    }

    pub fn dir(&self) -> PathBuf {
        self.cwd.clone().filter(|cwd| cwd.is_absolute()).or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    /// The call that `read` makes of the tool's input.
    pub fn call<T: DeserializeOwned>(&self, read: impl FnOnce(T) -> Call) -> Kind {
        Kind::Call(parse(self.tool_input).map_or_else(|error| Call::Garbled(error.to_string()), read))
    }

    /// `output` is asked for only where it may hold a brief.
    pub fn shell_done(&self, output: impl FnOnce() -> Option<String>) -> Kind {
        let Ok(CommandInput { command }) = parse(self.tool_input) else { return Kind::Other };
        let output = command.contains("gatewalk").then(output).flatten().unwrap_or_default();
        Kind::ShellDone { command, output }
    }

    /// The events that the hosts of this dialect report alike. The caller has dealt with the tools that only read.
    pub fn common_kind(&self) -> Kind {
        match self.hook_event_name.as_str() {
            "SessionStart" => Kind::SessionStart(match self.source.as_deref() {
                Some("clear" | "compact") => Start::Emptied,
                Some("resume") => Start::Resumed,
                _ => Start::Fresh,
            }),
            "SessionEnd" => Kind::SessionEnd,
            "PreToolUse" if self.tool() == "Bash" => self.call(|CommandInput { command }| Call::Shell(command)),
            "PreToolUse" if let Some(tool) = self.own_tool() => Kind::Call(Call::OwnTool(tool.into())),
            "PostToolUse" if self.own_tool() == Some("rules_for_path") => {
                Kind::Shown(text_in(&parse(self.tool_response).unwrap_or_default()))
            }
            "PostToolUse" if self.own_tool().is_some() => Kind::Other,
            "PreToolUse" => {
                Kind::Call(super::mcp::call(self.tool(), &parse(self.tool_input).unwrap_or_default(), &self.dir()))
            }
            "PostToolUse" if self.tool().starts_with("mcp__") => {
                // A docs server that is asked by topic names the pages in its answer.
                let serves_docs =
                    ["doc", "knowledge", "context7"].iter().any(|word| self.tool().to_lowercase().contains(word));
                let parts = [self.tool_input, self.tool_response.filter(|_| serves_docs)];
                Kind::Fetched(parts.into_iter().flatten().map(RawValue::get).collect())
            }
            "SubagentStart" => Kind::SubagentStart,
            "SubagentStop" => Kind::SubagentStop {
                report: self.last_assistant_message.clone().unwrap_or_default(),
                asked_again: self.stop_hook_active.unwrap_or_default(),
            },
            "Stop" => Kind::Stop { busy: false, message: self.last_assistant_message.clone().unwrap_or_default() },
            _ => Kind::Other,
        }
    }

    fn event(&self, kind: Kind) -> Event {
        let name = self.agent_type.clone().unwrap_or_default();
        let subagent = self.agent_id.clone().map(|id| Subagent { id, name });
        Event { session: self.session_id.clone().unwrap_or_default(), cwd: self.dir(), subagent, kind }
    }
}
