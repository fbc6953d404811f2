//! The one judge of "done": what stands in the way of a quick fix, a task or a change.
//!
//! It reads the state and the tree, and changes neither. [`close`](super::close) writes its answer down, `next` puts it
//! into words, and `run` answers it with agents. Each target is a list of stages, and the first stage that objects
//! gives the answer, so a new rule is a new stage or a new [gate](crate::gates).

mod change;
mod common;
mod lane;
mod picture;
mod policy;
mod reproduction;
mod task;
mod weakening;

use std::cell::OnceCell;
use std::rc::Rc;

use anyhow::Result;
pub use change::{findings_stand, gap, stored_gap};
use gatewalk_sys::error::Problem;
use gatewalk_weakening::Weakening;
pub use policy::Policy;

use super::Workspace;
use super::checking::{Checker, Due};
use crate::config::{Gate, Mode};
use crate::gates::Refusal;
use crate::work::baseline::{Baseline, Edits};
use crate::work::check_run::{Before, CheckRun, WithoutWork};
use crate::work::review::{Reason, ReviewRequest, Verdict};
use crate::work::trees::Tree;

/// What is being judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Lane,
    /// The current task.
    Task,
    /// The whole change, after its last task.
    Change,
}

impl Target {
    /// The work in hand. A quick lane lies over any change.
    pub fn current(work: &Workspace) -> Self {
        match work.store.open_change().and_then(|change| change.step()) {
            _ if work.store.worktree.lane.is_some() => Self::Lane,
            Some(_) => Self::Task,
            None => Self::Change,
        }
    }
}

/// What stands in the way.
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    /// The quick fix or the task has changed nothing, and no reason for that was given.
    Untouched,
    /// Gates that are enforced object.
    Refused(Vec<Refusal>),
    NeedsChecks(Due),
    /// A check never got as far as the code, so no edit can help.
    EnvironmentFault(Problem),
    Red(Vec<RedCheck>),
    /// `None` where only the second opinion is missing.
    NeedsReview(Option<ReviewRequest>),
    /// These verdicts ask for changes.
    Findings(Vec<Verdict>),
    Ready(Ready),
}

pub struct RedCheck {
    pub run: CheckRun,
    /// How it ended, with the telling part of its output.
    pub report: String,
    /// The folder of the module that it checks, if it is such a check.
    pub module: Option<String>,
}

impl RedCheck {
    /// Whether it failed before the work too, so that no edit within the plan may be able to help.
    pub fn was_red_before(&self) -> bool {
        matches!(self.run.before, Some(Before::RedToo { .. } | Before::Named { .. }))
    }
}

/// Proof that nothing stands in the way. Only the evaluator makes one, and nothing closes without it.
pub struct Ready {
    tree: Tree,
    files: Vec<String>,
    flags: Vec<String>,
    shares_review: bool,
}

impl Ready {
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// Whether the task is left to a later review.
    pub fn shares_review(&self) -> bool {
        self.shares_review
    }

    /// The tree that was judged, the files that the work changed, and what the person should look at in them.
    pub(super) fn into_parts(self) -> (Tree, Vec<String>, Vec<String>) {
        (self.tree, self.files, self.flags)
    }
}

/// Something that a waiver or a gate's mode let through.
pub enum Excuse {
    Refusal(Refusal),
    NoChecks,
    NoReview,
}

impl Excuse {
    pub fn gate(&self) -> Gate {
        match self {
            Self::Refusal(refusal) => refusal.gate,
            Self::NoChecks => Gate::Verify,
            Self::NoReview => Gate::Review,
        }
    }
}

/// What was established on the way to the answer.
#[derive(Default)]
pub struct Facts {
    pub excuses: Vec<Excuse>,
    /// The runs of the checks that were due, up to the first that failed.
    pub runs: Option<Vec<CheckRun>>,
    /// What was accepted because it cannot be observed.
    pub unconfirmed: Vec<String>,
    /// The pictures that show the work, in words.
    pub pictures: Vec<String>,
    /// Whether the whole change is past its final review.
    pub is_reviewed: bool,
    /// Whether it is so because it has no diff.
    pub is_empty: bool,
    shares_review: bool,
    /// What the stages have found for the person and the final reviewer to look at.
    flags: Vec<String>,
    /// How the work makes a check easier. These are flags too, and call for a review at once.
    pub weakenings: Vec<String>,
    /// The agent's reason, if this is the first time that it is used.
    pub reason: Option<Reason>,
    /// The tree without the fix on which the task's reproduction failed.
    pub reproduced: Option<(Tree, WithoutWork)>,
}

impl Facts {
    pub fn of(excuses: Vec<Excuse>) -> Self {
        Self { excuses, ..Self::default() }
    }

    fn all_flags(&self) -> Vec<String> {
        [&self.weakenings[..], &self.flags].concat()
    }

    pub fn has_old_failures(&self) -> bool {
        self.runs.iter().flatten().any(CheckRun::has_no_new_failure)
    }
}

pub struct Evaluation {
    pub target: Target,
    pub standing: Standing,
    pub facts: Facts,
}

/// Lives for one call of `next` or one attempt of a run, and is asked again after each check and review.
pub struct Evaluator {
    pub policy: Policy,
    pub checker: Checker,
    /// The agent's reason why the task needs no edit.
    pub unchanged: Option<String>,
    /// The diffs of the latest tree, since reading one and asking the gates about it is most of the cost.
    inspected: Vec<Rc<Inspection>>,
    module_checks: Option<(Tree, Vec<Due>)>,
}

/// One diff, and what the gates have against it whatever their modes.
struct Inspection {
    /// The target, whether the gates were asked, and the two ends of the diff.
    key: (Target, bool, Baseline, Tree),
    edits: Edits,
    patch: String,
    refusals: Vec<Refusal>,
    weakenings: OnceCell<Vec<Weakening>>,
}

/// One evaluation under way.
struct Pass<'a> {
    evaluator: &'a mut Evaluator,
    work: &'a Workspace,
    target: Target,
    facts: Facts,
}

/// One rule. `None` lets the work go on to the next.
type Stage = fn(&mut Pass) -> Result<Option<Standing>>;

impl Evaluator {
    pub fn new(policy: Policy) -> Self {
        Self { policy, checker: Checker::default(), unchanged: None, inspected: Vec::new(), module_checks: None }
    }

    pub fn evaluate(&mut self, work: &Workspace, target: Target) -> Result<Evaluation> {
        let stages = match target {
            Target::Lane => lane::STAGES,
            Target::Task => task::STAGES,
            Target::Change => change::STAGES,
        };
        let mut pass = Pass { evaluator: self, work, target, facts: Facts::default() };
        let objection = stages.iter().find_map(|stage| stage(&mut pass).transpose());
        let standing = objection.unwrap_or_else(|| pass.ready().map(Standing::Ready))?;
        tracing::debug!(?target, tree = %work.now.tree, standing = <&str>::from(&standing), "evaluated");
        Ok(Evaluation { target, standing, facts: pass.facts })
    }

    /// Only the checks that are due for `target`. The answer is `None` if they have passed.
    pub fn checks_alone(&mut self, work: &Workspace, target: Target) -> Result<(Option<Standing>, Facts)> {
        let mut pass = Pass { evaluator: self, work, target, facts: Facts::default() };
        Ok((common::run_checks(&mut pass)?, pass.facts))
    }
}

/// Parts `refusals` into those that are enforced, and those that a waiver or the gate's mode lets through.
pub fn by_mode(work: &Workspace, refusals: impl IntoIterator<Item = Refusal>) -> (Vec<Refusal>, Vec<Excuse>) {
    let (enforced, excused): (_, Vec<_>) = refusals
        .into_iter()
        .inspect(|refusal| refusal.log(work.mode(refusal.gate)))
        .partition(|refusal| work.mode(refusal.gate) == Mode::Enforce);
    (enforced, excused.into_iter().map(Excuse::Refusal).collect())
}
