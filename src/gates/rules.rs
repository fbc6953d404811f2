//! Added lines break none of the pack's checks.

use anyhow::Result;
use gatewalk_sys::text;

use super::{Definition, Diff, Refusal};
use crate::config::Gate;
use crate::rules::checks::{self, Violation};

pub(super) const GATE: Definition = Definition { on_diff: Some(on_diff), ..Definition::of(Gate::Rules) };

const SHOWN: usize = 20;

fn on_diff(diff: &Diff) -> Result<Option<Refusal>> {
    Ok(added(&checks::run(diff.pack, diff.text)?))
}

fn added(violations: &[Violation]) -> Option<Refusal> {
    if violations.is_empty() {
        return None;
    }
    let mut why = format!("the added lines break the team's rules in {}.", text::count(violations.len(), "place"));
    why.extend(violations.iter().take(SHOWN).map(|violation| format!("\n{violation}")));
    Some(Refusal::new(
        Gate::Rules,
        why,
        format!(
            "Fix those lines, then run `gatewalk next`. {}",
            super::ask_for_waiver("If a rule does not fit", Gate::Rules)
        ),
    ))
}
