//! One folder of overlays and skills, from the binary, a pack or a project.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;

use crate::config::Platform;
use crate::rules::Pack;

pub const PROJECT_OVERLAYS: &str = ".gatewalk/overlays";
pub const MANIFEST: &str = "manifest.json";

const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 32 << 20;

/// Where text came from. Layers are applied in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    Platform(Platform),
    /// Another's skill that the pack lists.
    Listed,
    Pack,
    /// Another's skill that the project has added.
    Added,
    Project,
}

impl Origin {
    /// A pack arrives from elsewhere and is only data, so its text may not make a host run anything.
    pub fn is_only_data(self) -> bool {
        matches!(self, Self::Listed | Self::Pack)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => f.write_str("built-in"),
            Self::Platform(platform) => platform.fmt(f),
            Self::Listed | Self::Pack => f.write_str("pack"),
            Self::Added => f.write_str("added"),
            Self::Project => f.write_str("project"),
        }
    }
}

pub struct Layer {
    pub origin: Origin,
    /// The folder as messages name it.
    pub dir: String,
    pub files: BTreeMap<String, Vec<u8>>,
    pub executable: BTreeSet<String>,
}

impl Layer {
    pub fn new(origin: Origin, dir: String, files: BTreeMap<String, Vec<u8>>) -> Self {
        Self { origin, dir, files, executable: BTreeSet::new() }
    }

    /// The folder that the pack's manifest names, if it names one.
    pub fn of_pack(pack: &BTreeMap<String, Vec<u8>>) -> Result<Option<Self>> {
        let opened = Pack::of_manifest(pack)?;
        let Some(dir) = opened.overlays() else { return Ok(None) };
        let prefix = format!("{dir}/");
        let files = pack
            .iter()
            .filter_map(|(path, bytes)| Some((path.strip_prefix(&prefix)?.to_owned(), bytes.clone())))
            .filter(|(path, _)| !path.split('/').any(is_litter));
        Ok(Some(Self::new(Origin::Pack, format!("pack:{dir}"), files.collect())))
    }

    pub fn of_project(dir: &Path) -> Result<Self> {
        Self::read(dir, PROJECT_OVERLAYS.into())
    }

    /// A folder on disk, which may be absent.
    pub fn read(dir: &Path, shown: String) -> Result<Self> {
        let mut layer = Self::new(Origin::Project, shown, BTreeMap::new());
        if !dir.exists() {
            return Ok(layer);
        }
        let mut size = 0;
        let walk = walkdir::WalkDir::new(dir).min_depth(1).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())) {
            let entry = entry?;
            let Some(path) = fs::relative(dir, entry.path()).filter(|_| entry.file_type().is_file()) else { continue };
            size += entry.metadata()?.len();
            if layer.files.len() == MAX_FILES || size > MAX_BYTES {
                let message = format!("{} holds more than {MAX_FILES} files or {} MiB", layer.dir, MAX_BYTES >> 20);
                return Err(Problem::new(message).hint("keep only skills and overlays in it").into());
            }
            layer.executable.extend(fs::is_executable(&fs_err::metadata(entry.path())?).then(|| path.clone()));
            layer.files.insert(path, fs_err::read(entry.path())?);
        }
        Ok(layer)
    }

    /// A file of this layer as messages name it.
    pub fn place(&self, path: &str) -> String {
        format!("{}/{path}", self.dir)
    }

    /// The files in `folder` that are marked as executable, by path from it.
    pub fn executable_in(&self, folder: &str) -> BTreeSet<String> {
        self.executable.iter().filter_map(|path| Some(path.strip_prefix(folder)?.strip_prefix('/')?.into())).collect()
    }

    /// The files at the top of the layer, with `gw-reviewer.md` before `gw-reviewer-deep.md`.
    pub fn loose_files(&self) -> Vec<(&str, &[u8])> {
        let mut files: Vec<_> = self
            .files
            .iter()
            .filter(|(path, _)| !path.contains('/'))
            .map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
            .collect();
        files.sort_by_key(|(path, _)| path.split('.').next());
        files
    }

    /// Each folder at the top of the layer, with its files.
    pub fn folders(&self) -> BTreeMap<&str, BTreeMap<String, Vec<u8>>> {
        let mut folders = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (path, bytes) in &self.files {
            if let Some((folder, below)) = path.split_once('/') {
                folders.entry(folder).or_default().insert(below.to_owned(), bytes.clone());
            }
        }
        folders
    }
}

/// Hidden files, and what editors, file managers and package tools leave behind.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || matches!(name, "Thumbs.db" | "desktop.ini" | "__pycache__" | "node_modules")
}
