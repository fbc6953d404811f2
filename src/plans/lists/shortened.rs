//! Paths that a plan's writer has shortened, such as `domain/Cart.kt` or `app/.../Cart.kt`.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use gatewalk_jvm::build::{Layout, file_name, folders_above};
use gatewalk_sys::text;
use itertools::Itertools;

/// The project's files and those that the list creates, with their folders, each by its last part.
pub struct KnownPaths<'a> {
    root: &'a Path,
    created: BTreeSet<String>,
    by_name: OnceCell<HashMap<String, BTreeSet<String>>>,
}

fn is_gap(part: &str) -> bool {
    matches!(part, "..." | "…")
}

/// Whether `full` ends as `short` does, where a gap stands for any folders.
fn fits(short: &str, full: &str) -> bool {
    let (mut rest, mut is_after_gap) = (full.rsplit('/'), false);
    short.rsplit('/').all(|part| match (is_gap(part), std::mem::replace(&mut is_after_gap, is_gap(part))) {
        (true, _) => true,
        (false, true) => rest.any(|own| own == part),
        (false, false) => rest.next() == Some(part),
    })
}

impl<'a> KnownPaths<'a> {
    pub fn new(root: &'a Path, created: impl Iterator<Item = String>) -> Self {
        Self { root, created: created.filter(|path| !path.split('/').any(is_gap)).collect(), by_name: OnceCell::new() }
    }

    fn ending_as(&self, short: &str) -> Vec<&String> {
        let gather = || {
            let (mut by_name, files) = (HashMap::<_, BTreeSet<_>>::new(), Layout::at(self.root).map(|it| it.files));
            for file in files.iter().flatten().chain(&self.created) {
                for path in [&**file].into_iter().chain(folders_above(file)) {
                    by_name.entry(file_name(path).to_owned()).or_default().insert(path.to_owned());
                }
            }
            by_name
        };
        let named = self.by_name.get_or_init(gather).get(file_name(short)).into_iter().flatten();
        named.filter(|full| *full != short && fits(short, full)).collect()
    }

    /// What a task that names `path` may write, or why that cannot be told. A path with no gap may also be meant as
    /// it stands, so it stays.
    pub fn resolve(&self, path: &str, is_new: bool) -> Result<Vec<String>, String> {
        let has_gap = path.split('/').any(is_gap);
        let folder = path.rsplit_once('/').map(|(folder, _)| folder);
        let is_placed = is_new && folder.is_none_or(|folder| self.root.join(folder).is_dir());
        if !has_gap && (is_placed || path.contains('*') || self.root.join(path).exists()) {
            return Ok(vec![path.into()]);
        }
        let mut found: Vec<String> = self.ending_as(path).into_iter().filter(|_| !is_new).cloned().collect();
        if let Some(folder) = folder.filter(|folder| found.is_empty() && !self.root.join(folder).is_dir()) {
            found.extend(self.ending_as(folder).into_iter().map(|full| format!("{full}/{}", file_name(path))));
        }
        match found.len() {
            1 if has_gap => Ok(found),
            _ if has_gap => Ok(vec![path.split('/').map(|part| if is_gap(part) { "**" } else { part }).join("/")]),
            // The same package in main code and in tests is no reason to refuse a new file.
            2.. if !is_new && !self.created.contains(path) => {
                Err(format!("may be any of {}", text::short_list(&found)))
            }
            _ => Ok([path.into()].into_iter().chain(found).collect()),
        }
    }
}
