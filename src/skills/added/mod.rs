//! Other people's skills, pinned by the project's lock or by its pack.

pub mod catalog;
mod lock;
mod marketplace;
pub mod review;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::home::Home;
pub use lock::{LOCK, Lock};

use super::check::{Audience, Findings};
use super::layer::{Layer, Origin, is_litter};
use super::set::RESERVED_PREFIX;
use crate::hosts::skills::Document;
use crate::rules::{self, Bundle, Contents, Files, Pack, Pin, RawFiles};

/// A skill's files, and where they came from.
#[derive(Clone)]
pub struct Fetched {
    pub name: String,
    pub pin: Pin,
    pub files: Files,
    pub executable: BTreeSet<String>,
    /// What is wrong with its files' names and links.
    faults: Vec<Fault>,
}

impl Fetched {
    /// `folder` is `None` for a source that is one skill.
    pub fn read(contents: &Contents, name: &str, folder: Option<&str>) -> Result<Self> {
        let pin = Pin { path: folder.map(String::from), ..contents.pin.clone() };
        Self::new(name, pin, contents.read(folder, Bundle::Skill)?)
    }

    fn new(name: &str, pin: Pin, mut raw: RawFiles) -> Result<Self> {
        raw.files.retain(|path, _| !path.split('/').any(is_litter));
        raw.links.retain(|path, _| !path.split('/').any(is_litter));
        let (executable, mut faults) = (std::mem::take(&mut raw.executable), Vec::new());
        let files = raw.flatten(&mut faults)?;
        faults.iter_mut().for_each(|fault| fault.file = format!("{name}/{}", fault.file));
        let pin = Pin { hash: Some(rules::hash(&files)), ..pin };
        Ok(Self { name: name.into(), pin, files, executable, faults })
    }

    /// Exactly what `pin` names: a commit from the cache, and a folder from this machine's copy of it if there is one.
    pub fn pinned(home: &Home, root: &Path, name: &str, pin: &Pin) -> Result<Self> {
        let copy =
            pin.commit.is_none().then(|| RawFiles::below(&rules::snapshot(home, pin), Bundle::Skill).ok()).flatten();
        let copy = copy.and_then(|raw| Self::new(name, pin.clone(), raw).ok());
        if let Some(copy) = copy.filter(|copy| copy.pin.hash == pin.hash) {
            return Ok(copy);
        }
        let contents = Contents::pinned(home, pin, root)?;
        // A pack's list has no hash, and need not say where in the commit the skill lies.
        let Some(hash) = &pin.hash else { return catalog::find(&contents, name, pin.folder()?.as_deref()) };
        let skill = Self::read(&contents, name, pin.folder()?.as_deref())?;
        if skill.pin.hash.as_ref() != Some(hash) {
            let problem = Problem::new(format!("what comes {pin} does not have the content hash that was pinned"));
            return Err(problem.hint(format!("run `gatewalk skills update {name}` to pin what it holds now")).into());
        }
        skill.keep(home)?;
        Ok(skill)
    }

    /// Keeps a copy of a folder by its hash, so that the pin outlives the folder. The cache has a commit already.
    pub fn keep(&self, home: &Home) -> Result<()> {
        if self.pin.commit.is_some() {
            return Ok(());
        }
        rules::write_copy(&rules::snapshot(home, &self.pin), &self.files, &self.executable, Bundle::Skill)
    }

    /// The skill, unless it has a fault, and all that is wrong with it.
    pub fn check(&self) -> (Option<Document>, Findings) {
        let mut findings = Findings { faults: self.faults.clone(), ..Findings::default() };
        if self.name.starts_with(RESERVED_PREFIX) {
            let message = format!("names that start with `{RESERVED_PREFIX}` are Gatewalk's");
            findings.faults.push(Fault::new(&self.name, None, message, "give the skill another name"));
        }
        let skill = findings.skill(&self.name, &self.name, self.files.clone(), Audience::OtherPeoples);
        let skill = skill.filter(|_| findings.faults.is_empty());
        (skill.map(|skill| Document { executable: self.executable.clone(), ..skill }), findings)
    }

    fn into_layer(self, origin: Origin) -> Result<Layer, Fault> {
        let in_folder = |path: &String| format!("{}/{path}", self.name);
        let layer = Layer {
            origin,
            dir: self.pin.clone().shown().source,
            executable: self.executable.iter().map(in_folder).collect(),
            files: self.files.iter().map(|(path, bytes)| (in_folder(path), bytes.clone())).collect(),
        };
        self.faults.into_iter().next().map_or(Ok(layer), Err)
    }
}

/// The pinned skills of one project. They are read only if they have to be rendered.
#[derive(Default)]
pub struct Pinned {
    /// The machine's folder, and where a relative source starts.
    places: Option<(Home, PathBuf)>,
    pins: Vec<(String, Pin, Origin)>,
    layers: OnceLock<Vec<Result<Layer, Fault>>>,
}

impl Pinned {
    pub fn new(home: &Home, root: &Path, pack: &Files, lock: Lock) -> Result<Self> {
        let listed = Pack::of_manifest(pack)?.manifest().skills.clone();
        let listed = listed.into_iter().map(|(name, pin)| (name, pin, Origin::Listed));
        let added = lock.skills.into_iter().map(|(name, pin)| (name, pin, Origin::Added));
        Ok(Self { places: Some((home.clone(), root.into())), pins: listed.chain(added).collect(), ..Self::default() })
    }

    /// A text that changes whenever the skills do.
    pub fn summary(&self) -> String {
        format!("{:?}", self.pins)
    }

    /// Each skill of this origin by name, as a layer or as the reason why it cannot be had.
    pub(super) fn layers(&self, origin: Origin) -> impl Iterator<Item = (&str, &Result<Layer, Fault>)> {
        let load = |(home, root): &(Home, PathBuf), (name, pin, origin): &(String, Pin, Origin)| {
            let unavailable = |error: anyhow::Error| {
                let file = if *origin == Origin::Added { LOCK } else { rules::LOCK };
                let fix = Problem::hint_of(&error).unwrap_or("run `gatewalk repair` once its source can be reached");
                Fault::new(file, None, format!("the skill {name} cannot be had: {error:#}"), fix)
            };
            Fetched::pinned(home, root, name, pin).map_err(unavailable)?.into_layer(*origin)
        };
        let all = || self.places.iter().flat_map(|places| self.pins.iter().map(move |pin| load(places, pin))).collect();
        let layers = self.pins.iter().zip(self.layers.get_or_init(all));
        layers.filter(move |((.., its), _)| *its == origin).map(|((name, ..), layer)| (name.as_str(), layer))
    }
}
