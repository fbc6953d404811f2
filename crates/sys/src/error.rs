//! Errors that carry their own next step.

use std::fmt;

use serde::Serialize;

/// The exit codes, which are a public contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Refused = 1,
    Usage = 2,
    StillRunning = 3,
    /// A fault in Gatewalk itself. It is `EX_SOFTWARE` of `sysexits.h`.
    Internal = 70,
    /// Only `tasks check` exits with this, to pass on that its command could not start.
    NotStarted = 127,
}

/// A failure that the reader can fix. It travels inside `anyhow::Error`.
#[derive(Debug)]
pub struct Problem {
    pub message: String,
    pub hint: Option<String>,
    pub exit: Exit,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None, exit: Exit::Refused }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self { exit: Exit::Usage, ..Self::new(message) }
    }

    /// Something that Gatewalk's own code should have made impossible.
    pub fn internal(message: impl Into<String>) -> Self {
        let hint = "this is a fault in Gatewalk, and no refusal; please report it, with the output of the same command \
                    under `--verbose`";
        Self { exit: Exit::Internal, ..Self::new(message).hint(hint) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// A stored file whose format is ahead of this build.
    pub fn newer_format(file: impl fmt::Display, found: u32, known: u32) -> Self {
        Self::new(format!("{file} has format version {found}, and this Gatewalk reads up to {known}"))
            .hint("upgrade Gatewalk, then run `gatewalk update`; the file was left as it is")
    }

    /// The one step that fixes `error`, if it names one.
    pub fn hint_of(error: &anyhow::Error) -> Option<&str> {
        error.downcast_ref::<Self>()?.hint.as_deref()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// What sort of error ended a command. The names are a public contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// Gatewalk understood the request, and says no.
    Refused,
    Usage,
    /// A file, a program or a server let it down.
    Failed,
    Internal,
}

impl ErrorKind {
    pub fn of(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<Problem>().map(|problem| problem.exit) {
            None => Self::Failed,
            Some(Exit::Usage) => Self::Usage,
            Some(Exit::Internal) => Self::Internal,
            Some(_) => Self::Refused,
        }
    }
}

/// `error` with its causes and, after `separator`, its hint if it has one.
pub fn with_hint(error: &anyhow::Error, separator: &str) -> String {
    Problem::hint_of(error).map_or_else(|| format!("{error:#}"), |hint| format!("{error:#}{separator}{hint}"))
}

/// Refuses a stored file whose format version is ahead of `known`. One that states no version passes.
pub fn check_format(file: impl fmt::Display, found: impl Into<Option<u32>>, known: u32) -> Result<(), Problem> {
    match found.into() {
        Some(found) if found > known => Err(Problem::newer_format(file, found, known)),
        _ => Ok(()),
    }
}

/// One thing wrong in a file that someone wrote, with its place and its fix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fault {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
    /// The JSON key is a public contract.
    #[serde(rename = "mend")]
    pub fix: String,
}

impl Fault {
    pub fn new(file: &str, line: impl Into<Option<usize>>, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { file: file.into(), line: line.into(), message: message.into(), fix: fix.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}\n  fix: {}", self.message, self.fix)
    }
}

/// The candidate that `typed` most likely meant.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(typed, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
