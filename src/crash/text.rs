//! A crash as it is shown, and as it goes into a spec and the memory.

use std::fmt;

use gatewalk_crash::{Frame, Kind, Stack};
use gatewalk_sys::text;
use itertools::Itertools;

use super::Report;
use crate::memory::recall;
use crate::tickets;

/// These are shown from the top of a stack, whoever they belong to.
const TOP_FRAMES: usize = 3;
const MAX_OWN_FRAMES: usize = 8;
const MAX_STACKS: usize = 6;

impl Report {
    /// The frames that tell most: the top ones, the app's own, and those that the app's own have called.
    fn telling<'a>(&self, stack: &'a Stack) -> Vec<(usize, &'a Frame)> {
        let own = stack.frames.iter().positions(|frame| self.is_own(frame)).take(MAX_OWN_FRAMES);
        let wanted = own.flat_map(|at| [at.saturating_sub(1), at]).chain(0..TOP_FRAMES).sorted().dedup();
        wanted.filter_map(|at| Some((at, stack.frames.get(at)?))).collect()
    }

    /// The places in `crash.stacks` of those that are shown, the root cause first.
    fn shown(&self) -> Vec<usize> {
        let all = 0..self.crash.stacks.len();
        if self.crash.kind == Kind::Anr { all.take(MAX_STACKS).collect() } else { all.rev().take(MAX_STACKS).collect() }
    }

    /// A short trace in the JVM's own form, by which the memory knows the crash again.
    pub fn trace(&self) -> String {
        let stack = |at: usize| {
            let frames = self.telling(&self.crash.stacks[at]).into_iter().map(|(_, frame)| format!("\n    at {frame}"));
            self.crash.heading(at) + &frames.collect::<String>()
        };
        self.shown().into_iter().sorted().map(stack).join("\n")
    }

    /// The sentence above the trace in a spec.
    pub fn symptom(&self) -> String {
        let version =
            self.crash.version.as_ref().map(|it| format!(" in version {}", text::code(it))).unwrap_or_default();
        let what = if self.crash.kind == Kind::Anr { "stops responding" } else { "crashes" };
        format!("The app {what}{version}: {}.", text::code(&self.signature))
    }

    /// The app's own top frames, each with its source.
    pub fn own_lines(&self) -> String {
        let line = |it: &super::Place| Some(format!("{}:{}: {}", it.path, it.frame.line?, it.source.as_ref()?));
        self.places.iter().filter_map(line).take(TOP_FRAMES).join("\n")
    }

    /// All that is known besides the trace.
    pub fn findings(&self) -> String {
        let mut lines = Vec::new();
        lines.extend(self.mapping.iter().map(|path| format!("Retraced with {path}.")));
        if !self.libraries.is_empty() {
            lines.push(format!("Libraries in the trace, as the project pins them now: {}.", self.libraries.join(", ")));
        }
        lines.extend(self.documentation.iter().map(|it| format!("Read what the top library frame promises: {it}")));
        if !self.remembered.is_empty() {
            lines.push(recall::render("The project has met this crash before:", &self.remembered));
        }
        if !self.tickets.is_empty() {
            lines.push(format!("Tickets that name it:\n{}", tickets::list(&self.tickets)));
        }
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.join("\n")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.symptom())?;
        for (place, at) in self.shown().into_iter().enumerate() {
            let stack @ Stack { name, message, frames } = &self.crash.stacks[at];
            let lead = match (self.crash.kind, place) {
                (Kind::Exception, 0) => "Root cause:",
                (Kind::Exception, _) => "Wrapped in:",
                (Kind::Anr, 0) => "The thread that hangs:",
                (Kind::Anr, _) => "It waits for the thread:",
            };
            let name = if name.is_empty() { "(not named)" } else { name };
            writeln!(f, "\n{lead} {name}{}{message}", if message.is_empty() { "" } else { ": " })?;
            let mut next = 0;
            for (at, frame) in self.telling(stack).into_iter().chain([(frames.len(), &Frame::default())]) {
                if at > next {
                    writeln!(f, "    ... {} more", at - next)?;
                }
                next = at + 1;
                if at < frames.len() {
                    self.write_frame(f, frame)?;
                }
            }
        }
        write!(f, "\n{}", self.findings())
    }
}

impl Report {
    fn write_frame(&self, f: &mut fmt::Formatter<'_>, frame: &Frame) -> fmt::Result {
        let others = if frame.or.is_empty() { String::new() } else { format!(", or {}", text::short_list(&frame.or)) };
        writeln!(f, "    at {frame}{others}")?;
        let Some(place) = self.place_of(frame) else { return Ok(()) };
        match frame.line.zip(place.source.as_ref()) {
            Some((line, source)) => writeln!(f, "       {}:{line}: {source}", place.path),
            None => writeln!(f, "       {}", place.path),
        }
    }
}

/// What `gatewalk api` calls the frame's class, or its method. A function of a Kotlin file has no class there.
pub fn symbol(frame: &Frame, with_method: bool) -> String {
    let class = frame.class.split('$').next().unwrap_or_default();
    let method = frame.method.split(['$', '-']).next().filter(|name| name.starts_with(char::is_alphabetic));
    match (class.rsplit_once('.').filter(|_| class.ends_with("Kt")), method) {
        (Some((package, _)), Some(method)) => format!("{package}.{method}"),
        (None, Some(method)) if with_method && class == frame.class => format!("{class}.{method}"),
        _ => class.into(),
    }
}

pub fn documentation(frame: &Frame, artifact: Option<&str>) -> String {
    let class = frame.class.split('$').next().unwrap_or_default();
    let is_googles = ["android.", "androidx.", "java.", "javax."].iter().any(|start| class.starts_with(start));
    let page = match artifact {
        _ if is_googles && !class.ends_with("Kt") => {
            format!(", and https://developer.android.com/reference/{}", class.replace('.', "/"))
        }
        Some(artifact) if !is_googles => format!(", and https://javadoc.io/doc/{}", artifact.replace(':', "/")),
        _ => String::new(),
    };
    format!("{}{page}", text::code(&format!("gatewalk api {} --source", text::quoted(&symbol(frame, true)))))
}
