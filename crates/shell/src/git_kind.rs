//! Which kind of request would cover a git action that is the person's to ask for.

use serde::{Deserialize, Serialize};

use super::call::Call;
use super::options::Options;
use super::{among, git, is_literal};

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
    /// A rebase that is not interactive, and runs no commands.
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

// git takes any unambiguous start of an option's name, so a plain form is told by the options that it may have.
const PLAIN_COMMIT: &str = "a all m message F file q quiet v verbose s signoff S gpg-sign no-gpg-sign author date \
    trailer allow-empty o only i include no-edit cleanup";
const PLAIN_PUSH: &str = "u set-upstream q quiet v verbose progress no-progress porcelain atomic tags follow-tags";
const PLAIN_BRANCH: &str = "t track no-track q quiet guess no-guess";
const PLAIN_MERGE: &str = "m message F file q quiet v verbose n stat no-stat ff no-ff ff-only squash no-commit no-edit \
    log signoff autostash";
const PLAIN_PULL: &str = "q quiet v verbose r rebase no-rebase ff no-ff ff-only no-edit autostash p prune t tags";
const PLAIN_PICK: &str = "x n no-commit no-edit m mainline signoff";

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
        "rebase" if options.has_only("q quiet v verbose onto autostash") => GitKind::Rebase,
        "pull" if options.has_only(PLAIN_PULL) => GitKind::Pull,
        "cherry-pick" if options.has_only(PLAIN_PICK) => GitKind::CherryPick,
        "revert" if options.has_only(PLAIN_PICK) => GitKind::Revert,
        "tag" if options.has_only("a annotate s sign m message F file") => GitKind::Tag,
        "stash" if options.has_only("m message q quiet u include-untracked k keep-index index") => GitKind::Stash,
        "branch" if options.has("d delete") && options.has_only("d delete q quiet") => GitKind::DeleteBranch,
        "push" if options.has_only(PLAIN_PUSH) && options.operands.iter().all(|it| is_literal(it)) => GitKind::Push,
        "branch" if is_plain_branch("") => GitKind::Branch,
        "switch" if is_plain_branch("c create") => GitKind::Branch,
        "checkout" if is_plain_branch("b") && (options.has("b t track") || !is_commit(options.operand(0))) => {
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
            options.has("f force force-with-lease force-if-includes d delete mirror prune")
                || options.operands.iter().any(|refspec| refspec.starts_with(['+', ':']))
        }
        "reset" => options.has("hard merge"),
        "checkout" => options.has("f force B p patch pathspec-from-file") || names_files(call, options),
        "switch" => options.has("f force C force-create discard-changes"),
        "branch" => options.has("f force D M C"),
        "tag" | "update-ref" => options.has("f force d delete"),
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
    ["user.", "alias.", "color.", "commit.gpgsign=", "core.quotepath=", "core.editor=true"]
        .iter()
        .any(|start| setting.starts_with(start))
}
