//! Copilot CLI's spelling of skills and agents. It reads the other hosts' folders too, and prefers these.

use anyhow::Result;
use serde::Serialize;

use crate::hosts::skills::{Access, Document, File, PERSON_ONLY_KEY, Phrases, with_frontmatter};

pub const DIR: &str = ".github/skills/";

pub const PHRASES: Phrases = Phrases {
    sigil: '/',
    spawn: "Start a subagent with the `task` tool: `agent_type` is its name, `mode` is `sync`, and `model` and \
        `reasoning_effort` stay unset, since each agent has its own.",
    shell: "Give the shell call an `initial_wait` of 120 seconds.",
    one_call: "one call will do",
};

/// Frontmatter that Copilot CLI reads beyond the Agent Skills specification.
pub const EXTRA_KEYS: [&str; 3] = [PERSON_ONLY_KEY, "user-invocable", "argument-hint"];

pub fn skill_files(dir: &str, skill: &Document) -> Result<Vec<File>> {
    Ok(skill.folder(dir, &skill.yaml_with(&EXTRA_KEYS)?))
}

pub fn agent_file(agent: &Document, access: Access, effort: &str) -> Result<File> {
    #[derive(Serialize)]
    #[serde(rename_all = "kebab-case")]
    struct Front<'a> {
        name: &'a str,
        description: &'a str,
        reasoning_effort: &'a str,
        tools: Vec<&'a str>,
    }
    // No agent gets the tool that starts another, whose events would not name the conversation.
    let mut tools = vec!["read", "search", "execute", "web"];
    if access == Access::Writes {
        tools.extend(["edit", "skill"]);
    }
    let front = Front { name: agent.name(), description: agent.description(), reasoning_effort: effort, tools };
    // Formatters indent a list.
    let text = with_frontmatter(&serde_yaml::to_string(&front)?.replace("\n- ", "\n  - "), &agent.body);
    Ok(File::new(format!(".github/agents/{}.agent.md", agent.name()), text))
}
