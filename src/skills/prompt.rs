//! The text of a skill or an agent, for a model that Gatewalk calls itself.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;

use super::Setting;
use super::builtin::StartedBy;
use super::set::Set;

/// The skills and agents of a project, with the platform's, the pack's and the project's overlays applied.
pub struct Instructions(Set);

impl Instructions {
    pub fn of(project: &Project) -> Result<Self> {
        let setting = Setting::around(&project.root)?;
        Ok(Self(setting.set_for(setting.host(), StartedBy::Gatewalk)?.usable()?))
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        Ok(self
            .0
            .entries
            .get(name)
            .ok_or_else(|| Problem::internal(format!("there is no skill or agent {name}")))?
            .document
            .body
            .trim())
    }
}
