//! A folder that may hold an app, and what its files say.

use std::path::{Path, PathBuf};

use gatewalk_jvm::build::{BuildTool, gradle};
use gatewalk_sys::fs;
use serde_json::Value;

use super::commands::{Check, Purpose};
use super::stacks::{self, Stack};

/// How far below the top an app may lie, as in `apps/web` or `src/services/api`.
const MAX_APP_DEPTH: usize = 3;
const NOT_APPS: [&str; 11] = [
    "node_modules",
    "vendor",
    "third_party",
    "build",
    "target",
    "dist",
    "Pods",
    "buildSrc",
    "build-logic",
    "venv",
    "fastlane",
];
const SAMPLES: &str = "example sample demo doc test fixture bench benche benchmark template script e2e testdata";
const TASK_RUNNERS: [(&str, [&str; 3]); 2] =
    [("just", ["justfile", "Justfile", ".justfile"]), ("make", ["GNUmakefile", "Makefile", "makefile"])];

pub struct Folder {
    root: PathBuf,
    /// From the project's root, and empty for that.
    pub path: String,
    pub dir: PathBuf,
}

impl Folder {
    pub fn top(root: &Path) -> Self {
        Self::at(root, "")
    }

    pub fn at(root: &Path, path: &str) -> Self {
        Self { root: root.into(), path: path.into(), dir: root.join(path) }
    }

    pub fn has(&self, name: &str) -> bool {
        self.dir.join(name).exists()
    }

    /// The same for a file that a workspace keeps in a folder above, such as a lock file.
    pub fn has_here_or_above(&self, name: &str) -> bool {
        self.dir.ancestors().take_while(|dir| dir.starts_with(&self.root)).any(|dir| dir.join(name).exists())
    }

    /// A file that cannot be read proposes nothing.
    pub fn text(&self, name: &str) -> String {
        fs::read_text(&self.dir.join(name)).ok().flatten().unwrap_or_default()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap_or_default()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    pub fn is_gradle(&self) -> bool {
        BuildTool::Gradle.has_wrapper_in(&self.dir) || BuildTool::Gradle.has_module_in(&self.dir)
    }

    /// Whether the version catalog, or the build script here or in a folder below, holds one of `words`.
    pub fn gradle_names(&self, words: &[&str]) -> bool {
        let folders = ["".into()].into_iter().chain(self.names().into_iter().map(|name| name + "/"));
        let scripts = folders.flat_map(|folder| gradle::SCRIPTS.map(|file| format!("{folder}{file}")));
        let names_one = |text: String| words.iter().any(|word| text.contains(word));
        scripts.chain(["gradle/libs.versions.toml".into()]).any(|file| names_one(self.text(&file)))
    }

    pub fn is_android(&self) -> bool {
        let has_manifest = |module: &String| self.has(&format!("./{module}/src/main/AndroidManifest.xml"));
        self.is_gradle()
            && (self.gradle_names(&["com.android.", "plugins.android."])
                || self.names().iter().chain([&String::new()]).any(has_manifest))
    }

    /// The topmost folders below this one that have build files of their own.
    pub fn apps(&self) -> Vec<Self> {
        let is_searched = |name: &String| {
            let is_folder = self.dir.join(name).symlink_metadata().is_ok_and(|about| about.is_dir());
            is_folder && !name.starts_with(['.', '-']) && !name.contains(".xc") && !NOT_APPS.contains(&name.as_str())
        };
        let below = |name: String| Self::at(&self.root, format!("{}/{name}", self.path).trim_start_matches('/'));
        let apps = |folder: Self| match folder.path.split('/').count() {
            _ if !stacks::of(&folder).is_empty() => vec![folder],
            MAX_APP_DEPTH.. => Vec::new(),
            _ => folder.apps(),
        };
        self.names().into_iter().filter(is_searched).map(below).flat_map(apps).collect()
    }

    pub fn is_sample(&self) -> bool {
        self.path.to_lowercase().split('/').any(|part| SAMPLES.split(' ').any(|it| it == part.trim_end_matches('s')))
    }

    /// Whether the top folder's `checks` reach this one: as a module, or as the native side of a cross-platform app.
    pub fn is_built_by(&self, checks: &[Check]) -> bool {
        let is_native_side = ["android", "ios", "iosApp", "macos", "windows", "linux"].contains(&self.path.as_str());
        // A Go module's tests leave out the modules within it.
        let reaches = |stack| stack != Stack::Go && stacks::of(self).contains(&stack);
        is_native_side || checks.iter().any(|check| check.stack.is_none_or(reaches))
    }

    /// The text of the file that `program`, which is `just` or `make`, reads.
    pub fn recipes(&self, program: &str) -> String {
        let files = TASK_RUNNERS.iter().filter(|(runner, _)| *runner == program).flat_map(|(_, files)| files);
        files.map(|file| self.text(file) + "\n").collect()
    }

    /// The recipe of a justfile, or the target of a Makefile, that runs the tests.
    pub fn task_runner(&self) -> Option<Check> {
        TASK_RUNNERS.into_iter().find_map(|(program, _)| {
            let text = self.recipes(program);
            let targets = regex!(r"(?m)^@?([\w-]+)(?: +(?:\*\w+|\w+=\S+))* *:(?:[^=]|$)").captures_iter(&text);
            let targets: Vec<_> = targets.map(|found| found.extract::<1>().1[0]).collect();
            let target = ["test", "tests", "check"].into_iter().find(|name| targets.contains(name))?;
            Some(Check::new(format!("{program} {target}"), Purpose::Test, None))
        })
    }
}
