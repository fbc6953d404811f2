//! The person's commands that follow the first one in a message.

use itertools::Itertools;

use crate::hosts::event::Typed;
use crate::plans::markdown::{self, Region};

const MAX_SENTENCE_WORDS: usize = 40;
/// After one of these, a command is spoken of and not given.
const RESERVATIONS: [&str; 16] = [
    "not",
    "don't",
    "dont",
    "don’t",
    "no",
    "never",
    "without",
    "if",
    "when",
    "once",
    "не",
    "без",
    "нет",
    "нельзя",
    "если",
    "когда",
];
/// One of these makes even the message's last word a mere mention.
const MENTIONS: [&str; 9] = ["the", "about", "to", "of", "for", "in", "про", "в", "для"];
const JOINTS: [&str; 6] = ["and", "then", "и", "затем", "потом", "&&"];

struct Word<'a> {
    text: &'a str,
    starts_line: bool,
}

/// Each command of a message that opens with one, with the words up to the next as its arguments.
pub fn commands(first: Typed, message: &str, sigil: char) -> Vec<Typed> {
    let lines = markdown::lines_of(message);
    // What follows code or a quotation may be more of it.
    let own = lines.iter().take_while(|line| line.region == Region::Prose && !line.raw.starts_with('>'));
    let of_line = |line| str::split_whitespace(line).enumerate().map(|(at, text)| Word { text, starts_line: at == 0 });
    let words: Vec<_> = own.flat_map(|line| of_line(line.raw)).collect();
    let mut starts: Vec<_> = (1..words.len()).filter_map(|at| Some((at, given_at(&words, at, sigil)?))).collect();
    if starts.is_empty() {
        return vec![first];
    }
    starts.insert(0, (0, first.name()));
    let ends = starts.iter().skip(1).map(|(at, _)| *at).chain([words.len()]);
    let command = |(&(at, name), end): (&(usize, &str), usize)| {
        let mut arguments = &words[at + 1..end];
        while let [rest @ .., last] = arguments
            && JOINTS.contains(&last.text)
        {
            arguments = rest;
        }
        Typed::new(name, arguments.iter().map(|word| word.text).join(" ").trim_end_matches([',', ';']))
    };
    starts.iter().zip(ends).filter_map(command).collect()
}

/// The command that the word at `at` gives: at the start of a line, after a joining word, or as the last word.
fn given_at(words: &[Word], at: usize, sigil: char) -> Option<&'static str> {
    let name = words[at].text.strip_prefix(sigil)?.trim_end_matches(['.', ',', ';', '!']);
    let name = Typed::NAMES.into_iter().find(|known| *known == name)?;
    let before = words[at - 1].text.to_lowercase();
    let is_joined = at == 1 || JOINTS.contains(&&*before) || before.ends_with([',', '.', ';']);
    let is_last = at + 1 == words.len() && !MENTIONS.contains(&&*before);
    let mut sentence = words[..at].iter().rev().take(MAX_SENTENCE_WORDS).take_while(|word| !word.text.ends_with('.'));
    let is_held_back = sentence.any(|word| RESERVATIONS.contains(&&*word.text.to_lowercase()));
    (words[at].starts_line || ((is_joined || is_last) && !is_held_back)).then_some(name)
}

/// The message without the command that it opens with, so that the rest can be read as plain words.
pub fn without_command(message: &str, sigil: char) -> &str {
    let named = message.trim_start().strip_prefix(sigil);
    named.and_then(|rest| Typed::NAMES.iter().find_map(|name| rest.strip_prefix(name))).unwrap_or(message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Gate;

    #[test]
    fn a_later_command_counts_unless_it_is_only_spoken_of() {
        let quick = |job: &str| Typed::Quick { job: job.into() };
        let read = |message: &str| commands(quick("all of it"), message, '/');
        assert_eq!(read("/gw-quick fix the title, and then /gw-commit."), [quick("fix the title"), Typed::Commit]);
        assert_eq!(read("/gw-quick fix the title /gw-commit"), [quick("fix the title"), Typed::Commit]);
        let waive = Typed::Waive { gate: Ok(Gate::Verify), why: "it is down".into() };
        assert_eq!(commands(Typed::Approve, "$gw-approve\n$gw-waive verify it is down", '$'), [Typed::Approve, waive]);
        for mention in [
            "but do not /gw-commit",
            "document the /gw-commit skill",
            "as `/gw-commit` does",
            "не надо /gw-commit",
            "and if the tests pass /gw-commit",
            "and rename /gw-commit to /gw-save",
            "but do not under any circumstances run /gw-commit",
            "\n```\n/gw-commit\n```",
        ] {
            assert_eq!(read(&format!("/gw-quick fix it {mention}")), [quick("all of it")], "{mention}");
        }
    }
}
