//! A shard's work as a folder, and gathering such folders. What is in one is data, whoever wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::project::{DIR, Project};
use gatewalk_sys::{fs, text};
use serde::{Deserialize, Serialize};

use super::base::{Base, Files};
use super::batches::{self, ids};
use super::finished::{FinishedWork, TaskDiff};
use super::report::Unshipped;
use crate::campaign;
use crate::work::share::{Shard, Share};
use crate::work::trees::Trees;

const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest.json";
const PATCH: &str = "changes.patch";
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    title: String,
    plan: String,
    is_campaign: bool,
    shard: Shard,
    /// The commit that the patch applies to.
    base: String,
    /// The project's folder within the repository.
    project: String,
    tasks: Vec<TaskDiff>,
    unfinished: Vec<u32>,
    closing: String,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    unnamed: BTreeSet<String>,
}

/// Refuses, before a run, a folder that could not take its work afterwards.
pub fn prepare(project: &Project, trees: &Trees, dir: &Path) -> Result<()> {
    Base::at_head(trees)?;
    let holds_others = fs::absent_is_none(fs_err::read_dir(dir))?.is_some_and(|mut files| files.next().is_some())
        && ![MANIFEST, PATCH].iter().any(|name| dir.join(name).exists());
    if holds_others || dir == project.root {
        return Err(Problem::new(format!("{} holds other files", dir.display())).hint("name a new folder").into());
    }
    Ok(fs_err::create_dir_all(dir)?)
}

/// Writes the finished tasks, and returns those that had to be left out.
pub fn write(
    project: &Project,
    trees: &Trees,
    finished: FinishedWork,
    share: &Share,
    dir: &Path,
) -> Result<Vec<Unshipped>> {
    let base = Base::at_head(trees)?;
    let (mut files, mut tasks, mut left) = (Files::new(), Vec::new(), Vec::new());
    for group in batches::inseparable(&finished.diffs) {
        match base.apply(trees, &group)? {
            Ok(applied) => {
                files.extend(applied);
                tasks.extend(group.into_iter().cloned());
            }
            Err(clash) => left.push(Unshipped { tasks: ids(&group), why: clash.why, fix: clash.fix.into() }),
        }
    }
    // The manifest goes first and is written last, so that a half-written folder is not taken for a bundle.
    fs::absent_is_none(fs_err::remove_file(dir.join(MANIFEST)))?;
    fs::write_atomic(&dir.join(PATCH), trees.patch(&base.tree, &trees.edit(&base.tree, &files)?)?)?;
    for (path, name) in data_files(&tasks) {
        fs::write_atomic(&dir.join(name), fs_err::read(project.path(&path))?)?;
    }
    let manifest = Manifest {
        version: FORMAT,
        title: finished.title,
        plan: share.plan.clone(),
        is_campaign: finished.is_campaign,
        shard: share.shard,
        base: base.commit,
        project: trees.prefix().into(),
        tasks,
        unfinished: finished.unfinished.into_iter().chain(left.iter().flat_map(|left| left.tasks.clone())).collect(),
        closing: finished.closing.concat(),
        unnamed: finished.unnamed,
    };
    fs::write_atomic(&dir.join(MANIFEST), serde_json::to_vec_pretty(&manifest)?).map(|()| left)
}

/// What the tasks' checks read: each file's path in a project, and its name in a folder.
fn data_files(tasks: &[TaskDiff]) -> Vec<(String, String)> {
    let commands: Vec<_> = tasks.iter().flat_map(|task| task.verify.clone()).collect();
    let named = |path: String| {
        let name = path.strip_prefix(&format!("{DIR}/plans/")).filter(|name| !name.contains(['/', '\\']))?.to_owned();
        Some((path, name))
    };
    campaign::data_files(&commands).into_iter().filter_map(named).collect()
}

/// Reads the shards' folders as one body of work. With `partial`, shards may be missing.
pub fn gather(trees: &Trees, dirs: &[PathBuf], partial: bool) -> Result<FinishedWork> {
    let mut shards = dirs.iter().map(|dir| Ok((dir.as_path(), read_manifest(dir)?))).collect::<Result<Vec<_>>>()?;
    shards.sort_by_key(|(_, manifest)| manifest.shard.index);
    require_one_set(&shards, trees, partial)?;
    let mut finished = FinishedWork::default();
    let planned = shards.iter().flat_map(|(_, one)| {
        one.tasks.iter().filter(|task| !task.is_fix).map(|task| task.id).chain(one.unfinished.clone())
    });
    let mut last = planned.max().unwrap_or(0);
    for (order, (dir, mut manifest)) in shards.into_iter().enumerate() {
        read_edits(trees, dir, order, &mut manifest)?;
        for (path, name) in data_files(&manifest.tasks) {
            finished.data.insert(path, read(&dir.join(name))?);
        }
        // Each shard numbered its fixes without knowing of the others.
        for fix in manifest.tasks.iter_mut().filter(|task| task.is_fix && manifest.shard.count > 1) {
            last = last.saturating_add(1);
            fix.id = last;
        }
        (finished.title, finished.plan) = (manifest.title, manifest.plan);
        finished.is_campaign |= manifest.is_campaign;
        finished.diffs.extend(manifest.tasks);
        finished.unfinished.extend(manifest.unfinished);
        finished.closing.push(manifest.closing);
        finished.unnamed.extend(manifest.unnamed);
    }
    finished.diffs.sort_by_key(|diff| diff.id);
    finished.unfinished.sort_unstable();
    match finished.diffs.windows(2).find(|pair| pair[0].id == pair[1].id) {
        Some(pair) => Err(damaged(format!("task {} is listed twice", pair[0].id))),
        None => Ok(finished),
    }
}

fn damaged(message: String) -> anyhow::Error {
    Problem::new(message).hint("run that shard again, and pass its folder as `--patch-out` wrote it").into()
}

fn read(file: &Path) -> Result<Vec<u8>> {
    if !file.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return Err(damaged(format!("there is no file {}", file.display())));
    }
    let mut bytes = Vec::new();
    fs_err::File::open(file)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!("{} is larger than {} MiB", file.display(), MAX_FILE_BYTES >> 20);
        return Err(Problem::new(message).hint("use more shards").into());
    }
    Ok(bytes)
}

fn read_manifest(dir: &Path) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let file = dir.join(MANIFEST);
    let text = fs::decode(&read(&file)?);
    let fault = |why: &dyn std::fmt::Display| damaged(format!("{}: {why}", file.display()));
    let Versioned { version } = serde_json::from_str(&text).map_err(|error| fault(&error))?;
    check_format(file.display(), version, FORMAT)?;
    let manifest: Manifest = serde_json::from_str(&text).map_err(|error| fault(&error))?;
    let is_hex = |text: &String| !text.is_empty() && text.chars().all(|c| c.is_ascii_hexdigit());
    if ![&manifest.base, &manifest.plan].into_iter().chain(manifest.tasks.iter().map(|task| &task.key)).all(is_hex) {
        return Err(fault(&"`base`, `plan` or a task's `key` is no hash"));
    }
    // The person approves what they are shown, so nothing in it may be invisible.
    let is_visible = |command: &String| !command.contains(|c: char| c.is_control() && c != '\t');
    match manifest.tasks.iter().find(|task| !task.verify.iter().all(is_visible)) {
        Some(task) => Err(fault(&format!("a check of task {} holds a control character", task.id))),
        None => Ok(manifest),
    }
}

fn require_one_set(shards: &[(&Path, Manifest)], trees: &Trees, partial: bool) -> Result<()> {
    let (_, first) = shards.first().context("no folder was named")?;
    for pair in shards.windows(2) {
        let [(one, ours), (other, theirs)] = pair else { continue };
        let (fault, hint) = match () {
            () if ours.plan != theirs.plan => ("are of different plans".into(), "give every shard the same plan"),
            () if ours.base != theirs.base => {
                ("start from different commits".into(), "run every shard on the same commit")
            }
            () if ours.shard.count != theirs.shard.count => {
                (format!("are shards {} and {}", ours.shard, theirs.shard), "give every shard the same N")
            }
            () if ours.shard == theirs.shard => (format!("are both shard {}", ours.shard), "name each shard once"),
            () => continue,
        };
        return Err(Problem::new(format!("{} and {} {fault}", one.display(), other.display())).hint(hint).into());
    }
    let count = first.shard.count;
    let present: BTreeSet<_> = shards.iter().map(|(_, manifest)| manifest.shard.index).collect();
    let missing: Vec<_> =
        (1..=count).filter(|index| !present.contains(index)).map(|index| Shard { index, count }.to_string()).collect();
    if !missing.is_empty() && !partial {
        let hint = "name every shard's folder, or pass `--partial` to ship what there is";
        return Err(Problem::new(format!("no folder holds shard {}", text::short_list(&missing))).hint(hint).into());
    }
    if let Some((dir, manifest)) = shards.iter().find(|(_, manifest)| manifest.project != trees.prefix()) {
        let message = format!(
            "{} is of the project in {}",
            dir.display(),
            text::code(&text::one_line(&format!("./{}", manifest.project)))
        );
        return Err(Problem::new(message).hint("ship from that folder of the repository").into());
    }
    trees.git(&["cat-file", "-e", &format!("{}^{{commit}}", first.base)]).answer()?.map(drop).ok_or_else(|| {
        Problem::new(format!("the shards start from commit {}, which is not here", first.base)).hint("fetch it").into()
    })
}

fn read_edits(trees: &Trees, dir: &Path, order: usize, manifest: &mut Manifest) -> Result<()> {
    let (file, base) = (dir.join(PATCH), &manifest.base);
    let patch = read(&file)?;
    let mut owners: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, task) in manifest.tasks.iter_mut().enumerate() {
        std::mem::take(&mut task.files).into_iter().for_each(|path| owners.entry(path).or_default().push(at));
    }
    if patch.is_empty() {
        return Ok(());
    }
    let whole =
        trees.patched(base, patch).map_err(|error| damaged(format!("{} does not apply: {error}", file.display())))?;
    let deltas = trees.deltas(&trees.project_tree(base)?, &trees.project_tree(&whole)?)?;
    // The deltas leave out what lies beside the project, and Gatewalk's own folder.
    let listed = deltas.iter().filter(|delta| owners.contains_key(&delta.path));
    let listed: BTreeSet<_> = listed.map(|delta| format!("{}{}", trees.prefix(), delta.path)).collect();
    let mut strays = trees.git(&["diff-tree", "-r", "-z", "--no-renames", "--name-only", base, &whole]).fields()?;
    strays.retain(|path| !listed.contains(path));
    if !strays.is_empty() {
        return Err(damaged(format!(
            "{} changes {}, which is no task's file in this project",
            file.display(),
            text::short_list(&strays)
        )));
    }
    for delta in deltas {
        owners[&delta.path].iter().for_each(|at| manifest.tasks[*at].add(order, delta.clone()));
    }
    Ok(())
}
