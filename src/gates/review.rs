//! The verdict came from a reviewer of the required tier, on this tree.

use super::{Definition, Refusal};
use crate::config::{Gate, Tier};
use crate::work::change::Phase;
use crate::work::review::{MAX_ROUNDS, Review};
use crate::work::summary::Summary;
use crate::work::trees::Tree;

pub(super) const GATE: Definition =
    Definition { on_write: Some(|it| Ok(blocked(it.state))), ..Definition::of(Gate::Review) };

/// Why a verdict does not count. `started_on` is the tree that the reviewer began with, where that was seen.
pub fn discount(review: &Review, tier: Tier, started_on: Option<&Tree>, now: &Tree) -> Option<String> {
    let why = match review.request_for(now) {
        _ if started_on.is_some_and(|tree| tree != now) => "the files changed while it was reading".into(),
        None => "`gatewalk next` had asked for no review of this tree".into(),
        Some(request) if tier < request.tier => format!("this diff needs `{}`", request.tier.reviewer()),
        Some(_) => return None,
    };
    Some(format!("The verdict of `{}` does not count: {why}.", tier.reviewer()))
}

pub fn weakened(tier: Tier, asked: &str) -> Refusal {
    let why = format!(
        "`{}` cannot be started with `{asked}`, which is not known to be as strong as its own setting.",
        tier.reviewer()
    );
    Refusal::new(Gate::Review, why, "Start it again without choosing a model or an effort.")
}

/// `found` are the ways in which the work makes a check easier to pass.
pub fn unexplained(found: &[String]) -> Refusal {
    let step = "If that only gets the check to pass, undo it and fix the cause. If it is right, run \
                `gatewalk next --weakens WHY`; the work then gets a review, and the person sees the reason.";
    let why = format!("this makes a check easier to pass, and no reason is given: {}.", found.join("; "));
    Refusal::new(Gate::Review, why, step)
}

/// At the end of a turn.
pub fn unreviewed_fix() -> Refusal {
    let step =
        "Run `gatewalk next`, and do as it says. To hand over with a question instead, run `gatewalk pause WHY`.";
    Refusal::new(Gate::Review, "this fix makes a check easier to pass, and no reviewer has approved it.", step)
}

/// While a task is blocked, nothing is written and `next` goes no further.
pub fn blocked(state: &Summary) -> Option<Refusal> {
    let change = state.change.as_ref().filter(|_| state.phase() == Phase::Implement)?;
    let task = change.task.as_ref().filter(|task| task.blocked)?;
    if let Some(why) = &task.given_up {
        return Some(Refusal::new(
            Gate::Review,
            format!("a run gave up on task {}, because {why}.", task.id),
            state.next_step(),
        ));
    }
    let step = format!(
        "Stop, and show the person the open findings. They can type `/gw-waive review WHY`, have the plan changed, \
         or ask for more rounds, which `gatewalk switch {}` then starts.",
        change.name
    );
    Some(Refusal::new(
        Gate::Review,
        format!("the reviewer asked for changes {MAX_ROUNDS} times in task {}, so the person decides.", task.id),
        step,
    ))
}
