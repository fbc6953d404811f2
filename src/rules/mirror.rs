//! A bare copy of a pack's repository, which gives exact bytes at any commit and works offline.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use gatewalk_sys::error::{Problem, nearest};
use gatewalk_sys::git::Git;
use gatewalk_sys::home::Home;
use gatewalk_sys::{fs, hash};

use super::cache::Cache;
use super::files::{self, RawFiles, SizeCounter};
use super::lock::is_hex;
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
        if !mirror.dir.join("HEAD").is_file() || !mirror.dir.join("objects").is_dir() {
            mirror.start_over("sha1")?;
        }
        Ok(mirror)
    }

    fn start_over(&self, object_format: &str) -> Result<()> {
        fs::absent_is_none(fs_err::remove_dir_all(&self.dir))?;
        fs_err::create_dir(&self.dir)?;
        let init = ["init", "--quiet", "--bare", "--template=", "--object-format", object_format];
        Git::at(&self.dir).args(init).bytes().map(drop)
    }

    fn git(&self) -> Git {
        Git::at(&self.dir).args(["--git-dir=."]).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
    }

    /// Brings in every branch and tag.
    pub fn fetch(&self) -> Result<()> {
        match self.fetch_refs(&REFSPECS) {
            Err(error) if error.to_string().contains("client sha1; server sha256") => {
                self.start_over("sha256")?;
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
    pub fn commit_of(&self, reference: Option<&str>) -> Result<String> {
        // A ref is only ever looked up in this listing, so it cannot be taken for an option or a revision.
        let listing = self.git().args(["for-each-ref", "--format=%(refname) %(objectname)"]).text()?;
        let refs: BTreeMap<&str, &str> = listing.lines().filter_map(|line| line.split_once(' ')).collect();
        let below = |prefix| refs.keys().filter_map(move |name| name.strip_prefix(prefix));
        let branches: Vec<&str> = below("refs/heads/").collect();
        let names = match (reference, branches.as_slice()) {
            (None | Some("HEAD"), [only]) => vec![DEFAULT_BRANCH.to_owned(), format!("refs/heads/{only}")],
            (None | Some("HEAD"), _) => vec![DEFAULT_BRANCH.to_owned()],
            (Some(name), _) => ["", "refs/tags/", "refs/heads/"].map(|prefix| format!("{prefix}{name}")).into(),
        };
        let id = names.iter().find_map(|name| refs.get(name.as_str()).copied());
        if let Some(commit) = id.or(reference).map(|id| self.find(id)).transpose()?.flatten() {
            return Ok(commit);
        }
        let listed =
            format!("name one with --ref; its branches include {}", branches[..branches.len().min(8)].join(", "));
        let (what, fix) = match reference {
            _ if refs.is_empty() => ("has no commits".to_owned(), "commit and push the pack first".to_owned()),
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
    pub fn find(&self, id: &str) -> Result<Option<String>> {
        match is_hex(id) {
            true => self.git().args(["rev-parse", "--quiet", "--verify", &format!("{id}^{{commit}}")]).answer(),
            false => Ok(None),
        }
    }

    /// Makes sure that a commit, given by its full id, is here. It may be on no branch any more.
    pub fn obtain(&self, commit: &str) -> Result<()> {
        if self.find(commit)?.is_none() {
            self.fetch()?;
        }
        if self.find(commit)?.is_none() && self.fetch_refs(&[&format!("{commit}:refs/pinned/{commit}")]).is_err() {
            return Err(Problem::new(format!("{} does not have commit {commit}", self.name))
                .hint("push that commit, or move to the current one with `gatewalk rules update`")
                .into());
        }
        Ok(())
    }

    /// The files below `folder` at `commit`, as stored: no filter or line-end setting applies.
    pub fn tree(&self, commit: &str, folder: Option<&str>) -> Result<RawFiles> {
        let prefix = folder.map(|folder| format!("{folder}/")).unwrap_or_default();
        let listing = self.git().args(["ls-tree", "-r", "-l", "-z", commit]).fields()?;
        let all: Vec<TreeEntry> = listing.iter().filter_map(|entry| TreeEntry::parse(entry)).collect();
        if !all.iter().any(|blob| blob.path.strip_prefix(&prefix) == Some(MANIFEST)) {
            let elsewhere = all.iter().find_map(|blob| blob.path.strip_suffix(MANIFEST)?.strip_suffix('/'));
            let fix = match elsewhere {
                Some(folder) => format!("there is one in {folder}: try `--path {folder}`"),
                None => "check --path and --ref; `gatewalk rules new DIR` starts a pack".to_owned(),
            };
            return Err(Problem::new(format!("{} has no {prefix}{MANIFEST}", self.name)).hint(fix).into());
        }
        let blobs: Vec<TreeEntry> = all
            .into_iter()
            .filter_map(|blob| Some(TreeEntry { path: blob.path.strip_prefix(&prefix)?, ..blob }))
            .filter(|blob| !files::is_hidden(blob.path))
            .collect();
        let mut counter = SizeCounter::default();
        blobs.iter().try_for_each(|blob| counter.admit(blob.path, blob.size as u64))?;

        let ids: String = blobs.iter().map(|blob| format!("{}\n", blob.id)).collect();
        let batch = self.git().args(["cat-file", "--batch=%(objectname)"]).input(ids).bytes()?;
        let (mut tree, mut at) = (RawFiles::default(), 0);
        for blob in blobs {
            let start = at + blob.id.len() + 1;
            let bytes =
                batch.get(start..start + blob.size).with_context(|| format!("git cannot read {}", blob.path))?;
            at = start + blob.size + 1;
            match blob.is_link {
                true => drop(tree.links.insert(blob.path.into(), String::from_utf8_lossy(bytes).into())),
                false => drop(tree.files.insert(blob.path.into(), bytes.into())),
            }
        }
        Ok(tree)
    }
}

struct TreeEntry<'a> {
    path: &'a str,
    id: &'a str,
    size: usize,
    is_link: bool,
}

impl<'a> TreeEntry<'a> {
    /// Parses one entry of `ls-tree -l`; `None` for a submodule.
    fn parse(entry: &'a str) -> Option<Self> {
        let (about, path) = entry.split_once('\t')?;
        let [mode, "blob", id, size] = about.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        Some(Self { path, id, size: size.parse().ok()?, is_link: mode == "120000" })
    }
}
