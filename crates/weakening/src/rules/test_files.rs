//! Whole files of tests that the runner stops seeing.

use gatewalk_sys::diff::FileDiff;

use crate::excerpt::{Excerpt, Line};
use crate::ledger::{Evidence, Excuse, Ledger, Page};
use crate::paths::{self, Language};
use crate::{Kind, digest, words};

/// Returns whether the file's new name hides it from the runner.
pub fn judge_rename(file: &FileDiff, ledger: &mut Ledger) -> bool {
    let (Some(old), new) = (file.old.as_deref(), file.path()) else { return false };
    if file.new.is_none() || file.is_renamed {
        ledger.note(module_gone(old));
    }
    if !file.is_renamed || !paths::is_named_as_test(old) || !paths::is_among_tests(old) || paths::is_foreign(old) {
        return false;
    }
    let is_still_run = match paths::language(new) {
        Some(Language::Go | Language::Python) => {
            paths::is_named_as_test(new) && !paths::name(new).starts_with(['_', '.'])
        }
        Some(Language::JavaScript) => {
            paths::is_named_as_test(new)
                || paths::has_folder(new, &["__tests__"])
                || paths::folder(old) != paths::folder(new) && paths::is_among_tests(new)
        }
        Some(Language::Rust) => true,
        Some(_) => paths::is_among_tests(new),
        None => paths::is_named_as_test(new),
    };
    if !is_still_run {
        let detail = format!("the test file was renamed to {}", gatewalk_sys::text::one_line(new));
        ledger.page(old).suspect(Kind::TestExcluded, None, &detail, Vec::new());
    }
    !is_still_run
}

fn module_gone(path: &str) -> Evidence<'static> {
    let module = if paths::stem(path) == "mod" { paths::name(paths::folder(path)) } else { paths::stem(path) };
    Evidence::MarkRemoved(digest(("module", module)))
}

/// In a language whose tests are not read one by one, only the loss of a whole file shows.
pub fn judge_deletion(file: &FileDiff, ledger: &mut Ledger) {
    let path = file.path();
    if file.new.is_none() && paths::language(path).is_none() && paths::is_named_as_test(path) {
        let excuse = Excuse::Any(vec![Evidence::FileDeleted { stem: paths::subject(path) }.key()]);
        ledger.page(path).suspect(Kind::TestDeleted, None, "the test file was deleted", vec![excuse]);
    }
}

/// Go's build constraints and Rust's `mod` lines decide whether a file is compiled at all.
pub fn judge_inclusion(file: &FileDiff, piece: &Excerpt, language: Language, page: &mut Page) {
    if file.old.is_none() || file.new.is_none() {
        return;
    }
    match language {
        Language::Go => {
            let had: Vec<_> = piece.old.iter().filter_map(constraint).take(2).flat_map(words).collect();
            let is_narrower =
                |line: &&Line| constraint(line).is_some_and(|tags| words(tags).any(|tag| !had.contains(&tag)));
            if let Some(line) = piece.added().find(is_narrower) {
                page.suspect(
                    Kind::TestExcluded,
                    Some(line.number),
                    "a build constraint was put on the tests",
                    Vec::new(),
                );
            }
        }
        Language::Rust => {
            let is_among_tests = paths::is_among_tests(page.path);
            let of_tests = |line| declared_module(line).filter(|name| is_among_tests || name.contains("test"));
            piece.added().filter_map(of_tests).for_each(|name| page.ledger.note(module_gone(name)));
            for (line, name) in piece.removed().filter_map(|line| Some((line, of_tests(line)?))) {
                let excuse = Excuse::Any(vec![module_gone(name).key(), Evidence::AnyTestRemoved.key()]);
                page.suspect(
                    Kind::TestExcluded,
                    Some(line.number),
                    "a module of tests is no longer compiled",
                    vec![excuse],
                );
            }
        }
        _ => {}
    }
}

fn constraint<'a>(line: &Line<'a>) -> Option<&'a str> {
    line.text.strip_prefix("//go:build ").or(line.text.strip_prefix("// +build "))
}

fn declared_module<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (lead, name) = line.text.trim().strip_suffix(';')?.rsplit_once("mod ")?;
    (!lead.contains("//")).then_some(name)
}
