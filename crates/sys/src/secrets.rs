//! Credentials that can be told by their prefix.

use std::sync::LazyLock;

use regex::Regex;

const KINDS: [(&str, &str); 11] = [
    ("a private key", r"-----BEGIN (?:[A-Z]+ )?PRIVATE KEY(?: BLOCK)?-----(?:\s*$|\\n|\s*[A-Za-z0-9+/]{20})"),
    ("an AWS access key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_[A-Za-z0-9_]{40,})"),
    ("a GitLab token", r"\bglpat-[A-Za-z0-9_-]{20,}"),
    ("an Anthropic key", r"\bsk-ant-[a-z]+[0-9]+-[A-Za-z0-9_-]{32,}"),
    ("an OpenAI key", r"\bsk-(?:(?:proj|svcacct|admin)-[A-Za-z0-9_-]{40,}|[A-Za-z0-9]{48}\b)"),
    ("a Google API key", r"\bAIza[A-Za-z0-9_-]{35}"),
    ("a Slack token", r"\bxox[abprs]-[0-9]+-[A-Za-z0-9-]{20,}"),
    ("a Stripe key", r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    ("an npm token", r"\bnpm_[A-Za-z0-9]{36}\b"),
    ("a Telegram bot token", r"[0-9]{8,10}:AA[A-Za-z0-9_-]{32,}"),
];

/// The kind of a secret in `text`, such as "a GitHub token".
pub fn secret_in(text: &str) -> Option<&'static str> {
    // An ASCII word boundary keeps the fast engine on text that is not English.
    static PATTERNS: LazyLock<[Regex; KINDS.len()]> = LazyLock::new(|| {
        let compile = |pattern: &str| Regex::new(&format!("(?m){}", pattern.replace(r"\b", r"(?-u:\b)")));
        KINDS.map(|(_, pattern)| compile(pattern).expect("the patterns are constants"))
    });
    let is_real =
        |found: regex::Match| !["example", "xxxxxxxx"].iter().any(|word| found.as_str().to_lowercase().contains(word));
    KINDS.iter().zip(&*PATTERNS).find(|(_, pattern)| pattern.find_iter(text).any(is_real)).map(|((kind, _), _)| *kind)
}
