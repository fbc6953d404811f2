//! `skills.lock`: exactly which skills of other people a project uses.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use serde::{Deserialize, Serialize};

use crate::config::parse_toml;
use crate::rules::Pin;
use crate::skills::check;

pub const LOCK: &str = ".gatewalk/skills.lock";
const FORMAT: u32 = 1;
const HEADER: &str = "# Written by Gatewalk. Change it with `gatewalk skills add`, `update` or `remove`.";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lock {
    version: u32,
    #[serde(default)]
    pub skills: BTreeMap<String, Pin>,
}

impl Lock {
    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(LOCK);
        Self::parse(fs::read_text(&path)?.as_deref(), &path)
    }

    /// `text` is `None` where there is no lock.
    pub fn parse(text: Option<&str>, path: &Path) -> Result<Self> {
        let Some(text) = text else { return Ok(Self::default()) };
        let fix = "restore the file from git, or delete it and run `gatewalk skills add` again";
        let lock: Self = parse_toml(text, path, FORMAT).map_err(|error| Problem::new(error.to_string()).hint(fix))?;
        for (name, pin) in &lock.skills {
            if !check::is_name(name) || pin.is_builtin() {
                return Err(Problem::new(format!("{}: `{name}` is no pinned skill", path.display())).hint(fix).into());
            }
            pin.verify(path, fix)?;
        }
        Ok(lock)
    }

    /// A project with no such skill has no lock.
    pub fn text(&self) -> Result<Option<String>> {
        let text = toml::to_string(&Self { version: FORMAT, ..self.clone() })?;
        Ok((!self.skills.is_empty()).then(|| format!("{HEADER}\n{text}")))
    }
}
