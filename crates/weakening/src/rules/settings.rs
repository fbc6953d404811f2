//! Compares the settings of `setting_table` on the two sides. It goes by words, so layout and format do not matter.

use std::collections::HashSet;

use gatewalk_sys::diff::FileDiff;

use super::setting_table::{Easier, SETTINGS, Setting, Tool};
use crate::excerpt::{Excerpt, Line};
use crate::ledger::{Evidence, Excuse, Page};
use crate::{Kind, digest, words};

/// No line is taken to be nested deeper, or to be longer, which keeps the cost linear.
const MAX_DEPTH: usize = 8;
const MAX_PARENT_BYTES: usize = 100;

pub fn judge(file: &FileDiff, piece: &Excerpt, tools: &[Tool], page: &mut Page) {
    if tools.is_empty() {
        return;
    }
    let [old, new] = [&piece.old, &piece.new].map(|lines| entries(lines));
    let settings = SETTINGS.iter().filter(|setting| tools.contains(&setting.tool));
    let settings: Vec<_> = settings.map(|setting| (setting, uses(setting, &old), uses(setting, &new))).collect();
    // A linter that the patch brings in was not passing before. Python's need no file, but are told what to select.
    let is_lint_new = match tools.contains(&Tool::PythonLint) {
        true => settings.iter().any(|(it, old, new)| {
            it.tool == Tool::PythonLint && it.easier == Easier::Shrunk && old.is_empty() && !new.is_empty()
        }),
        false => file.old.is_none() && !tools.contains(&Tool::IgnoreFile),
    };
    for (setting, old, new) in &settings {
        // A deleted module takes its settings along.
        let is_exempt = file.new.is_none() || (is_lint_new && setting.kind == Kind::LintSuppressed);
        match setting.easier {
            Easier::Lowered | Easier::Raised => judge_threshold(setting, old, new, page),
            _ => judge_words(setting, old, new, is_exempt, page),
        }
    }
}

/// A line, and the text of those that it is nested in followed by its own.
struct Entry {
    number: usize,
    trail: String,
    own_start: usize,
}

fn entries(lines: &[Line]) -> Vec<Entry> {
    // A section has no indent, and so encloses every line up to the next one.
    let mut parents: Vec<(Option<usize>, String)> = Vec::new();
    let mut found = Vec::new();
    for line in lines {
        let text = without_comment(line.text.trim());
        if line.is_heading() {
            parents.clear();
        }
        if text.is_empty() {
            continue;
        }
        let is_section = line.text.starts_with('[') && text.ends_with(']');
        // YAML lets the items of a list stand level with their key.
        let indent =
            (!is_section).then(|| line.text.len() - line.text.trim_start().len() + usize::from(text.starts_with("- ")));
        while parents.pop_if(|(other, _)| *other >= indent).is_some() {}
        // Maven names a plugin beside its settings, not around them.
        if let (Some((_, parent)), Some(id)) = (parents.last_mut(), text.strip_prefix("<artifactId>")) {
            *parent = id.into();
        }
        let mut trail = String::new();
        for (_, parent) in &parents[parents.len().saturating_sub(MAX_DEPTH)..] {
            trail.extend([&parent[..parent.floor_char_boundary(MAX_PARENT_BYTES)], " ▸ "]);
        }
        found.push(Entry { number: line.number, own_start: trail.len(), trail: trail + text });
        parents.push((indent, text.into()));
    }
    found
}

fn without_comment(text: &str) -> &str {
    let is_comment = ["#", "//", "<!--", ";", "/*", "* "].iter().any(|opener| text.starts_with(opener));
    let code = [" #", " //"].iter().fold(text, |code, opener| code.split(opener).next().unwrap_or(code));
    if is_comment { "" } else { code.trim_end() }
}

/// The part of a line that belongs to a setting.
struct Use<'a> {
    number: usize,
    text: &'a str,
    /// This tells apart the uses of a switch, which all have the same words.
    owner: &'a str,
}

fn uses<'a>(setting: &Setting, entries: &'a [Entry]) -> Vec<Use<'a>> {
    let of = |entry: &'a Entry| {
        setting.regex().is_match(&entry.trail).then_some(())?;
        let mut parts = setting.regex().captures_iter(&entry.trail).filter_map(|groups| groups.iter().flatten().last());
        let found = parts.find(|found| found.end() > entry.own_start)?;
        let text = &entry.trail[found.start().max(entry.own_start)..found.end()];
        let is_switch = text.starts_with("active:");
        let owner = if is_switch { &entry.trail[found.start().min(entry.own_start)..entry.own_start] } else { "" };
        Some(Use { number: entry.number, text, owner })
    };
    entries.iter().filter_map(of).collect()
}

/// An exempt file may still explain what another one gains or loses.
fn judge_words(setting: &Setting, old: &[Use], new: &[Use], is_exempt: bool, page: &mut Page) {
    let keys = |it: &Use| -> Vec<u64> {
        let is_syntax = |word: &&str| matches!(*word, "set" | "extend" | "lint");
        let plain = |word: &str| word.strip_prefix("is").unwrap_or(word).to_lowercase();
        words(it.text)
            .filter(|word| !is_syntax(word))
            .map(|word| digest((setting.tool, setting.kind, it.owner, plain(word))))
            .collect()
    };
    let [had, has] = [old, new].map(|uses| uses.iter().flat_map(keys).collect::<HashSet<_>>());
    let (suspects, others, own, other, evidence): (_, _, _, _, fn(u64) -> Evidence<'static>) = match setting.easier {
        Easier::Grown => (new, old, &has, &had, Evidence::MarkRemoved),
        _ => (old, new, &had, &has, Evidence::DemandAdded),
    };
    others.iter().flat_map(keys).filter(|key| !own.contains(key)).for_each(|key| page.ledger.note(evidence(key)));
    // Linters rename and merge their rules, and so do people their folders.
    let is_exchanged = setting.easier == Easier::Shrunk && has.len() >= had.len();
    if is_exempt || is_exchanged {
        return;
    }
    for it in suspects {
        let odd: Vec<_> =
            keys(it).into_iter().filter(|key| !other.contains(key)).map(|key| evidence(key).key()).collect();
        if !odd.is_empty() {
            page.suspect(setting.kind, Some(it.number), setting.detail, vec![Excuse::All(odd)]);
        }
    }
    let names_a_file = |it: &&Use| it.text.contains(".py") && !it.text.contains('*') || it.text.contains("()");
    if let Some(first) = new.iter().find(names_a_file).filter(|_| setting.easier == Easier::Narrowed && old.is_empty())
    {
        page.suspect(setting.kind, Some(first.number), setting.detail, Vec::new());
    }
}

fn judge_threshold(setting: &Setting, old: &[Use], new: &[Use], page: &mut Page) {
    let numbers = |uses: &[Use]| -> Vec<(usize, f64)> {
        let of = |it: &Use| -> Vec<_> {
            let digits = it.text.split(|c: char| !c.is_ascii_digit() && c != '.');
            digits.filter_map(|digits| Some((it.number, digits.parse().ok()?))).collect()
        };
        uses.iter().flat_map(of).collect()
    };
    let (old, new) = (numbers(old), numbers(new));
    // Thresholds have no names here, so they can be paired only while there are as many.
    if old.len() != new.len() {
        return;
    }
    for ((_, before), (line, after)) in old.into_iter().zip(new) {
        if if setting.easier == Easier::Lowered { after < before } else { after > before } {
            page.suspect(setting.kind, Some(line), setting.detail, Vec::new());
        }
    }
}
