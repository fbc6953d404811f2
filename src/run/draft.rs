//! `run --draft`: a model writes the spec and the plan, and the person approves them as any others.

use anyhow::Result;
use gatewalk_jvm::build::ANY_BUILD_FILE;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::RULES;
use gatewalk_sys::text;

use super::Runner;
use crate::agents::Order;
use crate::config::run::Role;
use crate::flow::begin;
use crate::flow::next::{self, Options, design};
use crate::plans::spec::Form;
use crate::plans::{plan, plan_path, spec_path};
use crate::work::brief::{bullets, section};
use crate::work::change::Phase;

const TRIES: usize = 3;
const MAX_MODULES: usize = 80;

impl Runner<'_> {
    /// Returns the plan as the person is to see it.
    pub fn draft(mut self, goal: &str) -> Result<String> {
        let slot = self.caller.required_slot(self.work, Role::Planner)?;
        begin::new(self.work, goal.lines().next().unwrap_or(goal), Form::Feature)?;
        let name = self.work.change()?.name.clone();
        let documents = [spec_path(&name), plan_path(&name)];
        let request = self.request(goal, &documents)?;
        let mut faults = String::new();
        for _ in 0..TRIES {
            self.caller.wait_for_budget_and_window(self.work)?;
            let prompt = request.clone() + &section("Fix what the last draft lacks", &faults);
            let order = Order {
                writable: documents.to_vec(),
                ..self.caller.order(self.work, slot.clone(), Role::Planner, prompt)
            };
            let reply = self.caller.call_read_only(self.work, &order)?;
            let (project, options) = (self.work.project.clone(), Options::PATIENT);
            let outcome = self.work.store.unlocked(|| next::next(&project, &options, |_| {}))??;
            if self.work.store.phase() == Phase::Approval {
                return design::presentation(self.work);
            }
            faults = order.fault(&reply).unwrap_or(outcome.text);
        }
        let message = format!("the draft still falls short after {TRIES} tries:\n{faults}");
        Err(Problem::new(message).hint("finish it by hand and run `gatewalk next`, or `gatewalk drop` it").into())
    }

    fn request(&mut self, goal: &str, [spec, plan]: &[String; 2]) -> Result<String> {
        let method = self.instructions()?.text("gw-plan")?.to_owned();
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
                 and decide. Fill in {spec}, whose skeleton says what each section needs, and write {plan}.\n\n{method}\n"
            ),
            section("Goal", &text::fenced("text", goal)),
            section("The plan's format", &text::fenced("markdown", &plan::skeleton("TITLE", &config.verify.commands, Form::Feature))),
            section("Stack", &format!("Platform: {}\nThe project's checks: {}", config.platform, text::codes(&config.verify.commands))),
            section("Modules, by their build files", &bullets(modules.iter().take(MAX_MODULES))),
            section(&format!("Layers, with their examples in {RULES}"), &bullets(layers)),
        ]
        .concat())
    }
}
