//! `run --shard` and `--patch-out`.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, text};
use serde_json::json;

use crate::cli::{Cx, ship};
use crate::flow::{SnapshotCause, Workspace, shelf};
use crate::run::shard;
use crate::run::source::Proposal;
use crate::ship::{FinishedWork, bundle};
use crate::work::share::{Shard, Share};
use crate::work::trees::Trees;

#[derive(clap::Args)]
pub struct Sharding {
    /// Do the Ith of N fixed shares of the tasks
    #[arg(long, value_name = "I/N", conflicts_with = "draft")]
    shard: Option<Shard>,
    /// Write the finished tasks to DIR, for `gatewalk ship --from`
    #[arg(long, value_name = "DIR", conflicts_with = "draft")]
    patch_out: Option<PathBuf>,
    /// The plan's title, and this run's share of it.
    #[arg(skip)]
    taken: Option<(String, Share)>,
}

impl Sharding {
    /// False if there are more shards than the plan can keep busy, and this is one too many.
    pub fn narrow(&mut self, cx: &Cx, work: &Workspace, proposal: &mut Proposal) -> Result<bool> {
        if let Some(dir) = &self.patch_out {
            bundle::prepare(&work.project, &work.trees, &fs::resolve(&cx.dir.join(dir)))?;
        }
        let share = shard::narrow(work, proposal, self.shard)?;
        if share.shard != Shard::ALL && !proposal.is_spent(work) {
            let all = text::count(proposal.planned.len(), "task");
            cx.ui.progress(format_args!("Shard {} has {} of the plan's {all}.", share.shard, share.tasks.len()));
        }
        let has_tasks = share.shard == Shard::ALL || !share.tasks.is_empty();
        self.taken = Some((proposal.title.clone(), share));
        Ok(has_tasks)
    }

    pub fn confine(&self, work: &mut Workspace) -> Result<()> {
        self.taken.iter().try_for_each(|(_, share)| shard::confine(work, share))
    }

    /// `exit` is the run's. What it finished is written, however it ended.
    pub fn write(self, cx: &Cx, project: &Project, exit: Exit) -> Result<Exit> {
        let Some((dir, (title, share))) = self.patch_out.zip(self.taken) else { return Ok(exit) };
        let (work, trees) = (Workspace::read_only(project, SnapshotCause::PersonCommand)?, Trees::open(project)?);
        let has_begun = work.store.worktree.latest.is_some();
        let change = has_begun.then(|| shelf::named(&work, None)).transpose()?;
        let (finished, share) = match change.filter(|change| change.title == title && change.approved.is_some()) {
            // A task list has changed by its marks, so the share is the one that the run began with.
            Some(change) if change.share.is_some() || share.shard == Shard::ALL => {
                let finished = FinishedWork::of(&change, &trees, &work.config.verify.commands)?;
                let plan = finished.plan.clone();
                (finished, change.share.unwrap_or(Share { plan, ..share }))
            }
            _ => (
                FinishedWork { title, unfinished: share.tasks.iter().copied().collect(), ..FinishedWork::default() },
                share,
            ),
        };
        let count = finished.diffs.len();
        let left = bundle::write(project, &trees, finished, &share, &cx.dir.join(&dir))?;
        left.iter().for_each(|left| cx.ui.progress(ship::left("Left out", left)));
        let tasks = count - left.iter().map(|left| left.tasks.len()).sum::<usize>();
        cx.ui.print(match cx.ui.json {
            true => json!({"event": "patch_written", "dir": dir, "tasks": tasks}).to_string(),
            false => format!("{} holds {} for `gatewalk ship --from`.", dir.display(), text::count(tasks, "task")),
        })?;
        Ok(if left.is_empty() { exit } else { Exit::Refused })
    }
}
