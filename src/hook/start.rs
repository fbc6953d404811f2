//! What a conversation is told when it starts.

use anyhow::Result;
use gatewalk_sys::project::Project;
use gatewalk_sys::text;
use itertools::Itertools;

use super::Actor;
use crate::config::Config;
use crate::hosts::event::{Decision, Start};
use crate::work::change::Phase;
use crate::work::progress;
use crate::work::summary::Summary;
use crate::work::worktree::WorktreeEvent;
use crate::{flow, install};

/// Only the newest are named.
const MAX_PARKED: usize = 3;

fn introduction(actor: &Actor, project: &Project) -> String {
    // A config that cannot be read is reported at the first prompt.
    let config = Config::of(project).unwrap_or_default();
    let (lines, files) = (config.quick.max_lines, config.quick.max_files);
    let one_call = actor.host.phrases().one_call;
    let tickets = match config.tracker {
        Some(_) => " `gatewalk ticket` reads and writes the tracker, and `new --ticket KEY` starts from a ticket.",
        None => "",
    };
    format!(
        "Gatewalk checks each step here. Questions need no process. Size a job first. \
         Up to {lines} changed lines in {files} files, or moves and renames of any size: `gatewalk quick WHY`, the edit, \
         `gatewalk next` ({one_call}). Tests and `.rst` need only `next`, Markdown nothing. \
         Larger but plain: `gatewalk new TITLE --short`. Open questions: gw-brainstorm. A crash or an obscure cause: gw-debug. \
         `gatewalk next` runs the checks and prints the next step. \
         The person's `/gw-quick JOB` lifts the limits. Commit only when asked.{tickets}"
    )
}

pub fn session(actor: &Actor, project: &Project, state: Summary, start: Start) -> Result<Decision> {
    install::provision_worktree(project)?;

    let state = flow::follow_branch(project, state)?;
    if start == Start::Emptied && state.worktree.turn(&actor.session).is_some() {
        Summary::note(project, [WorktreeEvent::Forgot { reader: actor.session.clone() }])?;
    }
    // A resumed conversation still holds what it was told at its start.
    let is_known = start == Start::Resumed && state.worktree.turn(&actor.session).is_some();
    let introduction = (!is_known).then(|| introduction(actor, project));
    let left_behind = || state.left_behind().map(|(_, name)| format!("the change {name} is parked."));
    let Some(work) = open_work(&state).or_else(left_behind) else {
        let parked = parked(&state).map(|parked| format!("Gatewalk: {parked}\n")).unwrap_or_default();
        return Ok(introduction.map_or(Decision::Silent, |introduction| Decision::tell_model(parked + &introduction)));
    };
    let mut told = match start {
        // The prompt that comes with this may be the approval, and then it says what follows.
        _ if state.phase() == Phase::Approval && is_known => return Ok(Decision::Silent),
        _ if state.phase() == Phase::Approval => format!("Gatewalk: {work} You are told when the person approves it."),
        Start::Fresh => {
            format!("Gatewalk: {work} Do not continue it unless the person asks. If they do: {}", state.next_step())
        }
        Start::Resumed => format!("Gatewalk: {work} If the next prompt is about it: {}", state.next_step()),
        Start::Emptied => format!("Gatewalk: {work} Next: {}", state.next_step()),
    };
    // The one document of a short change says what it needs.
    let is_short =
        state.change.as_ref().is_some_and(|change| change.form.is_short()) && state.phase() == Phase::Brainstorm;
    if let Some(skill) = skill(state.phase()).filter(|_| !is_short) {
        told += &format!(" The {skill} skill has the method.");
    }
    told.extend(introduction.map(|introduction| format!("\n{introduction}")));
    if let Some(change) = state.change.as_ref().filter(|change| change.phase != Phase::Done) {
        told += &format!("\nProgress: {}", progress::path(&change.name));
        let notes = progress::latest_notes(project, &change.name)?;
        if !notes.is_empty() {
            told += &format!("\nIts notes:\n{notes}");
        }
    }
    Ok(Decision::tell_model(told))
}

/// A sentence on the open change or lane.
pub fn open_work(state: &Summary) -> Option<String> {
    let brief = |words: &str| text::clip(&text::one_line(words), 50).into_owned();
    if let Some(lane) = &state.worktree.lane {
        return Some(format!("a quick fix is open ({}).", brief(&lane.why)));
    }
    let change = state.change.as_ref().filter(|change| change.phase != Phase::Done)?;
    let task =
        change.task.as_ref().map(|task| format!(", at task {} of {} ({})", task.id, task.of, brief(&task.title)));
    Some(format!("the change {} is open, in phase {}{}.", change.name, change.phase, task.unwrap_or_default()))
}

/// A sentence on each change that `gatewalk switch` has parked.
pub fn parked(state: &Summary) -> Option<String> {
    let sentence = |name| {
        format!(
            "the change {name} is parked. If the person returns to it, `gatewalk switch {name}` resumes it. \
             If they give it up, run `gatewalk drop {name}`."
        )
    };
    let shelved = &state.worktree.shelved;
    (!shelved.is_empty()).then(|| shelved.keys().rev().take(MAX_PARKED).map(sentence).join(" Also, "))
}

fn skill(phase: Phase) -> Option<&'static str> {
    match phase {
        Phase::Brainstorm => Some("gw-brainstorm"),
        Phase::Plan => Some("gw-plan"),
        Phase::Implement => Some("gw-implement"),
        Phase::Review => Some("gw-review"),
        Phase::Verify => Some("gw-verify"),
        Phase::Idle | Phase::Quick | Phase::Approval | Phase::Done => None,
    }
}
