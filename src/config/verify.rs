//! The project's checks.

use std::path::{Path, PathBuf};

use gatewalk_sys::fs;
use jiff::SignedDuration;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Verify {
    /// What must pass. With none, work is never verified.
    pub commands: Vec<String>,
    /// The folders of apps. A command that starts with `cd FOLDER &&` is that app's check.
    pub folders: Vec<String>,
    /// Changes only to these need no build.
    pub skip: Vec<String>,
    /// How long each command may take.
    #[cfg_attr(test, schemars(with = "String"))]
    pub timeout: SignedDuration,
}

impl Default for Verify {
    fn default() -> Self {
        Self {
            commands: Vec::new(),
            folders: Vec::new(),
            skip: vec!["**/*.md".into(), "**/*.markdown".into()],
            timeout: SignedDuration::from_mins(30),
        }
    }
}

impl Verify {
    /// The checks for work that has changed `paths`. A file in none of the folders may concern every app.
    pub fn commands_for(&self, paths: &[String]) -> Vec<String> {
        let folders: Vec<_> = self.folders.iter().map(|folder| fs::normalize(Path::new(folder))).collect();
        let is_shared = |path: &String| folders.iter().all(|folder| !Path::new(path).starts_with(folder));
        let are_all_due = paths.is_empty() || paths.iter().any(is_shared);
        let is_due = |command: &&String| match entered_by(command).filter(|folder| folders.contains(folder)) {
            Some(folder) => are_all_due || paths.iter().any(|path| Path::new(path).starts_with(&folder)),
            None => true,
        };
        self.commands.iter().filter(is_due).cloned().collect()
    }
}

/// The folder of `cd FOLDER && ...`, unless the command goes on to another.
fn entered_by(command: &str) -> Option<PathBuf> {
    let words = shlex::split(command)?;
    let [cd, folder, and, rest @ ..] = &words[..] else { return None };
    let leaves = rest.iter().any(|word| word.trim_start_matches('(') == "cd" || word.starts_with("../"));
    (cd == "cd" && and == "&&" && !leaves).then(|| fs::normalize(Path::new(folder)))
}
