//! A temporary repository with the files of one tree. Making it writes nothing in the person's `.git`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use gatewalk_sys::fs;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::{DIR, Project, STATE};

use super::dependencies;
use super::relocation::Relocation;
use crate::work::trees::{Blob, Trees};

const PREFIX: &str = "gatewalk-base";

pub struct BaseCheckout<'a> {
    project: &'a Project,
    /// Holds the checkout, its index and Python's guard.
    folder: PathBuf,
    moved: Relocation,
    /// The project's folder within the checkout.
    pub root: PathBuf,
    is_temporary: bool,
}

/// The note of the folder outlives a killed job, so that the next one clears up.
fn note(project: &Project) -> PathBuf {
    project.path(STATE).join("jobs/base-checkout.txt")
}

/// The caller is the checks job, or has seen that none runs.
pub fn remove_left_over(project: &Project) {
    let Ok(folder) = std::fs::read_to_string(note(project)).map(PathBuf::from) else { return };
    if !fs::is_temporary(&folder, PREFIX) || fs::absent_is_none(std::fs::remove_dir_all(folder)).is_ok() {
        let _ = std::fs::remove_file(note(project));
    }
}

impl<'a> BaseCheckout<'a> {
    pub fn new(
        project: &'a Project,
        trees: &Trees,
        files: &BTreeMap<String, Blob>,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Self> {
        if fs::resolve(&std::env::temp_dir()).starts_with(&project.checkout.top) {
            bail!("the folder for temporary files lies inside the repository");
        }
        let temp = tempfile::Builder::new().prefix(PREFIX).tempdir().context("cannot make a temporary folder")?;
        let folder = fs::resolve(temp.path());
        fs::write_atomic(&note(project), folder.to_string_lossy().as_bytes())?;
        let _ = temp.keep();
        let checkout = Self::empty(project, trees, folder, true);
        checkout.fill(trees, files, must_stop).map(|()| checkout)
    }

    /// Makes a checkout in `folder` that stays, and returns the project's folder in it.
    pub fn lasting(project: &Project, trees: &Trees, files: &BTreeMap<String, Blob>, folder: &Path) -> Result<PathBuf> {
        let checkout = BaseCheckout::empty(project, trees, fs::resolve(folder), false);
        checkout.fill(trees, files, &|| false).map(|()| checkout.root.clone())
    }

    fn empty(project: &'a Project, trees: &Trees, folder: PathBuf, is_temporary: bool) -> Self {
        let from = project.checkout.top.clone();
        // Gradle and others name a project after its folder.
        let to = folder.join("files").join(from.file_name().unwrap_or_default());
        let root = fs::normalize(&to.join(trees.prefix()));
        Self { project, folder, root, moved: Relocation { from, to }, is_temporary }
    }

    fn fill(&self, trees: &Trees, files: &BTreeMap<String, Blob>, must_stop: &dyn Fn() -> bool) -> Result<()> {
        // It will hold the project's ignored files, secrets among them, in a folder that all users share.
        fs::make_private(&self.folder)?;
        fs_err::create_dir_all(&self.root)?;
        let head = trees.git(&["rev-parse", "-q", "--verify", "HEAD"]).answer()?;
        self.fill_index(trees, head.as_deref(), files)?;
        self.restore_files(trees)?;
        self.init_repository(trees, head.as_deref())?;
        self.refuse_fixed_paths(files)?;
        dependencies::copy(self.project, &self.moved, must_stop)?;
        fs::write_atomic(&self.guard().join("sitecustomize.py"), include_str!("sitecustomize.py"))
    }

    fn indexed(&self, trees: &Trees, args: &[&str]) -> Git {
        trees
            .git(&["-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"])
            .args(args)
            .env("GIT_INDEX_FILE", self.folder.join("index"))
    }

    /// A tree holds only the project, so the rest of the repository is taken from `head`.
    fn fill_index(&self, trees: &Trees, head: Option<&str>, files: &BTreeMap<String, Blob>) -> Result<()> {
        let prefix = trees.prefix();
        let committed = head.map(|head| trees.git(&["ls-tree", "-r", "-z", head]).fields()).transpose()?;
        let is_beside = |entry: &String| {
            let inside = entry.split_once('\t').and_then(|(_, path)| path.strip_prefix(prefix));
            inside.is_none_or(|path| Path::new(path).starts_with(DIR))
        };
        let own = files.iter().map(|(path, Blob { mode, id })| format!("{mode} {id}\t{prefix}{path}"));
        let entries = committed.into_iter().flatten().filter(is_beside).chain(own);
        self.indexed(trees, &["update-index", "-z", "--index-info"]).input_fields(entries).bytes().map(drop)
    }

    /// Writes the tree's files, over whatever has changed them.
    pub fn restore_files(&self, trees: &Trees) -> Result<()> {
        let into = format!("--prefix={}/", self.moved.to.display());
        self.indexed(trees, &["checkout-index", "--all", "--force", &into]).bytes()?;
        let entries = self.indexed(trees, &["ls-files", "-z", "--stage"]).fields()?;
        for (_, path) in entries.iter().filter_map(|entry| entry.strip_prefix("120000 ")?.split_once('\t')) {
            let link = self.moved.to.join(path);
            // Where git makes no links, this is a plain file.
            let Ok(target) = std::fs::read_link(&link) else { continue };
            fs_err::remove_file(&link)?;
            dependencies::link(&self.moved.link(Path::new(path), &target), &link)?;
        }
        trees.fill_in_large_files(&self.root)
    }

    /// Lets checks ask git for the files and the history. The objects are borrowed, and there are no branches or tags.
    fn init_repository(&self, trees: &Trees, head: Option<&str>) -> Result<()> {
        let format = trees.git(&["rev-parse", "--show-object-format"]).text()?;
        let git = || Git::at(&self.moved.to).args(["-c", "core.hooksPath=/dev/null"]);
        git().args(["init", "-q", "--template=", &format!("--object-format={format}")]).bytes()?;
        let (theirs, ours) = (&self.project.checkout.common_dir, self.moved.to.join(".git"));
        let stores = [theirs, &self.project.path(STATE)].map(|store| format!("{}\n", store.join("objects").display()));
        fs::write_atomic(&ours.join("objects/info/alternates"), stores.concat())?;
        fs::absent_is_none(fs_err::copy(theirs.join("shallow"), ours.join("shallow")))?;
        fs::absent_is_none(fs_err::copy(self.folder.join("index"), ours.join("index")))?;
        head.map(|head| git().args(["update-ref", "--no-deref", "HEAD", head]).bytes()).transpose().map(drop)
    }

    /// A script that names the person's folder would run there. Rewriting it would make it another tree.
    fn refuse_fixed_paths(&self, files: &BTreeMap<String, Blob>) -> Result<()> {
        let steers = regex!(concat!(
            r"^[^.].*\.(sh|ini)$",
            r"|(^|/)(Makefile|justfile|package\.json|(pyproject|Cargo)\.toml|go\.(mod|work)|conftest\.py)$"
        ));
        for path in files.keys().filter(|path| steers.is_match(path)) {
            if std::fs::read_to_string(self.root.join(path)).is_ok_and(|text| self.moved.is_in(&text)) {
                bail!("{path} names the project's own folder");
            }
        }
        Ok(())
    }

    fn guard(&self) -> PathBuf {
        self.folder.join("python")
    }

    /// `command` as it runs here, with nothing in it or its environment that leads to the person's files.
    pub fn shell(&self, command: &str) -> Result<Command> {
        let command = self.moved.command(command)?.replace("PYTHONPATH=", "PYTHONPATH=${GATEWALK_PYTHON_GUARD}:");
        let mut shell = crate::checks::shell(&command, &self.root);
        let inherited = std::env::vars_os().filter_map(|(name, value)| Some((name, value.into_string().ok()?)));
        let set: Vec<_> = shell
            .get_envs()
            .map(|(name, value)| (name.to_owned(), value.map(|it| it.to_string_lossy().into_owned())))
            .collect();
        let values: BTreeMap<_, _> = inherited.map(|(name, value)| (name, Some(value))).chain(set).collect();
        for (name, value) in values {
            if let Some(value) = value.filter(|value| self.moved.is_in(value)) {
                shell.env(name, self.moved.text(&value));
            }
        }
        let paths = std::env::var("PYTHONPATH").ok().map(|paths| self.moved.text(&paths));
        let paths = [self.guard()].into_iter().chain(paths.iter().flat_map(std::env::split_paths));
        shell.env("PYTHONPATH", std::env::join_paths(paths)?).env("PYTHONDONTWRITEBYTECODE", "1");
        shell.env("GATEWALK_PYTHON_GUARD", self.guard());
        shell.env("GATEWALK_MOVED_FROM", &self.moved.from).env("GATEWALK_MOVED_TO", &self.moved.to);
        // In a shared folder Cargo would take one tree's build for the other's.
        if self.root.join("Cargo.toml").exists() || std::env::var_os("CARGO_TARGET_DIR").is_some() {
            shell.env("CARGO_TARGET_DIR", self.root.join("target"));
        }
        Ok(shell)
    }

    /// Whether a run that printed `output` has used the person's files after all.
    pub fn has_reached_project(&self, output: &str) -> bool {
        self.guard().join("reached").exists() || self.moved.is_in(output)
    }
}

impl Drop for BaseCheckout<'_> {
    fn drop(&mut self) {
        if self.is_temporary {
            remove_left_over(self.project);
        }
    }
}
