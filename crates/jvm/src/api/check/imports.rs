//! The imports at the top of a Kotlin or Java file.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, PartialEq, Eq)]
pub struct Imported {
    pub line: usize,
    /// The imported name, without backticks or an alias. It may end in `.*`.
    pub name: String,
}

/// Matches one thing that may stand before the first declaration. Comments and annotations nest, so they are skipped
/// separately.
static HEADER_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:[\w$]+|`[^`\n]+`)";
    let path = format!(r"{name}(?:\s*\.\s*(?:{name}|\*))*");
    let import = format!(r"import\s+(?:static\s+|module\s+)?({path})(?:[ \t]+as\s+{name})?");
    Regex::new(&format!(r"\A(?:[\s;]+|(?://|#!)[^\n]*|package\s+{path}|{import}|@[\w:.]+)")).expect("a valid pattern")
});

/// Reading stops at the first declaration, so a line in a string or a comment is never taken for an import.
pub fn read(text: &str, is_kotlin: bool) -> Vec<Imported> {
    let (mut rest, mut line, mut imports) = (text, 1, Vec::new());
    loop {
        let length = if let Some(comment) = rest.strip_prefix("/*") {
            if is_kotlin { nested(rest, "/*", "*/") } else { comment.find("*/").map(|end| end + 4) }
        } else if rest.starts_with('(') {
            nested(rest, "(", ")")
        } else if rest.starts_with('[') {
            nested(rest, "[", "]")
        } else {
            HEADER_ITEM.captures(rest).map(|item| {
                let name =
                    item.get(1).map(|name| name.as_str().replace(|it: char| it == '`' || it.is_whitespace(), ""));
                imports.extend(name.map(|name| Imported { line, name }));
                item[0].len()
            })
        };
        let Some(length) = length else { return imports };
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
}

/// The length of the bracketed part that `text` starts with.
fn nested(text: &str, open: &str, close: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    while let Some(rest) = text.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        let (opens, closes) = (rest.starts_with(open.as_bytes()), rest.starts_with(close.as_bytes()));
        depth += i32::from(opens) - i32::from(closes);
        at += if opens || closes { open.len() } else { 1 };
        if depth == 0 {
            return Some(at);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str, is_kotlin: bool) -> Vec<String> {
        read(text, is_kotlin).iter().map(|it| format!("{}:{}", it.line, it.name)).collect()
    }

    #[test]
    fn only_the_header_holds_imports() {
        let kotlin = "/* a /* b */\nimport in.comment\n*/\n@file:Suppress(\n\"A\", f(1))\npackage p.`in`\n\n\
            import a.B as C // note\nimport a.`when`; import a.b.*\nval s = \"\"\"\nimport in.string\n\"\"\"";
        assert_eq!(names(kotlin, true), ["8:a.B", "9:a.when", "9:a.b.*"]);
        let java = "/* src/* */\npackage p;\nimport static a.B.c;\n@Deprecated class D {}\nimport late.E;";
        assert_eq!(names(java, false), ["3:a.B.c"]);
    }
}
