//! Code that is being moved stands in two places for a while, since its new place is written first.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use gatewalk_sys::diff::{FileDiff, LineKind};
use itertools::Itertools;

use crate::work::trees::{Tree, Trees};

/// Fewer added lines are not worth a search.
const MIN_LINES: usize = 20;
/// At least this share of a file's added lines has to stand in one other file.
const MIN_PERCENT: usize = 75;
/// The other file is looked for by this many of the longest lines.
const SEARCHED_LINES: usize = 5;
/// Each search reads the whole tree.
const MAX_SEARCHES: usize = 3;

/// Takes out of `files` the added lines that are plainly a copy of some other file's in `tree`.
pub fn drop_from(files: &mut [FileDiff], trees: &Trees, tree: &Tree) -> Result<()> {
    let large = files.iter_mut().filter(|file| file.lines(LineKind::Added).count() >= MIN_LINES);
    for file in large.take(MAX_SEARCHES) {
        let added =
            file.lines(LineKind::Added).map(|line| line.text.trim()).filter(|line| !line.is_empty()).collect_vec();
        let longest = added.iter().sorted_by_key(|line| Reverse(line.len())).take(SEARCHED_LINES);
        let patterns = longest.flat_map(|line| ["-e", &line[..line.floor_char_boundary(500)]]);
        let found = trees.grep(tree, &["-F"].into_iter().chain(patterns).collect_vec(), &[])?;
        let hits = found.into_iter().map(|(path, _)| path).filter(|path| path != file.path()).counts();
        let Some((source, _)) = hits.into_iter().sorted().max_by_key(|(_, hits)| *hits) else { continue };
        let source = trees.text(tree, &source)?;
        let known: HashSet<_> = source.lines().map(str::trim).collect();
        if added.iter().filter(|line| known.contains(*line)).count() * 100 >= added.len() * MIN_PERCENT {
            for hunk in &mut file.hunks {
                hunk.retain(|line| line.kind != LineKind::Added || !known.contains(line.text.trim()));
            }
        }
    }
    Ok(())
}
