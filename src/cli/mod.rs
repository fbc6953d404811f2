//! The command line: the only code that prints or prompts.

mod android;
mod api;
mod crash;
mod diagnostics;
mod guard;
mod help;
mod install;
mod memory;
mod models;
#[cfg(test)]
mod reference;
mod rules;
mod ship;
mod skills;
mod stats;
mod tasks;
mod ticket;
mod ui;
mod views;
mod work;

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{FromArgMatches, Parser};
use gatewalk_sys::error::{ErrorKind, Exit, Problem};
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;
use serde_json::json;
use ui::Ui;

use crate::config::Config;
use crate::hosts::Host;

/// Holds Claude Code, Codex and Copilot CLI to brainstorm, plan, implement, review and verify
#[derive(Parser)]
#[command(name = "gatewalk", version)]
struct Cli {
    /// Run as if started in DIR
    #[arg(id = "working_dir", short = 'C', value_name = "DIR", global = true, help_heading = "Global options")]
    dir: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Answer every question with yes
    #[arg(long, short, global = true, help_heading = "Global options")]
    yes: bool,
    /// Show on stderr which processes run, and why each gate answers as it does
    #[arg(long, global = true, help_heading = "Global options")]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Install(install::Command),
    #[command(flatten)]
    Work(work::Command),
    /// Commit finished tasks to branches of a size that can be reviewed (person only)
    Ship(ship::Args),
    /// Use, inspect and check a team's rules pack
    #[command(subcommand)]
    Rules(rules::Command),
    /// List, validate and package skills
    #[command(subcommand)]
    Skills(skills::Command),
    /// Show a library's declaration in the version that the project uses
    Api(api::Args),
    /// Capture the app's screen, and connect Google's skills and docs
    #[command(subcommand)]
    Android(android::Command),
    /// Render a layout, and measure and check it or a device's screen
    #[command(subcommand)]
    Ui(views::Command),
    /// Turn lint reports, failing tests, a pattern or review comments into a plan
    Tasks(tasks::Args),
    /// Read and write tickets in Yandex Tracker, Jira, GitHub or GitLab
    #[command(subcommand)]
    Ticket(ticket::Command),
    /// Retrace a crash or an ANR, and place it in the source
    Crash(crash::Args),
    /// Write Kotlin models for some operations of an OpenAPI description
    Models(models::Args),
    /// Search and edit what the project remembers
    #[command(subcommand)]
    Memory(memory::Command),
    /// Show how skills, gates, checks and reviews were used
    Stats(stats::Args),
    /// Serve status, rules, APIs and memory as MCP tools, on stdin and stdout
    Mcp,
}

/// What every command is given.
struct Cx {
    ui: Ui,
    /// The folder that the command runs in, with symlinks resolved.
    dir: PathBuf,
}

fn input_name(file: &Path) -> String {
    if file == "-" { "the input".into() } else { file.display().to_string() }
}

impl Cx {
    fn project(&self) -> Result<Project> {
        Project::require(&self.dir)
    }

    /// The bytes of a file that the command names, or of stdin for `-`.
    fn read(&self, file: &Path, limit: u64) -> Result<Vec<u8>> {
        if file == "-" && std::io::stdin().is_terminal() {
            self.ui.progress("Type or paste the text, and end it with Ctrl-D.");
        }
        let source: Box<dyn Read> =
            if file == "-" { Box::new(std::io::stdin()) } else { Box::new(fs_err::File::open(self.dir.join(file))?) };
        let mut bytes = Vec::new();
        if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(Problem::new(format!("{} is larger than {} MiB", input_name(file), limit >> 20))
                .hint("give only the part that matters")
                .into());
        }
        Ok(bytes)
    }

    fn read_stdin(&self) -> Result<String> {
        Ok(fs::decode(&self.read(Path::new("-"), fs::MAX_TEXT_BYTES)?))
    }

    fn spell(&self, text: &str) -> String {
        spell(&self.dir, text)
    }
}

/// `text` with the person's commands as they are typed in this shell's host, or in the project's only one.
fn spell(dir: &Path, text: &str) -> String {
    let only_host = || <[Host; 1]>::try_from(Config::of(&Project::around(dir)?).ok()?.hosts).ok().map(|[host]| host);
    Host::of_this_shell().map(|(host, _)| host).or_else(only_host).map_or(text.into(), |host| host.spell(text))
}

/// Runs the `gatewalk` command with this process's arguments.
pub fn main() -> ExitCode {
    // A hook runs on every tool call, and building the parser would take longer than its own work.
    if let [command, host] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && command == "hook"
        && let Some(host) = host.to_str().and_then(|host| host.parse().ok())
    {
        return ExitCode::from(work::host::hook(host) as u8);
    }
    // Copilot CLI runs a hook of Claude Code's without its `args`, and takes a usage error for a refusal.
    if std::env::args_os().len() == 1 && Host::has_started_a_hook() && work::host::skip_payload() {
        return ExitCode::SUCCESS;
    }
    let cli = Cli::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    match cli.command {
        // These two log to a file.
        Command::Work(work::Command::Hook { .. } | work::Command::Job { .. }) => {}
        _ if cli.verbose || diagnostics::is_asked_for() => diagnostics::to_stderr(),
        _ => {}
    }
    let dir = cli.dir.clone().unwrap_or_else(|| ".".into());
    let ui = Ui { json: cli.json, yes: cli.yes };
    ExitCode::from(catching_panics(|| run(cli, &dir, ui)).unwrap_or_else(|error| report(ui, &dir, &error)) as u8)
}

/// A panic is an internal fault. Rust has by then printed its message and its place.
fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    caught.unwrap_or_else(|_| Err(Problem::internal("the command stopped on a panic").into()))
}

fn run(cli: Cli, dir: &Path, ui: Ui) -> Result<Exit> {
    let dir =
        dunce::canonicalize(dir).map_err(|error| Problem::usage(format!("cannot enter {}: {error}", dir.display())))?;
    guard::admit()?;
    let cx = Cx { ui, dir };
    match cli.command {
        Command::Install(command) => install::run(&cx, command),
        Command::Work(command) => work::run(&cx, command),
        Command::Ship(args) => ship::run(&cx, args),
        Command::Rules(command) => rules::run(&cx, command),
        Command::Api(args) => api::run(&cx, args),
        Command::Android(command) => android::run(&cx, command),
        Command::Ui(command) => views::run(&cx, command),
        Command::Tasks(args) => tasks::run(&cx, args),
        Command::Memory(command) => memory::run(&cx, command),
        Command::Ticket(command) => ticket::run(&cx, command),
        Command::Crash(args) => crash::run(&cx, &args),
        Command::Models(args) => models::run(&cx, &args),
        Command::Stats(args) => stats::run(&cx, &args),
        Command::Mcp => crate::mcp::serve(cx.dir).map(|()| Exit::Done),
        Command::Skills(command) => skills::run(&cx, command),
    }
}

fn report(ui: Ui, dir: &Path, error: &anyhow::Error) -> Exit {
    let hint = Problem::hint_of(error).map(|hint| spell(dir, hint));
    let kind = ErrorKind::of(error);
    ui.progress(format_args!("{}error: {error:#}", if kind == ErrorKind::Internal { "internal " } else { "" }));
    if let Some(hint) = &hint {
        ui.progress(format_args!("hint: {hint}"));
    }
    if ui.json {
        // The message is already on stderr, should stdout fail as well.
        let _ = ui.print(json!({"error": format!("{error:#}"), "hint": hint, "kind": kind}));
    }
    exit_of(error)
}

fn exit_of(error: &anyhow::Error) -> Exit {
    error.downcast_ref::<Problem>().map_or(Exit::Refused, |problem| problem.exit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_of_ours_is_told_from_a_refusal_and_from_a_failure() {
        let errors = [
            (catching_panics::<()>(|| panic!("an invariant broke")).unwrap_err(), ErrorKind::Internal, 70),
            (Problem::new("no").into(), ErrorKind::Refused, 1),
            (std::io::Error::other("the disk is full").into(), ErrorKind::Failed, 1),
        ];
        for (error, kind, code) in errors {
            assert_eq!((ErrorKind::of(&error), exit_of(&error) as u8), (kind, code));
        }
    }
}
