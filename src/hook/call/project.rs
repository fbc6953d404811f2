//! A project that a call touches, and what its gates have against a write.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::ignore;
use gatewalk_sys::project::{Project, RULES};

use crate::config::{Config, Gate, Mode};
use crate::gates::{self, Refusal, examples, plan, review, roles, scope, spec};
use crate::hook::Actor;
use crate::rules::Pack;
use crate::work::summary::Summary;
use crate::{flow, install};

pub struct TouchedProject {
    pub project: Project,
    pub config: Config,
    pub state: Summary,
    /// Why the config or the state cannot be read. The defaults then stand in for them.
    pub fault: Option<anyhow::Error>,
    pack: OnceCell<Pack>,
}

impl TouchedProject {
    pub fn load(project: Project) -> Self {
        let mut fault = None;
        let config = Config::of(&project).map_err(|error| fault = Some(error)).unwrap_or_default();
        let state = flow::current_summary(&project).map_err(|error| fault = Some(error)).unwrap_or_default();
        Self { project, config, state, fault, pack: OnceCell::new() }
    }

    pub fn mode(&self, gate: Gate) -> Mode {
        gates::mode(gate, &self.config, &self.state.worktree)
    }

    pub fn is_ignored(&self, path: &Path) -> Result<bool> {
        ignore::is_ignored(&self.project.checkout, path, self.state.excludes_file.as_deref())
    }

    pub fn is_conflicted(&self, path: &str) -> Result<bool> {
        let Some(now) = self.project.conflicts()? else { return Ok(false) };
        let earlier = self.state.worktree.seen.iter().flat_map(|seen| seen.conflicts.iter().flatten());
        Ok(now.iter().chain(earlier).any(|conflicted| conflicted == path))
    }

    /// The rules pack, which is read only once a write needs it.
    fn pack(&self) -> Result<&Pack> {
        if let Some(pack) = self.pack.get() {
            return Ok(pack);
        }
        install::provision_worktree(&self.project)?;
        let pack = Pack::open(&self.project.path(RULES))?;
        Ok(self.pack.get_or_init(|| pack))
    }

    /// What the gates have against writing a file of the project, whatever their modes. `text` holds what is written.
    pub fn objections(
        &self,
        actor: &Actor,
        text: &str,
        path: &str,
        file: &Path,
        removal: bool,
    ) -> Result<Vec<Refusal>> {
        let state = &self.state;
        let mut refusals = vec![
            roles::act(&format!("write `{path}`"), actor.role),
            spec::write(path, state, &self.config),
            plan::write(path, state),
            review::blocked(state),
            scope::write(path, removal && file.is_dir(), state),
        ];
        let is_refused = refusals.iter().flatten().any(|refusal| self.mode(refusal.gate) == Mode::Enforce);
        if !removal && !is_refused && self.config.mode(Gate::Examples) != Mode::Off {
            refusals.push(examples::write(
                path,
                actor.reader(),
                &state.worktree,
                self.pack()?,
                &self.project.path(RULES),
            ));
            if path.ends_with(".kt") && text.contains("@Composable") {
                let skill = self.project.path(&format!("{}{}/SKILL.md", actor.host.skills_dir(), examples::COMPOSE));
                refusals
                    .push(examples::compose(path, actor.reader(), &state.worktree, &skill).filter(|_| skill.exists()));
            }
        }
        Ok(refusals.into_iter().flatten().collect())
    }
}
