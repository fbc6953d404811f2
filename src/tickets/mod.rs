//! The project's tracker, and its tickets as an agent or a person reads them.

mod text;

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_forge::Caller;
use gatewalk_forge::tracker::{self, NewTicket, Settings, Ticket, Tracker, Written};
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::{CONFIG, Project, STATE};
use gatewalk_sys::{fs, hash};
pub use text::{checklist, list, markdown};

use crate::config::Config;

const MAX_ATTACHMENTS: usize = 20;
const SEARCH_LAG: std::time::Duration = std::time::Duration::from_secs(90);
const MAX_NAME_CHARS: usize = 100;

pub fn not_configured() -> Problem {
    Problem::new("no tracker is configured")
        .hint(format!("add [tracker] to {CONFIG}, with `kind` as one of yandex, jira, github and gitlab"))
}

/// `tell` hears of each wait for a rate limit.
pub fn open(
    project: &Project,
    config: &Config,
    settings: &Settings,
    caller: Caller,
    tell: impl Fn(&str) + 'static,
) -> Result<Tracker> {
    let remote = Git::at(&project.root).args(["remote", "get-url", "--", &config.ship.remote]).answer()?;
    Tracker::new(settings, config.ship.repository.as_deref().or(remote.as_deref()), caller, tell)
}

/// A tracker's search can lag behind, so each attempt is noted here too: empty while its end is unknown, and then its key.
pub fn create_once(project: &Project, tracker: &Tracker, ticket: &NewTicket) -> Result<(String, Written)> {
    let note = project.path(&format!("{STATE}/tickets/created/{}", hash::short(ticket.title)));
    let is_fresh =
        note.metadata().and_then(|it| it.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|age| age < SEARCH_LAG));
    match fs::read_text(&note)?.filter(|_| is_fresh) {
        Some(key) if !key.is_empty() => return Ok((key, Written::Before)),
        Some(_) if tracker.created(ticket)?.is_none() => {
            let problem = Problem::new(
                "an attempt to make this ticket has just ended with no answer, and the search does not show it yet",
            );
            return Err(problem.hint(format!("run the command again in {} s", SEARCH_LAG.as_secs())).into());
        }
        _ => fs::write_atomic(&note, "")?,
    }
    let created = tracker.create(ticket);
    match &created {
        Ok((key, _)) => fs::write_atomic(&note, key)?,
        Err(error) if tracker::is_unsure(error) => {}
        Err(_) => fs_err::remove_file(&note)?,
    }
    created
}

/// Saves the newest attachments in the project's state, and returns why any was not saved.
pub fn save_attachments(project: &Project, tracker: &Tracker, key: &str, ticket: &mut Ticket) -> Vec<String> {
    let (mut warnings, mut taken) = (Vec::new(), BTreeSet::new());
    let left_out = ticket.attachments.len().saturating_sub(MAX_ATTACHMENTS);
    warnings.extend((left_out > 0).then(|| format!("only the last {MAX_ATTACHMENTS} attachments were saved")));
    for (at, attachment) in ticket.attachments.iter_mut().enumerate().skip(left_out) {
        let name = file_name(&attachment.name);
        // A host takes a file such as AGENTS.md for orders, so none keeps such a name.
        let is_free = taken.insert(name.to_lowercase()) && !name.to_lowercase().ends_with(".md");
        let file =
            format!("{STATE}/tickets/{key}/{}{name}", if is_free { String::new() } else { format!("{}-", at + 1) });
        match tracker.download(attachment).and_then(|bytes| fs::write_atomic(&project.path(&file), bytes)) {
            Ok(()) => attachment.file = Some(file),
            Err(error) => warnings.push(format!("{name} was not saved: {error:#}")),
        }
    }
    warnings
}

/// The name is someone else's text, and must not lead out of its folder or hide the file.
fn file_name(given: &str) -> String {
    let safe = given.chars().map(|c| if c.is_alphanumeric() || ".-".contains(c) { c } else { '_' });
    let end: String = safe.skip(given.chars().count().saturating_sub(MAX_NAME_CHARS)).collect();
    Some(end.trim_matches(['.', '-'])).filter(|name| !name.is_empty()).unwrap_or("file").into()
}
