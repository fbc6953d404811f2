//! Snapshots of the working tree as git trees, kept apart from the person's index and objects.
//!
//! A snapshot is the tree of HEAD, with each file that `git status` lists put in as it is on disk.

mod checkout;
mod folders;
mod history;
mod index;
mod kept_git;
mod large;
mod litter;
mod patches;
mod pruning;
mod reading;
mod scan;

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::objects::{Kind, Object, Objects};
use gatewalk_sys::git::{Checkout, Git};
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, glob};
use itertools::Itertools;
use kept_git::KeptGit;
pub use large::MAX_COPIED_BYTES;
pub use litter::{is_litter, names_litter};
pub use pruning::Needs;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

/// A git tree of the project's files, untracked ones included and `.gatewalk/` left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tree(String);

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.get(..10).unwrap_or(&self.0))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub tree: Tree,
    pub head: Option<String>,
    pub branch: Option<String>,
    /// The files in conflict during a merge, rebase or cherry-pick; `None` at other times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflicts: Option<Vec<String>>,
    /// The id of the list of files and folders that git ignored, which [`Trees::ignored`] reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignored: Option<String>,
}

/// One version of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Blob {
    pub mode: String,
    pub id: String,
}

const REPOSITORY_MODE: &str = "160000";

impl Blob {
    /// Whether this stands for a repository inside the project, by the id of its commit.
    pub fn is_repository(&self) -> bool {
        self.mode == REPOSITORY_MODE
    }
}

/// A file that differs between two trees. A side is `None` where the file does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delta {
    pub path: String,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

#[derive(Debug)]
struct Lost(String);

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "its git object {} is missing", self.0)
    }
}

impl std::error::Error for Lost {}

pub struct Trees {
    project: Project,
    /// The project's folder within the checkout, with a trailing slash; empty at the top.
    prefix: String,
    /// The checked-out submodules at any depth, each before those inside it.
    submodules: Vec<Checkout>,
    /// The folder that holds `objects/` and the scratch folders.
    store: PathBuf,
    /// The object folders that are read besides: the repository's, its submodules' and the project's state's.
    borrowed: Vec<PathBuf>,
    objects: Arc<Objects>,
    hashing: KeptGit,
    comparing: KeptGit,
    /// What the latest snapshot has found, once that was read or taken.
    known: Mutex<Option<scan::Known>>,
    /// Whether later commands are to find that, and the copy of the index, in the project's state.
    is_kept: bool,
    /// A shared lock, which keeps other processes from pruning.
    in_use: Option<File>,
    /// The temporary folder that is the store, if it is one. It is deleted with this value.
    _transient: Option<TempDir>,
}

impl Trees {
    pub fn open(project: &Project) -> Result<Self> {
        Self::with_store(project, project.path(STATE), None)
    }

    /// Opens the trees without writing in the project: new objects go to a temporary folder.
    pub fn transient(project: &Project) -> Result<Self> {
        let temp = tempfile::tempdir().context("cannot make a temporary folder")?;
        Self::with_store(project, temp.path().to_owned(), Some(temp))
    }

    fn with_store(project: &Project, store: PathBuf, transient: Option<TempDir>) -> Result<Self> {
        fs_err::create_dir_all(store.join(if transient.is_some() { "objects" } else { "objects/info" }))?;
        let lock = info(project).join("lock");
        let in_use = if transient.is_some() { File::open(lock).ok() } else { Some(fs::lock_file(&lock)?) };
        in_use.iter().try_for_each(File::lock_shared).context("cannot lock the snapshots")?;
        let below = fs::relative(&project.checkout.top, &project.root).unwrap_or_default();
        let prefix = if below.is_empty() { below } else { below + "/" };
        let submodules = submodules(project)?;
        let repositories = [&project.checkout].into_iter().chain(&submodules).map(|one| one.common_dir.clone());
        let repositories = repositories.chain(stored_submodules(&project.checkout)).unique();
        let borrowed = repositories.chain([project.path(STATE)]).map(|folder| folder.join("objects"));
        let borrowed: Vec<_> = borrowed.filter(|folder| folder.exists()).collect();
        let (top, own, others) = (project.checkout.top.clone(), store.join("objects"), borrowed.clone());
        let objects = Objects::new(own.clone(), move || git_with(&top, &own, &others));
        Ok(Self {
            project: project.clone(),
            prefix,
            submodules,
            store,
            borrowed,
            objects: Arc::new(objects),
            hashing: KeptGit::default(),
            comparing: KeptGit::default(),
            known: Mutex::default(),
            is_kept: transient.is_none(),
            in_use,
            _transient: transient,
        })
    }

    /// The trees of another checkout of the same project, which share these objects.
    pub fn beside(&self, project: &Project) -> Self {
        Self {
            project: project.clone(),
            prefix: self.prefix.clone(),
            submodules: Vec::new(),
            store: self.store.clone(),
            borrowed: self.borrowed.clone(),
            objects: Arc::clone(&self.objects),
            hashing: KeptGit::default(),
            comparing: KeptGit::default(),
            known: Mutex::new(Some(self.known_beside())),
            is_kept: false,
            in_use: None,
            _transient: None,
        }
    }

    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn has_submodules(&self) -> bool {
        !self.submodules.is_empty()
    }

    /// Whether a submodule was checked out or emptied since this was opened.
    pub fn has_other_submodules(&self) -> Result<bool> {
        Ok(submodules(&self.project)? != self.submodules)
    }

    pub fn is_submodule(&self, checkout: &Checkout) -> bool {
        self.submodules.contains(checkout)
    }

    /// A git command that sees the snapshots' objects, and puts new ones with them.
    pub fn git(&self, args: &[&str]) -> Git {
        git_with(&self.project.checkout.top, &self.store.join("objects"), &self.borrowed).args(args)
    }

    /// Ends the git processes that are kept, whose view of the attributes or the packs is about to be stale.
    fn end_git(&self) {
        self.hashing.end();
        self.comparing.end();
    }

    fn scratch(&self) -> Result<TempDir> {
        let folder = tempfile::Builder::new().prefix(SCRATCH).tempdir_in(&self.store);
        folder.with_context(|| format!("cannot write in {}", self.store.display()))
    }

    fn indexed(&self, scratch: &TempDir, args: &[&str]) -> Git {
        self.git(&["-c", "core.fsmonitor=false"]).args(args).env("GIT_INDEX_FILE", scratch.path().join("index"))
    }

    fn read(&self, id: &str) -> Result<Object> {
        self.objects.read(id)?.ok_or_else(|| {
            let hint = "run `gatewalk repair`, which goes on from the files as they are";
            anyhow::Error::new(Lost(id.into())).context(Problem::new("a snapshot is damaged").hint(hint))
        })
    }

    /// Whether `error` says that an object cannot be read.
    pub fn is_loss(error: &anyhow::Error) -> bool {
        error.is::<Lost>()
    }

    /// The content of each blob, in order; empty for a repository.
    pub fn contents<'a>(&self, blobs: impl Iterator<Item = &'a Blob>) -> Result<Vec<Vec<u8>>> {
        blobs
            .map(|blob| Ok(if blob.is_repository() { Vec::new() } else { self.read(&blob.id)?.content.to_vec() }))
            .collect()
    }

    /// Stores `text` as a plain file.
    pub fn blob(&self, text: String) -> Result<Blob> {
        Ok(Blob { mode: "100644".into(), id: self.objects.write(Kind::Blob, text.as_bytes())? })
    }

    /// The text of one file of `tree`.
    pub fn text(&self, tree: &Tree, path: &str) -> Result<String> {
        let blob = self.at(tree, path)?.with_context(|| format!("the snapshot {tree} has no {path}"))?;
        Ok(String::from_utf8_lossy(&self.read(&blob.id)?.content).into())
    }

    /// The size of each blob in bytes, in order. It is 0 for a repository.
    pub fn sizes<'a>(&self, blobs: impl Iterator<Item = &'a Blob>) -> Result<Vec<u64>> {
        Ok(self.sizes_if_present(blobs.map(|blob| &blob.id))?.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn sizes_if_present<'a>(&self, ids: impl Iterator<Item = &'a String>) -> Result<Vec<Option<u64>>> {
        let ids: String = ids.map(|id| format!("{id}\n")).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let sizes = self.git(&["cat-file", "--buffer", "--batch-check=%(objectsize)"]).input(ids).text()?;
        Ok(sizes.lines().map(|size| size.parse().ok()).collect())
    }
}

fn submodules(project: &Project) -> Result<Vec<Checkout>> {
    let mut submodules = project.checkout.submodules()?;
    submodules.retain(|submodule| submodule.top.starts_with(&project.root));
    Ok(submodules)
}

/// The repositories that git keeps for submodules. An earlier snapshot may need one that is no longer checked out.
fn stored_submodules(checkout: &Checkout) -> impl Iterator<Item = PathBuf> {
    let is_repository = |folder: &Path| folder.join("HEAD").is_file();
    let leads_to_one = move |entry: &walkdir::DirEntry| {
        entry.file_type().is_dir()
            && (entry.file_name() == "modules" || !entry.path().parent().is_some_and(is_repository))
    };
    let folders = walkdir::WalkDir::new(checkout.git_dir.join("modules")).into_iter().filter_entry(leads_to_one);
    folders.flatten().map(walkdir::DirEntry::into_path).filter(move |folder| is_repository(folder))
}

const SCRATCH: &str = "scratch";

/// The folder for what is known about the objects. It lies among them, so that it is never there without them.
fn info(project: &Project) -> PathBuf {
    project.path(STATE).join("objects/info")
}

/// Git in `top`, which runs no hook and takes paths literally.
fn plain_git(top: &Path) -> Git {
    let settings = ["core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null", "core.quotePath=false"];
    Git::at(top).env("GIT_LITERAL_PATHSPECS", "1").args(settings.iter().flat_map(|setting| ["-c", setting]))
}

/// The same, with new objects going to `own`.
fn git_with(top: &Path, own: &Path, borrowed: &[PathBuf]) -> Git {
    let quote = |path: &PathBuf| format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
    let borrowed = borrowed.iter().map(quote).join(if cfg!(windows) { ";" } else { ":" });
    plain_git(top).env("GIT_OBJECT_DIRECTORY", own).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", borrowed)
}

/// The paths that none of the config's `globs` matches.
pub fn outside(paths: &[String], globs: &[String]) -> Vec<String> {
    paths.iter().filter(|path| !glob::matches_any(globs, path)).cloned().collect()
}
