//! `gatewalk skills`.

mod check;
mod list;
mod pack;
mod pin;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::text::count;

use super::Cx;
use crate::config::Platform;
use crate::skills::Setting;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show each skill and agent with its origin and size
    List(list::Args),
    /// Install other people's skills from a git repository, a folder or a plugin marketplace, and pin them
    Add(pin::AddArgs),
    /// Move added skills to what their sources hold now
    Update(pin::UpdateArgs),
    /// Take added skills out
    Remove(pin::RemoveArgs),
    /// Validate skills and overlays against the Agent Skills specification and the hosts' limits
    Check(check::Args),
    /// Write the rendered skills as a plugin or as plain Agent Skills folders
    Pack(pack::Args),
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::List(args) => list::run(cx, args),
        Command::Add(args) => pin::add(cx, args),
        Command::Update(args) => pin::update(cx, args),
        Command::Remove(args) => pin::remove(cx, args),
        Command::Check(args) => check::run(cx, args),
        Command::Pack(args) => pack::run(cx, args),
    }
}

fn setting(cx: &Cx, platform: Option<Platform>) -> Result<Setting> {
    let mut setting = Setting::around(&cx.dir)?;
    setting.config.platform = platform.unwrap_or(setting.config.platform);
    Ok(setting)
}
