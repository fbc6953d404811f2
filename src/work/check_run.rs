//! One run of a check, as the logs keep it.

use std::fmt;

use gatewalk_sys::process::Ending;
use gatewalk_sys::{hash, text};
use serde::{Deserialize, Serialize};

use crate::plans::verify_line::CANNOT_FAIL;

/// How a shell reports a program that was ended by SIGPIPE.
const BROKEN_PIPE: i32 = 141;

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
    /// When it began, which tells its reports from older ones. Only the job that ran it knows that.
    #[serde(skip)]
    pub started: Option<std::time::SystemTime>,
    /// Whether it exited with 0, while its test runner said that no test ran.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ran_no_test: bool,
    /// For a red run that was compared: how the command does on the tree from before the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Before>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Before {
    Passed,
    /// `tests` are all that fail now, and each failed before too.
    SameFailures {
        tests: Vec<String>,
        /// Whether their failure ended the command, so that any later target, module or step never ran.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        stopped_early: bool,
    },
    /// Of the tests that fail now, `old` failed before too. Very long lists are cut.
    NewFailures {
        new: Vec<String>,
        old: Vec<String>,
    },
    /// This test failed before too, but the work names it, and so may be meant to fix it.
    Named {
        test: String,
    },
    /// It was red before too, but the failures cannot be compared.
    RedToo {
        why: String,
    },
    /// The base could not be run, or its run proves nothing.
    Unknown {
        why: String,
    },
}

/// By its runner's own count, a check ran fewer tests than on the base, or skipped more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FewerTests {
    pub command: String,
    pub ran: Counted,
    pub skipped: Counted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counted {
    pub before: usize,
    pub now: usize,
}

/// How a command ends on the tree from before the work, once the work's tests are added to that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WithoutWork {
    Passes,
    /// `tests` is empty if its output names none, as after a build error.
    Fails {
        code: i32,
        tests: Vec<String>,
    },
    Unknown {
        why: String,
    },
}

impl fmt::Display for WithoutWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passes => f.write_str("it passes without the change"),
            Self::Fails { code, tests } if tests.is_empty() => {
                write!(f, "it fails without the change (exit {code}, with no failed test named)")
            }
            Self::Fails { tests, .. } => write!(f, "it fails without the change, in {}", text::short_list(tests)),
            Self::Unknown { why } => write!(f, "it gives no result without the change: {why}"),
        }
    }
}

impl CheckRun {
    pub fn reused(command: &str, logs: &str) -> Self {
        Self {
            command: command.into(),
            ending: Ending::Exited(0),
            millis: None,
            started: None,
            log: format!("{logs}/{}.log", key(command)),
            ran_no_test: false,
            before: None,
        }
    }

    pub fn is_green(&self) -> bool {
        self.ending == Ending::Exited(0) && !self.ran_no_test
    }

    /// Only a stored config or plan can still hold such a command.
    pub fn cannot_fail(&self) -> bool {
        gatewalk_shell::cannot_fail(&self.command)
    }

    /// Whether it is red, but only in tests that failed before the work too.
    pub fn has_no_new_failure(&self) -> bool {
        matches!(self.before, Some(Before::SameFailures { .. }))
    }

    /// Whether the work may go on. Only a green run verifies it.
    pub fn passes(&self) -> bool {
        self.is_green() || self.has_no_new_failure()
    }

    pub fn result(&self) -> String {
        if let (Ending::Exited(code), Some(Before::SameFailures { tests, .. })) = (&self.ending, &self.before) {
            return format!("exit {code}, no new failures ({} failed before too)", text::count(tests.len(), "test"));
        }
        match &self.ending {
            _ if self.ran_no_test => "exit 0, but it ran no test".into(),
            Ending::Exited(0) if self.cannot_fail() => format!("exit 0, but it {CANNOT_FAIL}"),
            Ending::Exited(BROKEN_PIPE) => {
                "exit 141: a stage of a pipeline, such as `grep -q`, stopped reading before an earlier one had ended"
                    .into()
            }
            Ending::Exited(code) => format!("exit {code}"),
            Ending::Signalled => "ended by a signal".into(),
            Ending::TimedOut => "timed out".into(),
            Ending::Cancelled => "cancelled".into(),
            Ending::NotStarted(why) => format!("could not start: {why}"),
        }
    }

    /// How a red run stands to the tree from before the work, in a sentence.
    pub fn comparison(&self) -> Option<String> {
        Some(match self.before.as_ref()? {
            Before::Passed => return None,
            Before::SameFailures { tests, stopped_early } => {
                let rest =
                    if *stopped_early { " The command stops there, so any later part of it has not run." } else { "" };
                format!("These failed before the work too: {}.{rest}", text::short_list(tests))
            }
            Before::NewFailures { old, .. } if old.is_empty() => return None,
            Before::NewFailures { new, old } => format!(
                "New failures: {}. Leave the others, which failed before the work too: {}.",
                text::short_list(new),
                text::short_list(old)
            ),
            Before::RedToo { why } => {
                format!("It failed before the work too. Whether any failure is new cannot be told: {why}.")
            }
            Before::Named { test } => {
                format!(
                    "{} failed before too, but this work names it, and so may be meant to fix it.",
                    text::code(test)
                )
            }
            Before::Unknown { why } => format!("Whether it failed before the work too cannot be told: {why}."),
        })
    }

    pub fn describe(&self) -> String {
        let time =
            self.millis.map_or("already run on this tree".into(), |millis| format!("{:.1} s", millis as f64 / 1000.0));
        format!("{}: {} ({time})", text::code(&self.command), self.result())
    }
}
