//! What a task has to pass.

use anyhow::Result;
use gatewalk_sys::{fs, text};

use super::{Excuse, Pass, Stage, Standing, common, reproduction, weakening};
use crate::config::{Gate, Mode, Tier};
use crate::gates::review;
use crate::plans::plan::{Kind, STILL_THERE, passes_partly};
use crate::plans::verifying::only_verifies;
use crate::work::change::{Change, FixCause};
use crate::work::review::ReviewRequest;
use crate::work::weight::{ToRead, Weight};
use crate::work::{package, routing};

pub const STAGES: &[Stage] = &[
    blocked,
    untouched,
    common::gates,
    common::checks,
    findings_left,
    reproduction::stage,
    weakening::stage,
    common::unseen_files,
    super::picture::stage,
    review,
];

fn blocked(pass: &mut Pass) -> Result<Option<Standing>> {
    let refusal = pass.work.step()?.is_blocked().then(|| review::blocked(&pass.work.store.summary()));
    Ok(pass.weigh(refusal.flatten()))
}

/// A lint task that passes only in part says which findings it leaves.
fn findings_left(pass: &mut Pass) -> Result<Option<Standing>> {
    let runs = pass.facts.runs.iter().flatten();
    for run in runs.filter(|run| passes_partly(&run.command)) {
        let output = fs::read_text(&pass.work.project.path(&run.log))?.unwrap_or_default();
        let left = output.lines().filter_map(|line| line.strip_prefix(STILL_THERE));
        pass.facts.flags.extend(left.map(|finding| format!("it leaves a finding unfixed: {finding}")));
    }
    Ok(None)
}

/// The agent's reason for a task that has changed nothing: given just now, or when its review was asked for.
fn reason_for_no_edit(pass: &mut Pass) -> Result<Option<String>> {
    let earlier =
        pass.work.step()?.record.review.request_for(&pass.work.now.tree).and_then(|request| request.unchanged.clone());
    let is_empty = pass.latest()?.edits.paths.is_empty();
    // The brief of such a fix lets a note say why a finding does not hold.
    let step = pass.work.step()?;
    let note = step.record.notes.last().filter(|_| step.fix == Some(FixCause::Review)).map(|note| text::one_line(note));
    Ok(pass.evaluator.unchanged.clone().or(earlier).or(note).filter(|_| is_empty))
}

fn untouched(pass: &mut Pass) -> Result<Option<Standing>> {
    let step = pass.work.step()?;
    // A waiver is the person's word that the task can close as it stands.
    let is_waived = step.record.waivers.iter().any(|waiver| waiver.tree == pass.work.now.tree);
    let is_excused = is_waived
        || pass.work.change()?.was_done_along()
        || (pass.evaluator.policy.green_excuses_no_edit && (step.was_red() || only_verifies(&step.task)))
        || reason_for_no_edit(pass)?.is_some();
    Ok((pass.latest()?.edits.paths.is_empty() && !is_excused).then_some(Standing::Untouched))
}

fn review(pass: &mut Pass) -> Result<Option<Standing>> {
    let (step, is_empty) = (pass.work.step()?, pass.latest()?.edits.paths.is_empty());
    let review = &step.record.review;
    // No later review would see that findings are disputed.
    let is_disputed = review.standing_findings().is_some() || (is_empty && step.disputes_findings());
    if is_empty && !is_disputed {
        let reason = reason_for_no_edit(pass)?;
        let only_checked = reason.is_none() && only_verifies(&step.task);
        pass.facts.flags.extend(only_checked.then(|| "it only verifies, and closed on its check with no edit".into()));
        pass.facts.flags.extend(reason.map(|why| format!("the agent says that it needed no edit: {why}")));
        return Ok(None);
    }
    // A check that was made easier would mislead the tasks that follow.
    let cannot_wait = is_disputed
        || (!pass.facts.weakenings.is_empty()
            && !pass.work.change()?.is_at_last_task()
            && !pass.work.change()?.form.is_short());
    if !pass.evaluator.policy.reviews_each_task && !is_disputed && pass.facts.weakenings.is_empty() {
        return Ok(None);
    }
    if pass.work.mode(Gate::Review) != Mode::Enforce {
        pass.facts.excuses.push(Excuse::NoReview);
        return Ok(None);
    }
    if !cannot_wait && review.request.is_none() && can_share_review(pass)? {
        pass.facts.shares_review = true;
        return Ok(None);
    }
    Ok(common::verdict(review, request(pass)?))
}

/// Whether the task can be left to the review of a later one, or to that of the whole change.
fn can_share_review(pass: &mut Pass) -> Result<bool> {
    let (work, change) = (pass.work, pass.work.change()?);
    if change.is_at_last_task() {
        return Ok(change.needs_final_review());
    }
    if work.config.review.every_task || work.step()?.fix.is_some() {
        return Ok(false);
    }
    let diff = pass.under_review()?;
    let weight = || Weight::of(&work.trees, &work.now.tree, &diff.patch, &work.config.verify.skip);
    Ok(change.form.is_short()
        || (routing::sensitivity(&diff.edits.paths, &diff.patch, &work.config.review).is_none()
            && weight()?.lines < work.config.review.batch_lines))
}

/// The review that the task's diff calls for.
fn request(pass: &mut Pass) -> Result<ReviewRequest> {
    let (work, step, diff, unchanged) = (pass.work, pass.work.step()?, pass.under_review()?, reason_for_no_edit(pass)?);
    let steps = || work.store.change.iter().flat_map(Change::batch).chain([step]);
    let widened: Vec<_> = steps().flat_map(|step| step.record.widened()).collect();
    let measured = routing::MeasuredDiff {
        paths: &[diff.edits.paths.clone(), widened.clone()].concat(),
        text: &diff.patch,
        lines: ToRead::of(&work.trees, &work.now.tree, &diff.patch)?.changed_lines,
        mechanical: steps().all(|step| step.task.kind == Some(Kind::Mechanical))
            && widened.is_empty()
            && pass.facts.weakenings.is_empty()
            && unchanged.is_none(),
    };
    let (tier, reason) = match step.fix {
        Some(FixCause::Review) if unchanged.is_some() => (Tier::Deep, "it disputes the final review".into()),
        _ => routing::route(&measured, &work.config.review),
    };
    let (package, flags) = (package::path(work.change()?), pass.facts.all_flags());
    Ok(ReviewRequest { tree: work.now.tree.clone(), tier, reason, package, unchanged, flags })
}
