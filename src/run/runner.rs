//! The loop: the next task that can be done, until none can.

use std::collections::BTreeMap;
use std::fs::TryLockError;
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::STATE;
use gatewalk_sys::{fs, process, text};

use super::event::{Closing, Event, RunEnd, TaskRow};
use super::{notify, source};
use crate::agents::money::Total;
use crate::agents::roles;
use crate::checks::scratch::ScratchCheckouts;
use crate::config::Config;
use crate::config::run::{Role, Slot};
use crate::flow::{SnapshotCause, Workspace};
use crate::plans::lists;
use crate::work::attempts::{AttemptState, RUN_LOCK};
use crate::work::change::{ChangeEvent, Phase};
use crate::work::trees::Blob;

/// Long enough for the agent of a killed run to be ended.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Options {
    /// For the roles that the config leaves open.
    pub agent: Slot,
    pub attempts: Option<u32>,
    pub timeout: Option<Duration>,
    pub idle: Option<Duration>,
    pub budget: Option<f64>,
    pub off_peak: bool,
    pub jobs: usize,
    pub no_review: bool,
}

pub struct Runner<'a> {
    pub(super) work: &'a mut Workspace,
    pub(super) options: &'a Options,
    pub(super) tell: &'a mut dyn FnMut(Event),
    /// Held for as long as this run, or an agent of it, lives.
    pub(super) lock: std::fs::File,
    /// What this run has cost, which is what the budget limits.
    pub(super) spent: Total,
    pub(super) fixes: usize,
    pub(super) modules: super::modules::Rounds,
    /// Why the latest tasks were blocked, as long as none was finished in between.
    pub(super) blocks: Vec<String>,
    pub(super) scratches: ScratchCheckouts,
    /// The files that held uncommitted work when this run began, each as HEAD has it.
    pub(super) uncommitted: BTreeMap<String, Option<Blob>>,
    cleared: Vec<Slot>,
    format: Option<lists::Format>,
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
        let (spent, modules, blocks, uncommitted, cleared) = Default::default();
        let scratches = ScratchCheckouts::new(&work.project);
        Self {
            work,
            options,
            tell,
            lock,
            spent,
            fixes: 0,
            modules,
            blocks,
            scratches,
            uncommitted,
            cleared,
            format: None,
        }
    }

    pub fn work(&mut self) -> &mut Workspace {
        self.work
    }

    /// The slot as the config has it now, once it is known that its host runs our hooks.
    pub fn slot(&mut self, role: Role) -> Result<Option<Slot>> {
        self.work.config = Config::of(&self.work.project)?;
        let slot = roles::slot(role, &self.work.config, &self.options.agent)?;
        if let Some(slot) = slot.as_ref().filter(|slot| !self.cleared.contains(slot)) {
            let is_known_host = self.cleared.iter().any(|other| slot.agent.is_some() && other.agent == slot.agent);
            if !is_known_host {
                let project = self.work.project.clone();
                self.work.store.unlocked(|| crate::agents::preflight(slot, &project))??;
            }
            self.cleared.push(slot.clone());
        }
        Ok(slot)
    }

    pub(super) fn notice(&mut self, text: String) {
        (self.tell)(Event::Notice { text });
    }

    pub(super) fn flag(&mut self, task: Option<u32>, what: &str) -> Result<()> {
        let what = task.map_or(format!("the review: {what}"), |task| format!("task {task}: {what}"));
        self.notice(format!("Flagged in {what}"));
        self.work.store.log_change(ChangeEvent::Flagged { what })
    }

    pub(super) fn require_active(&self, name: &str) -> Result<()> {
        if self.work.store.worktree.active.as_deref() == Some(name) {
            return Ok(());
        }
        let hint = format!("go back to its branch, or resume it with `gatewalk switch {name}`");
        Err(Problem::new(format!("{name} is no longer the active change")).hint(hint).into())
    }

    /// Works through the approved plan. Whatever stops it early pauses it; nothing is lost.
    pub fn run(mut self) -> Result<RunEnd> {
        let name = self.work.change()?.name.clone();
        self.work.trees.cool()?;
        self.work.trees.keep_warm();
        let (outcome, why) = match self.work_through(&name) {
            Ok(outcome) => (outcome, None),
            Err(error) => {
                let hint = Problem::hint_of(&error).map(|hint| format!("; {hint}")).unwrap_or_default();
                (RunEnd::Paused, Some(format!("{error:#}{hint}")))
            }
        };
        if let Some(why) = &why {
            self.work.store.log_change(ChangeEvent::Remarked { text: format!("The run paused: {why}") })?;
        }
        self.work.store.save()?;
        let closing = self.closing(&name, outcome, why)?;
        let done = closing.tasks.iter().filter(|task| task.state == crate::work::change::TaskState::Done).count();
        let body = format!(
            "{done} of {} done, {}.\n{}",
            text::count(closing.tasks.len(), "task"),
            closing.total,
            closing.why.as_deref().unwrap_or_default()
        );
        self.notify(&format!("{name}: {outcome}"), body.trim_end());
        (self.tell)(Event::Finished(closing));
        Ok(outcome)
    }

    pub(super) fn notify(&mut self, title: &str, body: &str) {
        for failure in notify::send(&self.work.config.run.notify, &self.work.project.root, title, body) {
            self.notice(format!("A notification failed: {failure}"));
        }
    }

    fn work_through(&mut self, name: &str) -> Result<RunEnd> {
        if self.work.change()?.steps.iter().any(|step| step.blocked.is_some()) {
            self.work.store.log_change(ChangeEvent::Retried)?;
        }
        self.write_back(&source::unmarked(self.work))?;
        if let Some(head) = &self.work.now.head {
            let (trees, before) = (&self.work.trees, self.work.measure(&self.work.change()?.task_base)?.base);
            let deltas = trees.deltas(&trees.project_tree(head)?, &before)?;
            self.uncommitted = deltas.into_iter().map(|delta| (delta.path, delta.old)).collect();
        }
        loop {
            self.require_active(name)?;
            match self.work.store.phase() {
                Phase::Done => return Ok(RunEnd::Done),
                Phase::Implement if self.work.change()?.step().is_some_and(|step| step.blocked.is_some()) => {
                    return Ok(RunEnd::Blocked);
                }
                // The person may have moved the plan on during a wait.
                Phase::Implement
                    if self.step()?.attempts.state != AttemptState::Delivered
                        && self.wait_for_budget_and_window()? => {}
                Phase::Implement if self.work_side_by_side()? => {}
                Phase::Implement => self.work_on_task()?,
                Phase::Review | Phase::Verify => self.close_change()?,
                phase => {
                    return Err(Problem::new(format!("the change is now in phase {phase}"))
                        .hint("see `gatewalk status`")
                        .into());
                }
            }
        }
    }

    /// The list's own file may lie in the project, and the marks in it are nobody's work.
    pub(super) fn write_back(&mut self, tasks: &[u32]) -> Result<()> {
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
        let row = |step: &crate::work::change::Step| TaskRow {
            id: step.task.id,
            title: step.task.title.clone(),
            state: change.state_of(step, None),
            attempts: step.attempts.count,
            total: by_task.remove(&Some(step.task.id)).unwrap_or_default(),
        };
        let tasks = change.steps.iter().map(row).collect();
        Ok(Closing {
            change: name.into(),
            outcome,
            why,
            tasks,
            roles,
            total,
            flags: change.flags.iter().cloned().collect(),
            questions: change.questions.clone(),
        })
    }
}
