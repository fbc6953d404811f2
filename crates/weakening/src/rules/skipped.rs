//! Skips that the new side has and the old one had not.

use std::collections::HashMap;

use super::Sides;
use super::pairing::Pairing;
use crate::code::skips::{Effect, Skip};
use crate::code::{Outline, function_at};
use crate::ledger::{Evidence, Excuse, Page};
use crate::{Kind, digest, paths};

/// `kept` pairs each old test with what it became.
pub fn judge(&Sides { old, new, .. }: &Sides, kept: &[(usize, usize)], page: &mut Page) {
    let was: HashMap<_, _> = kept.iter().map(|(before, after)| (*after, *before)).collect();
    let last_kept = was.keys().max().copied();
    let mut skips = Pairing { gone: (0..old.skips.len()).collect(), fresh: (0..new.skips.len()).collect() };
    let old_place = |skip: usize| function_at(&old.tests, old.skips[skip].at).map(Some);
    let new_place = |skip: usize| function_at(&new.tests, new.skips[skip].at).map(|test| was.get(&test).copied());
    let is_edited = |side: &Outline, skip: usize| side.source.tokens[side.skips[skip].at].is_changed;
    skips.by_key(
        |skip| (old_place(skip), old.skips[skip].effect, is_edited(old, skip)),
        |skip| (new_place(skip), new.skips[skip].effect, is_edited(new, skip)),
    );
    // A skip may become a narrower one.
    let narrowed = skips.by_key(old_place, new_place);
    skips.fresh.extend(
        narrowed.iter().filter(|(before, after)| old.skips[*before].effect < new.skips[*after].effect).map(|it| it.1),
    );
    skips.gone.iter().for_each(|skip| page.ledger.note(moved(old, &old.skips[*skip])));
    for skip in skips.fresh.iter().map(|skip| &new.skips[*skip]) {
        let own = function_at(&new.tests, skip.at);
        // A mark on a class or a module covers the tests below it.
        let next = own.unwrap_or_else(|| new.tests.partition_point(|test| test.at < skip.at));
        let is_on_new_tests = match own {
            Some(test) => !was.contains_key(&test),
            None if new.tests.is_empty() => old.source.len() == 0 && paths::stem(page.path) != "conftest",
            None => next < new.tests.len() && last_kept < Some(next),
        };
        let (kind, detail) = match skip.effect {
            Effect::SkipsSometimes | Effect::ExpectsFailure if is_on_new_tests => continue,
            Effect::SkipsSometimes => (Kind::TestSkipped, "a test is now skipped under a condition"),
            Effect::Skips => (Kind::TestSkipped, "a test was skipped"),
            Effect::ExpectsFailure => (Kind::TestSkipped, "a test is now expected to fail"),
            Effect::Focuses => (Kind::TestExcluded, "a test was singled out, so the others do not run"),
        };
        page.suspect(kind, new.source.line(skip.at), detail, vec![Excuse::claims(moved(new, skip))]);
    }
}

fn moved(side: &Outline, skip: &Skip) -> Evidence<'static> {
    let test = function_at(&side.tests, skip.at).map(|test| side.tests[test].name);
    Evidence::MarkRemoved(digest((skip.effect, test)))
}
