//! The small file that hooks read instead of the logs. It is a cache: any doubt rebuilds it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::project::{Project, STATE};
use serde::{Deserialize, Serialize};

use super::change::{Change, Phase};
use super::journal::{self, Entry};
use super::ownership;
use super::review::{Review, Ruling};
use super::store::{self, Store};
use super::trees::Tree;
use super::worktree::{Lane, WorktreeEvent, WorktreeState};
use crate::config::Tier;
use crate::plans::spec::Form;
use crate::plans::{Citation, plan_path, spec_file, spec_path};

const FILE: &str = "summary.json";
/// The log may run this far ahead of the summary before the summary is written again.
const MAX_TAIL_BYTES: u64 = 4096;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub(super) v: u32,
    /// The name of the log that it was made from, so that one which came through git counts for nothing.
    log: Option<String>,
    /// How much of the working tree's log `worktree` has taken in.
    pub(super) worktree_end: u64,
    pub worktree: WorktreeState,
    pub change: Option<ChangeSummary>,
    /// The person's global git ignore file, so that a hook need not ask git for it.
    pub excludes_file: Option<PathBuf>,
}

/// What hooks need to know of the active change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangeSummary {
    pub name: String,
    pub title: String,
    pub form: Form,
    pub phase: Phase,
    /// Whether a plan was ever approved, so that edits may exist.
    pub started: bool,
    /// Whether its documents were edited since, so that a brief on disk may be stale.
    pub is_reworded: bool,
    pub task: Option<TaskSummary>,
    pub writable: Vec<String>,
    /// What the current task says that its code is to look like.
    pub conforms: Vec<Citation>,
    pub review: Option<ReviewSummary>,
    /// Whether no task comes after the work in hand.
    #[serde(default)]
    pub is_at_end: bool,
    stamps: Stamps,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskSummary {
    pub id: u32,
    pub title: String,
    pub of: usize,
    pub blocked: bool,
    /// Why a run gave it up, if that is why it is blocked.
    pub given_up: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReviewSummary {
    pub tree: Tree,
    pub tier: Tier,
    pub ruling: Option<Ruling>,
}

/// The size and time of the change's log, spec and plan.
pub(super) type Stamps = [Option<(u64, SystemTime)>; 3];

pub(super) fn stamps(project: &Project, change: &str) -> Stamps {
    [format!("{STATE}/{change}/{}", journal::FILE), spec_path(change), plan_path(change)].map(|path| {
        let metadata = project.path(&path).metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    })
}

impl ReviewSummary {
    fn of(review: &Review) -> Option<Self> {
        let (request, ruling) = (review.request.as_ref()?, review.answer().map(|verdict| verdict.ruling));
        Some(Self { tree: request.tree.clone(), tier: request.tier, ruling })
    }
}

impl ChangeSummary {
    pub(super) fn of(change: &Change, phase: Phase, stamps: Stamps) -> Self {
        let review = &change.record().review;
        Self {
            name: change.name.clone(),
            title: change.title.clone(),
            form: change.form,
            phase,
            is_reworded: !change.rewordings.is_empty(),
            started: change.approved.is_some(),
            task: change.step().filter(|_| phase == Phase::Implement).map(|step| TaskSummary {
                id: step.task.id,
                title: step.task.title.clone(),
                of: change.steps.len(),
                blocked: step.is_blocked(),
                given_up: step.attempts.given_up.clone(),
            }),
            writable: change.writable(),
            conforms: change.step().map(|step| step.task.conforms.clone()).unwrap_or_default(),
            review: ReviewSummary::of(review).filter(|_| matches!(phase, Phase::Implement | Phase::Review)),
            is_at_end: change.step().is_none() || change.is_at_last_task(),
            stamps,
        }
    }
}

impl Summary {
    /// The state as it is now, without the lock and without git wherever the cache holds.
    pub fn load(project: &Project) -> Result<Self> {
        let (summary, tail) = Self::catch_up(project)?;
        let is_current = match (&summary.worktree.active, &summary.change) {
            (None, None) => true,
            (Some(active), Some(change)) => change.name == *active && change.stamps == stamps(project, active),
            _ => false,
        };
        if is_current && tail <= MAX_TAIL_BYTES {
            return Ok(summary);
        }
        Store::open(project)?.save()
    }

    pub fn has_open_work(&self) -> bool {
        !matches!(self.phase(), Phase::Idle | Phase::Done)
    }

    /// The cached summary with the rest of the log applied, and how long that rest was.
    pub fn catch_up(project: &Project) -> Result<(Self, u64)> {
        let (log, state) = (ownership::set_foreign_state_aside(project)?, project.path(STATE));
        let cached = std::fs::read(state.join(FILE)).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        if let Some(mut summary) =
            cached.filter(|summary| summary.v == journal::FORMAT && log.is_some() && summary.log == log)
            && let Ok(Some(end)) =
                journal::replay(&state.join(journal::FILE), summary.worktree_end, |entry| summary.worktree.apply(entry))
        {
            let tail = end - std::mem::replace(&mut summary.worktree_end, end);
            return Ok((summary, tail));
        }
        let mut summary = Self { v: journal::FORMAT, ..Self::default() };
        let end = journal::replay(&state.join(journal::FILE), 0, |entry| summary.worktree.apply(entry))?.unwrap_or(0);
        summary.worktree_end = end;
        Ok((summary, end))
    }

    pub(super) fn new(
        worktree: WorktreeState,
        worktree_end: u64,
        change: Option<ChangeSummary>,
        excludes_file: Option<PathBuf>,
    ) -> Self {
        Self { v: journal::FORMAT, log: None, worktree_end, worktree, change, excludes_file }
    }

    pub(super) fn write(&mut self, project: &Project) -> Result<()> {
        self.log = ownership::set_foreign_state_aside(project)?;
        fs::write_atomic(&project.path(STATE).join(FILE), serde_json::to_vec(self)?)
    }

    pub(super) fn discard(state: &Path) -> Result<()> {
        Ok(fs::absent_is_none(fs_err::remove_file(state.join(FILE))).map(drop)?)
    }

    /// Logs what a tool-call hook saw, without reading or writing anything else.
    pub fn note(project: &Project, events: impl IntoIterator<Item = WorktreeEvent>) -> Result<()> {
        let _lock = store::lock(project)?;
        let log = project.path(STATE).join(journal::FILE);
        events.into_iter().try_for_each(|event| journal::append(&log, &Entry::now(event)).map(drop))
    }

    pub fn phase(&self) -> Phase {
        match &self.change {
            _ if self.worktree.lane.is_some() => Phase::Quick,
            Some(change) => change.phase,
            None => Phase::Idle,
        }
    }

    /// The lane that an edit would fall into: the open one, or else the one that has finished in this turn.
    pub fn lane(&self) -> Option<&Lane> {
        let spent = self.worktree.spent_lane.as_ref().filter(|_| matches!(self.phase(), Phase::Idle | Phase::Done));
        self.worktree.lane.as_ref().or(spent)
    }

    /// Whether the cause of a bug is being sought, so that edits are temporary.
    pub fn is_probing(&self) -> bool {
        self.phase() == Phase::Brainstorm && self.change.as_ref().is_some_and(|change| change.form.is_bug())
    }

    /// The review of the tree as it was last seen.
    pub fn review(&self) -> Option<ReviewSummary> {
        let seen = self.worktree.seen.as_ref()?;
        let review = match &self.worktree.lane {
            Some(lane) => ReviewSummary::of(&lane.review),
            None => self.change.as_ref()?.review.clone(),
        };
        review.filter(|review| review.tree == seen.tree)
    }

    /// The agent whose verdict is awaited.
    pub fn reviewer(&self) -> Option<&'static str> {
        self.review().filter(|review| review.ruling.is_none()).map(|review| review.tier.reviewer())
    }

    /// The state in a few words, for a status line.
    pub fn headline(&self) -> String {
        if self.worktree.off {
            return "gatewalk: off".into();
        }
        let mut line = format!("gatewalk: {}", self.phase());
        if let Some(change) = self.change.as_ref().filter(|_| self.worktree.lane.is_none()) {
            line.extend(
                change
                    .task
                    .iter()
                    .map(|task| format!(" {}/{}{}", task.id, task.of, if task.blocked { " blocked" } else { "" })),
            );
            line += &format!(" · {}", gatewalk_sys::text::clip(&change.title, 40));
        }
        line.extend(self.reviewer().map(|reviewer| format!(" · awaits {reviewer}")));
        line
    }

    /// A branch, and the change that was parked by leaving it; the latest if there are several.
    pub fn left_behind(&self) -> Option<(&String, &String)> {
        self.worktree.parked_on.iter().max_by_key(|(_, name)| (self.worktree.latest.as_ref() == Some(name), *name))
    }

    /// The next step, in one sentence.
    pub fn next_step(&self) -> String {
        let name = self.change.as_ref().map_or("", |change| &change.name);
        let task = self.change.as_ref().and_then(|change| change.task.as_ref());
        let spec = spec_file(name, self.change.as_ref().map_or(Form::Feature, |change| change.form));
        if let Some(reviewer) = self.reviewer() {
            return format!("Start the `{reviewer}` subagent, then run `gatewalk next`.");
        }
        match (self.phase(), task, self.review().and_then(|review| review.ruling)) {
            (Phase::Idle | Phase::Done, ..) => match self.left_behind() {
                Some((branch, name)) => format!(
                    "Continue {name}, parked on the branch {branch}, with `gatewalk switch {name}`; or start anew with `gatewalk new TITLE` or `gatewalk quick WHY`."
                ),
                None => "Start a light job with `gatewalk quick WHY`, or a change with `gatewalk new TITLE`.".into(),
            },
            (Phase::Quick, _, None) => "Finish the edit, then run `gatewalk next`.".into(),
            (Phase::Brainstorm, ..) if self.is_probing() => format!(
                "Find the cause. Then run `gatewalk quick WHY` for a light fix; for a larger one, fill in {spec} and run `gatewalk next`."
            ),
            (Phase::Brainstorm, ..) => format!("Fill in {spec}, then run `gatewalk next`."),
            (Phase::Plan, ..) => format!("Write the plan at {}, then run `gatewalk next`.", plan_path(name)),
            (Phase::Approval, ..) => {
                format!("The person reads {}, and approves it with `/gw-approve`.", plan_path(name))
            }
            (_, Some(task), _) if task.given_up.is_some() => {
                format!(
                    "Try task {} again with `gatewalk switch {name}`; the person can also start another `gatewalk run`.",
                    task.id
                )
            }
            (_, Some(task), _) if task.blocked => format!(
                "The person decides on task {}: `/gw-waive review WHY`, a changed plan, or `gatewalk switch {name}` to try again.",
                task.id
            ),
            (.., Some(Ruling::Approve)) => "Run `gatewalk next`: the review approved.".into(),
            (.., Some(Ruling::Changes)) => "Run `gatewalk next` for the reviewer's findings, and fix them.".into(),
            (_, Some(task), _) => {
                format!(
                    "Do task {} as its brief {} says, then run `gatewalk next`.",
                    task.id,
                    super::brief::path(name, task.id)
                )
            }
            (Phase::Verify, ..) => "Run `gatewalk next` for the final checks.".into(),
            _ => "Run `gatewalk next` for the review of the whole change.".into(),
        }
    }
}
