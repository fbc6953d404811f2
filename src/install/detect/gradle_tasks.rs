//! The Gradle tasks that compile an Android project and run its unit tests, for one variant.

use std::collections::BTreeSet;
use std::path::Path;

use gatewalk_jvm::build::gradle;
use gatewalk_jvm::code::without_comments_and_strings;
use gatewalk_sys::fs;
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

const MAX_DEPTH: usize = 4;
const BUILD_LOGIC: [&str; 3] = ["buildSrc", "build-logic", "convention"];

pub fn of_android_build(root: &Path) -> Vec<String> {
    let is_passed_over = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && (name.starts_with('.') || ["build", "src", "node_modules"].contains(&&*name))
    };
    let folders = WalkDir::new(root).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    let folders = folders.filter_entry(|entry| entry.file_type().is_dir() && !is_passed_over(entry)).flatten();
    let (logic, modules): (Vec<_>, Vec<_>) = folders
        .filter_map(|entry| Some((gradle::script_in(entry.path())?, fs::relative(root, entry.path())?)))
        .partition(|(_, folder)| folder.split('/').any(|part| BUILD_LOGIC.contains(&part)));
    let (mut builds, mut tests) = (BTreeSet::new(), BTreeSet::new());
    for (script, folder) in &modules {
        let has = |path: &str| root.join(folder).join(path).exists();
        let is_android = has("src/main/AndroidManifest.xml") || regex!(r"(?m)^\s*android\s*\{").is_match(script);
        let variant = flavours(script).map(|flavours| flavours + "Debug");
        if is_android && regex!(r"android[.-]?[aA]pplication").is_match(script) {
            builds.insert(format!("assemble{}", variant.as_deref().unwrap_or("Debug")));
        }
        tests.extend(has("src/test").then(|| match is_android {
            true => variant.map_or("test".into(), |variant| format!("test{variant}UnitTest")),
            false => format!(":{}:test", folder.replace('/', ":")).replace("::", ":"),
        }));
    }
    // A convention plugin may give any module flavours, and only `test` is sure to exist then.
    let names_flavours =
        |entry: DirEntry| std::fs::read_to_string(entry.path()).is_ok_and(|it| it.contains("productFlavors"));
    let sources = logic.iter().flat_map(|(_, folder)| WalkDir::new(root.join(folder).join("src"))).flatten();
    if tests.contains("test") || (!tests.is_empty() && sources.into_iter().any(names_flavours)) {
        tests = ["test".into()].into();
    }
    builds.extend(builds.is_empty().then(|| "assembleDebug".into()));
    builds.into_iter().chain(tests).collect()
}

/// The first flavour of each dimension, as a task's name has them. `None` if they are computed.
fn flavours(script: &str) -> Option<String> {
    let code = without_comments_and_strings(script, true);
    let Some(block) = regex!(r"\bproductFlavors\s*\{").find(&code) else { return Some(String::new()) };
    let (mut found, mut depth, mut start, mut head) = (Vec::new(), 0, block.end(), "");
    for (at, brace) in code[block.end()..].match_indices(['{', '}']).map(|(at, brace)| (block.end() + at, brace)) {
        depth += if brace == "{" { 1 } else { -1 };
        match (brace, depth) {
            (_, -1) => break,
            ("{", 1) => (head, start) = (script[start..at].trim_end().lines().last().unwrap_or_default(), at),
            ("}", 0) => {
                let name = regex!(r#"^\s*(?:(?:create|register)\(["'](\w+)["']\)|(\w+))$"#).captures(head)?;
                let dimension =
                    regex!(r#"[dD]imension\W+(\w+)"#).captures(&script[start..at]).map(|it| it.extract::<1>().1[0]);
                found.push((dimension, name.get(1).or(name.get(2))?.as_str()));
                start = at + 1;
            }
            _ => {}
        }
    }
    let declared = script.find("flavorDimensions").map_or("", |at| &script[at..]);
    let firsts = found.iter().unique_by(|(dimension, _)| dimension);
    let firsts = firsts.sorted_by_key(|(dimension, _)| dimension.and_then(|dimension| declared.find(dimension)));
    let capital =
        |name: &str| name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect_vec();
    Some(firsts.flat_map(|(_, name)| capital(name)).collect()).filter(|_| !found.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tasks_are_those_of_one_variant_where_that_can_be_read() {
        let app = |more: &str| format!("plugins {{ alias(libs.plugins.android.application) }}\nandroid {{\n{more}\n}}");
        let kotlin = "flavorDimensions += listOf(\"tier\", \"store\")\nproductFlavors {\n // the usual one {\n \
            create(\"play\") { dimension = \"store\" }\n create(\"free\") {\n dimension = \"tier\"\n }\n \
            create(\"paid\") { dimension = \"tier\" }\n}";
        let others =
            [("core/net/build.gradle", ""), ("core/net/src/test/A.kt", ""), ("ui/build.gradle", "android {\n}")];
        let logic = [("build-logic/build.gradle", ""), ("build-logic/src/main/A.kt", "productFlavors {}")];
        let tested = [("app/src/test/A.kt", ""), ("ui/src/test/A.kt", "")];
        for (script, files, expected) in [
            (app(""), vec![], "assembleDebug"),
            (app(""), [&others[..], &tested].concat(), "assembleDebug :core:net:test testDebugUnitTest"),
            (
                app("productFlavors {\r\n demo { }\r\n full { }\r\n}"),
                tested.into(),
                "assembleDemoDebug testDemoDebugUnitTest",
            ),
            (app(kotlin), tested.into(), "assembleFreePlayDebug testFreePlayDebugUnitTest"),
            (app("productFlavors { all.forEach { create(it) } }"), tested.into(), "assembleDebug test"),
            (app(""), [&logic[..], &tested].concat(), "assembleDebug test"),
        ] {
            let root = tempfile::tempdir().unwrap();
            for (path, text) in files.iter().chain(&[("app/build.gradle.kts", script.as_str())]) {
                fs::write_atomic(&root.path().join(path), text).unwrap();
            }
            assert_eq!(of_android_build(root.path()).join(" "), expected, "{script}");
        }
    }
}
