//! Whatever keeps an assertion from running, or its failure from counting.

use super::assertions::is_failure;
use super::claim::{Claim, Role};
use super::function_at;
use super::functions::Function;
use super::source::{Source, Span};
use crate::paths::Language;

/// These go from the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Guard {
    Condition,
    ReturnInBranch,
    Return,
    Catch,
    DeadBranch,
}

/// Gives each assertion the worst guard that covers it.
pub fn mark(source: &Source, tests: &[Function], claims: &mut [Claim]) {
    // These are the guards whose spans have begun, each with the furthest end that one of its kind has.
    let mut ends = [Guard::DeadBranch, Guard::Catch, Guard::Return, Guard::ReturnInBranch, Guard::Condition]
        .map(|guard| (guard, 0));
    let mut blocks = Vec::new();
    let mut claims = claims.iter_mut().filter(|claim| claim.role == Role::Assertion).peekable();
    for at in 0..source.len() {
        let mut is_assertion = false;
        while let Some(claim) = claims.next_if(|claim| claim.span.start <= at) {
            claim.guard = ends.iter().find(|(_, end)| at < *end).map(|(guard, _)| *guard);
            is_assertion = true;
        }
        while blocks.pop_if(|block: &mut Block| block.end <= at).is_some() {}
        let word = source.code(at);
        let found = match word {
            "if" if !is_assertion && source.before(at) != "#" => {
                let span = source.block(at);
                blocks.push(Block { end: span.end, is_branch: true, start: at });
                Some((if is_never(source, at + 1) { Guard::DeadBranch } else { Guard::Condition }, span.end))
            }
            "if" if is_never(source, at + 1) => {
                let end = (at..source.len()).find(|at| {
                    matches!(source.code(*at), "endif" | "else" | "if")
                        && source.before(*at) == "#"
                        && !is_never(source, at + 1)
                });
                end.filter(|_| !is_assertion).map(|end| (Guard::DeadBranch, end))
            }
            "try" | "do" => swallowing_try(source, at).map(|span| (Guard::Catch, span.end)),
            "runCatching" | "catch_unwind" | "suppress" | "withKnownIssue" => {
                Some((Guard::Catch, source.block(at).end))
            }
            "return" if is_bare_return(source, at) => {
                let is_in_branch = blocks.last().is_some_and(|block| block.is_branch);
                let guard = if is_in_branch { Guard::ReturnInBranch } else { Guard::Return };
                let test = function_at(tests, at).filter(|_| !follows_failure(source, at, blocks.last()));
                test.map(|test| (guard, left_scope(&blocks).min(tests[test].span.end)))
            }
            "def" | "func" | "function" | "fun" | "fn" | "=>" | "->" | "|" | "||" if opens_function(source, at) => {
                let end = source.statement_until(at, |end| source.code(end) == ",").end;
                blocks.push(Block {
                    end: if word == "def" { source.block(at).end } else { end },
                    is_branch: false,
                    start: at,
                });
                None
            }
            _ => None,
        };
        if let Some((guard, end)) = found {
            ends.iter_mut().filter(|it| it.0 == guard).for_each(|it| it.1 = it.1.max(end));
        }
    }
}

/// An `if`, or a function that a `return` would leave.
struct Block {
    start: usize,
    end: usize,
    is_branch: bool,
}

fn left_scope(blocks: &[Block]) -> usize {
    const MAX_DEPTH: usize = 16;
    blocks.iter().rev().take(MAX_DEPTH).find(|block| !block.is_branch).map_or(usize::MAX, |block| block.end)
}

fn opens_function(source: &Source, at: usize) -> bool {
    match source.code(at) {
        "=>" => source.language == Language::JavaScript,
        "->" => source.language == Language::Java,
        "|" | "||" => source.language == Language::Rust && source.code(at + 1) == "{",
        _ => true,
    }
}

fn is_never(source: &Source, at: usize) -> bool {
    let at = at + usize::from(source.code(at) == "(");
    matches!(source.code(at), "false" | "False" | "0")
        && !matches!(source.code(at + 1), "==" | "!=" | "<" | "===" | "||" | "or")
}

fn is_bare_return(source: &Source, at: usize) -> bool {
    source.starts_line(at + 1) || matches!(source.code(at + 1), ";" | "}" | "@" | "None" | "Ok" | "Unit")
}

/// A test that has just failed may well stop.
fn follows_failure(source: &Source, at: usize, block: Option<&Block>) -> bool {
    const MAX_TOKENS: usize = 40;
    let start = block.filter(|block| block.is_branch).map(|block| block.start);
    let is_in_braces = || (at.saturating_sub(MAX_TOKENS)..at).rev().find(|at| matches!(source.code(*at), "{" | "}"));
    let start = start.or_else(is_in_braces).unwrap_or(at).max(at.saturating_sub(MAX_TOKENS));
    (start..at).any(|at| is_failure(source, at))
}

/// The body of a `try` whose first handler neither throws again nor asserts anything.
fn swallowing_try(source: &Source, at: usize) -> Option<Span> {
    let body = match source.code(at + 1) {
        "{" => at..source.after(at + 1),
        ":" => source.block(at),
        _ => return None,
    };
    let handler = matches!(source.code(body.end), "catch" | "except").then(|| source.block(body.end))?;
    let objects = |at| {
        is_failure(source, at) || ["assert", "expect", "XCTAssert"].iter().any(|it| source.code(at).starts_with(it))
    };
    let is_called = |at: usize| source.code(at) != "expected" && objects(at);
    let caught = handler.clone().take_while(|at| {
        !matches!(source.code(*at), "{" | ":") || source.is_word(at + 1) && !source.starts_line(at + 1)
    });
    let types: Vec<_> = caught.map(|at| source.code(at)).filter(|word| word.starts_with(char::is_uppercase)).collect();
    let is_broad = |name: &&str| {
        name.starts_with("Assertion") || matches!(*name, "Throwable" | "Error" | "Exception" | "BaseException")
    };
    // A body that ends in `fail()` is there to throw.
    let expects_a_throw = source.outermost(source.inside(at + 1)).any(|at| is_failure(source, at));
    let swallows = (types.is_empty() || types.iter().any(is_broad)) && !expects_a_throw;
    (swallows && !handler.into_iter().any(is_called)).then_some(body)
}
