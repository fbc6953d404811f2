//! What an unattended run keeps in a change's log.

use serde::{Deserialize, Serialize};

use super::trees::Tree;
use super::usage::Usage;
use crate::config::run::Role;

/// These two lock files lie in the state's folder. The first is held while a run lives, and the second while one of its
/// agents is at work in the project itself.
pub const RUN_LOCK: &str = "run.lock";
pub const CALL_LOCK: &str = "call.lock";
/// The file in a change's folder that holds what one attempt leaves for the next.
pub const LESSONS: &str = "knowledge.md";

/// The task list that a change was made from, and to which only the status is written back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The list's path, absolute or from the project's root.
    pub file: String,
    /// Each task's id, with the key that finds the task in that file.
    pub keys: Vec<(u32, String)>,
    /// The titles of tasks that were ticked while an attempt was cut short, perhaps by its agent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubted: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The agent crashed, hung or gave up.
    Agent,
    Empty,
    /// The agent edited the plan, wrote outside its files, or broke a rule.
    Bounds,
    Check,
    Judge,
    /// A reviewer's findings stand.
    Review,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    /// A line that sums the failure up, then what the next attempt needs to know.
    pub text: String,
    /// A hash that two failures share if they differ only in numbers, such as times, and leave the same tree.
    pub fingerprint: String,
    /// The attempt's tree, if it lacked only the fixes of some lint findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partly_done: Option<Tree>,
}

impl Failure {
    pub fn headline(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AttemptState {
    #[default]
    Idle,
    Working,
    /// The agent has finished, and its work has yet to be checked.
    Delivered,
}

/// What an agent did in a scratch checkout, until it is brought into the project.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobWork {
    pub from: Tree,
    pub to: Tree,
    /// The same edit as a patch file, for whoever goes on without a run.
    pub patch: String,
    /// Why the agent did not get to its end, if it did not.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Attempts {
    pub job_work: Option<JobWork>,
    pub state: AttemptState,
    pub began_at: Option<jiff::Timestamp>,
    /// The failures since the task was last tried afresh.
    pub failures: Vec<Failure>,
    pub count: usize,
    /// The worker of the first attempt, from which failures escalate.
    pub first_worker: Option<Role>,
    /// Why the task was given up. It is set once the task's edits were taken out of the tree.
    pub given_up: Option<String>,
}

/// One model call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spend {
    pub task: Option<u32>,
    pub role: Role,
    pub model: String,
    pub usage: Usage,
}
