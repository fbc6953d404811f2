//! The tasks that answer what a change fails after its last task. They need no new approval.

use anyhow::Result;
use gatewalk_sys::text;

use super::evaluate::{RedCheck, Target};
use super::{Workspace, checking};
use crate::agents::prompts;
use crate::gates::Refusal;
use crate::plans::plan::Task;
use crate::work::change::{ChangeEvent, FixCause};
use crate::work::review::Verdict;

/// Opens one task for all `verdicts`, and returns its number.
pub fn for_findings(work: &mut Workspace, verdicts: &[Verdict]) -> Result<u32> {
    let findings = verdicts
        .iter()
        .map(|verdict| format!("Findings of {}:\n\n{}", verdict.reviewer, text::fenced("text", &verdict.findings)));
    let task = Task {
        title: "Fix the final review's findings".into(),
        done_when: "each finding is fixed, or `gatewalk note WHY` says why it does not hold".into(),
        steps: findings.collect::<Vec<_>>().join("\n\n"),
        ..over_the_plan(work)?
    };
    open(work, task, FixCause::Review)
}

/// Opens a task for a check, and returns its number. The task of a module's check may write that module alone.
pub fn for_check(work: &mut Workspace, RedCheck { run, report, module }: RedCheck) -> Result<u32> {
    let task = Task {
        title: "Make the final checks pass".into(),
        done_when: "the check passes because its cause is fixed".into(),
        verify: vec![run.command],
        steps: text::fenced("text", &report),
        ..over_the_plan(work)?
    };
    let Some(module) = module else { return open(work, task, FixCause::Check) };
    let files = vec![if module == "." { "**".into() } else { format!("{module}/**") }];
    open(work, Task { title: format!("Make the module {module} pass its check"), files, ..task }, FixCause::Module)
}

/// Opens one task for all `refusals`, and returns its number.
pub fn for_refusals(work: &mut Workspace, refusals: &[Refusal]) -> Result<u32> {
    let reasons: Vec<_> = refusals.iter().map(|refusal| prompts::refusal(&refusal.why, refusal.gate)).collect();
    let task = Task {
        title: "Take out what the gates refuse".into(),
        done_when: "none of it is left".into(),
        steps: text::fenced("text", &reasons.join("\n")),
        ..over_the_plan(work)?
    };
    open(work, task, FixCause::Check)
}

/// A task that may write all of the plan's files, and has all of its checks.
fn over_the_plan(work: &Workspace) -> Result<Task> {
    let (change, verify) = (work.change()?, checking::due(work, Target::Change).commands);
    Ok(Task { id: change.fresh_id(), files: change.planned_paths(), verify, ..Task::default() })
}

fn open(work: &mut Workspace, task: Task, cause: FixCause) -> Result<u32> {
    let id = task.id;
    work.store.log_change(ChangeEvent::FixOpened { task, cause }).map(|()| id)
}
