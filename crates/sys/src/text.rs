//! Putting other people's text into messages and Markdown so that it stays text.

use std::borrow::Cow;

use itertools::Itertools;

use crate::error::Fault;
use crate::name;

/// At most `limit` bytes of `text`, with a mark where it was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    const MARK: &str = " [cut]";
    match text.len() <= limit {
        true => text.into(),
        false => format!("{}{MARK}", &text[..text.floor_char_boundary(limit.saturating_sub(MARK.len()))]).into(),
    }
}

pub fn one_line(text: &str) -> String {
    let mut words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.join(" ")
}

/// `text` with an escape for each character that could steer a terminal, or hide other text there.
///
/// The escapes are those of JSON, so JSON stays what it was.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && !"\n\t".contains(c)) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let shown = |c: char| if steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// A name with `\xe9` and the like for the bytes that are not UTF-8.
fn with_raw_bytes(text: &str) -> String {
    text.chars().map(|c| name::raw_byte(c).map_or(c.into(), |byte| format!("\\x{byte:02x}"))).collect()
}

/// `word` as one argument of a shell's command.
pub fn quoted(word: &str) -> String {
    if !word.contains(|c: char| c.is_control() || name::raw_byte(c).is_some()) {
        return shlex::try_quote(word).unwrap_or_default().into();
    }
    format!("$'{}'", name::to_bytes(word).escape_ascii())
}

/// `text` without `**` marks. Stars in a code span belong to a glob, and stay.
pub fn without_bold(text: &str) -> String {
    let plain = |(at, part): (usize, &str)| if at % 2 == 0 { part.replace("**", "") } else { part.into() };
    text.split('`').enumerate().map(plain).join("`")
}

/// A title as part of the name of a file or a branch.
pub fn slug(title: &str) -> String {
    const MAX_SLUG_CHARS: usize = 48;
    let lower = title.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(MAX_SLUG_CHARS).collect();
    if slug.is_empty() { "change".into() } else { slug.trim_end_matches('-').into() }
}

/// Text for a Markdown line or table cell, in which it can start no markup.
pub fn escaped(text: &str) -> String {
    if text.split(' ').all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        return text.into();
    }
    let escape = |c: char| ["\\|<>[]*`".contains(c).then_some('\\'), Some(c)];
    one_line(text).chars().flat_map(escape).flatten().collect()
}

fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let (ticks, pad) = (backticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", with_raw_bytes(&text.replace('\n', " ")))
}

pub fn fenced(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// Every item as code, between commas.
pub fn codes<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    items.into_iter().map(|item| code(item.as_ref())).join(", ")
}

/// The first few items as code, and a count of the rest.
pub fn short_list<S: AsRef<str>>(items: &[S]) -> String {
    const SHOWN: usize = 8;
    match items.len().checked_sub(SHOWN) {
        Some(more @ 1..) => format!("{} and {more} more", codes(&items[..SHOWN])),
        _ => codes(items),
    }
}

/// Paths as the arguments of a command that can be pasted; `PATH...` where there are many.
pub fn arguments<S: AsRef<str>>(paths: &[S]) -> String {
    let as_operand = |path: &S| {
        if path.as_ref().starts_with('-') { format!("./{}", path.as_ref()) } else { path.as_ref().to_owned() }
    };
    if paths.len() > 4 { "PATH...".into() } else { paths.iter().map(|path| quoted(&as_operand(path))).join(" ") }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What cannot be seen in an editor and keeps a file from being read, at its first place in `text`.
pub fn invisible_cause(text: &str, file: &str) -> Option<Fault> {
    let (at, found) = text.match_indices(['\r', '\x1b', '\u{a0}', '\u{202f}', '\u{2007}']).next()?;
    let (what, fix) = match found {
        "\r" => ("a line ends in a bare carriage return (CR)", "save the file with LF or CRLF line ends"),
        "\x1b" => ("this line holds a terminal's colour codes", "take them out, or save the text again without colour"),
        _ => (
            "this line holds a no-break space, which looks like a space and is none",
            "type a plain space in its place",
        ),
    };
    Some(Fault::new(file, text[..at].matches('\n').count() + 1, what, fix))
}
