//! Taking a snapshot. A file is read only if its stamp differs from the one that it had when it was last read.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use gatewalk_sys::git::Checkout;
use gatewalk_sys::git::objects::Kind;
use gatewalk_sys::git::status::Tracked;
use gatewalk_sys::project::DIR;
use gatewalk_sys::{fs, glob, name, threads};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::index::{self, IndexCopy};
use super::reading::Unread;
use super::{Blob, Snapshot, Tree, Trees, info, litter};

const FILE: &str = "files.json";
/// From this size on, it pays to keep git from comparing a modified file again and again.
const SLOW_TO_COMPARE_BYTES: u64 = 1 << 20;
/// A long series of snapshots saves what it knows at most this often.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// What the latest snapshot has found. It is a cache.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Known {
    /// By each checkout's folder within the project, which is empty or ends in a slash.
    checkouts: BTreeMap<String, Scan>,
    /// Patterns for files that look like litter, and are somebody's work all the same.
    wanted: BTreeSet<String>,
    #[serde(skip)]
    is_unsaved: bool,
    #[serde(skip)]
    saved_at: Option<Instant>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Scan {
    head: Option<String>,
    /// The tree of `head`.
    committed: Tree,
    /// The files that may differ from `committed`.
    files: BTreeMap<String, File>,
    tree: Tree,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct File {
    /// There is none if the file was written so lately that a further write could leave its stamp as it is.
    pub stamp: Option<u64>,
    pub blob: Option<Blob>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_large: bool,
}

/// The part of one checkout that lies in the project.
pub(super) struct Part<'a> {
    pub checkout: &'a Checkout,
    /// Where it lies within the checkout, and within the project. Each is empty or ends in a slash.
    pub prefix: &'a str,
    pub folder: String,
}

impl Part<'_> {
    /// A path of git's, which counts from the top of the checkout, as one within this part.
    fn inside<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.strip_prefix(self.prefix).filter(|path| path.split('/').next() != Some(DIR))
    }
}

fn blob((mode, id): (String, String)) -> Blob {
    Blob { mode, id }
}

impl Drop for Trees {
    fn drop(&mut self) {
        if self.is_kept && self.known_if_loaded().as_ref().is_some_and(|known| known.is_unsaved) {
            // Without it, some files are only read again.
            let _ = self.save_known();
        }
    }
}

impl Trees {
    fn known<T>(&self, act: impl FnOnce(&mut Known) -> T) -> T {
        let load = || serde_json::from_slice(&std::fs::read(info(&self.project).join(FILE)).ok()?).ok();
        act(self.known_if_loaded().get_or_insert_with(|| load().unwrap_or_default()))
    }

    fn known_if_loaded(&self) -> MutexGuard<'_, Option<Known>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn known_beside(&self) -> Known {
        self.known(|known| Known { wanted: known.wanted.clone(), ..Known::default() })
    }

    /// Has the next snapshot read every file again, and write every note.
    pub(super) fn forget_files(&self) {
        self.known(|known| {
            for scan in known.checkouts.values_mut() {
                scan.files.retain(|_, file| file.is_large);
                *scan = Scan { files: std::mem::take(&mut scan.files), ..Scan::default() };
            }
        });
    }

    pub(super) fn save_known(&self) -> Result<()> {
        self.known(|known| {
            (known.is_unsaved, known.saved_at) = (false, Some(Instant::now()));
            fs::write_atomic(&info(&self.project).join(FILE), serde_json::to_vec(known)?)
        })
    }

    /// The trees that the next snapshot starts from.
    pub(super) fn known_trees(&self) -> Vec<Tree> {
        self.known(|known| known.checkouts.values().flat_map(|it| [it.committed.clone(), it.tree.clone()]).collect())
    }

    /// Each submodule's folder, with its tree as committed.
    pub(super) fn committed_submodules(&self) -> BTreeMap<String, Option<Blob>> {
        let entry = |(folder, scan): (&String, &Scan)| {
            Some((folder.strip_suffix('/')?.to_owned(), Some(scan.committed.as_folder())))
        };
        self.known(|known| known.checkouts.iter().filter_map(entry).collect())
    }

    /// The large files of the latest snapshot, each with its note.
    pub(super) fn noted_files(&self) -> Vec<(String, Blob)> {
        self.known(|known| {
            let files = known.checkouts.iter().flat_map(|(folder, scan)| scan.files.iter().map(move |it| (folder, it)));
            let large = files.filter(|(_, (_, file))| file.is_large);
            large.filter_map(|(folder, (path, file))| Some((format!("{folder}{path}"), file.blob.clone()?))).collect()
        })
    }

    /// The stamp of each file. If `tree` is the latest snapshot, those that it has found are not asked for again.
    pub fn stamps<'a>(&self, tree: &Tree, paths: impl Iterator<Item = &'a String>) -> Vec<Option<u64>> {
        self.known(|known| {
            let latest = known.checkouts.get("").filter(|scan| scan.tree == *tree);
            // The folder of a nested repository changes with whatever is built in it.
            let look = |path| self.project.path(path).symlink_metadata().ok().filter(|file| !file.is_dir());
            let found = |path: &String| latest?.files.get(path)?.stamp;
            paths.map(|path| found(path).or_else(|| look(path).as_ref().map(fs::stamp))).collect()
        })
    }

    /// From now on, snapshots hold the files that these patterns name, though they look like litter.
    pub fn want(&self, patterns: impl IntoIterator<Item = String>) {
        for pattern in patterns.into_iter().filter(|it| litter::names_litter(it)) {
            self.known(|known| known.is_unsaved |= known.wanted.insert(pattern));
        }
    }

    /// The files that git ignored in `snapshot`, and the folders, each of which ends in a slash.
    pub fn ignored(&self, snapshot: &Snapshot) -> Result<BTreeSet<String>> {
        let Some(id) = &snapshot.ignored else { return Ok(BTreeSet::new()) };
        Ok(name::from_bytes(&self.read(id)?.content).split('\0').map(String::from).collect())
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        let (checkout, mut ignored) = (&self.project.checkout, Vec::new());
        let (head, mut tree) =
            self.scan(&Part { checkout, prefix: &self.prefix, folder: String::new() }, &mut ignored)?;
        for checkout in &self.submodules {
            let Some(path) = self.project.relative(&checkout.top) else { continue };
            let (_, inner) = self.scan(&Part { checkout, prefix: "", folder: format!("{path}/") }, &mut ignored)?;
            tree = self.edit(&tree, [(&path, &(inner != self.empty_tree()?).then(|| inner.as_folder()))])?;
        }
        let list = (!ignored.is_empty()).then(|| self.objects.write(Kind::Blob, &name::to_bytes(&ignored.join("\0"))));
        let ignored = list.transpose()?;
        let is_due =
            |known: &mut Known| known.is_unsaved && known.saved_at.is_none_or(|at| at.elapsed() >= SAVE_INTERVAL);
        if self.is_kept && self.known(is_due) {
            self.save_known()?;
        }
        self.count_added(self.objects.take_written_bytes())?;
        Ok(Snapshot { tree, head, branch: checkout.branch()?, conflicts: self.project.conflicts()?, ignored })
    }

    /// Returns the part's HEAD and its tree as on disk, and adds to `ignored`.
    fn scan(&self, part: &Part, ignored: &mut Vec<String>) -> Result<(Option<String>, Tree)> {
        let index = IndexCopy::of(self, part.checkout)?;
        let (old, wanted) = self.known(|known| (known.checkouts.remove(&part.folder), known.wanted.clone()));
        let (old, top) = (old.as_ref(), self.project.path(&part.folder));
        let on_disk = |path: &str| top.join(name::to_os(path)).symlink_metadata().ok();
        let is_same = |(path, file): &(&String, &File)| {
            file.stamp.is_some() && on_disk(path).is_some_and(|it| file.stamp == Some(fs::stamp(&it)))
        };
        let known = old.iter().flat_map(|old| &old.files).filter(is_same);
        let known = known.map(|(path, file)| (path.as_str(), (path.clone(), file.clone())));
        // The files that were read before are looked at while git is at work.
        let (mut unchanged, status) = threads::join(|| HashMap::<_, _>::from_iter(known), || index.status(part.prefix));
        let status = status?;
        status.head.iter().for_each(|head| self.objects.ids_are_like(head));
        ignored.extend(status.ignored.iter().filter_map(|path| Some(format!("{}{}", part.folder, part.inside(path)?))));

        let (mut files, mut unread) = (Vec::new(), Vec::new());
        for Tracked { path: whole_path, committed, staged, is_on_disk, is_modified } in status.tracked {
            let Some(path) = part.inside(&whole_path) else { continue };
            let file = on_disk(path).filter(|_| is_on_disk);
            let is_left_out = file.is_none() && !is_modified && index::is_sparse(part.checkout);
            if let Some((_, id)) = committed.as_ref().filter(|_| is_modified)
                && file.as_ref().is_some_and(|file| file.is_file() && file.len() >= SLOW_TO_COMPARE_BYTES)
            {
                index.stop_comparing(&whole_path, id.len())?;
            }
            files.push((path.into(), File { blob: staged.filter(|_| is_left_out).map(blob), ..File::default() }));
            let Some(on_disk) = file else { continue };
            match unchanged.remove(path) {
                Some(known) => files.push(known),
                None => unread.push(Unread { path: path.into(), on_disk, committed: committed.map(blob) }),
            }
        }
        for path in status.untracked.iter().filter_map(|path| part.inside(path.trim_end_matches('/'))) {
            if let Some(known) = unchanged.remove(path) {
                files.push(known);
                continue;
            }
            let whole_path = format!("{}{path}", part.folder);
            let is_litter = litter::is_litter(&whole_path) && !wanted.iter().any(|it| glob::covers(it, &whole_path));
            let file = if is_litter { None } else { on_disk(path) };
            let file = file.filter(|file| !litter::is_placeholder(&whole_path, file));
            unread.extend(file.map(|on_disk| Unread { path: path.into(), on_disk, committed: None }));
        }
        files.extend(self.read_files(part, unread)?);

        let committed = match (old.filter(|old| old.head.is_some() && old.head == status.head), &status.head) {
            (Some(old), _) => old.committed.clone(),
            (None, Some(head)) if part.folder.is_empty() => self.project_tree(head)?,
            (None, Some(head)) => self.tree_of(head)?.map_or_else(|| self.empty_tree(), Ok)?,
            (None, None) => self.empty_tree()?,
        };
        if old.is_some_and(|old| old.committed != committed) {
            self.end_git();
        }
        // Of two entries for one path the later counts, and this keeps it.
        let mut files = BTreeMap::from_iter(files);
        // A commit of a large file is no edit, so it stays known by its note.
        for (path, known) in unchanged.into_values().filter(|(_, file)| file.is_large) {
            if self.at(&committed, &path)?.is_some() {
                files.entry(path).or_insert(known);
            }
        }
        // `repair` may have found a note gone.
        for path in files.iter().filter(|(_, file)| file.is_large).map(|(path, _)| path) {
            on_disk(path).map(|file| self.note_of(&file)).transpose()?;
        }
        let tree = self.tree_with(&committed, &files, old)?;
        let scan = Scan { head: status.head.clone(), committed, files, tree: tree.clone() };
        self.known(|known| {
            known.is_unsaved |= old != Some(&scan);
            known.checkouts.insert(part.folder.clone(), scan);
        });
        Ok((status.head, tree))
    }

    /// `committed` with `files` put in. Where it can, this starts from the `old` scan and edits only what is new.
    fn tree_with(&self, committed: &Tree, files: &BTreeMap<String, File>, old: Option<&Scan>) -> Result<Tree> {
        let Some(old) = old.filter(|old| old.committed == *committed) else {
            return self.edit(committed, files.iter().map(|(path, file)| (path, &file.blob)));
        };
        let mut edits = Vec::new();
        for pair in old.files.iter().merge_join_by(files, |(old, _), (new, _)| old.cmp(new)) {
            match pair.left_and_right() {
                (Some((_, old)), Some((_, new))) if old.blob == new.blob => {}
                (_, Some((path, new))) => edits.push((path, new.blob.clone())),
                (Some((path, _)), None) => edits.push((path, self.at(committed, path)?.filter(|it| !it.is_folder()))),
                (None, None) => {}
            }
        }
        self.edit(&old.tree, edits.iter().map(|(path, blob)| (*path, blob)))
    }
}
