//! Drawing a layout: a launcher builds its resources and classes, and one probe on Robolectric draws and describes it.

mod answer;
mod direct;
mod fingerprint;
mod fixture;
mod gradle;
mod jvm;
mod layout_file;
pub mod matrix;
mod module_cache;
mod preview;
mod rendering;
mod resources;
mod runtime;
#[cfg(test)]
mod tests;
mod tools;

use std::fmt;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use fixture::Fixture;
use gatewalk_jvm::build::resources::{ANDROID_NAMESPACE as ANDROID, is_layout, is_layout_path};
use gatewalk_sys::home::Home;
use layout_file::LayoutFile;
use matrix::Matrix;
use module_cache::BuildOutput;
use rendering::Rendering;
use serde::{Deserialize, Serialize};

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
    pub layout: PathBuf,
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

/// Whether `name`, which would be the file `path`, means a layout and not a finished screen.
pub fn names_layout(name: &str, path: &Path) -> bool {
    if !path.exists() {
        return is_layout_path(path)
            || layout_file::layout_name(name).chars().all(|it| it.is_alphanumeric() || it == '_');
    }
    is_layout(path)
}

/// Draws `layout` into the renderer's own folder.
pub fn render(dir: &Path, layout: &str, request: &Request, progress: &dyn Fn(&str)) -> Result<Rendered> {
    render_with(dir, layout, request, progress, |_, _| None)
}

/// Like [`render`], but `elsewhere` may draw into a folder of its choice. It is given the layout's file and the drawing.
pub fn render_with(
    dir: &Path,
    layout: &str,
    request: &Request,
    progress: &dyn Fn(&str),
    elsewhere: impl FnOnce(&Path, &dyn Fn(&Path) -> Result<Rendered>) -> Option<Result<Rendered>>,
) -> Result<Rendered> {
    let layout_file = LayoutFile::find(dir, layout)?;
    let rendering = Rendering::new(dir, &layout_file, request, &Home::locate()?.renderer(), progress)?;
    if let Some(rendered) = elsewhere(&layout_file.file, &|folder| rendering.run(folder)) {
        return rendered;
    }
    let folder = rendering.module_cache.folder_for_pictures()?;
    let rendered = rendering.run(folder.path())?;
    let _ = folder.keep();
    Ok(rendered)
}

pub fn is_stale(render: &Provenance) -> bool {
    render.layout.is_file()
        && render.layout.starts_with(&render.root)
        && fingerprint::of_inputs(&render.root).is_ok_and(|now| now != render.fingerprint)
}

/// Ends the warm JVMs and forgets the builds. Returns how many JVMs were running.
pub fn stop() -> Result<usize> {
    module_cache::stop_all(&Home::locate()?.renderer())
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
