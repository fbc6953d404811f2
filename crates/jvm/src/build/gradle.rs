//! Gradle's files and arguments, and the module that a path on disk lies in.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gatewalk_sys::fs;
use gatewalk_sys::git::Checkout;

use super::tool::has_any;
use super::{file_name, module_folder};

/// The names of a module's build script.
pub const SCRIPTS: [&str; 2] = ["build.gradle.kts", "build.gradle"];
/// The names of the script at a build's root.
pub const SETTINGS: [&str; 2] = ["settings.gradle.kts", "settings.gradle"];

/// The text of the build script in `dir`, if one can be read.
pub fn script_in(dir: &Path) -> Option<String> {
    SCRIPTS.iter().find_map(|name| fs::read_text(&dir.join(name)).ok()?)
}

/// Whether a file is a script of any kind, a convention plugin's included.
pub fn is_script(path: &str) -> bool {
    path.ends_with(".gradle") || path.ends_with(".gradle.kts")
}

/// Whether a file outside the source sets decides what a build makes.
pub fn configures_build(path: &str) -> bool {
    is_script(path)
        || file_name(path) == "gradle.properties"
        || path.ends_with(".versions.toml")
        || path.ends_with(".pro")
}

/// The arguments that let an init script of ours read the project while its task runs, and write no report there.
pub fn init_script_args(script: &Path) -> impl Iterator<Item = OsString> + use<> {
    // Unlike flags, properties that a version does not know are ignored.
    let features = ["configuration-cache", "unsafe.isolated-projects", "isolated-projects", "problems.report"];
    let switches = features.map(|feature| format!("-Dorg.gradle.{feature}=false").into());
    ["--console=plain".into(), "--init-script".into(), script.into()].into_iter().chain(switches)
}

/// A module on disk, which need not be in a project or a repository.
#[derive(Debug, PartialEq, Eq)]
pub struct GradleModule {
    pub dir: PathBuf,
    /// The folder in which Gradle is started.
    pub root: PathBuf,
}

impl GradleModule {
    /// The module that holds `path`, which must be resolved.
    pub fn around(path: &Path) -> Option<Self> {
        // A repository's neighbours are no part of its build.
        let top = Checkout::around(path).map(|checkout| checkout.top);
        let above = || path.ancestors().take_while(|dir| top.as_ref().is_none_or(|top| dir.starts_with(top)));
        let root = [SETTINGS, SCRIPTS].iter().find_map(|names| above().find(|dir| has_any(dir, names)))?;
        let below = fs::relative(root, path)?;
        let dir = module_folder(&below, |dir| has_any(&root.join(dir), &SCRIPTS))?;
        Some(Self { dir: fs::normalize(&root.join(dir)), root: root.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_on_disk_lies_in_its_repository_and_is_no_test_data() {
        let temp = tempfile::tempdir().unwrap();
        let files = "build.gradle repo/.git/HEAD repo/a/settings.gradle repo/a/app/build.gradle.kts \
            repo/a/app/src/test/resources/x/build.gradle repo/lone/build.gradle";
        files.split(' ').for_each(|file| fs::write_atomic(&temp.path().join(file), "").unwrap());
        let repo = fs::resolve(&temp.path().join("repo"));
        for (path, expected) in [
            ("a/app/src/main/res/layout/a.xml", Some(("a/app", "a"))),
            ("a/app/src/test/resources/x/a.xml", Some(("a/app", "a"))),
            ("lone/res/layout/a.xml", Some(("lone", "lone"))),
            ("a/docs/a.xml", None),
            ("other/a.xml", None),
        ] {
            let expected = expected.map(|(dir, root)| GradleModule { dir: repo.join(dir), root: repo.join(root) });
            assert_eq!(GradleModule::around(&repo.join(path)), expected, "{path}");
        }
    }
}
