//! Files that hosts, IDEs, systems and builds leave in a project, and that are nobody's work.

use std::fs::Metadata;

/// These count at any depth. A name that ends in a slash is a folder's.
const LITTER: [&str; 16] = [
    ".claude/worktrees/",
    ".claude/plans/",
    ".claude/agent-memory/",
    ".claude/agent-memory-local/",
    ".idea/",
    ".fleet/",
    ".vs/",
    "xcuserdata/",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    ".kotlin/",
    ".gradle/",
    ".cxx/",
    ".externalNativeBuild/",
    "__pycache__/",
];

pub fn is_litter(path: &str) -> bool {
    let is_at = |rest: &str| LITTER.iter().any(|it| if it.ends_with('/') { rest.starts_with(it) } else { rest == *it });
    let starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
    path.ends_with(".iml") || starts.map(|at| &path[at..]).any(is_at)
}

/// A sandbox puts an empty, read-only file where it forbids one, such as `.bashrc`.
pub(super) fn is_placeholder(path: &str, file: &Metadata) -> bool {
    file.len() == 0 && file.permissions().readonly() && (path.starts_with('.') || !path.contains('/'))
}

/// Whether a task's file or glob lies within litter, and so asks for it by name.
pub fn names_litter(pattern: &str) -> bool {
    is_litter(pattern) || is_litter(&format!("{pattern}/"))
}
