//! The commands in another tool's plan that can serve as checks.

use std::sync::LazyLock;

use regex::Regex;

use super::boxes::{check_box, regex};
use crate::plans::markdown::{self, Line, Region};

/// The commands of a `Validation Commands` section, each with its line.
pub fn listed(section: &[Line]) -> Vec<(usize, String)> {
    let mut commands = Vec::new();
    for run in section.chunk_by(|a, b| a.region == Region::Code && b.region == Region::Code) {
        let found = match run[0].region {
            // Lines that cannot be chained keep their line breaks, and are refused for them.
            Region::Code => Some(chained(run.iter()).unwrap_or_else(|| markdown::join(run))),
            _ => run[0].item().map(|item| markdown::code_spans(item).first().map_or(item, |(_, code)| code).into()),
        };
        commands.extend(found.map(|command| (run[0].number, command)));
    }
    commands
}

/// The commands whose last `Expected:` says that they pass. No other expectation tells their exit code.
pub fn passes(body: &[&Line]) -> Vec<String> {
    // Plans name the author's own checkout, which is not the tree to be checked.
    static CD_OUTSIDE: LazyLock<Regex> = LazyLock::new(|| regex(r#"\bcd\s+["']?([/~]|\$\{?HOME|\w:)"#));
    let mut passing: Vec<String> = Vec::new();
    let (mut pending, mut in_shell) = (None::<String>, false);
    for run in body.chunk_by(|a, b| a.region == Region::Code && b.region == Region::Code) {
        let line = run[0];
        match line.region {
            Region::Fence => {
                in_shell = ["", "bash", "sh", "shell", "zsh"].contains(&line.text.trim().trim_matches(['`', '~']));
            }
            Region::Code => pending = chained(run.iter().copied()).filter(|_| in_shell),
            Region::Prose if line.is_blank() => {}
            Region::Prose => {
                let (before, expected) = match markdown::find_label(&line.text, "expected") {
                    Some(value) => (line.text.rsplit_once(value).map_or("", |(before, _)| before), Some(value)),
                    None => (&*line.text, None),
                };
                if let Some(value) = markdown::find_label(before, "run") {
                    let spans = markdown::code_spans(value);
                    pending =
                        spans.first().filter(|(lead, _)| lead.is_empty() && spans.len() == 1).map(|span| span.1.into());
                } else if line.field("expected").is_none() || check_box(line).is_some() {
                    pending = None;
                }
                if let Some((expected, command)) = expected.and_then(|expected| Some((expected, pending.take()?))) {
                    passing.retain(|earlier| *earlier != command);
                    passing.extend((says_pass(expected) && !CD_OUTSIDE.is_match(&command)).then_some(command));
                }
            }
        }
    }
    passing
}

fn says_pass(expected: &str) -> bool {
    static PASS: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)\b(pass(es|ed|ing)?|succe(ss|eds?|ssful(ly)?)|green|exits? (code |status |with )?0|no errors)\b")
    });
    static NONE_FAILED: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)\b(0|no|zero|without) (fail|error)\w*"));
    static FAIL: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)\b(fail\w*|errors?|red|not|non-?zero|except|exits? [1-9]|no (match|hit|result)\w*)\b|n't")
    });
    let outcome = expected.split(". ").next().unwrap_or(expected);
    let is_plain_pass = outcome.trim_start_matches(['*', '`']).starts_with("PASS");
    is_plain_pass || PASS.is_match(outcome) && !FAIL.is_match(&NONE_FAILED.replace_all(outcome, ""))
}

/// A block's lines as one command, if each is a whole command by itself.
fn chained<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Option<String> {
    static SPANS_LINES: LazyLock<Regex> =
        LazyLock::new(|| regex(r"<<|\s#|;|\|\||[|&({]$|^(for|if|while|until|case|function|do|then)\b"));
    let script = markdown::join(lines).replace("\\\n", " ");
    let commands: Vec<_> =
        script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let is_whole = |line: &&str| shlex::split(line).is_some() && !SPANS_LINES.is_match(line);
    (commands.len() == 1 || !commands.is_empty() && commands.iter().all(is_whole)).then(|| commands.join(" && "))
}
