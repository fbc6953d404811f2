//! What the end of a check means. Every check is judged here, wherever it ran.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::process::Ending;
use gatewalk_sys::text;

use super::excerpt::output;
use super::runners::ran_no_tests;
use crate::work::check_run::CheckRun;

/// What a sandbox or a missing tool prints, where the code is not at fault.
const ENVIRONMENT_SIGNS: &[&str] = &[
    "Read-only file system",
    "read-only file system",
    "JAVA_HOME is not set",
    "JAVA_HOME is set to an invalid directory",
    "SDK location not found",
    "Could not create parent directory for lock file",
    "Timeout waiting to lock ",
    "Could not determine a usable wildcard IP",
    "JAVA_HOME environment variable is not defined correctly",
    // The `java` that every Mac has, with no JDK behind it.
    "Unable to locate a Java Runtime",
    "No Java runtime present",
    // The sandboxes of macOS and Windows deny a write or a socket, where Linux's has a read-only mount.
    ".lck (Operation not permitted)",
    ".lock (Operation not permitted)",
    ".lck (Access is denied)",
    ".lock (Access is denied)",
    "java.net.SocketException: Operation not permitted",
    "Failed to load native library 'libnative-platform",
    "sandbox_apply: Operation not permitted",
    // Apple's other stubs, with no Xcode behind them.
    "invalid active developer path",
    "requires Xcode, but active developer directory",
    "You have not agreed to the Xcode license",
];

/// Fills in how `run` went, from how its process ended and from what it wrote to `log`.
/// Without `needs_tests`, a command may pass with no test, as the check of a module that has none does.
pub fn classify(run: &mut CheckRun, ending: Ending, log: &Path, needs_tests: bool) -> Result<()> {
    run.ran_no_test = needs_tests && ending == Ending::Exited(0) && ran_no_tests(&output(log)?);
    run.ending = environment_fault(&ending, log)?.map_or(ending, Ending::NotStarted);
    Ok(())
}

/// Why a failed command never got as far as the code, if it did not.
pub fn environment_fault(ending: &Ending, log: &Path) -> Result<Option<String>> {
    let Ending::Exited(code @ 1..) = ending else { return Ok(None) };
    let output = output(log)?;
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let sign = match code {
        // The shell's own codes for "cannot execute" and "not found".
        126 | 127 => Some(*lines.last().unwrap_or(&"the command was not found")),
        // Further down a long log, such words come from the tests themselves.
        _ => lines.iter().take(20).find(|line| ENVIRONMENT_SIGNS.iter().any(|sign| line.contains(sign))).copied(),
    };
    Ok(sign.map(|line| text::clip(&text::one_line(line), 300).into()))
}
