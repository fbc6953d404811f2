//! A model that reads the project while no change is open.

use anyhow::{Context, Result};
use gatewalk_sys::hash;
use gatewalk_sys::project::STATE;
use jiff::ZonedDateTime;

use super::calling::fault;
use crate::agents::{money, roles};
use crate::config::run::{Role, Slot};
use crate::flow::{SnapshotCause, Workspace, amend};
use crate::hosts::headless::{self, Call};
use crate::work::attempts::Spend;

/// Its hosts get no tool that writes.
const ROLE: Role = Role::Reviewer;

pub struct Reader {
    slot: Slot,
    pub spent: Vec<Spend>,
    /// The patches that hold what changed while it read, which was undone.
    pub undone: Vec<String>,
}

impl Reader {
    /// `fallback` fills the role where the config leaves it open.
    pub fn hire(work: &mut Workspace, fallback: &Slot) -> Result<Self> {
        let slot = roles::slot(ROLE, &work.config, fallback)?.context("nobody fills the role of the reviewer")?;
        let project = work.project.clone();
        work.store.unlocked(|| crate::agents::preflight(&slot, &project))??;
        Ok(Self { slot, spent: Vec::new(), undone: Vec::new() })
    }

    pub fn name(&self) -> String {
        headless::describe(&self.slot)
    }

    /// Its last message, or why it gave none.
    pub fn ask(&mut self, work: &mut Workspace, prompt: &str) -> Result<Result<String, String>> {
        let (dir, log) = (work.project.root.clone(), format!("{STATE}/reading-{}.log", hash::short(prompt)));
        let (timeout, idle) = (work.config.run.timeout.unsigned_abs(), work.config.run.idle.unsigned_abs());
        let (slot, log) = (&self.slot, &dir.join(log));
        let call = Call { slot, role: ROLE, task: None, prompt, dir: &dir, env: &[], log, timeout, idle, lock: None };
        let before = work.now.tree.clone();
        let reply = work.store.unlocked(|| headless::call(&call))??;
        work.refresh(SnapshotCause::Agent)?;
        let meddling = work.trees.deltas(&before, &work.now.tree)?;
        if !meddling.is_empty() {
            self.undone.push(amend::undo(work, &meddling, "meddling")?);
        }
        let usage = money::price(reply.usage, slot, reply.model.as_deref(), &work.config.run, &ZonedDateTime::now())?;
        self.spent.push(Spend { task: None, role: ROLE, model: reply.model.unwrap_or_else(|| self.name()), usage });
        Ok(fault(&reply.end, timeout, idle).map_or(Ok(reply.message), Err))
    }
}
