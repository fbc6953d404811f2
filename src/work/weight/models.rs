//! The part of a diff that `gatewalk models` wrote, and that nobody has edited since.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_openapi::{LOCK_FILE, checksum};
use gatewalk_sys::diff::{self, FileDiff, LineKind};
use itertools::Itertools;

use crate::work::trees::{Tree, Trees};

/// `file` leads to the tree `to`.
pub(super) fn is_untouched(trees: &Trees, to: &Tree, file: &FileDiff) -> Result<bool> {
    let lines = |kind| file.lines(kind).map(|line| line.text).join("\n");
    Ok(match (&file.old, &file.new) {
        _ if file.path().rsplit('/').next() == Some(LOCK_FILE) => true,
        _ if !file.path().ends_with(".kt") => false,
        // Whenever the generator changes a file, it changes the checksum.
        _ if !file.changed_lines().any(|line| line.text.starts_with(checksum::HEADER)) => false,
        (None, _) => checksum::is_intact(&lines(LineKind::Added)),
        (_, None) => checksum::is_intact(&lines(LineKind::Removed)),
        (_, Some(path)) => checksum::is_intact(&trees.text(to, path)?),
    })
}

/// A patch as a reviewer reads it.
pub struct ToRead {
    pub patch: String,
    /// The generated models that are left out of it.
    pub models: BTreeSet<String>,
    pub changed_lines: usize,
}

impl ToRead {
    pub fn of(trees: &Trees, to: &Tree, patch: &str) -> Result<Self> {
        let mut kept = Self { patch: String::new(), models: BTreeSet::new(), changed_lines: 0 };
        let starts = patch.match_indices("\ndiff --git ").map(|(at, _)| at + 1);
        for (start, end) in [0].into_iter().chain(starts).chain([patch.len()]).tuple_windows() {
            let Some(file) = diff::read(&patch[start..end]).pop() else { continue };
            if is_untouched(trees, to, &file)? {
                kept.models.insert(file.path().into());
            } else {
                kept.patch += &patch[start..end];
                kept.changed_lines += file.changed_lines().count();
            }
        }
        Ok(kept)
    }
}
