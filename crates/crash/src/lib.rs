//! Reading, retracing and recognising JVM crashes and ANRs.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod event;
mod line;
mod log;
mod mapping;
pub mod signature;
#[cfg(test)]
mod tests;
mod trace;

use std::fmt;
use std::sync::LazyLock;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
pub use mapping::Mapping;
use regex::Regex;
use serde::Serialize;

/// The largest log or event that is read.
pub const MAX_BYTES: u64 = 64 << 20;
const MAX_MESSAGE_BYTES: usize = 1000;

/// The JSON keys are a public contract.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Crash {
    pub kind: Kind,
    /// The app's version, where the report names it, such as `1.2 (34)`.
    pub version: Option<String>,
    /// For an exception, what was thrown and then each cause. For an ANR, the main thread and then each thread that
    /// holds the lock which the one before it waits for.
    pub stacks: Vec<Stack>,
    /// What the reader should know about the report, such as that it is cut off.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Exception,
    Anr,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stack {
    /// The exception's class, or the thread's name. It is empty where the report has lost it.
    pub name: String,
    /// The exception's message, or the thread's state.
    pub message: String,
    /// The innermost frame comes first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Frame {
    pub class: String,
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The other methods that the mapping allows, for a frame that had no line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub or: Vec<String>,
}

/// Reads a log, a trace or an event. `name` is what an error calls it.
pub fn read(content: &str, name: &str) -> Result<Crash> {
    let mut crash = event::read(content).map_or_else(|text| trace::read(&text), Some).ok_or_else(|| {
        let hint = match content.contains("backtrace:") || content.contains("#00 pc ") {
            true => "its frames are native ones; the NDK's `ndk-stack` reads those",
            false if content.trim_start().starts_with('{') => "save one whole event of Crashlytics or Sentry as JSON",
            false => "give logcat's output, a JVM trace, or a report of Crashlytics, Sentry or Play Console",
        };
        Problem::new(format!("{name} holds no stack trace of the JVM")).hint(hint)
    })?;
    for stack in &mut crash.stacks {
        let message = without_personal_data(&text::one_line(&stack.message));
        stack.message = text::clip(&message, MAX_MESSAGE_BYTES).into();
    }
    Ok(crash)
}

/// A message may quote an address, or a request with its parameters.
fn without_personal_data(message: &str) -> String {
    static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
        let email = r"[\w.+-]+(?:@|%40)[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b";
        let address = r"\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[0-9a-f]{4}(?:::?[0-9a-f]{1,4}){2,7}\b";
        let secret = r"(?<kept>://[^\s?#@]+[?#]|\b(?i:bearer) |\bBasic )\S+|(?<scheme>://)[^\s/]+@\S+";
        Regex::new(&format!("{secret}|{email}|{address}")).expect("it is valid")
    });
    PERSONAL.replace_all(message, "${kept}${scheme}[left out]").into()
}

impl Crash {
    /// The root cause of an exception, or the main thread of an ANR.
    pub fn root(&self) -> &Stack {
        let root = if self.kind == Kind::Anr { self.stacks.first() } else { self.stacks.last() };
        root.expect("a crash has a stack")
    }

    /// The stacks in the order in which they explain the crash.
    pub fn by_relevance(&self) -> Vec<&Stack> {
        if self.kind == Kind::Anr { self.stacks.iter().collect() } else { self.stacks.iter().rev().collect() }
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.by_relevance().into_iter().flat_map(|stack| &stack.frames)
    }

    /// The line above the frames of the stack at `at`, as the JVM writes it.
    pub fn heading(&self, at: usize) -> String {
        let Stack { name, message, .. } = &self.stacks[at];
        match (self.kind, at) {
            // Sentry gives an ANR this name, and with it the memory knows one like any exception.
            (Kind::Anr, 0) => format!("android.app.ApplicationNotResponding: \"{name}\" {message}"),
            (Kind::Anr, _) => format!("The lock is held by the thread \"{name}\" {message}"),
            _ => {
                let name = if name.is_empty() { "java.lang.Throwable" } else { name };
                let (lead, colon) =
                    (if at > 0 { "Caused by: " } else { "" }, if message.is_empty() { "" } else { ": " });
                format!("{lead}{name}{colon}{message}")
            }
        }
        .trim_end()
        .into()
    }
}

impl Frame {
    /// `qualified` is a class and its method.
    fn named(qualified: &str, file: Option<&str>, line: Option<u32>) -> Option<Self> {
        let (class, method) = qualified.rsplit_once('.')?;
        let (file, line) = (file.filter(|file| !file.is_empty()).map(Into::into), line.filter(|line| *line > 0));
        Some(Self { class: class.into(), method: method.into(), file, line, or: Vec::new() })
    }

    /// The name of its source file, unless a shrinker has taken that away.
    pub fn source_file(&self) -> Option<&str> {
        self.file.as_deref().filter(|file| file.ends_with(".kt") || file.ends_with(".java"))
    }

    /// Whether its class has a name such as `a.b` or `aq2`, which only a shrinker gives.
    pub fn looks_shrunk(&self) -> bool {
        let name = self.class.rsplit('.').next().unwrap_or_default().split('$').next().unwrap_or_default();
        let is_short = match name.starts_with(char::is_lowercase) {
            true => name.len() <= 3 && !name.starts_with("zz"),
            false => name.len() <= 2 && name != "_" && self.source_file().is_none(),
        };
        // Google Play services load modules of their own, and name them in the place of a file.
        is_short && !self.file.as_ref().is_some_and(|file| file.contains("com.google."))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}.{}({}{line})", self.class, self.method, self.file.as_deref().unwrap_or("Unknown Source"))
    }
}
