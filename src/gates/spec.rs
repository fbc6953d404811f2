//! No project file is written without a spec that passed, or a quick lane that the work fits into.

use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{glob, text};

use super::{Definition, Refusal, Write, not_yours};
use crate::config::{Config, Gate};
use crate::work::change::{Change, Phase};
use crate::work::routing;
use crate::work::weight::{self, Weight};
use crate::work::worktree::WorktreeState;

pub(super) const GATE: Definition = Definition { on_write: Some(|it| Ok(write(it))), ..Definition::of(Gate::Spec) };

const NO_PLAN: &str = "no plan is wanted";

/// Why work does not fit the quick lane.
pub enum Excess {
    Heavy(Weight),
    Sensitive(String),
    Parked { path: String, change: String },
}

impl Excess {
    /// A fix may add to the tests and the docs that a parked plan names too, as there is often only one such file.
    pub fn of_parked(path: &str, project: &Project, worktree: &WorktreeState, config: &Config) -> Option<Self> {
        if weight::is_test(path) || weight::is_weightless(path, &config.verify.skip) {
            return None;
        }
        // A change whose state was deleted can be neither resumed nor dropped, so it holds no file.
        let holds = |(name, files): &(&String, &Vec<String>)| {
            glob::covers_any(files, path) && project.path(STATE).join(name).exists()
        };
        let (change, _) = worktree.shelved.iter().find(holds)?;
        Some(Self::Parked { path: path.into(), change: change.clone() })
    }

    pub fn before_edit(&self, config: &Config) -> Refusal {
        let step = "Run `gatewalk new TITLE --short`, which takes one short document and one approval.";
        let leave = |_: &str| "Leave that file to the change.".into();
        self.refusal("this edit is not made, as it would be more than a quick fix", step, leave, config)
    }

    pub fn after_edit(&self, config: &Config) -> Refusal {
        let step =
            "Run `gatewalk new TITLE --short`, which keeps the edits, and takes one short document and one approval.";
        let undo = |path: &str| format!("Undo that with `gatewalk restore {}`.", text::arguments(&[path]));
        self.refusal("this is more than a quick fix", step, undo, config)
    }

    fn refusal(&self, lead: &str, to_a_change: &str, for_parked: fn(&str) -> String, config: &Config) -> Refusal {
        let limit = Weight { files: config.quick.max_files, lines: config.quick.max_lines };
        let (why, step, condition) = match self {
            Self::Heavy(weight) => {
                (format!("the turn's work weighs {weight}, and the limit is {limit}"), to_a_change.into(), NO_PLAN)
            }
            Self::Sensitive(why) => (why.clone(), to_a_change.into(), NO_PLAN),
            Self::Parked { path, change } => (
                format!("`{path}` belongs to the plan of the parked change {change}"),
                format!(
                    "{} Finish the fix with `gatewalk next`, and `gatewalk switch {change}` then resumes the change.",
                    for_parked(path)
                ),
                "the fix cannot wait",
            ),
        };
        let ask = format!("Or, if {condition}, run `gatewalk pause WHY` and ask the person for `/gw-quick JOB`.");
        Refusal::new(Gate::Spec, format!("{lead}: {why}."), format!("{step} {ask}"))
    }
}

/// Whether a file is only docs, and so may be written with nothing open, or beside a task's files.
pub fn is_plain_doc(path: &str, config: &Config) -> bool {
    weight::is_doc(path, &config.verify.skip) && !routing::is_sensitive_path(path, &config.review)
}

/// Whether a file holds only tests, and so may be written with nothing open, as when a bug is reproduced.
pub fn is_plain_test(path: &str, config: &Config) -> bool {
    weight::is_test(path) && !routing::is_sensitive_path(path, &config.review)
}

fn write(&Write { project, config, state, path, .. }: &Write) -> Option<Refusal> {
    if let Some(lane) = state.lane() {
        let sensitive = || routing::sensitive_path(path, &config.review).map(Excess::Sensitive);
        let excess = || Excess::of_parked(path, project, &state.worktree, config).or_else(sensitive);
        return (!lane.unlimited).then(excess).flatten().map(|excess| excess.before_edit(config));
    }
    let (why, step) = match state.phase() {
        // The end of the turn takes such edits for a quick fix.
        Phase::Idle | Phase::Done if is_plain_doc(path, config) || is_plain_test(path, config) => {
            return None;
        }
        Phase::Idle | Phase::Done if !state.worktree.parked_on.is_empty() => {
            ("cannot be changed, because no change is open on this branch", state.next_step())
        }
        Phase::Idle | Phase::Done => (
            "cannot be changed, because no change is open",
            "For a light job, run `gatewalk quick WHY` and write again. Otherwise run `gatewalk new TITLE`: \
             with `--short` for one or two plain tasks, or with `--bug` to seek a cause with temporary edits."
                .into(),
        ),
        Phase::Brainstorm if !state.is_probing() => ("cannot be changed until the spec has passed", state.next_step()),
        _ => return None,
    };
    Some(Refusal::new(Gate::Spec, format!("`{path}` {why}."), step))
}

/// `gatewalk quick` while a change is active.
pub fn lane_is_closed(change: &str) -> Refusal {
    let step = "If this is other work, park the change first: `gatewalk switch && gatewalk quick WHY`. \
                If it is part of the change, go on with `gatewalk next`.";
    Refusal::new(Gate::Spec, format!("the quick lane is closed while the change {change} is active."), step)
}

/// Files that changed while none could be written. `change` is the one whose spec is still open.
pub fn changed(paths: &[String], change: Option<&Change>) -> Refusal {
    let (listed, undo) = (text::short_list(paths), format!("`gatewalk restore {}`", text::arguments(paths)));
    let (why, step) = match change {
        Some(change) if change.is_probing() => {
            let step = format!(
                "If you know the cause, run `gatewalk quick WHY` for a light fix, or finish {} and run `gatewalk next`; \
                 either takes them out. So does {undo}. To leave them for the person, run `gatewalk pause WHY`.",
                change.spec_file()
            );
            return Refusal::new(Gate::Spec, format!("temporary edits are still in {listed}."), step);
        }
        Some(change) => {
            ("before the spec had passed", format!("Undo that with {undo}, then finish {}.", change.spec_file()))
        }
        None => (
            "with no change open",
            format!(
                "If the edits are wanted, run `gatewalk quick WHY` or `gatewalk new TITLE`, which keep them; if not, {undo}."
            ),
        ),
    };
    Refusal::new(Gate::Spec, format!("{listed} changed {why}."), format!("{step} {}", not_yours(Gate::Spec)))
}
