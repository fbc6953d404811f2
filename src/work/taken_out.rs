//! The record of what Gatewalk has taken out of the working tree.

use std::fmt;

use gatewalk_sys::text;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakenOut {
    pub paths: Vec<String>,
    /// The edit that was undone. Like `copies`, it is a path from the project's root.
    pub patch: Option<String>,
    /// A folder with the files that the patch would not bring back byte for byte, or with their modes.
    pub copies: Option<String>,
}

impl TakenOut {
    /// What brings it back, when it is run in the project's root.
    pub fn command(&self) -> String {
        let patch =
            self.patch.iter().map(|patch| format!("git apply --whitespace=nowarn {}", text::arguments(&[patch])));
        let copies =
            self.copies.iter().map(|folder| format!("cp -fpPR {} .", text::arguments(&[format!("{folder}/.")])));
        patch.chain(copies).join("; ")
    }
}

impl fmt::Display for TakenOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.patch.is_some() { "the edits to" } else { "the earlier content of" };
        write!(f, "{what} {}, which {} brings back", text::short_list(&self.paths), text::code(&self.command()))
    }
}
