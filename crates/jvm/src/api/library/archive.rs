//! The entries of a jar, and of the jars inside an aar.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;
use zip::read::{ZipReadOptions, read_zipfile_from_stream_with_options};

const MAX_ARCHIVE_BYTES: u64 = 1 << 30;
const MAX_ENTRIES: usize = 500_000;
const MAX_INNER_JAR_BYTES: u64 = 256 << 20;
const MAX_ENTRY_BYTES: u64 = 16 << 20;
/// The limit on the unpacked size of all the entries that could be read.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

/// Where an entry's bytes are, so that it can be read without the archive's directory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u64,
    pub packed: u64,
    pub size: u64,
    pub crc: u32,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// The jar inside an aar.
    pub inner_jar: Option<Span>,
    pub span: Span,
}

pub struct Archive {
    pub path: PathBuf,
    inner_jars: Mutex<HashMap<Span, Vec<u8>>>,
}

impl Archive {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), inner_jars: Mutex::default() }
    }

    /// The entries that `is_wanted` picks by name.
    pub fn list(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Place)>> {
        let file = File::open(&self.path)?;
        let about = file.metadata()?;
        ensure!(about.is_file(), "it is not a file");
        ensure!(about.len() <= MAX_ARCHIVE_BYTES, "it is larger than {} GiB", MAX_ARCHIVE_BYTES >> 30);
        let outer = directory(BufReader::new(file))?;
        let is_aar = outer.iter().any(|(name, _)| name == "classes.jar" || name == "AndroidManifest.xml");
        let (mut entries, mut inner_bytes) = (Vec::new(), 0_u64);
        for (name, span) in outer {
            if is_aar && (name == "classes.jar" || name.starts_with("libs/") && name.ends_with(".jar")) {
                inner_bytes = inner_bytes.saturating_add(span.size);
                let limit = MAX_INNER_JAR_BYTES >> 20;
                ensure!(inner_bytes <= MAX_INNER_JAR_BYTES, "the jars inside it are larger than {limit} MiB");
                let inner = self.in_inner_jar(span, |jar| directory(jar)).with_context(|| format!("its {name}"))?;
                entries.extend(
                    inner.into_iter().map(|(name, inner)| (name, Place { inner_jar: Some(span), span: inner })),
                );
            } else {
                entries.push((name, Place { inner_jar: None, span }));
            }
        }
        entries.retain(|(name, _)| is_wanted(name));
        let unpacked: u64 = entries.iter().map(|(_, place)| place.span.size.min(MAX_ENTRY_BYTES)).sum();
        ensure!(unpacked <= MAX_UNPACKED_BYTES, "it unpacks to more than {} GiB", MAX_UNPACKED_BYTES >> 30);
        Ok(entries)
    }

    pub fn read(&self, place: Place) -> Result<Vec<u8>> {
        match place.inner_jar {
            Some(jar) => self.in_inner_jar(jar, |jar| unpack(jar, place.span, MAX_ENTRY_BYTES)),
            None => unpack(BufReader::new(File::open(&self.path)?), place.span, MAX_ENTRY_BYTES),
        }
    }

    fn in_inner_jar<T>(&self, span: Span, read: impl FnOnce(Cursor<&[u8]>) -> Result<T>) -> Result<T> {
        let mut jars = self.inner_jars.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let jar = match jars.entry(span) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => {
                new.insert(unpack(BufReader::new(File::open(&self.path)?), span, MAX_INNER_JAR_BYTES)?)
            }
        };
        read(Cursor::new(jar))
    }
}

fn directory(reader: impl Read + Seek) -> Result<Vec<(String, Span)>> {
    let zip = ZipArchive::new(reader).context("it is damaged, or not a zip archive")?;
    ensure!(zip.len() <= MAX_ENTRIES, "it has more than {MAX_ENTRIES} entries");
    let entry = |number| {
        let entry = zip.by_index_data(number)?;
        let span = Span {
            start: entry.header_start(),
            packed: entry.compressed_size(),
            size: entry.size(),
            crc: entry.crc32(),
        };
        Ok((String::from_utf8_lossy(entry.name_raw()).into_owned(), span))
    };
    (0..zip.len()).map(entry).collect()
}

fn unpack(mut reader: impl Read + Seek, span: Span, limit: u64) -> Result<Vec<u8>> {
    ensure!(span.size <= limit, "it is larger than {} MiB", limit >> 20);
    reader.seek(SeekFrom::Start(span.start))?;
    // A jar that was written as a stream has the sizes and the CRC only in its directory.
    let options = ZipReadOptions::new()
        .override_compressed_size(span.packed)
        .override_uncompressed_size(span.size)
        .override_crc(span.crc);
    let entry = read_zipfile_from_stream_with_options(&mut reader, options)?.context("it is damaged")?;
    let mut bytes = Vec::with_capacity(span.size as usize);
    entry.take(span.size + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 == span.size, "its size is not what the archive says");
    Ok(bytes)
}

pub fn skipped(archive: &Path, entry: &str, error: &anyhow::Error) -> String {
    format!("skipped {entry} in {}: {error:#}", archive.display())
}

/// One file of an archive, or of a folder that stands for one; `None` if it is absent or cannot be read.
pub fn read_entry(archive: &Path, name: &str) -> Option<Vec<u8>> {
    if archive.is_dir() {
        return std::fs::read(archive.join(name)).ok();
    }
    let mut file = BufReader::new(File::open(archive).ok()?);
    let (_, span) = directory(&mut file).ok()?.into_iter().find(|(entry, _)| entry == name)?;
    unpack(file, span, MAX_ENTRY_BYTES).ok()
}
