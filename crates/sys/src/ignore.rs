//! Whether git ignores a path. Patterns are matched here, because starting git would double a hook's time.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use super::git::{Checkout, Git};
use super::{fs, name};

/// Where the person's global ignore file is, or would be.
pub fn excludes_file(checkout: &Checkout) -> Result<Option<PathBuf>> {
    let configured = Git::at(&checkout.top).args(["config", "--path", "core.excludesFile"]).answer()?;
    let config_home =
        || std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".config")));
    Ok(configured.map(|file| checkout.top.join(file)).or_else(|| Some(config_home()?.join("git/ignore"))))
}

/// For one path. Without `excludes_file`, git is asked where that is.
pub fn is_ignored(checkout: &Checkout, path: &Path, excludes_file: Option<&Path>) -> Result<bool> {
    IgnoreRules::of(checkout, excludes_file)?.ignore(path)
}

/// Answers for any number of paths, and reads each thing once.
pub struct IgnoreRules {
    top: PathBuf,
    search: Search,
    read_folders: HashSet<PathBuf>,
    tracked: Option<BTreeSet<String>>,
}

impl IgnoreRules {
    pub fn of(checkout: &Checkout, excludes_file: Option<&Path>) -> Result<Self> {
        let excludes_file = match excludes_file {
            Some(file) => Some(file.to_owned()),
            None => self::excludes_file(checkout)?,
        };
        let search = Search::from_git_dir(&checkout.common_dir, excludes_file, &mut Vec::new(), Ignore::default())?;
        Ok(Self { top: checkout.top.clone(), search, read_folders: HashSet::new(), tracked: None })
    }

    /// `path` is resolved.
    pub fn ignore(&mut self, path: &Path) -> Result<bool> {
        let Some(relative) = fs::relative(&self.top, path) else { return Ok(false) };
        Ok(self.matches_a_pattern(&relative, path.is_dir())? && !(path.exists() && self.is_tracked(&relative)?))
    }

    /// A file that was added by force is tracked, whatever the patterns say. So is a folder that holds one.
    fn is_tracked(&mut self, path: &str) -> Result<bool> {
        let list = || Git::at(&self.top).args(["ls-files", "-z"]).fields().map(BTreeSet::from_iter);
        let tracked = self.tracked.take().map_or_else(list, Ok)?;
        let tracked = self.tracked.insert(tracked);
        Ok(tracked.contains(path) || tracked.range(format!("{path}/")..format!("{path}0")).next().is_some())
    }

    fn matches_a_pattern(&mut self, relative: &str, is_dir: bool) -> Result<bool> {
        let mut folder = self.top.clone();
        let mut end = 0;
        for part in relative.split('/') {
            let file = folder.join(".gitignore");
            if self.read_folders.insert(folder.clone())
                && let Ok(patterns) = std::fs::read(&file)
            {
                self.search.add_patterns_buffer(&patterns, file, Some(&self.top), Ignore::default())?;
            }
            folder.push(name::to_os(part));
            end += part.len() + usize::from(end > 0);
            // What does not exist yet may be about to be a folder, as in `rm -rf build`.
            let is_dir = end < relative.len() || is_dir || !folder.exists();
            let path = name::to_bytes(&relative[..end]);
            let found = self.search.pattern_matching_relative_path(path[..].into(), Some(is_dir), Case::Sensitive);
            if found.is_some_and(|found| !found.pattern.is_negative()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
