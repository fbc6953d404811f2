//! One task: scope, rules, its check, its review, and on to the next.

use anyhow::{Context, Result};
use gatewalk_sys::error::Exit;
use gatewalk_sys::{fs, text};

use super::reviewing::{self, Subject};
use super::{Proof, Then, Walk, design};
use crate::config::{Gate, Mode, Tier};
use crate::flow::{Workspace, bounds, remember, screen};
use crate::gates::review;
use crate::memory::{Note, recall};
use crate::plans::plan::Kind;
use crate::work::change::{ChangeEvent, FixCause};
use crate::work::job::Slot;
use crate::work::review::Ruling;
use crate::work::{brief, routing};

/// A longer brief could be cut by the host, so it is only pointed to.
const MAX_PRINTED_BRIEF_BYTES: usize = 24_000;

/// Writes the current task's brief, and returns its place and its text.
pub fn write_brief(work: &Workspace) -> Result<Option<(String, String)>> {
    write_with(work, &remember::for_task(work, work.change()?))
}

fn write_with(work: &Workspace, notes: &[Note]) -> Result<Option<(String, String)>> {
    let change = work.change()?;
    let Some(step) = change.step() else { return Ok(None) };
    let text = brief::render(change, step, &design::read_spec(work)?.0, &work.pack()?)? + &remembered(notes);
    let file = brief::path(&change.name, step.task.id);
    fs::write_atomic(&work.project.path(&file), &text)?;
    Ok(Some((file, text)))
}

fn remembered(notes: &[Note]) -> String {
    brief::section("Memory", &recall::render(recall::HEADING, notes))
}

/// Ends the walk with the current task's brief.
pub(super) fn hand_out(walk: &mut Walk, work: &mut Workspace, exit: Exit) -> Result<Then> {
    let notes = remember::for_task(work, work.change()?);
    let (file, mut brief) = write_with(work, &notes)?.context("there is no task to do")?;
    // The file is for a fresh context too, while this conversation may have had the notes already.
    brief.truncate(brief.len() - remembered(&notes).len());
    brief += &remembered(&remember::news(work, None, &notes)?);
    let step = "Next: do this task, or start the `gw-implementer` subagent, which is handed the brief. Then run `gatewalk next`.";
    let shown = if brief.len() <= MAX_PRINTED_BRIEF_BYTES {
        brief
    } else {
        "The brief is long: read that file in full.".into()
    };
    Ok(walk.end(exit, format!("{step}\nBrief: {file}\n\n{}", shown.trim_end())))
}

pub(super) fn step(walk: &mut Walk, work: &mut Workspace) -> Result<Then> {
    if !walk.passes(work, review::blocked(&work.store.summary()))? {
        let last = work.change()?.record().review.verdicts.last();
        last.iter().for_each(|verdict| walk.say(format!("\n{}", verdict.findings)));

        return Ok(Then::End(Exit::Refused));
    }
    let change = work.change()?;
    let step = change.step().context("there is no task to do")?.clone();
    let done = work.measure(&change.task_base)?;
    let earlier_reason = step.record.review.request_for(&work.now.tree).and_then(|request| request.unchanged.clone());
    let unchanged = walk.unchanged.clone().or(earlier_reason).filter(|_| done.paths.is_empty());
    // A waiver is the person's word that the task can close as it stands.
    let is_waived = step.record.waivers.iter().any(|waiver| waiver.tree == work.now.tree);
    if done.paths.is_empty() && unchanged.is_none() && !is_waived {
        walk.say(format!(
            "Task {} has changed nothing yet. If it needs no edit, run `gatewalk next --unchanged WHY`.",
            step.task.id
        ));
        return hand_out(walk, work, Exit::Done);
    }
    let diff = work.trees.diff(&done.base, &work.now.tree)?;
    if !walk.passes(work, bounds::objections(work, &done, &diff)?)? {
        return Ok(Then::End(Exit::Refused));
    }
    match walk.prove(work)? {
        Proof::Pending => return Ok(Then::Wait(Slot::Checks)),
        Proof::Red(_, report) => return Ok(walk.red(&report)),
        Proof::Given => {}
    }

    if step.task.kind == Some(Kind::Ui) {
        let unseen = screen::objection(work, &format!("task {} is a `Kind: ui` task", step.task.id))?;
        if !walk.passes(work, unseen)? {
            return Ok(Then::End(Exit::Refused));
        }
    }

    if work.mode(Gate::Review) == Mode::Enforce {
        let widened: Vec<_> = step.record.widenings.iter().flat_map(|widening| widening.paths.clone()).collect();
        let measured = routing::Diff {
            paths: &[done.paths.clone(), widened.clone()].concat(),
            text: &diff,
            lines: work.trees.changed_lines(&done.base, &work.now.tree)?,
            mechanical: step.task.kind == Some(Kind::Mechanical) && widened.is_empty() && unchanged.is_none(),
        };
        let (tier, reason) = match step.fix {
            Some(FixCause::Review) if done.paths.is_empty() => (Tier::Deep, "it disputes the final review".into()),
            _ => routing::route(&measured, &work.config.review),
        };
        match reviewing::request(
            work,
            &Subject { paths: &done.paths, diff: &diff, unchanged: unchanged.as_deref() },
            tier,
            reason,
        )? {
            None => return reviewing::await_reviewer(walk, work),
            Some(verdict) if verdict.ruling == Ruling::Changes => {
                walk.refused.push(Gate::Review);
                let step = "Next: check each finding, fix those that hold, then run `gatewalk next`. \
                            If none holds, say why with `gatewalk note` and start the reviewer again.";
                return Ok(walk.end(
                    Exit::Refused,
                    format!("`{}` asks for changes.\n{step}\n\n{}", verdict.reviewer, verdict.findings),
                ));
            }
            Some(_) => {}
        }
    } else {
        reviewing::go_without(walk, work)?;
    }

    work.store.log_change(ChangeEvent::TaskClosed {
        tree: work.now.tree.clone(),
        files: done.paths,
        unattended: false,
    })?;
    walk.unchanged = None;
    walk.say(format!("Task {} is done: {}.", step.task.id, text::one_line(&step.task.title)));
    if work.change()?.step().is_some() { hand_out(walk, work, Exit::Done) } else { Ok(Then::Again) }
}
