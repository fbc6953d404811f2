//! Makes an index's tables from the archive.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::{Head, Index, Role, Row, name_hash, row};
use crate::api::library::archive::{Archive, skipped};
use crate::api::library::declaration::{dotted, package_of};
use crate::api::library::entry::{self, BUILT_INS, CLASS, MODULE};
use crate::api::library::kotlin;

/// How many warnings are kept for each archive. The rest are only counted.
const MAX_WARNINGS: usize = 5;

/// Classes are named by the archive's directory. Only entries with top-level declarations are unpacked.
pub fn names(path: &Path) -> Result<(Head, String)> {
    let archive = Archive::new(path);
    let mut entries = archive.list(is_api)?;
    // Where a built-in has a class file too, the class file comes first.
    entries.sort_by_key(|(name, _)| !name.ends_with(CLASS));
    let modules = entries.iter().filter(|(name, _)| name.ends_with(MODULE));
    // A damaged module is reported below, when it is decoded.
    let files: HashSet<String> =
        modules.filter_map(|(_, place)| kotlin::files_of_module(&archive.read(*place).ok()?).ok()).flatten().collect();

    let (mut lines, mut packages, mut warnings) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (entry, place) in &entries {
        let mut add = |name: &str, role, package: String| {
            lines.push(Row { name: &dotted(name), role, entry, place: *place }.to_string());
            packages.insert(package);
        };
        let class = entry.strip_suffix(CLASS);
        if let Some(class) = class {
            add(class, Role::Class, package_of(class));
            if !files.contains(class) && !class.ends_with("Kt") {
                continue;
            }
        }
        match archive.read(*place).and_then(|bytes| entry::decode(path, entry, &bytes, &|_| None)) {
            Ok(decoded) => {
                for found in decoded.declarations.into_iter().filter(|found| !found.name.contains(char::is_control)) {
                    if !found.kind.is_class() {
                        add(&found.name, Role::TopLevel, found.facts.package);
                    } else if class.is_none() {
                        add(&found.name, Role::Class, found.facts.package);
                    }
                }
            }
            Err(error) => warnings.push(skipped(path, entry, &error)),
        }
    }
    let mut seen = HashSet::new();
    let mut lines: Vec<&str> = lines.iter().map(String::as_str).filter(|line| seen.insert(*line)).collect();
    lines.sort_by_key(|line| {
        let mut fields = line.split('\t');
        (fields.next(), fields.next())
    });
    let hashes: BTreeSet<_> = lines.iter().map(|line| name_hash(row::key(line))).collect();
    let head = Head {
        hashes: hashes.into_iter().flatten().collect(),
        packages: Vec::from_iter(packages).join("\n"),
        has_kotlin: entries.iter().any(|(name, _)| name.ends_with(MODULE)),
        is_partial: !warnings.is_empty(),
        warnings: shortened(warnings, path),
        ..Head::default()
    };
    Ok((head, lines.join("\n")))
}

/// A line for each name of a usable member, with the classes that declare one. This unpacks every class.
pub fn members(index: &Index) -> (Head, String) {
    // An archive of its own, so that an aar's unpacked jar does not stay in memory.
    let archive = Archive::new(index.path());
    let (mut owners, mut warnings) = (BTreeMap::<String, Vec<&str>>::new(), Vec::new());
    let unread = index.table.get().is_none().then(|| index.load("names")).flatten();
    let table = unread.as_ref().map_or_else(|| index.table(), |(_, table)| table);
    for row in table.lines().filter_map(Row::parse).filter(|row| row.role == Role::Class) {
        match archive.read(row.place).and_then(|bytes| entry::member_keys(row.entry, row.name, &bytes)) {
            Ok(keys) => {
                let keys = keys.into_iter().filter(|key| !key.contains(char::is_control));
                keys.for_each(|key| owners.entry(key).or_default().push(row.name));
            }
            Err(error) => warnings.push(skipped(index.path(), row.entry, &error)),
        }
    }
    let lines = owners.into_iter().map(|(member, owners)| format!("{member}\t{}\n", owners.iter().dedup().join("\t")));
    (Head { warnings: shortened(warnings, index.path()), ..Head::default() }, lines.collect())
}

fn is_api(entry: &str) -> bool {
    let is_anonymous = || entry.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()));
    let is_class = entry.ends_with(CLASS) && !entry.starts_with("META-INF/") && entry != "module-info.class";
    (is_class && !is_anonymous() || entry.ends_with(BUILT_INS) || entry.ends_with(MODULE))
        && !entry.contains(char::is_control)
}

fn shortened(mut warnings: Vec<String>, archive: &Path) -> Vec<String> {
    if warnings.len() > MAX_WARNINGS {
        let more = warnings.split_off(MAX_WARNINGS).len();
        warnings.push(format!("skipped {more} more in {}", archive.display()));
    }
    warnings
}
