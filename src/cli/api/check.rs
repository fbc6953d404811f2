//! `api check`: the import half of the `api` gate, for people and CI.

use anyhow::Result;
use gatewalk_jvm::api::check;
use gatewalk_jvm::api::classpath::ApiCache;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::git::Checkout;
use gatewalk_sys::project::Project;
use gatewalk_sys::text::count;

use super::{Cx, site, warn};
use crate::rules::changes;

#[derive(clap::Args)]
pub struct Args {
    /// Also check the commits made since this branch left REF [default: uncommitted work only]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Check every import of every Kotlin and Java file
    #[arg(long, conflicts_with = "base")]
    all: bool,
}

/// The project, which need not have been through `init`.
pub fn project(cx: &Cx) -> Result<(Project, ApiCache)> {
    let checkout = Checkout::around(&cx.dir).ok_or_else(|| {
        Problem::new(format!("{} is not in a git repository", cx.dir.display())).hint("run this in the project")
    })?;
    let (site, installed) = (site(cx)?, Project::around(&cx.dir));
    let project =
        installed.unwrap_or_else(|| Project { root: site.root.clone(), installed_root: site.root.clone(), checkout });
    Ok((project, site))
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let (project, site) = project(cx)?;
    let report = match args.all {
        true => check::everything(&project, &site)?,
        false => check::patch(&project, &site, &changes::since(&project, args.base.as_deref())?)?,
    };
    warn(cx, &report.warnings);
    let (refused, confirmed) = (report.faults.len(), report.confirmed);
    let mut text: String = report.faults.iter().map(|fault| format!("{fault}\n")).collect();
    text += &match report.imports {
        0 if args.all => "No Kotlin or Java file has an import.".into(),
        0 if args.base.is_some() => "No Kotlin or Java import was added.".into(),
        0 => "No Kotlin or Java import is uncommitted. To check commits, add --base REF or --all.".into(),
        all => format!(
            "{}: {confirmed} found in a library, {refused} refused, {} left to the compiler.",
            count(all, "import"),
            all - confirmed - refused
        ),
    };
    cx.ui.result(&report, text)?;
    Ok(if refused > 0 { Exit::Refused } else { Exit::Done })
}
