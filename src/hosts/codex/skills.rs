//! Codex's spelling of skills and agents.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_yaml::Mapping;

use crate::hosts::skills::{Access, Document, File, PERSON_ONLY_KEY, Phrases};

pub const DIR: &str = ".agents/skills/";

pub const PHRASES: Phrases = Phrases {
    sigil: '$',
    // Codex tells its models to spawn only when a person or a skill asks, so the skill has to ask.
    spawn: "This skill asks you to use subagents. Call `spawn_agent` with the name as `agent_type`, \
        no forked history and no model or effort of your own, then wait for it.",
    shell: "Give it no pipe, redirect or variable, which would keep the build in the sandbox; \
        if the call returns a session id, poll that until it exits.",
    one_call: "alone, if the checks need to leave the sandbox",
};

const MAX_LISTING_CHARS: usize = 1024;

const SETTINGS_FILE: &str = "agents/openai.yaml";

pub fn listing_overflow(skill: &Document) -> usize {
    skill.description().chars().count().saturating_sub(MAX_LISTING_CHARS)
}

/// Other agents read this folder too, and most of them know only this key to keep a skill from their model.
pub fn skill_files(dir: &str, skill: &Document) -> Result<Vec<File>> {
    files(dir, skill, &[PERSON_ONLY_KEY])
}

/// A plain Agent Skills folder. Any other frontmatter would fail the reference validator.
pub fn standard_files(skill: &Document) -> Result<Vec<File>> {
    files("", skill, &[])
}

fn files(dir: &str, skill: &Document, extra_keys: &[&str]) -> Result<Vec<File>> {
    let mut copy = skill.clone();
    if skill.person_only() {
        let settings = unlisted(skill.files.get(SETTINGS_FILE).map_or(&[], Vec::as_slice))
            .with_context(|| format!("cannot read {}/{SETTINGS_FILE}", skill.name()))?;
        copy.files.insert(SETTINGS_FILE.into(), settings.into());
    }
    Ok(copy.folder(dir, &skill.yaml_with(extra_keys)?))
}

/// The skill's own settings, if any, with the policy that hides it from the model.
fn unlisted(settings: &[u8]) -> Result<String> {
    let mut settings: Mapping = serde_yaml::from_str(&gatewalk_sys::fs::decode(settings))?;
    let mut policy = settings.get("policy").and_then(|policy| policy.as_mapping()).cloned().unwrap_or_default();
    policy.insert("allow_implicit_invocation".into(), false.into());
    settings.insert("policy".into(), policy.into());
    Ok(serde_yaml::to_string(&settings)?)
}

pub fn agent_file(agent: &Document, access: Access, effort: &str) -> Result<File> {
    #[derive(Serialize)]
    struct Agent<'a> {
        name: &'a str,
        description: &'a str,
        model_reasoning_effort: &'a str,
        /// Codex 0.177 accepts this and ignores it; the `roles` gate is what holds.
        sandbox_mode: Option<&'a str>,
        developer_instructions: &'a str,
    }
    let text = toml::to_string(&Agent {
        name: agent.name(),
        description: agent.description(),
        model_reasoning_effort: effort,
        sandbox_mode: (access == Access::ReadOnly).then_some("read-only"),
        developer_instructions: &format!("{}\n", agent.body.trim()),
    })?;
    Ok(File::new(format!(".codex/agents/{}.toml", agent.name()), text))
}
