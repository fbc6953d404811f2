//! Giving a linked worktree, made after `init`, the main checkout's files.

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{Project, RULES};

use super::plan::InstallPlan;
use super::project::{self, CommonFiles};
use super::record::RecordStore;
use super::target::InstallTarget;
use super::wanted::{IfEdited, Owned};
use super::{machine, record};
use crate::config::Config;
use crate::rules::MANIFEST;

/// Copies the rules, skills and agents into a linked worktree that lacks them. Otherwise it costs at most one stat.
pub fn provision_worktree(project: &Project) -> Result<()> {
    provision(project, false)
}

/// The same for a scratch checkout, of which the install's record and git's exclude file learn nothing.
pub fn provision_scratch(project: &Project) -> Result<()> {
    provision(project, true)
}

fn provision(project: &Project, is_scratch: bool) -> Result<()> {
    // The manifest is written last, so a copy that was cut short is taken up again.
    let marker = format!("{RULES}/{MANIFEST}");
    if project.checkout.main_top().is_none() || project.path(&marker).exists() {
        return Ok(());
    }
    let (target, home) = (InstallTarget::within(project.checkout.clone(), &project.root), Home::locate()?);
    let (store, source) = (target.store(), &target.places.main_root);
    let _lock = machine::lock(&home)?;
    let record = store.load()?;
    let Some(main) = record.installs.get(&store.key(source)) else { return Ok(()) };

    let mut files = Vec::new();
    for path in main.files.keys().map(|key| store.path(key)) {
        let is_executable = path.metadata().is_ok_and(|about| fs::is_executable(&about));
        if let Some((path, bytes)) = fs::relative(source, &path).zip(record::read(&path)?) {
            files.push(Owned { path, bytes, if_edited: IfEdited::Keep, is_executable });
        }
    }
    files.sort_by_key(|file| file.path == marker);
    let config = Config::of(project)?;
    let common = CommonFiles { home: &home, hosts: &project::hosts_of(&config), shared: config.shared, files };
    let mut wanted = common.at(&target, project::choices(&target, &record), false)?;
    // What lies in the main checkout is not for a hook to change.
    wanted.settings.retain(|setting| setting.file.starts_with(&project.checkout.top));
    wanted.git.take_if(|_| is_scratch);
    let file = if is_scratch { project.checkout.git_dir.join("gatewalk/install.json") } else { store.file.clone() };
    InstallPlan::new(&RecordStore { file, ..store }, &[wanted])?.apply()
}
