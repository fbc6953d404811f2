//! Deciding whose work it is when the tree differs from how it was last seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::TryLockError;

use anyhow::Result;
use gatewalk_shell::is_trunk;
use gatewalk_sys::glob;
use gatewalk_sys::project::STATE;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::{Workspace, rewind, sight};
use crate::work::attempts::{AttemptState, CALL_LOCK, RUN_LOCK};
use crate::work::baseline::ExternalEdit;
use crate::work::change::{Change, ChangeEvent, Step};
use crate::work::store;
use crate::work::trees::{Delta, Snapshot, Tree};
use crate::work::worktree::{Announced, WorktreeEvent};

/// A conversation whose last command is older than this was cut off, and is not at work beside us.
const AT_WORK_FOR: SignedDuration = SignedDuration::from_mins(10);

fn is_recent(at: &Timestamp) -> bool {
    Timestamp::now().duration_since(*at) < AT_WORK_FOR
}

/// Why a snapshot is taken, which says who can have changed the tree since the last one.
#[derive(Clone, Copy)]
pub enum SnapshotCause<'a> {
    /// The middle of an agent's turn.
    Agent,
    /// A command from a terminal, or from a shell that does not say whose it is.
    Terminal,
    /// A command of the person's, a notification or a reviewer's end, while a turn may be under way or may have been interrupted.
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
        let mut before = self.store.worktree.seen.clone().unwrap_or_else(|| self.now.clone());
        let awaited = self.still_awaited(cause, &before)?;
        if self.now.conflicts.is_some() {
            // A rebase detaches HEAD, and is still work on the same branch.
            self.now.branch.clone_from(&before.branch);
        }
        let has_switched = before.branch != self.now.branch && !self.has_taken_work_along(&before)?;
        if has_switched {
            self.park_for_branch(&before)?;
            self.take_in_switch(&before)?;
        } else {
            let author = self.author(cause);
            if before.tree != self.now.tree {
                tracing::debug!(from = %before.tree, to = %self.now.tree, ?author, "the tree has changed");
            }
            // Between turns all of it joins the baselines anyway.
            if author != Author::Person {
                sight::take_in(self, &mut before)?;
            }
            match author {
                Author::Agent if self.has_met_or_left_conflicts(&before) => self.take_in(&before, |_| false)?,
                Author::Agent => {
                    self.take_in_git_work(&before)?;
                    self.take_in_asked_git_work(&before)?;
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
                    self.take_in(&before, |path| glob::covers_any(&writable, path) && list.as_deref() != Some(path))?;
                }
            }
            if author == Author::Person && before.tree != self.now.tree && self.now.conflicts.is_none() {
                rewind::follow(self, &before.tree)?;
            }
        }
        let worktree = &self.store.worktree;
        if worktree.seen.as_ref() != Some(&self.now) || worktree.announced != awaited {
            self.store.log(WorktreeEvent::SnapshotTaken { snapshot: self.now.clone(), awaited })?;
        }
        if has_switched { self.resume_for_branch() } else { Ok(()) }
    }

    /// Whether the agent, as it was asked to, has put the work in hand on a branch that starts where the work did.
    /// Before a plan is approved there is only its text, and that goes along with the person's own switch too.
    /// A change with no edit yet can begin on any side branch.
    fn has_taken_work_along(&self, before: &Snapshot) -> Result<bool> {
        let worktree = &self.store.worktree;
        let holds_a_change = self.now.branch.as_ref().is_some_and(|branch| worktree.parked_on.contains_key(branch));
        let Some((from, to)) = before.head.as_ref().zip(self.now.head.as_ref()) else { return Ok(false) };
        let is_only_planned = self.store.open_change().is_some_and(|change| change.approved.is_none());
        let is_to_begin_here = || -> Result<bool> {
            let is_aside = worktree.has_run_git() && self.now.branch.as_ref().is_some_and(|branch| !is_trunk(branch));
            let Some(change) = self.store.open_change().filter(|it| is_aside && it.approved.is_some()) else {
                return Ok(false);
            };
            Ok(change.base.measure(&self.trees, &before.tree)?.paths.is_empty())
        };
        Ok((worktree.has_run_git() || is_only_planned)
            && !holds_a_change
            && (from == to
                || is_to_begin_here()?
                || self.trees.incoming(from, to)?.iter().all(|(start, end)| start == end)))
    }

    /// The calls of other conversations that may have yet to land, as one does that waits at a dialog.
    fn still_awaited(&self, cause: SnapshotCause, before: &Snapshot) -> Result<Announced> {
        let worktree = &self.store.worktree;
        let own = match cause {
            SnapshotCause::Prompt(session) | SnapshotCause::Stop(session) => Some(session.to_owned()),
            SnapshotCause::Agent | SnapshotCause::Terminal => self.conversation(),
            SnapshotCause::PersonCommand => None,
            SnapshotCause::NoAgent | SnapshotCause::Resuming => return Ok(Announced::default()),
        };
        let is_at_work = |session: &String| {
            own.as_ref() != Some(session) && worktree.turn(session).is_some_and(|turn| turn.base.is_some())
        };
        let Announced { mut writes, repeated, mut commands } = worktree.announced.clone();
        // In `gatewalk quick WHY && EDIT` this snapshot comes before the edit that the same call has announced.
        let is_idle = worktree.lane.is_none() && self.store.open_change().is_none();
        let is_too_early = matches!(cause, SnapshotCause::Agent | SnapshotCause::Terminal)
            && (is_idle || before.tree == self.now.tree);
        let is_to_come = |session: &String| is_too_early && own.as_ref() == Some(session);
        writes.retain(|_, session| is_at_work(session) || is_to_come(session));
        commands.retain(|session, at| {
            (own.is_some() && is_at_work(session) && is_recent(at)) || (worktree.ran_script && is_to_come(session))
        });
        let changed = if writes.is_empty() { Vec::new() } else { self.trees.changed(&before.tree, &self.now.tree)? };
        let landed: BTreeSet<_> = changed.iter().filter_map(|path| worktree.announced.write_of(path)).collect();
        writes.retain(|path, _| !landed.contains(path.as_str()) || repeated.contains(path));
        Ok(Announced { writes, commands, ..Announced::default() })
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
        let commands = &worktree.announced.commands;
        let was_attempted = self.step().is_ok_and(|step| step.attempts.count > 0);
        // A run was killed in an attempt, and no snapshot has been taken since.
        let is_unseen =
            |step: &Step| step.attempts.state == AttemptState::Working && step.attempts.began_at > worktree.seen_at;
        let under_way = || worktree.turns.iter().filter(|turn| turn.base.is_some());
        let others_at_work = |own: &str| {
            under_way().any(|turn| turn.session != own && commands.get(&turn.session).is_some_and(is_recent))
        };
        match cause {
            SnapshotCause::Agent => Author::Agent,
            SnapshotCause::NoAgent => Author::Person,
            SnapshotCause::Resuming if was_attempted || worktree.turns.is_empty() || !commands.is_empty() => {
                Author::Either
            }
            SnapshotCause::Resuming => Author::Person,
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
            _ if !commands.is_empty() || self.step().is_ok_and(is_unseen) => Author::Either,
            _ => Author::Person,
        }
    }

    pub(super) fn is_held(&self, lock: &str) -> bool {
        let lock = std::fs::File::open(self.project.path(STATE).join(lock));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn was_written(&self, path: &str) -> bool {
        self.store.worktree.announced.write_of(path).is_some()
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

    /// Of a file that the agent has written since a switch, what differs between the two branches is not its work.
    fn take_in_switch(&mut self, before: &Snapshot) -> Result<()> {
        self.take_in(before, |_| false)?;
        let Some((from, to)) = before.head.as_ref().zip(self.now.head.as_ref()) else { return Ok(()) };
        let [from, to] = [self.trees.project_tree(from)?, self.trees.project_tree(to)?];
        let (written, except): (BTreeSet<_>, _) =
            self.trees.changed(&from, &to)?.into_iter().partition(|path| self.was_written(path));
        if written.is_empty() {
            return Ok(());
        }
        [&from, &to].into_iter().try_for_each(|tree| self.trees.copy_commit(tree))?;
        self.add_external_edit(ExternalEdit { from, to, except })
    }

    /// Whether git has stopped at a new conflict or was told to give up, so that all that differs is its doing.
    fn has_met_or_left_conflicts(&self, before: &Snapshot) -> bool {
        let head_moved = before.head != self.now.head;
        let was_aborted = before.conflicts.is_some() && self.now.conflicts.is_none() && !head_moved;
        was_aborted || (self.now.conflicts.is_some() && (before.conflicts.is_none() || head_moved))
    }

    /// Within a turn, only what a merge or a pull did is not the agent's.
    fn take_in_git_work(&mut self, before: &Snapshot) -> Result<()> {
        let head_moved = before.head != self.now.head;
        if let Some(conflicts) = &before.conflicts {
            // A file that was resolved and staged is still one that was in conflict.
            if let Some(still) = &mut self.now.conflicts {
                *still = conflicts.iter().chain(&*still).cloned().unique().collect_vec();
            }
            self.take_in(before, |path| !conflicts.iter().any(|conflicted| conflicted == path))?;
        }
        if let (true, Some(from), Some(to)) = (before.tree != self.now.tree, &before.head, self.now.head.clone()) {
            let mut incoming = if head_moved { self.trees.incoming(from, &to)? } else { Vec::new() };
            for commit in self.store.worktree.turns.iter().flat_map(|turn| &turn.squashed) {
                incoming.extend(self.trees.fork_point(&to, commit)?.map(|start| (start, commit.clone())));
            }
            for (from, to) in incoming {
                let [from, to] = [self.trees.project_tree(&from)?, self.trees.project_tree(&to)?];
                let except = self.not_on_disk(before, &from, &to)?;
                [&from, &to].into_iter().try_for_each(|tree| self.trees.copy_commit(tree))?;
                self.add_external_edit(ExternalEdit { from, to, except })?;
            }
        }
        Ok(())
    }

    /// The files that differ between two commits, and that did not follow when HEAD moved, as in a soft reset.
    fn not_on_disk(&self, before: &Snapshot, from: &Tree, to: &Tree) -> Result<BTreeSet<String>> {
        let on_disk = self.trees.deltas(&before.tree, &self.now.tree)?;
        let mut left = BTreeSet::new();
        for Delta { path, old, new } in self.trees.deltas(from, to)? {
            let has_followed = match on_disk.binary_search_by(|delta| delta.path.cmp(&path)).map(|at| &on_disk[at].new)
            {
                Err(_) => false,
                Ok(now) if *now == new => true,
                // The agent has edited it besides. If the move's own lines are all in the file, a merge adds nothing.
                Ok(Some(now)) if let (Some(old), Some(new)) = (&old, &new) => {
                    self.trees.merge(now, old, new)?.is_none_or(|merged| merged.id == now.id)
                }
                Ok(now) => now.is_some() == new.is_some(),
            };
            left.extend((!has_followed).then_some(path));
        }
        Ok(left)
    }

    /// What a switch, a stash, a reset or a commit's hook does to the files is no edit, if the person asked for it.
    ///
    /// Beside a script that is known only of the files which went back to their committed state. Within a change the
    /// work has to stay in sight of its reviewer, so only what a commit has rewritten counts.
    fn take_in_asked_git_work(&mut self, before: &Snapshot) -> Result<()> {
        let worktree = &self.store.worktree;
        if !worktree.has_run_git() || before.tree == self.now.tree {
            return Ok(());
        }
        let ran_only_git = !worktree.ran_script && !worktree.announced.commands.is_empty();
        let has_committed = || match before.head.as_ref().zip(self.now.head.as_ref()) {
            Some((from, to)) if from != to => self.trees.incoming(from, to).map(|moves| moves.is_empty()),
            _ => Ok(false),
        };
        let head = match self.store.open_change() {
            None if ran_only_git => return self.take_in(before, |_| false),
            None => &before.head,
            Some(_) if ran_only_git && has_committed()? => &self.now.head,
            Some(_) => &None,
        };
        let Some(head) = head else { return Ok(()) };
        let uncommitted = BTreeSet::from_iter(self.trees.changed(&self.trees.project_tree(head)?, &self.now.tree)?);
        self.take_in(before, |path| uncommitted.contains(path))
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
