//! Android's own tools, and what Gatewalk knows of an Android project's files.

mod apk;
mod device;
pub mod screen;
pub mod search;
pub mod skills;
pub mod tool;

use anyhow::Result;
use gatewalk_jvm::build::resources::is_layout;
use gatewalk_sys::fs;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::Project;

/// Those of the project-relative `paths` that hold composables or are layouts. Tests and deleted files do not count.
pub fn ui_files(project: &Project, paths: &[String]) -> Vec<String> {
    let draws = |path: &str| match path.ends_with(".kt") {
        true => fs::read_text(&project.path(path)).ok().flatten().is_some_and(|text| has_composable(&text)),
        false => is_layout(&project.path(path)),
    };
    paths.iter().filter(|path| !is_test(path) && draws(path)).cloned().collect()
}

/// Whether Kotlin text uses the `@Composable` annotation outside comments and strings.
pub fn has_composable(kotlin: &str) -> bool {
    kotlin.lines().map(str::trim_start).filter(|line| !line.starts_with('*') && !line.starts_with("/*")).any(|line| {
        let code: String = line.split('"').step_by(2).collect();
        let annotations = code.split("//").next().unwrap_or_default().split('@').skip(1);
        let mut names = annotations.filter_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '.').next());
        names.any(|name| matches!(name, "Composable" | "androidx.compose.runtime.Composable"))
    })
}

/// The files that git does not ignore and that match `pathspecs`, outside hidden folders. Some may have been deleted.
fn project_files(project: &Project, pathspecs: &[&str]) -> Result<Vec<String>> {
    let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
    let mut paths = Git::at(&project.root).args(listing).args(pathspecs).fields()?;
    paths.retain(|path| !path.starts_with('.') && !path.contains("/."));
    Ok(paths)
}

/// Whether `path` lies in a test source set: `test`, `testDebug`, `androidTest`, `commonTest` and so on.
fn is_test(path: &str) -> bool {
    let source_set = path.split('/').skip_while(|part| *part != "src").nth(1).unwrap_or_default();
    let ends_word = |rest: &str| !rest.starts_with(char::is_lowercase);
    source_set.strip_prefix("test").is_some_and(ends_word) || source_set.split("Test").skip(1).any(ends_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn composables_and_layouts_are_ui_unless_they_are_tests() {
        const SCREEN: &str = "\u{feff}@Composable\r\nfun Cart() {}";
        let table = [
            ("app/src/main/kotlin/Cart.kt", SCREEN, true),
            ("app/src/testing/kotlin/test/Cart.kt", SCREEN, true),
            ("app/src/main/kotlin/Row.kt", "@Preview @androidx.compose.runtime.Composable fun Row() {}", true),
            ("app/src/main/res/layout-land/cart.xml", "", true),
            ("app/src/main/res/values/layout.xml", "", false),
            ("docs/layout/cart.xml", "<page/>", false),
            ("results/layout/dump.xml", "<hierarchy/>", false),
            ("app/skin/layout/a.xml", "<com.shop.Banner/>", true),
            ("app/skin/layout/broken.xml", "<View xmlns:a='http://schemas.android.com/apk/res/android'", true),
            ("app/src/main/kotlin/Doc.kt", "/**\n * @Composable\n */\nval a = \"@Composable\" // @Composable", false),
            ("app/src/main/kotlin/Other.kt", "@ComposableTarget class A", false),
            ("app/src/testDebug/kotlin/Cart.kt", SCREEN, false),
            ("app/src/androidTestDemo/kotlin/Cart.kt", SCREEN, false),
            ("shared/src/commonTest/kotlin/Cart.kt", SCREEN, false),
        ];
        let temp = tempfile::tempdir().unwrap();
        for (path, text, _) in
            table.iter().chain(&[(".git/HEAD", "", false), (gatewalk_sys::project::CONFIG, "", false)])
        {
            fs::write_atomic(&temp.path().join(path), text).unwrap();
        }
        let project = Project::around(temp.path()).unwrap();
        for (path, _, is_ui) in table.into_iter().chain([("app/src/main/res/layout/gone.xml", "", false)]) {
            assert_eq!(!ui_files(&project, &[path.into()]).is_empty(), is_ui, "{path}");
        }
    }
}
