//! `status` and `report`, which change nothing.

use anyhow::Result;
use gatewalk_sys::error::Exit;

use super::cause;
use crate::cli::Cx;
use crate::flow::{Workspace, shelf};
use crate::work::change::Phase;
use crate::work::status::Status;

pub fn current_status(cx: &Cx) -> Result<Status> {
    let work = Workspace::read_only(&cx.project()?, cause())?;
    let status = Status::of(&work.project, &work.store)?;
    Ok(Status { next: cx.spell(&status.next), ..status })
}

pub fn status(cx: &Cx) -> Result<Exit> {
    let mut status = current_status(cx)?;
    if let (Phase::Approval, Some(plan)) = (status.phase, &status.plan)
        && cx.ui.has_terminal()
        && !cx.ui.json
    {
        status.next = format!("Read {plan}. Approve it with a yes in the conversation, or with `gatewalk approve`.");
    }
    cx.ui.result(&status, &status).map(|()| Exit::Done)
}

pub fn report(cx: &Cx, name: Option<&str>, check: bool) -> Result<Exit> {
    let report = shelf::report(&Workspace::read_only(&cx.project()?, cause())?, name)?;
    cx.ui.result(&report, &report)?;
    Ok(if check && !report.holds { Exit::Refused } else { Exit::Done })
}
