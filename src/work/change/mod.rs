//! One change, as its log tells it.

mod coverage;
mod event;

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_sys::project::STATE;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

use self::coverage::Coverage;
pub use self::coverage::TaskSpan;
pub use self::event::ChangeEvent;
use super::attempts::{AttemptState, Attempts, Source, Spend};
use super::baseline::{Baseline, ExternalEdit};
use super::journal::Entry;
use super::review::{Review, Ruling, Verdict};
use super::share::Share;
use super::trees::Tree;
use super::worktree::Waiver;
use crate::config::Gate;
use crate::plans::plan::{GOAL_CHECK, Plan, Task};
use crate::plans::spec::Form;
use crate::work::check_run::CheckRun;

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
    pub review: Review,
    pub waivers: Vec<Waiver>,
    pub overlooked: BTreeSet<(Gate, String)>,
    pub notes: Vec<String>,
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
            || self.waivers.iter().any(|waiver| waiver.gate == Gate::Review && waiver.tree == *tree)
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
    pub stage: Stage,
    /// Where the whole change is measured from.
    pub base: Baseline,
    /// Where the current task is measured from.
    pub task_base: Baseline,
    /// The tree that must stay as it is until the first approval.
    pub held: Baseline,
    pub carried: Vec<String>,
    pub presented: Option<(String, Plan)>,
    pub approved: Option<String>,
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
}

impl Change {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// A file in the change's own state folder, from the project's root.
    pub fn file(&self, name: &str) -> String {
        format!("{STATE}/{}/{name}", self.name)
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

    /// What may be written now: the task's files, or after the last task those of the whole plan.
    pub fn writable(&self) -> Vec<String> {
        match self.step() {
            Some(step) => step.task.files.iter().cloned().chain(step.record.widened()).unique().collect_vec(),
            None => self.planned_paths(),
        }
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

    pub fn state_of(&self, step: &Step, now: Option<&Tree>) -> TaskState {
        match step {
            Step { done: true, .. } => TaskState::Done,
            Step { blocked: Some(_), .. } => TaskState::Blocked,
            _ if self.step().is_none_or(|current| current.task.id != step.task.id) => TaskState::Pending,
            _ if now.is_some_and(|tree| step.record.review.is_under_way(tree)) => TaskState::Review,
            _ => TaskState::Active,
        }
    }

    pub fn apply(&mut self, Entry { at, event, .. }: Entry<ChangeEvent>) {
        match event {
            ChangeEvent::Created { title, form, base, tree, carried } => {
                (self.title, self.form, self.carried) = (title, form, carried);
                (self.task_base, self.base, self.held) = (base.clone(), base, Baseline::at(&tree));
            }
            ChangeEvent::SpecPassed { decision } => {
                self.stage = Stage::Plan;
                self.decisions.extend(decision);
            }
            ChangeEvent::Presented { digest, plan } => {
                self.stage = Stage::Planned;
                self.presented = Some((digest, plan));
            }
            ChangeEvent::Imported { finished } => {
                let tasks =
                    self.presented.iter().flat_map(|(_, plan)| &plan.tasks).filter(|task| finished.contains(&task.id));
                self.steps = tasks.map(|task| Step { task: task.clone(), done: true, ..Step::default() }).collect();
            }
            ChangeEvent::ApiSettled { line, signatures } => drop(self.signatures.insert(line, signatures)),
            ChangeEvent::Approved => self.approve(),
            ChangeEvent::EditedExternally { edit } => self.add_external_edit(&edit),
            ChangeEvent::Widened { widening } => {
                self.decisions.push(format!("Widened to {}: {}", widening.paths.join(", "), widening.why));
                self.record_mut().widenings.push(widening);
            }
            ChangeEvent::Rewritten { paths } => self.record_mut().rewritten.extend(paths),
            ChangeEvent::Checked { tree, runs } => {
                if runs.iter().all(CheckRun::is_green) {
                    self.last_green = Some((at, tree.clone(), runs.iter().map(|run| run.command.clone()).collect()));
                }
                self.record_mut().checks = Some((tree, runs));
            }
            ChangeEvent::ReviewRequested { request } => {
                if self.current.is_none() {
                    self.end_span(&request.tree, false);
                    self.reviewed = None;
                }
                self.record_mut().review.request = Some(request);
                self.take_in_final_verdict();
            }
            ChangeEvent::Judged { verdict } => {
                self.record_mut().review.add(verdict);
                self.take_in_final_verdict();
            }
            ChangeEvent::Disregarded { why } => self.record_mut().review.disregarded = Some(why),
            ChangeEvent::SecondOpinion { verdict } => self.second_opinion = Some(verdict),
            ChangeEvent::Blocked { prompts } => {
                self.with_step(|step| step.blocked = Some(Blocked::ByReviews { prompts }))
            }
            ChangeEvent::Retried => {
                for step in self.steps.iter_mut().filter(|step| step.blocked.is_some()) {
                    (step.blocked, step.record.review.rounds) = (None, 0);
                    step.attempts = Attempts { count: step.attempts.count, ..Attempts::default() };
                }
            }
            ChangeEvent::Sourced { source } => self.source = Some(source),
            ChangeEvent::Sharded { share } => {
                self.share = Some(share);
                self.keep_to_share();
            }
            ChangeEvent::Excused { command } => drop(self.excused.insert(command)),
            ChangeEvent::Selected { task } => {
                self.current = self.steps.iter().position(|step| step.task.id == task).or(self.current)
            }
            ChangeEvent::AttemptBegan { role } => self.with_step(|Step { attempts, .. }| {
                (attempts.state, attempts.count) = (AttemptState::Working, attempts.count + 1);
                attempts.first_worker.get_or_insert(role);
            }),
            ChangeEvent::JobEnded { work } => self.with_step(|step| step.attempts.job_work = Some(work)),
            ChangeEvent::JobTaken => self.with_step(|step| step.attempts.job_work = None),
            ChangeEvent::AttemptDelivered => self.with_step(|step| step.attempts.state = AttemptState::Delivered),
            ChangeEvent::AttemptFailed { failure } => self.with_step(|Step { attempts, .. }| {
                attempts.state = AttemptState::Idle;
                attempts.failures.push(failure);
            }),
            ChangeEvent::SetAside { why, patch } => {
                let saved = patch.map(|patch| format!(" Its edits are saved as {patch}.")).unwrap_or_default();
                self.decisions
                    .extend(self.step().map(|step| format!("Task {} is blocked, because {why}.{saved}", step.task.id)));
                self.with_step(|step| (step.blocked, step.attempts.given_up) = (Some(Blocked::ByRun), Some(why)));
                self.choose_step();
            }
            ChangeEvent::Spent { spend } => self.spent.push(spend),
            ChangeEvent::Flagged { what } => drop(self.flags.insert(what)),
            ChangeEvent::Asked { question } => self.questions.push(question),
            ChangeEvent::TaskClosed { tree, files, .. } => {
                let (span, is_settled) = (self.spans().len(), self.record().settles_review(&tree));
                self.record_mut().span = Some(span);
                self.end_span(&tree, is_settled);
                // The diff of a plan's only task is the whole change.
                if is_settled && span == 0 && self.steps.len() == 1 {
                    self.coverage.mark_read_whole();
                }
                self.carried.clear();
                self.with_step(|step| {
                    (step.done, step.blocked, step.record.closed) = (true, None, Some((tree, files)))
                });
                self.choose_step();
            }
            ChangeEvent::Reviewed { tree } => {
                let is_settled = self.reviewed_up_to() == Some(&tree) || self.whole.settles_review(&tree);
                self.end_span(&tree, is_settled);
                if is_settled {
                    self.coverage.mark_read_whole();
                }
                // Should the files go back to that other tree, its request has to end a span again.
                self.whole.review.request.take_if(|request| request.tree != tree);
                self.reviewed = Some(tree);
            }
            ChangeEvent::FixOpened { task, cause } => {
                self.second_opinion_merged |= cause == FixCause::Review && self.second_opinion.is_some();
                // The final reviewer has read it all, and the fix's reviewer will hold the fix against the findings.
                if cause == FixCause::Review && self.whole.review.answer().is_some() {
                    self.coverage.mark_read_whole();
                }
                (self.whole.review.request, self.reviewed) = (None, None);
                let record = Record { rewritten: self.whole.rewritten.clone(), ..Record::default() };
                self.steps.push(Step { task, fix: Some(cause), record, ..Step::default() });
                self.choose_step();
            }
            ChangeEvent::Finished { tree, files } => {
                (self.stage, self.whole.closed) = (Stage::Done, Some((tree, files)))
            }
            ChangeEvent::Waived { waiver } => {
                self.decisions.push(format!("The person waived {}: {}", waiver.gate, waiver.why));
                self.record_mut().waivers.push(waiver);
            }
            ChangeEvent::Overlooked { gate, what } => drop(self.record_mut().overlooked.insert((gate, what))),
            ChangeEvent::Accepted { findings } => self.accepted.extend(findings),
            ChangeEvent::Unconfirmed { what } => drop(self.unconfirmed.insert(what)),
            ChangeEvent::Noted { text } => {
                self.record_mut().notes.push(text.clone());
                self.notes.push(text);
            }
            ChangeEvent::Remarked { text } => self.decisions.push(text),
            ChangeEvent::Parked { tree } => self.parked = Some(tree),
            ChangeEvent::Resumed { tree, except } => {
                if let Some(parked) = self.parked.take().filter(|parked| *parked != tree) {
                    self.add_external_edit(&ExternalEdit { from: parked, to: tree, except });
                }
            }
            ChangeEvent::Dropped => self.stage = Stage::Dropped,
        }
    }

    /// The work so far, in the order in which it was done.
    pub fn spans(&self) -> &[TaskSpan] {
        self.coverage.spans()
    }

    /// The tree up to which verdicts cover all of the change's work. There is none while a task is open.
    pub fn reviewed_up_to(&self) -> Option<&Tree> {
        self.coverage.reviewed_up_to().filter(|_| self.current.is_none())
    }

    fn end_span(&mut self, tree: &Tree, is_settled: bool) {
        let from = std::mem::replace(&mut self.task_base, Baseline::at(tree));
        self.coverage.push(TaskSpan { from, to: tree.clone(), is_settled });
    }

    fn take_in_final_verdict(&mut self) {
        match self.whole.review.answer().filter(|_| self.current.is_none()).map(|verdict| verdict.ruling) {
            Some(Ruling::Approve) => self.coverage.mark_read_whole(),
            Some(Ruling::Changes) => self.coverage.forget_read_whole(),
            None => {}
        }
    }

    fn keep_to_share(&mut self) {
        if let Some(share) = &self.share {
            self.steps.retain(|step| step.fix.is_some() || share.tasks.contains(&step.task.id));
        }
        self.choose_step();
    }

    fn with_step(&mut self, edit: impl FnOnce(&mut Step)) {
        if let Some(at) = self.current {
            edit(&mut self.steps[at]);
        }
    }

    fn add_external_edit(&mut self, edit: &ExternalEdit) {
        [&mut self.base, &mut self.task_base, &mut self.held].into_iter().for_each(|base| base.add_external_edit(edit));
    }

    /// The steps that the presented plan would have. A task keeps its record if it has the same title as
    /// before, or else the same number, files and checks.
    pub fn proposed_steps(&self) -> Vec<Step> {
        let Some((_, plan)) = &self.presented else { return self.steps.clone() };
        let mut earlier: BTreeMap<String, Vec<&Step>> = BTreeMap::new();
        for step in self.steps.iter().filter(|step| step.fix.is_none()) {
            earlier.entry(step.task.title.to_lowercase()).or_default().push(step);
        }
        let titles: BTreeSet<_> = plan.tasks.iter().map(|task| task.title.to_lowercase()).collect();
        let carry_over = |task: &Task| {
            let renamed = |old: &&Step| {
                (old.task.id, &old.task.files, &old.task.verify) == (task.id, &task.files, &task.verify)
                    && !titles.contains(&old.task.title.to_lowercase())
            };
            let namesakes = earlier.get_mut(&task.title.to_lowercase()).filter(|steps| !steps.is_empty());
            let old = namesakes.map(|steps| steps.remove(0)).or_else(|| self.steps.iter().find(renamed));
            match old {
                Some(old) if old.done => Step { task: task.clone(), ..old.clone() },
                // What the task asks for may have changed, so its reviews start afresh.
                Some(old) => {
                    let record = Record { review: old.record.review.after_new_plan(), ..old.record.clone() };
                    let Attempts { count, job_work, .. } = old.attempts.clone();
                    Step {
                        task: task.clone(),
                        record,
                        attempts: Attempts { count, job_work, ..Attempts::default() },
                        ..Step::default()
                    }
                }
                None => Step { task: task.clone(), ..Step::default() },
            }
        };
        plan.tasks.iter().map(carry_over).collect()
    }

    fn approve(&mut self) {
        let mut steps = self.proposed_steps();
        let Some((digest, plan)) = self.presented.clone() else { return };
        // An unfinished fix is dropped, so the findings that it was opened for have to come up again.
        if self.steps.iter().any(|step| step.fix == Some(FixCause::Review) && !step.done) {
            self.second_opinion_merged = false;
        }
        let last = steps.iter().map(|step| step.task.id).max().unwrap_or(0);
        for (offset, mut fix) in (1..).zip(self.steps.drain(..).filter(|step| step.fix.is_some() && step.done)) {
            fix.task.id = last.saturating_add(offset);
            steps.push(fix);
        }
        (self.steps, self.preamble, self.approved) = (steps, plan.preamble, Some(digest));
        (self.reviewed, self.whole.review) = (None, self.whole.review.after_new_plan());
        self.coverage.forget_read_whole();
        self.keep_to_share();
    }

    /// The tasks that wait for no other and are not blocked.
    pub fn ready_steps(&self) -> impl Iterator<Item = &Step> {
        let is_done = |id: &u32| self.steps.iter().any(|step| step.task.id == *id && step.done);
        self.steps
            .iter()
            .filter(move |step| !step.done && step.blocked.is_none() && step.task.after.iter().all(is_done))
    }

    fn choose_step(&mut self) {
        // Work that waits in a scratch tree goes first, before another task can come to collide with it.
        let waiting = self.ready_steps().find(|step| step.attempts.job_work.is_some());
        let next = waiting
            .or_else(|| self.ready_steps().next())
            .or_else(|| self.steps.iter().find(|step| step.blocked.is_some()));
        self.current = next.and_then(|next| self.steps.iter().position(|step| step.task.id == next.task.id));
    }
}
