//! Deciding what to ship. It reads the repository, the remote and the forge, and changes none of them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gatewalk_forge::Repository;
use gatewalk_forge::tracker::Tracker;
use gatewalk_jvm::build::Layout;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::git::Git;
use gatewalk_sys::project::Project;
use gatewalk_sys::text;
use itertools::Itertools;

use super::base::Base;
use super::batches::{self, Batch, ids};
use super::commit;
use super::finished::{FinishedWork, TaskDiff};
use super::remote::{self, Heads, Remote};
use super::report::{Branch, BranchCheck, BranchState, ShipReport, Unshipped};
use super::shipments::{Shipment, ShipmentSearch};
use super::template::ShipTemplates;
use crate::checks::modules;
use crate::config::Config;
use crate::rules::source::without_credentials;
use crate::tickets;
use crate::work::trees::Trees;
use crate::work::worktree::WorktreeState;

/// Stands for the key of a ticket that is yet to be made.
const NEW_TICKET: &str = "TICKET";

/// How far a branch is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PublishLevel {
    Branch,
    Push,
    Pull,
}

pub enum Ticket {
    None,
    Given(String),
    New,
}

pub struct Options {
    /// The project's config, with the flags overriding its `[ship]` table.
    pub config: Config,
    pub level: PublishLevel,
    pub ticket: Ticket,
    pub skip: Vec<u32>,
    /// The working tree's state, which has the person's waivers.
    pub worktree: WorktreeState,
    /// A dry run only shows the plan, and so needs no token for the forge.
    pub is_dry: bool,
    pub caller: gatewalk_forge::Caller,
}

/// What is to be done for the branch at the same position in the report.
pub(super) enum BranchAction<'a> {
    Make(Batch<'a>),
    Continue(Shipment, Vec<&'a TaskDiff>),
    Leave,
}

pub struct ShipPlan<'a> {
    pub(super) project: &'a Project,
    pub(super) trees: &'a Trees,
    pub(super) finished: &'a FinishedWork,
    pub(super) options: &'a Options,
    pub(super) base: Base,
    pub(super) templates: ShipTemplates,
    pub(super) local: Heads,
    pub(super) remote: Option<Remote>,
    pub(super) forge: Option<Repository>,
    pub(super) tracker: Option<Tracker>,
    /// What a waiver or a mode has let through, each with the tasks that it concerns.
    pub(super) exceptions: Vec<(Vec<u32>, String)>,
    pub(super) actions: Vec<BranchAction<'a>>,
    /// The branch that pull requests go into.
    pub target: Option<String>,
    pub report: ShipReport,
}

impl<'a> ShipPlan<'a> {
    pub fn new(
        project: &'a Project,
        trees: &'a Trees,
        finished: &'a FinishedWork,
        options: &'a Options,
    ) -> Result<Self> {
        if finished.diffs.is_empty() {
            let message = format!("no task of {} is finished", text::code(&text::one_line(&finished.title)));
            return Err(Problem::new(message).hint("finish one with `gatewalk run`").into());
        }
        if let Some(id) = options.skip.iter().find(|id| finished.diffs.iter().all(|diff| diff.id != **id)) {
            return Err(Problem::usage(format!("--skip names {id}, which is no finished task")).into());
        }
        let (top, ship, base) = (&project.checkout.top, &options.config.ship, Base::at_head(trees)?);
        let report = ShipReport {
            title: finished.title.clone(),
            base: base.commit.clone(),
            ticket: if let Ticket::Given(key) = &options.ticket { Some(key.clone()) } else { None },
            branches: Vec::new(),
            later: Vec::new(),
            refused: Vec::new(),
            unchanged: Vec::new(),
            unfinished: finished.unfinished.clone(),
            warnings: Vec::new(),
            unnamed: Vec::new(),
        };
        let mut plan = Self {
            templates: ShipTemplates::new(ship, &finished.title, !matches!(options.ticket, Ticket::None))?,
            local: remote::heads_below(top, "refs/heads/")?,
            remote: (options.level >= PublishLevel::Push).then(|| Remote::ask(top, &ship.remote)).transpose()?,
            target: ship.base.clone().or(project.checkout.branch()?),
            forge: None,
            tracker: None,
            exceptions: Vec::new(),
            actions: Vec::new(),
            project,
            trees,
            finished,
            options,
            base,
            report,
        };
        plan.connect()?;
        let shipped = plan.add_earlier_branches()?;
        let mut groups = Vec::new();
        for group in plan.groups(&shipped)? {
            let (from, to) = (plan.base.tree.clone(), trees.edit(&plan.base.tree, &group.files)?);
            match plan.objection(&group.diffs, &from, &to)? {
                Some(left) => plan.report.refused.push(left),
                None => groups.push(group),
            }
        }
        plan.fill(batches::pack(groups, ship.batch.get()))?;
        let files = plan.report.branches.iter().flat_map(|branch| &branch.files);
        plan.report.unnamed = files.filter(|file| finished.unnamed.contains(*file)).cloned().collect();
        if !options.is_dry && plan.actions.iter().any(|action| matches!(action, BranchAction::Make(_))) {
            commit::require_identity(top)?;
        }
        Ok(plan)
    }

    /// Connects to the forge and to the tracker now, so that a missing token shows before the checks run.
    fn connect(&mut self) -> Result<()> {
        let Options { config, level, ticket, is_dry, caller, .. } = self.options;
        if let Some(remote) = self.remote.as_ref().filter(|_| *level == PublishLevel::Pull) {
            let hint = "name the branch that pull requests go into with `--base`";
            match &self.target {
                None => return Err(Problem::new("HEAD is on no branch").hint(hint).into()),
                Some(target) if !remote.heads.contains_key(target) => {
                    let message = format!("{} has no branch {}", remote.name, text::code(target));
                    return Err(Problem::new(message).hint(format!("push it, or {hint}")).into());
                }
                Some(_) => {}
            }
            let forge = Repository::of_remote(
                config.ship.repository.as_ref().unwrap_or(&remote.url),
                config.ship.forge,
                *caller,
            )?;
            match forge.require_token() {
                Err(error) if *is_dry => self.report.warnings.push(format!("The forge was not asked: {error:#}")),
                checked => self.forge = checked.map(|()| Some(forge))?,
            }
        }
        if let Ticket::New = ticket {
            let settings =
                config.tracker_of_ship().ok_or_else(|| Problem { exit: Exit::Usage, ..tickets::not_configured() })?;
            self.tracker =
                (!is_dry).then(|| tickets::open(self.project, config, &settings, *caller, |_| {})).transpose()?;
        }
        Ok(())
    }

    /// Adds the branches of earlier calls to the report. Returns, for each task on one, that branch's position there.
    fn add_earlier_branches(&mut self) -> Result<BTreeMap<u32, usize>> {
        let (project, ship) = (self.project, &self.options.config.ship);
        let mut known = remote::heads_below(&project.checkout.top, &format!("refs/remotes/{}/", ship.remote))?;
        if let Some(remote) = &self.remote {
            let pattern = self.templates.branch_pattern()?;
            let is_wanted = |name: &&String| pattern.is_match(name) || Some(*name) == self.target.as_ref();
            remote.fetch(&remote.heads.keys().filter(is_wanted).collect::<Vec<_>>())?;
            known.clone_from(&remote.heads);
            let unpushed = Git::at(&project.checkout.top)
                .args(["rev-list", "--count", "--ignore-missing", "--stdin", &self.base.commit])
                .input(known.values().map(|tip| format!("^{tip}\n")).collect::<String>())
                .text()?;
            if let Ok(count @ 1..) = unpushed.parse() {
                let commits = text::count(count, "commit");
                self.report
                    .warnings
                    .push(format!("Each push takes along {commits} of HEAD that {} lacks.", remote.name));
            }
        }
        let listed = self.remote.as_ref().map(|remote| &remote.heads);
        let (trees, base, local, target) = (self.trees, &self.base, &self.local, self.target.as_ref());
        let search = ShipmentSearch { project, trees, base, local, remote: &known, listed, target };
        let marked: Vec<_> = self.finished.diffs.iter().map(|diff| (diff, diff.mark())).collect();
        let mut earlier: Vec<_> =
            search.find(&self.finished.diffs)?.into_iter().map(|one| (one.carries(&marked), one)).collect();
        earlier.retain(|(diffs, _)| !diffs.is_empty());
        earlier.sort_by_key(|(diffs, _)| diffs[0].id);
        let mut shipped = BTreeMap::new();
        for (diffs, shipment) in earlier {
            shipped.extend(diffs.iter().map(|diff| (diff.id, self.actions.len())));
            if let (Ticket::New, None) = (&self.options.ticket, &self.report.ticket) {
                self.report.ticket.clone_from(&shipment.ticket);
            }
            self.report.branches.push(Branch {
                name: shipment.branch.clone(),
                state: shipment.state,
                commit: Some(shipment.commit.clone()),
                tasks: ids(&diffs),
                files: Vec::from_iter(diffs.iter().flat_map(|diff| diff.files.clone()).collect::<BTreeSet<_>>()),
                checks: Vec::new(),
                pull_request: shipment.pull.clone(),
                error: None,
            });
            let held = self.objection_to_push(&shipment, &diffs)?;
            self.actions.push(if held.is_some() {
                BranchAction::Leave
            } else {
                BranchAction::Continue(shipment, diffs)
            });
            self.report.refused.extend(held);
        }
        Ok(shipped)
    }

    /// A branch that an earlier call made is judged again before it leaves the machine.
    fn objection_to_push(&mut self, shipment: &Shipment, diffs: &[&TaskDiff]) -> Result<Option<Unshipped>> {
        if shipment.state != BranchState::Created || self.options.level < PublishLevel::Push {
            return Ok(None);
        }
        let [from, to] =
            [format!("{}^", shipment.commit), shipment.commit.clone()].map(|it| self.trees.project_tree(&it));
        self.objection(diffs, &from?, &to?)
    }

    /// The groups of tasks that can be shipped now.
    fn groups(&mut self, shipped: &BTreeMap<u32, usize>) -> Result<Vec<Batch<'a>>> {
        let (report, limit, mut groups) = (&mut self.report, self.options.config.ship.batch.get(), Vec::new());
        for group in batches::inseparable(&self.finished.diffs) {
            let (gone, diffs): (Vec<_>, Vec<_>) = group.into_iter().partition(|diff| shipped.contains_key(&diff.id));
            let left = |why: String, fix: String| Unshipped { tasks: ids(&diffs), why, fix };
            let open =
                gone.iter().map(|diff| &report.branches[shipped[&diff.id]]).find(|branch| branch.state.is_open());
            if diffs.is_empty() {
                continue;
            }
            if diffs.iter().any(|diff| self.options.skip.contains(&diff.id)) {
                report.later.push(left("skipped".into(), "leave out --skip".into()));
                continue;
            }
            if let Some(open) = open {
                report.later.push(left(
                    format!("it builds on {}", open.name),
                    "merge that branch and pull, then ship again".into(),
                ));
                continue;
            }
            let files = match self.base.apply(self.trees, &diffs)? {
                Ok(files) => files,
                Err(clash) => {
                    report.refused.push(left(clash.why, clash.fix.into()));
                    continue;
                }
            };
            match files.keys().next() {
                None => report.unchanged.extend(ids(&diffs)),
                Some(_) if files.len() > limit => {
                    let whole = if diffs.len() == 1 {
                        "a task is never split"
                    } else {
                        "they share files or wait for each other"
                    };
                    let why = format!("{} files are more than the {limit} of a batch, and {whole}", files.len());
                    report.refused.push(left(why, format!("pass `--batch {}`", files.len())));
                }
                Some(first) => groups.push(Batch { module: self.base.module(first).into(), diffs, files }),
            }
        }
        Ok(groups)
    }

    /// Plans a branch for each batch in turn, until `max_branches` are open. The other batches are left for later.
    fn fill(&mut self, batches: Vec<Batch<'a>>) -> Result<()> {
        let ticket = self.report.ticket.clone().unwrap_or(NEW_TICKET.into());
        let names: Vec<_> = batches.iter().map(|batch| self.templates.branch(batch, &ticket)).collect();
        if BTreeSet::from_iter(&names).len() < names.len() {
            let message = format!("the template does not give each of {} branches a name of its own", names.len());
            return Err(Problem::usage(message).hint("put {n} or {id} into it").into());
        }
        let limit = self.options.config.ship.max_branches.get();
        let mut open = self.report.branches.iter().filter(|branch| branch.state.is_open()).count();
        let module_checks = modules::templates(self.project, &self.options.config, self.finished.is_campaign);
        let (layout, mut later) = (Layout::of(self.project)?, Vec::new());
        for (batch, name) in batches.into_iter().zip(names) {
            if open >= limit {
                later.push(batch);
                continue;
            }
            if !commit::is_branch_name(&self.project.checkout.top, &name)? {
                return Err(Problem::usage(format!("{} is no branch name", text::code(&name)))
                    .hint("fix the template")
                    .into());
            }
            let tasks = ids(&batch.diffs);
            if let Some(why) = self.obstacle(&name) {
                let fix = "choose other names with `--branch`, or leave it out with `--skip`".into();
                self.report.refused.push(Unshipped { tasks, why, fix });
                continue;
            }
            let files = batch.files.keys().cloned().collect();
            let mut branch = Branch {
                name,
                state: BranchState::Planned,
                commit: None,
                tasks,
                files,
                checks: Vec::new(),
                pull_request: None,
                error: None,
            };
            if self.was_closed(&mut branch)? {
                self.report.branches.push(branch);
                self.actions.push(BranchAction::Leave);
                continue;
            }
            let modules = modules::commands(self.project, &module_checks, &layout, &branch.files)?;
            let own =
                modules.into_iter().map(|(_, command)| command).chain(self.options.config.verify.commands.clone());
            let checks = batch.diffs.iter().flat_map(|diff| diff.verify.clone()).chain(own).unique().collect_vec();
            branch.checks = checks.into_iter().map(|command| BranchCheck { command, result: None }).collect();
            self.report.branches.push(branch);
            self.actions.push(BranchAction::Make(batch));
            open += 1;
        }
        let fix =
            format!("ship again once a branch is merged and pulled, or pass `--max-branches {}`", open + later.len());
        let why = format!("{} more, past the limit of {limit} at a time", branches(later.len()));
        let mut tasks: Vec<_> = later.iter().flat_map(|batch| ids(&batch.diffs)).collect();
        tasks.sort_unstable();
        self.report.later.extend((!tasks.is_empty()).then_some(Unshipped { tasks, why, fix }));
        Ok(())
    }

    /// Why no new branch can have this name.
    pub(super) fn obstacle(&self, name: &str) -> Option<String> {
        let is_below = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
        let remote = self.remote.iter().map(|remote| (&remote.heads, remote.name.as_str()));
        [(&self.local, "this repository")].into_iter().chain(remote).find_map(|(heads, place)| {
            if heads.contains_key(name) {
                return Some(format!("{place} has a branch {name} with other content"));
            }
            let other = heads.keys().find(|other| is_below(other, name) || is_below(name, other))?;
            Some(format!("{place} has a branch {other}, beside which git can have no {name}"))
        })
    }

    /// Whether the forge has a pull request from this branch, which exists nowhere; if so, marks the branch as closed.
    /// A fresh clone has no other way to know.
    pub(super) fn was_closed(&self, branch: &mut Branch) -> Result<bool> {
        let Some(pull) = self.forge.as_ref().map(|forge| forge.find_pull(&branch.name)).transpose()?.flatten() else {
            return Ok(false);
        };
        (branch.state, branch.pull_request) = (BranchState::Closed, Some(pull));
        Ok(true)
    }

    /// The remote's name and address, if branches go there.
    pub fn destination(&self) -> Option<String> {
        self.remote.as_ref().map(|remote| format!("{} ({})", remote.name, without_credentials(&remote.url)))
    }

    /// Whether there is anything for the person to agree to.
    pub fn acts(&self) -> bool {
        self.report.branches.iter().any(|branch| match branch.state {
            BranchState::Planned => true,
            BranchState::Created => self.options.level >= PublishLevel::Push,
            BranchState::Pushed => self.options.level == PublishLevel::Pull && branch.pull_request.is_none(),
            _ => false,
        })
    }
}

fn branches(count: usize) -> String {
    format!("{count} branch{}", if count == 1 { "" } else { "es" })
}
