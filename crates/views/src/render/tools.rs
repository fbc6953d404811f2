//! Running the programs that a render needs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use gatewalk_jvm::build::jdk;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::process::{Ending, Process, with_path};
use itertools::Itertools;
use regex::Regex;

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const SHOWN_LINES: usize = 12;

/// Writes arguments for `java` or `javac` to `file`, since a classpath can outgrow a command line.
pub fn argument_file(file: &Path, arguments: impl IntoIterator<Item = OsString>) -> Result<OsString> {
    let quote = |argument: OsString| {
        let escaped = argument.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        format!("\"{escaped}\"\n")
    };
    fs::write_atomic(file, arguments.into_iter().map(quote).collect::<String>())?;
    Ok(with_path("@", file))
}

pub fn javac(sources: &[PathBuf], classpath: &[PathBuf], into: &Path, more: &[OsString]) -> Result<Command> {
    let fixed = ["-proc:none", "-nowarn", "-encoding", "UTF-8", "--release", "17", "-cp"].map(OsString::from);
    let arguments = fixed.into_iter().chain([std::env::join_paths(classpath)?, "-d".into(), into.into()]);
    let arguments = arguments.chain(more.iter().cloned()).chain(sources.iter().map(OsString::from));
    let mut command = Command::new(jdk::program("javac")?);
    // javac ends before the JVM's optimising compiler would have paid for itself.
    command.arg("-J-XX:TieredStopAtLevel=1").arg(argument_file(&into.with_extension("args"), arguments)?);
    Ok(command)
}

/// Runs `command` to its end. A failure quotes the lines of `log` that tell of it, passed through `rewrite`.
pub fn run(what: &str, mut command: Command, log: &Path, rewrite: impl Fn(&str) -> String) -> Result<()> {
    jdk::provide(&mut command);
    let program = command.get_program().display().to_string();
    let how = match Process::from(command).time_limit(TIME_LIMIT).log_to(log)? {
        Ending::Exited(0) => return Ok(()),
        Ending::NotStarted(why) => {
            Err(Problem::new(format!("cannot start {program}: {why}")).hint("make it executable: `chmod +x`"))?
        }
        Ending::TimedOut => format!("did not finish in {} minutes", TIME_LIMIT.as_secs() / 60),
        Ending::Signalled => "crashed".into(),
        _ => "failed".into(),
    };
    let said = rewrite(&error_lines(&fs::decode(&fs_err::read(log)?)));
    let hint = if said.contains("release version 17 not supported") || said.contains("invalid flag: --release") {
        "set JAVA_HOME to a JDK 17 or later".into()
    } else {
        format!("all output is in {}", log.display())
    };
    Err(Problem::new(format!("{what} {how}:{said}")).hint(hint).into())
}

/// The lines that name a file and a line, else the tool's own summary, else the last lines.
pub fn error_lines(log: &str) -> String {
    static PLACED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^\s*(e: |\[?(fatal )?error\]?:? ).*\.\w+:\d|\.\w+:\d+[:\d-]*:? (aapt: )?error").unwrap()
    });
    let is_noise = |line: &&str| {
        line.trim().is_empty()
            || line.starts_with("aapt2 W ")
            || line.contains("[Robolectric] WARN")
            || line.starts_with('\u{1b}')
    };
    let lines: Vec<_> = log.lines().filter(|line| !is_noise(line)).collect();
    let mut shown: Vec<_> = lines.iter().copied().filter(|line| PLACED.is_match(line)).collect();
    if shown.is_empty() {
        let first = |starts: &[&str]| lines.iter().position(|line| starts.iter().any(|start| line.starts_with(start)));
        // Gradle may log exceptions that it has got over before it says what stopped it.
        let summary =
            first(&["* What went wrong"]).or_else(|| first(&["[ERROR]", "Exception in", "java.", "org.", "Error"]));
        let rest = &lines[summary.unwrap_or(lines.len().saturating_sub(SHOWN_LINES))..];
        shown = rest.iter().copied().take_while(|line| !line.starts_with("* Try")).collect();
    }
    // Gradle says everything twice.
    let shown = shown.iter().map(|line| line.trim()).unique();
    shown.take(SHOWN_LINES).flat_map(|line| ["\n  ", line]).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn gradles_own_summary_wins_over_an_exception_that_it_got_over() {
        let log =
            "java.io.IOException: no manifest\n\tat a.B.c(B.java:1)\n* What went wrong:\nTask failed.\n* Try:\nMore.";
        assert_eq!(super::error_lines(log), "\n  * What went wrong:\n  Task failed.");
    }
}
