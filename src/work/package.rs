//! A review package: what was asked, what was done, and the evidence, in one file.

use anyhow::Result;
use gatewalk_sys::project::STATE;
use gatewalk_sys::text;
use itertools::Itertools;

use super::brief::{self, bullets, section};
use super::change::{Change, Record};
use super::review::Ruling;
use super::weight::ToRead;
use super::worktree::Lane;
use crate::plans::plan::Task;
use crate::plans::plan_path;
use crate::plans::spec::Spec;
use crate::rules::Pack;

pub const CLOSING: &str = "End your review with the line `VERDICT: approve` or `VERDICT: changes`, or with `VERDICT: plan` if the plan itself is wrong.";

/// The package of the current task or, after the last one, of the whole change.
pub fn path(change: &Change) -> String {
    change.file(&change.step().map_or("final-review.md".into(), |step| format!("task-{}-review.md", step.task.id)))
}

pub struct Subject<'a> {
    pub paths: &'a [String],
    pub diff: &'a ToRead,
    /// The agent's reason why the task needed no edit.
    pub unchanged: Option<&'a str>,
    pub flags: &'a [String],
    /// The pictures of this tree, in words.
    pub pictures: &'a [String],
}

pub fn path_of_quick_fix() -> String {
    format!("{STATE}/quick-review.md")
}

pub fn of_quick_fix(lane: &Lane, subject: &Subject, pack: &Pack) -> Result<String> {
    let closing = "End your review with the line `VERDICT: approve` or `VERDICT: changes`.";
    let findings = lane.review.standing_findings().map(|verdict| text::fenced("text", &verdict.findings));
    Ok([
        format!("# Review of a quick fix\n\nIt has no spec or plan. {closing}\n"),
        section("What it is for", &lane.why),
        flagged(subject),
        section("The last review's findings", &findings.unwrap_or_default()),
        brief::guidance(&[], subject.paths, pack)?,
        diff(subject.diff),
    ]
    .concat())
}

fn flagged(subject: &Subject) -> String {
    let ask =
        "Judge each of these by the code. Ask for changes if one hides a fault, or only serves to pass the check.";
    let body = if subject.flags.is_empty() { String::new() } else { format!("{ask}\n\n{}", bullets(subject.flags)) };
    section("Flagged by Gatewalk", &body)
}

pub fn render(change: &Change, subject: &Subject, spec: &Spec, pack: &Pack) -> Result<String> {
    let (heading, tasks, records): (_, Vec<&Task>, Vec<&Record>) = match change.step() {
        Some(step) => {
            let steps: Vec<_> = change.batch().chain([step]).collect();
            let heading = match steps.len() {
                1 => format!("task {}, {}", step.task.id, step.task.title),
                _ => format!("tasks {}", steps.iter().map(|step| step.task.id).join(", ")),
            };
            (heading, steps.iter().map(|step| &step.task).collect(), steps.iter().map(|step| &step.record).collect())
        }
        None => (
            "the whole change".into(),
            change.steps.iter().map(|step| &step.task).collect(),
            change.records().collect(),
        ),
    };
    let spec_line = if change.form.is_short() { String::new() } else { format!("Spec: {}\n", change.spec_file()) };
    let mut page = format!(
        "# Review of {heading}\n\nChange: {}\n{spec_line}Plan: {}\n{CLOSING}\n",
        change.title,
        plan_path(&change.name),
    );
    let asked = match &tasks[..] {
        [task] => format!("Done when: {}\n\n{}", task.done_when, task.steps),
        _ => bullets(tasks.iter().map(|task| format!("Task {}, {}: {}", task.id, task.title, task.done_when))),
    };
    page += &section("What was asked", &asked);
    page += &brief::preamble(change);
    page += &section("Design", spec.design.as_deref().filter(|_| !change.form.is_short()).unwrap_or_default());
    if change.step().is_none() || change.steps.len() == 1 {
        page += &section("The change is done when", &spec.done_when);
    }
    let runs = records.iter().filter_map(|record| record.checks.as_ref()).flat_map(|(_, runs)| runs);
    page += &section("Checks that Gatewalk ran", &bullets(runs.map(|run| run.describe())));
    page += &flagged(subject);
    page += &section("Pictures of the screen: open these, and judge them too", &bullets(subject.pictures));
    page += &section("Look at these too", &bullets(remarks(change, subject, &records)));
    let last = change.record().review.standing_findings();
    page += &section(
        "The last review's findings",
        &last.map(|verdict| text::fenced("text", &verdict.findings)).unwrap_or_default(),
    );
    let second =
        change.second_opinion.iter().filter(|verdict| change.step().is_none() && verdict.ruling == Ruling::Changes);
    page.extend(
        second.map(|verdict| section("The second opinion's findings", &text::fenced("text", &verdict.findings))),
    );
    page += &brief::apis(change, spec);
    page += &brief::guidance(&tasks, subject.paths, pack)?;
    Ok(page + &diff(subject.diff))
}

fn diff(ToRead { patch, models, .. }: &ToRead) -> String {
    let left_out = (!models.is_empty()).then(|| {
        format!(
            "`gatewalk models` wrote these and nobody edited them, so they are left out: {}.",
            text::short_list(&models.iter().collect_vec())
        )
    });
    let shown = (!patch.is_empty()).then(|| text::fenced("diff", patch.trim_end_matches('\n')));
    let body = left_out.into_iter().chain(shown).join("\n\n");
    section("Diff", if body.is_empty() { "No file changed." } else { &body })
}

/// What departs from the plan, in the words of whoever caused it.
fn remarks(change: &Change, subject: &Subject, records: &[&Record]) -> Vec<String> {
    let mut remarks = Vec::new();
    remarks.extend(
        subject.unchanged.map(|why| {
            format!("The agent says that no edit is needed; check the code itself: {}", text::one_line(why))
        }),
    );
    if !change.carried.is_empty() {
        remarks.push(format!("Edited before the plan was written: {}", text::codes(&change.carried)));
    }
    remarks.extend(change.share.as_ref().map(|share| {
        format!("This is shard {}. Judge only the tasks above: the plan's others are done elsewhere.", share.shard)
    }));
    remarks.extend(change.flags.iter().map(|flag| format!("Flagged in {flag}")));
    remarks.extend(change.unconfirmed.iter().map(|what| format!("Unconfirmed: {}", text::one_line(what))));
    remarks.extend(
        change
            .rewordings
            .iter()
            .map(|lines| format!("The documents were edited after their approval: {}", text::code(lines))),
    );
    for record in records {
        remarks.extend(
            record.widenings.iter().map(|wide| format!("Widened to {}: {}", text::codes(&wide.paths), wide.why)),
        );
        if !record.rewritten.is_empty() {
            remarks.push(format!("Rewritten by a check: {}", text::codes(&record.rewritten)));
        }
        remarks
            .extend(record.waivers.iter().map(|waiver| format!("The person waived `{}`: {}", waiver.gate, waiver.why)));
        remarks.extend(
            record.overlooked.iter().map(|(gate, what)| format!("`{gate}` is not enforced: {}", text::one_line(what))),
        );
        remarks
            .extend(record.reproduced.iter().map(|(_, outcome)| format!("Gatewalk ran the reproduction: {outcome}.")));
        remarks.extend(record.notes.iter().map(|note| format!("Note: {}", text::one_line(note))));
    }
    remarks
}
