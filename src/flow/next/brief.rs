//! Handing a task to the agent.

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::fs;
use itertools::Itertools;

use super::{AfterStep, Reply, design};
use crate::flow::{Workspace, remember};
use crate::memory::{Note, recall};
use crate::work::attempts::JobWork;
use crate::work::brief;
use crate::work::change::Step;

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

/// Ends the reply with the current task's brief.
pub(super) fn hand_out(reply: &mut Reply, work: &mut Workspace, exit: Exit) -> Result<AfterStep> {
    let Step { task, attempts, .. } = work.step()?;
    if let Some(JobWork { patch, .. }) = &attempts.job_work {
        reply.say(format!(
            "A job of `gatewalk run` has worked on task {}. `git apply {patch}` brings its edits in.",
            task.id
        ));
    }
    let session = work.conversation();
    Ok(reply.end(exit, assignment(work, session.as_deref(), MAX_PRINTED_BRIEF_BYTES)?))
}

/// The step that the current task calls for, and its brief if that is no longer than `limit`.
pub fn assignment(work: &mut Workspace, session: Option<&str>, limit: usize) -> Result<String> {
    let notes = remember::for_task(work, work.change()?);
    let (file, mut brief) = write_with(work, &notes)?.ok_or_else(|| Problem::internal("there is no task to do"))?;
    // The file is for a fresh context too, while this conversation may have had the notes already.
    brief.truncate(brief.len() - remembered(&notes).len());
    brief += &remembered(&remember::news(work, session, &notes)?);
    let (change, Step { task, fix, .. }) = (work.change()?, work.step()?);
    let ids = [task].into_iter().chain(change.tasks_along()).map(|task| task.id).join(" and task ");
    let try_it = match fix.is_none() && (change.is_at_last_task() || change.form.is_short()) {
        true => " No task follows, so also try the change as its user would; the gw-verify skill has the method.",
        false => "",
    };
    let step = format!(
        "Next: do task {ids}, or start the `gw-implementer` subagent, which is handed the brief.{try_it} Then run `gatewalk next`. \
         To ask the person something first, run `gatewalk pause WHY`."
    );
    let shown = if brief.len() <= limit { brief } else { "The brief is long: read that file in full.".into() };
    Ok(format!("{step}\nBrief: {file}\n\n{}", shown.trim_end()))
}
