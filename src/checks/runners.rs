//! Reading a test runner's report for whether any test ran.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::any_of;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"\x1b\[[0-9;?]*[A-Za-z]"]));

static NONE_RAN: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^test result: \w+\. 0 passed; 0 failed",                           // Cargo
        r"^Summary \[.*\] 0 tests run",                                      // nextest
        r"^=* ?no tests ran in ",                                            // pytest
        r"^=* ?(\d+ (skipped|deselected|warnings?),? )+in [\d.]+s",          // pytest
        r"^=* ?[\d/]+ tests? collected\b.* in [\d.]+s",                      // pytest --collect-only
        r"^Ran 0 tests (in|across) ",                                        // unittest, Bun
        r"^(ok|\?)\s.*\[no test(s to run| files)\]",                         // Go
        r"^(> )?No test(s| files) found",                                    // Jest, Vitest, Gradle
        r"^Tests:?\s+(no tests|0 total|\d+ (skipped|todo))",                 // Jest, Vitest
        r"^[#ℹ] (tests|pass) 0$",                                            // node:test
        r"^0 (passing|examples,)",                                           // Mocha, RSpec
        r"^Executed 0 tests|Test run with 0 tests",                          // XCTest, Swift Testing
        r"^Starting 0 tests on |^OK \(0 tests\)|^\[\s+0 tests found\s+\]",   // Android, JUnit
        r"^No tests (executed|were found)!|^No test (is available|matches)", // PHPUnit, CTest, .NET
    ])
});

static SOME_RAN: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b[1-9]\d* (passed|failed|passing|failing|xfailed|xpassed|pass$|examples?,)",
        r"\b[1-9]\d* tests? (completed|successful|passed)",
        r"\b(Ran|Executed|Starting|Test run with) [1-9]\d* tests?\b",
        r"^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage: [^\[]*)?$|^--- (PASS|FAIL)",
        r"^[#ℹ] (pass|fail) [1-9]",
        r"^OK \([1-9]|\bPassed: +[1-9]|tests failed out of [1-9]",
    ])
});

static SUREFIRE: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"Tests run: (\d+), Failures: \d+(?:.*Skipped: (\d+))?"]));
static GRADLE_TEST: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"^(test|(test|jvm|desktop|js|wasm|ios|macos|linux|unit|integration|functional)\w*Test)$"])
});

/// Whether a test runner says that it ran no test, and none says that it ran one.
pub fn ran_no_tests(output: &str) -> bool {
    if output.is_empty() {
        return false;
    }
    let output = COLOUR.replace_all(output, "");
    let lines = || output.split(['\n', '\r']).map(str::trim);
    // A build that passes an empty test phase on its way to a package is still a build.
    let builds = lines().any(|line| {
        gradle_task(line).is_some_and(|(_, name, _)| name == "build")
            || line.contains("--- jar:")
            || line.contains("--- maven-jar-plugin:")
    });
    // In an Android module `test` only gathers the tasks of the variants.
    let android: HashSet<_> =
        lines().filter_map(gradle_task).filter(|(_, name, _)| name.ends_with("UnitTest")).map(|task| task.0).collect();
    let mut none_ran = false;
    for line in lines().filter(|line| !line.starts_with("Test Suites:") && !line.starts_with("Test Files")) {
        let ran = if let Some((module, name, outcome)) = gradle_task(line) {
            match outcome {
                _ if !GRADLE_TEST.is_match(name) || name == "test" && android.contains(module) => None,
                "" | "UP-TO-DATE" | "FROM-CACHE" => Some(true),
                "NO-SOURCE" | "SKIPPED" if !builds => Some(false),
                _ => None,
            }
        } else if let Some(counts) = SUREFIRE.captures(line) {
            Some(counts[1] != *counts.get(2).map_or("0", |skipped| skipped.as_str()))
        } else if SOME_RAN.is_match(line) {
            Some(true)
        } else {
            (NONE_RAN.is_match(line) || !builds && line.ends_with("] No tests to run.")).then_some(false)
        };
        match ran {
            Some(true) => return false,
            Some(false) => none_ran = true,
            None => {}
        }
    }
    none_ran
}

/// The module, name and outcome in `> Task :app:test NO-SOURCE`.
fn gradle_task(line: &str) -> Option<(&str, &str, &str)> {
    let task = line.strip_prefix("> Task ")?;
    let (path, outcome) = task.split_once(' ').unwrap_or((task, ""));
    let (module, name) = path.rsplit_once(':')?;
    Some((module, name, outcome))
}
