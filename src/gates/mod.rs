//! The gates. Each turns what was seen into a refusal, and changes nothing.
//!
//! A new gate is a name in [`Gate`], a file here with its [`Definition`], and a line in [`ALL`].

pub mod api;
pub mod edit;
pub mod examples;
pub mod git;
pub mod hygiene;
pub mod itself;
pub mod plan;
pub mod review;
pub mod roles;
pub mod rules;
pub mod scope;
pub mod screen;
pub mod search;
pub mod spec;
pub mod tracker;
pub mod verify;

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use gatewalk_sys::project::Project;

use self::edit::Edit;
use crate::config::{Config, Gate, Mode};
use crate::rules::Pack;
use crate::work::summary::Summary;
use crate::work::trees::{Tree, Trees};
use crate::work::worktree::WorktreeState;

/// Every gate, in the order in which they are asked.
const ALL: [Definition; 15] = [
    roles::GATE,
    spec::GATE,
    plan::GATE,
    review::GATE,
    scope::GATE,
    examples::GATE,
    rules::GATE,
    api::GATE,
    hygiene::GATE,
    verify::GATE,
    screen::GATE,
    git::GATE,
    tracker::GATE,
    search::GATE,
    itself::GATE,
];

const SET_MODE: &str = "set its mode under [gates] in .gatewalk/config.toml";

type OnWrite = fn(&Write) -> Result<Option<Refusal>>;
type OnEdit = fn(&Edit) -> Result<Option<Refusal>>;
type OnDiff = fn(&Diff) -> Result<Option<Refusal>>;

/// When a gate is asked, and whether the person can waive it. A gate with no moment is about one kind of event,
/// such as a git command or a stop, and is asked by the code that handles that event.
struct Definition {
    gate: Gate,
    /// Asked before a file of the project is written or removed.
    on_write: Option<OnWrite>,
    /// Asked once about all that a call writes and removes in a project, after each file has passed.
    on_edit: Option<OnEdit>,
    /// Asked about the work of a quick fix, a task or a change, in a conversation and in a run alike.
    on_diff: Option<OnDiff>,
    /// What the person does instead, for a gate that is not about a tree and so cannot be waived.
    instead_of_waiver: Option<&'static str>,
}

impl Definition {
    const fn of(gate: Gate) -> Self {
        Self { gate, on_write: None, on_edit: None, on_diff: None, instead_of_waiver: None }
    }
}

/// A write that is about to happen, as the gates see it.
pub struct Write<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub state: &'a Summary,
    pub role: roles::Role,
    /// From the project's root.
    pub path: &'a str,
}

/// Work that has been done, as the gates see it.
pub struct Diff<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub pack: &'a Pack,
    pub owner: Owner,
    pub trees: &'a Trees,
    pub from: &'a Tree,
    pub to: &'a Tree,
    /// The edit between those two trees, as a git patch.
    pub text: &'a str,
    /// The changed paths that the owner may not write.
    pub strays: &'a [String],
    /// The paths that were named on purpose, and the findings that were let through before.
    pub meant: &'a BTreeSet<String>,
}

/// Whose work a diff is.
#[derive(Clone, Copy)]
pub enum Owner {
    Lane,
    Task(u32),
    /// What was edited after the last task.
    Plan,
}

/// What the gates have against `write`, up to the first refusal that is final.
pub fn on_write(write: &Write) -> Result<Vec<Refusal>> {
    let refusals = ALL.iter().filter_map(|definition| definition.on_write?(write).transpose());
    until_final(refusals, write.config, write.state)
}

/// What the gates have against `edit` as a whole, up to the first refusal that is final.
pub fn on_edit(edit: &Edit) -> Result<Vec<Refusal>> {
    let refusals = ALL.iter().filter_map(|definition| definition.on_edit?(edit).transpose());
    until_final(refusals, edit.config, edit.state)
}

/// A refusal is final if it is enforced and no answer of the person's can lift it.
fn until_final(all: impl Iterator<Item = Result<Refusal>>, config: &Config, state: &Summary) -> Result<Vec<Refusal>> {
    let mut refusals = Vec::new();
    for refusal in all {
        let refusal = refusal?;
        let is_final = refusal.question.is_none() && mode(refusal.gate, config, &state.worktree) == Mode::Enforce;
        refusals.push(refusal);
        if is_final {
            break;
        }
    }
    Ok(refusals)
}

/// What the gates have against `diff`, whatever their modes.
pub fn on_diff(diff: &Diff) -> Result<Vec<Refusal>> {
    ALL.iter().filter_map(|definition| definition.on_diff?(diff).transpose()).collect()
}

/// What the person can do about a gate that cannot be waived. `None` for one that can.
pub fn instead_of_waiver(gate: Gate) -> Option<&'static str> {
    ALL.iter().find(|definition| definition.gate == gate)?.instead_of_waiver
}

/// The way out that only the person has. The agent pauses first, or its stop would be blocked over unchecked edits.
pub fn ask_for_waiver(condition: &str, gate: Gate) -> String {
    format!("{condition}, run `gatewalk pause WHY` and ask the person, who can type `/gw-waive {gate} WHY`.")
}

/// The tree shows what changed in a turn, but not who typed it.
fn not_yours(gate: Gate) -> String {
    format!(
        "If you did not make that edit, leave it as it is, run `gatewalk pause WHY` and ask the person, who can say that \
         it is theirs or type `/gw-waive {gate} WHY`."
    )
}

/// What was refused and why, and the one step that unblocks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub gate: Gate,
    pub why: String,
    pub step: String,
    /// The keys of what it found, for a gate that is not to raise a finding again once that was let through.
    pub findings: Vec<String>,
    /// What to ask the person instead of refusing a tool call, where the host has a dialog.
    pub question: Option<String>,
}

impl Refusal {
    pub fn new(gate: Gate, why: impl Into<String>, step: impl Into<String>) -> Self {
        Self { gate, why: why.into(), step: step.into(), findings: Vec::new(), question: None }
    }

    /// The first line of `why`.
    pub fn headline(&self) -> &str {
        self.why.lines().next().unwrap_or_default()
    }

    /// Tells the diagnostics of it, and of how its gate stands. A waiver counts as `off`.
    pub fn log(&self, mode: Mode) {
        tracing::debug!(gate = %self.gate, %mode, why = self.headline(), "a gate objects");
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

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    #[test]
    fn every_gate_is_listed_once() {
        let mut listed = super::ALL.map(|definition| definition.gate);
        listed.sort();
        assert_eq!(listed, super::Gate::value_variants());
    }
}
