//! Which files git tracks. Git is started only when a file is about to change, and then once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::git::{Checkout, Git};

use super::wanted::Wanted;

pub struct Tracked<'a> {
    wanted: &'a Wanted,
    /// By the folder that was listed.
    listed: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

impl<'a> Tracked<'a> {
    pub fn new(wanted: &'a Wanted) -> Self {
        Self { wanted, listed: BTreeMap::new() }
    }

    /// Whether a write to `asked`, which lands at `path`, changes a tracked file or leaves by a tracked link.
    pub fn has(&mut self, path: &Path, asked: &Path) -> Result<bool> {
        let Some(git) = &self.wanted.git else { return Ok(false) };
        if path == asked || path.starts_with(&git.top) {
            return self.lists(path);
        }
        // A link that came with the repository must not steer writes into the person's home unasked.
        let mut links = asked.ancestors().filter(|part| part.is_symlink());
        links.try_fold(false, |found, link| Ok(found || self.lists(link)?))
    }

    fn lists(&mut self, path: &Path) -> Result<bool> {
        let root = &self.wanted.root;
        let (folder, pathspec) = match path.strip_prefix(root) {
            Ok(below) if below.to_string_lossy().starts_with('.') => (root.as_path(), ".*"),
            _ => (path.parent().unwrap_or(path), "*"),
        };
        if !folder.is_dir() || Checkout::around(folder).is_none() {
            return Ok(false);
        }
        let key = folder.join(pathspec);
        if !self.listed.contains_key(&key) {
            self.listed.insert(key.clone(), list(folder, pathspec)?);
        }
        Ok(self.listed[&key].contains(path))
    }
}

/// The tracked files below `folder` that match `pathspec`.
pub fn list(folder: &Path, pathspec: &str) -> Result<BTreeSet<PathBuf>> {
    let names = Git::at(folder).args(["ls-files", "-z", "--", pathspec]).fields()?;
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

/// Those of `files` that `git status` lists. A `!` pattern in a `.gitignore` outranks the exclude file.
pub fn visible(top: &Path, files: &[&Path]) -> Result<Vec<PathBuf>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let git = Git::at(top).args(["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--"]);
    Ok(git.args(files).fields()?.iter().map(|name| top.join(name)).collect())
}
