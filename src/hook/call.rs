//! A tool call that is about to run. This is the hot path: it starts no process where it can help it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_shell::{self as shell, Effect};
use gatewalk_sys::git::Checkout;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{Project, RULES};
use gatewalk_sys::{fs, hash, ignore};

use super::{Actor, unattended};
use crate::config::{Config, Gate, Mode};
use crate::gates::roles::Role;
use crate::gates::{self, Refusal, examples, git, itself, plan, review, roles, scope, search, spec};
use crate::hosts::commands::{CommandKind, Invocation};
use crate::hosts::event::{Call, Decision};
use crate::rules::Pack;
use crate::work::summary::Summary;
use crate::work::worktree::WorktreeEvent;
use crate::{flow, install};

/// What the gates make of one call.
#[derive(Default)]
pub struct Judgement {
    pub refusal: Option<Refusal>,
    /// The project that counts the refusal, if its state is sound.
    refused_in: Option<Project>,
    pub warnings: Vec<Refusal>,
    /// What to log if the call goes ahead.
    notes: Vec<(Project, WorktreeEvent)>,
}

pub fn effects(command: &str, cwd: &Path) -> Vec<Effect> {
    shell::effects(command, &shell::Place { cwd, home: dirs::home_dir().as_deref() })
}

pub(super) fn decide(actor: &Actor, cwd: &Path, here: Option<Project>, call: &Call) -> Decision {
    let Judgement { refusal, refused_in, warnings, notes } = judge(actor, cwd, here, call);
    if let Some(refusal) = refusal {
        if let Some(project) = refused_in.filter(|_| actor.unattended.is_none()) {
            // The refusal stands whether or not it can be counted.
            let _ = Summary::note(&project, [WorktreeEvent::Refused { gate: refusal.gate }]);
        }
        return Decision::Deny(refusal.to_string());
    }
    for (project, event) in notes {
        let is_write = matches!(event, WorktreeEvent::Wrote { .. });
        if let Some(error) = Summary::note(&project, [event]).err().filter(|_| is_write) {
            return Decision::Deny(unsound(&error).to_string());
        }
    }
    warnings.first().map_or(Decision::Silent, |warning| Decision::tell_model(warning.as_warning()))
}

pub fn judge(actor: &Actor, cwd: &Path, here: Option<Project>, call: &Call) -> Judgement {
    let text = if let Call::Edit { text, .. } | Call::Shell(text) = call { text.as_str() } else { "" };
    let mut judge = Judge { actor, text, here, sites: Vec::new(), judgement: Judgement::default() };
    let session = || actor.session.clone();
    match call {
        Call::Edit { effects, .. } => judge.effects(effects),
        Call::Shell(command) => judge.effects(&effects(command, cwd)),
        Call::OwnTool(tool) => judge.gatewalk(&Invocation::of_tool(tool)),
        Call::Spawn { agent, setting: Some(setting) } => {
            if let Role::Reviewer(tier) = Role::of_agent(agent) {
                judge.here(|site| {
                    let is_weaker = actor.host.is_weaker(setting, actor.host.model(&site.config, tier));
                    is_weaker.then(|| review::weakened(tier, &setting.asked))
                });
            }
        }
        Call::Spawn { .. } => {}
        Call::Schedule(prompt) => judge.note_here(WorktreeEvent::Scheduled { prompt: hash::short(prompt.trim()) }),
        Call::Opaque => judge.note_here(WorktreeEvent::Ran { session: session() }),
        Call::Garbled(why) => {
            judge.here(|_| {
                Some(Refusal::new(Gate::Itself, format!("this call cannot be read: {why}."), "Make the call again."))
            });
        }
    }
    // A refusal ends the judging, so it came from the last project that was looked at.
    let last = judge.sites.pop().filter(|site| site.fault.is_none());
    Judgement { refused_in: last.map(|site| site.project), ..judge.judgement }
}

fn unsound(error: &anyhow::Error) -> Refusal {
    let step = "Ask the person to run `gatewalk doctor`. Reading goes on as usual.";
    Refusal::new(Gate::Itself, format!("nothing is written until this is fixed: {}", super::explain(error)), step)
}

/// One project that the call touches.
struct Site {
    project: Project,
    config: Config,
    state: Summary,
    /// Why the config or the state cannot be read; the defaults then stand in for them.
    fault: Option<anyhow::Error>,
    pack: Option<Pack>,
}

impl Site {
    fn load(project: Project) -> Self {
        let mut fault = None;
        let config = Config::of(&project).map_err(|error| fault = Some(error)).unwrap_or_default();
        let state = flow::current_summary(&project).map_err(|error| fault = Some(error)).unwrap_or_default();
        Self { project, config, state, fault, pack: None }
    }

    fn is_ignored(&self, path: &Path) -> Result<bool> {
        ignore::is_ignored(&self.project.checkout, path, self.state.excludes_file.as_deref())
    }

    fn is_conflicted(&self, path: &str) -> Result<bool> {
        let Some(now) = self.project.conflicts()? else { return Ok(false) };
        let earlier = self.state.worktree.seen.iter().flat_map(|seen| seen.conflicts.iter().flatten());
        Ok(now.iter().chain(earlier).any(|conflicted| conflicted == path))
    }

    /// What the gates have against writing a file of the project, whatever their modes.
    fn objections(
        &mut self,
        actor: &Actor,
        text: &str,
        path: &str,
        file: &Path,
        removal: bool,
    ) -> Result<Vec<Refusal>> {
        let state = &self.state;
        let mut refusals = vec![
            roles::act(&format!("write `{path}`"), actor.role),
            spec::write(path, state, &self.config),
            plan::write(path, state),
            review::blocked(state),
            scope::write(path, removal && file.is_dir(), state),
        ];
        let is_refused = refusals
            .iter()
            .flatten()
            .any(|refusal| gates::mode(refusal.gate, &self.config, &state.worktree) == Mode::Enforce);
        if !removal && !is_refused && self.config.mode(Gate::Examples) != Mode::Off {
            let pack_dir = self.project.path(RULES);
            let pack = match &mut self.pack {
                Some(pack) => pack,
                unread => {
                    unread.insert(install::provision_worktree(&self.project).and_then(|()| Pack::open(&pack_dir))?)
                }
            };
            refusals.push(examples::write(path, actor.reader(), &state.worktree, pack, &pack_dir));
            if path.ends_with(".kt") && text.contains("@Composable") {
                let skill = self.project.path(&format!("{}{}/SKILL.md", actor.host.skills_dir(), examples::COMPOSE));
                refusals
                    .push(examples::compose(path, actor.reader(), &state.worktree, &skill).filter(|_| skill.exists()));
            }
        }
        Ok(refusals.into_iter().flatten().collect())
    }
}

struct Judge<'a> {
    actor: &'a Actor,
    /// The call's input, which holds whatever it writes.
    text: &'a str,
    /// The project that the conversation is in.
    here: Option<Project>,
    sites: Vec<Site>,
    judgement: Judgement,
}

impl Judge<'_> {
    /// The index of the project's site, unless its gates are off.
    fn site(&mut self, project: Project) -> Option<usize> {
        let at = self.sites.iter().position(|site| site.project == project).unwrap_or_else(|| {
            self.sites.push(Site::load(project));
            self.sites.len() - 1
        });
        (!self.sites[at].state.worktree.off).then_some(at)
    }

    fn site_here(&mut self) -> Option<usize> {
        self.site(self.here.clone()?)
    }

    fn weigh(&mut self, at: usize, refusals: impl IntoIterator<Item = Refusal>) {
        for refusal in refusals {
            let site = &self.sites[at];
            match gates::mode(refusal.gate, &site.config, &site.state.worktree) {
                Mode::Enforce => self.refuse(refusal),
                Mode::Warn => self.judgement.warnings.push(refusal),
                Mode::Off => {}
            }
            if self.judgement.refusal.is_some() {
                return;
            }
        }
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.judgement.refusal.get_or_insert(refusal);
    }

    fn here(&mut self, gate: impl FnOnce(&Site) -> Option<Refusal>) {
        if let Some(at) = self.site_here() {
            self.weigh(at, gate(&self.sites[at]));
        }
    }

    /// What only the person may do stays theirs in every mode.
    fn refuse_here(&mut self, refusal: Refusal) {
        if self.site_here().is_some() {
            self.refuse(refusal);
        }
    }

    fn note_here(&mut self, event: WorktreeEvent) {
        if let Some(at) =
            self.site_here().filter(|&at| self.sites[at].fault.is_none() && self.actor.unattended.is_none())
        {
            self.judgement.notes.push((self.sites[at].project.clone(), event));
        }
    }

    fn effects(&mut self, effects: &[Effect]) {
        let mut unjudged = false;
        for effect in effects {
            match effect {
                Effect::Write(path) => self.write(path, false),
                Effect::Remove(path) if path.symlink_metadata().is_ok() => self.write(path, true),
                Effect::Remove(_) | Effect::Show(_) | Effect::Fetch(_) => {}
                Effect::Search(wanted) => {
                    if let Some(command) =
                        self.here.as_ref().and_then(|here| crate::android::search::index_command(here, wanted))
                    {
                        self.here(|_| Some(search::by_text(&command)));
                    }
                }
                Effect::Git { action, dir } => {
                    unjudged = true;
                    self.git(action, dir.as_deref());
                }
                Effect::Gatewalk(arguments) => self.gatewalk(&Invocation::read(arguments)),
                Effect::Unknown { words, input } => {
                    unjudged = true;
                    if let Some(refusal) = itself::nested_host(words, input.as_deref()) {
                        self.refuse_here(refusal);
                    }
                }
            }
            if self.judgement.refusal.is_some() {
                return;
            }
        }
        if unjudged {
            self.note_here(WorktreeEvent::Ran { session: self.actor.session.clone() });
        }
    }

    fn gatewalk(&mut self, invocation: &Invocation) {
        if let Some(refusal) = itself::command(invocation) {
            return self.refuse_here(refusal);
        }
        let Invocation::Command(row) = invocation else { return };
        let role = self.actor.role;
        match row.kind {
            CommandKind::Verifies | CommandKind::Works if self.actor.unattended.is_some() => {
                self.refuse_here(unattended::command(row.command))
            }
            CommandKind::Notes | CommandKind::Works => {
                self.here(|_| roles::act(&format!("run `gatewalk {}`", row.command), role))
            }
            _ => {}
        }
    }

    /// Git in a repository that has nothing to do with a project, such as a scratch clone, is free.
    fn git(&mut self, action: &str, dir: Option<&Path>) {
        let shares_repository = |here: &Project| {
            let is_inside = |dir: &Path| {
                dir.starts_with(&here.checkout.top) && !ignore::is_ignored(&here.checkout, dir, None).unwrap_or(false)
            };
            dir.is_none_or(|dir| {
                Checkout::around(&fs::resolve(dir))
                    .is_some_and(|other| other.common_dir == here.checkout.common_dir || is_inside(&other.top))
            })
        };
        let project = self.here.clone().filter(shares_repository).or_else(|| Project::around(dir?));
        if let Some(at) = project.and_then(|project| self.site(project)) {
            let turn = self.sites[at].state.worktree.turn(&self.actor.session);
            let refusals = [roles::act(&format!("run `{action}`"), self.actor.role), git::run(action, turn)];
            self.weigh(at, refusals.into_iter().flatten());
        }
    }

    fn write(&mut self, named: &Path, removal: bool) {
        // A write goes through a symlink; a removal takes the link itself.
        let link =
            named.parent().zip(named.file_name()).map_or(named.into(), |(folder, name)| fs::resolve(folder).join(name));
        let file = if removal || !link.is_symlink() { link.clone() } else { fs::resolve(&link) };
        let project = Project::around(&file).or_else(|| self.here.clone());
        let Some(at) = project.and_then(|project| self.site(project)) else { return };
        let project = &self.sites[at].project;
        let path = project.relative(&file);
        if is_ours(project, &[named, &link, &file], removal) {
            return self.weigh(
                at,
                [itself::write(path.as_deref().filter(|path| !path.is_empty()).unwrap_or(&named.to_string_lossy()))],
            );
        }
        if let Some(writable) = &self.actor.unattended {
            let inside = self.here.as_ref().filter(|here| *here == project).and(path.as_deref());
            let is_ignored = || self.sites[at].is_ignored(&file).unwrap_or(false);
            return match unattended::write(&file, inside, path.is_some(), writable, is_ignored) {
                Some(refusal) if inside.is_some() => self.weigh(at, [refusal]),
                Some(refusal) => self.refuse(refusal),
                None => {}
            };
        }
        let Some(path) = path.filter(|path| !gatewalk_sys::glob::matches(".git", path)) else { return };
        if itself::is_document(&path) {
            self.weigh(at, roles::act(&format!("write `{path}`"), self.actor.role));
        } else if let Err(error) = self.write_source(at, path, &file, removal) {
            self.refuse(unsound(&error));
        }
    }

    fn write_source(&mut self, at: usize, path: String, file: &Path, removal: bool) -> Result<()> {
        let site = &mut self.sites[at];
        if !self.actor.role.only_reads() && site.is_conflicted(&path)? {
            self.judgement
                .notes
                .push((site.project.clone(), WorktreeEvent::Resolved { session: self.actor.session.clone() }));
            return Ok(());
        }
        let refusals = match &site.fault {
            Some(fault) => vec![unsound(fault)],
            None => site.objections(self.actor, self.text, &path, file, removal)?,
        };
        if !refusals.is_empty() && site.is_ignored(file)? {
            return Ok(());
        }
        let project = site.project.clone();
        match site.fault {
            Some(_) => refusals.into_iter().for_each(|refusal| self.refuse(refusal)),
            None => self.weigh(at, refusals),
        }
        match self.judgement.notes.last_mut() {
            Some((last, WorktreeEvent::Wrote { paths, .. })) if *last == project => paths.push(path),
            _ => self
                .judgement
                .notes
                .push((project, WorktreeEvent::Wrote { session: self.actor.session.clone(), paths: vec![path] })),
        }
        Ok(())
    }
}

/// Whether any name of a file is Gatewalk's own, in the project, the checkout or the person's home.
fn is_ours(project: &Project, names: &[&Path], removal: bool) -> bool {
    let user: Option<PathBuf> = dirs::home_dir().map(|dir| fs::resolve(&dir));
    let roots = [Some(&project.root), Some(&project.installed_root), Some(&project.checkout.top), user.as_ref()];
    let home = Home::locate().ok().map(|home| fs::resolve(home.dir()));
    names.iter().any(|name| {
        home.as_ref().is_some_and(|home| name.starts_with(home))
            || (removal && project.root.starts_with(name))
            || roots
                .iter()
                .flatten()
                .filter_map(|root| fs::relative(root, name))
                .any(|path| itself::is_ours(&path, removal))
    })
}
