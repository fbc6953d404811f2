//! Matching words against lists of phrases, with nothing to compile.

/// Phrases between spaces. `_` joins the words of one, `|` separates the choices for a word, and a word that ends in
/// `*` is a stem.
#[derive(Clone, Copy)]
pub struct Phrases(pub &'static str);

pub type Words<'a> = &'a [String];

impl Phrases {
    /// What follows the longest phrase that `words` start with.
    pub fn strip(self, words: Words<'_>) -> Option<Words<'_>> {
        if words.is_empty() {
            return None;
        }
        let length = self.0.split_ascii_whitespace().filter_map(|phrase| length_at_start(phrase, words)).max()?;
        Some(&words[length..])
    }

    /// What follows all the phrases that `words` start with, if any.
    pub fn skip(self, words: Words<'_>) -> Words<'_> {
        skip_any(&[self], words)
    }

    pub fn starts(self, words: Words) -> bool {
        self.strip(words).is_some()
    }

    pub fn is_in(self, words: Words) -> bool {
        (0..words.len()).any(|at| self.starts(&words[at..]))
    }

    /// Whether `words` are these phrases and nothing else.
    pub fn covers(self, words: Words) -> bool {
        !words.is_empty() && self.skip(words).is_empty()
    }
}

/// What follows the run of phrases, from any of `lists`, that `words` start with.
pub fn skip_any<'a>(lists: &[Phrases], mut words: Words<'a>) -> Words<'a> {
    while let Some(rest) = lists.iter().filter_map(|list| list.strip(words)).min_by_key(|rest| rest.len()) {
        words = rest;
    }
    words
}

fn length_at_start(phrase: &str, words: Words) -> Option<usize> {
    let mut length = 0;
    for choices in phrase.as_bytes().split(|byte| *byte == b'_') {
        let word = words.get(length)?.as_bytes();
        let fits = |choice: &[u8]| choice.strip_suffix(b"*").map_or(choice == word, |stem| word.starts_with(stem));
        if !choices.split(|byte| *byte == b'|').any(fits) {
            return None;
        }
        length += 1;
    }
    Some(length)
}
