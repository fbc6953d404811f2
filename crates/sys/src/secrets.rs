//! Finding credentials in text, and masking them in what is shown or logged.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

const MASK: &str = "***";

/// The credentials that can be told by their prefix.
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

/// The words that mark an option, a variable or a header as holding a credential.
const SECRET_NAME: &str = r"(?i-u:[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|credential|(?:api|access|private)[_-]?key|authorization|cookie|header)[\w.-]*)";
/// These options take a credential, though their names do not say so.
const SECRET_OPTIONS: &str = "-H|--user|--auth|--key|--pass|--oauth2-bearer";

fn compile(pattern: &str) -> Regex {
    // An ASCII word boundary keeps the fast engine on text that is not English.
    Regex::new(&format!("(?m){}", pattern.replace(r"\b", r"(?-u:\b)"))).expect("the patterns are constants")
}

static PATTERNS: LazyLock<[Regex; KINDS.len()]> = LazyLock::new(|| KINDS.map(|(_, pattern)| compile(pattern)));

/// The kind of a secret in `text`, such as "a GitHub token".
pub fn secret_in(text: &str) -> Option<&'static str> {
    let is_real =
        |found: regex::Match| !["example", "xxxxxxxx"].iter().any(|word| found.as_str().to_lowercase().contains(word));
    KINDS.iter().zip(&*PATTERNS).find(|(_, pattern)| pattern.find_iter(text).any(is_real)).map(|((kind, _), _)| *kind)
}

/// A message or a shell line, with `***` for whatever may be a credential.
pub fn mask(text: &str) -> String {
    // Each pattern's first and second groups stay, and what lies between them is masked.
    static PLACES: LazyLock<[Regex; 8]> = LazyLock::new(|| {
        let value = r#"(?:"[^"]*"|'[^']*'|[^\s"']+)"#;
        [
            r"(-----BEGIN [A-Z ]*PRIVATE KEY)(?s:.*)",
            r"(://)(?:[^/\s:]+:\S*|[^/\s]+)(@)",
            r#"(://[^\s?"']*\?)[^\s"']+"#,
            &format!(r#"(["']{SECRET_NAME}["']?: *){value}[^"'\n,}}]*"#),
            r#"((?i-u:authorization|cookie|[a-z]-(?:token|key)): *)[^"'\n]+"#,
            &format!(r"((?:^|\s)(?:-{SECRET_NAME}|{SECRET_OPTIONS})[ =]+){value}"),
            &format!(r"((?:{SECRET_NAME}|\b[A-Z][A-Z0-9_]*)=){value}"),
            r#"((?:^|\s)-u *["']?[^\s:]+:)[^\s"']+"#,
        ]
        .map(compile)
    });
    let text = PLACES.iter().fold(text.to_owned(), |text, place| place.replace_all(&text, "${1}***${2}").into());
    PATTERNS.iter().fold(text, |text, pattern| pattern.replace_all(&text, MASK).into())
}

/// A program's output, with `***` for each token. It leaves more than [`mask`] does, since errors have to stay readable.
///
/// A token is what has a known prefix, stands in an address or an `Authorization` header, or is the value of a variable
/// whose name says so.
pub fn mask_output(output: &[u8]) -> Cow<'_, [u8]> {
    static TOKENS: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        let values =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let values = values.filter(|(name, value)| is_secret_variable(name, value)).map(|(_, value)| value);
        // Of two values that start alike, the longer has to match.
        let values = values.sorted_by_key(|value| std::cmp::Reverse(value.len())).map(|value| regex::escape(&value));
        let places = [
            r"(://[^/\s:@]*:)[^/\s@]+(@)",
            r"((?i:authorization[^\n]{1,16}(?:bearer|basic|token)) +)[\w.~+/=-]{8,}",
            r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)(?s:.*?)(-----END |\z)",
        ];
        // A colour code ends in a letter, so no word starts where a coloured token does.
        let prefixed = KINDS[1..].iter().map(|(_, pattern)| pattern.trim_start_matches(r"\b"));
        let patterns = places.into_iter().chain(prefixed).map(|it| format!("(?-u:{it})"));
        regex::bytes::Regex::new(&patterns.chain(values).join("|")).expect("the values are escaped")
    });
    TOKENS.replace_all(output, &b"${1}${3}${4}***${2}${5}"[..])
}

/// Short values and paths are left, since masking them would garble the output.
fn is_secret_variable(name: &str, value: &str) -> bool {
    const WORDS: [&str; 9] =
        ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "ACCESSKEY", "PRIVATEKEY"];
    let name = name.to_uppercase();
    let is_named = WORDS.iter().any(|word| name.replace('_', "").contains(word))
        || name.ends_with("_KEY")
        || name.ends_with("_PAT");
    is_named && (8..=4096).contains(&value.len()) && !(value.starts_with('/') && std::path::Path::new(value).exists())
}

/// A command's arguments, masked. An option's value is masked whole, whatever blanks and quotes it holds.
pub fn mask_args(args: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    static OPTION: LazyLock<Regex> = LazyLock::new(|| compile(&format!(r"\A(?:-{SECRET_NAME}|{SECRET_OPTIONS})\z")));
    static SETTING: LazyLock<Regex> = LazyLock::new(|| compile(&format!(r"\A(?:{SECRET_NAME}|{SECRET_OPTIONS})\z")));
    let mut previous = String::new();
    let masked = args.into_iter().map(|arg| {
        let (arg, before) = (arg.as_ref(), std::mem::replace(&mut previous, arg.as_ref().into()));
        match arg.split_once('=') {
            _ if OPTION.is_match(&before) || (before == "-u" && arg.contains(':')) => MASK.into(),
            Some((name, _)) if SETTING.is_match(name) => format!("{name}={MASK}"),
            _ => mask(arg),
        }
    });
    masked.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked_and_the_rest_stays() {
        let token = format!("echo ghp_{}", "a1".repeat(18));
        for (text, expected) in [
            ("fetch https://me:p@s/s@host/a.git", "fetch https://***@host/a.git"),
            ("https://token@host/a@b", "https://***@host/a@b"),
            ("curl 'https://host/x?sig=abc&b=1' -s", "curl 'https://host/x?***' -s"),
            ("curl -H 'X-Any: a b' x", "curl -H *** x"),
            ("http x 'Authorization: Bearer abc' y", "http x 'Authorization: ***' y"),
            ("PRIVATE-TOKEN: abc", "PRIVATE-TOKEN: ***"),
            (r#"{"api_key": "abc", "a": 1}"#, r#"{"api_key": ***, "a": 1}"#),
            ("curl -u me:abc x", "curl -u me:*** x"),
            (
                "DB=\"a b\" make --api-key abc -Psigning.password=abc",
                "DB=*** make --api-key *** -Psigning.password=***",
            ),
            (&token, "echo ***"),
        ] {
            assert_eq!(mask(text), expected);
        }
        for plain in ["git@host:a/b.git", "push -u origin main", "--format=%H --author=me", "fatal: invalid key: a"] {
            assert_eq!(mask(plain), plain);
        }
    }

    #[test]
    fn output_loses_its_tokens_and_nothing_else() {
        let key = |body: &str| format!("-----BEGIN {0} KEY-----{body}-----END {0} KEY-----", "RSA PRIVATE");
        let token = format!("\u{e9} ghp_{} x", "a1".repeat(18));
        for (text, expected) in [
            ("401 for https://me:hunter2@host/a", "401 for https://me:***@host/a"),
            ("> Authorization: Bearer abc.def-123 sent", "> Authorization: Bearer *** sent"),
            (&token, "\u{e9} *** x"),
            (&format!("\x1b[31mghp_{}\x1b[0m", "a1".repeat(18)), "\x1b[31m***\x1b[0m"),
            (
                "redis://:hunter2@host {'Authorization': 'Bearer abcdefgh1'}",
                "redis://:***@host {'Authorization': 'Bearer ***'}",
            ),
            (&key("\nMIIE\nvQIB\n"), &key("***")),
            ("expected token=4 at http://host:80/a?b=c", "expected token=4 at http://host:80/a?b=c"),
        ] {
            assert_eq!(mask_output(text.as_bytes()), expected.as_bytes());
        }
    }

    #[test]
    fn an_argument_is_masked_by_its_own_name_or_the_option_before_it() {
        let args =
            ["-c", "http.extraHeader=X: a b", "--header", "X: a", "-u", "me:a", "--token=a b", "src/token.rs", "x"];
        let expected =
            ["-c", "http.extraHeader=***", "--header", "***", "-u", "***", "--token=***", "src/token.rs", "x"];
        assert_eq!(mask_args(args), expected);
    }
}
