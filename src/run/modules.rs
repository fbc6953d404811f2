//! After the last task: a check of every touched Gradle or Maven module, and a task for each that fails.

use anyhow::Result;
use gatewalk_jvm::build::Layout;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::Runner;
use crate::checks::modules::commands;
use crate::flow::checking;
use crate::plans::plan::Task;
use crate::work::change::{ChangeEvent, FixCause};

/// How often one run turns failing modules into tasks.
const MAX_ROUNDS: usize = 3;

impl Runner<'_> {
    /// True if it opened tasks.
    pub(super) fn check_modules(&mut self) -> Result<bool> {
        let templates = checking::module_templates(self.work);
        if templates.is_empty() || self.modules.passed.as_ref() == Some(&self.work.now.tree) {
            return Ok(false);
        }
        let layout = Layout::of(&self.work.project)?;
        let touched = self.work.measure(&self.work.change()?.base)?.paths;
        let mut failing = Vec::new();
        for (module, command) in commands(&self.work.project, &templates, &layout, &touched)? {
            self.notice(format!("Checking the module {}: {command}", module.folder()));
            if let Err(report) = self.check(vec![command.clone()])?
                && !self.is_left_to_others(&command)?
            {
                failing.push((module, command, report));
            }
        }
        if failing.is_empty() {
            self.modules.passed = Some(self.work.now.tree.clone());
            return Ok(false);
        }
        let names = text::short_list(&failing.iter().map(|(module, ..)| module.folder()).collect::<Vec<_>>());
        self.modules.rounds += 1;
        if self.modules.rounds > MAX_ROUNDS {
            let hint = "see `gatewalk report`; another run goes on with them";
            return Err(Problem::new(format!("modules still fail after {MAX_ROUNDS} rounds: {names}"))
                .hint(hint)
                .into());
        }
        self.notice(format!("Round {}: a task is open for each of {names}.", self.modules.rounds));
        for (module, command, report) in failing {
            let task = Task {
                id: self.work.change()?.fresh_id(),
                title: format!("Make the module {} pass its check", module.folder()),
                files: vec![module.path("**")],
                done_when: "the check passes because its cause is fixed".into(),
                verify: vec![command],
                steps: text::fenced("text", &report),
                ..Task::default()
            };
            self.work.store.log_change(ChangeEvent::FixOpened { task, cause: FixCause::Module })?;
        }
        Ok(true)
    }
}

#[derive(Default)]
pub struct Rounds {
    rounds: usize,
    /// The tree on which every module passed.
    passed: Option<crate::work::trees::Tree>,
}
