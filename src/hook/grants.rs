//! What a prompt grants: by the person's typed commands, or by their plain words.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use itertools::Itertools;

use super::Actor;
use crate::flow::{Workspace, lane, next, person, probes};
use crate::hosts::event::Typed;
use crate::words::{Asked, Request};
use crate::work::change::Phase;
use crate::work::worktree::{GitRequest, Grant, WorktreeEvent};

/// A longer brief would not fit into the hook's answer beside the rest.
const MAX_BRIEF_BYTES: usize = 5500;

/// What the person is told, and what the model is told besides.
pub struct Granted {
    pub done: String,
    pub step: String,
}

impl Granted {
    pub fn nothing(error: &anyhow::Error) -> Self {
        let hint = Problem::hint_of(error).map(|hint| format!("\nNext: {hint}.")).unwrap_or_default();
        Self { done: format!("Nothing was granted: {error:#}.{hint}"), step: "\nTell the person so.".into() }
    }
}

fn grant(work: &mut Workspace, actor: &Actor, grant: Grant) -> Result<()> {
    work.store.log(WorktreeEvent::Granted { session: Some(actor.session.clone()), grant })
}

pub fn obey(work: &mut Workspace, actor: &Actor, command: Typed) -> Result<Granted> {
    let (done, step) = match command {
        Typed::Approve => {
            let pending = person::pending(work)?;
            if !pending.was_shown {
                let message = format!(
                    "the plan has changed since it was shown.\n\n{}\n\nThat is how it stands now",
                    pending.text
                );
                work.store.log(WorktreeEvent::PlanShown { session: actor.session.clone() })?;
                return Err(Problem::new(message).hint("read it, and type `/gw-approve` again").into());
            }
            let done = person::approve(work, &pending.digest)?;
            let step = match work.change()?.step() {
                Some(_) => next::assignment(work, Some(&actor.session), MAX_BRIEF_BYTES)?,
                None => format!("Next: {}", work.store.summary().next_step()),
            };
            (done, format!("\n{step}"))
        }
        Typed::Commit => {
            grant(work, actor, Grant::Git)?;
            ("git is allowed for this turn.".into(), " Do what the person asks of it, and no more.".into())
        }
        Typed::Quick { job } => {
            let taken_out = probes::take_out(work)?.map(|said| format!(" {said}")).unwrap_or_default();
            lane::open_unlimited(work, if job.is_empty() { lane::GRANTED } else { &job })?;
            grant(work, actor, Grant::Quick)?;
            let unplanned = work.store.open_change().filter(|change| change.approved.is_none());
            let drop = unplanned.map(|change| {
                format!(" If the job takes the place of {0}, first run `gatewalk drop {0}`.", change.name)
            });
            let step = format!("{taken_out}{} Do the job, then run `gatewalk next`.", drop.unwrap_or_default());
            ("the quick lane is open for this turn, without its limits.".into(), step)
        }
        Typed::Waive { gate, why } => {
            let unknown = |word| {
                Problem::new(format!("`{word}` is no gate"))
                    .hint("type it like `/gw-waive review the reviewer is wrong about X`")
            };
            (person::waive(work, gate.map_err(unknown)?, &why)?, " Go on with `gatewalk next`.".into())
        }
    };
    Ok(Granted { done, step })
}

/// What came before a prompt, which says what a bare yes is the answer to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answering {
    Nothing,
    Plan,
    GitOffer,
}

impl Answering {
    /// Call it before the prompt's turn begins.
    pub fn of(work: &Workspace, session: &str) -> Self {
        let worktree = &work.store.worktree;
        let turn = worktree.turn(session);
        // The first prompt of a conversation, as after `/clear`, has nothing else to answer.
        let is_shown = worktree.plan_shown_in.as_ref().is_some_and(|shown_in| shown_in == session || turn.is_none());
        match turn {
            _ if is_shown && work.store.change_phase() == Phase::Approval => Self::Plan,
            Some(turn) if turn.offers_git => Self::GitOffer,
            _ => Self::Nothing,
        }
    }
}

/// The typed command that these words stand for.
pub fn meant_command(request: &Request, answering: Answering) -> Option<Typed> {
    if request.skips_planning {
        return Some(Typed::Quick { job: String::new() });
    }
    (request.assents && answering == Answering::Plan).then_some(Typed::Approve)
}

/// Allows the git work that the words plainly ask for, and lets the host's dialog decide what they may ask for.
pub fn git(work: &mut Workspace, actor: &Actor, request: &Request, answering: Answering) -> Result<Option<Granted>> {
    let &Request { commit, branch, push, pull_request, .. } = request;
    let floor = if request.assents && answering == Answering::GitOffer { Asked::Perhaps } else { Asked::No };
    // A pull request needs a pushed branch with a commit on it, and a push may need a commit.
    let wanted = [
        (GitRequest::Branch, "a branch", branch.max(pull_request)),
        (GitRequest::Commit, "a commit", commit.max(pull_request).max(push.min(Asked::Perhaps))),
        (GitRequest::Push, "a push", push.max(pull_request)),
        (GitRequest::PullRequest, "a pull request", pull_request),
    ];
    for (what, _, asked) in wanted {
        match asked.max(floor) {
            Asked::Yes => grant(work, actor, Grant::Asked(what))?,
            Asked::Perhaps => grant(work, actor, Grant::Perhaps(what))?,
            Asked::No => {}
        }
    }
    if request.hints_at_other_git {
        grant(work, actor, Grant::PerhapsOtherGit)?;
    }
    let mut allowed = wanted.iter().filter(|(.., asked)| *asked == Asked::Yes).map(|(_, name, _)| name);
    let allowed = allowed.join(" and ");
    Ok((!allowed.is_empty())
        .then(|| Granted { done: format!("as asked, this turn allows {allowed}."), step: String::new() }))
}
