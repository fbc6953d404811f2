//! A prompt: it begins a turn, and it is where the person grants things.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_sys::project::Project;
use gatewalk_sys::{hash, text};
use itertools::Itertools;

use super::grants::{self, Answering, Granted};
use super::{Actor, reading, start, ticket_grants, typed};
use crate::config::Config;
use crate::flow::{SnapshotCause, Workspace, lane, remember};
use crate::gates::examples::COMPOSE;
use crate::hosts::event::{Decision, MAX_TEXT_BYTES, Typed};
use crate::memory::recall;
use crate::skills;
use crate::work::change::Phase;
use crate::work::summary::Summary;
use crate::work::worktree::{Grant, WorktreeEvent};
use gatewalk_words::{self as words, Request};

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
    let (config, is_typed) = (Config::of(project)?, command.is_some());
    let own_words = typed::without_command(text, actor.host.sigil());
    let mut request = if config.person.plain_words { words::read(own_words) } else { Request::default() };
    // A provider is asked before the state is locked, so that no other hook waits for it.
    let notes = match command {
        None | Some(Typed::Quick { .. }) => {
            remember::relevant(project, &config, &state.worktree, &remember::query(text))
        }
        Some(_) => Vec::new(),
    };
    let commands = command.map(|first| typed::commands(first, text, actor.host.sigil())).unwrap_or_default();
    let decision = Workspace::with(project, SnapshotCause::Prompt(&actor.session), |work| {
        let worktree = &work.store.worktree;
        if !is_typed && worktree.scheduled.contains(&hash::short(text.trim())) {
            work.store.log(WorktreeEvent::Lapsed { session: actor.session.clone() })?;
            return lane::begin_turn(work, None).map(|()| Decision::Silent);
        }
        // A prompt that is sent while the agent works joins the running turn's id, and still begins a turn.
        let is_repeat = is_typed
            && id.is_some()
            && worktree.turn(&actor.session).is_some_and(|turn| turn.prompt == id && !turn.acted);
        request.has_work_to_commit |= grants::is_about_uncommitted_work(work, &request)?;
        let answering = Answering::of(work, &actor.session);
        let says_yes = request.assents
            || if answering == Answering::Plan { request.goes_ahead } else { request.confirms }
            || (commands == [Typed::Approve] && own_words.trim().is_empty());
        let still_asked = grants::still_asked(work, &actor.session, answering, says_yes, &request);
        let ticket_work = ticket_grants::asked(work, actor, answering, &request);
        let mut commands = commands;
        if is_repeat {
            commands.retain(|command| *command != Typed::Approve || work.store.change_phase() == Phase::Approval);
        } else {
            begin_turn(work, actor, id, text, &commands)?;
        }
        let recalled = recall::render(recall::HEADING, &remember::news(work, Some(&actor.session), &notes)?);
        commands.extend(grants::meant_command(&request, answering).filter(|_| !is_typed));
        let has_command = is_typed || !commands.is_empty();
        let unheeded = not_granted(work, text, &request, &commands).filter(|_| !is_repeat);
        // A brief comes last, so that no cut can take a grant away.
        let mut granted = Vec::from_iter(grants::git(work, actor, &request, &still_asked)?);
        granted.retain(|_| !commands.contains(&Typed::Commit));
        granted.extend(ticket_grants::allow(work, actor, &ticket_work)?);
        if request.hints_at_undoing && work.store.worktree.last_fix.is_some() {
            grants::grant(work, actor, Grant::Undoing)?;
        }
        if request.claims_edits {
            granted.extend(grants::claim(work, text)?);
        }
        for command in commands {
            granted.push(grants::obey(work, actor, command).unwrap_or_else(|error| Granted::nothing(&error)));
        }
        let has_approved = answering == Answering::Plan && work.store.change_phase() != Phase::Approval;
        if has_approved && request.goes_ahead && !request.assents {
            granted.push(grants::addition());
        }
        granted.sort_by_key(|granted| granted.step.len());
        granted.splice(..0, unheeded);
        let to_model = granted.iter().map(|Granted { done, step }| format!("Gatewalk: {done}{step}"));
        let reminder = reminder(work).or_else(|| way_to_undo(work, &request)).filter(|_| !has_command);
        let mut to_model = to_model.chain(reminder).chain((!recalled.is_empty()).then_some(recalled));
        let mut to_person = granted.iter().map(|granted| format!("Gatewalk: {}", granted.done));
        let [model, person] =
            [to_model.join("\n"), to_person.join("\n")].map(|text| (!text.is_empty()).then_some(text));
        Ok(Decision::Tell { model, person })
    })?;
    if let Decision::Tell { model: Some(told), .. } = &decision
        && told.len() <= MAX_TEXT_BYTES
    {
        reading::text(actor, project, told)?;
    }
    Ok(decision)
}

fn begin_turn(work: &mut Workspace, actor: &Actor, id: Option<String>, text: &str, commands: &[Typed]) -> Result<()> {
    let session = || actor.session.clone();
    work.store.forget_excludes_file();
    work.store.log(WorktreeEvent::TurnBegan {
        session: session(),
        prompt: id,
        blind: actor.host.has_unseen_tools(),
    })?;
    lane::begin_turn(work, Some(&actor.session))?;
    for skill in skills_called(actor, &work.project, text, commands) {
        work.store.log(WorktreeEvent::UsedSkill { skill: skill.into() })?;
    }
    if text.split_whitespace().any(|word| word.strip_prefix(actor.host.sigil()) == Some(COMPOSE)) {
        work.store.log(WorktreeEvent::Saw { reader: session(), layers: vec![COMPOSE.into()] })?;
    }
    Ok(())
}

/// The installed skills that a prompt calls by name. Nothing else of a prompt is ever stored.
fn skills_called<'a>(actor: &Actor, project: &Project, text: &'a str, commands: &[Typed]) -> BTreeSet<&'a str> {
    let named = text.split_whitespace().filter_map(|word| word.strip_prefix(actor.host.sigil()));
    let named = named.map(|name| name.trim_end_matches(|c: char| c.is_ascii_punctuation()));
    let is_installed = |name: &&str| {
        skills::check::is_name(name)
            && !Typed::NAMES.contains(name)
            && project.path(actor.host.skills_dir()).join(name).is_dir()
    };
    named.filter(is_installed).chain(commands.iter().map(|command| command.name())).collect()
}

/// Why a prompt that looks like a command or an approval is neither.
fn not_granted(work: &Workspace, prompt: &str, request: &Request, obeyed: &[Typed]) -> Option<Granted> {
    let is_named = |name: &&&str| {
        obeyed.iter().all(|command| command.name() != **name)
            && prompt.split_whitespace().any(|word| word.get(1..) == Some(**name))
    };
    let why = match Typed::NAMES.iter().find(is_named) {
        Some(name) => {
            format!(" for `/{name}`, which counts at the start of a prompt, or of a line that follows another command.")
        }
        None if obeyed.is_empty() && request.assents && work.store.phase() == Phase::Approval => {
            ": a plain yes approves a plan only straight after it was shown. `/gw-approve` always does.".into()
        }
        None => return None,
    };
    Some(Granted { done: format!("Nothing was granted{why}"), step: String::new() })
}

fn undone(work: &Workspace) -> Option<String> {
    let step = work.store.open_change()?.step().filter(|step| step.is_undone())?;
    let (_, files) = step.record.closed.as_ref()?;
    Some(format!("The work of task {} in {} was undone, so it is open again. ", step.task.id, text::short_list(files)))
}

/// Git's own ways to discard an edit would need the person once more.
fn way_to_undo(work: &Workspace, request: &Request) -> Option<String> {
    let said = "Gatewalk: if this is about your own latest quick fix, `gatewalk restore PATH... && gatewalk next` undoes it, and \
                removes the files that it added. `git restore` and `git checkout` would be stopped for the person to confirm.";
    (request.hints_at_undoing && work.store.worktree.last_fix.is_some()).then(|| said.into())
}

fn reminder(work: &Workspace) -> Option<String> {
    let state = work.store.summary();
    let step = match state.phase() {
        Phase::Approval => {
            "It says more than yes, so it has not approved the plan. Edit no code yet: answer it or edit the plan, \
             and end with `gatewalk next`, which asks for the approval again."
                .into()
        }
        _ => undone(work).unwrap_or_default() + &state.next_step(),
    };
    let is_in_the_way = state.worktree.lane.is_none();
    let other_work = if is_in_the_way { " For other work, `gatewalk switch` parks it first." } else { "" };
    let open = start::open_work(&state).map(|work| format!("{work} If this prompt is about it: {step}{other_work}"));
    open.or_else(|| start::parked(&state)).map(|said| format!("Gatewalk: {said}"))
}
