//! A prompt: it begins a turn, and it is where the person grants things.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::hash;
use gatewalk_sys::project::Project;

use super::{Actor, start};
use crate::config::Config;
use crate::flow::{SnapshotCause, Workspace, lane, person, remember};
use crate::gates::examples::COMPOSE;
use crate::hosts::event::{Decision, Typed};
use crate::memory::recall;
use crate::skills;
use crate::work::summary::Summary;
use crate::work::worktree::{Grant, WorktreeEvent};

/// The turn goes on, and the person may have edited while the agent waited.
pub fn notified(project: &Project) -> Result<Decision> {
    Workspace::with(project, SnapshotCause::PersonCommand, |_| Ok(Decision::Silent))
}

pub fn submitted(
    actor: &Actor,
    project: &Project,
    state: &Summary,
    id: Option<String>,
    text: &str,
    command: Option<Typed>,
) -> Result<Decision> {
    let session = || actor.session.clone();
    // A provider is asked before the state is locked, so that no other hook waits for it.
    let notes = match command {
        None | Some(Typed::Quick { .. }) => {
            remember::relevant(project, &Config::of(project)?, &state.worktree, &remember::query(text))
        }
        Some(_) => Vec::new(),
    };
    Workspace::with(project, SnapshotCause::Prompt(&actor.session), |work| {
        let worktree = &work.store.worktree;
        if command.is_none() && worktree.scheduled.contains(&hash::short(text.trim())) {
            work.store.log(WorktreeEvent::Lapsed { session: session() })?;
            return lane::begin_turn(work, None).map(|()| Decision::Silent);
        }
        // A prompt that is sent while the agent works joins the running turn's id, and still begins a turn.
        let is_repeat = command.is_some()
            && id.is_some()
            && worktree.turn(&actor.session).is_some_and(|turn| turn.prompt == id && !turn.acted);
        if !is_repeat {
            work.store.forget_excludes_file();
            work.store.log(WorktreeEvent::TurnBegan {
                session: session(),
                prompt: id,
                blind: actor.host.has_unseen_tools(),
            })?;
            lane::begin_turn(work, Some(&actor.session))?;
            for skill in skills_called(actor, project, text, command.as_ref()) {
                work.store.log(WorktreeEvent::UsedSkill { skill: skill.into() })?;
            }
        }
        if text.split_whitespace().any(|word| word.strip_prefix(actor.host.sigil()) == Some(COMPOSE)) {
            work.store.log(WorktreeEvent::Saw { reader: session(), layers: vec![COMPOSE.into()] })?;
        }
        let recalled = recall::render(recall::HEADING, &remember::news(work, Some(&actor.session), &notes)?);
        let Some(command) = command else { return Ok(reminder(work, text, recalled)) };
        let (model, person) = obey(work, actor, command).unwrap_or_else(|error| {
            let hint = Problem::hint_of(&error).map(|hint| format!("\nNext: {hint}.")).unwrap_or_default();
            let said = format!("Nothing was granted: {error:#}.{hint}");
            (format!("{said}\nTell the person so."), said)
        });
        Ok(Decision::Tell {
            model: Some(format!("Gatewalk: {model}\n{recalled}").trim_end().into()),
            person: Some(format!("Gatewalk: {person}")),
        })
    })
}

/// The installed skills that a prompt calls by name. Nothing else of a prompt is ever stored.
fn skills_called<'a>(actor: &Actor, project: &Project, text: &'a str, command: Option<&Typed>) -> BTreeSet<&'a str> {
    let named = text.split_whitespace().filter_map(|word| word.strip_prefix(actor.host.sigil()));
    let named = named.map(|name| name.trim_end_matches(|c: char| c.is_ascii_punctuation()));
    let is_installed = |name: &&str| {
        skills::check::is_name(name)
            && !Typed::NAMES.contains(name)
            && project.path(actor.host.skills_dir()).join(name).is_dir()
    };
    named.filter(is_installed).chain(command.map(Typed::name)).collect()
}

fn reminder(work: &Workspace, prompt: &str, recalled: String) -> Decision {
    let state = work.store.summary();
    let mentioned =
        Typed::NAMES.iter().find(|name| prompt.split_whitespace().any(|word| word.get(1..) == Some(**name)));
    let note =
        mentioned.map(|name| format!("Gatewalk granted nothing: `/{name}` counts only at the very start of a prompt."));
    let reminder = start::open_work(&state)
        .map(|work| format!("Gatewalk: {work} If this prompt is about it: {}", state.next_step()));
    Decision::Tell {
        model: [note.clone(), reminder, Some(recalled).filter(|notes| !notes.is_empty())]
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}\n{b}")),
        person: note,
    }
}

/// Carries out a typed command, and returns what the model and the person are told.
fn obey(work: &mut Workspace, actor: &Actor, command: Typed) -> Result<(String, String)> {
    let session = Some(actor.session.clone());
    match command {
        Typed::Approve => {
            let pending = person::pending(work)?;
            if !pending.was_shown {
                let message = format!(
                    "the spec or the plan has changed since it was shown.\n\n{}\n\nThat is how it stands now",
                    pending.text
                );
                return Err(Problem::new(message).hint("read it, and type `/gw-approve` again").into());
            }
            let done = person::approve(work, &pending.digest)?;
            Ok((format!("{done} Run `gatewalk next` for the next step, and follow the gw-implement skill."), done))
        }
        Typed::Commit => {
            work.store.log(WorktreeEvent::Granted { session, grant: Grant::Git })?;
            let done = "git is allowed for this turn.";
            Ok((format!("{done} Do what the person asks of it, and no more."), done.into()))
        }
        Typed::Quick { job } => {
            lane::open_unlimited(work, if job.is_empty() { lane::GRANTED } else { &job })?;
            work.store.log(WorktreeEvent::Granted { session, grant: Grant::Quick })?;
            let done = "the quick lane is open for this turn, without its limits.";
            Ok((format!("{done} Do the job, then run `gatewalk next`."), done.into()))
        }
        Typed::Waive { gate, why } => {
            let unknown = |word| {
                Problem::new(format!("`{word}` is no gate"))
                    .hint("type it like `/gw-waive review the reviewer is wrong about X`")
            };
            let done = person::waive(work, gate.map_err(unknown)?, &why)?;
            Ok((format!("{done} Run `gatewalk next` before any further edit."), done))
        }
    }
}
