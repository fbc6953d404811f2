//! The output of RSpec.

use super::tally::{NOT_LOADED, Runner, Tally, sum_of};

pub struct Rspec;

impl Runner for Rspec {
    fn read(&mut self, line: &str, tally: &mut Tally) {
        if let Some(found) = regex!(r"^rspec '?(?:\./)?(.+?)(?::\d+|\[[\d:]+\])'? # (.*)").captures(line) {
            tally.named.push(format!("{} > {}", &found[1], &found[2]));
        } else if regex!(r"^\d+ examples?, \d+ failures?").is_match(line) {
            if line.contains("outside of examples") {
                tally.doubt(NOT_LOADED, line);
            }
            let executed = sum_of(line, &["example", "examples"]).saturating_sub(sum_of(line, &["pending"]));
            tally.count("RSpec", sum_of(line, &["failure", "failures"]), executed);
        }
    }
}
