//! From a list of archives to declarations, with no JVM. docs/api-decoding.md says how.

mod annotation;
mod archive;
mod declaration;
mod diff;
mod entry;
mod find;
mod import;
mod index;
mod java;
mod kotlin;
pub mod levels;
mod nearest;
mod source;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
pub use archive::read_entry;
pub use declaration::Declaration;
use declaration::{dotted, last_part};
pub use diff::diff;
use entry::Decoded;
pub use entry::parse as parse_class;
pub use import::Import;
use index::{Index, Role, Row};
pub use nearest::most_alike;
pub use source::source;

/// An archive's position, and an entry's name.
type EntryKey = (usize, String);

/// A classpath. Where two archives hold one class, the earlier wins.
pub struct Library {
    indexes: Vec<Index>,
    warnings: RefCell<Vec<String>>,
    /// The entries that were decoded so far; `None` for one that cannot be read.
    decoded: RefCell<HashMap<EntryKey, Option<Rc<Decoded>>>>,
    /// The positions of the archives that have each package.
    packages: OnceCell<HashMap<String, Vec<usize>>>,
    /// Whether each annotation that was met so far is an opt-in marker.
    markers: RefCell<HashMap<String, bool>>,
}

impl Library {
    /// Indexes the archives that `cache` does not know yet. One that cannot be read is skipped with a warning.
    pub fn open(archives: &[PathBuf], cache: Option<&Path>) -> Result<Self> {
        let mut seen = HashSet::new();
        let archives: Vec<_> = archives.iter().filter(|path| seen.insert(*path)).collect();
        let (mut indexes, mut warnings) = (Vec::new(), Vec::new());
        for (path, index) in archives.iter().zip(in_parallel(&archives, |path| Index::open(path, cache))) {
            match index {
                Ok(index) => {
                    warnings.extend_from_slice(index.warnings());
                    indexes.push(index);
                }
                Err(error) => warnings.push(format!("skipped {}: {error:#}", path.display())),
            }
        }
        Ok(Self {
            indexes,
            warnings: warnings.into(),
            decoded: RefCell::default(),
            packages: OnceCell::new(),
            markers: RefCell::default(),
        })
    }

    /// Indexes the archives' members too, so that no later question has to wait for that.
    pub fn index_members(&self) {
        in_parallel(&self.indexes.iter().filter(|it| it.lacks_members()).collect::<Vec<_>>(), |it| it.index_members());
    }

    /// What was skipped so far. Classes are read on demand, so ask after the look-ups.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.borrow().clone()
    }

    pub(super) fn warn(&self, warning: String) {
        if !self.warnings.borrow().contains(&warning) {
            self.warnings.borrow_mut().push(warning);
        }
    }

    /// The rows whose name is `symbol` or ends with it, each with its archive's position.
    fn rows_ending(&self, symbol: &str) -> Vec<(usize, Row<'_>)> {
        let rows = self.indexes.iter().enumerate();
        rows.flat_map(|(at, index)| index.rows_named(last_part(symbol)).into_iter().map(move |row| (at, row)))
            .filter(|(_, row)| declaration::ends_with_parts(row.name, symbol))
            .collect()
    }

    /// The rows of a qualified name. Only the archives with a package that it may be in are asked, since nearly all
    /// have a `Builder` or a `Companion`.
    fn rows(&self, qualified: &str) -> Vec<(usize, Row<'_>)> {
        let qualified = dotted(qualified);
        let packages = qualified.match_indices('.').map(|(dot, _)| &qualified[..dot]).chain([""]);
        let holders: BTreeSet<usize> = packages.flat_map(|package| self.archives_of(package)).copied().collect();
        holders
            .into_iter()
            .flat_map(|at| self.indexes[at].rows_of(&qualified).into_iter().map(move |row| (at, row)))
            .collect()
    }

    fn archives_of(&self, package: &str) -> &[usize] {
        let gather = || {
            let mut packages = HashMap::<_, Vec<_>>::new();
            for (at, index) in self.indexes.iter().enumerate() {
                index.packages().for_each(|package| packages.entry(dotted(package)).or_default().push(at));
            }
            packages
        };
        self.packages.get_or_init(gather).get(package).map_or(&[], Vec::as_slice)
    }

    fn decode(&self, at: usize, row: &Row) -> Option<Rc<Decoded>> {
        let key = (at, row.entry.to_owned());
        if let Some(known) = self.decoded.borrow().get(&key) {
            return known.clone();
        }
        let index = &self.indexes[at];
        let decoded = index.decode(row).map(Rc::new);
        let decoded = decoded.map_err(|error| self.warn(archive::skipped(index.path(), row.entry, &error))).ok();
        self.decoded.borrow_mut().insert(key, decoded.clone());
        decoded
    }

    /// What a row names, as its own entry declares it.
    fn declarations(&self, at: usize, row: &Row) -> Vec<Declaration> {
        let Some(decoded) = self.decode(at, row) else { return Vec::new() };
        let is_named = |found: &&Declaration| {
            found.kind.is_class() == (row.role == Role::Class) && dotted(&found.name) == row.name
        };
        decoded.declarations.iter().filter(is_named).cloned().collect()
    }

    /// A class, with the restrictions of the classes around it.
    fn class(&self, qualified: &str) -> Option<Declaration> {
        let (at, row) = self.rows(qualified).into_iter().find(|(_, row)| row.role == Role::Class)?;
        let mut class = self.declarations(at, &row).pop()?;
        if let Some(outer) = class.owner().and_then(|outer| self.class(outer)) {
            class.restrict_by(&outer);
        }
        Some(class)
    }
}

/// Maps on every core and keeps the order.
fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || -> Vec<(usize, R)> {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, work(items.get(at)?)))).collect()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..cores.min(items.len()).min(8)).map(|_| scope.spawn(take_turns)).collect();
        let mut results = take_turns();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
