//! `gatewalk next` and `gatewalk verify`: going as far as the evidence allows.

mod brief;
pub mod design;
mod judging;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
pub use brief::{assignment, write_brief};
use gatewalk_shell::GitKind;
use gatewalk_sys::error::{ErrorKind, Exit, Problem, with_hint};
use gatewalk_sys::project::Project;
use gatewalk_sys::text;

use super::checking::Due;
use super::evaluate::{self, Evaluator, Excuse, Facts, Policy, Standing, Target};
use super::proof::{self, NewTests};
use super::{SnapshotCause, Workspace, amend, checking, close, lane};
use crate::config::{Gate, Mode};
use crate::flow::remember;
use crate::gates::{Refusal, git};
use crate::work::change::Phase;
use crate::work::job::{Job, JobKind};
use crate::work::review::Reason;
use crate::work::status;
use crate::work::worktree::{Turn, WorktreeEvent};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub cause: SnapshotCause<'a>,
    /// How long to wait for jobs; `None` waits until they end.
    pub patience: Option<Duration>,
    /// The agent's reason why the task needs no edit.
    pub unchanged: Option<&'a str>,
    /// The agent's reason why the work makes a check easier to pass.
    pub weakens: Option<&'a str>,
    /// Whether checks run though their result is stored.
    pub again: bool,
}

impl Options<'_> {
    /// For a caller that can wait, and has nothing to say.
    pub const PATIENT: Self =
        Self { cause: SnapshotCause::Agent, patience: None, unchanged: None, weakens: None, again: false };
}

pub struct Answer {
    pub exit: Exit,
    pub text: String,
}

/// What follows one step.
enum AfterStep {
    /// The phase has moved on, so the next gate is tried.
    Again,
    Wait(JobKind),
    End(Exit),
}

/// One call of `next` or `verify`, and what it has said so far.
struct Reply {
    said: Vec<String>,
    evaluator: Evaluator,
    /// The commands that were said to have passed.
    passed: BTreeSet<String>,
    /// The gates that have refused, until that is on the record.
    refused: Vec<Gate>,
}

/// `waiting` is told what a wait is for.
pub fn next(project: &Project, options: &Options, waiting: impl FnMut(&str)) -> Result<Answer> {
    let weakens = Cell::new(options.weakens);
    drive(project, options, waiting, "next", |reply, work| {
        if work.now.conflicts.is_some()
            && !matches!(work.store.phase(), Phase::Idle | Phase::Done | Phase::Brainstorm | Phase::Plan)
        {
            let hint = if git::is_allowed(GitKind::Continue, work.turn(work.conversation().as_deref())) {
                "resolve the conflicts and conclude it with git, then run `gatewalk next`"
            } else {
                "resolve the conflicted files, then ask the person to conclude it, or to type `/gw-commit` so that you may"
            };
            return Err(Problem::new("a merge, rebase or cherry-pick is under way").hint(hint).into());
        }
        if work.store.open_change().is_none() {
            remember::capture(work)?.into_iter().for_each(|remembered| reply.say(remembered));
        }
        lane::reopen(work)?;
        amend::widen_to_docs(work)?;
        weakens.take().into_iter().try_for_each(|why| work.store.log_reason_for_weakening(Reason::new(why)))?;
        match work.store.phase() {
            // Merging and resolving a conflict need no lane, and make a tree that nobody has checked all the same.
            Phase::Idle | Phase::Done if has_merged(work) => check_only(reply, work),
            Phase::Idle | Phase::Done if has_undone_a_fix(work) => Ok(reply.end(
                Exit::Done,
                "The files are as they were before the fix, so nothing needs a check.\n\
                 Next: do the rest of what was asked, and tell the person."
                    .into(),
            )),
            Phase::Idle | Phase::Done => rest(reply, work),
            Phase::Quick => judging::step(reply, work, Target::Lane),
            Phase::Brainstorm => design::spec_step(reply, work),
            Phase::Plan | Phase::Approval => design::plan_step(reply, work),
            Phase::Implement => judging::step(reply, work, Target::Task),
            Phase::Review | Phase::Verify => judging::step(reply, work, Target::Change),
        }
    })
}

fn has_merged(work: &Workspace) -> bool {
    let is_unchecked = work.store.worktree.verified.as_ref() != Some(&work.now.tree);
    let can_check = || work.mode(Gate::Verify) != Mode::Off && !work.config.verify.commands.is_empty();
    let merges = |turn: &Turn| turn.resolved || git::CAN_CONFLICT.iter().any(|kind| turn.git_done.contains(kind));
    is_unchecked && work.turn(work.conversation().as_deref()).is_some_and(merges) && can_check()
}

fn has_undone_a_fix(work: &Workspace) -> bool {
    let has_acted = work.turn(work.conversation().as_deref()).is_some_and(|turn| turn.acted);
    has_acted && work.store.worktree.last_fix.as_ref().is_some_and(|(before, _)| *before == work.now.tree)
}

/// Nothing is open.
fn rest(reply: &mut Reply, work: &Workspace) -> Result<AfterStep> {
    let finished = work.store.change.as_ref();
    reply.say(finished.map_or("No change is open.".into(), |change| format!("The change {} is done.", change.name)));
    let parked = status::parked(&work.project, &work.store)?;
    if !parked.is_empty() {
        reply.say(format!("Parked: {} (`gatewalk switch NAME` resumes one).", parked.join(", ")));
    }
    Ok(reply.end(Exit::Done, format!("Next: {}", work.store.summary().next_step())))
}

/// Runs the checks that apply now, and moves nothing on.
pub fn verify(project: &Project, options: &Options, waiting: impl FnMut(&str)) -> Result<Answer> {
    drive(project, options, waiting, "verify", check_only)
}

fn check_only(reply: &mut Reply, work: &mut Workspace) -> Result<AfterStep> {
    let target = Target::current(work);
    if let Some(why) = checking::why_no_proof(&checking::due(work, target).commands) {
        return Ok(reply.end(Exit::Refused, format!("Unverified: {why}")));
    }
    let (standing, facts) = reply.evaluator.checks_alone(work, target)?;
    close::record_facts(work, target, &facts)?;
    reply.tell_facts(work, &facts);
    match standing {
        None => judging::allow_waiting_git(work, Target::Lane).map(|()| AfterStep::End(Exit::Done)),
        Some(Standing::NeedsChecks(due)) => {
            reply.evaluator.checker.start(work, due).map(|()| AfterStep::Wait(JobKind::Checks))
        }
        Some(Standing::EnvironmentFault(problem)) => Err(problem.into()),
        Some(standing) => {
            if let Standing::Red(checks) = standing {
                reply.say(judging::red_step(work, &checks, "verify"));
            }
            Ok(AfterStep::End(Exit::Refused))
        }
    }
}

/// Says which of the work's new tests also pass without it.
pub fn prove(project: &Project, options: &Options, waiting: impl FnMut(&str)) -> Result<Answer> {
    drive(project, options, waiting, "verify --proof", |reply, work| {
        let base = work.start_of_work()?;
        let (tests, commands) = (NewTests::since(work, &base)?, checking::due(work, Target::current(work)).commands);
        if tests.names.is_empty() && tests.inline.is_empty() {
            return Ok(reply.end(Exit::Done, "The work adds no test, so there is nothing to try without it.".into()));
        }
        if let Some(why) = checking::why_no_proof(&commands) {
            return Ok(reply.end(Exit::Refused, format!("Unverified: {why}")));
        }
        let (tree, checker) = (proof::without_work(work, &base, &commands)?, &mut reply.evaluator.checker);
        let due = commands.iter().filter(|_| !tests.names.is_empty());
        let Some(outcomes) = due.map(|it| Some((it, checker.without_work(&tree, it)?))).collect::<Option<Vec<_>>>()
        else {
            checker.start(work, Due { commands, without_work: Some(tree), ..Due::default() })?;
            return Ok(AfterStep::Wait(JobKind::Checks));
        };
        let verdict = tests.verdict(&outcomes);
        Ok(reply.end(Exit::Done, verdict))
    })
}

fn drive(
    project: &Project,
    options: &Options,
    mut waiting: impl FnMut(&str),
    command: &str,
    step: impl Fn(&mut Reply, &mut Workspace) -> Result<AfterStep>,
) -> Result<Answer> {
    let mut reply = Reply {
        said: Vec::new(),
        evaluator: Evaluator::new(Policy::ATTENDED),
        passed: BTreeSet::new(),
        refused: Vec::new(),
    };
    reply.evaluator.unchanged = options.unchanged.map(text::one_line);
    reply.evaluator.checker.runs_again = options.again;
    let mut cause = options.cause;
    let start = Instant::now();
    let exit = loop {
        let then = Workspace::with(project, cause, |work| {
            let mut then = if reply.evaluator.checker.collect(work)? {
                AfterStep::Again
            } else {
                AfterStep::Wait(JobKind::Checks)
            };
            while let AfterStep::Again = then {
                then = step(&mut reply, work)?;
            }
            reply.refused.drain(..).try_for_each(|gate| work.store.log(WorktreeEvent::Refused { gate }))?;
            Ok(then)
        });
        let kind = match then {
            Ok(AfterStep::Again) => continue,
            Ok(AfterStep::Wait(kind)) => kind,
            Ok(AfterStep::End(exit)) => break exit,
            // What was achieved on the way still has to be said.
            Err(error) if !reply.said.is_empty() && ErrorKind::of(&error) != ErrorKind::Internal => {
                reply.say(format!("error: {}", with_hint(&error, "\nhint: ")));
                break Exit::Refused;
            }
            Err(error) => return Err(error),
        };
        let what = if kind == JobKind::Checks {
            text::short_list(&reply.evaluator.checker.running)
        } else {
            "the second opinion".into()
        };
        waiting(&what);
        // The lock is free meanwhile, so that hooks go on.
        if !Job::of(project, kind).wait(options.patience.map(|patience| patience.saturating_sub(start.elapsed())))? {
            let logs = &reply.evaluator.checker.logs;
            let caution =
                format!(" If it may hang, read its output in {logs}/. After an edit, the check starts again.");
            let caution = if kind == JobKind::Checks { caution.as_str() } else { "" };
            reply
                .say(format!("Still running: {what}.\nNext: run `gatewalk {command}` again to keep waiting.{caution}"));
            break Exit::StillRunning;
        }
        // What changed during the wait is a check's doing, not the person's.
        cause = SnapshotCause::Agent;
    };
    Ok(Answer { exit, text: reply.said.join("\n") })
}

impl Reply {
    /// A step that is taken again after a wait says nothing twice.
    fn say(&mut self, text: String) {
        if !self.said.contains(&text) {
            self.said.push(text);
        }
    }

    fn end(&mut self, exit: Exit, text: String) -> AfterStep {
        self.say(text);
        AfterStep::End(exit)
    }

    fn refuse(&mut self, refusals: &[Refusal]) {
        for refusal in refusals {
            self.say(refusal.to_string());
            self.refused.push(refusal.gate);
        }
    }

    /// Says what was let through, and which checks have passed.
    fn tell_facts(&mut self, work: &Workspace, facts: &Facts) {
        for excuse in &facts.excuses {
            match (excuse, work.mode(excuse.gate())) {
                (Excuse::NoChecks, _) => self.say("The person waived the checks, so this tree is unverified.".into()),
                (Excuse::Refusal(refusal), Mode::Warn) => self.say(refusal.as_warning()),
                (Excuse::NoReview, Mode::Warn) => {
                    self.say("Gatewalk warns (review gate): this goes on with no review.".into())
                }
                _ => {}
            }
        }
        facts
            .reproduced
            .iter()
            .for_each(|(_, outcome)| self.say(format!("The reproduction shows the bug: {outcome}.")));
        for run in facts.runs.iter().filter(|runs| runs.iter().all(|run| run.passes())).flatten() {
            if self.passed.insert(run.command.clone()) {
                self.say(match run.comparison() {
                    Some(old) => format!("No new failures in {}. {old}", text::code(&run.command)),
                    None if run.cannot_fail() => format!("Ran {}", run.describe()),
                    None => format!("Passed {}", run.describe()),
                });
            }
        }
    }

    /// Whether a spec or a plan gets past these refusals. What is let through goes on the record.
    fn passes(&mut self, work: &mut Workspace, refusals: impl IntoIterator<Item = Refusal>) -> Result<bool> {
        let (enforced, excuses) = evaluate::by_mode(work, refusals);
        excuses.iter().try_for_each(|excuse| close::excuse(work, excuse))?;
        self.tell_facts(work, &Facts::of(excuses));
        self.refuse(&enforced);
        Ok(enforced.is_empty())
    }
}
