//! Skills and agents in the form that each host reads.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use serde_yaml::{Mapping, Value};

use super::Host;
pub use super::claude::skills::plugin;
pub use super::codex::skills::standard_files;

pub const SKILL_FILE: &str = "SKILL.md";

/// The frontmatter key by which a skill's source says that only a person invokes it.
pub const PERSON_ONLY_KEY: &str = "disable-model-invocation";

/// The frontmatter keys of the Agent Skills specification.
pub const STANDARD_KEYS: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/// One file to install or package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative, with `/` between its parts.
    pub path: String,
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

impl File {
    pub(super) fn new(path: String, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, bytes: bytes.into(), is_executable: false }
    }
}

/// A skill or an agent's instructions, before a host's spelling is chosen.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The frontmatter as it was written, so that comments and `1.10` survive.
    pub yaml: String,
    pub front: Mapping,
    pub body: String,
    /// What lies beside a skill's `SKILL.md`, by path from its folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Those of `files` that were marked as executable at their source.
    pub executable: BTreeSet<String>,
}

impl Document {
    /// Packs and Windows keep no such mark, so a first line with `#!` counts as one.
    pub fn is_executable(&self, path: &str) -> bool {
        self.executable.contains(path) || self.files.get(path).is_some_and(|bytes| bytes.starts_with(b"#!"))
    }

    pub fn name(&self) -> &str {
        self.text("name")
    }

    pub fn description(&self) -> &str {
        self.text("description")
    }

    pub(super) fn text(&self, key: &str) -> &str {
        self.front.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    /// Whether only a person can invoke it, and the model is not told of it.
    pub fn person_only(&self) -> bool {
        self.front.get(PERSON_ONLY_KEY).and_then(Value::as_bool) == Some(true)
    }

    /// The frontmatter with only the specification's keys and these.
    pub(super) fn yaml_with(&self, extra_keys: &[&str]) -> Result<String> {
        let mut front = self.front.clone();
        front
            .retain(|key, _| key.as_str().is_some_and(|key| STANDARD_KEYS.contains(&key) || extra_keys.contains(&key)));
        Ok(if front.len() < self.front.len() { serde_yaml::to_string(&front)? } else { self.yaml.clone() })
    }

    /// The skill's folder below `dir`, with `yaml` for its frontmatter.
    pub(super) fn folder(&self, dir: &str, yaml: &str) -> Vec<File> {
        let file = |path: &str, bytes: Vec<u8>| File::new(format!("{dir}{}/{path}", self.name()), bytes);
        let others = self
            .files
            .iter()
            .map(|(path, bytes)| File { is_executable: self.is_executable(path), ..file(path, bytes.clone()) });
        [file(SKILL_FILE, with_frontmatter(yaml, &self.body).into())].into_iter().chain(others).collect()
    }
}

pub(super) fn with_frontmatter(yaml: &str, body: &str) -> String {
    format!("---\n{}\n---\n\n{}\n", yaml.trim_end(), body.trim_matches('\n'))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Writes,
}

/// What the templates and the start text say differently for each host.
#[derive(Serialize)]
pub struct Phrases {
    /// What a person types before a skill's name.
    pub(super) sigil: char,
    /// How to start a subagent and wait for it.
    pub(super) spawn: &'static str,
    /// How to run a `gatewalk` command that may wait for a build.
    pub(super) shell: &'static str,
    /// Whether `gatewalk next` may share a shell call with the steps before it.
    pub one_call: &'static str,
}

impl Host {
    /// Whether the person has this skill for all their projects.
    pub fn has_user_skill(self, name: &str) -> bool {
        let below_home = |folder: &str| Some(gatewalk_sys::home::user_dir().ok()?.join(folder));
        let folders = [self.user_folder().map(|folder| folder.join("skills")), below_home(self.skills_dir())];
        folders.into_iter().flatten().any(|folder| folder.join(name).join(SKILL_FILE).is_file())
    }
}

/// The frontmatter that some host reads beyond the Agent Skills specification.
pub fn extra_keys() -> impl Iterator<Item = &'static str> {
    Host::ALL.into_iter().flat_map(|host| host.extra_keys()).copied()
}

/// The frontmatter with which a skill runs commands in some host, or lets them run unasked.
pub fn privileged_keys() -> impl Iterator<Item = &'static str> {
    Host::ALL.into_iter().flat_map(|host| host.privileged_keys()).copied()
}

/// The number of a line of `text` that some host would run as a shell command on loading a skill.
pub fn inline_command(text: &str) -> Option<usize> {
    Host::ALL.iter().find_map(|host| host.inline_command(text))
}

/// The host whose plugin format [`plugin`] writes.
pub const PLUGIN_HOST: Host = Host::Claude;

/// The host whose folder of skills other agents read too, and whose words [`standard_files`] are in.
pub const STANDARD_HOST: Host = Host::Codex;
