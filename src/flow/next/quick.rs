//! The end of a quick fix.

use anyhow::Result;
use gatewalk_sys::error::Exit;

use super::{Proof, Then, Walk};
use crate::flow::{Workspace, checking, lane};
use crate::work::job::Slot;

pub(super) fn step(walk: &mut Walk, work: &mut Workspace) -> Result<Then> {
    if !walk.passes(work, lane::objections(work)?)? {
        return Ok(Then::End(Exit::Refused));
    }
    let how = if lane::unbuilt(work)?.is_empty() {
        "; nothing that changed needs a build.".into()
    } else if checking::commands(work).is_empty() {
        format!(", but unverified: {}", checking::NONE_CONFIGURED)
    } else {
        match walk.prove(work)? {
            Proof::Pending => return Ok(Then::Wait(Slot::Checks)),
            Proof::Red(_, report) => return Ok(walk.red(&report)),
            Proof::Given => ".".into(),
        }
    };
    lane::close(work)?;
    Ok(walk.end(
        Exit::Done,
        format!("The quick fix is finished{how}\nNext: tell the person what changed. Nothing is committed."),
    ))
}
