//! The agent's corrections along the way: widen, restore, note and pause.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::STATE;
use gatewalk_sys::{fs, glob, text};

use super::{SnapshotCause, Workspace, bounds};
use crate::plans::plan;
use crate::work::change::{ChangeEvent, Phase, Widening};
use crate::work::trees::{Delta, Tree};
use crate::work::worktree::WorktreeEvent;
use crate::work::{progress, routing};

/// Paths as typed in `dir`, as patterns from the project's root.
fn patterns(work: &Workspace, dir: &Path, typed: &[PathBuf]) -> Result<Vec<String>> {
    let root = &work.project.root;
    let pattern = |path: &PathBuf| {
        // Our messages name paths from the root, and they get pasted in any folder.
        let from_root = !dir.join(path).exists()
            && root.join(path).parent().is_some_and(|folder| folder != root && folder.exists());
        let place = if from_root || (root.join(path).exists() && !dir.join(path).exists()) { root } else { dir };
        plan::writable_pattern(&place.join(path).to_string_lossy(), root).map_err(|why| {
            Problem::new(format!("`{}` {why}", path.display())).hint("name files or globs of the project").into()
        })
    };
    typed.iter().map(pattern).collect()
}

pub fn widen(work: &mut Workspace, dir: &Path, typed: &[PathBuf], why: &str) -> Result<String> {
    if !matches!(work.store.change_phase(), Phase::Implement | Phase::Review | Phase::Verify) {
        return Err(Problem::new("there is no approved task to widen").hint(work.store.summary().next_step()).into());
    }
    let paths = patterns(work, dir, typed)?;
    let is_sensitive = paths.iter().any(|path| routing::is_sensitive_path(path, &work.config.review));
    let said = format!(
        "You may now also write {}. The reviewer will see that, with your reason.{}",
        text::codes(&paths),
        if is_sensitive { " It is sensitive code, so the review will be a deep one." } else { "" },
    );
    work.store.log_change(ChangeEvent::Widened { widening: Widening { paths, why: text::one_line(why) } })?;
    super::next::write_brief(work)?;
    Ok(said)
}

pub fn restore(work: &mut Workspace, dir: &Path, typed: &[PathBuf]) -> Result<String> {
    let patterns = patterns(work, dir, typed)?;
    let done = bounds::baseline(work).map(|base| work.measure(base)).transpose()?;
    let (mut deltas, shared) = match done {
        Some(done) => (work.trees.deltas(&done.base, &work.now.tree)?, done.shared),
        None => Default::default(),
    };
    deltas.retain(|delta| glob::matches_any(&patterns, &delta.path));
    if let Some(untouched) =
        patterns.iter().find(|pattern| !deltas.iter().any(|delta| glob::matches(pattern, &delta.path)))
    {
        let problem =
            Problem::new(format!("you have not changed `{untouched}` in this task or fix, so nothing was restored"));
        return Err(problem.hint("the person's own edits and those of finished tasks are never undone").into());
    }
    let is_repository =
        |delta: &Delta| [&delta.old, &delta.new].into_iter().flatten().any(|blob| blob.mode == "160000");
    if let Some(Delta { path, .. }) = deltas.iter().find(|delta| shared.contains(&delta.path) || is_repository(delta)) {
        let why = if shared.contains(path) {
            "the person has edited the same lines"
        } else {
            "it is a repository of its own"
        };
        return Err(Problem::new(format!("`{path}` cannot be restored: {why}"))
            .hint("ask the person what to keep")
            .into());
    }

    let file = undo(work, &deltas, "restored")?;
    let paths = text::short_list(&deltas.into_iter().map(|delta| delta.path).collect::<Vec<_>>());
    work.store.log_change(ChangeEvent::Remarked { text: format!("Restored {paths}; the edit is saved as {file}") })?;
    Ok(format!("Restored {paths}. The edit is saved as {file}, which `git apply` brings back."))
}

/// Takes `deltas` out of the working tree, and returns where they are saved as a patch.
pub fn undo(work: &mut Workspace, deltas: &[Delta], label: &str) -> Result<String> {
    let before: BTreeMap<_, _> = deltas.iter().map(|delta| (delta.path.clone(), delta.old.clone())).collect();
    let restored = work.trees.edit(&work.now.tree, &before)?;
    let file = save_patch(work, &restored, &work.now.tree, label)?;
    work.trees.undo(deltas)?;
    work.refresh(SnapshotCause::Agent).map(|()| file)
}

/// Saves the edit between two trees as a patch, and returns its path from the project's root.
pub fn save_patch(work: &Workspace, from: &Tree, to: &Tree, label: &str) -> Result<String> {
    let patch = work.trees.patch(from, to)?;
    let name = format!("{label}-{}.patch", gatewalk_sys::hash::short(&patch));
    let file = work.store.open_change().map_or(format!("{STATE}/{name}"), |change| change.file(&name));
    fs::write_atomic(&work.project.path(&file), patch).map(|()| file)
}

pub fn note(work: &mut Workspace, note: &str) -> Result<String> {
    let name = work.change()?.name.clone();
    work.store.save()?;
    progress::add_note(&work.project, &name, note)?;
    work.store.log_change(ChangeEvent::Noted { text: note.trim().into() })?;
    super::reviewing::refresh_package(work)?;
    Ok(format!("Noted in {}.", progress::path(&name)))
}

pub fn pause(work: &mut Workspace, why: &str, session: Option<&str>) -> Result<String> {
    let why = text::one_line(why);
    if let Some(session) = work.turn(session).map(|turn| turn.session.clone()) {
        work.store.log(WorktreeEvent::Paused { session, why: why.clone() })?;
    }
    work.store.log_change(ChangeEvent::Remarked { text: format!("Paused: {why}") })?;
    Ok("Paused. Put your question to the person and end the turn; any unchecked edits are marked unverified.".into())
}
