//! Installing into a machine and a project: wanted files → plan → apply, with a record of what Gatewalk owns.
//!
//! `init`, `repair` and `update` apply the plan, `--dry-run` shows it, `doctor` reports it as faults, and `uninstall`
//! plans for nothing to be wanted.

mod apply;
mod config_file;
mod detect;
pub mod doctor;
mod formatters;
pub mod machine;
mod plan;
mod programs;
mod project;
mod record;
mod removal;
mod rendering;
mod settings;
mod step;
pub mod takeover;
mod target;
mod tracked;
pub mod trust;
mod wanted;
mod worktree;

use std::path::PathBuf;

use anyhow::Result;
pub use config_file::Settings;
pub use detect::{Checks, unreadable};
use gatewalk_sys::error::Fault;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{DIR, Project};
use machine::{Binary, Machine};
use plan::InstallPlan;
pub use project::{InstallSummary, OVERLAYS, Request, hosts_of, propose};
pub use removal::uninstall;
pub use step::{Action, Step};
pub use target::InstallTarget;
pub use worktree::{provision_scratch, provision_worktree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    Apply,
    DryRun,
}

/// What was done, or in a dry run would be.
#[derive(Debug, Default)]
pub struct Changes {
    pub steps: Vec<Step>,
    /// What the hooks' binary was, if it had to be copied.
    pub binary: Option<Binary>,
    /// The hooks' binary, if it stayed because it is of a later version.
    pub newer_binary: Option<PathBuf>,
    /// Files that the person edited, each as the step from Gatewalk's version to theirs.
    pub kept: Vec<Step>,
    /// Tracked files that need a change that the person has not agreed to.
    pub withheld: Vec<PathBuf>,
    /// Where the person's versions of replaced files went.
    pub saved: Vec<PathBuf>,
    /// What was removed besides the steps' files: state, caches and the like.
    pub removed: Vec<PathBuf>,
    /// What an uninstall left because it is the person's.
    pub left: Vec<PathBuf>,
    /// New files that could not be hidden from git.
    pub visible: Vec<PathBuf>,
    /// Why skills were not installed.
    pub left_out: Vec<Fault>,
}

impl Changes {
    pub fn changed_nothing(&self) -> bool {
        self.steps.is_empty() && self.removed.is_empty() && self.binary.is_none()
    }

    pub fn absorb(&mut self, other: Self) {
        self.binary = self.binary.or(other.binary);
        self.newer_binary = self.newer_binary.take().or(other.newer_binary);
        self.steps.extend(other.steps);
        self.kept.extend(other.kept);
        self.withheld.extend(other.withheld);
        self.saved.extend(other.saved);
        self.removed.extend(other.removed);
        self.left.extend(other.left);
        self.visible.extend(other.visible);
        self.left_out.extend(other.left_out);
    }

    fn with(mut self, InstallPlan { steps, findings, .. }: InstallPlan) -> Self {
        self.saved.extend(steps.iter().filter(|step| step.is_saved_copy()).map(|step| step.path.clone()));
        let removed = |kept: &Step| steps.iter().any(|step| step.path == kept.path);
        self.kept.extend(findings.kept.into_iter().filter(|kept| !removed(kept)));
        self.steps.extend(steps);
        self.withheld.extend(findings.withheld);
        self.withheld.sort();
        self.withheld.dedup();
        self
    }

    fn with_machine(self, mut machine: Machine) -> Self {
        // The list of projects is bookkeeping, like the record.
        machine.plan.steps.retain(|step| !step.path.ends_with(machine::PROJECTS));
        let newer_binary = (machine.binary == Binary::Newer).then(|| machine.home.binary());
        Self {
            binary: Some(machine.binary).filter(|binary| binary.needs_copy()),
            newer_binary,
            ..self.with(machine.plan)
        }
    }
}

/// Brings the machine and the project to what is wanted. A fault in any file stops it before anything is written.
pub fn sync(
    target: &InstallTarget,
    home: &Home,
    request: &Request,
    mode: WriteMode,
) -> Result<(InstallSummary, Changes)> {
    let mut project = project::plan(target, home, request)?;
    let mut machine = Machine::plan(home, Some(target.root()), false)?;
    let mut visible = Vec::new();
    if mode == WriteMode::Apply && !(machine.is_settled()? && project.plan.is_settled()?) {
        let _lock = machine::lock(home)?;
        // Another run may have gone first.
        machine = Machine::plan(home, Some(target.root()), false)?;
        machine.apply()?;
        if !project.plan.is_current()? {
            project = project::plan(target, home, request)?;
        }
        trust::begin(target)?;
        project.plan.apply()?;
        let (top, own) = (&target.checkout.top, target.root().join(DIR));
        let new =
            project.plan.steps.iter().filter(|step| step.action() == Action::Create).map(|step| step.path.as_path());
        let for_hosts: Vec<_> = new.filter(|path| path.starts_with(top) && !path.starts_with(&own)).collect();
        visible = tracked::visible(top, &for_hosts)?;
    }
    let changes = Changes { visible, left_out: project.left_out, ..Changes::default() };
    Ok((project.summary, changes.with_machine(machine).with(project.plan)))
}

/// Makes the project match its config and its lock.
pub fn refresh(project: &Project, home: &Home) -> Result<Changes> {
    Ok(sync(&InstallTarget::of(project), home, &Request::default(), WriteMode::Apply)?.1)
}

/// Writes the lock at `path`, or with no `text` removes it, and follows it. If that fails, the old one comes back.
pub fn replace_lock(project: &Project, home: &Home, path: &str, text: Option<&str>) -> Result<Changes> {
    let path = project.installed_root.join(path);
    let put = |bytes: Option<&[u8]>| match bytes {
        Some(bytes) => fs::write_atomic(&path, bytes),
        None => Ok(fs::absent_is_none(fs_err::remove_file(&path)).map(drop)?),
    };
    let old = record::read(&path)?;
    put(text.map(str::as_bytes))?;
    refresh(project, home).or_else(|error| {
        put(old.as_deref())?;
        // Whatever stopped the first run may stop this one too, and then its error is the one to tell.
        let _ = refresh(project, home);
        Err(error)
    })
}

/// Moves away the records that cannot be read, so that a plan can start afresh, and says so. A newer one stays.
pub fn set_damaged_records_aside(home: &Home, target: Option<&InstallTarget>) -> Result<Vec<String>> {
    let mut done = Vec::new();
    for file in target.map(|target| target.store().file).into_iter().chain(machine::records(home)) {
        if record::read(&file)?.is_some_and(|bytes| record::is_damaged(&bytes)) {
            let copy = file.with_extension("damaged");
            fs_err::rename(&file, &copy)?;
            done.push(format!("moved a damaged record to {}", copy.display()));
        }
    }
    Ok(done)
}

#[cfg(test)]
mod tests;
