//! What a diff changes on the screen, and which previews and layouts can show it.

use anyhow::Result;
use gatewalk_views::compose::{Affected, Code, Preview};
use gatewalk_views::render;
use itertools::Itertools;

use super::Workspace;
use super::ui_files::ui_files;
use crate::config::{Gate, Mode, Platform};
use crate::plans::plan::{Kind, Task};
use crate::work::baseline::Edits;
use crate::work::worktree::Picture;

/// A layout or a declaration that has changed.
pub struct Visible {
    pub name: String,
    /// What shows it, the nearest first.
    pub shown_by: Vec<Drawable>,
    /// Whether only the running app can show it.
    pub needs_the_app: bool,
}

impl Visible {
    /// The pictures of the present tree that show it.
    pub fn pictures<'a>(&self, work: &'a Workspace) -> Vec<&'a Picture> {
        let is_shown = |shows: &Vec<String>| self.shown_by.iter().any(|it| shows.contains(&it.key));
        work.pictures().filter(|picture| picture.shows.as_ref().is_none_or(is_shown)).collect()
    }
}

/// A preview or a layout.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Drawable {
    /// What `ui render` takes.
    pub name: String,
    /// From the project's root.
    pub file: String,
    /// How a picture of it is recorded.
    pub key: String,
}

pub fn key(file: &str, function: Option<&str>) -> String {
    [Some(file), function].into_iter().flatten().join(":")
}

fn affected(work: &Workspace, edits: &Edits, paths: &[String]) -> Result<Vec<Affected>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let with_old_text = |path: &String| {
        let old = work.trees.at(&edits.base, path)?.map(|_| work.trees.text(&edits.base, path)).transpose()?;
        Ok((work.project.path(path), old.unwrap_or_default()))
    };
    Ok(Code::read(&work.project.root)?.affected(&paths.iter().map(with_old_text).collect::<Result<Vec<_>>>()?))
}

/// The changes in layouts and in files that hold composables.
pub fn of(work: &Workspace, edits: &Edits) -> Result<Vec<Visible>> {
    let (code, layouts): (Vec<_>, _) =
        ui_files(&work.project, &edits.paths).into_iter().partition(|it| it.ends_with(".kt"));
    let layout = |file: String| {
        let itself = Drawable { name: file.clone(), key: key(&file, None), file: file.clone() };
        Visible { name: file, shown_by: vec![itself], needs_the_app: false }
    };
    let drawable = |preview: Preview| {
        let file = work.project.relative(&preview.file).unwrap_or_default();
        Drawable { key: key(&file, Some(&preview.function)), name: preview.name, file }
    };
    let declarations = affected(work, edits, &code)?.into_iter().filter(|it| it.draws || !it.previews.is_empty());
    let declaration = |Affected { name, needs_the_app, previews, .. }| Visible {
        name,
        shown_by: previews.into_iter().map(drawable).collect(),
        needs_the_app,
    };
    Ok(layouts.into_iter().map(layout).chain(declarations.map(declaration)).collect())
}

/// A few previews and layouts that together show all of `changes` that any can.
pub fn to_draw<'a>(changes: impl IntoIterator<Item = &'a Visible>) -> Vec<&'a Drawable> {
    let mut chosen: Vec<&Drawable> = Vec::new();
    for change in
        changes.into_iter().filter(|change| !change.needs_the_app).sorted_by_key(|change| change.shown_by.len())
    {
        if !change.shown_by.iter().any(|it| chosen.contains(&it)) {
            chosen.extend(change.shown_by.first());
        }
    }
    chosen
}

/// Every preview that the work in hand reaches, through code or through a resource.
pub fn previews_reached(work: &Workspace) -> Result<Vec<Preview>> {
    let edits = work.measure(&work.start_of_work()?)?;
    let paths = edits.paths.iter().filter(|path| path.ends_with(".kt") || path.contains("res/")).cloned().collect_vec();
    Ok(affected(work, &edits, &paths)?.into_iter().flat_map(|it| it.previews).unique_by(|it| it.name.clone()).collect())
}

/// What the person should know before approving `tasks`, if those change a screen that cannot be drawn here.
pub fn warning(work: &Workspace, tasks: &[Task]) -> Option<String> {
    let is_asked_for = work.config.platform == Platform::Android && work.mode(Gate::Screen) == Mode::Enforce;
    let files = tasks.iter().filter(|_| is_asked_for).flat_map(|task| match task.kind {
        Some(Kind::Ui) => task.files.clone(),
        _ => ui_files(&work.project, &task.files),
    });
    let why = files.map(|file| render::obstacle(&work.project.path(&file))).next()??;
    Some(format!(
        "this plan changes a screen, and none can be drawn here: {why}. It will need an attached device, or the person's \
         `/gw-waive screen WHY`."
    ))
}
