//! Running a process with its output going to a file.

use std::io;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::{Ending, Isolation, Process, kill_group, wait_for};

impl Process {
    /// Runs the process to its end, with both of its streams going to `log`. A daemon that it starts may stay.
    pub fn log_to(&mut self, log: &Path) -> Result<Ending> {
        let isolation = if self.time_limit.is_some() { Isolation::Group } else { Isolation::None };
        self.log_with_input(log, isolation, &|| false)
    }

    /// As `log_to`, but the process's whole group is ended once `cancelled` is true.
    pub fn log_until(&mut self, log: &Path, cancelled: impl Fn() -> bool) -> Result<Ending> {
        self.log_with_input(log, Isolation::Group, &cancelled)
    }

    fn log_with_input(&mut self, log: &Path, isolation: Isolation, cancelled: &dyn Fn() -> bool) -> Result<Ending> {
        let stdin = self.input_file().with_context(|| self.lost())?;
        self.command.command_mut().stdin(stdin);
        self.log(log, isolation, cancelled).with_context(|| self.lost())
    }

    pub(super) fn log(&mut self, log: &Path, isolation: Isolation, cancelled: &dyn Fn() -> bool) -> io::Result<Ending> {
        let started = Instant::now();
        log.parent().map(fs_err::create_dir_all).transpose()?;
        let output: std::fs::File = fs_err::File::create(log)?.into();
        self.command.command_mut().stderr(output.try_clone()?).stdout(output);
        let ending = match self.start(isolation) {
            Err(ending) => ending,
            Ok(mut child) => match wait_for(&mut *child, self.time_limit, cancelled)? {
                Some(status) => status.into(),
                None => {
                    let ending = if cancelled() { Ending::Cancelled } else { Ending::TimedOut };
                    #[cfg(unix)]
                    {
                        const SIGTERM: i32 = 15;
                        if child.signal(SIGTERM).is_ok() {
                            wait_for(&mut *child, Some(super::GRACE), &|| false)?;
                        }
                    }
                    kill_group(&mut *child);
                    ending
                }
            },
        };
        self.trace(&ending, started);
        Ok(ending)
    }
}
