//! One atomic change to one file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::project::SAVED;
use serde::Serialize;

use super::record;

#[derive(Clone, Debug)]
pub struct Step {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Action {
    Create,
    Change,
    Remove,
}

impl Step {
    /// The step that leaves `after` at `path`, unless that is there already.
    pub fn to(path: PathBuf, after: Option<Vec<u8>>) -> Result<Option<Self>> {
        let before = record::read(&path)?;
        Ok((before != after).then_some(Self { path, before, after }))
    }

    pub fn action(&self) -> Action {
        match (&self.before, &self.after) {
            (_, None) => Action::Remove,
            (None, _) => Action::Create,
            _ => Action::Change,
        }
    }

    /// Whether it keeps the person's version of a file that another step replaces.
    pub fn is_saved_copy(&self) -> bool {
        self.after.is_some() && self.path.ancestors().any(|folder| folder.ends_with(SAVED))
    }

    /// Whether the file is still as it was when the step was planned.
    pub fn is_current(&self) -> Result<bool> {
        Ok(record::read(&self.path)? == self.before)
    }

    /// Takes the step, unless a host or an editor has written the file since it was planned.
    pub fn run(&self) -> Result<()> {
        let found = record::read(&self.path)?;
        if found != self.before && found != self.after {
            let message = format!("{} changed while Gatewalk was at work, and was left as it is", self.path.display());
            return Err(Problem::new(message).hint("run the command again").into());
        }
        match &self.after {
            Some(bytes) => fs::write_atomic(&self.path, bytes),
            None => Ok(fs::absent_is_none(fs_err::remove_file(&self.path)).map(drop)?),
        }
    }

    /// A unified diff, with the file called `name`.
    pub fn diff(&self, name: &str) -> String {
        let side = |bytes: &Option<Vec<u8>>| match bytes {
            Some(bytes) => (name, fs::decode(bytes)),
            None => ("/dev/null", String::new()),
        };
        let ((old_name, old), (new_name, new)) = (side(&self.before), side(&self.after));
        similar::TextDiff::from_lines(&old, &new).unified_diff().header(old_name, new_name).to_string()
    }
}

/// Where a write to `path` really lands, even through a link whose target is yet to be made.
pub fn landing(path: &Path) -> Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = fs::resolve(path);
    for _ in 0..MAX_LINKS {
        let mut missing = path.ancestors().take_while(|part| !part.exists());
        let Some((link, target)) = missing.find_map(|part| Some((part, part.read_link().ok()?))) else {
            return Ok(path);
        };
        path = fs::resolve(&link.with_file_name("").join(target).join(path.strip_prefix(link)?));
    }
    None.with_context(|| format!("{} is a loop of symbolic links", path.display()))
}

/// [`landing`] for many paths, which looks at each folder on their way once.
#[derive(Default)]
pub struct Landings(HashMap<PathBuf, PathBuf>);

impl Landings {
    pub fn of(&mut self, path: &Path) -> Result<PathBuf> {
        if let Some(known) = self.0.get(path) {
            return Ok(known.clone());
        }
        let below_top = path.parent().filter(|parent| parent.is_absolute()).zip(path.file_name());
        let Some((parent, name)) = below_top else { return landing(path) };
        let place = self.of(parent)?.join(name);
        // Where letter case does not count, only the system knows how a folder's name is spelt.
        let may_lead_elsewhere =
            |found: std::fs::Metadata| found.is_symlink() || (found.is_dir() && !cfg!(target_os = "linux"));
        let place = if place.symlink_metadata().is_ok_and(may_lead_elsewhere) { landing(&place)? } else { place };
        self.0.insert(path.into(), place.clone());
        Ok(place)
    }
}

pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".gatewalk-tmp"))
}

/// Removes the drafts that a killed run left in `folder`.
pub fn sweep(folder: &Path) -> Result<()> {
    for entry in fs::absent_is_none(fs_err::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        if is_draft(&entry.path()) && entry.file_type()?.is_file() {
            fs::absent_is_none(fs_err::remove_file(entry.path()))?;
        }
    }
    Ok(())
}

/// Every file and link below `folder`, which may be absent. No link is followed, even if `folder` is one.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).follow_root_links(false).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}
