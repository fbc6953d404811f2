//! Follows the assertions and rows of one test from the old side to the new.

use itertools::Itertools;

use super::pairing::Pairing;
use super::{Sides, declarations, verdict};
use crate::Kind;
use crate::code::claim::{Claim, Role};
use crate::code::functions::Function;
use crate::code::guards::Guard;
use crate::code::source::{Source, Span};
use crate::code::{Outline, function_at};
use crate::ledger::{Evidence, Excuse, Key, Page};

/// Two claims are one edited claim if their operands are so alike.
const EDITED: f64 = 0.4;

/// `test` is the test on the new side, or `None` for what lies between tests.
pub fn judge(sides: &Sides, mut claims: Pairing, test: Option<&Function>, page: &mut Page) {
    let Sides { old, new, .. } = *sides;
    let [old_key, new_key] =
        [old, new].map(|side| move |claim: usize| (side.claims[claim].fingerprint, side.claims[claim].guard));
    claims.by_key(old_key, new_key);
    for (before, after) in claims.by_key(|claim| old_key(claim).0, |claim| new_key(claim).0) {
        judge_guard(&old.claims[before], &new.claims[after], &new.source, test, page);
    }
    claims.fresh.iter().for_each(|claim| page.ledger.note(Evidence::ClaimAdded(new.claims[*claim].fingerprint)));
    if claims.gone.is_empty() {
        return;
    }
    let helpers = test.map(|test| added_calls(&new.source, test.body())).unwrap_or_default();
    for role in [Role::Assertion, Role::Expected, Role::Row] {
        let of_role =
            |side: &Outline, all: &[usize]| all.iter().copied().filter(|it| side.claims[*it].role == role).collect();
        let mut claims = Pairing { gone: of_role(old, &claims.gone), fresh: of_role(new, &claims.fresh) };
        let [old_words, new_words] = [old, new].map(|side| move |claim: usize| operand_words(side, claim));
        let mut edited = claims.by_likeness(EDITED, old_words, new_words);
        let alike = edited.len();
        let commented_out: Vec<_> =
            claims.gone.extract_if(.., |it| sides.is_commented_out(old.claims[*it].span.start)).collect();
        // What is left in the same test, or in the same helper, was rewritten.
        let [old_helper, new_helper] = [old, new].map(|side| {
            move |claim: usize| {
                function_at(&side.helpers, side.claims[claim].span.start).map(|helper| side.helpers[helper].name)
            }
        });
        edited.extend(claims.by_key(old_helper, new_helper));
        if claims.gone.len() == claims.fresh.len() {
            edited.extend(claims.by_key(|_| (), |_| ()));
        }
        for (index, (before, after)) in edited.into_iter().enumerate() {
            let (before, after) = (&old.claims[before], &new.claims[after]);
            judge_guard(before, after, &new.source, test, page);
            if let Some(verdict) = verdict::of_edit(&old.source, before, &new.source, after) {
                let mut excuses = Vec::new();
                // An edit in place is what it seems. Any other pair may be two unrelated claims.
                if before.span.len() != after.span.len() && !after.is_trivial(&new.source) {
                    excuses.push(Excuse::claims(Evidence::ClaimAdded(before.fingerprint)));
                    excuses.extend((index >= alike).then(|| values_live_on(&old.source, before)));
                }
                excuses.extend(verdict.unless_deleted.map(|name| Excuse::Any(vec![Evidence::NameDeleted(name).key()])));
                page.suspect(verdict.kind, new.source.line(after.span.start), verdict.detail, excuses);
            }
        }
        claims
            .gone
            .iter()
            .chain(&commented_out)
            .for_each(|claim| suspect_removed(sides, &old.claims[*claim], &helpers, page));
    }
}

fn operand_words(side: &Outline, claim: usize) -> Vec<u64> {
    let words = side.claims[claim].operands.iter().flat_map(|operand| side.source.vocabulary(operand.clone()));
    words.sorted_unstable().dedup().collect()
}

fn judge_guard(before: &Claim, after: &Claim, source: &Source, test: Option<&Function>, page: &mut Page) {
    let (kind, detail) = match after.guard.filter(|_| after.guard > before.guard) {
        Some(Guard::Condition) if test.is_some() => {
            (Kind::AssertionTrivial, "an assertion now runs only under a condition")
        }
        Some(Guard::Return | Guard::ReturnInBranch) => {
            (Kind::TestSkipped, "a test can now return before its assertions")
        }
        Some(Guard::Catch) => (Kind::AssertionTrivial, "the failure of an assertion is now caught"),
        Some(Guard::DeadBranch) => (Kind::AssertionRemoved, "an assertion can no longer be reached"),
        _ => return,
    };
    page.suspect(kind, source.line(after.span.start), detail, Vec::new());
}

fn suspect_removed(sides: &Sides, claim: &Claim, helpers: &[Key], page: &mut Page) {
    let old = sides.old;
    let source = &old.source;
    let helper = function_at(&old.helpers, claim.span.start).map(|helper| &old.helpers[helper].span);
    let has_calls = claim.operands.iter().any(|operand| source.has(operand.clone(), |sign| sign == "("));
    let (kind, detail) = match claim.role {
        // Comparing two equal calls may well be the point of a test.
        Role::Assertion if has_calls || !claim.is_trivial(source) => {
            (Kind::AssertionRemoved, "an assertion was removed")
        }
        Role::Row => (Kind::TestDeleted, "a row of a table test was removed"),
        _ => return,
    };
    let mut excuses = vec![declarations::goes_with_its_code(source, helper.unwrap_or(&claim.span).clone(), page.path)];
    if !sides.is_commented_out(claim.span.start) {
        excuses.extend([
            Excuse::All(vec![Evidence::ClaimAdded(claim.fingerprint).key()]),
            Excuse::Any(helpers.to_vec()),
            values_live_on(source, claim),
            became_rows(source, claim.span.clone(), page.path),
        ]);
    }
    page.suspect(kind, source.line(claim.span.start), detail, excuses);
}

fn values_live_on(source: &Source, claim: &Claim) -> Excuse {
    Excuse::All(claim.operands.iter().flat_map(|operand| telling_literals(source, operand.clone())).collect())
}

/// The excuse of test code whose every literal is now in a table of the same file.
pub fn became_rows(source: &Source, span: Span, path: &str) -> Excuse {
    let literals = span.filter(|at| source.is_literal(*at)).map(|at| source.tokens[at].text);
    Excuse::All(literals.map(|literal| Evidence::CellAdded { path, literal }.key()).unique().collect())
}

/// The functions that a test calls on its new lines, one of which may hold the assertions now.
fn added_calls(source: &Source, span: Span) -> Vec<Key> {
    const MAX_CALLS: usize = 32;
    let is_call =
        |at: &usize| source.tokens[*at].is_changed && source.is_word(*at) && matches!(source.code(at + 1), "(" | "{");
    span.filter(is_call).map(|at| Evidence::HelperAdded(source.code(at)).key()).unique().take(MAX_CALLS).collect()
}

/// The literals that are rare enough to show where a piece of a test has gone.
pub fn telling_literals(source: &Source, span: Span) -> Vec<Key> {
    const MIN_BYTES: usize = 3;
    let literals = span.filter(|at| source.is_text(*at) || source.is_number(*at)).map(|at| source.tokens[at].text);
    literals.filter(|text| text.len() >= MIN_BYTES).map(|text| Evidence::LiteralAdded(text).key()).unique().collect()
}
