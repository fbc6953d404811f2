//! Running check commands, and binding the result to the tree that they saw.

mod excerpt;
pub mod modules;
pub mod scratch;
pub mod trial;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
pub use excerpt::{excerpt, output};
use gatewalk_sys::process::{self, Ending};
use gatewalk_sys::project::Project;
use gatewalk_sys::text;
use serde::{Deserialize, Serialize};

use crate::work::check_run::CheckRun;
use crate::work::job::Job;
use crate::work::summary::Summary;
use crate::work::trees::{Tree, Trees};

/// What a sandbox or a missing tool prints, where the code is not at fault.
const ENVIRONMENT_SIGNS: [&str; 6] = [
    "Read-only file system",
    "JAVA_HOME is not set",
    "JAVA_HOME is set to an invalid directory",
    "SDK location not found",
    "Could not create parent directory for lock file",
    "Could not determine a usable wildcard IP",
];

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub tree: Tree,
    pub commands: Vec<String>,
    /// Those of `commands` that have already passed on `tree`.
    pub green: Vec<String>,
    pub timeout: Duration,
    /// The folder for their output, from the project's root.
    pub logs: String,
    /// The worktree's count of agents' actions at the start.
    pub actions: u64,
    /// Whether the caller keeps a warm index, which the job then shares.
    pub warm: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobResult {
    /// The runs, up to the first that failed, count for `tree`. `rewritten` is what the checks changed.
    Ran { tree: Tree, runs: Vec<CheckRun>, rewritten: Vec<String> },
    /// The agent changed files while they ran, so they prove nothing.
    Disturbed,
    /// A second run changed files that the first had not.
    Restless { paths: Vec<String> },
}

pub fn shell(command: &str, dir: &std::path::Path) -> Command {
    let mut shell = process::shell(command, dir);
    // A check may call `gatewalk`, which need not be on the person's PATH.
    let own = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    shell.env("PATH", std::env::join_paths(std::env::split_paths(&path).chain(own)).unwrap_or(path.clone()));
    shell.stdin(Stdio::null()).env_remove(crate::config::run::TELEGRAM_TOKEN);
    shell
}

/// The work of a checks job.
pub fn run(project: &Project, job: &Job, request: Request) -> Result<JobResult> {
    let mut trees = Trees::open(project)?;
    if request.warm {
        trees.keep_warm();
    }
    let mut tree = request.tree.clone();
    let mut rewritten: Vec<String> = Vec::new();
    loop {
        let is_first = rewritten.is_empty();
        let runs = run_all(project, job, &request, if is_first { &request.green } else { &[] })?;
        let after = trees.snapshot()?.tree;
        let changed = trees.changed(&tree, &after)?;
        if job.is_cancelled() || (!changed.is_empty() && Summary::load(project)?.worktree.actions != request.actions) {
            return Ok(JobResult::Disturbed);
        }
        let new: Vec<_> = changed.into_iter().filter(|path| rewritten.binary_search(path).is_err()).collect();
        if !is_first && !new.is_empty() {
            return Ok(JobResult::Restless { paths: new });
        }
        let is_final = new.is_empty() || !runs.iter().all(|run| matches!(run.ending, Ending::Exited(_)));
        rewritten.extend(new);
        rewritten.sort();
        tree = after;
        if is_final {
            return Ok(JobResult::Ran { tree, runs, rewritten });
        }
    }
}

fn run_all(project: &Project, job: &Job, request: &Request, green: &[String]) -> Result<Vec<CheckRun>> {
    let mut runs = Vec::new();
    for command in &request.commands {
        let mut run = CheckRun::reused(command, &request.logs);
        if !green.contains(command) {
            let (start, log) = (Instant::now(), project.path(&run.log));
            run.ending =
                process::run_logged(shell(command, &project.root), &log, request.timeout, || job.is_cancelled())?;
            run.millis = Some(start.elapsed().as_millis() as u64);
            if let Some(why) = environment_fault(&run.ending, &log)? {
                run.ending = Ending::NotStarted(why);
            }
        }
        let failed = !run.is_green();
        runs.push(run);
        if failed {
            break;
        }
    }
    Ok(runs)
}

/// Why a failed command never got as far as the code, if it did not.
pub fn environment_fault(ending: &Ending, log: &std::path::Path) -> Result<Option<String>> {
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
