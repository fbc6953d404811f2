//! One change, as its log tells it.

mod approval;
mod batch;
mod coverage;
mod event;
mod fold;
mod origin;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_sys::project::STATE;
use itertools::Itertools;
use jiff::Timestamp;
pub use origin::Origin;
use serde::{Deserialize, Serialize};
use strum::Display;

pub use self::batch::SharedReview;
use self::coverage::Coverage;
pub use self::coverage::TaskSpan;
pub use self::event::ChangeEvent;
pub use self::terms::Terms;
use super::attempts::{Attempts, Source, Spend};
use super::baseline::Baseline;
use super::review::{Reason, Review, Ruling, Verdict};
use super::share::Share;
use super::taken_out::TakenOut;
use super::trees::Tree;
use super::worktree::Waiver;
use crate::config::Gate;
use crate::plans;
use crate::plans::plan::{GOAL_CHECK, PARTLY, Plan, Task};
use crate::plans::spec::Form;
use crate::work::check_run::{CheckRun, WithoutWork};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Idle,
    Quick,
    Brainstorm,
    Plan,
    Approval,
    Implement,
    Review,
    Verify,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Brainstorm,
    Plan,
    Planned,
    Done,
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskState {
    Pending,
    Active,
    Review,
    Done,
    Blocked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FixCause {
    Review,
    Check,
    /// The check of one module, after the last task.
    Module,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Widening {
    pub paths: Vec<String>,
    pub why: String,
}

/// What happened in one task, or in the closing steps of the change.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub widenings: Vec<Widening>,
    /// Files that a check rewrote; they are outside `scope`.
    pub rewritten: BTreeSet<String>,
    pub checks: Option<(Tree, Vec<CheckRun>)>,
    /// The tree without the fix on which its reproduction failed.
    pub reproduced: Option<(Tree, WithoutWork)>,
    pub reason_for_weakening: Option<Reason>,
    pub review: Review,
    pub shared_review: Option<SharedReview>,
    pub waivers: Vec<Waiver>,
    pub overlooked: BTreeSet<(Gate, String)>,
    pub notes: Vec<String>,
    /// Whether a run has given up some of its lint findings.
    pub leaves_findings: bool,
    /// The tree that it closed on, and the files that it had changed.
    pub closed: Option<(Tree, Vec<String>)>,
    /// Which of the change's spans it closed with.
    pub span: Option<usize>,
}

impl Record {
    /// The paths that `gatewalk widen` added.
    pub fn widened(&self) -> impl Iterator<Item = String> {
        self.widenings.iter().flat_map(|widening| widening.paths.clone())
    }

    /// Whether `tree` was approved, or went without a review by the person's leave.
    fn settles_review(&self, tree: &Tree) -> bool {
        self.review.answer().is_some_and(|verdict| verdict.tree == *tree && verdict.ruling == Ruling::Approve)
            || self.waivers.iter().any(|waiver| waiver.gate == Gate::Review && waiver.reaches(tree))
            || self.overlooked.iter().any(|(gate, _)| *gate == Gate::Review)
    }
}

/// Why no work is done on a task for now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocked {
    /// Its reviewer asked for changes too often. The person had sent this many prompts by then.
    ByReviews { prompts: u64 },
    /// A run gave it up.
    ByRun,
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub task: Task,
    pub fix: Option<FixCause>,
    pub done: bool,
    pub blocked: Option<Blocked>,
    pub record: Record,
    pub attempts: Attempts,
}

impl Step {
    pub fn is_blocked(&self) -> bool {
        self.blocked.is_some()
    }

    /// Whether it was finished, and has been opened again.
    pub fn is_undone(&self) -> bool {
        !self.done && self.record.closed.is_some()
    }

    /// Whether closing it with no edit would say that a reviewer's findings do not hold.
    pub fn disputes_findings(&self) -> bool {
        self.fix == Some(FixCause::Review) || self.record.review.standing_findings().is_some()
    }

    /// The plan's text does not say that findings were given up, so this is applied whenever the task is taken from it.
    fn set_leaves_findings(&mut self, leaves: bool) {
        let (whole, partly) = (" -- ", format!(" {PARTLY} -- "));
        for command in self.task.verify.iter_mut().filter(|command| command.starts_with(GOAL_CHECK)) {
            match (leaves, command.contains(&partly)) {
                (true, false) => *command = command.replacen(whole, &partly, 1),
                (false, true) if self.record.leaves_findings => *command = command.replacen(&partly, whole, 1),
                _ => {}
            }
        }
        self.record.leaves_findings = leaves;
    }

    /// Whether its check was seen to fail, so that a green one proves it even if another task made the edit.
    pub fn was_red(&self) -> bool {
        self.fix == Some(FixCause::Module) || self.task.verify.iter().any(|command| command.starts_with(GOAL_CHECK))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub name: String,
    pub title: String,
    pub form: Form,
    pub origin: Origin,
    pub stage: Stage,
    /// Where the whole change is measured from.
    pub base: Baseline,
    /// Where the current task is measured from.
    pub task_base: Baseline,
    /// Where the tasks that wait for a shared review are measured from.
    batch_base: Option<Baseline>,
    /// The tree that must stay as it is until the first approval.
    pub held: Baseline,
    pub carried: Vec<String>,
    pub presented: Option<(String, Plan)>,
    pub approved: Option<String>,
    /// The terms that the person was last shown, and those that they last approved.
    pub shown: Option<Terms>,
    pub agreed: Option<Terms>,
    /// The lines of each edit of the documents that needed no approval.
    pub rewordings: Vec<String>,
    pub preamble: String,
    pub signatures: BTreeMap<String, Vec<String>>,
    pub steps: Vec<Step>,
    /// Which of `steps` is being worked on.
    current: Option<usize>,
    /// What belongs to no task: the time before approval, the final review and the final checks.
    pub whole: Record,
    coverage: Coverage,
    /// The tree that passed the final review.
    pub reviewed: Option<Tree>,
    pub second_opinion: Option<Verdict>,
    /// Whether a fix task has taken up the second opinion's findings.
    pub second_opinion_merged: bool,
    pub last_green: Option<(Timestamp, Tree, Vec<String>)>,
    pub decisions: Vec<String>,
    pub notes: Vec<String>,
    pub unconfirmed: BTreeSet<String>,
    pub pictures: Vec<String>,
    pub parked: Option<Tree>,
    pub source: Option<Source>,
    pub spent: Vec<Spend>,
    /// What the person should look at, such as a test that was disabled.
    pub flags: BTreeSet<String>,
    pub questions: Vec<String>,
    /// The findings of the `hygiene` gate that were let through.
    pub accepted: BTreeSet<String>,
    pub share: Option<Share>,
    /// The checks that a shard need not pass.
    pub excused: BTreeSet<String>,
    pub taken_out: Vec<TakenOut>,
    /// Whether `repair` has found some of its snapshots gone.
    pub has_lost_snapshots: bool,
}

impl Change {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A file in the change's own state folder, from the project's root.
    pub fn file(&self, name: &str) -> String {
        format!("{STATE}/{}/{name}", self.name)
    }

    pub fn spec_file(&self) -> String {
        plans::spec_file(&self.name, self.form)
    }

    /// Whether its tasks come from a list or a report, and need have nothing to do with each other.
    pub fn is_task_list(&self) -> bool {
        self.source.is_some() || self.form == Form::Campaign
    }

    /// Whether the cause of a bug is still being sought, so that edits are temporary.
    pub fn is_probing(&self) -> bool {
        self.form.is_bug() && self.stage == Stage::Brainstorm
    }

    /// Whether this is a bug for which no plan was shown yet, so that a light fix may take its place.
    pub fn can_step_down(&self) -> bool {
        self.form.is_bug() && matches!(self.stage, Stage::Brainstorm | Stage::Plan)
    }

    /// Whether a reviewer has said that the plan itself is wrong, and no later one has approved.
    pub fn is_plan_faulted(&self) -> bool {
        let standing = [self.record(), &self.whole].map(|record| record.review.standing_findings());
        self.reviewed.is_none() && standing.into_iter().flatten().any(|verdict| verdict.faults_plan)
    }

    /// The Minor findings of all its reviews.
    pub fn minor_findings(&self) -> Vec<String> {
        let of_reviews = self.records().flat_map(|record| record.review.minor_findings());
        of_reviews.chain(self.second_opinion.iter().flat_map(Verdict::minor_findings)).unique().collect()
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::Done | Stage::Dropped)
    }

    /// `digest` is that of the spec and the plan as they are now.
    pub fn phase(&self, digest: &str) -> Phase {
        match self.stage {
            Stage::Brainstorm => Phase::Brainstorm,
            Stage::Plan => Phase::Plan,
            Stage::Done => Phase::Done,
            Stage::Dropped => Phase::Idle,
            Stage::Planned if self.approved.as_deref() != Some(digest) => Phase::Approval,
            Stage::Planned if self.current.is_some() => Phase::Implement,
            Stage::Planned if self.reviewed.is_none() => Phase::Review,
            Stage::Planned => Phase::Verify,
        }
    }

    /// The number for a task that is added to the plan's.
    pub fn fresh_id(&self) -> u32 {
        // A shard's steps lack the plan's other tasks.
        let planned = self.presented.iter().filter(|_| self.share.is_some()).flat_map(|(_, plan)| &plan.tasks);
        self.steps.iter().map(|step| &step.task).chain(planned).map(|task| task.id).max().unwrap_or(0).saturating_add(1)
    }

    pub fn step(&self) -> Option<&Step> {
        self.steps.get(self.current?)
    }

    /// The record that new events go to.
    pub fn record(&self) -> &Record {
        self.step().map_or(&self.whole, |step| &step.record)
    }

    fn record_mut(&mut self) -> &mut Record {
        match self.current {
            Some(at) => &mut self.steps[at].record,
            None => &mut self.whole,
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.steps.iter().map(|step| &step.record).chain([&self.whole])
    }

    /// What may be written now: the task's files, or those of the whole plan after the last task and in a
    /// short change.
    pub fn writable(&self) -> Vec<String> {
        let Some(step) = self.step().filter(|_| !self.form.is_short()) else { return self.planned_paths() };
        // A shared review may have findings in any of the tasks that it covers.
        let reviewed_along = self.batch().filter(|_| step.record.review.has_asked_for_changes());
        let steps = [step].into_iter().chain(reviewed_along);
        steps.flat_map(|step| step.task.files.iter().cloned().chain(step.record.widened())).unique().collect_vec()
    }

    /// The files and globs of all tasks, with what they were widened to.
    pub fn planned_paths(&self) -> Vec<String> {
        self.steps
            .iter()
            .flat_map(|step| step.task.files.clone())
            .chain(self.records().flat_map(Record::widened))
            .unique()
            .collect_vec()
    }

    /// The files of the plan, approved or only proposed. A task that may write anywhere claims nothing.
    pub fn claimed_files(&self) -> Vec<String> {
        let proposed = self.presented.iter().flat_map(|(_, plan)| &plan.tasks).flat_map(|task| task.files.clone());
        proposed.chain(self.planned_paths()).filter(|pattern| pattern != "**").unique().collect()
    }

    pub fn state_of(&self, step: &Step, now: Option<&Tree>) -> TaskState {
        match step {
            Step { done: true, .. } => TaskState::Done,
            Step { blocked: Some(_), .. } => TaskState::Blocked,
            _ if self.step().is_none_or(|current| current.task.id != step.task.id) => TaskState::Pending,
            _ if now.is_some_and(|tree| step.record.review.is_under_way(tree)) => TaskState::Review,
            _ => TaskState::Active,
        }
    }

    /// All that an open change may yet be measured from.
    pub fn baselines(&self) -> impl Iterator<Item = &Baseline> {
        let held = Some(&self.held).filter(|_| self.approved.is_none());
        [&self.base, &self.task_base].into_iter().chain(held).chain(&self.batch_base)
    }

    /// The work so far, in the order in which it was done.
    pub fn spans(&self) -> &[TaskSpan] {
        self.coverage.spans()
    }

    /// The tree up to which verdicts cover all of the change's work. There is none while a task is open.
    pub fn reviewed_up_to(&self) -> Option<&Tree> {
        self.coverage.reviewed_up_to().filter(|_| self.current.is_none())
    }

    /// The tasks that wait for no other and are not blocked.
    pub fn ready_steps(&self) -> impl Iterator<Item = &Step> {
        let is_done = |id: &u32| self.steps.iter().any(|step| step.task.id == *id && step.done);
        self.steps
            .iter()
            .filter(move |step| !step.done && step.blocked.is_none() && step.task.after.iter().all(is_done))
    }
}
