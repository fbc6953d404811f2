//! A folder with one Markdown file for each entry: the project's own, or the clone of a shared repository.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gatewalk_sys::error::Fault;
use gatewalk_sys::{fs, process};

use super::{Provider, ProviderAnswer, ProviderKind};
use crate::memory::entry::{self, Entry, MAX_BODY_BYTES};
use crate::memory::index::{self, Freshness, SearchIndex};
use crate::memory::rank::Query;
use crate::skills::check;

/// How long a hook waits for someone else's use of the index.
const HOOK_LOCK_TIMEOUT: Duration = Duration::from_millis(200);
const MAX_FILE_BYTES: usize = 2 * MAX_BODY_BYTES;

pub struct FolderProvider {
    pub kind: ProviderKind,
    /// The project's name, whose words tell no entry from another.
    pub project: String,
    pub dir: PathBuf,
    pub index: PathBuf,
    pub forgotten_dir: PathBuf,
    pub freshness: Freshness,
}

/// The entry in the file `name`; `None` if there is no such file.
pub fn read_entry(dir: &Path, name: &str) -> Option<Result<Entry, Fault>> {
    let (id, path) = (index::id_of(name)?, dir.join(name));
    let metadata = path.symlink_metadata().ok()?;
    let fault = |message: String, fix| Fault::new(name, None, message, fix);
    // A link that arrives with a repository could lead to any file of the person's.
    Some(if !metadata.is_file() {
        Err(fault("it is a link or a folder".into(), "put a plain file in its place"))
    } else if metadata.len() > MAX_FILE_BYTES as u64 {
        Err(fault(format!("it is larger than {} KiB", MAX_FILE_BYTES >> 10), "keep the reason, and cut the rest"))
    } else {
        let bytes = std::fs::read(&path).map_err(|error| fault(error.to_string(), "make it readable"));
        bytes.and_then(|bytes| Entry::parse(id, name, &check::markdown(name, &bytes)?))
    })
}

impl FolderProvider {
    fn answer(
        &self,
        entries: impl Fn(&mut SearchIndex) -> Result<Vec<(Option<f64>, Entry)>>,
    ) -> Result<ProviderAnswer> {
        if !self.dir.is_dir() {
            return Ok(ProviderAnswer::default());
        }
        let read = |index: &mut SearchIndex| {
            Ok(ProviderAnswer { entries: entries(index)?, superseded: index.superseded()?, faults: index.faults()? })
        };
        let made = self.index.parent().map(fs_err::create_dir_all).transpose().map_err(Into::into);
        let lock = match (made.and_then(|_| fs::lock_file(&self.index.with_extension("lock"))), self.freshness) {
            // A reviewer's sandbox is read-only, so the index is built in memory. A hook has no time for that.
            (Err(_), Freshness::Exact) => return index::with(Path::new(":memory:"), &self.dir, self.freshness, read),
            (lock, _) => lock?,
        };
        match self.freshness {
            Freshness::Exact => lock.lock()?,
            Freshness::PerPrompt(_) => {
                ensure!(process::poll(Some(HOOK_LOCK_TIMEOUT), || Ok(lock.try_lock().is_ok()))?, "its index is in use")
            }
        }
        index::with(&self.index, &self.dir, self.freshness, read)
    }

    fn file(&self, id: &str) -> PathBuf {
        let spelled = ["md", "MD", "Md"].map(|extension| self.dir.join(format!("{id}.{extension}")));
        spelled.iter().find(|file| file.exists()).unwrap_or(&spelled[0]).clone()
    }
}

impl Provider for FolderProvider {
    fn kind(&self) -> ProviderKind {
        self.kind
    }

    fn search(&self, query: &Query) -> Result<ProviderAnswer> {
        self.answer(|index| {
            Ok(index.search(query, &self.project)?.into_iter().map(|(score, entry)| (Some(score), entry)).collect())
        })
    }

    fn list(&self) -> Result<ProviderAnswer> {
        self.answer(|index| Ok(index.entries()?.into_iter().map(|entry| (None, entry)).collect()))
    }

    fn would_clash(&self, entry: &Entry) -> bool {
        std::fs::read(self.file(&entry.id)).is_ok_and(|bytes| fs::decode(&bytes) != entry.render())
    }

    fn put(&self, entry: &Entry) -> Result<Option<String>> {
        let file = self.file(&entry.id);
        let text = match fs::read_text(&file)? {
            Some(old) => entry::with_supersedes(&old, &entry.supersedes)
                .with_context(|| format!("{} has lost its frontmatter", file.display()))?,
            None => entry.render(),
        };
        fs::write_atomic(&file, text).map(|()| Some(file.display().to_string()))
    }

    fn forget(&self, id: &str) -> Result<Option<String>> {
        let file = self.file(id);
        let bytes = fs_err::read(&file)?;
        let mut copies = (1..).map(|number| if number == 1 { format!("{id}.md") } else { format!("{id}.{number}.md") });
        let copy =
            self.forgotten_dir.join(copies.find(|name| !self.forgotten_dir.join(name).exists()).unwrap_or_default());
        fs::write_atomic(&copy, bytes)?;
        fs_err::remove_file(file)?;
        Ok(Some(copy.display().to_string()))
    }
}
