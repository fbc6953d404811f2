//! The edits for a host that keeps its hooks in groups: `hooks.<event>` holds groups, and each group holds handlers.

use serde_json::{Value, json};

use super::Flaw;
use super::tree::{Tree, below};
use crate::hosts::files::runs_gatewalk;

fn groups_of(event: &str) -> Vec<String> {
    vec!["hooks".into(), event.into()]
}

fn handlers(group: &Value) -> &[Value] {
    group["hooks"].as_array().map_or(&[], Vec::as_slice)
}

/// The group and the position in it of each handler of ours.
fn ours(groups: &[Value]) -> Vec<(usize, usize)> {
    let within = |(index, group)| {
        let own = handlers(group).iter().enumerate().filter(|(_, handler)| runs_gatewalk(handler));
        own.map(move |(position, _)| (index, position))
    };
    groups.iter().enumerate().flat_map(within).collect()
}

/// Codex trusts a hook by its position, so a group is fixed in place or appended, never inserted.
pub(super) fn install(tree: &mut Tree, event: &str, matcher: Option<&str>, handler: &Value) -> Result<(), Flaw> {
    let path = groups_of(event);
    let mut wanted = json!({"hooks": [handler]});
    if let Some(matcher) = matcher {
        wanted["matcher"] = matcher.into();
    }
    let found = ours(tree.list(&path));
    if let [(index, position)] = found[..] {
        let group = &tree.list(&path)[index];
        if group["matcher"] == wanted["matcher"] && handlers(group)[position] == *handler {
            return Ok(());
        }
        if handlers(group).len() == 1 {
            return tree.set(&below(&path, index), &wanted);
        }
    }
    for (index, position) in found.into_iter().rev() {
        let place = smallest_part(tree, &path, index, position);
        tree.remove(&place);
    }
    tree.push(&path, &wanted)
}

pub(super) fn uninstall(tree: &mut Tree, event: &str, original: &Tree) {
    let path = groups_of(event);
    for (index, position) in ours(tree.list(&path)).into_iter().rev() {
        let place = smallest_part(tree, &path, index, position);
        tree.remove_and_prune(&place, original);
    }
}

/// What to remove along with a handler: its whole group, unless someone else's handler shares that.
fn smallest_part(tree: &Tree, path: &[String], index: usize, position: usize) -> Vec<String> {
    let group = below(path, index);
    if handlers(&tree.list(path)[index]).len() == 1 { group } else { below(&below(&group, "hooks"), position) }
}

/// Each group that `manager` marked as its own, with its event's path and its position.
fn managed(tree: &Tree, manager: &str) -> Vec<(Vec<String>, usize, Value)> {
    let mut found = Vec::new();
    for event in tree.value["hooks"].as_object().into_iter().flat_map(|events| events.keys()) {
        let path = groups_of(event);
        let marked = tree.list(&path).iter().enumerate().filter(|(_, group)| group["_managed_by"] == manager);
        found.extend(marked.map(|(index, group)| (path.clone(), index, group.clone())));
    }
    found
}

pub(super) fn suspend(tree: &mut Tree, manager: &str) {
    for (path, index, _) in managed(tree, manager).into_iter().rev() {
        tree.remove(&below(&path, index));
    }
}

pub(super) fn resume(tree: &mut Tree, manager: &str, original: &Tree) -> Result<(), Flaw> {
    for (path, _, group) in managed(original, manager) {
        if !tree.list(&path).contains(&group) {
            tree.push(&path, &group)?;
        }
    }
    Ok(())
}
