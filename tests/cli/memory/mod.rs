//! `gatewalk memory`, and what the workflow does with it unasked.

mod entries;
mod noise;
mod providers;
mod quality;
mod recall;

use crate::common::{GATEWALK, Ran};
use crate::work::world::World;

const FOLDER: &str = ".gatewalk/memory";

impl World {
    fn memory(&self, args: &[&str], input: &str) -> Ran {
        Ran::fed(self.sandbox.command(GATEWALK).current_dir(&self.root).arg("memory").args(args), input)
    }

    /// Returns the entry's id.
    #[track_caller]
    fn remember(&self, kind: &str, title: &str, body: &str) -> String {
        let added = self.memory(&["add", "--json", "--kind", kind, "--title", title], body).exits(0).json();
        added["id"].as_str().unwrap().into()
    }

    /// The `key` of every entry that a command lists.
    #[track_caller]
    fn listed(&self, args: &[&str], input: &str, key: &str) -> Vec<String> {
        let found = self.memory(&[args, &["--json"]].concat(), input).exits(0).json();
        found.as_array().unwrap().iter().map(|note| note[key].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    fn titles(&self, query: &str) -> Vec<String> {
        self.listed(&["search", "-"], query, "title")
    }
}
