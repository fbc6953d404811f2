//! One task: attempt after attempt, until its check passes or it is set aside.

use anyhow::{Context, Result};
use gatewalk_sys::error::Problem;
use gatewalk_sys::glob;

use super::calling::Order;
use super::event::Event;
use super::{Runner, lessons};
use crate::agents::{prompts, roles};
use crate::config::run::Role;
use crate::flow::{amend, next};
use crate::hosts::headless::{self, Reply};
use crate::work::attempts::{AttemptState, Cause, Failure, LESSONS};
use crate::work::change::{ChangeEvent, Step};
use crate::work::progress;

/// So many identical failures in a row end a task's attempts, and so many tasks blocked alike end the run.
const REPEATS: usize = 3;

impl Runner<'_> {
    pub(super) fn step(&self) -> Result<&Step> {
        self.work.change()?.step().context("no task is active")
    }

    pub(super) fn work_on_task(&mut self) -> Result<()> {
        let step = self.step()?;
        if step.attempts.state == AttemptState::Delivered {
            let failure = self.assess()?;
            return self.conclude(failure);
        }
        let failures = &step.attempts.failures;
        let is_stuck = failures.len() >= REPEATS
            && failures[failures.len() - REPEATS..].windows(2).all(|pair| pair[0].fingerprint == pair[1].fingerprint);
        if is_stuck || failures.len() >= self.options.attempts.unwrap_or(self.work.config.run.attempts) as usize {
            return self.set_aside(is_stuck);
        }
        if self.is_fixed_already()? {
            return self.conclude(None);
        }
        let order = self.prepare()?;
        self.announce(&order)?;
        let (reply, tampering) = self.call(&order)?;
        self.deliver(&order, &reply, tampering)
    }

    /// Failing tests often share a cause, so an earlier task in the same files may have left nothing to do.
    fn is_fixed_already(&mut self) -> Result<bool> {
        let (change, step) = (self.work.change()?, self.step()?);
        if step.attempts.count > 0 || step.fix.is_some() || !step.was_red() {
            return Ok(false);
        }
        let changed = || change.records().filter_map(|record| record.closed.as_ref()).flat_map(|(_, files)| files);
        let is_touched = changed().any(|file| glob::matches_any(&step.task.files, file));
        Ok(is_touched && self.check(step.task.verify.clone())?.is_ok())
    }

    /// Chooses the worker, and writes its prompt.
    pub(super) fn prepare(&mut self) -> Result<Order> {
        let (_, brief) = next::write_brief(self.work)?.context("no task is active")?;
        let Step { task, attempts, .. } = self.step()?.clone();
        let advice =
            if attempts.failures.len() >= 2 { self.supervise(&brief, &attempts.failures)? } else { String::new() };
        let first = match (attempts.first_worker, self.slot(Role::Dispatcher)?) {
            (Some(first), _) => Some(first),
            (None, Some(slot)) => {
                self.consult(slot, Role::Dispatcher, prompts::dispatcher(&brief), prompts::chosen_worker)?.ok()
            }
            (None, None) => None,
        };
        let role = roles::escalate(first.unwrap_or_else(|| roles::first_worker(&task)), attempts.failures.len());
        self.wait_for_budget_and_window()?;
        let slot = self.required_slot(role)?;
        let change = self.work.change()?;
        let lessons = lessons::read(&self.work.project.path(&change.file(LESSONS)))?;
        let notes = progress::latest_notes(&self.work.project, &change.name)?;
        let prompt = prompts::worker(
            &brief,
            &prompts::Context { lessons: &lessons, notes: &notes, failure: attempts.failures.last(), advice: &advice },
        );
        self.order(slot, role, Some(task.id), prompt, &change.writable())
    }

    pub(super) fn announce(&mut self, order: &Order) -> Result<()> {
        self.work.store.log_change(ChangeEvent::AttemptBegan { role: order.role })?;
        let step = self.step()?;
        let (task, title, attempt) = (step.task.id, step.task.title.clone(), step.attempts.failures.len() + 1);
        (self.tell)(Event::AttemptStarted {
            task,
            title,
            attempt,
            role: order.role,
            model: headless::describe(&order.slot),
        });
        Ok(())
    }

    fn supervise(&mut self, brief: &str, failures: &[Failure]) -> Result<String> {
        let slot = self.required_slot(Role::Supervisor)?;
        let advice = self
            .consult(slot, Role::Supervisor, prompts::supervisor(brief, failures), |advice| Some(advice.to_owned()))?;
        let advice = advice.unwrap_or_else(|why| {
            self.notice(format!("Going on without advice: {why}"));
            String::new()
        });
        match prompts::environment_fault(&advice) {
            Some(fault) => Err(Problem::new(format!("the supervisor finds the environment at fault: {fault}")).into()),
            None => Ok(gatewalk_sys::text::clip(&advice, 4000).into()),
        }
    }

    /// The agent has stopped. `failure` is one that is known already.
    pub(super) fn deliver(&mut self, order: &Order, reply: &Reply, failure: Option<(Cause, String)>) -> Result<()> {
        lessons::learn(&self.work.project.path(&self.work.change()?.file(LESSONS)), &reply.message)?;
        let failure = match order.fault(reply).map(|why| (Cause::Agent, why)).or(failure) {
            Some(failure) => self.undo_strays().map(|_| Some(failure))?,
            None => {
                self.work.store.log_change(ChangeEvent::AttemptDelivered)?;
                self.assess()?
            }
        };
        self.conclude(failure)
    }

    fn conclude(&mut self, failure: Option<(Cause, String)>) -> Result<()> {
        let step = self.step()?;
        let (task, title, attempt) = (step.task.id, step.task.title.clone(), step.attempts.failures.len() + 1);
        let Some((cause, text)) = failure else {
            let files = self.work.measure(&self.work.change()?.task_base)?.paths;
            self.work.store.log_change(ChangeEvent::TaskClosed {
                tree: self.work.now.tree.clone(),
                files,
                unattended: true,
            })?;
            self.blocks.clear();
            (self.tell)(Event::TaskDone { task, title });
            return self.write_back(&[task]);
        };
        let essence: String = text.chars().filter(|c| !c.is_ascii_digit()).collect();
        let failure =
            Failure { cause, fingerprint: gatewalk_sys::hash::short(format!("{}{essence}", self.work.now.tree)), text };
        (self.tell)(Event::AttemptFailed { task, attempt, why: failure.headline().into() });
        self.work.store.log_change(ChangeEvent::AttemptFailed { failure })
    }

    /// Gives the task up, and takes its edits out of the tree so that other tasks can go on.
    fn set_aside(&mut self, is_stuck: bool) -> Result<()> {
        let step = self.step()?;
        let (task, failures) = (step.task.id, step.attempts.failures.clone());
        let last = failures.last().context("a task needs at least one attempt")?;
        let how =
            if is_stuck { format!("it failed the same way {REPEATS} times") } else { "it is out of attempts".into() };
        let why = format!("{how}: {}", last.headline());
        let change = self.work.change()?;
        let done = self.work.measure(&change.task_base)?;
        let mut deltas = self.work.trees.deltas(&done.base, &self.work.now.tree)?;
        deltas.retain(|delta| !done.shared.contains(&delta.path) && !change.carried.contains(&delta.path));
        let patch =
            (!deltas.is_empty()).then(|| amend::undo(self.work, &deltas, &format!("task-{task}"))).transpose()?;
        self.work.store.log_change(ChangeEvent::SetAside { why: why.clone(), patch: patch.clone() })?;
        (self.tell)(Event::TaskBlocked { task, why, patch });

        self.blocks.retain(|earlier| earlier == last.headline());
        self.blocks.push(last.headline().into());
        if self.blocks.len() >= REPEATS && self.step()?.blocked.is_none() {
            return Err(Problem::new(format!("{REPEATS} tasks in a row failed alike: {}", last.headline())).into());
        }
        Ok(())
    }
}
