//! The Markdown that the formats share: check boxes, titles and dependencies in prose.

use std::sync::LazyLock;

use gatewalk_sys::error::Fault;
use itertools::Itertools;
use regex::Regex;

use super::Edit;
use super::entry::Need;
use crate::plans::markdown::{self, Comments, Line, Region};

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// Matches a check box. A letter in brackets is a label or a link, unless it looks like a cross.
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
    let found = BOX.captures(&line.text).filter(|_| line.region == Region::Prose)?;
    let mark = match found[2].trim() {
        "" => Mark::Open,
        "/" => Mark::Started,
        "x" | "X" => Mark::Done,
        _ => Mark::Unknown,
    };
    Some(CheckBox { mark, text: found.get(3).map_or("", |text| text.as_str().trim()) })
}

/// The lines of another tool's list.
pub struct Page<'a> {
    pub lines: Vec<Line<'a>>,
    pub faults: Vec<Fault>,
}

impl<'a> Page<'a> {
    /// Only a comment that opens its line hides anything here, because a task may well speak of `<!--`.
    pub fn read(text: &'a str, file: &str) -> Self {
        let mut faults = Vec::new();
        Self { lines: markdown::lines_with(text, file, Comments::OpeningALine, &mut faults), faults }
    }

    pub fn title(&self) -> String {
        self.lines.iter().filter_map(heading).find(|(level, _)| *level == 1).map_or("", |(_, words)| words).into()
    }
}

/// The edits that tick those boxes among `lines` that are not ticked yet.
pub fn ticks<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>, ticked: &'static str) -> Vec<Edit> {
    let open = lines.into_iter().filter(|line| check_box(line).is_some_and(|found| found.mark != Mark::Done));
    let edit = |line: &Line| {
        // A comment may stand before the box.
        let skipped = line.raw.strip_suffix(&*line.text).map_or(0, str::len);
        let (start, place) = (line.start + skipped, BOX.captures(&line.raw[skipped..])?.get(1)?);
        Some((start + place.start()..start + place.end(), ticked))
    };
    open.filter_map(edit).collect()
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
        Some(at) if line.region == Region::Prose => {
            format!("{}[ ]{}", &line.text[..at.start()], &line.text[at.end()..])
        }
        _ => line.text.to_string(),
    };
    lines.into_iter().map(|line| plain(line).trim_end().to_owned()).join("\n").trim_matches('\n').into()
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
