//! Trying the install out: running a hook as its host would, and putting a question to a program.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Places;
use crate::hosts::Host;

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
        let payload = Input::Whole(self.write_payload(&places.root, file));
        let read = |lines: Lines| Some(lines.collect::<String>());
        let answer = exchange(self.installed_hook(places)?.current_dir(&places.root), payload, read)?;
        Ok(answer.is_some_and(|answer| self.is_refusal(&answer)))
    }
}
