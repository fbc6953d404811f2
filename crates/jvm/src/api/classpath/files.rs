//! Finding a project's build files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gatewalk_sys::{fs, hash};
use walkdir::WalkDir;

use super::pom::Pom;
use super::store::Stamp;
use crate::api::coordinate::Module;
use crate::build::{BuildTool, POM, gradle};

const MAX_DEPTH: usize = 16;
const NOT_BUILD_FOLDERS: [&str; 7] = ["build", "target", "out", "node_modules", "Pods", "src", "testData"];
const PLUGIN_MARKS: [&str; 3] = ["kotlin-dsl", "java-gradle-plugin", "groovy-gradle-plugin"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BuildFileKind {
    Settings,
    /// The script of one module.
    Script,
    /// A convention plugin or an applied script, which may serve any module.
    Shared,
    /// The script that builds convention plugins.
    LogicScript,
    Catalog,
    Properties,
    Lock,
    Pom,
}

pub(super) struct BuildFile {
    pub kind: BuildFileKind,
    pub text: String,
}

#[derive(Default)]
pub struct BuildFiles {
    pub(super) root: PathBuf,
    /// The build files, by project-relative path.
    pub(super) files: BTreeMap<String, BuildFile>,
    /// Archives in a module's `libs` folder.
    pub(super) archives: Vec<PathBuf>,
    pub(super) build_logic: Vec<String>,
    pub(super) faults: Vec<String>,
    /// The stamps of the files, each taken before its file was read.
    pub(super) stamps: Vec<Stamp>,
}

fn kind_of(name: &str) -> Option<BuildFileKind> {
    Some(match name {
        _ if gradle::SETTINGS.contains(&name) => BuildFileKind::Settings,
        _ if gradle::SCRIPTS.contains(&name) => BuildFileKind::Script,
        "gradle.properties" | "versions.properties" | "maven.config" => BuildFileKind::Properties,
        "gradle.lockfile" => BuildFileKind::Lock,
        POM => BuildFileKind::Pom,
        _ if name.ends_with("versions.toml") || name == "libs.toml" => BuildFileKind::Catalog,
        _ if gradle::is_script(name) => BuildFileKind::Shared,
        _ => return None,
    })
}

/// The folder of a project-relative path, with its last slash; empty at the root.
pub(super) fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("", |slash| &path[..=slash])
}

/// The top of the build that `dir` lies in, looking no higher than `ceiling`.
pub(super) fn build_root<'a>(dir: &'a Path, ceiling: Option<&Path>) -> Option<&'a Path> {
    let above = || dir.ancestors().take_while(|folder| ceiling.is_none_or(|top| folder.starts_with(top)));
    let with_settings = above().find(|folder| BuildTool::Gradle.has_root_in(folder));
    with_settings
        .or_else(|| above().filter(|folder| BuildTool::ALL.iter().any(|tool| tool.has_module_in(folder))).last())
}

impl BuildFiles {
    pub fn find(root: &Path) -> Self {
        let mut found = Self { root: root.into(), stamps: vec![Stamp::of(root)], ..Self::default() };
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_hidden = name.starts_with('.') && name != ".mvn";
            entry.depth() == 0 || !(is_hidden || entry.file_type().is_dir() && NOT_BUILD_FOLDERS.contains(&&*name))
        };
        let walk = WalkDir::new(root).max_depth(MAX_DEPTH).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted).flatten() {
            let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
            let in_folder = |folder: &str| path.parent().is_some_and(|parent| parent.ends_with(folder));
            if entry.file_type().is_dir() {
                found.stamps.extend(["libs", "gradle"].contains(&&*name).then(|| Stamp::of(path)));
            } else if let Some(kind) = kind_of(&name) {
                found.read(path, kind);
            } else if name.ends_with(".toml") && in_folder("gradle") {
                found.read(path, BuildFileKind::Catalog);
            } else if (name.ends_with(".jar") || name.ends_with(".aar")) && in_folder("libs") {
                found.archives.extend((!name.ends_with("-sources.jar")).then(|| path.to_owned()));
            }
        }
        found.read_build_logic();
        found
    }

    fn read(&mut self, path: &Path, kind: BuildFileKind) {
        // The folder changes when a build file appears beside this one.
        self.stamps.extend(path.ancestors().take(2).map(Stamp::of));
        match (fs::read_text(path), fs::relative(&self.root, path)) {
            (Ok(Some(text)), Some(relative)) => drop(self.files.insert(relative, BuildFile { kind, text })),
            (Err(error), _) => self.faults.push(format!("{error:#}")),
            _ => {}
        }
    }

    fn read_build_logic(&mut self) {
        let mut included: Vec<String> =
            self.of(BuildFileKind::Settings).map(|(path, _)| folder_of(path).into()).collect();
        let builds = self.builds();
        included.retain(|folder| !builds.iter().any(|(_, top)| top == folder));
        for (path, file) in self.files.iter_mut().filter(|(_, file)| file.kind == BuildFileKind::Script) {
            let builds_plugins = PLUGIN_MARKS.iter().any(|mark| file.text.contains(mark))
                && included.iter().any(|folder| path.starts_with(folder));
            if builds_plugins || path.split('/').any(|part| part == "buildSrc") {
                file.kind = BuildFileKind::LogicScript;
                self.build_logic.push(folder_of(path).into());
            }
        }
        for folder in self.build_logic.clone() {
            for entry in WalkDir::new(self.root.join(folder).join("src/main")).into_iter().flatten() {
                let extension = entry.path().extension().unwrap_or_default();
                if entry.file_type().is_dir() {
                    self.stamps.push(Stamp::of(entry.path()));
                } else if ["kt", "kts", "gradle", "groovy", "java"].iter().any(|code| extension == *code) {
                    self.read(entry.path(), BuildFileKind::Shared);
                }
            }
        }
    }

    /// The path and the text of each build file of this kind.
    pub(super) fn of(&self, kind: BuildFileKind) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().filter(move |(_, file)| file.kind == kind).map(|(path, file)| (&**path, &*file.text))
    }

    pub(super) fn has_lock(&self, folder: &str) -> bool {
        self.files.contains_key(&format!("{folder}gradle.lockfile"))
    }

    pub fn poms(&self) -> impl Iterator<Item = &str> {
        self.of(BuildFileKind::Pom).map(|(_, text)| text)
    }

    /// What the project's own poms build.
    pub fn own_modules(&self) -> Vec<Module> {
        self.poms().filter_map(|text| Pom::parse(text).ok()?.module()).collect()
    }

    /// The project-relative folders in which a build tool is started: those that lie in no other build.
    pub fn builds(&self) -> Vec<(BuildTool, String)> {
        let kinds = [
            (BuildFileKind::Settings, BuildTool::Gradle),
            (BuildFileKind::Script, BuildTool::Gradle),
            (BuildFileKind::Pom, BuildTool::Maven),
        ];
        let folders = |(kind, tool)| self.of(kind).map(move |(path, _)| (tool, folder_of(path)));
        let mut candidates: Vec<_> = kinds.into_iter().flat_map(folders).collect();
        candidates.sort_by_key(|(_, folder)| folder.len());
        let mut builds: Vec<(BuildTool, String)> = Vec::new();
        for (tool, folder) in candidates {
            if !builds.iter().any(|(_, top)| folder.starts_with(top)) {
                builds.push((tool, folder.into()));
            }
        }
        builds
    }

    /// A hash that changes when a build file's content does.
    pub fn digest(&self) -> String {
        let texts = self.files.iter().map(|(path, file)| format!("{path}\0{}\0", file.text));
        hash::short(texts.chain(self.archives.iter().map(|file| file.display().to_string())).collect::<String>())
    }
}
