//! `--jobs`: first attempts at tasks with disjoint files, each in a scratch checkout of its own.
//!
//! A job only makes edits. They are brought into the project one task at a time, and judged there like any attempt.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::mpsc;

use anyhow::Result;
use gatewalk_sys::glob;

use super::Runner;
use crate::agents::Order;
use crate::config::{Gate, Mode};
use crate::flow::{SnapshotCause, take_out};
use crate::hosts::headless::{End, Reply};
use crate::work::attempts::{AttemptState, Cause, JobWork};
use crate::work::change::{Change, ChangeEvent, Step};
use crate::work::taken_out::TakenOut;
use crate::work::trees::{Delta, Tree, Trees};

/// Whether no file can match both lists, judged by what stands before the first wildcard.
fn are_disjoint(ours: &[String], theirs: &[String]) -> bool {
    let stem = |pattern: &'_ String| pattern.split(['*', '?', '{']).next().unwrap_or_default().to_owned();
    ours.iter()
        .map(stem)
        .all(|our| theirs.iter().map(stem).all(|their| !our.starts_with(&their) && !their.starts_with(&our)))
}

fn batch(change: &Change, size: usize) -> Vec<&Step> {
    let is_fresh = |step: &Step| {
        step.attempts.failures.is_empty()
            && step.attempts.state == AttemptState::Idle
            && step.attempts.job_work.is_none()
    };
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

impl Runner<'_> {
    /// The tasks to work on at once, if there are at least two.
    pub(super) fn parallel_tasks(&self) -> Result<Option<Vec<u32>>> {
        if self.options.jobs < 2 || self.work.now.head.is_none() || self.work.trees.has_submodules() {
            return Ok(None);
        }
        let change = self.work.change()?;
        let tasks: Vec<_> = batch(change, self.options.jobs).iter().map(|step| step.task.id).collect();
        Ok((tasks.len() >= 2 && self.work.measure(&change.task_base)?.paths.is_empty()).then_some(tasks))
    }

    /// Puts each job's work and cost on the record as it ends, so that no failure, pause or kill can lose them.
    pub(super) fn run_jobs(&mut self, tasks: &[u32]) -> Result<()> {
        let (mut jobs, name) = (Vec::new(), self.work.change()?.name.clone());
        for (at, &task) in tasks.iter().enumerate() {
            self.work.store.log_change(ChangeEvent::Selected { task })?;
            let order = self.prepare()?;
            self.announce(&order)?;
            jobs.push((order, self.scratches.get(at, &self.work.trees, &self.work.now.tree)?));
        }
        let (base, lock) = (self.work.now.tree.clone(), self.caller.lock.as_ref().map(File::try_clone).transpose()?);
        let (sender, ended) = mpsc::channel();
        let mut first_error = Ok(());
        std::thread::scope(|scope| -> Result<()> {
            for (at, (order, (scratch, _))) in jobs.iter().enumerate() {
                let (sender, lock) = (sender.clone(), lock.as_ref());
                scope.spawn(move || sender.send((at, order.place(&scratch.root, lock, &|| false))).is_ok());
            }
            drop(sender);
            while let Ok((at, reply)) = self.work.store.unlocked(|| ended.recv())? {
                let (order, (_, trees)) = &jobs[at];
                let kept = reply.and_then(|reply| self.keep_job_work(&name, tasks[at], order, &reply, trees, &base));
                first_error = std::mem::replace(&mut first_error, Ok(())).and(kept);
            }
            Ok(())
        })?;
        // No agent was in the project itself, so what changed there is the person's.
        self.work.refresh(SnapshotCause::NoAgent)?;
        self.work.require_active(&name)?;
        self.work.store.log_change(ChangeEvent::Selected { task: tasks[0] })?;
        first_error
    }

    fn keep_job_work(
        &mut self,
        change: &str,
        task: u32,
        order: &Order,
        reply: &Reply,
        scratch: &Trees,
        base: &Tree,
    ) -> Result<()> {
        // Such an attempt does not count, and is made again in the project itself.
        let is_void = matches!(reply.end, End::Limited { .. } | End::Unusable(_));
        let save = || {
            let to = scratch.snapshot()?.tree;
            let patch = take_out::save_patch(self.work, base, &to, &format!("task-{task}-job"))?;
            anyhow::Ok(JobWork { from: base.clone(), to, patch, fault: order.fault(reply) })
        };
        let saved = (!is_void).then(save).transpose();
        if let (Err(_), Ok(Some(JobWork { patch, .. }))) = (self.work.require_active(change), &saved) {
            self.notice(format!("The work on task {task} is saved as {patch}."));
        }
        self.work.require_active(change)?;
        self.work.store.log_change(ChangeEvent::Selected { task })?;
        self.caller.account(self.work, order, reply)?;
        let Some(work) = saved? else { return Ok(()) };
        self.work.store.log_change(ChangeEvent::JobEnded { work })?;
        self.learn(reply)
    }

    /// Brings the work of the current task's job into the project, and ends its attempt there.
    pub(super) fn take_job_work(&mut self, JobWork { from, to, patch, fault }: JobWork) -> Result<()> {
        // From the job's tree back to its start, so that undoing these deltas makes the job's edits.
        let mut deltas = self.work.trees.deltas(&to, &from)?;
        // What would only be undone again is never written over a file of the project.
        let (writable, is_scoped) = (self.work.change()?.writable(), self.work.mode(Gate::Scope) == Mode::Enforce);
        let strays: BTreeMap<_, _> = deltas
            .extract_if(.., |delta| is_scoped && !glob::covers_any(&writable, &delta.path))
            .map(|delta| (delta.path, delta.old))
            .collect();
        if self.collides(&deltas, &from)? || !take_out::obstacles(self.work, &mut deltas)?.is_empty() {
            let task = self.work.step()?.task.id;
            self.notice(format!(
                "Files of task {task} changed while its job ran, or are too large to bring over. Its work is saved as {patch}, and made again."
            ));
            return self.work.store.log_change(ChangeEvent::JobTaken);
        }
        let mut failure = fault.map(|why| (Cause::Agent, why));
        if !strays.is_empty() {
            let patch = take_out::save_patch(self.work, &from, &self.work.trees.edit(&from, &strays)?, "strays")?;
            let taken = TakenOut { paths: strays.into_keys().collect(), patch: Some(patch), copies: None };
            failure = failure.or(Some((Cause::Bounds, self.report_strays(&taken.paths, Some(&taken)))));
            self.work.store.log_change(ChangeEvent::TakenOut { taken })?;
        }
        if let Some(taken) = take_out::overwrite(self.work, &deltas)? {
            self.notice(format!("The work of a job has replaced {taken}."));
        }
        self.work.store.log_change(ChangeEvent::JobTaken)?;
        self.deliver(failure)
    }

    /// Whether a job's edits would land on a file that has changed since it began, or that git ignores.
    fn collides(&self, deltas: &[Delta], base: &Tree) -> Result<bool> {
        let changed = self.work.trees.changed(base, &self.work.now.tree)?;
        let is_in_the_way = |delta: &Delta| delta.new.is_none() && self.work.project.path(&delta.path).is_file();
        Ok(deltas.iter().any(|delta| changed.binary_search(&delta.path).is_ok() || is_in_the_way(delta)))
    }
}
