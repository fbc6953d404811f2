//! Going through what a call would do, up to the first thing that a gate refuses.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use gatewalk_shell::{BranchWork, Effect, GitKind, Search};
use gatewalk_sys::git::Checkout;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, hash, ignore};
use gatewalk_words::TicketWork;

use super::foresight::{self, Foreseen};
use super::history::Steps;
use super::project::TouchedProject;
use super::{Judgement, effects};
use crate::android;
use crate::config::Gate;
use crate::gates::edit::{Act, FileEdit};
use crate::gates::roles::Role;
use crate::gates::{Refusal, git, itself, review, roles, search, tracker};
use crate::hook::{Actor, unattended};
use crate::hosts::commands::{CommandKind, Invocation, Row, TABLE};
use crate::hosts::event::{Call, Override};
use crate::work::worktree::{Grant, WorktreeEvent};

pub(super) struct Judge<'a> {
    pub(super) actor: &'a Actor,
    /// The project that the conversation is in.
    pub(super) here: Option<Project>,
    pub(super) judgement: Judgement,
    /// What the call has done so far to each project's files, in order.
    pub(super) edits: Vec<(Rc<TouchedProject>, Vec<FileEdit<'a>>)>,
    pub(super) temporary: BTreeSet<&'a Path>,
    git_steps: Steps,
    loaded: Vec<Rc<TouchedProject>>,
}

pub fn judge(actor: &Actor, cwd: &Path, here: Option<Project>, call: &Call) -> Judgement {
    let of_line = if let Call::Shell(command) = call { effects(command, cwd) } else { Vec::new() };
    let judgement =
        Judgement { can_ask: actor.unattended.is_none() && actor.host.has_dialog(), ..Judgement::default() };
    let git_steps = match call {
        Call::Shell(command) if of_line.iter().any(|it| matches!(it, Effect::Git { .. })) => {
            Steps::of_line(command, cwd)
        }
        _ => Steps::default(),
    };
    let mut judge =
        Judge { actor, here, judgement, edits: Vec::new(), temporary: BTreeSet::new(), git_steps, loaded: Vec::new() };
    match call {
        Call::Edit(effects) => judge.effects(effects),
        Call::Shell(_) => judge.effects(&of_line),
        Call::OwnTool(tool) => {
            judge.gatewalk(&Invocation::of_tool(tool));
            judge
                .tracker(TABLE.iter().filter(|row| row.tool == Some(tool)).filter_map(Row::ticket_work).collect(), &[]);
        }
        Call::Spawn { agent, setting: Some(setting) } => judge.spawn(agent, setting),
        Call::Spawn { setting: None, .. } => {}
        Call::SpawnApart(agent) => {
            let is_open = judge.gated_here().is_some_and(|here| here.state.has_open_work());
            judge.weigh_here(roles::apart(agent, is_open))
        }
        Call::Schedule(prompt) => judge.note_here(WorktreeEvent::Scheduled { prompt: hash::short(prompt.trim()) }),
        Call::Opaque => judge.note_here(WorktreeEvent::Ran { session: actor.session.clone() }),
        Call::Garbled(why) => {
            let why = format!("this call cannot be read: {why}.");
            judge.weigh_here(Some(Refusal::new(Gate::Itself, why, "Correct its input, and make the call again.")));
        }
    }
    // A script in the call that the person is asked about must not end what their yes allows.
    judge.judgement.notes.sort_by_key(|(_, event)| matches!(event, WorktreeEvent::Granted { .. }));
    judge.judgement
}

/// The files that a call makes and then moves or removes, as in `sort a > a.new && mv a.new a`.
fn temporary_files(effects: &[Effect]) -> BTreeSet<&Path> {
    let mut gone = BTreeSet::new();
    for effect in effects {
        match effect {
            Effect::Write(path, _) => _ = gone.remove(path.as_path()),
            Effect::Remove(path) if path.symlink_metadata().is_err() => _ = gone.insert(path.as_path()),
            _ => {}
        }
    }
    gone
}

impl<'a> Judge<'a> {
    /// The project with its config and state, unless the person has switched its gates off.
    pub(super) fn gated(&mut self, project: Project) -> Option<Rc<TouchedProject>> {
        let touched = self.loaded.iter().find(|loaded| loaded.project == project).cloned().unwrap_or_else(|| {
            let touched = Rc::new(TouchedProject::load(project));
            self.loaded.push(Rc::clone(&touched));
            touched
        });
        (!touched.state.worktree.off).then_some(touched)
    }

    fn gated_here(&mut self) -> Option<Rc<TouchedProject>> {
        self.gated(self.here.clone()?)
    }

    fn weigh_here(&mut self, refusal: Option<Refusal>) {
        if let Some(here) = self.gated_here() {
            self.judgement.weigh(&here, refusal);
        }
    }

    /// Refuses whatever the gate's mode, because what only the person may do stays theirs.
    fn refuse_here(&mut self, refusal: Refusal) {
        if let Some(here) = self.gated_here() {
            self.judgement.refuse(&here, refusal);
        }
    }

    fn note_here(&mut self, event: WorktreeEvent) {
        if let Some(here) = self.gated_here().filter(|here| here.fault.is_none() && self.actor.unattended.is_none()) {
            self.judgement.notes.push((here.project.clone(), event));
        }
    }

    fn effects(&mut self, effects: &'a [Effect]) {
        let mut written = BTreeSet::new();
        self.temporary = temporary_files(effects);
        for effect in effects {
            match effect {
                Effect::Write(path, draft) => {
                    written.insert(path);
                    self.write(path, Act::Write(draft.as_ref()));
                }
                Effect::Remove(path) if written.contains(path) || path.symlink_metadata().is_ok() => {
                    self.write(path, Act::Remove)
                }
                Effect::Remove(_) | Effect::Show(_) | Effect::Fetch(_) => {}
                Effect::Search(wanted) => self.search(wanted),
                Effect::Git { action, kind, dir, branches } => {
                    self.git(action, *kind, dir.as_deref(), branches.as_ref())
                }
                Effect::Gatewalk(arguments) => {
                    let invocation = Invocation::read(arguments);
                    self.gatewalk(&invocation);
                    if let Invocation::Command(row) = invocation {
                        self.tracker(Vec::from_iter(row.ticket_work()), arguments);
                    }
                    if let (Invocation::Command(row), true) = (invocation, effects.len() > 1) {
                        self.foresee(row.command, arguments);
                    }
                }
                Effect::Unknown { words, input } => {
                    if let Some(refusal) = itself::nested_host(words, input.as_deref()) {
                        self.refuse_here(refusal);
                    }
                }
            }
            if self.judgement.refusal.is_some() {
                return;
            }
        }
        self.whole_edit(effects);
        // These may change files that the hook cannot name, so the log has to show that the agent acted.
        let git_kind = |effect: &Effect| if let Effect::Git { kind, .. } = effect { Some(*kind) } else { None };
        let kinds: Vec<_> = effects.iter().filter_map(git_kind).collect();
        if !kinds.is_empty() {
            let Steps { mut squashed, unstashed, has_stash, .. } = std::mem::take(&mut self.git_steps);
            squashed.extend(unstashed);
            self.note_here(WorktreeEvent::RanGit { session: self.actor.session.clone(), kinds, squashed, has_stash });
        }
        if effects.iter().any(|effect| matches!(effect, Effect::Unknown { .. })) {
            self.note_here(WorktreeEvent::Ran { session: self.actor.session.clone() });
        }
    }

    fn spawn(&mut self, agent: &str, setting: &Override) {
        if let Role::Reviewer(tier) = Role::of_agent(agent)
            && let Some(here) = self.gated_here()
            && self.actor.host.is_weaker(setting, self.actor.host.model(&here.config, tier))
        {
            self.judgement.weigh(&here, [review::weakened(tier, &setting.asked)]);
        }
    }

    fn search(&mut self, wanted: &Search) {
        if let Some(command) = self.here.as_ref().and_then(|here| android::search::index_command(here, wanted)) {
            self.weigh_here(Some(search::by_text(&command)));
        }
    }

    fn gatewalk(&mut self, invocation: &Invocation) {
        if let Some(refusal) = itself::command(invocation) {
            return self.refuse_here(refusal);
        }
        let Invocation::Command(row) = invocation else { return };
        match row.kind {
            CommandKind::Verifies | CommandKind::Works if self.actor.unattended.is_some() => {
                self.refuse_here(unattended::command(row.command))
            }
            CommandKind::Notes | CommandKind::Works => {
                self.weigh_here(roles::act(&format!("run `gatewalk {}`", row.command), self.actor.role))
            }
            _ => {}
        }
    }

    fn tracker(&mut self, works: Vec<TicketWork>, arguments: &[Option<String>]) {
        if works.is_empty() || self.judgement.refusal.is_some() {
            return;
        }
        let Some(here) = self.gated_here() else { return };
        let session = &self.actor.session;
        // Any word may be the key. The command itself knows which, and asks the gate again.
        let numbers = arguments.iter().flatten().filter_map(|word| gatewalk_words::ticket_number(word));
        let tickets: Vec<_> = numbers.filter(|_| !arguments.contains(&None)).collect();
        if let Some(refusal) = tracker::write(&works, &tickets, here.state.worktree.turn(session)) {
            self.judgement.weigh(&here, [refusal]);
            for work in works {
                self.note_here(WorktreeEvent::Granted {
                    session: Some(session.clone()),
                    grant: Grant::TicketInDialog(work),
                });
            }
        }
    }

    /// Has the rest of the line judged by the state that this command will leave.
    fn foresee(&mut self, command: &str, arguments: &[Option<String>]) {
        let Some(here) = self.gated_here().filter(|here| here.fault.is_none()) else { return };
        let foreseen = match command {
            "next" if self.git_steps.follows_next => foresight::after_green_checks(&here, &self.actor.session)
                .inspect(|_| self.git_steps.is_past_the_work = true),
            _ => foresight::after(&here, &self.actor.session, command, arguments),
        };
        match foreseen {
            Some(Foreseen::State(state)) => self.loaded.insert(0, Rc::new(here.with_state(*state))),
            Some(Foreseen::Failure(refusal)) => self.judgement.weigh(&here, [refusal]),
            None => {}
        }
    }

    /// Git in a repository that has nothing to do with a project, such as a scratch clone, is free.
    fn git(&mut self, action: &str, kind: GitKind, dir: Option<&Path>, branches: Option<&BranchWork>) {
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
        if let Some(touched) = project.and_then(|project| self.gated(project)) {
            tracing::debug!(action, ?kind, "asked the git gate");
            let (turn, checkout) = (touched.state.worktree.turn(&self.actor.session), &touched.project.checkout);
            let (written, kind) = (kind, self.git_steps.kind(checkout, turn, kind, branches));
            // The request for a stash covers bringing it back, in whichever turn.
            let has_stash = self.git_steps.has_stash.unwrap_or(touched.state.worktree.has_stash);
            let is_covered = kind == GitKind::Stash && branches == Some(&BranchWork::Unstash) && has_stash;
            self.git_steps.add(checkout, written, branches);
            // Open work has to stay in sight of its checks and its reviewer, stashed or not.
            let is_open = touched.state.has_open_work() && !self.git_steps.is_past_the_work;
            self.git_steps.unstashed.take_if(|_| is_open);
            let unasked = git::run(action, kind, turn).filter(|_| !is_covered);
            let refusals = [roles::act(&format!("run `{action}`"), self.actor.role), unasked];
            self.judgement.weigh(&touched, refusals.into_iter().flatten());
        }
    }
}
