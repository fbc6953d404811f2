//! Writes stay in the task's files.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::{glob, text};
use itertools::Itertools;

use super::edit::{Act, Edit, FileEdit};
use super::roles::Role;
use super::{Definition, Diff, Owner, Refusal, not_yours, spec};
use crate::config::Gate;
use crate::work::change::Phase;

pub(super) const GATE: Definition =
    Definition { on_edit: Some(|it| Ok(edit(it))), on_diff: Some(on_diff), ..Definition::of(Gate::Scope) };

/// Names all the files of one call, so that one `widen` lets its retry pass.
fn edit(&Edit { project, config, state, role, files, .. }: &Edit) -> Option<Refusal> {
    let change =
        state.change.as_ref().filter(|_| matches!(state.phase(), Phase::Implement | Phase::Review | Phase::Verify))?;
    // The files of a folder that is removed or moved are judged later, by the comparison of trees.
    let holds_files = |FileEdit { path, act }: &FileEdit| {
        let moved = if let Act::Write(Some(draft)) = act { draft.source() } else { None };
        (moved.is_some_and(Path::is_dir) || (act.is_removal() && project.path(path).is_dir()))
            && change.writable.iter().any(|file| glob::covers(path, file) || glob::covers(file, &format!("{path}/_")))
    };
    // A scratch file that the same call removes again leaves nothing behind.
    let last_acts: BTreeMap<_, _> = files.iter().map(|file| (&file.path, file.act)).collect();
    let is_scratch = |path: &String| last_acts[path].is_removal() && project.path(path).symlink_metadata().is_err();
    let strays = files.iter().filter(|file| !glob::covers_any(&change.writable, &file.path) && !holds_files(file));
    // The task is widened to docs with no reason asked.
    let strays = strays.filter(|file| !is_scratch(&file.path) && !spec::is_plain_doc(&file.path, config));
    let strays: Vec<_> = strays.map(|file| file.path.clone()).unique().collect();
    let owner = || owner(change.task.as_ref().map(|task| task.id));
    let (named, them) = match strays.as_slice() {
        [] => return None,
        [path] => (format!("`{path}` is"), "it"),
        _ => (format!("{} are", text::short_list(&strays)), "them"),
    };
    let why = format!("{named} not among the files of {}: {}.", owner(), text::short_list(&change.writable));
    let step = match role {
        Role::Implementer => format!("Do without {them}, or stop and say in your report which file you need, and why."),
        _ => format!(
            "If the work needs {them}, run `gatewalk widen {} --why WHY`; the reviewer will see that.",
            text::arguments(&strays)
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
