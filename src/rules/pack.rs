//! An opened pack: its layers, rules and examples.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::project::RULES;
use serde::Serialize;

use super::checks::Check;
use super::files::{self, Files};
use super::json::Findings;
use super::layer::{self, Layer};
use super::lock::Pin;
use super::manifest::{self, DEFAULT_INDEX, MANIFEST, Manifest};

/// The sections that apply to every task.
pub const ALWAYS: [&str; 2] = ["core", "architecture"];
/// How many entries of a folder are looked at to find code of a layer.
const MAX_NEIGHBOURS: usize = 200;
const REPAIR: &str = "run `gatewalk repair` to restore the pack that rules.lock pins";

#[derive(Clone, Debug)]
pub struct Pack {
    storage: Storage,
    manifest: Manifest,
    layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
enum Storage {
    Folder(PathBuf),
    Memory(Files),
}

/// One file of rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Section {
    pub name: String,
    pub text: String,
}

impl Pack {
    /// Reads the manifest and the index, and nothing else. A missing folder is an empty pack.
    pub fn open(dir: &Path) -> Result<Self> {
        Self::load(Storage::Folder(dir.to_owned()), manifest::parse)
    }

    /// Only the layers and their examples, for a hook, which has no time to check the whole manifest.
    pub fn open_examples(dir: &Path) -> Result<Self> {
        let read =
            |text: &str, findings: &mut Findings| manifest::skim(text).or_else(|| manifest::parse(text, findings));
        Self::load(Storage::Folder(dir.to_owned()), read)
    }

    pub fn from_files(files: Files) -> Result<Self> {
        Self::load(Storage::Memory(files), manifest::parse)
    }

    /// Only what the manifest among `files` says.
    pub fn of_manifest(files: &Files) -> Result<Self> {
        Self::from_files(files.get(MANIFEST).map(|bytes| (MANIFEST.into(), bytes.clone())).into_iter().collect())
    }

    fn load(storage: Storage, read: fn(&str, &mut Findings) -> Option<Manifest>) -> Result<Self> {
        let mut findings = Findings::default();
        let manifest = storage.text(MANIFEST)?.and_then(|text| read(&text, &mut findings)).unwrap_or_default();
        let index = manifest.examples_index.as_ref().map_or(DEFAULT_INDEX, |index| &index.text);
        let entries = storage.text(index)?.map(|text| manifest::parse_index(index, &text, &mut findings));
        if let Some(fault) = findings.faults.first() {
            let message = format!("the rules pack is damaged: {}: {}", fault.file, fault.message);
            return Err(Problem::new(message).hint(REPAIR).into());
        }
        Ok(Self { storage, manifest, layers: entries.into_iter().flatten().map(|entry| entry.layer).collect() })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The pack's name and version.
    pub fn title(&self) -> String {
        let name = Some(self.manifest.name.as_str()).filter(|name| !name.is_empty());
        format!("{} {}", name.unwrap_or(&self.manifest.stack), self.manifest.version)
    }

    /// Whether this is a project's copy of a built-in pack, which no team has chosen the examples of.
    pub fn is_builtin(&self) -> bool {
        let Storage::Folder(dir) = &self.storage else { return false };
        let root = dir.ancestors().find(|root| root.join(RULES) == *dir);
        root.and_then(|root| Pin::load(root).ok()?).is_some_and(|pin| pin.is_builtin())
    }

    /// Whether the folder of `path` already holds code of `layer`. The file itself counts.
    pub fn has_code_beside(&self, root: &Path, layer: &Layer, path: &str) -> bool {
        let folder = &path[..path.len() - layer::file_name(path).len()];
        root.join(folder).read_dir().into_iter().flatten().flatten().take(MAX_NEIGHBOURS).any(|entry| {
            let other = format!("{folder}{}", entry.file_name().to_string_lossy());
            layer::extension(&other) == layer::extension(path)
                && self.layer_of(&other).is_some_and(|its| its.name == layer.name)
                && entry.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
        })
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    pub fn checks(&self) -> &[Check] {
        &self.manifest.checks
    }

    /// The most specific layer that holds a project-relative path.
    pub fn layer_of(&self, path: &str) -> Option<&Layer> {
        layer::owner(&self.layers, path)
    }

    /// Up to three of the layer's examples, the nearest to `path` by name first.
    pub fn examples_for<'a>(&self, layer: &'a Layer, path: &str) -> Vec<&'a str> {
        layer.nearest_examples(path)
    }

    /// The rules for every task, then those of `layers`.
    pub fn rules_for(&self, layers: &[&Layer]) -> Result<Vec<Section>> {
        let of_layers = layers.iter().flat_map(|layer| layer.section_names());
        let mut sections: Vec<Section> = Vec::new();
        for name in ALWAYS.into_iter().chain(of_layers) {
            if sections.iter().any(|section| section.name.eq_ignore_ascii_case(name)) {
                continue;
            }
            let text = match self.manifest.sections.iter().find(|(listed, _)| listed.eq_ignore_ascii_case(name)) {
                Some((_, file)) => Some(self.read(&file.text)?),
                None if self.manifest.sections.is_empty() => self.storage.text(&format!("rules/{name}.md"))?,
                None => None,
            };
            sections.extend(text.map(|text| Section { name: name.to_owned(), text }));
        }
        Ok(sections)
    }

    /// The files of the sections that no brief holds, because no layer has their name or lists them.
    pub fn further_reading(&self) -> Vec<&str> {
        let of_layers = self.layers.iter().flat_map(Layer::section_names);
        let used: Vec<&str> = ALWAYS.into_iter().chain(of_layers).collect();
        let unused =
            self.manifest.sections.iter().filter(|(name, _)| !used.iter().any(|it| it.eq_ignore_ascii_case(name)));
        unused.map(|(_, file)| file.text.as_str()).collect()
    }

    /// The text of a file, by its path from the pack's root.
    pub fn read(&self, path: &str) -> Result<String> {
        let missing = || Problem::new(format!("the rules pack has no file {path}")).hint("see `gatewalk rules list`");
        Ok(self.storage.text(path)?.ok_or_else(missing)?)
    }

    /// The folder of skill overlays, from the pack's root.
    pub fn overlays(&self) -> Option<&str> {
        self.manifest.overlays.as_ref().map(|folder| folder.text.as_str())
    }
}

impl Storage {
    fn text(&self, path: &str) -> Result<Option<String>> {
        let outside = || Problem::new(format!("`{path}` lies outside the rules pack"));
        let path = files::inside(path).ok_or_else(outside)?;
        match self {
            Self::Memory(files) => Ok(files.get(&path).map(|bytes| fs::decode(bytes))),
            Self::Folder(dir) => {
                // Only a link can lead out of the pack, and looking for one is cheaper than resolving the whole path.
                let file = dir.join(&path);
                let linked = file.ancestors().take_while(|part| part != dir).any(Path::is_symlink);
                if linked && !fs::resolve(&file).starts_with(fs::resolve(dir)) {
                    return Err(outside().hint(REPAIR).into());
                }
                fs::read_text(&file)
            }
        }
    }
}
