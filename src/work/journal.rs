//! Append-only logs of JSON lines. A line counts once its line end is written.

use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 2;
pub const FILE: &str = "log.jsonl";

#[derive(Serialize, Deserialize)]
pub struct Entry<E> {
    v: u32,
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: E,
}

impl<E> Entry<E> {
    pub fn now(event: E) -> Self {
        Self { v: FORMAT, at: Timestamp::now(), event }
    }
}

pub enum Unreadable {
    Newer(u32),
    Damaged,
}

pub fn parse<E: DeserializeOwned>(line: &[u8]) -> Result<Entry<E>, Unreadable> {
    #[derive(Deserialize)]
    struct Versioned {
        v: u32,
    }
    match serde_json::from_slice::<Entry<E>>(line) {
        Ok(entry) if entry.v <= FORMAT => Ok(entry),
        _ => match serde_json::from_slice(line) {
            Ok(Versioned { v }) if v > FORMAT => Err(Unreadable::Newer(v)),
            _ => Err(Unreadable::Damaged),
        },
    }
}

/// The finished lines of a log, each with its line end. A write that was cut short is not among them.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"))
}

/// Feeds `each` the entries from byte `offset` on, and returns where they end.
/// `None` if the log is shorter than that.
pub fn replay<E: DeserializeOwned>(path: &Path, offset: u64, mut each: impl FnMut(Entry<E>)) -> Result<Option<u64>> {
    let Some(mut file) = fs::absent_is_none(fs_err::File::open(path))? else { return Ok((offset == 0).then_some(0)) };
    let Some(unread) = file.metadata()?.len().checked_sub(offset) else { return Ok(None) };
    let mut bytes = Vec::with_capacity(unread as usize + 1);
    file.seek(SeekFrom::Start(offset))?;
    file.read_to_end(&mut bytes)?;
    let mut end = offset;
    for line in lines(&bytes) {
        match parse(line) {
            Ok(entry) => each(entry),
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(Unreadable::Newer(found)) => return Err(Problem::newer_format(path.display(), found, FORMAT).into()),
            Err(Unreadable::Damaged) => {
                return Err(damaged(format!("{} has a line that cannot be read", path.display())));
            }
        }
        end += line.len() as u64;
    }
    Ok(Some(end))
}

pub fn damaged(what: String) -> anyhow::Error {
    Problem::new(format!("Gatewalk's state is damaged: {what}")).hint("run `gatewalk doctor`").into()
}

/// Adds one entry. The caller holds the state's lock.
pub fn append<E: Serialize + DeserializeOwned>(path: &Path, entry: &Entry<E>) -> Result<u64> {
    let mut file = fs_err::OpenOptions::new().create(true).truncate(false).read(true).write(true).open(path)?;
    let mut end = file.metadata()?.len();
    // A killed writer may have left half a line, which was never part of the log.
    let mut block = [0; 256];
    let length = end;
    while end > 0 {
        let start = end.saturating_sub(block.len() as u64);
        let block = &mut block[..(end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(block)?;
        let line_end = block.iter().rposition(|&byte| byte == b'\n');
        end = line_end.map_or(start, |at| start + at as u64 + 1);
        if line_end.is_some() {
            break;
        }
    }
    if end < length {
        file.set_len(end)?;
    }
    let mut line = serde_json::to_vec(entry)?;
    debug_assert!(parse::<E>(&line).is_ok(), "an entry has to read back");
    line.push(b'\n');
    file.seek(SeekFrom::Start(end))?;
    file.write_all(&line)?;
    Ok(end + line.len() as u64)
}
