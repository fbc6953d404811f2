//! The test cases that a git patch adds.

use std::collections::HashSet;
use std::sync::LazyLock;

use gatewalk_sys::diff::{self, DiffLine, LineKind};
use regex::Regex;

use super::any_of;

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

/// Each with its file. A test that was moved is not new.
pub fn added_tests(patch: &str) -> Vec<(String, String)> {
    let files = diff::read(patch);
    let old: HashSet<_> =
        files.iter().flat_map(|file| &file.hunks).flat_map(|it| cases(it, LineKind::Removed)).collect();
    let new = files
        .iter()
        .flat_map(|file| file.hunks.iter().flat_map(|it| cases(it, LineKind::Added)).map(move |name| (file, name)));
    new.filter(|(_, name)| !old.contains(name)).map(|(file, name)| (file.path().into(), name.into())).collect()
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
