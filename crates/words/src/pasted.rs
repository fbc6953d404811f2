//! Taking out of a prompt what its layout marks as someone else's text.

use std::collections::HashMap;

/// Stands for a quoted string or inline code, which may still be the name of a branch or a commit's message.
pub const QUOTED: char = '\u{fffc}';
/// Stands for a block with a clear end.
pub const BLOCK: char = '\u{1e}';
/// Stands for pasted text with no clear end, so what follows may be more of it.
pub const OPEN_ENDED: char = '\u{1f}';

const MAX_SENTENCE_BYTES: usize = 300;
const PASTE_MARKERS: [&str; 2] = ["[Pasted ", "[...Truncated "];
/// How the lines of logs, shells, code, diffs and git's own advice start, in lower case.
const OUTPUT: &str = "$ |% |#|//|/*|--|+++|@@|error:|fatal:|hint:|warning:|remote:|info |debug |warn |from:|subject:|\
    author:|on branch |your branch |nothing to commit|nothing added to|no changes added|changes not staged|\
    changes to be committed|please commit your changes or|please, commit your changes or|please commit or stash|\
    ошибка:|подсказка:|тема:|на ветке |нечего коммитить|сделайте коммит или";

pub fn without_marked(prompt: &str) -> String {
    without_spans(&without_blocks(prompt))
}

fn without_blocks(prompt: &str) -> String {
    let mut kept = String::new();
    let mut fence: Option<&str> = None;
    for line in prompt.lines() {
        let text = line.trim();
        if let Some(open) = fence {
            fence = Some(open).filter(|open| !text.starts_with(open));
        } else if let Some((before, open)) = opened_fence(text) {
            fence = Some(open);
            kept.extend([if mark_of(line).is_none() { before } else { "" }, &format!("{BLOCK}\n")]);
        } else if text.starts_with('<') || text.is_empty() {
            kept.extend([text, "\n"]);
        } else if let Some(mark) = mark_of(line) {
            // A wrapper may close at the end of a line that is left out.
            let closing = text.rfind("</").filter(|_| text.ends_with('>')).map_or("", |at| &text[at..]);
            kept.extend([&format!("{mark}{closing}"), "\n"]);
        } else {
            kept.extend([text, "\n"]);
        }
    }
    kept
}

/// The text before a fence that the line leaves open, and the fence.
fn opened_fence(line: &str) -> Option<(&str, &str)> {
    let at = line.find("```").or_else(|| line.find("~~~"))?;
    let mark = line.as_bytes()[at];
    let (fence, rest) = line[at..].split_at(line[at..].bytes().take_while(|byte| *byte == mark).count());
    (mark == b'~' || !rest.contains("```")).then_some((&line[..at], fence))
}

/// What stands for the line, if it is not the person's own.
fn mark_of(line: &str) -> Option<char> {
    let text = line.trim();
    if line.starts_with("    ") || line.starts_with('\t') || text.starts_with('>') {
        return Some(BLOCK);
    }
    let start = text[..text.floor_char_boundary(64)].to_lowercase();
    let has_time = start.bytes().take(10).filter(|byte| byte.is_ascii_digit() || b":-".contains(byte)).count() >= 8;
    let has_level = text.starts_with('[') && !text.starts_with("[Image") && !is_paste_marker(text);
    let is_output = has_time || has_level || OUTPUT.split('|').any(|output| start.starts_with(output));
    (is_output || text.ends_with([';', '{', '}'])).then_some(OPEN_ENDED)
}

fn is_paste_marker(text: &str) -> bool {
    PASTE_MARKERS.iter().any(|marker| text.starts_with(marker))
}

fn without_spans(text: &str) -> String {
    let closings: HashMap<_, _> = text.match_indices("</").map(|(at, _)| (tag_name(&text[at + 2..]), at)).collect();
    let mut kept = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let is_in_word = kept.ends_with(char::is_alphanumeric);
        let (mark, next) = match first {
            // These are inches.
            '"' if kept.ends_with(|c: char| c.is_ascii_digit()) && after.starts_with(' ') => (first, after),
            '"' => (QUOTED, past(after, "\"")),
            '«' => (QUOTED, past(after, "»")),
            '“' => (QUOTED, past(after, "”")),
            '„' => (QUOTED, past(after, "“")),
            '~' if after.starts_with('~') => (QUOTED, past(&after[1..], "~~")),
            // These have no width, so the person sees one word.
            '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {
                rest = after;
                continue;
            }
            '`' => {
                let code = rest.trim_start_matches('`');
                (QUOTED, past(code, &rest[..rest.len() - code.len()]))
            }
            '\'' | '‘' if !is_in_word => (QUOTED, past_single_quote(after)),
            '[' if is_paste_marker(rest) => {
                let next = past(after, "]");
                (if next.starts_with('\n') { OPEN_ENDED } else { BLOCK }, next)
            }
            '[' if after.starts_with("Image") => (BLOCK, past(after, "]")),
            '<' if after.starts_with("https://") || after.starts_with("http://") => (QUOTED, past(after, ">")),
            '<' if after.starts_with("!--") => (BLOCK, past(after, "-->")),
            '<' if after.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                match closings.get(tag_name(after)).filter(|at| **at > text.len() - rest.len()) {
                    Some(closing) => (BLOCK, past(&text[*closing..], ">")),
                    None if is_in_word => (first, after),
                    None if let Some(next) = past_placeholder(&kept, after) => (QUOTED, next),
                    None => (OPEN_ENDED, after),
                }
            }
            _ => (first, after),
        };
        kept.push(mark);
        // A quote that never closes may hide a retraction, which leaves the words before it in doubt too.
        if mark == QUOTED && next.is_empty() {
            kept.push('…');
        }
        rest = next;
    }
    kept
}

/// In the middle of a line, as in "check <version>", a name in angle brackets takes only the rest of its sentence along.
fn past_placeholder<'a>(before: &str, text: &'a str) -> Option<&'a str> {
    let follows_a_word = before.strip_suffix(' ').is_some_and(|it| it.ends_with(char::is_alphanumeric));
    let rest = text[tag_name(text).len()..].strip_prefix('>').filter(|_| follows_a_word)?;
    let end = rest[..rest.floor_char_boundary(MAX_SENTENCE_BYTES)].lines().next()?.find(". ")?;
    Some(&rest[end..])
}

fn tag_name(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-:".contains(c)).next().unwrap_or_default()
}

fn past<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, rest)| rest)
}

/// An apostrophe inside a word closes nothing.
fn past_single_quote(text: &str) -> &str {
    let rests = text.match_indices(['\'', '’']).map(|(at, quote)| &text[at + quote.len()..]);
    rests.into_iter().find(|rest| !rest.starts_with(char::is_alphanumeric)).unwrap_or_default()
}
