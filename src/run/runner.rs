//! The loop: the next task that can be done, until none can.

use std::collections::BTreeMap;
use std::fs::TryLockError;
use std::time::{Duration, Instant};

use anyhow::Result;
use gatewalk_sys::error::{Problem, with_hint};
use gatewalk_sys::project::STATE;
use gatewalk_sys::{fs, process, text};
use itertools::Itertools;

use super::event::{Closing, Event, RunEnd, TaskRow};
use super::{notify, source};
use crate::agents::money::Total;
use crate::checks::scratch::ScratchCheckouts;
use crate::config::run::{Role, Slot};
use crate::flow::calling::{Caller, Limits};
use crate::flow::evaluate::{Evaluator, Policy};
use crate::flow::{SnapshotCause, Workspace, upkeep};
use crate::plans::lists;
use crate::skills::prompt::Instructions;
use crate::work::attempts::RUN_LOCK;
use crate::work::change::{ChangeEvent, Phase, Step, TaskState};
use crate::work::trees::Blob;

/// Long enough for the agent of a killed run to be ended.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// Marking a task reads and writes the whole list. In a long list, tasks that take less than this are marked in groups.
const MARKING_INTERVAL: Duration = Duration::from_secs(1);
const MAX_MARKINGS: usize = 50;

#[derive(Default)]
pub struct Options {
    pub limits: Limits,
    pub attempts: Option<u32>,
    pub jobs: usize,
    pub no_review: bool,
}

pub struct Runner<'a> {
    pub(super) work: &'a mut Workspace,
    pub(super) options: &'a Options,
    pub(super) caller: Caller<'a, Event>,
    pub(super) evaluator: Evaluator,
    /// How often this run has opened fix tasks: for the checks of modules, and for anything else.
    pub(super) module_rounds: usize,
    pub(super) fix_rounds: usize,
    /// Why the latest tasks were blocked, as long as none was finished in between.
    pub(super) blocks: Vec<String>,
    pub(super) scratches: ScratchCheckouts,
    /// The files that held uncommitted work when this run began, each as HEAD has it.
    pub(super) uncommitted: BTreeMap<String, Option<Blob>>,
    instructions: Option<Instructions>,
    format: Option<lists::Format>,
    /// The finished tasks that have yet to be marked in the list, and when the last ones were.
    unmarked: Vec<u32>,
    marked_at: Instant,
}

/// Fails if another run is at work in this tree. The caller must not hold the state's lock.
pub fn exclusive(project: &gatewalk_sys::project::Project) -> Result<std::fs::File> {
    fs_err::create_dir_all(project.path(STATE))?;
    let lock = fs::lock_file(&project.path(STATE).join(RUN_LOCK))?;
    let is_ours = process::poll(Some(LOCK_PATIENCE), || match lock.try_lock() {
        Err(TryLockError::Error(error)) => Err(error),
        locked => Ok(locked.is_ok()),
    })?;
    if is_ours {
        ScratchCheckouts::remove_left_over(project);
        Ok(lock)
    } else {
        Err(Problem::new("another run is at work here").hint("wait for it, or stop it").into())
    }
}

impl<'a> Runner<'a> {
    pub fn new(
        work: &'a mut Workspace,
        options: &'a Options,
        lock: std::fs::File,
        tell: &'a mut dyn FnMut(Event),
    ) -> Self {
        Self {
            caller: Caller::new(options.limits.clone(), Some(lock), tell),
            evaluator: Evaluator::new(Policy::UNATTENDED),
            module_rounds: 0,
            fix_rounds: 0,
            blocks: Vec::new(),
            scratches: ScratchCheckouts::new(&work.project),
            uncommitted: BTreeMap::new(),
            instructions: None,
            format: None,
            unmarked: Vec::new(),
            marked_at: Instant::now(),
            work,
            options,
        }
    }

    pub fn work(&mut self) -> &mut Workspace {
        self.work
    }

    pub fn slot(&mut self, role: Role) -> Result<Option<Slot>> {
        self.caller.slot(self.work, role)
    }

    pub(super) fn tell(&mut self, event: Event) {
        (self.caller.tell)(event);
    }

    pub(super) fn notice(&mut self, text: String) {
        self.caller.notice(text);
    }

    /// The skills with the team's overlays, rendered once for the run.
    pub(super) fn instructions(&mut self) -> Result<&Instructions> {
        let instructions = self.instructions.take().map_or_else(|| Instructions::of(&self.work.project), Ok)?;
        Ok(self.instructions.insert(instructions))
    }

    /// Works through the approved plan. Whatever stops it early pauses it; nothing is lost.
    pub fn run(mut self) -> Result<RunEnd> {
        let name = self.work.change()?.name.clone();
        let (outcome, why) = match self.work_through(&name).and_then(|outcome| self.mark_finished().map(|()| outcome)) {
            Ok(outcome) => (outcome, None),
            Err(error) => (RunEnd::Paused, Some(with_hint(&error, "; "))),
        };
        if let Some(why) = &why {
            // The next run marks them if this fails too.
            let _ = self.mark_finished();
            self.work.store.log_change(ChangeEvent::Remarked { text: format!("The run paused: {why}") })?;
        }
        self.work.store.save()?;
        let closing = self.closing(&name, outcome, why)?;
        let done = closing.tasks.iter().filter(|task| task.state == TaskState::Done).count();
        let body = format!(
            "{done} of {} done, {}.\n{}",
            text::count(closing.tasks.len(), "task"),
            closing.total,
            closing.why.as_deref().unwrap_or_default()
        );
        self.notify(&format!("{name}: {outcome}"), body.trim_end());
        self.tell(Event::Finished(closing));
        Ok(outcome)
    }

    pub(super) fn notify(&mut self, title: &str, body: &str) {
        for failure in notify::send(&self.work.config.run.notify, &self.work.project.root, title, body) {
            self.notice(format!("A notification failed: {failure}"));
        }
    }

    fn work_through(&mut self, name: &str) -> Result<RunEnd> {
        if self.work.change()?.steps.iter().any(Step::is_blocked) {
            self.work.store.log_change(ChangeEvent::Retried)?;
        }
        self.write_back(&source::unmarked(self.work))?;
        if let Some(head) = &self.work.now.head {
            let (trees, before) = (&self.work.trees, self.work.measure(&self.work.change()?.task_base)?.base);
            let deltas = trees.deltas(&trees.project_tree(head)?, &before)?;
            self.uncommitted = deltas.into_iter().map(|delta| (delta.path, delta.old)).collect();
        }
        loop {
            self.work.require_active(name)?;
            upkeep::keep(self.work);
            // A result that an earlier step collected must not answer for this one.
            self.evaluator = Evaluator::new(Policy::UNATTENDED);
            match self.work.store.phase() {
                Phase::Done => return Ok(RunEnd::Done),
                Phase::Implement if self.work.change()?.step().is_some_and(Step::is_blocked) => {
                    return Ok(RunEnd::Blocked);
                }
                Phase::Implement => self.work_on_task()?,
                Phase::Review | Phase::Verify => self.mark_finished().and_then(|()| self.close_change())?,
                phase => {
                    return Err(Problem::new(format!("the change is now in phase {phase}"))
                        .hint("see `gatewalk status`")
                        .into());
                }
            }
        }
    }

    pub(super) fn mark_soon(&mut self, task: u32) -> Result<()> {
        self.unmarked.push(task);
        let is_due = self.unmarked.len() >= self.work.change()?.steps.len() / MAX_MARKINGS;
        if is_due || self.marked_at.elapsed() >= MARKING_INTERVAL { self.mark_finished() } else { Ok(()) }
    }

    fn mark_finished(&mut self) -> Result<()> {
        let tasks = std::mem::take(&mut self.unmarked);
        self.marked_at = Instant::now();
        self.write_back(&tasks)
    }

    /// The list's own file may lie in the project, and the marks in it are nobody's work.
    fn write_back(&mut self, tasks: &[u32]) -> Result<()> {
        // Every shard has to read the same list.
        let change = self.work.store.change.as_ref().filter(|change| change.share.is_none());
        let Some(source) = change.and_then(|change| change.source.as_ref()).filter(|_| !tasks.is_empty()) else {
            return Ok(());
        };
        let format = self.format.map_or_else(|| source::format_of(self.work, source), Ok);
        let written = format
            .and_then(|format| source::write_back(&self.work.project, source, *self.format.insert(format), tasks));
        match written {
            Ok(true) => self.work.refresh(SnapshotCause::Resuming),
            Ok(false) => Ok(()),
            Err(error) => {
                self.notice(format!("The status was not written back: {error:#}"));
                Ok(())
            }
        }
    }

    fn closing(&self, name: &str, outcome: RunEnd, why: Option<String>) -> Result<Closing> {
        let change = crate::work::store::read_change(&self.work.project, name)?;
        let (mut roles, mut by_task, mut total) =
            (BTreeMap::<_, Total>::new(), BTreeMap::<_, Total>::new(), Total::default());
        for spend in &change.spent {
            for sum in [roles.entry(spend.role).or_default(), by_task.entry(spend.task).or_default(), &mut total] {
                sum.add(&spend.usage);
            }
        }
        let row = |step: &Step| TaskRow {
            id: step.task.id,
            title: step.task.title.clone(),
            state: change.state_of(step, None),
            attempts: step.attempts.count,
            total: by_task.remove(&Some(step.task.id)).unwrap_or_default(),
        };
        let tasks = change.steps.iter().map(row).collect();
        let runs = change.records().flat_map(|record| &record.checks).flat_map(|(_, runs)| runs);
        let still_red = runs.filter(|run| run.has_no_new_failure()).map(|run| &run.command).unique();
        let still_red = still_red
            .map(|command| format!("{}: no new failures, but red as before, so not verified", text::code(command)));
        Ok(Closing {
            change: name.into(),
            outcome,
            why,
            tasks,
            roles,
            total,
            flags: change.flags.iter().cloned().chain(still_red).collect(),
            questions: change.questions.clone(),
            taken_out: change.taken_out.iter().map(ToString::to_string).collect(),
        })
    }
}
