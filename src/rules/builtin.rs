//! The packs inside the binary.

use std::path::Path;

use anyhow::Result;
use gatewalk_jvm::build::gradle;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use serde_json::Value;

use super::cache::Cache;
use super::files::{self, Files};
use crate::config::Platform;

#[derive(rust_embed::Embed)]
#[folder = "rules-default"]
struct Embedded;

fn name(platform: Platform) -> &'static str {
    match platform {
        Platform::Android => "android",
        Platform::Ios | Platform::Generic => "generic",
    }
}

pub fn files(platform: Platform) -> Files {
    let prefix = format!("{}/", name(platform));
    let file = |path: &str| Some((path.strip_prefix(&prefix)?.to_owned(), files::with_lf(&Embedded::get(path)?.data)));
    Embedded::iter().filter_map(|path| file(&path)).filter(|(path, _)| !files::is_hidden(path)).collect()
}

/// Examples that show a library, with words that mark it and its rivals in build files.
const EXAMPLES_OF_LIBRARIES: [(&str, &str, &str); 5] = [
    ("navigation/", "navigation3", "navigation-compose navigation-fragment voyager decompose cicerone"),
    ("di/ presentation/FeedViewModel navigation/FeedNavigation", "hilt", "koin kotlin-inject dagger kodein toothpick"),
    ("presentation/FeedScreen navigation/", "compose", "appcompat constraintlayout"),
    ("data/ArticleDao di/DataModule", "room", "sqldelight realm objectbox"),
    ("data/ArticleRemoteDataSource di/DataModule", "retrofit", "ktor-client apollo"),
];
const INDEX: &str = "examples/index.json";

/// The pack without the examples that contradict the libraries of the project at `root`.
pub fn files_for(platform: Platform, root: Option<&Path>) -> Result<Files> {
    let mut files = files(platform);
    let Some(root) = root.filter(|_| platform == Platform::Android) else { return Ok(files) };
    let catalog = fs::read_text(&root.join("gradle/libs.versions.toml")).ok().flatten();
    let app = root.join("app");
    let texts = catalog.into_iter().chain([root, &app].into_iter().filter_map(gradle::script_in));
    let build = texts.collect::<String>().to_ascii_lowercase();
    let contradicted = EXAMPLES_OF_LIBRARIES
        .iter()
        .filter(|(_, own, rivals)| !build.contains(own) && rivals.split(' ').any(|rival| build.contains(rival)));
    let starts: Vec<_> = contradicted.flat_map(|(starts, ..)| starts.split(' ')).collect();
    if starts.is_empty() {
        return Ok(files);
    }
    let is_kept = |path: &str| !starts.iter().any(|start| path.trim_start_matches("examples/").starts_with(start));
    files.retain(|path, _| is_kept(path));
    let mut index: Value = serde_json::from_slice(&files[INDEX])?;
    for layer in index["layers"].as_object_mut().into_iter().flat_map(|layers| layers.values_mut()) {
        layer["files"].as_array_mut().into_iter().for_each(|files| files.retain(|it| it.as_str().is_some_and(is_kept)));
    }
    files.insert(INDEX.into(), format!("{index:#}\n").into());
    Ok(files)
}

/// Puts the built-in packs where people can read and copy them.
pub fn seed_home(home: &Home) -> Result<()> {
    [Platform::Android, Platform::Generic].into_iter().try_for_each(|platform| {
        files::write_copy(
            &Cache::Builtin.path(home).join(name(platform)),
            &files(platform),
            &Default::default(),
            files::Bundle::Pack,
        )
    })
}
