//! Figures on the use of skills, gates, checks and reviews, from the logs of one working tree.

mod period;

use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_sys::project::{Project, STATE};
use jiff::Timestamp;
pub use period::Period;
use serde::Serialize;
use strum::VariantNames;

use crate::agents::money::Total;
use crate::config::Gate;
use crate::hosts::Host;
use crate::hosts::skills::SKILL_FILE;
use crate::work::change::{Change, ChangeEvent};
use crate::work::check_run::CheckRun;
use crate::work::journal::{self, Entry};
use crate::work::store;
use crate::work::worktree::WorktreeEvent;

/// What `gatewalk stats` reports. The JSON keys are a public contract.
#[derive(Default, Serialize)]
pub struct Stats {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub changes_done: usize,
    /// The skills that were called, the most called first.
    pub skills: Vec<SkillUse>,
    /// The skills that are installed, and were not called in the period.
    pub unused_skills: Vec<String>,
    pub gates: Vec<GateUse>,
    pub tasks: Tasks,
    pub reviews: Reviews,
    pub loop_cost: Total,
}

#[derive(Serialize)]
pub struct SkillUse {
    pub name: String,
    pub calls: usize,
    /// The size of the skill's `SKILL.md`, if that is in the project.
    pub bytes: Option<u64>,
}

#[derive(Serialize)]
pub struct GateUse {
    pub gate: String,
    pub refused: usize,
    pub waived: usize,
}

#[derive(Default, Serialize)]
pub struct Tasks {
    pub done: usize,
    /// How many tasks were done with no red check and no failed attempt.
    pub first_try: usize,
    pub first_try_rate: Option<f64>,
}

/// Figures on the tasks and changes that were reviewed and closed.
#[derive(Default, Serialize)]
pub struct Reviews {
    pub reviewed: usize,
    pub rounds: usize,
    /// How many reviews took each number of rounds.
    pub by_rounds: BTreeMap<usize, usize>,
}

impl Stats {
    pub fn of(project: &Project, period: Period) -> Result<Self> {
        let mut stats = Self { since: period.since, until: period.until, ..Self::default() };
        stats.count_worktree(project, period)?;
        for name in store::change_names(project)? {
            stats.count_change(project, period, Change::named(&name))?;
        }
        let Tasks { done, first_try, .. } = stats.tasks;
        stats.tasks.first_try_rate = (done > 0).then(|| first_try as f64 / done as f64);
        Ok(stats)
    }

    fn count_worktree(&mut self, project: &Project, period: Period) -> Result<()> {
        let sizes = installed_skills(project);
        let mut calls: BTreeMap<String, usize> = sizes.keys().map(|name| (name.clone(), 0)).collect();
        let (mut refused, mut waived) = (BTreeMap::<String, usize>::new(), BTreeMap::<String, usize>::new());
        journal::replay(&project.path(STATE).join(journal::FILE), 0, |Entry { at, event, .. }| match event {
            _ if !period.holds(at) => {}
            WorktreeEvent::UsedSkill { skill } => *calls.entry(skill).or_default() += 1,
            WorktreeEvent::Refused { gate } => *refused.entry(gate.to_string()).or_default() += 1,
            WorktreeEvent::Waived { waiver } => *waived.entry(waiver.gate.to_string()).or_default() += 1,
            _ => {}
        })?;
        self.unused_skills = calls.iter().filter(|(_, calls)| **calls == 0).map(|(name, _)| name.clone()).collect();
        let skill = |(name, calls)| SkillUse { bytes: sizes.get(&name).copied(), name, calls };
        self.skills = calls.into_iter().map(skill).collect();
        self.skills.sort_by_key(|skill| std::cmp::Reverse(skill.calls));
        let count = |counts: &BTreeMap<String, usize>, gate: &str| counts.get(gate).copied().unwrap_or(0);
        let gate =
            |&gate: &&str| GateUse { gate: gate.into(), refused: count(&refused, gate), waived: count(&waived, gate) };
        self.gates = Gate::VARIANTS.iter().map(gate).collect();
        Ok(())
    }

    /// A task counts for the period in which it was closed, with all that led up to that.
    fn count_change(&mut self, project: &Project, period: Period, mut change: Change) -> Result<()> {
        // This holds, for each task and under `None` for the whole change, whether anything failed and how many
        // verdicts came.
        let mut histories = BTreeMap::<Option<u32>, (bool, usize)>::new();
        journal::replay(&project.path(&change.file(journal::FILE)), 0, |entry: Entry<ChangeEvent>| {
            let (failed, rounds) = histories.entry(change.step().map(|step| step.task.id)).or_default();
            match &entry.event {
                ChangeEvent::Checked { runs, .. } => *failed |= !runs.iter().all(CheckRun::is_green),
                ChangeEvent::AttemptFailed { .. } => *failed = true,
                ChangeEvent::Judged { .. } => *rounds += 1,
                _ if !period.holds(entry.at) => {}
                ChangeEvent::Spent { spend } => self.loop_cost.add(&spend.usage),
                ChangeEvent::TaskClosed { .. } => {
                    self.tasks.done += 1;
                    self.tasks.first_try += usize::from(!*failed);
                    self.reviews.add(*rounds);
                }
                ChangeEvent::Finished { .. } => {
                    self.changes_done += 1;
                    self.reviews.add(*rounds);
                }
                _ => {}
            }
            change.apply(entry);
        })
        .map(drop)
    }
}

impl Reviews {
    fn add(&mut self, rounds: usize) {
        if rounds > 0 {
            (self.reviewed, self.rounds) = (self.reviewed + 1, self.rounds + rounds);
            *self.by_rounds.entry(rounds).or_default() += 1;
        }
    }
}

/// The size of each skill in the project, by name, as the first host that has the skill loads it.
fn installed_skills(project: &Project) -> BTreeMap<String, u64> {
    let hosts = Host::ALL.into_iter().rev();
    let folders = hosts.flat_map(|host| std::fs::read_dir(project.path(host.skills_dir()))).flatten().flatten();
    let sized = |folder: std::fs::DirEntry| {
        Some((folder.file_name().into_string().ok()?, folder.path().join(SKILL_FILE).metadata().ok()?.len()))
    };
    folders.filter_map(sized).collect()
}
