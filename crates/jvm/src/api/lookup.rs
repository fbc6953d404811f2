//! Looking a symbol up on a classpath, and telling "not there" from "cannot be known here".

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::classpath::scopes::{self, Reach};
use super::classpath::{ApiCache, Classpath, Entry, Gap, Origin};
use super::coordinate::compare_versions;
use super::library::{Declaration, Import, Library, levels};
use crate::build::folders_above;

const JDK_PACKAGES: [&str; 8] = ["java", "javax", "jdk", "sun", "com.sun", "org.w3c", "org.xml", "org.ietf"];
/// What a class inherits from the JDK's most common supertypes, which are in no archive.
const JDK_MEMBERS: [&str; 7] = ["equals", "hashCode", "toString", "close", "compareTo", "name", "ordinal"];

pub struct Libraries {
    pub classpath: Classpath,
    pub library: Library,
    pub users: Users,
}

/// Who can use each archive, as far as a sync has told.
#[derive(Default)]
pub struct Users {
    by_file: HashMap<PathBuf, BTreeMap<String, Reach>>,
    /// The folder of the module that the look-up is for, if it is for one.
    pub module: Option<String>,
    /// The file or folder that it is for.
    path: String,
}

impl Users {
    pub fn of(&self, file: &Path) -> Option<&BTreeMap<String, Reach>> {
        self.by_file.get(file)
    }

    /// What no module lists is open to all, as `android.jar` is.
    pub fn reach(&self, file: &Path) -> Reach {
        let Some(users) = self.of(file) else { return Reach::Main };
        let is_asked = |module: &String| self.module.as_ref().is_none_or(|asked| asked == module);
        users.iter().filter(|(module, _)| is_asked(module)).map(|(_, reach)| *reach).min().unwrap_or(Reach::Nothing)
    }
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
    pub fn open(classpath: Classpath, index: &Path) -> Result<Self> {
        Self::open_for(Users::default(), classpath, index)
    }

    fn open_for(users: Users, mut classpath: Classpath, index: &Path) -> Result<Self> {
        classpath.entries.sort_by(|a, b| match (&a.artifact, &b.artifact) {
            (Some(a), Some(b)) => {
                a.module.family().cmp(&b.module.family()).then(compare_versions(&b.version, &a.version))
            }
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
        classpath.entries.sort_by_cached_key(|entry| users.reach(&entry.file));
        let files: Vec<_> = classpath.entries.iter().map(|entry| entry.file.clone()).collect();
        Ok(Self { library: Library::open(&files, Some(index))?, classpath, users })
    }

    pub fn of(cache: &ApiCache) -> Result<Self> {
        Self::open(cache.classpath()?, &cache.index)
    }

    /// As [`Self::of`], but what the module around `path` can use comes first, and in that module's version.
    pub fn seen_from(cache: &ApiCache, path: &str) -> Result<Self> {
        let classpath = cache.classpath()?;
        let scopes = cache.scopes(&classpath)?;
        let is_module = |folder: &&str| !folder.is_empty() && scopes.iter().any(|scope| scope.module == *folder);
        let module = [path].into_iter().chain(folders_above(path)).find(is_module).map(String::from);
        Self::open_for(
            Users { by_file: scopes::users(&classpath, &scopes), module, path: path.into() },
            classpath,
            &cache.index,
        )
    }

    pub fn entries(&self, files: &[impl AsRef<Path>]) -> Vec<&Entry> {
        files.iter().filter_map(|file| self.classpath.entry(file.as_ref())).collect()
    }

    pub fn look_up(&self, symbol: &str) -> Result<Answer> {
        let mut found = self.library.find(symbol)?;
        if !found.is_empty() {
            // The platform has an old namesake of many a library's class.
            found.sort_by_key(|found| (self.users.reach(&found.archive), found.archive.ends_with("android.jar")));
            for platform in self.classpath.entries.iter().filter(|entry| entry.is_android_jar()) {
                if found.iter().any(|found| found.archive == platform.file)
                    && let Err(error) =
                        levels::mark(&mut found, &platform.file, self.classpath.min_sdk(&self.users.path))
                {
                    self.library.warn(format!("API levels are not known: {error}"));
                }
            }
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
