//! `gatewalk uninstall`

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::home::Home;
use gatewalk_sys::project::DIR;
use serde_json::json;

use super::DryRun;
use super::report::Report;
use crate::cli::Cx;
use crate::install::{self, Changes, InstallTarget, WriteMode, machine};

#[derive(clap::Args)]
pub struct Args {
    /// Remove Gatewalk from every project on this machine, then its own folder
    #[arg(long)]
    machine: bool,
    /// Also delete specs, plans, memory, overlays, state and an edited config, unless git tracks them
    #[arg(long)]
    purge: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(cx: &Cx, args: &Args) -> Result<Exit> {
    let (home, mode) = (Home::locate()?, args.dry_run.mode());
    let mut targets = super::chosen_targets(cx, &home, args.machine)?;
    // An earlier uninstall may have left documents, which a purge is still to find.
    if targets.is_empty() && cx.dir.join(DIR).is_dir() {
        targets.extend(InstallTarget::for_new(&cx.dir, &home).ok());
    }
    let roots: Vec<_> = targets.iter().map(|target| target.root().display().to_string()).collect();
    let mut places = roots.clone();
    places.extend(args.machine.then(|| home.dir().display().to_string()));

    let known = if args.machine { machine::projects(&home)? } else { Default::default() };
    let not_found: Vec<_> = known.iter().filter(|root| !root.is_dir()).map(|root| root.display().to_string()).collect();
    if !not_found.is_empty() {
        cx.ui.progress(format_args!(
            "warning: these projects were not found:\n  {}\nIf one has moved, run `gatewalk uninstall` in it. Without \
             Gatewalk on the machine, its hooks refuse every edit.",
            not_found.join("\n  ")
        ));
    }

    let remove = |mode| -> Result<Changes> {
        let mut outcome = Changes::default();
        for target in &targets {
            outcome.absorb(install::uninstall(target, &home, args.purge, mode)?);
        }
        if args.machine {
            outcome.absorb(machine::remove(&home, mode)?);
        }
        Ok(outcome)
    };
    // A fault in any project's files stops it before the first is touched.
    let mut outcome = remove(WriteMode::DryRun)?;
    if mode == WriteMode::Apply {
        let documents = if args.purge { ", with its specs, plans and memory," } else { "" };
        let question = format!("Remove Gatewalk{documents} from {}?", places.join(", "));
        if cx.ui.asks() && !outcome.changed_nothing() && !cx.ui.confirm(&question, !args.purge)? {
            return Err(Problem::new("nothing was removed").into());
        }
        outcome = remove(mode)?;
    }
    let report = Report { outcome: &outcome, mode, base: &cx.dir };
    let done = match outcome.changed_nothing() {
        true => "Gatewalk is not installed here: nothing to remove.".into(),
        false => format!("Removed Gatewalk from {} ({}).", places.join(", "), report.tally()),
    };
    cx.ui.result(
        &report.json(json!({"projects": roots, "machine": args.machine, "not_found": not_found})),
        report.text(done),
    )?;
    Ok(Exit::Done)
}
