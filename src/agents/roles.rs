//! Who fills each role, and which worker a task gets.

use anyhow::Result;
use gatewalk_sys::error::Problem;

use crate::config::Config;
use crate::config::run::{Role, Slot};
use crate::hosts::headless;
use crate::plans::plan::{Kind, Task};

const SMALL_TASK_FILES: usize = 3;
const LARGE_TASK_FILES: usize = 8;

/// The slot for `role`: the config's, with `fallback` or the project's first host where that names no agent.
/// `None` for the dispatcher and the judge, unless the config asks for them.
pub fn slot(role: Role, config: &Config, fallback: &Slot) -> Result<Option<Slot>> {
    let set = config.run.roles.get(&role);
    if set.is_none() && matches!(role, Role::Dispatcher | Role::Judge) {
        return Ok(None);
    }
    let mut slot = set.cloned().unwrap_or_default();
    if slot.agent.is_some() && slot.command.is_some() {
        return Err(Problem::new(format!("[run.roles.{role}] names both an agent and a command"))
            .hint("keep one of them")
            .into());
    }
    if slot.agent.is_none() && slot.command.is_none() {
        slot.command.clone_from(&fallback.command);
        slot.agent =
            fallback.agent.or_else(|| headless::default_agent(&config.hosts)).filter(|_| slot.command.is_none());
    }
    match slot.agent {
        Some(agent) if slot.model.is_none() && slot.effort.is_none() => {
            let Slot { model, effort, .. } = headless::default_slot(agent, role);
            Ok(Some(Slot { model, effort, ..slot }))
        }
        None if slot.command.is_none() => {
            let hint = "install one of the project's hosts, or pass `--agent NAME` or `--agent-command CMD`";
            Err(Problem::new("there is no agent to run").hint(hint).into())
        }
        _ => Ok(Some(slot)),
    }
}

/// The worker that a task's kind and size call for.
pub fn first_worker(task: &Task) -> Role {
    match task.kind {
        Some(Kind::Design) => Role::Large,
        Some(Kind::Mechanical) if task.files.len() <= SMALL_TASK_FILES => Role::Small,
        None | Some(Kind::Ui) if task.files.len() > LARGE_TASK_FILES => Role::Large,
        _ => Role::Medium,
    }
}

/// Each failure calls the next stronger worker.
pub fn escalate(first: Role, failures: usize) -> Role {
    Role::WORKERS.into_iter().skip_while(|role| *role != first).nth(failures).unwrap_or(Role::Large)
}
