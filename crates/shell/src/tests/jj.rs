//! jj's commands, and the kinds of request that cover them.

use super::{check, git_kinds};
use crate::GitKind;

#[test]
fn reading_tracking_and_rehearsing_are_free() {
    let lines = [
        "jj",
        "jj st",
        "jj --no-pager log -r 'main..@' -n 5",
        "jj diff -s --git",
        "jj --at-op @- show",
        "jj op log",
        "jj b l",
        "jj bookmark track main@origin",
        "jj file show -r @- README.md",
        "jj git fetch",
        "jj git remote list",
        "jj git push --dry-run",
        "jj config get user.name",
        "jj resolve --list",
        "jj workspace root",
        "jj workspace update-stale",
        "jj commit --help",
        "jj help abandon",
    ];
    check(lines.map(|line| (line, "")));
}

#[test]
fn each_action_has_the_kind_of_its_like_in_git() {
    for (kind, lines) in [
        (
            GitKind::Commit,
            "jj commit -m x\njj ci -m --help a\njj desc -m \"$M\"\njj new\njj split a -m x\njj b s main -r @-",
        ),
        (GitKind::Branch, "jj new main\njj edit abc\njj prev\njj bookmark create cart -r @"),
        (GitKind::Amend, "jj squash\njj absorb\njj describe -r @- -m x\njj describe abc -m x"),
        (GitKind::Merge, "jj new main cart\njj new -r main -r cart"),
        (GitKind::Rebase, "jj rebase -s abc -d main\njj new -B @"),
        (GitKind::CherryPick, "jj duplicate abc -o @"),
        (GitKind::Revert, "jj revert -r abc -o @"),
        (GitKind::Tag, "jj tag set v1"),
        (GitKind::Push, "jj git push\njj git --color never push -b cart\njj git push -c @-"),
        (GitKind::DeleteBranch, "jj bookmark forget cart"),
        (
            GitKind::Discard,
            "jj restore
            jj abandon $REVISION
            jj undo
            jj op restore abc
            jj b d cart
            jj bookmark set -B main -r abc
            jj tag set v1 --allow-move
            jj git push --deleted",
        ),
        (
            GitKind::Other,
            "jj git push --all
            jj git push --$HOW
            jj squash -i
            jj --ignore-immutable rebase -d main
            jj commit --config 'revset-aliases.x=y'
            jj new $REVISION
            jj split -r abc a
            jj workspace add ../other
            jj gerrit upload -r @-
            jj fix",
        ),
    ] {
        git_kinds::check(kind, lines);
    }
}

#[test]
fn the_action_and_its_folder_are_named() {
    check([
        ("jj ci -m x && jj git push", "jj commit, jj git push"),
        ("jj -R app b c cart; jj new --repository=src", "jj bookmark create in app, jj new in src"),
        ("jj util exec -- git push --force", "git push --force"),
        ("jj git init --colocate; jj resolve; jj my-alias", "unknown jj, unknown jj, unknown jj"),
    ]);
}
