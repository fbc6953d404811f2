//! What changed between two versions, for a caller.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use serde::Serialize;

use super::Library;
use super::declaration::{Declaration, Kind, qualify};

#[derive(Debug, Default, Serialize)]
pub struct Difference {
    pub removed: Vec<Declaration>,
    pub changed: Vec<Change>,
    pub added: Vec<Declaration>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub old: Declaration,
    pub new: Declaration,
}

/// Compares what is usable: a declaration that became hidden or internal is removed.
pub fn diff(old: &Library, new: &Library, symbol: Option<&str>) -> Result<Difference> {
    let surface = |library: &Library| symbol.map_or_else(|| Ok(library.everything()), |symbol| library.find(symbol));
    let (before, after) = (surface(old)?, surface(new)?);
    if let Some(symbol) = symbol.filter(|_| before.is_empty() && after.is_empty()) {
        let problem = Problem::new(format!("neither version has `{symbol}`"));
        let nearest = new.nearest(symbol);
        return Err(if nearest.is_empty() {
            problem
        } else {
            problem.hint(format!("nearest: {}", nearest.join(", ")))
        }
        .into());
    }
    let mut names = BTreeMap::<String, [Vec<Declaration>; 2]>::new();
    for (side, declarations) in [before, after].into_iter().enumerate() {
        for declaration in flattened(declarations) {
            names.entry(called(&declaration)).or_default()[side].push(declaration);
        }
    }
    let mut difference = Difference::default();
    names.into_values().for_each(|[before, after]| difference.compare(before, after));
    drop_members_of_listed_classes(&mut difference.removed);
    drop_members_of_listed_classes(&mut difference.added);
    Ok(difference)
}

impl Library {
    pub(super) fn everything(&self) -> Vec<Declaration> {
        let names: BTreeSet<_> = self.indexes.iter().flat_map(|index| index.rows()).map(|row| row.name).collect();
        let found = names.into_iter().flat_map(|name| self.exactly(name)).filter(Declaration::is_offered);
        let complete = |mut found: Declaration| {
            // Nested classes have rows of their own.
            found.facts.nested.clear();
            self.complete(found)
        };
        found.map(complete).collect()
    }
}

fn flattened(declarations: Vec<Declaration>) -> Vec<Declaration> {
    let mut all = Vec::new();
    for mut declaration in declarations {
        let members = std::mem::take(&mut declaration.members);
        all.push(declaration);
        all.extend(flattened(members));
    }
    all
}

/// The name that a caller writes, which stays the same when a static method moves into a companion.
fn called(declaration: &Declaration) -> String {
    match declaration.owner().and_then(|owner| owner.strip_suffix(".Companion")) {
        Some(class) => qualify(class, declaration.short_name()),
        None => declaration.name.clone(),
    }
}

fn drop_members_of_listed_classes(list: &mut Vec<Declaration>) {
    let classes = list.iter().filter(|found| found.kind.is_class() && found.kind != Kind::Companion);
    let classes: BTreeSet<_> = classes.map(|class| class.name.clone()).collect();
    list.retain(|found| !found.name.match_indices('.').any(|(dot, _)| classes.contains(&found.name[..dot])));
}

impl Difference {
    /// Leaves what `is_used` says a caller has, and so nothing that was added.
    pub fn keep(&mut self, is_used: impl Fn(&Declaration) -> bool) {
        self.removed.retain(&is_used);
        self.changed.retain(|change| is_used(&change.old));
        self.added.clear();
    }

    /// Pairs the overloads of one name: equal ones, then those with the same parameters, then each old one with the most alike new one.
    fn compare(&mut self, mut before: Vec<Declaration>, mut after: Vec<Declaration>) {
        let mut take = |before: &mut Vec<Declaration>, is_pair: &dyn Fn(&Declaration, &Declaration) -> bool| {
            let mut pairs = Vec::new();
            for old in std::mem::take(before) {
                match after.iter().position(|new| is_pair(&old, new)) {
                    Some(at) => pairs.push(Change { old, new: after.remove(at) }),
                    None => before.push(old),
                }
            }
            pairs
        };
        take(&mut before, &|old, new| old.qualified_signature == new.qualified_signature && old.lines() == new.lines());
        let pairs = take(&mut before, &|old, new| old.overload() == new.overload());
        self.changed.extend(pairs);
        // While the name has a new overload, a caller has something to move to.
        let mut taken = BTreeSet::new();
        for old in before {
            let likeness = |at: &usize| (strsim::sorensen_dice(&old.signature, &after[*at].signature) * 1e6) as u32;
            match (0..after.len()).max_by_key(likeness) {
                Some(at) => {
                    taken.insert(at);
                    self.changed.push(Change { old, new: after[at].clone() });
                }
                None => self.removed.push(old),
            }
        }
        self.added.extend((0..).zip(after).filter(|(at, _)| !taken.contains(at)).map(|(_, new)| new));
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |f: &mut fmt::Formatter<'_>, sign: char, lines: Vec<String>| {
            lines.iter().try_for_each(|line| writeln!(f, "  {sign} {line}"))
        };
        for removed in &self.removed {
            writeln!(f, "removed {}", removed.name)?;
            side(f, '-', removed.lines())?;
        }
        for Change { old, new } in &self.changed {
            writeln!(f, "changed {}", new.name)?;
            // Short names hide a type's move to another package.
            let is_move = old.lines() == new.lines();
            let lines = |of: &Declaration| if is_move { vec![of.qualified_signature.clone()] } else { of.lines() };
            side(f, '-', lines(old))?;
            side(f, '+', lines(new))?;
        }
        for added in &self.added {
            writeln!(f, "added {}", added.name)?;
            side(f, '+', added.lines())?;
        }
        write!(f, "{} removed, {} changed, {} added", self.removed.len(), self.changed.len(), self.added.len())
    }
}
