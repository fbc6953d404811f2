//! The output of Gradle, and of Maven with Surefire.

use super::tally::{CUT_SHORT, NOT_A_TEST, Runner, Tally, number, scoped, sum_of};

#[derive(Default)]
pub struct Gradle {
    continues: bool,
    task: String,
    /// The test tasks that have counted their failures, and are not yet among what went wrong.
    summaries: usize,
    awaited: Awaited,
}

#[derive(Default)]
enum Awaited {
    #[default]
    Nothing,
    FailedTask,
    Cause,
}

impl Gradle {
    pub fn of(command: &str) -> Self {
        Self { continues: command.contains("--continue"), ..Self::default() }
    }
}

impl Runner for Gradle {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        match std::mem::take(&mut self.awaited) {
            Awaited::FailedTask if line.starts_with("Execution failed for task") => self.awaited = Awaited::Cause,
            Awaited::Cause if line.starts_with("> There were failing tests") && self.summaries > 0 => {
                self.summaries -= 1;
                tally.stopped_early |= !self.continues;
            }
            Awaited::FailedTask | Awaited::Cause => tally.doubt(NOT_A_TEST, line),
            Awaited::Nothing if line == "* What went wrong:" => self.awaited = Awaited::FailedTask,
            Awaited::Nothing => {
                if let Some(task) = line.strip_prefix("> Task ") {
                    self.task = task.split(' ').next().unwrap_or_default().into();
                } else if let Some(name) = line.strip_suffix(" FAILED").filter(|name| name.contains(" > ")) {
                    tally.named.push(scoped(name, &self.task));
                } else if let Some(found) = regex!(r"^(\d+) tests? completed, \d+ failed").captures(line) {
                    let executed = number(&found[1]).saturating_sub(sum_of(line, &["skipped"]));
                    tally.count(&format!("Gradle {}", self.task), sum_of(line, &["failed"]), executed);
                    self.summaries += 1;
                }
            }
        }
    }
}

pub struct Maven {
    goes_past_tests: bool,
}

impl Maven {
    pub fn of(command: &str) -> Self {
        Self { goes_past_tests: regex!(r"\s(package|verify|install|deploy)\b").is_match(command) }
    }
}

impl Runner for Maven {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        let summary = regex!(
            r"^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$"
        );
        let failure = regex!(r"^(?:\[ERROR\] )?(.+?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$");
        if let Some(found) = summary.captures(line) {
            let [run, failures, errors, skipped] = found.extract().1.map(number);
            tally.count("Maven", failures + errors, run.saturating_sub(skipped));
        } else if line.ends_with('!')
            && !line.contains("Tests run: ")
            && let Some(found) = failure.captures(line)
        {
            tally.named.push(found[1].into());
        } else if regex!(r"forked VM terminated|There was a timeout|error in the forked process").is_match(line) {
            tally.doubt(CUT_SHORT, line);
        } else if let Some(goal) = line.strip_prefix("[ERROR] Failed to execute goal ") {
            if !goal.contains(":maven-surefire-plugin:") && !goal.contains(":maven-failsafe-plugin:") {
                tally.doubt(NOT_A_TEST, line);
            }
            tally.stopped_early |= self.goes_past_tests;
        } else if line.starts_with("[INFO] ") && line.ends_with(" SKIPPED") {
            tally.stopped_early = true;
        }
    }
}
