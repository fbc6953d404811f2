//! The output of Jest, Vitest, Mocha and node:test.

use std::collections::HashSet;

use itertools::Itertools;

use super::tally::{CUT_SHORT, NOT_A_TEST, NOT_LOADED, Runner, Tally, number, scoped, sum_of};

#[derive(Default)]
pub struct Jest {
    file: Option<String>,
    /// A test is printed once for each of its errors, and again at the end of a long run.
    seen: HashSet<String>,
}

impl Runner for Jest {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(found) = regex!(r"^ ?(FAIL|PASS) +(?:\./)?(.+?)(?: \([\d.]+ ?m?s.*\))?$").captures(line) {
            self.file = (&found[1] == "FAIL").then(|| found[2].into());
        } else if let Some((title, file)) = line.strip_prefix("  ● ").zip(self.file.as_ref()) {
            let name = format!("{file} › {title}");
            match title {
                "Console" => {}
                "Test suite failed to run" => tally.doubt(NOT_LOADED, &name),
                _ => tally.named.extend(self.seen.insert(name.clone()).then_some(name)),
            }
        } else if regex!(r"^Test Suites: .* of \d+ total").is_match(line) && !line.contains("skipped") {
            tally.doubt(CUT_SHORT, line);
        } else if line.starts_with("Tests: ") && line.ends_with(" total") {
            tally.count("Jest", sum_of(line, &["failed"]), sum_of(line, &["failed", "passed"]));
            *self = Self::default();
        }
    }
}

#[derive(Default)]
pub struct Vitest {
    /// A test is printed once for each of its errors.
    seen: HashSet<String>,
}

impl Runner for Vitest {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(name) = line.strip_prefix(" FAIL  ").filter(|name| name.contains(" > ")) {
            tally.named.extend(self.seen.insert(name.into()).then(|| name.into()));
        } else if line.starts_with('⎯') && line.contains(" Failed Suites ") {
            tally.doubt(NOT_LOADED, line.trim_matches('⎯'));
        } else if regex!(r"^ +Errors  \d+ errors?$").is_match(line) {
            tally.doubt(NOT_A_TEST, line);
        } else if let Some(found) = regex!(r"^ +(Tests|Test Files)  (\d.*) \((\d+)\)$").captures(line) {
            let (_, [unit, counts, total]) = found.extract();
            if sum_of(counts, &["failed", "passed", "skipped", "todo", "expected"]) < number(total) {
                tally.doubt(CUT_SHORT, line);
            }
            if unit == "Tests" {
                tally.count("Vitest", sum_of(counts, &["failed"]), sum_of(counts, &["failed", "passed"]));
                self.seen.clear();
            }
        }
    }
}

#[derive(Default)]
pub struct Mocha {
    /// The numbers of the failures that are yet to be listed.
    awaited: std::ops::Range<usize>,
    /// The suites of the failure that is being listed, one to a line.
    titles: Vec<String>,
}

impl Runner for Mocha {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(found) = regex!(r"^  (\d+) (passing \(.*\)|failing)$").captures(line) {
            let count = number(&found[1]);
            let failed = if &found[2] == "failing" { count } else { 0 };
            tally.count("Mocha", failed, count);
            *self = Self { awaited: 1..failed + 1, titles: Vec::new() };
        } else if !self.awaited.is_empty() {
            let first = line.strip_prefix(&format!("  {}) ", self.awaited.start));
            let Some(title) = first.or((!self.titles.is_empty()).then_some(line.trim())) else { return };
            self.titles.push(title.trim_end_matches(':').into());
            if title.ends_with(':') {
                let name = self.titles.drain(..).join(" > ");
                // A failed hook keeps the rest of its suite from running.
                if name.contains("\" hook") {
                    tally.doubt(CUT_SHORT, &name);
                }
                tally.named.push(name);
                self.awaited.start += 1;
            }
        }
    }
}

/// Reads the totals of node:test, which each reporter prints after its own `mark`.
fn node_totals(mark: &str, line: &str, tally: &mut Tally) {
    match line.strip_prefix(mark).and_then(|total| total.split_once(' ')).map(|(kind, count)| (kind, number(count))) {
        Some(("pass", count)) => tally.count("node:test", 0, count),
        Some(("fail", count)) => tally.count("node:test", count, count),
        Some(("cancelled", 1..)) => tally.doubt(CUT_SHORT, line),
        _ => {}
    }
}

/// A file that fails outside its tests is reported as a test with the file's name.
fn node_failure(title: &str, file: &str, tally: &mut Tally) {
    if regex!(r"^\S+\.[cm]?[jt]s$|^/").is_match(title) {
        tally.doubt(NOT_LOADED, title);
    }
    tally.named.push(scoped(title, file));
}

#[derive(Default)]
pub struct NodeTap {
    suites: Vec<String>,
    /// The failure whose details are being read, and its file.
    open: Option<(String, String)>,
    is_suite: bool,
}

impl Runner for NodeTap {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        node_totals("# ", line, tally);
        let text = line.trim_start();
        let depth = (line.len() - text.len()) / 4;
        if let Some(title) = text.strip_prefix("# Subtest: ") {
            self.suites.truncate(depth);
            self.suites.push(title.into());
        } else if let Some((_, title)) = text.strip_prefix("not ok ").and_then(|rest| rest.split_once(" - ")) {
            let path = self.suites.iter().take(depth).map(String::as_str).chain([title]).join(" > ");
            self.open = (!title.contains(" # TODO")).then_some((path, String::new()));
            self.is_suite = false;
        } else if let Some((title, file)) = &mut self.open {
            match text {
                "type: 'suite'" => self.is_suite = true,
                "failureType: 'subtestsFailed'" if self.is_suite => self.open = None,
                "..." => {
                    node_failure(title, file, tally);
                    self.open = None;
                }
                _ => file.extend(regex!(r"^location: '(.*):\d+:\d+'$").captures(text).map(|found| found[1].to_owned())),
            }
        }
    }
}

#[derive(Default)]
pub struct NodeSpec {
    /// The file that the closing list names before each failure.
    file: Option<String>,
}

impl Runner for NodeSpec {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        node_totals("ℹ ", line, tally);
        if let Some(file) = self.file.take()
            && let Some(found) = regex!(r"^✖ (.*) \([\d.]+ms\)$").captures(line)
        {
            node_failure(&found[1], &file, tally);
        }
        self.file = regex!(r"^test at (.*):\d+:\d+$").captures(line).map(|found| found[1].into());
    }
}
