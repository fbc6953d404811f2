//! The finished work of a change, task by task, apart from whatever else has happened in the working tree.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::{glob, hash};
use serde::{Deserialize, Serialize};

use crate::flow::evaluate;
use crate::gates::hygiene;
use crate::plans::spec::Form;
use crate::work::change::{Change, Stage, Step};
use crate::work::report::Report;
use crate::work::share::{Shard, Share};
use crate::work::trees::{Blob, Delta, Trees};

#[derive(Default)]
pub struct FinishedWork {
    pub title: String,
    /// The ticket that the change began with.
    pub ticket: Option<String>,
    /// A digest of the plan's tasks.
    pub plan: String,
    pub is_campaign: bool,
    pub diffs: Vec<TaskDiff>,
    pub unfinished: Vec<u32>,
    /// The evidence that belongs to no task, for each shard.
    pub closing: Vec<String>,
    /// The files that no task has among its `Files`, such as those that a check has formatted.
    pub unnamed: BTreeSet<String>,
    /// Files that the checks read and this checkout may lack, by their paths from the project's root.
    pub data: BTreeMap<String, Vec<u8>>,
}

/// One finished task.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TaskDiff {
    pub id: u32,
    pub title: String,
    /// A hash that identifies the task in any clone, also after its plan was renumbered.
    pub key: String,
    pub is_fix: bool,
    pub after: Vec<u32>,
    pub verify: Vec<String>,
    pub files: BTreeSet<String>,
    /// The task's checks and review, as Markdown bullets.
    pub evidence: String,
    /// What the `hygiene` gate has let through in the task's files, by the keys of its findings.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub accepted: BTreeSet<String>,
    /// Whether the final review of its change asks for changes that nobody has been seen to make.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_rejected: bool,
    /// The task's edits, each with its position in the order of all edits.
    #[serde(skip)]
    pub edits: Vec<(usize, Delta)>,
    /// Files in which someone else's lines cannot be told from the task's.
    #[serde(skip)]
    pub mixed: BTreeSet<String>,
}

impl TaskDiff {
    pub fn add(&mut self, order: usize, delta: Delta) {
        self.files.insert(delta.path.clone());
        self.edits.push((order, delta));
    }

    /// The task's key with a digest of its edits, as a commit's trailer lists it.
    pub fn mark(&self) -> String {
        let sides =
            |delta: &Delta| [&delta.old, &delta.new].map(|side| side.as_ref().map_or("", |blob| &blob.id)).join(" ");
        let edits: String = self.edits.iter().map(|(_, delta)| format!("{}\0{}\0", delta.path, sides(delta))).collect();
        format!("{}/{}", self.key, &hash::short(edits)[..6])
    }
}

impl FinishedWork {
    /// Collects the finished tasks of `change`. `own_checks` are the config's checks, which every branch gets anyway.
    pub fn of(change: &Change, trees: &Trees, own_checks: &[String]) -> Result<Self> {
        if change.has_lost_snapshots {
            let message = format!("the snapshots of {} were lost, so its tasks cannot be told apart", change.name);
            return Err(Problem::new(message).hint("commit the work by hand").into());
        }
        let (evidence, closing) = Report::in_parts(
            change,
            evaluate::stored_gap(change, change.phase(change.approved.as_deref().unwrap_or_default())),
        );
        let is_rejected = evaluate::findings_stand(change);
        let planned = change.steps.iter().filter(|step| step.fix.is_none());
        let known: BTreeSet<_> = planned.flat_map(|step| &step.task.verify).chain(own_checks).collect();
        let (mut steps, mut diffs, mut name_counts) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (step, evidence) in change.steps.iter().zip(evidence) {
            let task = &step.task;
            let mut name = [change.title.as_str(), &task.title, &task.files.join("\0")].join("\n");
            // Two shards may each open a fix of the same name.
            name.extend(change.share.iter().filter(|_| step.fix.is_some()).map(|share| format!("\n{}", share.shard)));
            let nth = *name_counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
            if step.record.span.is_none() {
                continue;
            }
            // A fix repeats the checks of other tasks, which may be on other branches.
            let verify = task.verify.iter().filter(|command| step.fix.is_none() || !known.contains(command));
            steps.push(step);
            diffs.push(TaskDiff {
                id: task.id,
                title: task.title.clone(),
                key: hash::short(format!("{name}\n{nth}"))[..10].into(),
                is_fix: step.fix.is_some(),
                after: task.after.clone(),
                verify: verify.cloned().collect(),
                evidence,
                is_rejected,
                ..TaskDiff::default()
            });
        }
        load_edits(change, trees, &steps, &mut diffs)?;
        let mut meant: BTreeSet<_> =
            change.planned_paths().into_iter().filter(|path| hygiene::stray_kind(path).is_some()).collect();
        meant.extend(change.accepted.iter().cloned());
        for diff in &mut diffs {
            diff.accepted =
                meant.iter().filter(|key| diff.files.iter().any(|file| key.starts_with(file))).cloned().collect();
        }
        let named: Vec<_> =
            change.steps.iter().flat_map(|step| step.task.files.clone()).filter(|it| it != "**").collect();
        let is_named = |path: &&String| glob::covers_any(&named, path);
        let unnamed = diffs.iter().flat_map(|diff| &diff.files).filter(|path| !is_named(path)).cloned().collect();
        let tasks = change.presented.as_ref().map_or(&[][..], |(_, plan)| &plan.tasks);
        Ok(Self {
            title: change.title.clone(),
            ticket: change.origin.ticket.clone(),
            plan: Share::of(Shard::ALL, tasks).plan,
            is_campaign: change.form == Form::Campaign,
            diffs,
            unfinished: change.steps.iter().filter(|step| !step.done).map(|step| step.task.id).collect(),
            closing: vec![closing],
            unnamed,
            data: BTreeMap::new(),
        })
    }
}

fn load_edits(change: &Change, trees: &Trees, steps: &[&Step], diffs: &mut [TaskDiff]) -> Result<()> {
    let owners: BTreeMap<_, _> =
        steps.iter().enumerate().filter_map(|(at, step)| Some((step.record.span?, at))).collect();
    let Some((&last_span, &last_diff)) = owners.last_key_value() else { return Ok(()) };
    // What was edited after the last task has passed no gate until the change is done.
    let settled = if change.stage == Stage::Done { change.spans().len() } else { last_span + 1 };
    let mut editors: BTreeMap<String, usize> = BTreeMap::new();
    for (order, span) in change.spans()[..settled].iter().enumerate() {
        let work = span.from.measure(trees, &span.to)?;
        for delta in trees.deltas(&work.base, &span.to)? {
            let planner =
                || steps.iter().position(|step| step.fix.is_none() && glob::covers_any(&step.task.files, &delta.path));
            let editor = editors.get(&delta.path).copied();
            let at = owners.get(&order).copied().or(editor).or_else(planner).unwrap_or(last_diff);
            // A fix of a file that no task had changed goes with the task that was to change it.
            if let Some(step) = (diffs[at].is_fix && editor.is_none()).then(planner).flatten() {
                diffs[at].after.push(steps[step].task.id);
            }
            diffs[at].mixed.extend(work.shared.get(&delta.path).cloned());
            editors.insert(delta.path.clone(), at);
            diffs[at].add(order, delta);
        }
    }
    read_large_files(trees, diffs)
}

/// Of a large file the snapshots hold only notes, so the file itself stands for each version that a task has written.
fn read_large_files(trees: &Trees, diffs: &mut [TaskDiff]) -> Result<()> {
    let mut edits: Vec<_> = diffs.iter_mut().flat_map(|diff| &mut diff.edits).filter(|it| it.1.new.is_some()).collect();
    edits.sort_by_key(|(order, _)| std::cmp::Reverse(*order));
    let are_notes = trees.are_notes(edits.iter().filter_map(|(_, delta)| delta.new.as_ref()))?;
    let (mut latest, mut notes) = (BTreeMap::<String, Blob>::new(), BTreeMap::new());
    for ((_, Delta { path, new, .. }), _) in edits.into_iter().zip(are_notes).filter(|(_, is_note)| *is_note) {
        let Some(note) = new.take() else { continue };
        let full = latest.get(path).cloned().map_or_else(|| trees.in_full(path, &note), Ok)?;
        latest.insert(path.clone(), full.clone());
        notes.insert(note, new.insert(full).clone());
    }
    for old in diffs.iter_mut().flat_map(|diff| &mut diff.edits).filter_map(|(_, delta)| delta.old.as_mut()) {
        notes.get(old).into_iter().for_each(|full| old.clone_from(full));
    }
    Ok(())
}
