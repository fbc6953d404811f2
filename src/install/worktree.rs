//! Giving a linked worktree, made after `init`, the main checkout's files.

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{Project, RULES};

use super::plan::Plan;
use super::project::{self, Blueprint};
use super::site::Site;
use super::wanted::{IfEdited, Owned};
use super::{machine, record};
use crate::config::Config;
use crate::rules::MANIFEST;

/// Copies the rules, skills and agents into a linked worktree that lacks them. Otherwise it costs at most one stat.
pub fn provision_worktree(project: &Project) -> Result<()> {
    // The manifest is written last, so a copy that was cut short is taken up again.
    let marker = format!("{RULES}/{MANIFEST}");
    if project.checkout.main_top().is_none() || project.path(&marker).exists() {
        return Ok(());
    }
    let (site, home) = (Site::within(project.checkout.clone(), &project.root), Home::locate()?);
    let (ledger, source) = (site.ledger(), &site.places.main_root);
    let _lock = machine::lock(&home)?;
    let record = ledger.load()?;
    let Some(main) = record.installs.get(&ledger.key(source)) else { return Ok(()) };

    let mut files = Vec::new();
    for path in main.files.keys().map(|key| ledger.path(key)) {
        if let Some((path, bytes)) = fs::relative(source, &path).zip(record::read(&path)?) {
            files.push(Owned { path, bytes, if_edited: IfEdited::Keep });
        }
    }
    files.sort_by_key(|file| file.path == marker);
    let config = Config::of(project)?;
    let blueprint = Blueprint { home: &home, hosts: &project::hosts_of(&config), shared: config.shared, files };
    let mut wanted = blueprint.at(&site, project::choices(&site, &record), false)?;
    // What lies in the main checkout is not for a hook to change.
    wanted.settings.retain(|setting| setting.file.starts_with(&project.root));
    Plan::new(&ledger, &[wanted])?.apply()
}
