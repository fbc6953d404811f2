//! `pi --mode json`.

use std::process::Command;

use anyhow::Result;
use gatewalk_sys::fs;
use serde_json::Value;

use super::protocol::{Reported, count, option, provider_error, string};
use super::{Call, End};
use crate::work::usage::Tokens;

pub fn prepare(command: &mut Command, call: &Call) -> Result<()> {
    command.args(["--mode", "json"]);
    if call.role.writes() {
        let extension = std::path::absolute(call.log.with_file_name("pi-bounds.js"))?;
        fs::write_atomic(&extension, include_str!("pi-bounds.js"))?;
        command.arg("--extension").arg(extension).env("GATEWALK_TEMP", std::env::join_paths(fs::temp_folders())?);
    } else {
        command.args(["--no-mcp", "--tools", "read,grep,find,ls"]);
    }
    option(command, "--model", call.slot.model.as_ref());
    option(command, "--thinking", call.slot.effort.as_ref());
    Ok(())
}

pub fn read(reported: &mut Reported, event: &Value) {
    reported.began |= event["type"] == "agent_start";
    reported.is_at_work = (reported.is_at_work || event["type"] == "message_start") && event["type"] != "message_end";
    let message = &event["message"];
    if event["type"] != "message_end" || message["role"] != "assistant" {
        return;
    }
    let usage = &message["usage"];
    let tokens = Tokens {
        input: count(usage, &["input", "cacheWrite"]),
        cached_input: count(usage, &["cacheRead"]),
        output: count(usage, &["output"]),
    };
    reported.spend(tokens, &usage["cost"]["total"]);
    reported.model = message["model"].as_str().map(Into::into);
    reported.message =
        message["content"].as_array().into_iter().flatten().map(|block| string(&block["text"])).collect();
    // pi retries after an error, so the last message decides.
    reported.end = match string(&message["stopReason"]) {
        "stop" => Some(End::Finished),
        "toolUse" => None,
        reason => {
            let why =
                message["errorMessage"].as_str().map_or_else(|| format!("the model stopped: {reason}"), Into::into);
            Some(provider_error(why.get(..3).and_then(|status| status.parse().ok()), &why, None))
        }
    };
}
