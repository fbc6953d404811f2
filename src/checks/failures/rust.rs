//! The output of `cargo test` and nextest.

use super::tally::{CUT_SHORT, Runner, Tally, scoped, sum_of};

#[derive(Default)]
pub struct Cargo {
    /// The latest list of failures. Its target is named only after it.
    listed: Vec<String>,
    is_in_list: bool,
    /// The count that closed that list.
    failed: usize,
}

impl Runner for Cargo {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(name) = line.strip_prefix("    ").filter(|_| self.is_in_list) {
            return self.listed.push(regex!(r" \(line \d+\)").replace(name, "").into());
        }
        self.is_in_list = line == "failures:";
        if self.is_in_list {
            self.listed.clear();
        } else if line.starts_with("test result: ") {
            self.failed = sum_of(line, &["failed"]);
            tally.count("Cargo", 0, sum_of(line, &["passed", "failed"]));
        } else if let Some(found) = regex!(r"^error: (?:doc)?test failed, to rerun pass [`'](.*)[`']").captures(line) {
            if self.failed == 0 {
                tally.doubt(CUT_SHORT, line);
            }
            tally.count("Cargo", std::mem::take(&mut self.failed), 0);
            tally.named.extend(self.listed.drain(..).map(|name| scoped(&name, &found[1])));
            tally.stopped_early = true;
        } else if regex!(r"^error: \d+ targets? failed").is_match(line) {
            // Only `--no-fail-fast` prints this.
            tally.stopped_early = false;
        }
    }
}

#[derive(Default)]
pub struct Nextest {
    /// Each failure is printed twice, and only the list after the summary leaves out those that passed on a retry.
    is_after_summary: bool,
}

impl Runner for Nextest {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        let failure =
            regex!(r"^ *(?:TRY \d+ )?(?:FAIL|TIMEOUT|TMT|ABORT|SIG[A-Z]+) \[[^\]]*\] (?:\([^)]*\) )?(\S+) +(.+)");
        if let Some(found) = regex!(r"^ *Summary \[[^\]]*\] \d+(/\d+)? tests? run: ").captures(line) {
            if found.get(1).is_some() {
                tally.doubt(CUT_SHORT, line);
            }
            let failed = sum_of(line, &["failed", "timed", "exec"]);
            tally.count("nextest", failed, failed + sum_of(line, &["passed"]));
            self.is_after_summary = true;
        } else if self.is_after_summary {
            tally.named.extend(failure.captures(line).map(|found| scoped(&found[2], &found[1])));
            self.is_after_summary = !line.trim_start().starts_with("Starting ");
        }
    }
}
