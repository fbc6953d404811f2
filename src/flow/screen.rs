//! Pictures of the app, as evidence for the tree that they show.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_views::render::{self, Rendered, Request};
use serde::Serialize;

use super::{SnapshotCause, Workspace, visible};
use crate::work::summary::Summary;
use crate::work::trees::Tree;
use crate::work::worktree::WorktreeEvent;

#[derive(Serialize)]
pub struct Shot {
    pub image: PathBuf,
    pub layout: Option<PathBuf>,
}

/// Records a device's screen. `capture` gets a fresh folder, and whether this very tree has been captured before.
pub fn record(project: &Project, capture: impl FnOnce(&Path, bool) -> Result<Shot>) -> Result<Shot> {
    record_all(project, capture, |work, shot| log(work, &shot.image, None, Vec::new()))
}

/// Draws a layout or a preview. In a project, its pictures count for the `screen` gate.
pub fn draw(dir: &Path, name: &str, request: &Request, progress: &dyn Fn(&str)) -> Result<Rendered> {
    draw_then(dir, name, request, progress, |_| Ok(()))
}

/// Like [`draw`], but `finish` may put other pictures in the place of a project's before they are recorded.
pub fn draw_then(
    dir: &Path,
    name: &str,
    request: &Request,
    progress: &dyn Fn(&str),
    finish: impl FnOnce(&mut Rendered) -> Result<()>,
) -> Result<Rendered> {
    render::render_with(dir, name, request, progress, |file, draw| {
        let capture = |folder: &Path, _| draw(folder).and_then(|mut it| finish(&mut it).map(|()| it));
        let log = |work: &mut Workspace, rendered: &Rendered| log_render(work, dir, rendered);
        Project::around(file).map(|project| record_all(&project, capture, log))
    })
}

/// The lock is free while `capture` works.
fn record_all<T>(
    project: &Project,
    capture: impl FnOnce(&Path, bool) -> Result<T>,
    log: impl FnOnce(&mut Workspace, &T) -> Result<()>,
) -> Result<T> {
    let (tree, is_known, folder) = Workspace::with(project, SnapshotCause::Terminal, |work| {
        Ok((work.now.tree.clone(), work.pictures().next().is_some(), new_folder(work)?))
    })?;
    let shot = capture(folder.path(), is_known)?;
    Workspace::with(project, SnapshotCause::Terminal, |work| {
        require_unchanged(work, &tree)?;
        log(work, &shot)
    })?;
    let _ = folder.keep();
    Ok(shot)
}

/// A folder for pictures of the present tree.
pub fn new_folder(work: &Workspace) -> Result<tempfile::TempDir> {
    let screens = work.store.open_change().map_or(format!("{STATE}/screens"), |change| change.file("screens"));
    fs_err::create_dir_all(work.project.path(&screens))?;
    Ok(tempfile::Builder::new().prefix(&format!("{}-", work.now.tree)).tempdir_in(work.project.path(&screens))?)
}

pub fn require_unchanged(work: &Workspace, tree: &Tree) -> Result<()> {
    let changed = || Problem::new("files changed while the screen was captured").hint("build and capture it again");
    if work.now.tree == *tree { Ok(()) } else { Err(changed().into()) }
}

/// `dir` is where the render was asked for.
pub fn log_render(work: &mut Workspace, dir: &Path, rendered: &Rendered) -> Result<()> {
    for shot in &rendered.shots {
        let key = |file: &Path, function| Some(visible::key(&work.project.relative(&dir.join(file))?, function));
        let own = key(&rendered.layout, rendered.function.as_deref());
        let others =
            shot.layouts().into_iter().filter_map(|file| key(file, None)).filter(|it| Some(it) != own.as_ref());
        let shows = own.iter().cloned().chain(others).collect();
        log(work, &shot.image, Some(shows), shot.ran.clone())?;
    }
    Ok(())
}

fn log(work: &mut Workspace, image: &Path, shows: Option<Vec<String>>, ran: Vec<String>) -> Result<()> {
    let (tree, image) = (work.now.tree.clone(), work.project.relative(image).unwrap_or_default());
    work.store.log(WorktreeEvent::Captured { tree, image, shows, ran })
}

/// Notes that the agent is handed these pictures themselves, not their paths.
pub fn shown(images: &[PathBuf]) -> Result<()> {
    note(images, |image| WorktreeEvent::Viewed { image })
}

/// Notes that these pictures are the same as before the work, so that nobody has to look at them.
pub fn unchanged(images: &[PathBuf]) -> Result<()> {
    note(images, |image| WorktreeEvent::LooksAsBefore { image })
}

fn note(images: &[PathBuf], event: fn(String) -> WorktreeEvent) -> Result<()> {
    images.iter().try_for_each(|image| {
        let Some(project) = Project::around(image) else { return Ok(()) };
        Summary::note(&project, project.relative(image).map(event))
    })
}
