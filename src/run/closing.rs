//! After the last task: the scan, the review of the whole change, and the final checks.

use anyhow::Result;
use gatewalk_sys::error::Problem;

use super::{Runner, inspect};
use crate::agents::prompts;
use crate::config::run::Role;
use crate::config::{Gate, Mode, Tier};
use crate::flow::next::{self, Options};
use crate::flow::{SnapshotCause, checking, person};
use crate::hosts::headless;
use crate::plans::plan::Task;
use crate::work::brief::bullets;
use crate::work::change::{ChangeEvent, FixCause, Phase};
use crate::work::review::Verdict;

/// One run opens at most this many fix tasks.
const MAX_FIXES: usize = 3;

impl Runner<'_> {
    /// Takes one step toward `done`, by the same gates as `gatewalk next`.
    pub(super) fn close_change(&mut self) -> Result<()> {
        if self.check_modules()? {
            return Ok(());
        }
        self.excuse_project_checks()?;
        let blockers = self.scan()?;
        if !blockers.is_empty() {
            self.notice(format!("The scan found: {}", blockers.join("; ")));
            let task = Task {
                title: "Take out secrets and stray files".into(),
                done_when: "none of them is left".into(),
                verify: checking::commands(self.work),
                steps: bullets(&blockers),
                ..Task::default()
            };
            next::open_fix(self.work, task, FixCause::Check)?;
            return self.count_fix();
        }
        if self.options.no_review && self.work.mode(Gate::Review) == Mode::Enforce {
            person::waive(self.work, Gate::Review, "the run was started with --no-review")?;
        }
        let project = self.work.project.clone();
        let options = Options { cause: SnapshotCause::Agent, patience: None, unchanged: None };
        let outcome = self.work.store.unlocked(|| next::next(&project, &options, |_| {}))??;
        self.work.refresh(SnapshotCause::Agent)?;
        match self.work.store.phase() {
            Phase::Done => {
                outcome.remembered.into_iter().for_each(|remembered| self.notice(remembered));
                Ok(())
            }
            Phase::Implement => {
                let title = self.step()?.task.title.clone();
                self.notice(format!("A fix task is open: {title}."));
                self.count_fix()
            }
            _ if self.work.store.summary().reviewer().is_none() => Err(Problem::new(outcome.text).into()),
            // A final check has rewritten files, so the waiver has to be given for the new tree.
            _ if self.options.no_review && self.work.mode(Gate::Review) == Mode::Enforce => Ok(()),
            _ => self.review(),
        }
    }

    fn count_fix(&mut self) -> Result<()> {
        self.fixes += 1;
        if self.fixes > MAX_FIXES {
            let hint = "`gatewalk next` shows what is left, and another run goes on with it";
            return Err(Problem::new(format!("there are still blockers after {MAX_FIXES} fixes")).hint(hint).into());
        }
        Ok(())
    }

    fn scan(&self) -> Result<Vec<String>> {
        let (change, now) = (self.work.change()?, &self.work.now.tree);
        let base = self.work.measure(&change.base)?.base;
        // A file that the plan names is meant to be there, whatever it is called.
        let named = change.writable();
        let added = self
            .work
            .trees
            .deltas(&base, now)?
            .into_iter()
            .filter(|delta| delta.old.is_none() && !named.contains(&delta.path));
        let strays = inspect::stray_files(&added.map(|delta| delta.path).collect::<Vec<_>>());
        Ok([inspect::secrets(&self.work.trees.diff(&base, now)?), strays].concat())
    }

    fn review(&mut self) -> Result<()> {
        let slot = self.required_slot(Role::Reviewer)?;
        let (name, tree, prompt) =
            (headless::describe(&slot), self.work.now.tree.clone(), prompts::reviewer(&next::package(self.work)?));
        let verdict =
            self.consult(slot, Role::Reviewer, prompt, |review| Verdict::read(review, &name, Tier::Deep, &tree))?;
        let verdict = verdict.map_err(|why| Problem::new(why).hint("run it again, or pass --no-review"))?;
        self.work.store.log_change(ChangeEvent::Judged { verdict })
    }
}
