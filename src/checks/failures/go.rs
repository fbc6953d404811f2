//! The output of `go test`, which counts nothing.

use super::tally::{CUT_SHORT, NOT_LOADED, Runner, Tally, scoped};

#[derive(Default)]
pub struct Go {
    /// The failures of the package that is named after them.
    listed: Vec<String>,
    /// Whether that package's tests printed their last line, which a panic or an exit prevents.
    has_ended: bool,
}

impl Runner for Go {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(found) = regex!(r"--- FAIL: (\S+) \(").captures(line) {
            self.listed.push(found[1].into());
            self.has_ended = false;
        } else if line == "FAIL" {
            self.has_ended = true;
        } else if let Some(package) = line.strip_prefix("FAIL\t").and_then(|rest| rest.split_whitespace().next()) {
            if line.ends_with(" failed]") {
                tally.doubt(NOT_LOADED, line);
            } else if self.listed.is_empty() || !self.has_ended {
                tally.doubt(CUT_SHORT, line);
            }
            tally.counted += self.listed.len();
            tally.named.extend(self.listed.drain(..).map(|name| scoped(&name, package)));
        }
    }
}
