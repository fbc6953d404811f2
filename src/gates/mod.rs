//! The gates. Each is a function from what was seen to a refusal, and does no I/O.

pub mod api;
pub mod examples;
pub mod git;
pub mod itself;
pub mod plan;
pub mod review;
pub mod roles;
pub mod rules;
pub mod scope;
pub mod screen;
pub mod search;
pub mod spec;
pub mod verify;

use std::fmt;

use crate::config::{Config, Gate, Mode};
use crate::work::worktree::WorktreeState;

/// The tree shows what changed in a turn, but not who typed it.
const NOT_YOURS: &str =
    "If you did not make that edit, leave it as it is, and run `gatewalk pause WHY` to ask the person.";

/// What was refused and why, and the one step that unblocks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub gate: Gate,
    pub why: String,
    pub step: String,
}

impl Refusal {
    pub fn new(gate: Gate, why: impl Into<String>, step: impl Into<String>) -> Self {
        Self { gate, why: why.into(), step: step.into() }
    }

    pub fn as_warning(&self) -> String {
        format!("Gatewalk warns ({} gate): {}", self.gate, self.why)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The step comes before any list, so that no cut can take it away.
        let (first, rest) = self.why.split_once('\n').unwrap_or((&self.why, ""));
        write!(f, "Refused by Gatewalk ({} gate): {first}\nNext: {}", self.gate, self.step)?;
        if rest.is_empty() { Ok(()) } else { write!(f, "\n\n{rest}") }
    }
}

/// How a gate stands for the tree as it was last seen: the person's waiver turns it off.
pub fn mode(gate: Gate, config: &Config, worktree: &WorktreeState) -> Mode {
    if worktree.waiver(gate).is_some() { Mode::Off } else { config.mode(gate) }
}
