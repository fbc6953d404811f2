//! In an indexed project, symbols are looked up in the index.

use super::{Definition, Refusal};
use crate::config::Gate;

pub(super) const GATE: Definition =
    Definition { instead_of_waiver: Some(super::SET_MODE), ..Definition::of(Gate::Search) };

pub fn by_text(index_command: &str) -> Refusal {
    let why = "this searches the sources for a symbol as text, and the project has a current index of its symbols.";
    Refusal::new(
        Gate::Search,
        why,
        format!("Run `{index_command}`. A search of single files, resources or logs always passes."),
    )
}
