//! After the last task: the review of the whole change, the final checks, and the fix task if either fails.

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::text;

use super::reviewing::{self, Subject};
use super::{Proof, Then, Walk, design, task};
use crate::config::{Gate, Mode, Tier};
use crate::flow::{Workspace, bounds, checking, opinion, remember, screen};
use crate::plans::plan::{Kind, Task};
use crate::work::change::{ChangeEvent, FixCause};
use crate::work::job::Slot;
use crate::work::review::{Ruling, Verdict};
use crate::work::status;
use crate::work::worktree::WorktreeEvent;

/// Nothing is open.
pub(super) fn rest(walk: &mut Walk, work: &mut Workspace) -> Result<Then> {
    let state = work
        .store
        .change
        .as_ref()
        .map_or("No change is open.".into(), |change| format!("The change {} is done.", change.name));
    walk.say(state);
    let parked = status::parked(&work.project, &work.store)?;
    if !parked.is_empty() {
        walk.say(format!("Parked: {} (`gatewalk switch NAME` resumes one).", parked.join(", ")));
    }
    Ok(walk.end(Exit::Done, format!("Next: {}", work.store.summary().next_step())))
}

pub(super) fn step(walk: &mut Walk, work: &mut Workspace) -> Result<Then> {
    if work.change()?.reviewed.as_ref() == Some(&work.now.tree) { verify(walk, work) } else { review(walk, work) }
}

fn review(walk: &mut Walk, work: &mut Workspace) -> Result<Then> {
    let is_enforced = work.mode(Gate::Review) == Mode::Enforce;
    let change = work.change()?;
    // Findings stand even if the agent has begun on them already.
    let objection =
        change.whole.review.answer().filter(|verdict| is_enforced && verdict.ruling == Ruling::Changes).cloned();
    let is_covered = change.covered.as_ref() == Some(&work.now.tree);
    if objection.is_none() && !is_covered {
        let late = work.measure(&change.task_base)?;
        let diff = work.trees.diff(&late.base, &work.now.tree)?;
        if !walk.passes(work, bounds::objections(work, &late, &diff)?)? {
            return Ok(Then::End(Exit::Refused));
        }
    }
    if !is_enforced {
        if !is_covered || work.config.review.second_opinion.is_some() {
            reviewing::go_without(walk, work)?;
        }
        return work.store.log_change(ChangeEvent::Reviewed { tree: work.now.tree.clone() }).map(|()| Then::Again);
    }
    let own = match objection {
        None if !is_covered => {
            let (paths, diff) =
                reviewing::with_subject(work, None, |whole| Ok((whole.paths.to_vec(), whole.diff.to_owned())))?;
            let subject = Subject { paths: &paths, diff: &diff, unchanged: None };
            reviewing::request(work, &subject, Tier::Deep, "the whole change".into())?
        }
        objection => objection,
    };
    let has_second = opinion::obtain(work, reviewing::package)?;
    if own.is_none() && !is_covered {
        return reviewing::await_reviewer(walk, work);
    }
    if !has_second {
        return Ok(Then::Wait(Slot::Opinion));
    }
    let change = work.change()?;
    let second = change.second_opinion.as_ref().filter(|_| !change.second_opinion_merged);
    let against: Vec<&Verdict> = own.iter().chain(second).filter(|verdict| verdict.ruling == Ruling::Changes).collect();
    if against.is_empty() {
        return work.store.log_change(ChangeEvent::Reviewed { tree: work.now.tree.clone() }).map(|()| Then::Again);
    }
    let findings = against
        .iter()
        .map(|verdict| format!("Findings of {}:\n\n{}", verdict.reviewer, text::fenced("text", &verdict.findings)));
    let task = Task {
        title: "Fix the final review's findings".into(),
        done_when: "each finding is fixed, or a note says why it does not hold".into(),
        verify: checking::commands(work),
        steps: findings.collect::<Vec<_>>().join("\n\n"),
        ..Task::default()
    };
    hand_out_fix(walk, work, task, FixCause::Review)
}

fn verify(walk: &mut Walk, work: &mut Workspace) -> Result<Then> {
    match walk.prove(work)? {
        Proof::Pending => Ok(Then::Wait(Slot::Checks)),
        Proof::Red(run, report) => {
            let task = Task {
                title: "Make the final checks pass".into(),
                done_when: "the check passes because its cause is fixed".into(),
                verify: vec![run.command],
                steps: text::fenced("text", &report),
                ..Task::default()
            };
            hand_out_fix(walk, work, task, FixCause::Check)
        }
        Proof::Given => {
            let change = work.change()?;
            let (name, files) = (change.name.clone(), work.measure(&change.base)?.paths);
            let visible = crate::android::ui_files(&work.project, &files);
            let has_ui_task =
                change.steps.iter().any(|step| step.task.kind == Some(Kind::Ui) && step.attempts.count > 0);
            if !visible.is_empty() || has_ui_task {
                let cause = if visible.is_empty() {
                    "a run did a `Kind: ui` task".into()
                } else {
                    format!("the change touches {}", text::short_list(&visible))
                };
                let unseen = screen::objection(work, &cause)?;
                if !walk.passes(work, unseen)? {
                    return Ok(Then::End(Exit::Refused));
                }
            }
            let said = format!(
                "The change {name} is done: {} changed, and nothing is committed.\n\
                 Next: tell the person what was built and checked. `gatewalk report` prints the evidence for a pull request.",
                text::count(files.len(), "file"),
            );
            let drafts = remember::drafts(work, &design::read_spec(work)?.0, &files)?;
            work.store.log_change(ChangeEvent::Finished { tree: work.now.tree.clone(), files })?;
            work.store.log(WorktreeEvent::Finished)?;
            walk.remembered = remember::capture(work, drafts)?;
            walk.say(said);
            walk.remembered.clone().into_iter().for_each(|remembered| walk.say(remembered));
            Ok(Then::End(Exit::Done))
        }
    }
}

/// Opens a task over all of the plan's files, and returns its number.
pub fn open_fix(work: &mut Workspace, mut task: Task, cause: FixCause) -> Result<u32> {
    let change = work.change()?;
    let id = change.fresh_id();
    (task.id, task.files) = (id, change.writable());
    work.store.log_change(ChangeEvent::FixOpened { task, cause }).map(|()| id)
}

fn hand_out_fix(walk: &mut Walk, work: &mut Workspace, task: Task, cause: FixCause) -> Result<Then> {
    let id = open_fix(work, task, cause)?;
    walk.refused.push(if cause == FixCause::Review { Gate::Review } else { Gate::Verify });
    let failed = if cause == FixCause::Review { "The final review asks for changes" } else { "A final check failed" };
    walk.say(format!("{failed}, so task {id} is open over all of the plan's files. It needs no new approval."));
    task::hand_out(walk, work, Exit::Refused)
}
