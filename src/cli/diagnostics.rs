//! `--verbose` and `GATEWALK_LOG`: which processes ran, and why a gate answered as it did.

use std::io::{self, Write};
use std::sync::Mutex;

use anyhow::Result;
use gatewalk_sys::home::Home;
use gatewalk_sys::secrets;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Past this size the log is set aside for a new one, so at most twice as much is kept.
const MAX_LOG_BYTES: u64 = 4 << 20;

/// Whether `GATEWALK_LOG` asks for diagnostics. This is all that a hook pays for them when it does not.
pub fn is_asked_for() -> bool {
    let is_no =
        |value: &std::ffi::OsString| ["", "0", "off", "false", "no"].iter().any(|no| value.eq_ignore_ascii_case(no));
    std::env::var_os("GATEWALK_LOG").is_some_and(|value| !is_no(&value))
}

pub fn to_stderr() {
    start(io::stderr());
}

/// For a hook or a job, whose streams belong to another program.
pub fn to_file() -> Result<()> {
    let folder = Home::locate()?.logs();
    gatewalk_sys::fs::make_private(&folder)?;
    let file = folder.join("gatewalk.log");
    if file.metadata().is_ok_and(|file| file.len() > MAX_LOG_BYTES) {
        fs_err::rename(&file, file.with_extension("old.log"))?;
    }
    start(fs_err::OpenOptions::new().create(true).append(true).open(file)?);
    Ok(())
}

fn start(sink: impl Write + Send + 'static) {
    // Libraries log whole requests, which may hold anything.
    let ours = Targets::new().with_target("gatewalk", Level::DEBUG);
    let lines =
        tracing_subscriber::fmt::layer().with_level(false).with_target(false).with_writer(Mutex::new(Masked(sink)));
    tracing_subscriber::registry().with(lines).with(ours).init();
}

/// Masks credentials. The formatter hands it one whole line at a time.
struct Masked<W>(W);

impl<W: Write> Write for Masked<W> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.write_all(secrets::mask(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
