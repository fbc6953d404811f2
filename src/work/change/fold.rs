//! How each line of a change's log changes its state. Old lines have to keep replaying.

use super::{Blocked, Change, ChangeEvent, FixCause, Record, Stage, Step, TaskSpan, Terms};
use crate::work::attempts::{AttemptState, Attempts};
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::check_run::CheckRun;
use crate::work::journal::Entry;
use crate::work::review::Ruling;
use crate::work::trees::Tree;

impl Change {
    pub fn apply(&mut self, Entry { at, event, .. }: Entry<ChangeEvent>) {
        match event {
            ChangeEvent::Created { title, form, base, tree, carried } => {
                (self.title, self.form, self.carried) = (title, form, carried);
                (self.task_base, self.base, self.held) = (base.clone(), base, Baseline::at(&tree));
            }
            ChangeEvent::Originated { origin } => self.origin = origin,
            ChangeEvent::SpecPassed { decision } => {
                self.stage = Stage::Plan;
                self.decisions.extend(decision);
            }
            ChangeEvent::Reworded { digest, plan, lines } => self.reword(digest, plan, lines),
            ChangeEvent::Presented { digest, plan, done_when } => {
                self.stage = Stage::Planned;
                self.shown = Some(Terms { tasks: plan.tasks.clone(), done_when });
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
            ChangeEvent::Reproduced { tree, outcome } => self.record_mut().reproduced = Some((tree, outcome)),
            ChangeEvent::Explained { reason } => self.record_mut().reason_for_weakening = Some(reason),
            ChangeEvent::Undone { task } => {
                self.decisions.push(format!("Task {task} is open again, because its work was undone between turns."));
                self.set_done(task, false);
            }
            ChangeEvent::Restored { task } => {
                self.decisions.push(format!("The work of task {task} is back, so it is finished again."));
                self.set_done(task, true);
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
                attempts.began_at = Some(at);
                attempts.first_worker.get_or_insert(role);
            }),
            ChangeEvent::JobEnded { work } => self.with_step(|step| step.attempts.job_work = Some(work)),
            ChangeEvent::JobTaken => self.with_step(|step| step.attempts.job_work = None),
            ChangeEvent::AttemptDelivered => self.with_step(|step| step.attempts.state = AttemptState::Delivered),
            ChangeEvent::AttemptFailed { failure } => self.with_step(|Step { attempts, .. }| {
                attempts.state = AttemptState::Idle;
                attempts.failures.push(failure);
            }),
            ChangeEvent::FindingsGivenUp => self.with_step(|step| {
                step.set_leaves_findings(true);
                step.attempts.state = AttemptState::Delivered;
            }),
            ChangeEvent::SetAside { why, patch } => {
                self.with_step(|step| step.set_leaves_findings(false));
                let saved = patch.map(|patch| format!(" Its edits are saved as {patch}.")).unwrap_or_default();
                self.decisions
                    .extend(self.step().map(|step| format!("Task {} is blocked, because {why}.{saved}", step.task.id)));
                self.with_step(|step| (step.blocked, step.attempts.given_up) = (Some(Blocked::ByRun), Some(why)));
                self.choose_step();
            }
            ChangeEvent::TakenOut { taken } => {
                self.taken_out.extend((!self.taken_out.contains(&taken)).then_some(taken))
            }
            ChangeEvent::SnapshotsLost { tree, base, task_base, carried } => {
                self.lose_snapshots(&tree, &base, &task_base);
                self.carried = carried;
            }
            ChangeEvent::Spent { spend } => self.spent.push(spend),
            ChangeEvent::Flagged { what } => drop(self.flags.insert(what)),
            ChangeEvent::Asked { question } => self.questions.push(question),
            ChangeEvent::TaskClosed { tree, files, shares_review, .. } => {
                let is_reviewed = self.record().settles_review(&tree);
                let is_empty = files.is_empty() && self.step().is_some_and(|step| !step.disputes_findings());
                let (span, is_settled) = (self.spans().len(), is_reviewed || is_empty);
                match shares_review {
                    true => self.join_batch(),
                    false if is_reviewed || !is_empty => self.end_batch(is_reviewed),
                    false => {}
                }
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
                if self.current.is_none() {
                    self.end_batch(false);
                }
            }
            ChangeEvent::Reviewed { tree, is_empty } => {
                let is_settled = is_empty || self.reviewed_up_to() == Some(&tree) || self.whole.settles_review(&tree);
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
                // A waiver that lasts is noted again in each task that it lets through.
                if !self.records().any(|record| record.waivers.contains(&waiver)) {
                    self.decisions.push(format!("The person waived {}: {}", waiver.gate, waiver.why));
                }
                self.record_mut().waivers.push(waiver);
            }
            ChangeEvent::Overlooked { gate, what } => drop(self.record_mut().overlooked.insert((gate, what))),
            ChangeEvent::Accepted { findings } => self.accepted.extend(findings),
            ChangeEvent::Unconfirmed { what } => drop(self.unconfirmed.insert(what)),
            ChangeEvent::Noted { text } => {
                self.record_mut().notes.push(text.clone());
                self.notes.push(text);
            }
            ChangeEvent::Pictured { pictures } => self.pictures = pictures,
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

    fn lose_snapshots(&mut self, tree: &Tree, base: &Tree, task_base: &Tree) {
        self.has_lost_snapshots = true;
        self.flags.insert(
            "the change: the snapshots of the work were lost, so the diffs that earlier verdicts covered are gone"
                .into(),
        );
        self.decisions.push("The snapshots were lost. The work goes on from the files as they were then.".into());
        if !self.is_open() {
            return;
        }
        (self.base, self.task_base, self.held) = (Baseline::at(base), Baseline::at(task_base), Baseline::at(tree));
        self.batch_base = self.batch_base.take().map(|_| Baseline::at(base));
        self.parked = self.parked.take().map(|_| tree.clone());
        (self.coverage, self.reviewed, self.whole.review.request) = Default::default();
        self.with_step(|step| step.record.review.request = None);
        self.steps.iter_mut().for_each(|step| (step.record.span, step.attempts.job_work) = (None, None));
    }

    /// A task that is under way stays the current one, since it may have edits of its own.
    fn set_done(&mut self, task: u32, is_done: bool) {
        self.steps.iter_mut().filter(|step| step.task.id == task).for_each(|step| step.done = is_done);
        if self.step().is_none_or(|step| step.done) {
            self.choose_step();
        }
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

    pub(super) fn keep_to_share(&mut self) {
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
        let bases = [&mut self.base, &mut self.task_base, &mut self.held].into_iter().chain(&mut self.batch_base);
        bases.for_each(|base| base.add_external_edit(edit));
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
