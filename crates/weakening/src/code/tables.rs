//! The rows of table tests.

use std::collections::HashSet;

use super::claim::{Claim, Role};
use super::source::{Source, Span};
use crate::paths::Language;

pub fn rows(source: &Source) -> Vec<Claim> {
    let looped = looped_names(source);
    let mut rows = Vec::new();
    let mut at = 0;
    while at < source.len() {
        if source.code(at) == "[" && source.before(at) == "#" && matches!(source.code(at + 1), "case" | "test_case") {
            rows.push(row(source, source.inside(at)));
            at = source.after(at);
        } else if let Some(open) = table(source, at, &looped) {
            rows.extend(source.items(source.inside(open)).into_iter().map(|span| row(source, span)));
            at = source.after(open).max(at + 1);
        } else {
            at += 1;
        }
    }
    rows
}

/// The variables that a loop or a runner goes through.
fn looped_names<'a>(source: &Source<'a>) -> HashSet<&'a str> {
    let is_looped = |&at: &usize| match (source.before(at), source.code(at + 1)) {
        ("in" | "of" | "range", "{" | ":" | ")") => is_in_loop_head(source, at),
        ("(", ")") => source.code(at.wrapping_sub(2)) == "each",
        (",", ")") => source.code(at.wrapping_sub(4)) == "parametrize",
        (_, ".") => source.code(at + 2) == "forEach",
        _ => false,
    };
    (0..source.len()).filter(|at| source.is_word(*at)).filter(is_looped).map(|at| source.code(at)).collect()
}

/// The bracket around the rows of a table that this token announces.
fn table(source: &Source, at: usize, looped: &HashSet<&str>) -> Option<usize> {
    let (word, next) = (source.code(at), source.code(at + 1));
    let first_list = |span: Span| source.outermost(span).find(|at| matches!(source.code(*at), "[" | "{"));
    match (word, next) {
        ("parametrize" | "each" | "expand" | "CsvSource" | "ValueSource", "(") => {
            let arguments = source.items(source.inside(at + 1));
            let list = arguments.get(usize::from(word == "parametrize"))?;
            first_list(list.clone()).or((source.code(list.start) == "(").then_some(list.start))
        }
        ("return", "[") if source.starts_line(at + 2) && matches!(source.code(at + 2), "[" | "(") => Some(at + 1),
        ("forAll", "(") => Some(at + 1),
        ("of", "(") if source.code(at.wrapping_sub(2)) == "Stream" => Some(at + 1),
        ("arguments", ":") if source.code(at + 2) == "[" => Some(at + 2),
        ("struct", "{") if source.language == Language::Go && source.code(source.after(at + 1)) == "{" => {
            Some(source.after(at + 1))
        }
        ("in" | "of" | "range", _) if is_in_loop_head(source, at) => list(source, at + 1),
        ("[", _) if source.starts_line(at) && source.code(source.after(at) + 1) == "forEach" => Some(at),
        (_, "=" | ":=" | ":") if source.is_word(at) && (is_table_name(word) || looped.contains(word)) => {
            let sign = source.outermost(source.statement(at)).find(|at| matches!(source.code(*at), "=" | ":="))?;
            list(source, sign + 1)
        }
        _ => None,
    }
}

fn is_in_loop_head(source: &Source, at: usize) -> bool {
    const MAX_NAMES: usize = 20;
    let start = (at.saturating_sub(MAX_NAMES)..at).rev().find(|at| source.starts_line(*at));
    start.is_some_and(|start| source.code(start) == "for")
}

fn is_table_name(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    // Swift's `allTests` only lists the methods.
    word != "alltests"
        && ["cases", "tests", "examples", "scenarios", "testdata", "test_data", "testtable"]
            .iter()
            .any(|it| word.ends_with(it))
}

/// The bracket of a list that is written out from `at` on.
fn list(source: &Source, at: usize) -> Option<usize> {
    let (word, next) = (source.code(at), source.code(at + 1));
    match (word, next) {
        ("[", "]") | ("map", "[") if source.language == Language::Go => source
            .outermost(source.statement(at))
            .find(|at| source.code(*at) == "{" && !matches!(source.before(*at), "struct" | "interface")),
        ("[" | "{", _) => Some(at),
        ("(", _) if source.language == Language::Python => Some(at),
        ("&", "[") | ("listOf" | "arrayOf" | "mapOf" | "setOf", "(") => Some(at + 1),
        ("vec", "!") => Some(at + 2),
        ("List" | "Arrays", ".") if source.code(at + 3) == "(" => Some(at + 3),
        _ => None,
    }
}

fn row(source: &Source, span: Span) -> Claim {
    let last = source.outermost(span.clone()).last().filter(|at| matches!(source.code(*at), "(" | "[" | "{"));
    let mut cells = last.map_or_else(|| vec![span.clone()], |open| source.items(source.inside(open)));
    // A row's title is not what it tests.
    cells.retain(|cell| !matches!(source.code(cell.start), "name" | "desc" | "description" | "title" | "id"));
    Claim::new(source, Role::Row, span, cells)
}
