//! The workflow's commands.

mod agent;
mod demo;
mod explain;
pub mod host;
mod new;
mod next;
pub mod person;
mod run;
mod run_view;
mod shard;
mod status;

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use serde::Serialize;

use super::Cx;
use crate::config::Gate;
use crate::flow::{SnapshotCause, Workspace};
use crate::hosts::Host;
use crate::work::job::JobKind;
use crate::work::status::Status;
use crate::work::worktree::Grant;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open a change and write its spec's skeleton
    New(new::Args),
    /// Open the quick lane for a light job, with no spec and no approval
    Quick {
        #[arg(required = true, value_parser = words)]
        why: Vec<String>,
    },
    /// Check the work so far, and print the next step
    Next(next::Next),
    /// Run the checks that apply now, without moving on
    Verify(next::Verify),
    /// Add paths to the task's files, on the record
    Widen {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The reason, which the reviewer sees
        #[arg(long, value_parser = words)]
        why: String,
    },
    /// Undo the agent's edit of these paths, and save it as a patch
    Restore {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Add a note to progress.md, to be shown on resume
    Note {
        #[arg(required = true, allow_hyphen_values = true, num_args = 1, value_parser = words)]
        text: Vec<String>,
    },
    /// Hand over to the person with a question, checked or not
    Pause {
        #[arg(required = true, value_parser = words)]
        why: Vec<String>,
    },
    /// Park the active change, or resume the one named
    Switch { name: Option<String> },
    /// Close a change; its edits and documents stay
    Drop { name: Option<String> },

    /// Approve the pending plan (person only)
    Approve,
    /// Show and accept the commands that came with the config through git (person only)
    Trust,
    /// Lift a limit for the next turn (person only)
    Allow { what: Grant },
    /// Pass one gate for the rest of the change or quick fix (person only)
    Waive {
        gate: Gate,
        /// The reason, which the report shows
        #[arg(long, value_parser = words)]
        why: String,
    },
    /// Turn all gates off in this working tree (person only)
    Off,
    /// Turn the gates on again (person only)
    On,

    /// Work through a plan unattended; only a passing check closes a task (person only)
    Run(Box<run::Args>),

    /// Show the phase, the tasks and the next step
    Status,
    /// Print a change's evidence as Markdown for a pull request
    Report {
        /// The change; by default the active or the latest one
        name: Option<String>,
        /// Exit 1 unless the evidence holds for the current tree
        #[arg(long)]
        check: bool,
    },
    /// Say what the gates would answer to a shell command, and why
    Explain { command: String },

    /// Watch a scripted agent meet the main gates, in a throw-away repository
    Demo,

    /// Answer a host's hook; the payload comes on stdin
    Hook { host: Host },
    /// Print one line for Claude Code's status line; its payload comes on stdin
    Statusline,
    #[command(hide = true)]
    Job { slot: JobKind },
}

pub(super) fn words(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it needs a few words") } else { Ok(text.into()) }
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::New(args) => new::run(cx, args),
        Command::Quick { why } => agent::quick(cx, &why.join(" ")),
        Command::Next(args) => next::next(cx, &args),
        Command::Verify(args) => next::verify(cx, &args),
        Command::Widen { paths, why } => agent::widen(cx, &paths, &why),
        Command::Restore { paths } => agent::restore(cx, &paths),
        Command::Note { text } => agent::note(cx, &text.join(" ")),
        Command::Pause { why } => agent::pause(cx, &why.join(" ")),
        Command::Switch { name } => agent::switch(cx, name.as_deref()),
        Command::Drop { name } => agent::drop(cx, name.as_deref()),
        Command::Approve => person::approve(cx),
        Command::Trust => person::trust(cx),
        Command::Allow { what } => person::allow(cx, what),
        Command::Waive { gate, why } => person::waive(cx, gate, &why),
        Command::Off => person::switch_gates(cx, false),
        Command::On => person::switch_gates(cx, true),
        Command::Run(args) => run::run(cx, *args),
        Command::Status => status::status(cx),
        Command::Report { name, check } => status::report(cx, name.as_deref(), check),
        Command::Explain { command } => explain::run(cx, command),
        Command::Demo => demo::run(cx),
        Command::Hook { host } => Ok(host::hook(host)),
        Command::Statusline => host::statusline(cx),
        Command::Job { slot } => host::job(cx, slot),
    }
}

/// The conversation in whose shell the command runs.
fn session() -> Option<String> {
    Host::of_this_shell().map(|(_, session)| session)
}

pub(super) fn cause() -> SnapshotCause<'static> {
    if session().is_some() { SnapshotCause::Agent } else { SnapshotCause::Terminal }
}

/// Runs a command that changes the state, and prints what it says.
fn act(cx: &Cx, command: impl FnOnce(&mut Workspace) -> Result<String>) -> Result<Exit> {
    let message = Workspace::with(&cx.project()?, cause(), command)?;
    answer(cx, &message).map(|()| Exit::Done)
}

/// Under `--json`, the message comes with the keys of `status`.
fn answer(cx: &Cx, message: &str) -> Result<()> {
    #[derive(Serialize)]
    struct Answer<'a> {
        message: &'a str,
        #[serde(flatten)]
        status: Status,
    }
    let project = cx.project()?;
    let mut message = cx.spell(message);
    if cx.ui.json {
        let status = status::current_status(cx)?;
        return cx.ui.result(&Answer { message: &message, status }, "");
    }
    if cx.dir != project.root && message.contains(".gatewalk/") {
        message = format!("Paths are from {}.\n{message}", project.root.display());
    }
    cx.ui.print(message)
}
