//! One module's folder in the cache: its last build, its JVM and its logs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::{fs, hash};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::fingerprint;
use super::jvm::ProbeJvm;

/// Pictures that are no evidence are kept for this many renders.
const KEPT_RENDERS: usize = 40;

/// What the probe runs on.
#[derive(Serialize, Deserialize)]
pub struct BuildOutput {
    pub classpath: Vec<PathBuf>,
    pub apk: PathBuf,
    pub manifest: PathBuf,
    /// The fingerprints of modules that lie outside the build's root.
    pub outside: BTreeMap<PathBuf, String>,
}

#[derive(Serialize, Deserialize)]
struct CachedBuild {
    /// A key for what was built. It covers Gatewalk's version too, so the format needs no version of its own.
    key: String,
    build: BuildOutput,
}

/// One module's folder in the cache, which is locked for as long as this value lives.
pub struct ModuleCache {
    folder: PathBuf,
    _lock: std::fs::File,
}

impl ModuleCache {
    pub fn open(cache: &Path, module: &Path) -> Result<Self> {
        Self::at(cache.join("modules").join(hash::short(module.as_os_str().as_encoded_bytes())))
    }

    fn at(folder: PathBuf) -> Result<Self> {
        // Whoever can write here can give the JVM requests and classes.
        fs::make_private(&folder)?;
        Ok(Self { _lock: fs::lock(&folder.join("lock"))?, folder })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn jvm(&self) -> ProbeJvm {
        ProbeJvm::of(&self.folder, self.path("kept"))
    }

    /// The last build if it has this `key`, or else a new one, and whether it is new. `make` is given the last one.
    pub fn build(
        &self,
        key: &str,
        make: impl FnOnce(Option<BuildOutput>) -> Result<BuildOutput>,
    ) -> Result<(BuildOutput, bool)> {
        let (file, key) = (self.path("build.json"), format!("{} {key}", env!("CARGO_PKG_VERSION")));
        let stored = fs::read_text(&file)?.and_then(|text| serde_json::from_str::<CachedBuild>(&text).ok());
        let last = match stored.filter(|stored| stored.build.holds()) {
            Some(stored) if stored.key == key => return Ok((stored.build, false)),
            other => other.map(|stored| stored.build),
        };
        let stored = CachedBuild { key, build: make(last)? };
        fs::write_atomic(&file, serde_json::to_vec(&stored)?)?;
        for kept in
            entries(&self.path("kept"))?.iter().filter(|kept| !stored.build.files().any(|it| it.starts_with(kept)))
        {
            // Windows keeps what the JVM still has open, and a later build takes it away.
            let _ = std::fs::remove_dir_all(kept);
        }
        Ok((stored.build, true))
    }

    pub fn is_older_than_code_in(&self, root: &Path) -> bool {
        let time = |file: &Path| file.metadata().and_then(|file| file.modified()).ok();
        let built = time(&self.path("build.json"));
        let is_code = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "kt" || ending == "java");
        fingerprint::files(root).filter(is_code).any(|file| time(&file) > built)
    }

    /// A copy of a build's output, named by its content. The user's own builds may overwrite the original under the
    /// JVM, and the name tells whether the JVM's classes and Robolectric's cached resources are still right.
    pub fn keep(&self, output: &Path) -> Result<PathBuf> {
        let kept = self.path("kept").join(fingerprint::of_all(output)?).join(output.file_name().unwrap_or_default());
        if !kept.exists() {
            let scratch = tempfile::tempdir_in(&self.folder)?;
            let draft = scratch.path().join("draft");
            for entry in WalkDir::new(output) {
                let entry = entry?;
                let copy = fs::normalize(&draft.join(entry.path().strip_prefix(output)?));
                match entry.file_type().is_dir() {
                    true => fs_err::create_dir(copy)?,
                    false => drop(fs_err::copy(entry.path(), copy)?),
                }
            }
            kept.parent().map(fs_err::create_dir_all).transpose()?;
            fs_err::rename(draft, &kept)?;
        }
        Ok(kept)
    }

    /// Makes a new folder for pictures, and deletes the oldest ones.
    pub fn folder_for_pictures(&self) -> Result<tempfile::TempDir> {
        let renders = self.path("renders");
        fs_err::create_dir_all(&renders)?;
        entries(&renders)?.iter().rev().skip(KEPT_RENDERS - 1).try_for_each(fs_err::remove_dir_all)?;
        let now = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%3f-").to_string();
        Ok(tempfile::Builder::new().prefix(&now).rand_bytes(2).tempdir_in(renders)?)
    }
}

impl BuildOutput {
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.classpath.iter().chain([&self.apk, &self.manifest])
    }

    /// Whether the build is still usable. Gradle clears its caches from time to time, and outside modules may change.
    fn holds(&self) -> bool {
        self.files().all(|file| file.exists())
            && self.outside.iter().all(|(folder, then)| fingerprint::of_inputs(folder).is_ok_and(|now| now == *then))
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::absent_is_none(fs_err::read_dir(folder))?.into_iter().flatten();
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Ends every JVM and forgets every build. Returns how many JVMs were running.
pub fn stop_all(cache: &Path) -> Result<usize> {
    let mut stopped = 0;
    for folder in entries(&cache.join("modules"))?.into_iter().filter(|folder| folder.is_dir()) {
        let module_cache = ModuleCache::at(folder)?;
        stopped += usize::from(module_cache.jvm().stop()?);
        fs::absent_is_none(fs_err::remove_file(module_cache.path("build.json")))?;
    }
    Ok(stopped)
}
