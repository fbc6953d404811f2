//! Follows each test from the old side to the new, and names those that are lost.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use gatewalk_sys::text;
use itertools::Itertools;

use super::pairing::Pairing;
use super::{Sides, claims, declarations, skipped};
use crate::code::claim::Role;
use crate::code::functions::Function;
use crate::code::source::Span;
use crate::code::{Outline, function_at};
use crate::ledger::{Evidence, Excuse, Page};
use crate::{Kind, digest, words};

/// Two tests with different names are one renamed test if their words are so alike.
const RENAMED: f64 = 0.6;
/// So are two tests whose names are so alike.
const RETITLED: f64 = 0.7;

/// Returns the lines of the tests that are new, each with the line above it.
pub fn judge(sides: &Sides, page: &mut Page) -> Vec<RangeInclusive<usize>> {
    let Sides { old, new, .. } = *sides;
    let mut tests = Pairing { gone: (0..old.tests.len()).collect(), fresh: (0..new.tests.len()).collect() };
    let [old_body, new_body] = [old, new].map(|side| move |test: usize| body(side, &side.tests[test]));
    let [old_name, new_name] = [old, new].map(|side| move |test: usize| side.tests[test].name);
    let [old_words, new_words] =
        [old, new].map(|side| move |test: usize| side.source.vocabulary(side.tests[test].body()));
    let mut kept = tests.by_key(|test| (old_name(test), old_body(test)), |test| (new_name(test), new_body(test)));
    // Bodies go first, since a new test may take over the name of a renamed one.
    kept.extend(tests.by_key(old_body, new_body));
    kept.extend(tests.by_key(old_name, new_name));
    judge_hidden(old, new, &mut tests.gone, page);
    kept.extend(tests.by_likeness(RENAMED, old_words, new_words));
    kept.extend(tests.by_likeness(RETITLED, |test| title_words(old_name(test)), |test| title_words(new_name(test))));
    kept.sort_unstable();

    let [mut old_claims, mut new_claims] = [old, new].map(claims_by_test);
    for &test in &tests.gone {
        suspect_deleted(sides, &old.tests[test], &old_claims.remove(&Some(test)).unwrap_or_default(), page);
    }
    for (before, after) in kept.iter().map(|(before, after)| (Some(*before), Some(*after))).chain([(None, None)]) {
        let [gone, fresh] = [old_claims.remove(&before), new_claims.remove(&after)].map(Option::unwrap_or_default);
        claims::judge(sides, Pairing { gone, fresh }, after.map(|test| &new.tests[test]), page);
    }
    for &test in &tests.fresh {
        page.ledger.note(Evidence::TestAdded(new_name(test)));
        page.ledger.note(Evidence::BodyAdded(new_body(test)));
    }
    new_claims
        .values()
        .flatten()
        .for_each(|claim| page.ledger.note(Evidence::ClaimAdded(new.claims[*claim].fingerprint)));
    note_additions(old, new, page);
    skipped::judge(sides, &kept, page);
    let lines = |test: &Function| {
        Some(new.source.line(test.span.start)?.saturating_sub(1)..=new.source.line(test.span.end - 1)?)
    };
    tests.fresh.iter().filter_map(|test| lines(&new.tests[*test])).collect()
}

fn body(side: &Outline, function: &Function) -> u64 {
    side.source.fingerprint(function.body())
}

/// The words of a name in any case and style, as a vocabulary.
fn title_words(name: &str) -> Vec<u64> {
    let spaced: String = name.chars().flat_map(|c| [c.is_uppercase().then_some(' '), Some(c)]).flatten().collect();
    let spaced = spaced.to_lowercase().replace('_', " ");
    words(&spaced).filter(|word| *word != "test").map(digest).sorted_unstable().dedup().collect()
}

/// The claims outside of any test are under `None`.
fn claims_by_test(side: &Outline) -> HashMap<Option<usize>, Vec<usize>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for (index, claim) in side.claims.iter().enumerate() {
        groups.entry(function_at(&side.tests, claim.span.start)).or_default().push(index);
    }
    groups
}

/// Takes out of `gone` the tests that are now functions which nothing calls.
fn judge_hidden(old: &Outline, new: &Outline, gone: &mut Vec<usize>, page: &mut Page) {
    if gone.is_empty() {
        return;
    }
    let helpers: HashMap<_, _> = new.helpers.iter().map(|helper| (body(new, helper), helper)).collect();
    let declared: HashSet<_> = new.helpers.iter().map(|helper| helper.at).collect();
    let is_new_call = |at: &usize| {
        new.source.tokens[*at].is_changed && !declared.contains(at) && function_at(&new.tests, *at).is_some()
    };
    let called: HashSet<_> = (0..new.source.len()).filter(is_new_call).map(|at| new.source.code(at)).collect();
    gone.retain(|test| {
        let test = &old.tests[*test];
        let Some(helper) = helpers.get(&body(old, test)) else { return true };
        if !called.contains(helper.name) {
            let detail = format!("the runner no longer sees a test: {}", shown(test.name));
            page.suspect(Kind::TestExcluded, new.source.line(helper.at), &detail, Vec::new());
        }
        false
    });
}

fn suspect_deleted(sides: &Sides, test: &Function, claims: &[usize], page: &mut Page) {
    let old = sides.old;
    let assertions = claims.iter().map(|claim| &old.claims[*claim]).filter(|claim| claim.role == Role::Assertion);
    let mut excuses = vec![
        Excuse::claims(Evidence::TestAdded(test.name)),
        Excuse::claims(Evidence::BodyAdded(body(old, test))),
        declarations::goes_with_its_code(&old.source, test.span.clone(), page.path),
    ];
    // A test whose first line still stands, if only in a comment, was switched off, not folded into another.
    if old.source.tokens[test.at].is_changed && !sides.is_commented_out(test.at) {
        excuses.extend([
            Excuse::All(assertions.map(|claim| Evidence::ClaimAdded(claim.fingerprint).key()).collect()),
            Excuse::NearlyAll(claims::telling_literals(&old.source, test.body())),
            claims::became_rows(&old.source, test.body(), page.path),
        ]);
    }
    page.ledger.note(Evidence::AnyTestRemoved);
    let detail = format!("a test was deleted: {}", shown(test.name));
    page.suspect(Kind::TestDeleted, old.source.line(test.at), &detail, excuses);
}

/// Notes what may be the new form of a test or an assertion, such as a helper or the values of a table.
fn note_additions(old: &Outline, new: &Outline, page: &mut Page) {
    let source = &new.source;
    let added = |span: Span| {
        span.filter(|at| source.tokens[*at].is_changed && source.is_literal(*at)).map(|at| source.tokens[at].text)
    };
    added(0..source.len()).for_each(|literal| page.ledger.note(Evidence::LiteralAdded(literal)));
    for row in new.claims.iter().filter(|claim| claim.role == Role::Row) {
        added(row.span.clone()).for_each(|literal| page.ledger.note(Evidence::CellAdded { path: page.path, literal }));
    }
    old.helpers.iter().for_each(|helper| page.ledger.cancel(Evidence::HelperAdded(helper.name)));
    new.helpers.iter().for_each(|helper| page.ledger.note(Evidence::HelperAdded(helper.name)));
}

fn shown(name: &str) -> String {
    const MAX_BYTES: usize = 80;
    text::code(&text::one_line(&text::clip(name, MAX_BYTES)))
}
