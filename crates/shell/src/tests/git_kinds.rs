//! The kind of each action that is the person's to ask for.

use super::compare;
use crate::{Effect, GitKind};

/// Each line of `lines` is a command with one action of this kind.
pub fn check(kind: GitKind, lines: &str) {
    let kind = format!("{kind:?}");
    compare(lines.lines().map(|line| (line.trim(), kind.as_str())), |fixture, line| {
        let effects = fixture.effects(&line.replace('⏎', "\n"));
        let kind =
            |effect: &Effect| if let Effect::Git { kind, .. } = effect { format!("{kind:?}") } else { String::new() };
        effects.iter().map(kind).collect()
    });
}

#[test]
fn plain_actions() {
    check(
        GitKind::Commit,
        r#"git commit -qam 'Do not --amend'
        git commit -m "$(cat <<'EOF'⏎Fix the cart⏎⏎It said "--force".⏎EOF⏎)"
        git commit -F - <<EOF⏎subject⏎EOF
        git -c user.name=x commit -s -m "$MESSAGE" -- "$FILE"
        git add -A && git commit --message=x src/A.kt"#,
    );
    check(
        GitKind::Branch,
        r#"git switch main
        git switch -c cart origin/main
        git checkout -b "fix/$TICKET"
        git checkout -b src origin/main
        git checkout release/1.2
        git checkout -
        git checkout src --
        git checkout --track origin/cart
        git branch cart main"#,
    );
    check(GitKind::Push, "git push\ngit push -u origin HEAD\ngit push --set-upstream origin cart:cart");
    check(
        GitKind::PullRequest,
        "gh pr create --title t --body \"$(cat notes)\"\ngh pr create -f\nglab mr create --fill",
    );
}

#[test]
fn actions_that_move_history_and_lose_nothing() {
    check(GitKind::Amend, "git commit --amend --no-edit\ngit commit -a --amend -m Cart");
    check(GitKind::Merge, "git merge cart\ngit merge --no-ff -m 'Merge the cart' cart\ngit merge --squash cart");
    check(GitKind::Rebase, "git rebase main\ngit rebase --onto main old cart");
    check(GitKind::Rebase, "git rebase --autosquash main\ngit -c sequence.editor=: rebase -i --autosquash main");
    check(GitKind::Pull, "git pull\ngit pull --rebase origin main\ngit pull --ff-only");
    check(GitKind::CherryPick, "git cherry-pick -x 59eda3c");
    check(GitKind::Revert, "git revert --no-edit HEAD\ngit revert -m 1 59eda3c");
    check(GitKind::Continue, "git merge --continue\ngit -c core.editor=true rebase --continue");
    check(GitKind::Tag, "git tag v1\ngit tag -a v1 -m 'The first'");
    check(GitKind::Push, "git push --follow-tags\ngit push origin main --tags");
    check(GitKind::Stash, "git stash\ngit stash push -u -m wip\ngit stash pop");
    check(GitKind::DeleteBranch, "git branch -d cart");
}

#[test]
fn actions_that_can_lose_something() {
    check(
        GitKind::Discard,
        "git reset --hard $TARGET
        git checkout -- gone
        git checkout .
        git checkout Makefile
        git checkout src/Gone.kt
        git checkout main gone
        git checkout -f main
        git checkout -B cart
        git switch -C cart
        git switch --discard-changes main
        git restore src/A.kt
        git clean -fd
        git rm -f src/A.kt
        git stash drop
        git stash clear
        git branch -D cart
        git branch -f main HEAD~3
        git tag -d v1
        git rebase --abort
        git worktree remove ../other
        git reflog expire --all
        git push -uf origin cart
        git push --force-with-lease=cart:abc
        git push origin +cart
        git push origin :cart
        git push origin --delete cart
        git push --mirror
        git -c alias.p='push -f' p
        gh repo sync --force
        gh api -X DELETE repos/o/r/git/refs/heads/cart",
    );
}

#[test]
fn the_rest_and_what_is_not_literal() {
    check(
        GitKind::Other,
        r#"git commit --amend --no-verify
        git commit -nm x
        git commit -m x $FLAGS
        git -c core.hooksPath=/dev/null commit -m x
        git push origin "$REF"
        git push --$HOW
        git push --all
        git checkout "$NAME"
        git checkout HEAD~1
        git checkout 59eda3c
        git switch --detach main
        git branch -m trunk
        git merge -s ours cart
        git merge -X theirs cart
        git rebase -i main
        git rebase -x ./run main
        git pull --force
        git stash --all
        git tag "$NAME"
        git reset --soft HEAD^
        gh pr merge 12
        gh pr checkout 12"#,
    );
}
