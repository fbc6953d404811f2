//! Making a commit and a branch with plumbing, which leaves HEAD, the index and the working tree alone.

use std::path::Path;

use anyhow::{Context, Result};
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;

use super::base::Files;
use crate::work::trees::{Blob, Trees};

pub fn require_identity(top: &Path) -> Result<()> {
    for who in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
        Git::at(top).args(["var", who]).answer()?.ok_or_else(|| {
            Problem::new("git does not know who commits").hint("set `git config user.name` and `git config user.email`")
        })?;
    }
    Ok(())
}

pub fn is_branch_name(top: &Path, name: &str) -> Result<bool> {
    let is_ref = Git::at(top).args(["check-ref-format", &format!("refs/heads/{name}")]).answer()?.is_some();
    Ok(is_ref && !name.starts_with('-') && name != "HEAD")
}

pub fn write(top: &Path, trees: &Trees, parent: &str, files: &Files, message: &str) -> Result<String> {
    // The files lie in Gatewalk's own object folder, which the repository knows nothing of.
    let blobs: String = files.values().flatten().map(|blob| format!("{}\n", blob.id)).collect();
    let pack = trees.git(&["pack-objects", "-q", "--stdout"]).input(blobs).bytes()?;
    Git::at(top).args(["unpack-objects", "-q"]).input(pack).bytes()?;

    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let settings =
        ["core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false", "core.hooksPath=/dev/null"];
    let indexed = |args: &[&str]| {
        let git = Git::at(top).env("GIT_INDEX_FILE", scratch.path().join("index"));
        git.args(settings.iter().flat_map(|setting| ["-c", setting])).args(args)
    };
    let (prefix, absent) = (trees.prefix(), "0".repeat(parent.len()));
    let entry = |(path, blob): (&String, &Option<Blob>)| match blob {
        Some(Blob { mode, id }) => format!("{mode} {id}\t{prefix}{path}"),
        None => format!("0 {absent}\t{prefix}{path}"),
    };
    indexed(&["read-tree", parent]).bytes()?;
    indexed(&["update-index", "-z", "--index-info"]).input_fields(files.iter().map(entry)).bytes()?;
    let tree = indexed(&["write-tree", "--missing-ok"]).text()?;

    // Unlike `git commit`, the plumbing does not read this setting.
    let signs = Git::at(top).args(["config", "--type=bool", "commit.gpgSign"]).answer()?.as_deref() == Some("true");
    Git::at(top).args(["commit-tree", &tree, "-p", parent]).args(signs.then_some("-S")).input(message).text()
}

/// Creates the branch, and fails if it exists.
pub fn branch(top: &Path, name: &str, commit: &str) -> Result<()> {
    Git::at(top)
        .args(["update-ref", "-m", "gatewalk ship", &format!("refs/heads/{name}"), commit, ""])
        .bytes()
        .map(drop)
}
