//! Says whether an import would compile.

use std::path::PathBuf;

use anyhow::Result;

use super::Library;
use super::declaration::{Declaration, Kind, Level, dotted};
use super::index::Role;

/// Supertypes that are usually in no archive, and that pass nothing importable down.
const NOTHING_TO_IMPORT: [&str; 9] = [
    "kotlin.Any",
    "kotlin.Annotation",
    "kotlin.Cloneable",
    "kotlin.Comparable",
    "kotlin.Enum",
    "java.io.Closeable",
    "java.io.Serializable",
    "java.lang.AutoCloseable",
    "java.lang.Record",
];

#[derive(Debug)]
pub enum Import {
    Usable,
    DeprecatedError(Declaration),
    /// The declaration exists, but is internal, private or hidden.
    NotUsable(Declaration),
    /// The name was not found. An empty `archives_of_package` means that nothing is known: no archive has the package,
    /// or the name could be in something unreadable.
    Missing {
        archives_of_package: Vec<PathBuf>,
        owner_exists: bool,
    },
}

impl Library {
    /// Judges what follows `import` or `import static`, in Kotlin or Java. One usable overload is enough.
    pub fn import(&self, qualified: &str) -> Result<Import> {
        let path = dotted(qualified.trim()).replace('`', "");
        let (path, is_star) = path.strip_suffix(".*").map_or((path.as_str(), false), |path| (path, true));
        if is_star && !self.archives_of(path).is_empty() || is_made_by_compiler(path) {
            return Ok(Import::Usable);
        }
        let unknown = Import::Missing { archives_of_package: Vec::new(), owner_exists: false };
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        let (rows, owner_rows) = (self.rows(path), self.rows(owner));
        if rows.iter().chain(&owner_rows).any(|(at, row)| self.decode(*at, row).is_none()) {
            return Ok(unknown);
        }
        let mut found = self.exactly(path);
        let is_facade = found.is_empty() && rows.iter().any(|(_, row)| row.role == Role::Class);
        if is_facade {
            return Ok(Import::Usable);
        }

        let owners = self.exactly(owner);
        let mut is_certain = true;
        for owner in owners.iter().filter(|owner| owner.kind <= Kind::TypeAlias) {
            let Some(class) = self.behind_alias(owner.clone()) else { return Ok(unknown) };
            let is_object = matches!(class.kind, Kind::Object | Kind::Companion);
            let lineage = self.lineage(&class);
            is_certain &= lineage.unknown.iter().all(|supertype| NOTHING_TO_IMPORT.contains(&supertype.as_str()));
            for holder in &lineage.classes {
                let members = holder.members.iter().filter(|member| member.short_name() == name);
                let members = members.filter(|member| is_object || member.facts.is_static).cloned();
                for mut member in members.chain(self.class(&format!("{}.{name}", holder.name))) {
                    member.restrict_by(&class);
                    found.push(member);
                }
                if found.is_empty() && self.has_java_static(&holder.name, name) {
                    return Ok(Import::Usable);
                }
            }
            if class.kind == Kind::Enum && ["entries", "values", "valueOf"].contains(&name) {
                return Ok(Import::Usable);
            }
        }
        if found.is_empty() && self.has_java_static(owner, name) {
            return Ok(Import::Usable);
        }

        let best = found.into_iter().min_by_key(|found| (!found.is_offered(), found.level()));
        let owner_exists = owner_rows.iter().any(|(_, row)| row.role == Role::Class);
        Ok(match best {
            Some(best) if best.is_offered() && best.level() < Some(Level::Error) => Import::Usable,
            _ if !is_certain => unknown,
            Some(best) if best.is_offered() => Import::DeprecatedError(self.complete(best)),
            Some(best) => Import::NotUsable(self.complete(best)),
            None => {
                let package = self.package_in(path, is_star);
                // A name with no package may be anywhere.
                let archives = if package.is_empty() { &[] } else { self.archives_of(package) };
                if archives.iter().any(|at| self.indexes[*at].is_partial()) {
                    return Ok(unknown);
                }
                let archives_of_package = archives.iter().map(|at| self.indexes[*at].path().to_owned()).collect();
                Import::Missing { archives_of_package, owner_exists }
            }
        })
    }

    pub fn has_package(&self, package: &str) -> bool {
        !self.archives_of(package).is_empty()
    }

    pub(super) fn exactly(&self, qualified: &str) -> Vec<Declaration> {
        self.declared_in(self.rows(qualified))
    }

    /// Whether Java sees such a static member in a Kotlin class or file facade.
    fn has_java_static(&self, class: &str, name: &str) -> bool {
        let decode = |class: &str| {
            let rows = self.rows(class);
            rows.iter().find(|(_, row)| row.role == Role::Class).and_then(|(at, row)| self.decode(*at, row))
        };
        let Some(facade) = decode(class) else { return false };
        let parts = facade.parts.iter().filter_map(|part| decode(part));
        [facade.clone()].into_iter().chain(parts).any(|holder| holder.java_statics.iter().any(|known| known == name))
    }

    /// The part of an import that is its package: up to the first class, known or by its capital letter.
    fn package_in<'a>(&self, path: &'a str, is_star: bool) -> &'a str {
        let starts = path.match_indices('.').map(|(dot, _)| dot);
        let mut package = if is_star { path } else { path.rsplit_once('.').map_or("", |(package, _)| package) };
        for dot in starts.rev() {
            let class = path[dot + 1..].split('.').next().unwrap_or_default();
            let is_known = || self.class(&path[..dot + 1 + class.len()]).is_some();
            if class.starts_with(char::is_uppercase) || is_known() {
                package = &path[..dot];
            }
        }
        package
    }
}

/// Kotlin types that no archive declares.
fn is_made_by_compiler(path: &str) -> bool {
    let families = [
        "kotlin.Function",
        "kotlin.coroutines.SuspendFunction",
        "kotlin.reflect.KFunction",
        "kotlin.reflect.KSuspendFunction",
    ];
    let is_numbered = |family: &&str| path.strip_prefix(family).is_some_and(|arity| arity.parse::<u8>().is_ok());
    path == "kotlin.Cloneable" || families.iter().any(is_numbered)
}
