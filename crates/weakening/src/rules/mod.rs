//! Hands each file of a patch to the rules that know its sort.

pub mod added;
mod baselines;
mod cases;
mod claims;
mod declarations;
mod pairing;
mod scripts;
mod setting_table;
mod settings;
mod skipped;
mod snapshots;
mod suppressions;
mod test_files;
mod verdict;

use std::collections::HashSet;
use std::sync::LazyLock;

use gatewalk_sys::diff::{FileDiff, Stream};
use regex::Regex;

use crate::code::{Outline, Scope};
use crate::excerpt::Excerpt;
use crate::ledger::Ledger;
use crate::originals::Originals;
use crate::paths::{self, Language};
use crate::{Context, Weakening, any_of};

/// The two versions of a file of tests.
struct Sides<'a, 'text> {
    old: &'a Outline<'text>,
    new: &'a Outline<'text>,
    commented_out: &'a HashSet<usize>,
}

impl Sides<'_, '_> {
    /// Whether the line of this old token is now a comment, which no move explains.
    fn is_commented_out(&self, at: usize) -> bool {
        self.old.source.line(at).is_some_and(|line| self.commented_out.contains(&line))
    }
}

/// So many edited tests and settings are read in full. The rest are judged by their hunks.
const MAX_READS: usize = 64;

pub struct Judge<'a> {
    ledger: Ledger,
    originals: Originals<'a>,
    scripts: scripts::Scripts<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(context: &'a Context) -> Self {
        let originals = Originals::new(context.read_old, MAX_READS);
        Self { ledger: Ledger::default(), originals, scripts: scripts::Scripts::new(context) }
    }

    pub fn findings(self) -> Vec<Weakening> {
        self.ledger.findings()
    }

    /// Judges the file whose hunks are next in `stream`.
    pub fn file(&mut self, file: &FileDiff, stream: &mut Stream) {
        let path = file.path();
        if test_files::judge_rename(file, &mut self.ledger) || paths::is_foreign(path) {
            return;
        }
        declarations::note_file(file, &mut self.ledger);
        let first = Excerpt::read(stream);
        let is_whole = !first.is_cut;
        let pieces = std::iter::successors(Some(first), |last| last.is_cut.then(|| Excerpt::read(stream)));
        if baselines::is_baseline(path) {
            return baselines::judge(pieces, &mut self.ledger.page(path));
        }
        if snapshots::is_snapshot(path) {
            return snapshots::judge(file, pieces, &mut self.ledger.page(path));
        }
        if paths::is_prose(path) {
            return;
        }
        test_files::judge_deletion(file, &mut self.ledger);
        for piece in pieces {
            if is_generated(file, &piece) {
                return;
            }
            self.scripts.judge(file, &piece, &mut self.ledger.page(path));
            self.piece(file, &piece, is_whole);
        }
    }

    fn piece(&mut self, file: &FileDiff, piece: &Excerpt, is_whole: bool) {
        let path = file.path();
        let language = paths::language(path);
        let scope = language.and_then(|language| test_scope(file, piece, language));
        let tools = setting_table::tools(path);
        let is_edit = file.new.is_some() && is_whole && !piece.old.is_empty();
        let wants_more = is_edit && (scope.is_some() || !tools.is_empty());
        let original = file.old.as_deref().filter(|_| wants_more).and_then(|old| self.originals.read(old));
        let widened = original.as_deref().and_then(|original| piece.widened(original));
        let piece = widened.as_ref().unwrap_or(piece);
        if is_generated(file, piece) {
            return;
        }
        let page = &mut self.ledger.page(path);
        settings::judge(file, piece, tools, page);
        let Some(language) = language else { return };
        if scope != Some(Scope::WholeFile) {
            declarations::note(piece, language, page.ledger);
        }
        let mut new_tests = Vec::new();
        if let Some(scope) = scope {
            let [old, new] = [&piece.old, &piece.new].map(|lines| Outline::read(lines, language, scope));
            new_tests = cases::judge(&Sides { old: &old, new: &new, commented_out: &piece.commented_out() }, page);
            test_files::judge_inclusion(file, piece, language, page);
        }
        if file.old.is_some() || scope != Some(Scope::WholeFile) {
            suppressions::judge(piece, &new_tests, page);
        }
    }
}

/// How much of a source file is test code, if any is.
fn test_scope(file: &FileDiff, piece: &Excerpt, language: Language) -> Option<Scope> {
    if [&file.old, &file.new].into_iter().flatten().any(|path| paths::is_among_tests(path)) {
        let is_data = paths::has_folder(file.path(), &["testdata", "fixtures", "resources"]);
        return (!is_data).then_some(Scope::WholeFile);
    }
    let hints_at_tests = || {
        let mut lines = piece.old.iter().chain(&piece.new);
        lines.any(|line| ["test", "assert", "#[ignore"].iter().any(|hint| line.text.contains(hint)))
    };
    (language == Language::Rust && hints_at_tests()).then_some(Scope::InlineTests)
}

/// Only a header that was there before counts, or adding one would hide any edit.
fn is_generated(file: &FileDiff, piece: &Excerpt) -> bool {
    const HEADER_LINES: usize = 10;
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[r"(?i)@generated|generated.*do not (edit|modify)|(auto-?|automatically )generated (file|by|from)"])
    });
    let lines = if file.old.is_some() { &piece.old } else { &piece.new };
    let mut header = lines.iter().take(HEADER_LINES).filter(|line| line.number <= HEADER_LINES);
    header.any(|line| line.text.contains("enerated") && HEADER.is_match(line.text))
}
