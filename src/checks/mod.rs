//! Running check commands, and binding the result to the tree that they saw.

mod classify;
mod excerpt;
pub mod modules;
mod runners;
pub mod scratch;
#[cfg(test)]
mod tests;
pub mod trial;
mod weakened;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
pub use classify::environment_fault;
pub use excerpt::excerpt;
use gatewalk_sys::process::{self, Ending, Process};
use gatewalk_sys::project::Project;
use regex::Regex;
use serde::{Deserialize, Serialize};
pub use weakened::weakened_tests;

use crate::work::check_run::CheckRun;
use crate::work::job::Job;
use crate::work::summary::Summary;
use crate::work::trees::{Tree, Trees};

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub tree: Tree,
    pub commands: Vec<String>,
    /// Those of `commands` that have already passed on `tree`.
    pub green: Vec<String>,
    pub timeout: Duration,
    /// Whether a command whose test runner ran no test has failed.
    #[serde(default)]
    pub needs_tests: bool,
    /// The folder for their output, from the project's root.
    pub logs: String,
    /// The working tree's count of agents' actions at the start.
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
            let mut process = Process::from(shell(command, &project.root)).time_limit(request.timeout);
            let ending = process.log_until(&log, || job.is_cancelled())?;
            run.millis = Some(start.elapsed().as_millis() as u64);
            classify::classify(&mut run, ending, &log, request.needs_tests)?;
        }
        let failed = !run.is_green();
        runs.push(run);
        if failed {
            break;
        }
    }
    Ok(runs)
}

/// Matches where any of `patterns` does.
fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!("(?:{})", patterns.join(")|(?:"))).expect("the patterns are constants")
}
