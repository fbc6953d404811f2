//! The Markdown that the formats share: check boxes, titles and dependencies in prose.

use std::sync::LazyLock;

use gatewalk_sys::error::Fault;
use regex::Regex;

use super::Edit;
use super::entry::Need;
use crate::plans::markdown::{self, Line, Place};

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// A letter in brackets is a label or a link, unless it looks like a cross.
static BOX: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^\s*(?:[-*+–—•]|\d+[.)]|#+)\s*(\[ ?([xXхХ]|[^\p{L}\p{N}\]]?)\x{fe0f}? ?\])(?:([^(].*)|$)")
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Open,
    Started,
    Done,
    Unknown,
}

pub struct CheckBox<'a> {
    pub mark: Mark,
    pub text: &'a str,
}

pub fn check_box<'a>(line: &'a Line) -> Option<CheckBox<'a>> {
    let found = BOX.captures(&line.text).filter(|_| line.place == Place::Prose)?;
    let mark = match found[2].trim() {
        "" => Mark::Open,
        "/" => Mark::Started,
        "x" | "X" => Mark::Done,
        _ => Mark::Unknown,
    };
    Some(CheckBox { mark, text: found.get(3).map_or("", |text| text.as_str().trim()) })
}

/// A text's lines, and where each stands in it.
pub struct Page<'a> {
    pub lines: Vec<Line<'a>>,
    pub faults: Vec<Fault>,
    raw: Vec<(usize, &'a str)>,
}

impl<'a> Page<'a> {
    /// As our own plans are read.
    pub fn own(text: &'a str, file: &str) -> Self {
        let mut faults = Vec::new();
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        Self { lines: markdown::lines(text, file, &mut faults), faults, raw: starts.zip(text.lines()).collect() }
    }

    /// Here only a comment that opens its line hides anything: a task may well speak of `<!--`.
    pub fn foreign(text: &'a str, file: &str) -> Self {
        let mask = |line: &str| match line.trim_start().starts_with("<!--") {
            true => line.to_owned(),
            false => line.replace("<!--", "<!"),
        };
        let masked: String = text.split_inclusive('\n').map(mask).collect();
        let (mut page, seen) = (Self::own(text, file), Page::own(&masked, file));
        for ((line, seen), (_, raw)) in page.lines.iter_mut().zip(&seen.lines).zip(&page.raw) {
            (line.text, line.place) = (if seen.is_blank() { "" } else { *raw }.into(), seen.place);
        }
        page.faults = seen.faults;
        page
    }

    /// What ticks the boxes among `lines` that are not ticked yet.
    pub fn ticks<'l>(&self, lines: impl IntoIterator<Item = &'l Line<'l>>, ticked: &'static str) -> Vec<Edit> {
        let open = lines.into_iter().filter(|line| check_box(line).is_some_and(|found| found.mark != Mark::Done));
        let edit = |line: &Line| {
            let (start, raw) = self.raw[line.number - 1];
            let place = BOX.captures(raw)?.get(1)?;
            Some((start + place.start()..start + place.end(), ticked))
        };
        open.filter_map(edit).collect()
    }

    pub fn title(&self) -> String {
        self.lines.iter().filter_map(heading).find(|(level, _)| *level == 1).map_or("", |(_, words)| words).into()
    }
}

/// A heading with `#` marks and a space after them.
pub fn heading<'a>(line: &'a Line) -> Option<(usize, &'a str)> {
    line.heading().filter(|(level, _)| *level <= 6 && line.text.trim_start()[*level..].starts_with(char::is_whitespace))
}

/// Whether there is a box among `lines`, and all are ticked.
pub fn all_ticked<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>) -> bool {
    let mut boxes = lines.into_iter().filter_map(check_box).peekable();
    boxes.peek().is_some() && boxes.all(|found| found.mark == Mark::Done)
}

/// `lines` as text with every box empty, so that it reads the same once the task is done.
pub fn unticked<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>) -> String {
    let plain = |line: &Line| match BOX.captures(&line.text).and_then(|found| found.get(1)) {
        Some(at) if line.place == Place::Prose => format!("{}[ ]{}", &line.text[..at.start()], &line.text[at.end()..]),
        _ => line.text.to_string(),
    };
    let lines: Vec<_> = lines.into_iter().map(|line| plain(line).trim_end().to_owned()).collect();
    lines.join("\n").trim_matches('\n').into()
}

pub fn without_bold(text: &str) -> String {
    static BOLD: LazyLock<Regex> = LazyLock::new(|| regex(r"\*\*([^*/\s][^*]*)\*\*"));
    BOLD.replace_all(text, "$1").into()
}

/// The tasks named in "depends on T012, T013 and T020-T024" or "Blocked by: Task 2".
pub fn needs(text: &str) -> Vec<Need> {
    const LABEL: &str = r"\bT?\d+(?:\.\d+)*[a-z]?\b";
    static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
        let between = r"[\s,:*&#+–-]|\b(?:and|tasks?|through|to)\b";
        regex(&format!(r"(?i)\b(?:depends(?:\s+on)?|blocked\s+by|dependencies\**:)((?:{between}|{LABEL})+)"))
    });
    static RANGE: LazyLock<Regex> =
        LazyLock::new(|| regex(&format!(r"(?i)({LABEL})(?:\s*(?:[-–]|through|to)\s*({LABEL}))?")));
    let clauses = text.lines().flat_map(|line| CLAUSE.captures_iter(line)).filter_map(|clause| clause.get(1));
    let need = |found: regex::Captures| Need {
        first: found[1].into(),
        last: found.get(2).map_or(&found[1], |last| last.as_str()).into(),
    };
    clauses.flat_map(|clause| RANGE.captures_iter(clause.as_str())).map(need).collect()
}
