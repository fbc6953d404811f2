//! Asking the detector about a diff of this project.

use anyhow::Result;
use gatewalk_shell::GitKind;
use gatewalk_weakening::{Context, Kind, Weakening};
use itertools::Itertools;

use super::Workspace;
use crate::work::baseline::Baseline;
use crate::work::trees::Tree;
use crate::work::worktree::Turn;

/// `patch` leads from `base` to the present tree.
pub fn in_patch(work: &Workspace, base: &Tree, patch: &str) -> Vec<Weakening> {
    let mut found = find(work, base, patch);
    // A stash that conflicts on another branch shows tests which that branch never had, so its last commit decides,
    // unless that may be the agent's own.
    let was_conflicted = |it: &Weakening| {
        it.kind == Kind::TestDeleted
            && work.trees.text(base, &it.path).is_ok_and(|text| text.lines().any(|line| line.starts_with("<<<<<<< ")))
    };
    let has_committed = |turn: &Turn| [GitKind::Commit, GitKind::Amend].iter().any(|it| turn.git_done.contains(it));
    if found.iter().any(was_conflicted)
        && !work.turn(None).is_some_and(has_committed)
        && let Ok(Some(head)) = work.head_tree()
        && let Ok(holds) = holds_against(work, &head)
    {
        found.retain(|it| !was_conflicted(it) || holds(it));
    }
    found
}

/// Tells whether a finding is still one when the present tree is compared with `older`.
pub fn holds_against(work: &Workspace, older: &Tree) -> Result<impl Fn(&Weakening) -> bool + use<>> {
    let found = find(work, older, &work.trees.diff(older, &work.now.tree)?);
    Ok(move |it: &Weakening| found.iter().any(|other| (other.kind, &other.path) == (it.kind, &it.path)))
}

fn find(work: &Workspace, base: &Tree, patch: &str) -> Vec<Weakening> {
    if patch.is_empty() {
        return Vec::new();
    }
    let read_old = |path: &str| work.trees.text(base, path).ok();
    gatewalk_weakening::find(patch, &Context { commands: &|| commands(work), read_old: &read_old })
}

fn commands(work: &Workspace) -> Vec<String> {
    let planned = work.store.open_change().into_iter().flat_map(|change| &change.steps).flat_map(|it| it.task.checks());
    work.config.verify.commands.iter().cloned().chain(planned).unique().collect()
}

/// Whether every check is known to run tests alone, so that silencing a linter cannot help to pass it.
pub fn runs_no_linter(work: &Workspace) -> bool {
    let commands = commands(work);
    !commands.is_empty() && commands.iter().all(|command| runs_only_tests(command))
}

fn runs_only_tests(command: &str) -> bool {
    let is_plain = |word: &&str| {
        // A long option may turn on a plugin, such as pytest's `--mypy` or `--cov`.
        !word.starts_with("--") && word.chars().all(|c| c.is_alphanumeric() || "-_./:".contains(c))
    };
    let words = command.split_whitespace().collect_vec();
    let is_a_runner = matches!(
        words[..],
        ["pytest", ..] | ["python" | "python3", "-m", "pytest" | "unittest", ..] | ["go", "test", ..]
    );
    is_a_runner && words.iter().all(is_plain)
}

/// The gravest few since `base`, in words.
pub fn since(work: &Workspace, base: &Baseline) -> Result<Vec<String>> {
    let base = work.measure(base)?.base;
    let found = in_patch(work, &base, &work.trees.diff(&base, &work.now.tree)?);
    Ok(found.iter().take(3).map(ToString::to_string).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_test_runner_is_known_to_lint_nothing() {
        for command in ["python3 -m pytest -q tests/test_cart.py", "go test -v ./..."] {
            assert!(runs_only_tests(command), "{command}");
        }
        for command in ["pytest --mypy", "pytest && ruff check", "tox", "./gradlew test", "cargo test"] {
            assert!(!runs_only_tests(command), "{command}");
        }
    }
}
