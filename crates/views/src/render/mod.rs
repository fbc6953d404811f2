//! Drawing a layout or a preview: a launcher builds it, and one probe on Robolectric draws and describes it.

mod answer;
mod direct;
pub(crate) mod fingerprint;
mod fixture;
mod frames;
mod gradle;
mod jvm;
mod layout_file;
mod layouts;
pub mod matrix;
mod module_cache;
mod order;
mod rendering;
mod resources;
mod runtime;
mod subject;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use fixture::Fixture;
use gatewalk_jvm::build::gradle::GradleModule;
use gatewalk_jvm::build::resources::ANDROID_NAMESPACE as ANDROID;
use gatewalk_jvm::build::{BuildTool, jdk};
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use matrix::Matrix;
use module_cache::BuildOutput;
use rendering::Rendering;
use serde::{Deserialize, Serialize};
use subject::Subject;
pub use subject::{names_subject, sources_around};

use super::tree::{Provenance, Screen};

#[derive(Clone, Default, PartialEq)]
pub struct Request {
    pub matrix: Matrix,
    pub fixture: Fixture,
    /// Whether `tools:` attributes are shown.
    pub samples: bool,
    pub launcher: Option<Launcher>,
    pub variant: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Launcher {
    /// The project's own build, with its libraries
    Gradle,
    /// aapt2 and javac alone, for framework widgets and Java views
    Direct,
}

#[derive(Serialize)]
pub struct Rendered {
    /// The file of the layout or the preview.
    pub layout: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    /// The preview's own name, which does not depend on where it was asked for.
    #[serde(skip)]
    pub function: Option<String>,
    pub launcher: Launcher,
    /// Whether resources were built for this render.
    pub built: bool,
    /// Whether the JVM was already running.
    pub warm: bool,
    #[serde(rename = "renders")]
    pub shots: Vec<Shot>,
}

#[derive(Serialize)]
pub struct Shot {
    pub configuration: String,
    pub theme: Option<String>,
    pub image: PathBuf,
    pub tree: PathBuf,
    pub notes: Vec<String>,
    /// The composables that ran for a preview; empty if that is not known.
    #[serde(skip)]
    pub ran: Vec<String>,
    #[serde(skip)]
    pub screen: Screen,
}

impl Request {
    /// The density, if any, of a request that asks for nothing else; otherwise `None`. A density is the only option
    /// that applies to a saved screen.
    pub fn only_density(&self) -> Option<Option<NonZeroU16>> {
        let density = self.matrix.densities.first().copied();
        let matrix = Matrix { densities: density.into_iter().collect(), ..Matrix::default() };
        (*self == Self { matrix, ..Self::default() }).then_some(density.map(|dpi| dpi.0))
    }
}

impl Shot {
    /// The files that its views come from, as the tree names them.
    pub fn layouts(&self) -> BTreeSet<&Path> {
        let sources = self.screen.nodes().into_iter().filter_map(|node| node.view.source.as_deref());
        sources.filter_map(|source| Some(Path::new(source.rsplit_once(':')?.0))).collect()
    }
}

/// Draws the layout or the preview `name` into the renderer's own folder.
pub fn render(dir: &Path, name: &str, request: &Request, progress: &dyn Fn(&str)) -> Result<Rendered> {
    render_with(dir, name, request, progress, |_, _| None)
}

/// Like [`render`], but `elsewhere` may draw into a folder of its choice. It is given the subject's file and the drawing.
pub fn render_with(
    dir: &Path,
    name: &str,
    request: &Request,
    progress: &dyn Fn(&str),
    elsewhere: impl FnOnce(&Path, &dyn Fn(&Path) -> Result<Rendered>) -> Option<Result<Rendered>>,
) -> Result<Rendered> {
    let subject = Subject::find(dir, name)?;
    let rendering = Rendering::new(dir, &subject, request, &Home::locate()?.renderer(), progress)?;
    if let Some(rendered) = elsewhere(subject.file(), &|folder| rendering.run(folder)) {
        return rendered;
    }
    let folder = rendering.module_cache.folder_for_pictures()?;
    let rendered = rendering.run(folder.path())?;
    let _ = folder.keep();
    Ok(rendered)
}

pub fn exists(dir: &Path, name: &str) -> bool {
    Subject::find(dir, name).is_ok()
}

/// Where earlier states of projects are kept for drawing, until [`stop`].
pub fn folder_for_old_trees() -> Result<PathBuf> {
    Ok(Home::locate()?.renderer().join("before"))
}

/// Why the layout or the previews in `file` cannot be drawn on this machine, as far as that shows without a build.
pub fn obstacle(file: &Path) -> Option<String> {
    let gradle = || match GradleModule::around(file) {
        Some(module) => BuildTool::Gradle.program(&module.root).err().map(|problem| problem.to_string()),
        None => Some("the previews lie in no Gradle module".into()),
    };
    let is_code = file.extension().is_some_and(|ending| ending == "kt");
    jdk::program("javac").err().map(|error| error.to_string()).or_else(|| gradle().filter(|_| is_code))
}

pub fn is_stale(render: &Provenance) -> bool {
    render.layout.is_file()
        && render.layout.starts_with(&render.root)
        && fingerprint::of_inputs(&render.root).is_ok_and(|now| now != render.fingerprint)
}

/// Ends the warm JVMs and forgets the builds. Returns how many JVMs were running.
pub fn stop() -> Result<usize> {
    let stopped = module_cache::stop_all(&Home::locate()?.renderer())?;
    fs::absent_is_none(fs_err::remove_dir_all(folder_for_old_trees()?))?;
    Ok(stopped)
}

impl fmt::Display for Shot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.configuration)?;
        self.theme
            .iter()
            .filter(|it| !self.configuration.contains(*it))
            .try_for_each(|theme| write!(f, ", {theme}"))?;
        write!(f, "\nImage: {}\nTree: {}", self.image.display(), self.tree.display())?;
        self.notes.iter().try_for_each(|note| write!(f, "\nNote: {note}"))
    }
}
