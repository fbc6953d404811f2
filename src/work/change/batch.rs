//! Light tasks close with no review of their own, and wait for one that they share with a later task.

use gatewalk_sys::glob;
use itertools::Itertools;

use super::{Change, Step};
use crate::plans::plan::Task;
use crate::work::baseline::Baseline;

/// The review that covers a task which had none of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedReview {
    Awaited,
    WithTask(u32),
    /// That of the whole change.
    Final,
}

impl Change {
    /// The closed tasks that the current task's review is to cover too.
    pub fn batch(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.done && step.record.shared_review == Some(SharedReview::Awaited))
    }

    /// Where the diff of the next review starts.
    pub fn review_base(&self) -> &Baseline {
        if self.current.is_some() { self.batch_base.as_ref().unwrap_or(&self.task_base) } else { &self.base }
    }

    /// The later tasks that are handed out with the current one. A short change is done in one go.
    pub fn tasks_along(&self) -> impl Iterator<Item = &Task> {
        let current = self.step().filter(|step| self.form.is_short() && step.fix.is_none()).map(|step| step.task.id);
        let later = self.steps.iter().filter(move |step| !step.done && current.is_some_and(|id| id != step.task.id));
        later.map(|step| &step.task)
    }

    /// Whether the current task's edits came with those of an earlier task, with which it was handed out.
    pub fn was_done_along(&self) -> bool {
        let Some(step) = self.step().filter(|step| self.form.is_short() && step.fix.is_none()) else { return false };
        let earlier = || self.steps.iter().filter(|step| step.done);
        // A file that both tasks write shows nothing, unless this one has no other.
        let own = step
            .task
            .files
            .iter()
            .filter(|file| earlier().all(|done| !done.task.files.contains(file)))
            .cloned()
            .collect_vec();
        let telling = if own.is_empty() { &step.task.files } else { &own };
        earlier()
            .flat_map(|done| &done.record.closed)
            .flat_map(|(_, files)| files)
            .any(|file| glob::covers_any(telling, file))
    }

    pub fn is_at_last_task(&self) -> bool {
        self.current.is_some() && self.steps.iter().filter(|step| !step.done).count() == 1
    }

    /// Whether a reviewer has yet to read all of the change as one diff, whatever the current task's review says.
    pub fn needs_final_review(&self) -> bool {
        let is_only_task = self.steps.len() == 1 && self.spans().is_empty();
        !is_only_task && self.coverage.reviewed_up_to().is_none()
    }

    /// The current task is closing, and waits for a later review.
    pub(super) fn join_batch(&mut self) {
        self.batch_base.get_or_insert_with(|| self.task_base.clone());
        self.record_mut().shared_review = Some(SharedReview::Awaited);
    }

    /// The waiting tasks were reviewed with the current one, or else are left to the final review.
    pub(super) fn end_batch(&mut self, is_reviewed: bool) {
        if self.batch_base.take().is_none() {
            return;
        }
        let with = self
            .step()
            .filter(|_| is_reviewed)
            .map_or(SharedReview::Final, |step| SharedReview::WithTask(step.task.id));
        let shared = self.steps.iter_mut().filter_map(|step| step.record.shared_review.as_mut());
        shared.filter(|shared| **shared == SharedReview::Awaited).for_each(|shared| *shared = with);
    }
}
