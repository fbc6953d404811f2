//! The one way to run git, and what can be learnt about a checkout without running it.

pub mod objects;
pub mod status;

use std::ffi::OsStr;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::Result;

use super::{fs, name};
use crate::error::Problem;
use crate::process::{Dialogue, Ending, Process, ProcessError};

/// These variables are set when Gatewalk is started from a git hook or alias, and would redirect every call.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_EXTERNAL_DIFF",
];

/// One call of the git CLI.
pub struct Git(Process);

impl Git {
    pub fn at(dir: &Path) -> Self {
        // With a working directory, a static binary forks instead of spawning, which costs a millisecond a call.
        let git = Process::with_dir_option("git", "-C", dir);
        let git = git.env("LC_ALL", "C").env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        Self(INHERITED.into_iter().fold(git, Process::env_remove))
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self(self.0.args(args))
    }

    pub fn env(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        Self(self.0.env(name, value))
    }

    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self(self.0.input(bytes))
    }

    /// The input of a `-z` command, whose fields may hold file names.
    pub fn input_fields(self, fields: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let text: String = fields.into_iter().map(|field| format!("{}\0", field.as_ref())).collect();
        self.input(name::to_bytes(&text))
    }

    /// Marks a call that reaches a remote: it asks for credentials on a terminal, and fails at once without one.
    pub fn online(self) -> Self {
        match std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
            true => self.env("GIT_TERMINAL_PROMPT", "1"),
            // ssh and the credential manager would ask by other ways than stdin.
            false => {
                self.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force").env("GCM_INTERACTIVE", "never")
            }
        }
    }

    /// Runs git, whatever its exit status.
    pub fn output(mut self) -> Result<Output> {
        self.0.capture().map_err(with_install_hint)
    }

    /// Runs git and returns its stdout. A failure becomes an error that names the command and quotes git.
    pub fn bytes(self) -> Result<Vec<u8>> {
        self.0.stdout().map_err(with_install_hint)
    }

    pub fn dialogue(self) -> Result<Dialogue> {
        self.0.dialogue().map_err(with_install_hint)
    }

    /// Git's stdout as text, without the last line end.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    /// The NUL-separated fields that a `-z` command prints.
    pub fn fields(self) -> Result<Vec<String>> {
        Ok(name::from_bytes(&self.bytes()?).split_terminator('\0').map(String::from).collect())
    }

    /// Git's stdout if it succeeded, for questions that git answers "no" to by failing.
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()))
    }
}

fn with_install_hint(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(ProcessError { ending: Ending::NotStarted(_), .. }) => {
            Problem::new(error.to_string()).hint("install git and put it on PATH").into()
        }
        _ => error,
    }
}

/// A working tree and its git folders, found without starting git.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    pub top: PathBuf,
    pub git_dir: PathBuf,
    /// The folder that all worktrees of the repository share.
    pub common_dir: PathBuf,
}

impl Checkout {
    /// The checkout that holds `path`, which must be resolved and need not exist.
    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    fn at(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        if dot_git.metadata().ok()?.is_dir() && dot_git.join("HEAD").is_file() {
            return Some(Self { top: top.into(), common_dir: dot_git.clone(), git_dir: dot_git });
        }
        let pointer = std::fs::read_to_string(&dot_git).ok()?;
        let git_dir = fs::resolve(&top.join(pointer.strip_prefix("gitdir:")?.trim()));
        let common = std::fs::read_to_string(git_dir.join("commondir"));
        let common_dir = common.map_or_else(|_| git_dir.clone(), |text| fs::resolve(&git_dir.join(text.trim())));
        Some(Self { top: top.into(), git_dir, common_dir })
    }

    /// The main checkout's top, if this is a linked worktree of one.
    pub fn main_top(&self) -> Option<&Path> {
        let linked = self.git_dir != self.common_dir && self.common_dir.ends_with(".git");
        self.common_dir.parent().filter(|_| linked && !self.is_of_bare_clone())
    }

    /// Whether this is a worktree of a repository that has no checkout of its own, and so no index.
    pub fn is_of_bare_clone(&self) -> bool {
        self.git_dir != self.common_dir && !self.common_dir.join("index").exists()
    }

    /// The submodules that are checked out, at any depth, each before those inside it.
    pub fn submodules(&self) -> Result<Vec<Self>> {
        if !self.top.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let listed =
            Git::at(&self.top).args(["config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$"]).answer()?;
        let mut found = Vec::new();
        for (_, path) in listed.iter().flat_map(|listed| listed.split('\0')).filter_map(|entry| entry.split_once('\n'))
        {
            let top = fs::resolve(&self.top.join(path));
            if let Some(submodule) = Self::at(&top).filter(|_| top != self.top && top.starts_with(&self.top)) {
                let inner = submodule.submodules()?;
                found.extend([submodule].into_iter().chain(inner));
            }
        }
        Ok(found)
    }

    /// The branch that is checked out; `None` on a detached HEAD.
    pub fn branch(&self) -> Result<Option<String>> {
        let head = fs_err::read_to_string(self.git_dir.join("HEAD"))?;
        match head.trim().strip_prefix("ref: refs/heads/") {
            // A repository that keeps its refs in a reftable has this name in its HEAD file.
            Some(".invalid") => Git::at(&self.top).args(["symbolic-ref", "-q", "--short", "HEAD"]).answer(),
            branch => Ok(branch.map(String::from)),
        }
    }

    /// The branch that a stopped rebase will return to.
    pub fn branch_in_rebase(&self) -> Option<String> {
        let name = fs_err::read_to_string(self.git_dir.join("rebase-merge/head-name")).ok()?;
        name.trim().strip_prefix("refs/heads/").map(String::from)
    }

    /// Whether a merge, rebase, cherry-pick or revert is under way.
    pub fn is_merging(&self) -> bool {
        let marks = ["MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
        marks.iter().any(|mark| self.git_dir.join(mark).exists())
    }
}
