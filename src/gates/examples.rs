//! Whoever writes in a layer has first seen an example of it in full.

use std::path::Path;

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::rules::Pack;
use crate::work::worktree::WorktreeState;

pub(super) const GATE: Definition = Definition::of(Gate::Examples);

/// `pack_dir` is where the reader finds the pack's files.
pub fn write(path: &str, reader: &str, worktree: &WorktreeState, pack: &Pack, pack_dir: &Path) -> Option<Refusal> {
    let layer = pack.layer_of(path).filter(|layer| !worktree.has_seen(reader, &layer.name))?;
    let example = pack_dir.join(pack.examples_for(layer, path).first()?);
    let why = format!("`{path}` lies in the {} layer, and you have not yet seen an example of it.", layer.name);
    Some(Refusal::new(Gate::Examples, why, format!("Read {} in full, then write again.", example.display())))
}

/// The skill that is required reading before a composable is written. It is noted like a layer.
pub const COMPOSE: &str = "gw-compose";

/// `skill` is where the reader finds it.
pub fn compose(path: &str, reader: &str, worktree: &WorktreeState, skill: &Path) -> Option<Refusal> {
    let why = format!("`{path}` gets a @Composable, and you have not yet read {COMPOSE}.");
    let step = format!("Load the {COMPOSE} skill, or read {} in full, then write again.", skill.display());
    (!worktree.has_seen(reader, COMPOSE)).then(|| Refusal::new(Gate::Examples, why, step))
}
