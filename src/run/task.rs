//! One task: attempt after attempt, until its check passes or it is set aside.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::{glob, text};

use super::event::Event;
use super::settle::Settled;
use super::{Runner, lessons};
use crate::agents::{Order, prompts, roles};
use crate::config::run::Role;
use crate::flow::calling::{Called, Consulted, Delay};
use crate::flow::evaluate::Target;
use crate::flow::{next, take_out};
use crate::hosts::headless::Reply;
use crate::work::attempts::{AttemptState, Cause, Failure, LESSONS};
use crate::work::change::{ChangeEvent, Step};
use crate::work::progress;
use crate::work::review::Reason;
use crate::work::trees::Tree;

/// So many identical failures in a row end a task's attempts, and so many tasks blocked alike end the run.
const REPEATS: usize = 3;

impl Runner<'_> {
    /// Takes one step on the current task.
    pub(super) fn work_on_task(&mut self) -> Result<()> {
        let attempts = self.work.step()?.attempts.clone();
        if let Some(job_work) = attempts.job_work {
            return self.take_job_work(job_work);
        }
        if attempts.state == AttemptState::Delivered {
            return self.conclude();
        }
        let failures = &attempts.failures;
        let is_stuck = failures.len() >= REPEATS
            && failures[failures.len() - REPEATS..].windows(2).all(|pair| pair[0].fingerprint == pair[1].fingerprint);
        let allowed = self.options.attempts.unwrap_or(self.work.config.run.attempts) as usize;
        let is_over = is_stuck || failures.len() >= allowed;
        // The third attempt was the large model's.
        let is_settled = failures.len() >= REPEATS && failures.last().is_some_and(|last| last.partly_done.is_some());
        if let Some(tree) = failures.iter().rev().find_map(|failure| failure.partly_done.as_ref())
            && (is_over || is_settled)
            && !self.work.step()?.record.leaves_findings
        {
            return self.give_up_findings(tree);
        }
        if is_over {
            return self.set_aside(is_stuck);
        }
        if self.may_be_fixed_already()?
            && let Settled::Ready(ready) = self.settle(Target::Task)?
        {
            return self.close_task(ready);
        }
        // The person may have moved the plan on during a wait, so the loop looks again.
        if self.caller.wait_for_budget_and_window(self.work)? == Delay::Waited {
            return Ok(());
        }
        match self.parallel_tasks()? {
            Some(tasks) => self.run_jobs(&tasks),
            None => self.attempt(),
        }
    }

    /// Failing tests often share a cause, so an earlier task in the same files may have left nothing to do.
    fn may_be_fixed_already(&self) -> Result<bool> {
        let (change, step) = (self.work.change()?, self.work.step()?);
        let mut changed = change.records().filter_map(|record| record.closed.as_ref()).flat_map(|(_, files)| files);
        Ok(step.attempts.count == 0
            && step.fix.is_none()
            && step.was_red()
            && changed.any(|file| glob::covers_any(&step.task.files, file)))
    }

    fn attempt(&mut self) -> Result<()> {
        let order = self.prepare()?;
        self.announce(&order)?;
        let Called { reply, edited_documents } = self.caller.call(self.work, &order)?;
        self.learn(&reply)?;
        let tampering = (!edited_documents.is_empty()).then(|| {
            (Cause::Bounds, format!("it edited {}, which only Gatewalk marks", text::codes(&edited_documents)))
        });
        self.deliver(order.fault(&reply).map(|why| (Cause::Agent, why)).or(tampering))
    }

    /// Keeps what the worker says for the record and for later attempts.
    pub(super) fn learn(&mut self, reply: &Reply) -> Result<()> {
        if let Some(why) = prompts::reason_for_weakening(&reply.message) {
            self.work.store.log_reason_for_weakening(Reason::new(why))?;
        }
        lessons::learn(&self.work.project.path(&self.work.change()?.file(LESSONS)), &reply.message)
    }

    /// Chooses the worker, and writes its prompt.
    pub(super) fn prepare(&mut self) -> Result<Order> {
        let (_, brief) = next::write_brief(self.work)?.ok_or_else(|| Problem::internal("no task is active"))?;
        let Step { task, attempts, record, .. } = self.work.step()?.clone();
        let advice =
            if attempts.failures.len() >= 2 { self.supervise(&brief, &attempts.failures)? } else { String::new() };
        let first = match (attempts.first_worker, self.slot(Role::Dispatcher)?) {
            (Some(first), _) => Some(first),
            (None, Some(slot)) => {
                let prompt = prompts::dispatcher(&brief);
                self.caller.consult(self.work, slot, Role::Dispatcher, prompt, prompts::chosen_worker)?.required().ok()
            }
            (None, None) => None,
        };
        let role = roles::escalate(first.unwrap_or_else(|| roles::first_worker(&task)), attempts.failures.len());
        self.caller.wait_for_budget_and_window(self.work)?;
        let slot = self.caller.required_slot(self.work, role)?;
        let change = self.work.change()?;
        let lessons = lessons::read(&self.work.project.path(&change.file(LESSONS)))?;
        let notes = progress::latest_notes(&self.work.project, &change.name)?;
        let (writable, findings) =
            (change.writable(), record.review.standing_findings().map(|it| it.findings.as_str()));
        let failure = attempts.failures.last();
        let context = prompts::Context { lessons: &lessons, notes: &notes, failure, findings, advice: &advice };
        let prompt = prompts::worker(self.instructions()?, &brief, &context)?;
        Ok(Order { writable, ..self.caller.order(self.work, slot, role, prompt) })
    }

    pub(super) fn announce(&mut self, order: &Order) -> Result<()> {
        let attempts = &self.work.step()?.attempts;
        if attempts.failures.is_empty() && attempts.state == AttemptState::Idle {
            take_out::spare_new_files(self.work)?;
        }
        self.work.store.log_change(ChangeEvent::AttemptBegan { role: order.role })?;
        let step = self.work.step()?;
        let (task, title, attempt) = (step.task.id, step.task.title.clone(), step.attempts.failures.len() + 1);
        self.tell(Event::AttemptStarted { task, title, attempt, role: order.role, model: order.agent() });
        Ok(())
    }

    fn supervise(&mut self, brief: &str, failures: &[Failure]) -> Result<String> {
        let slot = self.caller.required_slot(self.work, Role::Supervisor)?;
        let prompt = prompts::supervisor(brief, failures);
        let advice =
            match self.caller.consult(self.work, slot, Role::Supervisor, prompt, |advice| Some(advice.to_owned()))? {
                Consulted::Answer(advice) => advice,
                Consulted::NoAnswer(why) => {
                    self.notice(format!("Going on without advice: {why}"));
                    String::new()
                }
            };
        match prompts::environment_fault(&advice) {
            Some(fault) => Err(Problem::new(format!("the supervisor finds the environment at fault: {fault}")).into()),
            None => Ok(text::clip(&advice, 4000).into()),
        }
    }

    /// Goes back to `tree`, which had fixed some of the task's lint findings and added none, and lets that be judged.
    fn give_up_findings(&mut self, tree: &Tree) -> Result<()> {
        let change = self.work.change()?;
        let (shared, writable) = (self.work.measure(&change.task_base)?.shared, change.writable());
        let mut deltas = self.work.trees.deltas(tree, &self.work.now.tree)?;
        deltas.retain(|delta| glob::covers_any(&writable, &delta.path) && !shared.contains(&delta.path));
        take_out::edits(self.work, deltas, "later-attempts")?;
        self.work.store.log_change(ChangeEvent::FindingsGivenUp)
    }

    /// Gives the task up, and takes its edits out of the tree so that other tasks can go on.
    fn set_aside(&mut self, is_stuck: bool) -> Result<()> {
        let step = self.work.step()?;
        let (task, failures) = (step.task.id, step.attempts.failures.clone());
        let last = failures.last().ok_or_else(|| Problem::internal("a task needs at least one attempt"))?;
        let how =
            if is_stuck { format!("it failed the same way {REPEATS} times") } else { "it is out of attempts".into() };
        let why = format!("{how}: {}", last.headline());
        let change = self.work.change()?;
        let done = self.work.measure(&change.task_base)?;
        let mut deltas = self.work.trees.deltas(&done.base, &self.work.now.tree)?;
        deltas.retain(|delta| !done.shared.contains(&delta.path) && !change.carried.contains(&delta.path));
        let patch = take_out::edits(self.work, deltas, &format!("task-{task}"))?.and_then(|taken| taken.patch);
        self.work.store.log_change(ChangeEvent::SetAside { why: why.clone(), patch: patch.clone() })?;
        self.tell(Event::TaskBlocked { task, why, patch: patch.clone() });
        if let Some(patch) = patch.filter(|_| matches!(last.cause, Cause::Bounds | Cause::Review)) {
            self.notice(format!(
                "If the work is right as it was, run `git apply {patch}` and `gatewalk waive GATE --why WHY` before the next run."
            ));
        }

        self.blocks.retain(|earlier| earlier == last.headline());
        self.blocks.push(last.headline().into());
        if self.blocks.len() >= REPEATS && self.work.step()?.blocked.is_none() {
            return Err(Problem::new(format!("{REPEATS} tasks in a row failed alike: {}", last.headline())).into());
        }
        Ok(())
    }
}
