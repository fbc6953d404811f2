//! The work adds no secret, and leaves no stray file behind.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::Result;
use gatewalk_sys::diff::{self, FileDiff, LineKind};
use gatewalk_sys::secrets::secret_in;
use gatewalk_sys::{fs, hash, text};
use regex::Regex;

use super::{Definition, Diff, Owner, Refusal};
use crate::config::Gate;
use crate::work::trees::{Delta, Tree, Trees};

pub(super) const GATE: Definition = Definition { on_diff: Some(on_diff), ..Definition::of(Gate::Hygiene) };

const SHOWN: usize = 8;

const STRAY_KINDS: [(&str, &str); 5] = [
    ("a file of local secrets or settings", r"(^|/)(\.env(\.[^/]+)?|local\.properties)$"),
    (
        "a backup",
        r"(\.(bak|backup|orig|rej|old|sw[op])|~|[ _.]backup\.(kt|java|swift|rs|py|go|[jt]sx?)| copy( \d+)?\.\w+)$",
    ),
    ("a log", r"(\.(log|hprof)|(^|/)nohup\.out)$"),
    (
        "scratch work",
        r"(\.(tmp|temp)|(^|/)\.DS_Store)$|^(tmp|temp|scratch)/|^(?i:(scratch|te?mp|debug)([_-][^/]*)?\.(md|txt|py|sh|js)|(notes|todo|out(put)?|([^/]*_)?summary)\.(md|txt))$",
    ),
    (
        "build output",
        r"\.(class|pyc|o|apk|aab|dex)$|(^|/)(node_modules|__pycache__|\.gradle|\.pytest_cache|DerivedData|target/(debug|release|classes)|build/(classes|generated|intermediates|kotlin|libs|outputs|reports|test-results|tmp))/|^(dist|coverage)/",
    ),
];

/// Templates and test data may have any name.
const NEVER_STRAY: &str =
    r"\.(example|sample|template|dist)$|(^|/)(fixtures?|__fixtures__|testdata|src/\w*[tT]est/(resources|assets))/";

pub struct Finding {
    /// Names it in any later diff: a stray file's path, or a secret's path with a hash of its line.
    key: String,
    /// Its place and kind, and never a secret's value.
    text: String,
    is_secret: bool,
}

/// The secrets and the stray files that the edit from `from` to `to` adds. `patch` is that edit's diff.
pub fn scan(trees: &Trees, from: &Tree, to: &Tree, patch: &str) -> Result<Vec<Finding>> {
    let (deltas, files) = (trees.deltas(from, to)?, diff::read(patch));
    let mut findings = Vec::new();
    for file in &files {
        findings.extend(file.lines(LineKind::Added).filter_map(|line| secret(file.path(), line.number, line.text)));
    }
    // Git shows no lines of a file that it takes for binary, as it does with UTF-16 or a `-diff` attribute.
    let shown: BTreeSet<_> = files.iter().filter(|file| !file.hunks.is_empty()).map(FileDiff::path).collect();
    let moved: BTreeSet<_> = deltas.iter().filter_map(|delta| Some(&delta.old.as_ref()?.id)).collect();
    let is_hidden =
        |delta: &&Delta| !shown.contains(&*delta.path) && delta.new.iter().any(|new| !moved.contains(&new.id));
    findings.extend(hidden_secrets(trees, &Vec::from_iter(deltas.iter().filter(is_hidden)))?);
    findings.extend(deltas.iter().filter(|delta| delta.old.is_none()).filter_map(|Delta { path, .. }| {
        Some(Finding { text: format!("{path} looks like {}", stray_kind(path)?), key: path.clone(), is_secret: false })
    }));
    Ok(findings)
}

fn secret(path: &str, number: usize, line: &str) -> Option<Finding> {
    let text = format!("{path}:{number} holds {}", secret_in(line)?);
    Some(Finding { key: format!("{path}#{}", hash::short(line.trim())), text, is_secret: true })
}

/// Reads the files themselves, a few at a time so that a folder of pictures does not fill the memory.
fn hidden_secrets(trees: &Trees, deltas: &[&Delta]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for deltas in deltas.chunks(32) {
        let new = |delta: &&Delta| delta.new.clone();
        let sizes = trees.sizes(Vec::from_iter(deltas.iter().filter_map(new)).iter())?;
        let small =
            Vec::from_iter(deltas.iter().zip(sizes).filter(|(_, size)| *size <= fs::MAX_TEXT_BYTES).map(|(it, _)| *it));
        for (delta, bytes) in small.iter().zip(trees.contents(small.iter().filter_map(|delta| delta.new.as_ref()))?) {
            let secrets = |bytes: &[u8]| {
                Vec::from_iter(
                    (1..).zip(fs::decode(bytes).lines()).filter_map(|(at, line)| secret(&delta.path, at, line)),
                )
            };
            let mut found = secrets(&bytes);
            if !found.is_empty() {
                let before = secrets(&trees.contents(delta.old.iter())?.concat());
                found.retain(|finding| before.iter().all(|old| old.key != finding.key));
            }
            findings.extend(found);
        }
    }
    Ok(findings)
}

/// What a new file at `path` looks like, if it looks like something that was left lying around.
pub fn stray_kind(path: &str) -> Option<&'static str> {
    let compile = |pattern| Regex::new(pattern).expect("the patterns are constants");
    static PATTERNS: OnceLock<([Regex; STRAY_KINDS.len()], Regex)> = OnceLock::new();
    let (kinds, never) =
        PATTERNS.get_or_init(|| (STRAY_KINDS.map(|(_, pattern)| compile(pattern)), compile(NEVER_STRAY)));
    let ((kind, _), _) = STRAY_KINDS.iter().zip(kinds).find(|(_, pattern)| pattern.is_match(path))?;
    (!never.is_match(path)).then_some(kind)
}

fn on_diff(diff: &Diff) -> Result<Option<Refusal>> {
    Ok(refuse(scan(diff.trees, diff.from, diff.to, diff.text)?, diff.meant, diff.owner))
}

/// A refusal for those of `findings` whose keys are not in `meant`.
pub fn refuse(mut findings: Vec<Finding>, meant: &BTreeSet<String>, owner: Owner) -> Option<Refusal> {
    findings.retain(|finding| !meant.contains(&finding.key));
    let texts = Vec::from_iter(findings.iter().map(|finding| finding.text.as_str()));
    let why = match texts.len().checked_sub(SHOWN) {
        _ if texts.is_empty() => return None,
        Some(more @ 1..) => format!("{}; and {more} more.", texts[..SHOWN].join("; ")),
        _ => format!("{}.", texts.join("; ")),
    };
    let strays = Vec::from_iter(findings.iter().filter(|finding| !finding.is_secret).map(|finding| &finding.key));
    let mut steps = Vec::new();
    if strays.len() < findings.len() {
        steps.push("Take the secret out, then run `gatewalk next`.".to_owned());
    }
    if !strays.is_empty() {
        let paths = text::arguments(&strays);
        let naming = match owner {
            Owner::Lane => "run `gatewalk quick WHY` again with its path in WHY".into(),
            Owner::Task(_) | Owner::Plan => format!("run `gatewalk widen {paths} --why WHY`"),
        };
        steps.push(format!(
            "Remove the file with `gatewalk restore {paths}`, which keeps a patch. If it is wanted, {naming}."
        ));
    }
    steps.push(super::ask_for_waiver("If it is harmless, or you did not put it there", Gate::Hygiene));
    let findings = findings.iter().map(|finding| finding.key.clone()).collect();
    Some(Refusal { findings, ..Refusal::new(Gate::Hygiene, why, steps.join(" ")) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_placed_but_not_shown_and_is_known_again_by_its_line() {
        let line = format!("ключ = \"ghp_{}\"", "a1B".repeat(12));
        let found = secret("a.kt", 2, &line).unwrap();
        assert_eq!(found.text, "a.kt:2 holds a GitHub token");
        assert!(!found.key.contains("ghp_"));
        assert_eq!(secret("a.kt", 9, &format!("  {line}")).unwrap().key, found.key);
        assert_ne!(secret("a.kt", 2, &line.replace("a1B", "c2D")).unwrap().key, found.key);
    }

    #[test]
    fn secrets_are_told_from_examples() {
        assert_eq!(secret_in(&format!("a\n-----BEGIN RSA {} KEY-----\nb", "PRIVATE")), Some("a private key"));
        assert_eq!(secret_in(&format!("/bot123456789:AA{}/", "b2".repeat(17))), Some("a Telegram bot token"));
        for harmless in
            ["AKIAIOSFODNN7EXAMPLE", "task-ant-colony", "pem.replace(\"-----BEGIN PRIVATE KEY-----\", \"\")"]
        {
            assert_eq!(secret_in(harmless), None, "{harmless}");
        }
    }

    #[test]
    fn litter_is_told_from_work() {
        let litter =
            "a.kt.bak a.rs~ run.log api/.env .env.local NOTES.md FIX_SUMMARY.md tmp/a app/build/outputs/a.txt a.pyc";
        litter.split(' ').for_each(|path| assert!(stray_kind(path).is_some(), "{path}"));
        assert_eq!(stray_kind("run.log"), Some("a log"));
        let work = ".env.example docs/notes.md src/build/mod.rs tests/fixtures/a.log src/log.rs res/xml/data_backup.xml src/debug.py";
        work.split(' ').for_each(|path| assert_eq!(stray_kind(path), None, "{path}"));
    }
}
