//! Pieces of Kotlin as ktlint's default style lays them out. Whatever comes from a description passes through here.

use std::fmt::Write;

use itertools::Itertools;

const MAX_LINE_CHARS: usize = 140;

pub fn fits(line: &str) -> bool {
    line.encode_utf16().count() <= MAX_LINE_CHARS
}

/// What could end a line, or make code look other than it is.
fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '$' => quoted.extend(['\\', c]),
            _ if is_hidden(c) => _ = write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Kotlin's comments nest, so neither mark may stay in the text.
pub fn doc(indent: &str, text: Option<&str>) -> String {
    let clean =
        |line: &str| line.replace(is_hidden, " ").replace("*/", "*&#47;").replace("/*", "/&#42;").trim_end().to_owned();
    let lines = text.unwrap_or_default().lines().map(clean).skip_while(String::is_empty);
    let mut lines = lines.dedup_by(|a, b| a.is_empty() && b.is_empty()).collect_vec();
    lines.pop_if(|last| last.is_empty());
    match &lines[..] {
        [] => String::new(),
        [line] if fits(&format!("{indent}/** {line} */")) => format!("{indent}/** {} */\n", line.trim_start()),
        _ => {
            let lines = lines.iter().map(|line| format!("{indent} * {line}").trim_end().to_owned());
            format!("{indent}/**\n{}\n{indent} */\n", lines.format("\n"))
        }
    }
}

/// `head` and `rest` on one line, or `rest` on the next if they are too long.
pub fn wrapped(indent: &str, head: &str, rest: &str) -> String {
    let line = format!("{indent}{head} {rest}");
    if fits(&line) { line + "\n" } else { format!("{indent}{head}\n{indent}    {rest}\n") }
}

/// A call that is an item of a list.
pub fn call(indent: &str, name: &str, arguments: &[String]) -> String {
    let line = format!("{indent}{name}({}),", arguments.join(", "));
    if fits(&line) {
        return line + "\n";
    }
    format!("{indent}{name}(\n{}{indent}),\n", arguments.iter().map(|it| format!("{indent}    {it},\n")).join(""))
}

/// The body of a mapper that goes by what `this` is. If one branch needs braces, all have them.
pub fn when(branches: &[(String, String)]) -> String {
    let lines = branches.iter().map(|(condition, result)| format!("        {condition} -> {result}")).collect_vec();
    let body = match lines.iter().all(|line| fits(line)) {
        true => lines.join("\n"),
        false => branches
            .iter()
            .map(|(it, result)| format!("        {it} -> {{\n            {result}\n        }}"))
            .join("\n\n"),
    };
    format!("    when (this) {{\n{body}\n    }}\n")
}
