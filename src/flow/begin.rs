//! Opening a change.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, text};

use super::Workspace;
use crate::plans::spec::{self, Form, Seed};
use crate::plans::{plan, plan_path, spec_file, spec_path};
use crate::work::baseline::Baseline;
use crate::work::change::{Change, ChangeEvent, Origin};
use crate::work::worktree::WorktreeEvent;

const MAX_TITLE_BYTES: usize = 200;

pub fn new(work: &mut Workspace, title: &str, form: Form) -> Result<String> {
    seeded(work, title, form, &Seed::default(), Origin::default())
}

pub fn seeded(work: &mut Workspace, title: &str, form: Form, seed: &Seed, origin: Origin) -> Result<String> {
    let title = text::clip(&text::one_line(title), MAX_TITLE_BYTES).replace("<!--", "<! --");
    let title = if plan::is_like_a_task(&title) { format!("Work on \"{title}\"") } else { title };
    if let Some(change) = work.store.open_change() {
        let hint = "go on with `gatewalk next`, park it with `gatewalk switch`, or close it with `gatewalk drop`";
        return Err(Problem::new(format!("the change {} is still open", change.name)).hint(hint).into());
    }
    let worktree = &work.store.worktree;
    // The quick fixes that this turn has finished may well be the first part of the same work.
    let finished = worktree.spent_lane.as_ref().and(worktree.weighed_from.as_ref());
    let earlier = finished.or(worktree.lane.as_ref().map(|lane| &lane.base)).or(worktree.loose.as_ref());
    let base = earlier.cloned().unwrap_or_else(|| Baseline::at(&work.now.tree));
    let carried = work.measure(&base)?.paths;
    let kept = match carried.is_empty() {
        true => String::new(),
        false => {
            format!("The edits to {} are kept, and will be reviewed with the change.\n", text::short_list(&carried))
        }
    };
    let name = free_name(&work.project, &format!("{}-{}", jiff::ZonedDateTime::now().date(), text::slug(&title)));
    let (file, skeleton) = (spec_file(&name, form), skeleton(work, &title, form, seed));
    fs::write_atomic(&work.project.path(&file), &skeleton)?;
    work.store.activate(
        Change::named(&name),
        ChangeEvent::Created { title, form, base, tree: work.now.tree.clone(), carried },
    )?;
    if !origin.is_empty() {
        work.store.log_change(ChangeEvent::Originated { origin })?;
    }
    if work.store.worktree.lane.is_some() {
        work.store.log(WorktreeEvent::LaneDropped)?;
    }
    let probing = match form.is_bug() {
        true => {
            "While you seek the cause you may add logging and scratch scripts. They are taken out before the fix.\n"
        }
        false => "",
    };
    let step = work.store.summary().next_step();
    // The skeleton is shown, so that the agent need not spend a call on reading it.
    Ok(format!("Opened the change {name}.\n{kept}{probing}Next: {step}\n\n{}", skeleton.trim_end()))
}

/// The first document of a change, as it is before anyone has written in it.
pub(super) fn skeleton(work: &Workspace, title: &str, form: Form, seed: &Seed) -> String {
    let task = form.is_short().then(|| format!("\n{}", plan::task_skeleton(&work.config.verify.commands, form)));
    spec::skeleton(title, form, seed) + &task.unwrap_or_default()
}

/// `wanted`, with a number after it if any of its files exists.
pub(super) fn free_name(project: &Project, wanted: &str) -> String {
    let is_taken = |name: &str| {
        [spec_path(name), plan_path(name), format!("{STATE}/{name}")].iter().any(|path| project.path(path).exists())
    };
    let mut name = wanted.to_owned();
    for number in 2.. {
        if !is_taken(&name) {
            break;
        }
        name = format!("{wanted}-{number}");
    }
    name
}
