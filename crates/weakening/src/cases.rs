//! Tests that a git patch deletes or switches off.

use std::collections::HashMap;
use std::sync::LazyLock;

use gatewalk_sys::diff::{self, DiffLine, LineKind};
use gatewalk_sys::text;
use regex::Regex;

use crate::{Kind, Weakening};

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&patterns.join("|")).expect("the patterns are constants")
}

fn one(kind: Kind, path: &str, line: Option<usize>, detail: String) -> Weakening {
    Weakening { kind, path: path.into(), line, detail, count: 1 }
}

static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(Tests?|Spec)\.(kt|java|scala|groovy|swift|m|cs|php)$",
        r"(^|/)test[_-][^/]*\.(py|rb|sh|c|cpp)$|_(test|spec)\.(go|py|rb|rs|dart|exs|sh|cc|cpp)$",
        r"\.(test|spec)\.[cm]?[jt]sx?$|(^|/)tests(/[^/]+)?\.rs$|\.bats$",
    ])
});
static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(@\w+(\(.*\))? )*@(\w+\.)*(Parameterized|Repeated)?Test\b",
        r"^#\[(\w+::)*(rs)?test[\](]",
        r"^\[(Fact|Theory|Test|TestMethod)\b",
    ])
});
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"\b(?:fun|fn|func|void|Task) (?:`([^`]+)`|(\w+))"]));
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(?:async )?def (test\w*)",
        r"^(?:public )?(?:func|function) ([Tt]est\w*)\(",
        r#"^[xf]?(?:it|test)(?:\.\w+)*[( ]\s*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|$)"#,
    ])
});
static DISABLED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(@\w+ )*@(\w+\.)*(Ignore|Disabled)\b|^@Test\b.*(enabled ?= ?false|\.disabled\()",
        r"^#\[ignore\b|^\[(Ignore\b|(Fact|Theory)\(Skip)",
        r"^(@|pytestmark = )(pytest\.mark\.(skip|xfail)|unittest\.(skip|expectedFailure))|^(pytest\.skip|self\.skipTest)\(",
        r"^(it|test|describe|suite)(\.\w+)*\.(skip|only|todo|fixme)\b|^x(it|test|describe)[( ]",
        r"^[tb]\.Skip(f|Now)?\(|^(throw|try) XCTSkip|\bassume(True\(false|False\(true)\)",
    ])
});

/// Deleted test files, removed test cases and newly disabled ones. Moving or renaming is none of these.
pub fn weakened_tests(unified_diff: &str) -> Vec<Weakening> {
    let mut files = diff::read(unified_diff);
    files.retain(|file| ![&file.old, &file.new].into_iter().flatten().all(|path| is_prose(path)));
    let changes: Vec<Vec<_>> =
        files.iter().map(|file| file.hunks.iter().map(|hunk| changed_cases(hunk)).collect()).collect();
    let mut arrived = tally(changes.iter().flatten().flat_map(|(_, fresh)| fresh.iter().copied()));
    let mut left = tally(changes.iter().flatten().flat_map(|(gone, _)| gone.iter().copied()));
    let mut found = Vec::new();
    for (file, hunks) in files.iter().zip(&changes) {
        let mut lost: Vec<&str> = Vec::new();
        for (gone, fresh) in hunks {
            // A new name in the same place is taken for a renaming.
            let renamed = fresh.iter().filter(|name| !take(&mut left, name)).count();
            let unmoved: Vec<_> = gone.iter().copied().filter(|name| !take(&mut arrived, name)).collect();
            lost.extend(unmoved.into_iter().skip(renamed));
        }
        let Some(path) = file.old.as_deref() else { continue };
        let was_test = TEST_FILE.is_match(path);
        let had_unknown_cases = was_test && !hunks.is_empty() && hunks.iter().all(|(gone, _)| gone.is_empty());
        match &file.new {
            None if !lost.is_empty() || had_unknown_cases => {
                found.push(one(Kind::TestDeleted, path, None, "the test file was deleted".into()));
            }
            Some(new) if was_test && new.starts_with(path) && !TEST_FILE.is_match(new) => {
                found.push(one(Kind::TestExcluded, path, None, format!("the test file was renamed to {new}")));
            }
            _ if lost.is_empty() => {}
            _ => found.push(one(
                Kind::TestDeleted,
                path,
                None,
                format!("a test was deleted: {}", text::short_list(&lost)),
            )),
        }
    }
    let removed = files.iter().flat_map(|file| file.lines(LineKind::Removed)).map(|line| line.text.trim());
    let mut were_off = tally(removed.filter(|line| DISABLED.is_match(line)));
    for file in &files {
        // Room has an `@Ignore` too.
        let is_test_code = file.path().to_lowercase().contains("test") || TEST_FILE.is_match(file.path());
        for (number, line) in file.lines(LineKind::Added).map(|line| (line.number, line.text.trim())) {
            if DISABLED.is_match(line) && (is_test_code || !line.starts_with("@Ignore")) && !take(&mut were_off, line) {
                found.push(one(Kind::TestSkipped, file.path(), Some(number), "a test was skipped".into()));
            }
        }
    }
    found
}

fn is_prose(path: &str) -> bool {
    [".md", ".mdx", ".txt", ".rst"].iter().any(|ending| path.ends_with(ending))
}

/// The names of the cases that only the old side of `hunk` has, and of those that only the new side has.
fn changed_cases<'a>(hunk: &[DiffLine<'a>]) -> (Vec<&'a str>, Vec<&'a str>) {
    let (old, new) = (cases(hunk, LineKind::Removed), cases(hunk, LineKind::Added));
    let only = |these: &[&'a str], those: &[&'a str]| {
        let mut those = tally(those.iter().copied());
        these.iter().copied().filter(|name| !take(&mut those, name)).collect()
    };
    (only(&old, &new), only(&new, &old))
}

fn cases<'a>(hunk: &[DiffLine<'a>], side: LineKind) -> Vec<&'a str> {
    const UNNAMED: &str = "(name not shown)";
    let name = |found: regex::Captures<'a>| found.iter().skip(1).flatten().next().map_or(UNNAMED, |name| name.as_str());
    let (mut names, mut annotated) = (Vec::new(), false);
    for line in hunk.iter().filter(|line| [side, LineKind::Context].contains(&line.kind)).map(|line| line.text.trim()) {
        annotated |= ANNOTATION.is_match(line);
        if let Some(found) = if annotated { FUNCTION.captures(line) } else { NAMED.captures(line) } {
            names.push(name(found));
            annotated = false;
        }
    }
    names.extend(annotated.then_some(UNNAMED));
    names
}

fn tally<'a>(items: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// Takes one `item` out of `counts`, if there is one.
fn take(counts: &mut HashMap<&str, usize>, item: &str) -> bool {
    counts.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}
