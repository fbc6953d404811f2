//! Codex's hook payloads.

use gatewalk_shell as shell;
use serde::Deserialize;

use crate::hosts::dialect::payload::{CommandInput, Payload, parse};
use crate::hosts::event::{Call, Kind, Override, Typed};

#[derive(Deserialize)]
struct SpawnInput {
    agent_type: Option<String>,
    model: Option<String>,
    reasoning_effort: Option<String>,
}

#[derive(Deserialize)]
struct ImageInput {
    path: std::path::PathBuf,
}

pub fn kind(payload: &Payload) -> Kind {
    match (payload.hook_event_name.as_str(), payload.tool()) {
        ("UserPromptSubmit", _) if payload.agent_id.is_some() => Kind::Other,
        ("UserPromptSubmit", _) => {
            let text = payload.prompt.clone().unwrap_or_default();
            Kind::Prompt { id: None, command: typed(&text), text }
        }
        ("PreToolUse", "apply_patch") => {
            payload.call(|CommandInput { command }| Call::Edit(shell::patch_effects(&command, &payload.dir())))
        }
        ("PreToolUse", tool) if tool.ends_with("spawn_agent") => payload.call(|input: SpawnInput| {
            let main_model: String = parse(payload.model).unwrap_or_default();
            let asked = input.model.filter(|model| *model != main_model).or(input.reasoning_effort);
            Call::Spawn {
                agent: input.agent_type.unwrap_or_default(),
                setting: asked.map(|asked| Override { asked, main_model }),
            }
        }),
        ("PostToolUse", "view_image") => parse(payload.tool_input)
            .map_or(Kind::Other, |ImageInput { path }| Kind::ReadWhole(payload.dir().join(path))),
        ("PostToolUse", "Bash") => payload.shell_done(|| parse(payload.tool_response).ok()),
        _ => payload.common_kind(),
    }
}

/// Only a prompt that opens with the skill is a command; "do not $gw-approve yet" is none.
fn typed(prompt: &str) -> Option<Typed> {
    let prompt = prompt.trim_start();
    // A skill picked from the menu can arrive as a link to its file.
    if let Some((name, rest)) = prompt.strip_prefix("[$").and_then(|link| link.split_once("](")) {
        return Typed::new(name, rest.split_once(')')?.1);
    }
    let (word, arguments) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    Typed::new(word.strip_prefix('$')?.trim_end_matches(['.', ',', '!', ':']), arguments)
}

pub fn is_weaker(setting: &Override, own: &str) -> bool {
    let rank = |effort: &str| {
        ["none", "minimal", "low", "medium", "high", "xhigh", "max"].iter().position(|known| *known == effort)
    };
    // A word that names no effort names another model, whose strength is not known.
    rank(&setting.asked).is_none_or(|asked| Some(asked) < rank(own))
}
