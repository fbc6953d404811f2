//! Holding imports to the libraries that the project pins. An import is refused only where that is certain.

mod imports;
mod own;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use gatewalk_sys::error::Fault;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::{self, Project};
use gatewalk_sys::{diff, fs};
use imports::Imported;
use serde::Serialize;

use super::classpath::scopes::{self, SourceSet};
use super::classpath::{ApiCache, Entry, SyncState};
use super::library::{Declaration, Import, Library};
use super::lookup::{Libraries, is_within, package_of};

/// Folders whose Kotlin and Java files are data.
const NOT_COMPILED: [&str; 8] =
    [project::DIR, "resources", "assets", "testData", "testdata", "test-data", "templates", "node_modules"];
/// How the multiplatform source sets that are compiled for the JVM begin.
const JVM_SOURCE_SETS: [&str; 4] = ["common", "jvm", "android", "desktop"];
/// How many missing imports get their nearest names. Each search reads every name on the classpath.
const MAX_SUGGESTED: usize = 10;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub imports: usize,
    /// How many imports were found in a library.
    pub confirmed: usize,
    pub faults: Vec<Fault>,
    /// The imports that no library can confirm or refute, by reason.
    pub unknown: BTreeMap<String, BTreeSet<String>>,
    pub warnings: Vec<String>,
}

/// The faults among the imports that a project-relative git patch adds. The files are read from the working tree.
pub fn added_imports(project: &Project, unified_diff: &str) -> Result<Vec<Fault>> {
    Ok(patch(project, &ApiCache::of(project)?, unified_diff)?.faults)
}

pub fn patch(project: &Project, cache: &ApiCache, unified_diff: &str) -> Result<Report> {
    let mut sources = Vec::new();
    for addition in diff::additions(unified_diff) {
        let lines: BTreeSet<_> = addition.lines.iter().filter(|it| it.1.contains("import")).map(|it| it.0).collect();
        if let Some(mut source) = lines.first().and_then(|_| Source::read(project, addition.path)) {
            source.imports.retain(|import| lines.contains(&import.line));
            sources.push(source);
        }
    }
    judge_all(project, cache, sources)
}

/// Checks the imports of every file that git does not ignore.
pub fn everything(project: &Project, cache: &ApiCache) -> Result<Report> {
    judge_all(project, cache, all_sources(project)?)
}

fn all_sources(project: &Project) -> Result<Vec<Source>> {
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.kt", "*.java"];
    let paths: BTreeSet<_> = Git::at(&project.root).args(list).fields()?.into_iter().collect();
    Ok(paths.into_iter().filter_map(|path| Source::read(project, path)).collect())
}

/// Tells whether a file of the project imports a declaration, or imports its class and holds its name.
pub fn usage(project: &Project) -> Result<impl Fn(&Declaration) -> bool> {
    let mut files: HashMap<String, Vec<Rc<HashSet<String>>>> = HashMap::new();
    for source in all_sources(project)? {
        let text = fs::read_text(&project.path(&source.path))?.unwrap_or_default();
        let words = Rc::new(text.split(|it: char| !it.is_alphanumeric() && it != '_').map(String::from).collect());
        source.imports.into_iter().for_each(|import| files.entry(import.name).or_default().push(Rc::clone(&words)));
    }
    Ok(move |declaration: &Declaration| {
        let (import, name) = (declaration.import.replace('`', ""), declaration.name.trim_end_matches(".<init>"));
        let name = name.rsplit('.').next().unwrap_or_default();
        let classes = import.match_indices('.').map(|(at, _)| import[..at].to_owned());
        let mut imports = classes.chain([import.clone(), format!("{}.*", package_of(&import))]);
        imports.any(|import| files.get(&import).is_some_and(|files| files.iter().any(|words| words.contains(name))))
    })
}

struct Source {
    path: String,
    imports: Vec<Imported>,
    /// Whether Kotlin's deprecation levels bind this file. Java does not know them, and Kotlin can suppress them.
    heeds_deprecation: bool,
    /// The same for Kotlin's `internal`.
    heeds_visibility: bool,
}

impl Source {
    fn read(project: &Project, path: String) -> Option<Self> {
        let is_kotlin = path.ends_with(".kt");
        // Below a language's folder, `resources` is only a package.
        let mut folders = path.split('/').take_while(|folder| !["kotlin", "java"].contains(folder));
        if !is_kotlin && !path.ends_with(".java") || folders.any(|folder| NOT_COMPILED.contains(&folder)) {
            return None;
        }
        let text = fs::read_text(&project.path(&path)).ok()??;
        let heeds_deprecation = is_kotlin && !text.to_uppercase().contains("DEPRECATION_ERROR");
        let heeds_visibility = is_kotlin && !text.to_uppercase().contains("INVISIBLE_");
        Some(Self { imports: imports::read(&text, is_kotlin), heeds_deprecation, heeds_visibility, path })
    }

    /// The folder below `src`.
    fn source_set(&self) -> &str {
        self.path.split('/').skip_while(|folder| *folder != "src").nth(1).unwrap_or_default()
    }

    fn is_for_another_target(&self) -> bool {
        let set = self.source_set();
        let is_multiplatform = set.ends_with("Main") || set.ends_with("Test") && set != "integrationTest";
        let is_jvm = JVM_SOURCE_SETS.iter().any(|start| set.starts_with(start)) && !set.starts_with("androidNative");
        is_multiplatform && !is_jvm
    }
}

#[derive(Clone)]
enum Verdict {
    Confirmed,
    Unknown(String),
    Refused { message: String, fix: String },
}

fn unknown(why: &str) -> Result<Verdict> {
    Ok(Verdict::Unknown(why.into()))
}

fn judge_all(project: &Project, cache: &ApiCache, mut sources: Vec<Source>) -> Result<Report> {
    let mut report = Report::default();
    if sources.iter().all(|source| source.imports.is_empty()) {
        return Ok(report);
    }
    let mut classpath = cache.classpath()?;
    classpath.gaps.retain(|gap| !classpath.unused.contains(gap));
    let scopes = cache.scopes(&classpath)?;
    let libraries = Libraries::open(classpath.clone(), &cache.index)?;
    let mut judge = ImportChecker {
        project,
        cache,
        libraries: &libraries,
        own_packages: None,
        other_versions: HashMap::new(),
        missing: 0,
    };
    let (mut verdicts, mut own_classpath) = (HashMap::new(), (None, None));
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    for source in &sources {
        let place = scopes::place(&scopes, &source.path);
        if own_classpath.0 != place {
            let set = place.and_then(|place| scopes::source_set(&classpath, &scopes, place));
            own_classpath = (place, set.map(|set| Own::open(set, cache)).transpose()?);
            verdicts.clear();
        }
        for Imported { line, name } in &source.imports {
            let key = (name, source.heeds_deprecation, source.heeds_visibility);
            let verdict = match (judge.exemption(source, name), verdicts.get(&key)) {
                (Some(why), _) => Verdict::Unknown(why.into()),
                (None, Some(known)) => Verdict::clone(known),
                (None, None) => {
                    verdicts.entry(key).or_insert(judge.import(name, source, own_classpath.1.as_ref())?).clone()
                }
            };
            report.imports += 1;
            match verdict {
                Verdict::Confirmed => report.confirmed += 1,
                Verdict::Unknown(why) => drop(report.unknown.entry(why).or_default().insert(name.clone())),
                Verdict::Refused { message, fix } => report.faults.push(Fault::new(&source.path, *line, message, fix)),
            }
        }
    }
    report.warnings = [judge.libraries.classpath.faults.clone(), judge.libraries.library.warnings()].concat();
    Ok(report)
}

/// The libraries of one source set.
struct Own {
    title: String,
    libraries: Libraries,
    is_complete: bool,
}

impl Own {
    fn open(SourceSet { title, classpath, is_complete }: SourceSet, cache: &ApiCache) -> Result<Self> {
        let libraries = Libraries::open(classpath, &cache.index)?;
        Ok(Self { title, is_complete: is_complete && libraries.library.warnings().is_empty(), libraries })
    }
}

struct ImportChecker<'a> {
    project: &'a Project,
    cache: &'a ApiCache,
    /// Those of all modules.
    libraries: &'a Libraries,
    /// The project's own packages. They are read when first needed, as that takes a pass over all sources.
    own_packages: Option<HashSet<String>>,
    /// Other modules' versions of a library, each opened alone.
    other_versions: HashMap<PathBuf, Library>,
    missing: usize,
}

impl ImportChecker<'_> {
    /// Why this import is not held to the JVM's libraries, if it is not.
    fn exemption(&self, source: &Source, name: &str) -> Option<&'static str> {
        // Common code may use annotations that exist on other targets only.
        let is_optional = source.source_set().starts_with("common")
            && ["kotlin.js", "kotlin.native", "kotlin.wasm", "kotlin.experimental"]
                .iter()
                .any(|it| is_within(name, it));
        if self.libraries.classpath.build_logic.iter().any(|folder| source.path.starts_with(folder)) {
            Some("build logic, which compiles against Gradle")
        } else {
            (source.is_for_another_target() || is_optional).then_some("a multiplatform target other than the JVM")
        }
    }

    fn own_packages(&mut self) -> Result<&HashSet<String>> {
        Ok(match &mut self.own_packages {
            Some(known) => known,
            unread => unread.insert(own::packages(self.project)?),
        })
    }

    /// Judges a name whose package is in none of the libraries that its source set has.
    fn absent(&mut self, name: &str, own: Option<&Own>) -> Result<Verdict> {
        let (package, project) = (package_of(name), self.project);
        let elsewhere = match self.libraries.library.import(name)? {
            Import::Missing { .. } => None,
            _ => self.libraries.library.find(name).unwrap_or_default().into_iter().next(),
        };
        let is_in_doubt = |own: &Own| {
            let lacks_sdk = own.libraries.classpath.gaps.iter().any(|gap| gap.may_share(package, &[]));
            !own.is_complete || lacks_sdk || own.libraries.doubt_in(package, &[]).is_some()
        };
        let Some(own) = own.filter(|own| !is_in_doubt(own) && !package.is_empty() && !own::looks_generated(name))
        else {
            return unknown("in no library on this machine: the project's own, generated, the JDK's or not downloaded");
        };
        if own::may_hold(self.own_packages()?, package) || own::is_generated(project, package) {
            return unknown("the project declares or generates classes in or beside this package");
        }
        Ok(match elsewhere.and_then(|found| self.libraries.classpath.entry(&found.archive)) {
            Some(entry) => Verdict::Refused {
                message: format!("`{name}` is in {}, which {} does not depend on", entry.name(), own.title),
                fix: "use what this code has, or add that dependency to its build file".into(),
            },
            None => Verdict::Refused {
                message: format!("no library of {} has the package `{package}`", own.title),
                fix: format!(
                    "if it is meant to be new, add its library to the build file first; {}",
                    self.fix_missing(name, &own.libraries)
                ),
            },
        })
    }

    fn import(&mut self, name: &str, source: &Source, own: Option<&Own>) -> Result<Verdict> {
        let libraries = own.map_or(self.libraries, |own| &own.libraries);
        let (holders, deprecation, is_hidden) = match libraries.library.import(name)? {
            Import::Usable => return Ok(Verdict::Confirmed),
            Import::DeprecatedError(_) if !source.heeds_deprecation => return Ok(Verdict::Confirmed),
            Import::NotUsable(found) if own.is_some() && source.heeds_visibility && source.heeds_deprecation => {
                (libraries.entries(&[&found.archive]), None, true)
            }
            Import::NotUsable(_) => return unknown("internal or hidden in its library"),
            Import::DeprecatedError(found) => (libraries.entries(&[&found.archive]), found.deprecation, false),
            Import::Missing { archives_of_package, .. } => (libraries.entries(&archives_of_package), None, false),
        };
        let package = package_of(name);
        if holders.is_empty() {
            return if libraries.library.has_package(package) {
                unknown("its library cannot be read in full")
            } else {
                self.absent(name, own)
            };
        }
        if let Some(doubt) = libraries.doubt_in(package, &holders) {
            return unknown(&doubt.why);
        }
        if is_within(package, "kotlin.test") && libraries.classpath.sync != SyncState::Current {
            return unknown("the Kotlin plugin chooses a part of kotlin.test");
        }
        if deprecation.is_none() && own::looks_generated(name) || self.own_packages()?.contains(package) {
            return unknown("the project declares or generates classes in this package");
        }
        for rival in holders.iter().flat_map(|holder| libraries.other_versions(holder)) {
            if !self.other_versions.contains_key(&rival.file) {
                let alone = Library::open(std::slice::from_ref(&rival.file), Some(&self.cache.index))?;
                self.other_versions.insert(rival.file.clone(), alone);
            }
            if matches!(self.other_versions[&rival.file].import(name)?, Import::Usable) {
                return unknown("the project's modules use different versions of its library");
            }
        }
        let place = describe(&holders);
        Ok(match deprecation {
            Some(deprecation) => Verdict::Refused {
                message: format!("in {place}, `{name}` is {deprecation}"),
                fix: format!("use what replaces it; `gatewalk api {name}` shows the declaration"),
            },
            None if is_hidden => Verdict::Refused {
                message: format!("`{name}` is internal or hidden in {place}"),
                fix: self.fix_missing(name, libraries),
            },
            None => Verdict::Refused {
                message: format!("`{name}` is not in {place}"),
                fix: self.fix_missing(name, libraries),
            },
        })
    }

    fn fix_missing(&mut self, name: &str, libraries: &Libraries) -> String {
        let name = name.trim_end_matches(".*");
        self.missing += 1;
        let advice = match self.missing {
            ..=MAX_SUGGESTED => libraries.advice(name),
            _ => format!("`gatewalk api {name}` shows the nearest real names"),
        };
        match self.libraries.classpath.sync {
            SyncState::Current => advice,
            _ => format!("{advice}; if the build uses other libraries than it declares, run `gatewalk api sync`"),
        }
    }
}

fn describe(holders: &[&Entry]) -> String {
    let names: Vec<_> = holders.iter().take(3).map(|entry| format!("{} ({})", entry.name(), entry.origin)).collect();
    let rest = holders.len() - names.len();
    names.join(" or ") + &if rest > 0 { format!(" or the {rest} others with that package") } else { String::new() }
}
