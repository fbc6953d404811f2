//! The kind of each action that is the person's to ask for.

use super::compare;
use crate::{Effect, GitKind};

/// Each line of `lines` is a command with one action of this kind.
fn check(kind: GitKind, lines: &str) {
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
        r#"git commit --amend --no-edit
        git commit --amen
        git commit -nm x
        git commit -m x $FLAGS
        git -c core.hooksPath=/dev/null commit -m x
        git push origin "$REF"
        git push --$HOW
        git push --force-w
        git push --tags
        git checkout "$NAME"
        git checkout HEAD~1
        git checkout 59eda3c
        git switch --detach main
        git branch -d cart
        git branch -m trunk
        git merge cart
        git rebase main
        git pull
        git stash
        git stash pop
        git tag v1
        git reset --soft HEAD^
        gh pr merge 12
        gh pr checkout 12"#,
    );
}
