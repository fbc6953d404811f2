//! Telling the logs that were begun on this machine from those that came with a clone or a branch.
//!
//! A log's first line has the time to the nanosecond, so its hash names the log. The state lists the names of its own
//! logs, each hashed with the identity of git's folder, which is another in every clone.

use std::io::{BufRead, BufReader, Write};

use anyhow::Result;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::{Project, SAVED, STATE};
use gatewalk_sys::{fs, hash};

use super::journal;

const OWN_LOGS: &str = "own-logs";

fn entry_for(project: &Project, name: &str) -> Result<String> {
    let folder = fs_err::metadata(&project.checkout.git_dir)?;
    #[cfg(unix)]
    let node = std::os::unix::fs::MetadataExt::ino(&folder);
    #[cfg(not(unix))]
    let node = 0;
    let born = folder.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Ok(hash::short(format!("{name} {node} {}", born.unwrap_or_default().as_nanos())))
}

/// The name of the log at this path from the project's root, if it has begun.
fn name_of(project: &Project, log: &str) -> Result<Option<String>> {
    let Some(file) = fs::absent_is_none(fs_err::File::open(project.path(log)))? else { return Ok(None) };
    let mut first = Vec::new();
    BufReader::with_capacity(512, file).read_until(b'\n', &mut first)?;
    Ok(first.ends_with(b"\n").then(|| hash::short(first.trim_ascii())))
}

/// Whether the log at this path came through git. One that did not is noted, so that it stays ours if it is committed.
pub(super) fn is_foreign(project: &Project, log: &str) -> Result<bool> {
    name_of(project, log)?.map_or(Ok(false), |name| is_foreign_name(project, log, &name))
}

fn is_foreign_name(project: &Project, log: &str, name: &str) -> Result<bool> {
    let (list, entry) = (project.path(STATE).join(OWN_LOGS), entry_for(project, name)?);
    if std::fs::read_to_string(&list).is_ok_and(|own| own.contains(&entry)) {
        return Ok(false);
    }
    let tracked = Git::at(&project.root).args(["cat-file", "blob", &format!(":./{log}")]).output()?.stdout;
    if journal::lines(&tracked).next().is_some_and(|first| hash::short(first.trim_ascii()) == name) {
        return Ok(true);
    }
    // Where the state cannot be written, git is asked again the next time.
    let _ = fs::lock_file(&list).map(|mut own| own.write_all(format!("{entry}\n").as_bytes()));
    Ok(false)
}

/// Moves a state that came through git out of the way. Returns the name of the working tree's log, if that has begun.
pub(super) fn set_foreign_state_aside(project: &Project) -> Result<Option<String>> {
    let log = format!("{STATE}/{}", journal::FILE);
    let Some(name) = name_of(project, &log)? else { return Ok(None) };
    if !is_foreign_name(project, &log, &name)? {
        return Ok(Some(name));
    }
    let places = (1..).map(|number| project.path(&format!("{SAVED}/state-from-git-{number}")));
    fs_err::create_dir_all(project.path(SAVED))?;
    let moved =
        places.into_iter().find(|place| !place.exists()).map(|place| fs_err::rename(project.path(STATE), place));
    // Another process may have been faster.
    Ok(moved.map(fs::absent_is_none).transpose().map(|_| None)?)
}
