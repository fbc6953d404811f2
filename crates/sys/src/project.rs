//! Finding a project, and where its files lie.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::error::Problem;
use crate::git::{Checkout, Git};
use crate::{fs, name};

pub const DIR: &str = ".gatewalk";
pub const CONFIG: &str = ".gatewalk/config.toml";
pub const MEMORY: &str = ".gatewalk/memory";
pub const RULES: &str = ".gatewalk/rules";
/// Where a file of the person's goes instead of being overwritten or removed.
pub const SAVED: &str = ".gatewalk/saved";
pub const STATE: &str = ".gatewalk/state";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// The project's folder, with symlinks resolved.
    pub root: PathBuf,
    /// Where the install lies: `root`, or the same place in the main checkout for a linked worktree.
    pub installed_root: PathBuf,
    pub checkout: Checkout,
}

impl Project {
    /// The nearest project at or above `path`, within its worktree. `path` need not exist.
    pub fn around(path: &Path) -> Option<Self> {
        let path = fs::resolve(path);
        let checkout = Checkout::around(&path)?;
        let (root, installed_root) =
            path.ancestors().take_while(|dir| dir.starts_with(&checkout.top)).find_map(|dir| {
                let twin =
                    checkout.main_top().zip(dir.strip_prefix(&checkout.top).ok()).map(|(top, below)| top.join(below));
                let installed = [Some(dir.to_owned()), twin].into_iter().flatten().find(|root| is_project(root))?;
                Some((dir.to_owned(), fs::normalize(&installed)))
            })?;
        Some(Self { root, installed_root, checkout })
    }

    pub fn require(dir: &Path) -> Result<Self> {
        Self::around(dir).ok_or_else(|| {
            Problem::new(format!("Gatewalk is not installed in {}", dir.display()))
                .hint("run `gatewalk init` in the repository")
                .into()
        })
    }

    /// A project-relative path as an absolute one.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(name::to_os(relative))
    }

    /// A resolved path as a project-relative one, if it lies inside.
    pub fn relative(&self, path: &Path) -> Option<String> {
        fs::relative(&self.root, path)
    }

    /// During a merge, rebase or cherry-pick: the project's files that are in conflict.
    pub fn conflicts(&self) -> Result<Option<Vec<String>>> {
        if !self.checkout.is_merging() {
            return Ok(None);
        }
        let stages = Git::at(&self.root).args(["ls-files", "-z", "--unmerged"]).fields()?;
        let mut paths: Vec<String> = stages.iter().filter_map(|stage| Some(stage.split_once('\t')?.1.into())).collect();
        paths.dedup();
        Ok(Some(paths))
    }
}

/// Whether `root` holds a project. Gatewalk's own folder in the person's home has a `config.toml` too, and is told
/// apart by its `bin`.
fn is_project(root: &Path) -> bool {
    root.join(CONFIG).is_file() && !root.join(DIR).join("bin").exists()
}
