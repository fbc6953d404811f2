//! The part of a failed check's output that is worth an agent's context.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::text;
use regex::Regex;

/// Of a longer log, this much of each end is searched.
const END_BYTES: u64 = 1 << 20;
const FAILED_TESTS: usize = 10;
const ERRORS: usize = 6;
const TAIL_LINES: usize = 12;
const LINE_BYTES: usize = 240;

/// A line that names a failed test: Gradle, Cargo, pytest, Go, Jest, TAP, Maven and XCTest.
const FAILED_TEST: &str = r"^\S.* > .* FAILED$|^test .* FAILED$|^FAILED |^\s*--- FAIL: |^FAIL |^\s*(●|✕) |^\s*not ok |<<< (FAILURE|ERROR)!|^Test Case .* failed";
/// A line that opens an error from a compiler, a linter or a build tool.
const ERROR: &str = r"^e: |^E   |^error[:\[]|: (fatal )?[Ee]rror\b|^\[ERROR\]|^\* What went wrong|panicked at|^\S+\.go:[0-9]+:|^[A-Za-z.]*(Error|Exception): ";

/// The start and the end of a log, as text.
pub fn output(log: &Path) -> Result<String> {
    let mut file = fs_err::File::open(log)?;
    let mut bytes = Vec::new();
    file.by_ref().take(END_BYTES).read_to_end(&mut bytes)?;
    let length = file.metadata()?.len();
    if length > 2 * END_BYTES {
        file.seek(SeekFrom::Start(length - END_BYTES))?;
        bytes.push(b'\n');
    }
    file.take(END_BYTES).read_to_end(&mut bytes)?;
    Ok(gatewalk_sys::fs::decode(&bytes))
}

/// The failing tests, the first errors and the last lines.
pub fn excerpt(log: &Path) -> Result<String> {
    pick(&output(log)?)
}

fn pick(output: &str) -> Result<String> {
    let output = Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]")?.replace_all(output, "");
    let lines: Vec<_> = output.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let tail = lines.len().saturating_sub(TAIL_LINES);
    let mut shown: BTreeSet<usize> = (tail..lines.len()).collect();
    for (pattern, limit, following) in [(FAILED_TEST, FAILED_TESTS, 1), (ERROR, ERRORS, 2)] {
        let pattern = Regex::new(pattern)?;
        let mut seen = BTreeSet::new();
        let found = (0..tail).filter(|&at| seen.insert(lines[at]) && pattern.is_match(lines[at]));
        shown.extend(found.take(limit).flat_map(|at| at..=at + following));
    }
    // `go test -v` prints the reason above the failed test's name.
    let reasons = shown.iter().filter(|at| **at > 0 && lines[**at].trim_start().starts_with("--- FAIL: "));
    shown.extend(Vec::from_iter(reasons.map(|at| at - 1).filter(|at| lines[*at].contains("_test.go:"))));
    let mut excerpt = String::new();
    let mut next = 0;
    for at in shown {
        excerpt += if at > next { "...\n" } else { "" };
        excerpt += &text::clip(lines[at], LINE_BYTES);
        excerpt.push('\n');
        next = at + 1;
    }
    Ok(excerpt)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_verbose_go_test_keeps_its_reason() {
        let passing = "=== RUN   TestOther\n--- PASS: TestOther (0.00s)\n".repeat(20);
        let output = format!("{passing}    null_test.go:223: invalid length\n--- FAIL: TestKey (0.00s)\n{passing}");
        assert!(super::pick(&output).unwrap().contains("null_test.go:223: invalid length\n--- FAIL: TestKey"));
    }

    #[test]
    fn failures_are_picked_out_of_the_noise() {
        let noise: String = (0..300).map(|n| format!("> Task :module{n}:compile UP-TO-DATE\n")).collect();
        let log = format!(
            "{noise}\x1b[31me: file:///Cart.kt:3:5 Unresolved reference 'upsert'.\x1b[0m\n{noise}\
             CartTest > keepsItems FAILED\n    java.lang.AssertionError at CartTest.kt:20\n{noise}BUILD FAILED in 4s\n"
        );
        let excerpt = super::pick(&log).unwrap();
        assert!(excerpt.contains("\ne: file:///Cart.kt:3:5 Unresolved reference 'upsert'.\n"), "{excerpt}");
        assert!(excerpt.contains("CartTest > keepsItems FAILED\n    java.lang.AssertionError"), "{excerpt}");
        assert!(excerpt.ends_with("BUILD FAILED in 4s\n"));
        assert_eq!(excerpt.lines().count(), 20);
    }
}
