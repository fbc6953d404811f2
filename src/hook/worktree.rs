//! The host moves the conversation into a worktree, or out of it.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::project::Project;

use super::Actor;
use crate::config::{Config, Gate, Mode};
use crate::flow::follow::{self, Followed};
use crate::gates;
use crate::hosts::event::Decision;
use crate::work::summary::Summary;

fn tell_both(said: String) -> Decision {
    Decision::Tell { model: Some(said.clone()), person: Some(said) }
}

/// The project that the conversation started in, and the same one in the worktree at `cwd`.
fn projects(actor: &Actor, cwd: &Path) -> Option<(Project, Project)> {
    let from = Project::around(&actor.host.launch_dir()?)?;
    // In a monorepo the host enters the top of the worktree, and the project lies below it.
    let below = from.root.strip_prefix(&from.checkout.top).ok()?;
    let to = Project::around(cwd).or_else(|| Project::around(&cwd.join(below)))?;
    (to.root != from.root && to.checkout.common_dir == from.checkout.common_dir).then_some((from, to))
}

pub fn entered(actor: &Actor, cwd: &Path, is_new: bool) -> Result<Decision> {
    let Some((from, to)) = projects(actor, cwd) else { return Ok(Decision::Silent) };
    let left = from.root.display();
    Ok(match follow::into_worktree(&from, &to, &actor.session, is_new)? {
        Followed::NothingOpen => Decision::Silent,
        Followed::Moved { same_commit } => {
            let base = if same_commit { "" } else { " This worktree starts from another commit, so it may lack code." };
            tell_both(format!(
                "Gatewalk: the open work goes on in this worktree, with its edits so far. A copy of them stays in {left}.{base}"
            ))
        }
        Followed::Stayed => tell_both(format!(
            "Gatewalk: the open work stays in {left}, since this worktree has other work in its files. Go back there to \
             finish it."
        )),
    })
}

pub fn leaving(actor: &Actor, cwd: &Path, removes: bool) -> Result<Decision> {
    let Some((_, here)) = projects(actor, cwd) else { return Ok(Decision::Silent) };
    let state = Summary::load(&here)?;
    if state.has_open_work()
        && !state.worktree.off
        && gates::mode(Gate::Verify, &Config::of(&here)?, &state.worktree) == Mode::Enforce
    {
        return Ok(Decision::Deny(gates::verify::left_behind().to_string()));
    }
    let saved = if removes { follow::save_documents(&here)? } else { None };
    Ok(saved.map_or(Decision::Silent, |folder| {
        Decision::tell_person(format!("Gatewalk: the worktree's specs, plans and progress are kept in {folder}."))
    }))
}
