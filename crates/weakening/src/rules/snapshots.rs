//! Snapshots and golden files, which hold what a test expects.

use gatewalk_sys::diff::FileDiff;

use crate::excerpt::{Excerpt, Line};
use crate::ledger::{Evidence, Excuse, Page};
use crate::{Kind, digest, paths};

pub fn is_snapshot(path: &str) -> bool {
    let name = paths::name(path).to_lowercase();
    let is_named_so = ["golden", "expected", "snapshot", ".approved.", ".verified."].iter().any(|it| name.contains(it))
        || matches!(paths::extension(path), "stdout" | "stderr" | "out" | "want")
        || paths::has_folder(path, &["snapshots", "golden", "goldens", "expected", "screenshots"]);
    matches!(paths::extension(path), "snap" | "snapshot" | "ambr" | "golden")
        || paths::has_folder(path, &["__snapshots__", "__image_snapshots__"])
        || (is_named_so && paths::is_among_tests(path) && paths::language(path).is_none())
}

pub fn judge<'a>(file: &FileDiff, pieces: impl Iterator<Item = Excerpt<'a>>, page: &mut Page) {
    if file.old.is_none() {
        return;
    }
    let mut is_binary = !file.is_renamed;
    let mut edit = None;
    let (mut old, mut new) = (Content::default(), Content::default());
    for piece in pieces {
        is_binary &= piece.old.is_empty() && piece.new.is_empty();
        for (content, lines) in [(&mut old, &piece.old), (&mut new, &piece.new)] {
            for run in lines.split(|line| !line.is_changed).filter(|run| !run.is_empty()) {
                run.iter().filter(|line| is_content(line)).for_each(|line| content.add(line));
                content.cuts_an_entry |= !run.iter().any(opens_entry) && run.iter().any(is_content);
                edit = edit.or(Some(run[0].number));
            }
        }
    }
    if !is_binary && (old.digest == new.digest || (old.lines == 0 && !new.cuts_an_entry)) {
        return;
    }
    let drops_entries = file.new.is_none() || (!is_binary && new.lines == 0 && !old.cuts_an_entry);
    match drops_entries {
        true => {
            let excuse = Excuse::Any(vec![Evidence::AnyTestRemoved.key()]);
            page.suspect(Kind::ExpectationChanged, None, "a snapshot was deleted", vec![excuse]);
        }
        false => page.suspect(Kind::ExpectationChanged, edit, "a snapshot or golden file was changed", Vec::new()),
    }
}

/// The changed lines of one side.
#[derive(Default)]
struct Content {
    lines: usize,
    /// This does not depend on the order, as runners sort their entries by title.
    digest: u64,
    /// Whether lines changed inside an entry, and not only whole entries.
    cuts_an_entry: bool,
}

impl Content {
    fn add(&mut self, line: &Line) {
        self.lines += 1;
        self.digest = self.digest.wrapping_add(digest(line.text));
    }
}

/// Jest and Syrupy keep many snapshots in one file.
fn opens_entry(line: &Line) -> bool {
    line.text.starts_with("exports[") || line.text.starts_with("# name: ")
}

fn is_content(line: &Line) -> bool {
    const HEADERS: [&str; 6] =
        ["source: ", "assertion_line: ", "expression: ", "snapshot_kind: ", "// Jest Snapshot", "// Vitest Snapshot"];
    let is_bare_title = opens_entry(line) && !line.text.ends_with("`;");
    !line.text.trim().is_empty() && !is_bare_title && !HEADERS.iter().any(|header| line.text.starts_with(header))
}
