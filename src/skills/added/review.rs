//! What a person should see of a skill before it is installed.

use std::fmt;

use gatewalk_sys::{fs, text};
use itertools::Itertools;
use serde::Serialize;

use super::Fetched;
use crate::hosts::skills::{Document, privileged_keys};
use crate::rules::Pin;
use crate::skills::{check, inspect};

const SCRIPT_ENDINGS: &str = "sh bash zsh fish py js cjs mjs ts rb pl php lua r kts swift go ps1 bat cmd exe jar";

#[derive(Serialize)]
pub struct Review {
    pub name: String,
    pub pin: Pin,
    pub files: usize,
    pub always_on_bytes: usize,
    pub loaded_bytes: usize,
    /// What the skill may tell the agent to run.
    pub scripts: Vec<String>,
    /// What a host runs or allows without asking.
    pub unasked: Vec<String>,
    /// Whether its text names files by a variable that only an installed plugin has.
    pub needs_its_plugin: bool,
}

impl Review {
    pub fn of(fetched: &Fetched, skill: &Document) -> Self {
        let is_script = |path: &&String| {
            let ending = path.rsplit('.').next().unwrap_or_default();
            skill.is_executable(path) || SCRIPT_ENDINGS.split(' ').any(|it| it.eq_ignore_ascii_case(ending))
        };
        Self {
            name: fetched.name.clone(),
            pin: fetched.pin.clone().shown(),
            files: fetched.files.len(),
            always_on_bytes: inspect::always_on_bytes(skill),
            loaded_bytes: skill.body.len(),
            scripts: skill.files.keys().filter(is_script).cloned().collect(),
            unasked: unasked(skill),
            needs_its_plugin: skill.body.contains("CLAUDE_PLUGIN_ROOT"),
        }
    }
}

/// What the `SKILL.md` with these bytes makes a host run or allow without asking.
pub fn unasked_by(bytes: &[u8]) -> Vec<String> {
    check::document("", &fs::decode(bytes)).map(|skill| unasked(&skill)).unwrap_or_default()
}

/// The same for a skill and the skills within it, since some hosts look for them at any depth.
pub fn unasked(skill: &Document) -> Vec<String> {
    let setting = |key| Some(format!("{key}: {}", serde_json::to_string(skill.front.get(key)?).unwrap_or_default()));
    let settings = privileged_keys().unique().filter_map(setting);
    let commands = regex!(r"(?s)```!(.*?)(?:```|\z)|(?:^|\s)!`([^`]*)").captures_iter(&skill.body);
    let commands =
        commands.map(|found| format!("when it loads: {}", found.extract::<1>().1[0].trim().lines().join("; ")));
    let inner = skill.files.iter().filter(|(path, _)| path.to_lowercase().ends_with("/skill.md"));
    let inner =
        inner.flat_map(|(path, bytes)| unasked_by(bytes).into_iter().map(move |what| format!("{what} (in {path})")));
    settings.chain(commands).chain(inner).collect()
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, pin, always_on_bytes, loaded_bytes, .. } = self;
        write!(f, "{name}, {pin}\n  size          {}; ", text::count(self.files, "file"))?;
        write!(f, "{always_on_bytes} bytes in every conversation, and {loaded_bytes} more when it is used")?;
        if !self.scripts.is_empty() {
            write!(f, "\n  scripts       {}", self.scripts.join(", "))?;
        }
        if self.needs_its_plugin {
            write!(f, "\n  may not work  it names CLAUDE_PLUGIN_ROOT, which only an installed plugin has")?;
        }
        self.unasked.iter().try_for_each(|what| write!(f, "\n  runs unasked  {what}"))
    }
}
