//! The work adds no secret, and leaves no stray file behind.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::Result;
use gatewalk_sys::secrets::secret_in;
use gatewalk_sys::{diff, hash};
use regex::Regex;

use super::{Definition, Diff, Owner, Refusal};
use crate::config::Gate;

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
    pub key: String,
    /// Its place and kind, and never a secret's value.
    pub text: String,
}

/// The secrets on the lines that `patch` adds, and the strays among the `added` files, but for the keys in `meant`.
pub fn scan(patch: &str, added: &[String], meant: &BTreeSet<String>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in diff::additions(patch) {
        findings.extend(file.lines.iter().filter_map(|(number, line)| {
            let text = format!("{}:{number} holds {}", file.path, secret_in(line)?);
            Some(Finding { key: format!("{}#{}", file.path, hash::short(line.trim())), text })
        }));
    }
    findings.extend(added.iter().filter_map(|path| {
        Some(Finding { text: format!("{path} looks like {}", stray_kind(path)?), key: path.clone() })
    }));
    findings.retain(|finding| !meant.contains(&finding.key));
    findings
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
    Ok(refuse(scan(diff.text, diff.added, diff.meant), diff.owner))
}

pub fn refuse(findings: Vec<Finding>, owner: Owner) -> Option<Refusal> {
    let texts = Vec::from_iter(findings.iter().map(|finding| finding.text.as_str()));
    let why = match texts.len().checked_sub(SHOWN) {
        _ if texts.is_empty() => return None,
        Some(more @ 1..) => format!("{}; and {more} more.", texts[..SHOWN].join("; ")),
        _ => format!("{}.", texts.join("; ")),
    };
    let naming = match owner {
        Owner::Lane { .. } => "run `gatewalk quick WHY` again with its path in WHY",
        Owner::Task(_) | Owner::Plan => "run `gatewalk widen PATH --why WHY`",
    };
    let step = format!(
        "Take that out, then run `gatewalk next`. If a file is wanted, {naming}. If a secret is harmless, the person can \
         type `/gw-waive hygiene WHY`."
    );
    Some(Refusal {
        findings: findings.into_iter().map(|finding| finding.key).collect(),
        ..Refusal::new(Gate::Hygiene, why, step)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_on_added_lines_are_placed_but_not_shown() {
        let token = format!("ghp_{}", "a1B".repeat(12));
        let hunk = format!("@@ -1,2 +1,2 @@\n-old = {token}\n kept = {token}\n+ключ = \"{token}\"\n");
        let patch = format!("diff --git a/a.kt b/a.kt\n--- a/a.kt\n+++ b/a.kt\n{hunk}");
        let found = scan(&patch, &[], &BTreeSet::new());
        assert_eq!(Vec::from_iter(found.iter().map(|finding| &finding.text)), ["a.kt:2 holds a GitHub token"]);
        assert!(!found[0].key.contains(&token));

        let accepted = BTreeSet::from([found[0].key.clone()]);
        assert!(scan(&patch, &[], &accepted).is_empty());
        assert_eq!(scan(&patch.replace("a1B", "c2D"), &[], &accepted).len(), 1);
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
