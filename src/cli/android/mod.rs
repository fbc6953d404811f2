//! `gatewalk android`

mod docs_mcp;
mod screen;
mod skills;

use anyhow::Result;
use gatewalk_sys::error::Exit;

use super::Cx;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Install and start the app, and record its screenshot and layout for this tree
    Screen(screen::Args),
    /// List, add and remove Google's skills, through its Android CLI
    #[command(subcommand)]
    Skills(skills::Command),
    /// Connect this project's hosts to Google's Developer Knowledge MCP server
    DocsMcp(docs_mcp::Args),
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::Screen(args) => screen::run(cx, args),
        Command::Skills(command) => skills::run(cx, command),
        Command::DocsMcp(args) => docs_mcp::run(cx, &args),
    }
}
