//! Writes stay in the task's files.

use anyhow::Result;
use gatewalk_sys::{glob, text};

use super::roles::Role;
use super::{Definition, Diff, Owner, Refusal, not_yours};
use crate::config::Gate;
use crate::work::change::Phase;
use crate::work::summary::Summary;

pub(super) const GATE: Definition = Definition {
    on_write: Some(|it| {
        Ok(write(it.path, it.act.is_removal() && it.project.path(it.path).is_dir(), it.state, it.role))
    }),
    on_diff: Some(on_diff),
    ..Definition::of(Gate::Scope)
};

/// `is_folder` for the removal of a whole folder, whose files the tree comparison judges later.
fn write(path: &str, is_folder: bool, state: &Summary, role: Role) -> Option<Refusal> {
    let change =
        state.change.as_ref().filter(|_| matches!(state.phase(), Phase::Implement | Phase::Review | Phase::Verify))?;
    let holds_files = || {
        is_folder
            && change.writable.iter().any(|file| glob::matches(path, file) || glob::matches(file, &format!("{path}/_")))
    };
    if glob::matches_any(&change.writable, path) || holds_files() {
        return None;
    }
    let owner = owner(change.task.as_ref().map(|task| task.id));
    let why = format!("`{path}` is not among the files of {owner}: {}.", text::short_list(&change.writable));
    let step = match role {
        Role::Implementer => "Do without it, or stop and say in your report which file you need, and why.".into(),
        _ => format!(
            "If the work needs it, run `gatewalk widen {} --why WHY`; the reviewer will see that.",
            text::arguments(&[path])
        ),
    };
    Some(Refusal::new(Gate::Scope, why, step))
}

pub fn changed(strays: &[String], task: Option<u32>) -> Refusal {
    let paths = text::arguments(strays);
    let step = format!(
        "Undo that with `gatewalk restore {paths}` or, if the work needs it, run `gatewalk widen {paths} --why WHY`. {}",
        not_yours(Gate::Scope)
    );
    Refusal::new(
        Gate::Scope,
        format!("{} changed outside the files of {}.", text::short_list(strays), owner(task)),
        step,
    )
}

fn owner(task: Option<u32>) -> String {
    task.map_or("the plan".into(), |id| format!("task {id}"))
}

fn on_diff(diff: &Diff) -> Result<Option<Refusal>> {
    let task = if let Owner::Task(id) = diff.owner { Some(id) } else { None };
    Ok((!diff.strays.is_empty()).then(|| changed(diff.strays, task)))
}
