//! Reading what `git status` says.

use crate::name;

/// Lists each untracked file, and each ignored file or folder, but nothing inside such a folder.
pub const ARGUMENTS: [&str; 9] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=dirty",
];

#[derive(Debug, Default, PartialEq)]
pub struct Status {
    /// There is none before the first commit.
    pub head: Option<String>,
    pub tracked: Vec<Tracked>,
    /// The path of a folder ends in a slash. An untracked one is a repository of its own.
    pub untracked: Vec<String>,
    pub ignored: Vec<String>,
}

/// A file in which HEAD, the index and the disk do not all agree.
#[derive(Debug, PartialEq)]
pub struct Tracked {
    pub path: String,
    /// The mode and the id of each version. For a file in conflict, both are those of our side.
    pub committed: Option<(String, String)>,
    pub staged: Option<(String, String)>,
    pub is_on_disk: bool,
    /// Whether the file on disk differs from the index.
    pub is_modified: bool,
}

impl Status {
    pub fn read(output: &[u8]) -> Self {
        const ABSENT: &str = "000000";
        let version = |mode: &str, id: &str| (mode != ABSENT).then(|| (mode.into(), id.into()));
        let mut status = Self::default();
        for entry in name::from_bytes(output).split('\0') {
            let Some((kind, rest)) = entry.split_once(' ') else { continue };
            match kind {
                "?" => status.untracked.push(rest.into()),
                "!" => status.ignored.push(rest.into()),
                "#" if let Some(id) = rest.strip_prefix("branch.oid ") => {
                    status.head = (id != "(initial)").then(|| id.into())
                }
                "1" | "u" => {
                    let fields: Vec<_> = rest.splitn(if kind == "1" { 8 } else { 10 }, ' ').collect();
                    let (code, committed, staged, on_disk, path) = match fields[..] {
                        [code, _, head_mode, index_mode, on_disk, head_id, index_id, path] => {
                            (code, version(head_mode, head_id), version(index_mode, index_id), on_disk, path)
                        }
                        [code, _, _, mode, _, on_disk, _, id, _, path] => {
                            (code, version(mode, id), version(mode, id), on_disk, path)
                        }
                        _ => continue,
                    };
                    let (is_on_disk, is_modified) = (on_disk != ABSENT, !code.ends_with('.'));
                    status.tracked.push(Tracked { path: path.into(), committed, staged, is_on_disk, is_modified });
                }
                _ => {}
            }
        }
        status
    }
}
