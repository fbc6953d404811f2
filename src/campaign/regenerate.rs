//! Having a campaign's command write its reports anew, so that an old one can never pass for a result.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::process::Process;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, hash, ignore};

use super::goal::Report;
use crate::checks;

pub struct Regenerated<T> {
    /// The reports that the command wrote, by their position in the campaign's list.
    pub fresh: BTreeMap<usize, T>,
    /// Why the command never got as far as the code, if it did not.
    pub fault: Option<String>,
}

pub fn folder(project: &Project) -> PathBuf {
    project.path(STATE).join("campaign")
}

pub fn log(project: &Project) -> PathBuf {
    folder(project).join("command.log")
}

/// Reports are moved away first, because Gradle writes none that it takes to be up to date.
pub fn run<T>(
    project: &Project,
    reports: &[Report],
    command: &str,
    read: impl FnOnce(Vec<usize>) -> Result<BTreeMap<usize, T>>,
) -> Result<Regenerated<T>> {
    // A copy that a killed check left behind is put back below.
    let copy = |report: &Report| folder(project).join(format!("{}.report", hash::short(&report.path)));
    for report in reports.iter().filter(|report| project.path(&report.path).is_file()) {
        fs_err::copy(project.path(&report.path), copy(report))?;
        fs_err::remove_file(project.path(&report.path))?;
    }
    // A scratch checkout has no folder for the reports yet.
    for report in reports {
        project.path(&report.path).parent().map(fs_err::create_dir_all).transpose()?;
    }
    // With no limit of its own the command stays in our group, so the check's time limit ends it too.
    let ending = Process::from(checks::shell(command, &project.root)).log_to(&log(project));
    let written: Vec<_> = (0..reports.len()).filter(|&at| project.path(&reports[at].path).is_file()).collect();
    let fresh = read(written.clone());

    let excludes = ignore::excludes_file(&project.checkout)?;
    for (at, report) in reports.iter().enumerate() {
        let (file, copy) = (project.path(&report.path), copy(report));
        // A report that git sees would count as the task's work, and be shipped.
        let is_seen =
            file.starts_with(&project.root) && !ignore::is_ignored(&project.checkout, &file, excludes.as_deref())?;
        let is_kept = written.binary_search(&at).is_ok() && (!is_seen || (report.is_baseline && fresh.is_ok()));
        if !is_kept {
            fs::absent_is_none(fs_err::remove_file(&file))?;
            if copy.exists() {
                file.parent().map(fs_err::create_dir_all).transpose()?;
                fs_err::copy(&copy, &file)?;
            }
        }
        fs::absent_is_none(fs_err::remove_file(copy))?;
    }
    Ok(Regenerated { fault: checks::environment_fault(&ending?, &log(project))?, fresh: fresh? })
}
