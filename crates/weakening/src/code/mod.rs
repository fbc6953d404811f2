//! Reads test code just deeply enough to compare two versions of it. Nothing here knows of diffs or findings.

pub mod assertions;
pub mod claim;
pub mod functions;
pub mod guards;
mod lex;
pub mod matchers;
pub mod skips;
pub mod source;
pub mod tables;

use claim::Claim;
use functions::Function;
use skips::Skip;
use source::{Source, Span};

use crate::excerpt::Line;
use crate::paths::Language;

/// One version of a file of tests. Each list is in the file's order.
pub struct Outline<'a> {
    pub source: Source<'a>,
    pub tests: Vec<Function<'a>>,
    pub helpers: Vec<Function<'a>>,
    pub claims: Vec<Claim>,
    pub skips: Vec<Skip>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    WholeFile,
    /// The file is the project's own Rust, of which only test functions and test modules count.
    InlineTests,
}

impl<'a> Outline<'a> {
    pub fn read(lines: &[Line<'a>], language: Language, scope: Scope) -> Self {
        let source = Source::read(lines, language);
        let (tests, mut helpers): (Vec<_>, Vec<_>) = functions::find(&source).into_iter().partition(|it| it.is_test);
        let mut claims = assertions::find(&source);
        claims.extend(tables::rows(&source));
        claims.sort_by_key(|claim| claim.span.start);
        guards::mark(&source, &tests, &mut claims);
        let skips = skips::find(&source, &tests);
        if scope == Scope::InlineTests {
            let modules = functions::test_modules(&source);
            let is_test_code = |at| around(&modules, |span| span, at).or(function_at(&tests, at)).is_some();
            claims.retain(|claim| is_test_code(claim.span.start));
            helpers.retain(|helper| is_test_code(helper.span.start));
        }
        Self { source, tests, helpers, claims, skips }
    }
}

/// Which of `functions` holds the token.
pub fn function_at(functions: &[Function], at: usize) -> Option<usize> {
    around(functions, |function| &function.span, at)
}

/// Which of `items`, which are in order and do not overlap, holds the token.
fn around<T>(items: &[T], span: impl Fn(&T) -> &Span, at: usize) -> Option<usize> {
    let index = items.partition_point(|item| span(item).start <= at).checked_sub(1)?;
    span(&items[index]).contains(&at).then_some(index)
}
