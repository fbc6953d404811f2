//! Claude Code's spelling of skills and agents.

use anyhow::Result;
use gatewalk_sys::hash;
use serde::Serialize;
use serde_json::json;

use crate::hosts::skills::{Access, Document, File, PERSON_ONLY_KEY, Phrases, with_frontmatter};

pub const DIR: &str = ".claude/skills/";

pub const PHRASES: Phrases = Phrases {
    sigil: '/',
    spawn: "Start a subagent with the Agent tool: `subagent_type` is its name, `run_in_background` is \
        false, and `model` stays unset, since each agent has its own.",
    shell: "Give the Bash call a time-out of 120 seconds.",
    one_call: "one call will do",
};

/// Frontmatter that Claude Code reads beyond the Agent Skills specification.
pub const EXTRA_KEYS: [&str; 13] = [
    PERSON_ONLY_KEY,
    "user-invocable",
    "when_to_use",
    "argument-hint",
    "arguments",
    "disallowed-tools",
    "model",
    "effort",
    "context",
    "agent",
    "paths",
    "shell",
    "hooks",
];

const MAX_LISTING_CHARS: usize = 1536;

pub fn listing_overflow(skill: &Document) -> usize {
    let listed = skill.description().chars().chain(skill.text("when_to_use").chars());
    listed.count().saturating_sub(MAX_LISTING_CHARS)
}

/// The first line of `text` that Claude Code would run as a shell command on loading a skill.
pub fn inline_command(text: &str) -> Option<usize> {
    let runs = |line: &str| line.split_whitespace().any(|word| word.starts_with("!`") || word.contains("```!"));
    text.lines().position(runs).map(|index| index + 1)
}

pub fn agent_file(dir: &str, agent: &Document, access: Access, model: &str) -> Result<File> {
    #[derive(Serialize)]
    struct Front<'a> {
        name: &'a str,
        description: &'a str,
        model: &'a str,
        #[serde(flatten)]
        tools: serde_json::Value,
    }
    let tools = match access {
        // A list of what is allowed also keeps out MCP tools that write. The `roles` gate watches Bash.
        Access::ReadOnly => json!({"tools": "Read, Grep, Glob, Bash, WebFetch, WebSearch"}),
        Access::Writes => json!({"disallowedTools": "Agent"}),
    };
    let yaml = serde_yaml::to_string(&Front { name: agent.name(), description: agent.description(), model, tools })?;
    Ok(File::new(format!("{dir}{}.md", agent.name()), with_frontmatter(&yaml, &agent.body)))
}

/// A plugin that is also its own one-entry marketplace. Each agent comes with its model.
pub fn plugin(name: &str, skills: &[&Document], agents: &[(&Document, Access, &str)]) -> Result<Vec<File>> {
    let mut files: Vec<_> = skills.iter().flat_map(|skill| skill.folder("skills/", &skill.yaml)).collect();
    for &(agent, access, model) in agents {
        files.push(agent_file("agents/", agent, access, model)?);
    }
    // An installed plugin is updated only when its version changes, and overlays change without a release.
    let listing: String = files.iter().map(|file| format!("{} {}\n", hash::short(&file.bytes), file.path)).collect();
    let version = format!("{}+{}", env!("CARGO_PKG_VERSION"), hash::short(listing));
    let description = "Skills and agents for brainstorm, plan, implement, review and verify with Gatewalk";
    let owner = json!({"name": name});
    let manifest = json!({"name": name, "version": version, "description": description, "author": owner});
    let marketplace = json!({
        "name": name,
        "owner": owner,
        "metadata": {"description": description},
        "plugins": [{"name": name, "source": "./", "description": description}],
    });
    files.push(File::new(".claude-plugin/plugin.json".into(), format!("{manifest:#}\n")));
    files.push(File::new(".claude-plugin/marketplace.json".into(), format!("{marketplace:#}\n")));
    Ok(files)
}
