//! What `skills list` and `skills check` find.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use serde::Serialize;
use strum::Display;
use walkdir::WalkDir;

use super::added::{Lock, Pinned};
use super::builtin::StartedBy;
use super::check::{Audience, Findings};
use super::layer::{Layer, MANIFEST, Origin, PROJECT_OVERLAYS, is_litter};
use super::set::{Entry, RESERVED_PREFIX, Role, Set};
use super::{Setting, Sources};
use crate::hosts::Host;
use crate::hosts::skills::{Document, SKILL_FILE, STANDARD_HOST};

/// How far below a named folder skills are looked for; a marketplace keeps them five deep.
const MAX_SEARCH_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Skill,
    PersonOnly,
    Agent,
}

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub kind: Kind,
    /// Who defined it, then who changed it.
    pub origins: Vec<String>,
    /// Its line in the list that the model always carries.
    pub always_on_bytes: usize,
    /// Its body, which the model gets on use.
    pub loaded_bytes: usize,
    pub blocks: Vec<String>,
}

pub fn list(setting: &Setting, host: Host) -> Result<Vec<Listed>> {
    let mut listed: Vec<_> = setting.set(host)?.usable()?.entries.values().map(describe).collect();
    listed.sort_by_key(|entry| entry.kind);
    Ok(listed)
}

fn describe(Entry { role, document, origins, body }: &Entry) -> Listed {
    let kind = match role {
        Role::Skill if document.person_only() => Kind::PersonOnly,
        Role::Skill => Kind::Skill,
        Role::Agent(..) => Kind::Agent,
    };
    Listed {
        name: document.name().into(),
        kind,
        origins: origins.iter().map(Origin::to_string).collect(),
        always_on_bytes: always_on_bytes(document),
        loaded_bytes: document.body.len(),
        blocks: body.names().map(String::from).collect(),
    }
}

/// The size of its line in the list that the model always carries.
pub fn always_on_bytes(skill: &Document) -> usize {
    if skill.person_only() { 0 } else { format!("- {}: {}\n", skill.name(), skill.description()).len() }
}

/// The names that a skill of the person's own has taken, each with its folder.
pub fn names_in_use(setting: &Setting, lock: &Lock) -> Result<BTreeMap<String, String>> {
    let (set, mut taken) = (setting.set(setting.host())?, BTreeMap::new());
    for dir in Host::ALL.map(|host| host.skills_dir()) {
        let folders = setting.root.iter().flat_map(|root| root.join(dir).read_dir()).flatten().flatten();
        let names =
            folders.filter(|it| it.path().join(SKILL_FILE).exists()).flat_map(|it| it.file_name().into_string());
        let names = names.filter(|name| !set.entries.contains_key(name) && !lock.skills.contains_key(name));
        taken.extend(names.map(|name| (name.clone(), format!("{dir}{name}"))));
    }
    let own = set.entries.iter().filter(|(_, entry)| entry.origins.first() == Some(&Origin::Project));
    taken.extend(own.map(|(name, _)| (name.clone(), format!("{PROJECT_OVERLAYS}/{name}"))));
    Ok(taken)
}

/// The project's pack and overlays, and every skill in its hosts' folders, Gatewalk's or not.
pub fn check_project(setting: &Setting) -> Result<Findings> {
    let Some(root) = &setting.root else {
        let hint = "name a skill, a folder of skills or overlays, or a pack: `gatewalk skills check DIR`";
        return Err(Problem::usage("Gatewalk is not installed here, so there is nothing to check").hint(hint).into());
    };
    let Set { mut findings, entries, .. } = setting.set(setting.host())?;
    let is_others = |entry: &Entry| matches!(entry.origins.first(), Some(Origin::Listed | Origin::Added));
    for host in Host::ALL {
        let shown = host.skills_dir().trim_end_matches('/');
        let audience = if host == STANDARD_HOST { Audience::AnyHost } else { Audience::OwnHost };
        let audience =
            |name: &str| if entries.get(name).is_some_and(is_others) { Audience::OtherPeoples } else { audience };
        check_skills(&mut findings, &root.join(shown), shown, audience)?;
    }
    Ok(findings)
}

/// A skill, a folder of skills, a folder of overlays, or a pack. Messages call it `shown`.
pub fn check_folder(setting: &Setting, dir: &Path, shown: &str) -> Result<Findings> {
    if !dir.is_dir() {
        let hint = "name a skill's folder, a folder of skills or overlays, or a pack";
        return Err(Problem::new(format!("{shown} is not a folder")).hint(hint).into());
    }
    let (platform, host) = (setting.config.platform, setting.host());
    let names: Vec<_> =
        fs_err::read_dir(dir)?.flatten().map(|entry| entry.file_name().to_string_lossy().to_lowercase()).collect();
    let holds = |file: &str| names.contains(&file.to_lowercase());
    let holds_overlay = names.iter().any(|name| name.starts_with(RESERVED_PREFIX) && name.ends_with(".md"));
    let mut findings = Findings::default();
    if holds(MANIFEST) && !holds(SKILL_FILE) {
        let pack = Layer::read(dir, shown.into())?.files;
        let listed = Pinned::new(&Home::locate()?, dir, &pack, Lock::default())?;
        findings = Set::with_pack(platform, host, &pack, &listed, StartedBy::Host)?.findings;
    } else if (holds_overlay || dir.ends_with("overlays")) && !holds(SKILL_FILE) {
        let sources = Sources { pack: &setting.pack, pinned: &setting.pinned, project_overlays: Path::new("") };
        let mut set = Set { findings, ..Set::assemble(platform, host, &sources, StartedBy::Host)? };
        set.apply(&Layer::read(dir, shown.into())?);
        findings = set.findings;
    } else {
        check_skills(&mut findings, dir, shown, |_| Audience::AnyHost)?;
    }
    if findings.skills + findings.overlays + findings.faults.len() == 0 {
        let hint =
            format!("a skill is a folder with a {SKILL_FILE}; a pack names its folder in the manifest's \"overlays\"");
        return Err(Problem::new(format!("{shown} holds no skill and no overlay")).hint(hint).into());
    }
    Ok(findings)
}

fn check_skills(findings: &mut Findings, dir: &Path, shown: &str, audience: impl Fn(&str) -> Audience) -> Result<()> {
    for folder in skill_folders(dir) {
        let below = fs::relative(dir, &folder).filter(|below| !below.is_empty());
        let shown = below.map_or(shown.into(), |below| format!("{shown}/{below}"));
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        findings.skill(&shown, &name, Layer::read(&folder, shown.clone())?.files, audience(&name));
    }
    Ok(())
}

/// The folders at or below `dir` that hold a `SKILL.md`, leaving out any inside another.
fn skill_folders(dir: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(dir).max_depth(MAX_SEARCH_DEPTH).follow_links(true).into_iter();
    let visible = walk.filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy()));
    let mains = visible.flatten().filter(|entry| entry.file_name().eq_ignore_ascii_case(SKILL_FILE));
    let mut folders: Vec<_> = mains.filter_map(|main| Some(main.path().parent()?.to_owned())).collect();
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}
