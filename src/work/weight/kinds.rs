//! Telling tests, comments, lock files and generated files from the code that people read.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_sys::diff::FileDiff;
use itertools::Itertools;

use crate::work::trees::{Tree, Trees};

const LOCK_FILES: [&str; 8] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "Package.resolved",
    "go.sum",
    "go.work.sum",
    "verification-metadata.xml",
];
const LOCK_ENDINGS: [&str; 4] = [".lock", ".lockb", ".lockfile", ".lock.hcl"];
const GENERATED_ENDINGS: [&str; 9] =
    [".pb.go", ".pb.swift", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".g.dart", ".freezed.dart", ".min.js", ".min.css"];
const GENERATED_FOLDERS: [&str; 2] = ["generated", "__generated__"];

/// A generator says so within this many lines of a file's top.
const HEADER_LINES: usize = 10;
/// Keeps one command line well below the system's limit on its length.
const PATHS_PER_CALL: usize = 200;
const GENERATED_HEADER: &str =
    "@generated|generated.*do not (edit|modify)|(auto-?|automatically )generated (file|by|from)";

fn folders_and_name(path: &str) -> (impl Iterator<Item = &str>, &str) {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    (folders.split('/'), name)
}

pub fn is_lock_file(path: &str) -> bool {
    let (_, name) = folders_and_name(path);
    LOCK_FILES.contains(&name) || LOCK_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub fn has_generated_name(path: &str) -> bool {
    let (mut folders, name) = folders_and_name(path);
    GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.contains(".generated.")
        || folders.any(|folder| GENERATED_FOLDERS.contains(&folder))
}

/// Whether a file holds tests or their data.
pub fn is_test(path: &str) -> bool {
    let (mut folders, name) = folders_and_name(path);
    // What a build ships can have any name, such as `SpeedTest.kt`.
    if path.starts_with("src/main/") || path.contains("/src/main/") {
        return false;
    }
    let is_named_so = |name: &str| name.ends_with("Test") || name.ends_with("Tests");
    let stem = name.split('.').next().unwrap_or(name);
    folders.any(|folder| {
        ["test", "tests", "__tests__", "testdata", "testFixtures"].contains(&folder) || is_named_so(folder)
    }) || is_named_so(stem)
        || stem.starts_with("test_")
        || stem.ends_with("_test")
        || ["tests", "conftest"].contains(&stem)
        || [".test.", ".spec.", "_spec.rb", ".bats"].iter().any(|part| name.contains(part))
}

/// Whether a whole line is a comment. A directive such as `//go:build` has no space after its mark, and is none.
pub fn is_comment(path: &str, line: &str) -> bool {
    let marks: &[&str] = match path.rsplit('.').next().unwrap_or(path) {
        "kt" | "kts" | "java" | "gradle" | "swift" | "go" | "rs" | "js" | "jsx" | "ts" | "tsx" | "dart" | "c" | "h"
        | "cc" | "cpp" | "cs" => &["//", "///", "//!", "/*", "/**", "*", "*/"],
        "py" | "rb" | "sh" | "toml" | "yml" | "yaml" | "properties" => &["#"],
        _ => &[],
    };
    // Code may follow the end of a block comment.
    let has_code = line.split_once("*/").is_some_and(|(_, rest)| !rest.trim().is_empty());
    line.split_whitespace().next().is_some_and(|word| marks.contains(&word)) && !has_code
}

/// Follows the lines of a Rust file, which may hold tests beside its code.
#[derive(Default)]
pub struct InlineTest {
    /// How many braces are open, while a test or a module of tests is.
    depth: Option<usize>,
}

impl InlineTest {
    /// Whether the next line belongs to a test.
    pub fn covers(&mut self, line: &str) -> bool {
        let line = line.trim();
        let opens = line == "#[cfg(test)]" || (line.starts_with("#[") && line.ends_with("test]"));
        let Some(depth) = self.depth.or(opens.then_some(0)) else { return false };
        let depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        self.depth = (depth > 0 || !line.ends_with(['}', ';'])).then_some(depth);
        true
    }
}

/// Those of `files` that a header in `tree`, or the attribute `linguist-generated`, marks as generated.
pub fn marked_as_generated(trees: &Trees, tree: &Tree, files: &[FileDiff]) -> Result<BTreeSet<String>> {
    let paths: Vec<_> = files.iter().map(FileDiff::path).collect();
    let mut marked = BTreeSet::new();
    if paths.is_empty() {
        return Ok(marked);
    }
    let from_top = paths.iter().map(|path| format!("{}{path}", trees.prefix()));
    let answers = trees.git(&["check-attr", "-z", "--stdin", "linguist-generated"]).input_fields(from_top).fields()?;
    let is_set = answers.iter().tuples().map(|(_, _, value)| value == "set" || value == "true");
    marked.extend(paths.iter().zip(is_set).filter(|(_, is_set)| *is_set).map(|(path, _)| path.to_string()));
    for paths in paths.chunks(PATHS_PER_CALL) {
        let found = trees.grep(tree, &["-i", "-E", "-e", GENERATED_HEADER], paths)?;
        marked.extend(found.into_iter().filter(|(_, line)| *line <= HEADER_LINES).map(|(path, _)| path));
    }
    Ok(marked)
}
