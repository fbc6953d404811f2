//! Finds the assertions of a file, and the variables that hold what they expect.

use super::claim::{Claim, Role};
use super::matchers;
use super::source::{Source, Span};
use crate::paths::Language;

pub fn find(source: &Source) -> Vec<Claim> {
    let mut found: Vec<Claim> = Vec::new();
    let mut at = 0;
    while at < source.len() {
        let floor = found.last().map_or(0, |last| last.span.end);
        let claim = source.is_word(at).then(|| assertion(source, at, floor).or_else(|| expected(source, at))).flatten();
        at = claim.as_ref().map_or(0, |claim| claim.span.end).max(at + 1);
        found.extend(claim);
    }
    found
}

/// The assertion whose telling word is here. It starts no earlier than `floor`.
fn assertion(source: &Source, at: usize, floor: usize) -> Option<Claim> {
    let (word, next) = (source.code(at), source.code(at + 1));
    // A trailing block holds statements of its own.
    let head = || source.statement_until(at, |end| matches!(source.code(end), "{" | ","));
    match source.language {
        Language::Go if word == "if" => return go_condition(source, at),
        Language::Python | Language::Java if word == "assert" => {
            return Some(matchers::of_condition(source, head(), at + 1..head().end, false));
        }
        Language::Kotlin | Language::JavaScript if word.starts_with("should") && follows_operand(source, at) => {
            return Some(matchers::of_infix(source, operand_start(source, at, floor)..head().end, at));
        }
        _ => {}
    }
    let is_called = match next {
        "(" => true,
        "!" => source.language == Language::Rust,
        "{" | "<" => source.language == Language::Kotlin,
        "." => matches!(word, "assert" | "require" | "t" | "Issue"),
        _ => false,
    };
    let is_declared = source.is_word(at.wrapping_sub(1))
        && !source.starts_line(at)
        && !matches!(source.before(at), "return" | "await" | "try" | "with" | "else" | "in");
    (is_called && !is_declared && names_an_assertion(source, at)).then(|| matchers::of_call(source, head()))
}

fn names_an_assertion(source: &Source, at: usize) -> bool {
    let (word, is_member) = (source.code(at), source.before(at) == ".");
    let is_statement = source.starts_line(at) || matches!(source.before(at), "try" | "await" | "{");
    let has_prefix = |prefix| word.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    match word {
        // These only group other assertions, or count them.
        "assertAll" | "assertSoftly" | "assertions" => false,
        "expect" => source.language != Language::Rust && (!is_member || source.language == Language::JavaScript),
        "require" => source.before(at) == "#" || (source.language == Language::Go && source.code(at + 1) == "."),
        "t" => matches!(
            source.code(at + 2),
            "is" | "deepEqual" | "equal" | "same" | "true" | "false" | "ok" | "throws" | "regex"
        ),
        "raises" | "warns" | "coVerify" | "XCTFail" | "fail" | "Issue" => true,
        "check" | "verify" => !is_member && source.starts_line(at),
        _ => {
            ["assert", "Assert", "XCTAssert"].into_iter().any(has_prefix)
                || (is_statement && ["expect", "verify", "check"].into_iter().any(has_prefix))
                || (source.language == Language::Kotlin && !is_member && has_prefix("should"))
        }
    }
}

/// Whether this word fails the test.
pub fn is_failure(source: &Source, at: usize) -> bool {
    match source.code(at) {
        "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow" => {
            source.before(at) == "." && matches!(source.code(at.wrapping_sub(2)), "t" | "b" | "f" | "tb" | "tt" | ")")
        }
        word => matches!(word, "fail" | "XCTFail" | "Issue" | "throw" | "raise" | "panic"),
    }
}

/// Go asserts with an `if` whose block fails the test.
fn go_condition(source: &Source, at: usize) -> Option<Claim> {
    const MAX_HEAD: usize = 100;
    let is_block = |open: &usize| {
        let end = source.after(*open);
        source.code(*open) == "{"
            && (source.starts_line(end) || end == source.len() || matches!(source.code(end), "else" | "}"))
    };
    let open = source.outermost(at..source.len()).take(MAX_HEAD).find(is_block)?;
    source.outermost(source.inside(open)).find(|inner| is_failure(source, *inner))?;
    let start = source.outermost(at..open).filter(|at| source.code(*at) == ";").last().unwrap_or(at) + 1;
    let mut claim = matchers::of_condition(source, at..open, start..open, true);
    // In `if got, want := f(), 5; got != want` the names stand for what they were just given.
    if let Some(sign) = source.outermost(at..start).find(|at| source.code(*at) == ":=") {
        let given: Vec<_> = source.items(at + 1..sign).into_iter().zip(source.items(sign + 1..start - 1)).collect();
        for operand in claim.operands.iter_mut().filter(|operand| operand.len() == 1) {
            if let Some((_, value)) =
                given.iter().find(|(name, _)| source.code(name.start) == source.code(operand.start))
            {
                *operand = value.clone();
            }
        }
    }
    Some(claim)
}

fn follows_operand(source: &Source, at: usize) -> bool {
    let is_operand = source.is_word(at.wrapping_sub(1)) || source.is_literal(at.wrapping_sub(1));
    !source.starts_line(at)
        && !matches!(source.before(at), "fun" | "val" | "var" | "const" | "let" | "function")
        && (is_operand || matches!(source.before(at), ")" | "]" | "}" | "." | "!"))
        && match source.language {
            Language::JavaScript => source.code(at) == "should" && source.code(at + 1) == ".",
            _ => !source.starts_line(at + 1) || source.before(at) != ".",
        }
}

/// Where the expression that ends before `at` starts.
fn operand_start(source: &Source, at: usize, floor: usize) -> usize {
    let mut depth = 0;
    for start in (floor..at).rev() {
        match source.code(start) {
            ")" | "]" | "}" => depth += 1,
            "(" | "[" | "{" | ";" | "->" if depth == 0 => return start + 1,
            "(" | "[" | "{" => depth -= 1,
            _ => {}
        }
        if depth == 0 && source.starts_line(start) && !source.continues(start) {
            return start;
        }
    }
    floor
}

fn expected(source: &Source, at: usize) -> Option<Claim> {
    let word = source.code(at);
    let is_named_so =
        matches!(word, "exp" | "expect") || ["expected", "want", "EXPECTED"].iter().any(|it| word.starts_with(it));
    let is_unwrapping = matches!(source.code(at.wrapping_sub(2)), "if" | "guard");
    if !is_named_so || is_unwrapping || !matches!(source.code(at + 1), "=" | ":=" | ":") {
        return None;
    }
    let span: Span = source.statement_until(at, |end| source.code(end) == ",");
    let sign = source.outermost(span.clone()).find(|at| matches!(source.code(*at), "=" | ":=")).unwrap_or(at + 1);
    let value = span.end.min(sign + 1)..span.end;
    Some(Claim::new(source, Role::Expected, span, vec![value]))
}
