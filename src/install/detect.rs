//! Proposals for a new project, from its build files. Nothing is run.

use std::path::Path;

use gatewalk_jvm::build::{BuildTool, gradle};
use gatewalk_sys::fs;
use serde_json::Value;

use crate::config::Platform;
use crate::hosts::Host;

/// The hosts on this machine, or the default ones if it shows none.
pub fn hosts() -> Vec<Host> {
    let found: Vec<_> = Host::ALL.into_iter().filter(|host| host.detected()).collect();
    if found.is_empty() { Host::DEFAULT.into() } else { found }
}

pub fn platform(root: &Path) -> Platform {
    let folder = ProjectRoot(root);
    if folder.is_android() {
        Platform::Android
    } else if folder.xcode_project().is_some() || folder.text("Package.swift").contains(".iOS(") {
        Platform::Ios
    } else {
        Platform::Generic
    }
}

/// The commands that build and test each kind of project found at `root`.
pub fn verify_commands(root: &Path) -> Vec<String> {
    let folder = ProjectRoot(root);
    let kinds = [
        ProjectRoot::gradle,
        ProjectRoot::maven,
        ProjectRoot::cargo,
        ProjectRoot::npm,
        ProjectRoot::go,
        ProjectRoot::python,
        ProjectRoot::swift,
    ];
    kinds.iter().flat_map(|commands| commands(&folder)).collect()
}

struct ProjectRoot<'a>(&'a Path);

impl ProjectRoot<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    /// A file that cannot be read proposes nothing.
    fn text(&self, name: &str) -> String {
        fs::read_text(&self.0.join(name)).ok().flatten().unwrap_or_default()
    }

    fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    fn is_gradle(&self) -> bool {
        BuildTool::Gradle.has_wrapper_in(self.0) || BuildTool::Gradle.has_module_in(self.0)
    }

    fn is_android(&self) -> bool {
        let modules = || ["".into()].into_iter().chain(self.names().into_iter().map(|name| name + "/"));
        let names_plugin = |file: &str| {
            let text = self.text(file);
            ["com.android.", "plugins.android."].iter().any(|id| text.contains(id))
        };
        let builds_android = |module: String| {
            self.has(&format!("{module}src/main/AndroidManifest.xml"))
                || gradle::SCRIPTS.iter().any(|file| names_plugin(&format!("{module}{file}")))
        };
        self.is_gradle() && (names_plugin("gradle/libs.versions.toml") || modules().any(builds_android))
    }

    fn gradle(&self) -> Vec<String> {
        let task =
            if self.is_android() { super::gradle_tasks::of_android_build(self.0).join(" ") } else { "build".into() };
        Vec::from_iter(self.is_gradle().then(|| format!("{} {task}", BuildTool::Gradle.shell_word(self.0))))
    }

    fn maven(&self) -> Vec<String> {
        Vec::from_iter(
            BuildTool::Maven
                .has_module_in(self.0)
                .then(|| format!("{} -B verify", BuildTool::Maven.shell_word(self.0))),
        )
    }

    fn cargo(&self) -> Vec<String> {
        let flag = if self.text("Cargo.toml").contains("[workspace") { " --workspace" } else { "" };
        Vec::from_iter(self.has("Cargo.toml").then(|| format!("cargo test{flag}")))
    }

    fn npm(&self) -> Vec<String> {
        let package: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
        let manager = locks.iter().find(|(lock, _)| self.has(lock)).map_or("npm", |(_, manager)| manager);
        // `npm init` writes a test script that only fails, and one that watches never ends.
        let usable = |script: &str| !script.contains("no test specified") && !script.contains("--watch");
        let command = |name| match (manager, name) {
            ("npm" | "pnpm" | "yarn", "test") => format!("{manager} test"),
            _ => format!("{manager} run {name}"),
        };
        let scripts = ["typecheck", "build", "test"].into_iter();
        scripts.filter(|name| package["scripts"][name].as_str().is_some_and(usable)).map(command).collect()
    }

    fn go(&self) -> Vec<String> {
        ["go build ./...", "go test ./..."].into_iter().filter(|_| self.has("go.mod")).map(String::from).collect()
    }

    fn python(&self) -> Vec<String> {
        let files = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini"];
        let runners = [("uv.lock", "uv run"), ("poetry.lock", "poetry run")];
        let runner = runners.iter().find(|(lock, _)| self.has(lock)).map_or("python3 -m", |(_, runner)| runner);
        Vec::from_iter(files.iter().any(|file| self.has(file)).then(|| format!("{runner} pytest")))
    }

    /// A workspace if there is one, since it holds the project and its dependencies.
    fn xcode_project(&self) -> Option<(&'static str, String, String)> {
        let names = self.names();
        [("-workspace", ".xcworkspace"), ("-project", ".xcodeproj")].into_iter().find_map(|(flag, ending)| {
            names.iter().find_map(|name| Some((flag, name.clone(), name.strip_suffix(ending)?.to_owned())))
        })
    }

    fn swift(&self) -> Vec<String> {
        let Some((flag, file, scheme)) = self.xcode_project() else {
            let commands = ["swift build", "swift test"].into_iter().take(if self.has("Tests") { 2 } else { 1 });
            return commands.filter(|_| self.has("Package.swift")).map(String::from).collect();
        };
        let destination = "generic/platform=iOS Simulator";
        Vec::from_iter(shlex::try_join([
            "xcodebuild",
            flag,
            &file,
            "-scheme",
            &scheme,
            "-destination",
            destination,
            "build",
        ]))
    }
}
