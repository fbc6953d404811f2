//! From what a module asks for to what it gets, by each build tool's rule for conflicts.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::path::Path;

use super::metadata::MetadataReader;
use super::{Caches, Classpath, DependencyRequest, Entry, Gap, Origin, Strength};
use crate::api::coordinate::{Coordinate, Module, compare_versions};

/// The libraries of all of a project's modules.
#[derive(Default)]
pub struct Selection {
    artifacts: BTreeMap<Coordinate, Origin>,
    pub gaps: BTreeSet<Gap>,
    named_groups: BTreeSet<String>,
}

/// Visits each module once, nearest first. `visit` says which artifact a request stands for.
fn walk(
    reader: &MetadataReader,
    roots: &[DependencyRequest],
    run_time: bool,
    mut visit: impl FnMut(&DependencyRequest) -> Option<Coordinate>,
) {
    let mut queue: VecDeque<DependencyRequest> = roots.iter().cloned().collect();
    let mut seen = HashSet::new();
    while let Some(request) = queue.pop_front() {
        if reader.own.contains_key(&request.module) {
            continue;
        }
        let Some(artifact) = visit(&request).filter(|artifact| seen.insert(artifact.module.clone())) else { continue };
        let is_cut = |module: &Module| {
            let fits = |(group, name)| [&*module.group, "*"].contains(&group) && [&*module.name, "*"].contains(&name);
            request.exclusions.iter().filter_map(|pattern| pattern.split_once(':')).any(fits)
        };
        for next in
            reader.of(&artifact).dependencies.iter().filter(|it| (it.compile || run_time) && !is_cut(&it.module))
        {
            queue.push_back(DependencyRequest {
                exclusions: [&request.exclusions[..], &next.exclusions].concat(),
                ..next.clone()
            });
        }
    }
}

/// The version that Gradle would choose so far for each library: the strongest request, and among equals the highest.
#[derive(Default)]
struct Versions {
    best: BTreeMap<Module, (Strength, String)>,
    changed: bool,
}

impl Versions {
    fn offer(&mut self, request: &DependencyRequest) {
        let Some(version) = &request.version else { return };
        let beats = |(strength, best): &(Strength, String)| {
            (request.strength, version) != (*strength, best)
                && request.strength.cmp(strength).then_with(|| compare_versions(version, best)).is_gt()
        };
        if self.best.get(&request.module).is_none_or(beats) {
            self.best.insert(request.module.clone(), (request.strength, version.clone()));
            self.changed = true;
        }
    }

    fn artifact(&self, module: &Module) -> Option<Coordinate> {
        module.at(&self.best.get(module)?.1)
    }
}

impl Selection {
    /// Adds one Gradle module. `constraints` set versions without asking for the library.
    pub fn add_gradle(
        &mut self,
        reader: &MetadataReader,
        roots: &[DependencyRequest],
        constraints: &[DependencyRequest],
    ) {
        self.named_groups.extend(roots.iter().map(|root| root.module.group.clone()));
        let mut versions = Versions { changed: true, ..Versions::default() };
        roots.iter().chain(constraints).for_each(|request| versions.offer(request));
        let mut applied = HashSet::new();
        // Versions only rise, so this loop ends. Android compiles against the versions that it runs with.
        while std::mem::take(&mut versions.changed) {
            walk(reader, roots, reader.is_android(), |request| {
                versions.offer(request);
                let artifact = versions.artifact(&request.module)?;
                if applied.insert(artifact.clone()) {
                    reader.of(&artifact).constraints.iter().for_each(|constraint| versions.offer(constraint));
                }
                Some(artifact)
            });
        }
        walk(reader, roots, false, |request| {
            let is_locked = versions.best.get(&request.module).is_some_and(|best| best.0 == Strength::Locked);
            let origin = if is_locked { Origin::Resolved } else { Origin::Declared };
            self.note(request, versions.artifact(&request.module), origin)
        });
    }

    /// Adds one Maven module: the nearest request wins, and `managed` overrules all but the module's own.
    pub fn add_maven(
        &mut self,
        reader: &MetadataReader,
        roots: &[DependencyRequest],
        managed: &BTreeMap<Module, String>,
    ) {
        self.named_groups.extend(roots.iter().map(|root| root.module.group.clone()));
        let mut settled = HashSet::new();
        walk(reader, roots, true, |request| {
            if !settled.insert(request.module.clone()) {
                return None;
            }
            let is_own = roots.iter().any(|root| root.module == request.module);
            let managed = managed.get(&request.module).filter(|_| !is_own).and_then(|it| request.module.at(it));
            self.note(request, managed.or_else(|| request.artifact()), Origin::Declared)
        });
    }

    fn note(
        &mut self,
        request: &DependencyRequest,
        artifact: Option<Coordinate>,
        origin: Origin,
    ) -> Option<Coordinate> {
        match &artifact {
            Some(artifact) => drop(self.artifacts.entry(artifact.clone()).or_insert(origin)),
            None => drop(self.gaps.insert(Gap::NoVersion(request.module.clone()))),
        }
        artifact
    }

    pub fn modules(&self) -> BTreeSet<Module> {
        self.artifacts.keys().map(|it| &it.module).chain(self.gaps.iter().filter_map(Gap::module)).cloned().collect()
    }

    pub fn into_classpath(self, reader: &MetadataReader) -> Classpath {
        let Self { artifacts, mut gaps, named_groups } = self;
        let mut entries = Vec::new();
        let cached: Vec<_> = artifacts.keys().filter(|artifact| !reader.of(artifact).is_absent).collect();
        gaps.retain(|gap| !matches!(gap, Gap::NoVersion(module) if cached.iter().any(|it| it.module == *module)));
        for (artifact, origin) in &artifacts {
            let metadata = reader.of(artifact);
            let files = metadata.archives.iter().cloned();
            entries.extend(files.map(|file| Entry::new(Some(artifact.clone()), *origin, file)));
            // A version that was never downloaded, beside a higher one that was, lost a conflict between modules.
            let outranks = |it: &&Coordinate| {
                it.module == artifact.module && compare_versions(&it.version, &artifact.version).is_gt()
            };
            if metadata.is_absent && !cached.iter().any(outranks) {
                gaps.insert(Gap::NotCached(artifact.clone()));
            }
        }
        Classpath { entries, gaps: gaps.into_iter().collect(), named_groups, ..Classpath::default() }
    }
}

/// The classpath of exactly these artifacts. One that holds no class is replaced by its variant, or by its dependencies
/// in the same group.
pub fn chosen(caches: &Caches, artifacts: &[Coordinate]) -> Classpath {
    let reader = MetadataReader::new(caches, false);
    let mut classpath = Classpath::default();
    let mut queue: VecDeque<_> = artifacts.iter().cloned().collect();
    let mut seen = HashSet::new();
    while let Some(artifact) = queue.pop_front() {
        if !seen.insert(artifact.clone()) {
            continue;
        }
        let metadata = reader.of(&artifact);
        let files: Vec<_> = metadata.archives.iter().filter(|file| !holds_no_class(file)).collect();
        let kin = metadata.dependencies.iter().filter(|it| it.compile && it.module.group == artifact.module.group);
        let kin: Vec<_> = kin.filter_map(DependencyRequest::artifact).collect();
        if metadata.is_absent {
            classpath.gaps.push(Gap::NotCached(artifact));
        } else if !files.is_empty() {
            let entry = |file: &Path| Entry::new(Some(artifact.clone()), Origin::Chosen, file.into());
            classpath.entries.extend(files.into_iter().map(|file| entry(file)));
        } else if kin.is_empty() && !metadata.archives.is_empty() {
            classpath.gaps.push(Gap::NotCached(artifact.with_suffix("-jvm")));
        } else {
            queue.extend(kin);
        }
    }
    classpath
}

/// Whether an archive has no class, like the jar that a multiplatform library publishes under its plain name.
fn holds_no_class(file: &Path) -> bool {
    let archive =
        std::fs::File::open(file).ok().and_then(|file| zip::ZipArchive::new(std::io::BufReader::new(file)).ok());
    archive
        .is_some_and(|zip| !zip.file_names().flatten().any(|name| name.ends_with(".class") || name.ends_with(".jar")))
}
