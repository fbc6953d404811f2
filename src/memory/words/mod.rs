//! Turning text into the terms that are indexed and looked up.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// A longer run of letters is data, not a word.
const MAX_WORD_BYTES: usize = 80;

const FILLERS: &str = include_str!("fillers.txt");
const COMMON: &str = include_str!("common.txt");
const EVERYDAY: &str = include_str!("everyday.txt");
const SYNONYMS: &str = include_str!("synonyms.txt");
const TOPICS: &str = include_str!("topics.txt");
/// What the terms of a text depend on, besides this code.
pub const LISTS: [&str; 4] = [FILLERS, COMMON, SYNONYMS, TOPICS];

struct Vocabulary {
    fillers: HashSet<&'static str>,
    /// The term that stands for all synonyms of a stem, by stem.
    senses: HashMap<String, String>,
    common: HashSet<String>,
    everyday: HashSet<String>,
    /// The topics of each term, as line numbers in the list of topics.
    topics: HashMap<String, Vec<usize>>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let lines = |list: &'static str| list.lines().filter(|line| !line.starts_with('#'));
    let words = |list| lines(list).flat_map(str::split_whitespace);
    let mut senses = HashMap::new();
    for group in lines(SYNONYMS) {
        let stems: Vec<_> = group.split_whitespace().map(stem).collect();
        senses.extend(stems.iter().map(|stem| (stem.clone(), stems[0].clone())));
    }
    let sense = |word| {
        let stem = stem(word);
        senses.get(&stem).cloned().unwrap_or(stem)
    };
    let common = words(COMMON).map(sense).collect();
    let everyday = words(EVERYDAY).map(sense).collect();
    let mut topics = HashMap::<_, Vec<_>>::new();
    for (number, topic) in lines(TOPICS).enumerate() {
        topic.split_whitespace().for_each(|word| topics.entry(sense(word)).or_default().push(number));
    }
    Vocabulary { fillers: words(FILLERS).collect(), senses, common, everyday, topics }
});

fn stem(lower: &str) -> String {
    Stemmer::create(if lower.is_ascii() { Algorithm::English } else { Algorithm::Russian }).stem(lower).into_owned()
}

fn term(word: &str) -> Option<String> {
    let lower = word.to_lowercase().nfc().collect::<String>().replace('ё', "е");
    if lower.chars().nth(1).is_none() || VOCABULARY.fillers.contains(lower.as_str()) {
        return None;
    }
    let stem = stem(&lower);
    Some(VOCABULARY.senses.get(&stem).cloned().unwrap_or(stem))
}

/// Whether any talk about code may hold the term, so that sharing it proves little.
pub fn is_common(term: &str) -> bool {
    VOCABULARY.common.contains(term) || (term.len() < 3 && term.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether the term names a routine chore or a part of any program.
pub fn is_everyday(term: &str) -> bool {
    VOCABULARY.everyday.contains(term)
}

/// The subjects that a term belongs to, each as a number.
pub fn topics(term: &str) -> &'static [usize] {
    VOCABULARY.topics.get(term).map_or(&[], Vec::as_slice)
}

pub struct Word {
    /// The word's terms. `CartViewModel` has those of the whole, of its parts and of each two or three neighbouring
    /// parts.
    pub terms: Vec<String>,
    /// Whether it is written like the name of a library or a class.
    pub is_name: bool,
}

pub fn of(text: &str) -> impl Iterator<Item = Word> {
    text.split(['\n', '?', '!']).flat_map(|line| line.split(". ")).flat_map(of_sentence)
}

fn of_sentence(sentence: &str) -> impl Iterator<Item = Word> {
    let is_russian = sentence.contains(|c| ('а'..='я').contains(&c));
    // macOS may write `й` as two characters, of which the second is no letter.
    let written = sentence.split(|c: char| !c.is_alphanumeric() && !('\u{300}'..='\u{36f}').contains(&c));
    let mut written = written.filter(|word| (1..=MAX_WORD_BYTES).contains(&word.len())).enumerate().peekable();
    let word = move || {
        let (at, word) = written.next()?;
        if let Some(phrase) = written.peek().and_then(|(_, particle)| phrase(word, particle)) {
            return Some(Word { terms: vec![phrase], is_name: false });
        }
        let has_capital = word.chars().skip(usize::from(at == 0)).any(char::is_uppercase);
        let is_name = word.is_ascii() && word.starts_with(char::is_alphabetic) && (has_capital || is_russian);
        Some(Word { terms: terms(word), is_name })
    };
    std::iter::from_fn(word).filter(|word| !word.terms.is_empty())
}

/// The term of `logs out` or `signing in`.
fn phrase(verb: &str, particle: &str) -> Option<String> {
    let verb = ["in", "out", "off"].contains(&particle).then(|| stem(&verb.to_lowercase()))?;
    VOCABULARY.senses.get(&stem(&format!("{verb}{particle}"))).cloned()
}

fn terms(word: &str) -> Vec<String> {
    let parts = parts(word);
    let runs = parts.windows(3).chain(parts.windows(2)).map(|run| run.concat());
    let mut terms = Vec::new();
    for found in [word.to_owned()].into_iter().chain(runs).chain(parts.iter().map(|&part| part.into())) {
        terms.extend(term(&found).filter(|term| !terms.contains(term)));
    }
    terms
}

/// The parts of `XMLHttpRequest` or `Roomом`; none for a plain word.
fn parts(word: &str) -> Vec<&str> {
    let letters: Vec<_> = word.char_indices().collect();
    let starts_part = |at: &usize| {
        let (before, here) = (letters[at - 1].1, letters[*at].1);
        // The `s` of `DAOs` starts no word.
        let goes_on = letters.get(at + 2).is_some() && letters[at + 1].1.is_lowercase();
        before.is_ascii() != here.is_ascii() || (here.is_uppercase() && (!before.is_uppercase() || goes_on))
    };
    let cuts: Vec<_> = (1..letters.len()).filter(starts_part).map(|at| letters[at].0).collect();
    let bounds = [&[0], &cuts[..], &[word.len()]].concat();
    bounds.windows(2).filter(|_| !cuts.is_empty()).map(|pair| &word[pair[0]..pair[1]]).collect()
}
