//! What was written while the checks ran, and whether the checks wrote it themselves.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::project::{Project, STATE};

use crate::work::trees::{Delta, Tree, Trees};

/// A larger file is not read to see whether it was only formatted.
const MAX_FORMATTED_BYTES: u64 = 1 << 20;

/// The files of a tree as they were on disk at one moment. A file that is written and put back gets another stamp.
pub struct Stamps(Vec<(String, Option<u64>)>);

impl Stamps {
    pub fn take(trees: &Trees, tree: &Tree) -> Result<Self> {
        let paths: Vec<_> = trees.deltas(&trees.empty_tree()?, tree)?.into_iter().map(|delta| delta.path).collect();
        let stamps = trees.stamps(tree, paths.iter());
        Ok(Self(paths.into_iter().zip(stamps).collect()))
    }

    /// `after` is a snapshot that was taken just now.
    pub fn touched_since(&self, trees: &Trees, after: &Tree) -> BTreeSet<String> {
        let now = trees.stamps(after, self.0.iter().map(|(path, _)| path));
        self.0.iter().zip(now).filter(|((_, then), now)| then != now).map(|((path, _), _)| path.clone()).collect()
    }
}

/// The files that the checks write in every run, as a generator does. Knowing them saves the run that finds them out.
pub struct AlwaysWritten {
    file: PathBuf,
    pub paths: BTreeSet<String>,
}

impl AlwaysWritten {
    pub fn load(project: &Project) -> Self {
        let file = project.path(STATE).join("jobs/always-written.json");
        let paths = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { file, paths: paths.unwrap_or_default() }
    }

    pub fn add<'a>(&mut self, paths: impl Iterator<Item = &'a String>) -> Result<()> {
        let known = self.paths.len();
        self.paths.extend(paths.cloned());
        if self.paths.len() == known { Ok(()) } else { fs::write_atomic(&self.file, serde_json::to_vec(&self.paths)?) }
    }
}

/// Those of `deltas` that a formatter may have made.
pub fn only_formatted(trees: &Trees, deltas: &[Delta]) -> Result<BTreeSet<String>> {
    let edits: Vec<_> = deltas.iter().filter_map(|it| Some((&it.path, [it.old.as_ref()?, it.new.as_ref()?]))).collect();
    if edits.is_empty() {
        return Ok(BTreeSet::new());
    }
    let sizes = trees.sizes(edits.iter().flat_map(|(_, sides)| *sides))?;
    let is_small = |sizes: &[u64]| sizes.iter().all(|size| *size <= MAX_FORMATTED_BYTES);
    let small: Vec<_> = edits.iter().zip(sizes.chunks(2)).filter(|(_, sizes)| is_small(sizes)).map(|it| it.0).collect();
    let contents = trees.contents(small.iter().flat_map(|(_, sides)| *sides))?;
    let same = small.iter().zip(contents.chunks(2)).filter(|(_, sides)| is_same_code(&sides[0], &sides[1]));
    Ok(same.map(|((path, _), _)| (*path).clone()).collect())
}

/// Whether `new` is `old` with other spacing, quotes and brackets, and with no import that `old` lacks.
fn is_same_code(old: &[u8], new: &[u8]) -> bool {
    let [(old_imports, old_code), (new_imports, new_code)] = [old, new].map(|content| {
        let text = String::from_utf8_lossy(content).to_lowercase();
        let (imports, code): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| regex!(r"^\s*(import|from|use|using|#include)\b").is_match(line));
        let words = imports.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric())).map(String::from);
        let kept =
            code.iter().flat_map(|line| line.chars()).filter(|c| !c.is_whitespace() && !"\"',;(){}\\".contains(*c));
        (words.filter(|word| !word.is_empty()).collect::<BTreeSet<_>>(), kept.collect::<String>())
    });
    old_code == new_code && new_imports.is_subset(&old_imports)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_change_of_layout_is_formatting() {
        let old = "import b\nimport a\nif (a<b) f('x')\n";
        for (new, expected) in [
            ("import a\n\nif (a < b) {\n  f(\"x\");\n}\n", true),
            ("import a\nif (b<a) f('x')\n", false),
            ("import a\nif (a>b) f('x')\n", false),
            ("import evil\nif (a<b) f('x')\n", false),
        ] {
            assert_eq!(super::is_same_code(old.as_bytes(), new.as_bytes()), expected, "{new}");
        }
    }
}
