//! What an approval keeps of the work that was done under an earlier plan.

use std::collections::{BTreeMap, BTreeSet};

use super::{Change, FixCause, Record, Step};
use crate::plans::plan::{Plan, Task};
use crate::work::attempts::Attempts;

impl Change {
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
        let mut steps: Vec<_> = plan.tasks.iter().map(carry_over).collect();
        steps.iter_mut().for_each(|step| step.set_leaves_findings(step.record.leaves_findings));
        steps
    }

    /// Takes in the free text of a plan whose tasks are the approved ones.
    pub(super) fn reword(&mut self, digest: String, plan: Plan, lines: String) {
        let tasks: BTreeMap<_, _> = plan.tasks.iter().map(|task| (task.id, task)).collect();
        for step in self.steps.iter_mut().filter(|step| step.fix.is_none()) {
            tasks.get(&step.task.id).into_iter().for_each(|task| step.task.clone_from(task));
            step.set_leaves_findings(step.record.leaves_findings);
        }
        self.decisions.push(format!("The documents were edited after their approval: {lines}"));
        self.rewordings.push(lines);
        self.preamble.clone_from(&plan.preamble);
        self.shown.clone_from(&self.agreed);
        (self.approved, self.presented) = (Some(digest.clone()), Some((digest, plan)));
    }

    pub(super) fn approve(&mut self) {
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
        self.agreed.clone_from(&self.shown);
        (self.reviewed, self.whole.review) = (None, self.whole.review.after_new_plan());
        self.coverage.forget_read_whole();
        self.keep_to_share();
    }
}
