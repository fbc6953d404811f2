//! `codex exec`.

use std::process::Command;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use serde_json::Value;

use crate::hosts::headless::protocol::{Reported, count, option, provider_error, string};
use crate::hosts::headless::{Call, End};
use crate::work::usage::Tokens;

pub fn prepare(command: &mut Command, call: &Call) -> Result<()> {
    if cfg!(windows) && call.role.writes() && !has_windows_sandbox(call) {
        let problem = Problem::new("Codex's sandbox for Windows is not set up, and without it Codex can write no file");
        let hint = r#"start `codex` and let it set the sandbox up, or put `sandbox = "unelevated"` under `[windows]` in its config.toml"#;
        return Err(problem.hint(hint).into());
    }
    command.args(["exec", "--json", "--sandbox", if call.role.writes() { "workspace-write" } else { "read-only" }]);
    option(command, "--model", call.slot.model.as_ref());
    let effort = call.slot.effort.as_ref().map(|effort| format!("model_reasoning_effort={effort}"));
    option(command, "--config", effort.as_ref());
    command.arg("-");
    Ok(())
}

/// Without one, Codex quietly takes `workspace-write` for `read-only`. A role's own arguments may settle the matter too.
fn has_windows_sandbox(call: &Call) -> bool {
    let folders = call.dir.ancestors().map(|dir| dir.join(".codex")).chain(super::files::user_folder());
    let mut configs = folders.filter_map(|folder| fs::read_text(&folder.join("config.toml")).ok()?);
    call.slot.args.iter().any(|arg| arg.contains("sandbox")) || configs.any(|config| sets_up_sandbox(&config))
}

/// Older versions kept the choice among their features.
fn sets_up_sandbox(config: &str) -> bool {
    let config: Value = toml::from_str(config).unwrap_or_default();
    let mut features = config["features"].as_object().into_iter().flatten();
    config["windows"]["sandbox"].is_string()
        || features.any(|(name, on)| name.ends_with("windows_sandbox") && on == true)
}

pub fn read(reported: &mut Reported, event: &Value) {
    match string(&event["type"]) {
        "turn.started" => reported.began = true,
        "item.completed" if event["item"]["type"] == "agent_message" => {
            reported.message = string(&event["item"]["text"]).into();
        }
        "turn.completed" => {
            let usage = &event["usage"];
            let cached_input = count(usage, &["cached_input_tokens"]);
            let input = count(usage, &["input_tokens"]).saturating_sub(cached_input);
            reported.spend(Tokens { input, cached_input, output: count(usage, &["output_tokens"]) }, &Value::Null);
            reported.end = Some(End::Finished);
        }
        "turn.failed" => {
            let message = string(&event["error"]["message"]);
            reported.end = Some(provider_error(status(message), message, None));
        }
        _ => {}
    }
}

/// The event has no code. Its message is Codex's own sentence, and whatever the provider said comes after the start.
fn status(message: &str) -> Option<u64> {
    let message = message.replace('’', "'");
    let numbered = ["unexpected status ", "exceeded retry limit, last status: "];
    if let Some(rest) = numbered.iter().find_map(|start| message.strip_prefix(start)) {
        return rest.get(..3)?.parse().ok();
    }
    let known = [
        ("You've hit your usage limit", 429),
        ("Quota exceeded", 402),
        ("Your workspace is out of credits", 402),
        ("You hit your spend cap", 402),
        ("Missing environment variable", 401),
    ];
    known.into_iter().find(|(start, _)| message.starts_with(start)).map(|(_, status)| status)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_setting_for_windows_sets_its_sandbox_up() {
        for (config, expected) in [
            ("[windows]\nsandbox = 'elevated'", true),
            ("features.experimental_windows_sandbox = true", true),
            ("features.elevated_windows_sandbox = false", false),
            ("sandbox_mode = 'workspace-write'", false),
            ("[windows", false),
        ] {
            assert_eq!(sets_up_sandbox(config), expected, "{config}");
        }
    }
}
