//! Asking for a review, of a task or of the whole change.

use anyhow::Result;
use gatewalk_sys::fs;

use super::Workspace;
use super::next::design;
use crate::work::change::ChangeEvent;
use crate::work::package::{self, Subject};
use crate::work::review::ReviewRequest;

/// The package of the current task or, after the last one, of the whole change.
/// `unchanged` is the agent's reason why the task needed no edit.
pub fn package(work: &Workspace, unchanged: Option<&str>) -> Result<String> {
    let change = work.change()?;
    let edits = work.measure(change.review_base())?;
    let subject = Subject { paths: &edits.paths, diff: &work.trees.diff(&edits.base, &work.now.tree)?, unchanged };
    package::render(change, &subject, &design::read_spec(work)?.0, &work.pack()?)
}

/// Writes the open request's package again, so that the next reviewer sees what was noted since.
pub fn refresh_package(work: &Workspace) -> Result<()> {
    let Some(request) = work.change()?.record().review.request_for(&work.now.tree) else { return Ok(()) };
    fs::write_atomic(&work.project.path(&request.package), package(work, request.unchanged.as_deref())?)
}

pub enum Request {
    Open,
    /// The files are back at a tree that has had its verdict.
    Answered,
}

/// Puts `request` on the record, and writes its package.
pub fn request(work: &mut Workspace, request: &ReviewRequest) -> Result<Request> {
    let is_new = work.change()?.record().review.request.as_ref() != Some(request);
    if is_new {
        work.store.log_change(ChangeEvent::ReviewRequested { request: request.clone() })?;
    }
    refresh_package(work)?;
    Ok(if is_new && work.change()?.record().review.answer().is_some() { Request::Answered } else { Request::Open })
}
