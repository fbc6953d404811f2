//! Trying the install out: running a hook as its host would, and asking the hosts themselves.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use gatewalk_sys::error::Fault;
use gatewalk_sys::fs;
use serde_json::{Value, json};

use super::{Places, runs_gatewalk};
use crate::hosts::{Host, claude, codex};

const PATIENCE: Duration = Duration::from_secs(30);

/// What a program is given on stdin.
pub enum Input {
    /// This text, and then the end of input.
    Whole(String),
    /// This text, with the input left open, since a server ends when that does.
    Requests(String),
}

pub type Lines<'a> = &'a mut dyn Iterator<Item = String>;

/// Runs a program until `read` has what it wants from its stdout. No answer in time is `None`.
pub fn exchange<T: Send + 'static>(
    command: &mut Command,
    input: Input,
    read: impl FnOnce(Lines) -> Option<T> + Send + 'static,
) -> Result<Option<T>> {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = started.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("the program has no pipes")?;
    let (Input::Whole(text) | Input::Requests(text)) = &input;
    // A program that has ended already shows below, as no answer.
    let _ = stdin.write_all(text.as_bytes());
    let stdin = Some(stdin).filter(|_| matches!(input, Input::Requests(_)));
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(read(&mut BufReader::new(stdout).lines().map_while(Result::ok))).is_ok());
    let answer = receiver.recv_timeout(PATIENCE).ok().flatten();
    // Behind npm's launcher a server is a grandchild, which only the end of its input stops.
    drop(stdin);
    child.kill()?;
    child.wait()?;
    Ok(answer)
}

impl Host {
    /// Runs the installed tool hook on this host's event for a write to `file`, and tells whether it refused.
    pub fn hook_refuses(self, places: &Places, file: &Path) -> Result<bool> {
        let settings: Value = serde_json::from_str(&fs::read_text(&self.hooks_file(places))?.unwrap_or_default())?;
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let mut handlers = items(&settings["hooks"]["PreToolUse"]).into_iter().flat_map(|group| items(&group["hooks"]));
        let handler = handlers.find(runs_gatewalk).context("it is not installed")?;
        let line = handler["command"].as_str().unwrap_or_default();
        let (program, arguments) = match handler["args"].as_array() {
            Some(args) => (line, args.iter().filter_map(Value::as_str).collect()),
            None if cfg!(windows) => ("cmd", vec!["/C", line]),
            None => ("/bin/sh", vec!["-c", line]),
        };
        let event = Input::Whole(self.write_event(&places.root, file).to_string());
        let read = |lines: Lines| serde_json::from_str::<Value>(&lines.collect::<String>()).ok();
        let answer = exchange(Command::new(program).args(arguments).current_dir(&places.root), event, read)?;
        Ok(answer.is_some_and(|answer| answer["hookSpecificOutput"]["permissionDecision"] == "deny"))
    }

    fn write_event(self, cwd: &Path, file: &Path) -> Value {
        let (tool, input) = match self {
            Self::Claude => ("Write", json!({"file_path": file, "content": ""})),
            Self::Codex => {
                let patch = format!("*** Begin Patch\n*** Add File: {}\n+\n*** End Patch\n", file.display());
                ("apply_patch", json!({"command": patch}))
            }
        };
        json!({
            "hook_event_name": "PreToolUse",
            "session_id": "gatewalk-doctor",
            "cwd": cwd,
            "permission_mode": "default",
            "tool_name": tool,
            "tool_input": input,
            "tool_use_id": "gatewalk-doctor",
        })
    }

    /// Asks the host's own `program` whether it will run the hooks. No model is called.
    pub fn ask(self, program: &Path, places: &Places) -> Result<Vec<Fault>> {
        match self {
            Self::Claude => claude::files::ask_validity(program, places),
            Self::Codex => codex::files::ask_trust(program, places),
        }
    }
}
