//! Whether git ignores a path. Patterns are matched here, because starting git would double a hook's time.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use super::fs;
use super::git::{Checkout, Git};

/// Where the person's global ignore file is, or would be.
pub fn excludes_file(checkout: &Checkout) -> Result<Option<PathBuf>> {
    let configured = Git::at(&checkout.top).args(["config", "--path", "core.excludesFile"]).answer()?;
    let config_home =
        || std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".config")));
    Ok(configured.map(|file| checkout.top.join(file)).or_else(|| Some(config_home()?.join("git/ignore"))))
}

/// `path` is resolved and lies in `checkout`. Without `excludes_file`, git is asked where that is.
pub fn is_ignored(checkout: &Checkout, path: &Path, excludes_file: Option<&Path>) -> Result<bool> {
    let Some(relative) = fs::relative(&checkout.top, path) else { return Ok(false) };
    let excludes_file = match excludes_file {
        Some(file) => Some(file.to_owned()),
        None => self::excludes_file(checkout)?,
    };
    if !matches_a_pattern(checkout, &relative, path.is_dir(), excludes_file)? {
        return Ok(false);
    }
    // A file that was added by force is tracked, whatever the patterns say.
    let tracked = || Git::at(&checkout.top).args(["--literal-pathspecs", "ls-files", "-z", "--", &relative]).bytes();
    Ok(!path.exists() || tracked()?.is_empty())
}

fn matches_a_pattern(
    checkout: &Checkout,
    relative: &str,
    is_dir: bool,
    excludes_file: Option<PathBuf>,
) -> Result<bool> {
    let mut search = Search::from_git_dir(&checkout.common_dir, excludes_file, &mut Vec::new(), Ignore::default())?;
    let mut folder = checkout.top.clone();
    let mut end = 0;
    for name in relative.split('/') {
        let file = folder.join(".gitignore");
        if let Ok(patterns) = std::fs::read(&file) {
            search.add_patterns_buffer(&patterns, file, Some(&checkout.top), Ignore::default())?;
        }
        folder.push(name);
        end += name.len() + usize::from(end > 0);
        // What does not exist yet may be about to be a folder, as in `rm -rf build`.
        let is_dir = end < relative.len() || is_dir || !folder.exists();
        let found = search.pattern_matching_relative_path(relative[..end].into(), Some(is_dir), Case::Sensitive);
        if found.is_some_and(|found| !found.pattern.is_negative()) {
            return Ok(true);
        }
    }
    Ok(false)
}
