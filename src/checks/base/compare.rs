//! What two red runs of one command say about the work between them.

use gatewalk_sys::text;

use crate::checks::failures::Failures;
use crate::work::check_run::Before;

/// A longer list is not kept in the logs.
const MAX_TESTS: usize = 500;
const MAX_NAME_BYTES: usize = 300;

/// Each run is its exit code and its failures.
pub fn red_runs((code, now): (i32, &Failures), (old_code, old): (i32, &Failures)) -> Before {
    let red_too = |why: String| Before::RedToo { why };
    if let Some(gap) = &old.gap {
        return red_too(if now.gap == old.gap { gap.clone() } else { format!("on the base, {gap}") });
    }
    if now.is_from_reports != old.is_from_reports && !old.tests.is_empty() {
        return red_too(now.gap.clone().unwrap_or("only one of the two runs wrote reports".into()));
    }
    let (new, same): (Vec<_>, Vec<_>) = now.tests.keys().partition(|name| now.tests.get(*name) > old.tests.get(*name));
    if !new.is_empty() {
        return Before::NewFailures { new: bounded(&new), old: bounded(&same) };
    }
    if let Some(gap) = &now.gap {
        return red_too(gap.clone());
    }
    let counts = old.executed.iter().filter_map(|(scope, then)| Some((now.executed.get(scope)?, then)));
    if let Some((count, then)) = counts.into_iter().find(|(count, then)| count < then) {
        return red_too(format!("it ran {}, where the base ran {then}", text::count(*count, "test")));
    }
    // Some runners exit with their number of failures, which falls when the work fixes one.
    if code != old_code && (now.tests == old.tests || code > old_code) {
        return red_too(format!("it exited with {code}, and on the base with {old_code}"));
    }
    // Callers search this list for the tests that a task has to fix, so it is never cut.
    if same.len() > MAX_TESTS {
        return red_too(format!("more than {MAX_TESTS} tests fail"));
    }
    Before::SameFailures { tests: bounded(&same), stopped_early: now.stopped_early }
}

fn bounded(names: &[&String]) -> Vec<String> {
    names.iter().take(MAX_TESTS).map(|name| text::clip(name, MAX_NAME_BYTES).into()).collect()
}
