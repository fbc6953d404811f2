//! What a diff changes on the screen, and which previews and layouts can show it.

use anyhow::Result;
use gatewalk_views::compose::{Affected, Code, Preview};
use gatewalk_views::render;
use itertools::Itertools;

use super::Workspace;
use super::ui_files::{is_variant, style_files, ui_files};
use crate::config::{Gate, Mode, Platform};
use crate::plans::plan::{Kind, Task};
use crate::work::baseline::Edits;
use crate::work::worktree::Picture;

const MAX_FAILED_PREVIEWS: usize = 2;

/// A layout or a declaration that has changed.
pub struct Visible {
    pub name: String,
    /// What shows it, the nearest first.
    pub shown_by: Vec<Drawable>,
    pub need: Need,
    /// Whether a preview counts only if it really ran this composable.
    is_traced: bool,
}

/// Whether a change has to have a picture. Without one it is reported as not seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Picture,
    /// Only the running app can show it.
    RunningApp,
    /// Only a resource has changed, for which no picture is worth demanding.
    Nothing,
}

impl Visible {
    /// The pictures of the present tree that show it.
    pub fn pictures<'a>(&self, work: &'a Workspace) -> Vec<&'a Picture> {
        let is_shown = |shows: &Vec<String>| self.shown_by.iter().any(|it| shows.contains(&it.key));
        work.pictures().filter(|it| it.shows.as_ref().is_none_or(is_shown) && !self.is_missing_from(it)).collect()
    }

    fn is_missing_from(&self, picture: &Picture) -> bool {
        self.is_traced && !picture.ran.is_empty() && !picture.ran.contains(&self.name)
    }

    /// Takes out the previews that were drawn and did not run it, as where it stands behind an `if`. Few more are worth
    /// trying before one is written for it.
    fn drop_failed_previews(&mut self, work: &Workspace) {
        let (missing, showing): (Vec<_>, Vec<_>) = work.pictures().partition(|it| self.is_missing_from(it));
        let is_among =
            |it: &Drawable, all: &[&Picture]| all.iter().flat_map(|it| it.shows.iter().flatten()).contains(&it.key);
        let failed = self.shown_by.iter().filter(|it| is_among(it, &missing)).count();
        self.shown_by.retain(|it| is_among(it, &showing) || (failed < MAX_FAILED_PREVIEWS && !is_among(it, &missing)));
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

/// `code` is read only if a file has changed.
fn affected(work: &Workspace, edits: &Edits, code: &mut Option<Code>, paths: &[String]) -> Result<Vec<Affected>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let with_old_text = |path: &String| {
        let old = work.trees.at(&edits.base, path)?.map(|_| work.trees.text(&edits.base, path)).transpose()?;
        Ok((work.project.path(path), old.unwrap_or_default()))
    };
    let code = code.take().map_or_else(|| Code::read(&work.project.root), Ok).map(|read| code.insert(read))?;
    Ok(code.affected(&paths.iter().map(with_old_text).collect::<Result<Vec<_>>>()?))
}

/// The changes in layouts, in files that hold composables, and in what styles those.
pub fn of(work: &Workspace, edits: &Edits) -> Result<Vec<Visible>> {
    let (composables, layouts): (Vec<_>, _) =
        ui_files(&work.project, &edits.paths).into_iter().partition(|it| it.ends_with(".kt"));
    let (variants, styles): (Vec<_>, Vec<_>) =
        style_files(&work.project, &edits.paths).into_iter().partition(|it| is_variant(it));
    let layout = |file: String| {
        let itself = Drawable { name: file.clone(), key: key(&file, None), file: file.clone() };
        Visible { name: file, shown_by: vec![itself], need: Need::Picture, is_traced: false }
    };
    let drawable = |preview: Preview| {
        let file = work.project.relative(&preview.file).unwrap_or_default();
        Drawable { key: key(&file, Some(&preview.function)), name: preview.name, file }
    };
    let (mut changes, mut code) = (layouts.into_iter().map(layout).collect_vec(), None);
    for (paths, with_preview, without) in [
        (composables, Need::Picture, Need::Picture),
        (styles, Need::Picture, Need::Nothing),
        (variants, Need::Nothing, Need::Nothing),
    ] {
        for Affected { name, draws, is_traced, needs_the_app, previews, .. } in
            affected(work, edits, &mut code, &paths)?
        {
            let shown_by = previews.into_iter().map(drawable).collect();
            let mut change = Visible { name, shown_by, need: without, is_traced };
            change.drop_failed_previews(work);
            change.need = match if change.shown_by.is_empty() { without } else { with_preview } {
                Need::Picture if needs_the_app => Need::RunningApp,
                need => need,
            };
            changes.extend((draws || !change.shown_by.is_empty()).then_some(change));
        }
    }
    Ok(changes)
}

/// A few previews and layouts that together show all of `changes` that any can.
pub fn to_draw<'a>(changes: impl IntoIterator<Item = &'a Visible>) -> Vec<&'a Drawable> {
    let mut chosen: Vec<&Drawable> = Vec::new();
    for change in
        changes.into_iter().filter(|change| change.need == Need::Picture).sorted_by_key(|change| change.shown_by.len())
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
    Ok(affected(work, &edits, &mut None, &paths)?
        .into_iter()
        .flat_map(|it| it.previews)
        .unique_by(|it| it.name.clone())
        .collect())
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
