//! The two logs of a working tree, replayed and open for new events.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, ignore};

use super::change::{Change, ChangeEvent, Phase, Stage};
use super::journal::{self, Entry};
use super::review::{Reason, Review, ReviewStep};
use super::summary::{self, ChangeSummary, Stamps, Summary};
use super::worktree::{WorktreeEvent, WorktreeState};
use super::{ownership, progress, rewording};
use crate::plans::Documents;

pub struct Store {
    project: Project,
    /// The state's lock. Without it, events are applied in memory only.
    lock: Option<std::fs::File>,
    pub worktree: WorktreeState,
    worktree_end: u64,
    pub change: Option<Change>,
    change_end: u64,
    /// The active change's spec and plan, read once so that every decision is about the same text.
    pub documents: Documents,
    pub digest: String,
    stamps: Stamps,
    pub excludes_file: Option<PathBuf>,
}

pub(super) fn lock(project: &Project) -> Result<std::fs::File> {
    let state = project.path(STATE);
    if !state.join(".gitignore").exists() {
        fs::write_atomic(&state.join(".gitignore"), "*\n")?;
    }
    fs::lock(&state.join("lock"))
}

/// The names of all changes of this working tree, oldest first.
pub fn change_names(project: &Project) -> Result<Vec<String>> {
    let folders = fs::absent_is_none(fs_err::read_dir(project.path(STATE)))?.into_iter().flatten().flatten();
    let logged = folders.filter(|folder| folder.path().join(journal::FILE).is_file());
    let mut names: Vec<_> = logged.map(|folder| folder.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    Ok(names)
}

pub fn read_change(project: &Project, name: &str) -> Result<Change> {
    Ok(read_on(project, Change::named(name), 0)?.0)
}

/// `None` if the log has lost its first line, which no repair brings back.
pub fn read_change_unless_lost(project: &Project, name: &str) -> Result<Option<Change>> {
    let mut change = Change::named(name);
    journal::replay(&project.path(&change.file(journal::FILE)), 0, |entry| change.apply(entry))?;
    Ok((!change.title.is_empty()).then_some(change))
}

/// `change` with its log from `offset` on applied, and where that log ends.
fn read_on(project: &Project, mut change: Change, offset: u64) -> Result<(Change, u64)> {
    let log = change.file(journal::FILE);
    match journal::replay(&project.path(&log), offset, |entry| change.apply(entry))? {
        Some(end @ 1..) if !change.title.is_empty() => Ok((change, end)),
        _ => Err(journal::damaged(format!("{log} is missing or has lost its first line"))),
    }
}

impl Store {
    /// Opens the state for writing, and waits until nobody else has it open.
    pub fn open(project: &Project) -> Result<Self> {
        // The lock would move along with the folder.
        ownership::set_foreign_state_aside(project)?;
        Self::read(project, Some(lock(project)?))
    }

    /// Opens the state without its lock. Nothing is ever written, and new events apply in memory only.
    pub fn read_only(project: &Project) -> Result<Self> {
        Self::read(project, None)
    }

    fn read(project: &Project, lock: Option<std::fs::File>) -> Result<Self> {
        let Summary { worktree, worktree_end, excludes_file, .. } = Summary::catch_up(project)?.0;
        let (documents, digest, stamps) = Default::default();
        let mut store = Self {
            project: project.clone(),
            lock,
            worktree,
            worktree_end,
            change: None,
            change_end: 0,
            documents,
            digest,
            stamps,
            excludes_file,
        };
        store.follow_active()?;
        Ok(store)
    }

    /// Catches up with the active change's log. It reads only what is new, so that a long run stays as fast as a short
    /// one.
    fn follow_active(&mut self) -> Result<()> {
        let known = self.change.take().filter(|change| self.worktree.active.as_ref() == Some(&change.name));
        let Some(name) = &self.worktree.active else { return Ok(()) };
        let (change, offset) = known.map_or((Change::named(name), 0), |change| (change, self.change_end));
        let (change, end) = read_on(&self.project, change, offset)?;
        (self.change, self.change_end) = (Some(change), end);
        if offset > 0 && summary::stamps(&self.project, name)[1..] == self.stamps[1..] {
            Ok(())
        } else {
            self.read_documents()
        }
    }

    /// Runs `wait` with the lock free, so that hooks and other commands go on, and then takes in what they logged.
    pub fn unlocked<T>(&mut self, wait: impl FnOnce() -> T) -> Result<T> {
        self.save()?;
        self.lock = None;
        let result = wait();
        self.lock = Some(lock(&self.project)?);
        Summary { worktree: self.worktree, worktree_end: self.worktree_end, .. } = Summary::catch_up(&self.project)?.0;
        self.follow_active().map(|()| result)
    }

    pub fn read_documents(&mut self) -> Result<()> {
        let Some(change) = &self.change else { return Ok(()) };
        // The stamps are taken first, so that an edit made during the read shows as one.
        self.stamps = summary::stamps(&self.project, &change.name);
        self.documents = Documents::read(&self.project, &change.name, change.form)?;
        self.digest = self.documents.digest();
        self.take_in_rewording()
    }

    /// Lets the work go on after an edit of the documents that needs no approval.
    pub fn take_in_rewording(&mut self) -> Result<()> {
        let Some(change) = self.change.as_ref().filter(|_| self.change_phase() == Phase::Approval) else {
            return Ok(());
        };
        rewording::find(&self.project, change, &self.documents)?.map_or(Ok(()), |event| self.log_change(event))
    }

    pub fn phase(&self) -> Phase {
        if self.worktree.lane.is_some() { Phase::Quick } else { self.change_phase() }
    }

    /// The phase of the active change, even while a quick lane is open.
    pub fn change_phase(&self) -> Phase {
        self.change.as_ref().map_or(Phase::Idle, |change| change.phase(&self.digest))
    }

    pub fn open_change(&self) -> Option<&Change> {
        self.change.as_ref().filter(|change| change.is_open())
    }

    pub fn log(&mut self, event: WorktreeEvent) -> Result<()> {
        let entry = Entry::now(event);
        if self.lock.is_some() {
            self.worktree_end = journal::append(&self.project.path(STATE).join(journal::FILE), &entry)?;
        }
        self.worktree.apply(entry);
        Ok(())
    }

    /// Adds to the active change's log; with no open change there is nothing to add to.
    pub fn log_change(&mut self, event: ChangeEvent) -> Result<()> {
        if self.open_change().is_some() { self.log_even_if_closed(event) } else { Ok(()) }
    }

    pub fn log_even_if_closed(&mut self, event: ChangeEvent) -> Result<()> {
        let Some(change) = &mut self.change else { return Ok(()) };
        let entry = Entry::now(event);
        if self.lock.is_some() {
            let log = self.project.path(&change.file(journal::FILE));
            log.parent().map(fs_err::create_dir_all).transpose()?;
            self.change_end = journal::append(&log, &entry)?;
            if matches!(entry.event, ChangeEvent::Approved | ChangeEvent::Reworded { .. }) {
                rewording::keep_copy(&self.project, change, &self.documents)?;
            }
        }
        change.apply(entry);
        Ok(())
    }

    /// The review of the work in hand. A quick lane lies over any change.
    pub fn review(&self) -> Option<&Review> {
        let of_change = || Some(&self.open_change()?.record().review);
        self.worktree.lane.as_ref().map(|lane| &lane.review).or_else(of_change)
    }

    pub fn log_review(&mut self, step: ReviewStep) -> Result<()> {
        match step {
            _ if self.worktree.lane.is_some() => self.log(WorktreeEvent::LaneReviewed { step }),
            ReviewStep::Requested(request) => self.log_change(ChangeEvent::ReviewRequested { request }),
            ReviewStep::Judged(verdict) => self.log_change(ChangeEvent::Judged { verdict }),
            ReviewStep::Disregarded(why) => self.log_change(ChangeEvent::Disregarded { why }),
        }
    }

    /// Keeps the agent's reason why the work in hand makes a check easier to pass.
    pub fn log_reason_for_weakening(&mut self, reason: Reason) -> Result<()> {
        match self.worktree.lane {
            Some(_) => self.log(WorktreeEvent::LaneExplained { reason }),
            None => self.log_change(ChangeEvent::Explained { reason }),
        }
    }

    /// Makes `change` the active one, beginning with `event`.
    pub fn activate(&mut self, change: Change, event: ChangeEvent) -> Result<()> {
        let (name, log) = (change.name.clone(), change.file(journal::FILE));
        if ownership::is_foreign(&self.project, &log)? {
            let message =
                format!("the state of {name} came through git, so its approval and its evidence count for nothing");
            return Err(Problem::new(message)
                .hint("start a new change with `gatewalk new TITLE`, and copy its plan there")
                .into());
        }
        self.change = Some(change);
        self.log_change(event)?;
        // This notes a new log as ours.
        ownership::is_foreign(&self.project, &log)?;
        self.log(WorktreeEvent::Activated { change: name })?;
        self.read_documents()
    }

    /// Adds to the log of a change that is not the active one.
    pub fn log_aside(&mut self, change: Change, events: impl IntoIterator<Item = ChangeEvent>) -> Result<()> {
        let active = (self.change.replace(change), self.change_end);
        let logged = events.into_iter().try_for_each(|event| self.log_even_if_closed(event));
        let written = logged.and_then(|()| self.write_progress(&Summary::default()));
        (self.change, self.change_end) = active;
        written
    }

    /// Logs `event` and leaves no change active. A return to `branch` resumes the change.
    pub fn deactivate(&mut self, event: ChangeEvent, branch: Option<String>) -> Result<()> {
        let branch = branch.filter(|_| self.open_change().is_some());
        let approved = self.change.as_ref().is_some_and(|change| change.approved.is_some() && change.is_open());
        let shelved = branch.is_none() && matches!(event, ChangeEvent::Parked { .. });
        let files = self.open_change().filter(|_| shelved).map(Change::claimed_files).unwrap_or_default();
        self.log_change(event)?;
        self.log(WorktreeEvent::Deactivated { branch, approved, shelved, files })?;
        self.write_progress(&self.summary())?;
        self.change = None;
        Ok(())
    }

    /// Has the next save ask git again where the person's global ignore file is.
    pub fn forget_excludes_file(&mut self) {
        self.excludes_file = None;
    }

    pub fn summary(&self) -> Summary {
        let change = self.change.as_ref().filter(|change| change.stage != Stage::Dropped).map(|change| {
            let [log, ..] = summary::stamps(&self.project, &change.name);
            ChangeSummary::of(change, self.change_phase(), [log, self.stamps[1], self.stamps[2]])
        });
        Summary::new(self.worktree.clone(), self.worktree_end, change, self.excludes_file.clone())
    }

    /// Brings the summary and `progress.md` up to date with the logs.
    pub fn save(&mut self) -> Result<Summary> {
        if self.lock.is_none() {
            return Ok(self.summary());
        }
        if self.excludes_file.is_none() {
            self.excludes_file = ignore::excludes_file(&self.project.checkout)?;
        }
        let mut summary = self.summary();
        self.write_progress(&summary)?;
        summary.write(&self.project)?;
        Ok(summary)
    }

    fn write_progress(&self, summary: &Summary) -> Result<()> {
        let Some(change) = self.change.as_ref().filter(|_| self.lock.is_some()) else { return Ok(()) };
        progress::write(&self.project, change, self.change_phase(), summary)
    }
}
