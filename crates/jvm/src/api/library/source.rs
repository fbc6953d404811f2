//! Cuts a declaration out of a sources jar. It reads brackets and indentation, not the grammar.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use gatewalk_sys::fs;
use itertools::Itertools;
use regex::bytes::RegexBuilder;

use super::archive::Archive;
use super::declaration::{Declaration, Kind, is_name_part, last_part};
use crate::code::without_comments_and_strings;

/// The declaration's text with its doc comment, below a line that names the file. `None` if the jar lacks it.
pub fn source(sources_jar: &Path, declaration: &Declaration) -> Result<Option<String>> {
    let archive = Archive::new(sources_jar);
    let cannot_read = || format!("cannot read {}", sources_jar.display());
    let mut files = archive.list(|name| name.ends_with(".kt") || name.ends_with(".java")).with_context(cannot_read)?;
    let facts = &declaration.facts;
    let path: Vec<_> = declaration.name[facts.package.len()..].trim_start_matches('.').split('.').collect();
    // Kotlin files need not lie in their package's folder, and built-ins do not name their file.
    let likely = facts.source_file.clone().unwrap_or_else(|| format!("{}.java", path[0]));
    let is_likely = |name: &str| name.rsplit('/').next() == Some(&likely);
    files.retain(|(name, _)| is_likely(name) || !facts.is_java && name.ends_with(".kt"));
    files.sort_by_key(|(name, _)| !is_likely(name));

    for (name, place) in files {
        let text = fs::decode(&archive.read(place).with_context(cannot_read)?);
        if !text.contains(path[0]) {
            continue;
        }
        let code = without_comments_and_strings(&text, !facts.is_java);
        let package = code.lines().find_map(|line| line.trim().strip_prefix("package ")).unwrap_or_default();
        if package.replace(['`', ';', ' '], "") != facts.package {
            continue;
        }
        if let Some(range) = locate(&code, &path, declaration)? {
            let start = start_of_preamble(&text, &code, range.start);
            let line = text[..start].matches('\n').count() + 1;
            return Ok(Some(format!("// {name}:{line}\n{}", dedented(&text[start..range.end]))));
        }
    }
    Ok(None)
}

/// Where the declaration is in `code`: from the start of the line with its name to its end.
fn locate(code: &str, path: &[&str], declaration: &Declaration) -> Result<Option<Range<usize>>> {
    let Some((name, classes)) = path.split_last() else { return Ok(None) };
    let mut scope = 0..code.len();
    let mut depth = 0;
    for class in classes {
        let Some(found) = matches(code, &scope, depth, &class_pattern(class))?.into_iter().next() else {
            return Ok(None);
        };
        (scope, depth) = (found.start..extent(code, found.start).end, 1);
    }
    let escaped = regex::escape(name);
    let class = regex::escape(classes.last().unwrap_or(name));
    let pattern = match (declaration.kind, declaration.facts.is_java) {
        (Kind::Constructor, true) => format!(r"(?m)(^\s*|public |protected |> ){class}\s*\("),
        (Kind::Constructor, false) => r"\bconstructor\s*\(".to_owned(),
        (Kind::Function, true) => format!(r"[\w>\]]\s+{escaped}\s*\("),
        (Kind::Function, false) => format!(r"\bfun\b[^={{}}]*?[\s.>]`?{escaped}`?\s*\("),
        (Kind::Property, true) => format!(r"[\w>\],]\s+{escaped}\s*[=;,\[]"),
        (Kind::Property, false) => format!(r"(?m)\bva[lr]\b([^=\n]*?[.>])?\s*`?\b{escaped}`?\s*([:=]|by\b|get\b|$)"),
        (Kind::EnumEntry, _) => format!(r"(?m)\b{escaped}\s*([(,;{{}}]|$)"),
        _ => class_pattern(name),
    };
    let mut found = matches(code, &scope, depth, &pattern)?;
    if declaration.kind == Kind::Function && !declaration.facts.is_java {
        // A match runs on from any functions above that have no body.
        for found in &mut found {
            let mut starts = code[found.clone()].rmatch_indices("fun").map(|(at, _)| found.start + at);
            let is_word = |at: &usize| !code[..*at].ends_with(is_name_part) && code[at + 3..].starts_with([' ', '<']);
            found.start = starts.find(is_word).unwrap_or(found.start);
        }
    }
    if declaration.kind == Kind::Constructor && !declaration.facts.is_java {
        let primary = format!(r"\bclass\s+{class}\b[^({{]*\(");
        found.extend(matches(code, &scope, 0, &primary)?);
    }
    let best = found.into_iter().rev().max_by_key(|found| fit(code, found, declaration));
    Ok(best.map(|found| {
        let is_header = depth == 1 && found.start == scope.start;
        let name_at = if declaration.facts.is_java { found.end - 1 } else { found.start };
        let whole = extent(code, code.floor_char_boundary(name_at));
        if is_header { whole.start..closing(code, found.end) } else { whole }
    }))
}

fn class_pattern(name: &str) -> String {
    let named = format!(r"\b(class|interface|object|enum|record|typealias)\s+`?{}\b", regex::escape(name));
    if name == "Companion" { format!(r"\bcompanion\s+object\b|{named}") } else { named }
}

/// The matches in `scope` that lie directly in it: `depth` braces deep, or in a class's header.
fn matches(code: &str, scope: &Range<usize>, depth: i32, pattern: &str) -> Result<Vec<Range<usize>>> {
    let text = &code[scope.clone()];
    let (mut counted, mut braces) = (0, 0);
    // Unicode classes would take longer to compile than the search does.
    let pattern = RegexBuilder::new(pattern).unicode(false).build()?;
    let direct = pattern.find_iter(text.as_bytes()).filter(|found| {
        braces +=
            text[counted..found.start()].bytes().map(|b| i32::from(b == b'{') - i32::from(b == b'}')).sum::<i32>();
        counted = found.start();
        braces == depth || braces == 0 && found.as_bytes().starts_with(b"va")
    });
    Ok(direct.map(|found| scope.start + found.start()..scope.start + found.end()).collect())
}

/// How well a header agrees with the declaration, to tell overloads apart.
fn fit(code: &str, found: &Range<usize>, declaration: &Declaration) -> (bool, i64) {
    let has_parameters = code[..found.end].ends_with('(');
    let end = if has_parameters { closing(code, found.end) } else { found.end };
    let written = code[found.end..end].trim_end_matches(')').trim_end().trim_end_matches(',').replace("->", "");
    let mut depth = 0;
    let commas = written.chars().filter(|c| {
        depth += i32::from("(<[{".contains(*c)) - i32::from(")>]}".contains(*c));
        *c == ',' && depth == 0
    });
    let count = commas.count() + usize::from(!written.trim().is_empty());
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|c| !is_name_part(c)).filter(|word| !word.is_empty());
        words.map(|word| word.to_lowercase().replace("integer", "int")).collect()
    };
    let wanted = words(declaration.signature.rsplit_once("): ").map_or(&declaration.signature, |(header, _)| header));
    let mut written = words(&code[found.start..end]);
    let mut score = 0;
    for word in &wanted {
        score += written.iter().position(|known| known == word).map_or(0, |at| {
            written.remove(at);
            10
        });
    }
    if let Some(receiver) = &declaration.facts.receiver {
        score += 100 * i64::from(words(&code[found.clone()]).contains(&last_part(receiver).to_lowercase()));
    }
    (count == declaration.facts.parameters.len(), score - written.len().min(9) as i64)
}

/// The offset just past the bracket that closes the one before `from`.
fn closing(code: &str, from: usize) -> usize {
    let mut depth = 1;
    let end = code[from..].bytes().position(|byte| {
        depth += nesting(byte);
        depth == 0
    });
    end.map_or(code.len(), |end| from + end + 1)
}

fn nesting(byte: u8) -> i32 {
    i32::from(b"({[".contains(&byte)) - i32::from(b")}]".contains(&byte))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The line at `at`, and those that continue it: inside its brackets, or indented further.
fn extent(code: &str, at: usize) -> Range<usize> {
    let start = code[..at].rfind('\n').map_or(0, |end| end + 1);
    let (mut next, mut end, mut depth) = (start, start, 0);
    for line in code[start..].split_inclusive('\n') {
        let is_blank = line.trim().is_empty();
        let continues =
            indentation(line) > indentation(&code[start..]) || line.trim_start().starts_with(['{', ':', '=']);
        if next > start
            && !is_blank
            && depth <= 0
            && !continues
            && !constructor_follows(&code[start..next], &code[next..])
        {
            break;
        }
        depth += line.bytes().map(nesting).sum::<i32>();
        if !is_blank {
            end = next + line.trim_end_matches('\n').len();
        }
        next += line.len();
    }
    start..end
}

/// Whether a class's header goes on with its constructor on a line of its own, as `@Inject constructor(` often is.
fn constructor_follows(header: &str, rest: &str) -> bool {
    let is_modifier =
        |word: &&str| word.starts_with('@') || ["public", "protected", "internal", "private", "actual"].contains(word);
    header.split_whitespace().any(|word| word == "class")
        && !header.contains('{')
        && rest.split_whitespace().find(|word| !is_modifier(word)).is_some_and(|word| word.starts_with("constructor"))
}

/// Goes up over the annotations and the comment above a declaration.
fn start_of_preamble(text: &str, code: &str, mut start: usize) -> usize {
    let (mut at, mut depth) = (start, 0);
    for line in code[..start].split_inclusive('\n').rev() {
        at -= line.len();
        depth += line.bytes().map(nesting).sum::<i32>();
        let is_comment = line.trim().is_empty() && !text[at..at + line.len()].trim().is_empty();
        let is_annotation = line.trim_start().starts_with('@') && !line.contains(['{', ';']) && !declares(line);
        if depth == 0 && (is_comment || is_annotation) {
            start = at;
        } else if depth >= 0 || line.contains('}') {
            break;
        }
    }
    start
}

fn declares(line: &str) -> bool {
    line.split_whitespace().any(|word| ["fun", "val", "var", "class", "object", "typealias"].contains(&word))
}

fn dedented(text: &str) -> String {
    let margin = text.lines().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    text.lines().map(|line| line.get(margin..).unwrap_or_default()).join("\n")
}
