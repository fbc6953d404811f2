//! No project file is written without a spec that passed, or an open quick lane.

use anyhow::Result;
use gatewalk_sys::text;

use super::{Definition, Diff, Owner, Refusal, not_yours};
use crate::config::{Config, Gate};
use crate::plans::spec_path;
use crate::work::change::Phase;
use crate::work::routing;
use crate::work::summary::Summary;

pub(super) const GATE: Definition = Definition {
    on_write: Some(|it| Ok(write(it.path, it.state, it.config))),
    on_diff: Some(on_diff),
    ..Definition::of(Gate::Spec)
};

const TO_A_CHANGE: &str = "Run `gatewalk new TITLE`, which keeps the edits, and write its spec. Or run `gatewalk pause WHY` \
    and ask the person, who can lift the limits with `/gw-quick JOB`.";

fn write(path: &str, state: &Summary, config: &Config) -> Option<Refusal> {
    let (why, step) = match (state.phase(), &state.worktree.lane) {
        (_, Some(lane)) if !lane.unlimited && routing::is_sensitive_path(path, &config.review) => {
            ("is sensitive code, which the quick lane does not cover", TO_A_CHANGE.into())
        }
        (Phase::Idle | Phase::Done, _) if !state.worktree.parked_on.is_empty() => {
            ("cannot be written, because no change is open on this branch", state.next_step())
        }
        (Phase::Idle | Phase::Done, _) => (
            "cannot be written, because no change is open",
            "Run `gatewalk new TITLE` (`--bug` for a bug) or, for a fix of a few lines, `gatewalk quick WHY`.".into(),
        ),
        (Phase::Brainstorm, _) => ("cannot be written until the spec has passed", state.next_step()),
        _ => return None,
    };
    Some(Refusal::new(Gate::Spec, format!("`{path}` {why}."), step))
}

/// Files that changed while none could be written. `change` is the one whose spec is still open.
pub fn changed(paths: &[String], change: Option<&str>) -> Refusal {
    let undo = format!("`gatewalk restore {}`", text::arguments(paths));
    let (why, step) = match change {
        Some(name) => {
            ("before the spec had passed", format!("Undo that with {undo}, then finish {}.", spec_path(name)))
        }
        None => (
            "with no change open",
            format!(
                "If the edits are wanted, run `gatewalk quick WHY` or `gatewalk new TITLE`, which keep them; if not, {undo}."
            ),
        ),
    };
    Refusal::new(
        Gate::Spec,
        format!("{} changed {why}.", text::short_list(paths)),
        format!("{step} {}", not_yours(Gate::Spec)),
    )
}

/// The work of a quick lane has to stay small and harmless.
fn on_diff(diff: &Diff) -> Result<Option<Refusal>> {
    let Owner::Lane { lines: Some(lines) } = diff.owner else { return Ok(None) };
    Ok(lane(diff.paths, lines, diff.text, diff.config))
}

fn lane(paths: &[String], lines: usize, diff: &str, config: &Config) -> Option<Refusal> {
    let limits = &config.quick;
    let why = routing::sensitivity(paths, diff, &config.review).or_else(|| {
        let (files, most) = (text::count(paths.len(), "file"), text::count(limits.max_files, "file"));
        (paths.len() > limits.max_files || lines > limits.max_lines).then(|| {
            format!(
                "it changes {} in {files}, and the limit is {} in {most}",
                text::count(lines, "line"),
                limits.max_lines
            )
        })
    })?;
    Some(Refusal::new(Gate::Spec, format!("this is more than a quick fix: {why}."), TO_A_CHANGE))
}
