//! Parking, resuming and closing changes. None of it touches the edits or the documents.

use anyhow::Result;
use gatewalk_sys::error::{Problem, nearest};

use super::{Workspace, evaluate, lane, leftovers, probes};
use crate::plans::Documents;
use crate::work::change::{Blocked, Change, ChangeEvent, Step};
use crate::work::report::Report;
use crate::work::worktree::WorktreeEvent;
use crate::work::{status, store};

pub fn park(work: &mut Workspace) -> Result<String> {
    let name = work.change()?.name.clone();
    leftovers::of_lane(work)?;
    lane::close(work)?;
    leftovers::of_change(work)?;
    work.store.deactivate(ChangeEvent::Parked { tree: work.now.tree.clone() }, None)?;
    Ok(format!(
        "Parked {name}; its edits and documents stay where they are. `gatewalk switch {name}` resumes it, \
         and until then `gatewalk quick WHY` is open for the files outside its plan."
    ))
}

/// `by_agent` is whether the call comes from within a turn.
pub fn resume(work: &mut Workspace, wanted: &str, by_agent: bool) -> Result<String> {
    let change = find(work, wanted)?;
    let mut said = String::new();
    if work.store.worktree.active.as_ref() != Some(&change.name) {
        if work.store.open_change().is_some() {
            said = park(work)? + "\n";
        }
        if work
            .store
            .worktree
            .lane
            .as_ref()
            .is_some_and(|lane| work.measure(&lane.base).is_ok_and(|done| !done.paths.is_empty()))
        {
            return Err(Problem::new("a quick fix is still open").hint("finish it with `gatewalk next`").into());
        }
        lane::close(work)?;
        work.resume(change)?;
    }
    let change = work.change()?;
    said += &format!("{} is the active change.\n", change.name);
    let unanswered = Some(Blocked::ByReviews { prompts: work.store.worktree.prompts });
    if by_agent && change.steps.iter().any(|step| step.blocked == unanswered) {
        said += "Its task stays blocked until the person has answered.\n";
    } else if change.steps.iter().any(Step::is_blocked) {
        work.store.log_change(ChangeEvent::Retried)?;
    }
    Ok(format!("{said}Next: {}", work.store.summary().next_step()))
}

pub fn drop(work: &mut Workspace, wanted: Option<&str>) -> Result<String> {
    if wanted.is_none() && work.store.open_change().is_none() && work.store.worktree.lane.is_some() {
        // The lane's edits become loose ones again, so that dropping it passes no gate.
        let has_edits = leftovers::of_lane(work)?;
        work.store.log(WorktreeEvent::LaneDropped)?;
        let said =
            if has_edits { "Closed the quick lane; its edits stay, unverified." } else { "Closed the quick lane." };
        return Ok(said.into());
    }
    let change = match wanted {
        Some(wanted) => find(work, wanted)?,
        None => work.change()?.clone(),
    };
    let (name, mut taken_out) = (change.name.clone(), String::new());
    match work.store.worktree.active.as_ref() == Some(&name) {
        true => {
            taken_out.extend(probes::take_out(work)?.map(|said| said + "\n"));
            if change.approved.is_some() {
                leftovers::of_change(work)?;
            }
            work.store.deactivate(ChangeEvent::Dropped, None)?
        }
        false => {
            work.store.log_aside(change, [ChangeEvent::Dropped])?;
            work.store.log(WorktreeEvent::Unparked { change: name.clone() })?;
        }
    }
    Ok(format!("{taken_out}Dropped {name}; its edits, spec and plan stay where they are."))
}

/// The change with this name; by default the active one, or else the latest.
pub fn named(work: &Workspace, wanted: Option<&str>) -> Result<Change> {
    let names = store::change_names(&work.project)?;
    Ok(match (wanted, &work.store.change, work.store.worktree.latest.as_ref().or(names.last())) {
        (Some(wanted), ..) => choose(work, &names, wanted, "")?,
        (None, Some(active), _) => active.clone(),
        (None, None, Some(latest)) => store::read_change(&work.project, latest)?,
        (None, None, None) => work.change()?.clone(),
    })
}

pub fn report(work: &Workspace, wanted: Option<&str>) -> Result<Report> {
    let change = named(work, wanted)?;
    let phase = change.phase(&Documents::read(&work.project, &change.name, change.form)?.digest());
    let report = Report::of(&change, phase, &work.now.tree, evaluate::gap(work, &change, phase)?);
    Ok(report.beside(leftovers::named(work, Some(&change.name))?))
}

/// The open change with this name, with or without its date.
fn find(work: &Workspace, wanted: &str) -> Result<Change> {
    let mut names = status::parked(&work.project, &work.store)?;
    names.extend(work.store.open_change().map(|change| change.name.clone()));
    choose(work, &names, wanted, "open ")
}

fn choose(work: &Workspace, names: &[String], wanted: &str, sort: &str) -> Result<Change> {
    let wanted = wanted.trim().to_lowercase().replace(char::is_whitespace, "-");
    let undated = |name: &'_ str| name.get("2026-03-02-".len()..).unwrap_or_default().to_owned();
    let exact = names.iter().find(|name| **name == wanted);
    let found: Vec<_> =
        exact.map_or_else(|| names.iter().filter(|name| undated(name) == wanted).collect(), |name| vec![name]);
    let hint = match (&found[..], nearest(&wanted, names.iter().map(String::as_str))) {
        ([name], _) => return store::read_change(&work.project, name),
        ([], Some(name)) => format!("did you mean {name}?"),
        _ if names.is_empty() => "start one with `gatewalk new TITLE`".into(),
        _ => format!("name one of {}", names.join(", ")),
    };
    let how_many = if found.is_empty() { "no" } else { "more than one" };
    Err(Problem::new(format!("{how_many} {sort}change is named `{wanted}`")).hint(hint).into())
}
