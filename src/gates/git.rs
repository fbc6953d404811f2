//! Nothing is committed, pushed or discarded unless the person has asked for it.

use gatewalk_shell::GitKind;

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::work::worktree::{GitRequest, Grant, Turn};

pub(super) const GATE: Definition = Definition {
    instead_of_waiver: Some("type `/gw-commit`, or run `gatewalk allow git`"),
    ..Definition::of(Gate::Git)
};

pub fn run(action: &str, kind: GitKind, turn: Option<&Turn>) -> Option<Refusal> {
    let has = |grant| turn.is_some_and(|turn| turn.grants.contains(&grant));
    let request = match kind {
        GitKind::Commit => Some(GitRequest::Commit),
        GitKind::Branch => Some(GitRequest::Branch),
        GitKind::Push => Some(GitRequest::Push),
        GitKind::PullRequest => Some(GitRequest::PullRequest),
        GitKind::Discard | GitKind::Other => None,
    };
    if has(Grant::Git) || request.is_some_and(|request| has(Grant::Asked(request))) {
        return None;
    }
    let is_unclear = has(request.map_or(Grant::PerhapsOtherGit, Grant::Perhaps));
    let why = match (is_unclear, kind) {
        (true, GitKind::Discard) => format!("`{action}` can discard work, which plain words never allow."),
        (true, _) => format!("it is not clear that the person has asked for `{action}`."),
        (false, _) => format!("the person has not asked for `{action}`."),
    };
    let undo = if request.is_none() { " To undo an edit of your own, use `gatewalk restore PATH`." } else { "" };
    let step = format!("Leave it to the person, or ask them to type `/gw-commit`, which allows it for one turn.{undo}");
    // A headless host shows the question to the model instead, so it names the command too.
    let question = is_unclear.then(|| format!("Gatewalk: {why} Allow it? (`/gw-commit` allows git for a whole turn.)"));
    Some(Refusal { question, ..Refusal::new(Gate::Git, why, step) })
}
