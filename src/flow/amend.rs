//! The agent's corrections along the way: widen, restore, note and pause.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::{glob, name, text};

use super::{Workspace, bounds, lane, take_out};
use crate::gates::spec;
use crate::plans::plan;
use crate::work::baseline::ExternalEdit;
use crate::work::change::{ChangeEvent, Phase, Widening};
use crate::work::trees::Delta;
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
        plan::writable_pattern(&name::from_os(place.join(path)), root).map_err(|why| {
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

/// Takes the docs that the agent was seen to write into its task. A refusal would only cost the edit a second try.
pub fn widen_to_docs(work: &mut Workspace) -> Result<()> {
    let is_own_doc =
        |path: &String| work.store.worktree.written_lately.contains(path) && spec::is_plain_doc(path, &work.config);
    let is_at_work = matches!(work.store.phase(), Phase::Implement | Phase::Review | Phase::Verify);
    if !is_at_work || !work.store.worktree.written_lately.iter().any(is_own_doc) {
        return Ok(());
    }
    let mut paths = bounds::stray_paths(work, &work.measure(&work.change()?.task_base)?);
    paths.retain(is_own_doc);
    if paths.is_empty() {
        return Ok(());
    }
    work.store.log_change(ChangeEvent::Widened { widening: Widening { paths, why: "docs".into() } })
}

pub fn restore(work: &mut Workspace, dir: &Path, typed: &[PathBuf]) -> Result<String> {
    let patterns = patterns(work, dir, typed)?;
    let done = bounds::baseline(work).map(|base| work.measure(base)).transpose()?;
    let (mut deltas, shared) = match done {
        Some(done) => (work.trees.deltas(&done.base, &work.now.tree)?, done.shared),
        None => Default::default(),
    };
    let mut left = narrow(&mut deltas, &patterns);
    // With nothing in hand, the agent can only mean its latest fix.
    let last_fix =
        work.store.worktree.last_fix.clone().filter(|_| deltas.is_empty() && work.store.open_change().is_none());
    if let Some((from, to)) = &last_fix {
        let edited_since = BTreeSet::from_iter(work.trees.changed(to, &work.now.tree)?);
        deltas = work.trees.deltas(from, to)?;
        deltas.retain(|delta| !edited_since.contains(&delta.path));
        left = narrow(&mut deltas, &patterns);
    }
    if let Some(untouched) = left {
        let problem = Problem::new(format!(
            "nothing was restored, as `{untouched}` has no edit of the work in hand or of your latest fix"
        ));
        let hint = "to undo an older edit of yours, edit the file back, after `gatewalk quick WHY` if nothing is open; \
                    a fix is undone only while nothing has changed the file since, and the person's own edits never";
        return Err(problem.hint(hint).into());
    }
    let mixed = deltas.iter().find(|delta| shared.contains(&delta.path));
    let mixed = mixed.map(|delta| (delta.clone(), "the person has edited the same lines".into()));
    if let Some((Delta { path, .. }, why)) = mixed.or(take_out::obstacles(work, &mut deltas)?.into_iter().next()) {
        let problem = Problem::new(format!("`{path}` cannot be restored: {why}"));
        return Err(problem.hint("ask the person what to keep").into());
    }
    let before = work.now.tree.clone();
    // No hook saw this edit coming. It is the agent's, even if git was tried first, and its check is still to come.
    if let Some(session) = work.conversation().filter(|_| last_fix.is_some()) {
        work.store
            .log(WorktreeEvent::Wrote { session, paths: deltas.iter().map(|delta| delta.path.clone()).collect() })?;
    }
    let taken = take_out::edits(work, deltas, "restored")?.ok_or_else(|| Problem::internal("nothing was restored"))?;
    let step = match last_fix {
        // The files are all as they once were, so there is nothing new to check.
        Some((from, _)) if from == work.now.tree => {
            work.add_external_edit(ExternalEdit::whole(&before, &from)).map(|()| "")?
        }
        Some(_) => {
            lane::open(work, "undoing the latest fix", None)?;
            "\nNext: run `gatewalk next`."
        }
        None => "",
    };
    let (paths, command) = (text::short_list(&taken.paths), text::code(&taken.command()));
    Ok(format!("Restored {paths}. {command} brings the edit back.{}{step}", still_staged(work, &taken.paths)?))
}

/// The index may hold the person's own choices, so it is left alone. A commit would then bring the undone edit back.
fn still_staged(work: &Workspace, paths: &[String]) -> Result<String> {
    let staged = Git::at(&work.project.root)
        .args(["diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"])
        .answer()?;
    let staged = staged.unwrap_or_default();
    let staged: Vec<_> = staged.split('\0').filter(|path| paths.iter().any(|it| it == path)).collect();
    let unstage =
        || format!("\nGit still has it staged. `git restore --staged {}` takes it out.", text::arguments(&staged));
    Ok(if staged.is_empty() { String::new() } else { unstage() })
}

/// Keeps the `deltas` that `patterns` name, and returns a pattern that names none.
fn narrow(deltas: &mut Vec<Delta>, patterns: &[String]) -> Option<String> {
    // A name with a star in it is that very file, if there is one.
    let named: BTreeSet<_> = deltas.iter().map(|delta| delta.path.clone()).filter(|it| patterns.contains(it)).collect();
    let covers = |pattern: &String, path: &str| {
        if named.contains(pattern) { pattern == path } else { glob::covers(pattern, path) }
    };
    deltas.retain(|delta| patterns.iter().any(|pattern| covers(pattern, &delta.path)));
    patterns.iter().find(|pattern| !deltas.iter().any(|delta| covers(pattern, &delta.path))).cloned()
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
