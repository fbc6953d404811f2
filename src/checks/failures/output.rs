//! Passing a log by every runner's reader.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::text;

use super::tally::{CUT_SHORT, NOT_A_TEST, Runner, Tally, number};
use super::{command, go, javascript, jvm, python, ruby, rust, swift};

/// A longer line is read in pieces.
const LINE_BYTES: u64 = 1 << 16;
const MAX_LOG_MIB: u64 = 16;
const MAX_CAUSES: usize = 200;

#[derive(Default)]
pub struct Printed {
    pub all: Tally,
    /// How many tests failed, by the higher of each runner's count and its names.
    pub most_failures: usize,
    /// How a runner's count differs from the names that it printed.
    pub unnamed: Option<String>,
    pub causes: BTreeSet<String>,
}

pub fn read(command: &str, log: &Path) -> Result<Printed> {
    let runners: [Box<dyn Runner>; _] = [
        Box::new(python::Pytest::default()),
        Box::new(python::Unittest),
        Box::new(jvm::Gradle::of(command)),
        Box::new(jvm::Maven::of(command)),
        Box::new(rust::Cargo::default()),
        Box::new(rust::Nextest::default()),
        Box::new(go::Go::default()),
        Box::new(javascript::Jest::default()),
        Box::new(javascript::Vitest::default()),
        Box::new(javascript::Mocha::default()),
        Box::new(javascript::NodeTap::default()),
        Box::new(javascript::NodeSpec::default()),
        Box::new(swift::XcTest::default()),
        Box::new(swift::SwiftTesting::default()),
        Box::new(ruby::Rspec),
        Box::new(OtherTools::default()),
    ];
    let mut runners = runners.map(|runner| (runner, Tally::default()));
    let (mut file, mut bytes) = (BufReader::new(fs_err::File::open(log)?), Vec::new());
    let mut printed = Printed::default();
    if file.get_ref().metadata()?.len() > MAX_LOG_MIB << 20 {
        printed.all.gap = Some(format!("its output is longer than {MAX_LOG_MIB} MiB"));
        return Ok(printed);
    }
    while file.by_ref().take(LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
        let raw = String::from_utf8_lossy(&bytes);
        let plain = regex!(r"\x1b\[[0-9;?]*[A-Za-z]").replace_all(&raw, "");
        for line in plain.trim_end().split('\r') {
            runners.iter_mut().for_each(|(runner, tally)| runner.read(line, tally));
            printed.all.skipped = printed.all.skipped.saturating_add(skipped_in(line));
        }
        let causes =
            regex!(r"[A-Za-z]+(?:Error|Exception)\b|(?i:no such file|connection refused)|ENOENT").find_iter(&plain);
        printed.causes.extend(causes.take(MAX_CAUSES - printed.causes.len()).map(|cause| cause.as_str().into()));
        bytes.clear();
    }
    for (_, tally) in runners {
        let (counted, named) = (tally.counted, tally.named.len());
        if counted != named {
            let why = format!("its runner counts {} and names {named}", text::count(counted, "failed test"));
            printed.unnamed.get_or_insert(why);
        }
        printed.most_failures += counted.max(named);
        printed.all.named.extend(tally.named);
        printed.all.executed.extend(tally.executed);
        printed.all.gap = printed.all.gap.or(tally.gap);
        printed.all.stopped_early |= tally.stopped_early;
    }
    Ok(printed)
}

/// The number of skipped tests, if `line` is the summary of a runner.
fn skipped_in(line: &str) -> usize {
    let summary = regex!(concat!(
        r"^(?:=* ?\d+ |Tests:|test result:| +Tests | +Summary )(?:.*\b)??(\d+) (?:skipped|ignored|pending)\b",
        r"|^(?:=* ?| +)(\d+) (?:skipped|pending)\b|^(?:OK|FAILED) \(.*skipped=(\d+)|Tests run: .*Skipped: (\d+)$|^[#ℹ] skipped (\d+)$",
    ));
    let count = summary.captures(line).and_then(|found| found.iter().skip(1).flatten().next());
    count.map_or(0, |count| number(count.as_str()))
}

/// Compilers, linters, coverage limits and script runners, which stand beside the tests in one command.
#[derive(Default)]
struct OtherTools {
    is_after_script_name: bool,
}

impl Runner for OtherTools {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        let failed = regex!(concat!(
            r"^error(\[E\d+\]|: could not compile)|^e: |COMPILATION ERROR",
            r"|\berror TS\d+:|^\S+:\d+:\d+: (fatal )?error: ",
            r"|^Found [1-9]\d* errors?|^✖ \d+ problems? \([1-9]|^[Ww]ould reformat|Code style issues found",
            r"|^\S+\.py:\d+:\d+: [A-Z]+\d+|^\d+ files? inspected, [1-9]|^Diff in \S+|: command not found$",
            r"|^FAIL Required test coverage|[Cc]overage.* (not met|does not meet)|^Coverage failure",
        ));
        if failed.is_match(line) {
            tally.doubt(NOT_A_TEST, line);
        } else if regex!(r"Segmentation fault|\(core dumped\)|^Fatal Python error|^FATAL ERROR: |\bKilled$")
            .is_match(line)
        {
            tally.doubt(CUT_SHORT, line);
        }
        tally.stopped_early |= line.starts_with("make") && line.contains(": *** ");
        // npm and pnpm print a script after its name, and Yarn and Bun print it after a dollar sign.
        let script = line.strip_prefix("> ").filter(|_| self.is_after_script_name).or(line.strip_prefix("$ "));
        if let Some(script) = script {
            tally.gap = tally.gap.take().or_else(|| command::line_gap(script));
            tally.stopped_early |= command::has_later_steps(script);
        }
        self.is_after_script_name = script.is_none() && regex!(r"^> (\S+@\S* )?[\w:.-]+( \S*/.*)?$").is_match(line);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn skipped_tests_are_counted_in_summaries_alone() {
        for line in [
            "=== 85 passed, 12 skipped in 0.36s ===",
            "12 skipped in 0.01s",
            "OK (skipped=12)",
            "Tests:       12 skipped, 2 passed, 14 total",
            "      Tests  2 passed | 12 skipped (14)",
            "test result: ok. 1 passed; 0 failed; 12 ignored; 0 measured",
            "[WARNING] Tests run: 14, Failures: 0, Errors: 0, Skipped: 12",
            "  12 pending",
            "# skipped 12",
        ] {
            assert_eq!(super::skipped_in(line), 12, "{line}");
        }
        assert_eq!(super::skipped_in("the importer says: 12 skipped rows"), 0);
    }
}
