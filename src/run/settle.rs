//! Giving the evaluator the checks and reviews that it asks for, until its answer calls for an edit or for nothing.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::Runner;
use crate::agents::prompts;
use crate::checks::{self, JobResult};
use crate::config::Gate;
use crate::config::run::Role;
use crate::flow::evaluate::{Ready, RedCheck, Standing, Target};
use crate::flow::opinion::{self, Opinion};
use crate::flow::reviewing::{self, Request};
use crate::flow::{SnapshotCause, close, person};
use crate::gates::Refusal;
use crate::hosts::headless;
use crate::work::change::ChangeEvent;
use crate::work::job::{Job, JobKind, State};
use crate::work::review::{ReviewRequest, Verdict};
use crate::work::worktree::Lasts;

/// The evaluator's answers that no check and no review can move on.
pub enum Settled {
    Untouched,
    Refused(Vec<Refusal>),
    Red(Vec<RedCheck>),
    Findings(Vec<Verdict>),
    Ready(Ready),
}

impl Runner<'_> {
    /// A fault of the environment is an error, which pauses the run.
    pub(super) fn settle(&mut self, target: Target) -> Result<Settled> {
        let (mut answered, name) = (None, self.work.change()?.name.clone());
        loop {
            if !self.evaluator.checker.collect(self.work)? {
                let job = Job::of(&self.work.project, JobKind::Checks);
                self.work.store.unlocked(|| job.wait(None))??;
                self.catch_up_with_checks(&name)?;
                continue;
            }
            let evaluation = self.evaluator.evaluate(self.work, target)?;
            close::record(self.work, &evaluation)?;
            match evaluation.standing {
                Standing::NeedsChecks(due) => {
                    if let Some(module) = &due.module {
                        self.notice(format!(
                            "Checking the module {module}: {}",
                            text::one_line(&due.commands.concat())
                        ));
                    }
                    answered = None;
                    self.evaluator.checker.run_here(self.work, due)?;
                    self.catch_up_with_checks(&name)?;
                }
                // Each round costs money, so a fault here must not be able to go on for ever.
                Standing::NeedsReview(request) if request.is_some() && request == answered => {
                    return Err(Problem::internal("a review that was just given is asked for again").into());
                }
                Standing::NeedsReview(request) => {
                    answered.clone_from(&request);
                    self.review(target, request)?;
                }
                Standing::EnvironmentFault(problem) => return Err(problem.into()),
                Standing::Untouched => return Ok(Settled::Untouched),
                Standing::Refused(refusals) => return Ok(Settled::Refused(refusals)),
                Standing::Red(checks) => return Ok(Settled::Red(checks)),
                Standing::Findings(verdicts) if verdicts.iter().any(|verdict| verdict.faults_plan) => {
                    let hint = "`gatewalk next` shows why; change the plan, or run `gatewalk waive review --why WHY`";
                    return Err(Problem::new("the reviewer says that the plan itself is wrong").hint(hint).into());
                }
                Standing::Findings(verdicts) => return Ok(Settled::Findings(verdicts)),
                Standing::Ready(ready) => return Ok(Settled::Ready(ready)),
            }
        }
    }

    fn catch_up_with_checks(&mut self, change: &str) -> Result<()> {
        // The job has just taken a snapshot itself, so another is needed only if that one differs.
        let state = Job::of(&self.work.project, JobKind::Checks).state::<checks::Request, JobResult>()?;
        if !matches!(state, State::Finished(_, JobResult::Ran { tree, .. }) if tree == self.work.now.tree) {
            self.work.refresh(SnapshotCause::Agent)?;
        }
        self.work.require_active(change)
    }

    /// With no `request`, only the second opinion is missing.
    fn review(&mut self, target: Target, request: Option<ReviewRequest>) -> Result<()> {
        if self.options.no_review {
            return person::record_waiver(self.work, Gate::Review, "the run was started with --no-review", Lasts::Tree);
        }
        let asked = request.as_ref().map(|request| reviewing::request(self.work, request)).transpose()?;
        let paid_before = self.work.change()?.spent.len();
        let is_waiting = target == Target::Change && opinion::obtain(self.work)? == Opinion::Running;
        self.work.change()?.spent[paid_before..].iter().for_each(|spend| self.caller.count(spend.clone()));
        match request.zip(asked) {
            Some((request, Request::Open)) => self.ask_reviewer(&request),
            None if is_waiting => {
                let job = Job::of(&self.work.project, JobKind::Opinion);
                self.work.store.unlocked(|| job.wait(None))??;
                self.work.refresh(SnapshotCause::Agent)
            }
            _ => Ok(()),
        }
    }

    fn ask_reviewer(&mut self, request @ ReviewRequest { tree, tier, .. }: &ReviewRequest) -> Result<()> {
        let slot = self.caller.required_slot(self.work, Role::Reviewer)?;
        let (name, package) = (headless::describe(&slot), reviewing::package(self.work, Some(request))?);
        let prompt = prompts::reviewer(self.instructions()?, *tier, &package)?;
        let read = |review: &str| Verdict::read(review, &name, *tier, tree);
        let verdict = self.caller.consult(self.work, slot, Role::Reviewer, prompt, read)?.required();
        let verdict = verdict.map_err(|problem| problem.hint("run it again, or pass --no-review"))?;
        self.work.store.log_change(ChangeEvent::Judged { verdict })
    }
}
