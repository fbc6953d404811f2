//! Keeping the objects that are needed, and no others.
//!
//! Git prunes what an amend or a rebase has left behind, so snapshots borrow only from older commits of the
//! remote's main branch.
//! Everything else that they need is copied into a pack of Gatewalk's own.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::{fs, name, text};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::folders::differences;
use super::{Blob, MAX_COPIED_BYTES, SCRATCH, Snapshot, Tree, Trees, info};

const PACKED: &str = "packed.json";
/// Its length counts what was added since the last pruning, so that any process can add to it without a lock.
const ADDED: &str = "added";
const BYTES_PER_COUNT: u64 = 1024;
/// Pruning is due once this much was added, or more where the last one had much to go through.
const MIN_ALLOWANCE_BYTES: u64 = 1 << 20;

/// Reading a few objects takes less time than starting a git that only looks for them.
const MAX_READ_TO_CHECK: usize = 32;

/// Even on the main branch, the latest commits get amended and pushed by force.
const REWRITABLE_COMMITS: usize = 10;
const MAIN_BRANCHES: [&str; 3] = ["HEAD", "main", "master"];

/// What has to stay readable.
#[derive(Default)]
pub struct Needs {
    /// Trees with the content of all their files.
    pub trees: Vec<Tree>,
    /// Trees that are only compared, for which the names and ids of their files are enough.
    pub outlines: Vec<Tree>,
    pub blobs: Vec<Blob>,
}

impl Needs {
    pub fn add_snapshot(&mut self, snapshot: &Snapshot) {
        self.trees.push(snapshot.tree.clone());
        self.blobs.extend(snapshot.ignored.clone().map(|id| Blob { mode: String::new(), id }));
    }
}

#[derive(Serialize, Deserialize)]
struct Packed {
    /// The latest commit whose files were copied, and its tree.
    head: Option<String>,
    tree: Tree,
    allowance: u64,
}

/// The objects that some trees lead to, each with a name by which git finds similar ones.
#[derive(Default)]
struct Reached {
    objects: BTreeMap<String, String>,
    walked: HashSet<String>,
    folder_bytes: u64,
    lost_folders: usize,
}

impl Trees {
    fn packed(&self) -> Option<Packed> {
        serde_json::from_slice(&std::fs::read(info(&self.project).join(PACKED)).ok()?).ok()
    }

    pub(super) fn count_added(&self, bytes: u64) -> Result<()> {
        // A temporary store is never pruned, and has no such folder.
        let info = self.store.join("objects/info");
        if bytes > 0 && info.is_dir() {
            let counter = fs::lock_file(&info.join(ADDED))?;
            std::io::Write::write_all(&mut &counter, &vec![0; bytes.div_ceil(BYTES_PER_COUNT) as usize])?;
        }
        Ok(())
    }

    pub fn is_pruning_due(&self) -> bool {
        let added = info(&self.project).join(ADDED).metadata().map_or(0, |counter| counter.len() * BYTES_PER_COUNT);
        self.packed().is_none_or(|packed| added > packed.allowance)
    }

    fn head_tree(&self, now: &Snapshot) -> Result<Tree> {
        now.head.as_ref().map_or_else(|| self.empty_tree(), |head| self.project_tree(head))
    }

    /// The files that can be borrowed: those of a commit some way back from the last that HEAD shares with the remote's
    /// main branch.
    fn published(&self) -> Result<Option<Tree>> {
        let tip = |name| self.objects.read(&format!("refs/remotes/origin/{name}")).transpose();
        let tip = MAIN_BRANCHES.into_iter().find_map(tip).transpose()?;
        let published = tip.map(|tip| self.git(&["merge-base", "HEAD", &tip.id]).answer()).transpose()?.flatten();
        // A partial clone would have to fetch the files of an earlier commit.
        let packs =
            std::fs::read_dir(self.project.checkout.common_dir.join("objects/pack")).into_iter().flatten().flatten();
        let is_partial = packs.into_iter().any(|pack| pack.path().extension().is_some_and(|it| it == "promisor"));
        let settled = |commit| self.tree_of(&format!("{commit}~{}", if is_partial { 0 } else { REWRITABLE_COMMITS }));
        let published = published.map(settled).transpose()?.flatten();
        let submodules = self.committed_submodules();
        let published = published.map(|whole| self.project_tree(&whole.0)).transpose()?;
        if submodules.is_empty() {
            return Ok(published);
        }
        self.edit(&published.map_or_else(|| self.empty_tree(), Ok)?, &submodules).map(Some)
    }

    /// Adds the objects of `tree` that `except` does not have at the same paths.
    fn reach(&self, tree: &Tree, except: Option<&Tree>, with_files: bool, reached: &mut Reached) -> Result<()> {
        // The top folder is always kept, since it lacks `.gatewalk` and so may be in no commit.
        let mut folders = vec![(tree.0.clone(), except.map(|except| except.0.clone()), String::new())];
        while let Some((id, except, name)) = folders.pop() {
            if !reached.walked.insert(id.clone()) {
                continue;
            }
            let (folder, other) = (self.objects.read(&id)?, except.map(|id| self.objects.read(&id)).transpose()?);
            let Some(content) = folder.as_ref().map(|folder| &folder.content) else {
                reached.lost_folders += 1;
                continue;
            };
            reached.folder_bytes += content.len() as u64;
            reached.objects.insert(id, name);
            for (old, new) in differences(&other.flatten(), &folder) {
                let Some(new) = new.filter(|new| new.is_folder() || with_files) else { continue };
                let (blob, name) = (new.blob(), || text::one_line(&name::from_bytes(new.name)));
                if new.is_folder() {
                    folders.push((blob.id, old.map(|old| old.id()), name()));
                } else if !blob.is_repository() {
                    reached.objects.entry(blob.id).or_insert_with(name);
                }
            }
        }
        Ok(())
    }

    fn reach_all(&self, needs: &Needs) -> Result<Reached> {
        let (published, mut reached) = (self.published()?, Reached::default());
        // A folder is walked only once, so the trees that need their files come first.
        for (trees, with_files) in [(&needs.trees, true), (&needs.outlines, false)] {
            trees.iter().try_for_each(|tree| self.reach(tree, published.as_ref(), with_files, &mut reached))?;
        }
        for blob in needs.blobs.iter().filter(|blob| !blob.is_repository()) {
            reached.objects.entry(blob.id.clone()).or_default();
        }
        Ok(reached)
    }

    /// Whether all that is needed can still be read.
    pub fn has_all(&self, needs: &Needs) -> Result<bool> {
        let reached = self.reach_all(needs)?;
        let ids = || reached.objects.keys();
        let has_blobs = || match ids().len() <= MAX_READ_TO_CHECK {
            true => ids().all(|id| self.objects.read(id).is_ok_and(|object| object.is_some())),
            // Git ends at a damaged object.
            false => self.sizes_if_present(ids()).is_ok_and(|sizes| !sizes.contains(&None)),
        };
        Ok(reached.lost_folders == 0 && has_blobs())
    }

    /// Writes a pack of those objects that are there and not too large. Returns the names of its files, and their size.
    fn pack(&self, reached: &Reached) -> Result<(Vec<PathBuf>, u64)> {
        let sizes = self.sizes_if_present(reached.objects.keys())?;
        // A filter may make a file somewhat larger than it is on disk.
        let fitting =
            reached.objects.iter().zip(sizes).filter(|(_, size)| size.is_some_and(|it| it <= 2 * MAX_COPIED_BYTES));
        let list: String = fitting.map(|((id, name), _)| format!("{id} {name}\n")).collect();
        if list.is_empty() {
            return Ok(Default::default());
        }
        let folder = self.store.join("objects/pack");
        fs_err::create_dir_all(&folder)?;
        let pack = self.git(&["-c", "core.bigFileThreshold=1m", "pack-objects", "-q", "--delta-base-offset"]);
        let ids = pack.args([folder.join("pack")]).input(list).text()?;
        let files = ids.lines().cartesian_product(["pack", "idx", "rev"]);
        let files: Vec<_> = files.map(|(id, ending)| folder.join(format!("pack-{id}.{ending}"))).collect();
        let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        Ok((files, bytes))
    }

    /// Copies what git could prune of `tree`, which is that of a commit.
    pub fn copy_commit(&self, tree: &Tree) -> Result<()> {
        if !self.is_kept {
            return Ok(());
        }
        let (mut new, mut unpublished) = (Reached::default(), Reached::default());
        self.reach(tree, self.packed().map(|packed| packed.tree).as_ref(), true, &mut new)?;
        if let Some(published) = self.published()? {
            self.reach(tree, Some(&published), true, &mut unpublished)?;
            new.objects.retain(|id, _| unpublished.objects.contains_key(id));
        }
        // Many small packs slow git down, so each counts for more than its size.
        self.count_added(self.pack(&new)?.1.max(MIN_ALLOWANCE_BYTES / 32))
    }

    /// Copies the files of HEAD, unless that was done since it last moved.
    pub fn copy_head(&self, now: &Snapshot) -> Result<()> {
        let packed = self.packed();
        if packed.as_ref().is_none_or(|packed| packed.head != now.head) {
            let tree = self.head_tree(now)?;
            self.copy_commit(&tree)?;
            self.note_packed(now, tree, packed.map_or(0, |packed| packed.allowance))?;
        }
        Ok(())
    }

    fn note_packed(&self, now: &Snapshot, tree: Tree, allowance: u64) -> Result<()> {
        let packed = Packed { head: now.head.clone(), tree, allowance };
        fs::write_atomic(&info(&self.project).join(PACKED), serde_json::to_vec(&packed)?)
    }

    /// Keeps only what `needs` returns. It does nothing, and returns false, while another process uses the objects.
    ///
    /// The caller holds the state's lock, so nobody else prunes.
    pub fn prune(&self, now: &Snapshot, needs: impl FnOnce() -> Result<Needs>) -> Result<bool> {
        let Some(lock) = self.in_use.as_ref().filter(|_| self.is_kept) else { return Ok(false) };
        lock.unlock()?;
        let pruned = lock.try_lock().is_ok().then(|| self.keep_only(now, needs()?)).transpose();
        lock.unlock()?;
        lock.lock_shared()?;
        Ok(pruned?.is_some())
    }

    fn keep_only(&self, now: &Snapshot, mut needs: Needs) -> Result<()> {
        let head = self.head_tree(now)?;
        needs.add_snapshot(now);
        needs.trees.extend(self.known_trees().into_iter().chain([head.clone()]));
        // Another process may have left its own view there, whose objects are about to go.
        self.save_known()?;
        let reached = self.reach_all(&needs)?;
        let (kept, bytes) = self.pack(&reached)?;
        self.objects.forget();
        self.end_git();
        let objects = self.store.join("objects");
        let files = walkdir::WalkDir::new(&objects).into_iter().filter_entry(|it| it.path() != objects.join("info"));
        for file in files.flatten().filter(|it| !it.file_type().is_dir() && !kept.iter().any(|kept| kept == it.path()))
        {
            fs_err::remove_file(file.path())?;
        }
        // Only a killed process leaves these behind. A change's folder starts with its date.
        for folder in fs_err::read_dir(&self.store)?.flatten() {
            if folder.file_name().to_string_lossy().starts_with(SCRATCH) {
                fs_err::remove_dir_all(folder.path())?;
            }
        }
        fs::absent_is_none(fs_err::remove_file(info(&self.project).join(ADDED)))?;
        self.note_packed(now, head, MIN_ALLOWANCE_BYTES.max(bytes / 2 + reached.folder_bytes))
    }

    /// Deletes the objects and packs that cannot be read, since they would hide a sound copy. Returns how many.
    pub fn remove_damaged(&self) -> Result<usize> {
        let (objects, mut damaged) = (self.store.join("objects"), Vec::new());
        for file in walkdir::WalkDir::new(&objects).min_depth(2).max_depth(2).into_iter().flatten() {
            let Some((folder, name)) = fs::relative(&objects, file.path())
                .and_then(|path| path.split_once('/').map(|(folder, name)| (folder.to_owned(), name.to_owned())))
            else {
                continue;
            };
            match folder.as_str() {
                "pack"
                    if name.ends_with(".idx") && self.git(&["verify-pack"]).args([file.path()]).answer()?.is_none() =>
                {
                    damaged.push(file.into_path())
                }
                "pack" | "info" => {}
                _ if self.objects.read_loose(&format!("{folder}{name}")).is_none() => damaged.push(file.into_path()),
                _ => {}
            }
        }
        self.objects.forget();
        self.end_git();
        damaged.iter().try_for_each(fs_err::remove_file)?;
        // These are caches, and may rest on what is lost.
        self.forget_files();
        for cache in fs_err::read_dir(info(&self.project))?.flatten().filter(|it| it.path().is_dir()) {
            fs_err::remove_dir_all(cache.path())?;
        }
        Ok(damaged.len())
    }
}
