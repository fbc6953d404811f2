//! From what is wanted and what is there to the steps between them. Planning writes nothing.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::{DIR, SAVED};
use gatewalk_sys::{fs, hash};

use super::record::{self, FORMAT, Install, Key, Original, Record, RecordStore};
use super::settings::{self, SettingsFile};
use super::step::{self, Landings, Step};
use super::tracked::Tracked;
use super::wanted::{IfEdited, InGit, Owned, Wanted};
use crate::hosts::files::{Edit, FileEdits, Format};
use crate::rules::hash_without_layout;

pub(super) const EXCLUDE_HEADER: &str = "# Gatewalk's files; `gatewalk uninstall` takes these lines out";

#[derive(Debug)]
pub struct InstallPlan {
    /// In a safe order: files are hidden before they appear, and no hook runs without the rest in place.
    pub steps: Vec<Step>,
    /// The scripts to mark as executable once they are written.
    pub scripts: Vec<PathBuf>,
    pub findings: Findings,
    pub(super) store: RecordStore,
    pub(super) stored: Option<Vec<u8>>,
    pub(super) ahead: Record,
    pub(super) done: Record,
}

/// What a plan leaves alone, for the person to hear of.
#[derive(Debug, Default)]
pub struct Findings {
    /// Files that the person edited, each as the step from Gatewalk's version to theirs.
    pub kept: Vec<Step>,
    /// Tracked files that need a change that the person has not agreed to.
    pub withheld: Vec<PathBuf>,
    /// Files that are no longer wanted, and stay because git tracks them.
    pub committed: Vec<PathBuf>,
}

struct Planner<'a> {
    store: &'a RecordStore,
    old: &'a Record,
    new: Record,
    /// The originals as they must be stored while the steps run.
    originals: BTreeMap<Key, Original>,
    formats: BTreeMap<Key, Format>,
    landings: Landings,
    recovering: bool,
    steps: Vec<Step>,
    scripts: Vec<PathBuf>,
    findings: Findings,
}

impl InstallPlan {
    pub fn new(store: &RecordStore, wanted: &[Wanted]) -> Result<Self> {
        let stored = record::read(&store.file)?;
        let old = store.parse(stored.as_deref())?;
        Self::from_record(store, stored, old, wanted)
    }

    /// Plans from `old`, which need not be what is `stored`.
    pub(super) fn from_record(
        store: &RecordStore,
        stored: Option<Vec<u8>>,
        old: Record,
        wanted: &[Wanted],
    ) -> Result<Self> {
        let mut planner = Planner {
            store,
            old: &old,
            new: Record { version: FORMAT, pending: false, ..old.clone() },
            originals: old.originals.clone(),
            formats: BTreeMap::new(),
            landings: Landings::default(),
            recovering: wanted.iter().any(|wanted| wanted.recovering),
            steps: Vec::new(),
            scripts: Vec::new(),
            findings: Findings::default(),
        };
        wanted.iter().try_for_each(|wanted| planner.install(wanted))?;

        let touched = wanted.iter().map(|wanted| store.key(&wanted.root));
        let installs = touched.flat_map(|root| [old.installs.get(&root), planner.new.installs.get(&root)]).flatten();
        let edited: BTreeSet<Key> = installs.flat_map(|install| install.edits.keys().cloned()).collect();
        let (mut first, mut last) = (Vec::new(), Vec::new());
        for key in edited {
            let Some((step, format)) = planner.settle(&key)? else { continue };
            let leaving = planner.new.edits(&key).is_empty();
            if (format == Format::Lines) != leaving { first.push(step) } else { last.push(step) }
        }
        let Planner { new: mut done, originals, steps, scripts, findings, .. } = planner;
        let steps: Vec<_> = first.into_iter().chain(steps).chain(last).collect();

        steps.iter().filter(|step| step.before.is_none()).try_for_each(|step| check_way(&step.path))?;
        let made = steps.iter().filter(|step| step.before.is_none()).flat_map(|step| missing_folders(&step.path));
        done.folders.extend(made.map(|folder| store.key(folder)));
        let ahead = Record { originals, ..done.ahead_of(&old) };
        Ok(Self { steps, scripts, findings, store: store.clone(), stored, ahead, done })
    }
}

fn missing_folders(file: &Path) -> impl Iterator<Item = &Path> {
    file.ancestors().skip(1).take_while(|folder| !folder.exists())
}

/// Refuses a new file whose folder cannot be made.
fn check_way(file: &Path) -> Result<()> {
    let Some(found) = file.ancestors().skip(1).find(|part| part.exists()).filter(|part| !part.is_dir()) else {
        return Ok(());
    };
    let problem = Problem::new(format!("{}: this is a file, where Gatewalk needs a folder", found.display()));
    Err(problem.hint("move or delete it, and try again; nothing was changed").into())
}

fn fingerprint(bytes: Option<&[u8]>) -> String {
    bytes.map_or_else(|| "absent".into(), hash::short)
}

/// Other line ends are git's doing, a new layout is a formatter's, and an empty file is what a crash or a full disk leaves.
pub(super) fn is_unedited(path: &Path, bytes: &[u8], written: &BTreeSet<String>) -> bool {
    bytes.is_empty()
        || written.contains(&hash::short(bytes))
        || written.contains(&hash::short(fs::decode(bytes)))
        || hash_without_layout(path, bytes).is_some_and(|hash| written.contains(&hash))
}

/// One folder's share of the plan, while it is being made.
struct Draft<'a> {
    wanted: &'a Wanted,
    was: Install,
    now: Install,
    tracked: Tracked<'a>,
    /// What Gatewalk makes for the hosts, and so hides from git.
    made: BTreeSet<PathBuf>,
}

impl Planner<'_> {
    fn install(&mut self, wanted: &Wanted) -> Result<()> {
        let root = self.store.key(&wanted.root);
        let mut draft = Draft {
            wanted,
            was: self.old.installs.get(&root).cloned().unwrap_or_default(),
            now: Install { choices: wanted.choices.clone(), ..Install::default() },
            tracked: Tracked::new(wanted),
            made: BTreeSet::new(),
        };
        let mut seen = BTreeSet::new();
        for file in &wanted.files {
            let path = self.landings.of(&wanted.root.join(&file.path))?;
            // People link one host's skills folder to the other's. The first host's version then serves both.
            if seen.insert(self.store.key(&path)) {
                self.own(&mut draft, file, path)?;
            }
        }
        for (key, hashes) in draft.was.files.iter().filter(|(key, _)| !seen.contains(*key)) {
            let path = self.store.path(key);
            let Some(bytes) = record::read(&path)? else { continue };
            if draft.tracked.has(&path, &path)? {
                self.findings.committed.push(path);
                continue;
            }
            match is_unedited(&path, &bytes, hashes) {
                true => self.steps.push(Step { path, before: Some(bytes), after: None }),
                false => self.findings.kept.push(Step { path, before: None, after: Some(bytes) }),
            }
        }
        self.steps.extend(wanted.steps.iter().cloned());
        wanted.settings.iter().try_for_each(|setting| self.edit(&mut draft, setting))?;
        if let Some(git) = wanted.git.as_ref().filter(|_| wanted.installed) {
            self.hide(&mut draft, git)?;
        }
        if wanted.recovering {
            for file in draft.now.files.keys().map(|key| self.store.path(key)) {
                let inside = |folder: &&Path| folder.starts_with(&wanted.root) && *folder != wanted.root;
                self.new.folders.extend(file.ancestors().skip(1).take_while(inside).map(|made| self.store.key(made)));
            }
        }
        match wanted.installed {
            true => self.new.installs.insert(root, draft.now),
            false => self.new.installs.remove(&root),
        };
        Ok(())
    }

    fn own(&mut self, draft: &mut Draft, file: &Owned, path: PathBuf) -> Result<()> {
        let key = self.store.key(&path);
        let known = draft.was.files.get(&key).cloned();
        let folder = self.landings.of(&draft.wanted.root.join(unit(&file.path)))?;
        let (exact, laid_out) = (hash::short(&file.bytes), LazyCell::new(|| hash_without_layout(&path, &file.bytes)));
        // The second hash takes a parse, so it is made only for a new version. After a kill, `known` may cover two.
        let is_on_record = |known: &&BTreeSet<_>| !self.old.pending && known.contains(&exact);
        let both = || [exact.clone()].into_iter().chain(laid_out.clone()).collect();
        let mut hashes = known.as_ref().filter(is_on_record).cloned().unwrap_or_else(both);
        // Git may have checked out a committed copy with other line ends, and a formatter may have passed over it.
        let same = |bytes: &Vec<u8>| {
            *bytes == file.bytes
                || fs::decode(bytes).as_bytes() == file.bytes
                || (known.as_ref().is_none_or(|known| !known.contains(&hash::short(bytes)))
                    && laid_out.is_some()
                    && hash_without_layout(&path, bytes) == *laid_out)
        };
        let before = (!draft.wanted.in_place.contains(&file.path)).then(|| record::read(&path)).transpose()?;
        if let Some(before) = before.filter(|before| !before.as_ref().is_some_and(same)) {
            let step = Step { before, after: Some(file.bytes.clone()), path: path.clone() };
            let is_ours = |bytes: &&Vec<u8>| known.as_ref().is_some_and(|known| is_unedited(&path, bytes, known));
            let theirs = step.before.as_ref().filter(|bytes| !is_ours(bytes));
            if theirs.is_some() && file.if_edited == IfEdited::Keep {
                self.findings.kept.push(Step { path: step.path, before: step.after, after: step.before });
                hashes = known.unwrap_or_default();
            } else if self.permitted(draft, &step.path, &draft.wanted.root.join(&file.path))? {
                if let Some(bytes) = theirs {
                    self.steps.push(saved_copy(&draft.wanted.root, &file.path, bytes)?);
                }
                self.steps.push(step);
            } else {
                hashes = known.unwrap_or_default();
            }
        }
        let is_marked = || !cfg!(unix) || path.metadata().is_ok_and(|about| fs::is_executable(&about));
        if file.is_executable && hashes.contains(&exact) && !is_marked() {
            self.scripts.push(path.clone());
        }
        if !hashes.is_empty() {
            draft.now.files.insert(key, hashes);
            draft.made.extend((!file.path.starts_with(DIR)).then_some(folder));
        }
        Ok(())
    }

    /// Whether `path`, reached as `asked`, may be written: a tracked file needs the person's consent, once.
    fn permitted(&mut self, draft: &mut Draft, path: &Path, asked: &Path) -> Result<bool> {
        let key = self.store.key(path);
        if draft.now.choices.tracked.contains(&key) || !draft.tracked.has(path, asked)? {
            return Ok(true);
        }
        let agreed = draft.wanted.git.as_ref().is_some_and(|git| git.may_change_tracked);
        match agreed {
            true => drop(draft.now.choices.tracked.insert(key)),
            false => self.findings.withheld.push(path.into()),
        }
        Ok(agreed)
    }

    /// Notes the edits that a file needs. They are made in [`Self::settle`], along with other installs'.
    fn edit(&mut self, draft: &mut Draft, setting: &FileEdits) -> Result<()> {
        let path = self.landings.of(&setting.file)?;
        let key = self.store.key(&path);
        let document = SettingsFile { file: &path, format: setting.format };
        let bytes = record::read(&path)?;
        let text = document.decode(bytes.as_deref().unwrap_or_default())?;
        if let Some(known) = setting.only_keys {
            document.check_keys(&text, known)?;
        }
        let was_applied = draft.was.edits.get(&key) == Some(&setting.edits) && self.is_as_left(&key, bytes.as_deref());
        let in_force = was_applied || document.apply(&text, &setting.edits)? == text;
        if !in_force && !self.permitted(draft, &path, &setting.file)? {
            draft
                .now
                .edits
                .extend(draft.was.edits.get_key_value(&key).map(|(key, edits)| (key.clone(), edits.clone())));
            return Ok(());
        }
        let made_by_us = match self.old.originals.get(&key) {
            Some(original) => original.text.is_none(),
            None if self.recovering => settings::is_blank(&document.undo(&text, &setting.edits, "")?),
            None => bytes.is_none(),
        };
        let hidden_before =
            |line: String| draft.was.edits.values().flatten().any(|edit| *edit == Edit::Line(line.clone()));
        if made_by_us
            || draft.wanted.git.as_ref().and_then(|git| pattern(self.store, git, &path)).is_some_and(hidden_before)
        {
            draft.made.insert(path);
        }
        self.formats.insert(key.clone(), setting.format);
        draft.now.edits.insert(key, setting.edits.clone());
        Ok(())
    }

    /// Whether a settings file is as a finished install left it, so that the recorded edits are in force.
    fn is_as_left(&self, key: &Key, bytes: Option<&[u8]>) -> bool {
        !self.old.pending
            && self.old.originals.get(key).is_some_and(|known| known.written.contains(&fingerprint(bytes)))
    }

    fn hide(&mut self, draft: &mut Draft, git: &InGit) -> Result<()> {
        let own = git.hidden.iter().map(|path| draft.wanted.root.join(path));
        let patterns = own.chain(draft.made.iter().cloned()).filter_map(|path| pattern(self.store, git, &path));
        let key = self.store.key(&self.landings.of(&git.exclude_file)?);
        self.formats.insert(key.clone(), Format::Lines);
        draft.now.edits.insert(key, [EXCLUDE_HEADER.into()].into_iter().chain(patterns).map(Edit::Line).collect());
        Ok(())
    }

    /// Brings one of the person's files to the edits that all installs now want in it.
    fn settle(&mut self, key: &Key) -> Result<Option<(Step, Format)>> {
        let known = self.old.originals.get(key);
        let Some(format) = self.formats.get(key).copied().or(known.map(|known| known.format)) else { return Ok(None) };
        let path = self.store.path(key);
        let document = SettingsFile { file: &path, format };
        let (old, new) = (self.old.edits(key), self.new.edits(key));
        let before = record::read(&path)?;
        let text = document.decode(before.as_deref().unwrap_or_default())?;

        let original = match known {
            Some(known) if known.written.contains(&fingerprint(before.as_deref())) => known.text.clone(),
            _ if before.is_none() => None,
            None if self.recovering => Some(document.undo(&text, &new, "")?).filter(|bare| !settings::is_blank(bare)),
            // The person has changed the file, so the way back now leads to their version without our edits.
            _ => {
                let earlier = known.map_or(Some(text.as_str()), |known| known.text.as_deref());
                let hooks = new.iter().filter(|edit| matches!(edit, Edit::HookGroup { .. }));
                let bare =
                    document.undo(&text, &record::union(old.iter().chain(hooks)), earlier.unwrap_or_default())?;
                (earlier.is_some() || !settings::is_blank(&bare)).then_some(bare)
            }
        };
        let after = if new.is_empty() {
            original.clone()
        } else if old == new && self.is_as_left(key, before.as_deref()) {
            Some(text.clone())
        } else {
            let obsolete: Vec<_> =
                old.into_iter().filter(|edit| !new.iter().any(|kept| succeeds(kept, edit))).collect();
            let undo = || document.undo(&text, &obsolete, original.as_deref().unwrap_or_default());
            Some(document.apply(&if obsolete.is_empty() { text.clone() } else { undo()? }, &new)?)
        };
        let after = after.map(|text| document.encode(&text));

        let original = |states: &[&Option<Vec<u8>>]| Original {
            format,
            text: original.clone(),
            written: states.iter().map(|bytes| fingerprint(bytes.as_deref())).collect(),
        };
        self.originals.insert(key.clone(), original(&[&before, &after]));
        match new.is_empty() {
            true => self.new.originals.remove(key),
            false => self.new.originals.insert(key.clone(), original(&[&after])),
        };
        Ok((before != after).then_some((Step { path, before, after }, format)))
    }
}

/// Whether `new` takes the place of `old`, which then need not be undone first.
fn succeeds(new: &Edit, old: &Edit) -> bool {
    match (new, old) {
        (Edit::HookGroup { event: new, .. }, Edit::HookGroup { event: old, .. }) => new == old,
        (Edit::Offer { path, value }, Edit::Set { path: was, value: had }) => path == was && value == had,
        _ => new == old,
    }
}

/// The step that keeps the person's version of `path` in [`SAVED`].
pub fn saved_copy(root: &Path, path: &str, bytes: &[u8]) -> Result<Step> {
    let name = path.strip_prefix(DIR).unwrap_or(path).trim_start_matches('/');
    let path = step::landing(&root.join(SAVED).join(&hash::short(bytes)[..8]).join(name))?;
    Ok(Step { before: record::read(&path)?, after: Some(bytes.into()), path })
}

/// A skill's folder, or else the file itself: what one line of the exclude file hides.
fn unit(path: &str) -> &str {
    path.match_indices('/').nth(2).map_or(path, |(end, _)| &path[..end])
}

/// One exclude file serves all worktrees, so a path counts from the top of whichever holds it.
fn pattern(store: &RecordStore, git: &InGit, path: &Path) -> Option<String> {
    fs::relative(&git.top, path).or_else(|| fs::relative(&store.base, path)).map(|path| settings::ignore_pattern(&path))
}
