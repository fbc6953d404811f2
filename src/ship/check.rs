//! Checking a batch on its own, in a scratch checkout of the base commit with the batch's files uncommitted.

use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::project::{Project, STATE};

use super::batches::Batch;
use super::plan::ShipPlan;
use super::report::{BranchCheck, CheckResult};
use crate::checks::scratch::ScratchCheckouts;
use crate::checks::trial::Trial;
use crate::work::trees::Tree;

pub struct BatchChecker<'a> {
    plan: &'a ShipPlan<'a>,
    trial: Trial<'a>,
    scratches: ScratchCheckouts,
    is_red_on_base: BTreeMap<String, bool>,
}

impl<'a> BatchChecker<'a> {
    pub fn new(plan: &'a ShipPlan<'a>, lock: &'a std::fs::File) -> Self {
        let trial = Trial { project: plan.project, config: &plan.options.config, lock: Some(lock) };
        Self { plan, trial, scratches: ScratchCheckouts::new(plan.project), is_red_on_base: BTreeMap::new() }
    }

    /// Runs `checks` and fills in their results, up to the first failure. Returns that failure's report.
    pub fn check(&mut self, batch: &Batch, checks: &mut [BranchCheck]) -> Result<Option<String>> {
        let plan = self.plan;
        let tree = plan.trees.edit(&plan.base.tree, &batch.files)?;
        let [logs, base_logs] =
            [&format!("task-{}", batch.diffs[0].id), "base"].map(|name| format!("{STATE}/jobs/ship/{name}"));
        let mut scratch = self.enter(&tree, &logs)?;
        for BranchCheck { command, result } in checks {
            let is_tasks_own = batch.diffs.iter().any(|diff| diff.verify.contains(command) && !diff.is_fix);
            // Any other command is a module's check, and a module may well have no tests.
            let needs_tests = is_tasks_own || plan.options.config.verify.commands.contains(command);
            let Some(failure) = self.trial.run(&scratch, command, &logs, needs_tests)? else {
                *result = Some(CheckResult::Passed);
                continue;
            };
            let may_be_old = failure.is_red && !batch.diffs.iter().any(|diff| diff.verify.contains(command));
            if may_be_old && !self.is_red_on_base.contains_key(command) {
                let base = self.enter(&plan.base.tree, &base_logs)?;
                let is_red =
                    self.trial.run(&base, command, &base_logs, needs_tests)?.is_some_and(|failure| failure.is_red);
                self.is_red_on_base.insert(command.clone(), is_red);
                scratch = self.enter(&tree, &logs)?;
            }
            if !may_be_old || !self.is_red_on_base[command] {
                *result = Some(CheckResult::Failed);
                return Ok(Some(failure.report));
            }
            *result = Some(CheckResult::AlsoFailsOnBase);
        }
        Ok(None)
    }

    fn enter(&mut self, tree: &Tree, logs: &str) -> Result<Project> {
        let scratch = self.trial.enter(&mut self.scratches, self.plan.trees, tree, logs)?;
        self.plan.finished.data.iter().try_for_each(|(path, bytes)| fs::write_atomic(&scratch.path(path), bytes))?;
        Ok(scratch)
    }
}
