//! The classpath as the build files and the caches tell it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::catalog::{self, Catalog};
use super::files::{BuildFileKind, BuildFiles, folder_of};
use super::graph::Selection;
use super::metadata::MetadataReader;
use super::pom::Pom;
use super::script::{self, Script};
use super::store::Stamp;
use super::variables::{ScriptScope, Variables};
use super::{Caches, Classpath, DependencyRequest, Entry, Gap, Origin, Strength, sdk};
use crate::api::coordinate::Module;

/// What a project's build files ask for.
pub struct Declarations<'a> {
    files: &'a BuildFiles,
    catalog: Catalog,
    scripts: Vec<(&'a str, BuildFileKind, Script)>,
    faults: Vec<String>,
}

impl<'a> Declarations<'a> {
    pub fn read(files: &'a BuildFiles) -> Self {
        let (mut catalog, mut faults) = (Catalog::default(), Vec::new());
        for (path, text) in files.of(BuildFileKind::Catalog) {
            match Catalog::parse(text) {
                Ok(read) => catalog.absorb(read, path),
                Err(why) if path.ends_with("versions.toml") => faults.push(format!("{path}: {why}")),
                // Other tools keep TOML files in `gradle/` too.
                Err(_) => {}
            }
        }
        let kinds = [BuildFileKind::Settings, BuildFileKind::Script, BuildFileKind::Shared, BuildFileKind::LogicScript];
        let of_kind = |kind| files.of(kind).map(move |(path, text)| (path, kind, script::without_comments(text)));
        let codes: Vec<_> = kinds.into_iter().flat_map(of_kind).collect();
        let mut project = Variables::default();
        files.of(BuildFileKind::Properties).for_each(|(_, text)| project.add_properties(text));
        codes.iter().for_each(|(.., code)| project.add_script(code));
        let read = |code: &str| {
            let mut own = Variables::default();
            own.add_script(code);
            Script::read(code, &ScriptScope { own, project: &project, catalog: &catalog })
        };
        let scripts = codes.iter().map(|(path, kind, code)| (*path, *kind, read(code))).collect();
        Self { files, catalog, scripts, faults }
    }

    /// The scripts that speak of the project's own code.
    fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.scripts.iter().filter(|(_, kind, _)| *kind != BuildFileKind::LogicScript).map(|(.., script)| script)
    }

    fn compile_sdks(&self) -> BTreeSet<Option<u32>> {
        let mut levels: BTreeSet<_> = self.scripts().flat_map(|script| script.compile_sdks.clone()).collect();
        // A computed API level is most often one of the literal ones, passed on.
        if levels.len() > 1 {
            levels.remove(&None);
        }
        levels
    }

    /// Adds `android.jar`, which no build tool lists among the dependencies.
    pub fn add_platforms(&self, classpath: &mut Classpath, stamps: &mut Vec<Stamp>) {
        let lowest =
            |(path, _, script): &(&str, _, Script)| Some((folder_of(path).into(), *script.min_sdks.iter().min()?));
        classpath.min_sdks = self.scripts.iter().filter_map(lowest).collect();
        for level in self.compile_sdks() {
            match level.and_then(|level| sdk::android_jar(self.files, level, stamps)) {
                Some(jar) => classpath.entries.push(Entry::new(None, Origin::Declared, jar)),
                None => classpath.gaps.push(Gap::Sdk(level)),
            }
        }
    }

    /// The catalog entries that no script is seen to name. They may be used in a way that reading cannot follow.
    fn unnamed(&self) -> impl Iterator<Item = &DependencyRequest> {
        let named: BTreeSet<_> = self.scripts.iter().flat_map(|(.., script)| &script.aliases).collect();
        self.catalog.libraries.iter().filter(move |(alias, _)| !named.contains(alias)).map(|(_, request)| request)
    }

    /// The gaps that are leftover catalog entries: neither named nor downloaded, in scripts that could all be followed.
    fn unused(&self, gaps: &[Gap], needed: &BTreeSet<Module>) -> Vec<Gap> {
        let is_followed = self.scripts().any(|script| !script.aliases.is_empty())
            && self.scripts().all(|script| script.unread.is_empty());
        let unnamed: BTreeSet<_> = self.unnamed().map(|it| &it.module).filter(|it| !needed.contains(it)).collect();
        gaps.iter().filter(|gap| is_followed && gap.module().is_some_and(|it| unnamed.contains(it))).cloned().collect()
    }

    /// Adds the modules' libraries to `selection`, and returns those that are needed without the unnamed catalog
    /// entries.
    fn select(&self, reader: &MetadataReader, selection: &mut Selection) -> BTreeSet<Module> {
        let (mut common, mut unnamed): (Vec<_>, Vec<_>) =
            self.unnamed().cloned().partition(|request| request.module.is_bom());
        let in_catalog =
            unnamed.iter().find(|it| it.module.name == "kotlin-gradle-plugin").and_then(DependencyRequest::artifact);
        unnamed.retain(|request| !script::is_gradle_plugin(&request.module));

        let everywhere = self.scripts().flat_map(|script| script.everywhere.clone());
        let (mut constraints, boms): (Vec<_>, Vec<_>) = everywhere.partition(|it| it.strength == Strength::Forced);
        common.extend(boms);
        let in_scripts = self.scripts.iter().find_map(|(.., script)| script.kotlin.clone());
        if let Some(kotlin) = self.catalog.kotlin.clone().or(in_scripts).or(in_catalog.map(|it| it.version)) {
            common.push(script::kotlin_library("stdlib", Some(&kotlin)));
            // The Kotlin plugin gives its own version to those of its libraries that have none.
            let all = self.scripts().flat_map(|script| &script.requests).chain(&unnamed);
            let open = all.filter(|it| it.module.group == "org.jetbrains.kotlin" && it.version.is_none());
            constraints.extend(open.map(|request| DependencyRequest::new(request.module.clone(), Some(&kotlin))));
        }

        let mut modules: BTreeMap<Option<&str>, Vec<DependencyRequest>> = BTreeMap::new();
        for (path, kind, script) in self.scripts.iter().filter(|(_, kind, _)| *kind != BuildFileKind::LogicScript) {
            let folder = (*kind == BuildFileKind::Script).then(|| folder_of(path));
            modules.entry(folder).or_default().extend_from_slice(&script.requests);
            if folder.is_some_and(|folder| !self.files.has_lock(folder)) && script.main != script.requests {
                selection.add_gradle(reader, &[&script.main[..], &common].concat(), &constraints);
            }
            selection.gaps.extend(script.unread.iter().cloned().map(Gap::Unread));
        }
        for (path, text) in self.files.of(BuildFileKind::Lock) {
            modules.entry(Some(folder_of(path))).or_default().extend(catalog::locked(text));
        }
        modules.retain(|_, requests| !requests.is_empty());
        if modules.is_empty() {
            selection.add_gradle(reader, &common, &constraints);
        }
        for requests in modules.into_values() {
            selection.add_gradle(reader, &[requests, common.clone()].concat(), &constraints);
        }
        let needed = selection.modules();
        if !unnamed.is_empty() {
            selection.add_gradle(reader, &[unnamed, common].concat(), &constraints);
        }
        needed
    }

    pub fn classpath(&self, caches: &Caches, stamps: &mut Vec<Stamp>) -> Classpath {
        let mut reader = MetadataReader::new(caches, !self.compile_sdks().is_empty());
        let (mut selection, mut faults) = (Selection::default(), self.faults.clone());
        let mut poms = Vec::new();
        for (path, text) in self.files.of(BuildFileKind::Pom) {
            match Pom::parse(text) {
                Ok(pom) => poms.push(Rc::new(pom)),
                Err(why) => faults.push(format!("{path}: {why}")),
            }
        }
        reader.own.extend(poms.iter().filter_map(|pom| Some((pom.module()?, pom.clone()))));
        for pom in poms.iter().map(|pom| pom.effective(&reader, 0)) {
            selection.add_maven(&reader, &[pom.exported, pom.private].concat(), &pom.managed);
            selection.gaps.extend(pom.absent.into_iter().map(Gap::NotCached));
            selection.gaps.extend(pom.unread.into_iter().map(Gap::Unread));
        }
        let needed = self.select(&reader, &mut selection);
        let mut classpath = Classpath { faults, ..selection.into_classpath(&reader) };
        classpath.unused = self.unused(&classpath.gaps, &needed);
        let local = self.files.archives.iter().map(|file| Entry::new(None, Origin::Declared, file.clone()));
        classpath.entries.extend(local);
        stamps.extend(reader.stamps.take());
        classpath
    }
}
