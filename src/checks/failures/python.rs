//! The output of pytest and unittest.

use super::tally::{CUT_SHORT, NOT_LOADED, Runner, Tally, number, sum_of};

#[derive(Default)]
pub struct Pytest {
    /// Elsewhere, a line that begins with `ERROR` is a test's own logging.
    is_in_summary: bool,
}

impl Runner for Pytest {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if line.starts_with('=') && line.contains(" short test summary info ") {
            self.is_in_summary = true;
        } else if regex!(r"^!{3,} .* !{3,}$|^INTERNALERROR>").is_match(line) {
            tally.doubt(if line.contains("collection") { NOT_LOADED } else { CUT_SHORT }, line.trim_matches('!'));
        } else if regex!(r"^(=+ )?\d+ [a-z ]+(, \d+ [a-z ]+)* in [\d.]+s").is_match(line) {
            let failed = sum_of(line, &["failed", "error", "errors"]);
            tally.count("pytest", failed, failed + sum_of(line, &["passed", "xfailed", "xpassed"]));
            self.is_in_summary = false;
        } else if (self.is_in_summary || regex!(r"^FAILED \S+\.py::").is_match(line))
            && let Some(found) = regex!(r"^(?:FAILED|ERROR) ([^\[]+?(?:\[.*?\])?)(?: - .*)?$").captures(line)
        {
            if !found[1].contains("::") {
                tally.doubt(NOT_LOADED, line);
            }
            tally.named.push(found[1].into());
        }
    }
}

pub struct Unittest;

impl Runner for Unittest {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(found) = regex!(r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(.*)").captures(line) {
            let (_, [method, place, subtest]) = found.extract();
            if place.starts_with("unittest.loader.") {
                tally.doubt(NOT_LOADED, line);
            }
            // Before Python 3.11 the place ends with the class.
            let class = place.strip_suffix(&format!(".{method}")).unwrap_or(place);
            tally.named.push(format!("{class}.{method}{subtest}"));
        } else if let Some(found) = regex!(r"^Ran (\d+) tests? in ").captures(line) {
            tally.count("unittest", 0, number(&found[1]));
        } else if line.starts_with("FAILED (") {
            let counts = regex!(r"(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)").captures_iter(line);
            tally.count("unittest", counts.map(|count| number(&count[1])).sum(), 0);
        }
    }
}
