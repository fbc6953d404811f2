//! The commands that install, check and remove Gatewalk.

mod doctor;
mod init;
mod report;
mod setup;
mod trial;
mod uninstall;
mod update;

use anyhow::Result;
use clap::CommandFactory;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::home::Home;
pub(super) use report::{Report, paragraphs};

use super::{Cli, Cx};
use crate::install::{InstallTarget, WriteMode, machine};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Prepare this machine, and report the hosts and tools on it
    Setup(setup::Args),
    /// Install the workflow into this repository
    Init(init::Args),
    /// Check that the install works, by trying the hooks
    Doctor(doctor::Args),
    /// Restore missing files and hooks, and fix damaged state
    Repair(DryRun),
    /// Bring the hooks' binary and the skills up to this version and the config
    Update(update::Args),
    /// Take Gatewalk out of this repository, or off this machine
    Uninstall(uninstall::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args, Clone, Copy)]
pub struct DryRun {
    /// Show what would change, as a diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl DryRun {
    fn mode(self) -> WriteMode {
        if self.dry_run { WriteMode::DryRun } else { WriteMode::Apply }
    }
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::Setup(args) => setup::run(cx, &args),
        Command::Init(args) => init::run(cx, args),
        Command::Doctor(args) => doctor::run(cx, &args),
        Command::Repair(dry_run) => update::repair(cx, dry_run),
        Command::Update(args) => update::update(cx, &args),
        Command::Uninstall(args) => uninstall::run(cx, &args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gatewalk", &mut script);
            cx.ui.print(String::from_utf8(script)?).map(|()| Exit::Done)
        }
    }
}

fn installed_target(cx: &Cx) -> Result<InstallTarget> {
    let absent = || Problem::new(format!("Gatewalk is not installed in {}", cx.dir.display()));
    Ok(InstallTarget::around(&cx.dir)?.ok_or_else(|| absent().hint("run `gatewalk init` in the repository"))?)
}

/// The install around the current folder, and with `all` every other that this machine knows and still has.
fn chosen_targets(cx: &Cx, home: &Home, all: bool) -> Result<Vec<InstallTarget>> {
    let mut targets = Vec::from_iter(InstallTarget::around(&cx.dir)?);
    for root in if all { machine::projects(home)? } else { Default::default() } {
        let target = InstallTarget::around(&root)?
            .filter(|target| target.root() == root && root.is_dir() && !targets.contains(target));
        targets.extend(target);
    }
    Ok(targets)
}
