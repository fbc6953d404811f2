//! Asking for a review, of a task, a whole change or a quick fix.

use anyhow::Result;
use gatewalk_sys::fs;

use super::Workspace;
use super::next::design;
use crate::work::package::{self, Subject};
use crate::work::review::{ReviewRequest, ReviewStep};
use crate::work::weight::ToRead;
use crate::work::worktree::Picture;

/// The package of the work in hand: a quick fix, the current task or, after the last one, the whole change.
pub fn package(work: &Workspace, request: Option<&ReviewRequest>) -> Result<String> {
    let lane = work.store.worktree.lane.as_ref();
    let edits = work.measure(if let Some(lane) = lane { &lane.base } else { work.change()?.review_base() })?;
    let pictures: Vec<_> = work.pictures().map(Picture::describe).collect();
    let diff = ToRead::of(&work.trees, &work.now.tree, &work.trees.diff(&edits.base, &work.now.tree)?)?;
    let subject = Subject {
        pictures: &pictures,
        paths: &edits.paths.into_iter().filter(|path| !diff.models.contains(path)).collect::<Vec<_>>(),
        diff: &diff,
        unchanged: request.and_then(|request| request.unchanged.as_deref()),
        flags: request.map_or(&[], |request| &request.flags),
    };
    match lane {
        Some(lane) => package::of_quick_fix(lane, &subject, &work.pack()?),
        None => package::render(work.change()?, &subject, &design::read_spec(work)?.0, &work.pack()?),
    }
}

/// Writes the open request's package again, so that the next reviewer sees what was noted since.
pub fn refresh_package(work: &Workspace) -> Result<()> {
    let Some(request) = work.store.review().and_then(|review| review.request_for(&work.now.tree)) else {
        return Ok(());
    };
    fs::write_atomic(&work.project.path(&request.package), package(work, Some(request))?)
}

pub enum Request {
    Open,
    /// The files are back at a tree that has had its verdict.
    Answered,
}

/// Puts `request` on the record, and writes its package.
pub fn request(work: &mut Workspace, request: &ReviewRequest) -> Result<Request> {
    let is_new = work.store.review().and_then(|review| review.request.as_ref()) != Some(request);
    if is_new {
        work.store.log_review(ReviewStep::Requested(request.clone()))?;
    }
    refresh_package(work)?;
    let is_answered = is_new && work.store.review().is_some_and(|review| review.answer().is_some());
    Ok(if is_answered { Request::Answered } else { Request::Open })
}
