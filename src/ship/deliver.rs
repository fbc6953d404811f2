//! Carrying out a ship plan. Each step leaves a trace that the next call finds, so it goes on where this one stopped.

use anyhow::{Context, Result};
use gatewalk_forge::NewPull;
use gatewalk_forge::tracker::NewTicket;
use gatewalk_sys::error::{Problem, with_hint};
use gatewalk_sys::text;

use super::batches::Batch;
use super::check::BatchChecker;
use super::finished::TaskDiff;
use super::plan::{BranchAction, ShipPlan};
use super::report::{Branch, BranchState, CheckResult, ShipReport};
use super::shipments::{self, Shipment};
use super::{body, commit};
use crate::plans::plan::passes_partly;

/// A title stays below the limit of every forge, and of every tracker.
const MAX_TITLE_BYTES: usize = 250;

impl ShipPlan<'_> {
    /// Makes and publishes the branches. One that fails does not stop the others. `lock` is the run's lock, and `tell`
    /// gets each step as it begins.
    pub fn deliver(mut self, lock: &std::fs::File, tell: &dyn Fn(String)) -> Result<ShipReport> {
        let (mut branches, mut ticket) = (std::mem::take(&mut self.report.branches), self.report.ticket.take());
        let mut checker = BatchChecker::new(&self, lock);
        for (action, branch) in self.actions.iter().zip(&mut branches) {
            let done = match action {
                BranchAction::Leave => Ok(()),
                BranchAction::Continue(shipment, diffs) => self.send(shipment.clone(), diffs, branch, tell),
                BranchAction::Make(batch) => {
                    tell(format!("checking {}", branch.name));
                    if let Some(failure) = checker.check(batch, &mut branch.checks)? {
                        (branch.state, branch.error) = (BranchState::Red, Some(failure));
                        continue;
                    }
                    self.create_and_send(batch, branch, &mut ticket, tell)
                }
            };
            branch.error = done.err().map(|error| with_hint(&error, "\nhint: "));
        }
        drop(checker);
        Ok(ShipReport { branches, ticket, ..self.report })
    }

    /// Commits a batch whose checks have passed, and publishes it. A new ticket is made only now, when it has a green
    /// branch.
    fn create_and_send(
        &self,
        batch: &Batch,
        branch: &mut Branch,
        ticket: &mut Option<String>,
        tell: &dyn Fn(String),
    ) -> Result<()> {
        if let Some(tracker) = self.tracker.as_ref().filter(|_| ticket.is_none()) {
            let description =
                format!("{} of a Gatewalk plan.", text::count(self.finished.diffs.len(), "finished task"));
            let (key, _) = tracker.create(&NewTicket {
                title: &text::clip(&text::one_line(&self.finished.title), MAX_TITLE_BYTES),
                description: &description,
                label: Some(&format!("gatewalk-{}", self.finished.plan)),
            })?;
            *ticket = Some(key);
        }
        let name = self.templates.branch(batch, ticket.as_deref().unwrap_or_default());
        if name != branch.name {
            branch.name = name;
            self.obstacle(&branch.name).map_or(Ok(()), |why| Err(Problem::new(why)))?;
            if self.was_closed(branch)? {
                return Ok(());
            }
        }
        self.send(self.make(batch, branch, ticket)?, &batch.diffs, branch, tell)
    }

    fn make(&self, batch: &Batch, branch: &mut Branch, ticket: &Option<String>) -> Result<Shipment> {
        let message = self.templates.message(batch, ticket.as_deref().unwrap_or_default());
        let excused = branch.checks.iter().filter(|check| check.result == Some(CheckResult::AlsoFailsOnBase));
        let mut shipment = Shipment {
            branch: branch.name.clone(),
            commit: String::new(),
            subject: message.lines().next().unwrap_or_default().into(),
            marks: batch.diffs.iter().map(|diff| diff.mark()).collect(),
            ticket: ticket.clone(),
            excused: excused.map(|check| check.command.clone()).collect(),
            state: BranchState::Created,
            pull: None,
        };
        let left = |verify: &[String]| if verify.iter().any(|it| passes_partly(it)) { " (some are left)" } else { "" };
        let tasks = batch
            .diffs
            .iter()
            .map(|it| format!("- Task {}: {}{}\n", it.id, text::one_line(&it.title), left(&it.verify)));
        let tasks: String = tasks.collect();
        let (top, message) = (&self.project.checkout.top, format!("{message}\n\n{tasks}\n{}", shipment.trailers()));
        shipment.commit = commit::write(top, self.trees, &self.base.commit, &batch.files, &message)?;
        commit::branch(top, &shipment.branch, &shipment.commit)?;
        (branch.state, branch.commit) = (BranchState::Created, Some(shipment.commit.clone()));
        Ok(shipment)
    }

    fn send(
        &self,
        mut shipment: Shipment,
        diffs: &[&TaskDiff],
        branch: &mut Branch,
        tell: &dyn Fn(String),
    ) -> Result<()> {
        let name = shipment.branch.clone();
        if let Some(remote) = self.remote.as_ref().filter(|_| shipment.state == BranchState::Created) {
            // Without force git would still move a branch forward, and that may be someone else's.
            if remote.heads.contains_key(&name) {
                let message = format!("{} has a branch {name} with other content", remote.name);
                return Err(Problem::new(message).hint("delete yours, and choose other names with `--branch`").into());
            }
            tell(format!("pushing {name}"));
            remote.push(&shipment.commit, &name)?;
            (shipment.state, branch.state) = (BranchState::Pushed, BranchState::Pushed);
        }
        shipments::remember(self.project, &shipment)?;
        let Some(forge) =
            self.forge.as_ref().filter(|_| shipment.state == BranchState::Pushed && shipment.pull.is_none())
        else {
            return Ok(());
        };
        let pull = match forge.find_pull(&name)? {
            Some(pull) => pull,
            None => {
                tell(format!("opening the pull request of {name}"));
                forge.open_pull(&NewPull {
                    head: &name,
                    base: self.target.as_deref().context("a pull request needs a base")?,
                    title: &text::clip(&shipment.subject, MAX_TITLE_BYTES),
                    body: &body::render(self.finished, &shipment, diffs, &self.exceptions_for(diffs)),
                })?
            }
        };
        (shipment.pull, branch.pull_request) = (Some(pull.clone()), Some(pull));
        shipments::remember(self.project, &shipment)
    }
}
