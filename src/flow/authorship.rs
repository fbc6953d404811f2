//! Deciding whose work it is when the tree differs from how it was last seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::TryLockError;

use anyhow::Result;
use gatewalk_sys::glob;
use gatewalk_sys::project::STATE;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::{Workspace, rewind};
use crate::work::attempts::{AttemptState, CALL_LOCK, RUN_LOCK};
use crate::work::baseline::ExternalEdit;
use crate::work::change::{Change, ChangeEvent};
use crate::work::store;
use crate::work::trees::{Delta, Snapshot};
use crate::work::worktree::WorktreeEvent;

/// A conversation whose last command is older than this was cut off, and is not at work beside us.
const AT_WORK_FOR: SignedDuration = SignedDuration::from_mins(10);

/// Why a snapshot is taken, which says who can have changed the tree since the last one.
#[derive(Clone, Copy)]
pub enum SnapshotCause<'a> {
    /// The middle of an agent's turn.
    Agent,
    /// A command from a terminal, or from a shell that does not say whose it is.
    Terminal,
    /// A command of the person's, or a notification, while a turn may be under way or may have been interrupted.
    PersonCommand,
    /// A prompt has arrived in this conversation.
    Prompt(&'a str),
    /// This conversation's turn is ending.
    Stop(&'a str),
    /// No agent was at work: the gates were off, or the change is Gatewalk's own.
    NoAgent,
    /// A run begins or goes on, and its last attempt may have been cut short.
    Resuming,
}

#[derive(Debug, PartialEq)]
enum Author {
    Agent,
    /// The person, except where an agent was seen to write.
    Person,
    /// The same, but the task's own files stay part of the task.
    Either,
}

impl Workspace {
    pub(super) fn account_for_changes(&mut self, cause: SnapshotCause) -> Result<()> {
        let before = self.store.worktree.seen.clone().unwrap_or_else(|| self.now.clone());
        if self.now.conflicts.is_some() {
            // A rebase detaches HEAD, and is still work on the same branch.
            self.now.branch.clone_from(&before.branch);
        }
        let has_switched = before.branch != self.now.branch && !self.has_taken_work_along(&before)?;
        if has_switched {
            self.park_for_branch(&before)?;
            self.take_in(&before, |_| false)?;
        } else {
            let author = self.author(cause);
            if before.tree != self.now.tree {
                tracing::debug!(from = %before.tree, to = %self.now.tree, ?author, "the tree has changed");
            }
            match author {
                Author::Agent => {
                    self.take_in_git_work(&before)?;
                    self.take_in_asked_git_work(&before)?;
                    self.take_in_ignored(&before)?;
                }
                Author::Person => self.take_in(&before, |_| false)?,
                Author::Either => {
                    let change = self.store.open_change();
                    let mut writable = change.map(Change::writable).unwrap_or_default();
                    // A task that may write anywhere claims nothing, unless an attempt at it was under way.
                    if change.and_then(Change::step).is_none_or(|step| step.attempts.state != AttemptState::Working) {
                        writable.retain(|pattern| pattern != "**");
                    }
                    let list = change.and_then(|change| change.source.as_ref()).map(|source| source.file.clone());
                    self.take_in(&before, |path| glob::matches_any(&writable, path) && list.as_deref() != Some(path))?;
                }
            }
            if author == Author::Person && before.tree != self.now.tree && self.now.conflicts.is_none() {
                rewind::follow(self, &before.tree)?;
            }
        }
        let worktree = &self.store.worktree;
        if worktree.seen.as_ref() != Some(&self.now) || !worktree.written.is_empty() || !worktree.unjudged.is_empty() {
            self.log_snapshot(cause)?;
        }
        if has_switched { self.resume_for_branch() } else { Ok(()) }
    }

    /// Whether the agent, as it was asked to, has put the work in hand on a branch that starts where the work did.
    fn has_taken_work_along(&self, before: &Snapshot) -> Result<bool> {
        let worktree = &self.store.worktree;
        let holds_a_change = self.now.branch.as_ref().is_some_and(|branch| worktree.parked_on.contains_key(branch));
        let Some((from, to)) = before.head.as_ref().zip(self.now.head.as_ref()) else { return Ok(false) };
        Ok(worktree.has_run_git()
            && !holds_a_change
            && (from == to || self.trees.incoming(from, to)?.iter().all(|(start, end)| start == end)))
    }

    fn log_snapshot(&mut self, cause: SnapshotCause) -> Result<()> {
        let worktree = &self.store.worktree;
        // Another conversation may have announced a write that has yet to land.
        let own = match cause {
            SnapshotCause::Prompt(session) | SnapshotCause::Stop(session) => Some(session),
            _ => None,
        };
        let others_at_work = own.is_some_and(|own| worktree.turns.iter().any(|turn| turn.acted && turn.session != own));
        if others_at_work && worktree.seen.as_ref() == Some(&self.now) {
            return Ok(());
        }
        self.store.log(WorktreeEvent::SnapshotTaken { snapshot: self.now.clone() })
    }

    /// Who changed the files that differ from the last snapshot.
    ///
    /// The tree does not say who wrote a line, so the answer comes from who can have been at work. Take a task whose
    /// files are `src/cart/**`:
    ///
    /// 1. A prompt arrives, and `README.md` differs. No turn was under way, so that is the person's.
    /// 2. The agent runs a script, then `gatewalk next`. All that differs by then is the agent's.
    /// 3. It runs another script, and the person interrupts the turn. At the next prompt `src/cart/Cart.kt` and
    ///    `build.gradle` differ, and either of them may have written both. `Cart.kt` is among the task's files and
    ///    stays in the task, where it gets a review. `build.gradle` is taken for the person's, and is never undone.
    fn author(&self, cause: SnapshotCause) -> Author {
        let worktree = &self.store.worktree;
        let under_way = || worktree.turns.iter().filter(|turn| turn.base.is_some());
        let others_at_work = |own: &str| {
            let ran_lately = |at: &Timestamp| Timestamp::now().duration_since(*at) < AT_WORK_FOR;
            under_way().any(|turn| turn.session != own && worktree.unjudged.get(&turn.session).is_some_and(ran_lately))
        };
        match cause {
            SnapshotCause::Agent => Author::Agent,
            SnapshotCause::NoAgent => Author::Person,
            SnapshotCause::Resuming => Author::Either,
            // A note or a question beside a run must not make its agent's edits the person's, nor the reverse.
            _ if self.is_held(CALL_LOCK) => Author::Agent,
            SnapshotCause::Terminal | SnapshotCause::PersonCommand
                if worktree.turns.is_empty() && self.is_held(RUN_LOCK) =>
            {
                Author::Either
            }
            // With no turn on record there are no hooks to tell one author from another.
            SnapshotCause::Terminal if worktree.turns.is_empty() || under_way().next().is_some() => Author::Agent,
            SnapshotCause::PersonCommand if worktree.turns.is_empty() || others_at_work("") => Author::Agent,
            SnapshotCause::Terminal | SnapshotCause::PersonCommand => Author::Either,
            SnapshotCause::Stop(own) if worktree.turn(own).is_some_and(|turn| turn.acted) => Author::Agent,
            SnapshotCause::Prompt(own) | SnapshotCause::Stop(own) if others_at_work(own) => Author::Agent,
            // A turn was interrupted after a command whose effects nobody saw.
            _ if !worktree.unjudged.is_empty() => Author::Either,
            _ => Author::Person,
        }
    }

    pub(super) fn is_held(&self, lock: &str) -> bool {
        let lock = std::fs::File::open(self.project.path(STATE).join(lock));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn was_written(&self, path: &str) -> bool {
        let written = &self.store.worktree.written;
        written.contains(path) || path.match_indices('/').any(|(at, _)| written.contains(&path[..at]))
    }

    /// Lets what changed join the baselines, except what an agent wrote and what `is_work` claims.
    fn take_in(&mut self, before: &Snapshot, is_work: impl Fn(&str) -> bool) -> Result<()> {
        let changed = self.trees.changed(&before.tree, &self.now.tree)?;
        let except: Vec<_> = changed.iter().filter(|path| self.was_written(path) || is_work(path)).cloned().collect();
        if except.len() == changed.len() {
            return Ok(());
        }
        self.add_external_edit(ExternalEdit {
            from: before.tree.clone(),
            to: self.now.tree.clone(),
            except: except.into_iter().collect(),
        })
    }

    /// Within a turn, only what a merge or a pull did is not the agent's.
    fn take_in_git_work(&mut self, before: &Snapshot) -> Result<()> {
        let head_moved = before.head != self.now.head;
        let was_aborted = before.conflicts.is_some() && self.now.conflicts.is_none() && !head_moved;
        if was_aborted || (self.now.conflicts.is_some() && (before.conflicts.is_none() || head_moved)) {
            return self.take_in(before, |_| false);
        }
        if let Some(conflicts) = &before.conflicts {
            // A file that was resolved and staged is still one that was in conflict.
            if let Some(still) = &mut self.now.conflicts {
                *still = conflicts.iter().chain(&*still).cloned().unique().collect_vec();
            }
            self.take_in(before, |path| !conflicts.iter().any(|conflicted| conflicted == path))?;
        }
        if let (true, Some(from), Some(to)) = (head_moved, &before.head, self.now.head.clone()) {
            // A soft reset moves HEAD and no file.
            let incoming = if before.tree == self.now.tree { Vec::new() } else { self.trees.incoming(from, &to)? };
            for (from, to) in incoming {
                self.add_external_edit(ExternalEdit::whole(
                    &self.trees.project_tree(&from)?,
                    &self.trees.project_tree(&to)?,
                ))?;
            }
        }
        Ok(())
    }

    /// With no change open, what a switch, a stash or a reset that the person asked for does to the files is no edit.
    /// Beside a script that is known only of the files which went back to their committed state.
    fn take_in_asked_git_work(&mut self, before: &Snapshot) -> Result<()> {
        let worktree = &self.store.worktree;
        if !worktree.has_run_git() || before.tree == self.now.tree || self.store.open_change().is_some() {
            return Ok(());
        }
        if !worktree.ran_script && !worktree.unjudged.is_empty() {
            return self.take_in(before, |_| false);
        }
        let Some(head) = &before.head else { return Ok(()) };
        let uncommitted = BTreeSet::from_iter(self.trees.changed(&self.trees.project_tree(head)?, &self.now.tree)?);
        self.take_in(before, |path| uncommitted.contains(path))
    }

    /// An edit of a `.gitignore` brings old files into view, or takes them out of it, without changing them.
    fn take_in_ignored(&mut self, before: &Snapshot) -> Result<()> {
        let deltas = self.trees.deltas(&before.tree, &self.now.tree)?;
        if !deltas.iter().any(|delta| delta.path.rsplit('/').next() == Some(".gitignore")) {
            return Ok(());
        }
        let age = |file: std::fs::Metadata| Timestamp::try_from(file.modified().ok()?).ok();
        let is_untouched = |delta: &Delta| {
            let Ok(file) = self.project.path(&delta.path).symlink_metadata() else { return false };
            delta.new.is_none() || (delta.old.is_none() && age(file) < self.store.worktree.seen_at)
        };
        let untouched: BTreeSet<_> = deltas.into_iter().filter(is_untouched).map(|delta| delta.path).collect();
        self.take_in(before, |path| !untouched.contains(path))
    }

    pub(super) fn add_external_edit(&mut self, edit: ExternalEdit) -> Result<()> {
        self.store.log_change(ChangeEvent::EditedExternally { edit: edit.clone() })?;
        self.store.log(WorktreeEvent::EditedExternally { edit })
    }

    fn park_for_branch(&mut self, before: &Snapshot) -> Result<()> {
        if self.store.open_change().is_none() {
            return Ok(());
        }
        let deltas = self.trees.deltas(&before.tree, &self.now.tree)?.into_iter();
        let written: BTreeMap<_, _> =
            deltas.filter(|delta| self.was_written(&delta.path)).map(|delta| (delta.path, delta.new)).collect();
        let tree = self.trees.edit(&before.tree, &written)?;
        self.store.deactivate(ChangeEvent::Parked { tree }, before.branch.clone())
    }

    pub fn resume(&mut self, change: Change) -> Result<()> {
        let loose = self.store.worktree.loose.as_ref().map(|base| self.measure(base)).transpose()?;
        let except = loose.into_iter().flat_map(|loose| loose.paths).collect();
        self.store.activate(change, ChangeEvent::Resumed { tree: self.now.tree.clone(), except })
    }

    fn resume_for_branch(&mut self) -> Result<()> {
        let parked = self.now.branch.as_ref().and_then(|branch| self.store.worktree.parked_on.get(branch));
        match parked.and_then(|name| store::read_change(&self.project, name).ok()).filter(|change| change.is_open()) {
            Some(change) => self.resume(change),
            None => Ok(()),
        }
    }
}
