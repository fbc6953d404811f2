//! Carrying out a plan so that a run killed at any point loses nothing, and the next one converges.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::fs;

use super::plan::InstallPlan;
use super::record::{self, Record};
use super::step::{self, Step};

/// One write. Each is atomic, and the disk is in a state that the record covers between any two.
pub enum Operation<'a> {
    Record(&'a Record),
    File(&'a Step),
    /// Marks the scripts, clears away drafts and emptied folders, then stores the final record.
    Finish,
}

impl InstallPlan {
    /// Whether the disk and the record are as wanted already.
    pub fn is_settled(&self) -> Result<bool> {
        Ok(self.steps.is_empty() && self.scripts.is_empty() && self.done.bytes()? == self.stored)
    }

    /// Whether nothing that the plan rests on has changed since it was made.
    pub fn is_current(&self) -> Result<bool> {
        let record = record::read(&self.store.file)? == self.stored;
        self.steps.iter().try_fold(record, |current, step| Ok(current && step.is_current()?))
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation<'_>> {
        let files = self.steps.iter().map(Operation::File);
        [Operation::Record(&self.ahead)].into_iter().chain(files).chain([Operation::Finish])
    }

    /// The caller holds the machine's lock.
    pub fn apply(&self) -> Result<()> {
        if self.is_settled()? {
            return Ok(());
        }
        self.operations().try_for_each(|operation| self.perform(&operation))
    }

    pub fn perform(&self, operation: &Operation) -> Result<()> {
        match operation {
            Operation::Record(record) => self.store(record),
            Operation::File(step) => step.run(),
            Operation::Finish => self.finish(),
        }
    }

    fn finish(&self) -> Result<()> {
        self.scripts.iter().filter(|script| script.exists()).try_for_each(|script| fs::make_executable(script))?;
        let installs = self.ahead.installs.values();
        let keys = installs.flat_map(|install| install.files.keys().chain(install.edits.keys()));
        let files = keys.map(|key| self.store.path(key)).chain(self.steps.iter().map(|step| step.path.clone()));
        let made: BTreeSet<PathBuf> = self.ahead.folders.iter().map(|key| self.store.path(key)).collect();
        let beside = files.chain([self.store.file.clone()]).filter_map(|file| file.parent().map(Path::to_owned));
        beside.chain(made.clone()).collect::<BTreeSet<_>>().iter().try_for_each(|folder| step::sweep(folder))?;

        let mut done = self.done.clone();
        // The deepest go first. A folder that still holds something cannot be removed, and stays on the record.
        for folder in made.iter().rev() {
            if std::fs::remove_dir(folder).is_ok() || !folder.exists() {
                done.folders.remove(&self.store.key(folder));
            }
        }
        self.store(&done)
    }

    fn store(&self, record: &Record) -> Result<()> {
        let (file, after) = (&self.store.file, record.bytes()?);
        let folder = file.parent().unwrap_or(file);
        if after.is_some() {
            // The record holds copies of settings files, and those may hold secrets.
            fs::make_private(folder)?;
        }
        Step::to(file.clone(), after)?.iter().try_for_each(Step::run)?;
        // This succeeds only once the record is gone.
        let _ = std::fs::remove_dir(folder);
        Ok(())
    }
}
