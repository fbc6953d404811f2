//! The logging and the scratch scripts with which the cause of a bug is sought. They go before the fix comes.

use anyhow::Result;
use gatewalk_sys::text;

use super::{Workspace, begin, take_out};
use crate::work::baseline::ExternalEdit;
use crate::work::change::ChangeEvent;
use crate::work::trees::Delta;
use crate::work::worktree::WorktreeEvent;

/// Takes them out of the tree, and says so. What was committed since is no longer temporary.
pub fn take_out(work: &mut Workspace) -> Result<Option<String>> {
    let Some(change) = work.store.open_change().filter(|change| change.is_probing()) else { return Ok(None) };
    let (edits, before) = (work.measure(&change.held)?, work.now.tree.clone());
    let mut deltas = work.trees.deltas(&edits.base, &before)?;
    if let Some(uncommitted) = work.uncommitted()? {
        deltas.retain(|delta| uncommitted.contains(&delta.path));
    }
    // The person may have saved a file during the turn, so only what the agent was seen to write is touched.
    let written = &work.store.worktree.written_lately;
    let (mut own, mut others): (Vec<_>, Vec<_>) =
        deltas.into_iter().partition(|delta| written.contains(&delta.path) && !edits.shared.contains(&delta.path));
    let names = |deltas: &[Delta]| text::short_list(&Vec::from_iter(deltas.iter().map(|delta| &delta.path)));
    let mut said = Vec::new();
    others.extend(take_out::obstacles(work, &mut own)?.into_iter().map(|(delta, _)| delta));
    if let Some(taken) = take_out::edits(work, own, "temporary")? {
        // Taking them out is no edit of the agent's, in whichever turn they were made.
        work.add_external_edit(ExternalEdit::whole(&before, &work.now.tree))?;
        let (paths, command) = (text::short_list(&taken.paths), text::code(&taken.command()));
        let text = format!("The temporary edits to {paths} are taken out. {command} brings them back.");
        if let Some(session) = work.conversation() {
            work.store.log(WorktreeEvent::Announced { session, text: text.clone() })?;
        }
        said.push(format!("{text} When you make the fix, its option `--include=PATH` can bring back a test."));
    }
    if !others.is_empty() {
        said.push(format!(
            "Not taken out, as the person may have edited there: {}. Remove what is yours.",
            names(&others)
        ));
    }
    Ok((!said.is_empty()).then(|| said.join("\n")))
}

/// Closes a bug's change whose fix has turned out to be small, and returns the lines that say so.
pub fn step_down(work: &mut Workspace) -> Result<String> {
    let taken_out = take_out(work)?.map(|said| said + "\n").unwrap_or_default();
    let change = work.change()?;
    let name = change.name.clone();
    if work.store.documents.spec == begin::skeleton(work, &change.title, change.form, &Default::default()) {
        fs_err::remove_file(work.project.path(&change.spec_file()))?;
    }
    work.store.deactivate(ChangeEvent::Dropped, None)?;
    Ok(format!("{taken_out}The change {name} is closed, as its fix needs no plan.\n"))
}
