//! What the caches say of one artifact: its files and its dependencies, from its `.module` file or else its pom.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gatewalk_sys::fs;
use serde_json::Value;

use super::pom::{Effective, Pom, Poms};
use super::store::Stamp;
use super::{Caches, DependencyRequest};
use crate::api::coordinate::{Coordinate, Module};

#[derive(Debug, Default)]
pub struct Metadata {
    pub archives: Vec<PathBuf>,
    /// Whether a part of the artifact has still to be downloaded.
    pub is_absent: bool,
    pub dependencies: Vec<DependencyRequest>,
    /// Versions that hold if the library is used at all.
    pub constraints: Vec<DependencyRequest>,
}

/// Reads each file of the caches once.
pub struct MetadataReader<'a> {
    caches: &'a Caches,
    android: bool,
    /// The project's own poms.
    pub own: HashMap<Module, Rc<Pom>>,
    poms: RefCell<HashMap<Coordinate, Option<Rc<Pom>>>>,
    effective: RefCell<HashMap<Coordinate, Option<Rc<Effective>>>>,
    metadata: RefCell<HashMap<Coordinate, Rc<Metadata>>>,
    /// The stamps of every folder that was read.
    pub stamps: RefCell<Vec<Stamp>>,
}

impl Poms for MetadataReader<'_> {
    fn pom(&self, artifact: &Coordinate) -> Option<Rc<Pom>> {
        let read = || Some(Rc::new(Pom::parse(&self.text(artifact, ".pom")?).ok()?));
        let cached = || self.poms.borrow_mut().entry(artifact.clone()).or_insert_with(read).clone();
        self.own.get(&artifact.module).cloned().or_else(cached)
    }

    fn bom(&self, artifact: &Coordinate, depth: usize) -> Option<Rc<Effective>> {
        if let Some(known) = self.effective.borrow().get(artifact) {
            return known.clone();
        }
        // The placeholder ends a cycle of imports.
        self.effective.borrow_mut().insert(artifact.clone(), None);
        let effective = self.pom(artifact).map(|pom| Rc::new(pom.effective(self, depth)));
        self.effective.borrow_mut().insert(artifact.clone(), effective.clone());
        effective
    }
}

impl<'a> MetadataReader<'a> {
    pub fn new(caches: &'a Caches, android: bool) -> Self {
        let (own, poms, effective, metadata, stamps) = Default::default();
        Self { caches, android, own, poms, effective, metadata, stamps }
    }

    pub fn is_android(&self) -> bool {
        self.android
    }

    fn watch(&self, artifact: &Coordinate) {
        self.stamps.borrow_mut().extend(self.caches.folders(artifact).iter().map(|folder| Stamp::of(folder)));
    }

    fn text(&self, artifact: &Coordinate, end: &str) -> Option<String> {
        self.watch(artifact);
        fs::read_text(&self.caches.file_ending(artifact, end)?).ok()?
    }

    pub fn of(&self, artifact: &Coordinate) -> Rc<Metadata> {
        if let Some(known) = self.metadata.borrow().get(artifact) {
            return known.clone();
        }
        let metadata = Rc::new(self.by_module_file(artifact).unwrap_or_else(|| self.by_pom(artifact)));
        self.metadata.borrow_mut().insert(artifact.clone(), metadata.clone());
        metadata
    }

    fn by_pom(&self, artifact: &Coordinate) -> Metadata {
        let pom = self.bom(artifact, 0);
        let plain = ["jar", "aar"].map(|end| format!("{}-{}.{end}", artifact.module.name, artifact.version));
        let archives = Vec::from_iter(self.archive(artifact, &plain));
        let is_aggregate = pom.as_ref().is_some_and(|pom| !pom.has_archive);
        let mut dependencies = pom.as_ref().map(|pom| pom.exported.clone()).unwrap_or_default();
        // Maven downloads no `.module` file, so a multiplatform library's variant is known by its name alone.
        let suffixes = if self.android { ["-android", "-jvm"] } else { ["-jvm", "-android"] };
        let is_variant = |variant: &Coordinate| {
            self.watch(variant);
            [".jar", ".aar"].iter().any(|end| self.caches.file_ending(variant, end).is_some())
        };
        let variant = suffixes.iter().map(|suffix| artifact.with_suffix(suffix)).find(is_variant);
        let names_variant = dependencies.iter().any(|it| it.module.family() == artifact.module.family());
        let is_hollow = || !names_variant && archives.iter().any(|file| self.is_common_part(artifact, file));
        let variant = variant.or_else(|| is_hollow().then(|| artifact.with_suffix("-jvm")));
        dependencies.extend(variant.as_ref().map(DependencyRequest::exactly));
        let managed = pom.iter().filter(|_| is_aggregate).flat_map(|pom| &pom.managed);
        Metadata {
            is_absent: archives.is_empty() && !is_aggregate && variant.is_none(),
            archives,
            dependencies,
            constraints: managed
                .map(|(module, version)| DependencyRequest::new(module.clone(), Some(version)))
                .collect(),
        }
    }

    /// Whether `file` is what a multiplatform library publishes under its plain name, which has no class.
    fn is_common_part(&self, artifact: &Coordinate, file: &Path) -> bool {
        let open = || zip::ZipArchive::new(BufReader::new(File::open(file).ok()?)).ok();
        self.text(artifact, ".pom").is_some_and(|pom| pom.contains("published-with-gradle-metadata"))
            && open().is_some_and(|zip| zip.index_for_name("META-INF/kotlin-project-structure-metadata.json").is_some())
    }

    fn archive(&self, artifact: &Coordinate, names: &[String]) -> Option<PathBuf> {
        self.caches.files(artifact).into_iter().find(|(name, _)| names.contains(name)).map(|(_, file)| file)
    }

    fn by_module_file(&self, artifact: &Coordinate) -> Option<Metadata> {
        let module: Value = serde_json::from_str(&self.text(artifact, ".module")?).ok()?;
        let variants = |usage: &str| {
            let mut fitting: Vec<_> = items(&module["variants"]).filter(|it| serves(it, usage, artifact)).collect();
            fitting.sort_by_key(|variant| is_for_android(variant) != self.android);
            fitting
        };
        let mut for_compiling = variants("-api");
        if for_compiling.is_empty() {
            for_compiling = variants("-runtime");
        }
        // An Android project's plain JVM modules download the other variant.
        let read = for_compiling.iter().map(|variant| self.variant(artifact, variant));
        let mut metadata = read.min_by_key(|(_, is_cached)| !is_cached)?.0;
        let at_run_time = variants("-runtime").into_iter().take(1).flat_map(|it| requests(&it["dependencies"]));
        metadata.dependencies.extend(at_run_time.map(|request| DependencyRequest { compile: false, ..request }));
        Some(metadata)
    }

    /// The metadata of one variant, and whether its files are in the cache.
    fn variant(&self, artifact: &Coordinate, variant: &Value) -> (Metadata, bool) {
        let elsewhere = &variant["available-at"];
        if let Some(target) = module_of(elsewhere).and_then(|module| module.at(elsewhere["version"].as_str()?)) {
            self.watch(&target);
            let is_cached = !self.caches.files(&target).is_empty();
            return (
                Metadata { dependencies: vec![DependencyRequest::exactly(&target)], ..Metadata::default() },
                is_cached,
            );
        }
        // Gradle saves a file under its `name`, and Maven under the end of its `url`.
        let names = |file: &Value| {
            ["name", "url"].map(|key| file[key].as_str().and_then(|it| it.rsplit('/').next()).unwrap_or("").to_owned())
        };
        let files: Vec<_> = items(&variant["files"]).map(|file| self.archive(artifact, &names(file))).collect();
        let is_absent = files.contains(&None);
        let (dependencies, constraints) =
            (requests(&variant["dependencies"]), requests(&variant["dependencyConstraints"]));
        (Metadata { archives: files.into_iter().flatten().collect(), is_absent, dependencies, constraints }, !is_absent)
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn attribute<'a>(variant: &'a Value, name: &str) -> &'a str {
    variant["attributes"][name].as_str().unwrap_or_default()
}

/// Whether a variant is the library itself, for the JVM or Android, and not its sources or test fixtures.
fn serves(variant: &Value, usage: &str, artifact: &Coordinate) -> bool {
    let is_own = |capability: &Value| capability["name"].as_str() == Some(&artifact.module.name);
    attribute(variant, "org.gradle.usage").ends_with(usage)
        && attribute(variant, "org.gradle.category") != "documentation"
        && matches!(attribute(variant, "org.jetbrains.kotlin.platform.type"), "" | "jvm" | "androidJvm")
        && (items(&variant["capabilities"]).next().is_none() || items(&variant["capabilities"]).any(is_own))
}

fn is_for_android(variant: &Value) -> bool {
    attribute(variant, "org.jetbrains.kotlin.platform.type") == "androidJvm"
        || attribute(variant, "org.gradle.jvm.environment") == "android"
}

fn module_of(entry: &Value) -> Option<Module> {
    Module::new(entry["group"].as_str()?, entry["module"].as_str()?)
}

fn requests(list: &Value) -> Vec<DependencyRequest> {
    let request = |entry: &Value| {
        let version = ["strictly", "requires", "prefers"].iter().find_map(|key| entry["version"][key].as_str());
        let pattern = |it: &Value| Some(format!("{}:{}", it["group"].as_str()?, it["module"].as_str()?));
        let exclusions = items(&entry["excludes"]).filter_map(pattern).collect();
        Some(DependencyRequest { exclusions, ..DependencyRequest::new(module_of(entry)?, version) })
    };
    items(list).filter_map(request).collect()
}
