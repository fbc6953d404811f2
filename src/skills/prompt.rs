//! The text of a skill or an agent, for a model that Gatewalk calls itself.

use anyhow::{Context, Result};
use gatewalk_sys::project::Project;

use super::Setting;
use super::set::Set;

/// The skills and agents of a project, with the platform's, the pack's and the project's overlays applied.
pub struct Instructions(Set);

impl Instructions {
    pub fn of(project: &Project) -> Result<Self> {
        let setting = Setting::around(&project.root)?;
        Ok(Self(setting.set(setting.host())?.sound()?))
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        Ok(self.0.entries.get(name).with_context(|| format!("there is no skill or agent {name}"))?.document.body.trim())
    }
}
