//! A bare copy of a repository with a pack or skills, which gives exact bytes at any commit and works offline.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::{Problem, nearest};
use gatewalk_sys::git::Git;
use gatewalk_sys::home::Home;
use gatewalk_sys::{fs, hash};
use git2::{ObjectFormat, Repository, RepositoryInitOptions};

use super::cache::Cache;
use super::commit::CommitFiles;
use super::files::{Bundle, RawFiles};
use super::lock::{Pin, is_full_id, is_hex};
use super::manifest::MANIFEST;
use super::source;

const DEFAULT_BRANCH: &str = "refs/remote/HEAD";
/// The last refspec is a pattern, so that a repository whose HEAD names no branch can still be fetched.
const REFSPECS: [&str; 3] = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "+HEAD*:refs/remote/HEAD*"];
const SETTINGS: [&str; 5] = [
    "protocol.ext.allow=never",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=100",
    "http.lowSpeedTime=60",
];

pub struct Mirror {
    dir: PathBuf,
    url: String,
    /// The URL without credentials.
    name: String,
    _lock: std::fs::File,
}

impl Mirror {
    pub fn open(home: &Home, url: &str) -> Result<Self> {
        let name = source::without_credentials(url);
        let parent = Cache::Git.path(home);
        fs_err::create_dir_all(&parent)?;
        let dir = parent.join(hash::short(&name));
        let lock = fs::lock(&dir.with_extension("lock"))?;
        let mirror = Self { dir, url: url.to_owned(), name, _lock: lock };
        if mirror.repository().is_err() {
            mirror.start_over(ObjectFormat::Sha1)?;
        }
        Ok(mirror)
    }

    /// It is opened for each question, since a fetch may have changed it.
    fn repository(&self) -> Result<Repository> {
        Ok(Repository::open_bare(&self.dir)?)
    }

    fn start_over(&self, format: ObjectFormat) -> Result<()> {
        fs::absent_is_none(fs_err::remove_dir_all(&self.dir))?;
        let mut options = RepositoryInitOptions::new();
        Ok(Repository::init_opts(&self.dir, options.bare(true).external_template(false).object_format(format))
            .map(drop)?)
    }

    fn git(&self) -> Git {
        Git::at(&self.dir).args(["--git-dir=."]).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
    }

    /// The commit that the ref of `wanted` names now. Offline, the last fetch does, unless it is older than `wanted`.
    pub fn latest(&self, wanted: &Pin, notes: &mut Vec<String>) -> Result<String> {
        let reference = wanted.reference.as_deref();
        if let Err(error) = self.fetch() {
            let behind = wanted.commit.as_deref().is_some_and(|commit| !matches!(self.find(commit), Ok(Some(_))));
            if behind || self.commit_of(reference).is_err() {
                return Err(error);
            }
            notes.push(format!("{error:#}; using what was fetched earlier"));
        } else if let Some(commit) = reference.filter(|id| is_full_id(id)) {
            self.obtain(commit)?;
        }
        self.commit_of(reference)
    }

    /// Brings in every branch and tag.
    fn fetch(&self) -> Result<()> {
        match self.fetch_refs(&REFSPECS) {
            Err(error) if error.to_string().contains("client sha1; server sha256") => {
                self.start_over(ObjectFormat::Sha256)?;
                self.fetch_refs(&REFSPECS)
            }
            other => other,
        }
    }

    fn fetch_refs(&self, refspecs: &[&str]) -> Result<()> {
        let git = self.git().args(["fetch", "--quiet", "--prune", "--no-recurse-submodules", "--", &self.url]);
        let output = git.online().args(refspecs).output()?;
        if output.status.success() {
            return Ok(());
        }
        let said = source::scrub(&String::from_utf8_lossy(&output.stderr), &self.url);
        let lines = said.lines().take_while(|line| !line.trim().is_empty()).filter(|line| !line.contains("askpass"));
        let why: Vec<_> = lines.map(|line| line.trim().trim_start_matches("fatal: ")).collect();
        Err(Problem::new(format!("cannot fetch {}: {}", self.name, why.join("; ")))
            .hint("check the address, and that `git ls-remote` reads it with your credential helper or SSH key")
            .into())
    }

    /// The commit that a branch, tag or commit id names here; with no `reference`, the default branch's.
    fn commit_of(&self, reference: Option<&str>) -> Result<String> {
        // A ref is only ever looked up in this listing, so it cannot be taken for an option or a revision.
        let target = |it: git2::Reference| Some((it.name().ok()?.to_owned(), it.target()?.to_string()));
        let refs: BTreeMap<String, String> = self.repository()?.references()?.flatten().filter_map(target).collect();
        let below = |prefix| refs.keys().filter_map(move |name| name.strip_prefix(prefix));
        let branches: Vec<&str> = below("refs/heads/").collect();
        let names = match (reference, branches.as_slice()) {
            (None | Some("HEAD"), [only]) => vec![DEFAULT_BRANCH.to_owned(), format!("refs/heads/{only}")],
            (None | Some("HEAD"), _) => vec![DEFAULT_BRANCH.to_owned()],
            (Some(name), _) => ["", "refs/tags/", "refs/heads/"].map(|prefix| format!("{prefix}{name}")).into(),
        };
        let id = names.iter().find_map(|name| refs.get(name).map(String::as_str));
        if let Some(commit) = id.or(reference).map(|id| self.find(id)).transpose()?.flatten() {
            return Ok(commit);
        }
        let listed =
            format!("name one with --ref; its branches include {}", branches[..branches.len().min(8)].join(", "));
        let (what, fix) = match reference {
            _ if refs.is_empty() => ("has no commits".to_owned(), "commit and push to it first".to_owned()),
            None => ("has no default branch".to_owned(), listed),
            Some(name) => (
                format!("has no branch, tag or commit `{name}`"),
                nearest(name, below("refs/heads/").chain(below("refs/tags/")))
                    .map_or(listed, |meant| format!("did you mean `{meant}`?")),
            ),
        };
        Err(Problem::new(format!("{} {what}", self.name)).hint(fix).into())
    }

    /// The full id of a commit that is already here.
    fn find(&self, id: &str) -> Result<Option<String>> {
        let repository = self.repository()?;
        let object = is_hex(id).then(|| repository.find_object_by_prefix(id, None).ok()).flatten();
        Ok(object.and_then(|object| Some(object.peel_to_commit().ok()?.id().to_string())))
    }

    /// Makes sure that a commit, given by its full id, is here. It may be on no branch any more.
    pub fn obtain(&self, commit: &str) -> Result<()> {
        if self.find(commit)?.is_none() {
            self.fetch()?;
        }
        if self.find(commit)?.is_none() && self.fetch_refs(&[&format!("{commit}:refs/pinned/{commit}")]).is_err() {
            return Err(Problem::new(format!("{} does not have commit {commit}", self.name))
                .hint("push that commit, or move to the current one with `gatewalk rules update` or `gatewalk skills update`")
                .into());
        }
        Ok(())
    }

    pub fn files(&self, commit: &str) -> Result<CommitFiles> {
        CommitFiles::of(self.repository()?, commit)
    }

    /// The pack in `folder` at `commit`.
    pub fn pack(&self, commit: &str, folder: Option<&str>) -> Result<RawFiles> {
        let (files, prefix) = (self.files(commit)?, folder.map(|folder| format!("{folder}/")).unwrap_or_default());
        if !files.paths().any(|path| path.strip_prefix(&prefix) == Some(MANIFEST)) {
            let fix = match files.paths().find_map(|path| path.strip_suffix(MANIFEST)?.strip_suffix('/')) {
                Some(folder) => format!("there is one in {folder}: try `--path {folder}`"),
                None => "check --path and --ref; `gatewalk rules new DIR` starts a pack".to_owned(),
            };
            return Err(Problem::new(format!("{} has no {prefix}{MANIFEST}", self.name)).hint(fix).into());
        }
        files.read(folder, Bundle::Pack)
    }
}
