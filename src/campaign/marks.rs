//! What uncommitted work adds that it must not: suppressions, baseline entries, forbidden text.

use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_jvm::build::file_name;
use gatewalk_sys::{fs, glob, hash, text};
use regex::Regex;

use crate::work::trees::{Snapshot, Trees};

/// How many of each mark a file has gained since HEAD, by file. A mark is a suppression, a baseline entry or forbidden
/// text.
pub type Marks = BTreeMap<String, BTreeMap<String, usize>>;

const LINT_SETTINGS: &str = "{.editorconfig,lint.xml,*detekt*.{yml,yaml},*checkstyle*.xml,.eslintrc*,eslint.config.*,\
    .eslintignore,.swiftlint.yml,ruff.toml,.ruff.toml,.golangci.*,.semgrepignore}";
/// Matches the suppressions that list names. Each name is a mark, so that adding one to an existing list shows.
const LISTS: &str = r#"(@(?:file\s*:\s*)?(?:[\w.]+\.)?(?:Suppress\w*|TargetApi))\s*\(([^)]*)\)|(tools:(?:ignore|targetApi))\s*=\s*["']([^"']*)|(#!?\[(?:allow|expect))\(([^)]*)\)"#;
const COMMENTS: &str = r"(?i)(?://|/\*|#|<!--)\s*(?:noinspection|suppress\s|ktlint-disable|@formatter:off|checkstyle:\s*off|nolint|nopmd|nosonar|nosemgrep|nosec\b|noqa|eslint-disable|swiftlint:disable|pylint:\s*disable|rubocop:disable|type:\s*ignore).*|import\s+(?:kotlin\.Suppress|android\.annotation\.SuppressLint)\s+as\s.*";
const BUILD_SETTINGS: &str = r"\b(?:disable|ignore|informational|checkOnly|baseline|disabledRules|ignoreWarnings|ignoreTestSources)\b\s*(?:\+?=|\(|\.add|['\x22]).*";
const BASELINE_ENTRY: &str = r"<(?:issue|ID|error)[\s>]";

/// Finds the marks in a file, given its path and its text.
pub type Finder = Box<dyn Fn(&str, &str) -> Vec<String>>;

pub fn suppressions() -> Result<Finder> {
    let [lists, comments, build, entry] = [LISTS, COMMENTS, BUILD_SETTINGS, BASELINE_ENTRY].map(Regex::new);
    let (lists, comments, build, entry) = (lists?, comments?, build?, entry?);
    Ok(Box::new(move |path, content| {
        let name = file_name(path).to_lowercase();
        if name.contains("baseline") && name.ends_with(".xml") {
            return entry.find_iter(content).map(|_| "an entry of the baseline".into()).collect();
        }
        if glob::matches(LINT_SETTINGS, &name) {
            return vec![format!("a change to the linter's settings ({})", &hash::short(content)[..6])];
        }
        let is_build_file = name.ends_with(".gradle") || name.ends_with(".gradle.kts");
        let lines = comments.find_iter(content).chain(build.find_iter(if is_build_file { content } else { "" }));
        // Blanks are left out, since a formatter moves them.
        let mut marks: Vec<_> = lines.map(|line| text::code(&line.as_str().replace([' ', '\t'], ""))).collect();
        for (_, [opening, names]) in lists.captures_iter(content).map(|found| found.extract()) {
            let names = names.split(|c: char| c.is_whitespace() || ",\"{}[]".contains(c));
            marks.extend(names.filter(|name| !name.is_empty()).map(|name| text::code(&format!("{opening} {name}"))));
        }
        marks
    }))
}

pub fn matches_of(patterns: Vec<Regex>) -> Finder {
    Box::new(move |_, content| {
        let found = patterns.iter().flat_map(|pattern| pattern.find_iter(content));
        found.map(|found| text::code(&text::clip(&text::one_line(found.as_str()), 100))).collect()
    })
}

/// The marks that the working tree has and HEAD has not. Those of a deleted file may come back in a new one.
pub fn added(trees: &Trees, now: &Snapshot, except: &[&str], find: &Finder) -> Result<Marks> {
    let mut deltas = trees.deltas(&trees.project_tree(now.head.as_deref().unwrap_or("HEAD"))?, &now.tree)?;
    deltas.retain(|delta| !except.contains(&delta.path.as_str()));
    // Deleted files go first, so that their marks are known by the time of the new ones.
    deltas.sort_by_key(|delta| delta.new.is_some());
    let mut contents = trees.contents(deltas.iter().flat_map(|delta| [&delta.old, &delta.new]).flatten())?.into_iter();
    let (mut added, mut moved) = (Marks::new(), BTreeMap::new());
    for delta in &deltas {
        let [old, new] = [&delta.old, &delta.new].map(|blob| {
            let content = blob.as_ref().and_then(|_| contents.next()).filter(|bytes| !bytes.contains(&0));
            content.map(|bytes| find(&delta.path, &fs::decode(&bytes))).unwrap_or_default()
        });
        let mut own = BTreeMap::new();
        let had: &mut BTreeMap<String, usize> =
            if delta.old.is_some() && delta.new.is_some() { &mut own } else { &mut moved };
        old.into_iter().for_each(|mark| *had.entry(mark).or_default() += 1);
        for mark in new {
            match had.get_mut(&mark) {
                Some(left @ 1..) => *left -= 1,
                _ => *added.entry(delta.path.clone()).or_default().entry(mark).or_default() += 1,
            }
        }
    }
    Ok(added)
}

/// One line for each mark of `now` that `allowed` does not cover.
pub fn beyond(now: &Marks, allowed: &Marks) -> Vec<String> {
    let marks = now.iter().flat_map(|(file, marks)| marks.iter().map(move |(mark, count)| (file, mark, count)));
    marks
        .filter(|(file, mark, count)| allowed.get(*file).and_then(|marks| marks.get(*mark)) < Some(count))
        .map(|(file, mark, _)| format!("{file}: {mark}"))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_usual_way_to_silence_a_linter_is_a_mark() {
        let find = super::suppressions().unwrap();
        for (path, text, count) in [
            ("A.kt", "@file:Suppress(\"ktlint:standard:filename\")", 1),
            ("A.kt", "@kotlin.Suppress(\n  \"LongMethod\",\n  \"MagicNumber\",\n)", 2),
            ("A.java", "@SuppressWarnings({\"unused\", \"all\"}) @SuppressLint(\"NewApi\")", 3),
            ("A.kt", "val a = 1 // ktlint-disable indent\n//noinspection Foo", 2),
            ("a.xml", "<a tools:ignore=\"HardcodedText,RtlHardcoded\"/><!--suppress AndroidLintX -->", 3),
            ("app/build.gradle.kts", "lint { disable += \"NewApi\" }", 1),
            ("app/lint-baseline.xml", "<issues><issue id='a'/><issue\n id='b'/></issues>", 2),
            ("config/detekt/detekt.yml", "style:\n  active: false", 1),
            (".editorconfig", "max_line_length = 999", 1),
            ("A.kt", "fun disable() = error.addSuppressed(other) // suppressed errors are kept", 0),
        ] {
            assert_eq!(find(path, text).len(), count, "{text}");
        }
        assert_eq!(
            find("A.kt", "@Suppress( \"A\" ) //noinspection B"),
            find("A.kt", "@Suppress(\"A\") // noinspection B")
        );
    }
}
