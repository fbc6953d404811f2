//! Edits that make a check easier to pass, as far as a diff shows them.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod cases;
mod finding;

pub use finding::{Kind, Weakening};

/// What a patch does not say about the project.
pub struct Context<'a> {
    /// The command lines of the checks, which run in the project's root.
    pub commands: &'a [String],
    /// Gives a file as it was before the work. It starts a process, so it is called seldom.
    pub read_old: &'a dyn Fn(&str) -> Option<String>,
}

/// The weakenings in a patch of `git diff-tree -r -p -M`: at most one for each file and kind.
pub fn find(patch: &str, _context: &Context) -> Vec<Weakening> {
    cases::weakened_tests(patch)
}
