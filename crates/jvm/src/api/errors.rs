//! The real declarations behind a compiler's complaint about a name or a parameter.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use gatewalk_sys::fs;
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::classpath::ApiCache;
use super::library::Declaration;
use super::lookup::Libraries;
use crate::code::without_comments_and_strings;

/// Later errors often follow from the first ones.
const MAX_NAMES: usize = 3;
const MAX_OVERLOADS: usize = 3;

/// A name that the compiler could not resolve, or the function that it could not call.
#[derive(Debug, PartialEq, Eq)]
struct Complaint {
    name: String,
    /// The text of the file that holds it.
    source: String,
    is_about_call: bool,
}

/// What the libraries really declare for the names that `output` complains of; `None` if they have nothing to say.
pub fn explain(cache: &ApiCache, output: &str) -> Result<Option<String>> {
    let complaints = complaints(&cache.root, output);
    if complaints.is_empty() {
        return Ok(None);
    }
    let libraries = Libraries::of(cache)?;
    let lines: Vec<_> = complaints.iter().filter_map(|complaint| answer(&libraries, complaint)).collect();
    Ok((!lines.is_empty()).then(|| format!("The project's libraries declare:\n{}\n", lines.join("\n"))))
}

fn answer(libraries: &Libraries, Complaint { name, source, is_about_call }: &Complaint) -> Option<String> {
    let imported: HashSet<_> = source.lines().filter_map(|line| line.trim().strip_prefix("import ")).collect();
    let is_imported = |it: &Declaration| {
        let package = it.import.rsplit_once('.').map_or("", |(package, _)| package);
        imported.iter().any(|line| [it.import.clone(), format!("{package}.*")].contains(&line.replace(';', "")))
    };
    let callable = |found: Declaration| {
        let constructors = found.members.iter().filter(|member| member.name.ends_with("<init>")).cloned().collect_vec();
        if *is_about_call && !constructors.is_empty() { constructors } else { vec![found] }
    };
    let mut found = libraries.library.find(name).unwrap_or_default();
    if *is_about_call {
        // What the file does not import is most likely a namesake of the project's own.
        found.retain(is_imported);
    }
    let shown = found.into_iter().flat_map(callable).take(MAX_OVERLOADS);
    let shown = shown.map(|it| format!("- {} (import {})", it.signature, it.import)).join("\n");
    if !shown.is_empty() || *is_about_call {
        return Some(shown).filter(|shown| !shown.is_empty());
    }
    let nearest = libraries.library.nearest(name);
    (!nearest.is_empty()).then(|| format!("- no `{name}`; the nearest names are {}", nearest.join(", ")))
}

fn complaints(root: &Path, output: &str) -> Vec<Complaint> {
    static KOTLIN: LazyLock<Regex> = LazyLock::new(|| {
        let place = r"(?m)^ *(?:e: (?:file://)?|\[ERROR\] )(.+\.kt):\s?\(?(\d+)[:,] ?(\d+)\)?:? ";
        let name = r"Unresolved reference:? '?(\w+)";
        let call = "No parameter with name|Cannot find a parameter|No value passed|Too many arguments";
        Regex::new(&format!("{place}(?:{name}|({call})|None of the following)")).expect("a valid regex")
    });
    static JAVA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"symbol:\s+(?:class|method|variable) (\w+)").expect("a valid regex"));
    let kotlin = KOTLIN.captures_iter(output).filter_map(|found| {
        let file = fs::resolve(&root.join(&*percent_decode_str(&found[1]).decode_utf8_lossy()));
        let source = fs::read_text(Some(&file).filter(|file| file.starts_with(root))?).ok()??;
        let name = match found.get(4) {
            Some(name) => name.as_str().into(),
            None => callee(&source, found[2].parse().ok()?, found[3].parse().ok()?, found.get(5).is_some())?,
        };
        Some(Complaint { name, source, is_about_call: found.get(4).is_none() })
    });
    let java = JAVA.captures_iter(output);
    let java = java.map(|found| Complaint { name: found[1].into(), source: String::new(), is_about_call: false });
    kotlin.chain(java).unique_by(|complaint| complaint.name.clone()).take(MAX_NAMES).collect()
}

/// The function whose name is at this place, or whose arguments are if `is_in_arguments`.
fn callee(source: &str, line: usize, column: usize, is_in_arguments: bool) -> Option<String> {
    let code = without_comments_and_strings(source, true);
    let start: usize = source.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    let at = start + source[start..].char_indices().nth(column.checked_sub(1)?)?.0;
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (before, rest) = code.split_at_checked(at)?;
    let word = rest.split(|letter| !is_in_name(letter)).next()?;
    // A missing argument is reported at the call's name by one compiler, and among its arguments by another.
    if !is_in_arguments || (rest[word.len()..].starts_with('(') && !before.trim_end().ends_with(['(', ',', '='])) {
        return Some(word.to_owned()).filter(|word| !word.is_empty());
    }
    let mut depth = 0;
    let opening = before.rfind(|letter| {
        depth += i32::from(")}".contains(letter)) - i32::from("({".contains(letter));
        depth < 0
    })?;
    Some(before[..opening].trim_end().rsplit(|letter| !is_in_name(letter)).next()?.to_owned())
        .filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_or_the_call_behind_each_compilers_complaint_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let root = fs::resolve(folder.path());
        fs::write_atomic(&root.join("my app/A.kt"), "fun a() {\n    Text(size(\"é)\"), colour = 1)\n}\n").unwrap();
        let file = format!("{}/my%20app/A.kt", root.display());
        for (output, expected) in [
            (format!("e: file://{file}:2:5 Unresolved reference 'Txet'."), "Txet"),
            (format!("e: file://{file}:2:5 Unresolved reference: Txet"), "Txet"),
            (format!("e: file://{file}:2:22 No parameter with name 'colour' found."), "Text"),
            (format!("[ERROR] {file}: (2, 22) Cannot find a parameter with this name: colour"), "Text"),
            (format!("e: file://{file}:2:5 No value passed for parameter 'text'."), "Text"),
            (format!("e: file://{file}:2:10 None of the following candidates is applicable:"), "size"),
            ("A.java:3: error: cannot find symbol\n  symbol:   method parse(String)".into(), "parse"),
            ("e: file:///etc/A.kt:1:1 Unresolved reference 'x'.".into(), ""),
        ] {
            assert_eq!(complaints(&root, &output).iter().map(|it| &it.name).join(" "), expected, "{output}");
        }
    }
}
