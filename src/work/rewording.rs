//! Edits of the spec and the plan that leave the approved terms as they are. They go on the record, and need nobody.

use anyhow::Result;
use gatewalk_sys::project::{Project, RULES};
use gatewalk_sys::{fs, text};
use similar::{ChangeTag, TextDiff};

use super::attempts::AttemptState;
use super::change::{Change, ChangeEvent, Terms};
use crate::plans::{Documents, Surroundings};
use crate::rules::Pack;

const COPY: &str = "approved.txt";
const MAX_RECORDED_BYTES: usize = 1500;

/// The event that takes in `documents`, if they are sound and hold the terms that the person approved.
pub(super) fn find(project: &Project, change: &Change, documents: &Documents) -> Result<Option<ChangeEvent>> {
    // The plan of a task list is written from that list, and a run takes in its changes.
    let Some(agreed) = change.agreed.as_ref().filter(|_| change.is_open() && change.source.is_none()) else {
        return Ok(None);
    };
    // What an unattended agent does to the documents is put back, and the person decides on a plan that is called wrong.
    if change.step().is_some_and(|step| step.attempts.state == AttemptState::Working) || change.is_plan_faulted() {
        return Ok(None);
    }
    // A broken pack is reported by whatever needs it, and must not make the state unreadable.
    let Ok(pack) = Pack::open(&project.path(RULES)) else { return Ok(None) };
    let (spec, plan, faults) =
        documents.parse(&change.name, change.form, &Surroundings { root: &project.root, pack: &pack });
    let terms = Terms { tasks: plan.tasks.clone(), done_when: Some(spec.goal()) };
    let is_settled = spec.apis.iter().all(|api| change.signatures.contains_key(&api.text));
    if !faults.is_empty() || !is_settled || !agreed.differences(&terms).is_empty() {
        return Ok(None);
    }
    let before = fs::read_text(&project.path(&change.file(COPY)))?.unwrap_or_default();
    Ok(Some(ChangeEvent::Reworded {
        digest: documents.digest(),
        plan,
        lines: changed_lines(&before, &documents.text()),
    }))
}

/// Keeps the text that the next edit is compared with.
pub(super) fn keep_copy(project: &Project, change: &Change, documents: &Documents) -> Result<()> {
    fs::write_atomic(&project.path(&change.file(COPY)), documents.text())
}

fn changed_lines(before: &str, after: &str) -> String {
    let diff = TextDiff::configure().timeout(std::time::Duration::from_millis(200)).diff_lines(before, after);
    let changed = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
    let lines: String = changed.map(|line| format!("{} {}", line.tag(), line.value())).collect();
    text::clip(lines.trim_end(), MAX_RECORDED_BYTES).into()
}
