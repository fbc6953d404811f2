//! Takes an assertion apart: what it compares, and how strictly.

use super::claim::{Claim, Form, Role, Strictness};
use super::source::{Source, Span};

/// `assert a == b`. A Go condition says when the test fails, so it comes negated.
pub fn of_condition(source: &Source, span: Span, condition: Span, is_negated: bool) -> Claim {
    let mut claim = Claim::new(source, Role::Assertion, span, Vec::new());
    claim.is_negated = is_negated;
    read_condition(source, &mut claim, condition);
    claim
}

/// `a shouldBe b`, whose matcher is at `at`.
pub fn of_infix(source: &Source, span: Span, at: usize) -> Claim {
    let subject = span.start..(at - usize::from(source.before(at) == ".")).max(span.start);
    let (name, mut operands) = match source.before(at) {
        "." => read_chain(source, at..span.end),
        _ => (source.code(at).to_lowercase(), Vec::from_iter(Some(at + 1..span.end).filter(|it| !it.is_empty()))),
    };
    operands.insert(0, subject);
    of_matcher(source, span, &name, operands)
}

/// `assertEquals(a, b)` or `expect(a).toBe(b)`.
pub fn of_call(source: &Source, span: Span) -> Claim {
    let (name, operands) = read_chain(source, span.clone());
    of_matcher(source, span, &name, operands)
}

/// The names of a chain of calls as one lower-case word, and all their arguments.
fn read_chain(source: &Source, span: Span) -> (String, Vec<Span>) {
    let (mut name, mut operands) = (String::new(), Vec::new());
    for at in source.outermost(span) {
        match source.code(at) {
            "(" if matches!(source.before(at), "as" | "describedAs" | "withFailMessage" | "assertWithMessage") => {}
            "(" => operands.extend(source.items(source.inside(at))),
            "<" if source.is_word(at + 1) => operands.push(at + 1..at + 2),
            word if source.is_word(at) && source.before(at) != "<" => name.push_str(&word.to_lowercase()),
            _ => {}
        }
    }
    let is_aside = |span: &Span| {
        let is_labelled = matches!(source.code(span.start + 1), "=" | ":");
        (span.len() == 1 && source.code(span.start) == "t")
            || (is_labelled
                && matches!(source.code(span.start), "msg" | "message" | "file" | "line" | "sourceLocation"))
    };
    operands.retain(|operand| !is_aside(operand));
    (name, operands)
}

fn of_matcher(source: &Source, span: Span, name: &str, mut operands: Vec<Span>) -> Claim {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let ends = |parts: &[&str]| parts.iter().any(|part| name.ends_with(part));
    let mut claim = Claim::new(source, Role::Assertion, span, Vec::new());
    claim.is_negated = has(&["not"]) != ends(&["false", "falsy", "_ne"]);
    if ends(&["fail", "issuerecord"]) {
        return claim;
    }
    if operands.first().is_some_and(|first| source.code(first.start) == "throws") {
        let is_negated = source.has(operands[0].clone(), |word| word == "Never");
        return Claim { form: Form::Event, is_negated, ..claim };
    }
    if matches!(name, "assert" | "xctassert" | "expect" | "require" | "check") && operands.len() <= 2
        || ends(&["true", "false", "assertok", "truthy", "falsy"])
    {
        let condition = operands.iter().find(|it| !is_message(source, it)).or(operands.first());
        read_condition(source, &mut claim, condition.cloned().unwrap_or_default());
        if ends(&["truthy"]) && claim.strictness.is_none() {
            claim.strictness = Some(Strictness::Vague);
        }
        return claim;
    }
    let is_unary = ends(&["null", "nil", "none", "defined", "empty", "blank", "exist", "noerror"]);
    let is_close = has(&["close", "almost", "indelta", "within", "approx"]);
    (claim.form, claim.strictness) = if has(&["throw", "raise", "fails", "called", "warns", "rejects"]) {
        (Form::Event, None)
    } else if ends(&["tobedefined"]) || has(&["instance"]) {
        (Form::Comparison, Some(Strictness::Vague))
    } else if has(&["exactly", "snapshot"]) {
        (Form::Other, Some(Strictness::Exact))
    } else if has(&["contain", "match", "regex", "include", "startswith", "startwith", "endswith", "endwith"])
        || has(&["greater", "less", "atleast", "atmost", "above", "below"])
        || ends(&["assertin", "assertnotin"])
    {
        (Form::Comparison, Some(Strictness::Partial))
    } else if is_unary
        || is_close
        || has(&["equal"])
        || ends(&["_eq", "_ne", "eql", "be", "same", "sameas", "is", "isnot"])
    {
        (Form::Comparison, Some(if claim.is_negated { Strictness::Vague } else { Strictness::Exact }))
    } else {
        (Form::Other, None)
    };
    if claim.form == Form::Comparison {
        let arity = if is_unary { 1 } else { 2 };
        // JUnit 4 puts the message first, and the others put it last.
        let is_first =
            source.language == crate::paths::Language::Java || source.language == crate::paths::Language::Kotlin;
        if is_first
            && operands.len() > arity
            && is_message(source, &operands[0])
            && !operands[arity..].iter().any(|it| is_message(source, it))
        {
            operands.remove(0);
        }
        let counts_digits = has(&["tobecloseto", "almost"]);
        let third = operands.get(2).filter(|it| it.len() == 1 && (is_close || has(&["equal"])));
        claim.tolerance = labelled_tolerance(source, &claim.span)
            .or_else(|| number(source, third?.start).map(|it| if counts_digits { 10f64.powf(-it) } else { it }))
            .or(is_close.then_some(DEFAULT_TOLERANCE));
        // A list of expected elements has no fixed length.
        if !has(&["contain"]) || !has(&["that"]) {
            operands.truncate(arity);
        }
        let is_flag =
            |span: &Span| span.len() == 1 && matches!(source.code(span.start), "true" | "True" | "false" | "False");
        if let (2, Some(flag)) = (operands.len(), operands.iter().position(is_flag)) {
            claim.is_negated ^= source.code(operands[flag].start).eq_ignore_ascii_case("false");
            read_condition(source, &mut claim, operands[1 - flag].clone());
            return claim;
        }
    }
    Claim { operands, ..claim }
}

/// Stands for whatever a framework allows when it is told no tolerance.
const DEFAULT_TOLERANCE: f64 = 1e-6;

fn is_message(source: &Source, span: &Span) -> bool {
    source.is_text(span.start) && (span.len() == 1 || source.code(span.start + 1) == "+")
}

fn read_condition(source: &Source, claim: &mut Claim, mut condition: Span) {
    while condition.len() > 1 {
        match source.code(condition.start) {
            "!" | "not" => (claim.is_negated, condition.start) = (!claim.is_negated, condition.start + 1),
            "(" if source.after(condition.start) == condition.end => condition = source.inside(condition.start),
            _ => break,
        }
    }
    let find = |signs: &[&str]| source.outermost(condition.clone()).find(|at| signs.contains(&source.code(*at)));
    let is_method = |at: &usize, names: &[&str]| names.iter().any(|name| source.code(*at).eq_ignore_ascii_case(name));
    let find_method = |names: &[&str]| {
        source.outermost(condition.clone()).find(|at| is_method(at, names) && source.code(at + 1) == "(")
    };
    let around = |at: usize, before: usize, after: usize| {
        vec![condition.start..(at - before).max(condition.start), (at + after).min(condition.end)..condition.end]
    };
    let arguments = |at: usize| match source.items(source.inside(at + 1)) {
        pair if pair.len() == 2 => pair,
        _ => vec![condition.start..at.saturating_sub(1).max(condition.start), source.inside(at + 1)],
    };
    const PARTIAL: &[&str] =
        &["contains", "includes", "startsWith", "endsWith", "starts_with", "ends_with", "hasPrefix", "hasSuffix"];
    claim.tolerance = labelled_tolerance(source, &condition);
    let (strictness, operands) = if find(&["&&", "||", "and", "or"]).is_some() {
        let is_boundary = |at: &usize| {
            matches!(source.code(*at), "&&" | "||" | "and" | "or" | "==" | "!=" | "===" | "!==" | "<" | ">")
        };
        let mut start = condition.start;
        let ends = source.outermost(condition.clone()).filter(is_boundary).chain([condition.end]);
        claim.operands = ends.map(|end| std::mem::replace(&mut start, end + 1)..end).collect();
        (claim.form, claim.strictness) = (Form::Other, None);
        return;
    } else if let Some(at) = find(&["==", "===", "!=", "!==", "is"]) {
        let is_not = source.code(at + 1) == "not";
        claim.is_negated ^= is_not || source.code(at).starts_with('!');
        (Strictness::Exact, around(at, 0, 1 + usize::from(is_not)))
    } else if let Some(at) = find_method(&["equals", "equal", "DeepEqual"]) {
        (Strictness::Exact, arguments(at))
    } else if let Some(at) = find(&["in", "<", ">", "<=", ">="]).filter(|at| !is_generic(source, *at)) {
        let is_not = source.before(at) == "not";
        claim.is_negated ^= is_not;
        (Strictness::Partial, around(at, usize::from(is_not), 1))
    } else if let Some(at) = find_method(PARTIAL) {
        (Strictness::Partial, arguments(at))
    } else {
        let is_vague = find_method(&["isinstance", "is_some", "is_ok", "isNotEmpty"]).is_some();
        (claim.form, claim.strictness) = (Form::Condition, is_vague.then_some(Strictness::Vague));
        claim.operands = vec![condition];
        return;
    };
    let is_vague = strictness == Strictness::Exact && claim.is_negated;
    (claim.form, claim.operands) = (Form::Comparison, operands);
    claim.strictness = Some(if is_vague { Strictness::Vague } else { strictness });
}

fn is_generic(source: &Source, at: usize) -> bool {
    source.code(at) == "<" && matches!(source.code(at + 2), ">" | "," | "<")
}

fn labelled_tolerance(source: &Source, span: &Span) -> Option<f64> {
    let labelled = span.clone().find_map(|at| match (source.code(at), source.code(at + 1)) {
        ("abs" | "rel" | "delta" | "accuracy" | "epsilon" | "atol" | "rtol" | "absoluteTolerance", "=" | ":")
        | ("within" | "offset" | "isWithin", "(") => number(source, at + 2),
        ("plusOrMinus", _) => number(source, at + 1).or(number(source, at + 2)),
        ("places", "=") => number(source, at + 2).map(|digits| 10f64.powf(-digits)),
        _ => None,
    });
    labelled.or(source.has(span.clone(), |word| word == "approx").then_some(DEFAULT_TOLERANCE))
}

pub fn number(source: &Source, at: usize) -> Option<f64> {
    let digits = source.is_number(at).then(|| source.code(at))?;
    digits.replace('_', "").trim_end_matches(['f', 'F', 'd', 'L', 'l', 'u', 'U']).parse().ok()
}
