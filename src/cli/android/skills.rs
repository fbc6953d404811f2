//! `gatewalk android skills`

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use serde_json::json;

use crate::android::skills::{self, Verb};
use crate::cli::Cx;
use crate::hosts::Host;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show Google's catalog
    List,
    /// Install skills for every project on this machine
    Add(Change),
    /// Remove skills from this machine
    Remove(Change),
}

#[derive(clap::Args)]
pub struct Change {
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// The hosts to change [default: those on this machine]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    host: Vec<Host>,
    /// Show the Android CLI's commands, and run none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::List => skills::list(&cx.dir).and_then(|text| cx.ui.result(&json!({"catalog": text}), &text))?,
        Command::Add(args) => change(cx, Verb::Add, args)?,
        Command::Remove(args) => change(cx, Verb::Remove, args)?,
    }
    Ok(Exit::Done)
}

fn change(cx: &Cx, verb: Verb, Change { names, host: mut hosts, dry_run }: Change) -> Result<()> {
    if hosts.is_empty() {
        hosts.extend(Host::ALL.into_iter().filter(|host| host.detected()));
    }
    if hosts.is_empty() {
        return Err(Problem::new("found no host on this machine").hint("name one with --host").into());
    }
    let line = |name: &String| Ok(format!("android {}", skills::arguments(verb, name, &hosts)?.join(" ")));
    let commands = names.iter().map(line).collect::<Result<Vec<_>>>()?;
    for (name, command) in names.iter().zip(&commands).filter(|_| !dry_run) {
        cx.ui.progress(command);
        skills::change(verb, name, &hosts, &cx.dir)?;
    }
    let titles = hosts.iter().map(|host| host.title()).collect::<Vec<_>>().join(" and ");
    let text = match verb {
        _ if dry_run => format!("Would run:\n{}", commands.join("\n")),
        Verb::Add => format!("Installed for {titles}, from the next conversation on: {}", names.join(", ")),
        Verb::Remove => format!("Not installed for {titles} any more: {}", names.join(", ")),
    };
    cx.ui.result(&json!({"skills": names, "hosts": hosts, "commands": commands, "dry_run": dry_run}), text)
}
