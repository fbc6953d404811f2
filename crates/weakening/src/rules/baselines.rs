//! The lists of faults that a linter is told to overlook.

use crate::excerpt::{Excerpt, Line};
use crate::ledger::Page;
use crate::{Kind, paths};

pub fn is_baseline(path: &str) -> bool {
    let name = paths::name(path).to_lowercase();
    let is_list = matches!(paths::extension(path), "xml" | "json" | "txt" | "yml" | "yaml" | "baseline");
    // Android's baseline profiles are about speed.
    is_list && (name.contains("baseline") || name.contains("suppressions")) && !name.contains("prof")
}

pub fn judge<'a>(pieces: impl Iterator<Item = Excerpt<'a>>, page: &mut Page) {
    let is_xml = paths::extension(page.path) == "xml";
    let (mut added, mut removed) = (0, 0);
    for piece in pieces {
        added += piece.added().map(|line| entries(line, is_xml)).fold(0, usize::saturating_add);
        removed += piece.removed().map(|line| entries(line, is_xml)).fold(0, usize::saturating_add);
    }
    if added > removed {
        page.suspect(Kind::BaselineGrown, None, "the baseline has grown", Vec::new());
    }
}

fn entries(line: &Line, is_xml: bool) -> usize {
    let text = line.text.trim();
    if is_xml {
        let tags = text.split('<').skip(1).filter_map(|tag| tag.split([' ', '>']).next());
        return tags.filter(|tag| matches!(*tag, "ID" | "issue" | "error" | "suppress" | "Match")).count();
    }
    // ESLint keeps a count for each rule and file.
    match text.strip_prefix("\"count\":").and_then(|count| count.trim_matches([' ', ',']).parse::<u16>().ok()) {
        Some(count) => count.into(),
        None => usize::from(text.contains(char::is_alphanumeric) && !text.starts_with('#')),
    }
}
