//! Starts a pack.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::files::{self, Files};
use super::layer::file_name;
use super::manifest::{DEFAULT_INDEX, MANIFEST};
use super::source::Source;
use super::{builtin, survey};
use crate::config::Platform;

const README: &str = include_str!("scaffold.md");

/// A layer that was proposed from a repository.
#[derive(Serialize)]
pub struct Proposed {
    pub name: String,
    pub paths: Vec<String>,
    /// How many of the repository's files the layer holds.
    pub files: usize,
    /// The repository's files that were copied as its examples.
    pub examples: Vec<String>,
}

/// Writes a valid pack into `dir`. `from` is a repository, relative to `base`, or a built-in pack to copy.
pub fn create(dir: &Path, from: Option<&str>, base: &Path) -> Result<Vec<Proposed>> {
    let entries = fs::absent_is_none(fs_err::read_dir(dir))?.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
    if dir.is_file() || entries.iter().any(|entry| !files::is_hidden(&entry.file_name().to_string_lossy())) {
        return Err(Problem::new(format!("{} is not an empty folder", dir.display())).hint("name a new folder").into());
    }
    let mut files = builtin::files(Platform::Generic);
    let (mut stack, mut proposed) = (Platform::Generic, Vec::new());
    match from.map(|from| Source::parse(from, base)).transpose()? {
        None => {}
        Some(Source::Builtin(named)) => {
            stack = named.unwrap_or(Platform::Android);
            files = builtin::files(stack);
        }
        Some(Source::Remote(_)) => {
            return Err(Problem::new("--from takes a folder, not a URL").hint("clone the repository first").into());
        }
        Some(Source::Local(repo)) => (stack, proposed) = add_layers(&mut files, &repo)?,
    }
    files.entry(DEFAULT_INDEX.into()).or_insert_with(|| b"{\n  \"layers\": {}\n}\n".into());
    files.insert("README.md".into(), README.into());
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let manifest = retitle(&fs::decode(&files[MANIFEST]), &name, stack)?;
    files.insert(MANIFEST.into(), manifest.into());
    files.iter().try_for_each(|(path, bytes)| fs::write_atomic(&dir.join(path), bytes))?;
    Ok(proposed)
}

fn add_layers(files: &mut Files, repo: &Path) -> Result<(Platform, Vec<Proposed>)> {
    let survey = survey::of(repo)?;
    let (mut layers, mut proposed) = (Map::new(), Vec::new());
    for survey::Proposal { layer, files: count } in survey.layers {
        let mut copies = Vec::new();
        for example in &layer.examples {
            let copy = format!("examples/{}/{}", layer.name, file_name(example));
            files.insert(copy.clone(), fs_err::read(repo.join(example))?);
            copies.push(copy);
        }
        layers.insert(layer.name.clone(), json!({"description": "", "paths": layer.paths, "files": copies}));
        proposed.push(Proposed { name: layer.name, paths: layer.paths, files: count, examples: layer.examples });
    }
    files.insert(DEFAULT_INDEX.into(), format!("{:#}\n", json!({"layers": Value::Object(layers)})).into());
    Ok((survey.stack, proposed))
}

/// A built-in manifest under the team's name, with its layout kept.
fn retitle(manifest: &str, name: &str, stack: Platform) -> Result<String> {
    let root = jsonc_parser::cst::CstRootNode::parse(manifest, &Default::default())?;
    let object = root.object_value_or_set();
    let stack = stack.to_string();
    for (key, value) in [("name", name), ("version", "0.1.0"), ("stack", &stack), ("description", "Our team's rules.")]
    {
        if let Some(member) = object.get(key) {
            member.set_value(value.into());
        }
    }
    Ok(root.to_string())
}
