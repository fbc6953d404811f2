use anyhow::Result;
use gatewalk_sys::error::Exit;
use serde_json::json;

use crate::cli::Cx;
use crate::config::Platform;
use crate::hosts::Host;
use crate::skills::inspect::{self, Listed};

#[derive(clap::Args)]
pub struct Args {
    /// Show the blocks that an overlay can extend or replace
    #[arg(long)]
    blocks: bool,
    /// Measure this host's text [default: the project's first host]
    #[arg(long, ignore_case = true)]
    host: Option<Host>,
    /// Use this platform's overlay [default: the project's]
    #[arg(long, ignore_case = true)]
    platform: Option<Platform>,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let setting = super::setting(cx, args.platform)?;
    let (host, platform) = (args.host.unwrap_or(setting.host()), setting.config.platform);
    let listed = inspect::list(&setting, host)?;
    let always_on: usize = listed.iter().map(|entry| entry.always_on_bytes).sum();
    let width = listed.iter().map(|entry| entry.name.chars().count()).max().unwrap_or_default();
    let text = match args.blocks {
        true => blocks(&listed, width),
        false => format!(
            "{}\nSizes are bytes, for {} ({platform}). Always on: {always_on}.",
            table(&listed, width),
            host.title()
        ),
    };
    cx.ui.result(&json!({"host": host, "platform": platform, "always_on_bytes": always_on, "skills": listed}), text)?;
    Ok(Exit::Done)
}

fn table(listed: &[Listed], width: usize) -> String {
    let rows = listed.iter().map(|Listed { name, kind, always_on_bytes, loaded_bytes, origins, .. }| {
        format!("{name:width$}  {kind:11}  {always_on_bytes:9}  {loaded_bytes:6}  {}\n", origins.join(" + "))
    });
    format!("{:width$}  KIND         ALWAYS ON  LOADED  ORIGIN\n{}", "NAME", rows.collect::<String>())
}

fn blocks(listed: &[Listed], width: usize) -> String {
    let with_blocks = listed.iter().filter(|entry| !entry.blocks.is_empty());
    with_blocks.map(|entry| format!("{:width$}  {}\n", entry.name, entry.blocks.join(", "))).collect()
}
