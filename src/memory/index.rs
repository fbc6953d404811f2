//! The SQLite index of a folder of entries. The files are the truth: it can be thrown away at any time.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use gatewalk_sys::error::Fault;
use gatewalk_sys::{fs, hash};
use rusqlite::{Connection, OptionalExtension, params};

use super::entry::{Entry, Kind};
use super::rank::{self, EntryTerms, Purpose, Query};
use super::telling::Jargon;
use super::words;

/// The index's version. Raise it when the tables or the making of terms change.
const FORMAT: u32 = 2;
/// How many entries are scored in full: those that share the weightiest terms with the query.
const CANDIDATES_FOR_SEARCH: usize = 60;
const CANDIDATES_FOR_RECALL: usize = 24;
/// About how many index rows a query reads for all its terms together, so that its cost has a bound.
const HOLDERS_FOR_SEARCH: usize = 500_000;
const HOLDERS_FOR_RECALL: usize = 6_000;
/// A hook checks this many files for edits in place, and the next prompt's hook the next ones.
const FILES_PER_PROMPT: usize = 200;
/// A file that is younger may be written again without its time changing.
const CLOCK_TICK: Duration = Duration::from_millis(20);

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS files (row INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT);
    CREATE TABLE IF NOT EXISTS entries (row INTEGER PRIMARY KEY, entry TEXT);
    CREATE TABLE IF NOT EXISTS faults (row INTEGER PRIMARY KEY, line INTEGER, message TEXT, fix TEXT);
    CREATE TABLE IF NOT EXISTS superseded (row INTEGER, old TEXT, new TEXT);
    CREATE INDEX IF NOT EXISTS superseded_row ON superseded (row);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (title, rest, tokenize = 'ascii', detail = none);";

/// How thoroughly the folder is checked for files that changed.
#[derive(Clone, Copy)]
pub enum Freshness {
    Exact,
    /// A hook checks only a slice of the files. The number differs from one prompt to the next, and picks the slice.
    PerPrompt(u64),
}

type Scored = Vec<(f64, Entry)>;

pub struct SearchIndex<'a> {
    db: Connection,
    folder: &'a Path,
}

/// Runs `read` on an index that is up to date, building that anew if SQLite finds fault with it.
pub fn with<T>(
    file: &Path,
    folder: &Path,
    freshness: Freshness,
    read: impl Fn(&mut SearchIndex) -> Result<T>,
) -> Result<T> {
    let attempt = || {
        let mut index = SearchIndex::open(file, folder)?;
        index.refresh(freshness)?;
        read(&mut index)
    };
    attempt().or_else(|error: anyhow::Error| {
        if !error.is::<rusqlite::Error>() && !error.is::<serde_json::Error>() {
            return Err(error);
        }
        fs::absent_is_none(fs_err::remove_file(file))?;
        attempt()
    })
}

fn stamp(metadata: std::io::Result<std::fs::Metadata>) -> Option<String> {
    let metadata = metadata.ok()?;
    let time = metadata.modified().ok()?;
    let is_settled = time.elapsed().map_or(true, |age| age > CLOCK_TICK);
    let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    is_settled.then(|| format!("{} {}", metadata.len(), since_epoch.as_nanos()))
}

/// The id of the entry that a file of this name holds.
pub fn id_of(name: &str) -> Option<&str> {
    let (id, extension) = name.rsplit_once('.')?;
    (extension.eq_ignore_ascii_case("md") && !id.starts_with('.') && !id.eq_ignore_ascii_case("readme")).then_some(id)
}

impl<'a> SearchIndex<'a> {
    fn open(file: &Path, folder: &'a Path) -> Result<Self> {
        let db = Connection::open(file)?;
        db.pragma_update(None, "synchronous", "off")?;
        let index = Self { db, folder };
        index.db.execute_batch(TABLES)?;
        let maker = hash::short(format!("{FORMAT} {} {}", env!("CARGO_PKG_VERSION"), words::LISTS.concat()));
        match index.fact("maker")? {
            None => index.set_fact("maker", Some(&maker))?,
            Some(other) if other != maker => return Err(rusqlite::Error::InvalidQuery.into()),
            Some(_) => {}
        }
        Ok(index)
    }

    fn fact(&self, name: &str) -> Result<Option<String>> {
        let value = self.db.query_row("SELECT value FROM facts WHERE name = ?", [name], |row| row.get(0));
        Ok(value.optional()?.flatten())
    }

    fn set_fact(&self, name: &str, value: Option<&str>) -> Result<()> {
        Ok(self.db.execute("REPLACE INTO facts VALUES (?, ?)", params![name, value]).map(drop)?)
    }

    /// The number of the last row, which is about the number of files and is known without counting them.
    fn count(&self) -> Result<usize> {
        Ok(self.db.query_row("SELECT ifnull(max(row), 0) FROM files", [], |row| row.get::<_, u32>(0))? as usize)
    }

    /// The names and stamps of the files in the `limit` rows after `offset`.
    fn stamps(&self, offset: usize, limit: usize) -> Result<HashMap<String, Option<String>>> {
        let mut select = self.db.prepare("SELECT name, stamp FROM files WHERE row > ?2 AND row <= ?1 + ?2")?;
        let rows = select.query_map([limit as i64, offset as i64], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn has_changed(&self, name: &str, known: Option<&String>) -> bool {
        known.is_none() || known != stamp(self.folder.join(name).metadata()).as_ref()
    }

    fn refresh(&mut self, freshness: Freshness) -> Result<()> {
        let (listed, count) = (stamp(self.folder.metadata()), self.count()?);
        let is_listed = listed.is_some() && listed == self.fact("folder")?;
        let files = match freshness {
            Freshness::PerPrompt(turn) if is_listed => {
                let slices = count.div_ceil(FILES_PER_PROMPT).max(1);
                self.stamps(turn as usize % slices * FILES_PER_PROMPT, FILES_PER_PROMPT)?
            }
            _ => {
                let mut files = self.stamps(0, count)?;
                for found in fs::absent_is_none(fs_err::read_dir(self.folder))?.into_iter().flatten() {
                    let name = found?.file_name().into_string().ok().filter(|name| id_of(name).is_some());
                    name.map(|name| files.entry(name).or_default());
                }
                files
            }
        };
        let changed = files.iter().filter(|(name, known)| self.has_changed(name, known.as_ref()));
        self.reread(&changed.map(|(name, _)| name.clone()).collect::<Vec<_>>())?;
        if is_listed { Ok(()) } else { self.set_fact("folder", listed.as_deref()) }
    }

    fn reread(&mut self, names: &[String]) -> Result<()> {
        let batch = self.db.transaction()?;
        let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| batch.prepare_cached(sql)?.execute(values);
        for name in names {
            let known =
                batch.prepare_cached("SELECT row FROM files WHERE name = ?")?.query_row([name], |row| row.get(0));
            let known: Option<i64> = known.optional()?;
            if let Some(row) = known {
                for table in ["files", "entries", "faults", "superseded"] {
                    run(&format!("DELETE FROM {table} WHERE row = ?"), &[&row])?;
                }
                run("DELETE FROM terms WHERE rowid = ?", &[&row])?;
            }
            // The stamp is taken first, so that an edit made during the read shows as one.
            let stamp = stamp(self.folder.join(name).metadata());
            let Some(read) = super::provider::read_entry(self.folder, name) else { continue };
            run("INSERT INTO files VALUES (?, ?, ?)", &[&known, name, &stamp])?;
            let row = batch.last_insert_rowid();
            match read {
                Err(Fault { line, message, fix, .. }) => {
                    let line = line.map(|line| line as u32);
                    run("INSERT INTO faults VALUES (?, ?, ?, ?)", &[&row, &line, &message, &fix])?;
                }
                Ok(entry) => {
                    let EntryTerms { title, rest } = EntryTerms::of(&entry);
                    run("INSERT INTO terms (rowid, title, rest) VALUES (?, ?, ?)", &[&row, &title, &rest])?;
                    run("INSERT INTO entries VALUES (?, ?)", &[&row, &serde_json::to_string(&entry)?])?;
                    for old in &entry.supersedes {
                        run("INSERT INTO superseded VALUES (?, ?, ?)", &[&row, old, &entry.id])?;
                    }
                }
            }
        }
        Ok(batch.commit()?)
    }

    pub fn entries(&self) -> Result<Vec<Entry>> {
        let mut select = self.db.prepare("SELECT entry FROM entries")?;
        let rows = select.query_map([], |row| row.get::<_, String>(0))?;
        rows.map(|entry| Ok(serde_json::from_str(&entry?)?)).collect()
    }

    pub fn faults(&self) -> Result<Vec<Fault>> {
        let mut select = self.db.prepare("SELECT name, line, message, fix FROM faults JOIN files USING (row)")?;
        let rows = select.query_map([], |row| {
            let file = self.folder.join(row.get::<_, String>(0)?).display().to_string();
            let line = row.get::<_, Option<u32>>(1)?.map(|line| line as usize);
            Ok(Fault { file, line, message: row.get(2)?, fix: row.get(3)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The id of each superseded entry, with the id of the entry that replaces it.
    pub fn superseded(&self) -> Result<BTreeMap<String, String>> {
        let mut select = self.db.prepare("SELECT old, new FROM superseded WHERE old != new")?;
        let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The entries that are good enough for `query`, with their scores. None is older than its file.
    pub fn search(&mut self, query: &Query, project: &str) -> Result<Scored> {
        let (found, changed) = self.look_up(query, project)?;
        if changed.is_empty() {
            return Ok(found);
        }
        self.reread(&changed)?;
        Ok(self.look_up(query, project)?.0)
    }

    /// The scored entries for `query`, and the names of those among them whose files have changed since indexing.
    fn look_up(&self, query: &Query, project: &str) -> Result<(Scored, Vec<String>)> {
        let count = self.count()?;
        let (mut weights, mut rough) = (BTreeMap::new(), HashMap::<i64, f64>::new());
        let mut jargon = Jargon::of(project);
        let mut holders = self.db.prepare("SELECT rowid FROM terms WHERE terms MATCH ? LIMIT ?")?;
        let (budget, scored) = match query.purpose {
            Purpose::Search | Purpose::Rejected => (HOLDERS_FOR_SEARCH, CANDIDATES_FOR_SEARCH.max(query.limit)),
            Purpose::Recall => (HOLDERS_FOR_RECALL, CANDIDATES_FOR_RECALL),
        };
        let share = budget / query.terms().count().max(1);
        for term in query.terms() {
            // A term is only letters and digits, and in quotes it is no operator.
            let rows = holders.query_map(params![format!("\"{term}\""), share as i64 + 1], |row| row.get(0))?;
            let rows: Vec<i64> = rows.collect::<Result<_, _>>()?;
            // A term that is in more entries than its share selects none. Rows come in order, so the last one gives an
            // estimate of how many entries hold the term.
            let beyond = rows.get(share).map(|&last| rows.len() * count / last as usize);
            let held_by = beyond.unwrap_or(rows.len());
            let weight = rank::weight(term, held_by, count);
            jargon.count(term, held_by, count);
            weights.insert(term.as_str(), weight);
            rows.into_iter().filter(|_| beyond.is_none()).for_each(|row| *rough.entry(row).or_default() += weight);
        }
        let mut candidates: Vec<_> = rough.into_iter().collect();
        candidates.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));

        let mut select = self.db.prepare(
            "SELECT name, stamp, entry, title, rest FROM files JOIN entries USING (row) JOIN terms ON terms.rowid = row
             WHERE row = ?",
        )?;
        let (mut found, mut changed) = (Vec::new(), Vec::new());
        for (row, _) in candidates.into_iter().take(scored) {
            let (name, stamp, entry, title, rest): (String, Option<String>, String, _, _) =
                select.query_row([row], |row| row.try_into())?;
            let entry: Entry = serde_json::from_str(&entry)?;
            let is_wanted = query.purpose != Purpose::Rejected || entry.kind == Kind::Rejected;
            let score = rank::score(query, &weights, &jargon, &entry, &EntryTerms { title, rest });
            if let Some(score) = score.filter(|_| is_wanted) {
                changed.extend(self.has_changed(&name, stamp.as_ref()).then_some(name));
                found.push((score, entry));
            }
        }
        Ok((found, changed))
    }
}
