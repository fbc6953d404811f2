//! The two build tools, and the choice between a project's wrapper and an installed program.

use std::path::{Path, PathBuf};

use gatewalk_sys::error::Problem;

use super::gradle::{SCRIPTS, SETTINGS};

pub const POM: &str = "pom.xml";

/// These files mark a module, in the build tools of any language that Gatewalk knows.
pub const ANY_BUILD_FILE: [&str; 8] =
    [SCRIPTS[0], SCRIPTS[1], POM, "Cargo.toml", "package.json", "go.mod", "pyproject.toml", "Package.swift"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum BuildTool {
    Gradle,
    Maven,
}

impl BuildTool {
    pub const ALL: [Self; 2] = [Self::Gradle, Self::Maven];

    /// The tool whose module a file of this name marks.
    pub fn of_file(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.module_files().contains(&name))
    }

    fn module_files(self) -> &'static [&'static str] {
        match self {
            Self::Gradle => &[SCRIPTS[0], SCRIPTS[1], SETTINGS[0], SETTINGS[1]],
            Self::Maven => &[POM],
        }
    }

    /// Whether `dir` is one of this tool's modules.
    pub fn has_module_in(self, dir: &Path) -> bool {
        has_any(dir, self.module_files())
    }

    /// Whether `dir` holds the file that lists a build's modules.
    pub fn has_root_in(self, dir: &Path) -> bool {
        match self {
            Self::Gradle => has_any(dir, &SETTINGS),
            Self::Maven => has_any(dir, &[POM]),
        }
    }

    /// The names of the wrapper for a shell, of the wrapper for Windows, and of the installed program.
    fn programs(self) -> [&'static str; 3] {
        match self {
            Self::Gradle => ["gradlew", "gradlew.bat", "gradle"],
            Self::Maven => ["mvnw", "mvnw.cmd", "mvn"],
        }
    }

    pub fn has_wrapper_in(self, root: &Path) -> bool {
        let [wrapper, ..] = self.programs();
        root.join(wrapper).is_file()
    }

    /// The program on PATH.
    pub fn installed(self) -> Option<PathBuf> {
        let [.., installed] = self.programs();
        which::which(installed).ok()
    }

    /// The program to start for the build in `root`: its wrapper, or else the one on PATH.
    pub fn program(self, root: &Path) -> Result<PathBuf, Problem> {
        let [wrapper, on_windows, installed] = self.programs();
        let own = root.join(if cfg!(windows) { on_windows } else { wrapper });
        Some(own).filter(|own| own.is_file()).or_else(|| self.installed()).ok_or_else(|| {
            Problem::new(format!("{} has no {wrapper}, and `{installed}` is not on PATH", root.display()))
                .hint(format!("install {self}, or add its wrapper to the project"))
        })
    }

    /// The same choice as the first word of a shell command that runs in `root`, like `./gradlew` or `gradle`.
    pub fn shell_word(self, root: &Path) -> String {
        let [wrapper, _, installed] = self.programs();
        if self.has_wrapper_in(root) { format!("./{wrapper}") } else { installed.into() }
    }
}

pub(super) fn has_any(dir: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| dir.join(name).is_file())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_tool_prefers_its_own_wrapper() {
        let root = tempfile::tempdir().unwrap();
        fs_err::write(root.path().join("mvnw"), "").unwrap();
        fs_err::create_dir(root.path().join("gradlew")).unwrap();
        assert_eq!(BuildTool::ALL.map(|tool| tool.shell_word(root.path())), ["gradle", "./mvnw"]);
        assert_eq!(BuildTool::Maven.program(root.path()).unwrap(), root.path().join("mvnw"));
    }
}
