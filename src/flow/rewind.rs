//! Opening a finished task again when the person has taken its work back, as a host's rewind does with no event.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Workspace;
use crate::work::change::{Change, ChangeEvent, Step};
use crate::work::trees::{Blob, Delta, Tree};

/// `before` is the tree that was last seen, and the person has changed it into the present one.
pub fn follow(work: &mut Workspace, before: &Tree) -> Result<()> {
    let Some(change) = work.store.open_change() else { return Ok(()) };
    let deltas = work.trees.deltas(before, &work.now.tree)?;
    let now: BTreeMap<_, _> = deltas.into_iter().map(|delta| (delta.path, delta.new)).collect();
    let (mut events, mut first_undone) = (Vec::new(), None);
    for step in &change.steps {
        let edits = edits_of(work, change, step, &now)?;
        let count =
            |side: fn(&Delta) -> &Option<Blob>| edits.iter().filter(|it| now.get(&it.path) == Some(side(it))).count();
        // A rewind leaves what a shell command wrote, while one file that is put back is only a correction.
        let is_most = |count: usize| count > 0 && count * 2 >= edits.len();
        if step.done && is_most(count(|delta| &delta.old)) {
            first_undone.get_or_insert(step.task.id);
            events.push(ChangeEvent::Undone { task: step.task.id });
        } else if step.is_undone() && is_most(count(|delta| &delta.new)) {
            events.push(ChangeEvent::Restored { task: step.task.id });
        }
    }
    if let Some(task) = first_undone
        && work.measure(&change.task_base)?.paths.is_empty()
    {
        events.push(ChangeEvent::Selected { task });
    }
    events.into_iter().try_for_each(|event| work.store.log_change(event))
}

/// What a task that was once finished did, if any of its files is among `changed`.
fn edits_of(
    work: &Workspace,
    change: &Change,
    step: &Step,
    changed: &BTreeMap<String, Option<Blob>>,
) -> Result<Vec<Delta>> {
    let is_touched = step.record.closed.iter().flat_map(|(_, files)| files).any(|file| changed.contains_key(file));
    let Some(span) = step.record.span.filter(|_| is_touched).and_then(|at| change.spans().get(at)) else {
        return Ok(Vec::new());
    };
    work.trees.deltas(&span.from.measure(&work.trees, &span.to)?.base, &span.to)
}
