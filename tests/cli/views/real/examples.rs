//! The Kotlin examples of the built-in Android pack, compiled against the real libraries.

use std::path::Path;

use walkdir::WalkDir;

use super::compose::App;
use super::renderer::copy_project;

/// It follows the story of the previews, whose Gradle daemon is warm.
pub fn compile_and_pass_their_tests(app: &App) {
    let world = &app.0;
    copy_project(&world.sandbox, "examples");
    world.put("settings.gradle", &(world.read("settings.gradle") + "include 'reader'\n"));
    let examples = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules-default/android/examples"));
    let files = examples.into_iter().map(|entry| entry.unwrap().into_path());
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "kt")) {
        let name = file.file_stem().unwrap().display();
        let set = if file.parent().unwrap().ends_with("tests") { "test" } else { "main" };
        let mut text = std::fs::read_to_string(&file).unwrap();
        if let Some((package, code)) = text.split_once("// Imports are left out.") {
            text = [package, &world.read(&format!("reader/imports/{name}.txt")), code].concat();
        }
        world.put(&format!("reader/src/{set}/kotlin/{name}.kt"), &text);
    }
    app.run("gradle", &[":reader:testDebugUnitTest"]).exits(0);
    let results =
        world.read("reader/build/test-results/testDebugUnitTest/TEST-com.example.reader.feed.FeedViewModelTest.xml");
    assert!(results.contains(r#"tests="2" skipped="0" failures="0""#), "{results}");
}
