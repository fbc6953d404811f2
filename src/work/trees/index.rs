//! Asking git for the status of a checkout, by a copy of its index.
//!
//! Git may bring the copy up to date, so it reads a file that was only touched once. The copy also lacks the flags that
//! tell git not to look at a file.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::git::status::{self, Status};
use gatewalk_sys::git::{Checkout, Git};
use gatewalk_sys::{fs, hash, name};
use itertools::Itertools;
use tempfile::TempDir;

use super::{Trees, info, plain_git};

pub(super) struct IndexCopy<'a> {
    checkout: &'a Checkout,
    file: PathBuf,
    /// Whether git may write to it.
    is_ours: bool,
    _scratch: Option<TempDir>,
}

pub(super) fn is_sparse(checkout: &Checkout) -> bool {
    checkout.git_dir.join("info/sparse-checkout").exists()
}

impl<'a> IndexCopy<'a> {
    /// The copy is made again whenever the person's index has changed.
    pub fn of(trees: &Trees, checkout: &'a Checkout) -> Result<Self> {
        let source = fs::absent_is_none(fs_err::File::open(checkout.git_dir.join("index")))?;
        let stamp = source.as_ref().map(|source| source.metadata()).transpose()?.as_ref().map_or(0, fs::stamp);
        let below = fs::relative(&trees.project.checkout.top, &checkout.top).unwrap_or_default();
        let folder = info(&trees.project).join(format!("index-{}", hash::short(below)));
        let file = folder.join(stamp.to_string());
        if file.exists() || source.is_none() {
            return Ok(Self { checkout, file, is_ours: trees.is_kept && source.is_some(), _scratch: None });
        }
        let scratch = trees.scratch()?;
        let mut copy = Self { checkout, file: scratch.path().join("index"), is_ours: true, _scratch: Some(scratch) };
        source.into_iter().try_for_each(|source| copy_with_time(source, &copy.file))?;
        copy.clear_flags()?;
        if trees.is_kept {
            fs_err::create_dir_all(&folder)?;
            fs_err::rename(&copy.file, &file)?;
            copy.file = file;
            // Another process may be about to read the one before.
            let age = |file: &fs_err::DirEntry| Reverse(file.metadata().ok().as_ref().map(fs::changed_at));
            let older = fs_err::read_dir(folder)?.flatten().sorted_by_cached_key(age).skip(2);
            older.filter(|old| old.path() != copy.file).for_each(|old| drop(std::fs::remove_file(old.path())));
        }
        Ok(copy)
    }

    fn git(&self, args: &[&str]) -> Git {
        let git = plain_git(&self.checkout.top).env("GIT_INDEX_FILE", &self.file);
        git.env("GIT_OPTIONAL_LOCKS", if self.is_ours { "1" } else { "0" }).args(args)
    }

    fn clear_flags(&self) -> Result<()> {
        let entries = self.git(&["ls-files", "-v", "-z"]).fields()?;
        // The tag is `S` for skip-worktree, and a small letter for assume-unchanged.
        for (option, tags) in [("--no-assume-unchanged", ['h', 's']), ("--no-skip-worktree", ['S', 's'])] {
            let flagged = entries.iter().filter_map(|entry| entry.strip_prefix(tags)?.strip_prefix(' '));
            // A sparse checkout sets the flag for the files that it leaves out.
            let is_there = |path: &&str| self.checkout.top.join(name::to_os(path)).symlink_metadata().is_ok();
            let is_whole = !is_sparse(self.checkout);
            let flagged: Vec<_> = flagged.filter(|path| is_whole || is_there(path)).collect();
            if !flagged.is_empty() {
                self.git(&["update-index", option, "-z", "--stdin"]).input_fields(flagged).bytes()?;
            }
        }
        Ok(())
    }

    /// `prefix` is the folder to look at, or empty for the whole checkout.
    pub fn status(&self, prefix: &str) -> Result<Status> {
        let folder = Some(prefix).filter(|prefix| !prefix.is_empty()).map(name::to_os);
        Ok(Status::read(&self.git(&status::ARGUMENTS).args(["--"]).args(folder).bytes()?))
    }

    /// Git reads a modified file in every status if its size is still the same. This has it list the file unread.
    pub fn stop_comparing(&self, path: &str, id_digits: usize) -> Result<()> {
        if self.is_ours {
            let unlike_any = format!("100644,{},{path}", "1".repeat(id_digits));
            let args = ["--cacheinfo", &unlike_any, "--assume-unchanged", "--", path].map(name::to_os);
            // It fails while another process holds the copy, and the next snapshot tries again.
            self.git(&["update-index"]).args(args).output()?;
        }
        Ok(())
    }
}

/// The time of an index tells git which of its entries to doubt.
fn copy_with_time(mut source: fs_err::File, to: &Path) -> Result<()> {
    let mut copy = fs_err::File::create(to)?;
    std::io::copy(source.file_mut(), copy.file_mut())?;
    Ok(copy.set_modified(source.metadata()?.modified()?)?)
}
