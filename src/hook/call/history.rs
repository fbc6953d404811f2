//! Git work that is harmless, or a step of what was asked for, because of the state that the repository is in.

use std::path::Path;

use gatewalk_shell::{BranchWork, GitKind, Place, is_trunk};
use gatewalk_sys::git::{Checkout, Git};

use crate::gates::git;
use crate::work::worktree::{Grant, Turn};

/// What the earlier git steps of one call will have done.
#[derive(Default)]
pub(super) struct Steps {
    /// Whether each git step runs only if all before it have worked.
    is_chain: bool,
    /// Whether the line may take a merge, or a part of one, out of the index. The gate sees no such step.
    may_unstage: bool,
    /// Whether they run only if `gatewalk next` has ended well.
    pub follows_next: bool,
    /// Whether that `next` has come by now, and will have finished the work in hand.
    pub is_past_the_work: bool,
    head: Head,
    /// The commits whose changes they bring into a trunk.
    landed: Vec<String>,
    /// A squash into a trunk, which lands with the next commit.
    staged: Option<String>,
    has_uncommitted: bool,
    pub squashed: Vec<String>,
    /// Whether they leave a stash of the agent's, if any of them stashes.
    pub has_stash: Option<bool>,
    /// The stash from before the call that they bring back.
    pub unstashed: Option<String>,
}

#[derive(Default)]
enum Head {
    #[default]
    Unmoved,
    On(String),
    Unknown,
}

impl Steps {
    pub fn of_line(line: &str, cwd: &Path) -> Self {
        let chain = gatewalk_shell::git_chain(line, &Place { cwd, home: None });
        let follows_next = chain.iter().flatten().any(|step| step == "gatewalk next");
        let may_unstage = line
            .split_whitespace()
            .any(|word| ["reset", "restore", "rm", "read-tree"].contains(&word.trim_end_matches(';')));
        Self { is_chain: chain.is_some(), may_unstage, follows_next, ..Self::default() }
    }

    /// The kind of request that covers the work here. Git is asked only where the person's words would then allow it.
    pub fn kind(&self, checkout: &Checkout, turn: Option<&Turn>, kind: GitKind, work: Option<&BranchWork>) -> GitKind {
        let allows = |kind| git::is_allowed(kind, turn);
        let has_done = |kind| turn.is_some_and(|turn| turn.git_done.contains(&kind));
        let may_catch_up =
            || allows(GitKind::Push) && turn.is_some_and(|it| it.grants.contains(&Grant::Perhaps(GitKind::Pull)));
        // Git leaves the message behind when a squash is undone by hand.
        let has_squashed = || has_done(GitKind::Merge) && checkout.git_dir.join("SQUASH_MSG").exists();
        let is_merging = || checkout.is_merging() || !self.squashed.is_empty() || has_squashed();
        // A call that stopped at a dialog is in `git_done` too, so the reflog has to show the reset.
        let has_uncommitted = || self.has_uncommitted || (has_done(GitKind::Other) && follows_a_reset(checkout));
        match (kind, work) {
            _ if allows(kind) => kind,
            // An agent has no editor for an interactive rebase, so it squashes and splits with a reset and new commits.
            (GitKind::Other, Some(BranchWork::Uncommit)) if allows(GitKind::Amend) => GitKind::Amend,
            (GitKind::Commit | GitKind::Rebase, Some(BranchWork::Fixup)) if allows(GitKind::Amend) => GitKind::Amend,
            (GitKind::Commit, _) if allows(GitKind::Amend) && has_uncommitted() => GitKind::Amend,
            // A commit is the usual way to finish a merge.
            (GitKind::Commit, _) if allows(GitKind::Continue) && is_merging() => GitKind::Continue,
            // It brings in nothing that a merge could not.
            (GitKind::CherryPick, _) if allows(GitKind::Merge) => GitKind::Merge,
            // Work on a branch starts from its latest commit.
            (GitKind::Pull, Some(BranchWork::Pull { only_forward: true, .. })) if allows(GitKind::Branch) => {
                GitKind::Branch
            }
            // Git turns a push down until the branch has what its remote has gained.
            (GitKind::Pull, Some(BranchWork::Pull { from, .. }))
                if may_catch_up() && (from.is_none() || *from == self.branch(checkout)) =>
            {
                GitKind::Push
            }
            (GitKind::Continue, _) if may_catch_up() && has_done(GitKind::Pull) => GitKind::Push,
            (GitKind::Discard, Some(BranchWork::Delete(refs)))
                if allows(GitKind::DeleteBranch) && refs.iter().all(|name| self.has_landed(checkout, name)) =>
            {
                GitKind::DeleteBranch
            }
            (GitKind::Discard, Some(BranchWork::Rewrite(branch)))
                if git::may_push_rewritten(turn)
                    && branch.clone().or_else(|| self.branch(checkout)).is_some_and(|it| !is_trunk(&it)) =>
            {
                GitKind::Push
            }
            _ => kind,
        }
    }

    pub fn add(&mut self, checkout: &Checkout, kind: GitKind, work: Option<&BranchWork>) {
        match (kind, work) {
            (_, Some(BranchWork::Merge { source, squashes })) => {
                let commit = parse(checkout, &format!("{source}^{{commit}}"));
                self.squashed.extend(commit.clone().filter(|_| *squashes));
                let lands = self.is_chain && self.branch(checkout).is_some_and(|it| is_trunk(&it));
                match commit.filter(|_| lands) {
                    commit if *squashes => self.staged = commit,
                    commit => self.landed.extend(commit),
                }
            }
            (GitKind::Stash, Some(BranchWork::Unstash)) => {
                let is_from_before = self.has_stash.replace(false).is_none();
                self.unstashed = is_from_before.then(|| parse(checkout, "refs/stash")).flatten();
            }
            (_, Some(BranchWork::Uncommit)) => self.has_uncommitted = true,
            (GitKind::Stash, _) => self.has_stash = Some(true),
            (GitKind::Commit | GitKind::Continue, _) => {
                let concluded = self.staged.take().or_else(|| self.merge_in_hand(checkout));
                self.landed.extend(concluded.filter(|_| !self.may_unstage));
            }
            (_, Some(BranchWork::Switch(branch))) if self.is_chain => {
                (self.head, self.staged) = (Head::On(branch.clone()), None);
            }
            (GitKind::Branch | GitKind::Other, _) | (GitKind::Discard, None) | (_, Some(BranchWork::Switch(_))) => {
                (self.head, self.staged) = (Head::Unknown, None);
            }
            _ => {}
        }
    }

    /// What an earlier call was merging into a trunk when a conflict stopped it. A stash ends that merge.
    fn merge_in_hand(&self, checkout: &Checkout) -> Option<String> {
        let is_untouched = matches!(self.head, Head::Unmoved) && self.has_stash.is_none();
        let lands =
            self.is_chain && is_untouched && checkout.is_merging() && is_trunk(&checkout.branch().ok().flatten()?);
        lands.then(|| parse(checkout, "MERGE_HEAD"))?
    }

    fn branch(&self, checkout: &Checkout) -> Option<String> {
        match &self.head {
            Head::Unmoved => checkout.branch().ok()?.or_else(|| checkout.branch_in_rebase()),
            Head::On(branch) => Some(branch.clone()),
            Head::Unknown => None,
        }
    }

    /// Only a trunk counts as holding the changes, since any other branch may be the next to be deleted.
    fn has_landed(&self, checkout: &Checkout, name: &str) -> bool {
        let ask = |arguments: &[&str]| Git::at(&checkout.top).args(arguments).answer().ok().flatten();
        let Some(commit) = parse(checkout, &format!("{name}^{{commit}}")) else { return false };
        let refs = ask(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]).unwrap_or_default();
        let is_a_trunk = |name: &&str| {
            let remote = || Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
            name.strip_prefix("refs/heads/")
                .or_else(remote)
                .is_some_and(|it| is_trunk(it) && !it.starts_with("release"))
        };
        let trunks = || refs.lines().filter(is_a_trunk);
        let is_ancestor =
            |holder: &str| ask(&["rev-list", "-1", &commit, &format!("^{holder}")]).is_some_and(|it| it.is_empty());
        // A squash leaves no ancestry, but merging the branch again would change nothing.
        let adds_nothing = |trunk: &str| {
            let merged = ask(&["merge-tree", "--write-tree", trunk, &commit]);
            merged.is_some() && merged == parse(checkout, &format!("{trunk}^{{tree}}"))
        };
        self.landed.iter().map(String::as_str).chain(trunks()).any(is_ancestor) || trunks().any(adds_nothing)
    }
}

/// Whether HEAD has gained nothing but commits since a reset moved it. A stash logs a reset to HEAD itself.
fn follows_a_reset(checkout: &Checkout) -> bool {
    let moves = Git::at(&checkout.top).args(["reflog", "-n20", "--format=%gs"]).answer().ok().flatten();
    let last = moves.iter().flat_map(|it| it.lines()).find(|it| !it.starts_with("commit"));
    last.is_some_and(|it| it.starts_with("reset: ") && !it.ends_with(" HEAD"))
}

fn parse(checkout: &Checkout, name: &str) -> Option<String> {
    Git::at(&checkout.top).args(["rev-parse", "-q", "--verify", "--end-of-options", name]).answer().ok()?
}
