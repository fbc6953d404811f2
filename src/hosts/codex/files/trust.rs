//! Asking Codex whether it will run the hooks. It skips untrusted ones without a word.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use gatewalk_sys::error::Fault;
use serde_json::{Value, json};

use super::{GRANT_TRUST, hooks_file};
use crate::hosts::dialect::settings::runs_gatewalk;
use crate::hosts::files::Places;
use crate::hosts::files::probe::question;

const LIST_ID: u32 = 2;

pub fn ask_trust(program: &Path, places: &Places) -> Result<Vec<Fault>> {
    let reply = list_hooks(program, &places.root)?;
    if let Some(message) = reply["error"]["message"].as_str() {
        bail!("Codex answered: {message}");
    }
    Ok(judge(&reply["result"]["data"][0], &hooks_file(places).to_string_lossy()))
}

fn list_hooks(program: &Path, root: &Path) -> Result<Value> {
    let client = json!({"name": "gatewalk", "version": env!("CARGO_PKG_VERSION")});
    let requests = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": LIST_ID, "method": "hooks/list", "params": {"cwds": [root]}}),
    ];
    let input = requests.map(|request| format!("{request}\n")).concat();
    let read = |lines: &mut dyn Iterator<Item = String>| {
        lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()).find(|reply| reply["id"] == LIST_ID)
    };
    let reply = question(Command::new(program), root).args(["app-server"]).input(input).read_answer(read)?;
    reply.context("`codex app-server` gave no list of hooks")
}

fn judge(listing: &Value, file: &str) -> Vec<Fault> {
    let list = |key: &str| listing[key].as_array().into_iter().flatten();
    let fault = |message: String, fix: &str| Fault::new(file, None, message, fix);
    let unreadable = list("warnings").filter_map(Value::as_str).filter(|text| text.contains("failed to parse"));
    let errors = list("errors").filter_map(|error| error["message"].as_str().or(error.as_str()));
    let mut faults: Vec<_> = unreadable
        .chain(errors)
        .map(|text| fault(format!("Codex says: {text}"), "fix the file that it names"))
        .collect();
    let ours: Vec<_> = list("hooks").filter(|hook| runs_gatewalk(hook)).collect();
    if ours.is_empty() && faults.is_empty() {
        faults.push(fault("Codex loads no hook of Gatewalk's: the folder is not trusted".into(), GRANT_TRUST));
    }
    let trusted = |hook: &Value| matches!(hook["trustStatus"].as_str(), Some("trusted" | "managed"));
    let untrusted = ours.iter().filter(|hook| !trusted(hook)).count();
    if untrusted > 0 {
        let message = format!("{untrusted} of Gatewalk's {} hooks are not trusted, so Codex skips them", ours.len());
        faults.push(fault(message, GRANT_TRUST));
    }
    let disabled = ours.iter().filter(|hook| hook["enabled"] == false).count();
    if disabled > 0 {
        let message = format!("{disabled} of Gatewalk's {} hooks are disabled in Codex", ours.len());
        faults.push(fault(message, "enable them with /hooks in Codex"));
    }
    faults
}
