//! The functions of a file, and which of them a runner takes for tests.

use super::source::{Source, Span};
use crate::paths::Language;

pub struct Function<'a> {
    pub name: &'a str,
    /// Where the name is.
    pub at: usize,
    /// This includes the annotations.
    pub span: Span,
    pub is_test: bool,
}

impl Function<'_> {
    pub fn body(&self) -> Span {
        self.span.end.min(self.at + 1)..self.span.end
    }
}

/// The functions that no other function encloses.
pub fn find<'a>(source: &Source<'a>) -> Vec<Function<'a>> {
    let mut found = Vec::new();
    let mut annotations: Option<Annotations> = None;
    let mut plain_class = 0..0;
    let mut at = 0;
    while at < source.len() {
        annotations.take_if(|_| source.tokens[at].follows_gap);
        if let Some(span) = annotation(source, at) {
            annotations.get_or_insert(Annotations { start: at, mark_a_test: false }).mark_a_test |=
                marks_a_test(source, &span);
            at = span.end;
        } else if let Some(mut function) = declared(source, at).or_else(|| described(source, at)) {
            if let Some(annotations) = annotations.take() {
                function.span.start = annotations.start;
                function.is_test |= annotations.mark_a_test;
            }
            function.is_test &= !plain_class.contains(&at);
            at = function.span.end.max(at + 1);
            found.push(function);
        } else {
            if is_plain_python_class(source, at) && !plain_class.contains(&at) {
                plain_class = source.block(at);
            }
            annotations.take_if(|_| matches!(source.code(at), "{" | "}" | ";" | "=" | "class"));
            at += 1;
        }
    }
    found
}

struct Annotations {
    start: usize,
    mark_a_test: bool,
}

/// `@a.b(c)`, `#[a(b)]` or Kotlin's `@[A B]`, if one starts here.
pub fn annotation(source: &Source, at: usize) -> Option<Span> {
    match (source.code(at), source.code(at + 1)) {
        ("#" | "@", "[") => Some(at..source.after(at + 1)),
        ("#", "!") if source.code(at + 2) == "[" => Some(at..source.after(at + 2)),
        ("@", _) if source.is_word(at + 1) => {
            let mut end = at + 2;
            while matches!(source.code(end), "." | ":") && source.is_word(end + 1) {
                end += 2;
            }
            Some(at..if source.code(end) == "(" { source.after(end) } else { end })
        }
        _ => None,
    }
}

fn marks_a_test(source: &Source, annotation: &Span) -> bool {
    let names =
        if source.code(annotation.start + 1) == "[" { source.inside(annotation.start + 1) } else { annotation.clone() };
    source.outermost(names).map(|at| source.code(at)).any(|word| match source.language {
        Language::Rust => matches!(word, "test" | "rstest" | "test_case" | "quickcheck") || word.ends_with("_test"),
        Language::Python | Language::JavaScript => false,
        _ => matches!(word, "Test" | "ParameterizedTest" | "RepeatedTest" | "TestFactory" | "TestTemplate" | "Theory"),
    })
}

/// Pytest and unittest both pass over a class that has no base and no telling name.
fn is_plain_python_class(source: &Source, at: usize) -> bool {
    let name = source.code(at + 1);
    source.language == Language::Python
        && source.code(at) == "class"
        && source.code(at + 2) == ":"
        && !(name.starts_with("Test") || name.contains("Mixin") || name.contains("Base"))
}

/// A function with a name, whose declaration starts here.
fn declared<'a>(source: &Source<'a>, at: usize) -> Option<Function<'a>> {
    use Language::*;
    let name_at = match (source.language, source.code(at)) {
        (Go, "func") if source.code(at + 1) == "(" && source.starts_line(at) => source.after(at + 1),
        (Kotlin, "fun") => (at + 1..at + 16).find(|next| source.code(next + 1) == "(")?,
        (Go | Swift, "func") | (Python, "def") | (Rust, "fn") | (JavaScript, "function") => at + 1,
        (Java, _) if is_java_method(source, at) => at,
        _ => return None,
    };
    let name = source.is_word(name_at).then(|| source.code(name_at))?;
    let takes_nothing = source.code(name_at + 2) == ")";
    let is_test = match source.language {
        Python => name.starts_with("test"),
        Go => {
            let rest = ["Test", "Fuzz", "Example"].iter().find_map(|prefix| name.strip_prefix(prefix));
            name != "TestMain" && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        }
        Swift => {
            name.starts_with("test")
                && takes_nothing
                && !matches!(source.before(at), "private" | "fileprivate" | "static")
        }
        Java | Kotlin => name.starts_with("test") && takes_nothing && is_junit_3(source),
        Rust | JavaScript => false,
    };
    // A long name may stand on a line of its own.
    let end = source.block(if source.language == Python { at } else { name_at }).end;
    Some(Function { name, at: name_at, span: at..end, is_test })
}

fn is_java_method(source: &Source, at: usize) -> bool {
    let follows_type = matches!(source.before(at), ">" | "]") || source.is_word(at.wrapping_sub(1));
    source.code(at + 1) == "("
        && follows_type
        && !matches!(source.before(at), "new" | "else" | "record")
        && matches!(source.code(source.after(at + 1)), "{" | "throws")
}

/// JUnit 3 goes by names, and shows in the imports.
fn is_junit_3(source: &Source) -> bool {
    const IMPORT_TOKENS: usize = 400;
    source.has(0..IMPORT_TOKENS.min(source.len()), |word| word == "TestCase")
}

/// A test that is a call with a title: `it("adds", ...)`, Kotest's `"adds" { ... }`, or a macro around a closure.
fn described<'a>(source: &Source<'a>, at: usize) -> Option<Function<'a>> {
    let title = match (source.language, source.code(at)) {
        (Language::JavaScript | Language::Kotlin, "it" | "test" | "xit" | "xtest" | "fit" | "specify" | "should") => {
            let is_kotlin = source.language == Language::Kotlin;
            if source.before(at) == "."
                || !matches!(source.code(at + 1), "(" | ".")
                || (is_kotlin && source.code(at + 1) == ".")
            {
                return None;
            }
            let mut call = source.outermost(source.statement(at));
            if matches!(source.code(at + 2), "describe" | "step" | "use" | "extend") {
                return None;
            }
            let has_body =
                |open| if is_kotlin { source.code(source.after(open)) == "{" } else { source.inside(open).len() > 2 };
            call.find(|open| source.code(*open) == "(" && source.is_text(open + 1) && has_body(*open))? + 1
        }
        (Language::Kotlin, "") if source.starts_line(at) && source.code(at + 1) == "{" => at,
        (Language::Rust, name) if name.ends_with("test") && source.code(at + 1) == "!" && source.is_word(at + 3) => {
            at + 3
        }
        _ => return None,
    };
    Some(Function { name: source.tokens[title].text, at: title, span: source.statement(at), is_test: true })
}

pub fn is_test_module(source: &Source, at: usize) -> bool {
    let name = source.code(at + 1);
    source.code(at) == "mod" && (name.starts_with("test") || name.ends_with("tests") || name.ends_with("_test"))
}

/// The outermost test modules of a Rust file.
pub fn test_modules(source: &Source) -> Vec<Span> {
    let mut modules: Vec<Span> = Vec::new();
    for at in 0..source.len() {
        if is_test_module(source, at) && modules.last().is_none_or(|last| last.end <= at) {
            modules.push(source.statement(at));
        }
    }
    modules
}
