//! A repository of entries that several projects share. Only `memory sync` reaches it; all else uses the clone.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::home::Home;
use gatewalk_sys::secrets::secret_in;
use gatewalk_sys::{fs, hash, text};
use serde::Serialize;

use crate::memory::index;
use crate::rules::source::{self, Source};

/// The entries lie in this folder of the repository, which may hold other things too.
const ENTRIES: &str = "memory";
/// How often a push is tried when someone else has pushed first.
const ROUNDS: usize = 3;

pub struct SharedRepository {
    /// The URL as given, so possibly with credentials. It is never written to the clone.
    url: String,
    dir: PathBuf,
}

/// How many entries were added, changed or removed.
#[derive(Serialize)]
pub struct Synced {
    pub url: String,
    pub folder: PathBuf,
    pub sent: usize,
    pub received: usize,
}

impl SharedRepository {
    /// The repository at `url`. A relative folder starts at `root`.
    pub fn of(home: &Home, url: &str, root: &Path) -> Result<Self> {
        let url = match Source::parse(url, root)? {
            Source::Local(path) => path.to_string_lossy().into_owned(),
            Source::Remote(_) | Source::Builtin(_) => url.to_owned(),
        };
        let plain = source::without_credentials(&url);
        let key = hash::short(plain.trim_end_matches('/').trim_end_matches(".git"));
        Ok(Self { dir: home.memory().join(key), url })
    }

    pub fn entries(&self) -> PathBuf {
        self.dir.join(ENTRIES)
    }

    fn git<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Git {
        Git::at(&self.dir).args(["-c", "core.autocrlf=false"]).args(args)
    }

    fn remote<'a>(&'a self, before: &[&'a str], after: &'a str) -> Result<String> {
        self.git(before.iter().copied().chain(["--", &self.url, after])).online().text().map_err(|error| {
            let said = source::scrub(&format!("{error:#}"), &self.url);
            Problem::new(format!("cannot sync with {}: {said}", source::without_credentials(&self.url)))
                .hint("check `memory.url` and your access; no entry is lost, so just sync again")
                .into()
        })
    }

    /// Commits the clone's entries, takes in the repository's, and pushes.
    pub fn sync(&self, project: &str, root: &Path) -> Result<Synced> {
        fs_err::create_dir_all(&self.dir)?;
        let _lock = fs::lock(&self.dir.with_extension("lock"))?;
        self.git(["init", "--quiet"]).text()?;
        if !self.entries().exists() {
            // Whoever removes the folder is tidying their disk, and does not mean to forget all that the team knows.
            let gone = self.git(["ls-files", "-z", "--deleted", "--", ENTRIES]).bytes()?;
            self.git(["checkout-index", "--index", "-z", "--stdin"]).input(gone).text()?;
        }
        self.commit(project, root)?;
        let before = self.head()?;
        let mut round = 1;
        let sent = loop {
            let (branch, theirs) = self.fetch()?;
            theirs.as_deref().map(|theirs| self.take_in(theirs, root)).transpose()?;
            let sent = self.difference(theirs.as_deref())?;
            if sent == 0 {
                break sent;
            }
            match self.remote(&["push", "--quiet"], &format!("HEAD:{branch}")) {
                Err(_) if round < ROUNDS && self.fetch()?.1 != theirs => round += 1,
                pushed => break pushed.map(|_| sent)?,
            }
        };
        let received = self.difference(before.as_deref())?;
        Ok(Synced { url: source::without_credentials(&self.url), folder: self.entries(), sent, received })
    }

    fn head(&self) -> Result<Option<String>> {
        self.git(["rev-parse", "--quiet", "--verify", "HEAD"]).answer()
    }

    /// Runs a command that may commit, as whoever commits in `root`: an identity is often set for one folder only.
    fn record<'a>(&self, root: &Path, args: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let mut git = self.git([]);
        for key in ["user.name", "user.email"] {
            if let Some(value) = Git::at(root).args(["config", key]).answer()? {
                git = git.args(["-c", &format!("{key}={value}")]);
            }
        }
        git.args(args).text().map(drop).map_err(|error| {
            Problem::new(format!("cannot commit in {}: {error:#}", self.dir.display()))
                .hint("fix that, or commit there yourself; no entry is lost, so just sync again")
                .into()
        })
    }

    fn conflicts(&self) -> Result<Vec<String>> {
        self.git(["diff", "-z", "--name-only", "--diff-filter=U"]).fields()
    }

    fn commit(&self, project: &str, root: &Path) -> Result<()> {
        let unsettled = self.conflicts()?;
        if !unsettled.is_empty() {
            let problem =
                Problem::new(format!("{} is still in conflict, so nothing was sent", text::short_list(&unsettled)));
            return Err(problem.hint(format!("in {}, settle it, commit, and sync again", self.dir.display())).into());
        }
        let changed = self.git(["ls-files", "-z", "--modified", "--others", "--", ENTRIES]).fields()?;
        let is_entry = |file: &&String| file.rsplit('/').next().and_then(index::id_of).is_some();
        let changed: Vec<_> = changed.iter().filter(is_entry).map(String::as_str).collect();
        for file in changed.iter().map(|file| self.dir.join(file)) {
            if let Some(secret) = secret_in(&fs::read_text(&file)?.unwrap_or_default()) {
                let problem = Problem::new(format!("{} holds {secret}, so nothing was sent", file.display()));
                return Err(problem.hint("take it out, and sync again").into());
            }
        }
        self.git(["update-index", "--add", "--remove", "-z", "--stdin"]).input(changed.join("\0")).text()?;
        if self.git(["diff", "--cached", "--quiet"]).answer()?.is_none() {
            self.record(root, ["commit", "--quiet", "--message", &format!("Update the memory from {project}")])?;
        }
        Ok(())
    }

    /// The repository's default branch, and its commit unless it has none yet.
    fn fetch(&self) -> Result<(String, Option<String>)> {
        let listed = self.remote(&["ls-remote", "--symref"], "HEAD")?;
        let named = listed.lines().find_map(|line| line.strip_prefix("ref: ")?.split('\t').next());
        let branch = named.unwrap_or("refs/heads/main");
        if self.remote(&["ls-remote"], branch)?.is_empty() {
            return Ok((branch.into(), None));
        }
        self.remote(&["fetch", "--quiet", "--no-tags"], branch)?;
        Ok((branch.into(), Some(self.git(["rev-parse", "FETCH_HEAD"]).text()?)))
    }

    fn take_in(&self, theirs: &str, root: &Path) -> Result<()> {
        // `--ff` overrides a `merge.ff = only` that the person has set for their own work.
        let merge = ["merge", "--quiet", "--ff", "--no-edit", "--allow-unrelated-histories", theirs];
        let Err(error) = self.record(root, merge) else { return Ok(()) };
        let both = self.conflicts()?;
        if both.is_empty() {
            return Err(error);
        }
        self.git(["merge", "--abort"]).text()?;
        let problem = Problem::new(format!("{} changed both here and in the repository", text::short_list(&both)));
        let hint = format!("in {}, run `git merge {theirs}`, settle it, commit, and sync again", self.dir.display());
        Err(problem.hint(hint).into())
    }

    /// How many entries differ between the clone and `commit`.
    fn difference(&self, commit: Option<&str>) -> Result<usize> {
        let listed = match commit {
            Some(commit) => self.git(["diff", "-z", "--name-only", "--no-renames", commit, "HEAD", "--", ENTRIES]),
            None => self.git(["ls-files", "-z", "--", ENTRIES]),
        };
        Ok(listed.fields()?.len())
    }
}
