//! `rules use`, `rules update` and `rules diff`: moving the pin, or showing what that would do.

use std::path::Path;

use anyhow::{Context, Result};
use gatewalk_sys::error::Exit;
use gatewalk_sys::project::Project;
use serde::Serialize;
use serde_json::json;

use super::{Cx, Owner, count, render_skills};
use crate::cli::install::Report;
use crate::config::Config;
use crate::install::{self, Action, Changes, Step, WriteMode};
use crate::rules;
use crate::rules::{Files, LOCK, Pack, Pin, Resolved};
use crate::skills::added::Fetched;
use crate::skills::added::review::Review;

#[derive(clap::Args)]
pub struct UseArgs {
    /// A git URL, a folder, or `builtin`
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    source: String,
    /// A branch, tag or commit [default: the repository's default branch]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// The pack's folder inside the source
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    #[command(flatten)]
    apply: UpdateArgs,
}

#[derive(clap::Args)]
pub struct UpdateArgs {
    /// Show how the rules would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
pub struct FileChange {
    path: String,
    action: Action,
    pub diff: String,
}

pub fn use_source(cx: &Cx, args: UseArgs) -> Result<Exit> {
    let owner = Owner::of(cx)?;
    let wanted = Pin { reference: args.reference, path: args.path, ..Pin::of(&args.source) };
    let new = owner.resolver().latest(&wanted, &cx.dir)?;
    if let Some(project) = &owner.project {
        Pin::refuse_newer(&project.installed_root)?;
    }
    // This command is the fix for a damaged lock, so it must not need to read one.
    move_pin(cx, &owner, owner.pin().ok(), new, args.apply)
}

pub fn update(cx: &Cx, args: UpdateArgs) -> Result<Exit> {
    let owner = Owner::of(cx)?;
    let (old, resolver) = (owner.pin()?, owner.resolver());
    let new = resolver.latest(&old, resolver.base())?;
    move_pin(cx, &owner, Some(old), new, args)
}

pub fn diff(cx: &Cx) -> Result<Exit> {
    update(cx, UpdateArgs { dry_run: true })
}

fn move_pin(
    cx: &Cx,
    owner: &Owner,
    old: Option<Pin>,
    new: Resolved,
    UpdateArgs { dry_run }: UpdateArgs,
) -> Result<Exit> {
    let pack = new.pack()?;
    if pack.overlays().is_some() || !pack.manifest().skills.is_empty() {
        render_skills(&pack, &new.files)
            .context("the pack's overlays or skills are not valid, so nothing was changed")?;
    }
    let shared = owner.project.as_ref().map(Config::of).transpose()?.is_some_and(|config| config.shared);
    let mut warnings = new.notes;
    if owner.project.is_some() && !rules::suits(&pack, owner.platform) {
        let stack = &pack.manifest().stack;
        warnings.push(format!("the pack is for {stack}, and this project's platform is {}", owner.platform));
    }
    warnings.extend(new.pin.out_of_reach("rules use").filter(|_| shared));
    let before = owner.resolver().in_force(old.as_ref());
    let changes = FileChange::between(&before, &new.files);
    let listed_before = Pack::of_manifest(&before).map(|old| old.manifest().skills.clone()).unwrap_or_default();
    let mut skills = Vec::new();
    for (name, pin) in pack.manifest().skills.iter().filter(|skill| !listed_before.contains(skill)) {
        let skill = Fetched::pinned(&owner.home, Path::new(""), name, pin)?;
        skills.extend(skill.check().0.map(|document| Review::of(&skill, &document)));
    }
    skills.iter().for_each(|review| cx.ui.progress(format_args!("The pack brings the skill {review}")));
    let moved = old.as_ref() != Some(&new.pin);
    match &owner.project {
        _ if dry_run => {}
        Some(project) if moved => {
            let outcome = install::replace_lock(project, &owner.home, LOCK, Some(&new.lock));
            warnings.extend(caveats(project, &outcome.context("the old pack stays in force")?));
        }
        Some(project) => warnings.extend(caveats(project, &install::refresh(project, &owner.home)?)),
        None => rules::set_default_pin(&owner.home, &new.pin)?,
    }
    for warning in &warnings {
        cx.ui.progress(format_args!("warning: {warning}"));
    }

    let (summary, files) = (&new.summary, count(changes.len(), "file"));
    let text = match &owner.project {
        _ if !moved && changes.is_empty() => format!("Up to date: {summary}."),
        _ if dry_run => {
            let diffs: String = changes.iter().map(|file| file.diff.as_str()).collect();
            format!("{diffs}{files} would change with {summary}.")
        }
        Some(_) => {
            let share = if moved && shared { format!("\nCommit {LOCK} to share it.") } else { String::new() };
            format!("This project now uses {summary}; {files} changed.{share}")
        }
        None => format!(
            "New projects on this machine will use {summary}.\nProjects that have Gatewalk already keep their packs."
        ),
    };
    let value = json!({
        "scope": owner.scope(),
        "applied": !dry_run,
        "pack": pack.title(),
        "from": old.map(Pin::shown),
        "to": new.pin,
        "files": changes,
        "skills": skills,
        "warnings": warnings,
    });
    cx.ui.result(&value, text)?;
    Ok(Exit::Done)
}

/// What the installer left alone or moved aside.
fn caveats(project: &Project, outcome: &Changes) -> Vec<String> {
    Report { outcome, mode: WriteMode::Apply, base: &project.installed_root }.notes()
}

impl FileChange {
    pub fn between(old: &Files, new: &Files) -> Vec<Self> {
        let change = |path: &str| {
            let step = Step { path: path.into(), before: old.get(path).cloned(), after: new.get(path).cloned() };
            let is_binary = step.before.iter().chain(&step.after).any(|bytes| bytes.contains(&0));
            let diff = if is_binary { format!("Binary file {path} differs\n") } else { step.diff(path) };
            Self { path: path.into(), action: step.action(), diff }
        };
        rules::changed(old, new).into_iter().map(change).collect()
    }
}
