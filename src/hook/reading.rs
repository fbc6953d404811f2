//! Noting what an agent has opened, for the `examples`, `api` and `screen` gates and for `stats`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use gatewalk_shell::Effect;
use gatewalk_sys::fs;
use gatewalk_sys::project::{DIR, Project, RULES};
use serde::Deserialize;

use super::{Actor, call};
use crate::gates::api;
use crate::gates::examples::COMPOSE;
use crate::hosts::Host;
use crate::hosts::skills::SKILL_FILE;
use crate::rules::Pack;
use crate::skills::check::is_name;
use crate::work::brief;
use crate::work::summary::Summary;
use crate::work::worktree::WorktreeEvent;

/// One answer of a docs server counts for at most this many pages.
const MAX_PAGES: usize = 30;

/// What `rules show --json` prints.
#[derive(Deserialize)]
struct RulesShown {
    examples: Vec<ShownExample>,
}

#[derive(Deserialize)]
struct ShownExample {
    path: String,
}

pub fn whole(actor: &Actor, path: &Path, project: impl Fn() -> Option<Project>) -> Result<()> {
    count(skill_at(&path.to_string_lossy()), project)?;
    file(actor, path)
}

/// The name of the project's skill whose main file `path` names.
fn skill_at(path: &str) -> Option<&str> {
    let (folder, name) = path.strip_suffix(SKILL_FILE)?.strip_suffix('/')?.rsplit_once('/')?;
    let is_installed = Host::ALL.iter().any(|host| folder.ends_with(host.skills_dir().trim_end_matches('/')));
    (is_installed && is_name(name)).then_some(name)
}

fn count<'a>(skills: impl IntoIterator<Item = &'a str>, project: impl Fn() -> Option<Project>) -> Result<()> {
    let used: Vec<_> = skills.into_iter().map(|skill| WorktreeEvent::UsedSkill { skill: skill.into() }).collect();
    (!used.is_empty()).then(project).flatten().map_or(Ok(()), |project| Summary::note(&project, used))
}

/// `path` was shown in full: an example, a brief that holds some, a skill or a screenshot.
fn file(actor: &Actor, path: &Path) -> Result<()> {
    if path.ends_with(Path::new(COMPOSE).join("SKILL.md")) {
        return saw_compose(actor, Project::around(path));
    }
    let Some(project) = path.iter().any(|part| part == DIR).then(|| Project::around(path)).flatten() else {
        return Ok(());
    };
    let name = project.relative(&fs::resolve(path)).unwrap_or_default();
    match name.strip_prefix(RULES) {
        Some(example) => saw(actor, &project, &[example.trim_start_matches('/')]),
        None if name.ends_with("-brief.md") => text(actor, &project, &fs::read_text(path)?.unwrap_or_default()),
        None if name.ends_with(".png") => Summary::note(&project, [WorktreeEvent::Viewed { image: name }]),
        None => Ok(()),
    }
}

pub fn skill(actor: &Actor, name: &str, project: impl Fn() -> Option<Project>) -> Result<()> {
    let name = name.trim().trim_start_matches('/');
    // A plugin puts its own name before those of its skills.
    count(name.split(':').all(is_name).then_some(name), &project)?;
    saw_compose(actor, name.ends_with(COMPOSE).then(project).flatten())
}

fn saw_compose(actor: &Actor, project: Option<Project>) -> Result<()> {
    let Some(project) = project else { return Ok(()) };
    Summary::note(&project, [WorktreeEvent::Saw { reader: actor.reader().into(), layers: vec![COMPOSE.into()] }])
}

pub fn pages(addresses: &str, project: impl Fn() -> Option<Project>) -> Result<()> {
    let pages: Vec<_> = api::addresses(addresses).take(MAX_PAGES).map(api::page_key).collect();
    let Some(project) = (!pages.is_empty()).then(project).flatten() else { return Ok(()) };
    Summary::note(&project, [WorktreeEvent::Fetched { pages }])
}

pub fn shell(
    actor: &Actor,
    cwd: &Path,
    command: &str,
    output: &str,
    project: impl Fn() -> Option<Project>,
) -> Result<()> {
    let may_matter = ["gatewalk", "SKILL.md", "://"].iter().any(|word| command.contains(word));
    if !may_matter && !cwd.iter().any(|part| part == DIR) {
        return Ok(());
    }
    // Codex has no tool for skills: its models read the file, with any program and often in parts.
    let words = command.split(|c: char| c.is_whitespace() || "'\";|&<>()".contains(c));
    count(words.filter_map(skill_at).collect::<BTreeSet<_>>(), &project)?;
    for effect in call::effects(command, cwd) {
        match effect {
            // A model that prints a picture's bytes has not seen the picture.
            Effect::Show(path) if path.extension().is_none_or(|extension| extension != "png") => file(actor, &path)?,
            Effect::Fetch(address) => pages(&address, &project)?,
            Effect::Gatewalk(_) => project().map_or(Ok(()), |project| text(actor, &project, output))?,
            _ => {}
        }
    }
    Ok(())
}

/// `shown` reached the reader, and may hold examples: a brief does, and so does the answer of `rules show`.
pub fn text(actor: &Actor, project: &Project, shown: &str) -> Result<()> {
    match serde_json::from_str(shown) {
        Ok(RulesShown { examples }) => saw(actor, project, &examples.iter().map(|it| &*it.path).collect::<Vec<_>>()),
        Err(_) => saw(actor, project, &brief::examples_in(shown)),
    }
}

/// `examples` are paths from the pack's root.
fn saw(actor: &Actor, project: &Project, examples: &[&str]) -> Result<()> {
    if examples.is_empty() {
        return Ok(());
    }
    let pack = Pack::open(&project.path(RULES))?;
    let all = pack.layers().iter().flat_map(|layer| &layer.examples);
    let seen: Vec<_> = all.filter(|example| examples.contains(&example.as_str())).cloned().collect();
    Summary::note(
        project,
        (!seen.is_empty()).then(|| WorktreeEvent::Saw { reader: actor.reader().into(), layers: seen }),
    )
}
