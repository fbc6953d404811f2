//! `opencode run`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gatewalk_sys::fs;
use serde_json::{Value, json};

use super::protocol::{Reported, count, option, provider_error, string};
use super::{Call, End};
use crate::work::usage::Tokens;

pub fn prepare(command: &mut Command, call: &Call) -> Result<()> {
    // With a title, no model is asked for one.
    command.args(["run", "--format", "json", "--title", &format!("Gatewalk: {}", call.role)]);
    // Of the patterns that match, the last counts.
    let mut permissions = json!({"external_directory": {"*": "deny"}});
    // On macOS the temp folders are really in `/private`, and an agent may name them either way.
    for temp in fs::temp_folders() {
        let linked = temp.strip_prefix("/private").map(|rest| Path::new("/").join(rest));
        for folder in linked.into_iter().chain([temp]) {
            permissions["external_directory"][&*folder.join("*").to_string_lossy()] = "allow".into();
        }
    }
    if !call.role.writes() {
        for tool in ["edit", "bash", "task"] {
            permissions[tool] = "deny".into();
        }
    }
    command.env("OPENCODE_PERMISSION", permissions.to_string());
    option(command, "--model", call.slot.model.as_ref());
    option(command, "--variant", call.slot.effort.as_ref());
    Ok(())
}

pub fn read(reported: &mut Reported, event: &Value) {
    let part = &event["part"];
    reported.is_at_work = !matches!(string(&event["type"]), "step_finish" | "error");
    match string(&event["type"]) {
        "step_start" => reported.began = true,
        "text" => reported.message = string(&part["text"]).into(),
        "step_finish" => {
            let (own, cache) = (&part["tokens"], &part["tokens"]["cache"]);
            let tokens = Tokens {
                input: count(own, &["input"]).saturating_add(count(cache, &["write"])),
                cached_input: count(cache, &["read"]),
                output: count(own, &["output", "reasoning"]),
            };
            reported.spend(tokens, &part["cost"]);
            // It stops in mid-work, with exit code 0, at a call that it would have asked a person about.
            reported.end = (part["reason"] != "tool-calls").then_some(End::Finished);
        }
        "error" => {
            let (name, data) = (&event["error"]["name"], &event["error"]["data"]);
            let why = data["message"].as_str().unwrap_or(string(name));
            reported.end = Some(match provider_error(data["statusCode"].as_u64(), why, None) {
                // An unknown model is such an error.
                End::Failed(why) if !reported.began && name != "APIError" => End::Unusable(why),
                end => end,
            });
        }
        _ => {}
    }
}
