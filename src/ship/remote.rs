//! The git remote: which branches it has, and giving it one more.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::text;

use crate::rules::source::scrub;

/// The tip of each branch, by its name.
pub type Heads = BTreeMap<String, String>;

/// The refs of this repository that lie below `prefix`.
pub fn heads_below(top: &Path, prefix: &str) -> Result<Heads> {
    Ok(heads(&Git::at(top).args(["for-each-ref", "--format=%(objectname)%09%(refname)", prefix]).text()?, prefix))
}

fn heads(listing: &str, prefix: &str) -> Heads {
    let head = |line: &str| {
        let (commit, name) = line.split_once('\t')?;
        Some((name.strip_prefix(prefix)?.into(), commit.into()))
    };
    listing.lines().filter_map(head).collect()
}

pub fn contains(top: &Path, tip: &str, commit: &str) -> Result<bool> {
    Ok(tip == commit || Git::at(top).args(["merge-base", "--is-ancestor", commit, tip]).answer()?.is_some())
}

pub struct Remote {
    top: PathBuf,
    pub name: String,
    /// The remote's URL, which may hold credentials.
    pub url: String,
    pub heads: Heads,
}

impl Remote {
    pub fn ask(top: &Path, name: &str) -> Result<Self> {
        let url = Git::at(top).args(["remote", "get-url", "--", name]).answer()?.ok_or_else(|| {
            Problem::new(format!("there is no remote {}", text::code(&scrub(name, name))))
                .hint("add it with `git remote add`, or name another with `--remote`")
        })?;
        let mut remote = Self { top: top.into(), name: name.into(), url, heads: Heads::new() };
        remote.heads =
            heads(&remote.call("read", Git::at(top).args(["ls-remote", "--heads", "--", name]))?, "refs/heads/");
        Ok(remote)
    }

    /// Brings in the commits of these branches, and moves no ref.
    pub fn fetch(&self, branches: &[&String]) -> Result<()> {
        let tips: String = branches.iter().map(|name| format!("{}\n", self.heads[*name])).collect();
        let found = Git::at(&self.top).args(["cat-file", "--batch-check"]).input(tips).text()?;
        let missing = branches.iter().zip(found.lines()).filter(|(_, line)| line.ends_with(" missing"));
        let wanted: String = missing.map(|(name, _)| format!("refs/heads/{name}\n")).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let flags =
            ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
        let git = Git::at(&self.top).args(["fetch", "--refmap=", "--stdin"]).args(flags).args(["--", &self.name]);
        self.call("fetch from", git.input(wanted)).map(drop)
    }

    pub fn push(&self, commit: &str, branch: &str) -> Result<()> {
        let git = Git::at(&self.top).args(["push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--"]);
        self.call("push to", git.args([&self.name, &format!("{commit}:refs/heads/{branch}")])).map(drop)
    }

    fn call(&self, verb: &str, git: Git) -> Result<String> {
        let output = git.online().output()?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into());
        }
        let said = scrub(&String::from_utf8_lossy(&output.stderr), &self.url);
        let lines = said
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with("hint:") && !line.contains("askpass"));
        let why = lines.map(|line| line.trim_start_matches("fatal: ")).collect::<Vec<_>>().join("; ");
        let message = format!("cannot {verb} {}: {}", self.name, text::clip(&text::one_line(&why), 1000));
        Err(Problem::new(message).hint("fix that, and run the same command again").into())
    }
}
