//! What one test runner has said so far.

use std::collections::BTreeMap;

use gatewalk_sys::text;

/// Reads one runner's lines. It is given every line of a log, those of other runners too.
pub trait Runner {
    fn read(&mut self, line: &str, tally: &mut Tally);
}

#[derive(Default)]
pub struct Tally {
    pub named: Vec<String>,
    /// The runner's own count of failed tests, which it prints only if it gets to its end.
    pub counted: usize,
    pub executed: BTreeMap<String, usize>,
    pub skipped: usize,
    pub gap: Option<String>,
    pub stopped_early: bool,
}

impl Tally {
    /// Takes in a summary. `scope` tells it from those of other runners and tasks.
    pub fn count(&mut self, scope: &str, failed: usize, executed: usize) {
        self.counted = self.counted.saturating_add(failed);
        let sum = self.executed.entry(scope.into()).or_default();
        *sum = sum.saturating_add(executed);
    }

    /// Notes that `line` shows a failure that the names do not cover. The first such reason is kept.
    pub fn doubt(&mut self, why: &str, line: &str) {
        self.gap.get_or_insert_with(|| format!("{why} ({})", text::code(&text::clip(&text::one_line(line), 160))));
    }
}

pub const NOT_A_TEST: &str = "something other than a test failed";
pub const NOT_LOADED: &str = "some tests could not be built or loaded";
pub const CUT_SHORT: &str = "the runner stopped before it had run every test";

/// The sum of the numbers that stand before any of `words`, as in `2 failed, 1 error`.
pub fn sum_of(summary: &str, words: &[&str]) -> usize {
    let pairs = regex!(r"(\d+) ([a-z]+)").captures_iter(summary);
    pairs.filter(|pair| words.contains(&&pair[2])).map(|pair| number(&pair[1])).sum()
}

pub fn number(digits: &str) -> usize {
    digits.parse::<u32>().unwrap_or(0) as usize
}

/// A test's name, with the package, target or file that tells it from its namesakes.
pub fn scoped(name: &str, scope: &str) -> String {
    if scope.is_empty() { name.into() } else { format!("{name} ({scope})") }
}
