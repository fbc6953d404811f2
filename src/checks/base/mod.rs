//! Whether a red check was red before the work began, and in the same tests.

mod answers;
mod checkout;
mod compare;
mod counts;
mod dependencies;
mod moves;
mod relocation;
#[cfg(all(test, unix))]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use answers::{Answer, Answers};
use anyhow::{Result, bail};
pub use checkout::{BaseCheckout, remove_left_over};
use gatewalk_sys::process::{Ending, Process};
use gatewalk_sys::project::Project;
use gatewalk_sys::text;

use super::failures::{self, Failures, Finished};
use super::{Request, classify, excerpt, runners};
use crate::work::baseline::Baseline;
use crate::work::check_run::{self, Before, CheckRun, WithoutWork};
use crate::work::job::Job;
use crate::work::summary::Summary;
use crate::work::trees::{Blob, Delta, Tree, Trees};

pub struct Comparison<'a> {
    pub project: &'a Project,
    pub job: &'a Job,
    pub request: &'a Request,
    pub trees: &'a Trees,
    /// The tree that the red run saw.
    pub tree: &'a Tree,
    /// How long a run on the base may go without printing anything.
    silence_limit: Option<Duration>,
}

impl<'a> Comparison<'a> {
    pub fn new(project: &'a Project, job: &'a Job, request: &'a Request, trees: &'a Trees, tree: &'a Tree) -> Self {
        Self { project, job, request, trees, tree, silence_limit: None }
    }

    /// How `run`, which began at `started`, stands to the base. `None` if it is not to be compared.
    pub fn before(&self, run: &CheckRun, started: SystemTime) -> Option<Before> {
        let base = self.request.base.as_ref().filter(|_| self.request.compared.contains(&run.command))?;
        let Ending::Exited(code @ 1..) = run.ending else { return None };
        self.compare(base, run, code, started).unwrap_or_else(|error| Some(Before::Unknown { why: one_line(&error) }))
    }

    fn compare(&self, base: &Baseline, run: &CheckRun, code: i32, started: SystemTime) -> Result<Option<Before>> {
        let (command, base) = (&run.command, base.measure(self.trees, self.tree)?.base);
        if Summary::load(self.project)?.worktree.is_green(&base, &check_run::key(command)) {
            return Ok(Some(Before::Passed));
        }
        let log = self.project.path(&run.log);
        let now = read(command, &self.project.root, &self.trees.files(self.tree)?, &log, started)?;
        if now.tests.is_empty() && self.request.red_by_design.contains(command) {
            return Ok(None);
        }
        // With no test named, the base can excuse nothing, so one that seems to hang is not worth the whole timeout.
        let patience = Duration::from_millis(run.millis.unwrap_or(0)) * 10 + Duration::from_secs(10);
        let silence_limit = now.tests.is_empty().then_some(patience);
        Self { silence_limit, ..*self }.compare_failures(&base, command, code, now).map(Some)
    }

    fn compare_failures(&self, base: &Tree, command: &str, code: i32, now: Failures) -> Result<Before> {
        if base == self.tree {
            return Ok(compare::red_runs((code, &now), (code, &now)));
        }
        let (old_code, old) = match self.answer(base, command)? {
            Answer::Passed { .. } => return Ok(Before::Passed),
            Answer::Unknown { why } => return Ok(Before::Unknown { why }),
            Answer::Failed { code, failures } => (code, failures),
        };
        let old =
            if old.tests == now.tests { old } else { moves::follow(old, &now, &self.trees.diff(base, self.tree)?) };
        let before = compare::red_runs((code, &now), (old_code, &old));
        // A failure or a kind of error that only the base has was fixed by the work, or comes from something that the
        // checkout lacks, such as an ignored file.
        // In that case the other tests may do so too, and running the work's own tree there tells which it is.
        if matches!(before, Before::SameFailures { .. })
            && (old.tests != now.tests || !old.causes.is_subset(&now.causes))
            && !self.answer(self.tree, command)?.fails_like(&now)
        {
            bail!(
                "the same files give another result in a scratch checkout; \
                 `prepare` under [ship] can bring what it lacks"
            );
        }
        Ok(before)
    }

    /// How `command` ends on `tree`, which has the work's tests and nothing else of it.
    pub fn without_work(&self, tree: &Tree, command: &str) -> WithoutWork {
        match self.answer(tree, command) {
            Ok(Answer::Passed { .. }) => WithoutWork::Passes,
            Ok(Answer::Failed { failures, .. }) if failures == Failures::default() => {
                WithoutWork::Unknown { why: "it finds no test to run there".into() }
            }
            Ok(Answer::Failed { ref failures, .. }) if let Some(why) = failures.why_no_test_failed() => {
                WithoutWork::Unknown { why: why.into() }
            }
            Ok(Answer::Failed { code, failures }) => {
                WithoutWork::Fails { code, tests: failures.tests.into_keys().collect() }
            }
            Ok(Answer::Unknown { why }) => WithoutWork::Unknown { why },
            Err(error) => WithoutWork::Unknown { why: one_line(&error) },
        }
    }

    /// `deltas` lead from `tree` to the present files, whose packages are the ones that are installed.
    fn key(&self, tree: &Tree, command: &str, deltas: &[Delta]) -> Result<String> {
        let manifests = deltas.iter().filter(|delta| dependencies::is_manifest(&delta.path));
        let versions: Vec<_> = manifests.map(|delta| delta.new.as_ref().map(|blob| &blob.id)).collect();
        Answers::key(&(tree, command, &self.request.prepare, self.request.timeout, versions))
    }

    /// How `command` ends on `tree`. An error is not stored, since another try may go better.
    fn answer(&self, tree: &Tree, command: &str) -> Result<Answer> {
        let deltas = self.trees.deltas(tree, self.tree)?;
        let (answers, key) = (Answers::of(self.project), self.key(tree, command, &deltas)?);
        if let Some(answer) = answers.get(&key) {
            return Ok(answer);
        }
        let answer =
            match (self.run(tree, command)?, deltas.iter().find(|delta| dependencies::is_manifest(&delta.path))) {
                // The packages that are installed now may be what broke the tests.
                (Answer::Failed { .. }, Some(manifest)) if self.request.prepare.is_none() => Answer::Unknown {
                    why: format!(
                        "{} has changed, and the base's own packages are not installed; \
                     `prepare` under [ship] in .gatewalk/config.toml can install them",
                        text::code(&manifest.path)
                    ),
                },
                (answer, _) => answer,
            };
        answers.put(&key, &answer)?;
        Ok(answer)
    }

    fn run(&self, tree: &Tree, command: &str) -> Result<Answer> {
        let began = Instant::now();
        let must_stop = || self.job.is_cancelled() || began.elapsed() > self.request.timeout;
        let files = self.trees.files(tree)?;
        let checkout = BaseCheckout::new(self.project, self.trees, &files, &must_stop)?;
        let log = self.job.file("base.log");
        let execute = |command: &str| {
            let mut process = Process::from(checkout.shell(command)?).time_limit(self.request.timeout);
            let start = Instant::now();
            let is_stalled = || {
                self.silence_limit.is_some_and(|limit| start.elapsed() > limit)
                    && log.metadata().is_ok_and(|it| it.len() == 0)
            };
            match process.log_until(&log, || self.job.is_cancelled() || is_stalled())? {
                Ending::Cancelled if is_stalled() => bail!("the run on the base took far longer, and printed nothing"),
                Ending::Cancelled => bail!("the run on the base was cancelled"),
                ending => Ok(classify::environment_fault(&ending, &log)?.map_or(ending, Ending::NotStarted)),
            }
        };
        if let Some(prepare) = &self.request.prepare {
            match execute(prepare)? {
                Ending::Exited(0) => checkout.restore_files(self.trees)?,
                ending => bail!("`prepare` under [ship] {ending} on the base"),
            }
        }
        let started = SystemTime::now();
        let code = match execute(command)? {
            Ending::Exited(code) => code,
            Ending::TimedOut => return Ok(Answer::Unknown { why: "it timed out on the base".into() }),
            ending => bail!("on the base it {ending}"),
        };
        let output = excerpt::output(&log)?;
        if checkout.has_reached_project(&output) {
            return Ok(Answer::Unknown { why: "the run on the base used the project's present files".into() });
        }
        let failures = read(command, &checkout.root, &files, &log, started)?;
        if code == 0 {
            return Ok(Answer::Passed { executed: failures.executed, skipped: failures.skipped });
        }
        // Tests that the base does not have yet did not fail there.
        let has_no_tests = failures.tests.is_empty() && runners::ran_no_tests(&output);
        Ok(Answer::Failed { code, failures: if has_no_tests { Failures::default() } else { failures } })
    }
}

fn read(
    command: &str,
    root: &Path,
    files: &BTreeMap<String, Blob>,
    log: &Path,
    started: SystemTime,
) -> Result<Failures> {
    let files: Vec<_> = files.keys().map(String::as_str).collect();
    failures::read(&Finished { command, root, files: &files, log, started })
}

fn one_line(error: &anyhow::Error) -> String {
    text::clip(&text::one_line(&format!("{error:#}")), 400).into()
}
