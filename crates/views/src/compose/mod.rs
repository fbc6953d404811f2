//! The Compose previews of a build, and which of them an edit can show up in. Both are read from the sources.

pub(crate) mod compiled;
mod outline;
mod reach;
pub(crate) mod settings;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::{Problem, nearest};
use gatewalk_sys::fs;
use itertools::Itertools;
use outline::{Declaration, Kind, Outline};
pub use reach::Affected;
use serde::Serialize;

use crate::render::fingerprint;

/// Compose's own annotations that stand for previews.
const PREVIEW_ANNOTATIONS: [&str; 9] = [
    "Preview",
    "PreviewDynamicColors",
    "PreviewFontScale",
    "PreviewLightDark",
    "PreviewScreenSizes",
    "WearPreviewDevices",
    "WearPreviewFontScales",
    "WearPreviewLargeRound",
    "WearPreviewSmallRound",
];
const GLANCE_PREVIEW: &str = "androidx.glance.preview.Preview";
/// A larger Kotlin file is generated.
const MAX_FILE_BYTES: u64 = 2 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Preview {
    /// The shortest name that is its alone, and so can be given to `ui render`.
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
    #[serde(skip)]
    pub function: String,
    /// The class that the compiler puts it in, like `shop.app.CartKt`.
    #[serde(skip)]
    pub(crate) class: String,
}

struct SourceFile {
    path: PathBuf,
    text: String,
    outline: Outline,
}

/// A declaration, as the numbers of its file and of its place in that.
type Id = (usize, usize);

/// The Kotlin sources below one folder, without tests.
pub struct Code {
    root: PathBuf,
    files: Vec<SourceFile>,
    previews: Vec<(Id, Preview)>,
}

impl Code {
    pub fn read(root: &Path) -> Result<Self> {
        let is_source = |path: &PathBuf| {
            path.extension().is_some_and(|ending| ending == "kt")
                && path.metadata().is_ok_and(|it| it.len() <= MAX_FILE_BYTES)
        };
        let read = |path: PathBuf| {
            let text = fs::read_text(&path)?.unwrap_or_default();
            Ok(SourceFile { outline: Outline::of(&text), path, text })
        };
        let files = fingerprint::files(root).filter(is_source).map(read).collect::<Result<_>>()?;
        let mut code = Self { root: root.into(), files, previews: Vec::new() };
        code.previews = code.find_previews();
        Ok(code)
    }

    pub fn previews(&self) -> impl Iterator<Item = &Preview> {
        self.previews.iter().map(|(_, preview)| preview)
    }

    /// The preview that `name` means: a function, with or without its package or `FILE:`, or a file that has only one.
    pub fn preview(&self, dir: &Path, name: &str) -> Result<Preview> {
        let (file, function) = match name.rsplit_once(".kt") {
            Some((file, rest)) if rest.is_empty() || rest.starts_with(':') => {
                (Some(format!("{file}.kt")), rest.trim_start_matches(':'))
            }
            _ => (None, name),
        };
        let in_file = |preview: &Preview| {
            file.as_ref()
                .is_none_or(|file| preview.file == fs::resolve(&dir.join(file)) || preview.file.ends_with(file))
        };
        let is_meant = |(id, preview): &&(Id, Preview)| {
            in_file(preview)
                && (function.is_empty() || format!(".{}", self.qualified(*id)).ends_with(&format!(".{function}")))
        };
        let found = self.previews.iter().filter(is_meant).map(|(_, preview)| preview).collect_vec();
        let problem = match found[..] {
            [only] => return Ok(only.clone()),
            [] => {
                let hint = nearest(name, self.previews().map(|preview| preview.name.as_str()))
                    .map_or("`gatewalk ui previews` lists them".into(), |name| format!("did you mean `{name}`?"));
                Problem::usage(format!("there is no preview {name} in {}", self.root.display())).hint(hint)
            }
            _ => {
                let listed: String = found.iter().map(|preview| format!("\n  {}", preview.name)).collect();
                Problem::usage(format!("{name} means several previews:{listed}")).hint("give one of these names")
            }
        };
        Err(problem.into())
    }

    fn declarations(&self) -> impl Iterator<Item = (Id, &Declaration)> {
        let files = self.files.iter().enumerate();
        files.flat_map(|(file, it)| it.outline.declarations.iter().enumerate().map(move |(at, it)| ((file, at), it)))
    }

    fn declaration(&self, (file, at): Id) -> &Declaration {
        &self.files[file].outline.declarations[at]
    }

    fn qualified(&self, id: Id) -> String {
        let (package, Declaration { owners, name, .. }) = (&self.files[id.0].outline.package, self.declaration(id));
        [package].into_iter().chain(owners).chain([name]).filter(|part| !part.is_empty()).join(".")
    }

    fn find_previews(&self) -> Vec<(Id, Preview)> {
        let mut marks: HashSet<&str> = PREVIEW_ANNOTATIONS.into();
        let has = |marks: &HashSet<&str>, it: &Declaration| it.annotations.iter().any(|name| marks.contains(&**name));
        // Glance's previews of widgets have the same name, and are no Compose UI.
        let is_glance = |file: usize| self.files[file].outline.imports.iter().any(|it| it == GLANCE_PREVIEW);
        let declarations = || self.declarations().filter(|(id, _)| !is_glance(id.0));
        // An annotation that carries a preview's is one too.
        let annotations = declarations().map(|(_, it)| it).filter(|it| it.kind == Kind::Annotation).collect_vec();
        while let Some(more) = annotations.iter().find(|it| has(&marks, it) && !marks.contains(&*it.name)) {
            marks.insert(&more.name);
        }
        let found = declarations().filter(|(_, it)| it.kind == Kind::Function && has(&marks, it)).collect_vec();
        let by_name = found.iter().counts_by(|(_, it)| &it.name);
        let by_qualified = found.iter().counts_by(|(id, _)| self.qualified(*id));
        let preview = |&(id, it): &(Id, &Declaration)| {
            let (file, qualified) = (&self.files[id.0], self.qualified(id));
            let name = match (by_name[&it.name], by_qualified[&qualified]) {
                (1, _) => it.name.clone(),
                (_, 1) => qualified,
                _ => format!("{}:{}", fs::relative(&self.root, &file.path).unwrap_or_default(), it.name),
            };
            let (function, class) = (it.name.clone(), file.class_of(it));
            (id, Preview { name, file: file.path.clone(), line: it.line, function, class })
        };
        found.iter().map(preview).collect()
    }
}

impl SourceFile {
    fn class_of(&self, function: &Declaration) -> String {
        let of_file = || {
            let stem = self
                .path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .replace(|it: char| !it.is_alphanumeric(), "_");
            let mut letters = stem.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain("Kt".chars()).collect()
        };
        let class = match function.owners.is_empty() {
            true => self.outline.jvm_name.clone().unwrap_or_else(of_file),
            false => function.owners.join("$"),
        };
        [&self.outline.package, &class].into_iter().filter(|part| !part.is_empty()).join(".")
    }
}
