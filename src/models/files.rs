//! What has to happen to each generated file, and whether someone's edit would be lost by it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_openapi::{LOCK_FILE, Lock, checksum};
use gatewalk_shell::{Draft, Effect};
use gatewalk_sys::{fs, threads};
use itertools::Itertools;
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
    is_lock: bool,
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

pub fn steps<'a>(
    root: &Path,
    out: &Path,
    wanted: BTreeMap<String, String>,
    before: impl Iterator<Item = &'a String>,
) -> Result<Vec<FileStep>> {
    let stale: Vec<_> = before.filter(|path| !wanted.contains_key(*path)).map(|path| (path.clone(), None)).collect();
    let all: Vec<_> = stale.into_iter().chain(wanted.into_iter().map(|(path, code)| (path, Some(code)))).collect();
    let found = threads::map_many(&all, &|(path, _)| fs::read_text(&out.join(path)));
    let (mut steps, folder) = (Vec::new(), fs::relative(root, out).unwrap_or_else(|| out.display().to_string()));
    for ((path, new), old) in all.into_iter().zip(found) {
        let old = old?;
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
        let (file, old, new) = (out.join(&path), old.unwrap_or_default(), new.unwrap_or_default());
        let path = if folder.is_empty() { path } else { format!("{folder}/{path}") };
        steps.push(FileStep { path, action, is_edited, is_lock: false, file, old, new });
    }
    Ok(steps)
}

/// Removals come first, since a new name may differ from an old one in letter case alone. The lock comes last, so that
/// a run which is cut short is done again.
pub fn apply(steps: &[FileStep]) -> Result<()> {
    let (lock, code): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.is_lock);
    let (removals, writes): (Vec<_>, Vec<_>) = code.into_iter().partition(|step| step.action == Action::Remove);
    removals.into_iter().try_for_each(FileStep::apply)?;
    let folders = steps.iter().filter(|step| step.action == Action::Create).filter_map(|step| step.file.parent());
    folders.dedup().try_for_each(fs_err::create_dir_all)?;
    threads::map_many(&writes, &|step| step.apply()).into_iter().collect::<Result<()>>()?;
    lock.into_iter().try_for_each(FileStep::apply)
}

impl FileStep {
    pub fn of_lock(root: &Path, out: &Path, lock: &Lock, before: &Lock) -> Result<Self> {
        let action = match (&before.descriptions[..], &lock.descriptions[..]) {
            (_, []) => Action::Remove,
            ([], _) => Action::Create,
            _ => Action::Update,
        };
        let file = out.join(LOCK_FILE);
        Ok(Self {
            path: shown(root, &file),
            action,
            is_edited: false,
            is_lock: true,
            file,
            old: String::new(),
            new: lock.text()?,
        })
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

    fn apply(&self) -> Result<()> {
        match self.action {
            Action::Keep => Ok(()),
            Action::Remove => Ok(fs_err::remove_file(&self.file)?),
            // There may be thousands, and a new file has no old content that a temporary one would protect.
            Action::Create if !self.is_lock => {
                Ok(fs_err::File::create_new(&self.file)?.write_all(self.new.as_bytes())?)
            }
            Action::Create | Action::Update => fs::write_atomic(&self.file, &self.new),
        }
    }
}
