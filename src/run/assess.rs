//! Whether an attempt's work closes its task. Nothing that the agent said is looked at.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::process::Ending;
use gatewalk_sys::{fs, glob, hash, text};

use super::{Runner, inspect};
use crate::agents::prompts;
use crate::checks::{self, JobResult};
use crate::config::run::Role;
use crate::config::{Gate, Mode};
use crate::flow::checking::{self, Checker, Checks};
use crate::flow::{SnapshotCause, amend, bounds, next};
use crate::plans::{plan_path, spec_path};
use crate::work::attempts::Cause;
use crate::work::baseline::Work;
use crate::work::check_run::CheckRun;
use crate::work::job::{Job, Slot, State};
use crate::work::review::Ruling;

/// After so many rejections by the judge, the large model decides.
const REJECTIONS: usize = 3;

pub type Failed = Option<(Cause, String)>;
/// Files that no attempt may edit, each with its bytes.
#[derive(Default)]
pub struct Guarded(Vec<(PathBuf, Vec<u8>)>);

impl Runner<'_> {
    pub(super) fn guard_documents(&self) -> Result<Guarded> {
        let change = self.work.change()?;
        let names = [spec_path(&change.name), plan_path(&change.name)]
            .into_iter()
            .chain(change.source.iter().map(|source| source.file.clone()));
        let files = names.map(|name| self.work.project.path(&name));
        Ok(Guarded(files.filter_map(|file| Some((file.clone(), std::fs::read(file).ok()?))).collect()))
    }

    /// Puts edited documents back, and keeps the edited text, which may be the person's.
    pub(super) fn restore_documents(&mut self, Guarded(files): Guarded) -> Result<Failed> {
        let mut edited = Vec::new();
        for (file, before) in files {
            let now = fs::absent_is_none(fs_err::read(&file))?;
            if now.as_ref() == Some(&before) {
                continue;
            }
            let name = self.work.project.relative(&file).unwrap_or(file.to_string_lossy().into());
            if let Some(now) = now {
                let copy = self.work.change()?.file(&format!("edited-{}.txt", hash::short(&now)));
                fs::write_atomic(&self.work.project.path(&copy), now)?;
                self.notice(format!(
                    "{name} was edited while an agent was at work. It is put back; the edited text is {copy}."
                ));
            }
            fs::write_atomic(&file, before)?;
            edited.push(name);
        }
        if edited.is_empty() {
            return Ok(None);
        }
        self.work.store.read_documents()?;
        self.work.refresh(SnapshotCause::Agent)?;
        Ok(Some((Cause::Bounds, format!("it edited {}, which only Gatewalk marks", text::codes(&edited)))))
    }

    pub(super) fn undo_strays(&mut self) -> Result<Failed> {
        let done = self.work.measure(&self.work.change()?.task_base)?;
        let strays = bounds::stray_paths(self.work, &done, None);
        if strays.is_empty() || self.work.mode(Gate::Scope) != Mode::Enforce {
            return Ok(None);
        }
        let mut deltas = self.work.trees.deltas(&done.base, &self.work.now.tree)?;
        deltas.retain(|delta| strays.binary_search(&delta.path).is_ok());
        let patch = amend::undo(self.work, &deltas, "strays")?;
        self.notice(format!(
            "{} changed outside the task's files. That is undone, and saved as {patch}.",
            text::short_list(&strays)
        ));
        Ok(Some((
            Cause::Bounds,
            format!("it changed {} outside the task's files, which was undone", text::short_list(&strays)),
        )))
    }

    pub(super) fn assess(&mut self) -> Result<Failed> {
        let done = self.work.measure(&self.work.change()?.task_base)?;
        if !bounds::stray_paths(self.work, &done, None).is_empty()
            && let Some(failure) = self.undo_strays()?
        {
            return Ok(Some(failure));
        }
        if done.paths.is_empty() && !self.step()?.was_red() {
            return Ok(Some((Cause::Empty, "it changed no file".into())));
        }
        let diff = self.work.trees.diff(&done.base, &self.work.now.tree)?;
        for refusal in bounds::objections(self.work, &done, &diff)? {
            if self.work.mode(refusal.gate) == Mode::Enforce {
                return Ok(Some((Cause::Bounds, refusal.why)));
            }
            next::excuse(self.work, refusal.gate, refusal.why.lines().next().unwrap_or_default())?;
        }
        let runs = match self.check(checking::commands(self.work))? {
            Ok(runs) => runs,
            Err(report) => return Ok(Some((Cause::Check, format!("the check failed: {report}")))),
        };
        for run in runs {
            if checks::output(&self.work.project.path(&run.log)).is_ok_and(|output| inspect::ran_no_tests(&output)) {
                return Ok(Some((Cause::Check, format!("{} passed, but ran no test", text::code(&run.command)))));
            }
        }
        if let Some(rejection) = self.judge()? {
            return Ok(Some((Cause::Judge, rejection)));
        }
        let task = self.step()?.task.id;
        for what in inspect::weakened_tests(&diff) {
            self.flag(Some(task), &what)?;
        }
        self.flag_discarded_work(task, &done)?;
        Ok(None)
    }

    /// `git checkout .` and `git clean` make a diff like any other, and git keeps nothing of what they take.
    fn flag_discarded_work(&mut self, task: u32, done: &Work) -> Result<()> {
        if !done.paths.iter().any(|path| self.uncommitted.contains_key(path)) {
            return Ok(());
        }
        let (trees, now) = (&self.work.trees, &self.work.now.tree);
        let deltas = trees.deltas(&done.base, now)?.into_iter();
        let discarded = deltas.filter(|delta| self.uncommitted.get(&delta.path) == Some(&delta.new));
        let before: BTreeMap<_, _> = discarded.map(|delta| (delta.path, delta.old)).collect();
        if before.is_empty() {
            return Ok(());
        }
        let patch = trees.patch(now, &trees.edit(now, &before)?)?;
        let file = self.work.change()?.file(&format!("discarded-{}.patch", hash::short(&patch)));
        fs::write_atomic(&self.work.project.path(&file), patch)?;
        let paths = text::short_list(&before.keys().collect::<Vec<_>>());
        self.flag(Some(task), &format!("it discarded uncommitted work in {paths}, which {file} brings back"))
    }

    pub(super) fn check(&mut self, commands: Vec<String>) -> Result<Result<Vec<CheckRun>, String>> {
        let (mut checker, job) = (Checker::default(), Job::of(&self.work.project, Slot::Checks));
        loop {
            if checker.collect(self.work)? {
                let checked = checker.check(self.work, commands.clone());
                match checked.or_else(|error| self.broken_script().ok_or(error))? {
                    Checks::Green(runs) => return Ok(Ok(runs)),
                    Checks::Red(_, report) => return Ok(Err(report)),
                    Checks::Running => {}
                }
            }
            self.work.store.unlocked(|| job.wait(None))??;
            // The job has just looked at the tree itself.
            let state = job.state::<checks::Request, JobResult>()?;
            if !matches!(state, State::Finished(_, JobResult::Ran { tree, .. }) if tree == self.work.now.tree) {
                self.work.refresh(SnapshotCause::Agent)?;
            }
        }
    }

    /// A check that cannot start pauses the run, unless the shell blames a file that is the task's own to write.
    fn broken_script(&self) -> Option<Checks> {
        let change = self.work.change().ok()?;
        let (_, runs) = change.record().checks.as_ref().filter(|(tree, _)| *tree == self.work.now.tree)?;
        let run = runs.iter().find(|run| !run.is_green())?;
        let Ending::NotStarted(why) = &run.ending else { return None };
        let (writable, mut named) = (change.writable(), why.split(": "));
        let is_own = |path: &str| {
            path.contains('/')
                && !path.starts_with('/')
                && run.command.contains(path)
                && glob::matches_any(&writable, path.trim_start_matches("./"))
        };
        named.any(is_own).then(|| Checks::Red(run.clone(), run.describe()))
    }

    /// Why the judge, if there is one, rejects work whose check is green.
    fn judge(&mut self) -> Result<Option<String>> {
        let Some(slot) = self.slot(Role::Judge)?.filter(|_| !self.options.no_review) else { return Ok(None) };
        let package = next::package(self.work)?;
        let read = |answer: &str| Some((prompts::score(answer)?, answer.to_owned()));
        let (score, reasons) =
            self.consult(slot, Role::Judge, prompts::judge(&package), read)?.map_err(Problem::new)?;
        let threshold = self.work.config.run.judge_threshold;
        if score >= threshold {
            return Ok(None);
        }
        let rejection =
            format!("the judge scored it {score}, and {threshold} is needed\n{}", text::clip(&reasons, 4000));
        let failures = self.step()?.attempts.failures.clone();
        let mut reasons: Vec<_> = failures
            .iter()
            .filter(|failure| failure.cause == Cause::Judge)
            .map(|failure| failure.text.as_str())
            .collect();
        reasons.push(&rejection);
        if reasons.len() < REJECTIONS {
            return Ok(Some(rejection));
        }
        let (large, prompt) = (self.required_slot(Role::Large)?, prompts::arbiter(&package, &reasons));
        let read = |answer: &str| Some((Ruling::ending(answer)?, answer.to_owned()));
        let (ruling, reasons) = self.consult(large, Role::Reviewer, prompt, read)?.map_err(Problem::new)?;
        Ok((ruling == Ruling::Changes)
            .then(|| format!("the large model upheld the judge\n{}", text::clip(&reasons, 4000))))
    }
}
