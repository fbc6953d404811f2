//! The output of XCTest and Swift Testing, which count failed assertions rather than failed tests.

use super::tally::{CUT_SHORT, Runner, Tally, sum_of};

#[derive(Default)]
pub struct XcTest {
    /// The failures since the last summary.
    failed: usize,
}

impl Runner for XcTest {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(found) = regex!(r"^Test [Cc]ase '(?:-\[)?(.+?)\]?' (passed|failed)\b").captures(line) {
            tally.count("XCTest", 0, 1);
            if &found[2] == "failed" {
                tally.named.push(found[1].replace(' ', "."));
                self.failed += 1;
            }
        } else if regex!(r"^\s*Executed \d+ tests?, with |^\*\* TEST (EXECUTE )?FAILED").is_match(line) {
            tally.counted += std::mem::take(&mut self.failed);
        } else if regex!(r"Fatal error: |unexpected signal|^Restarting after unexpected exit").is_match(line) {
            tally.doubt(CUT_SHORT, line);
        }
    }
}

#[derive(Default)]
pub struct SwiftTesting {
    /// The issues of the tests that were named since the last summary.
    issues: usize,
}

impl Runner for SwiftTesting {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        let ending = regex!(r"^\S+ +Test (.+?)(?: with \d+ test cases?)? (passed|failed) after [\d.]+ seconds(.*)");
        let Some(found) = line.contains(" seconds").then(|| ending.captures(line)).flatten() else { return };
        let (_, [name, result, rest]) = found.extract();
        let issues = if result == "failed" { sum_of(rest, &["issue", "issues"]) } else { 0 };
        if name.starts_with("run with ") {
            if issues != std::mem::take(&mut self.issues) {
                tally.doubt("some issues belong to no test that is named", line);
            }
            tally.count("Swift Testing", tally.named.len() - tally.counted, sum_of(name, &["test", "tests"]));
        } else if result == "failed" {
            tally.named.push(name.trim_matches('"').into());
            self.issues += issues;
        }
    }
}
