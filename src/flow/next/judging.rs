//! The evaluator's answer in words, for a quick fix, a task and a change.

use anyhow::Result;
use gatewalk_shell::GitKind;
use gatewalk_sys::error::Exit;
use gatewalk_sys::process::Ending;
use gatewalk_sys::text;
use itertools::Itertools;

use super::{AfterStep, Reply, brief};
use crate::config::Gate;
use crate::flow::evaluate::{Evaluation, Facts, Ready, RedCheck, Standing, Target};
use crate::flow::opinion::Opinion;
use crate::flow::reviewing::{self, Request};
use crate::flow::{Workspace, checking, close, fixes, lane, opinion};
use crate::gates::ask_for_waiver;
use crate::plans::plan_path;
use crate::work::brief::bullets;
use crate::work::change::Phase;
use crate::work::check_run::CheckRun;
use crate::work::job::JobKind;
use crate::work::review::{Review, ReviewRequest, Ruling, Verdict};
use crate::work::trees::outside;
use crate::work::worktree::{Grant, Turn, WorktreeEvent};

pub(super) fn step(reply: &mut Reply, work: &mut Workspace, target: Target) -> Result<AfterStep> {
    let evaluation = reply.evaluator.evaluate(work, target)?;
    close::record(work, &evaluation)?;
    let Evaluation { standing, facts, .. } = evaluation;
    reply.tell_facts(work, &facts);
    match standing {
        Standing::Untouched if target == Target::Lane => Ok(reply.end(
            Exit::Done,
            "Nothing has changed in the quick lane, so nothing was checked.\n\
             Next: make the edit, then run `gatewalk next`. If none is needed, tell the person so."
                .into(),
        )),
        Standing::Untouched => {
            let id = work.step()?.task.id;
            reply.say(format!(
                "Task {id} has changed nothing yet. If it needs no edit, run `gatewalk next --unchanged WHY`."
            ));
            brief::hand_out(reply, work, Exit::Done)
        }
        Standing::Refused(refusals) => {
            reply.refuse(&refusals);
            if refusals.iter().any(|refusal| refusal.gate == Gate::Review) {
                let findings = work.store.review().and_then(Review::standing_findings);
                findings.into_iter().for_each(|verdict| reply.say(format!("\n{}", verdict.findings)));
            }
            Ok(AfterStep::End(Exit::Refused))
        }
        Standing::NeedsChecks(due) => {
            reply.evaluator.checker.start(work, due).map(|()| AfterStep::Wait(JobKind::Checks))
        }
        Standing::EnvironmentFault(problem) => Err(problem.into()),
        Standing::Red(checks) => red(reply, work, target, checks),
        Standing::NeedsReview(request) => review(reply, work, target, request),
        Standing::Findings(verdicts) => findings(reply, work, target, &verdicts),
        Standing::Ready(ready) => match target {
            Target::Lane => finish_quick_fix(reply, work, ready, &facts),
            Target::Task => finish_task(reply, work, ready),
            Target::Change => finish_change(reply, work, ready, &facts),
        },
    }
}

const NO_TEST_NEEDED: &str = "If the command is wrong, or this work needs no test";

/// What a check that did not pass calls for. `command` is the one to run afterwards.
pub(super) fn red_step(work: &Workspace, checks: &[RedCheck], command: &str) -> String {
    let (what, step, condition) = match checks.first().map(|check| &check.run) {
        Some(run) if run.ran_no_test => ("ran no test, so it proves nothing", "make it run a test", NO_TEST_NEEDED),
        Some(run) if run.ending == Ending::TimedOut => {
            ("timed out", "find out what hangs", "If it only needs more time than `verify.timeout` gives it")
        }
        _ if checks.iter().any(RedCheck::was_red_before) => (
            "failed, as it did before this work",
            "fix what this work has broken or is meant to fix",
            "If the failure is an old one",
        ),
        _ => ("failed", "fix the cause", "If that is beyond this work"),
    };
    let (waiver, reports) =
        (ask_for_waiver(condition, Gate::Verify), checks.iter().map(|check| &check.report).join("\n\n"));
    let next = match work.store.phase() {
        Phase::Idle | Phase::Done => {
            format!(
                "if the person has asked for a fix, run `gatewalk quick WHY` and {step}. Otherwise tell the person."
            )
        }
        Phase::Brainstorm | Phase::Plan | Phase::Approval => work.store.summary().next_step(),
        _ => format!("{step}, then run `gatewalk {command}`. {waiver}"),
    };
    format!("A check {what}.\nNext: {next}\n\n{reports}")
}

fn red(reply: &mut Reply, work: &mut Workspace, target: Target, checks: Vec<RedCheck>) -> Result<AfterStep> {
    reply.refused.push(Gate::Verify);
    let is_empty = checks.iter().all(|check| check.run.ran_no_test);
    if target != Target::Change || checks.iter().any(RedCheck::was_red_before) {
        return Ok(reply.end(Exit::Refused, red_step(work, &checks, "next")));
    }
    for check in checks {
        let (failed, files) = match &check.module {
            Some(module) => (format!("The check of the module {module} failed"), "that module"),
            None if is_empty => ("A final check ran no test".into(), "all of the plan's files"),
            None => ("A final check failed".into(), "all of the plan's files"),
        };
        let id = fixes::for_check(work, check)?;
        reply.say(format!("{failed}, so task {id} is open over {files}. It needs no new approval."));
    }
    if is_empty {
        reply.say(ask_for_waiver(NO_TEST_NEEDED, Gate::Verify));
    }
    brief::hand_out(reply, work, Exit::Refused)
}

fn review(
    reply: &mut Reply,
    work: &mut Workspace,
    target: Target,
    request: Option<ReviewRequest>,
) -> Result<AfterStep> {
    let asked = request.as_ref().map(|request| reviewing::request(work, request)).transpose()?;
    // The second opinion is started at once, so that both reviewers read at the same time.
    let has_opinion = target != Target::Change || opinion::obtain(work)? == Opinion::Settled;
    let Some((ReviewRequest { tier, reason, package, .. }, Request::Open)) = request.zip(asked) else {
        return Ok(if has_opinion { AfterStep::Again } else { AfterStep::Wait(JobKind::Opinion) });
    };
    work.store.review().iter().flat_map(|review| &review.disregarded).for_each(|why| reply.say(why.clone()));
    let last = work.store.review().and_then(|review| review.verdicts.last());
    let is_void = last.is_some_and(|verdict| verdict.ruling == Ruling::Approve && verdict.tree != work.now.tree);
    if is_void {
        reply.say("The files were edited after the reviewer's approval, so it no longer holds.".into());
    }
    if target == Target::Lane {
        reply.say("The fix is not finished until it has been reviewed.".into());
    }
    let is_last = target == Target::Change || (target == Target::Task && work.change()?.is_at_last_task());
    let turn = work.turn(work.conversation().as_deref());
    let git = match is_last && turn.is_some_and(Turn::awaits_a_commit) {
        true => ". If it has approved, add the git work that was asked for to that call, after `&&`",
        false => "",
    };
    let step = format!(
        "Next: start the `{}` subagent ({reason}) with the prompt \"Review {package}\", not in the background, \
         and change nothing until it has answered. Then run `gatewalk next`{git}.",
        tier.reviewer(),
    );
    // The agent expects the work to end here, and may have put `&& git commit` after the command.
    let was_to_end = target == Target::Lane || (is_void && turn.is_some_and(|turn| !turn.git_done.is_empty()));
    Ok(reply.end(if was_to_end { Exit::Refused } else { Exit::Done }, step))
}

fn findings(reply: &mut Reply, work: &mut Workspace, target: Target, verdicts: &[Verdict]) -> Result<AfterStep> {
    reply.refused.push(Gate::Review);
    if target != Target::Lane && verdicts.iter().any(|verdict| verdict.faults_plan) {
        reply.say(format!(
            "The reviewer says that the plan itself is wrong. If that holds, correct {} and run `gatewalk next`, \
             which takes the change to the person. Otherwise answer the findings as any others.",
            plan_path(&work.change()?.name)
        ));
    }
    if target == Target::Change {
        let id = fixes::for_findings(work, verdicts)?;
        if !work.measure(&work.change()?.task_base)?.paths.is_empty() {
            reply.say(format!("Your edits since the final review are taken as its fix, which is task {id}."));
            return Ok(AfterStep::Again);
        }
        reply.say(format!(
            "The final review asks for changes, so task {id} is open over all of the plan's files. It needs no new approval. \
             If no finding holds, say why with `gatewalk next --unchanged WHY`."
        ));
        return brief::hand_out(reply, work, Exit::Refused);
    }
    // The agent may dispute the findings, and the reviewer that it then starts reads this package.
    reviewing::refresh_package(work)?;
    let dispute = match target {
        Target::Lane => ask_for_waiver("If none holds", Gate::Review),
        _ => "If none holds, say why with `gatewalk note` and start the reviewer again.".into(),
    };
    let step = format!("Next: check each finding, fix those that hold, then run `gatewalk next`. {dispute}");
    for Verdict { reviewer, findings, .. } in verdicts {
        reply.say(format!("`{reviewer}` asks for changes.\n{step}\n\n{findings}"));
    }
    Ok(AfterStep::End(Exit::Refused))
}

fn finish_quick_fix(reply: &mut Reply, work: &mut Workspace, ready: Ready, facts: &Facts) -> Result<AfterStep> {
    let how = match facts.runs {
        None if outside(ready.files(), &work.config.verify.skip).is_empty() => {
            "; nothing that changed needs a build.".into()
        }
        _ if let Some(why) = checking::why_no_proof(&work.config.verify.commands) => format!(", but unverified: {why}"),
        _ if facts.has_old_failures() => {
            ", with no new failures. Old ones remain, so name them, and do not call it verified. \
             If the job was to make one of them pass, it is not done: edit again, and run `gatewalk next`."
                .into()
        }
        _ => ".".into(),
    };
    // Docs and tests open the lane by themselves, so the agent has heard of no fix.
    let what = match work.store.worktree.lane.as_ref().map(|lane| lane.why.as_str()) {
        Some(part @ (lane::DOCS | lane::TESTS)) => format!("edit of the {part}"),
        _ => "quick fix".into(),
    };
    let ticket = work.store.worktree.lane.as_ref().and_then(|lane| lane.origin.ticket.clone());
    let minor_findings = work.store.review().map(Review::minor_findings).unwrap_or_default();
    close::quick_fix(work, ready)?.iter().for_each(|flag| reply.say(format!("Flagged for the person: {flag}.")));
    allow_waiting_git(work, Target::Lane)?;
    let text = format!("The {what} is finished{how}\nNext: {}tell the person what changed.", git_work(work));
    reply.say(text);
    ticket.iter().for_each(|key| reply.say(ticket_work(key, "TEXT")));
    pass_on(reply, &minor_findings);
    crate::flow::remember::capture(work)?.into_iter().for_each(|remembered| reply.say(remembered));
    for name in work.store.worktree.shelved.keys() {
        reply
            .say(format!("Tell them too that the change {name} is still parked. `gatewalk switch {name}` resumes it."));
    }
    Ok(AfterStep::End(Exit::Done))
}

/// What comes before the closing words, if the person has asked for git work that is still to be done.
fn git_work(work: &Workspace) -> &'static str {
    let turn = work.conversation().and_then(|session| work.store.worktree.turn(&session));
    // One request may be for several commits.
    let is_asked = turn.is_some_and(|turn| {
        !turn.unmet_requests().is_empty()
            || turn.grants.contains(&Grant::Git)
            || [GitKind::Commit, GitKind::Amend].iter().any(|kind| turn.git_done.contains(kind))
    });
    if is_asked { "finish any git work that was asked for, and " } else { "" }
}

fn ticket_work(key: &str, comment: &str) -> String {
    format!(
        "The work is for {key}. If the person has asked for it, run `gatewalk ticket comment {key} {comment}` or \
         `gatewalk ticket move {key} STATUS`. Otherwise end by asking \"Shall I comment on {key} and move it to STATUS?\""
    )
}

/// "Commit when you are done" outlasts the questions on the way, and "commit when green" waits for the checks.
pub(super) fn allow_waiting_git(work: &mut Workspace, target: Target) -> Result<()> {
    let Some(turn) = work.conversation().and_then(|session| work.store.worktree.turn(&session)).cloned() else {
        return Ok(());
    };
    let is_over = target == Target::Change || work.store.open_change().is_none();
    let is_green = is_over && work.is_as_built(work.store.worktree.verified.as_ref());
    let is_due = |grant: &Grant| match *grant {
        Grant::Postponed(kind) if target == Target::Change && turn.unmet_requests().contains(&kind) => {
            Some(Grant::Asked(kind))
        }
        Grant::OnceGreen(kind) if is_green => Some(Grant::Asked(kind)),
        _ => None,
    };
    let mut due = turn.grants.iter().filter_map(is_due);
    due.try_for_each(|grant| work.store.log(WorktreeEvent::Granted { session: Some(turn.session.clone()), grant }))
}

fn finish_task(reply: &mut Reply, work: &mut Workspace, ready: Ready) -> Result<AfterStep> {
    let task = &work.step()?.task;
    let review = if ready.shares_review() { " A later review covers it." } else { "" };
    reply.say(format!("Task {} is done: {}.{review}", task.id, text::one_line(&task.title)));
    close::task(work, ready, reply.evaluator.policy)?.iter().for_each(|flag| reply.say(format!("Flagged in {flag}.")));
    reply.evaluator.unchanged = None;
    let change = work.change()?;
    if change.step().is_some() && !change.was_done_along() {
        brief::hand_out(reply, work, Exit::Done)
    } else {
        Ok(AfterStep::Again)
    }
}

fn finish_change(reply: &mut Reply, work: &mut Workspace, ready: Ready, facts: &Facts) -> Result<AfterStep> {
    let checked = match facts.runs {
        None => ", and that its checks were waived",
        Some(_) if facts.has_old_failures() => ", that it has no new failures, and which old ones remain",
        Some(ref runs) if runs.iter().all(CheckRun::cannot_fail) => ", and that it is unverified, as no check can fail",
        Some(_) => " and checked",
    };
    allow_waiting_git(work, Target::Change)?;
    let (git, ticket) = (git_work(work), work.change()?.origin.ticket.clone());
    let finished = close::change(work, ready)?;
    reply.say(format!(
        "The change {} is done: {} changed. Gatewalk has committed nothing.\n\
         Next: {git}tell the person what was built{checked}. `gatewalk report` prints the evidence for a pull request.",
        finished.name,
        text::count(finished.files, "file"),
    ));
    ticket.iter().for_each(|key| reply.say(ticket_work(key, "--report")));
    if !finished.flags.is_empty() {
        reply.say(format!("Tell them too what was flagged:\n{}", bullets(&finished.flags).trim_end()));
    }
    pass_on(reply, &finished.minor_findings);
    finished.remembered.into_iter().for_each(|remembered| reply.say(remembered));
    Ok(AfterStep::End(Exit::Done))
}

fn pass_on(reply: &mut Reply, minor_findings: &[String]) {
    if !minor_findings.is_empty() {
        reply.say(format!(
            "Pass these minor findings of the reviews on to them:\n{}",
            bullets(minor_findings).trim_end()
        ));
    }
}
