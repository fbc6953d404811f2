//! Added lines break none of the pack's checks.

use gatewalk_sys::text;

use super::Refusal;
use crate::config::Gate;
use crate::rules::checks::Violation;

const SHOWN: usize = 20;

pub fn added(violations: &[Violation]) -> Option<Refusal> {
    if violations.is_empty() {
        return None;
    }
    let mut why = format!("the added lines break the team's rules in {}.", text::count(violations.len(), "place"));
    why.extend(violations.iter().take(SHOWN).map(|violation| format!("\n{violation}")));
    Some(Refusal::new(Gate::Rules, why, "Fix those lines, then run `gatewalk next`."))
}
