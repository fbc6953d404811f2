//! Comments and annotations that silence a linter or a type checker.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use crate::excerpt::{Excerpt, Line};
use crate::ledger::{Evidence, Excuse, Page};
use crate::{Kind, any_of, digest};

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?-u)#\s*(?:(?:ruff|flake8): ?)?(?:noqa|nosec|(?:type|pyright|mypy|ty): ?ignore|pylint: ?disable|pragma: no cover)",
        r"(?-u)/[/*]\s*(?:(?:eslint|oxlint|ktlint)-disable|biome-ignore|@ts-(?:ignore|nocheck|expect-error)|(?:istanbul|c8|v8) ignore)",
        r"(?-u)//\s*(?:nolint|lint:(?:file-)?ignore|#nosec|swiftlint:disable|swift-format-ignore|NOPMD|NOSONAR|noinspection|CHECKSTYLE:OFF)",
        r"(?-u)@(?:file:)?Suppress(?:Warnings|Lint|FBWarnings)?\(",
        r"(?-u)#!?\[(?:allow|expect)\(",
    ])
});

/// `new_tests` are the lines of added tests, in order, whose suppressions came with them.
pub fn judge(piece: &Excerpt, new_tests: &[RangeInclusive<usize>], page: &mut Page) {
    piece.removed().flat_map(silenced).for_each(|rule| page.ledger.note(rule));
    for line in piece.added() {
        let rules: Vec<_> = silenced(line).into_iter().map(Evidence::key).collect();
        let test = new_tests.get(new_tests.partition_point(|test| *test.end() < line.number));
        if !rules.is_empty() && !test.is_some_and(|test| test.contains(&line.number)) {
            let is_coverage = ["no cover", "istanbul ignore", "8 ignore"].iter().any(|it| line.text.contains(it));
            let detail = if is_coverage { "code was left out of coverage" } else { "a lint rule was suppressed" };
            page.suspect(Kind::LintSuppressed, Some(line.number), detail, vec![Excuse::Claims(rules)]);
        }
    }
}

/// The rules that a line silences. A marker that names none stands for itself.
fn silenced(line: &Line) -> Vec<Evidence<'static>> {
    let Some(marker) = MARKER.find(line.text) else { return Vec::new() };
    let (lead, rest) = (&line.text[..marker.start()], &line.text[marker.end()..]);
    let is_quoted = ['"', '`'].iter().any(|quote| lead.matches(*quote).count() % 2 == 1) || lead.ends_with('\'');
    let is_in_comment = ["//", "*"].iter().any(|opener| lead.trim_start().starts_with(opener));
    if is_quoted || is_in_comment {
        return Vec::new();
    }
    // What follows the rules is their reason.
    let list = ["--", "//", " - ", "reason", ")", "]", "#"]
        .iter()
        .fold(rest, |list, end| list.split(end).next().unwrap_or(list));
    let rules =
        list.split([' ', ',', '"', '[', '{', '}', ':', '=', '*']).filter(|rule| rule.contains(char::is_alphanumeric));
    let rules = rules.filter(|rule| !matches!(*rule, "-next-line" | "-line" | "next" | "this"));
    let mut names: Vec<_> = rules.map(|rule| rule.to_lowercase().replace("_cast", "")).collect();
    if names.is_empty() || marker.as_str().contains("@ts-") {
        names = vec![marker.as_str().replace(' ', "").replace("expect-error", "ignore")];
    }
    names.iter().map(|name| Evidence::MarkRemoved(digest(name))).collect()
}
