//! Nothing is committed, pushed or discarded unless the person has asked for it.

use gatewalk_shell::GitKind;

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::work::worktree::{Grant, Turn};

pub(super) const GATE: Definition = Definition {
    instead_of_waiver: Some("type `/gw-commit`, or run `gatewalk allow git`"),
    ..Definition::of(Gate::Git)
};

pub const SAFE_FORCE: &str =
    " A rewritten side branch may be pushed only with both flags: `--force-with-lease --force-if-includes`.";

const MERGE_FIRST: &str = " Once the merge is finished, the branch may be deleted in a call of its own.";

pub const CAN_CONFLICT: [GitKind; 5] =
    [GitKind::Merge, GitKind::Rebase, GitKind::Pull, GitKind::CherryPick, GitKind::Revert];

/// What may be started may be finished after a conflict.
fn requests_for(kind: &GitKind) -> &[GitKind] {
    if *kind == GitKind::Continue { &CAN_CONFLICT } else { std::slice::from_ref(kind) }
}

pub fn is_allowed(kind: GitKind, turn: Option<&Turn>) -> bool {
    let has = |grant| turn.is_some_and(|turn| turn.grants.contains(&grant));
    has(Grant::Git) || requests_for(&kind).iter().any(|kind| has(Grant::Asked(*kind)) || has(Grant::Step(*kind)))
}

/// A branch that was rebased or amended cannot be pushed in the plain way.
pub fn may_push_rewritten(turn: Option<&Turn>) -> bool {
    let is_forced = turn.is_some_and(|turn| turn.grants.contains(&Grant::Forcing));
    is_allowed(GitKind::Push, turn)
        && (is_forced || is_allowed(GitKind::Rebase, turn) || is_allowed(GitKind::Amend, turn))
}

pub fn run(action: &str, kind: GitKind, turn: Option<&Turn>) -> Option<Refusal> {
    if is_allowed(kind, turn) {
        return None;
    }
    if turn.is_some_and(|turn| turn.grants.contains(&Grant::OnceGreen(kind))) {
        let why = format!(
            "the person has asked for `{action}` once the checks pass, and Gatewalk has not seen that in this turn."
        );
        let step = "Run `gatewalk next`, or `gatewalk verify` if nothing is open, and then git in a call of its own. \
                    If the checks cannot pass, tell the person, who can type `/gw-commit`.";
        return Some(Refusal::new(Gate::Git, why, step));
    }
    let is_unclear = turn.is_some_and(|turn| requests_for(&kind).iter().any(|kind| turn.may_have_asked(*kind)));
    let is_deleting = kind == GitKind::Discard && [" --delete", " -D"].iter().any(|it| action.ends_with(it));
    let is_deleting_as_asked = is_deleting && is_allowed(GitKind::DeleteBranch, turn);
    let may_merge_first = is_deleting_as_asked && is_allowed(GitKind::Merge, turn);
    let is_forcing =
        kind == GitKind::Discard && !is_deleting && action.starts_with("git push") && may_push_rewritten(turn);
    let why = match (is_unclear, kind) {
        _ if is_deleting_as_asked => {
            format!("`{action}` can discard work, since the branch is not known to be merged into a trunk yet.")
        }
        _ if is_forcing => format!("`{action}` could overwrite what someone else has pushed."),
        (true, GitKind::Discard) => format!("`{action}` can discard work, so the person has to confirm it."),
        (true, GitKind::Other) => format!("`{action}` is git work that the person has to confirm."),
        (true, _) => format!("it is not clear that the person has asked for `{action}`."),
        (false, _) => format!("no request of the person's was recognised for `{action}`."),
    };
    let undoes_edits =
        ["git restore", "git checkout", "git reset", "jj restore"].iter().any(|it| action.starts_with(it));
    let edit_back = " To undo an edit of your own, run `gatewalk restore PATH`. For an older one of your own, edit the file back, after `gatewalk quick WHY` if nothing is open.";
    let other_way = match kind {
        _ if is_forcing => SAFE_FORCE,
        _ if may_merge_first => MERGE_FIRST,
        GitKind::Discard if undoes_edits => edit_back,
        GitKind::Stash if !is_unclear && action == "git stash" => {
            " If this is to see whether new tests fail without your fix, run `gatewalk verify --proof`."
        }
        _ => "",
    };
    let step = if kind == GitKind::Discard && !other_way.is_empty() {
        other_way.trim().to_owned()
            + " Failing that, ask the person to type `/gw-commit`, which allows git for one turn. A plain yes is not enough."
    } else if is_unclear && !matches!(kind, GitKind::Discard | GitKind::Other) {
        format!(
            "End with a question that names all the git work, which the person's yes then allows. \
             If any of it forces a push or discards work, ask them to type `/gw-commit` instead.{other_way}"
        )
    } else {
        format!("Leave it to the person, or ask them to type `/gw-commit`, which allows git for one turn.{other_way}")
    };
    // A headless host shows the question to the model instead, so it names the command too.
    let only = if matches!(kind, GitKind::Discard | GitKind::Other) { " A yes in the chat does not." } else { "" };
    let undo = match kind {
        _ if is_forcing => SAFE_FORCE,
        _ if may_merge_first => MERGE_FIRST,
        GitKind::Discard if undoes_edits => " The agent can undo its own edits with `gatewalk restore PATH`.",
        _ => "",
    };
    let question = is_unclear
        .then(|| format!("Gatewalk: {why} Allow it? (`/gw-commit` allows git for a whole turn.{only}{undo})"));
    Some(Refusal { question, ..Refusal::new(Gate::Git, why, step) })
}
