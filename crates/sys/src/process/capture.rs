//! Running a process for what it prints.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::process::{Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Ending, Isolation, Process, kill_group, wait_for};

/// How much of each stream is kept of a process with a time limit.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

impl Process {
    /// Runs the process to its end, whatever its exit status. Not starting and timing out are a `ProcessError`.
    pub fn capture(&mut self) -> Result<Output> {
        let started = Instant::now();
        let outcome = match self.time_limit {
            None => self.capture_in_pipes(),
            Some(limit) => self.capture_in_files(limit),
        };
        let outcome = outcome.with_context(|| self.lost())?;
        let output = outcome.map_err(|ending| self.fail(ending, started))?;
        self.trace(&Ending::from(output.status), started);
        Ok(output)
    }

    /// Runs the process and returns its stdout. Any ending but success is a `ProcessError`, which quotes its stderr.
    pub fn stdout(mut self) -> Result<Vec<u8>> {
        let output = self.capture()?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(self.error(output.status.into(), &output.stderr).into()),
        }
    }

    /// Runs a server until `read` has what it wants from the lines of its stdout, and then ends its whole group.
    ///
    /// Its stdin stays open after the input, since a server ends when that does. No answer in time is `None`.
    pub fn read_answer<T: Send + 'static>(
        mut self,
        read: impl FnOnce(&mut dyn Iterator<Item = String>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let started = Instant::now();
        self.command.command_mut().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = self.start(Isolation::Group).map_err(|ending| self.fail(ending, started))?;
        let (mut stdin, stdout) = child.stdin().take().zip(child.stdout().take()).with_context(|| self.lost())?;
        let input = std::mem::take(&mut self.input);
        // The thread hands the pipe back, so it stays open for as long as `_writer` lives.
        let _writer = std::thread::spawn(move || stdin.write_all(&input).map(|()| stdin));
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            sender.send(read(&mut BufReader::new(stdout).lines().map_while(Result::ok))).is_ok()
        });
        let answer = answers.recv_timeout(self.time_limit.unwrap_or(Duration::MAX));
        let exit = child.inner_mut().try_wait().ok().flatten().map(Ending::from);
        kill_group(&mut *child);
        self.trace(&exit.unwrap_or(if answer.is_ok() { Ending::Cancelled } else { Ending::TimedOut }), started);
        Ok(answer.ok().flatten())
    }

    /// Pipes need no file and no polling, which keeps a call of git cheap.
    fn capture_in_pipes(&mut self) -> io::Result<Result<Output, Ending>> {
        let stdin = if self.input.is_empty() { Stdio::null() } else { Stdio::piped() };
        self.command.command_mut().stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = match self.start(Isolation::None) {
            Ok(child) => child,
            Err(ending) => return Ok(Err(ending)),
        };
        std::thread::scope(|scope| {
            if let Some(mut pipe) = child.stdin().take() {
                let input = &self.input;
                // If the program stops reading, its exit status says why.
                scope.spawn(move || pipe.write_all(input));
            }
            child.wait_with_output().map(Ok)
        })
    }

    /// A pipe would keep us waiting past the limit on a child that the process leaves behind.
    fn capture_in_files(&mut self, limit: Duration) -> io::Result<Result<Output, Ending>> {
        let (stdin, stdout, stderr) = (self.input_file()?, tempfile::tempfile()?, tempfile::tempfile()?);
        self.command.command_mut().stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = match self.start(Isolation::Group) {
            Ok(child) => child,
            Err(ending) => return Ok(Err(ending)),
        };
        let Some(status) = wait_for(&mut *child, Some(limit), &|| false)? else {
            // A hook may be waiting, so the group gets no time to tidy up.
            kill_group(&mut *child);
            return Ok(Err(Ending::TimedOut));
        };
        Ok(Ok(Output { status, stdout: read_back(stdout)?, stderr: read_back(stderr)? }))
    }
}

fn read_back(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
