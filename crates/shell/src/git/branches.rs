//! The branches that a command works on, where they decide whether it can lose anything.

use crate::options::Options;
use crate::{among, is_literal};

const QUIET: &str = "quiet verbose progress porcelain";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BranchWork {
    /// It takes in this branch or commit, by a merge or a rebase onto it.
    Merge { source: String, squashes: bool },
    /// It leaves HEAD on this branch.
    Switch(String),
    /// It pulls this branch of a remote, or with `None` the upstream. With `only_forward` it makes no merge.
    Pull { from: Option<String>, only_forward: bool },
    /// It deletes these refs, and does nothing else.
    Delete(Vec<String>),
    /// It pushes over this branch, or with `None` over the current one, and only over commits that the branch once had.
    Rewrite(Option<String>),
    /// It brings the latest stash back.
    Unstash,
    /// It moves the branch to another commit and keeps every file, as the first half of a squash does.
    Uncommit,
    /// It is one of the two steps that amend an older commit: a fixup commit, or the rebase that folds it in.
    Fixup,
    /// It changes only files, so every branch stays where it is.
    Files,
}

/// Names of branches that a team shares.
pub fn is_trunk(branch: &str) -> bool {
    among(branch, "main master trunk develop dev stable production") || branch.starts_with("release")
}

pub fn of(command: &str, options: &Options) -> Option<BranchWork> {
    let is_name = |word: &&str| {
        is_literal(word)
            && !word.contains([':', '+', '*'])
            && !["refs/", "heads/"].iter().any(|it| word.starts_with(it))
    };
    let refs = |folder: &str, names: &[&str]| {
        let are_side_branches = !names.is_empty() && !names.iter().any(|name| is_trunk(name));
        are_side_branches.then(|| BranchWork::Delete(names.iter().map(|name| format!("{folder}/{name}")).collect()))
    };
    let has_only = |more: &str| options.has_only(&format!("{QUIET} {more}"));
    match (command, options.operands.as_slice()) {
        ("reset", [to]) if has_only("soft mixed") && (is_name(to) || options.has("soft")) && !among(to, "HEAD @") => {
            Some(BranchWork::Uncommit)
        }
        ("restore" | "clean", _) => Some(BranchWork::Files),
        (_, operands) if !operands.iter().all(is_name) => None,
        ("merge", [source]) => Some(BranchWork::Merge { source: source.to_string(), squashes: options.has("squash") }),
        ("pull", [] | [_] | [_, _]) => Some(BranchWork::Pull {
            from: options.operands.get(1).map(|branch| branch.to_string()),
            only_forward: options.has("ff-only") && has_only("ff-only prune"),
        }),
        ("stash", ["pop" | "apply"] | ["pop" | "apply", "stash@{0}"]) => Some(BranchWork::Unstash),
        ("commit", _) if options.has("fixup") => Some(BranchWork::Fixup),
        ("rebase", [_]) if options.has("autosquash") => Some(BranchWork::Fixup),
        ("rebase", [source]) if has_only("") => Some(BranchWork::Merge { source: source.to_string(), squashes: false }),
        ("rebase", [_, branch]) => Some(BranchWork::Switch(branch.to_string())),
        ("switch" | "checkout", [branch]) if has_only("") && !branch.starts_with(['-', '@']) => {
            Some(BranchWork::Switch(branch.to_string()))
        }
        ("branch", names) if options.has("D delete") && has_only("D delete force") => refs("refs/heads", names),
        ("push", [remote, names @ ..]) if options.has("delete") && has_only("delete") => {
            refs(&format!("refs/remotes/{remote}"), names)
        }
        // A fetch renews a lease, so the lease alone would let someone else's commits go.
        ("push", [] | [_] | [_, _])
            if options.has("force-with-lease")
                && options.value("force-with-lease").is_none()
                && options.has("force-if-includes")
                && has_only("force-with-lease force-if-includes set-upstream") =>
        {
            let branch = options.operands.get(1).filter(|branch| !among(branch, "HEAD @"));
            Some(BranchWork::Rewrite(branch.map(|branch| branch.to_string())))
        }
        _ => None,
    }
}
