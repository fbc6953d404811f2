//! A project's files, and the Gradle or Maven modules that they belong to.

pub mod template;

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use gatewalk_sys::git::Git;
use gatewalk_sys::glob;
use gatewalk_sys::project::{DIR, Project};

/// What marks a module in any of the build tools that Gatewalk knows.
pub const ANY_BUILD_FILE: [&str; 8] = [
    "build.gradle.kts",
    "build.gradle",
    "pom.xml",
    "Cargo.toml",
    "package.json",
    "go.mod",
    "pyproject.toml",
    "Package.swift",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    Gradle,
    Maven,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Module<'a> {
    /// From the project's root; empty for the root itself.
    pub dir: &'a str,
    pub tool: Tool,
}

impl Module<'_> {
    /// As its tool is told: `:feature:cart` and nothing for Gradle's root, else the folder.
    pub fn name(&self) -> String {
        match self.tool {
            Tool::Gradle => self.dir.split_terminator('/').flat_map(|part| [":", part]).collect(),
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
    /// Those on disk that git does not ignore.
    pub files: BTreeSet<String>,
    modules: HashMap<String, Tool>,
}

impl Layout {
    pub fn of(project: &Project) -> Result<Self> {
        let list = |flags: &[&str]| Git::at(&project.root).args(["ls-files", "-z"]).args(flags).fields();
        let mut files: BTreeSet<_> = list(&["--cached", "--others", "--exclude-standard"])?.into_iter().collect();
        let deleted: BTreeSet<_> = list(&["--deleted"])?.into_iter().collect();
        files.retain(|file| !deleted.contains(file) && !glob::matches(DIR, file));
        Ok(Self::with(files))
    }

    pub fn with(files: BTreeSet<String>) -> Self {
        let mut modules = HashMap::new();
        for file in &files {
            let (dir, name) = file.rsplit_once('/').unwrap_or(("", file));
            let tool = match name {
                "build.gradle" | "build.gradle.kts" | "settings.gradle" | "settings.gradle.kts" => Tool::Gradle,
                "pom.xml" => Tool::Maven,
                _ => continue,
            };
            if !is_sample(dir) {
                modules.entry(dir.to_owned()).or_insert(tool);
            }
        }
        Self { files, modules }
    }

    /// The nearest folder above `path` with a build file, or else the root.
    pub fn module_of<'a>(&'a self, path: &str) -> Module<'a> {
        let found = folders_above(path).find_map(|dir| self.modules.get_key_value(dir));
        found.map_or_else(Module::default, |(dir, &tool)| Module { dir, tool })
    }
}

/// A build file among a module's resources or Maven's integration tests is that module's data.
fn is_sample(dir: &str) -> bool {
    let parts: Vec<_> = dir.split('/').collect();
    parts.windows(3).any(|run| matches!(run, ["src", _, "resources"] | ["src", "it", _]))
}

/// Nearest first, and the root last as an empty path.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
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
