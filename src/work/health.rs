//! Finding and fixing damaged state, for `doctor` and `repair`.

use anyhow::Result;
use gatewalk_sys::error::Fault;
use gatewalk_sys::fs;
use gatewalk_sys::project::{Project, STATE};
use serde::de::DeserializeOwned;

use super::change::ChangeEvent;
use super::journal::{self, Entry, Unreadable};
use super::store;
use super::summary::Summary;
use super::worktree::WorktreeEvent;

const FIX: &str = "run `gatewalk repair`, which keeps a copy of the damaged log";

struct Log {
    file: String,
    bytes: Vec<u8>,
    /// The numbers of the lines that cannot be read.
    unreadable: Vec<(usize, Unreadable)>,
}

fn inspect<E: DeserializeOwned>(project: &Project, file: String) -> Result<Log> {
    let bytes = fs::absent_is_none(fs_err::read(project.path(&file)))?.unwrap_or_default();
    let lines = (1..).zip(journal::lines(&bytes)).filter(|(_, line)| !line.trim_ascii().is_empty());
    let unreadable = lines.filter_map(|(number, line)| Some((number, journal::parse::<E>(line).err()?))).collect();
    Ok(Log { file, bytes, unreadable })
}

fn logs(project: &Project, except: Option<&str>) -> Result<Vec<Log>> {
    let mut names = store::change_names(project)?;
    names.retain(|name| Some(name.as_str()) != except);
    let changes = names.iter().map(|name| inspect::<ChangeEvent>(project, format!("{STATE}/{name}/{}", journal::FILE)));
    [inspect::<WorktreeEvent>(project, format!("{STATE}/{}", journal::FILE))].into_iter().chain(changes).collect()
}

/// The name of the active change, if its log cannot be read.
fn lost_change(project: &Project) -> Result<Option<String>> {
    let active = Summary::catch_up(project)?.0.worktree.active;
    Ok(active.filter(|name| store::read_change(project, name).is_err()))
}

pub fn examine(project: &Project) -> Vec<Fault> {
    let faults = damaged_logs(project, None);
    if !faults.is_empty() {
        return faults;
    }
    let lost = |name| Fault::new(&format!("{STATE}/{name}"), None, "the active change has lost its log", FIX);
    lost_change(project).map_or_else(unreadable, |name| Vec::from_iter(name.map(lost)))
}

/// `except` is a change whose log is known to be sound.
pub fn damaged_logs(project: &Project, except: Option<&str>) -> Vec<Fault> {
    let first_fault = |log: Log| {
        let (line, why) = log.unreadable.first()?;
        Some(match why {
            Unreadable::Newer(v) => {
                Fault::new(&log.file, *line, format!("written in the newer format {v}"), "upgrade Gatewalk")
            }
            Unreadable::Damaged => Fault::new(&log.file, *line, "this line is damaged", FIX),
        })
    };
    logs(project, except).map_or_else(unreadable, |logs| logs.into_iter().filter_map(first_fault).collect())
}

fn unreadable(error: anyhow::Error) -> Vec<Fault> {
    vec![Fault::new(STATE, None, format!("{error:#}"), "make the folder readable")]
}

/// Takes damaged lines out, and says what it did. A log in a newer format is left alone.
pub fn fix(project: &Project) -> Result<Vec<String>> {
    if examine(project).is_empty() {
        return Ok(Vec::new());
    }
    let _lock = store::lock(project)?;
    let state = project.path(STATE);
    let mut done = Vec::new();
    for Log { file, bytes, unreadable } in logs(project, None)? {
        if let Some((_, Unreadable::Newer(found))) =
            unreadable.iter().find(|(_, why)| matches!(why, Unreadable::Newer(_)))
        {
            return Err(gatewalk_sys::error::Problem::newer_format(file, *found, journal::FORMAT).into());
        }
        if unreadable.is_empty() {
            continue;
        }
        let copy = format!("{file}.damaged-{}", gatewalk_sys::hash::short(&bytes));
        fs::write_atomic(&project.path(&copy), &bytes)?;
        let is_sound = |number: &usize| unreadable.binary_search_by_key(number, |(line, _)| *line).is_err();
        let sound: Vec<_> =
            (1..).zip(journal::lines(&bytes)).filter(|(number, _)| is_sound(number)).map(|(_, line)| line).collect();
        Summary::discard(&state)?;
        fs::write_atomic(&project.path(&file), sound.concat())?;
        done.push(format!(
            "took {} out of {file}; the old log is {copy}",
            gatewalk_sys::text::count(unreadable.len(), "damaged line")
        ));
    }
    if let Some(name) = lost_change(project)? {
        journal::append(
            &state.join(journal::FILE),
            &Entry::now(WorktreeEvent::Deactivated { branch: None, approved: true, shelved: false, files: Vec::new() }),
        )?;
        done.push(format!("closed {name}, whose log is lost; its spec, plan and edits are as they were"));
    }
    Ok(done)
}
