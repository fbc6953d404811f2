//! What is drawn: an XML layout or a Compose preview.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_jvm::build::gradle::GradleModule;
use gatewalk_jvm::build::resources::{is_layout, is_layout_path};
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;

use super::layout_file::{LayoutFile, layout_name};
use crate::compose::{Code, Preview};

pub enum Subject {
    Layout(LayoutFile),
    Preview(Preview),
}

/// Whether `name`, which would be the file `path`, means something to draw and not a finished screen.
pub fn names_subject(name: &str, path: &Path) -> bool {
    match path.exists() {
        true => is_layout(path) || name.ends_with(".kt"),
        false => is_layout_path(path) || is_a_plain_name(name) || looks_like_a_preview(name),
    }
}

fn is_a_plain_name(name: &str) -> bool {
    layout_name(name).chars().all(|it| it.is_alphanumeric() || it == '_')
}

/// The name of a layout has no capital letters.
fn looks_like_a_preview(name: &str) -> bool {
    let is_function = |last: &str| last.starts_with(char::is_uppercase) && last.contains(char::is_lowercase);
    name.ends_with(".kt")
        || name.contains(".kt:")
        || (!name.contains(['/', '\\']) && name.rsplit('.').next().is_some_and(is_function))
}

/// The folder whose sources are searched from `dir`.
pub fn sources_around(dir: &Path) -> PathBuf {
    let dir = fs::resolve(dir);
    let build = GradleModule::around(&dir.join("_")).map(|module| module.root);
    build.or_else(|| Project::around(&dir).map(|project| project.root)).unwrap_or(dir)
}

impl Subject {
    pub fn find(dir: &Path, name: &str) -> Result<Self> {
        let preview = || Code::read(&sources_around(dir))?.preview(dir, name).map(Self::Preview);
        if looks_like_a_preview(name) {
            return preview();
        }
        // A preview may be named in lower case too.
        LayoutFile::find(dir, name).map(Self::Layout).or_else(|error| preview().map_err(|_| error))
    }

    pub fn file(&self) -> &Path {
        match self {
            Self::Layout(layout) => &layout.file,
            Self::Preview(preview) => &preview.file,
        }
    }

    /// The name that its pictures start with.
    pub fn name(&self) -> &str {
        match self {
            Self::Layout(layout) => &layout.name,
            Self::Preview(preview) => &preview.function,
        }
    }

    /// The folder that holds its resources and sources, like `src/main`.
    pub fn source_set(&self) -> &Path {
        match self {
            Self::Layout(layout) => layout.source_set(),
            Self::Preview(Preview { file, .. }) => {
                file.ancestors().find(|folder| folder.parent().is_some_and(|it| it.ends_with("src"))).unwrap_or(file)
            }
        }
    }
}
