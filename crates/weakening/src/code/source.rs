//! Tokens with their brackets paired, and the ways to walk them. Brackets may be unbalanced, as they are in a hunk.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::lex::{self, Class, Token};
use crate::digest;
use crate::excerpt::Line;
use crate::paths::Language;

/// A run of tokens.
pub type Span = Range<usize>;

/// No statement is followed further than this, which keeps the cost linear for any text.
const MAX_STEPS: usize = 500;

pub struct Source<'a> {
    pub language: Language,
    pub tokens: Vec<Token<'a>>,
    /// For each token, where the next one outside of it is: an opening bracket leads past its closing one.
    after: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn read(lines: &[Line<'a>], language: Language) -> Self {
        let tokens = lex::tokens(lines, language);
        let mut after: Vec<_> = (1..=tokens.len()).collect();
        let mut open = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            if token.follows_gap {
                open.drain(..).for_each(|opener| after[opener] = at);
            }
            match (token.class, token.text) {
                (Class::Sign, "(" | "[" | "{") => open.push(at),
                (Class::Sign, ")" | "]" | "}") => open.pop().into_iter().for_each(|opener| after[opener] = at + 1),
                _ => {}
            }
        }
        open.into_iter().for_each(|opener| after[opener] = tokens.len());
        Self { language, tokens, after }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// A word or a sign. This is empty for a string and outside the source, so that callers can look around freely.
    pub fn code(&self, at: usize) -> &'a str {
        self.tokens
            .get(at)
            .filter(|token| !matches!(token.class, Class::Text | Class::TextLine))
            .map_or("", |it| it.text)
    }

    pub fn before(&self, at: usize) -> &'a str {
        self.code(at.wrapping_sub(1))
    }

    fn is(&self, at: usize, class: Class) -> bool {
        self.tokens.get(at).is_some_and(|token| token.class == class)
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.is(at, Class::Word)
    }

    pub fn is_number(&self, at: usize) -> bool {
        self.is(at, Class::Number)
    }

    pub fn is_text(&self, at: usize) -> bool {
        self.is(at, Class::Text) || self.is(at, Class::TextLine)
    }

    pub fn is_literal(&self, at: usize) -> bool {
        self.is_text(at)
            || self.is_number(at)
            || matches!(self.code(at), "true" | "false" | "True" | "False" | "null" | "nil" | "None" | "undefined")
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.indent.is_some())
    }

    pub fn line(&self, at: usize) -> Option<usize> {
        self.tokens.get(at).map(|token| token.line)
    }

    pub fn has(&self, span: Span, is_it: impl Fn(&str) -> bool) -> bool {
        span.into_iter().any(|at| is_it(self.code(at)))
    }

    pub fn after(&self, at: usize) -> usize {
        self.after.get(at).copied().unwrap_or(self.len())
    }

    /// What the bracket at `opener` holds.
    pub fn inside(&self, opener: usize) -> Span {
        let end = self.after(opener);
        let start = end.min(opener + 1);
        start..start.max(end - usize::from(matches!(self.before(end), ")" | "]" | "}")))
    }

    /// The tokens of `span` that no bracket in it encloses.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |at| Some(self.after(*at)))
            .take_while(move |at| *at < span.end.min(self.len()))
    }

    /// The parts of `span` between its commas.
    pub fn items(&self, span: Span) -> Vec<Span> {
        let commas = self.outermost(span.clone()).filter(|at| self.code(*at) == ",");
        let mut start = span.start;
        commas
            .chain([span.end])
            .map(|end| std::mem::replace(&mut start, end + 1)..end)
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// The statement from `start` on, with any blocks in braces.
    pub fn statement(&self, start: usize) -> Span {
        self.statement_until(start, |_| false)
    }

    pub fn statement_until(&self, start: usize, is_end: impl Fn(usize) -> bool) -> Span {
        let mut end = self.after(start);
        for _ in 0..MAX_STEPS {
            let Some(token) = self.tokens.get(end) else { break };
            let is_over = token.follows_gap || matches!(self.code(end), ";" | ")" | "]" | "}");
            if is_over || is_end(end) || (self.starts_line(end) && !self.continues(end)) {
                break;
            }
            // A long string is one step.
            end = self.after(end);
            while self.is(end, Class::TextLine) && !self.tokens[end].follows_gap {
                end += 1;
            }
        }
        start.min(end)..end
    }

    /// Whether the line that starts here carries on the one above.
    pub fn continues(&self, at: usize) -> bool {
        matches!(self.code(at), "." | "?" | "+" | "&&" | "||" | "==" | "{" | "->" | "throws")
            || matches!(self.before(at), "." | "+" | "&&" | "||" | "==" | "!=" | "=" | "=>")
            || (self.language == Language::Kotlin && self.before(at).starts_with("should"))
    }

    /// The statement at `start` with the block that it opens, by braces or in Python by indent.
    pub fn block(&self, start: usize) -> Span {
        if self.language != Language::Python {
            return self.statement(start);
        }
        let indent = [start, start.wrapping_sub(1)].iter().find_map(|at| self.tokens.get(*at)?.indent);
        let Some(indent) = indent else { return self.statement(start) };
        let is_outside = |token: &Token| token.follows_gap || token.indent.is_some_and(|other| other <= indent);
        start..self.outermost(start + 1..self.len()).find(|at| is_outside(&self.tokens[*at])).unwrap_or(self.len())
    }

    /// This is the same for two spans that differ only in layout, quotes and comments.
    pub fn fingerprint(&self, span: Span) -> u64 {
        let mut hasher = DefaultHasher::new();
        for at in span.filter(|at| !matches!(self.code(*at), "," | ";" | "(" | ")")) {
            (self.tokens[at].text, self.is_text(at)).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// The distinct words and literals, sorted.
    pub fn vocabulary(&self, span: Span) -> Vec<u64> {
        let mut words: Vec<_> =
            self.tokens[span].iter().filter(|it| it.class != Class::Sign).map(|it| digest(it.text)).collect();
        words.sort_unstable();
        words.dedup();
        words
    }
}

/// The share that two vocabularies have in common, from 0 to 1.
pub fn likeness(one: &[u64], other: &[u64]) -> f64 {
    let (few, many) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let shared = few.iter().filter(|word| many.binary_search(word).is_ok()).count();
    (2 * shared) as f64 / (one.len() + other.len()).max(1) as f64
}
