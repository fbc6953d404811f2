//! Reads Markdown line by line, because faults name lines and models format labels in many ways.

use std::borrow::Cow;

use gatewalk_sys::error::Fault;
use itertools::Itertools;

const DASHES: [char; 6] = ['-', '–', '—', '−', '‑', '―'];
const BOXES: [&str; 4] = ["[ ]", "[x]", "[X]", "[/]"];

pub struct Line<'a> {
    pub number: usize,
    /// The byte of the document at which the line starts.
    pub start: usize,
    /// The line as it is written, without its line end.
    pub raw: &'a str,
    /// The line without HTML comments.
    pub text: Cow<'a, str>,
    pub region: Region,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Prose,
    Fence,
    Code,
}

/// Where an HTML comment may start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    Anywhere,
    OpeningALine,
}

/// The lines of `text`. A fence or comment left open would hide the rest, so it is a fault.
pub fn lines<'a>(text: &'a str, file: &str, faults: &mut Vec<Fault>) -> Vec<Line<'a>> {
    lines_with(text, file, Comments::Anywhere, faults)
}

pub fn lines_with<'a>(text: &'a str, file: &str, comments: Comments, faults: &mut Vec<Fault>) -> Vec<Line<'a>> {
    let mut fence: Option<(usize, &str)> = None;
    let mut comment: Option<usize> = None;
    let mut lines = Vec::new();
    let mut start = 0;
    for (number, ended) in (1..).zip(ended_lines(text)) {
        let raw = ended.trim_end_matches(['\r', '\n']);
        let marker = fence_marker(raw).filter(|_| comment.is_none());
        let (text, region) = match (fence, marker) {
            (Some((_, open)), Some(close)) if close.starts_with(open) && close == raw.trim() => {
                fence = None;
                (raw.into(), Region::Fence)
            }
            (Some(_), _) => (raw.into(), Region::Code),
            (None, Some(open)) => {
                fence = Some((number, open));
                (raw.into(), Region::Fence)
            }
            (None, None) if comments == Comments::OpeningALine && comment.is_none() && !opens_comment(raw) => {
                (raw.into(), Region::Prose)
            }
            (None, None) => (without_comments(raw, number, &mut comment), Region::Prose),
        };
        // A heading, a box and a label are known by how their line starts, so this would hide one.
        if region == Region::Prose && text.trim_start().starts_with(char::is_control) {
            let message = "this line starts with an invisible control character, such as a terminal's colour code";
            faults.push(Fault::new(file, number, message, "take it out, or put the line in a code block"));
        }
        lines.push(Line { number, start, raw, text, region });
        start += ended.len();
    }
    if let Some((number, open)) = fence {
        faults.push(Fault::new(file, number, "this code block is never closed", format!("end it with {open}")));
    }
    if let Some(number) = comment {
        faults.push(Fault::new(file, number, "this comment is never closed", "end it with -->"));
    }
    lines
}

/// The lines of a text whose faults are reported elsewhere, or are nobody's to fix.
pub fn lines_of(text: &str) -> Vec<Line<'_>> {
    lines(text, "", &mut Vec::new())
}

/// Each line with its end, which in Markdown is LF, CRLF or CR.
fn ended_lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let after_end = |at: usize| at + if text[at..].starts_with("\r\n") { 2 } else { 1 };
        let (line, rest) = text.split_at(text.find(['\r', '\n']).map_or(text.len(), after_end));
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

fn fence_marker(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let marker = &line[..line.len() - rest.len()];
    (marker.len() >= 3 && !rest.contains('`')).then_some(marker)
}

fn opens_comment(line: &str) -> bool {
    line.trim_start().starts_with("<!--")
}

fn without_comments<'a>(line: &'a str, number: usize, open: &mut Option<usize>) -> Cow<'a, str> {
    if open.is_none() && !line.contains("<!--") {
        return line.into();
    }
    let (mut kept, mut rest, mut in_code) = (String::new(), line, false);
    loop {
        if open.is_some() {
            let Some((_, after)) = rest.split_once("-->") else { return kept.into() };
            (*open, rest) = (None, after);
        }
        let Some((before, after)) = rest.split_once("<!--") else { return (kept + rest).into() };
        kept.push_str(before);
        in_code ^= before.matches('`').count() % 2 == 1;
        match in_code {
            true => kept.push_str("<!--"),
            false => *open = Some(number),
        }
        rest = after;
    }
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// The level and the words of a heading. A line that is all bold is the lowest heading.
    pub fn heading(&self) -> Option<(usize, &str)> {
        let text = self.prose()?.trim();
        let words = text.trim_start_matches('#');
        let level = match text.len() - words.len() {
            0 if text.starts_with("**") && text.trim_end_matches(':').ends_with("**") => 7,
            0 => return None,
            level => level,
        };
        Some((level, words.trim_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '_' | '#' | ':'))))
    }

    /// What follows the bullet of a list item.
    pub fn item(&self) -> Option<&str> {
        after_bullet(self.prose()?)
    }

    /// The value of `Label: value`, whether bulleted, bold or in another case.
    pub fn field(&self, label: &str) -> Option<&str> {
        after_label(self.item().or(self.prose())?, label)
    }

    fn prose(&self) -> Option<&str> {
        (self.region == Region::Prose).then_some(&self.text)
    }
}

fn after_bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match unnumbered.len() < line.len() {
        true => unnumbered.strip_prefix(['.', ')']),
        false => line.strip_prefix(DASHES).or_else(|| line.strip_prefix(['*', '+', '•'])),
    };
    let rest = rest.filter(|rest| rest.starts_with(char::is_whitespace))?.trim_start();
    Some(BOXES.iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest).trim())
}

/// `text` after `prefix`, in any letter case.
pub fn after_word<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The value of `label: value` at the start of `text`.
pub fn after_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let text = text.trim_start();
    let plain = text.trim_start_matches(['*', '_']);
    let emphasis = &text[..text.len() - plain.len()];
    let rest = after_word(plain, label)?;
    let (closed, rest) = rest.strip_prefix(emphasis).map_or((false, rest), |rest| (true, rest));
    let spaced_dash = || rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(DASHES);
    let value = rest.trim_start().strip_prefix([':', '：']).or_else(spaced_dash)?;
    // The emphasis ends at the colon or at the end of the line; any other stars belong to a glob.
    let unclosed = || value.strip_prefix(emphasis).or_else(|| value.trim_end().strip_suffix(emphasis));
    Some(if closed { value } else { unclosed().unwrap_or(value) }.trim())
}

/// The value of the first `label: value` anywhere in `text`.
pub fn find_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.to_ascii_lowercase().match_indices(label).find_map(|(at, _)| {
        let before = text[..at].trim_end_matches(['*', '_']);
        after_label(&text[before.len()..], label).filter(|_| !before.ends_with(char::is_alphanumeric))
    })
}

/// `text` without the punctuation that sets a title off from its number.
pub fn after_separator(text: &str) -> &str {
    text.trim_start_matches(|c: char| {
        c.is_whitespace() || DASHES.contains(&c) || matches!(c, ':' | '：' | '.' | ')' | '*')
    })
}

/// Each code span of `text`, after the plain text that leads up to it.
pub fn code_spans(mut text: &str) -> Vec<(&str, &str)> {
    let mut spans = Vec::new();
    while let Some(start) = text.find('`') {
        let inside = text[start..].trim_start_matches('`');
        let ticks = &text[start..text.len() - inside.len()];
        let Some((code, rest)) = inside.split_once(ticks) else { break };
        spans.push((&text[..start], code.trim()));
        text = rest;
    }
    spans
}

/// Paths in backticks or, where there are none, between commas.
pub fn paths(text: &str) -> Vec<String> {
    let spans = code_spans(text);
    let found: Vec<&str> = match spans.is_empty() {
        true => text.split([',', ';']).collect(),
        // A span in brackets, or in the middle of a sentence, is a remark on the path before it.
        false => {
            let mut depth = 0;
            let outside = spans.into_iter().enumerate().filter(|(at, (lead, _))| {
                depth += lead.matches('(').count() as isize - lead.matches(')').count() as isize;
                let word =
                    lead.trim_end().rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
                depth <= 0
                    && (*at == 0
                        || ["", "and", "new", "create", "modify", "delete"].contains(&word.as_str())
                        || lead.split_whitespace().count() == 1)
            });
            outside.map(|(_, (_, code))| code).collect()
        }
    };
    found.into_iter().map(tidy_path).filter(|path| !path.is_empty()).collect()
}

fn tidy_path(path: &str) -> String {
    let path = path.trim();
    let is_line_range =
        |tail: &str| !tail.is_empty() && tail.chars().all(|c| c.is_ascii_digit() || DASHES.contains(&c));
    let path = path.rsplit_once(':').filter(|(_, tail)| is_line_range(tail)).map_or(path, |(path, _)| path);
    path.replace('\\', "/").trim_start_matches("./").to_owned()
}

/// Whether `text` says nothing yet.
pub fn is_placeholder(text: &str) -> bool {
    let words = text.trim_matches(|c: char| !c.is_alphanumeric());
    words.is_empty() || ["tbd", "todo", "unknown", "not yet known"].iter().any(|word| words.eq_ignore_ascii_case(word))
}

/// Whether `text` opens with the sentence "None."
pub fn says_none(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
    after_word(text, "none").is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// `line` with its check box, if it has one, empty.
pub fn unticked(line: &str) -> Cow<'_, str> {
    let is_lead = |lead: &str| !lead.trim().is_empty() && !lead.contains(char::is_alphabetic) && !lead.contains('`');
    match line.find('[').map(|at| line.split_at(at)) {
        Some((lead, rest)) if is_lead(lead) && BOXES.iter().any(|mark| rest.starts_with(mark)) => {
            format!("{lead}[ ]{}", &rest[3..]).into()
        }
        _ => line.into(),
    }
}

pub fn join<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>) -> String {
    lines.into_iter().map(|line| line.text.trim_end()).join("\n").trim().to_owned()
}

/// `faults`, after what may be their cause and cannot be seen in an editor.
pub fn with_invisible_cause(text: &str, file: &str, faults: Vec<Fault>) -> Vec<Fault> {
    // In prose a no-break space does no harm. It does in a heading, after a label or a bullet, and where a fault is.
    let matters = |number, line: &str| {
        let opening = &line[..line.floor_char_boundary(line.find(':').map_or(4, |at| at.min(16) + 3))];
        line.starts_with('#') || !opening.is_ascii() || faults.iter().any(|fault| fault.line == Some(number))
    };
    let mut lines = (1..).zip(text.split('\n')).filter(|(_, line)| !line.is_ascii() || line.contains(['\r', '\x1b']));
    let cause = lines.find_map(|(number, line)| {
        let cause = gatewalk_sys::text::invisible_cause(line, file).filter(|_| !faults.is_empty())?;
        (line.contains(['\r', '\x1b']) || matters(number, line)).then_some(Fault { line: Some(number), ..cause })
    });
    cause.into_iter().chain(faults).collect()
}
