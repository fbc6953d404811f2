//! Asking for a review, of a task or of the whole change.

use anyhow::{Context, Result};
use gatewalk_sys::error::Exit;
use gatewalk_sys::fs;

use super::{Then, Walk, design, excuse};
use crate::config::{Gate, Mode, Tier};
use crate::flow::Workspace;
use crate::work::change::ChangeEvent;
use crate::work::package;
pub(super) use crate::work::package::Subject;
use crate::work::review::{ReviewRequest, Verdict};

fn render(work: &Workspace, subject: &Subject) -> Result<String> {
    package::render(work.change()?, subject, &design::read_spec(work)?.0, &work.pack()?)
}

/// Calls `with` on the diff of the current task or, after the last one, of the whole change.
pub(super) fn with_subject<T>(
    work: &Workspace,
    unchanged: Option<&str>,
    with: impl FnOnce(&Subject) -> Result<T>,
) -> Result<T> {
    let change = work.change()?;
    let done = work.measure(if change.step().is_some() { &change.task_base } else { &change.base })?;
    with(&Subject { paths: &done.paths, diff: &work.trees.diff(&done.base, &work.now.tree)?, unchanged })
}

/// The package of the current task or, after the last one, of the whole change.
pub fn package(work: &Workspace) -> Result<String> {
    with_subject(work, None, |subject| render(work, subject))
}

/// Writes the open request's package again, so that the next reviewer sees what was noted since.
pub fn refresh_package(work: &Workspace) -> Result<()> {
    let Some(request) = work.change()?.record().review.request_for(&work.now.tree) else { return Ok(()) };
    let text = with_subject(work, request.unchanged.as_deref(), |subject| render(work, subject))?;
    fs::write_atomic(&work.project.path(&request.package), text)
}

/// Makes sure that a review of this tree is asked for at `tier`, and returns its verdict if there is one.
pub(super) fn request(work: &mut Workspace, subject: &Subject, tier: Tier, reason: String) -> Result<Option<Verdict>> {
    let change = work.change()?;
    let (tree, unchanged) = (work.now.tree.clone(), subject.unchanged.map(String::from));
    let request = ReviewRequest { tree, tier, reason, package: package::path(change), unchanged };
    fs::write_atomic(&work.project.path(&request.package), render(work, subject)?)?;
    if change.record().review.request.as_ref() != Some(&request) {
        work.store.log_change(ChangeEvent::ReviewRequested { request })?;
    }
    Ok(work.change()?.record().review.answer().cloned())
}

pub(super) fn await_reviewer(walk: &mut Walk, work: &Workspace) -> Result<Then> {
    let review = &work.change()?.record().review;
    let ReviewRequest { tier, reason, package, .. } = review.request.as_ref().context("no review was asked for")?;
    review.disregarded.iter().for_each(|why| walk.say(why.clone()));
    let step = format!(
        "Next: start the `{}` subagent ({reason}) with the prompt \"Review {package}\", and change nothing until it has answered. \
         Then run `gatewalk next`.",
        tier.reviewer(),
    );
    Ok(walk.end(Exit::Done, step))
}

/// Goes on with no review, because the person waived it or does not have it enforced.
pub(super) fn go_without(walk: &mut Walk, work: &mut Workspace) -> Result<()> {
    if work.mode(Gate::Review) == Mode::Warn {
        walk.say("Gatewalk warns (review gate): this goes on with no review.".into());
    }
    excuse(work, Gate::Review, "no review was required")
}
