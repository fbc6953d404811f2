//! What should be on disk for one folder, whatever is there now.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::record::Choices;
use super::step::Step;
use crate::hosts::files::FileEdits;

#[derive(Clone, Debug, Default)]
pub struct Wanted {
    pub root: PathBuf,
    /// `false` takes the install out of the record, once its files and edits are gone.
    pub installed: bool,
    pub choices: Choices,
    /// It was installed before, but the record is lost: whatever looks like Gatewalk's is taken to be.
    pub recovering: bool,
    pub files: Vec<Owned>,
    /// The paths of those that are known to be on disk as wanted.
    pub in_place: BTreeSet<String>,
    pub settings: Vec<FileEdits>,
    /// Changes to files that the record does not follow, such as the config and the lock.
    pub steps: Vec<Step>,
    /// The checkout that the folder lies in, if any.
    pub git: Option<InGit>,
}

/// A file that is wholly Gatewalk's.
#[derive(Clone, Debug)]
pub struct Owned {
    /// From the root, with `/` between its parts.
    pub path: String,
    pub bytes: Vec<u8>,
    pub if_edited: IfEdited,
    pub is_executable: bool,
}

impl Owned {
    pub fn new(path: String, bytes: Vec<u8>, if_edited: IfEdited) -> Self {
        Self { path, bytes, if_edited, is_executable: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfEdited {
    Keep,
    /// The file must be as wanted, so the person's version moves to [`gatewalk_sys::project::SAVED`].
    SetAside,
}

#[derive(Clone, Debug)]
pub struct InGit {
    pub top: PathBuf,
    pub exclude_file: PathBuf,
    /// What to hide from `git status` besides the files that Gatewalk makes for the hosts, from the root.
    pub hidden: Vec<&'static str>,
    /// Whether the person agrees to changes in tracked files.
    pub may_change_tracked: bool,
}
