//! Which libraries a project uses, at which versions, and where their files lie. No build tool is run.

mod caches;
mod catalog;
mod declared;
mod files;
mod graph;
mod metadata;
mod pom;
pub mod scopes;
mod script;
mod sdk;
mod store;
mod variables;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

pub use caches::Caches;
pub use files::BuildFiles;
pub use pom::repositories;
use serde::{Deserialize, Serialize};
pub use store::ApiCache;

use super::coordinate::{Coordinate, Module};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Classpath {
    pub entries: Vec<Entry>,
    /// What the project uses and this machine cannot show.
    pub gaps: Vec<Gap>,
    /// The groups of the libraries that build files name, as opposed to those that other libraries bring.
    pub named_groups: BTreeSet<String>,
    /// The gaps that are catalog entries which no script uses.
    pub unused: Vec<Gap>,
    /// Build files that could not be read. With any, the entries may be wrong.
    pub faults: Vec<String>,
    pub sync: SyncState,
    /// Each script's folder, with its last slash, and the lowest `minSdk` that it gives.
    pub min_sdks: Vec<(String, u32)>,
    /// Whether the classpath was named by hand, and is not a project's.
    pub is_chosen: bool,
    /// Project-relative folders of convention plugins, which compile against Gradle and not against the entries.
    pub build_logic: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    #[default]
    Never,
    Current,
    Stale,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The file's coordinate; `None` for a file that no repository published.
    pub artifact: Option<Coordinate>,
    pub origin: Origin,
    pub file: PathBuf,
    /// Where the build tool said that the sources are.
    pub sources: Option<PathBuf>,
}

/// Where the version of an entry comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    /// The build tool, through `api sync` or a lock file.
    Resolved,
    /// The build files and the libraries' own metadata.
    Declared,
    /// The command line or a spec.
    Chosen,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    NotCached(Coordinate),
    NoVersion(Module),
    /// A dependency in a notation that only the build tool can evaluate.
    Unread(String),
    /// The Android platform of this API level; `None` if the level is computed.
    Sdk(Option<u32>),
}

/// Words that many unrelated libraries have in their names.
const COMMON_WORDS: [&str; 17] = [
    "com",
    "org",
    "io",
    "net",
    "dev",
    "app",
    "co",
    "github",
    "google",
    "android",
    "androidx",
    "jetbrains",
    "kotlin",
    "kotlinx",
    "squareup",
    "apache",
    "jvm",
];

impl Gap {
    pub fn module(&self) -> Option<&Module> {
        match self {
            Self::NotCached(Coordinate { module, .. }) | Self::NoVersion(module) => Some(module),
            Self::Unread(_) | Self::Sdk(_) => None,
        }
    }

    /// Whether the missing library may hold a part of `package`, whose other parts lie in `holders`. Only names can
    /// tell: a package is split between libraries of one group, or ones that are named after it.
    pub fn may_share(&self, package: &str, holders: &[&Entry]) -> bool {
        let name = match self {
            Self::Sdk(_) => return matches!(package.split('.').next(), Some("android" | "dalvik")),
            Self::Unread(notation) => notation.to_lowercase(),
            Self::NotCached(Coordinate { module, .. }) | Self::NoVersion(module) => module.to_string().to_lowercase(),
        };
        let bare = |word: &str| word.trim_end_matches(|last: char| last.is_ascii_digit()).to_lowercase();
        let segments: Vec<_> = package.split('.').map(bare).collect();
        let mut words = name.split(|letter: char| !letter.is_alphanumeric()).map(bare);
        // The kotlinx libraries share a group and nothing else.
        let group = self.module().map(|module| &*module.group).filter(|group| *group != "org.jetbrains.kotlinx");
        words.any(|word| !COMMON_WORDS.contains(&&*word) && segments.contains(&word))
            || group.is_some_and(|group| format!("{package}.").starts_with(&format!("{group}.")))
            || holders.iter().filter_map(|entry| entry.artifact.as_ref()).any(|held| Some(&*held.module.group) == group)
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotCached(artifact) => write!(f, "{artifact} is not in the Gradle or Maven cache"),
            Self::NoVersion(module) => write!(f, "only the build tool knows the version of {module}"),
            Self::Unread(notation) => write!(f, "only the build tool knows what `{notation}` is"),
            Self::Sdk(Some(level)) => write!(f, "the Android SDK has no platform {level}"),
            Self::Sdk(None) => f.write_str("the build files give no plain number for compileSdk"),
        }
    }
}

impl Entry {
    pub fn new(artifact: Option<Coordinate>, origin: Origin, file: PathBuf) -> Self {
        Self { artifact, origin, file, sources: None }
    }

    /// The coordinate, or else the file.
    pub fn name(&self) -> String {
        self.artifact.as_ref().map_or_else(|| self.file.display().to_string(), Coordinate::to_string)
    }

    pub fn is_android_jar(&self) -> bool {
        self.file.ends_with("android.jar")
    }

    /// The sources jar, if this machine has it.
    pub fn find_sources(&self, caches: &Caches) -> Option<PathBuf> {
        let beside = self.file.file_stem().map(|stem| format!("{}-sources.jar", stem.display()));
        let near = [self.sources.clone(), beside.map(|name| self.file.with_file_name(name))];
        near.into_iter().flatten().find(|file| file.is_file()).or_else(|| caches.sources(self.artifact.as_ref()?))
    }
}

impl Classpath {
    /// Artifacts and files that someone named, in place of a project's.
    pub fn chosen(caches: &Caches, artifacts: &[Coordinate], jars: &[PathBuf]) -> Self {
        let mut classpath = Self { is_chosen: true, ..graph::chosen(caches, artifacts) };
        classpath.entries.extend(jars.iter().map(|jar| Entry::new(None, Origin::Chosen, jar.clone())));
        classpath
    }

    /// The `minSdk` of the module around `path`, or else the lowest of all.
    pub fn min_sdk(&self, path: &str) -> Option<u32> {
        let around =
            self.min_sdks.iter().filter(|(folder, _)| !folder.is_empty() && format!("{path}/").starts_with(folder));
        let own = around.max_by_key(|(folder, _)| folder.len());
        own.or(self.min_sdks.iter().min_by_key(|(_, level)| level)).map(|(_, level)| *level)
    }

    pub fn entry(&self, file: &Path) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.file == file)
    }

    /// The versions of `module`, or of its multiplatform variants, that the project uses.
    pub fn versions_of(&self, module: &Module) -> Vec<&str> {
        let absent = self.gaps.iter().filter_map(|gap| if let Gap::NotCached(it) = gap { Some(it) } else { None });
        let all = self.entries.iter().filter_map(|entry| entry.artifact.as_ref()).chain(absent);
        let mut versions: Vec<_> =
            all.filter(|it| it.module.family() == module.family()).map(|it| &*it.version).collect();
        versions.sort_unstable();
        versions.dedup();
        versions
    }
}

/// A build file's request for a library.
#[derive(Clone, Debug, PartialEq, Eq)]
struct DependencyRequest {
    module: Module,
    version: Option<String>,
    strength: Strength,
    /// Whether callers compile against the library, rather than only need it at run time.
    compile: bool,
    /// `group:name` patterns that are cut from its own dependencies.
    exclusions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// Conflict resolution may raise the version.
    Wanted,
    Forced,
    Locked,
}

impl DependencyRequest {
    fn new(module: Module, version: Option<&str>) -> Self {
        let strict = version.and_then(|version| version.strip_suffix("!!"));
        let strength = if strict.is_some() { Strength::Forced } else { Strength::Wanted };
        let version = strict.or(version).and_then(|version| module.at(version)).map(|exact| exact.version);
        Self { module, version, strength, compile: true, exclusions: Vec::new() }
    }

    /// Parses gradle's `group:name` or `group:name:version`.
    fn parse(notation: &str) -> Option<Self> {
        let mut parts = notation.trim().split('@').next()?.split(':');
        Some(Self::new(Module::new(parts.next()?, parts.next()?)?, parts.next()))
    }

    fn exactly(artifact: &Coordinate) -> Self {
        Self::new(artifact.module.clone(), Some(&artifact.version))
    }

    fn artifact(&self) -> Option<Coordinate> {
        self.module.at(self.version.as_ref()?)
    }
}

/// The names and paths in a folder, sorted; none if it cannot be listed.
fn list(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.map(|entry| (entry.file_name().to_string_lossy().into(), entry.path())).collect();
    found.sort();
    found
}

fn path_from_env(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}
