//! The end of an attempt: it closes its task or fails. Nothing that the agent said counts as evidence.

use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_sys::{hash, text};

use super::Runner;
use super::event::Event;
use super::settle::Settled;
use crate::agents::prompts;
use crate::config::{Gate, Mode};
use crate::flow::evaluate::{Ready, Target};
use crate::flow::{bounds, close, take_out};
use crate::plans::plan::PARTLY;
use crate::work::attempts::{Cause, Failure};
use crate::work::change::ChangeEvent;
use crate::work::taken_out::TakenOut;

impl Runner<'_> {
    /// The agent has stopped. `failure` is one that is known already.
    pub(super) fn deliver(&mut self, failure: Option<(Cause, String)>) -> Result<()> {
        if let Some((cause, text)) = failure {
            self.undo_strays()?;
            return self.fail(cause, text);
        }
        self.work.store.log_change(ChangeEvent::AttemptDelivered)?;
        self.conclude()
    }

    /// Closes the task if the evaluator finds it ready, and otherwise fails the attempt with what stands in the way.
    pub(super) fn conclude(&mut self) -> Result<()> {
        let (cause, text) = match self.settle(Target::Task)? {
            Settled::Ready(ready) => match self.judge()? {
                None => return self.close_task(ready),
                Some(rejection) => (Cause::Judge, rejection),
            },
            Settled::Untouched => (Cause::Empty, "it changed no file".into()),
            Settled::Refused(refusals) => {
                let others = refusals
                    .iter()
                    .filter(|refusal| refusal.gate != Gate::Scope)
                    .map(|it| prompts::refusal(&it.why, it.gate));
                (Cause::Bounds, Vec::from_iter(self.undo_strays()?.into_iter().chain(others)).join("\n"))
            }
            Settled::Red(checks) => {
                let reports = Vec::from_iter(checks.into_iter().map(|check| check.report));
                (Cause::Check, format!("the check failed: {}", reports.join("\n")))
            }
            // The next prompt quotes the findings themselves, as long as they stand.
            Settled::Findings(_) => (Cause::Review, "the reviewer asks for changes".into()),
        };
        self.fail(cause, text)
    }

    pub(super) fn close_task(&mut self, ready: Ready) -> Result<()> {
        let step = self.work.step()?;
        let (task, title) = (step.task.id, step.task.title.clone());
        self.flag_discarded_work(task, ready.files())?;
        for flag in close::task(self.work, ready, self.evaluator.policy)? {
            self.notice(format!("Flagged in {flag}"));
        }
        self.blocks.clear();
        self.tell(Event::TaskDone { task, title });
        self.mark_soon(task)
    }

    fn fail(&mut self, cause: Cause, text: String) -> Result<()> {
        let step = self.work.step()?;
        let (task, attempt) = (step.task.id, step.attempts.failures.len() + 1);
        let essence: String = text.chars().filter(|c| !c.is_ascii_digit()).collect();
        // The check names that option only where it would pass with it.
        let is_partly_done = cause == Cause::Check && step.was_red() && text.contains(&text::code(PARTLY));
        let (tree, fingerprint) = (&self.work.now.tree, hash::short(format!("{}{essence}", self.work.now.tree)));
        let failure = Failure { cause, fingerprint, text, partly_done: is_partly_done.then(|| tree.clone()) };
        self.tell(Event::AttemptFailed { task, attempt, why: failure.headline().into() });
        self.work.store.log_change(ChangeEvent::AttemptFailed { failure })
    }

    /// Takes out what the `scope` gate refuses, since nobody is there to be asked. Returns that as a failure.
    fn undo_strays(&mut self) -> Result<Option<String>> {
        let edits = self.work.measure(&self.work.change()?.task_base)?;
        let strays = bounds::stray_paths(self.work, &edits);
        if strays.is_empty() || self.work.mode(Gate::Scope) != Mode::Enforce {
            return Ok(None);
        }
        let mut deltas = self.work.trees.deltas(&edits.base, &self.work.now.tree)?;
        deltas.retain(|delta| strays.binary_search(&delta.path).is_ok());
        let taken = take_out::edits(self.work, deltas, "strays")?;
        Ok(Some(self.report_strays(&strays, taken.as_ref())))
    }

    pub(super) fn report_strays(&mut self, strays: &[String], taken: Option<&TakenOut>) -> String {
        let strays = text::short_list(strays);
        let undone = taken.map(|taken| format!(" Gatewalk took out {taken}.")).unwrap_or_default();
        self.notice(format!("{strays} changed outside the task's files.{undone}"));
        format!(
            "it changed {strays} outside the task's files{}",
            if taken.is_some() { ", which was undone" } else { "" }
        )
    }

    /// `git checkout .` and `git clean` make a diff like any other, and git keeps nothing of what they take.
    fn flag_discarded_work(&mut self, task: u32, files: &[String]) -> Result<()> {
        if !files.iter().any(|path| self.uncommitted.contains_key(path)) {
            return Ok(());
        }
        let base = self.work.measure(&self.work.change()?.task_base)?.base;
        let (trees, now) = (&self.work.trees, &self.work.now.tree);
        let deltas = trees.deltas(&base, now)?.into_iter();
        let discarded = deltas.filter(|delta| self.uncommitted.get(&delta.path) == Some(&delta.new));
        let before: BTreeMap<_, _> = discarded.map(|delta| (delta.path, delta.old)).collect();
        if before.is_empty() {
            return Ok(());
        }
        let file = take_out::save_patch(self.work, now, &trees.edit(now, &before)?, "discarded")?;
        let paths = text::short_list(&before.keys().collect::<Vec<_>>());
        self.caller
            .flag(self.work, format!("task {task}: it discarded uncommitted work in {paths}, which {file} brings back"))
    }
}
