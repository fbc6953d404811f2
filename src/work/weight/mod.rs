//! The weight of a diff: how much of it someone has to think about.
//!
//! Lock files, generated files, files under `verify.skip`, added tests, comments, moved lines and one consistent renaming
//! weigh nothing. Every other line that is added or removed weighs one, and so does each file that holds such a line.

mod copies;
mod kinds;
mod models;
mod renaming;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use anyhow::Result;
use gatewalk_sys::diff::{self, DiffLine, FileDiff, LineKind};
use gatewalk_sys::{glob, text};
use itertools::Itertools;
pub use kinds::{is_lock_file, is_test};
pub use models::ToRead;
use renaming::Renaming;
use serde::{Deserialize, Serialize};

use super::trees::{Tree, Trees};
use crate::config::Quick;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weight {
    pub files: usize,
    pub lines: usize,
}

impl fmt::Display for Weight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", text::count(self.lines, "line"), text::count(self.files, "file"))
    }
}

impl Weight {
    pub fn fits(self, limits: &Quick) -> bool {
        self.files <= limits.max_files && self.lines <= limits.max_lines
    }

    /// The weight of `patch`, which leads to the tree `to`. `skip` is the config's `verify.skip`.
    pub fn of(trees: &Trees, to: &Tree, patch: &str, skip: &[String]) -> Result<Self> {
        Ok(weigh(&counted_files(trees, to, patch, skip)?))
    }

    /// The same for work that is under way, in which a copy may be the first half of a move.
    pub fn so_far(trees: &Trees, to: &Tree, patch: &str, skip: &[String]) -> Result<Self> {
        let mut files = counted_files(trees, to, patch, skip)?;
        let whole = weigh(&files);
        copies::drop_from(&mut files, trees, to)?;
        Ok(std::cmp::min_by_key(whole, weigh(&files), |weight| weight.lines))
    }
}

/// The most that a series of edits can weigh.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Estimate {
    pub weight: Weight,
    /// The files that are known to be counted in it.
    paths: BTreeSet<String>,
}

impl Estimate {
    pub fn exactly(weight: Weight) -> Self {
        Self { weight, paths: BTreeSet::new() }
    }

    pub fn add(&mut self, paths: Vec<String>, lines: usize) {
        self.weight.files += paths.into_iter().filter(|path| self.paths.insert(path.clone())).count();
        self.weight.lines += lines;
    }
}

fn counted_files<'a>(trees: &Trees, to: &Tree, patch: &'a str, skip: &[String]) -> Result<Vec<FileDiff<'a>>> {
    let mut files = diff::read(patch);
    files.retain(|file| !is_weightless(file.path(), skip));
    let mut generated = kinds::marked_as_generated(trees, to, &files)?;
    for file in &files {
        generated.extend(models::is_untouched(trees, to, file)?.then(|| file.path().to_owned()));
    }
    files.retain(|file| !generated.contains(file.path()));
    Ok(files)
}

/// Whether a file weighs nothing by its name alone.
pub fn is_weightless(path: &str, skip: &[String]) -> bool {
    is_doc(path, skip) || kinds::is_lock_file(path) || kinds::has_generated_name(path)
}

/// Docs in other markups than that of the default `verify.skip` are docs too, though they still get the build.
pub fn is_doc(path: &str, skip: &[String]) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase().replace('_', "-");
    let usual = ["authors", "changelog", "changes", "contributors", "history", "news", "readme", "release-notes"];
    glob::matches_any(skip, path)
        || [".rst", ".adoc", ".markdown"].iter().any(|ending| name.ends_with(ending))
        || usual.contains(&name.trim_end_matches(".txt"))
}

/// One changed line, as it reads after the renaming.
struct Line {
    text: String,
    is_added: bool,
    weighs: bool,
    /// Whether the same text stands on the other side of the diff, so that the line was only moved or renamed.
    is_matched: bool,
}

fn weigh(files: &[FileDiff]) -> Weight {
    let renaming = Renaming::find(files);
    let mut lines: Vec<_> = files.iter().map(|file| changed_lines(file, &renaming)).collect();
    // A line is matched within its own file first, so that a `}` there does not pass for one that left another file.
    lines.iter_mut().for_each(|lines| match_sides(lines.iter_mut().collect()));
    match_sides(lines.iter_mut().flatten().filter(|line| !line.is_matched).collect());

    let mut weight = Weight::default();
    for (file, lines) in files.iter().zip(&lines) {
        let count = lines.iter().filter(|line| line.weighs && !line.is_matched).count();
        let is_added_test = file.old.is_none() && is_test(file.path());
        // A picture or a changed mode has no lines, and is a change all the same.
        let is_opaque = file.hunks.is_empty() && !file.is_renamed && !is_added_test;
        weight.lines += count;
        weight.files += usize::from(count > 0 || is_opaque);
    }
    weight
}

fn changed_lines(file: &FileDiff, renaming: &Renaming) -> Vec<Line> {
    let (is_test_file, is_rust) = (is_test(file.path()), file.path().ends_with(".rs"));
    let mut lines = Vec::new();
    for hunk in &file.hunks {
        let mut inline_test = kinds::InlineTest::default();
        for &DiffLine { kind, text, .. } in hunk {
            let is_added = kind == LineKind::Added;
            let is_inline_test = is_rust && kind != LineKind::Removed && inline_test.covers(text);
            if kind != LineKind::Context {
                let is_added_test = is_added && (is_test_file || is_inline_test);
                let weighs = !is_added_test && !kinds::is_comment(file.path(), text);
                // What a formatter has only spaced differently is the same line.
                let text = renaming.apply(&text.split_whitespace().join(" "));
                lines.push(Line { text, is_added, weighs, is_matched: false });
            }
        }
    }
    lines
}

/// Pairs each added line with a removed one of the same text, where there is one.
fn match_sides(lines: Vec<&mut Line>) {
    let mut counts: HashMap<String, [usize; 2]> = HashMap::new();
    lines.iter().for_each(|line| counts.entry(line.text.clone()).or_default()[usize::from(line.is_added)] += 1);
    counts.values_mut().for_each(|sides| *sides = [sides[0].min(sides[1]); 2]);
    for line in lines {
        let left = counts.get_mut(&line.text).map(|sides| &mut sides[usize::from(line.is_added)]);
        line.is_matched = left.filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    }
}
