//! What `uninstall` takes out of a project, and what it leaves because it is the person's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::hash;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{CONFIG, DIR, STATE};

use super::plan::InstallPlan;
use super::record::{self, Record};
use super::target::InstallTarget;
use super::wanted::Wanted;
use super::{Changes, WriteMode, machine, project, step, tracked, trust};
use crate::rules::LOCK;
use crate::skills::added;

/// Removes the install from `target` and its worktrees. `purge` takes the person's untracked documents too.
pub fn uninstall(target: &InstallTarget, home: &Home, purge: bool, mode: WriteMode) -> Result<Changes> {
    // Without the machine's folder there is no lock to take, and making one would leave it behind.
    let _lock = (mode == WriteMode::Apply && home.dir().is_dir()).then(|| machine::lock(home)).transpose()?;
    let store = target.store();
    let stored = record::read(&store.file)?;
    let mut record = store.parse(stored.as_deref())?;
    let main = InstallTarget::at(&target.places.main_root).unwrap_or_else(|| target.clone());
    if main.is_missing_from(&record)? {
        record = project::plan(&main, home, &project::Request::default())?.plan.ahead;
    }
    let mut targets = main.in_linked_worktrees();
    targets.push(main);

    let gone = |target: &InstallTarget| Wanted {
        root: target.root().into(),
        git: Some(target.in_git(Vec::new(), false)),
        ..Wanted::default()
    };
    let wanted: Vec<_> = targets.iter().map(gone).chain(project::vanished(target, &record)).collect();
    let mut plan = InstallPlan::from_record(&store, stored, record.clone(), &wanted)?;
    let shared = target.exclude_file_of_others();
    plan.steps.retain(|step| Some(&step.path) != shared.as_ref());
    let planned: BTreeSet<_> = plan.steps.iter().map(|step| step.path.clone()).collect();
    let (mut removed, mut left) = (Vec::new(), BTreeSet::new());
    for target in &targets {
        let (goes, stays) = sort_out(target, &record, &planned, purge)?;
        removed.extend(goes);
        let folder = target.root().join(DIR);
        left.extend(stays.iter().filter_map(|file| Some(folder.join(file.strip_prefix(&folder).ok()?.iter().next()?))));
    }
    left.extend(plan.findings.committed.iter().filter(|file| !file.iter().any(|part| part == DIR)).cloned());
    plan.findings.kept.retain(|kept| !removed.contains(&kept.path));
    if mode == WriteMode::Apply {
        // The record goes last, so that a run cut short can be repeated.
        removed.iter().try_for_each(fs_err::remove_file)?;
        targets.iter().for_each(|target| remove_empty_folders(&target.root().join(DIR)));
        targets.iter().try_for_each(trust::forget)?;
        plan.apply()?;
        for target in &targets {
            remove_empty_folders(&target.root().join(DIR));
            machine::forget(home, target.root())?;
        }
    }
    Ok(Changes { removed, left: left.into_iter().collect(), ..Changes::default().with(plan) })
}

/// The files of `.gatewalk` that the plan does not cover, as those that go and those that stay.
fn sort_out(
    target: &InstallTarget,
    record: &Record,
    planned: &BTreeSet<PathBuf>,
    purge: bool,
) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let root = target.root();
    let mut files = step::files_below(&root.join(DIR));
    files.retain(|file| !planned.contains(file));
    if files.is_empty() {
        return Ok(Default::default());
    }
    let tracked = tracked::list(root, DIR)?;
    let (config, state) = (root.join(CONFIG), root.join(STATE));
    let written = project::choices(target, record).config;
    let config_goes =
        !tracked.contains(&config) && record::read(&config)?.is_none_or(|bytes| written == Some(hash::short(bytes)));
    // A change has a folder in the state, which holds its notes and the edits that `restore` saved.
    let is_work =
        |file: &Path| file.ends_with("progress.md") || file.extension().is_some_and(|ending| ending == "patch");
    let state_goes = !files.iter().any(|file| file.starts_with(&state) && is_work(file));
    let unused = |file: &PathBuf| match file.starts_with(&state) {
        true => state_goes,
        false => {
            config_goes && [CONFIG, LOCK, added::LOCK].iter().any(|it| *file == root.join(it)) || step::is_draft(file)
        }
    };
    Ok(files.into_iter().partition(|file| !tracked.contains(file) && (purge || unused(file))))
}

fn remove_empty_folders(top: &Path) {
    for entry in walkdir::WalkDir::new(top).follow_root_links(false).contents_first(true).into_iter().flatten() {
        // This refuses anything but an empty folder.
        let _ = std::fs::remove_dir(entry.path());
    }
}
