//! Campaigns: lint reports, failing tests, a pattern or review comments, turned into an ordinary plan.

pub mod check;
mod goal;
pub mod lint;
mod marks;
pub mod matching;
mod places;
mod regenerate;
mod reports;
mod resources;
pub mod review;
pub mod testing;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::{fs, text};
pub use goal::data_files;
use serde::Serialize;

use self::goal::Goals;
use crate::flow::next::design;
use crate::flow::{Workspace, begin};
use crate::plans::plan::GOAL_CHECK;
use crate::plans::plan::{MAX_TASKS, Plan, Task};
use crate::plans::spec::Form;
use crate::plans::{Surroundings, lists, plan_path};
use crate::work::attempts::Spend;
use crate::work::change::ChangeEvent;

/// A plan that has not been written yet.
#[derive(Default)]
pub struct Draft {
    pub title: String,
    /// The plan's tasks, numbered from 1.
    pub tasks: Vec<Task>,
    pub findings: usize,
    /// The findings and files that became no task, and why.
    pub skipped: Vec<String>,
    /// The questions that only a person can settle.
    pub questions: Vec<String>,
    /// The model calls that drafting the plan took.
    pub spent: Vec<Spend>,
    pub goals: Option<Goals>,
}

#[derive(Serialize)]
pub struct Opened {
    /// The plan's path; `None` if there is nothing to do.
    pub plan: Option<String>,
    pub tasks: usize,
    pub findings: usize,
    pub skipped: Vec<String>,
    pub questions: Vec<String>,
}

/// Fails while a change or a quick lane is open.
pub fn require_nothing_open(work: &Workspace) -> Result<()> {
    match (&work.store.worktree.lane, work.store.open_change()) {
        (None, None) => Ok(()),
        (Some(_), _) => Err(Problem::new("a quick fix is still open")
            .hint("finish it with `gatewalk next`, or `gatewalk drop` it")
            .into()),
        (_, Some(change)) => Err(Problem::new(format!("the change {} is still open", change.name))
            .hint("park it with `gatewalk switch`, or close it with `gatewalk drop`")
            .into()),
    }
}

/// Writes the plan and makes it the active change, awaiting approval.
pub fn open(work: &mut Workspace, draft: Draft, instructions: &str) -> Result<Opened> {
    let Draft { title, tasks, findings, skipped, questions, spent, goals } = draft;
    let mut opened = Opened { plan: None, tasks: tasks.len(), findings, skipped, questions };
    if tasks.is_empty() {
        return Ok(opened);
    }
    require_nothing_open(work)?;
    let around = Surroundings { root: &work.project.root, pack: &work.pack()? };
    let page = lists::render(&title, &Plan { preamble: instructions.into(), tasks }, &around);
    if opened.tasks > MAX_TASKS || page.len() as u64 > fs::MAX_TEXT_BYTES {
        let (mebibytes, most) = (page.len() >> 20, fs::MAX_TEXT_BYTES >> 20);
        let message =
            format!("that makes {} tasks in {mebibytes} MiB, and a plan holds {MAX_TASKS} in {most} MiB", opened.tasks);
        return Err(Problem::new(message).hint("take a part at a time: fewer reports, --rule or --glob").into());
    }
    goals.map(|goals| goals.save(&work.project)).transpose()?;
    begin::new(work, &title, Form::Campaign)?;
    let asked = opened.questions.iter().map(|question| ChangeEvent::Asked { question: question.clone() });
    for event in asked.chain(spent.into_iter().map(|spend| ChangeEvent::Spent { spend })) {
        work.store.log_change(event)?;
    }
    let file = plan_path(&work.change()?.name);
    fs::write_atomic(&work.project.path(&file), page)?;
    work.store.read_documents()?;
    design::present(work)?.map_err(|faults| Problem::new(faults).hint("fix the plan, or `gatewalk drop` it"))?;
    opened.plan = Some(file);
    Ok(opened)
}

/// Refuses a command that a plan could not hold as a check.
pub fn require_check(work: &Workspace, command: &str) -> Result<()> {
    lists::check_command(command, &Surroundings { root: &work.project.root, pack: &work.pack()? })
}

/// The reports decide such a check, so it is the one kind of command that may always exit with 0.
pub fn require_report_writer(work: &Workspace, command: &str) -> Result<()> {
    let judged = require_check(work, &format!("({command}) && {GOAL_CHECK}"));
    judged.or_else(|_| require_check(work, &format!("({command})")))
}

/// Whether `file` can stand in a plan's `Files`. If it cannot, the reason goes into `skipped`.
pub fn nameable(around: &Surroundings, file: &str, skipped: &mut Vec<String>) -> bool {
    let is_plain = file.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let flaw = if is_plain { None } else { lists::writable(file, around).err() };
    skipped.extend(flaw.iter().map(|why| format!("{} {why}", text::code(&text::one_line(file)))));
    flaw.is_none()
}
