//! What a test says about the code, in a form that is the same for every framework.

use super::guards::Guard;
use super::source::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Assertion,
    /// A variable such as `expected` or `want`.
    Expected,
    /// One case of a table test.
    Row,
}

/// How much an assertion pins down, from little to much.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strictness {
    /// It rules out one value, as "not null" does.
    Vague,
    /// It allows a range, as "contains" does.
    Partial,
    Exact,
}

pub struct Claim {
    pub role: Role,
    pub span: Span,
    pub fingerprint: u64,
    /// These leave out messages and tolerances.
    pub operands: Vec<Span>,
    /// This is `None` for a bare condition and for a project's own helper.
    pub strictness: Option<Strictness>,
    pub form: Form,
    pub is_negated: bool,
    pub tolerance: Option<f64>,
    pub guard: Option<Guard>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One operand has to be true.
    Condition,
    Comparison,
    /// Something has to throw, or to have been called.
    Event,
    Other,
}

impl Claim {
    pub fn new(source: &Source, role: Role, span: Span, operands: Vec<Span>) -> Self {
        let fingerprint = source.fingerprint(span.clone());
        let form = Form::Other;
        Self {
            role,
            span,
            fingerprint,
            operands,
            strictness: None,
            form,
            is_negated: false,
            tolerance: None,
            guard: None,
        }
    }

    /// Whether it holds whatever the code does.
    pub fn is_trivial(&self, source: &Source) -> bool {
        let is_fixed = |span: &Span| span.clone().all(|at| source.is_literal(at) || !source.is_word(at));
        let is_always = |at: usize| match source.code(at) {
            "||" | "or" => matches!(source.code(at + 1), "true" | "True" | "1"),
            "true" | "True" => matches!(source.code(at + 1), "||" | "or"),
            "&&" => source.language == crate::paths::Language::Go && source.code(at + 1) == "false",
            "false" => source.language == crate::paths::Language::Go && source.code(at + 1) == "&&",
            _ => false,
        };
        let is_same = |one: &Span, other: &Span| source.fingerprint(one.clone()) == source.fingerprint(other.clone());
        self.role == Role::Assertion
            && (self.span.clone().any(is_always)
                || match (self.form, &self.operands[..]) {
                    (Form::Condition, [condition]) => is_fixed(condition),
                    (Form::Comparison, [one, other]) => is_same(one, other) || (is_fixed(one) && is_fixed(other)),
                    _ => false,
                })
    }

    /// The operands that spell out a value, and do not compute one.
    pub fn values(&self, source: &Source) -> Vec<Span> {
        if self.role != Role::Assertion {
            return self.operands.clone();
        }
        let spelled =
            |builds| self.operands.iter().filter(|it| is_spelled_out(source, it, builds)).cloned().collect::<Vec<_>>();
        match spelled(false) {
            // `Point(1, 2)` is the expected value only if nothing plainer is.
            plain if plain.is_empty() && self.form == Form::Comparison => spelled(true),
            plain => plain,
        }
    }
}

fn is_spelled_out(source: &Source, span: &Span, allows_constructors: bool) -> bool {
    span.clone().filter(|at| source.is_word(*at) && !source.is_literal(*at)).all(|at| {
        let (word, next) = (source.code(at), source.code(at + 1));
        let is_member = source.before(at) == ".";
        let builds = word.ends_with("Of")
            || matches!(
                word,
                "vec" | "Some" | "Ok" | "Err" | "of" | "asList" | "to" | "new" | "class" | "self" | "approx"
            )
            || matches!(word, "string" | "int" | "byte" | "map" | "set" | "from" | "to_string" | "into" | "to_owned")
            || matches!(word, "trimIndent" | "trimMargin" | "is" | "equalTo");
        let is_swift_case = is_member && at == span.start + 1;
        let is_capital = word.starts_with(char::is_uppercase);
        let is_go_field = is_member && source.language == crate::paths::Language::Go;
        (builds && (word != "self" || is_member))
            || is_swift_case
            || matches!(next, ":" | "=")
            || (is_capital && !is_go_field && (allows_constructors || next != "("))
    })
}
