//! The commands that only a person runs.

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::project::{CONFIG, Project};
use serde_json::json;

use super::answer;
use crate::cli::Cx;
use crate::config::{Config, Gate};
use crate::flow::{SnapshotCause, Workspace, person};
use crate::install::trust::{self, ConfiguredCommand};
use crate::work::summary::Summary;
use crate::work::worktree::{Grant, WorktreeEvent};

fn act(cx: &Cx, command: impl FnOnce(&mut Workspace) -> Result<String>) -> Result<Exit> {
    let message = Workspace::with(&cx.project()?, SnapshotCause::PersonCommand, command)?;
    answer(cx, &message).map(|()| Exit::Done)
}

pub fn approve(cx: &Cx) -> Result<Exit> {
    let pending = Workspace::with(&cx.project()?, SnapshotCause::PersonCommand, person::pending)?;
    cx.ui.progress(&pending.text);
    let question = "Approve this plan, and let Gatewalk run its Verify lines?";
    if cx.ui.asks() && !cx.ui.confirm(question, true)? {
        return Err(Problem::new("the plan was not approved").into());
    }
    if !pending.was_shown && !cx.ui.has_terminal() && !cx.ui.yes {
        let problem = Problem::new("the spec or the plan has changed since it was last shown");
        return Err(problem.hint("read the lines above, and run `gatewalk approve` again").into());
    }
    act(cx, |work| Ok(person::approve(work, &pending.digest)? + "\nNext: tell the agent to go on."))
}

pub fn trust(cx: &Cx) -> Result<Exit> {
    let trusted = accept_commands(cx, &cx.project()?)?;
    let said =
        if trusted.is_empty() { "No command waits for you." } else { "Gatewalk may now run them in this repository." };
    cx.ui.result(&json!({"trusted": trusted, "message": said}), said).map(|()| Exit::Done)
}

/// Shows the commands that came through git, asks if there is a terminal, and returns them once they are accepted.
pub(super) fn accept_commands(cx: &Cx, project: &Project) -> Result<Vec<ConfiguredCommand>> {
    let pending = trust::pending(project, &Config::of(project)?)?;
    if !pending.is_empty() {
        cx.ui.progress(format_args!("These commands came with {CONFIG} through git:\n{}", trust::listed(&pending)));
        if cx.ui.asks() && !cx.ui.confirm("Let Gatewalk run them?", false)? {
            return Err(Problem::new("the commands were not accepted").into());
        }
        trust::accept(project, &pending)?;
    }
    Ok(pending)
}

pub fn allow(cx: &Cx, grant: Grant) -> Result<Exit> {
    Summary::note(&cx.project()?, [WorktreeEvent::Granted { session: None, grant }])?;
    let what = match grant {
        Grant::Quick => "The quick lane is open, without its limits,",
        Grant::Tracker => "The agent may write to the tracker",
        _ => "The agent may use git",
    };
    answer(cx, &format!("{what} in the turn that your next prompt begins.")).map(|()| Exit::Done)
}

pub fn waive(cx: &Cx, gate: Gate, why: &str) -> Result<Exit> {
    act(cx, |work| person::waive(work, gate, why))
}

pub fn switch_gates(cx: &Cx, on: bool) -> Result<Exit> {
    let project = cx.project()?;
    let cause =
        if Summary::load(&project)?.worktree.off { SnapshotCause::NoAgent } else { SnapshotCause::PersonCommand };
    Workspace::with(&project, cause, |work| person::switch_gates(work, on))?;
    let said =
        if on { "The gates are on." } else { "The gates are off in this working tree until you run `gatewalk on`." };
    answer(cx, said).map(|()| Exit::Done)
}
