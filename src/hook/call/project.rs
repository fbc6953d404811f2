//! A project that a call touches, and what its gates have against a write.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::ignore::IgnoreRules;
use gatewalk_sys::project::{Project, RULES};

use crate::config::{Config, Gate, Mode};
use crate::gates::edit::{Edit, FileEdit};
use crate::gates::{self, Refusal};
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
    ignore_rules: RefCell<Option<IgnoreRules>>,
    conflicts: OnceCell<Option<Vec<String>>>,
}

impl TouchedProject {
    pub fn load(project: Project) -> Self {
        let mut fault = None;
        let config = Config::of(&project).map_err(|error| fault = Some(error)).unwrap_or_default();
        let state = flow::current_summary(&project).map_err(|error| fault = Some(error)).unwrap_or_default();
        Self::new(project, config, state, fault)
    }

    fn new(project: Project, config: Config, state: Summary, fault: Option<anyhow::Error>) -> Self {
        let (pack, ignore_rules, conflicts) = Default::default();
        Self { project, config, state, fault, pack, ignore_rules, conflicts }
    }

    pub fn with_state(&self, state: Summary) -> Self {
        Self::new(self.project.clone(), self.config.clone(), state, None)
    }

    pub fn mode(&self, gate: Gate) -> Mode {
        gates::mode(gate, &self.config, &self.state.worktree)
    }

    pub fn is_ignored(&self, path: &Path) -> Result<bool> {
        let read = || IgnoreRules::of(&self.project.checkout, self.state.excludes_file.as_deref());
        let rules = self.ignore_rules.take().map_or_else(read, Ok)?;
        self.ignore_rules.borrow_mut().insert(rules).ignore(path)
    }

    pub fn is_conflicted(&self, path: &str) -> Result<bool> {
        if self.conflicts.get().is_none() {
            let _ = self.conflicts.set(self.project.conflicts()?);
        }
        let Some(Some(now)) = self.conflicts.get() else { return Ok(false) };
        let earlier = self.state.worktree.seen.iter().flat_map(|seen| seen.conflicts.iter().flatten());
        Ok(now.iter().chain(earlier).any(|conflicted| conflicted == path))
    }

    /// The examples of the rules pack, which are read only once a write needs them.
    fn pack(&self) -> Result<&Pack> {
        if let Some(pack) = self.pack.get() {
            return Ok(pack);
        }
        install::provision_worktree(&self.project)?;
        let pack = Pack::open_examples(&self.project.path(RULES))?;
        Ok(self.pack.get_or_init(|| pack))
    }

    /// What the gates have against writing or removing a file of the project.
    pub fn objections(&self, actor: &Actor, path: &str) -> Result<Vec<Refusal>> {
        let Self { project, config, state, .. } = self;
        gates::on_write(&gates::Write { project, config, state, role: actor.role, path })
    }

    /// What the gates have against all that one call does to the project's files.
    pub fn objections_to_edit(&self, actor: &Actor, files: &[FileEdit]) -> Result<Vec<Refusal>> {
        let (Self { project, config, state, .. }, pack) = (self, &|| self.pack());
        let (host, writer, role) = (actor.host, actor.reader(), actor.role);
        gates::on_edit(&Edit { project, config, state, pack, host, writer, role, files })
    }
}
