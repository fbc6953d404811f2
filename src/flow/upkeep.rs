//! Which snapshots are still needed: pruning the others, and going on when needed ones are lost.

use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_sys::error::Fault;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, glob, text};

use super::Workspace;
use crate::checks::scratch::{self, ScratchCheckouts};
use crate::checks::{self, JobResult, Request};
use crate::work::attempts::RUN_LOCK;
use crate::work::change::{Change, ChangeEvent, Stage};
use crate::work::job::{Job, JobKind, State};
use crate::work::journal;
use crate::work::store::{self, Store};
use crate::work::trees::{Needs, Snapshot, Tree, Trees};
use crate::work::worktree::{WorktreeEvent, WorktreeState};

/// Copies what git could take away, and prunes once enough has gathered. Trouble with that stops no work.
pub fn keep(work: &Workspace) {
    let keep = || {
        let has_pruned = work.trees.is_pruning_due() && prune(&work.project, &work.store, &work.trees, &work.now)?;
        if has_pruned { Ok(()) } else { work.trees.copy_head(&work.now) }
    };
    if let Err(error) = keep() {
        tracing::debug!("the snapshots were not tidied: {error:#}");
    }
    clear_up_after_kills(&work.project);
}

/// Removes the scratch checkouts whose process is gone. The caller holds the state's lock, so no job can start.
fn clear_up_after_kills(project: &Project) {
    let state = project.path(STATE);
    if state.join(scratch::LIST).exists()
        && let Ok(lock) = fs::lock_file(&state.join(RUN_LOCK))
        && lock.try_lock().is_ok()
    {
        ScratchCheckouts::remove_left_over(project);
    }
    if Job::of(project, JobKind::Checks).is_running().is_ok_and(|is_running| !is_running) {
        checks::remove_left_over(project);
    }
}

fn prune(project: &Project, store: &Store, trees: &Trees, now: &Snapshot) -> Result<bool> {
    trees.prune(now, || {
        let mut needs = Needs::default();
        of_worktree(&store.worktree, trees, &mut needs)?;
        for name in store::change_names(project)? {
            let Some(change) = store::read_change_unless_lost(project, &name)? else { continue };
            // What is left of a change that has lost objects serves nothing, and `repair` deals with it.
            if let Err(error) = of_change(&change, trees, &mut needs)
                && !Trees::is_loss(&error)
            {
                return Err(error);
            }
        }
        if let State::Finished(request, result) = Job::of(project, JobKind::Checks).state::<Request, JobResult>()? {
            needs.trees.push(request.tree);
            needs.trees.extend(if let JobResult::Ran { tree, .. } = result { Some(tree) } else { None });
        }
        Ok(needs)
    })
}

fn of_worktree(worktree: &WorktreeState, trees: &Trees, needs: &mut Needs) -> Result<()> {
    worktree.seen.iter().for_each(|seen| needs.add_snapshot(seen));
    for baseline in worktree.baselines() {
        let base = baseline.add_needs(trees, needs)?;
        needs.trees.push(base);
    }
    worktree.last_fix.iter().try_for_each(|(from, to)| of_edit(from, to, trees, needs))
}

fn of_edit(from: &Tree, to: &Tree, trees: &Trees, needs: &mut Needs) -> Result<()> {
    needs.blobs.extend(trees.deltas(from, to)?.into_iter().flat_map(|it| [it.old, it.new]).flatten());
    needs.outlines.extend([from.clone(), to.clone()]);
    Ok(())
}

/// A finished change keeps what `ship` and `report` need.
fn of_change(change: &Change, trees: &Trees, needs: &mut Needs) -> Result<()> {
    if change.stage == Stage::Dropped || (change.has_lost_snapshots && !change.is_open()) {
        return Ok(());
    }
    for span in change.spans() {
        of_edit(&span.from.add_needs(trees, needs)?, &span.to, trees, needs)?;
    }
    needs.outlines.extend(change.whole.closed.iter().map(|(tree, _)| tree.clone()));
    if change.is_open() {
        for baseline in change.baselines() {
            let base = baseline.add_needs(trees, needs)?;
            needs.trees.push(base);
        }
        let jobs = change.steps.iter().filter_map(|step| step.attempts.job_work.as_ref());
        needs.trees.extend(jobs.flat_map(|job| [&job.from, &job.to]).chain(&change.parked).cloned());
        let failures = change.steps.iter().filter(|step| !step.done).flat_map(|step| &step.attempts.failures);
        needs.trees.extend(failures.filter_map(|failure| failure.partly_done.clone()));
    }
    Ok(())
}

fn is_whole(trees: &Trees, add_needs: impl FnOnce(&mut Needs) -> Result<()>) -> Result<bool> {
    let mut needs = Needs::default();
    match add_needs(&mut needs) {
        Err(error) if Trees::is_loss(&error) => Ok(false),
        added => added.and_then(|()| trees.has_all(&needs)),
    }
}

/// For `doctor`. Its answer counts only if the state's logs are sound.
pub fn examine(project: &Project) -> Result<Vec<Fault>> {
    if !project.path(STATE).join(journal::FILE).exists() {
        return Ok(Vec::new());
    }
    let (store, trees) = (Store::read_only(project)?, Trees::transient(project)?);
    let is_whole = is_whole(&trees, |needs| {
        of_worktree(&store.worktree, &trees, needs)?;
        store.change.iter().try_for_each(|change| of_change(change, &trees, needs))
    })?;
    let (what, fix) =
        ("snapshots have lost objects", "run `gatewalk repair`, which goes on from the files as they are");
    Ok(Vec::from_iter((!is_whole).then(|| Fault::new(&format!("{STATE}/objects"), None, what, fix))))
}

/// For `repair`: goes on from the present tree where snapshots are lost, prunes, and says what it did.
pub fn repair(project: &Project) -> Result<Vec<String>> {
    if !project.path(STATE).join(journal::FILE).exists() {
        return Ok(Vec::new());
    }
    let (mut store, trees) = (Store::open(project)?, Trees::open(project)?);
    let damaged = trees.remove_damaged()?;
    let mut done = Vec::from_iter((damaged > 0).then(|| format!("removed {}", text::count(damaged, "damaged object"))));
    // This stores again whatever the files still hold.
    let now = trees.snapshot()?;
    for name in store::change_names(project)? {
        let Ok(change) = store::read_change(project, &name) else { continue };
        if is_whole(&trees, |needs| of_change(&change, &trees, needs))? {
            continue;
        }
        let (base, carried) = as_committed(&trees, &now, &change.planned_paths())?;
        let (task_base, _) = as_committed(&trees, &now, &change.writable())?;
        let event = ChangeEvent::SnapshotsLost { tree: now.tree.clone(), base, task_base, carried };
        match store.worktree.active.as_ref() == Some(&name) {
            true => store.log_even_if_closed(event)?,
            false => store.log_aside(change, [event])?,
        }
        done.push(format!("marked the lost snapshots of {name} as gone; no file and no document has changed"));
    }
    if !is_whole(&trees, |needs| of_worktree(&store.worktree, &trees, needs))? {
        let (base, _) = as_committed(&trees, &now, &store.worktree.written_lately)?;
        store.log(WorktreeEvent::SnapshotsLost { snapshot: now.clone(), base })?;
        done.push("went on from the files as they are, since their last snapshot is lost".into());
    }
    store.save()?;
    clear_up_after_kills(project);
    prune(project, &store, &trees, &now).map(|_| done)
}

/// The present tree, in which the files that `patterns` cover are as in HEAD, and those of them that differ.
///
/// Nobody can say any more who has edited them, and a review too many is the lesser harm.
fn as_committed(trees: &Trees, now: &Snapshot, patterns: &[String]) -> Result<(Tree, Vec<String>)> {
    let deltas = trees.deltas(&trees.project_tree(now.head.as_deref().unwrap_or("HEAD"))?, &now.tree)?.into_iter();
    let edited: BTreeMap<_, _> =
        deltas.filter(|delta| glob::covers_any(patterns, &delta.path)).map(|delta| (delta.path, delta.old)).collect();
    Ok((trees.edit(&now.tree, &edited)?, edited.into_keys().collect()))
}
