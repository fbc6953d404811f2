//! Moving work through its phases: what the workflow commands and the hooks have in common.

mod adopt;
pub mod amend;
mod authorship;
pub mod before;
pub mod begin;
pub mod bounds;
pub mod calling;
pub mod checking;
pub mod claim;
pub mod close;
pub mod evaluate;
mod evidence;
pub mod fixes;
pub mod follow;
mod guard;
pub mod lane;
pub mod leftovers;
pub mod next;
pub mod opinion;
pub mod person;
pub mod probes;
mod proof;
pub mod remember;
pub mod reviewing;
mod rewind;
pub mod screen;
pub mod shelf;
mod sight;
pub mod take_out;
mod ui_files;
pub mod unseen;
pub mod upkeep;
pub mod visible;
pub mod weakenings;

use std::collections::BTreeSet;

pub use adopt::adopt;
use anyhow::Result;
pub use authorship::SnapshotCause;
use gatewalk_sys::error::Problem;
use gatewalk_sys::hash;
use gatewalk_sys::project::{Project, RULES};
use jiff::Timestamp;

use crate::config::{Config, Gate, Mode};
use crate::hosts::Host;
use crate::rules::Pack;
use crate::work::baseline::{Baseline, Edits};
use crate::work::change::{Change, Step};
use crate::work::store::Store;
use crate::work::summary::Summary;
use crate::work::trees::{Snapshot, Tree, Trees, outside};
use crate::work::worktree::{Picture, Turn, WorktreeEvent};
use crate::{gates, install};

/// A project's state, held open, with a fresh snapshot of its working tree.
pub struct Workspace {
    pub project: Project,
    pub config: Config,
    pub store: Store,
    pub trees: Trees,
    pub now: Snapshot,
    /// When this process took the snapshot before `now`, and `now`.
    taken_at: [Option<Timestamp>; 2],
}

impl Workspace {
    /// Runs `act` under the state's lock. What it logged is saved even if it fails.
    pub fn with<T>(project: &Project, cause: SnapshotCause, act: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        install::provision_worktree(project)?;
        let mut work = Self::new(project, Store::open(project)?, Trees::open(project)?, cause)?;
        // The person's own edit of the config is accepted now, before a commit makes it look like anyone's.
        if let Err(error) = install::trust::pending(project, &work.config) {
            tracing::debug!("the config's commands were not looked at: {error:#}");
        }
        let result = act(&mut work);
        work.store.save()?;
        upkeep::keep(&work);
        result
    }

    /// The state as the next command would find it, without changing anything.
    pub fn read_only(project: &Project, cause: SnapshotCause) -> Result<Self> {
        Self::new(project, Store::read_only(project)?, Trees::transient(project)?, cause)
    }

    fn new(project: &Project, store: Store, trees: Trees, cause: SnapshotCause) -> Result<Self> {
        let taken_at = [None, Some(Timestamp::now())];
        let (config, now) = (Config::of(project)?, snapshot(&store, &trees)?);
        let mut work = Self { project: project.clone(), config, now, store, trees, taken_at };
        // What passed the earlier commands has not passed these.
        let key = hash::short(work.config.verify.commands.join("\0"));
        if work.store.worktree.configured_checks.as_ref() != Some(&key) {
            work.store.log(WorktreeEvent::ChecksConfigured { key })?;
        }
        work.account_for_changes(cause)?;
        Ok(work)
    }

    /// Takes a new snapshot, and accounts for what has changed.
    pub fn refresh(&mut self, cause: SnapshotCause) -> Result<()> {
        if self.trees.has_other_submodules()? {
            self.trees = Trees::open(&self.project)?;
        }
        self.taken_at = [self.taken_at[1], Some(Timestamp::now())];
        self.now = snapshot(&self.store, &self.trees)?;
        self.account_for_changes(cause)
    }

    /// When the tree was last known to be as in the snapshot before the present one.
    fn last_seen_at(&self) -> Option<Timestamp> {
        self.taken_at[0].max(self.store.worktree.seen_at)
    }

    pub fn mode(&self, gate: Gate) -> Mode {
        gates::mode(gate, &self.config, &self.store.worktree)
    }

    pub fn measure(&self, base: &Baseline) -> Result<Edits> {
        base.measure(&self.trees, &self.now.tree)
    }

    /// The pictures of the present tree.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.store.worktree.pictures.iter().filter(|picture| picture.tree == self.now.tree)
    }

    /// Where the open work began, or else the quick fix that has finished in this turn.
    pub fn base_of_work(&self) -> Option<&Baseline> {
        let [lane, spent] =
            [&self.store.worktree.lane, &self.store.worktree.spent_lane].map(|it| Some(&it.as_ref()?.base));
        lane.or(self.store.open_change().map(|change| &change.base)).or(spent)
    }

    /// Where the quick fix or the change began, or with neither the last commit.
    pub fn start_of_work(&self) -> Result<Baseline> {
        match self.base_of_work().or(self.store.change.as_ref().map(|change| &change.base)) {
            Some(base) => Ok(base.clone()),
            None => Ok(Baseline::at(&self.head_tree()?.unwrap_or(self.now.tree.clone()))),
        }
    }

    /// The tree of the last commit, if there is one.
    pub fn head_tree(&self) -> Result<Option<Tree>> {
        self.now.head.as_ref().map(|head| self.trees.project_tree(head)).transpose()
    }

    /// The files that differ from the last commit, if there is one.
    pub fn uncommitted(&self) -> Result<Option<BTreeSet<String>>> {
        self.head_tree()?.map(|head| self.trees.changed(&head, &self.now.tree).map(BTreeSet::from_iter)).transpose()
    }

    /// Whether checks that ran on `tree` still hold. Outside a change, a later edit of files that need no build voids none,
    /// unless a check has failed with it.
    pub fn is_as_built(&self, tree: Option<&Tree>) -> bool {
        let needs_no_build = |tree: &Tree| {
            let changed = self.trees.changed(tree, &self.now.tree);
            changed.is_ok_and(|paths| outside(&paths, &self.config.verify.skip).is_empty())
        };
        let Some(tree) = tree else { return false };
        let mut reds = self.store.worktree.red_trees().filter(|red| *red != tree);
        *tree == self.now.tree
            || (self.store.open_change().is_none() && needs_no_build(tree) && !reds.any(needs_no_build))
    }

    pub fn pack(&self) -> Result<Pack> {
        Pack::open(&self.project.path(RULES))
    }

    pub fn change(&self) -> Result<&Change> {
        self.store
            .open_change()
            .ok_or_else(|| Problem::new("no change is open").hint("start one with `gatewalk new TITLE`").into())
    }

    /// The current task, for a caller that has seen that there is one.
    pub fn step(&self) -> Result<&Step> {
        Ok(self.change()?.step().ok_or_else(|| Problem::internal("the change has no current task"))?)
    }

    /// Fails if the person has parked the change or left its branch.
    pub fn require_active(&self, name: &str) -> Result<()> {
        if self.store.worktree.active.as_deref() == Some(name) {
            return Ok(());
        }
        let hint = format!("go back to its branch, or resume it with `gatewalk switch {name}`");
        Err(Problem::new(format!("{name} is no longer the active change")).hint(hint).into())
    }

    /// The turn that a command belongs to: that of its conversation, or else the latest one under way.
    pub fn turn(&self, session: Option<&str>) -> Option<&Turn> {
        let worktree = &self.store.worktree;
        session
            .and_then(|session| worktree.turn(session))
            .or_else(|| worktree.turns.iter().rfind(|turn| turn.base.is_some()))
    }

    /// The conversation that this command was run from, if any.
    pub fn conversation(&self) -> Option<String> {
        let shell = Host::of_this_shell().map(|(_, session)| session);
        self.turn(shell.as_deref()).map(|turn| turn.session.clone())
    }
}

fn snapshot(store: &Store, trees: &Trees) -> Result<Snapshot> {
    let planned = store.open_change().map(Change::writable).unwrap_or_default();
    trees.want(store.worktree.announced.writes.keys().cloned().chain(planned));
    trees.snapshot()
}

/// The summary, once a change of branch has been taken into account.
pub fn current_summary(project: &Project) -> Result<Summary> {
    follow_branch(project, Summary::load(project)?)
}

pub fn follow_branch(project: &Project, summary: Summary) -> Result<Summary> {
    let worktree = &summary.worktree;
    let Some(seen) = worktree
        .seen
        .as_ref()
        .filter(|_| !worktree.off && (worktree.active.is_some() || !worktree.parked_on.is_empty()))
    else {
        return Ok(summary);
    };
    if seen.branch == project.checkout.branch()? || project.checkout.is_merging() {
        return Ok(summary);
    }
    Workspace::with(project, SnapshotCause::Agent, |work| Ok(work.store.summary()))
}
