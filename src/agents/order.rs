//! One call of an agent, from its prompt to its cost. Every model that Gatewalk asks is asked through an [`Order`].

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::text;
use jiff::{SignedDuration, ZonedDateTime};

use super::money;
use crate::config::run::{Role, Run, Slot};
use crate::hosts::headless::{self, Call, End, Reply, WRITABLE_VARIABLE};
use crate::work::attempts::Spend;

const LESSONS_VARIABLE: &str = "GATEWALK_KNOWLEDGE";

/// A call that is ready to be made, on any thread.
pub struct Order {
    pub slot: Slot,
    pub role: Role,
    pub task: Option<u32>,
    pub prompt: String,
    /// Empty for an agent that only reads.
    pub writable: Vec<String>,
    /// The file of lessons that the agent may add to.
    pub lessons: Option<PathBuf>,
    pub log: PathBuf,
    pub timeout: Duration,
    /// How long the agent may print nothing.
    pub idle: Duration,
}

impl Order {
    /// Runs the agent in `dir`, until it ends or is `cancelled`. `lock` stays held while it lives, even if we die.
    pub fn place(&self, dir: &Path, lock: Option<&std::fs::File>, cancelled: &dyn Fn() -> bool) -> Result<Reply> {
        let mut env = vec![(WRITABLE_VARIABLE, serde_json::to_string(&self.writable)?)];
        env.extend(self.lessons.iter().map(|file| (LESSONS_VARIABLE, file.to_string_lossy().into())));
        let Self { slot, role, task, prompt, log, timeout, idle, .. } = self;
        let call =
            Call { slot, role: *role, task: *task, prompt, dir, env: &env, log, timeout: *timeout, idle: *idle, lock };
        headless::call(&call, cancelled)
    }

    /// Who is called, in a few words.
    pub fn agent(&self) -> String {
        headless::describe(&self.slot)
    }

    /// Why the agent did not get to its end, in a line.
    pub fn fault(&self, reply: &Reply) -> Option<String> {
        let shown = |limit| SignedDuration::try_from(limit).unwrap_or_default();
        match &reply.end {
            End::Finished => None,
            End::Failed(why) | End::Unusable(why) | End::Limited { why, .. } => {
                Some(format!("the agent failed: {}", text::clip(&text::one_line(why), 400)))
            }
            End::TimedOut => Some(format!("the agent was ended after {:#}", shown(self.timeout))),
            End::Idle => Some(format!("the agent was ended after {:#} of silence", shown(self.idle))),
        }
    }

    /// What the call cost. `None` if it never reached a model.
    pub fn spend(&self, reply: &Reply, config: &Run) -> Result<Option<Spend>> {
        if matches!(reply.end, End::Limited { .. } | End::Unusable(_)) && reply.usage.tokens.is_none() {
            return Ok(None);
        }
        let usage = money::price(reply.usage, &self.slot, reply.model.as_deref(), config, &ZonedDateTime::now())?;
        Ok(Some(Spend {
            task: self.task,
            role: self.role,
            model: reply.model.clone().unwrap_or_else(|| self.agent()),
            usage,
        }))
    }
}
