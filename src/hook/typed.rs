//! The person's commands that follow the first one in a message.

use crate::hosts::event::Typed;

/// After one of these, a command is spoken of and not given.
const MENTIONS: [&str; 14] =
    ["not", "don't", "dont", "don’t", "no", "never", "without", "the", "about", "type", "не", "без", "нет", "про"];
/// So many words before a command are looked at.
const REACH: usize = 3;
const JOINTS: [&str; 6] = ["and", "then", "и", "затем", "потом", "&&"];

/// Each command of a message that opens with one, with the words up to the next as its arguments.
pub fn commands(first: Typed, message: &str, sigil: char) -> Vec<Typed> {
    let words: Vec<_> = message.split_whitespace().collect();
    let name_at = |at: usize| {
        let name = words[at].strip_prefix(sigil)?.trim_end_matches(['.', ',', ';', '!']);
        let is_mentioned =
            words[at.saturating_sub(REACH)..at].iter().any(|word| MENTIONS.contains(&&*word.to_lowercase()));
        Typed::NAMES.into_iter().find(|known| *known == name && !is_mentioned)
    };
    let later = (1..words.len()).filter_map(|at| Some((at, name_at(at)?)));
    let mut starts: Vec<_> = later.collect();
    if starts.is_empty() {
        return vec![first];
    }
    starts.insert(0, (0, first.name()));
    let ends = starts.iter().skip(1).map(|(at, _)| *at).chain([words.len()]);
    let command = |(&(at, name), end): (&(usize, &str), usize)| {
        let mut arguments = &words[at + 1..end];
        while let [rest @ .., last] = arguments
            && end < words.len()
            && JOINTS.contains(last)
        {
            arguments = rest;
        }
        Typed::new(name, arguments.join(" ").trim_end_matches([',', ';']))
    };
    starts.iter().zip(ends).filter_map(command).collect()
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
        let waive = Typed::Waive { gate: Ok(Gate::Verify), why: "it is down".into() };
        assert_eq!(commands(Typed::Approve, "$gw-approve\n$gw-waive verify it is down", '$'), [Typed::Approve, waive]);
        for mention in
            ["but do not /gw-commit", "document the /gw-commit skill", "as `/gw-commit` does", "не надо /gw-commit"]
        {
            assert_eq!(read(&format!("/gw-quick fix it {mention}")), [quick("all of it")], "{mention}");
        }
    }
}
