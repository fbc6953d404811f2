//! No project file is written before a person has approved this very plan.

use gatewalk_sys::text;

use super::{Definition, Refusal, not_yours};
use crate::config::Gate;
use crate::work::change::Phase;
use crate::work::summary::Summary;

pub(super) const GATE: Definition =
    Definition { on_write: Some(|it| Ok(write(it.path, it.state))), ..Definition::of(Gate::Plan) };

fn write(path: &str, state: &Summary) -> Option<Refusal> {
    let started = state.change.as_ref().is_some_and(|change| change.started);
    let (why, step) = match state.phase() {
        Phase::Plan => ("until there is a plan that the person has approved", state.next_step()),
        Phase::Approval => (
            if started {
                "because the plan has changed since the person approved it"
            } else {
                "until the person has approved the plan"
            },
            "Run `gatewalk next`, which shows what to put before the person. They approve it with `/gw-approve`."
                .into(),
        ),
        _ => return None,
    };
    Some(Refusal::new(Gate::Plan, format!("`{path}` cannot be changed {why}."), step))
}

/// Files that changed before the first approval.
pub fn changed(paths: &[String]) -> Refusal {
    let step = format!(
        "Undo that with `gatewalk restore {}`; the edits are saved as a patch. {}",
        text::arguments(paths),
        not_yours(Gate::Plan)
    );
    Refusal::new(Gate::Plan, format!("{} changed before the plan was approved.", text::short_list(paths)), step)
}
