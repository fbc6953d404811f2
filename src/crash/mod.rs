//! A crash, retraced and placed in the project. The JSON keys are a public contract.

mod places;
mod retracing;
mod text;

use std::path::Path;

use anyhow::Result;
use gatewalk_crash::{Crash, Frame, signature};
use gatewalk_forge::tracker::{Heading, Search, Tracker};
use gatewalk_jvm::api::classpath::ApiCache;
use gatewalk_jvm::api::lookup::Libraries;
use gatewalk_jvm::build::Layout;
use gatewalk_sys::git::Checkout;
use gatewalk_sys::project::Project;
use itertools::Itertools;
use places::Place;
use serde::Serialize;

use crate::config::Config;
use crate::memory::rank::{Purpose, Query};
use crate::memory::{Freshness, Memory, Note};

const MAX_MATCHES: usize = 3;
const MAX_CLASSES_LOOKED_UP: usize = 40;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    crash: Crash,
    /// The exception and the app's top frame, which stay the same from build to build.
    signature: String,
    /// The mapping that it was retraced with.
    mapping: Option<String>,
    places: Vec<Place>,
    libraries: Vec<String>,
    /// Where to read about the top library frame.
    documentation: Option<String>,
    remembered: Vec<Note>,
    tickets: Vec<Heading>,
    warnings: Vec<String>,
}

impl Report {
    /// `dir` need not lie in a project. `mapping` is looked for in the build's outputs unless it is given.
    pub fn of(mut crash: Crash, dir: &Path, mapping: Option<&Path>) -> Result<Self> {
        let root = Project::around(dir).map(|project| project.root).or_else(|| Some(Checkout::around(dir)?.top));
        let layout = root.as_deref().map(Layout::at).transpose()?;
        let project = root.as_deref().zip(layout.as_ref());
        let mut warnings = std::mem::take(&mut crash.notes);
        let mapping = retracing::retrace(&mut crash, mapping, project, &mut warnings)?;
        let places =
            project.map(|(root, layout)| places::find(&crash, root, layout, &mut warnings)).unwrap_or_default();
        let (signature, libraries, remembered, tickets) = Default::default();
        let mut report =
            Self { crash, signature, mapping, places, libraries, documentation: None, remembered, tickets, warnings };
        report.signature = report.key_words().join(" in ");
        if let Err(error) = report.add_libraries(dir) {
            report.warnings.push(format!("the libraries' versions are not known: {error:#}"));
        }
        Ok(report)
    }

    fn place_of(&self, frame: &Frame) -> Option<&Place> {
        self.places.iter().find(|place| place.frame == *frame)
    }

    /// With no source to go by, whatever is in no well-known library is taken for the app's.
    fn is_own(&self, frame: &Frame) -> bool {
        if self.places.is_empty() { !signature::is_library(&frame.class) } else { self.place_of(frame).is_some() }
    }

    /// The exception's name, and the app's top frame as `Class.method`.
    fn key_words(&self) -> Vec<String> {
        let frames = self.crash.frames().filter(|frame| self.is_own(frame)).chain(self.crash.frames());
        let top = frames.filter_map(|it| signature::plain_name(&format!("{}.{}", it.class, it.method))).next();
        let name = match self.crash.kind {
            gatewalk_crash::Kind::Anr => "ANR",
            _ => self.crash.root().name.rsplit('.').next().filter(|name| !name.is_empty()).unwrap_or("Crash"),
        };
        [name.to_owned()].into_iter().chain(top).collect()
    }

    fn add_libraries(&mut self, dir: &Path) -> Result<()> {
        let foreign = self.crash.frames().filter(|frame| !self.is_own(frame) && !frame.looks_shrunk());
        let foreign: Vec<_> = foreign.unique_by(|frame| &frame.class).take(MAX_CLASSES_LOOKED_UP).cloned().collect();
        self.documentation = foreign.first().map(|frame| text::documentation(frame, None));
        let Some(cache) = ApiCache::around(dir)?.filter(|_| !foreign.is_empty()) else { return Ok(()) };
        let libraries = Libraries::of(&cache)?;
        for (at, frame) in foreign.iter().enumerate() {
            let found = libraries.library.find(&text::symbol(frame, false))?;
            let artifact = found.first().and_then(|it| libraries.classpath.entry(&it.archive)?.artifact.as_ref());
            let Some(artifact) = artifact.map(ToString::to_string) else { continue };
            if at == 0 {
                self.documentation = Some(text::documentation(frame, Some(&artifact)));
            }
            self.libraries.extend((!self.libraries.contains(&artifact)).then_some(artifact));
        }
        Ok(())
    }

    /// Looks for the same crash in the memory and in the tracker. What fails there is only a warning.
    pub fn recognise(&mut self, project: &Project, config: &Config, tracker: Option<Result<Tracker>>) {
        let mut memory = Memory::open_anyway(project, config, Freshness::Exact);
        let trace = self.trace();
        let mut found = memory.search(&Query::new(&trace, Purpose::Search, 20));
        let own = self.crash.frames().find(|frame| self.is_own(frame));
        let package = own.map(|frame| frame.class.split('.').take(2).join(".")).unwrap_or_default();
        found.retain(|note| signature::is_same_crash(&trace, &note.entry.body, &package));
        self.remembered = found.into_iter().take(MAX_MATCHES).collect();
        self.warnings.append(&mut memory.troubles);
        match tracker.map(|tracker| tracker?.search(Search::Text(&self.key_words().join(" ")), MAX_MATCHES)) {
            Some(Err(error)) => self.warnings.push(format!("the tracker was not searched: {error:#}")),
            found => self.tickets = found.into_iter().flatten().flatten().collect(),
        }
    }

    pub fn title(&self) -> &str {
        &self.signature
    }
}
