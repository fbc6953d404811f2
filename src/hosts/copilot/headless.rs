//! `copilot`, with its prompt on stdin.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{DIR, Project};
use serde_json::Value;

use crate::hosts::headless::protocol::{Reported, count, limited, option, provider_error, string};
use crate::hosts::headless::{Call, End};
use crate::work::usage::Tokens;

/// Its events hold no count of tokens.
fn usage_file(call: &Call) -> std::io::Result<PathBuf> {
    std::path::absolute(call.log.with_extension("usage.json"))
}

pub fn prepare(command: &mut Command, call: &Call) -> Result<()> {
    command.args(["--output-format", "json", "--no-ask-user", "--disable-builtin-mcps", "--usage-output-file"]);
    command.arg(usage_file(call)?);
    if call.role.writes() {
        command.args(["--sandbox", "--allow-tool=shell", "--allow-tool=write"]);
    } else {
        command.arg("--available-tools=view,grep,rg,glob");
    }
    // The hooks run in the sandbox too, which shows little but the checkout and what is on PATH. They need their
    // binary, and in a linked worktree the config of the main checkout.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let config =
        Project::around(call.dir).filter(|it| it.installed_root != it.root).map(|it| it.installed_root.join(DIR));
    let folders = std::env::split_paths(&path).chain([Home::locate()?.dir().join("bin")]).chain(config);
    command.env("PATH", std::env::join_paths(folders)?);
    option(command, "--model", call.slot.model.as_ref());
    option(command, "--reasoning-effort", call.slot.effort.as_ref());
    Ok(())
}

pub fn read(reported: &mut Reported, event: &Value) {
    let data = &event["data"];
    match string(&event["type"]) {
        _ if !event["agentId"].is_null() => {}
        "assistant.turn_start" => reported.began = true,
        "assistant.message" => {
            reported.message = string(&data["content"]).into();
            reported.model = data["model"].as_str().map(Into::into);
        }
        "session.error" if !reported.refused => {
            let (kind, why) = (string(&data["errorType"]), string(&data["message"]));
            // With no sandbox it refuses every tool, and still ends well.
            reported.refused = matches!(kind, "authentication" | "authorization" | "quota")
                || why.starts_with("Failed to start hook in the sandbox");
            reported.end = Some(match provider_error(data["statusCode"].as_u64(), why, None) {
                End::Failed(why) if reported.refused => End::Unusable(why),
                End::Failed(why) if kind == "rate_limit" => limited(why.clone(), &why, None),
                end => end,
            });
        }
        "result" if event["exitCode"] == 0 && !reported.refused => reported.end = Some(End::Finished),
        _ => {}
    }
}

pub fn read_usage(reported: &mut Reported, call: &Call) {
    let Ok(file) = usage_file(call) else { return };
    let text = fs::read_text(&file).ok().flatten().unwrap_or_default();
    // A later call with the same log must not count these figures again.
    let _ = std::fs::remove_file(file);
    let figures: Value = text.parse().unwrap_or_default();
    for model in figures["modelMetrics"].as_object().into_iter().flat_map(|models| models.values()) {
        let usage = &model["usage"];
        let cached_input = count(usage, &["cacheReadTokens"]);
        let input = count(usage, &["inputTokens"]).saturating_sub(cached_input);
        reported.spend(Tokens { input, cached_input, output: count(usage, &["outputTokens"]) }, &Value::Null);
    }
}
