//! Looking a symbol up on a classpath, and telling "not there" from "cannot be known here".

use std::path::Path;

use anyhow::Result;

use super::classpath::{ApiCache, Classpath, Entry, Gap, Origin};
use super::coordinate::compare_versions;
use super::library::{Declaration, Import, Library};

const JDK_PACKAGES: [&str; 8] = ["java", "javax", "jdk", "sun", "com.sun", "org.w3c", "org.xml", "org.ietf"];
/// What a class inherits from the JDK's most common supertypes, which are in no archive.
const JDK_MEMBERS: [&str; 7] = ["equals", "hashCode", "toString", "close", "compareTo", "name", "ordinal"];

pub struct Libraries {
    pub classpath: Classpath,
    pub library: Library,
}

pub enum Answer {
    Found(Vec<Declaration>),
    Missing,
    Unknown(Doubt),
}

/// Why a symbol that was not found may exist all the same.
pub struct Doubt {
    pub why: String,
    pub gaps: Vec<Gap>,
}

impl Doubt {
    pub fn new(why: impl Into<String>) -> Self {
        Self { why: why.into(), gaps: Vec::new() }
    }

    fn about(gaps: Vec<Gap>) -> Option<Self> {
        let why = match gaps.len() {
            0 => return None,
            1 => gaps[0].to_string(),
            all => format!("{}, and {} more cannot be read here", gaps[0], all - 1),
        };
        Some(Self { why, gaps })
    }
}

pub fn is_within(name: &str, package: &str) -> bool {
    name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The parts of a name before its first capital, or all but the last.
pub fn package_of(name: &str) -> &str {
    let dots = || name.match_indices('.').map(|(dot, _)| dot);
    let end = dots().find(|dot| name[dot + 1..].starts_with(char::is_uppercase)).or(dots().next_back());
    end.filter(|_| !name.starts_with(char::is_uppercase)).map_or("", |end| &name[..end])
}

impl Libraries {
    /// Opens the classpath's archives. Where modules use different versions of a library, the highest answers.
    pub fn open(mut classpath: Classpath, index: &Path) -> Result<Self> {
        classpath.entries.sort_by(|a, b| match (&a.artifact, &b.artifact) {
            (Some(a), Some(b)) => {
                a.module.family().cmp(&b.module.family()).then(compare_versions(&b.version, &a.version))
            }
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
        let files: Vec<_> = classpath.entries.iter().map(|entry| entry.file.clone()).collect();
        Ok(Self { library: Library::open(&files, Some(index))?, classpath })
    }

    pub fn of(cache: &ApiCache) -> Result<Self> {
        Self::open(cache.classpath()?, &cache.index)
    }

    pub fn entries(&self, files: &[impl AsRef<Path>]) -> Vec<&Entry> {
        files.iter().filter_map(|file| self.classpath.entry(file.as_ref())).collect()
    }

    pub fn look_up(&self, symbol: &str) -> Result<Answer> {
        let found = self.library.find(symbol)?;
        if !found.is_empty() {
            return Ok(Answer::Found(found));
        }
        Ok(self.doubt_about(symbol.trim())?.map_or(Answer::Missing, Answer::Unknown))
    }

    /// What to write in place of a symbol that does not exist.
    pub fn advice(&self, symbol: &str) -> String {
        match &self.library.nearest(symbol)[..] {
            [] => "find the real name with `gatewalk api SYMBOL`".into(),
            nearest => format!("the nearest real names are {}", nearest.join(", ")),
        }
    }

    fn doubt_about(&self, symbol: &str) -> Result<Option<Doubt>> {
        let package = package_of(symbol);
        let holders = match self.library.import(symbol)? {
            Import::Missing { archives_of_package, .. } => self.entries(&archives_of_package),
            Import::NotUsable(hidden) => self.entries(&[hidden.archive]),
            Import::Usable | Import::DeprecatedError(_) => Vec::new(),
        };
        if let Some(doubt) = self.doubt_in(package, &holders) {
            return Ok(Some(doubt));
        }
        if holders.is_empty() {
            let mut gaps = self.classpath.gaps.clone();
            gaps.sort_by_key(|gap| !gap.may_share(symbol, &[]));
            let skipped = self.library.warnings().into_iter().next();
            if let Some(doubt) = Doubt::about(gaps).or(skipped.map(Doubt::new)) {
                return Ok(Some(doubt));
            }
        }
        let Some((owner, member)) = symbol.rsplit_once('.').filter(|(owner, _)| *owner != package) else {
            return Ok(None);
        };
        for found in self.library.find(owner).unwrap_or_default() {
            let class = match self.library.class_of_value(&found) {
                Some(class) => class,
                None if found.kind.is_class() => found,
                None if found.kind.is_value() => {
                    return Ok(Some(Doubt::new(format!("the libraries do not tell the class of `{}`", found.name))));
                }
                None => continue,
            };
            let answer = self.library.import(&format!("{}.{member}", class.name))?;
            let has_unread_supertype = matches!(answer, Import::Missing { owner_exists: false, .. });
            if has_unread_supertype || JDK_MEMBERS.contains(&member) {
                let why = format!("`{}` may inherit it from a class that is not among the libraries", class.name);
                return Ok(Some(Doubt::new(why)));
            }
        }
        Ok(None)
    }

    /// Why `holders` may not be all that there is of `package`.
    pub fn doubt_in(&self, package: &str, holders: &[&Entry]) -> Option<Doubt> {
        if JDK_PACKAGES.iter().any(|jdk| is_within(package, jdk)) {
            return Some(Doubt::new("the JDK's own classes are not read"));
        }
        if let Some(fault) = self.classpath.faults.first() {
            return Some(Doubt::new(format!("a build file cannot be read: {fault}")));
        }
        // A damaged archive hides as much as an absent one.
        let warnings = self.library.warnings();
        let is_damaged = |entry: &&Entry| warnings.iter().any(|it| it.contains(&*entry.file.to_string_lossy()));
        let may_share = |entry: &&Entry| {
            let gap = entry.artifact.clone().map_or_else(|| Gap::Unread(entry.name()), Gap::NotCached);
            gap.may_share(package, holders)
        };
        if let Some(entry) = self.classpath.entries.iter().filter(is_damaged).find(may_share) {
            return Some(Doubt::new(format!("{} cannot be read in full", entry.file.display())));
        }
        // Where one library brought a part of the package unasked, any absent one may bring the rest.
        let is_unasked = |entry: &&Entry| {
            let group = entry.artifact.as_ref().map(|artifact| &artifact.module.group);
            entry.origin != Origin::Chosen && group.is_some_and(|group| !self.classpath.named_groups.contains(group))
        };
        let counts = |gap: &&Gap| {
            gap.may_share(package, holders) || !matches!(gap, Gap::Sdk(_)) && holders.iter().all(is_unasked)
        };
        Doubt::about(self.classpath.gaps.iter().filter(|_| !holders.is_empty()).filter(counts).cloned().collect())
    }

    /// The entries that are another version of `entry`'s library.
    pub fn other_versions<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        self.classpath.entries.iter().filter(move |other| match (&entry.artifact, &other.artifact) {
            (Some(own), Some(other)) => own.module.family() == other.module.family() && own.version != other.version,
            (None, None) => other.file != entry.file && other.file.file_name() == entry.file.file_name(),
            _ => false,
        })
    }
}
