//! Differences between two snapshots that come from what git can see, and from nobody's edit.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gatewalk_sys::{fs, glob};
use jiff::{SignedDuration, Timestamp};

use super::Workspace;
use crate::work::baseline::ExternalEdit;
use crate::work::change::Change;
use crate::work::trees::{self, Blob, Delta, Snapshot};
use crate::work::worktree::WorktreeEvent;

/// A file system's clock may lag this much behind ours.
const CLOCK_TICK: SignedDuration = SignedDuration::from_millis(20);

/// Takes in the changes that are nobody's whoever was at work, and moves `before` past them.
///
/// Those are litter, files that git has begun or ceased to ignore, and a submodule that was checked out or emptied.
/// A file that is new to the snapshots and was there before is noted, so that it is never removed.
pub fn take_in(work: &mut Workspace, before: &mut Snapshot) -> Result<()> {
    let deltas = work.trees.deltas(&before.tree, &work.now.tree)?;
    if deltas.is_empty() {
        return Ok(());
    }
    let (worktree, ignored) = (&work.store.worktree, work.trees.ignored(before)?);
    let was_written = |path: &str| worktree.announced.write_of(path).is_some();
    let mut named = work.store.open_change().map(Change::writable).unwrap_or_default();
    named.retain(|pattern| pattern != "**");
    let named_litter: Vec<_> = named.iter().filter(|pattern| trees::names_litter(pattern)).cloned().collect();
    let (submodules, moved) = (swapped_submodules(work, &deltas)?, Moved::among(&deltas));
    let (mut nobodys, mut older) = (BTreeMap::new(), Vec::new());
    for Delta { path, old, new } in &deltas {
        let folders = || path.match_indices('/').map(|(at, _)| &path[..=at]);
        let was_ignored = old.is_none() && (ignored.contains(path) || folders().any(|folder| ignored.contains(folder)));
        let is_nobodys = match new {
            _ if glob::covers_any(&submodules, path) => !was_written(path),
            None => is_still_there(work, path),
            Some(_) if was_ignored => {
                !was_written(path) && !worktree.written_lately.contains(path) && !glob::covers_any(&named, path)
            }
            Some(_) => trees::is_litter(path) && !was_written(path) && !glob::covers_any(&named_litter, path),
        };
        if is_nobodys {
            nobodys.insert(path, new);
        } else if was_ignored || (old.is_none() && was_born_earlier(work, path) && !moved.may_be(path, new)) {
            older.push(path.clone());
        }
    }
    if !older.is_empty() {
        work.store.log(WorktreeEvent::FoundOlder { paths: older })?;
    }
    if nobodys.is_empty() {
        return Ok(());
    }
    let after = work.trees.edit(&before.tree, nobodys)?;
    work.add_external_edit(ExternalEdit::whole(&std::mem::replace(&mut before.tree, after.clone()), &after))
}

/// The files that have gone from the snapshot. Undoing the edit brings them back, wherever they were moved to.
struct Moved<'a> {
    names: BTreeSet<&'a str>,
    blobs: BTreeSet<&'a Blob>,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl<'a> Moved<'a> {
    fn among(deltas: &'a [Delta]) -> Self {
        let gone = || deltas.iter().filter(|delta| delta.new.is_none());
        Self { names: gone().map(|it| file_name(&it.path)).collect(), blobs: gone().flat_map(|it| &it.old).collect() }
    }

    fn may_be(&self, path: &str, blob: &Option<Blob>) -> bool {
        self.names.contains(file_name(path)) || blob.iter().any(|blob| self.blobs.contains(blob))
    }
}

/// Whether the file is older than the last snapshot, and so was moved here from somewhere out of sight.
///
/// This decides nothing about whose it is. It only keeps the file from being removed.
fn was_born_earlier(work: &Workspace, path: &str) -> bool {
    let born = work.project.path(path).symlink_metadata().and_then(|file| file.created());
    let born = born.ok().and_then(|born| Timestamp::try_from(born).ok());
    born.zip(work.last_seen_at()).is_some_and(|(born, seen)| seen.duration_since(born) > CLOCK_TICK)
}

fn is_still_there(work: &Workspace, path: &str) -> bool {
    let file = work.project.path(path);
    let Some(folder) = file.parent().filter(|_| file.symlink_metadata().is_ok_and(|it| !it.is_dir())) else {
        return false;
    };
    // The old name may lead through a new symlink, or to a file whose name has changed only in letter case.
    let mut siblings = folder.read_dir().into_iter().flatten().flatten();
    fs::resolve(folder) == folder && siblings.any(|sibling| Some(&*sibling.file_name()) == file.file_name())
}

/// The submodules that one snapshot has as a commit's id, and the other as a folder.
fn swapped_submodules(work: &Workspace, deltas: &[Delta]) -> Result<Vec<String>> {
    let is_commit = |side: &Option<Blob>| side.as_ref().is_some_and(Blob::is_repository);
    let mut swapped = Vec::new();
    for Delta { path, .. } in deltas.iter().filter(|delta| is_commit(&delta.old) != is_commit(&delta.new)) {
        let has_files = deltas.iter().any(|delta| delta.path.strip_prefix(path).is_some_and(|it| it.starts_with('/')));
        let committed = work.head_tree()?.map(|head| work.trees.at(&head, path)).transpose()?.flatten();
        let is_checked_out = work.project.path(path).join(".git").exists();
        let is_emptied = work.project.path(path).read_dir().is_ok_and(|mut files| files.next().is_none());
        swapped.extend((has_files && is_commit(&committed) && (is_checked_out || is_emptied)).then(|| path.clone()));
    }
    Ok(swapped)
}
