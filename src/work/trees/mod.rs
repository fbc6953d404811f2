//! Snapshots of the working tree as git trees, kept apart from the person's index and objects.

mod edit;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use gatewalk_sys::git::{Checkout, Git};
use gatewalk_sys::project::{DIR, Project, STATE};
use gatewalk_sys::{fs, glob};
use itertools::Itertools;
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
}

/// One version of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blob {
    pub mode: String,
    pub id: String,
}

/// A file that differs between two trees. A side is `None` where the file does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delta {
    pub path: String,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

pub struct Trees {
    project: Project,
    /// The project's folder within the checkout, with a trailing slash; empty at the top.
    prefix: String,
    /// The checked-out submodules at any depth, each before those inside it.
    submodules: Vec<Checkout>,
    /// The folder that holds `objects/` and the scratch indexes.
    store: PathBuf,
    /// An index that is kept between snapshots, so that new files are not read again and again.
    warm_index: Option<PathBuf>,
    /// The latest comparison, since one step of the work asks for the same one several times.
    compared: Mutex<Option<(Tree, Tree, Vec<Delta>)>>,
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
        fs_err::create_dir_all(store.join("objects"))?;
        let below = fs::relative(&project.checkout.top, &project.root).unwrap_or_default();
        let prefix = if below.is_empty() { below } else { below + "/" };
        let mut submodules = project.checkout.submodules()?;
        submodules.retain(|submodule| submodule.top.starts_with(&project.root));
        Ok(Self {
            project: project.clone(),
            prefix,
            submodules,
            store,
            warm_index: None,
            compared: Mutex::default(),
            _transient: transient,
        })
    }

    /// The trees of another checkout of the same project, which share these objects.
    pub fn beside(&self, project: &Project) -> Self {
        let (prefix, store) = (self.prefix.clone(), self.store.clone());
        Self {
            project: project.clone(),
            prefix,
            submodules: Vec::new(),
            store,
            warm_index: None,
            compared: Mutex::default(),
            _transient: None,
        }
    }

    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn has_submodules(&self) -> bool {
        !self.submodules.is_empty()
    }

    pub fn is_submodule(&self, checkout: &Checkout) -> bool {
        self.submodules.contains(checkout)
    }

    pub fn is_warm(&self) -> bool {
        self.warm_index.is_some()
    }

    /// Keeps an index between snapshots, to speed up a long series. That index keeps files that have become ignored,
    /// until [`Self::cool`].
    pub fn keep_warm(&mut self) {
        self.warm_index = Some(self.store.join("warm-index")).filter(|_| !self.has_submodules());
    }

    pub fn cool(&self) -> Result<()> {
        Ok(fs::absent_is_none(fs_err::remove_file(self.store.join("warm-index"))).map(drop)?)
    }

    /// A git command that sees the snapshots' objects, and puts new ones with them.
    pub fn git(&self, args: &[&str]) -> Git {
        self.git_in(&self.project.checkout, args)
    }

    fn git_in(&self, checkout: &Checkout, args: &[&str]) -> Git {
        let quote =
            |path: PathBuf| format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
        let repositories =
            [&self.project.checkout].into_iter().chain(&self.submodules).map(|one| one.common_dir.clone());
        let others = repositories.chain([self.project.path(STATE)]).map(|folder| folder.join("objects"));
        let others: Vec<_> = others.filter(|path| path.exists()).map(quote).collect();
        let settings =
            ["core.splitIndex=false", "core.safecrlf=false", "core.hooksPath=/dev/null", "core.quotePath=false"];
        Git::at(&checkout.top)
            .env("GIT_OBJECT_DIRECTORY", self.store.join("objects"))
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", others.join(if cfg!(windows) { ";" } else { ":" }))
            .env("GIT_LITERAL_PATHSPECS", "1")
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
            .args(args)
    }

    fn scratch(&self) -> Result<TempDir> {
        let folder = tempfile::Builder::new().prefix("scratch").tempdir_in(&self.store);
        folder.with_context(|| format!("cannot write in {}", self.store.display()))
    }

    fn indexed(&self, scratch: &TempDir, args: &[&str]) -> Git {
        self.git(args).env("GIT_INDEX_FILE", scratch.path().join("index"))
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        let checkout = &self.project.checkout;
        let whole = match self.prefix.as_str() {
            "" => self.working_tree(checkout, ".")?,
            // No tree can be written while any path is unmerged, in the project or beside it.
            prefix => self.working_tree(checkout, prefix).or_else(|_| self.working_tree(checkout, "."))?,
        };
        // One call looks up both names, since starting git is most of what a snapshot costs.
        let names = format!("HEAD\n{whole}:{DIR}\n");
        let found = self.git(&["cat-file", "--batch-check=%(objectname)"]).input(names).text()?;
        let mut ids = found.lines().map(|line| (!line.ends_with(" missing")).then(|| line.to_owned()));
        let (head, own_folder) = (ids.next().flatten(), ids.next().flatten());
        let (branch, conflicts) = (checkout.branch()?, self.project.conflicts()?);
        let is_plain = self.prefix.is_empty() && own_folder.is_none();
        let tree = if is_plain { Tree(whole) } else { self.project_tree(&whole)? };
        Ok(Snapshot { tree, head, branch, conflicts })
    }

    /// A tree of `checkout` in which `extent` is as on disk, and submodules are plain folders.
    fn working_tree(&self, checkout: &Checkout, extent: &str) -> Result<String> {
        let scratch = self.scratch()?;
        let index = scratch.path().join("index");
        let git = |args: &[&str]| self.git_in(checkout, args).env("GIT_INDEX_FILE", &index);
        let warm = self.warm_index.clone().filter(|warm| warm.exists());
        copy_index(&warm.unwrap_or_else(|| checkout.git_dir.join("index")), &index)?;
        let beyond_cone = checkout.git_dir.join("info/sparse-checkout").exists().then_some("--sparse");
        let added = git(&["add", "--all", "--ignore-errors"]).args(beyond_cone).args(["--", extent]).output()?;
        // Exit 1 means that something was passed over, such as a nested repository with no commit.
        if !matches!(added.status.code(), Some(0 | 1)) {
            bail!("git cannot read the working tree: {}", String::from_utf8_lossy(&added.stderr).trim());
        }
        let mut done: Vec<&Path> = Vec::new();
        for submodule in self.submodules.iter().filter(|submodule| *submodule != checkout) {
            let Some(path) = fs::relative(&checkout.top, &submodule.top) else { continue };
            if !done.iter().any(|outer| submodule.top.starts_with(outer)) {
                git(&["update-index", "--force-remove", "--", &path]).bytes()?;
                git(&["read-tree", &format!("--prefix={path}/"), &self.working_tree(submodule, ".")?]).bytes()?;
                done.push(&submodule.top);
            }
        }
        let tree = git(&["write-tree", "--missing-ok"]).text()?;
        if let Some(warm) = self.warm_index.as_ref().filter(|_| index.exists()) {
            fs_err::rename(&index, warm)?;
        }
        Ok(tree)
    }

    /// The project's part of a commit, or of a tree of the whole checkout.
    pub fn project_tree(&self, treeish: &str) -> Result<Tree> {
        let listing = self.git(&["ls-tree", "-z", &format!("{treeish}:{}", self.prefix)]).output()?;
        let ours = format!("\t{DIR}\0");
        // Where the folder is missing, the listing fails and the tree is empty.
        let entries =
            listing.stdout.split_inclusive(|&byte| byte == 0).filter(|entry| !entry.ends_with(ours.as_bytes()));
        Ok(Tree(self.git(&["mktree", "-z", "--missing"]).input(entries.collect::<Vec<_>>().concat()).text()?))
    }

    pub fn deltas(&self, from: &Tree, to: &Tree) -> Result<Vec<Delta>> {
        if from == to {
            return Ok(Vec::new());
        }
        let mut compared = self.compared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., deltas)) = compared.as_ref().filter(|(old, new, _)| (old, new) == (from, to)) {
            return Ok(deltas.clone());
        }
        let deltas = self.deltas_of_each([(from, to)])?.concat();
        Ok(compared.insert((from.clone(), to.clone(), deltas)).2.clone())
    }

    /// The deltas of each pair of trees, from one git process.
    pub fn deltas_of_each<'a>(&self, pairs: impl IntoIterator<Item = (&'a Tree, &'a Tree)>) -> Result<Vec<Vec<Delta>>> {
        let pairs: Vec<_> = pairs.into_iter().map(|(from, to)| format!("{} {}\n", from.0, to.0)).collect();
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        // Git would read the whole index first, though it needs none for this.
        let compare = self.git(&["diff-tree", "--stdin", "-r", "-z", "--no-renames"]);
        let output = compare.env("GIT_INDEX_FILE", self.store.join("no-index")).input(pairs.concat()).bytes()?;
        let output = String::from_utf8_lossy(&output);
        let blob = |mode: &str, id: &str| (mode != "000000").then(|| Blob { mode: mode.into(), id: id.into() });
        let (mut rest, mut all) = (&*output, Vec::new());
        for pair in &pairs {
            // Git repeats each pair before its deltas, and passes over one that it cannot read.
            let Some(after) = rest.strip_prefix(pair) else { bail!("git cannot compare the trees {}", pair.trim()) };
            rest = after;
            let mut deltas = Vec::new();
            while let Some(entry) = rest.strip_prefix(':')
                && let Some((about, path, after)) = entry.splitn(3, '\0').collect_tuple()
                && let Some((old_mode, new_mode, old, new, _)) = about.split(' ').collect_tuple()
            {
                deltas.push(Delta { path: path.into(), old: blob(old_mode, old), new: blob(new_mode, new) });
                rest = after;
            }
            all.push(deltas);
        }
        Ok(all)
    }

    pub fn changed(&self, from: &Tree, to: &Tree) -> Result<Vec<String>> {
        Ok(self.deltas(from, to)?.into_iter().map(|delta| delta.path).collect())
    }

    /// The content of each blob, in order; empty for a submodule.
    pub fn contents<'a>(&self, blobs: impl Iterator<Item = &'a Blob>) -> Result<Vec<Vec<u8>>> {
        let ids: String = blobs.map(|blob| format!("{}\n", blob.id)).collect();
        let output = self.git(&["cat-file", "--batch=%(objectsize)"]).input(ids).bytes()?;
        let (mut rest, mut contents) = (&output[..], Vec::new());
        while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
            // An object that is missing has only this line.
            let size = String::from_utf8_lossy(&rest[..end]).parse::<usize>().ok();
            contents.push(rest[end + 1..][..size.unwrap_or(0)].to_vec());
            rest = &rest[end + 1 + size.map_or(0, |size| size + 1)..];
        }
        Ok(contents)
    }

    /// Stores `text` as a plain file.
    pub fn blob(&self, text: String) -> Result<Blob> {
        Ok(Blob { mode: "100644".into(), id: self.git(&["hash-object", "-w", "--stdin"]).input(text).text()? })
    }

    /// The text of one file of `tree`.
    pub fn text(&self, tree: &Tree, path: &str) -> Result<String> {
        self.git(&["cat-file", "blob", &format!("{}:{path}", tree.0)]).text()
    }

    /// The size of each blob in bytes, in order. It is 0 for a submodule.
    pub fn sizes<'a>(&self, blobs: impl Iterator<Item = &'a Blob>) -> Result<Vec<u64>> {
        let ids: String = blobs.map(|blob| format!("{}\n", blob.id)).collect();
        let sizes = self.git(&["cat-file", "--batch-check=%(objectsize)"]).input(ids).text()?;
        Ok(sizes.lines().map(|size| size.parse().unwrap_or(0)).collect())
    }

    /// A patch for a person or a model to read. [`Self::patch`] makes one that can be applied.
    pub fn diff(&self, from: &Tree, to: &Tree) -> Result<String> {
        self.git(&["diff-tree", "-r", "-p", "-M", "--no-color", &from.0, &to.0]).text()
    }

    /// The path and the number of each line that `git grep` finds with `options`, in `paths` or else anywhere.
    pub fn grep(&self, tree: &Tree, options: &[&str], paths: &[&str]) -> Result<Vec<(String, usize)>> {
        let search = self.git(&["grep", "-I", "-n", "-z", "--no-column", "--no-color"]).args(options);
        let found = search.args([&tree.0, "--"]).args(paths).answer()?.unwrap_or_default();
        let place = |line: &str| {
            let (path, number, _) = line.strip_prefix(&tree.0)?.strip_prefix(':')?.splitn(3, '\0').collect_tuple()?;
            Some((path.into(), number.parse().ok()?))
        };
        Ok(found.lines().filter_map(place).collect())
    }

    /// How many lines were added or removed.
    pub fn changed_lines(&self, from: &Tree, to: &Tree) -> Result<usize> {
        let counts = self.git(&["diff-tree", "-r", "-M", "--numstat", &from.0, &to.0]).text()?;
        Ok(counts
            .lines()
            .flat_map(|line| line.split('\t').take(2))
            .filter_map(|count| count.parse::<usize>().ok())
            .sum())
    }

    /// `ours` with the edit from `ancestor` to `theirs` applied; `None` if they conflict.
    pub fn merge(&self, ours: &Blob, ancestor: &Blob, theirs: &Blob) -> Result<Option<Blob>> {
        if [ours, ancestor, theirs].iter().any(|blob| !blob.mode.starts_with("100")) {
            return Ok(None);
        }
        let scratch = self.scratch()?;
        let files = ["ours", "ancestor", "theirs"].map(|name| scratch.path().join(name));
        for (file, blob) in files.iter().zip([ours, ancestor, theirs]) {
            fs_err::write(file, self.git(&["cat-file", "blob", &blob.id]).bytes()?)?;
        }
        let merged = self.git(&["merge-file", "-p"]).args(&files).output()?;
        if !merged.status.success() {
            return Ok(None);
        }
        let id = self.git(&["hash-object", "-w", "--stdin"]).input(merged.stdout).text()?;
        Ok(Some(Blob { mode: theirs.mode.clone(), id }))
    }

    /// A patch that turns `from` into `to` when `git apply` runs at the top of the checkout.
    pub fn patch(&self, from: &Tree, to: &Tree) -> Result<Vec<u8>> {
        let [old, new] = ["--src-prefix=a", "--dst-prefix=b"].map(|flag| format!("{flag}/{}", self.prefix));
        self.git(&["diff-tree", "-r", "-p", "--binary", "--no-color", &old, &new, &from.0, &to.0]).bytes()
    }

    /// Applies a patch from [`Self::patch`] to `commit`, and returns the tree of the whole checkout.
    pub fn patched(&self, commit: &str, patch: Vec<u8>) -> Result<String> {
        let scratch = self.scratch()?;
        self.indexed(&scratch, &["-c", "core.sparseCheckout=false", "read-tree", commit]).bytes()?;
        self.indexed(&scratch, &["apply", "--cached", "--whitespace=nowarn"]).input(patch).bytes()?;
        self.indexed(&scratch, &["write-tree", "--missing-ok"]).text()
    }

    /// Every file of a tree, by its path.
    pub fn files(&self, tree: &Tree) -> Result<BTreeMap<String, Blob>> {
        let file = |entry: &String| {
            let (about, path) = entry.split_once('\t')?;
            let [mode, _, id] = about.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((path.into(), Blob { mode: mode.into(), id: id.into() }))
        };
        Ok(self.git(&["ls-tree", "-r", "-z", &tree.0]).fields()?.iter().filter_map(file).collect())
    }

    /// Puts the old side of each delta back into the working tree.
    pub fn undo(&self, deltas: &[Delta]) -> Result<()> {
        let mut entries = String::new();
        for Delta { path, old, .. } in deltas {
            let Some(Blob { mode, id }) = old else {
                let file = self.project.path(path);
                // A repository that an agent cloned in is too much to delete unasked.
                if file.is_dir() && !file.is_symlink() {
                    continue;
                }
                fs_err::remove_file(&file)?;
                // `remove_dir` takes only a folder that is empty.
                file.ancestors().skip(1).find(|folder| std::fs::remove_dir(folder).is_err());
                continue;
            };
            entries += &format!("{mode} {id}\t{}{path}\0", self.prefix);
        }
        let scratch = self.scratch()?;
        self.indexed(&scratch, &["update-index", "-z", "--index-info"]).input(entries).bytes()?;
        self.indexed(&scratch, &["checkout-index", "--all", "--force"]).bytes().map(drop)
    }

    /// The moves of HEAD between two commits that were not local commits, such as pulls, each as its start and its end.
    pub fn incoming(&self, from: &str, to: &str) -> Result<Vec<(String, String)>> {
        let reflog = self.git(&["reflog", "-n500", "--format=%H %gs"]).answer()?.unwrap_or_default();
        let moves: Vec<_> = reflog.lines().filter_map(|line| line.split_once(' ')).collect();
        let Some(start) = moves.iter().position(|(commit, _)| *commit == from) else {
            // Without the reflog, a commit cannot be told from a pull; a review too many is the lesser harm.
            let is_child =
                self.git(&["rev-parse", "-q", "--verify", &format!("{to}^")]).answer()?.as_deref() == Some(from);
            return Ok(if is_child { Vec::new() } else { vec![(from.into(), to.into())] });
        };
        let mut ranges: Vec<(String, String)> = Vec::new();
        for pair in moves[..=start].windows(2).rev() {
            let ((after, reason), (before, _)) = (pair[0], pair[1]);
            let is_local =
                ["commit:", "commit (amend)", "commit (initial)"].iter().any(|kind| reason.starts_with(kind));
            match ranges.last_mut() {
                _ if is_local => {}
                Some((_, end)) if end == before => *end = after.into(),
                _ => ranges.push((before.into(), after.into())),
            }
        }
        Ok(ranges)
    }
}

/// Copies the person's index, as a cache of what has not changed. The copy keeps the file's time, which tells git which
/// entries to doubt.
fn copy_index(from: &Path, to: &Path) -> Result<()> {
    let Some(mut source) = fs::absent_is_none(fs_err::File::open(from))? else { return Ok(()) };
    let mut copy = fs_err::File::create(to)?;
    std::io::copy(source.file_mut(), copy.file_mut())?;
    Ok(copy.set_modified(source.metadata()?.modified()?)?)
}

/// The paths that none of `patterns` covers.
pub fn outside(paths: &[String], patterns: &[String]) -> Vec<String> {
    paths.iter().filter(|path| !glob::matches_any(patterns, path)).cloned().collect()
}
