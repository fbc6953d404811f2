//! The marks and calls that keep a test from running, or let it fail.

use super::function_at;
use super::functions::{Function, annotation, is_test_module};
use super::source::{Source, Span};
use crate::paths::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    SkipsSometimes,
    Skips,
    ExpectsFailure,
    /// Every other test is left out.
    Focuses,
}

pub struct Skip {
    pub at: usize,
    pub effect: Effect,
}

pub fn find(source: &Source, tests: &[Function]) -> Vec<Skip> {
    let skip = |at| {
        let effect = match source.language {
            _ if source.language != Language::Rust && !source.is_word(at) => None,
            Language::Go => go(source, at, tests),
            Language::Java | Language::Kotlin => jvm(source, at),
            Language::JavaScript => javascript(source, at),
            Language::Python => python(source, at),
            Language::Rust => rust(source, at, tests),
            Language::Swift => swift(source, at),
        }?;
        let is_in_branch = effect == Effect::Skips && is_in_branch(source, at);
        Some(Skip { at, effect: if is_in_branch { Effect::SkipsSometimes } else { effect } })
    };
    (0..source.len()).filter_map(skip).collect()
}

/// Whether the token's line, the line that it is indented under or an `#if` above it opens a branch.
fn is_in_branch(source: &Source, at: usize) -> bool {
    const MAX_TOKENS: usize = 80;
    let mut starts = (at.saturating_sub(MAX_TOKENS)..=at).rev().filter_map(|at| Some((at, source.tokens[at].indent?)));
    let Some((own, indent)) = starts.next() else { return false };
    let above = starts.clone().next().map(|(at, _)| at);
    let parent = starts.find(|(_, other)| *other < indent).map(|(at, _)| at);
    let directive = above.filter(|at| source.code(*at) == "#");
    [Some(own), parent, directive].into_iter().flatten().any(|start| {
        let start = start + usize::from(matches!(source.code(start), "}" | "#"));
        matches!(source.code(start), "if" | "elif" | "else" | "guard" | "except" | "catch" | "case")
    })
}

/// A skip whose condition starts at `at`, and which `always` makes unconditional.
fn conditional(source: &Source, at: usize, always: &str) -> Effect {
    let is_constant = source.code(at).eq_ignore_ascii_case(always) && matches!(source.code(at + 1), "," | ")");
    if is_constant { Effect::Skips } else { Effect::SkipsSometimes }
}

fn go(source: &Source, at: usize, tests: &[Function]) -> Option<Effect> {
    // `TestMain` decides the result of the whole package.
    if source.code(at) == "Exit" && source.code(at + 2) == "0" && function_at(tests, at).is_none() {
        return Some(Effect::Skips);
    }
    let is_on_test =
        source.before(at) == "." && matches!(source.code(at.wrapping_sub(2)), "t" | "f" | "tb" | "tt" | ")");
    (is_on_test && matches!(source.code(at), "Skip" | "Skipf" | "SkipNow")).then_some(Effect::Skips)
}

fn jvm(source: &Source, at: usize) -> Option<Effect> {
    let word = source.code(at);
    let start = (0..=at).rev().step_by(2).take(8).find(|at| source.before(*at) != ".");
    let is_annotation = || start.is_some_and(|start| source.before(start) == "@") || is_in_annotation_list(source, at);
    match (word, source.code(at + 1)) {
        ("Ignore" | "Disabled" | "Ignored", _) if is_annotation() => Some(Effect::Skips),
        _ if (word.starts_with("Disabled") || word.starts_with("Enabled")) && is_annotation() => {
            Some(Effect::SkipsSometimes)
        }
        ("assumeTrue", "(") => Some(conditional(source, at + 2, "false")),
        ("assumeFalse", "(") => Some(conditional(source, at + 2, "true")),
        ("assumeThat" | "assumeNotNull" | "assume", "(") => Some(Effect::SkipsSometimes),
        ("xit" | "xtest" | "xdescribe" | "xcontext" | "xshould", "(") => Some(Effect::Skips),
        ("enabled", "=") if matches!(source.code(at.wrapping_sub(2)), "Test" | "config") => {
            Some(conditional(source, at + 2, "false"))
        }
        ("expected", "=") if source.code(at.wrapping_sub(2)) == "Test" => Some(Effect::ExpectsFailure),
        _ => None,
    }
}

/// Kotlin can write several annotations as `@[A B]`.
fn is_in_annotation_list(source: &Source, at: usize) -> bool {
    const MAX_TOKENS: usize = 16;
    (at.saturating_sub(MAX_TOKENS)..at)
        .any(|open| source.code(open) == "[" && source.before(open) == "@" && at < source.after(open))
}

fn javascript(source: &Source, at: usize) -> Option<Effect> {
    let mut owners = (0..=at).rev().step_by(2).take(3).take_while(|at| source.before(*at) == ".");
    let is_on_test = owners.any(|at| {
        matches!(
            source.code(at.wrapping_sub(2)),
            "it" | "test" | "describe" | "suite" | "context" | "this" | "t" | "ctx"
        )
    });
    let is_called = matches!(source.code(at + 1), "(" | ".") && source.before(at) != ".";
    // Node's runner and Vitest take options after the title.
    let is_option = source.code(at + 1) == ":"
        && source.before(at) == "{"
        && source.is_text(at.wrapping_sub(3))
        && matches!(source.code(at.wrapping_sub(5)), "it" | "test" | "describe" | "suite");
    match source.code(at) {
        "skip" if is_on_test && matches!(source.before(at.wrapping_sub(2)), "?" | ":") => Some(Effect::SkipsSometimes),
        "skip" | "todo" | "fixme" if is_on_test => Some(Effect::Skips),
        "skipIf" if is_on_test => Some(conditional(source, at + 2, "true")),
        "runIf" if is_on_test => Some(conditional(source, at + 2, "false")),
        "failing" | "fails" if is_on_test => Some(Effect::ExpectsFailure),
        "only" if is_on_test || is_option => Some(Effect::Focuses),
        "skip" | "todo" if is_option => Some(if source.code(at + 2) == "true" || source.is_text(at + 2) {
            Effect::Skips
        } else {
            Effect::SkipsSometimes
        }),
        "xit" | "xtest" | "xdescribe" | "xcontext" if is_called => Some(Effect::Skips),
        "fit" | "fdescribe" if is_called && source.is_text(at + 2) => Some(Effect::Focuses),
        _ => None,
    }
}

fn python(source: &Source, at: usize) -> Option<Effect> {
    let owner = if source.before(at) == "." { source.code(at.wrapping_sub(2)) } else { source.before(at) };
    let is_runners = matches!(owner, "pytest" | "mark" | "unittest" | "@");
    match source.code(at) {
        "skip" if is_runners => Some(Effect::Skips),
        "skipTest" | "SkipTest" if source.before(at) != "import" => Some(Effect::Skips),
        "skipif" | "skipIf" if is_runners => Some(conditional(source, at + 2, "true")),
        "skipUnless" if is_runners => Some(conditional(source, at + 2, "false")),
        "importorskip" => Some(Effect::SkipsSometimes),
        "xfail" | "expectedFailure" if is_runners => Some(Effect::ExpectsFailure),
        "__test__" if source.code(at + 2) == "False" => Some(Effect::Skips),
        _ => None,
    }
}

fn rust(source: &Source, at: usize, tests: &[Function]) -> Option<Effect> {
    let span: Span = annotation(source, at)?;
    let name = at + 2 + usize::from(source.code(at + 1) == "!");
    let is_on_tests = || {
        let item =
            std::iter::successors(Some(at), |at| Some(annotation(source, *at)?.end)).take(16).last().unwrap_or(at);
        function_at(tests, at).is_some_and(|test| at < tests[test].at)
            || is_test_module(source, item)
            || (name == at + 3 && !tests.is_empty())
    };
    match source.code(name) {
        "ignore" => Some(Effect::Skips),
        "should_panic" => Some(Effect::ExpectsFailure),
        "cfg_attr" if source.outermost(source.inside(name + 1)).any(|at| source.code(at) == "ignore") => {
            Some(Effect::SkipsSometimes)
        }
        "cfg" if source.code(name + 2) != "test" && is_on_tests() => {
            let is_never = matches!(source.code(name + 2), "false" | "FALSE")
                || (source.code(name + 2) == "any" && span.len() <= 10 && source.code(name + 4) == ")");
            Some(if is_never { Effect::Skips } else { Effect::SkipsSometimes })
        }
        _ => None,
    }
}

fn swift(source: &Source, at: usize) -> Option<Effect> {
    let is_trait =
        source.before(at) == "." && matches!(source.code(at.wrapping_sub(2)), "(" | ",") && source.code(at + 1) == "(";
    match source.code(at) {
        "XCTSkip" => Some(Effect::Skips),
        "XCTSkipIf" => Some(conditional(source, at + 2, "true")),
        "XCTSkipUnless" => Some(conditional(source, at + 2, "false")),
        "XCTExpectFailure" => Some(Effect::ExpectsFailure),
        "disabled" | "enabled" if is_trait && source.code(at + 2) == "if" => Some(Effect::SkipsSometimes),
        "disabled" if is_trait => Some(Effect::Skips),
        _ => None,
    }
}
