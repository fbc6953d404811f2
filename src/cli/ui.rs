//! The terminal: results to stdout, progress to stderr, questions only where someone can answer.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::text;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

#[derive(Clone, Copy, Default)]
pub struct Ui {
    pub json: bool,
    /// `--yes`: every question is answered with yes or its proposal.
    pub yes: bool,
}

impl Ui {
    /// Prints a command's result: `value` under `--json`, else `text`.
    pub fn result(&self, value: &impl Serialize, text: impl Display) -> Result<()> {
        match self.json {
            true => self.print(serde_json::to_string_pretty(value)?),
            false => self.print(text),
        }
    }

    /// Prints text that has no JSON form.
    pub fn print(&self, text: impl Display) -> Result<()> {
        let text = text.to_string();
        if text.is_empty() {
            return Ok(());
        }
        match writeln!(io::stdout(), "{}", text::printable(text.trim_end_matches('\n'))) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }

    pub fn progress(&self, text: impl Display) {
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{}", text::printable(&text.to_string()));
    }

    pub fn has_terminal(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Whether questions are put to a person, rather than settled by flags.
    pub fn asks(&self) -> bool {
        !self.yes && self.has_terminal()
    }

    /// Consent: given by `--yes` or on a terminal, and never assumed.
    pub fn confirm(&self, question: &str, proposal: bool) -> Result<bool> {
        if !self.asks() {
            return Ok(self.yes);
        }
        Ok(dialoguer::Confirm::new().with_prompt(question).default(proposal).interact()?)
    }
}

/// A line for work that takes a while. It shows only on a terminal, and is gone once it is dropped.
pub fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg} {prefix}");
    ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
}

/// How often a spinner is drawn again.
pub const TICK: Duration = Duration::from_millis(200);
