//! What a project wants on disk, given its config, its lock and the person's choices.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::git::Git;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{CONFIG, DIR, RULES, SAVED, STATE};
use gatewalk_sys::{fs, hash};
use itertools::Itertools;

use super::config_file::{Settings, TEMPLATE};
use super::formatters::MARKER;
use super::plan::{InstallPlan, is_unedited, saved_copy};
use super::record::{self, Choices, Record, Seen};
use super::step::{self, Step, landing};
use super::target::InstallTarget;
use super::wanted::{IfEdited, Owned, Wanted};
use super::{detect, formatters, machine, rendering, takeover};
use crate::config::Config;
use crate::hosts::Host;
use crate::hosts::files::{DOCS_SERVER, Wiring};
use crate::rules;
use crate::rules::LOCK;
use crate::skills::added::{self, Lock, Pinned};
use crate::skills::{File, Sources};

pub const OVERLAYS: &str = ".gatewalk/overlays";

/// What the person asks for now. The default keeps the config and the earlier choices.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub settings: Settings,
    pub allow: Option<bool>,
    pub take_over: Option<bool>,
    pub docs_mcp: Option<bool>,
    pub mcp: Option<bool>,
    pub may_change_tracked: bool,
    /// A pack to pin in place of the lock's.
    pub pack: Option<rules::Resolved>,
}

pub struct Planned {
    pub plan: InstallPlan,
    pub summary: InstallSummary,
    pub has_lost_record: bool,
    /// Why skills are missing from it.
    pub left_out: Vec<Fault>,
}

/// What a project is once its plan has been applied.
#[derive(Clone, Debug)]
pub struct InstallSummary {
    pub config: Config,
    pub hosts: Vec<Host>,
    pub choices: Choices,
    /// The rules pack, in one line.
    pub rules: String,
    /// The names of the installed skills.
    pub skills: Vec<String>,
}

pub fn hosts_of(config: &Config) -> Vec<Host> {
    let named = if config.hosts.is_empty() { &Host::DEFAULT[..] } else { &config.hosts };
    Host::ALL.into_iter().filter(|host| named.contains(host)).collect()
}

pub fn plan(target: &InstallTarget, home: &Home, request: &Request) -> Result<Planned> {
    let (root, store) = (target.root(), target.store());
    let stored = record::read(&store.file)?;
    let record = store.parse(stored.as_deref())?;
    let (mut earlier, recovering) = (choices(target, &record), target.is_missing_from(&record)?);
    if recovering && Host::ALL.iter().any(|host| host.has_allow_list(&target.places)) {
        earlier.allow = Some(true);
    }
    let mut choices = Choices {
        allow: request.allow.or(earlier.allow),
        docs_mcp: request.docs_mcp.unwrap_or(earlier.docs_mcp),
        mcp: request.mcp.unwrap_or(earlier.mcp),
        take_over: request.take_over.or(earlier.take_over),
        ..earlier
    };
    let (config, config_text, config_step) = config(root, &request.settings, &mut choices)?;
    let hosts = hosts_of(&config);
    let earlier_lock = choices.last_seen.as_ref().map(|seen| seen.lock.as_str());
    let pack = request.pack.clone().map_or_else(|| rules::resolve(home, root, config.platform, earlier_lock), Ok)?;

    let skills_lock = skills_lock(root, &choices)?;
    let lock = Lock::parse(skills_lock.as_deref(), &root.join(added::LOCK))?;
    let pinned = Pinned::new(home, root, &pack.files, lock)?;
    let sources = Sources { pack: &pack.files, pinned: &pinned, project_overlays: &root.join(OVERLAYS) };
    let last = choices.last_seen.as_ref().and_then(|seen| seen.skills.as_ref());
    let rendered = rendering::files(root, (&config, &config_text), &hosts, &sources, last)?;
    let restored = skills_lock.clone().filter(|_| !root.join(added::LOCK).exists());
    choices.last_seen =
        Some(Seen { config: config_text, lock: pack.lock.clone(), skills: rendered.record, skills_lock });
    let in_place = rendered.files.iter().filter(|_| rendered.are_in_place).map(|file| file.path.clone()).collect();
    let mut files: Vec<_> = rendered.files.into_iter().map(editable).collect();
    let skill_name = |file: &Owned| {
        let below = hosts.iter().find_map(|host| file.path.strip_prefix(host.skills_dir()))?;
        below.split('/').next().map(String::from)
    };
    let skills = files.iter().filter_map(skill_name).collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    let copy = |(path, bytes)| Owned::new(format!("{RULES}/{path}"), bytes, IfEdited::SetAside);
    files.extend(pack.files.into_iter().map(copy));

    let (key, known) = (|path: &str| store.key(&root.join(path)), record.installs.get(&store.key(root)));
    let has_marker = |folder: &str| known.is_some_and(|it| it.files.contains_key(&key(&format!("{folder}/{MARKER}"))));
    // An earlier release left no marker, so there the record's list of folders has to do.
    let is_ours = |folder: &str| {
        !root.join(folder).exists() || has_marker(folder) || (!has_marker(DIR) && record.folders.contains(&key(folder)))
    };
    let hooks = hosts.iter().filter_map(|host| fs::relative(root, &host.hooks_file(&target.places))).collect_vec();
    let paths = files.iter().map(|file| &file.path).chain(&hooks).map(String::as_str);
    files.extend(formatters::opt_outs(root, paths, is_ours));

    let common = CommonFiles { home, hosts: &hosts, shared: config.shared, files };
    let mut wanted = Vec::new();
    for worktree in target.in_linked_worktrees() {
        // A worktree with a config of its own follows that one, once it has its files.
        if !worktree.has_config() || !worktree.root().join(RULES).is_dir() {
            let theirs = Choices { tracked: self::choices(&worktree, &record).tracked, ..choices.clone().inherited() };
            wanted.push(common.clone().at(&worktree, theirs, request.may_change_tracked)?);
        }
    }
    let mut own = Wanted { in_place, ..common.at(target, choices.clone(), request.may_change_tracked)? };
    let strays = strays(target, &record, &own)?;
    own.steps.extend(strays);
    if let Some(text) = restored {
        own.steps.extend(Step::to(landing(&root.join(added::LOCK))?, Some(text.into()))?);
    }
    // The config comes last: it is what makes the folder a project.
    own.steps.extend(Step::to(landing(&root.join(LOCK))?, Some(pack.lock.into()))?.into_iter().chain(config_step));

    wanted.insert(0, own);
    wanted.iter_mut().for_each(|wanted| wanted.recovering = recovering);
    wanted.extend(vanished(target, &record));
    let plan = InstallPlan::from_record(&store, stored, record, &wanted)?;
    Ok(Planned {
        plan,
        summary: InstallSummary { config, hosts, choices, rules: pack.summary, skills },
        has_lost_record: recovering,
        left_out: rendered.left_out,
    })
}

/// The choices made for this folder, or else for the main checkout's.
pub fn choices(target: &InstallTarget, record: &Record) -> Choices {
    let of = |root: &Path| record.installs.get(&target.store().key(root)).map(|install| install.choices.clone());
    let inherited = || of(&target.places.main_root).map(Choices::inherited);
    of(target.root()).or_else(inherited).unwrap_or_default()
}

/// The installs whose folder is gone, such as those of removed worktrees.
pub fn vanished(target: &InstallTarget, record: &Record) -> Vec<Wanted> {
    let roots = record.installs.keys().map(|key| target.store().path(key));
    roots.filter(|root| !root.exists()).map(|root| Wanted { root, ..Wanted::default() }).collect()
}

fn editable(file: File) -> Owned {
    Owned { path: file.path, bytes: file.bytes, if_edited: IfEdited::Keep, is_executable: file.is_executable }
}

/// A lock that is gone by itself means that the last skill was removed. One that went with the config comes back with it.
fn skills_lock(root: &Path, choices: &Choices) -> Result<Option<String>> {
    let earlier = || choices.last_seen.as_ref().filter(|_| !root.join(CONFIG).exists())?.skills_lock.clone();
    Ok(fs::read_text(&root.join(added::LOCK))?.or_else(earlier))
}

fn config(root: &Path, asked: &Settings, choices: &mut Choices) -> Result<(Config, String, Option<Step>)> {
    let path = landing(&root.join(CONFIG))?;
    let before = record::read(&path)?;
    let (text, settings) = match (&before, &choices.last_seen) {
        (Some(bytes), _) => (String::from_utf8(bytes.clone()).unwrap_or_else(|_| fs::decode(bytes)), asked.clone()),
        (None, Some(seen)) => (seen.config.clone(), asked.clone()),
        (None, None) => (TEMPLATE.into(), propose(root, asked)),
    };
    let parse = |text: &str| Config::parse(&fs::decode(text.as_bytes()), &path);
    let edited = settings.write_into(&text, &parse(&text)?)?;
    let config = parse(&edited)?;
    if before.is_some() && edited == text {
        return Ok((config, text, None));
    }
    let is_restored = before.is_none() && choices.last_seen.is_some();
    if is_restored && config.shared {
        refuse_if_committed(root, &path)?;
    }
    if before.is_none() && !is_restored || choices.config == Some(hash::short(&text)) {
        choices.config = Some(hash::short(&edited));
    }
    Ok((config, edited.clone(), Some(Step { path, before, after: Some(edited.into()) })))
}

/// An untracked copy of a committed config would stop git from switching to a branch that has it.
fn refuse_if_committed(root: &Path, config: &Path) -> Result<()> {
    let commit = Git::at(root).args(["rev-list", "-1", "--all", "--", CONFIG]).answer()?;
    if commit.is_none_or(|commit| commit.is_empty()) {
        return Ok(());
    }
    let problem = Problem::new(format!("{}: the team's committed config is not in this checkout", config.display()));
    let fix = "restore it with git, or merge a branch that has it; to start afresh, run `gatewalk uninstall` first";
    Err(problem.hint(fix).into())
}

/// `asked`, with what it leaves open filled in from the machine and the build files.
pub fn propose(root: &Path, asked: &Settings) -> Settings {
    Settings {
        platform: asked.platform.or_else(|| takeover::platform(root)).or_else(|| Some(detect::platform(root))),
        hosts: asked.hosts.clone().or_else(|| Some(detect::hosts())),
        verify: asked.verify.clone().or_else(|| Some(detect::checks(root))),
        shared: asked.shared,
    }
}

/// The copy of the pack must be the pack and no more, so whatever the person added or left edited moves aside.
fn strays(target: &InstallTarget, record: &Record, wanted: &Wanted) -> Result<Vec<Step>> {
    let (root, store) = (target.root(), target.store());
    let known: std::collections::BTreeSet<_> = wanted.files.iter().map(|file| root.join(&file.path)).collect();
    let owned = record.installs.get(&store.key(root)).map(|install| &install.files);
    let mut steps = Vec::new();
    for path in step::files_below(&root.join(RULES)).into_iter().filter(|path| path.is_file() && !known.contains(path))
    {
        let name = fs::relative(root, &path).unwrap_or_default();
        let Some(bytes) = record::read(&path)?.filter(|_| !name[1..].contains("/.")) else { continue };
        let hashes = owned.and_then(|files| files.get(&store.key(&path)));
        if !hashes.is_some_and(|hashes| is_unedited(&path, &bytes, hashes)) {
            steps.extend([saved_copy(root, &name, &bytes)?, Step { path, before: Some(bytes), after: None }]);
        }
    }
    Ok(steps)
}

/// What the main checkout and each worktree get alike.
#[derive(Clone)]
pub struct CommonFiles<'a> {
    pub home: &'a Home,
    pub hosts: &'a [Host],
    pub shared: bool,
    pub files: Vec<Owned>,
}

impl CommonFiles<'_> {
    pub fn at(self, target: &InstallTarget, choices: Choices, may_change_tracked: bool) -> Result<Wanted> {
        let binary = self.home.binary();
        let wiring = Wiring {
            places: &target.places,
            binary: machine::as_text(&binary)?,
            path_script: &machine::path_script(self.home),
            allow: choices.allow == Some(true),
            server: choices.docs_mcp.then_some(&DOCS_SERVER),
            serves_mcp: choices.mcp,
            replaces: (choices.take_over == Some(true)).then_some(takeover::TOOL),
        };
        let (mut files, mut settings) = (Vec::new(), Vec::new());
        for host in self.hosts {
            files.extend(host.own_files(&wiring).into_iter().map(editable));
            settings.extend(host.settings(&wiring)?);
        }
        files.extend(self.files);
        let hidden = if self.shared { vec![RULES, STATE, SAVED] } else { vec![DIR] };
        let git = Some(target.in_git(hidden, may_change_tracked));
        Ok(Wanted { root: target.root().into(), installed: true, choices, files, settings, git, ..Wanted::default() })
    }
}
