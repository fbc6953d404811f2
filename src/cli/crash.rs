//! `gatewalk crash`

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;

use super::{Cx, input_name, ticket};
use crate::config::Config;
use crate::crash::Report;

#[derive(clap::Args)]
pub struct Args {
    /// Logcat, a JVM trace, or a report of Crashlytics, Sentry or Play Console; `-` reads stdin
    file: PathBuf,
    /// R8's mapping.txt for that build [default: the one in the build's outputs that fits]
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
}

pub fn run(cx: &Cx, args: &Args) -> Result<Exit> {
    let report = report(cx, &args.file, args.mapping.as_deref())?;
    cx.ui.result(&report, &report).map(|()| Exit::Done)
}

pub fn report(cx: &Cx, file: &Path, mapping: Option<&Path>) -> Result<Report> {
    let crash = gatewalk_crash::read(&fs::decode(&cx.read(file, gatewalk_crash::MAX_BYTES)?), &input_name(file))?;
    let mut report = Report::of(crash, &cx.dir, mapping.map(|path| cx.dir.join(path)).as_deref())?;
    if let Some(project) = Project::around(&cx.dir) {
        let config = Config::of(&project)?;
        report.recognise(&project, &config, config.tracker.is_some().then(|| ticket::tracker(cx)));
    }
    Ok(report)
}
