//! What a prompt grants: by the person's typed commands, or by their plain words.

use anyhow::Result;
use gatewalk_shell::GitKind;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::text;
use itertools::Itertools;

use super::Actor;
use crate::flow::{Workspace, claim, lane, next, person, probes};
use crate::gates::git;
use crate::hosts::event::Typed;
use crate::work::change::Phase;
use crate::work::worktree::{Grant, Turn, WorktreeEvent};
use gatewalk_words::{self as words, Asked, Request};

/// A longer brief would not fit into the hook's answer beside the rest.
const MAX_BRIEF_BYTES: usize = 5500;

/// The git work that words can allow, and what the person is told of it.
const NAMES: [(GitKind, &str); 13] = [
    (GitKind::Stash, "a stash"),
    (GitKind::Branch, "a branch"),
    (GitKind::Commit, "a commit"),
    (GitKind::Amend, "amending a commit"),
    (GitKind::Pull, "a pull"),
    (GitKind::Rebase, "a rebase"),
    (GitKind::Merge, "a merge"),
    (GitKind::CherryPick, "a cherry-pick"),
    (GitKind::Revert, "a revert"),
    (GitKind::Tag, "a tag"),
    (GitKind::Push, "a push"),
    (GitKind::PullRequest, "a pull request"),
    (GitKind::DeleteBranch, "deleting a merged branch"),
];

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

pub fn grant(work: &mut Workspace, actor: &Actor, grant: Grant) -> Result<()> {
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
            work.store.log(WorktreeEvent::Advanced { session: actor.session.clone() })?;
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

/// Takes the person's word that the edits outside the open change are their own.
pub fn claim(work: &mut Workspace, prompt: &str) -> Result<Option<Granted>> {
    let paths = claim::strays(work, prompt)?;
    let done = format!("the edit of {} is the person's own, and no part of the work.", text::short_list(&paths));
    Ok((!paths.is_empty()).then(|| Granted { done, step: " Leave it as it is.".into() }))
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
            Some(turn) if !turn.offered_git.is_empty() => Self::GitOffer,
            _ => Self::Nothing,
        }
    }
}

/// Returns the git work that the agent's last words ask about. What they plainly offer, a yes will allow.
pub fn note_offer(work: &mut Workspace, session: &str, message: &str) -> Result<Vec<GitKind>> {
    let mut offered = words::offered_git(message);
    // "Say yes" is then about the plan, whose text may name a tag or a merge of its own.
    offered.retain(|(_, asked)| *asked == Asked::Yes || work.store.worktree.plan_shown_in.is_none());
    for (kind, _) in offered.iter().filter(|(_, asked)| *asked == Asked::Yes) {
        work.store.log(WorktreeEvent::Granted { session: Some(session.into()), grant: Grant::Perhaps(*kind) })?;
    }
    Ok(offered.into_iter().map(|(kind, _)| kind).collect())
}

/// What becomes of the git work that was asked for with a job which then stopped for the person. Their yes allows it
/// again, and their other answers keep it until then, or until the change is done. Call it before the prompt's turn begins.
pub fn still_asked(
    work: &Workspace,
    session: &str,
    answering: Answering,
    says_yes: bool,
    request: &Request,
) -> Vec<Grant> {
    let worktree = &work.store.worktree;
    let is_held_up = |turn: &&Turn| {
        turn.ended_with_question && turn.git_done.is_empty() && !turn.grants.contains(&Grant::CarriedOver)
    };
    let (asked_in, grant): (_, fn(GitKind) -> Grant) = match answering {
        Answering::Plan if says_yes => (worktree.plan_shown_in.as_deref(), Grant::Asked),
        Answering::GitOffer if says_yes => (Some(session), Grant::Asked),
        // The work is meant to be done on the branch, so that need not wait for the approval.
        _ if work.store.open_change().is_some() => {
            (Some(session), |kind| if kind == GitKind::Branch { Grant::Asked(kind) } else { Grant::Postponed(kind) })
        }
        // The answer to a question about the job lets that job go on, once.
        Answering::Nothing if let Some(turn) = worktree.turn(session).filter(is_held_up) => {
            let grant = if request.hesitates { Grant::Perhaps } else { Grant::Asked };
            let unmet = turn.unmet_requests();
            let mark = (!unmet.is_empty()).then_some(Grant::CarriedOver);
            return unmet
                .into_iter()
                .map(grant)
                .chain(mark)
                .chain(keep_dialog(Some(turn).filter(|_| says_yes)))
                .collect();
        }
        _ => return keep_dialog(worktree.turn(session).filter(|_| says_yes)),
    };
    let Some(turn) = asked_in.and_then(|session| worktree.turn(session)) else { return Vec::new() };
    // A yes settles a doubt about the person's own words, and takes up a plain offer. What was only named stays in doubt.
    let offered = turn.offered_git.iter().filter(|_| says_yes && answering != Answering::Nothing);
    let answer = |kind: &GitKind| if turn.may_have_asked(*kind) { Grant::Asked(*kind) } else { Grant::Perhaps(*kind) };
    let mut other = keep_dialog(Some(turn).filter(|_| says_yes));
    other.extend(
        turn.grants.iter().filter(|it| work.store.open_change().is_some() && matches!(it, Grant::OnceGreen(_))),
    );
    // What the words left in doubt is still worth a question after the plan.
    other.extend(turn.grants.iter().filter(|it| answering == Answering::Plan && matches!(it, Grant::Perhaps(_))));
    // A step that led up to the question may have to be taken again.
    let goes_on = says_yes && answering == Answering::GitOffer;
    let is_asked = |kind: &GitKind| goes_on && turn.grants.contains(&Grant::Asked(*kind));
    other.extend(turn.grants.iter().filter(|it| goes_on && matches!(it, Grant::Step(_))));
    // If the agent asks about work that it has tried, a dialog stopped that call, with all that was in it.
    let was_stopped = offered.clone().any(|kind| turn.git_done.contains(kind) && !git::is_allowed(*kind, Some(turn)));
    let is_step =
        |kind| [GitKind::Branch, GitKind::Pull, GitKind::Merge, GitKind::Rebase, GitKind::Stash].contains(&kind);
    let again =
        NAMES.into_iter().map(|(kind, _)| kind).filter(|kind| is_asked(kind) && (was_stopped || is_step(*kind)));
    // A merge or a rebase may need a switch first, and `git pull` is the usual way to do it with what a remote has.
    let takes_in = |kind: &GitKind| matches!(kind, GitKind::Merge | GitKind::Rebase) && turn.may_have_asked(*kind);
    let again =
        again.chain(offered.clone().any(takes_in).then_some([GitKind::Branch, GitKind::Pull]).into_iter().flatten());
    turn.unmet_requests().into_iter().chain(again).map(grant).chain(offered.map(answer)).chain(other).collect()
}

/// A yes cannot allow a discard, and must not take the dialog for it away.
fn keep_dialog(turn: Option<&Turn>) -> Vec<Grant> {
    turn.and_then(|turn| turn.grants.get(&Grant::PerhapsOtherGit).copied()).into_iter().collect()
}

/// The typed command that these words stand for.
pub fn meant_command(request: &Request, answering: Answering) -> Option<Typed> {
    if request.skips_planning {
        return Some(Typed::Quick { job: String::new() });
    }
    ((request.assents || request.goes_ahead) && answering == Answering::Plan).then_some(Typed::Approve)
}

/// What is said of the orders that came with an approval.
pub fn addition() -> Granted {
    let step = " Do that too, and if it is an edit, record it for the reviewer with `gatewalk note`. For code in another file, first run \
                `gatewalk widen PATH --why WHY`. If it needs another task or check, edit the plan and run `gatewalk next`.";
    Granted { done: "what this prompt adds to the plan needs no second approval.".into(), step: step.into() }
}

/// "Push it" and "merge it" mean the edits that have no commit yet if they are the agent's latest work. A push means them
/// too if every commit is on a remote.
pub fn is_about_uncommitted_work(work: &Workspace, request: &Request) -> Result<bool> {
    let lands = request.asks_for(GitKind::Tag).max(request.asks_for(GitKind::Merge));
    let is_push = request.asks_for(GitKind::Push) == Asked::Yes && lands == Asked::No;
    if !(is_push || (lands == Asked::Yes && request.lands_work)) {
        return Ok(false);
    }
    // The work that is being approved has no commit yet.
    if (request.assents || request.goes_ahead) && work.store.change_phase() == Phase::Approval {
        return Ok(true);
    }
    let Some(uncommitted) = work.uncommitted()?.filter(|paths| !paths.is_empty()) else { return Ok(false) };
    let worktree = &work.store.worktree;
    let latest = match (&worktree.lane, &worktree.last_fix, &work.store.change) {
        (Some(lane), ..) => work.measure(&lane.base)?.paths,
        (_, Some((from, to)), _) => work.trees.changed(from, to)?,
        (.., Some(change)) if work.store.open_change().is_none() => work.measure(&change.base)?.paths,
        _ => Vec::new(),
    };
    let is_own = latest.iter().any(|path| uncommitted.contains(path));
    let unpushed = || Git::at(&work.project.root).args(["rev-list", "-1", "HEAD", "--not", "--remotes"]).answer();
    Ok(is_own || (is_push && unpushed()?.is_some_and(|commit| commit.is_empty())))
}

/// Allows the git work that the words plainly ask for, and lets the host's dialog decide what they may ask for.
pub fn git(work: &mut Workspace, actor: &Actor, request: &Request, still_asked: &[Grant]) -> Result<Option<Granted>> {
    let (mut allowed, mut needed, mut open, mut waiting) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (kind, name) in NAMES {
        if still_asked.contains(&Grant::Postponed(kind)) && !request.holds_git_back {
            grant(work, actor, Grant::Postponed(kind))?;
        }
        match request.with_what_it_needs(kind) {
            asked if asked == Asked::Yes || (still_asked.contains(&Grant::Asked(kind)) && !request.holds_git_back) => {
                grant(work, actor, Grant::Asked(kind))?;
                let is_step = asked == Asked::Yes || matches!(kind, GitKind::Stash | GitKind::Branch | GitKind::Pull);
                let is_named = request.asks_for(kind) == Asked::Yes || !is_step;
                if is_named { &mut allowed } else { &mut needed }.push(name);
            }
            _ if request.once_green.contains(&kind)
                || (still_asked.contains(&Grant::OnceGreen(kind)) && !request.holds_git_back) =>
            {
                grant(work, actor, Grant::OnceGreen(kind))?;
                grant(work, actor, Grant::Perhaps(kind))?;
                waiting.push(name);
            }
            _ if request.leaves_open.contains(&kind)
                || (still_asked.contains(&Grant::Step(kind)) && !request.holds_git_back) =>
            {
                grant(work, actor, Grant::Step(kind))?;
                grant(work, actor, Grant::Perhaps(kind))?;
                open.push(name);
            }
            Asked::No if !still_asked.contains(&Grant::Perhaps(kind)) => {}
            _ => grant(work, actor, Grant::Perhaps(kind))?,
        }
    }
    if request.forces_push {
        grant(work, actor, Grant::Forcing)?;
    }
    if still_asked.contains(&Grant::CarriedOver) {
        grant(work, actor, Grant::CarriedOver)?;
    }
    if request.hints_at_other_git || still_asked.contains(&Grant::PerhapsOtherGit) {
        grant(work, actor, Grant::PerhapsOtherGit)?;
    }
    if allowed.is_empty() {
        allowed.append(&mut needed);
    }
    let steps =
        if needed.is_empty() { String::new() } else { format!(", and where needed {}", listed(&needed, "and")) };
    let asked =
        (!allowed.is_empty()).then(|| format!("as asked, this turn allows {}{steps}.", listed(&allowed, "and")));
    let lead = if asked.is_some() { "It also" } else { "this turn" };
    let left =
        (!open.is_empty()).then(|| format!("{lead} allows {}, where the request needs one.", listed(&open, "or")));
    let once = if asked.is_some() || left.is_some() { "Once" } else { "once" };
    let later = (!waiting.is_empty())
        .then(|| format!("{once} Gatewalk's checks have passed, this turn allows {}.", listed(&waiting, "and")));
    let done = asked.into_iter().chain(left).chain(later).join(" ");
    let rewrites = request.asks_for(GitKind::Rebase).max(request.asks_for(GitKind::Amend)) == Asked::Yes;
    let only_updates = request.leaves_open.contains(&GitKind::Rebase)
        && request.asks_for(GitKind::Commit).max(request.asks_for(GitKind::Merge)) == Asked::No;
    let may_force = (request.forces_push || rewrites || only_updates)
        && git::may_push_rewritten(work.store.worktree.turn(&actor.session));
    let may_conflict = git::CAN_CONFLICT
        .iter()
        .any(|kind| request.asks_for(*kind) == Asked::Yes || request.leaves_open.contains(kind));
    let step = [
        (
            may_conflict,
            " If you resolve conflicts, test the result with `gatewalk verify`. Editing other code needs `gatewalk quick`.",
        ),
        (may_force, git::SAFE_FORCE),
    ];
    let step = step.into_iter().filter_map(|(applies, step)| applies.then_some(step)).collect();
    Ok((!done.is_empty()).then_some(Granted { done, step }))
}

fn listed(names: &[&str], joint: &str) -> String {
    match names {
        [all @ .., last] if !all.is_empty() => format!("{} {joint} {last}", all.join(", ")),
        one => one.concat(),
    }
}
