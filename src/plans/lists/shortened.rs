//! Paths that a plan's writer has shortened, such as `domain/Cart.kt` or `app/.../Cart.kt`.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use gatewalk_jvm::build::{Layout, file_name, folders_above};
use gatewalk_sys::text;
use itertools::Itertools;
use regex::Regex;

use super::boxes::regex;

/// What a plan says that it does to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Create,
    Modify,
    Unsaid,
}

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
    pub fn resolve(&self, path: &str, intent: Intent) -> Result<Vec<String>, String> {
        static GAP: LazyLock<Regex> = LazyLock::new(|| regex(r"(^|/)(?:\.\.\.|…)(\w)"));
        let path = &*if self.root.join(path).exists() { path.into() } else { GAP.replace_all(path, "$1.../$2") };
        let has_gap = path.split('/').any(is_gap);
        let folder = path.rsplit_once('/').map(|(folder, _)| folder).filter(|it| !self.root.join(it).is_dir());
        let is_placed = intent == Intent::Create && folder.is_none();
        if !has_gap && (is_placed || path.contains('*') || self.root.join(path).exists()) {
            return Ok(vec![path.into()]);
        }
        let mut found = Vec::from_iter(self.ending_as(path).into_iter().filter(|_| intent != Intent::Create).cloned());
        if found.len() > 1 && intent == Intent::Modify && !has_gap && !self.created.contains(path) {
            return Err(format!("may be any of {}", text::short_list(&found)));
        }
        if let Some(folder) = folder.filter(|_| found.is_empty()) {
            found.extend(self.ending_as(folder).into_iter().map(|full| format!("{full}/{}", file_name(path))));
        }
        Ok(match (has_gap, found.len() == 1) {
            (true, true) => found,
            (true, false) => vec![path.split('/').map(|part| if is_gap(part) { "**" } else { part }).join("/")],
            (false, is_one) => [path.into()].into_iter().chain(found.pop().filter(|_| is_one)).collect(),
        })
    }
}
