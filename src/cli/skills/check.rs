use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::fs;

use super::count;
use crate::cli::Cx;
use crate::hosts::skills::SKILL_FILE;
use crate::skills::{Setting, inspect};

#[derive(clap::Args)]
pub struct Args {
    /// A skill, a folder of skills or overlays, or a pack [default: this project's]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let setting = Setting::around(&cx.dir)?;
    let findings = match args.folder {
        None => inspect::check_project(&setting)?,
        Some(mut dir) => {
            if dir.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE)) {
                dir.pop();
            }
            let typed = dir.to_string_lossy();
            let shown = Some(typed.trim_end_matches(['/', '\\'])).filter(|shown| !shown.is_empty()).unwrap_or(".");
            inspect::check_folder(&setting, &fs::normalize(&cx.dir.join(&dir)), shown)?
        }
    };
    let faults = findings.faults.iter().map(|fault| format!("error: {fault}\n"));
    let warnings = findings.warnings.iter().map(|warning| format!("warning: {warning}\n"));
    let text = format!(
        "{}Checked {} and {}: {}, {}.",
        faults.chain(warnings).collect::<String>(),
        count(findings.skills, "skill"),
        count(findings.overlays, "overlay"),
        count(findings.faults.len(), "error"),
        count(findings.warnings.len(), "warning"),
    );
    cx.ui.result(&findings, text)?;
    Ok(if findings.faults.is_empty() { Exit::Done } else { Exit::Refused })
}
