//! Holds suspects until the whole patch is read, since a later file may explain them. Its size is bounded.

use std::collections::{BTreeMap, HashMap};

use crate::{Kind, Weakening, digest};

const MAX_FINDINGS: usize = 50;
/// Past either of these bounds nothing more is explained, so that size hides nothing.
const MAX_EVIDENCE: usize = 400_000;
const MAX_SUSPECT_BYTES: usize = 16 * 1024 * 1024;

/// Something that a patch does, which may explain a suspect.
#[derive(Clone, Copy, Hash)]
pub enum Evidence<'a> {
    /// The project's own code no longer declares this name.
    NameDeleted(&'a str),
    FileDeleted {
        stem: &'a str,
    },
    HelperAdded(&'a str),
    TestAdded(&'a str),
    BodyAdded(u64),
    ClaimAdded(u64),
    LiteralAdded(&'a str),
    /// A new row of a table in this file holds this literal.
    CellAdded {
        path: &'a str,
        literal: &'a str,
    },
    AnyTestRemoved,
    /// A skip, a suppression or an exclusion was taken away.
    MarkRemoved(u64),
    /// A word was added to a setting that makes a check stricter.
    DemandAdded(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Evidence<'_> {
    pub fn key(self) -> Key {
        Key(digest(self))
    }
}

/// What would show a suspect to be honest. An empty list shows nothing.
pub enum Excuse {
    /// Each of these is there, and has explained no other suspect.
    Claims(Vec<Key>),
    All(Vec<Key>),
    Any(Vec<Key>),
    NearlyAll(Vec<Key>),
}

impl Excuse {
    pub fn claims(evidence: Evidence) -> Self {
        Self::Claims(vec![evidence.key()])
    }

    fn keys(&self) -> &[Key] {
        let (Self::Claims(keys) | Self::All(keys) | Self::Any(keys) | Self::NearlyAll(keys)) = self;
        keys
    }
}

#[derive(Default)]
pub struct Ledger {
    evidence: HashMap<Key, i32>,
    suspects: Vec<(Weakening, Vec<Excuse>)>,
    suspect_bytes: usize,
    found: BTreeMap<(Kind, String), Weakening>,
}

impl Ledger {
    pub fn note(&mut self, evidence: Evidence) {
        self.count(evidence.key(), 1);
    }

    /// Notes the opposite of `evidence`, such as a name that is declared again.
    pub fn cancel(&mut self, evidence: Evidence) {
        self.count(evidence.key(), -1);
    }

    fn count(&mut self, key: Key, step: i32) {
        if let Some(count) = self.evidence.get_mut(&key) {
            *count = count.saturating_add(step);
        } else if self.evidence.len() < MAX_EVIDENCE {
            self.evidence.insert(key, step);
        }
    }

    /// The page for the suspects of one file.
    pub fn page<'a>(&'a mut self, path: &'a str) -> Page<'a> {
        Page { ledger: self, path }
    }

    pub fn findings(mut self) -> Vec<Weakening> {
        for (suspect, excuses) in std::mem::take(&mut self.suspects) {
            if !excuses.iter().any(|excuse| self.accept(excuse)) {
                self.record(suspect);
            }
        }
        self.found.into_values().collect()
    }

    fn accept(&mut self, excuse: &Excuse) -> bool {
        let keys = excuse.keys();
        let present = keys.iter().filter(|key| self.evidence.get(key).is_some_and(|count| *count > 0)).count();
        let holds = present > 0
            && match excuse {
                Excuse::Claims(_) | Excuse::All(_) => present == keys.len(),
                Excuse::Any(_) => true,
                Excuse::NearlyAll(_) => present * 5 >= keys.len() * 4,
            };
        if holds && matches!(excuse, Excuse::Claims(_)) {
            keys.iter().for_each(|key| self.count(*key, -1));
        }
        holds
    }

    fn record(&mut self, found: Weakening) {
        self.found.entry((found.kind, found.path.clone())).and_modify(|first| first.count += 1).or_insert(found);
        if self.found.len() > MAX_FINDINGS {
            self.found.pop_last();
        }
    }
}

pub struct Page<'a> {
    pub ledger: &'a mut Ledger,
    pub path: &'a str,
}

impl Page<'_> {
    /// Reports a weakening unless one of `excuses` holds at the end.
    pub fn suspect(&mut self, kind: Kind, line: Option<usize>, detail: &str, excuses: Vec<Excuse>) {
        let line = line.filter(|line| *line > 0);
        let suspect = Weakening { kind, path: self.path.into(), line, detail: detail.into(), count: 1 };
        let excuse_bytes = excuses.iter().map(|excuse| size_of::<Excuse>() + size_of_val(excuse.keys()));
        let bytes = size_of::<Weakening>() + self.path.len() + detail.len() + excuse_bytes.sum::<usize>();
        if self.ledger.suspect_bytes + bytes > MAX_SUSPECT_BYTES {
            return self.ledger.record(suspect);
        }
        self.ledger.suspect_bytes += bytes;
        self.ledger.suspects.push((suspect, excuses));
    }
}
