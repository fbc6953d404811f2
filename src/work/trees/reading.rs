//! Reading files into objects, as `git add` would.

use std::collections::BTreeMap;
use std::fs::Metadata;

use anyhow::Result;
use gatewalk_sys::git::Git;
use gatewalk_sys::git::objects::Kind;
use gatewalk_sys::{fs, name};
use itertools::Itertools;
use tempfile::TempDir;

use super::scan::{File, Part};
use super::{Blob, MAX_COPIED_BYTES, REPOSITORY_MODE, Trees, git_with};

/// One snapshot reads the smallest files up to this sum, so that a hook ends in time. The others count as large.
const MAX_READ_BYTES: u64 = 512 << 20;
/// Keeps one command line well below the system's limit on its length.
const ENTRIES_PER_CALL: usize = 100;
const PLAIN_MODE: &str = "100644";

/// A file that has to be read.
pub(super) struct Unread {
    pub path: String,
    pub on_disk: Metadata,
    pub committed: Option<Blob>,
}

impl Trees {
    pub(super) fn read_files(&self, part: &Part, mut unread: Vec<Unread>) -> Result<Vec<(String, File)>> {
        if unread.is_empty() {
            return Ok(Vec::new());
        }
        // A new file shows the time by the file system's own clock.
        let now = fs::changed_at(&tempfile::tempfile_in(&self.store)?.metadata()?);
        if unread.iter().any(|file| file.path.ends_with(".gitattributes")) {
            self.end_git();
        }
        let (mut found, mut by_index, mut bytes) = (Vec::new(), BTreeMap::new(), 0);
        unread.sort_by_key(|file| file.on_disk.len());
        for Unread { path, on_disk, committed } in unread {
            let place = self.project.path(&format!("{}{path}", part.folder));
            let stamp = (fs::changed_at(&on_disk) < now).then(|| fs::stamp(&on_disk));
            if on_disk.is_dir() {
                let commit = Git::at(&place).args(["rev-parse", "-q", "--verify", "HEAD"]).answer()?;
                let commit = commit.filter(|_| place.join(".git").exists());
                let commit = commit.map(|id| Blob { mode: REPOSITORY_MODE.into(), id });
                found.push((path, File { blob: commit.or(committed.filter(Blob::is_repository)), ..File::default() }));
            } else if on_disk.len() > MAX_COPIED_BYTES.min(MAX_READ_BYTES - bytes) {
                let (stamp, blob) = (Some(fs::stamp(&on_disk)), Some(self.note_of(&on_disk)?));
                found.push((path, File { stamp, blob, is_large: true }));
            } else if on_disk.is_symlink() || (on_disk.is_file() && std::fs::File::open(&place).is_ok()) {
                bytes += on_disk.len();
                let whole_path = format!("{}{path}", part.prefix);
                let is_plain = !self.goes_by_committed(&on_disk, committed.as_ref())? && part.folder.is_empty();
                match is_plain.then(|| self.read_plain(&whole_path)).flatten() {
                    Some(blob) => found.push((path, File { stamp, blob: Some(blob), is_large: false })),
                    None => drop(by_index.insert(whole_path, (stamp, committed))),
                }
            } else {
                // What cannot be read stays as it was committed.
                found.push((path, File { blob: committed, ..File::default() }));
            }
        }
        self.count_added(bytes)?;
        if !by_index.is_empty() {
            let seeds = by_index.iter().filter_map(|(path, (_, committed))| Some((path, committed.as_ref()?)));
            for (path, blob) in self.read_by_index(part, &self.scratch()?, seeds, by_index.keys())? {
                let file = File { stamp: by_index.get(&path).and_then(|it| it.0), blob: Some(blob), is_large: false };
                found.push((path[part.prefix.len()..].into(), file));
            }
        }
        Ok(found)
    }

    /// Whether git would go by its settings or by the committed version for this file's mode or line ends.
    fn goes_by_committed(&self, on_disk: &Metadata, committed: Option<&Blob>) -> Result<bool> {
        let content = committed.map(|blob| self.objects.read(&blob.id)).transpose()?.flatten().map(|it| it.content);
        let with_cr = content.filter(|content| content.contains(&b'\r') && !content.contains(&0));
        // Git is about to look for it where nothing is borrowed.
        with_cr.iter().try_for_each(|content| self.objects.write(Kind::Blob, content).map(drop))?;
        let has_plain_mode = !fs::is_executable(on_disk) && committed.is_none_or(|blob| blob.mode == PLAIN_MODE);
        Ok(with_cr.is_some() || !on_disk.is_file() || !has_plain_mode)
    }

    /// With nothing borrowed, git stores every object with ours.
    fn storing_git(&self, top: &std::path::Path) -> Git {
        git_with(top, &self.store.join("objects"), &[]).args(["-c", "core.fsmonitor=false"])
    }

    /// `None` if git fails. Reading by an index then says why, or finds that the file has just gone.
    fn read_plain(&self, path: &str) -> Option<Blob> {
        let start = || self.storing_git(&self.project.checkout.top).args(["hash-object", "-w", "--stdin-paths"]);
        let quoted: String = name::to_bytes(path).iter().map(|byte| format!("\\{byte:03o}")).collect();
        let id = self.hashing.ask(start, format!("\"{quoted}\"\n").as_bytes(), |_| true).ok()?;
        Some(Blob { mode: PLAIN_MODE.into(), id: String::from_utf8_lossy(id.trim_ascii()).into() })
    }

    /// Adds `paths` to an index that holds only their committed versions, which are the `seeds`.
    fn read_by_index<'a>(
        &self,
        part: &Part,
        scratch: &TempDir,
        seeds: impl Iterator<Item = (&'a String, &'a Blob)>,
        paths: impl Iterator<Item = &'a String>,
    ) -> Result<Vec<(String, Blob)>> {
        let git = || self.storing_git(&part.checkout.top).env("GIT_INDEX_FILE", scratch.path().join("index"));
        let update = || git().args(["update-index", "--add", "--replace", "--remove"]);
        for seeds in &seeds.chunks(ENTRIES_PER_CALL) {
            let entry = |(path, Blob { mode, id }): (_, &Blob)| ["--cacheinfo".into(), format!("{mode},{id},{path}")];
            update().args(seeds.flat_map(entry).map(|word| name::to_os(&word))).bytes()?;
        }
        update().args(["-z", "--stdin"]).input_fields(paths).bytes()?;
        let file = |entry: &String| {
            let (about, path) = entry.split_once('\t')?;
            let (mode, id, _) = about.split(' ').collect_tuple()?;
            Some((path.into(), Blob { mode: mode.into(), id: id.into() }))
        };
        Ok(git().args(["ls-files", "--stage", "-z"]).fields()?.iter().filter_map(file).collect())
    }
}
