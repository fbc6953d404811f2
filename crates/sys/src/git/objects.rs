//! A folder of git objects. Starting git costs more than most of what is done with them, so loose ones are written and
//! read here, and one `git cat-file` serves all the others.

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use sha2::Digest;

use super::Git;
use crate::process::Dialogue;

/// What was read lately is kept in memory up to this size.
const MAX_CACHED_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Blob,
    Tree,
}

#[derive(Clone)]
pub struct Object {
    pub id: String,
    pub content: Arc<[u8]>,
}

pub struct Objects {
    folder: PathBuf,
    /// Makes a git command that sees `folder`, and the repository whose objects it borrows.
    git: Box<dyn Fn() -> Git + Send + Sync>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reader: Option<Dialogue>,
    /// How many hex digits an id has in this repository, once one was seen.
    digits: Option<usize>,
    cached: HashMap<String, Arc<[u8]>>,
    cached_bytes: usize,
    written_bytes: u64,
}

impl State {
    fn remember(&mut self, Object { id, content }: &Object) {
        self.digits = Some(id.len());
        self.cached_bytes += content.len();
        if self.cached_bytes > MAX_CACHED_BYTES {
            (self.cached, self.cached_bytes) = Default::default();
        } else {
            self.cached.insert(id.clone(), Arc::clone(content));
        }
    }
}

impl Objects {
    pub fn new(folder: PathBuf, git: impl Fn() -> Git + Send + Sync + 'static) -> Self {
        Self { folder, git: Box::new(git), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the object lies if it is loose.
    pub fn file(&self, id: &str) -> PathBuf {
        let (folder, name) = id.split_at_checked(2).unwrap_or_default();
        self.folder.join(folder).join(name)
    }

    /// The content of a loose object that is whole.
    pub fn read_loose(&self, id: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        ZlibDecoder::new(&std::fs::read(self.file(id)).ok()?[..]).read_to_end(&mut bytes).ok()?;
        Some(bytes.split_off(bytes.iter().position(|&byte| byte == 0)? + 1))
    }

    /// `name` is an id, or one line of anything else that git takes for an object, such as `HEAD^{tree}`.
    pub fn read(&self, name: &str) -> Result<Option<Object>> {
        let mut state = self.state();
        if let Some(content) = state.cached.get(name) {
            return Ok(Some(Object { id: name.into(), content: Arc::clone(content) }));
        }
        let found = match self.read_loose(name) {
            Some(content) => Some(Object { id: name.into(), content: content.into() }),
            None => {
                let start = || (self.git)().args(["cat-file", "--batch=%(objectname) %(objectsize)"]).dialogue();
                let mut reader = state.reader.take().map_or_else(start, Ok)?;
                // Git ends at a damaged object, which is as good as missing.
                let Ok(found) = ask(&mut reader, name) else { return Ok(None) };
                state.reader = Some(reader);
                found
            }
        };
        Ok(found.inspect(|object| state.remember(object)))
    }

    /// The id that `content` has as an object.
    pub fn id(&self, kind: Kind, content: &[u8]) -> Result<String> {
        let digits = self.state().digits;
        let ask = || (self.git)().args(["hash-object", "--stdin"]).text().map(|id| id.len());
        let digits = *self.state().digits.insert(digits.map_or_else(ask, Ok)?);
        let header = header(kind, content);
        Ok(match digits {
            40 => hex::encode(sha1::Sha1::new_with_prefix(header).chain_update(content).finalize()),
            _ => hex::encode(sha2::Sha256::new_with_prefix(header).chain_update(content).finalize()),
        })
    }

    /// Says what ids look like here, which saves asking git.
    pub fn ids_are_like(&self, id: &str) {
        self.state().digits = Some(id.len());
    }

    /// Stores an object in this folder, even if the repository has it too.
    pub fn write(&self, kind: Kind, content: &[u8]) -> Result<String> {
        let id = self.id(kind, content)?;
        let file = self.file(&id);
        if !file.exists() {
            let write = || -> std::io::Result<u64> {
                let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
                packed.write_all(&[header(kind, content).as_bytes(), content].concat())?;
                let packed = packed.finish()?;
                std::fs::create_dir_all(file.parent().unwrap_or(&self.folder))?;
                let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
                draft.write_all(&packed)?;
                draft.persist(&file)?;
                Ok(packed.len() as u64)
            };
            self.state().written_bytes += write().with_context(|| format!("cannot write {}", file.display()))?;
        }
        self.state().remember(&Object { id: id.clone(), content: content.into() });
        Ok(id)
    }

    /// How much was written since this was last asked.
    pub fn take_written_bytes(&self) -> u64 {
        std::mem::take(&mut self.state().written_bytes)
    }

    /// Lets go of all that was read, so that files can be deleted from the folder.
    pub fn forget(&self) {
        let mut state = self.state();
        *state = State { digits: state.digits, ..State::default() };
    }
}

fn header(kind: Kind, content: &[u8]) -> String {
    format!("{kind} {}\0", content.len())
}

fn ask(reader: &mut Dialogue, name: &str) -> Result<Option<Object>> {
    reader.questions.write_all(format!("{name}\n").as_bytes())?;
    let mut line = String::new();
    reader.answers.read_line(&mut line)?;
    let (id, size) = line.trim_end().rsplit_once(' ').context("git has ended")?;
    // In place of a size, git says "missing".
    let Ok(size) = size.parse::<usize>() else { return Ok(None) };
    let mut content = vec![0; size + 1];
    reader.answers.read_exact(&mut content)?;
    Ok(Some(Object { id: id.into(), content: content[..size].into() }))
}
