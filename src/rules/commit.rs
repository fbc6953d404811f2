//! The files of one commit in Gatewalk's cache, read in process and exactly as they are stored.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use git2::{FileMode, ObjectType, Oid, Repository};

use super::files::{self, Bundle, RawFiles, SizeCounter};

/// A few tree objects can stand for billions of paths, so a walk stops here.
pub const MAX_PATHS: usize = 200_000;

pub struct CommitFiles {
    repository: Repository,
    entries: Vec<Entry>,
}

struct Entry {
    path: String,
    id: Oid,
    mode: i32,
}

impl CommitFiles {
    pub(super) fn of(repository: Repository, commit: &str) -> Result<Self> {
        let top = repository.find_object_by_prefix(commit, None)?.peel_to_tree()?.id();
        let (mut waiting, mut entries, mut seen) = (vec![(String::new(), top)], Vec::new(), 0);
        while let Some((folder, id)) = waiting.pop() {
            for entry in &repository.find_tree(id)? {
                let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
                seen += 1;
                match entry.kind() {
                    _ if seen > MAX_PATHS => return Err(too_many_paths().into()),
                    Some(ObjectType::Tree) => waiting.push((path + "/", entry.id())),
                    Some(ObjectType::Blob) => entries.push(Entry { path, id: entry.id(), mode: entry.filemode() }),
                    // A submodule's files are in another repository.
                    _ => {}
                }
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { repository, entries })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.path.as_str())
    }

    /// One file, unless it is absent or larger than `limit`.
    pub fn file(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        match self.starting_with(path).first().filter(|entry| entry.path == path) {
            Some(entry) if self.size(entry)? <= limit => Ok(Some(self.bytes(entry)?)),
            _ => Ok(None),
        }
    }

    /// The files below `folder`. No filter or line-end setting applies.
    pub fn read(&self, folder: Option<&str>, bundle: Bundle) -> Result<RawFiles> {
        let prefix = folder.map(|folder| format!("{folder}/")).unwrap_or_default();
        let below = self.starting_with(&prefix).iter().map(|entry| (&entry.path[prefix.len()..], entry));
        let (mut read, mut counter) = (RawFiles::new(bundle), SizeCounter::new(bundle));
        for (path, entry) in below.filter(|(path, _)| !files::is_hidden(path)) {
            counter.admit(path, self.size(entry)?)?;
            let bytes = self.bytes(entry)?;
            if entry.mode == i32::from(FileMode::Link) {
                read.links.insert(path.into(), String::from_utf8_lossy(&bytes).into());
                continue;
            }
            read.executable.extend((entry.mode == i32::from(FileMode::BlobExecutable)).then(|| path.into()));
            read.files.insert(path.into(), bytes);
        }
        Ok(read)
    }

    fn starting_with(&self, prefix: &str) -> &[Entry] {
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path.as_str() < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(prefix))]
    }

    fn size(&self, entry: &Entry) -> Result<u64> {
        Ok(self.repository.odb()?.read_header(entry.id)?.0 as u64)
    }

    fn bytes(&self, entry: &Entry) -> Result<Vec<u8>> {
        Ok(self.repository.find_blob(entry.id)?.content().into())
    }
}

pub fn too_many_paths() -> Problem {
    Problem::new(format!("the source has more than {MAX_PATHS} files and folders, which is the limit"))
        .hint("copy what you need to a smaller folder or repository, and name that")
}
