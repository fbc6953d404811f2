//! Whether an edited assertion or row asks for less than it did, or for something else.

use itertools::Itertools;

use crate::Kind;
use crate::code::claim::{Claim, Form, Role, Strictness};
use crate::code::matchers::number;
use crate::code::source::{Source, Span};

const ANY_ERROR: [&str; 3] = ["Exception", "BaseException", "Throwable"];

pub struct Verdict<'a> {
    pub kind: Kind,
    pub detail: &'static str,
    /// The edit is only a renaming if the project no longer has this name.
    pub unless_deleted: Option<&'a str>,
}

pub fn of_edit<'a>(old: &Source<'a>, before: &Claim, new: &Source<'a>, after: &Claim) -> Option<Verdict<'a>> {
    let edit = Edit { old, before, new, after };
    let (kind, detail, unless_deleted) = if before.is_trivial(old) && after.is_trivial(new) {
        return None;
    } else if after.is_trivial(new) {
        (Kind::AssertionTrivial, "an assertion can no longer fail", None)
    } else if after.tolerance.unwrap_or(0.0) > before.tolerance.unwrap_or(0.0) {
        (Kind::AssertionTrivial, "a tolerance was widened", None)
    } else if edit.is_looser() {
        (Kind::AssertionTrivial, "an assertion was loosened", None)
    } else if edit.is_reversed() {
        (Kind::ExpectationChanged, "an assertion was reversed", None)
    } else if edit.is_another_sort() {
        return None;
    } else if edit.changes_a_literal() {
        let detail = match (before.role, before.form) {
            (Role::Row, _) => "a value in a table test was changed",
            (Role::Assertion, Form::Other) => "a value in an assertion was changed",
            _ => "an expected value was changed",
        };
        (Kind::ExpectationChanged, detail, None)
    } else {
        (Kind::ExpectationChanged, "an expected value was changed", Some(edit.replaced_constant()?))
    };
    Some(Verdict { kind, detail, unless_deleted })
}

struct Edit<'e, 'a> {
    old: &'e Source<'a>,
    before: &'e Claim,
    new: &'e Source<'a>,
    after: &'e Claim,
}

impl<'a> Edit<'_, 'a> {
    fn operands(&self) -> [Vec<u64>; 2] {
        [(self.old, self.before), (self.new, self.after)]
            .map(|(source, claim)| claim.operands.iter().map(|it| source.fingerprint(it.clone())).sorted().collect())
    }

    /// Whether the new operands are some of the old ones, but not all.
    fn drops_an_operand(&self) -> bool {
        let [old, new] = self.operands();
        new.len() < old.len() && new.iter().all(|operand| old.binary_search(operand).is_ok())
    }

    fn gains(&self, words: &[&str]) -> bool {
        let has = |source: &Source, claim: &Claim| source.has(claim.span.clone(), |word| words.contains(&word));
        has(self.new, self.after) && !has(self.old, self.before)
    }

    fn is_looser(&self) -> bool {
        let (before, after) = (self.before, self.after);
        // In Go a condition says when the test fails, so it is `&&` that lets more pass.
        let is_go = self.new.language == crate::paths::Language::Go;
        let alternatives: &[&str] = if is_go { &["&&"] } else { &["||", "or"] };
        let is_less_strict = match (before.strictness, after.strictness) {
            (Some(old), Some(new)) => new < old && !self.is_reversed(),
            (Some(Strictness::Exact), None) => {
                after.form == Form::Condition && !after.is_negated && self.drops_an_operand()
            }
            (None, Some(Strictness::Vague)) => {
                before.form == Form::Condition
                    && self.gains(&["assertNotNull", "assertIsNotNone", "toBeDefined", "XCTAssertNotNil"])
            }
            _ => false,
        };
        let drops_a_value = || self.drops_an_operand() && after.values(self.new).len() < before.values(self.old).len();
        let is_event = before.form == Form::Event && after.form == Form::Event;
        before.role == Role::Assertion
            && (is_less_strict
                || (before.form != Form::Other && after.form == Form::Other && self.gains(alternatives))
                || self.gains(&["anything", "ANY", "objectContaining", "arrayContaining"])
                || (is_event && (drops_a_value() || self.gains(&ANY_ERROR))))
    }

    /// The values of a stricter assertion, or of a count that stands for a call, say nothing about the old ones.
    fn is_another_sort(&self) -> bool {
        let (before, after) = (self.before, self.after);
        let is_tighter = after.tolerance.is_some() && after.tolerance < before.tolerance;
        is_tighter
            || (before.strictness.is_some() && after.strictness > before.strictness)
            || (before.form == Form::Event) != (after.form == Form::Event)
    }

    fn is_reversed(&self) -> bool {
        let [old, new] = self.operands();
        let is_same_sort = self.before.form == self.after.form && self.before.form != Form::Other;
        is_same_sort && self.before.is_negated != self.after.is_negated && old == new
    }

    fn changes_a_literal(&self) -> bool {
        let spell = |source: &Source, spans: Vec<Span>, layout| -> Vec<String> {
            spans.into_iter().filter_map(|span| spelling(source, span, layout)).sorted().collect()
        };
        let shape = |source: &Source, claim: &Claim| -> Vec<_> {
            source.tokens[claim.span.clone()].iter().map(|token| token.class).collect()
        };
        let is_same_shape = shape(self.old, self.before) == shape(self.new, self.after);
        let layout = if is_same_shape { Layout::Counts } else { Layout::Ignored };
        // Where both sides of a comparison are computed, either may be the expected one.
        let is_computed =
            is_same_shape && self.before.form == Form::Comparison && self.before.values(self.old).is_empty();
        let values = |source, claim: &Claim| if is_computed { claim.operands.clone() } else { claim.values(source) };
        let [old, new] = [(self.old, self.before), (self.new, self.after)]
            .map(|(source, claim)| spell(source, values(source, claim), layout));
        let lacks = |these: &[String], those: &[String]| these.iter().any(|value| those.binary_search(value).is_err());
        (lacks(&old, &new) && lacks(&new, &old)) || (is_same_shape && old.len() == new.len() && old != new)
    }

    /// The constant or the type that was expected, if another one stands in its place.
    fn replaced_constant(&self) -> Option<&'a str> {
        let constant = |source: &Source<'a>, claim: &Claim| {
            let value = claim.values(source).into_iter().exactly_one().ok()?;
            let is_name = |at: &usize| source.is_word(*at) && !matches!(source.code(*at), "class" | "self" | "java");
            value
                .clone()
                .all(|at| !matches!(source.code(at), "(" | "[" | "{") && !source.is_literal(at))
                .then_some(())?;
            value.rev().find(is_name).map(|at| source.code(at))
        };
        let (old, new) = (constant(self.old, self.before)?, constant(self.new, self.after)?);
        let [old_operands, new_operands] = self.operands();
        let changed = old_operands.iter().filter(|operand| new_operands.binary_search(operand).is_err()).count();
        let is_comparable =
            self.before.role == Role::Assertion && matches!(self.before.form, Form::Comparison | Form::Event);
        (is_comparable
            && self.before.form == self.after.form
            && changed == 1
            && old != new
            && !ANY_ERROR.contains(&old))
        .then_some(old)
    }
}

/// Whether white space in a string counts. It does not where a string was split, joined or quoted anew.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Counts,
    Ignored,
}

/// The literals of a value run together, or `None` if it has none.
fn spelling(source: &Source, span: Span, layout: Layout) -> Option<String> {
    let spell = |at: usize| {
        let text = source.tokens[at].fixed_text();
        match number(source, at) {
            Some(number) if text.len() < 16 => format!("{}{number};", if source.before(at) == "-" { "-" } else { "" }),
            _ if layout == Layout::Counts => text.replace("\\'", "'").replace("\\\"", "\""),
            _ => {
                text.replace("\\n", "").replace("\\t", "").replace(|c: char| c.is_whitespace() || "\\|".contains(c), "")
            }
        }
    };
    let mut literals = span.filter(|at| source.is_literal(*at)).peekable();
    literals.peek()?;
    Some(literals.map(spell).collect())
}
