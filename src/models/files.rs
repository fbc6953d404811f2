//! What has to happen to each generated file, and whether someone's edit would be lost by it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_openapi::{LOCK_FILE, Lock, checksum};
use gatewalk_shell::{Draft, Effect};
use gatewalk_sys::fs;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Remove,
    /// Someone has edited the file, and the description says nothing new about it.
    Keep,
}

#[derive(Serialize)]
pub struct FileStep {
    /// From the project's root.
    pub path: String,
    pub action: Action,
    pub is_edited: bool,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    old: String,
    #[serde(skip)]
    new: String,
}

pub fn shown(root: &Path, file: &Path) -> String {
    fs::relative(root, file).filter(|path| !path.is_empty()).unwrap_or_else(|| file.display().to_string())
}

/// Removals come first, since a new name may differ from an old one in letter case alone.
pub fn steps<'a>(
    root: &Path,
    out: &Path,
    wanted: BTreeMap<String, String>,
    before: impl Iterator<Item = &'a String>,
) -> Result<Vec<FileStep>> {
    let stale: Vec<_> = before.filter(|path| !wanted.contains_key(*path)).map(|path| (path.clone(), None)).collect();
    let mut steps = Vec::new();
    for (path, new) in stale.into_iter().chain(wanted.into_iter().map(|(path, code)| (path, Some(code)))) {
        let file = out.join(path);
        let old = fs::read_text(&file)?;
        if old == new {
            continue;
        }
        let is_edited = old.as_deref().is_some_and(|old| !checksum::is_intact(old));
        let action = match (&old, &new) {
            (None, _) => Action::Create,
            (_, None) => Action::Remove,
            (Some(old), Some(new)) if checksum::stated(old) != checksum::stated(new) => Action::Update,
            _ if is_edited => Action::Keep,
            _ => continue,
        };
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        steps.push(FileStep { path: shown(root, &file), action, is_edited, file, old, new });
    }
    Ok(steps)
}

impl FileStep {
    pub fn of_lock(root: &Path, out: &Path, lock: &Lock, before: &Lock) -> Result<Self> {
        let action = match (&before.descriptions[..], &lock.descriptions[..]) {
            (_, []) => Action::Remove,
            ([], _) => Action::Create,
            _ => Action::Update,
        };
        let file = out.join(LOCK_FILE);
        Ok(Self { path: shown(root, &file), action, is_edited: false, file, old: String::new(), new: lock.text()? })
    }

    pub fn loses_an_edit(&self) -> bool {
        self.is_edited && self.action != Action::Keep
    }

    pub fn diff(&self) -> String {
        let diff = similar::TextDiff::from_lines(&self.old, &self.new);
        diff.unified_diff().header(&self.path, "generated").to_string()
    }

    /// The same as an agent's edit, for the gates.
    pub fn effect(&self) -> Option<Effect> {
        match self.action {
            Action::Keep => None,
            Action::Remove => Some(Effect::Remove(self.file.clone())),
            Action::Create | Action::Update => {
                Some(Effect::Write(self.file.clone(), Some(Draft::Whole(self.new.clone()))))
            }
        }
    }

    pub fn apply(&self) -> Result<()> {
        match self.action {
            Action::Keep => Ok(()),
            Action::Remove => Ok(fs_err::remove_file(&self.file)?),
            Action::Create | Action::Update => fs::write_atomic(&self.file, &self.new),
        }
    }
}
