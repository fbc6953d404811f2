//! Calling agents in the project: within the limits of money, time of day and usage, and with their cost on record.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::STATE;
use gatewalk_sys::{fs, hash, text};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::Serialize;

use super::guard::GuardedDocuments;
use super::{SnapshotCause, Workspace, take_out};
use crate::agents::money::{Total, Windows};
use crate::agents::{self, Order, roles};
use crate::config::Config;
use crate::config::run::{Role, Slot};
use crate::hosts::headless::{End, Reply};
use crate::install::trust;
use crate::work::attempts::{CALL_LOCK, LESSONS, Spend};
use crate::work::change::ChangeEvent;
use crate::work::usage::Usage;

const LONGEST_LIMIT_WAIT: SignedDuration = SignedDuration::from_mins(30);
/// A model that was asked for a judgement gets this many tries at giving one.
const TRIES: usize = 2;

/// What the person has set for these calls, beyond the config.
#[derive(Clone, Default)]
pub struct Limits {
    /// Fills the roles that the config leaves open.
    pub agent: Slot,
    pub timeout: Option<Duration>,
    pub idle: Option<Duration>,
    pub budget: Option<f64>,
    pub off_peak: bool,
}

/// What happens around a call. The keys are a public contract.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum CallEvent {
    /// A call that is no attempt, such as the judge's.
    Consulting {
        task: Option<u32>,
        role: Role,
        model: String,
    },
    Spent {
        task: Option<u32>,
        role: Role,
        model: String,
        usage: Usage,
        total: Total,
    },
    Waiting {
        why: String,
        until: Timestamp,
    },
    Notice {
        text: String,
    },
}

pub struct Called {
    pub reply: Reply,
    /// The spec, plan or task list, if the agent edited them. They have been put back.
    pub edited_documents: Vec<String>,
}

/// What a model that was asked for a judgement gave.
pub enum Consulted<T> {
    Answer(T),
    /// Why there is none.
    NoAnswer(String),
}

/// Whether time has passed, in which the person may have moved the work on.
#[derive(PartialEq)]
pub enum Delay {
    None,
    Waited,
}

pub struct Caller<'a, E> {
    limits: Limits,
    /// A run's lock, which is held for as long as the run or an agent of it lives.
    pub lock: Option<std::fs::File>,
    pub tell: &'a mut dyn FnMut(E),
    /// The calls that were made here, which are what the budget limits.
    pub spends: Vec<Spend>,
    total: Total,
    /// The slots whose hosts are known to run our hooks.
    cleared: Vec<Slot>,
}

impl<'a, E: From<CallEvent>> Caller<'a, E> {
    pub fn new(limits: Limits, lock: Option<std::fs::File>, tell: &'a mut dyn FnMut(E)) -> Self {
        Self { limits, lock, tell, spends: Vec::new(), total: Total::default(), cleared: Vec::new() }
    }

    pub fn notice(&mut self, text: String) {
        (self.tell)(CallEvent::Notice { text }.into());
    }

    /// Notes something that the person should look at, for the reviewer and the report.
    pub fn flag(&mut self, work: &mut Workspace, what: String) -> Result<()> {
        self.notice(format!("Flagged in {what}"));
        work.store.log_change(ChangeEvent::Flagged { what })
    }

    /// Who fills `role` as the config has it now, once it is known that its host runs our hooks.
    pub fn slot(&mut self, work: &mut Workspace, role: Role) -> Result<Option<Slot>> {
        let config = Config::of(&work.project)?;
        trust::require(&trust::pending(&work.project, &config)?)?;
        work.config = config;
        let slot = roles::slot(role, &work.config, &self.limits.agent)?;
        if let Some(slot) = slot.as_ref().filter(|slot| !self.cleared.contains(slot)) {
            if !self.cleared.iter().any(|other| slot.agent.is_some() && other.agent == slot.agent) {
                work.store.unlocked(|| agents::preflight(slot, &work.project))??;
            }
            self.cleared.push(slot.clone());
        }
        Ok(slot)
    }

    pub fn required_slot(&mut self, work: &mut Workspace, role: Role) -> Result<Slot> {
        Ok(self.slot(work, role)?.ok_or_else(|| Problem::internal(format!("nobody fills the role {role}")))?)
    }

    /// An order for the current task, if there is one. The agent may write nothing until `writable` is set.
    pub fn order(&self, work: &Workspace, slot: Slot, role: Role, prompt: String) -> Order {
        let (change, config) = (work.store.open_change(), &work.config.run);
        let task = change.and_then(|change| change.step()).map(|step| step.task.id);
        let log = match change {
            Some(change) => {
                let subject = task.map_or("change".into(), |id| format!("task-{id}"));
                change.file(&format!("calls/{}-{subject}-{role}.log", change.spent.len() + 1))
            }
            None => format!("{STATE}/reading-{}.log", hash::short(&prompt)),
        };
        Order {
            slot,
            role,
            task,
            prompt,
            writable: Vec::new(),
            lessons: change.map(|change| work.project.path(&change.file(LESSONS))),
            log: work.project.path(&log),
            timeout: self.limits.timeout.unwrap_or(config.timeout.unsigned_abs()),
            idle: self.limits.idle.unwrap_or(config.idle.unsigned_abs()),
        }
    }

    /// Returns once a call may be made, and fails if the budget is spent.
    pub fn wait_for_budget_and_window(&mut self, work: &mut Workspace) -> Result<Delay> {
        if let Some(budget) = self.limits.budget.filter(|budget| self.total.dollars() >= *budget) {
            let message = format!("the budget of ${budget:.2} is spent (${:.2})", self.total.dollars());
            return Err(Problem::new(message).hint("run it again to go on with a new budget").into());
        }
        let (windows, now) = (Windows::parse(&work.config.run.off_peak)?, ZonedDateTime::now());
        match windows.next_opening(&now).filter(|_| self.limits.off_peak && !windows.contains(&now)) {
            Some(opening) => self.wait(work, "for the off-peak window".into(), opening).map(|()| Delay::Waited),
            None => Ok(Delay::None),
        }
    }

    fn wait(&mut self, work: &mut Workspace, why: String, until: Timestamp) -> Result<()> {
        (self.tell)(CallEvent::Waiting { why, until }.into());
        work.store.unlocked(|| {
            // It sleeps in short stretches, because the clock goes on while the machine is suspended.
            while let Ok(left) = Duration::try_from(until.duration_since(Timestamp::now())) {
                std::thread::sleep(left.min(Duration::from_secs(30)));
            }
        })?;
        work.refresh(SnapshotCause::Resuming)
    }

    /// Makes the call in the project. A usage limit is waited out, and an agent that cannot work at all is an error.
    pub fn call(&mut self, work: &mut Workspace, order: &Order) -> Result<Called> {
        let mut patience = work.config.run.limit_wait;
        loop {
            let called = self.call_once(work, order)?;
            match &called.reply.end {
                End::Limited { why, retry_at } => {
                    let until = retry_at.filter(|at| *at > Timestamp::now()).unwrap_or(Timestamp::now() + patience);
                    patience = (patience * 2).min(LONGEST_LIMIT_WAIT);
                    let before = position(work);
                    self.wait(work, format!("out a usage limit ({})", text::clip(&text::one_line(why), 200)), until)?;
                    self.wait_for_budget_and_window(work)?;
                    if position(work) != before {
                        return Err(Problem::new("the plan or its active task changed during the wait").into());
                    }
                }
                End::Unusable(why) => return Err(Problem::new(format!("{} cannot work: {why}", order.agent())).into()),
                _ => return Ok(called),
            }
        }
    }

    /// However the call ends, the documents are put back. Only the planner is there to edit them.
    fn call_once(&mut self, work: &mut Workspace, order: &Order) -> Result<Called> {
        let guarded = (order.role != Role::Planner).then(|| GuardedDocuments::of(work));
        let (name, head) = (work.store.open_change().map(|change| change.name.clone()), work.now.head.clone());
        let _at_work = fs::lock(&work.project.path(STATE).join(CALL_LOCK))?;
        let reply = work.store.unlocked(|| order.place(&work.project.root, self.lock.as_ref(), &|| false))??;
        work.refresh(SnapshotCause::Agent)?;
        name.iter().try_for_each(|name| work.require_active(name))?;
        let restored = guarded.map(|guarded| guarded.restore(work)).transpose()?.unwrap_or_default();
        for (name, copy) in restored.iter().filter_map(|(name, copy)| Some((name, copy.as_ref()?))) {
            self.notice(format!(
                "{name} was edited while an agent was at work. It is put back; the edited text is {copy}."
            ));
        }
        if work.now.head != head {
            let place = order.task.map_or("the review".into(), |task| format!("task {task}"));
            self.flag(work, format!("{place}: HEAD moved while an agent was at work, so it may have committed"))?;
        }
        self.account(work, order, &reply)?;
        Ok(Called { reply, edited_documents: restored.into_iter().map(|(name, _)| name).collect() })
    }

    /// Puts the cost of a call on the record.
    pub fn account(&mut self, work: &mut Workspace, order: &Order, reply: &Reply) -> Result<()> {
        let Some(spend) = order.spend(reply, &work.config.run)? else { return Ok(()) };
        if self.limits.budget.is_some() && spend.usage.dollars.is_none() && self.total.unknown_calls() == 0 {
            self.notice(format!("The cost of {} is unknown, so the budget cannot limit it.", order.agent()));
        }
        work.store.log_change(ChangeEvent::Spent { spend: spend.clone() })?;
        self.count(spend);
        Ok(())
    }

    /// Holds a cost that is on the record against the budget.
    pub fn count(&mut self, spend: Spend) {
        self.total.add(&spend.usage);
        self.spends.push(spend.clone());
        let Spend { task, role, model, usage } = spend;
        (self.tell)(CallEvent::Spent { task, role, model, usage, total: self.total }.into());
    }

    /// Calls an agent that is to change none of the project's files, and undoes whatever it changes all the same.
    pub fn call_read_only(&mut self, work: &mut Workspace, order: &Order) -> Result<Reply> {
        (self.tell)(CallEvent::Consulting { task: order.task, role: order.role, model: order.agent() }.into());
        let before = work.now.tree.clone();
        let called = self.call(work, order)?;
        let edits = work.trees.deltas(&before, &work.now.tree)?;
        if let Some(taken) = take_out::edits(work, edits, "meddling")? {
            self.notice(format!("Files changed while the {} was at work. Gatewalk took out {taken}.", order.role));
        }
        Ok(called.reply)
    }

    /// Asks for a judgement, and asks again if `read` cannot make one of the answer.
    pub fn consult<T>(
        &mut self,
        work: &mut Workspace,
        slot: Slot,
        role: Role,
        prompt: String,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Consulted<T>> {
        let mut why = String::new();
        for _ in 0..TRIES {
            self.wait_for_budget_and_window(work)?;
            let order = self.order(work, slot.clone(), role, prompt.clone());
            let reply = self.call_read_only(work, &order)?;
            why = match (order.fault(&reply), read(&reply.message)) {
                (None, Some(answer)) => return Ok(Consulted::Answer(answer)),
                (fault, _) => fault.unwrap_or("its answer does not end as it was asked to".into()),
            };
        }
        Ok(Consulted::NoAnswer(format!("the {role} gave no answer: {why}")))
    }
}

impl<T> Consulted<T> {
    pub fn required(self) -> Result<T, Problem> {
        match self {
            Self::Answer(answer) => Ok(answer),
            Self::NoAnswer(why) => Err(Problem::new(why)),
        }
    }
}

/// The documents and the task that a prompt was written for.
fn position(work: &Workspace) -> (String, Option<u32>) {
    let step = work.store.open_change().and_then(|change| change.step());
    (work.store.digest.clone(), step.map(|step| step.task.id))
}
