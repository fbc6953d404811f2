//! The spec and the plan: reading them as models write them, and finding their faults.

mod citation;
pub mod heading;
pub mod lists;
pub mod markdown;
pub mod plan;
pub mod spec;
#[cfg(test)]
mod tests;
mod verify_line;

use std::path::Path;

use anyhow::Result;
pub use citation::Citation;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, hash};

use crate::rules::Pack;

/// What a document's paths are checked against.
pub struct Surroundings<'a> {
    pub root: &'a Path,
    pub pack: &'a Pack,
}

pub fn spec_path(change: &str) -> String {
    format!(".gatewalk/specs/{change}.md")
}

pub fn plan_path(change: &str) -> String {
    format!(".gatewalk/plans/{change}.md")
}

/// A change's spec and plan as they are on disk; a missing one is empty.
#[derive(Default)]
pub struct Documents {
    pub spec: String,
    pub plan: String,
}

impl Documents {
    pub fn read(project: &Project, change: &str) -> Result<Self> {
        let read = |path: String| fs::read_text(&project.path(&path)).map(Option::unwrap_or_default);
        Ok(Self { spec: read(spec_path(change))?, plan: read(plan_path(change))? })
    }

    /// What an approval is bound to. Ticked boxes, blank lines and trailing spaces do not count.
    pub fn digest(&self) -> String {
        let mut essence = String::with_capacity(self.spec.len() + self.plan.len());
        for text in [&self.spec, &self.plan] {
            for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
                essence.push_str(&markdown::unticked(line));
                essence.push('\n');
            }
            essence.push('\0');
        }
        hash::short(essence)
    }
}
