//! Taking a snapshot. A file is read only if its stamp differs from the one that it had when it was last read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::sync::{MutexGuard, PoisonError};

use anyhow::Result;
use gatewalk_sys::git::objects::Kind;
use gatewalk_sys::git::status::Tracked;
use gatewalk_sys::git::{Checkout, Git};
use gatewalk_sys::project::DIR;
use gatewalk_sys::{fs, glob, name};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::index::{self, IndexCopy};
use super::{Blob, MAX_COPIED_BYTES, REPOSITORY_MODE, Snapshot, Tree, Trees, git_with, info, litter};

const FILE: &str = "files.json";
/// One snapshot reads the smallest files up to this sum, so that a hook ends in time. The others count as large.
const MAX_READ_BYTES: u64 = 512 << 20;
/// From this size on, it pays to keep git from comparing a modified file again and again.
const SLOW_TO_COMPARE_BYTES: u64 = 1 << 20;
/// Keeps one command line well below the system's limit on its length.
const ENTRIES_PER_CALL: usize = 100;

/// What the latest snapshot has found. It is a cache.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Known {
    /// By each checkout's folder within the project, which is empty or ends in a slash.
    checkouts: BTreeMap<String, Scan>,
    /// Patterns for files that look like litter, and are somebody's work all the same.
    wanted: BTreeSet<String>,
    #[serde(skip)]
    is_unsaved: bool,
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
struct File {
    /// There is none if the file was written so lately that a further write could leave its stamp as it is.
    stamp: Option<u64>,
    blob: Option<Blob>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_large: bool,
}

/// A file that has to be read.
struct Unread {
    path: String,
    on_disk: Metadata,
    committed: Option<Blob>,
}

/// The part of one checkout that lies in the project.
struct Part<'a> {
    checkout: &'a Checkout,
    /// Where it lies within the checkout, and within the project. Each is empty or ends in a slash.
    prefix: &'a str,
    folder: String,
}

fn blob((mode, id): (String, String)) -> Blob {
    Blob { mode, id }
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

    /// Has the next snapshot read every file again.
    pub(super) fn forget_files(&self) -> Result<()> {
        self.known(|known| known.checkouts.clear());
        Ok(fs::absent_is_none(fs_err::remove_file(info(&self.project).join(FILE))).map(drop)?)
    }

    pub(super) fn save_known(&self) -> Result<()> {
        self.known(|known| {
            known.is_unsaved = false;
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

    /// From now on, snapshots hold the files that these patterns name, though they look like litter.
    pub fn want(&self, patterns: impl IntoIterator<Item = String>) {
        for pattern in patterns.into_iter().filter(|it| litter::is_litter(it) || litter::is_litter(&format!("{it}/"))) {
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
        if self.is_kept && self.known(|known| known.is_unsaved) {
            self.save_known()?;
        }
        self.count_added(self.objects.take_written_bytes())?;
        Ok(Snapshot { tree, head, branch: checkout.branch()?, conflicts: self.project.conflicts()?, ignored })
    }

    /// Returns the part's HEAD and its tree as on disk, and adds to `ignored`.
    fn scan(&self, part: &Part, ignored: &mut Vec<String>) -> Result<(Option<String>, Tree)> {
        let index = IndexCopy::of(self, part.checkout)?;
        let status = index.status(part.prefix)?;
        status.head.iter().for_each(|head| self.objects.ids_are_like(head));
        let inside = |path: &str| Some(path.strip_prefix(part.prefix)?.to_owned()).filter(|it| !glob::matches(DIR, it));
        ignored.extend(status.ignored.iter().filter_map(|path| Some(format!("{}{}", part.folder, inside(path)?))));

        let (old, wanted) = self.known(|known| (known.checkouts.remove(&part.folder), known.wanted.clone()));
        let (old, mut files, mut unread) = (old.as_ref(), BTreeMap::new(), Vec::new());
        let on_disk = |path: &str| self.project.path(&format!("{}{path}", part.folder)).symlink_metadata().ok();
        let unchanged = |path: &str, on_disk: &Metadata| {
            old?.files.get(path).filter(|file| file.stamp == Some(fs::stamp(on_disk))).cloned()
        };
        let mut listed = Vec::new();
        for Tracked { path: whole_path, committed, staged, is_on_disk, is_modified } in status.tracked {
            let Some(path) = inside(&whole_path) else { continue };
            let file = on_disk(&path).filter(|_| is_on_disk);
            let is_left_out = file.is_none() && !is_modified && index::is_sparse(part.checkout);
            if let Some((_, id)) = committed.as_ref().filter(|_| is_modified)
                && file.as_ref().is_some_and(|file| file.is_file() && file.len() >= SLOW_TO_COMPARE_BYTES)
            {
                index.stop_comparing(&whole_path, id.len())?;
            }
            files.insert(path.clone(), File { blob: staged.filter(|_| is_left_out).map(blob), ..File::default() });
            listed.extend(file.map(|on_disk| Unread { path, on_disk, committed: committed.map(blob) }));
        }
        for path in status.untracked.iter().filter_map(|path| inside(path.trim_end_matches('/'))) {
            let whole_path = format!("{}{path}", part.folder);
            let is_litter = litter::is_litter(&whole_path) && !wanted.iter().any(|it| glob::covers(it, &whole_path));
            let file = if is_litter { None } else { on_disk(&path) };
            let file = file.filter(|file| !litter::is_placeholder(&whole_path, file));
            listed.extend(file.map(|on_disk| Unread { path, on_disk, committed: None }));
        }
        for file in listed {
            match unchanged(&file.path, &file.on_disk) {
                Some(known) => drop(files.insert(file.path, known)),
                None => unread.push(file),
            }
        }
        files.extend(self.read_files(part, unread)?);

        let committed = match (old.filter(|old| old.head == status.head), &status.head) {
            (Some(old), _) => old.committed.clone(),
            (None, Some(head)) if part.folder.is_empty() => self.project_tree(head)?,
            (None, Some(head)) => self.tree_of(head)?.map_or_else(|| self.empty_tree(), Ok)?,
            (None, None) => self.empty_tree()?,
        };
        // A commit of a large file is no edit, so it stays known by its note.
        for (path, _) in old.iter().flat_map(|old| &old.files).filter(|(_, file)| file.is_large) {
            let known = on_disk(path).and_then(|file| unchanged(path, &file));
            if let Some(known) = known.filter(|_| !files.contains_key(path))
                && self.at(&committed, path)?.is_some()
            {
                files.insert(path.clone(), known);
            }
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

    fn read_files(&self, part: &Part, mut unread: Vec<Unread>) -> Result<Vec<(String, File)>> {
        if unread.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = self.scratch()?;
        let now = fs::changed_at(&scratch.path().metadata()?);
        let (mut found, mut small, mut bytes) = (Vec::new(), BTreeMap::new(), 0);
        unread.sort_by_key(|file| file.on_disk.len());
        for Unread { path, on_disk, committed } in unread {
            let place = self.project.path(&format!("{}{path}", part.folder));
            let stamp = (fs::changed_at(&on_disk) < now).then(|| fs::stamp(&on_disk));
            if on_disk.is_dir() {
                let commit = Git::at(&place).args(["rev-parse", "-q", "--verify", "HEAD"]).answer()?;
                let commit =
                    commit.filter(|_| place.join(".git").exists()).map(|id| blob((REPOSITORY_MODE.into(), id)));
                found.push((path, File { blob: commit.or(committed.filter(Blob::is_repository)), ..File::default() }));
            } else if on_disk.len() > MAX_COPIED_BYTES.min(MAX_READ_BYTES - bytes) {
                let (stamp, blob) = (Some(fs::stamp(&on_disk)), Some(self.note_of(&on_disk)?));
                found.push((path, File { stamp, blob, is_large: true }));
            } else if on_disk.is_symlink() || (on_disk.is_file() && std::fs::File::open(&place).is_ok()) {
                bytes += on_disk.len();
                small.insert(format!("{}{path}", part.prefix), (stamp, committed));
            } else {
                // What cannot be read stays as it was committed.
                found.push((path, File { blob: committed, ..File::default() }));
            }
        }
        if small.is_empty() {
            return Ok(found);
        }
        // An index of these files alone has git treat them as `git add` would. It goes by the committed version for the
        // line ends, and for the mode where the file system has none. With nothing borrowed, git stores every object.
        let git = |args: &[&str]| {
            let git = git_with(&part.checkout.top, &self.store.join("objects"), &[]);
            git.env("GIT_INDEX_FILE", scratch.path().join("index")).args(["-c", "core.fsmonitor=false"]).args(args)
        };
        let mut seeds = Vec::new();
        for (path, Blob { mode, id }) in small.iter().filter_map(|(path, (_, old))| Some((path, old.as_ref()?))) {
            let content = self.objects.read(id)?.map(|object| object.content);
            if let Some(content) = content.filter(|content| content.contains(&b'\r') && !content.contains(&0)) {
                self.objects.write(Kind::Blob, &content)?;
            }
            seeds.push(["--cacheinfo".into(), name::to_os(&format!("{mode},{id},{path}"))]);
        }
        let update = |seeds: &[[_; 2]]| git(&["update-index", "--add", "--replace", "--remove"]).args(seeds.concat());
        let (earlier, last) = seeds.split_at(seeds.len().saturating_sub(ENTRIES_PER_CALL));
        earlier.chunks(ENTRIES_PER_CALL).try_for_each(|seeds| update(seeds).bytes().map(drop))?;
        update(last).args(["-z", "--stdin"]).input_fields(small.keys()).bytes()?;
        self.count_added(bytes)?;
        for entry in git(&["ls-files", "--stage", "-z"]).fields()? {
            let Some((about, path)) = entry.split_once('\t') else { continue };
            let Some(((mode, id, _), (stamp, _))) = about.split(' ').collect_tuple().zip(small.get(path)) else {
                continue;
            };
            let file = File { stamp: *stamp, blob: Some(blob((mode.into(), id.into()))), is_large: false };
            found.push((path[part.prefix.len()..].into(), file));
        }
        Ok(found)
    }
}
