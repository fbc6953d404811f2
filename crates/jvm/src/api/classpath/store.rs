//! Where a project's classpath is kept: what `api sync` was told, and the last answer with all that it rests on.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::Result;
use gatewalk_sys::error::check_format;
use gatewalk_sys::git::Checkout;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, hash};
use serde::{Deserialize, Serialize};

use super::declared::Declarations;
use super::files::{BuildFiles, build_root};
use super::scopes::Scope;
use super::{Caches, Classpath, Entry, Gap, SyncState};
use crate::build::sdk;

const FORMAT: u32 = 1;

/// A path with its size and modification time, or with `None` while it does not exist.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Stamp(PathBuf, Option<(u64, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let read = |metadata: std::fs::Metadata| {
            Some((metadata.len(), metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos() as u64))
        };
        Self(path.into(), path.metadata().ok().and_then(read))
    }
}

#[derive(Serialize, Deserialize)]
struct CachedClasspath {
    /// The version of Gatewalk, the format and the environment that gave this answer.
    key: String,
    stamps: Vec<Stamp>,
    classpath: Classpath,
}

#[derive(Serialize, Deserialize)]
struct SyncRecord {
    format: u32,
    build_files: String,
    entries: Vec<Entry>,
    gaps: Vec<Gap>,
    /// Maven gives none, and nor did the first release.
    #[serde(default)]
    scopes: Vec<Scope>,
}

/// What is kept on disk for a folder with builds in it, whether or not Gatewalk is installed there.
pub struct ApiCache {
    pub root: PathBuf,
    /// The folder of this project's records.
    pub folder: PathBuf,
    /// The folder of the archives' indexes.
    pub index: PathBuf,
    pub caches: Caches,
}

impl ApiCache {
    /// An installed project keeps everything in its state, where a sandboxed agent can write.
    pub fn of(project: &Project) -> Result<Self> {
        let folder = project.path(STATE).join("api");
        Ok(Self { root: project.root.clone(), index: folder.join("index"), folder, caches: Caches::locate()? })
    }

    /// The cache for `dir`; `None` outside any project, build and repository.
    pub fn around(dir: &Path) -> Result<Option<Self>> {
        if let Some(project) = Project::around(dir) {
            return Self::of(&project).map(Some);
        }
        let top = Checkout::around(dir).map(|checkout| checkout.top);
        let Some(root) = build_root(dir, top.as_deref()).or(top.as_deref()) else { return Ok(None) };
        let index = Self::machine_index()?;
        let folder = index.with_file_name(hash::short(root.as_os_str().as_encoded_bytes()));
        Ok(Some(Self { root: root.into(), folder, index, caches: Caches::locate()? }))
    }

    pub fn machine_index() -> Result<PathBuf> {
        Ok(Home::locate()?.dir().join("cache/api/index"))
    }

    fn synced_file(&self) -> PathBuf {
        self.folder.join("resolved.json")
    }

    pub fn save_synced(
        &self,
        files: &BuildFiles,
        entries: Vec<Entry>,
        gaps: Vec<Gap>,
        scopes: Vec<Scope>,
    ) -> Result<()> {
        let synced = SyncRecord { format: FORMAT, build_files: files.digest(), entries, gaps, scopes };
        fs::write_atomic(&self.synced_file(), serde_json::to_vec(&synced)?)
    }

    /// The record of the last `api sync`. A damaged one counts as none, since the next sync writes it anew.
    fn synced(&self) -> Result<Option<SyncRecord>> {
        let Some(bytes) = fs::absent_is_none(fs_err::read(self.synced_file()))? else { return Ok(None) };
        let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        check_format(self.synced_file().display(), u32::deserialize(&value["format"]).ok(), FORMAT)?;
        Ok(serde_json::from_value(value).ok())
    }

    /// The classpaths of each module, which refer to the entries of `classpath`.
    pub fn scopes(&self, classpath: &Classpath) -> Result<Vec<Scope>> {
        let synced = if classpath.sync == SyncState::Current { self.synced()? } else { None };
        Ok(synced.map(|synced| synced.scopes).unwrap_or_default())
    }

    /// The resolved classpath while the build files are as they were at the last sync, else the declared one.
    pub fn classpath(&self) -> Result<Classpath> {
        let (caches, file) = (&self.caches, self.folder.join("classpath.json"));
        let sdks = sdk::VARIABLES.map(std::env::var_os);
        let key = hash::short(format!("{} {FORMAT} {:?} {caches:?} {sdks:?}", env!("CARGO_PKG_VERSION"), self.root));
        let memo = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<CachedClasspath>(&bytes).ok());
        let holds =
            |memo: &CachedClasspath| memo.key == key && memo.stamps.iter().all(|stamp| Stamp::of(&stamp.0) == *stamp);
        if let Some(memo) = memo.filter(holds) {
            return Ok(memo.classpath);
        }
        let (classpath, mut stamps) = self.work_out(caches)?;
        stamps.sort();
        stamps.dedup();
        let memo = CachedClasspath { key, stamps, classpath };
        // Where nothing can be written, the next call is only slower.
        let _ = serde_json::to_vec(&memo).map(|bytes| fs::write_atomic(&file, bytes));
        Ok(memo.classpath)
    }

    fn work_out(&self, caches: &Caches) -> Result<(Classpath, Vec<Stamp>)> {
        let mut stamps = vec![Stamp::of(&self.synced_file())];
        let files = BuildFiles::find(&self.root);
        let declared = Declarations::read(&files);
        // Gradle deletes what has not been used for a month.
        let is_current = |synced: &SyncRecord| {
            synced.build_files == files.digest() && synced.entries.iter().all(|entry| entry.file.is_file())
        };
        let read = declared.classpath(caches, &mut stamps);
        let mut classpath = match self.synced()? {
            Some(synced) if is_current(&synced) => Classpath {
                entries: synced.entries,
                gaps: synced.gaps,
                named_groups: read.named_groups,
                sync: SyncState::Current,
                ..Classpath::default()
            },
            Some(_) => Classpath { sync: SyncState::Stale, ..read },
            None => read,
        };
        declared.add_platforms(&mut classpath, &mut stamps);
        stamps.extend(classpath.entries.iter().map(|entry| Stamp::of(&entry.file)));
        stamps.extend_from_slice(&files.stamps);
        classpath.faults.extend_from_slice(&files.faults);
        classpath.build_logic.clone_from(&files.build_logic);
        Ok((classpath, stamps))
    }
}
