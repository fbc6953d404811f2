//! A project's files, and the Gradle or Maven modules that they belong to.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::git::Git;
use gatewalk_sys::glob;
use gatewalk_sys::project::{DIR, Project};

use super::BuildTool;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Module<'a> {
    /// The folder from the project's root, which is empty for the root itself.
    pub dir: &'a str,
    /// The module's build tool; `None` for a root that has no build file.
    pub tool: Option<BuildTool>,
}

impl Module<'_> {
    /// The name that its tool knows it by. For Gradle that is like `:feature:cart`, and empty for the root.
    pub fn name(&self) -> String {
        match self.tool {
            Some(BuildTool::Gradle) => self.dir.split_terminator('/').flat_map(|part| [":", part]).collect(),
            _ => self.folder().into(),
        }
    }

    pub fn folder(&self) -> &str {
        if self.dir.is_empty() { "." } else { self.dir }
    }

    pub fn path(&self, below: &str) -> String {
        if self.dir.is_empty() { below.into() } else { format!("{}/{below}", self.dir) }
    }
}

pub struct Layout {
    /// The files on disk that git does not ignore.
    pub files: BTreeSet<String>,
    modules: HashMap<String, BuildTool>,
}

impl Layout {
    pub fn of(project: &Project) -> Result<Self> {
        Self::at(&project.root)
    }

    pub fn at(root: &Path) -> Result<Self> {
        let list = |flags: &[&str]| Git::at(root).args(["ls-files", "-z"]).args(flags).fields();
        let mut files: BTreeSet<_> = list(&["--cached", "--others", "--exclude-standard"])?.into_iter().collect();
        let deleted: BTreeSet<_> = list(&["--deleted"])?.into_iter().collect();
        files.retain(|file| !deleted.contains(file) && !glob::matches(DIR, file));
        Ok(Self::with(files))
    }

    pub fn with(files: BTreeSet<String>) -> Self {
        let mut modules = HashMap::new();
        for file in &files {
            let (dir, name) = file.rsplit_once('/').unwrap_or(("", file));
            if let Some(tool) = BuildTool::of_file(name).filter(|_| !is_sample(dir)) {
                modules.entry(dir.to_owned()).or_insert(tool);
            }
        }
        Self { files, modules }
    }

    /// The nearest folder above `path` with a build file, or else the root.
    pub fn module_of<'a>(&'a self, path: &str) -> Module<'a> {
        let found = module_folder(path, |dir| self.modules.contains_key(dir));
        found.and_then(|dir| self.modules.get_key_value(dir)).map_or_else(Module::default, as_module)
    }

    /// All modules, in the order of their folders.
    pub fn modules(&self) -> BTreeSet<Module<'_>> {
        self.modules.iter().map(as_module).collect()
    }
}

fn as_module<'a>((dir, tool): (&'a String, &BuildTool)) -> Module<'a> {
    Module { dir, tool: Some(*tool) }
}

/// The module of a relative path: the nearest folder above it that `has_build_file` and is no test data.
pub fn module_folder(path: &str, has_build_file: impl Fn(&str) -> bool) -> Option<&str> {
    folders_above(path).find(|dir| has_build_file(dir) && !is_sample(dir))
}

/// Whether `dir` lies among a module's resources or Maven's integration tests, where a build file is only data.
fn is_sample(dir: &str) -> bool {
    let parts: Vec<_> = dir.split('/').collect();
    parts.windows(3).any(|run| matches!(run, ["src", _, "resources"] | ["src", "it", _]))
}

/// The folders above `path`, nearest first. The root comes last, as an empty path.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}

/// Whether `path` lies in a test source set: `test`, `testDebug`, `androidTest`, `commonTest` and so on.
pub fn is_in_test_source_set(path: &str) -> bool {
    let source_set = path.split('/').skip_while(|part| *part != "src").nth(1).unwrap_or_default();
    let ends_word = |rest: &str| !rest.starts_with(char::is_lowercase);
    source_set.strip_prefix("test").is_some_and(ends_word) || source_set.split("Test").skip(1).any(ends_word)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_build_file_that_is_test_data_makes_no_module() {
        let builds = ["a/pom.xml", "a/src/it/one/pom.xml", "a/src/test/resources/x/build.gradle", "src/b/pom.xml"];
        let layout = super::Layout::with(builds.map(String::from).into());
        assert_eq!(builds.map(|file| layout.module_of(file).dir), ["a", "a", "a", "src/b"]);
    }
}
