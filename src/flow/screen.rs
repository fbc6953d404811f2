//! Pictures of the app, as evidence for the tree that they show.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::{Project, STATE};
use serde::Serialize;

use super::{SnapshotCause, Workspace};
use crate::config::Platform;
use crate::gates::{Refusal, screen};
use crate::work::summary::Summary;
use crate::work::worktree::WorktreeEvent;

#[derive(Serialize)]
pub struct Shot {
    pub image: PathBuf,
    pub layout: Option<PathBuf>,
}

/// `capture` gets a fresh folder, and whether this very tree has been captured before. The lock is free meanwhile.
pub fn record(project: &Project, capture: impl FnOnce(&Path, bool) -> Result<Shot>) -> Result<Shot> {
    record_all(project, capture, |shot| vec![shot.image.clone()])
}

/// Like `record`, for a capture of several `images`.
pub fn record_all<T>(
    project: &Project,
    capture: impl FnOnce(&Path, bool) -> Result<T>,
    images: impl Fn(&T) -> Vec<PathBuf>,
) -> Result<T> {
    let (tree, is_known, screens) = Workspace::with(project, SnapshotCause::Terminal, |work| {
        let is_known = work.store.worktree.pictures.iter().any(|picture| picture.tree == work.now.tree);
        let screens = work.store.open_change().map_or(format!("{STATE}/screens"), |change| change.file("screens"));
        Ok((work.now.tree.clone(), is_known, project.path(&screens)))
    })?;
    fs_err::create_dir_all(&screens)?;
    let folder = tempfile::Builder::new().prefix(&format!("{tree}-")).tempdir_in(screens)?;
    let shot = capture(folder.path(), is_known)?;
    Workspace::with(project, SnapshotCause::Terminal, |work| {
        if work.now.tree != tree {
            return Err(Problem::new("files changed while the screen was captured")
                .hint("build and capture it again")
                .into());
        }
        images(&shot).iter().try_for_each(|image| {
            work.store
                .log(WorktreeEvent::Captured { tree: tree.clone(), image: project.relative(image).unwrap_or_default() })
        })
    })?;
    let _ = folder.keep();
    Ok(shot)
}

/// Notes that the agent is handed these pictures themselves, not their paths.
pub fn shown(images: &[PathBuf]) -> Result<()> {
    images.iter().try_for_each(|image| {
        let Some(project) = Project::around(image) else { return Ok(()) };
        Summary::note(&project, project.relative(image).map(|image| WorktreeEvent::Viewed { image }))
    })
}

pub enum Evidence {
    Seen,
    /// It cannot be observed here, so it is accepted and marked in the report.
    Unconfirmed(String),
    Missing(Refusal),
}

/// Whether a picture of this tree was opened. `cause` says why one is needed.
pub fn evidence(work: &Workspace, cause: &str) -> Evidence {
    let worktree = &work.store.worktree;
    let pictures: Vec<_> = worktree.pictures.iter().filter(|picture| picture.tree == work.now.tree).collect();
    let Some(refusal) = screen::refusal(cause, &pictures) else { return Evidence::Seen };
    match pictures.last() {
        Some(picture) if !worktree.sees_every_tool() => {
            Evidence::Unconfirmed(format!("whether the agent opened {}", picture.image))
        }
        None if work.config.platform != Platform::Android => {
            Evidence::Unconfirmed(format!("{cause}, and screenshots are taken only of Android apps"))
        }
        _ => Evidence::Missing(refusal),
    }
}
