//! One archive's names, and where each is declared.
//!
//! The stored form is a small head, which is always read, and a sorted table of text rows, which is read only when
//! the head says that a name may be in it. The members' names are a second file, which a check of imports never needs.

mod build;
mod row;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use gatewalk_sys::{fs, hash};
use prost::Message;
pub use row::{Role, Row};

use super::archive::Archive;
use super::declaration::{dotted, last_part};
use super::entry::{self, Decoded};

/// The format's version. It is part of each file's name, so that builds with different formats never read each other's
/// files.
const VERSION: u32 = 3;

#[derive(Message)]
struct Head {
    /// The archive's size and time.
    #[prost(string, tag = "1")]
    stamp: String,
    #[prost(uint64, tag = "2")]
    body_bytes: u64,
    /// The sorted hashes of the rows' short names, four bytes each.
    #[prost(bytes, tag = "3")]
    hashes: Vec<u8>,
    /// The archive's packages, one on each line.
    #[prost(string, tag = "4")]
    packages: String,
    #[prost(string, repeated, tag = "5")]
    warnings: Vec<String>,
    /// Whether names may be lacking, because a file of top-level declarations was skipped.
    #[prost(bool, tag = "6")]
    is_partial: bool,
    #[prost(bool, tag = "7")]
    has_kotlin: bool,
}

pub struct Index {
    archive: Archive,
    /// The stored files' path, but for the extension.
    stored: Option<PathBuf>,
    head: Head,
    table: OnceLock<String>,
}

impl Index {
    pub fn open(path: &Path, cache: Option<&Path>) -> Result<Self> {
        let about = path.metadata()?;
        let time = about.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let stamp = format!("{} {}", about.len(), time.as_nanos());
        let key = hash::short(std::path::absolute(path)?.as_os_str().as_encoded_bytes());
        let stored = cache.map(|cache| cache.join(format!("v{VERSION}-{key}")));
        let mut index = Self {
            archive: Archive::new(path),
            stored,
            head: Head { stamp, ..Head::default() },
            table: OnceLock::new(),
        };
        match index.load_head("names") {
            Some((head, _)) => index.head = head,
            None => (index.head, index.table) = index.rebuild().map(|(head, table)| (head, table.into()))?,
        }
        Ok(index)
    }

    pub fn path(&self) -> &Path {
        &self.archive.path
    }

    pub fn warnings(&self) -> &[String] {
        &self.head.warnings
    }

    pub fn is_partial(&self) -> bool {
        self.head.is_partial
    }

    pub fn packages(&self) -> impl Iterator<Item = &str> {
        self.head.packages.split('\n')
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.table().lines().filter_map(Row::parse)
    }

    pub fn rows_named(&self, short_name: &str) -> Vec<Row<'_>> {
        self.rows_with(&[short_name])
    }

    pub fn rows_of(&self, qualified: &str) -> Vec<Row<'_>> {
        self.rows_with(&[last_part(qualified), qualified])
    }

    fn rows_with(&self, fields: &[&str]) -> Vec<Row<'_>> {
        if self.head.hashes.as_chunks().0.binary_search(&name_hash(fields[0])).is_err() {
            return Vec::new();
        }
        row::lines_with(self.table(), fields).filter_map(Row::parse).collect()
    }

    /// Calls `visit` once with each short name, without keeping the table in memory.
    pub fn each_short_name(&self, visit: impl FnMut(&str)) {
        let loaded = if self.table.get().is_none() { self.load("names") } else { None };
        let table = loaded.as_ref().map_or_else(|| self.table(), |(_, table)| table);
        let mut last = "";
        table.lines().map(row::key).filter(|name| std::mem::replace(&mut last, name) != *name).for_each(visit);
    }

    pub fn decode(&self, row: &Row) -> Result<Decoded> {
        let sibling = |jvm_name: &str| {
            let rows = self.rows_of(&dotted(jvm_name));
            let row = rows.iter().find(|row| row.entry.strip_suffix(entry::CLASS) == Some(jvm_name))?;
            self.archive.read(row.place).ok()
        };
        entry::decode(self.path(), row.entry, &self.archive.read(row.place)?, &sibling)
    }

    /// The classes that declare a member of this name, and the warnings of the search.
    pub fn owners_of(&self, member: &str, is_extension: bool) -> (Vec<String>, Vec<String>) {
        if is_extension && !self.head.has_kotlin {
            return Default::default();
        }
        let (head, table) = self.load("members").unwrap_or_else(|| self.rebuild_members());
        let owners = row::lines_with(&table, &[&entry::member_key(member, is_extension)])
            .flat_map(|line| line.split('\t').skip(1));
        (owners.map(str::to_owned).collect(), head.warnings)
    }

    pub fn lacks_members(&self) -> bool {
        self.stored.as_ref().is_some_and(|stored| !stored.with_extension("members").exists())
    }

    pub fn index_members(&self) {
        // Where nothing can be stored, the work would be for nothing.
        if self.stored.as_ref().is_some_and(|stored| File::create(stored.with_extension("members")).is_ok()) {
            self.rebuild_members();
        }
    }

    fn rebuild_members(&self) -> (Head, String) {
        let (mut head, table) = build::members(self);
        self.store("members", &mut head, &table);
        (head, table)
    }

    #[cfg(test)]
    pub fn has_table_in_memory(&self) -> bool {
        self.table.get().is_some()
    }

    fn table(&self) -> &str {
        // The file can go between the two reads, when someone clears the cache.
        let read = || self.load("names").or_else(|| self.rebuild().ok()).unwrap_or_default().1;
        self.table.get_or_init(read)
    }

    fn rebuild(&self) -> Result<(Head, String)> {
        let (mut head, table) = build::names(self.path())?;
        self.store("names", &mut head, &table);
        self.stored.iter().for_each(|stored| drop(std::fs::remove_file(stored.with_extension("members"))));
        Ok((head, table))
    }

    fn store(&self, extension: &str, head: &mut Head, body: &str) {
        head.stamp.clone_from(&self.head.stamp);
        head.body_bytes = body.len() as u64;
        let Some(stored) = &self.stored else { return };
        let head = head.encode_to_vec();
        let bytes = [&(head.len() as u32).to_le_bytes(), head.as_slice(), body.as_bytes()].concat();
        // A sandbox may forbid the write, which costs only time.
        fs::write_atomic(&stored.with_extension(extension), bytes).ok();
    }

    /// Reads a stored file's head; `None` if the file is absent, cut short, or made from another state of the archive.
    fn load_head(&self, extension: &str) -> Option<(Head, File)> {
        let mut file = File::open(self.stored.as_ref()?.with_extension(extension)).ok()?;
        let mut length = [0; 4];
        file.read_exact(&mut length).ok()?;
        let length = u32::from_le_bytes(length);
        let body_bytes = file.metadata().ok()?.len().checked_sub(4 + u64::from(length))?;
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes).ok()?;
        let head = Head::decode(bytes.as_slice()).ok()?;
        (head.stamp == self.head.stamp && head.body_bytes == body_bytes).then_some((head, file))
    }

    fn load(&self, extension: &str) -> Option<(Head, String)> {
        let (head, mut file) = self.load_head(extension)?;
        let mut body = String::new();
        file.read_to_string(&mut body).ok()?;
        Some((head, body))
    }
}

/// FNV-1a: a stored hash must not change with the Rust release, as the standard library's may.
fn name_hash(name: &str) -> [u8; 4] {
    name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)).to_be_bytes()
}
