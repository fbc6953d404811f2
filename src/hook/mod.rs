//! What happens when a host calls: gathers the facts, asks the gates, and keeps the log.

pub mod call;
mod grants;
mod prompt;
mod reading;
mod start;
mod status_line;
mod stop;
mod subagent;
mod ticket_grants;
mod typed;
mod unattended;
mod worktree;

use std::path::Path;

use anyhow::Result;
use gatewalk_shell::Effect;
use gatewalk_sys::error::{ErrorKind, Problem};
use gatewalk_sys::home::Home;
use gatewalk_sys::project::Project;

use crate::gates::roles::Role;
use crate::hosts::Host;
use crate::hosts::event::{Call, Decision, Event, Kind};
use crate::work::summary::Summary;
use crate::work::worktree::WorktreeEvent;

/// Who an event is from.
pub struct Actor {
    pub host: Host,
    pub session: String,
    pub agent: Option<String>,
    pub role: Role,
    /// If Gatewalk itself has started the host, this holds what the call may write.
    pub unattended: Option<Vec<String>>,
}

impl Actor {
    /// Each subagent has a context of its own, so each has to see the examples itself.
    fn reader(&self) -> &str {
        self.agent.as_deref().unwrap_or(&self.session)
    }
}

pub fn decide(host: Host, event: Event) -> Decision {
    // Only the kinds are logged: an event may hold a prompt or a file's text, and so may an answer.
    let _span =
        tracing::debug_span!("hook", %host, session = event.session, event = <&str>::from(&event.kind)).entered();
    let decided = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| dispatch(host, event)));
    let decision = decided.unwrap_or_else(|_| trouble(Problem::internal("a hook stopped on a panic").into()));
    tracing::debug!(answer = <&str>::from(&decision), "answered");
    decision
}

/// Asks the gates about an edit that one of Gatewalk's commands is about to make for an agent, and logs it as the agent's.
pub fn own_edit(dir: &Path, effects: Vec<Effect>) -> Decision {
    let (host, session) = Host::of_this_shell().unwrap_or((Host::ALL[0], String::new()));
    let actor = Actor { host, session, agent: None, role: Role::Any, unattended: unattended::assignment() };
    call::decide(&actor, dir, Project::around(dir), &Call::Edit(effects))
}

fn dispatch(host: Host, event: Event) -> Decision {
    let Event { session, cwd, subagent, kind } = event;
    let unattended = unattended::assignment();
    let role = match (&unattended, &subagent) {
        (Some(writable), _) if writable.is_empty() => Role::Observer,
        (_, Some(subagent)) => Role::of_agent(&subagent.name),
        _ => Role::Any,
    };
    let actor = Actor { host, session, agent: subagent.map(|subagent| subagent.id), role, unattended };
    let project = || Project::around(&cwd).or_else(|| Project::around(&host.launch_dir()?));
    // A conversation at the top of a monorepo is in no project, and still meets the gates of those below.
    if let Kind::SessionStart(_) = kind
        && let Err(error) = Home::locate().and_then(|home| host.extend_path(&home.dir().join("bin")))
    {
        return trouble(error);
    }
    match kind {
        Kind::Call(call) => call::decide(&actor, &cwd, project(), &call),
        Kind::Other => Decision::Silent,
        // An agent that Gatewalk started is in no turn of the person's, so only its tool calls matter.
        _ if actor.unattended.is_some() => Decision::Silent,
        Kind::EnteredWorktree { is_new } => worktree::entered(&actor, &cwd, is_new).unwrap_or_else(trouble),
        Kind::LeavingWorktree { removes } => worktree::leaving(&actor, &cwd, removes).unwrap_or_else(trouble),
        Kind::ReadWhole(path) => reading::whole(&actor, &path, project).map_or_else(trouble, |()| Decision::Silent),
        Kind::SkillLoaded(skill) => reading::skill(&actor, &skill, project).map_or_else(trouble, |()| Decision::Silent),
        Kind::Fetched(addresses) => reading::pages(&addresses, project).map_or_else(trouble, |()| Decision::Silent),
        Kind::ShellDone { command, output } => {
            reading::shell(&actor, &cwd, &command, &output, project).map_or_else(trouble, |()| Decision::Silent)
        }
        kind => {
            project().map_or(Decision::Silent, |project| in_project(&actor, &project, kind).unwrap_or_else(trouble))
        }
    }
}

fn in_project(actor: &Actor, project: &Project, kind: Kind) -> Result<Decision> {
    let state = Summary::load(project)?;
    if state.worktree.off {
        return Ok(Decision::Silent);
    }
    match kind {
        Kind::SessionStart(start) => start::session(actor, project, state, start),
        Kind::SessionEnd if state.worktree.turn(&actor.session).is_some_and(|turn| turn.base.is_some()) => {
            Summary::note(
                project,
                [WorktreeEvent::TurnEnded { session: actor.session.clone(), offered_git: Vec::new(), asks: false }],
            )
            .map(|()| Decision::Silent)
        }
        Kind::Prompt { id, text, command } => prompt::submitted(actor, project, &state, id, &text, command),
        Kind::Shown(text) => reading::text(actor, project, &text).map(|()| Decision::Silent),
        Kind::Notification => prompt::notified(project),
        Kind::SubagentStart => subagent::started(actor, project, &state),
        Kind::SubagentStop { report, asked_again } => subagent::stopped(actor, project, &report, asked_again),
        Kind::Stop { busy: false, message } => stop::stopping(actor, project, &message),
        _ => Ok(Decision::Silent),
    }
}

/// A fault of ours never holds up a conversation; writes are refused elsewhere.
fn trouble(error: anyhow::Error) -> Decision {
    tracing::debug!(kind = ?ErrorKind::of(&error), "failed: {error:#}");
    Decision::tell_person(format!("Gatewalk: {}", explain(&error)))
}

fn explain(error: &anyhow::Error) -> String {
    format!("{error:#}. To fix it: {}.", Problem::hint_of(error).unwrap_or("run `gatewalk doctor`"))
}
