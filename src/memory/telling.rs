//! Whether what a query shares with an entry says that they have one subject.
//!
//! A score cannot tell that in a young memory, where every word is rare and a title may be three everyday words.

use std::collections::BTreeSet;

use super::entry::Entry;
use super::words::{self, Word};

/// What the shared words have to be worth together. A word that tells a subject is worth one.
const ENOUGH: f64 = 1.5;
/// The worth of a word that only supports others.
const HINT: f64 = 0.5;
/// The worth of a name that the entry's title holds, such as a library's.
const NAME: f64 = 2.0;
/// In fewer entries than this, a word is not yet the project's jargon.
const MIN_HOLDERS: usize = 3;

/// The terms that are common in one project.
pub struct Jargon {
    name: BTreeSet<String>,
    /// The query's terms that most entries hold.
    widespread: BTreeSet<String>,
}

impl Jargon {
    pub fn of(project: &str) -> Self {
        Self { name: words::of(project).flat_map(|word| word.terms).collect(), widespread: BTreeSet::new() }
    }

    /// Notes that `term` is in `holders` of all `entries`.
    pub fn count(&mut self, term: &str, holders: usize, entries: usize) {
        if holders >= MIN_HOLDERS && holders * 2 > entries {
            self.widespread.insert(term.into());
        }
    }

    fn is_plain(&self, term: &str) -> bool {
        words::is_common(term) || words::is_everyday(term) || self.name.contains(term)
    }
}

/// `title` and `rest` are the entry's terms.
pub fn is_telling(
    asked: &[Word],
    jargon: &Jargon,
    entry: &Entry,
    title: &BTreeSet<&str>,
    rest: &BTreeSet<&str>,
) -> bool {
    let held = || title.iter().chain(rest).copied();
    let topics: BTreeSet<_> = held().filter(|term| !jargon.is_plain(term)).flat_map(words::topics).collect();
    let names: BTreeSet<_> = words::of(&entry.title).filter(|word| word.is_name).map(whole_term).collect();
    let is_held = |term: &str| title.contains(term) || rest.contains(term);
    let of_word = |word: &Word| {
        let of_term = |(at, term): (usize, &String)| {
            // The first term is the whole word. The parts of a name are no names.
            let is_name = at == 0 && (word.is_name || names.contains(term) || title.len() == 1);
            match term.as_str() {
                term if jargon.is_plain(term) => 0.0,
                term if is_held(term) && jargon.widespread.contains(term) => HINT,
                term if is_name && title.contains(term) => NAME,
                // The "cache" of `LRUCache` says little about an entry that only mentions caches.
                term if is_held(term) && at > 0 && word.is_name && !title.contains(term) => HINT,
                term if is_held(term) => 1.0,
                term if words::topics(term).iter().any(|topic| topics.contains(topic)) => HINT,
                _ => 0.0,
            }
        };
        word.terms.iter().enumerate().map(of_term).fold(0.0, f64::max)
    };
    // However many everyday words are shared, they are one hint, as "test" is beside "flaky".
    let shares_everyday =
        asked.iter().flat_map(|word| &word.terms).any(|term| words::is_everyday(term) && is_held(term));
    asked.iter().map(of_word).sum::<f64>() + if shares_everyday { HINT } else { 0.0 } >= ENOUGH
}

fn whole_term(word: Word) -> String {
    word.terms.into_iter().next().unwrap_or_default()
}
