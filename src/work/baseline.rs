//! The tree that the agent's work is measured from, which takes in what others change.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::trees::{Blob, Delta, Needs, Tree, Trees};

/// An edit that is not the agent's: the person's own, or what a pull brought in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExternalEdit {
    pub from: Tree,
    pub to: Tree,
    /// The paths that differ between the two trees but are the agent's edits after all.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub except: BTreeSet<String>,
}

impl ExternalEdit {
    pub fn whole(from: &Tree, to: &Tree) -> Self {
        Self { from: from.clone(), to: to.clone(), except: BTreeSet::new() }
    }
}

/// A tree, and the external edits since. Those are only noted, so that hooks stay fast; [`Baseline::measure`] applies
/// them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    tree: Tree,
    #[serde(rename = "shifts", default, skip_serializing_if = "Vec::is_empty")]
    external_edits: Vec<ExternalEdit>,
}

/// What the agent has changed since a baseline.
pub struct Edits {
    pub base: Tree,
    pub paths: Vec<String>,
    /// Files in which someone else's lines cannot be told from the agent's.
    pub shared: BTreeSet<String>,
}

impl Baseline {
    pub fn at(tree: &Tree) -> Self {
        Self { tree: tree.clone(), external_edits: Vec::new() }
    }

    pub fn add_external_edit(&mut self, edit: &ExternalEdit) {
        // Edits in a row become one, so that the trees between them can be pruned.
        match self.external_edits.last_mut() {
            None if self.tree == edit.from && edit.except.is_empty() => self.tree = edit.to.clone(),
            Some(last) if last.to == edit.from && last.except.is_empty() && edit.except.is_empty() => {
                last.to = edit.to.clone()
            }
            _ => self.external_edits.push(edit.clone()),
        }
    }

    pub fn external_edit_count(&self) -> usize {
        self.external_edits.len()
    }

    /// What the agent has changed between this baseline and `now`, with the external edits left out.
    ///
    /// Each external edit is replayed onto the baseline's tree, file by file, and the result is compared with `now`.
    /// Say that the baseline has `a.kt` and `b.kt`. The agent changes line 1 of `a.kt`. Between two turns the person
    /// changes `b.kt` and line 9 of `a.kt`, which is one external edit:
    ///
    /// - `b.kt` was still as in the baseline, so the person's version simply takes its place there.
    /// - `a.kt` already held the agent's line. The person's edit alone is merged into the baseline's version, which
    ///   gains line 9 and keeps its old line 1.
    ///
    /// The comparison with `now` then shows only line 1 of `a.kt`. Had the person changed line 1 too, the merge would
    /// conflict: the baseline would keep its version, and `a.kt` would be listed in [`Edits::shared`].
    pub fn measure(&self, trees: &Trees, now: &Tree) -> Result<Edits> {
        let (base, shared) = self.replay(trees, &mut Vec::new())?;
        Ok(Edits { paths: trees.changed(&base, now)?, base, shared })
    }

    /// Adds what [`Self::measure`] reads, and returns the tree that it compares with.
    pub fn add_needs(&self, trees: &Trees, needs: &mut Needs) -> Result<Tree> {
        let edited = self.external_edits.iter().flat_map(|edit| [&edit.from, &edit.to]);
        needs.outlines.extend(edited.chain([&self.tree]).cloned());
        Ok(self.replay(trees, &mut needs.blobs)?.0)
    }

    /// Returns the tree with the external edits, and the files in which they conflict. What it merges goes in `read`.
    fn replay(&self, trees: &Trees, read: &mut Vec<Blob>) -> Result<(Tree, BTreeSet<String>)> {
        // The baseline is kept as the files in which it differs from `position`, so that the cost follows the size of the
        // agent's work, and not that of the others' edits.
        let (mut position, mut ours) = (&self.tree, BTreeMap::<String, Option<Blob>>::new());
        let mut shared = BTreeSet::new();
        // The agent's own version stays the agent's when it comes back, as from a stash.
        let mut agents: BTreeSet<(String, Option<Blob>)> = BTreeSet::new();
        for edit in &self.external_edits {
            for Delta { path, old, .. } in trees.deltas(position, &edit.from)? {
                ours.entry(path).or_insert(old);
            }
            let holds_any = |folder: &str| {
                let first_after = [
                    ours.range(folder.to_owned()..).next().map(|it| it.0),
                    edit.except.range(folder.to_owned()..).next(),
                ];
                first_after.into_iter().flatten().any(|path| path.starts_with(folder))
            };
            for Delta { path, old, new } in trees.deltas_within(&edit.from, &edit.to, holds_any)? {
                if edit.except.contains(&path) || agents.contains(&(path.clone(), new.clone())) {
                    ours.entry(path).or_insert(old);
                    continue;
                }
                let Some(version) = ours.get_mut(&path) else { continue };
                if *version == old {
                    *version = new;
                    continue;
                }
                if *version != new {
                    let merged = match (&*version, &old, &new) {
                        (Some(ours), Some(old), Some(new)) => {
                            read.extend([ours, old, new].map(Blob::clone));
                            trees.merge(ours, old, new)?
                        }
                        _ => None,
                    };
                    match merged {
                        Some(merged) => *version = Some(merged),
                        None => drop(shared.insert(path.clone())),
                    }
                }
                agents.insert((path, old));
            }
            position = &edit.to;
        }
        Ok((trees.edit(position, &ours)?, shared))
    }
}
