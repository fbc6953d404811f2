//! What a run reports as it goes. The keys are a public contract.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::agents::money::Total;
use crate::config::run::Role;
use crate::flow::calling::CallEvent;
use crate::work::change::TaskState;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    AttemptStarted {
        task: u32,
        title: String,
        attempt: usize,
        role: Role,
        model: String,
    },
    AttemptFailed {
        task: u32,
        attempt: usize,
        why: String,
    },
    TaskDone {
        task: u32,
        title: String,
    },
    TaskBlocked {
        task: u32,
        why: String,
        patch: Option<String>,
    },
    Drafted {
        text: String,
    },
    Finished(Closing),
    #[serde(untagged)]
    Call(CallEvent),
}

impl From<CallEvent> for Event {
    fn from(event: CallEvent) -> Self {
        Self::Call(event)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunEnd {
    Done,
    /// Every task that could be done is, and some could not.
    Blocked,
    /// It stopped early, and the same command goes on from there.
    Paused,
}

/// The figures cover all runs of the change.
#[derive(Clone, Serialize)]
pub struct Closing {
    pub change: String,
    pub outcome: RunEnd,
    pub why: Option<String>,
    pub tasks: Vec<TaskRow>,
    pub roles: BTreeMap<Role, Total>,
    pub total: Total,
    /// What the person should look at, such as disabled tests.
    pub flags: Vec<String>,
    /// The review comments that were too unclear to become tasks.
    pub questions: Vec<String>,
    /// What Gatewalk took out of the working tree, each with the command that brings it back.
    pub taken_out: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct TaskRow {
    pub id: u32,
    pub title: String,
    pub state: TaskState,
    pub attempts: usize,
    pub total: Total,
}
