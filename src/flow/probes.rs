//! The logging and the scratch scripts with which the cause of a bug is sought. They go before the fix comes.

use anyhow::Result;
use gatewalk_sys::text;

use super::{Workspace, amend, begin};
use crate::work::change::ChangeEvent;

/// Takes them out of the tree, and says so.
pub fn take_out(work: &mut Workspace) -> Result<Option<String>> {
    let Some(change) = work.store.open_change().filter(|change| change.is_probing()) else { return Ok(None) };
    let edits = work.measure(&change.held)?;
    let mut deltas = work.trees.deltas(&edits.base, &work.now.tree)?;
    deltas.retain(|delta| !edits.shared.contains(&delta.path));
    let mut said = Vec::new();
    if !deltas.is_empty() {
        let patch = amend::undo(work, &deltas, "temporary")?;
        let paths = text::short_list(&Vec::from_iter(deltas.into_iter().map(|delta| delta.path)));
        let text = format!("The temporary edits to {paths} are taken out, and saved as {patch}.");
        work.store.log_change(ChangeEvent::Remarked { text: text.clone() })?;
        said.push(format!("{text} `git apply --include=PATH {patch}` brings back one file, such as a test."));
    }
    if !edits.shared.is_empty() {
        let paths = text::short_list(&Vec::from_iter(&edits.shared));
        said.push(format!("The person has edited the same lines of {paths}, so take yours out there with the fix."));
    }
    Ok((!said.is_empty()).then(|| said.join("\n")))
}

/// Closes a bug's change whose fix has turned out to be small, and returns the lines that say so.
pub fn step_down(work: &mut Workspace) -> Result<String> {
    let taken_out = take_out(work)?.map(|said| said + "\n").unwrap_or_default();
    let change = work.change()?;
    let name = change.name.clone();
    if work.store.documents.spec == begin::skeleton(work, &change.title, change.form) {
        fs_err::remove_file(work.project.path(&change.spec_file()))?;
    }
    work.store.deactivate(ChangeEvent::Dropped, None)?;
    Ok(format!("{taken_out}The change {name} is closed, as its fix needs no plan.\n"))
}
