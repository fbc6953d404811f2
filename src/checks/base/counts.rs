//! Whether a check that passed ran fewer tests than it does on the base, by its runner's own count.

use anyhow::Result;

use super::answers::{Answer, Answers};
use super::{Comparison, read};
use crate::checks::failures::Failures;
use crate::work::check_run::{CheckRun, Counted, FewerTests};
use crate::work::trees::Delta;
use crate::work::weight;

impl Comparison<'_> {
    /// A count that cannot be had is no finding, since the diff is read for the same short cuts.
    pub fn fewer_tests(&self, runs: &[CheckRun]) -> Vec<FewerTests> {
        let passed = runs.iter().filter(|run| run.is_green());
        passed
            .filter_map(|run| self.drop_in(run).inspect_err(|error| tracing::debug!("no count: {error:#}")).ok()?)
            .collect()
    }

    fn drop_in(&self, run: &CheckRun) -> Result<Option<FewerTests>> {
        let Some((base, started)) = self.request.base.as_ref().zip(run.started) else { return Ok(None) };
        let (command, log) = (&run.command, self.project.path(&run.log));
        if log.metadata()?.len() == 0 {
            return Ok(None);
        }
        let now = read(command, &self.project.root, &self.trees.files(self.tree)?, &log, started)?;
        if now.executed.is_empty() {
            return Ok(None);
        }
        let (answers, latest_key) = (Answers::of(self.project), Answers::key(&("latest", command))?);
        let latest = answers.get(&latest_key);
        for key in [self.key(self.tree, command, &[])?, latest_key] {
            answers.put(&key, &Answer::Passed { executed: now.executed.clone(), skipped: now.skipped })?;
        }
        let base = base.measure(self.trees, self.tree)?.base;
        let deltas = self.trees.deltas(&base, self.tree)?;
        // Running the base doubles the wait, so it takes a sign that the count may have dropped.
        let is_worth_a_run = match latest {
            Some(latest) => drop_from(&latest, &now).is_some(),
            None => deltas.iter().any(may_steer_tests) || may_move_tests(&deltas),
        };
        let old = match answers.get(&self.key(&base, command, &deltas)?) {
            Some(known) => known,
            None if is_worth_a_run && !deltas.is_empty() => self.answer(&base, command)?,
            None => return Ok(None),
        };
        Ok(drop_from(&old, &now).map(|(ran, skipped)| FewerTests { command: command.clone(), ran, skipped }))
    }
}

/// Only the runners and tasks that both runs have are compared. Gradle counts nothing for a task that is up to date.
fn drop_from(old: &Answer, now: &Failures) -> Option<(Counted, Counted)> {
    let (executed, skipped) = match old {
        Answer::Passed { executed, skipped } => (executed, *skipped),
        Answer::Failed { failures, .. } => (&failures.executed, failures.skipped),
        Answer::Unknown { .. } => return None,
    };
    let both = || executed.iter().filter_map(|(scope, before)| Some((*before, *now.executed.get(scope)?)));
    let ran = Counted { before: both().map(|it| it.0).sum(), now: both().map(|it| it.1).sum() };
    let is_alike = executed.keys().eq(now.executed.keys());
    let skipped = if is_alike { Counted { before: skipped, now: now.skipped } } else { Counted::default() };
    (ran.now < ran.before || skipped.now > skipped.before).then_some((ran, skipped))
}

fn may_steer_tests(delta: &Delta) -> bool {
    let is_setting =
        regex!(r"\.(toml|ini|cfg|gradle|kts|properties|json|ya?ml|sh)$|(^|/)(pom\.xml|Makefile)$|\.config\.");
    is_setting.is_match(&delta.path)
        || delta.path.ends_with("conftest.py")
        || (delta.new.is_none() && weight::is_test(&delta.path))
}

fn may_move_tests(deltas: &[Delta]) -> bool {
    let tests = || deltas.iter().filter(|delta| weight::is_test(&delta.path));
    tests().any(|delta| delta.old.is_none()) && tests().any(|delta| delta.old.is_some())
}
