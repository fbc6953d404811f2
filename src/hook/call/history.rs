//! Git work that is harmless, or a step of what was asked for, because of the state that the repository is in.

use gatewalk_shell::{BranchWork, GitKind, is_trunk};
use gatewalk_sys::git::{Checkout, Git};

use crate::gates::git;
use crate::work::worktree::{Merged, Turn};

pub(super) struct History<'a> {
    pub checkout: &'a Checkout,
    pub turn: Option<&'a Turn>,
    /// What agents have merged lately, and what the call merges before this step.
    pub merged: Vec<&'a Merged>,
    /// Whether one of the latter is a squash.
    pub has_squashed: bool,
}

impl History<'_> {
    /// The kind of request that covers the work here. Git is asked only where the person's words would then allow it.
    pub fn kind(&self, kind: GitKind, work: Option<&BranchWork>) -> GitKind {
        let allows = |kind| git::is_allowed(kind, self.turn);
        let is_squashing = || self.has_squashed || self.checkout.git_dir.join("SQUASH_MSG").exists();
        match (kind, work) {
            _ if allows(kind) => kind,
            // A commit is the usual way to finish a merge.
            (GitKind::Commit, _) if allows(GitKind::Continue) && (self.checkout.is_merging() || is_squashing()) => {
                GitKind::Continue
            }
            (GitKind::Discard, Some(BranchWork::Delete(refs)))
                if allows(GitKind::DeleteBranch) && refs.iter().all(|name| self.is_merged(name)) =>
            {
                GitKind::DeleteBranch
            }
            // A branch that was rebased or amended cannot be pushed in any other way.
            (GitKind::Discard, Some(BranchWork::Rewrite(branch)))
                if allows(GitKind::Push)
                    && (allows(GitKind::Rebase) || allows(GitKind::Amend))
                    && branch.clone().or_else(|| self.checkout.branch().ok()?).is_some_and(|it| !is_trunk(&it)) =>
            {
                GitKind::Push
            }
            _ => kind,
        }
    }

    fn is_merged(&self, name: &str) -> bool {
        let holders = self.merged.iter().map(|merged| merged.commit.as_str()).chain(["HEAD"]);
        let others = holders.map(|holder| format!("^{holder}"));
        let unmerged = Git::at(&self.checkout.top).args(["rev-list", "-1", "--ignore-missing", name]).args(others);
        commit(self.checkout, name).is_some() && unmerged.answer().is_ok_and(|it| it.as_deref() == Some(""))
    }
}

pub(super) fn commit(checkout: &Checkout, name: &str) -> Option<String> {
    let name = format!("{name}^{{commit}}");
    Git::at(&checkout.top).args(["rev-parse", "-q", "--verify", "--end-of-options", &name]).answer().ok()?
}
