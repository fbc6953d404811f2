//! Skills and agents, rendered from templates and overlays.

pub mod added;
mod blocks;
mod builtin;
pub mod check;
pub mod inspect;
mod layer;
mod overlay;
pub mod package;
pub mod prompt;
mod set;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use added::{Lock, Pinned};
use anyhow::Result;
use builtin::StartedBy;
use gatewalk_sys::error::Fault;
use gatewalk_sys::hash;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{Project, RULES};
use layer::{Layer, PROJECT_OVERLAYS};
use set::Set;

use crate::config::{Config, Platform};
use crate::hosts::Host;
pub use crate::hosts::skills::File;

/// What a team adds to the built-in skills.
pub struct Sources<'a> {
    /// All of the pack's files, by path from its root.
    pub pack: &'a BTreeMap<String, Vec<u8>>,
    pub pinned: &'a Pinned,
    /// The project's `.gatewalk/overlays`, which may be absent.
    pub project_overlays: &'a Path,
}

impl Sources<'_> {
    /// A hash that changes whenever they do.
    pub fn digest(&self) -> Result<String> {
        let of_folder = |files: &BTreeMap<String, Vec<u8>>| {
            hash::of_parts(files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]))
        };
        let own = Layer::of_project(self.project_overlays)?;
        let marks = hash::of_parts(&own.executable);
        Ok(hash::of_parts([of_folder(self.pack), self.pinned.summary(), of_folder(&own.files), marks]))
    }
}

/// What a command works on: a project as it is installed, or outside one the built-in skills alone.
#[derive(Default)]
pub struct Setting {
    pub config: Config,
    root: Option<PathBuf>,
    pack: BTreeMap<String, Vec<u8>>,
    pinned: Pinned,
}

impl Setting {
    pub fn around(dir: &Path) -> Result<Self> {
        let Some(project) = Project::around(dir) else { return Ok(Self::default()) };
        let pack = Layer::read(&project.installed_root.join(RULES), RULES.into())?.files;
        let root = &project.installed_root;
        let pinned = Pinned::new(&Home::locate()?, root, &pack, Lock::load(root)?)?;
        Ok(Self { config: Config::of(&project)?, root: Some(project.installed_root), pack, pinned })
    }

    /// The host that the project lists first.
    pub fn host(&self) -> Host {
        self.config.hosts.first().copied().unwrap_or(Host::ALL[0])
    }

    fn set(&self, host: Host) -> Result<Set> {
        self.set_for(host, StartedBy::Host)
    }

    fn set_for(&self, host: Host, start: StartedBy) -> Result<Set> {
        let overlays = self.root.as_ref().map(|root| root.join(PROJECT_OVERLAYS)).unwrap_or_default();
        Set::assemble(
            self.config.platform,
            host,
            &Sources { pack: &self.pack, pinned: &self.pinned, project_overlays: &overlays },
            start,
        )
    }
}

/// Every skill and agent file of a project for one host, sorted by project-relative path, and why skills are missing.
pub fn render(config: &Config, host: Host, sources: &Sources) -> Result<(Vec<File>, Vec<Fault>)> {
    let set = Set::assemble(config.platform, host, sources, StartedBy::Host)?.usable()?;
    Ok((set.project_files(config)?, set.left_out.into_values().flatten().collect()))
}

/// Fails on any fault of the skills that a pack holds or lists.
pub fn check_pack(platform: Platform, pack: &BTreeMap<String, Vec<u8>>, pinned: &Pinned) -> Result<()> {
    let check = |host| {
        Set::with_pack(platform, host, pack, pinned, StartedBy::Host)?.sound()?.project_files(&Config::default())
    };
    Host::ALL.into_iter().try_for_each(|host| check(host).map(drop))
}

#[cfg(test)]
mod tests;
