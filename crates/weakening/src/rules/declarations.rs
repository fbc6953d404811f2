//! The names that a patch takes out of the project's own code. A test that uses one has to go with it.

use std::sync::LazyLock;

use gatewalk_sys::diff::FileDiff;
use itertools::Itertools;
use regex::Regex;

use crate::code::source::{Source, Span};
use crate::excerpt::{Excerpt, Line};
use crate::ledger::{Evidence, Excuse, Ledger};
use crate::paths::{self, Language};
use crate::{any_of, words};

/// What a line has before the name that it declares. Local variables are left out, as tests share their names.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?-u)^func \([\w *\[\],]*\) ",
        r"(?-u)^\s*(?:[\w@()]+ )*fun (?:<[\w :,?<>]*> )?(?:[\w<>?, *]+\.)*",
        r"(?-u)^\s*(?:[\w@()]+ )*(?:fn|func|def|function\*?|(?:enum )?class|struct|enum|trait|interface|protocol|object|type|typealias|macro_rules!) ",
        r"(?-u)^\s*(?:export|public|pub(?:\(\w+\))?|internal|open) (?:\w+ )*(?:const|let|var|val|static) ",
        r"(?-u)^(?:const|var|val|let) |^\s*(?:module\.)?exports\.",
    ])
});

pub fn note_file(file: &FileDiff, ledger: &mut Ledger) {
    if let Some(old) = file
        .old
        .as_deref()
        .filter(|old| file.new.is_none() && !paths::is_among_tests(old) && paths::language(old).is_some())
    {
        ledger.note(Evidence::FileDeleted { stem: paths::stem(old) });
    }
}

pub fn note(piece: &Excerpt, language: Language, ledger: &mut Ledger) {
    names(&piece.old, language).for_each(|name| ledger.note(Evidence::NameDeleted(name)));
    names(&piece.new, language).for_each(|name| ledger.cancel(Evidence::NameDeleted(name)));
}

/// The names that changed lines declare, above any inline tests.
fn names<'a>(lines: &[Line<'a>], language: Language) -> impl Iterator<Item = &'a str> {
    let code = lines.iter().take_while(|line| !line.text.starts_with("mod test"));
    let is_test = |above: &Line| above.text.trim_end().ends_with("test]");
    let above = std::iter::once(None).chain(lines.iter().map(Some));
    let changed = code.zip(above).filter(move |(line, above)| line.is_changed && !above.is_some_and(is_test));
    changed.filter_map(move |(line, _)| name(line.text, language))
}

fn name(line: &str, language: Language) -> Option<&str> {
    if let Some(lead) = LEAD.find(line) {
        return words(&line[lead.end()..]).next();
    }
    let line = line.trim();
    let head = line.split(['(', '=', ';']).next()?;
    let name = words(head).last()?;
    let is_member = match language {
        Language::Java => {
            let is_method = line.ends_with(") {")
                && head.split(' ').count() == 2
                && !head.ends_with(' ')
                && !line.starts_with("new ");
            is_method || ["public ", "protected ", "static ", "private static "].iter().any(|it| line.starts_with(it))
        }
        Language::JavaScript => {
            let is_plain = words(head).all(|word| word == name || matches!(word, "async" | "static" | "get" | "set"));
            is_plain
                && !head.contains('.')
                && line.ends_with(") {")
                && !matches!(name, "if" | "for" | "while" | "switch" | "catch")
        }
        _ => false,
    };
    let is_constant =
        head.trim_end() == name && name.len() > 2 && !name.contains(char::is_lowercase) && !line.contains("==");
    (is_member || (is_constant && line.contains('='))).then_some(name)
}

/// The excuse of test code that uses something which the patch deletes.
pub fn goes_with_its_code(source: &Source, span: Span, path: &str) -> Excuse {
    const MAX_NAMES: usize = 200;
    let names = span.filter(|at| source.is_word(*at)).map(|at| source.code(at)).unique().take(MAX_NAMES);
    let subject = Evidence::FileDeleted { stem: paths::subject(path) };
    Excuse::Any(names.map(Evidence::NameDeleted).chain([subject]).map(Evidence::key).collect())
}
