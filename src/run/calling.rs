//! Calling a model within the run's limits of money, time of day and usage.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::STATE;
use gatewalk_sys::{fs, text};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::Runner;
use super::assess::{Failed, Guarded};
use super::event::Event;
use crate::agents::money::{self, Windows};
use crate::config::run::{Role, Slot};
use crate::flow::{SnapshotCause, amend};
use crate::hook::WRITABLE_VARIABLE;
use crate::hosts::headless::{self, Call, End, Reply};
use crate::work::attempts::{CALL_LOCK, LESSONS, Spend};
use crate::work::change::ChangeEvent;

const LONGEST_LIMIT_WAIT: SignedDuration = SignedDuration::from_mins(30);
/// A model that was asked for a judgement gets this many tries at giving one.
const TRIES: usize = 2;

/// A call that is ready to be made, on any thread.
pub struct Order {
    pub slot: Slot,
    pub role: Role,
    pub task: Option<u32>,
    prompt: String,
    env: Vec<(&'static str, String)>,
    log: PathBuf,
    timeout: Duration,
    idle: Duration,
}

impl Order {
    pub fn place(&self, dir: &Path, lock: &std::fs::File) -> Result<Reply> {
        let Self { slot, role, task, prompt, env, log, timeout, idle } = self;
        headless::call(&Call {
            slot,
            role: *role,
            task: *task,
            prompt,
            dir,
            env,
            log,
            timeout: *timeout,
            idle: *idle,
            lock: Some(lock),
        })
    }

    pub fn fault(&self, reply: &Reply) -> Option<String> {
        fault(&reply.end, self.timeout, self.idle)
    }
}

/// Why a reply is none, in a line.
pub(super) fn fault(end: &End, timeout: Duration, idle: Duration) -> Option<String> {
    let shown = |limit| SignedDuration::try_from(limit).unwrap_or_default();
    match end {
        End::Finished => None,
        End::Failed(why) | End::Unusable(why) | End::Limited { why, .. } => {
            Some(format!("the agent failed: {}", text::clip(&text::one_line(why), 400)))
        }
        End::TimedOut => Some(format!("the agent was ended after {:#}", shown(timeout))),
        End::Idle => Some(format!("the agent was ended after {:#} of silence", shown(idle))),
    }
}

impl Runner<'_> {
    pub(super) fn required_slot(&mut self, role: Role) -> Result<Slot> {
        self.slot(role)?.with_context(|| format!("nobody fills the role {role}"))
    }

    pub(super) fn order(
        &self,
        slot: Slot,
        role: Role,
        task: Option<u32>,
        prompt: String,
        writable: &[String],
    ) -> Result<Order> {
        let (change, limits) = (self.work.change()?, &self.work.config.run);
        let name = format!(
            "calls/{}-{}-{role}.log",
            change.spent.len() + 1,
            task.map_or("change".into(), |id| format!("task-{id}"))
        );
        let knowledge = self.work.project.path(&change.file(LESSONS));
        let env = vec![
            (WRITABLE_VARIABLE, serde_json::to_string(writable)?),
            ("GATEWALK_KNOWLEDGE", knowledge.to_string_lossy().into()),
        ];
        let log = self.work.project.path(&change.file(&name));
        log.parent().map(fs_err::create_dir_all).transpose()?;
        let (timeout, idle) = (
            self.options.timeout.unwrap_or(limits.timeout.unsigned_abs()),
            self.options.idle.unwrap_or(limits.idle.unsigned_abs()),
        );
        Ok(Order { slot, role, task, prompt, env, log, timeout, idle })
    }

    /// Returns once a call may be made; true if that took a wait.
    pub(super) fn wait_for_budget_and_window(&mut self) -> Result<bool> {
        if let Some(budget) = self.options.budget.filter(|budget| self.spent.dollars() >= *budget) {
            let message = format!("the budget of ${budget:.2} is spent (${:.2})", self.spent.dollars());
            return Err(Problem::new(message).hint("run it again to go on with a new budget").into());
        }
        let (windows, now) = (Windows::parse(&self.work.config.run.off_peak)?, ZonedDateTime::now());
        match windows.next_opening(&now).filter(|_| self.options.off_peak && !windows.contains(&now)) {
            Some(opening) => self.wait("for the off-peak window".into(), opening).map(|()| true),
            None => Ok(false),
        }
    }

    fn wait(&mut self, why: String, until: Timestamp) -> Result<()> {
        (self.tell)(Event::Waiting { why, until });
        self.work.store.unlocked(|| {
            // In short naps, because the clock goes on while the machine sleeps.
            while let Ok(left) = Duration::try_from(until.duration_since(Timestamp::now())) {
                std::thread::sleep(left.min(Duration::from_secs(30)));
            }
        })?;
        self.work.refresh(SnapshotCause::Resuming)
    }

    /// Makes the call in the project. A usage limit is waited out, and an agent that cannot work pauses the run.
    pub(super) fn call(&mut self, order: &Order) -> Result<(Reply, Failed)> {
        let mut patience = self.work.config.run.limit_wait;
        loop {
            let (reply, tampering) = self.call_once(order)?;
            match &reply.end {
                End::Limited { why, retry_at } => {
                    let until = retry_at.filter(|at| *at > Timestamp::now()).unwrap_or(Timestamp::now() + patience);
                    patience = (patience * 2).min(LONGEST_LIMIT_WAIT);
                    let before = self.position();
                    self.wait(format!("out a usage limit ({})", text::clip(&text::one_line(why), 200)), until)?;
                    self.wait_for_budget_and_window()?;
                    if self.position() != before {
                        return Err(Problem::new("the plan or its active task changed during the wait").into());
                    }
                }
                End::Unusable(why) => {
                    return Err(Problem::new(format!("{} cannot work: {why}", headless::describe(&order.slot))).into());
                }
                _ => return Ok((reply, tampering)),
            }
        }
    }

    /// However the call ends, the documents are put back. Only the planner is there to edit them.
    fn call_once(&mut self, order: &Order) -> Result<(Reply, Failed)> {
        let guarded = if order.role == Role::Planner { Guarded::default() } else { self.guard_documents()? };
        let (name, head) = (self.work.change()?.name.clone(), self.work.now.head.clone());
        let (root, lock) = (self.work.project.root.clone(), &self.lock);
        let _at_work = fs::lock(&root.join(STATE).join(CALL_LOCK))?;
        let reply = self.work.store.unlocked(|| order.place(&root, lock))??;
        self.work.refresh(SnapshotCause::Agent)?;
        self.require_active(&name)?;
        let tampering = self.restore_documents(guarded)?;
        if self.work.now.head != head {
            self.flag(order.task, "HEAD moved while an agent was at work, so it may have committed")?;
        }
        self.account(order, &reply)?;
        Ok((reply, tampering))
    }

    /// What a prompt was written for.
    fn position(&self) -> (String, Option<u32>) {
        let step = self.work.store.open_change().and_then(|change| change.step());
        (self.work.store.digest.clone(), step.map(|step| step.task.id))
    }

    pub(super) fn account(&mut self, order: &Order, reply: &Reply) -> Result<()> {
        if matches!(reply.end, End::Limited { .. } | End::Unusable(_)) && reply.usage.tokens.is_none() {
            return Ok(());
        }
        let usage = money::price(
            reply.usage,
            &order.slot,
            reply.model.as_deref(),
            &self.work.config.run,
            &ZonedDateTime::now(),
        )?;
        if self.options.budget.is_some() && usage.dollars.is_none() && self.spent.unknown_calls() == 0 {
            self.notice(format!(
                "The cost of {} is unknown, so the budget cannot limit it.",
                headless::describe(&order.slot)
            ));
        }
        self.spent.add(&usage);
        let (task, role, model) =
            (order.task, order.role, reply.model.clone().unwrap_or_else(|| headless::describe(&order.slot)));
        self.work.store.log_change(ChangeEvent::Spent { spend: Spend { task, role, model: model.clone(), usage } })?;
        (self.tell)(Event::Spent { task, role, model, usage, total: self.spent });
        Ok(())
    }

    /// Asks a model that may only read. `Err` says why no try gave an answer that `read` accepts.
    pub(super) fn consult<T>(
        &mut self,
        slot: Slot,
        role: Role,
        prompt: String,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Result<T, String>> {
        let task = self.work.change()?.step().map(|step| step.task.id);
        let mut why = String::new();
        for _ in 0..TRIES {
            self.wait_for_budget_and_window()?;
            let order = self.order(slot.clone(), role, task, prompt.clone(), &[])?;
            (self.tell)(Event::Consulting { task, role, model: headless::describe(&slot) });
            let before = self.work.now.tree.clone();
            let (reply, _) = self.call(&order)?;
            let meddling = self.work.trees.deltas(&before, &self.work.now.tree)?;
            if !meddling.is_empty() {
                let patch = amend::undo(self.work, &meddling, "meddling")?;
                self.notice(format!(
                    "Files changed while the {role} was reading. That is undone, and saved as {patch}."
                ));
            }
            why = match (order.fault(&reply), read(&reply.message)) {
                (None, Some(answer)) => return Ok(Ok(answer)),
                (fault, _) => fault.unwrap_or("its answer does not end as it was asked to".into()),
            };
        }
        Ok(Err(format!("the {role} gave no answer: {why}")))
    }
}
