//! One run of a check, as the logs keep it.

use gatewalk_sys::process::Ending;
use gatewalk_sys::{hash, text};
use serde::{Deserialize, Serialize};

/// A command's name in the log and on disk.
pub fn key(command: &str) -> String {
    hash::short(command)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckRun {
    pub command: String,
    pub ending: Ending,
    /// `None` where an earlier result was reused.
    pub millis: Option<u64>,
    pub log: String,
}

impl CheckRun {
    pub fn reused(command: &str, logs: &str) -> Self {
        Self {
            command: command.into(),
            ending: Ending::Exited(0),
            millis: None,
            log: format!("{logs}/{}.log", key(command)),
        }
    }

    pub fn is_green(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    pub fn result(&self) -> String {
        match &self.ending {
            Ending::Exited(code) => format!("exit {code}"),
            Ending::Signalled => "ended by a signal".into(),
            Ending::TimedOut => "timed out".into(),
            Ending::Cancelled => "cancelled".into(),
            Ending::NotStarted(why) => format!("could not start: {why}"),
        }
    }

    pub fn describe(&self) -> String {
        let time =
            self.millis.map_or("already run on this tree".into(), |millis| format!("{:.1} s", millis as f64 / 1000.0));
        format!("{}: {} ({time})", text::code(&self.command), self.result())
    }
}
