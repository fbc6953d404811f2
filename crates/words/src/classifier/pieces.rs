//! What the network sees of a prompt: each word as itself and its runs of four letters, so that a new form or a typo
//! resembles the words that it was trained on.

use crate::sentence::{Author, Sentence};
use crate::{reach, shape};

const RUN: usize = 4;
/// A longer word is a name or data, whose letters say nothing.
const MAX_LETTERS: usize = 24;

/// The pieces of each word and mark, in order.
pub fn of<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Vec<Vec<String>> {
    let words = sentences.flat_map(|sentence| {
        let author = match sentence.author {
            Author::Person => None,
            Author::Unknown => Some("<unknown>"),
            Author::Other => Some("<other>"),
        };
        let end = if reach::is_asking(sentence) { "?" } else { "." };
        author.into_iter().chain(sentence.words.iter().map(|word| by_shape(word))).chain([end])
    });
    words.map(of_word).collect()
}

fn by_shape(word: &str) -> &str {
    match ["<number>", "<hash>", "<side-branch>", "<version>"].into_iter().find(|it| shape::fits(it, word)) {
        Some(shape) => shape,
        None if word.contains('.') => "<file>",
        None if word.contains(['_', '(']) || word.chars().count() > MAX_LETTERS => "<code>",
        None => word,
    }
}

fn of_word(word: &str) -> Vec<String> {
    let letters: Vec<_> = format!("^{word}$").chars().collect();
    let runs = letters.windows(RUN).filter(|_| !word.starts_with('<') && letters.len() > RUN);
    [format!("={word}")].into_iter().chain(runs.map(String::from_iter)).collect()
}
