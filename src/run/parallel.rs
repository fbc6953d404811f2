//! `--jobs`: first attempts at tasks with disjoint files, each in a scratch checkout of its own.

use anyhow::{Context, Result};
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::supervise::{self, Ending, Terms};
use gatewalk_sys::text;

use super::Runner;
use super::calling::Order;
use crate::checks;
use crate::flow::SnapshotCause;
use crate::hosts::headless::{End, Reply};
use crate::work::attempts::{AttemptState, Cause};
use crate::work::change::{Change, ChangeEvent, Step};
use crate::work::trees::{Delta, Tree, Trees};

/// Whether no file can match both lists, judged by what stands before the first wildcard.
fn are_disjoint(ours: &[String], theirs: &[String]) -> bool {
    let stem = |pattern: &'_ String| pattern.split(['*', '?', '[', '{']).next().unwrap_or_default().to_owned();
    ours.iter()
        .map(stem)
        .all(|our| theirs.iter().map(stem).all(|their| !our.starts_with(&their) && !their.starts_with(&our)))
}

fn batch(change: &Change, size: usize) -> Vec<&Step> {
    let is_fresh = |step: &Step| step.attempts.failures.is_empty() && step.attempts.state == AttemptState::None;
    let mut batch: Vec<&Step> = change.step().filter(|step| is_fresh(step)).into_iter().collect();
    for step in change.ready_steps().filter(|step| is_fresh(step)) {
        if (1..size).contains(&batch.len())
            && batch.iter().all(|other| are_disjoint(&other.task.files, &step.task.files))
        {
            batch.push(step);
        }
    }
    batch
}

struct Job {
    order: Order,
    project: Project,
    trees: Trees,
    commands: Vec<String>,
}

struct Delivery {
    reply: Reply,
    deltas: Vec<Delta>,
    red: Option<String>,
}

impl Job {
    fn run(&self, base: &Tree, lock: &std::fs::File, limit: std::time::Duration) -> Result<Delivery> {
        let reply = self.order.place(&self.project.root, lock)?;
        // Taken before the check, whose own rewrites come again after the merge.
        let deltas = self.trees.deltas(&self.trees.snapshot()?.tree, base)?;
        let log = self.project.path(STATE).join("check.log");
        let terms = Terms { input: "", log: &log, timeout: limit, idle: limit, lock: Some(lock), cancelled: &|| false };
        for command in self.commands.iter().filter(|_| matches!(reply.end, End::Finished) && !deltas.is_empty()) {
            let ending = supervise::run(checks::shell(command, &self.project.root), &terms, &mut |_| {})?.ending;
            // A command that is missing here may well exist in the project's own folder.
            if !matches!(ending, Ending::Exited(status) if matches!(status.code(), Some(0 | 126 | 127))) {
                let red = format!(
                    "the check failed in the scratch checkout: {}\n{}",
                    text::code(command),
                    checks::excerpt(&log)?
                );
                return Ok(Delivery { reply, deltas, red: Some(red) });
            }
        }
        Ok(Delivery { reply, deltas, red: None })
    }
}

impl Runner<'_> {
    /// False if there are no two tasks to work on at once.
    pub(super) fn work_side_by_side(&mut self) -> Result<bool> {
        if self.options.jobs < 2 || self.work.now.head.is_none() || self.work.trees.has_submodules() {
            return Ok(false);
        }
        let change = self.work.change()?;
        let tasks: Vec<_> = batch(change, self.options.jobs).iter().map(|step| step.task.clone()).collect();
        if tasks.len() < 2 || !self.work.measure(&change.task_base)?.paths.is_empty() {
            return Ok(false);
        }
        let mut jobs = Vec::new();
        for (at, task) in tasks.into_iter().enumerate() {
            self.work.store.log_change(ChangeEvent::Selected { task: task.id })?;
            let order = self.prepare()?;
            self.announce(&order)?;
            let (project, trees) = self.scratches.get(at, &self.work.trees, &self.work.now.tree)?;
            jobs.push(Job { order, project, trees, commands: task.verify });
        }
        let (base, lock, limit) =
            (self.work.now.tree.clone(), &self.lock, self.work.config.verify.timeout.unsigned_abs());
        let results: Vec<_> = self.work.store.unlocked(|| {
            std::thread::scope(|scope| {
                let threads: Vec<_> = jobs.iter().map(|job| scope.spawn(|| job.run(&base, lock, limit))).collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    .collect()
            })
        })?;
        // No agent was in the project itself, so what changed there is the person's.
        self.work.refresh(SnapshotCause::NoAgent)?;
        let results = results.into_iter().collect::<Result<Vec<_>>>()?;
        jobs.iter().zip(&results).try_for_each(|(job, result)| self.account(&job.order, &result.reply))?;
        for (job, result) in jobs.iter().zip(results) {
            self.merge(&job.order, result, &base)?;
        }
        Ok(true)
    }

    /// Brings one job's work into the project, and sees its task through there.
    fn merge(&mut self, order: &Order, Delivery { reply, mut deltas, red }: Delivery, base: &Tree) -> Result<()> {
        let task = order.task.context("a job has a task")?;
        self.work.store.log_change(ChangeEvent::Selected { task })?;
        let writable = self.work.change()?.writable();
        let strays: Vec<_> = deltas
            .extract_if(.., |delta| !gatewalk_sys::glob::matches_any(&writable, &delta.path))
            .map(|delta| delta.path)
            .collect();
        let changed_since = self.work.trees.changed(base, &self.work.now.tree)?;
        let collides = deltas.iter().any(|delta| changed_since.binary_search(&delta.path).is_ok());
        // Such a try is simply made again, in the project itself.
        if !collides && !matches!(reply.end, End::Limited { .. } | End::Unusable(_)) {
            self.work.trees.undo(&deltas)?;
            self.work.refresh(SnapshotCause::Agent)?;
            let strayed = (!strays.is_empty())
                .then(|| (Cause::Bounds, format!("it changed {} outside the task's files", text::short_list(&strays))));
            self.deliver(order, &reply, strayed.or(red.map(|red| (Cause::Check, red))))?;
        }
        while self.work.change()?.step().is_some_and(|step| step.task.id == task && step.blocked.is_none()) {
            self.work_on_task()?;
        }
        Ok(())
    }
}
