//! A pack's checks: patterns that no added line may match.

use std::fmt;

use anyhow::Result;
use gatewalk_sys::diff::{self, DiffLine, LineKind};
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::{glob, project};
use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::Pack;
use super::manifest::MANIFEST;

const MAX_REGEX_BYTES: usize = 2 << 20;
const MAX_SHOWN_CHARS: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub id: String,
    pub pattern: String,
    /// Globs of the files that the check covers. An empty list covers every file.
    pub paths: Vec<String>,
    pub exclude: Vec<String>,
    pub message: String,
    /// Where the pattern stands in the manifest.
    #[serde(skip)]
    pub(super) line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    pub id: String,
    pub path: String,
    pub line: usize,
    pub text: String,
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {} [{}]\n    {}", self.path, self.line, self.message, self.id, self.text)
    }
}

impl Check {
    pub fn covers(&self, path: &str) -> bool {
        (self.paths.is_empty() || glob::matches_any(&self.paths, path)) && !glob::matches_any(&self.exclude, path)
    }

    pub(super) fn compile(&self) -> Result<Regex, Fault> {
        let fault =
            |why: &str, fix| Fault::new(MANIFEST, self.line, format!("the pattern of `{}` {why}", self.id), fix);
        if self.pattern.contains('\u{8}') {
            return Err(fault("holds a backspace, which is what \\b means in JSON", "write \\\\b"));
        }
        match RegexBuilder::new(&self.pattern).size_limit(MAX_REGEX_BYTES).build() {
            Ok(regex) if regex.is_match("") && regex.is_match("a") => {
                Err(fault("matches every line", "look for a stray `|`, or a `*` that should be `+`"))
            }
            Ok(regex) => Ok(regex),
            Err(error) => {
                let error = error.to_string();
                let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                let fix = "use the syntax of Rust's regex crate; a literal ( is written \\\\( in JSON";
                Err(fault(&format!("is no regular expression: {why}"), fix))
            }
        }
    }
}

/// The checks that the added lines of a git patch break, in the patch's order. Its paths are project-relative.
pub fn run(pack: &Pack, unified_diff: &str) -> Result<Vec<Violation>> {
    let mut files = diff::read(unified_diff);
    files.retain(|file| !glob::matches(project::DIR, file.path()) && file.lines(LineKind::Added).next().is_some());
    let mut compiled = Vec::new();
    for check in pack.checks().iter().filter(|check| files.iter().any(|file| check.covers(file.path()))) {
        let damaged = |fault: Fault| Problem::new(fault.message).hint("run `gatewalk repair` to restore the pack");
        compiled.push((check, check.compile().map_err(damaged)?));
    }
    let mut violations = Vec::new();
    for file in &files {
        let covering: Vec<_> = compiled.iter().filter(|(check, _)| check.covers(file.path())).collect();
        for &DiffLine { number, text, .. } in file.lines(LineKind::Added) {
            violations.extend(covering.iter().filter(|(_, regex)| regex.is_match(text)).map(|(check, _)| Violation {
                id: check.id.clone(),
                path: file.path().into(),
                line: number,
                text: text.trim().chars().take(MAX_SHOWN_CHARS).collect(),
                message: check.message.clone(),
            }));
        }
    }
    Ok(violations)
}
