//! How an agent's program is started and its events are read, and what the agents' readers share.

use std::process::Command;

use anyhow::Result;
use gatewalk_sys::text;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use super::limit::stated_time;
use super::{Call, End};
use crate::work::usage::{Tokens, Usage};

/// The most that is kept of an error's text.
pub const WHY_BYTES: usize = 500;

/// How one agent's program is started and understood.
pub struct Protocol {
    /// Sets the arguments. The prompt comes on stdin.
    pub prepare: fn(&mut Command, &Call) -> Result<()>,
    /// Takes in one line of JSON from its stdout.
    pub read: fn(&mut Reported, &Value),
}

/// What an agent's events have said so far.
#[derive(Debug, Default)]
pub struct Reported {
    /// Whether the agent got as far as its work.
    pub began: bool,
    pub end: Option<End>,
    /// Whether it has gone on working since it reported `end`.
    pub is_at_work: bool,
    pub message: String,
    pub usage: Usage,
    pub model: Option<String>,
    /// Whether the host has said that it has no login or no credit.
    pub refused: bool,
    /// When the host expects a limit to lift, if it says so apart from the error.
    pub resets_at: Option<Timestamp>,
}

impl Reported {
    /// Adds one step's figures. Hosts report zero for what they were not told, and for a model with no known price.
    pub fn spend(&mut self, tokens: Tokens, dollars: &Value) {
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

/// What an error of the model's provider means, by its HTTP status.
pub fn provider_error(status: Option<u64>, message: &str, retry_at: Option<Timestamp>) -> End {
    let why = text::clip(&text::one_line(message), WHY_BYTES).into_owned();
    match status {
        Some(429 | 529) => limited(why, message, retry_at),
        Some(401..=404) => End::Unusable(why),
        _ => End::Failed(why),
    }
}

/// A usage limit, which lifts at `retry_at` or else when `message` says.
pub fn limited(why: String, message: &str, retry_at: Option<Timestamp>) -> End {
    End::Limited { why, retry_at: retry_at.or_else(|| stated_time(message, &ZonedDateTime::now())) }
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The sum of the counts at `keys`.
pub fn count(figures: &Value, keys: &[&str]) -> u64 {
    keys.iter().filter_map(|key| figures[key].as_u64()).fold(0, u64::saturating_add)
}

pub fn option(command: &mut Command, flag: &str, value: Option<&String>) {
    command.args(value.into_iter().flat_map(|value| [flag, value]));
}
