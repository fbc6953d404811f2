//! `run --draft`: a model writes the spec and the plan, and the person approves them as any others.

use anyhow::Result;
use gatewalk_jvm::build::ANY_BUILD_FILE;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::RULES;
use gatewalk_sys::text;

use super::Runner;
use super::event::Event;
use crate::config::run::Role;
use crate::flow::next::{self, Options, design};
use crate::flow::{SnapshotCause, amend, begin};
use crate::hosts::headless;
use crate::plans::spec::Form;
use crate::plans::{plan, plan_path, spec_path};
use crate::work::brief::{bullets, section};
use crate::work::change::Phase;

const TRIES: usize = 3;
const MAX_MODULES: usize = 80;

impl Runner<'_> {
    /// Returns the plan as the person is to see it.
    pub fn draft(mut self, goal: &str) -> Result<String> {
        let slot = self.required_slot(Role::Planner)?;
        begin::new(self.work, goal.lines().next().unwrap_or(goal), Form::Feature)?;
        let name = self.work.change()?.name.clone();
        let documents = [spec_path(&name), plan_path(&name)];
        let request = self.request(goal, &documents)?;
        let mut faults = String::new();
        for _ in 0..TRIES {
            self.wait_for_budget_and_window()?;
            let order = self.order(
                slot.clone(),
                Role::Planner,
                None,
                request.clone() + &section("Fix what the last draft lacks", &faults),
                &documents,
            )?;
            (self.tell)(Event::Consulting { task: None, role: Role::Planner, model: headless::describe(&slot) });
            let before = self.work.now.tree.clone();
            let (reply, _) = self.call(&order)?;
            let code = self.work.trees.deltas(&before, &self.work.now.tree)?;
            if !code.is_empty() {
                let patch = amend::undo(self.work, &code, "meddling")?;
                self.notice(format!("Files changed while the plan was drafted. That is undone, and saved as {patch}."));
            }
            let (project, options) =
                (self.work.project.clone(), Options { cause: SnapshotCause::Agent, patience: None, unchanged: None });
            let outcome = self.work.store.unlocked(|| next::next(&project, &options, |_| {}))??;
            if self.work.store.phase() == Phase::Approval {
                return design::presentation(self.work);
            }
            faults = order.fault(&reply).unwrap_or(outcome.text);
        }
        let message = format!("the draft still falls short after {TRIES} tries:\n{faults}");
        Err(Problem::new(message).hint("finish it by hand and run `gatewalk next`, or `gatewalk drop` it").into())
    }

    fn request(&self, goal: &str, [spec, plan]: &[String; 2]) -> Result<String> {
        let (config, pack) = (&self.work.config, self.work.pack()?);
        let build_files = ANY_BUILD_FILE.map(|name| format!(":(glob)**/{name}"));
        let modules = Git::at(&self.work.project.root)
            .args(["ls-files", "-z", "-co", "--exclude-standard", "--"])
            .args(build_files)
            .fields()?;
        let layers = pack.layers().iter().map(|layer| format!("{}: {}", layer.name, text::codes(&layer.examples)));
        Ok([
            format!(
                "Write the spec and the plan for the goal below, and no code. Nobody will answer a question, so read the project \
                 and decide. Fill in {spec}, whose skeleton says what each section needs, and write {plan}. Each task will be \
                 done by a fresh agent that sees that task alone, so keep tasks small, leave the project building after each, \
                 and give each a check that fails until it is done.\n"
            ),
            section("Goal", &text::fenced("text", goal)),
            section("The plan's format", &text::fenced("markdown", &plan::skeleton("TITLE", &config.verify.commands))),
            section("Stack", &format!("Platform: {}\nThe project's checks: {}", config.platform, text::codes(&config.verify.commands))),
            section("Modules, by their build files", &bullets(modules.iter().take(MAX_MODULES))),
            section(&format!("Layers, with their examples in {RULES}"), &bullets(layers)),
        ]
        .concat())
    }
}
