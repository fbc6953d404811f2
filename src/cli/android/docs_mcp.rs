//! `gatewalk android docs-mcp`

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::home::Home;
use serde_json::json;

use crate::cli::Cx;
use crate::cli::install::Report;
use crate::hosts::files::DOCS_SERVER;
use crate::install::{self, InstallTarget, Request, WriteMode};

#[derive(clap::Args)]
pub struct Args {
    /// Take the server out again
    #[arg(long)]
    remove: bool,
    /// Show what would change, as a diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(cx: &Cx, args: &Args) -> Result<Exit> {
    let (target, home) = (InstallTarget::of(&cx.project()?), Home::locate()?);
    let mode = if args.dry_run { WriteMode::DryRun } else { WriteMode::Apply };
    let request = Request { docs_mcp: Some(!args.remove), may_change_tracked: cx.ui.yes, ..Request::default() };
    let (_, outcome) = install::sync(&target, &home, &request, mode)?;
    let report = Report { outcome: &outcome, mode, base: target.root() };
    let (name, variable) = (DOCS_SERVER.name, DOCS_SERVER.key_variable);
    let is_whole = outcome.withheld.is_empty();
    let has_key = std::env::var_os(variable).is_some_and(|key| !key.is_empty());
    let done = match (is_whole, args.remove) {
        (false, _) => format!("The MCP server {name} is not yet as you asked in every host."),
        (true, true) => format!("Gatewalk's entries for the MCP server {name} are gone."),
        (true, false) => format!(
            "The MCP server {name} is registered for this project ({}). Restart the host, and approve the server if \
            it asks.\nThe host reads the key from ${variable}, {}",
            report.tally(),
            match has_key {
                true => "which is set.",
                false =>
                    "which is not set. Export it in your shell's profile; \
                    https://developers.google.com/knowledge/mcp says how to get one.",
            }
        ),
    };
    let value = json!({"server": name, "key_variable": variable, "key_is_set": has_key});
    cx.ui.result(&report.json(value), report.text(done))?;
    Ok(if is_whole || args.dry_run { Exit::Done } else { Exit::Refused })
}
