//! Google's own skills, which its CLI installs for the whole machine.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;

use super::tool::{self, Tool, ToolOutput};
use crate::hosts::Host;

/// The first call downloads the catalog.
const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Verb {
    Add,
    Remove,
}

/// The catalog as the CLI prints it, since its format is not documented.
pub fn list(dir: &Path) -> Result<String> {
    match call(&["skills", "list", "--long"].map(String::from), dir)? {
        said if said.succeeded => Ok(said.text),
        said => Err(Problem::new(format!("`android skills list` failed: {}", said.tail())).into()),
    }
}

/// The Android CLI's arguments for one skill.
pub fn arguments(verb: Verb, name: &str, hosts: &[Host]) -> Result<[String; 4]> {
    let is_name = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    if !is_name {
        let problem = Problem::usage(format!("`{name}` is not a skill's name"));
        return Err(problem.hint("`gatewalk android skills list` shows the names").into());
    }
    let agents: Vec<_> = hosts.iter().map(|host| host.android_cli_name()).collect();
    Ok(["skills".into(), verb.to_string(), format!("--agent={}", agents.join(",")), name.to_lowercase()])
}

/// Adds or removes a skill. The CLI may exit 0 when it fails, so the hosts' folders tell whether it worked.
pub fn change(verb: Verb, name: &str, hosts: &[Host], dir: &Path) -> Result<()> {
    let said = call(&arguments(verb, name, hosts)?, dir)?;
    let is_undone = |host: &&Host| host.has_user_skill(&name.to_lowercase()) != (verb == Verb::Add);
    let Some(host) = hosts.iter().find(is_undone) else { return Ok(()) };
    let problem = Problem::new(format!("the Android CLI did not {verb} {name} for {}: {}", host.title(), said.tail()));
    Err(problem.hint("check the name with `gatewalk android skills list`, and run `android update`").into())
}

fn call(arguments: &[String], dir: &Path) -> Result<ToolOutput> {
    let cli = Tool::android().ok_or_else(|| {
        Problem::new("Google's Android CLI is not on PATH").hint(format!("install it: {}", tool::get_android_cli()))
    })?;
    cli.run(cli.command(arguments, dir), TIMEOUT)
}
