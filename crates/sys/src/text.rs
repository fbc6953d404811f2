//! Putting other people's text into messages and Markdown so that it stays text.

use std::borrow::Cow;

use itertools::Itertools;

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
    let escape = |c: char| ["\\|<>[]*`".contains(c).then_some('\\'), Some(c)];
    one_line(text).chars().flat_map(escape).flatten().collect()
}

fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let (ticks, pad) = (backticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace('\n', " "))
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
    let as_operand =
        |path: &S| if path.as_ref().starts_with('-') { format!("./{}", path.as_ref()) } else { path.as_ref().into() };
    let operands: Vec<String> = paths.iter().map(as_operand).collect();
    shlex::try_join(operands.iter().map(String::as_str)).ok().filter(|_| paths.len() <= 4).unwrap_or("PATH...".into())
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
