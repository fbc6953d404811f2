//! Which kind of request would cover a git action that is the person's to ask for.

use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::options::Options;
use crate::{among, git, is_literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitKind {
    /// A plain `git commit`.
    Commit,
    /// Making a branch or switching to one, without force.
    Branch,
    /// A plain push.
    Push,
    /// Opening a pull request.
    PullRequest,
    Amend,
    Merge,
    /// A rebase that runs no commands, and is interactive only to fold fixup commits in.
    Rebase,
    Pull,
    CherryPick,
    Revert,
    /// Going on with a merge, a rebase, a cherry-pick or a revert after its conflicts.
    Continue,
    /// Making a tag.
    Tag,
    /// Putting edits into the stash, or taking them out again.
    Stash,
    /// Deleting a local branch, which git refuses unless it is merged.
    DeleteBranch,
    /// Whatever can lose work or history.
    Discard,
    /// The rest, and whatever depends on words that are not literal.
    Other,
}

// A plain form is told by the options that it may have, so one that git gains later is not plain.
const PLAIN_COMMIT: &str = "all message file quiet verbose signoff gpg-sign author date trailer allow-empty only include \
    edit cleanup status untracked-files reset-author allow-empty-message template reuse-message reedit-message fixup \
    squash pathspec-from-file pathspec-file-nul";
const PLAIN_PUSH: &str = "set-upstream quiet verbose progress porcelain atomic tags follow-tags thin signed ipv4 ipv6";
const PLAIN_BRANCH: &str = "track quiet progress guess";
const PLAIN_MERGE: &str = "message file quiet verbose progress n stat summary compact-summary ff ff-only squash commit \
    edit cleanup log signoff gpg-sign autostash";
const PLAIN_REBASE: &str = "quiet verbose no-stat onto keep-base fork-point autostash signoff gpg-sign";
const PLAIN_PICK: &str = "x no-commit edit cleanup mainline signoff gpg-sign ff allow-empty reference";

/// `global` are the options before the command.
pub fn of(call: &Call, global: &Options, command: &str, options: &Options) -> GitKind {
    if discards(call, command, options) {
        return GitKind::Discard;
    }
    let deciding = &options.operands[..options.before_dashes.unwrap_or(options.operands.len())];
    if !deciding.iter().all(|word| is_literal(word)) || !global.values("c config-env").all(is_harmless_setting) {
        return GitKind::Other;
    }
    let is_plain_branch = |creating: &str| options.has_only(&format!("{PLAIN_BRANCH} {creating}"));
    match command {
        "commit" if options.has_only(PLAIN_COMMIT) => GitKind::Commit,
        "commit" if options.has_only(&format!("{PLAIN_COMMIT} amend")) => GitKind::Amend,
        "merge" | "rebase" | "cherry-pick" | "revert" if options.has("continue") => GitKind::Continue,
        "merge" if options.has_only(PLAIN_MERGE) => GitKind::Merge,
        "rebase" if options.has_only(PLAIN_REBASE) => GitKind::Rebase,
        // Before git 2.44 fixup commits are folded in only by an interactive rebase.
        "rebase"
            if options.has("autosquash") && options.has_only(&format!("{PLAIN_REBASE} autosquash interactive")) =>
        {
            GitKind::Rebase
        }
        "pull" if options.value("rebase").is_some_and(|how| among(how, "i interactive")) => GitKind::Other,
        "pull" if options.has_only(&format!("{PLAIN_MERGE} rebase prune tags all ipv4 ipv6")) => GitKind::Pull,
        "cherry-pick" if options.has_only(PLAIN_PICK) => GitKind::CherryPick,
        "revert" if options.has_only(PLAIN_PICK) => GitKind::Revert,
        "tag" if options.has_only("annotate sign local-user message file edit cleanup trailer") => GitKind::Tag,
        "stash" if options.has_only("message quiet include-untracked keep-index staged index") => GitKind::Stash,
        "branch" if options.has("delete") && options.has_only("delete quiet") => GitKind::DeleteBranch,
        "push" if options.has_only(PLAIN_PUSH) && options.operands.iter().all(|it| is_literal(it)) => GitKind::Push,
        "branch" if is_plain_branch("") => GitKind::Branch,
        "switch" if is_plain_branch("create") => GitKind::Branch,
        "checkout" if is_plain_branch("b") && (options.has("b track") || !is_commit(options.operand(0))) => {
            GitKind::Branch
        }
        _ => GitKind::Other,
    }
}

fn discards(call: &Call, command: &str, options: &Options) -> bool {
    let verb = options.operand(0);
    match command {
        "restore" | "clean" | "rm" | "checkout-index" | "read-tree" | "submodule" | "reflog" => true,
        "filter-branch" | "filter-repo" => true,
        "push" | "send-pack" => {
            options.has("force force-with-lease force-if-includes delete mirror prune")
                || options.operands.iter().any(|refspec| refspec.starts_with(['+', ':']))
        }
        "reset" => options.has("hard merge"),
        "checkout" => options.has("force B patch pathspec-from-file") || names_files(call, options),
        "switch" => options.has("force force-create discard-changes"),
        "branch" => options.has("force D M C"),
        "tag" | "update-ref" => options.has("force d delete"),
        "refs" | "history" => among(verb, "delete drop"),
        "stash" => among(verb, "drop clear"),
        "worktree" => verb == "remove" || options.has("B"),
        "merge" | "rebase" | "cherry-pick" | "revert" | "am" => options.has("abort skip"),
        _ => false,
    }
}

/// Whether `git checkout` overwrites files. A name that could be either a file's or a branch's counts as a file's.
fn names_files(call: &Call, options: &Options) -> bool {
    match options.operands.as_slice() {
        all if options.before_dashes.is_some_and(|before| before < all.len()) => true,
        _ if options.has("b orphan") => false,
        [] => false,
        [only] => options.before_dashes.is_none() && (only.starts_with(':') || git::is_path(call, only)),
        _ => true,
    }
}

/// Whether checking `name` out would leave every branch.
fn is_commit(name: &str) -> bool {
    name.contains(['~', '^'])
        || name.ends_with("HEAD")
        || ["origin/", "upstream/", "refs/", "tags/"].iter().any(|start| name.starts_with(start))
        || (name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Other settings can force a push, or switch the repository's hooks off.
fn is_harmless_setting(setting: &str) -> bool {
    let setting = setting.to_ascii_lowercase();
    [
        "user.",
        "alias.",
        "color.",
        "commit.gpgsign=",
        "core.quotepath=",
        "core.editor=true",
        "core.editor=:",
        "sequence.editor=true",
        "sequence.editor=:",
    ]
    .iter()
    .any(|start| setting.starts_with(start))
}
