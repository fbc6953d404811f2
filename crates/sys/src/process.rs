//! Running a command with a time limit, so that nothing it started outlives that limit.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Exited(i32),
    Signalled,
    TimedOut,
    Cancelled,
    NotStarted(String),
}

/// `line` as the system's shell would run it in `dir`.
pub fn shell(line: &str, dir: &Path) -> Command {
    // Models write commands for bash. On Windows that name can be WSL's, while Git's `sh` is bash too.
    let mut command = Command::new(if cfg!(unix) && which::which("bash").is_ok() { "bash" } else { "sh" });
    command.arg("-c").arg(line).current_dir(dir);
    command
}

/// `-Dname=path` and the like, for a path in any encoding.
pub fn with_path(option: &str, path: &Path) -> std::ffi::OsString {
    [option.as_ref(), path.as_os_str()].into_iter().collect()
}

/// Starts `command` so that it outlives this process and its terminal.
pub fn detach(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    command.spawn()
}

fn start_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

/// Runs `command` on `input`. `None` if it had not ended at `limit`; its whole group is then killed at once.
pub fn exchange(mut command: Command, input: &[u8], limit: Duration) -> io::Result<Option<Output>> {
    const MAX_OUTPUT_BYTES: u64 = 64 << 20;
    // Files, since a pipe would keep us waiting on a child that it leaves behind.
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let (mut child, mut status) = (start_group(command)?, None);
    poll(Some(limit), || {
        status = child.inner_mut().try_wait()?;
        Ok(status.is_some())
    })?;
    let Some(status) = status else { return child.start_kill().map(|()| None) };
    let read = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok(Some(Output { status, stdout: read(stdout)?, stderr: read(stderr)? }))
}

/// Runs `command` with its output going to `log`. At `limit`, or once `cancelled`, its whole group is ended.
pub fn run_logged(
    mut command: Command,
    log: &Path,
    limit: Duration,
    cancelled: impl Fn() -> bool,
) -> io::Result<Ending> {
    log.parent().map(fs_err::create_dir_all).transpose()?;
    let output: std::fs::File = fs_err::File::create(log)?.into();
    command.stderr(output.try_clone()?).stdout(output);
    let mut child = match start_group(command) {
        Ok(child) => child,
        Err(error) => return Ok(Ending::NotStarted(error.to_string())),
    };
    let mut status = None;
    // Only the leader is awaited: a build daemon that it leaves behind is meant to stay.
    poll(Some(limit), || {
        status = child.inner_mut().try_wait()?;
        Ok(status.is_some() || cancelled())
    })?;
    if let Some(status) = status {
        return Ok(status.code().map_or(Ending::Signalled, Ending::Exited));
    }
    let ending = if cancelled() { Ending::Cancelled } else { Ending::TimedOut };
    #[cfg(unix)]
    {
        const SIGTERM: i32 = 15;
        if child.signal(SIGTERM).is_ok() {
            poll(Some(Duration::from_secs(3)), || Ok(child.inner_mut().try_wait()?.is_some()))?;
        }
    }
    // This fails where the whole group has already gone.
    let _ = child.start_kill();
    Ok(ending)
}

/// Asks `done` again and again, less often as time passes. False if `limit` ran out first.
pub fn poll(limit: Option<Duration>, mut done: impl FnMut() -> io::Result<bool>) -> io::Result<bool> {
    let start = Instant::now();
    while !done()? {
        if limit.is_some_and(|limit| start.elapsed() >= limit) {
            return Ok(false);
        }
        std::thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(100)));
    }
    Ok(true)
}
