//! Finds declarations by the name that someone typed.

use std::collections::HashSet;

use anyhow::Result;
use gatewalk_sys::error::Problem;

use super::declaration::{Declaration, Kind, dotted, ends_with_parts, last_part};
use super::index::{Role, Row};
use super::{Library, in_parallel};

/// How many classes may answer to a bare member's name.
const MAX_OWNERS: usize = 20;
const MAX_SYMBOL_BYTES: usize = 1000;

/// A class and everything that it inherits from, nearest first.
pub(super) struct Lineage {
    pub classes: Vec<Declaration>,
    /// Supertypes that are in none of the archives.
    pub unknown: Vec<String>,
}

impl Library {
    /// The usable declarations that `symbol` names: a class, a member, an extension or anything top-level.
    pub fn find(&self, symbol: &str) -> Result<Vec<Declaration>> {
        let symbol = normal(symbol)?;
        let mut found = self.offered(&symbol);
        if found.is_empty() {
            found = self.members_anywhere(&symbol)?;
        }
        Ok(found.into_iter().map(|found| self.complete(found)).collect())
    }

    pub(super) fn offered(&self, symbol: &str) -> Vec<Declaration> {
        let mut found = self.named(symbol);
        found.retain(Declaration::is_offered);
        if let Some((owner, member)) = symbol.rsplit_once('.').filter(|_| found.is_empty()) {
            found = self.on_owner(owner, member);
            found.retain(Declaration::is_offered);
        }
        found
    }

    /// Classes and top-level declarations whose name ends with `symbol`.
    pub(super) fn named(&self, symbol: &str) -> Vec<Declaration> {
        self.declared_in(self.rows_ending(symbol))
    }

    pub(super) fn declared_in(&self, rows: Vec<(usize, Row)>) -> Vec<Declaration> {
        let mut found = Vec::new();
        for (at, row) in rows {
            match row.role {
                Role::Class => found.extend(self.class(row.name)),
                Role::TopLevel => found.extend(self.declarations(at, &row)),
            }
        }
        let mut seen = HashSet::new();
        found.retain(|found| seen.insert((found.name.clone(), found.qualified_signature.clone(), found.is_offered())));
        found.sort_by_key(|found| (found.owner().is_some(), found.kind, found.level()));
        found
    }

    /// The classes that `symbol` names, through type aliases too; or else those of its values, as in `Dispatchers.Main`.
    pub(super) fn owners(&self, symbol: &str) -> Vec<Declaration> {
        let found = self.offered(symbol);
        let classes: Vec<_> = found.iter().filter_map(|found| self.behind_alias(found.clone())).collect();
        if !classes.is_empty() {
            return classes;
        }
        let mut seen = HashSet::new();
        found
            .iter()
            .filter_map(|found| self.class_of_value(found))
            .filter(|class| seen.insert(class.name.clone()))
            .collect()
    }

    /// The class of a value's type; `None` if that is a type parameter with no bound, or is in none of the archives.
    pub fn class_of_value(&self, value: &Declaration) -> Option<Declaration> {
        let class = if value.kind == Kind::EnumEntry { value.owner() } else { value.facts.holds.as_deref() };
        self.class(class.filter(|class| *class != "kotlin.Any")?)
    }

    pub(super) fn behind_alias(&self, found: Declaration) -> Option<Declaration> {
        match found.kind {
            Kind::TypeAlias => self.class(found.facts.supertypes.first()?),
            kind => kind.is_class().then_some(found),
        }
    }

    /// What can follow `owner.`: members, inherited ones, the companion's, and extensions.
    fn on_owner(&self, owner: &str, name: &str) -> Vec<Declaration> {
        let owners = self.owners(owner);
        let mut found: Vec<_> = owners.iter().flat_map(|class| self.members_named(class, name)).collect();
        let takes = self.receiver_test(owner, owners);
        found.extend(self.named(name).into_iter().filter(takes));
        let mut seen = HashSet::new();
        found.retain(|found| seen.insert((found.name.clone(), found.qualified_signature.clone(), found.is_offered())));
        found
    }

    /// Tells whether an extension can be called on `owner`, which may be a class of the JDK and so in no archive.
    fn receiver_test(&self, owner: &str, classes: Vec<Declaration>) -> impl Fn(&Declaration) -> bool {
        let mut receivers = HashSet::new();
        for class in classes {
            let lineage = self.lineage(&class);
            receivers.extend(lineage.classes.into_iter().map(|class| class.name).chain(lineage.unknown));
            receivers.extend(class.facts.companion.into_iter().chain(["kotlin.Any".to_owned()]));
        }
        let aliases = self.named(owner).into_iter().filter(|found| found.kind == Kind::TypeAlias);
        receivers.extend(aliases.flat_map(|alias| alias.facts.supertypes));
        move |found| {
            let receiver = found.facts.receiver.as_ref();
            receiver.is_some_and(|receiver| receivers.contains(receiver) || ends_with_parts(receiver, owner))
        }
    }

    fn members_named(&self, class: &Declaration, name: &str) -> Vec<Declaration> {
        let is_constructor = ["<init>", "constructor", class.short_name()].contains(&name);
        let is_named = |member: &Declaration| match member.kind {
            Kind::Constructor => is_constructor,
            _ => member.short_name() == name,
        };
        let mut found = self.reachable_members(class, is_named);
        if !found.iter().any(Declaration::is_offered) {
            // Kotlin shows Java's accessors as a property.
            found.extend(self.reachable_members(class, |member| {
                let property = ["get", "set"].iter().find_map(|verb| member.short_name().strip_prefix(verb));
                let is_accessor = member.facts.is_java && member.kind == Kind::Function && !member.facts.is_static;
                is_accessor && property.is_some_and(|property| property.eq_ignore_ascii_case(name))
            }));
        }
        found
    }

    /// The members of a class, its supertypes and its companion, without those that are overridden.
    pub(super) fn reachable_members(
        &self,
        class: &Declaration,
        is_wanted: impl Fn(&Declaration) -> bool,
    ) -> Vec<Declaration> {
        let companion = class.facts.companion.as_ref().and_then(|companion| self.class(companion));
        let mut found = Vec::new();
        for start in [class].into_iter().chain(&companion) {
            let mut overridden = Vec::new();
            for owner in self.lineage(start).classes {
                let is_own = owner.name == start.name;
                let mut members: Vec<_> = owner.members.iter().filter(|member| is_wanted(member)).cloned().collect();
                members.retain(|member| is_own || member.kind != Kind::Constructor);
                members.retain(|member| !overridden.contains(&member.overload()));
                overridden.extend(members.iter().filter(|member| member.is_offered()).map(Declaration::overload));
                // A public class may inherit from one that is not, so it is the heir's restrictions that count.
                members.iter_mut().for_each(|member| member.restrict_by(start));
                if !owner.is_offered() {
                    members
                        .iter_mut()
                        .for_each(|member| member.import = member.import.replacen(&owner.import, &start.import, 1));
                }
                found.extend(members);
            }
        }
        found
    }

    pub(super) fn lineage(&self, class: &Declaration) -> Lineage {
        let mut lineage = Lineage { classes: vec![class.clone()], unknown: Vec::new() };
        let mut seen = HashSet::from([class.name.clone()]);
        let mut next = 0;
        while let Some(supertypes) = lineage.classes.get(next).map(|class| class.facts.supertypes.clone()) {
            for name in supertypes.into_iter().filter(|name| seen.insert(name.clone())) {
                match self.class(&name) {
                    Some(supertype) => lineage.classes.push(supertype),
                    None => lineage.unknown.push(name),
                }
            }
            next += 1;
        }
        lineage
    }

    /// A member without its class, or an extension declared inside a class, such as `Int.seconds`.
    fn members_anywhere(&self, symbol: &str) -> Result<Vec<Declaration>> {
        let name = last_part(symbol);
        let receiver = symbol.rsplit_once('.').map(|(owner, _)| owner);
        let is_receiver = |owner: &str| last_part(owner).starts_with(char::is_uppercase);
        let looks_like_class = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if looks_like_class || receiver.is_some_and(|owner| !is_receiver(owner)) {
            return Ok(Vec::new());
        }
        let mut owners = Vec::new();
        for (found, warnings) in in_parallel(&self.indexes, |index| index.owners_of(name, receiver.is_some())) {
            owners.extend(found);
            warnings.into_iter().for_each(|warning| self.warn(warning));
        }
        let mut seen = HashSet::new();
        owners.retain(|owner| seen.insert(owner.clone()));
        if receiver.is_none() && owners.len() > MAX_OWNERS {
            let problem = Problem::usage(format!("{} classes have a member `{name}`", owners.len()));
            return Err(problem.hint(format!("name the class, as in `{}.{name}`", last_part(&owners[0]))).into());
        }
        let takes = receiver.map(|owner| self.receiver_test(owner, self.owners(owner)));
        let mut found = Vec::new();
        for class in owners.iter().filter_map(|owner| self.class(owner)) {
            for mut member in class.members.iter().filter(|member| member.short_name() == name).cloned() {
                member.restrict_by(&class);
                if member.is_offered() && takes.as_ref().is_none_or(|takes| takes(&member)) {
                    found.push(member);
                }
            }
        }
        Ok(found)
    }

    /// Adds what other entries know: opt-in markers, nested classes, and the companion's members.
    pub(super) fn complete(&self, mut declaration: Declaration) -> Declaration {
        let is_marker = |class: &&String| {
            let find_out = || self.class(class).is_some_and(|class| class.is_opt_in_marker());
            *self.markers.borrow_mut().entry(class.to_string()).or_insert_with(find_out)
        };
        declaration.opt_in = declaration.facts.annotated_with.iter().filter(is_marker).cloned().collect();
        declaration.opt_in.sort();
        declaration.opt_in.dedup();
        let nested = declaration.facts.nested.iter().filter_map(|name| self.class(name)).map(|mut nested| {
            if nested.kind != Kind::Companion {
                nested.members.clear();
                nested.facts.nested.clear();
            }
            nested
        });
        let members = std::mem::take(&mut declaration.members).into_iter().chain(nested);
        declaration.members = members.filter(Declaration::is_offered).map(|member| self.complete(member)).collect();
        declaration
    }
}

/// A symbol as the index spells it. People paste `Foo#bar`, `Foo::bar`, `a/b/Foo$Bar`, `List<T>` and `bar()`.
pub(super) fn normal(symbol: &str) -> Result<String> {
    if symbol.len() > MAX_SYMBOL_BYTES {
        return Err(Problem::usage(format!("the symbol is longer than {MAX_SYMBOL_BYTES} bytes")).into());
    }
    let name = symbol.trim().trim_start_matches("import ").trim_start_matches("static ").trim_start_matches('@');
    let name = name.split('(').next().unwrap_or_default().replace("<init>", "constructor");
    let mut depth = 0;
    let outside_brackets = name.chars().filter(|c| {
        depth += i32::from(*c == '<') - i32::from(*c == '>');
        depth == 0 && !['>', '`', '?', ';'].contains(c)
    });
    let name = dotted(outside_brackets.collect::<String>().trim()).replace("::", ".").replace('#', ".");
    if name.is_empty() {
        let problem = Problem::usage(format!("`{symbol}` is not a symbol"));
        return Err(problem.hint("name a class, member or function, as in `Flow` or `Flow.collect`").into());
    }
    Ok(name)
}
