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
    /// How long the check took; `None` if an earlier result was reused.
    pub millis: Option<u64>,
    pub log: String,
    /// Whether it exited with 0, while its test runner said that no test ran.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ran_no_test: bool,
}

impl CheckRun {
    pub fn reused(command: &str, logs: &str) -> Self {
        Self {
            command: command.into(),
            ending: Ending::Exited(0),
            millis: None,
            log: format!("{logs}/{}.log", key(command)),
            ran_no_test: false,
        }
    }

    pub fn is_green(&self) -> bool {
        self.ending == Ending::Exited(0) && !self.ran_no_test
    }

    pub fn result(&self) -> String {
        match &self.ending {
            _ if self.ran_no_test => "exit 0, but it ran no test".into(),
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
