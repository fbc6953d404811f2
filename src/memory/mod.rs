//! What a project remembers: decisions, rejected options, crashes, conventions and solutions.

pub mod capture;
pub mod entry;
mod index;
mod provider;
pub mod rank;
pub mod recall;
mod telling;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use entry::{Entry, Kind};
use gatewalk_sys::error::{Fault, Problem, nearest};
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{MEMORY, Project, SAVED, STATE};
use gatewalk_sys::text;
pub use index::Freshness;
use provider::git::{self, Synced};
use provider::{CommandProvider, FolderProvider, Provider, ProviderAnswer, ProviderKind};
use rank::{EntryTerms, Purpose, Query};
use serde::Serialize;

use crate::config::Config;
use crate::config::memory::{Choice, chosen};

/// The score of an entry whose files are gone is multiplied by this.
const STALE_FACTOR: f64 = 0.8;
/// An entry with less than this share of the best score is not brought up beside the best.
const MIN_SHARE_OF_BEST: f64 = 0.7;

/// The project's own folder, and the provider that is configured besides.
pub struct Memory {
    /// New entries go to the first provider. The last one is the project's folder.
    providers: Vec<Box<dyn Provider>>,
    clone: Option<git::SharedRepository>,
    root: PathBuf,
    project: String,
    /// The id of each superseded entry, with the id of the entry that replaces it, as far as providers have said.
    superseded: BTreeMap<String, String>,
    /// What went wrong without stopping the work: an entry that cannot be read, a provider that failed.
    pub troubles: Vec<String>,
}

/// An entry, and how it stands.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    #[serde(flatten)]
    pub entry: Entry,
    pub provider: ProviderKind,
    pub stale: bool,
    pub superseded_by: Option<String>,
}

#[derive(Serialize)]
pub struct Added {
    #[serde(flatten)]
    pub entry: Entry,
    pub file: Option<String>,
    /// Whether the entry is new. If the very same was remembered already, `entry` is that one.
    pub new: bool,
    pub similar: Vec<Note>,
}

fn name_of(project: &Project) -> String {
    project.installed_root.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn folder(project: &Project, kind: ProviderKind, dir: PathBuf, freshness: Freshness) -> Box<dyn Provider> {
    let index = project.path(&format!("{STATE}/memory-{kind}.sqlite"));
    Box::new(FolderProvider {
        kind,
        project: name_of(project),
        dir,
        index,
        forgotten_dir: project.installed_root.join(SAVED).join("memory"),
        freshness,
    })
}

impl Memory {
    pub fn open(project: &Project, config: &Config, freshness: Freshness) -> Result<Self> {
        let (mut memory, home) = (Self::local(project, freshness), Home::locate()?);
        let provider: Box<dyn Provider> = match chosen(&config.memory, &home)? {
            Choice::Local => return Ok(memory),
            Choice::Git { url } => {
                let clone = memory.clone.insert(git::SharedRepository::of(&home, &url, &project.installed_root)?);
                folder(project, ProviderKind::Git, clone.entries(), freshness)
            }
            Choice::Command { words, recall_timeout } => {
                let (root, project) = (memory.root.clone(), memory.project.clone());
                Box::new(CommandProvider { words, recall_timeout, root, project, missed: None.into() })
            }
        };
        memory.providers.insert(0, provider);
        Ok(memory)
    }

    /// Opens the memory for work that must go on: if `[memory]` is at fault, the project's folder still serves.
    pub fn open_anyway(project: &Project, config: &Config, freshness: Freshness) -> Self {
        Self::open(project, config, freshness).unwrap_or_else(|error| Self {
            troubles: vec![format!("only the project's folder is used: {error:#}")],
            ..Self::local(project, freshness)
        })
    }

    fn local(project: &Project, freshness: Freshness) -> Self {
        // A linked worktree shares the main checkout's entries, which outlive it.
        let installed = &project.installed_root;
        Self {
            providers: vec![folder(project, ProviderKind::Local, installed.join(MEMORY), freshness)],
            clone: None,
            root: project.root.clone(),
            project: name_of(project),
            superseded: BTreeMap::new(),
            troubles: Vec::new(),
        }
    }

    /// The entries that cannot be read. A program is tried only if `probes` allows it.
    pub fn examine(&self, probes: bool) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        for provider in self.providers.iter().filter(|provider| probes || provider.kind() != ProviderKind::Command) {
            let answer = provider.search(&Query::new("doctor", Purpose::Search, 1)).map_err(|error| {
                Problem::new(format!("the {} provider failed: {error:#}", provider.kind()))
                    .hint("fix that, or choose another provider under [memory]")
            })?;
            faults.extend(answer.faults);
        }
        Ok(faults)
    }

    /// Asks every provider. If one fails, the others' entries are still returned.
    fn gather(&mut self, ask: impl Fn(&dyn Provider) -> Result<ProviderAnswer>) -> Vec<(Option<f64>, Note)> {
        let (mut notes, mut ids, mut troubles) = (Vec::new(), BTreeSet::new(), Vec::new());
        for provider in &self.providers {
            let answer = ask(provider.as_ref()).unwrap_or_else(|error| {
                troubles.push(format!("the {} provider failed: {error:#}", provider.kind()));
                ProviderAnswer::default()
            });
            troubles.extend(answer.faults.iter().map(|fault| format!("left out {fault}")));
            self.superseded.extend(answer.superseded);
            for (score, entry) in answer.entries.into_iter().filter(|(_, entry)| ids.insert(entry.id.clone())) {
                let is_ours = provider.kind() == ProviderKind::Local || entry.project.as_ref() == Some(&self.project);
                let stale = is_ours && entry.has_lost_its_files(&self.root);
                notes.push((score, Note { entry, provider: provider.kind(), stale, superseded_by: None }));
            }
        }
        troubles.retain(|trouble| !self.troubles.contains(trouble));
        self.troubles.extend(troubles);
        notes.iter_mut().for_each(|(_, note)| note.superseded_by = self.superseded.get(&note.entry.id).cloned());
        notes
    }

    /// The entries for `query`, best first, without those that are superseded.
    pub fn search(&mut self, query: &Query) -> Vec<Note> {
        let mut found = self.gather(|provider| provider.search(query));
        found.retain(|(_, note)| {
            note.superseded_by.is_none() && (query.purpose != Purpose::Rejected || note.entry.kind == Kind::Rejected)
        });
        let (mut scored, ordered): (Vec<_>, Vec<_>) = found.into_iter().partition(|(score, _)| score.is_some());
        let worth =
            |(score, note): &(Option<f64>, Note)| score.unwrap_or(0.0) * if note.stale { STALE_FACTOR } else { 1.0 };
        scored.sort_by(|a, b| worth(b).total_cmp(&worth(a)).then(b.1.entry.date.cmp(&a.1.entry.date)));
        if let Some(best) = scored.first().map(worth).filter(|_| query.purpose != Purpose::Search) {
            scored.retain(|found| worth(found) >= best * MIN_SHARE_OF_BEST);
        }
        // A `command` provider's order does not compare with our scores, so the two lists are interleaved.
        let mut merged: Vec<_> = scored.into_iter().enumerate().chain(ordered.into_iter().enumerate()).collect();
        merged.sort_by_key(|(place, _)| *place);
        merged.into_iter().map(|(_, (_, note))| note).take(query.limit).collect()
    }

    /// All entries, newest first.
    pub fn list(&mut self) -> Vec<Note> {
        let mut notes: Vec<_> = self.gather(|provider| provider.list()).into_iter().map(|(_, note)| note).collect();
        notes.sort_by(|a, b| b.entry.date.cmp(&a.entry.date).then(a.entry.id.cmp(&b.entry.id)));
        notes
    }

    /// The entry with this id, or the only one whose id starts or ends so.
    pub fn find(&mut self, wanted: &str) -> Result<Note> {
        let notes = self.list();
        let wanted = wanted.rsplit('/').next().map_or(wanted, |name| index::id_of(name).unwrap_or(name));
        let is_like = |id: &str| !wanted.is_empty() && (id.starts_with(wanted) || id.ends_with(wanted));
        let like: Vec<_> = notes.iter().filter(|note| is_like(&note.entry.id)).collect();
        let ids: Vec<_> = like.iter().map(|note| &note.entry.id).collect();
        let problem = match (like.iter().find(|note| note.entry.id == wanted), &like[..]) {
            (Some(note), _) | (None, [note]) => return Ok((*note).clone()),
            (None, []) => Problem::new(format!("there is no entry {}", text::code(wanted))).hint(
                nearest(wanted, notes.iter().map(|note| note.entry.id.as_str()))
                    .map_or("`gatewalk memory list` has their ids".into(), |id| format!("did you mean `{id}`?")),
            ),
            (None, _) => {
                Problem::new(format!("{} fits {}", text::code(wanted), text::short_list(&ids))).hint("name one")
            }
        };
        Err(problem.into())
    }

    /// The entries that say much the same as `draft`.
    fn similar(&mut self, draft: &Entry) -> Vec<Note> {
        let terms = EntryTerms::of(draft);
        let mut found = self.search(&Query::new(&format!("{}\n{}", draft.title, draft.body), Purpose::Search, 20));
        found.retain(|note| note.entry.says_the_same_as(draft) || terms.resemble(&EntryTerms::of(&note.entry)));
        found
    }

    pub fn add(&mut self, draft: Entry) -> Result<Added> {
        let project = (self.providers.len() > 1).then(|| self.project.clone());
        let mut entry = Entry { project, ..draft }.sealed()?;
        let mut similar = self.similar(&entry);
        similar.retain(|note| !entry.supersedes.contains(&note.entry.id));
        let is_repeat = |note: &&Note| {
            let known = &note.entry;
            known.says_the_same_as(&entry)
                && entry.paths.iter().all(|path| known.paths.contains(path))
                && entry.supersedes.iter().all(|id| known.supersedes.contains(id))
        };
        if let Some(known) = similar.iter().find(is_repeat) {
            return Ok(Added { entry: known.entry.clone(), file: None, new: false, similar: Vec::new() });
        }
        let (id, mut number) = (entry.id.clone(), 1);
        while self.superseded.contains_key(&entry.id) || self.providers.iter().any(|kept| kept.would_clash(&entry)) {
            number += 1;
            entry.id = format!("{id}-{number}");
        }
        let file = match (self.providers[0].put(&entry), self.providers.get(1)) {
            (Err(error), Some(local)) => {
                let kind = self.providers[0].kind();
                let trouble = format!("the {kind} provider failed, so the entry is kept in the project: {error:#}");
                self.troubles.extend((!self.troubles.contains(&trouble)).then_some(trouble));
                local.put(&entry)?
            }
            (file, _) => file?,
        };
        Ok(Added { entry, file, new: true, similar })
    }

    fn provider_of(&self, note: &Note) -> &dyn Provider {
        self.providers.iter().find(|provider| provider.kind() == note.provider).unwrap_or(&self.providers[0]).as_ref()
    }

    pub fn supersede(&self, old: &Note, new: &Note) -> Result<()> {
        let successors = &self.superseded;
        let mut line = std::iter::successors(Some(&new.entry.id), |id| successors.get(*id)).take(successors.len() + 1);
        if line.any(|id| *id == old.entry.id) {
            let problem = Problem::new(format!("`{}` would then supersede itself", old.entry.id));
            return Err(problem.hint("name the outdated entry first, then the one that replaces it").into());
        }
        let mut entry = new.entry.clone();
        entry.supersedes.extend((!entry.supersedes.contains(&old.entry.id)).then(|| old.entry.id.clone()));
        self.provider_of(new).put(&entry).map(drop)
    }

    /// Removes an entry, and returns where a copy is kept, if one is.
    pub fn forget(&self, note: &Note) -> Result<Option<String>> {
        self.provider_of(note).forget(&note.entry.id)
    }

    pub fn sync(&self) -> Result<Synced> {
        let clone = self.clone.as_ref().ok_or_else(|| {
            Problem::new("only the git provider is synced")
                .hint("set `provider = \"git\"` and `url` under [memory] in .gatewalk/config.toml")
        })?;
        clone.sync(&self.project, &self.root)
    }
}
