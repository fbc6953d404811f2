//! Running check commands, and binding the result to the tree that they saw.

mod base;
mod classify;
mod excerpt;
mod failures;
pub mod junit;
pub mod modules;
mod runners;
pub mod scratch;
#[cfg(test)]
mod tests;
pub mod trial;
mod watch;

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use base::Comparison;
pub use base::{BaseCheckout, remove_left_over};
pub use classify::environment_fault;
pub use excerpt::excerpt;
pub use failures::{is_run_of, names_test};
use gatewalk_jvm::api::classpath::ApiCache;
use gatewalk_jvm::api::sync;
use gatewalk_jvm::build::jdk;
use gatewalk_sys::process::{self, Ending, Process};
use gatewalk_sys::project::Project;
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};
use watch::{AlwaysWritten, Stamps};

use crate::work::baseline::Baseline;
use crate::work::check_run::{CheckRun, FewerTests, WithoutWork};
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
    /// The start of the work, with which a red run is compared.
    #[serde(default)]
    pub base: Option<Baseline>,
    /// Those of `commands` that may be compared with `base`.
    #[serde(default)]
    pub compared: Vec<String>,
    /// Those of `compared` that are meant to fail on `base`, so that only the names of failed tests could tell anything.
    #[serde(default)]
    pub red_by_design: Vec<String>,
    /// The config's `[ship] prepare`, which runs first in a checkout of `base`.
    #[serde(default)]
    pub prepare: Option<String>,
    /// If set, the commands run on this tree instead, in a scratch checkout.
    #[serde(default)]
    pub without_work: Option<Tree>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobResult {
    /// The runs, up to the first that does not pass, count for `tree`. They end sooner if the files changed while
    /// the base ran.
    Ran {
        tree: Tree,
        runs: Vec<CheckRun>,
        /// What the checks changed: files that were only formatted, and those that they write in every run.
        rewritten: Vec<String>,
        /// What else changed meanwhile, which any process may have written.
        #[serde(default)]
        foreign: Vec<String>,
        #[serde(default)]
        fewer_tests: Vec<FewerTests>,
    },
    /// How each command ended on the tree without the work.
    Tried { outcomes: Vec<WithoutWork> },
    /// The agent changed files while they ran, so they prove nothing.
    Disturbed,
    /// A second run changed files that the first had not.
    Restless { paths: Vec<String> },
}

pub fn shell(command: &str, dir: &std::path::Path) -> Command {
    // A failure in any stage of a pipeline counts. An old `sh` lacks the option, and without `command` would exit.
    let mut shell = process::shell(&format!("command set -o pipefail 2>/dev/null; {command}"), dir);
    // A check may call `gatewalk`, which need not be on the person's PATH.
    let own = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    shell.env("PATH", std::env::join_paths(std::env::split_paths(&path).chain(own)).unwrap_or(path.clone()));
    jdk::provide(&mut shell);
    // Some test runners of JavaScript watch for changes unless they take themselves for CI. Builds that do so may sign
    // or publish, so no other command is told that.
    if std::env::var_os("CI").is_none() && regex!(r"\b(npm|pnpm|yarn|bun|npx)\b[^;&|]*test").is_match(command) {
        shell.env("CI", "true");
    }
    shell.stdin(Stdio::null()).env_remove(crate::config::run::TELEGRAM_TOKEN);
    shell
}

/// The work of a checks job.
pub fn run(project: &Project, trees: &Trees, job: &Job, request: Request) -> Result<JobResult> {
    remove_left_over(project);
    if let Some(tree) = &request.without_work {
        let comparison = Comparison::new(project, job, &request, trees, &request.tree);
        let outcomes = request.commands.iter().map(|command| comparison.without_work(tree, command)).collect();
        return Ok(if job.is_cancelled() { JobResult::Disturbed } else { JobResult::Tried { outcomes } });
    }
    let mut tree = request.tree.clone();
    let (mut written, mut always_written) = (BTreeSet::new(), AlwaysWritten::load(project));
    let mut runs = Vec::new();
    // A command may write files the first time that it is reached, and everything then runs again.
    let (mut may_write, mut reached) = (true, 0);
    loop {
        let green = if written.is_empty() { &request.green[..] } else { &[] };
        let stamps = Stamps::take(trees, &tree)?;
        let started = run_until_red(project, job, &request, green, &mut runs)?;
        let after = trees.snapshot()?.tree;
        let changed = trees.changed(&tree, &after)?;
        // A file that was changed and changed back may have been another when a check read it.
        let mut touched = stamps.touched_since(trees, &after);
        let has_agent_acted = Summary::load(project)?.worktree.actions != request.actions;
        if job.is_cancelled() || (has_agent_acted && !changed.is_empty()) {
            return Ok(JobResult::Disturbed);
        }
        if !has_agent_acted {
            always_written.add(touched.intersection(&written))?;
        }
        touched.retain(|path| !always_written.paths.contains(path));
        if has_agent_acted && !touched.is_empty() && !written.is_empty() {
            return Ok(JobResult::Disturbed);
        }
        let new: Vec<_> = changed.into_iter().chain(touched).filter(|path| !written.contains(path)).unique().collect();
        if !may_write && !new.is_empty() {
            return Ok(JobResult::Restless { paths: new });
        }
        let is_settled = new.is_empty() || !runs.iter().all(|run| matches!(run.ending, Ending::Exited(_)));
        written.extend(new);
        tree = after;
        if !is_settled {
            may_write = false;
            runs.clear();
            continue;
        }
        // Gradle is warm now. Its answer only sharpens later look-ups, so a failure is no fault of the work.
        for built in runs.iter().filter(|run| run.started.is_some() && matches!(run.ending, Ending::Exited(_))) {
            if let Err(error) = ApiCache::of(project).and_then(|cache| sync::after_build(&cache, &built.command)) {
                tracing::debug!("the classpath could not be asked for: {error:#}");
            }
        }
        // The runs are bound to `tree` by now, whatever is edited while the base runs.
        let comparison = Comparison::new(project, job, &request, trees, &tree);
        if let Some(last) = runs.last_mut() {
            last.before = comparison.before(last, started);
        }
        let goes_on = runs.len() < request.commands.len() && runs.iter().all(CheckRun::passes);
        if !goes_on || job.is_cancelled() || trees.snapshot()?.tree != tree {
            let fewer_tests = comparison.fewer_tests(&runs);
            let deltas = trees.deltas(&request.tree, &tree)?;
            let formatted = watch::only_formatted(trees, &deltas)?;
            let is_checks = |path: &String| formatted.contains(path) || always_written.paths.contains(path);
            let (rewritten, foreign) = deltas.into_iter().map(|delta| delta.path).partition(is_checks);
            return Ok(JobResult::Ran { tree, runs, rewritten, foreign, fewer_tests });
        }
        may_write |= runs.len() > reached;
        reached = reached.max(runs.len());
    }
}

/// Adds the runs of the commands that follow those in `runs`, up to the first that fails. Returns when the last began.
fn run_until_red(
    project: &Project,
    job: &Job,
    request: &Request,
    green: &[String],
    runs: &mut Vec<CheckRun>,
) -> Result<SystemTime> {
    let mut started = SystemTime::now();
    for command in &request.commands[runs.len()..] {
        let mut run = CheckRun::reused(command, &request.logs);
        if !green.contains(command) {
            started = SystemTime::now();
            let (start, log) = (Instant::now(), project.path(&run.log));
            let mut process = Process::from(shell(command, &project.root)).time_limit(request.timeout);
            let ending = process.log_until(&log, || job.is_cancelled())?;
            run.started = Some(started);
            run.millis = Some(start.elapsed().as_millis() as u64);
            classify::classify(&mut run, ending, &log, request.needs_tests)?;
        }
        let failed = !run.is_green();
        runs.push(run);
        if failed {
            break;
        }
    }
    Ok(started)
}

/// Matches where any of `patterns` does.
fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!("(?:{})", patterns.join(")|(?:"))).expect("the patterns are constants")
}
