//! Subagents: each gets what it needs when it starts, and a reviewer's verdict is taken when it stops.

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;

use super::{Actor, reading};
use crate::flow::{SnapshotCause, Workspace, next};
use crate::gates::review::discount;
use crate::gates::roles::Role;
use crate::hosts::event::{Decision, MAX_TEXT_BYTES};
use crate::plans::spec_file;
use crate::work::change::{Change, ChangeEvent, Phase, Step};
use crate::work::review::{MAX_ROUNDS, Review, ReviewStep, Verdict};
use crate::work::summary::{ChangeSummary, Summary};
use crate::work::worktree::WorktreeEvent;
use crate::work::{brief, package};

pub fn started(actor: &Actor, project: &Project, state: &Summary) -> Result<Decision> {
    let change = state.change.as_ref().filter(|change| change.phase != Phase::Done);
    let has_work = change.is_some() || state.lane().is_some_and(|lane| lane.review.request.is_some());
    let told = match (actor.role, change) {
        (Role::Implementer, Some(change @ ChangeSummary { task: Some(task), .. }))
            if state.phase() == Phase::Implement =>
        {
            if change.is_reworded {
                Workspace::with(project, SnapshotCause::Agent, |work| next::write_brief(work))?;
            }
            let told = hand_over(project, "brief", &brief::path(&change.name, task.id))?;
            reading::text(actor, project, &told)?;
            told
        }
        (Role::Reviewer(_), _) if has_work => Workspace::with(project, SnapshotCause::Agent, |work| {
            work.store
                .log(WorktreeEvent::ReviewerStarted { agent: actor.reader().into(), tree: work.now.tree.clone() })?;
            match work.store.review().and_then(|review| review.request_for(&work.now.tree)) {
                Some(request) => hand_over(project, "review package", &request.package),
                None => {
                    Ok("Gatewalk has asked for no review of the files as they are now, so a verdict will not count. \
                            Say so in your report: `gatewalk next` has to run first."
                        .into())
                }
            }
        })?,
        (Role::Investigator, Some(change)) => {
            format!(
                "Gatewalk: what is known so far is in {}.",
                project.path(&spec_file(&change.name, change.form)).display()
            )
        }
        _ => return Ok(Decision::Silent),
    };
    Ok(Decision::tell_model(told))
}

/// The file itself where the host lets that much through, and else its place.
fn hand_over(project: &Project, what: &str, file: &str) -> Result<String> {
    let file = project.path(file);
    let whole = fs::read_text(&file)
        .ok()
        .flatten()
        .map(|text| format!("Your {what}, which is also at {}:\n\n{text}", file.display()));
    let pointer = || format!("Your {what} is {}. Read all of it before anything else.", file.display());
    Ok(whole.filter(|text| text.len() <= MAX_TEXT_BYTES).unwrap_or_else(pointer))
}

pub fn stopped(actor: &Actor, project: &Project, report: &str, asked_again: bool) -> Result<Decision> {
    let Role::Reviewer(tier) = actor.role else { return Ok(Decision::Silent) };
    // A reviewer only reads, so the person may well have saved a file meanwhile.
    Workspace::with(project, SnapshotCause::PersonCommand, |work| {
        let (store, now) = (&mut work.store, &work.now.tree);
        let is_under_way = |review: &&Review| match store.phase() {
            Phase::Quick => review.request.is_some(),
            phase => matches!(phase, Phase::Implement | Phase::Review),
        };
        let Some(review) = store.review().filter(is_under_way) else { return Ok(Decision::Silent) };
        let started_on =
            store.worktree.reviewers.iter().find(|(agent, _)| agent == actor.reader()).map(|(_, tree)| tree);
        let discounted = discount(review, tier, started_on, now);
        let event = match (discounted, Verdict::read(report, tier.reviewer(), tier, now)) {
            (Some(why), _) => ReviewStep::Disregarded(why),
            (None, Some(verdict)) => ReviewStep::Judged(verdict),
            (None, None) if !asked_again => {
                return Ok(Decision::Block(format!("Give your whole review again. {}", package::CLOSING)));
            }
            (None, None) => ReviewStep::Disregarded(format!("`{}` ended without a verdict.", tier.reviewer())),
        };
        // A blocked task waits for the person, not for one more reviewer.
        let is_blocked = store.open_change().and_then(Change::step).is_some_and(Step::is_blocked);
        if store.phase() == Phase::Quick || !is_blocked {
            store.log_review(event)?;
        }
        if store
            .open_change()
            .and_then(|change| change.step())
            .is_some_and(|step| step.blocked.is_none() && step.record.review.rounds >= MAX_ROUNDS)
        {
            store.log_change(ChangeEvent::Blocked { prompts: store.worktree.prompts })?;
        }
        store.log(WorktreeEvent::ReviewerStopped { agent: actor.reader().into() })?;
        Ok(Decision::Silent)
    })
}
