//! Which of the config's commands may run. One that came through git has to be shown to the person first.
//!
//! The hashes of the accepted ones lie in git's own folder, which no clone and no branch can fill.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::{CONFIG, DIR, Project};
use gatewalk_sys::{fs, hash, text};
use itertools::Itertools;
use serde::Serialize;

use super::target::InstallTarget;
use crate::config::Config;

#[derive(Clone, Debug, Serialize)]
pub struct ConfiguredCommand {
    /// Its key in the config.
    pub key: String,
    pub command: String,
}

/// All that the config can make Gatewalk run. An agent's arguments count, since they can switch its sandbox off.
pub fn commands(config: &Config) -> Vec<ConfiguredCommand> {
    let checks = config.verify.commands.iter().map(|command| ("verify.commands".into(), Some(command.clone())));
    let roles = config.run.roles.iter().flat_map(|(role, slot)| {
        let args = (!slot.args.is_empty()).then(|| slot.args.iter().map(|arg| text::quoted(arg)).join(" "));
        [(format!("run.roles.{role}.command"), slot.command.clone()), (format!("run.roles.{role}.args"), args)]
    });
    let others = [
        ("run.module_check", &config.run.module_check),
        ("run.notify.command", &config.run.notify.command),
        ("ship.prepare", &config.ship.prepare),
    ];
    let all = checks.chain(roles).chain(others.map(|(key, command)| (key.into(), command.clone())));
    all.filter_map(|(key, command)| {
        Some(ConfiguredCommand { key, command: command.filter(|it| !it.trim().is_empty())? })
    })
    .collect()
}

/// A line for each.
pub fn listed(commands: &[ConfiguredCommand]) -> String {
    commands.iter().map(|it| format!("  {}: {}", it.key, it.command.replace('\n', "\n      "))).join("\n")
}

fn file(target: &InstallTarget) -> PathBuf {
    let store = target.store();
    store.file.with_file_name(format!("trusted-{}", hash::short(store.key(&target.places.main_root))))
}

/// Whether an earlier release has made this install, and so has never asked.
fn predates_trust(target: &InstallTarget) -> Result<bool> {
    let store = target.store();
    Ok(!file(target).exists() && store.load()?.installs.contains_key(&store.key(&target.places.main_root)))
}

/// A new install starts with nothing accepted.
pub(super) fn begin(target: &InstallTarget) -> Result<()> {
    if file(target).exists() || predates_trust(target)? { Ok(()) } else { fs::write_atomic(&file(target), "") }
}

pub(super) fn forget(target: &InstallTarget) -> Result<()> {
    Ok(fs::absent_is_none(fs_err::remove_file(file(target))).map(drop)?)
}

fn accepted(target: &InstallTarget) -> Result<String> {
    Ok(fs::read_text(&file(target))?.unwrap_or_default())
}

/// The caller has shown them to the person.
pub fn accept(project: &Project, commands: &[ConfiguredCommand]) -> Result<()> {
    let target = InstallTarget::of(project);
    let old = accepted(&target)?;
    let hashes = commands.iter().map(|it| hash::sha256(&it.command));
    let new: String = old.lines().map(String::from).chain(hashes).unique().map(|line| line + "\n").collect();
    if new == old && file(&target).exists() { Ok(()) } else { fs::write_atomic(&file(&target), new) }
}

/// The commands that came through git and were never shown. The person's own edits are accepted on the way.
pub fn pending(project: &Project, config: &Config) -> Result<Vec<ConfiguredCommand>> {
    let target = InstallTarget::of(project);
    let (accepted, mut unknown) = (accepted(&target)?, commands(config));
    unknown.retain(|it| !accepted.contains(&hash::sha256(&it.command)));
    let is_old_install = predates_trust(&target)?;
    if unknown.is_empty() && !is_old_install {
        return Ok(unknown);
    }
    let committed = if is_old_install { Some(HashSet::new()) } else { committed(project)? };
    let came_through_git = |it: &ConfiguredCommand| committed.as_ref().is_none_or(|known| known.contains(&it.command));
    let (pending, own): (Vec<_>, Vec<_>) = unknown.into_iter().partition(came_through_git);
    // A sandbox may keep git's folder read-only, and then this is worked out again the next time.
    let _ = accept(project, &own);
    Ok(pending)
}

/// The commands that any branch has or had, since a merge or a checkout of one file brings them with no commit.
///
/// `None` if git has put a config here that cannot be read, such as a link or one with a typo, and so may hold any.
fn committed(project: &Project) -> Result<Option<HashSet<String>>> {
    let git = |args: &[&str]| Git::at(&project.installed_root).args(args);
    let commands_in = |version: &str| -> Result<Option<Option<Vec<ConfiguredCommand>>>> {
        let Some(text) = git(&["cat-file", "blob", version]).answer()? else { return Ok(None) };
        Ok(Some(Config::parse(&fs::decode(text.as_bytes()), Path::new(CONFIG)).ok().as_ref().map(commands)))
    };
    let (staged, at_head) = (commands_in(&format!(":./{CONFIG}"))?, commands_in(&format!("HEAD:./{CONFIG}"))?);
    let is_linked = [DIR, CONFIG].into_iter().filter(|path| project.installed_root.join(path).is_symlink());
    let tracked_links = is_linked.map(|path| git(&["ls-files", "--", path]).bytes()).collect::<Result<Vec<_>>>()?;
    if matches!(staged, Some(None)) || matches!(at_head, Some(None)) || !tracked_links.concat().is_empty() {
        return Ok(None);
    }
    // Searching the whole history takes time, so for a config that git does not track only the tips are read.
    let depth = if staged.is_some() || at_head.is_some() { &["--", CONFIG][..] } else { &["--no-walk"] };
    let tips = ["--exclude=refs/stash", "--all", "--ignore-missing", "MERGE_HEAD", "FETCH_HEAD", "ORIG_HEAD"];
    let commits = git(&["rev-list"]).args(tips).args(depth).text()?;
    let versions: String = commits.lines().map(|commit| format!("{commit}:./{CONFIG}\n")).collect();
    let ids = git(&["cat-file", "--batch-check=%(objectname)"]).input(versions).text()?;
    // These files stay from a merge or a pick until it is committed, and the index then holds what it has brought.
    let is_merged = ["SQUASH_MSG", "MERGE_MSG"].iter().any(|file| project.checkout.git_dir.join(file).exists());
    let mut found: Vec<_> = staged.flatten().filter(|_| is_merged).unwrap_or_default();
    for id in ids.lines().filter(|line| !line.ends_with(" missing")).unique() {
        found.extend(commands_in(id)?.flatten().unwrap_or_default());
    }
    Ok(Some(found.into_iter().map(|it| it.command).collect()))
}

/// Fails if there are `pending` commands.
pub fn require(pending: &[ConfiguredCommand]) -> Result<()> {
    if pending.is_empty() {
        return Ok(());
    }
    let message = format!(
        "the config has commands that came through git, and that the person has not seen:\n{}",
        listed(pending)
    );
    Err(Problem::new(message).hint("the person reads and accepts them with `gatewalk trust`, in a terminal").into())
}
