//! What a run works on: the active plan, or a task list that becomes a change of its own.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, text};

use crate::flow::next::design;
use crate::flow::{Workspace, begin, person};
use crate::plans::lists::{self, List};
use crate::plans::plan::Task;
use crate::plans::spec::Form;
use crate::plans::{Documents, Surroundings, plan, plan_path};
use crate::work::attempts::{AttemptState, Source};
use crate::work::change::{Change, ChangeEvent, Phase, Stage};
use crate::work::store;

/// What the person is asked to approve. Nothing has been written for it yet.
pub struct Proposal {
    pub title: String,
    /// The tasks that are still to do.
    pub open: Vec<Task>,
    /// All of the plan's tasks, done or not.
    pub planned: Vec<Task>,
    pub finished: usize,
    pub warnings: Vec<String>,
    origin: Origin,
}

enum Origin {
    Active { digest: String },
    File { source: Source, plan: String, finished: Vec<u32>, earlier: Option<Box<Change>> },
}

pub fn propose(work: &mut Workspace, file: Option<&Path>, verify: &[String]) -> Result<Proposal> {
    if work.store.worktree.lane.is_some() {
        return Err(Problem::new("a quick fix is still open")
            .hint("finish it with `gatewalk next`, or `gatewalk drop` it")
            .into());
    }
    let own_plan = work.store.change.as_ref().map(|change| work.project.path(&plan_path(&change.name)));
    match file.map(fs::resolve).filter(|file| Some(file) != own_plan.as_ref()) {
        Some(file) => from_file(work, &file, verify),
        None => from_active(work),
    }
}

fn from_active(work: &mut Workspace) -> Result<Proposal> {
    match work.store.phase() {
        Phase::Idle | Phase::Brainstorm => {
            let hint = "name a task list, or have one written with `gatewalk run --draft \"GOAL\"`";
            return Err(Problem::new("there is no plan to run").hint(hint).into());
        }
        Phase::Plan | Phase::Approval if !design::is_presented(work)? => {
            design::present(work)?.map_err(|faults| Problem::new(faults).hint("fix them, and run it again"))?;
        }
        _ => {}
    }
    let change = work.store.change.clone().unwrap_or_default();
    let is_suspect = work.store.phase() == Phase::Approval && was_cut_short(&change);
    let steps = if work.store.phase() == Phase::Approval { change.proposed_steps() } else { change.steps };
    let (done, open): (Vec<_>, Vec<_>) = steps.into_iter().partition(|step| step.done);
    let origin = Origin::Active { digest: work.store.digest.clone() };
    Ok(Proposal {
        title: change.title,
        planned: change.presented.map(|(_, plan)| plan.tasks).unwrap_or_default(),
        open: open.into_iter().map(|step| step.task).collect(),
        finished: done.len(),
        warnings: Vec::from_iter(is_suspect.then(|| edited_meanwhile("the spec or the plan"))),
        origin,
    })
}

fn read_list(work: &Workspace, file: &Path, name: &str) -> Result<List> {
    let text = fs::read_text(file)?
        .ok_or_else(|| Problem::new(format!("there is no file {name}")).hint("name a plan or a task list"))?;
    let mut list = lists::read(&text, name, &Surroundings { root: &work.project.root, pack: &work.pack()? })?;
    // Gatewalk ticks no box in such a file, so there the log alone knows what is done.
    if str::from_utf8(&fs_err::read(file)?).is_err() {
        list.markable.clear();
    }
    Ok(list)
}

fn from_file(work: &Workspace, file: &Path, verify: &[String]) -> Result<Proposal> {
    let name = work.project.relative(file).unwrap_or(file.to_string_lossy().into());
    let List { title, plan: mut listed, mut finished, markable, keys, .. } = read_list(work, file, &name)?;
    let earlier = earlier_change(work, &name)?;
    if let Some(open) =
        work.store.open_change().filter(|open| earlier.as_ref().is_none_or(|earlier| earlier.name != open.name))
    {
        let hint = "run that one with a bare `gatewalk run`, or park it with `gatewalk switch`";
        return Err(Problem::new(format!("the change {} is still open", open.name)).hint(hint).into());
    }
    let under_way = earlier.as_ref().filter(|change| change.is_open());
    // The log knows what was finished, also where the file has no way to say so. Once the change is closed, an empty
    // box is the person's wish to have the task done again, unless it was a shard, which ticks none.
    let is_shard = earlier.as_ref().is_some_and(|change| change.share.is_some());
    let was_done = |task: &Task| {
        earlier.iter().flat_map(|change| &change.steps).any(|step| step.done && step.task.title == task.title)
            && (under_way.is_some() || is_shard || !markable.contains(&task.id))
    };
    let is_doubted = |task: &&Task| {
        finished.contains(&task.id) && !was_done(task) && under_way.is_some_and(|change| doubts(change, task))
    };
    let (unproven, doubted): (Vec<_>, Vec<_>) =
        listed.tasks.iter().filter(is_doubted).map(|task| (task.id, task.title.clone())).unzip();
    finished.retain(|id| !unproven.contains(id));
    let mut warnings = Vec::from_iter((!doubted.is_empty()).then(|| {
        format!(
            "Ticked with no check after an attempt was cut short, and so still to do: {}. To skip a task, take it out of {name}.",
            text::short_list(&doubted)
        )
    }));
    finished.extend(listed.tasks.iter().filter(|task| was_done(task)).map(|task| task.id));
    let is_open = |task: &Task| !finished.contains(&task.id);

    let unchecked: Vec<_> = listed
        .tasks
        .iter()
        .filter(|task| is_open(task) && task.verify.is_empty())
        .map(|task| task.title.clone())
        .collect();
    if verify.is_empty() && !unchecked.is_empty() {
        let message =
            format!("only a passing check closes a task, and {name} has none for {}", text::short_list(&unchecked));
        return Err(Problem::new(message).hint("pass one with `--verify CMD`").into());
    }
    // What was finished elsewhere, with no check, is no part of this change.
    listed.tasks.retain(|task| is_open(task) || was_done(task));
    let kept: Vec<u32> = listed.tasks.iter().map(|task| task.id).collect();
    for task in &mut listed.tasks {
        task.after.retain(|id| kept.contains(id));
        if task.verify.is_empty() {
            let before =
                earlier.iter().flat_map(|change| &change.steps).find(|step| step.done && step.task.title == task.title);
            task.verify = before.map_or(verify.to_vec(), |step| step.task.verify.clone());
        }
    }
    let around = Surroundings { root: &work.project.root, pack: &work.pack()? };
    verify.iter().try_for_each(|command| lists::check_command(command, &around))?;
    let plan = lists::render(&title, &listed, &around);
    let (read_back, faults) = plan::read(&plan, &name, &around);
    if let Some(fault) = faults.first().filter(|_| !listed.tasks.is_empty()) {
        return Err(Problem::new(format!("{name} cannot be run: {}", fault.message)).hint(fault.fix.clone()).into());
    }
    let open: Vec<_> = read_back.tasks.iter().filter(|task| is_open(task)).cloned().collect();
    if let Some(change) = under_way.filter(|change| was_cut_short(change))
        && Documents::read(&work.project, &change.name, change.form)?.plan != plan
    {
        warnings.push(edited_meanwhile(&name));
    }
    let origin = Origin::File {
        source: Source { file: name, keys: keys.into_iter().collect(), doubted },
        plan,
        finished: finished.clone(),
        earlier: earlier.map(Box::new),
    };
    finished.sort_unstable();
    finished.dedup();
    Ok(Proposal { title, open, planned: read_back.tasks, finished: finished.len(), warnings, origin })
}

/// Such an attempt's edits to the plan or the list were never put back, and cannot be told from the person's.
fn was_cut_short(change: &Change) -> bool {
    change.step().is_some_and(|step| step.attempts.state == AttemptState::Working)
}

fn doubts(change: &Change, ticked: &Task) -> bool {
    change.source.as_ref().is_some_and(|source| source.doubted.contains(&ticked.title))
        || (was_cut_short(change) && change.steps.iter().any(|step| step.task.title == ticked.title))
}

fn edited_meanwhile(what: &str) -> String {
    format!("An attempt was cut short, and {what} has changed since it began. If that was not you, it was the agent.")
}

/// The latest change that was made from this file and not dropped.
fn earlier_change(work: &Workspace, file: &str) -> Result<Option<Change>> {
    let changes = store::change_names(&work.project)?
        .into_iter()
        .filter_map(|name| store::read_change(&work.project, &name).ok());
    let from_file = changes.filter(|change| {
        change.stage != Stage::Dropped && change.source.as_ref().is_some_and(|source| source.file == file)
    });
    Ok(from_file.max_by_key(Change::is_open))
}

impl Proposal {
    /// Whether there is neither a task nor a closing step left.
    pub fn is_spent(&self, work: &Workspace) -> bool {
        match &self.origin {
            Origin::Active { .. } => work.store.open_change().is_none(),
            Origin::File { earlier, .. } => {
                self.open.is_empty() && !earlier.as_ref().is_some_and(|change| change.is_open())
            }
        }
    }

    /// The person's `run` is the approval.
    pub fn approve(self, work: &mut Workspace) -> Result<()> {
        match self.origin {
            Origin::Active { digest } if work.store.phase() == Phase::Approval || digest != work.store.digest => {
                person::approve(work, &digest).map(drop)
            }
            Origin::Active { .. } => Ok(()),
            Origin::File { source, plan, finished, earlier } => {
                let is_new = match earlier.filter(|change| change.is_open()) {
                    Some(change) if work.store.worktree.active.as_ref() != Some(&change.name) => {
                        work.resume(*change).map(|()| false)?
                    }
                    Some(_) => false,
                    None => begin::new(work, &self.title, Form::Imported).map(|_| true)?,
                };
                if work.change()?.source.as_ref() != Some(&source) {
                    work.store.log_change(ChangeEvent::Sourced { source })?;
                }
                let name = work.change()?.name.clone();
                if Documents::read(&work.project, &name, Form::Imported)?.plan != plan {
                    fs::write_atomic(&work.project.path(&plan_path(&name)), plan)?;
                    work.store.read_documents()?;
                }
                if matches!(work.store.phase(), Phase::Implement | Phase::Review | Phase::Verify) {
                    return Ok(());
                }
                design::present(work)?.map_err(Problem::new)?;
                if is_new {
                    work.store.log_change(ChangeEvent::Imported { finished })?;
                }
                person::approve(work, &work.store.digest.clone()).map(drop)
            }
        }
    }
}

/// Marks these tasks as done in the list that they came from. True if that changed the file.
pub fn write_back(project: &Project, source: &Source, format: lists::Format, tasks: &[u32]) -> Result<bool> {
    let file = project.path(&source.file);
    let before = fs_err::read(&file)?;
    let keys: Vec<_> = source.keys.iter().filter(|(id, _)| tasks.contains(id)).map(|(_, key)| key.as_str()).collect();
    let after = lists::mark_done(&before, format, &keys)?;
    if after != before {
        fs::write_atomic(&file, &after)?;
    }
    Ok(after != before)
}

/// The finished tasks that their list does not show as such, as after a conversation or a kill.
pub fn unmarked(work: &Workspace) -> Vec<u32> {
    let Some((change, source)) = work.store.open_change().and_then(|change| Some((change, change.source.as_ref()?)))
    else {
        return Vec::new();
    };
    // A list that cannot be read is reported when the next task is to be marked.
    let Ok(list) = read_list(work, &work.project.path(&source.file), &source.file) else { return Vec::new() };
    let open: BTreeSet<_> = list.markable.iter().filter_map(|id| list.keys.get(id)).collect();
    let done: BTreeSet<_> = change.steps.iter().filter(|step| step.done).map(|step| step.task.id).collect();
    source.keys.iter().filter(|(id, key)| done.contains(id) && open.contains(key)).map(|(id, _)| *id).collect()
}

pub fn format_of(work: &Workspace, source: &Source) -> Result<lists::Format> {
    Ok(read_list(work, &work.project.path(&source.file), &source.file)?.format)
}
