//! The spec and the plan: reading them as models write them, and finding their faults.

mod citation;
pub mod heading;
pub mod lists;
pub mod markdown;
pub mod plan;
pub mod spec;
#[cfg(test)]
mod tests;
pub mod verify_line;
pub mod verifying;

use std::path::Path;

use anyhow::Result;
pub use citation::Citation;
use gatewalk_sys::error::Fault;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, hash};

use self::plan::Plan;
use self::spec::{Form, Spec};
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

/// A short change has one document, which is both its spec and its plan.
pub fn spec_file(change: &str, form: Form) -> String {
    if form.is_short() { plan_path(change) } else { spec_path(change) }
}

/// A change's spec and plan as they are on disk; a missing one is empty.
#[derive(Default)]
pub struct Documents {
    pub spec: String,
    pub plan: String,
}

impl Documents {
    pub fn read(project: &Project, change: &str, form: Form) -> Result<Self> {
        let read = |path: String| fs::read_text(&project.path(&path)).map(Option::unwrap_or_default);
        Ok(Self { spec: read(spec_file(change, form))?, plan: read(plan_path(change))? })
    }

    /// What can be read of both, and all of their faults.
    pub fn parse(&self, change: &str, form: Form, around: &Surroundings) -> (Spec, Plan, Vec<Fault>) {
        let (spec, mut faults) = spec::read(&self.spec, &spec_file(change, form), form, around);
        let (plan, plan_faults) = plan::read(&self.plan, &plan_path(change), around);
        faults.extend(plan_faults);
        (spec, plan, faults)
    }

    /// Both, without what is no edit: ticked boxes, blank lines and trailing spaces.
    fn essence(&self) -> [String; 2] {
        [&self.spec, &self.plan].map(|text| {
            let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
            lines.fold(String::with_capacity(text.len()), |essence, line| essence + &markdown::unticked(line) + "\n")
        })
    }

    /// The text that an edit is looked for in.
    pub fn text(&self) -> String {
        let [spec, plan] = self.essence();
        if spec == plan { spec } else { spec + &plan }
    }

    pub fn digest(&self) -> String {
        hash::short(self.essence().map(|text| text + "\0").concat())
    }
}
