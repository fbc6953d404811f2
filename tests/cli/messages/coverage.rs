//! Holds the snapshots to the source: each sentence that the workflow can say has to be in one of them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use walkdir::WalkDir;

use super::transcript::INDENT;

/// The files and folders that word the messages. Any other file that makes a `Refusal` is scanned too.
const SOURCES: &[&str] = &[
    "crates/jvm/src/api/evidence.rs",
    "src/cli/guard",
    "src/cli/work/agent.rs",
    "src/cli/work/mod.rs",
    "src/cli/work/next.rs",
    "src/cli/work/person.rs",
    "src/flow",
    "src/gates",
    "src/hook",
    "src/plans/citation.rs",
    "src/plans/markdown.rs",
    "src/plans/plan.rs",
    "src/plans/spec.rs",
    "src/plans/verify_line.rs",
    "src/ship/objections.rs",
    "src/work/brief.rs",
    "src/work/change/terms.rs",
    "src/work/check_run.rs",
    "src/work/routing.rs",
    "src/work/summary.rs",
];

const ON_A_TERMINAL: &str = "it is shown only on a terminal, and the tests have none";
const RECORDED: &str = "it goes into progress.md or the report, and is not said";
const ONLY_IN_A_RUN: &str = "only `gatewalk run` says it";
const IN_A_WORKTREE: &str = "it needs a second checkout, and `work::other_tools` asserts it";
const NEEDS_A_JVM: &str = "it needs a real render, and `views::real::compose` asserts it";
const WITH_A_TRACKER: &str = "it needs a tracker, and `forge::tickets` meets it";
const PARSED: &str = "it is text that is looked for, and is not said";

/// A file, the start of a sentence in it that needs no snapshot, and why. An empty start stands for the whole file.
const EXCEPTIONS: &[(&str, &str, &str)] = &[
    ("crates/jvm/src/api/evidence.rs", "{place} was not opened", RECORDED),
    ("crates/jvm/src/api/evidence.rs", "`{word}` is not a Maven", RECORDED),
    ("crates/jvm/src/api/evidence.rs", "`{word}` names no exact", RECORDED),
    (
        "crates/jvm/src/api/evidence.rs",
        "; needs @OptIn",
        "it needs a compiled Kotlin library, and the tests have no compiler",
    ),
    ("src/flow/evidence.rs", "its description is an address", RECORDED),
    (
        "src/flow/evidence.rs",
        "give the description's path",
        "it needs a description, and `models::workflow` asserts it",
    ),
    ("src/gates/tracker.rs", "", WITH_A_TRACKER),
    ("src/hook/ticket_grants.rs", ", for the named", WITH_A_TRACKER),
    ("src/hook/start.rs", " `gatewalk ticket`", WITH_A_TRACKER),
    ("src/flow/next/judging.rs", "The work is for", WITH_A_TRACKER),
    ("src/cli/work/person.rs", "The agent may write to", WITH_A_TRACKER),
    ("src/flow/evaluate/task.rs", "it only verifies", ONLY_IN_A_RUN),
    ("src/flow/evaluate/task.rs", "it leaves a finding", "it needs a campaign, and `campaigns::lint` asserts it"),
    ("src/cli/work/next.rs", "Waiting for", ON_A_TERMINAL),
    ("src/cli/work/person.rs", "Approve this plan", ON_A_TERMINAL),
    ("src/cli/work/person.rs", "the plan was not approved", ON_A_TERMINAL),
    ("src/cli/work/person.rs", "Let Gatewalk run them", ON_A_TERMINAL),
    ("src/cli/work/person.rs", "the commands were not accepted", ON_A_TERMINAL),
    ("src/flow/take_out.rs", "{place}: the edit of", ONLY_IN_A_RUN),
    ("src/flow/take_out.rs", "a folder with a file", ONLY_IN_A_RUN),
    ("src/flow/amend.rs", "undoing the latest fix", RECORDED),
    ("src/hook/worktree.rs", "", IN_A_WORKTREE),
    ("src/gates/verify.rs", "Finish it with", IN_A_WORKTREE),
    ("src/gates/verify.rs", "work is still open in this worktree", IN_A_WORKTREE),
    ("src/flow/calling.rs", "", ONLY_IN_A_RUN),
    ("src/flow/close.rs", "no check was run", RECORDED),
    ("src/flow/close.rs", "no review was required", RECORDED),
    (
        "src/flow/evaluate/weakening.rs",
        "the fix changes only tests",
        "only a campaign says it, and its tests hold that",
    ),
    (
        "src/flow/next/judging.rs",
        ", and that it is unverified, as no",
        "it needs a plan that an earlier release approved",
    ),
    ("src/plans/plan.rs", "Fix failing tests", PARSED),
    ("src/flow/evidence.rs", "no fetch of its page", RECORDED),
    ("src/flow/lane.rs", "edited in the quick lane", RECORDED),
    ("src/flow/mod.rs", "{name} is no longer", ONLY_IN_A_RUN),
    ("src/flow/mod.rs", "go back to its branch", ONLY_IN_A_RUN),
    ("src/flow/person.rs", "the person turned the gates off", RECORDED),
    ("src/flow/evaluate/picture.rs", "whether the {looker} opened", RECORDED),
    ("src/flow/evaluate/picture.rs", "{cause}, and pictures", RECORDED),
    ("src/flow/before.rs", "Drawing it as it was", NEEDS_A_JVM),
    ("src/flow/before.rs", "{configuration}", NEEDS_A_JVM),
    ("src/hook/stop.rs", "A turn ended unverified", RECORDED),
    ("src/plans/citation.rs", "conforms to", PARSED),
    ("src/plans/citation.rs", "shape per user", PARSED),
    ("src/plans/markdown.rs", "not yet known", PARSED),
    ("src/plans/plan.rs", "gatewalk tasks check", PARSED),
    ("src/work/change/terms.rs", "The spec may have changed", "it needs a plan that an earlier release approved"),
    ("src/work/check_run.rs", "exit {code}, no new", RECORDED),
];

#[test]
fn every_sentence_of_the_source_is_in_a_snapshot() {
    let messages = snapshot_messages();
    let mut missing = source_sentences();
    missing.retain(|(_, sentence)| !is_among(sentence, &messages));
    let mut faults = Vec::new();
    for (file, start, reason) in EXCEPTIONS {
        let before = missing.len();
        missing.retain(|(place, sentence)| !(place == file && sentence.starts_with(start)));
        if missing.len() == before {
            faults.push(format!("{file}: the exception for {start:?} ({reason}) is no longer needed"));
        }
    }
    faults.extend(missing.iter().map(|(file, sentence)| format!("{file}: no snapshot holds {sentence:?}")));
    assert!(faults.is_empty(), "Add the situation to a transcript, or edit EXCEPTIONS.\n{}", faults.join("\n"));
}

#[test]
fn a_new_sentence_is_missed_and_comments_tests_and_logs_are_not() {
    let source = r#"
/// A comment is "no message at all".
fn refuse(path: &str) -> Refusal {
    tracing::debug!("a log line is no message");
    let home = find('"', "two words").expect("a panic is no message");
    Refusal::new(Gate::Spec, format!("`{path}` cannot be written, because \
        no change is open.\nNext"), "Start a change on a full moon.")
}
const LAST: &str = "`{path}` cannot be written, because no change is open at night.";
#[cfg(test)]
mod tests { const SAID: &str = "a test is no message"; }
"#;
    let messages = ["Refused: `a.txt` cannot be written, because no change is open.\nNext: Start a change.".to_owned()];
    let mut missing = sentences(source);
    assert_eq!(missing.len(), 3, "{missing:?}");
    missing.retain(|sentence| !is_among(sentence, &messages));
    let new = ["Start a change on a full moon.", "`{path}` cannot be written, because no change is open at night."];
    assert_eq!(missing, new);
}

/// What Gatewalk said in each situation, without the lines that the transcript adds.
fn snapshot_messages() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/messages/snapshots");
    let said = |entry: &str| {
        let lines = entry.lines().filter_map(|line| line.strip_prefix(INDENT).or(line.is_empty().then_some("")));
        // Codex is shown as `$gw-commit` what the source spells `/gw-commit`.
        lines.collect::<Vec<_>>().join("\n").replace("`$gw-", "`/gw-")
    };
    files(&folder, "snap").flat_map(|(_, text)| text.split("\n## ").map(said).collect::<Vec<_>>()).collect()
}

/// Each sentence with its file.
fn source_sentences() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for source in SOURCES {
        assert!(root.join(source).exists(), "{source} has moved");
    }
    let mut found = Vec::new();
    for (path, text) in ["src", "crates"].into_iter().flat_map(|folder| files(&root.join(folder), "rs")) {
        let path = path.strip_prefix(root).unwrap();
        let is_source = SOURCES.iter().any(|source| path.starts_with(source)) || text.contains("Refusal::new");
        if is_source && !path.ends_with("tests.rs") {
            found.extend(sentences(&text).into_iter().map(|it| (path.display().to_string(), it)));
        }
    }
    found
}

fn files(folder: &Path, extension: &'static str) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(move |path| path.extension().is_some_and(|found| found == extension));
    paths.map(|path| (path.clone(), fs_err::read_to_string(path).unwrap()))
}

/// The string literals of three words or more, outside comments, attributes, logs, panics and the unit tests.
fn sentences(code: &str) -> Vec<String> {
    // A comment, a character and a raw string are matched too, since a quote in one opens no string.
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let lead = r"(?<unsaid>debug!\([^\x22]*|(?:unreachable!|\.expect|Problem::internal)\(\s*)?";
        Regex::new(&format!(
            r##"(?s)//[^\n]*|#\[[^\n]*|'\\?.'|\br#".*?"#|\br"[^"]*"|{lead}"(?<text>(?:[^"\\]|\\.)*)""##
        ))
        .unwrap()
    });
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\\n\s*|\\(.)").unwrap());
    let unescape = |escape: &Captures| escape.get(1).map_or("", |it| it.as_str()).replace('n', "\n");
    let code = code.split_once("#[cfg(test)]\nmod tests {").map_or(code, |(code, _)| code);
    let literals = TOKEN.captures_iter(code).filter(|token| token.name("unsaid").is_none());
    let texts =
        literals.filter_map(|token| Some(ESCAPE.replace_all(token.name("text")?.as_str(), unescape).into_owned()));
    let is_word = |word: &&str| word.contains(char::is_alphabetic);
    texts.filter(|text| fixed_parts(text).join(" ").split_whitespace().filter(is_word).count() >= 3).collect()
}

/// The text of a format string around its placeholders.
fn fixed_parts(sentence: &str) -> Vec<&str> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{[^{}]*\}").unwrap());
    PLACEHOLDER.split(sentence).map(str::trim).collect()
}

/// Whether one message holds all the fixed parts of `sentence`, in their order.
fn is_among(sentence: &str, messages: &[String]) -> bool {
    let parts = fixed_parts(sentence);
    messages
        .iter()
        .any(|message| parts.iter().try_fold(&**message, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}
