//! Drawing a preview or a layout as it was before the work, beside how it is now.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, hash};
use gatewalk_views::render::{self, Request, Shot};
use gatewalk_views::{canvas, diff};
use serde::Serialize;

use super::{SnapshotCause, Workspace, screen, visible};
use crate::checks::BaseCheckout;

/// One picture, before and after.
#[derive(Serialize)]
pub struct Compared {
    configuration: String,
    outcome: Outcome,
    /// Where the two differ, this has the earlier one on the left. Otherwise it is the present one.
    image: PathBuf,
    changes: Vec<diff::Change>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Same,
    Changed,
    New,
}

pub fn compare(
    project: &Project,
    dir: &Path,
    name: &str,
    request: &Request,
    progress: &dyn Fn(&str),
) -> Result<Vec<Compared>> {
    if !render::names_subject(name, &dir.join(name)) {
        let problem = Problem::usage(format!("{name} is a finished screen, so it cannot be drawn as it was"));
        return Err(problem.hint("give a second screen to compare it with, or name a preview or a layout").into());
    }
    let folder = render::folder_for_old_trees()?.join(hash::short(project.root.as_os_str().as_encoded_bytes()));
    fs::make_private(&folder)?;
    let _lock = fs::lock(&folder.join("lock"))?;
    let mut compared = Vec::new();
    screen::draw_then(dir, name, request, progress, |now| {
        let root = check_out(project, &folder)?;
        let name = visible::key(&project.relative(&now.layout).unwrap_or_default(), now.function.as_deref());
        let mut before = Vec::new();
        if render::exists(&root, &name) {
            progress("Drawing it as it was before");
            before = render::render(&root, &name, request, progress)?.shots;
        }
        compared = now.shots.iter_mut().map(|shot| against(&before, shot)).collect::<Result<_>>()?;
        Ok(())
    })?;
    // A look at one picture passes the gate, so the same ones count only if none differs.
    if compared.iter().all(|it| it.outcome == Outcome::Same) {
        screen::unchanged(&Vec::from_iter(compared.iter().map(|it| it.image.clone())))?;
    }
    Ok(compared)
}

/// Leaves the picture to look at in `now`.
fn against(before: &[Shot], now: &mut Shot) -> Result<Compared> {
    let (mut outcome, mut changes) = (Outcome::New, Vec::new());
    if let Some(before) = before.iter().find(|it| it.configuration == now.configuration) {
        let both = now.image.with_extension("both.png");
        let differs = canvas::compare(&before.image, &now.image, &both)?;
        (outcome, now.image) = if differs { (Outcome::Changed, both) } else { (Outcome::Same, now.image.clone()) };
        changes = diff::diff(&before.screen, &now.screen);
    }
    Ok(Compared { configuration: now.configuration.clone(), outcome, image: now.image.clone(), changes })
}

/// The project's folder in a checkout of the tree that the work began on. It stays, so that it is built only once.
fn check_out(project: &Project, folder: &Path) -> Result<PathBuf> {
    let work = Workspace::read_only(project, SnapshotCause::Terminal)?;
    let tree = work.measure(&work.start_of_work()?)?.base;
    let (note, files) = (folder.join("root.json"), folder.join("checkout"));
    let known = fs::read_text(&note)?.and_then(|text| serde_json::from_str::<(String, PathBuf)>(&text).ok());
    if let Some((_, root)) = known.filter(|(known, root)| *known == tree.to_string() && root.is_dir()) {
        return Ok(root);
    }
    fs::absent_is_none(fs_err::remove_file(&note))?;
    fs::absent_is_none(fs_err::remove_dir_all(&files))?;
    let root = BaseCheckout::lasting(project, &work.trees, &work.trees.files(&tree)?, &files)?;
    fs::write_atomic(&note, serde_json::to_vec(&(tree.to_string(), &root))?)?;
    Ok(root)
}

impl fmt::Display for Compared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (configuration, image) = (&self.configuration, self.image.display());
        match self.outcome {
            Outcome::Same => write!(f, "{configuration}: the picture is the same as before.")?,
            Outcome::Changed => write!(f, "{configuration}: changed.\nImage, with before on the left: {image}")?,
            Outcome::New => write!(f, "{configuration}: new, with nothing to compare it to.\nImage: {image}")?,
        }
        self.changes.iter().try_for_each(|change| write!(f, "\n{change}"))
    }
}
