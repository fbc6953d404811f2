//! Which files draw an Android screen.

use gatewalk_jvm::build::resources::is_layout;
use gatewalk_jvm::build::{file_name, is_in_test_source_set};
use gatewalk_jvm::code::without_comments_and_strings;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;

/// Those of the project-relative `paths` that hold composables or are layouts. Tests and deleted files do not count.
pub fn ui_files(project: &Project, paths: &[String]) -> Vec<String> {
    let draws = |path: &str| match path.ends_with(".kt") {
        true => fs::read_text(&project.path(path)).ok().flatten().is_some_and(|text| has_composable(&text)),
        false => is_layout(&project.path(path)),
    };
    paths.iter().filter(|path| !is_in_test_source_set(path) && draws(path)).cloned().collect()
}

/// Those of `paths` that give composables their look: resources, and Kotlin that uses Compose's colours, fonts or shapes.
pub fn style_files(project: &Project, paths: &[String]) -> Vec<String> {
    let uses_compose = |text: String| {
        !has_composable(&text)
            && ["ui.", "material", "foundation."]
                .iter()
                .any(|it| text.contains(&format!("import androidx.compose.{it}")))
    };
    let styles = |path: &str| match path.ends_with(".kt") {
        true => fs::read_text(&project.path(path)).ok().flatten().is_some_and(uses_compose),
        false => path.contains("/res/") && !is_layout(&project.path(path)),
    };
    paths.iter().filter(|path| !is_in_test_source_set(path) && styles(path)).cloned().collect()
}

/// Whether a resource is for a configuration that a preview is unlikely to have.
pub fn is_variant(path: &str) -> bool {
    let (folder, file) = path.rsplit_once('/').unwrap_or_default();
    !file.ends_with(".kt") && file_name(folder).contains('-')
}

/// Whether Kotlin text uses the `@Composable` annotation outside comments and strings.
fn has_composable(kotlin: &str) -> bool {
    let code = without_comments_and_strings(kotlin, true);
    let mut names =
        code.split('@').skip(1).filter_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '.').next());
    names.any(|name| matches!(name, "Composable" | "androidx.compose.runtime.Composable"))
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
