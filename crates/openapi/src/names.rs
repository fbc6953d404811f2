//! Kotlin names from any text.

use foldhash::{HashMap, HashSet};
use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use itertools::Itertools;

/// With names of these lengths, the lines of the generated code stay within ktlint's limit.
const MAX_CLASS_CHARS: usize = 50;
const MAX_MEMBER_CHARS: usize = 44;

const KEYWORDS: &str = "as break class continue do else false for fun if in interface is null object package return \
                        super this throw true try typealias typeof val var when while";
const SYMBOLS: [(char, &str); 14] = [
    ('+', "plus"),
    ('-', "minus"),
    ('<', "less"),
    ('>', "greater"),
    ('=', "equal"),
    ('!', "not"),
    ('*', "star"),
    ('/', "slash"),
    ('#', "hash"),
    ('%', "percent"),
    ('.', "dot"),
    (',', "comma"),
    ('~', "tilde"),
    ('$', "dollar"),
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_keyword(word)
}

/// Latin words with `_` between them, which start with a letter and hold at most `limit` characters.
fn words(text: &str, limit: usize) -> String {
    // Most names are in this form already.
    if text.len() <= limit
        && text.split('_').all(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase()))
    {
        return text.into();
    }
    let latin = deunicode::deunicode_with_tofu(&text.replace(['ь', 'ъ', 'Ь', 'Ъ'], ""), " ");
    // A sign is spelled out where it is all that tells `-12` from `12`, or `<` from `>`.
    let signs = if latin.contains(|c: char| c.is_ascii_alphanumeric()) {
        &latin[..usize::from(latin.starts_with(['+', '-']))]
    } else {
        &latin
    };
    let spelled = signs.chars().filter_map(|sign| SYMBOLS.iter().find(|(it, _)| *it == sign)).map(|(_, word)| *word);
    let snake = format!("{} {latin}", spelled.format(" ")).to_snake_case();
    let mut words = snake.split('_').filter(|word| !word.is_empty()).collect_vec();
    match words.first() {
        None => words.push("empty"),
        Some(first) if first.starts_with(|c: char| c.is_ascii_digit()) => words.insert(0, "value"),
        Some(_) => {}
    }
    // The start and the end of a long name say the most.
    let (mut room, mut ends) = (limit, [Vec::new(), Vec::new()]);
    let mut rest = words.into_iter();
    for side in [0, 1].into_iter().cycle() {
        let Some(word) = (if side == 0 { rest.next() } else { rest.next_back() }) else { break };
        let word = if ends[0].is_empty() { &word[..word.len().min(limit)] } else { word };
        let Some(left) = room.checked_sub(word.len()) else { break };
        room = left;
        ends[side].push(word);
    }
    ends[0].iter().chain(ends[1].iter().rev()).join("_")
}

/// The words of a class's name, to which those of an inner class are added.
pub fn shortened(text: &str) -> String {
    words(text, MAX_CLASS_CHARS)
}

pub fn class(text: &str) -> String {
    shortened(text).to_upper_camel_case()
}

pub fn variant(text: &str) -> String {
    format!("Of{}", words(text, MAX_MEMBER_CHARS).to_upper_camel_case())
}

pub fn property(text: &str) -> String {
    let name = words(text, MAX_MEMBER_CHARS).to_lower_camel_case();
    if is_keyword(&name) { name + "Value" } else { name }
}

pub fn entry(text: &str) -> String {
    words(text, MAX_MEMBER_CHARS).to_shouty_snake_case()
}

/// Names that are in use. Letter case does not tell two apart, as it does not in the names of files.
#[derive(Default)]
pub struct Taken {
    names: HashSet<String>,
    /// The last number that each name was given, so that many equal names cost no more than their count.
    numbers: HashMap<String, usize>,
}

impl Taken {
    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&name.to_ascii_lowercase())
    }

    pub fn add(&mut self, name: &str) {
        self.names.insert(name.to_ascii_lowercase());
    }

    /// Takes `name`, with a number after `joint` if it is in use or not `is_free`.
    pub fn take(&mut self, name: &str, joint: &str, is_free: impl Fn(&str) -> bool) -> String {
        let mut taken = name.to_owned();
        while self.has(&taken) || !is_free(&taken) {
            let number = self.numbers.entry(name.into()).and_modify(|it| *it += 1).or_insert(2);
            taken = format!("{name}{joint}{number}");
        }
        self.add(&taken);
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_names_that_kotlin_takes() {
        for (text, expected) in [
            ("user_id", ["UserId", "userId", "USER_ID"]),
            ("HTTPError", ["HttpError", "httpError", "HTTP_ERROR"]),
            ("class", ["Class", "classValue", "CLASS"]),
            ("12", ["Value12", "value12", "VALUE_12"]),
            ("-12", ["Minus12", "minus12", "MINUS_12"]),
            ("<=", ["LessEqual", "lessEqual", "LESS_EQUAL"]),
            ("", ["Empty", "empty", "EMPTY"]),
            ("Стоимость заказа", ["StoimostZakaza", "stoimostZakaza", "STOIMOST_ZAKAZA"]),
            ("a`) { exit() }", ["AExit", "aExit", "A_EXIT"]),
        ] {
            assert_eq!([class(text), property(text), entry(text)], expected);
        }
        assert_eq!(class(&format!("first {} last", "middle ".repeat(99))), format!("First{}Last", "Middle".repeat(6)));
    }
}
