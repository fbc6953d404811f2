//! How well an entry answers a query, and whether well enough to be brought up unasked.

use gatewalk_crash::signature;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use gatewalk_sys::hash;
use itertools::Itertools;

use super::entry::Entry;
use super::telling::{self, Jargon};
use super::words::{self, Word};

/// Only so much of a query's prose is read, and only so many of its words count.
pub const MAX_QUERY_BYTES: usize = 64 << 10;
const MAX_QUERY_WORDS: usize = 64;

/// A term weighs up to 1, by how few entries hold it. These factors scale that weight.
const COMMON_WORD: f64 = 0.3;
const IN_BODY: f64 = 0.65;
const FURTHER_PART: f64 = 0.4;
const NAME: f64 = 1.4;
/// The factor for the topic that is shared most. It is applied once more for each further topic.
const TOPIC: f64 = 0.6;
/// More words than this on one topic add nothing.
const WORDS_PER_TOPIC: f64 = 3.5;
/// The same exception in the same frame outweighs any wording.
const SAME_CRASH: f64 = 10.0;
const SAME_FILE: f64 = 0.6;

/// The score that a query of up to `SHORT_QUERY` words must reach. Each word past that can match by chance.
const RELEVANT: f64 = 1.8;
const SHORT_QUERY: f64 = 8.0;
const PER_DOUBLING: f64 = 0.25;
/// The share of a title's terms that a query must have to count as being about the same subject.
const SAME_SUBJECT: f64 = 0.6;
/// With fewer entries than this, the few that hold a word say little about how rare it is.
const FEW_ENTRIES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// Someone asked, so any match is shown.
    Search,
    /// Nobody asked, so only what is clearly relevant is shown.
    Recall,
    /// The text is an option, and rejected ones like it are wanted.
    Rejected,
}

pub struct Query {
    pub text: String,
    pub purpose: Purpose,
    /// The files that the work is about.
    pub files: Vec<String>,
    pub limit: usize,
    /// The parsed query. It is made on first use, so that a project with no entries pays nothing for its prompts.
    asked: OnceCell<Asked>,
}

struct Asked {
    /// The query's words. No term is in two of them.
    words: Vec<Word>,
    /// How many of `words` come from outside any stack trace.
    prose: usize,
    crashes: Vec<String>,
    /// The query's topics, each with how much of the prose speaks of it.
    topics: BTreeMap<String, f64>,
}

impl Query {
    pub fn new(text: &str, purpose: Purpose, limit: usize) -> Self {
        Self { text: text.into(), purpose, files: Vec::new(), limit, asked: OnceCell::new() }
    }

    pub fn about(self, files: &[String]) -> Self {
        Self { files: files.into(), ..self }
    }

    pub fn terms(&self) -> impl Iterator<Item = &String> {
        let Asked { words, crashes, topics, .. } = self.asked();
        words.iter().flat_map(|word| &word.terms).chain(crashes).chain(topics.keys())
    }

    fn asked(&self) -> &Asked {
        self.asked.get_or_init(|| {
            // In a whole log the crash comes last, so traces are looked for in all of it.
            let split = signature::split(&self.text);
            let mut seen = BTreeSet::new();
            let mut fresh = |text: &str| -> Vec<_> {
                let unseen = |mut word: Word| {
                    word.terms.retain(|term| seen.insert(term.clone()));
                    (!word.terms.is_empty()).then_some(word)
                };
                words::of(start(text)).filter_map(unseen).take(MAX_QUERY_WORDS).collect()
            };
            let (mut words, traced) = (fresh(&split.prose), fresh(&described(&split.causes)));
            let (prose, crashes) = (words.len(), crashes(&split.causes));
            let topics = topics(words.iter().flat_map(|word| &word.terms).map(String::as_str));
            words.extend(traced);
            Asked { words, prose, crashes, topics }
        })
    }
}

pub fn start(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_QUERY_BYTES)]
}

/// What is indexed of an entry, as terms between spaces.
pub struct EntryTerms {
    pub title: String,
    pub rest: String,
}

impl EntryTerms {
    pub fn of(entry: &Entry) -> Self {
        let split = signature::split(&entry.body);
        let names: Vec<_> = entry.paths.iter().map(|path| file_name(path)).collect();
        let rest = [split.prose.as_str(), &described(&split.causes), &names.join(" ")].join(" ");
        let [title, mut rest] =
            [&entry.title, &rest].map(|text| words::of(text).flat_map(|word| word.terms).collect::<BTreeSet<_>>());
        let marks = topics(title.union(&rest).map(String::as_str)).into_keys().chain(crashes(&split.causes));
        rest.extend(marks);
        let joined = |terms: BTreeSet<String>| terms.into_iter().join(" ");
        Self { title: joined(title), rest: joined(rest) }
    }

    /// Whether two entries say much the same.
    pub fn resemble(&self, other: &Self) -> bool {
        let likeness = |a: &str, b: &str| {
            let is_word = |term: &&str| !term.starts_with(TOPIC_MARK);
            let [a, b] = [a, b].map(|terms| terms.split_whitespace().filter(is_word).collect::<BTreeSet<_>>());
            a.intersection(&b).count() as f64 / a.union(&b).count().max(1) as f64
        };
        let whole = |terms: &Self| format!("{} {}", terms.title, terms.rest);
        let same_crash = self.rest.split(' ').any(|term| is_crash(term) && other.rest.contains(term));
        same_crash || likeness(&self.title, &other.title) >= 0.7 || likeness(&whole(self), &whole(other)) >= 0.6
    }
}

/// The name in `path` without its folders and its extension, which many files share.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.contains('*')).and_then(|name| name.split('.').next()).unwrap_or_default()
}

fn described(causes: &[signature::ExceptionCause]) -> String {
    causes.iter().map(|cause| format!("{} {} {}\n", cause.exception, cause.message, cause.frames.join(" "))).collect()
}

/// The prefix of the terms that stand for crashes. No word's term starts with it.
const CRASH_MARK: &str = "0crash";
const TOPIC_MARK: &str = "0topic";

/// A term for each subject of `terms`, with how many of them belong to it.
fn topics<'a>(terms: impl Iterator<Item = &'a str>) -> BTreeMap<String, f64> {
    let mut topics = BTreeMap::new();
    for term in terms {
        let share = if words::is_common(term) { COMMON_WORD } else { 1.0 };
        words::topics(term)
            .iter()
            .for_each(|topic| *topics.entry(format!("{TOPIC_MARK}{topic}")).or_default() += share);
    }
    topics
}

/// A term for each exception with its top frame, its top two, and so on: the more two traces share, the closer they are.
fn crashes(causes: &[signature::ExceptionCause]) -> Vec<String> {
    let keys = |cause: &signature::ExceptionCause| {
        let key = |depth| hash::short(format!("{} {}", cause.exception, cause.frames[..depth].join(" ")));
        (1..=cause.frames.len()).map(|depth| format!("{CRASH_MARK}{}", key(depth))).collect::<Vec<_>>()
    };
    causes.iter().flat_map(keys).collect()
}

fn is_crash(term: &str) -> bool {
    term.starts_with(CRASH_MARK)
}

/// How much sharing `term` proves, if it is in `holders` of all `entries`.
pub fn weight(term: &str, holders: usize, entries: usize) -> f64 {
    let entries = entries.max(FEW_ENTRIES) as f64;
    let rarity = (entries / holders.max(1) as f64).ln().max(0.01) / entries.ln();
    match term {
        _ if is_crash(term) => SAME_CRASH,
        _ if words::is_common(term) => rarity * COMMON_WORD,
        _ => rarity,
    }
}

/// The entry's score, unless it is too low for the query's purpose. `weights` has the query's terms.
pub fn score(
    query: &Query,
    weights: &BTreeMap<&str, f64>,
    jargon: &Jargon,
    entry: &Entry,
    terms: &EntryTerms,
) -> Option<f64> {
    let asked = query.asked();
    let title: BTreeSet<_> = terms.title.split_whitespace().collect();
    let rest: BTreeSet<_> = terms.rest.split_whitespace().collect();
    let of_term = |term: &String| match weights.get(term.as_str()) {
        Some(weight) if title.contains(term.as_str()) => *weight,
        Some(weight) if rest.contains(term.as_str()) => weight * IN_BODY,
        _ => 0.0,
    };
    // The parts of one identifier are one piece of evidence, not several.
    let of_word = |Word { terms, is_name }: &Word| {
        let best = terms.iter().map(of_term).fold(0.0, f64::max);
        (best + (terms.iter().map(of_term).sum::<f64>() - best) * FURTHER_PART) * if *is_name { NAME } else { 1.0 }
    };
    let (prose, traced) = asked.words.split_at(asked.prose);
    let [prose, traced] = [prose, traced].map(|words| words.iter().map(of_word).sum::<f64>());
    let crash: f64 = asked.crashes.iter().map(of_term).sum();
    let file = if query.files.iter().any(|file| entry.concerns(file)) { SAME_FILE } else { 0.0 };
    let related = shared_topics(&asked.topics, &topics(title.iter().chain(&rest).copied()), weights);
    let score = prose + traced + crash + file + related;

    // Two traces that differ are two crashes, whatever words they share.
    let evidence = if crash == 0.0 && rest.iter().any(|term| is_crash(term)) { score - traced } else { score };
    let needed = RELEVANT + PER_DOUBLING * (asked.words.len() as f64 / SHORT_QUERY).log2().max(0.0);
    let subject: Vec<_> = title.iter().filter(|term| !words::is_common(term)).collect();
    let shared = subject.iter().filter(|term| weights.contains_key(**term)).count();
    let is_same_subject = shared as f64 > SAME_SUBJECT * subject.len() as f64 && evidence >= needed / 2.0;
    let is_telling = || crash > 0.0 || telling::is_telling(&asked.words, jargon, entry, &title, &rest);
    let is_enough = match query.purpose {
        Purpose::Search => score > 0.0,
        Purpose::Recall => (evidence >= needed || is_same_subject) && is_telling(),
        Purpose::Rejected => is_same_subject || (evidence >= needed && shared >= 2),
    };
    is_enough.then_some(score)
}

fn shared_topics(asked: &BTreeMap<String, f64>, held: &BTreeMap<String, f64>, weights: &BTreeMap<&str, f64>) -> f64 {
    let of_topic = |(topic, asked): (&String, &f64)| {
        Some(weights.get(topic.as_str())? * (asked.min(WORDS_PER_TOPIC) * held.get(topic)?.min(WORDS_PER_TOPIC)).sqrt())
    };
    let mut scores: Vec<_> = asked.iter().filter_map(of_topic).collect();
    scores.sort_by(f64::total_cmp);
    scores.into_iter().fold(0.0, |lesser, score| (lesser + score) * TOPIC)
}
