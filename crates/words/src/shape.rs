//! Words that are known by their shape, such as a version or the hash of a commit.

use super::pasted::QUOTED;

const TRUNKS: [&str; 14] = [
    "main",
    "master",
    "develop",
    "dev",
    "release",
    "trunk",
    "staging",
    "stable",
    "мастер",
    "мастера",
    "мейн",
    "мейна",
    "мэйн",
    "девелоп",
];
/// What the name of a branch starts with, before a slash.
const PREFIXES: [&str; 15] = [
    "feature",
    "feat",
    "fix",
    "bugfix",
    "hotfix",
    "release",
    "chore",
    "docs",
    "wip",
    "spike",
    "refactor",
    "origin",
    "upstream",
    "perf",
    "experiment",
];
const MIN_HASH_LENGTH: usize = 6;

pub fn fits(shape: &str, word: &str) -> bool {
    match shape {
        "<trunk>" => TRUNKS.contains(&word),
        "<side-branch>" => is_side_branch(word),
        "<branch>" => TRUNKS.contains(&word) || is_side_branch(word),
        "<file>" => is_file(word),
        "<name>" => word.contains(['/', '-', '_', QUOTED]) && !word.starts_with('-'),
        "<hash>" => {
            word.len() >= MIN_HASH_LENGTH
                && word.bytes().all(|byte| byte.is_ascii_hexdigit())
                && word.bytes().any(|byte| byte.is_ascii_digit())
        }
        "<number>" => word.trim_start_matches('#').parse::<u32>().is_ok(),
        "<amount>" => word.starts_with(|c: char| c.is_ascii_digit()),
        "<duration>" => word.starts_with(|c: char| c.is_ascii_digit()) && word.contains(['h', 'm', 'ч', 'м']),
        "<version>" => {
            word.strip_prefix('v').unwrap_or(word).starts_with(|c: char| c.is_ascii_digit())
                && word.contains(['v', '.'])
        }
        _ => false,
    }
}

/// `docs/intro.md` is a file, and `release/1.0` is not.
fn is_side_branch(word: &str) -> bool {
    let has_prefix = word.split_once('/').is_some_and(|(prefix, _)| PREFIXES.contains(&prefix));
    (has_prefix || word.starts_with("release-")) && !is_file(word)
}

fn is_file(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, end)| !["", "x"].contains(&end) && end.chars().all(char::is_alphabetic))
}
