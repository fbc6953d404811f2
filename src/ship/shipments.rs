//! What was shipped before. Commits say so themselves, and a record remembers those whose branches are gone.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::git::Git;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, text};
use serde::{Deserialize, Serialize};

use super::base::Base;
use super::finished::TaskDiff;
use super::remote::{self, Heads};
use super::report::BranchState;
use crate::work::trees::Trees;

const FORMAT: u32 = 1;
const BRANCH: &str = "Gatewalk-Branch: ";
const TASKS: &str = "Gatewalk-Tasks: v1 ";
const TICKET: &str = "Gatewalk-Ticket: ";
const EXCUSED: &str = "Gatewalk-Also-Fails-On-Base: ";

#[derive(Clone, Serialize, Deserialize)]
pub struct Shipment {
    pub branch: String,
    pub commit: String,
    /// The first line of the commit's message.
    pub subject: String,
    /// The [`TaskDiff::mark`] of each task.
    pub marks: BTreeSet<String>,
    pub ticket: Option<String>,
    /// The config's checks that fail with and without this branch.
    pub excused: Vec<String>,
    pub state: BranchState,
    pub pull: Option<String>,
}

impl Shipment {
    pub fn trailers(&self) -> String {
        let marks = self.marks.iter().map(String::as_str).collect::<Vec<_>>().join(" ");
        let ticket = self.ticket.iter().map(|key| format!("{TICKET}{key}\n"));
        let excused = self.excused.iter().map(|command| format!("{EXCUSED}{}\n", text::one_line(command)));
        format!("{BRANCH}{}\n{TASKS}{marks}\n{}", self.branch, ticket.chain(excused).collect::<String>())
    }

    /// Reads a shipment from a log entry: a commit's id and, below it, its message.
    fn read(entry: &str) -> Option<Self> {
        let values =
            |label: &'static str| entry.lines().filter_map(move |line| line.strip_prefix(label)).map(String::from);
        Some(Self {
            branch: values(BRANCH).next_back()?,
            commit: entry.lines().next()?.into(),
            subject: entry.lines().nth(1)?.into(),
            marks: values(TASKS).next_back()?.split(' ').map(String::from).collect(),
            ticket: values(TICKET).next_back(),
            excused: values(EXCUSED).collect(),
            state: BranchState::Created,
            pull: None,
        })
    }

    /// The tasks among `diffs` that this shipment holds. While it awaits a merge it stands for its tasks, whatever
    /// their edits are now. Afterwards the edits have to match too, since the same task may come up anew.
    pub fn carries<'a>(&self, diffs: &[(&'a TaskDiff, String)]) -> Vec<&'a TaskDiff> {
        let keys: BTreeSet<_> = self.marks.iter().filter_map(|mark| mark.split('/').next()).collect();
        let carries = |(diff, mark): &&(&TaskDiff, String)| match self.state.is_open() {
            true => keys.contains(diff.key.as_str()),
            false => self.marks.contains(mark),
        };
        diffs.iter().filter(carries).map(|(diff, _)| *diff).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    version: u32,
    shipments: T,
}

fn record_path() -> String {
    format!("{STATE}/ship.json")
}

fn recorded(project: &Project) -> Result<Vec<Shipment>> {
    let name = record_path();
    let Some(bytes) = fs::absent_is_none(fs_err::read(project.path(&name)))? else { return Ok(Vec::new()) };
    let damaged = |error: serde_json::Error| {
        Problem::new(format!("{name} is damaged: {error}"))
            .hint("delete it; branches that still exist are found without it")
    };
    check_format(
        &name,
        serde_json::from_slice::<Record<serde::de::IgnoredAny>>(&bytes).map_err(damaged)?.version,
        FORMAT,
    )?;
    Ok(serde_json::from_slice::<Record<_>>(&bytes).map_err(damaged)?.shipments)
}

/// Records a shipment. A branch that never left this repository is left out, so that it is made again if deleted.
pub fn remember(project: &Project, shipment: &Shipment) -> Result<()> {
    if shipment.state == BranchState::Created {
        return Ok(());
    }
    let mut shipments = recorded(project)?;
    shipments.retain(|old| (&old.branch, &old.marks) != (&shipment.branch, &shipment.marks));
    shipments.push(shipment.clone());
    fs::write_atomic(&project.path(&record_path()), serde_json::to_vec_pretty(&Record { version: FORMAT, shipments })?)
}

/// Where earlier shipments are looked for.
pub struct ShipmentSearch<'a> {
    pub project: &'a Project,
    pub trees: &'a Trees,
    pub base: &'a Base,
    pub local: &'a Heads,
    /// The remote's branches whose commits are in this repository.
    pub remote: &'a Heads,
    /// All of the remote's branches, if it was asked just now.
    pub listed: Option<&'a Heads>,
    /// The branch that pull requests go into.
    pub target: Option<&'a String>,
}

impl ShipmentSearch<'_> {
    /// The shipments that hold any of these tasks, each in its current state.
    pub fn find(&self, diffs: &[TaskDiff]) -> Result<Vec<Shipment>> {
        let tips = self.local.values().chain(self.remote.values()).chain([&self.base.commit]);
        let log = Git::at(&self.project.checkout.top)
            .args([
                "log",
                "-z",
                "--no-show-signature",
                "--encoding=UTF-8",
                "--format=%H%n%B",
                "--fixed-strings",
                "--grep",
                TASKS,
            ])
            .args(["--ignore-missing", "--stdin"])
            .input(tips.map(|tip| format!("{tip}\n")).collect::<String>())
            .fields()?;
        let keys: BTreeSet<_> = diffs.iter().map(|diff| diff.key.as_str()).collect();
        let is_ours = |shipment: &Shipment| {
            shipment.marks.iter().any(|mark| mark.split('/').next().is_some_and(|key| keys.contains(key)))
        };
        let logged = log.iter().filter_map(|entry| Shipment::read(entry));
        let mut found: BTreeMap<_, Shipment> = BTreeMap::new();
        for mut shipment in recorded(self.project)?.into_iter().chain(logged).filter(is_ours) {
            let Some(state) = self.state(&shipment)? else { continue };
            shipment.state = state;
            // A rebase or a squash leaves several commits for one shipment, and the one that got furthest counts.
            let known = found.entry((shipment.branch.clone(), shipment.marks.clone())).or_insert(shipment.clone());
            known.state = known.state.max(state);
        }
        Ok(found.into_values().collect())
    }

    fn state(&self, Shipment { branch, commit, state, .. }: &Shipment) -> Result<Option<BranchState>> {
        let top = &self.project.checkout.top;
        let is_on = |tip: Option<&String>| tip.map_or(Ok(false), |tip| remote::contains(top, tip, commit));
        let is_merged = *state == BranchState::Merged
            || is_on(Some(&self.base.commit))?
            || is_on(self.target.and_then(|target| self.remote.get(target)))?
            || self.was_squashed(commit)?;
        Ok(match state {
            _ if is_merged => Some(BranchState::Merged),
            _ if is_on(self.remote.get(branch))? => Some(BranchState::Pushed),
            BranchState::Pushed if self.listed.is_some_and(|heads| !heads.contains_key(branch)) => {
                Some(BranchState::Closed)
            }
            BranchState::Pushed | BranchState::Closed => Some(*state),
            _ => is_on(self.local.get(branch))?.then_some(BranchState::Created),
        })
    }

    fn was_squashed(&self, commit: &str) -> Result<bool> {
        let Some(parent) = self.trees.git(&["rev-parse", "-q", "--verify", &format!("{commit}^")]).answer()? else {
            return Ok(false);
        };
        let deltas = self.trees.deltas(&self.trees.project_tree(&parent)?, &self.trees.project_tree(commit)?)?;
        Ok(!deltas.is_empty() && self.base.holds(self.trees, &deltas)?)
    }
}
