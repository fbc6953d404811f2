//! `claude -p`.

use std::process::Command;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::hosts::headless::protocol::{Reported, count, option, provider_error, string};
use crate::hosts::headless::{Call, End};
use crate::work::usage::{Tokens, Usage};

pub fn prepare(command: &mut Command, call: &Call) -> Result<()> {
    command.args(["-p", "--output-format", "stream-json", "--verbose"]);
    // Settings reload live, and these outrank any that the agent could write.
    let mut settings = json!({"disableAllHooks": false});
    if call.role.writes() {
        if cfg!(windows) && !call.slot.args.iter().any(|arg| arg.contains("--settings")) {
            return Err(no_sandbox(call).into());
        }
        settings["sandbox"] = json!({
            "enabled": true,
            "failIfUnavailable": true,
            "allowUnsandboxedCommands": false,
        });
        // The sandbox allows commands by itself, but not one with a variable in it.
        command.args(["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]);
        command.args(cfg!(windows).then_some("PowerShell"));
    } else {
        command.args(["--permission-mode", "dontAsk", "--strict-mcp-config", "--tools", "Read,Grep,Glob"]);
    }
    command.arg("--settings").arg(settings.to_string());
    option(command, "--model", call.slot.model.as_ref());
    option(command, "--effort", call.slot.effort.as_ref());
    Ok(())
}

fn no_sandbox(call: &Call) -> Problem {
    Problem::new("Claude Code has no sandbox on Windows, so nothing would confine an unattended agent's commands").hint(format!(
        r#"run Gatewalk in WSL 2, or accept that with `args = ["--settings", '{{"sandbox": {{"enabled": false}}}}']` under `[run.roles.{}]`"#,
        call.role
    ))
}

pub fn read(reported: &mut Reported, event: &Value) {
    reported.is_at_work = (reported.is_at_work || event["type"] == "assistant") && event["type"] != "result";
    match string(&event["type"]) {
        "system" if event["subtype"] == "init" => {
            (reported.began, reported.model) = (true, event["model"].as_str().map(Into::into))
        }
        // The result has no status where no request was made, and a plain 400 for an empty account.
        "assistant" if event["parent_tool_use_id"].is_null() => {
            reported.refused = matches!(string(&event["error"]), "authentication_failed" | "billing_error");
        }
        "rate_limit_event" => {
            let info = &event["rate_limit_info"];
            let second = info["resetsAt"].as_i64().filter(|_| info["status"] == "rejected");
            reported.resets_at = second.and_then(|second| Timestamp::from_second(second).ok());
        }
        // A background subagent leads to several results. Each has the figures of the whole run so far.
        "result" => {
            reported.usage = Usage::default();
            for model in event["modelUsage"].as_object().into_iter().flat_map(|models| models.values()) {
                let tokens = Tokens {
                    input: count(model, &["inputTokens", "cacheCreationInputTokens"]),
                    cached_input: count(model, &["cacheReadInputTokens"]),
                    output: count(model, &["outputTokens"]),
                };
                reported.spend(tokens, &model["costUSD"]);
            }
            // An API error also has the subtype `success`, so `is_error` decides.
            if event["is_error"] == false {
                (reported.end, reported.message) = (Some(End::Finished), string(&event["result"]).into());
            } else {
                reported.end = Some(failure(event, reported));
            }
        }
        _ => {}
    }
}

fn failure(result: &Value, reported: &Reported) -> End {
    let why = [&result["result"], &result["errors"][0], &result["subtype"]].into_iter().find_map(Value::as_str);
    let why = why.unwrap_or_default();
    // Claude Code goes on to advise a change of a setting that ours outranks, so that part is cut off.
    let why = why.split_once(" Set sandbox.failIfUnavailable").map_or(why, |(cause, _)| cause);
    match provider_error(result["api_error_status"].as_u64(), why, reported.resets_at) {
        End::Failed(why) if reported.refused || result["startup_failure_reason"].is_string() => End::Unusable(why),
        end => end,
    }
}
