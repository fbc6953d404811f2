//! The record of what Gatewalk owns, and of what the person's files were before it edited them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::fs;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::hosts::files::{Edit, Format};

pub const FORMAT: u32 = 1;

/// A path from the record's base, or an absolute one if it lies outside. A moved repository keeps its record.
pub type Key = String;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub version: u32,
    /// Set while files are being written. The record then covers both the old state and the new.
    pub pending: bool,
    /// By folder: the projects of a repository and of its worktrees, which may share a settings file.
    pub installs: BTreeMap<Key, Install>,
    pub originals: BTreeMap<Key, Original>,
    /// The folders that Gatewalk made, and removes once they are empty.
    pub folders: BTreeSet<Key>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Install {
    pub choices: Choices,
    /// The hashes of what Gatewalk wrote. A file with any other was edited by the person.
    pub files: BTreeMap<Key, BTreeSet<String>>,
    pub edits: BTreeMap<Key, Vec<Edit>>,
}

/// What the person decided, which is theirs alone and so not in the config.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// Whether the agent's commands may run unasked; `None` until the person has said.
    pub allow: Option<bool>,
    /// Whether gor-mobile's hooks are switched off; `None` until the person has said.
    pub take_over: Option<bool>,
    /// Whether the hosts get Google's docs server.
    pub docs_mcp: bool,
    /// Whether they get Gatewalk's own.
    pub mcp: bool,
    /// The tracked files that may be changed.
    pub tracked: BTreeSet<Key>,
    /// The hash of the config, for as long as the person has not edited it.
    pub config: Option<String>,
    pub last_seen: Option<Seen>,
}

/// The config and the locks as the last run left them. Git ignores them by default, so `git clean -x` deletes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub config: String,
    pub lock: String,
    #[serde(default)]
    pub skills: Option<Rendering>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skills_lock: Option<String>,
}

/// The files of the skills and agents, with hashes of what they were made from and of what they hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rendering {
    pub sources: String,
    pub paths: Vec<String>,
    pub contents: String,
}

impl Choices {
    /// What a linked worktree takes from the main checkout.
    pub fn inherited(self) -> Self {
        Self { config: None, last_seen: None, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Original {
    pub format: Format,
    /// The file without Gatewalk's edits; `None` if it is there for them alone.
    pub text: Option<String>,
    /// The hashes of the contents for which `text` is the exact way back.
    pub written: BTreeSet<String>,
}

/// Where a record lies, and what its keys start from.
#[derive(Clone, Debug)]
pub struct RecordStore {
    pub file: PathBuf,
    pub base: PathBuf,
    /// Where an earlier release kept the record, which counts until `file` is written.
    pub earlier_file: Option<PathBuf>,
}

impl RecordStore {
    pub fn new(file: PathBuf, base: PathBuf) -> Self {
        Self { file, base, earlier_file: None }
    }

    pub fn key(&self, path: &Path) -> Key {
        fs::relative(&self.base, path).unwrap_or_else(|| path.to_string_lossy().into())
    }

    pub fn path(&self, key: &str) -> PathBuf {
        fs::normalize(&self.base.join(key))
    }

    pub fn load(&self) -> Result<Record> {
        self.parse(read(&self.file)?.as_deref())
    }

    pub fn parse(&self, stored: Option<&[u8]>) -> Result<Record> {
        match &self.earlier_file {
            Some(file) if stored.is_none() => parse(read(file)?.as_deref(), file),
            _ => parse(stored, &self.file),
        }
    }
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    Ok(fs::absent_is_none(fs_err::read(path))?)
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

pub fn is_damaged(bytes: &[u8]) -> bool {
    let is_newer = serde_json::from_slice::<Header>(bytes).is_ok_and(|header| header.version > FORMAT);
    !is_newer && parse::<Record>(Some(bytes), Path::new("")).is_err()
}

/// Reads one of the install's own JSON files, which may be absent.
pub fn parse<T: DeserializeOwned + Default>(bytes: Option<&[u8]>, file: &Path) -> Result<T> {
    let Some(bytes) = bytes else { return Ok(T::default()) };
    let damaged = |error: serde_json::Error| {
        Problem::new(format!("{}:{}: Gatewalk's record is damaged ({error})", file.display(), error.line()))
            .hint("run `gatewalk repair`, which sets it aside and makes a new one")
    };
    let Header { version } = serde_json::from_slice(bytes).map_err(damaged)?;
    check_format(file.display(), version, FORMAT)?;
    Ok(serde_json::from_slice(bytes).map_err(damaged)?)
}

impl Record {
    /// The record as it is stored; `None` once nothing is installed.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>> {
        Ok(if self.installs.is_empty() && !self.pending { None } else { Some(serde_json::to_vec(self)?) })
    }

    /// Every install's edits to one file.
    pub fn edits(&self, key: &str) -> Vec<Edit> {
        union(self.installs.values().filter_map(|install| install.edits.get(key)).flatten())
    }

    /// What to store before any file is touched: true of the disk wherever the change from `old` is cut short.
    pub fn ahead_of(&self, old: &Self) -> Self {
        let mut both = Self { pending: true, ..self.clone() };
        for (root, was) in &old.installs {
            let install = both.installs.entry(root.clone()).or_insert_with(|| was.clone());
            for (key, hashes) in &was.files {
                install.files.entry(key.clone()).or_default().extend(hashes.iter().cloned());
            }
            for (key, edits) in &was.edits {
                let now = install.edits.entry(key.clone()).or_default();
                if now != edits {
                    *now = union(now.iter().chain(edits));
                }
            }
        }
        both
    }
}

pub fn union<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<Edit> {
    let mut distinct = Vec::new();
    for edit in edits {
        if !distinct.contains(edit) {
            distinct.push(edit.clone());
        }
    }
    distinct
}
