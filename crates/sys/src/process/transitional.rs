//! Older names for the runner, for callers that do not use `Process` yet.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use process_wrap::std::ChildWrapper;

use super::{Ending, Isolation, Process};

/// Use `Process::detach`.
pub fn detach(command: Command) -> anyhow::Result<Box<dyn ChildWrapper>> {
    let (mut process, started) = (Process::from(command), Instant::now());
    let child = process.start(Isolation::Detached).map_err(|ending| process.fail(ending, started))?;
    process.trace(&"was detached", started);
    Ok(child)
}

/// Use `Process::log_until`.
pub fn run_logged(command: Command, log: &Path, limit: Duration, cancelled: impl Fn() -> bool) -> io::Result<Ending> {
    Process::from(command).time_limit(limit).log(log, Isolation::Group, &cancelled)
}

/// Use `Process::supervise`.
pub mod supervise {
    use std::fs::File;
    use std::path::Path;
    use std::process::{Command, ExitStatus};
    use std::time::Duration;

    use crate::process::{self, Process, Supervision};

    pub struct Terms<'a> {
        pub input: &'a str,
        pub log: &'a Path,
        pub timeout: Duration,
        /// How long it may print nothing.
        pub idle: Duration,
        /// A locked file. If this process dies, it stays locked until the program has been ended.
        pub lock: Option<&'a File>,
        pub cancelled: &'a dyn Fn() -> bool,
    }

    #[derive(Debug, PartialEq, Eq)]
    pub enum Ending {
        Exited(ExitStatus),
        TimedOut,
        Idle,
        Cancelled,
        NotStarted(String),
    }

    /// How a program ended, and the last of what it printed.
    #[derive(Debug)]
    pub struct Finished {
        pub ending: Ending,
        pub stdout: String,
        pub stderr: String,
    }

    pub fn run(command: Command, terms: &Terms, on_line: &mut dyn FnMut(&[u8])) -> anyhow::Result<Finished> {
        let Terms { input, log, timeout, idle, lock, cancelled } = *terms;
        let supervision = Supervision { log, silence_limit: Some(idle), lock, cancelled };
        let done = Process::from(command).input(input).time_limit(timeout).supervise(&supervision, on_line)?;
        let ending = match (done.status, done.ending) {
            (Some(status), _) => Ending::Exited(status),
            (_, process::Ending::NotStarted(why)) => Ending::NotStarted(why),
            (_, process::Ending::Cancelled) => Ending::Cancelled,
            _ if done.fell_silent => Ending::Idle,
            _ => Ending::TimedOut,
        };
        Ok(Finished { ending, stdout: done.stdout, stderr: done.stderr })
    }
}
