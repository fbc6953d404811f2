//! Work that makes a check easier to pass. It may be right, so it needs only a reason and a reviewer.

use anyhow::Result;
use gatewalk_sys::diff::{self, LineKind};
use gatewalk_sys::text;
use gatewalk_weakening::{Context, Kind, Weakening};
use itertools::Itertools;

use super::{Inspection, Pass, Standing, Target};
use crate::flow::{Workspace, checking};
use crate::gates::review;
use crate::plans::plan::FIX_TESTS;
use crate::plans::spec::Form;
use crate::work::check_run::FewerTests;
use crate::work::weight;

/// More would crowd out the rest of a message, and the reviewer reads the diff anyway.
const MAX_FLAGS: usize = 12;

pub fn stage(pass: &mut Pass) -> Result<Option<Standing>> {
    let (work, latest) = (pass.work, pass.latest()?);
    let mut found = in_diff(pass, &latest).iter().map(ToString::to_string).collect_vec();
    found.extend(by_count(pass)?);
    if let Some(more) = found.len().checked_sub(MAX_FLAGS).filter(|more| *more > 1) {
        found.splice(MAX_FLAGS.., [format!("{more} more files make a check easier")]);
    }
    let reason = reason(work, pass.target);
    if !found.is_empty()
        && reason.is_none()
        && let Some(refused) = pass.weigh([review::unexplained(&found)])
    {
        return Ok(Some(refused));
    }
    let given = reason.map_or(" (no reason was given)".into(), |why| format!(" (the agent's reason: {why})"));
    found.last_mut().into_iter().for_each(|last| *last += &given);
    let is_fixing_tests = work.store.open_change().is_some_and(|it| it.form == Form::Campaign && it.title == FIX_TESTS);
    let paths = &latest.edits.paths;
    if is_fixing_tests && pass.target == Target::Task && !paths.is_empty() && paths.iter().all(|it| weight::is_test(it))
    {
        found.insert(0, format!("the fix changes only tests: {}", text::short_list(paths)));
    }
    pass.facts.weakenings = found;
    Ok(None)
}

fn reason(work: &Workspace, target: Target) -> Option<String> {
    let of_change = work.store.open_change();
    match target {
        Target::Lane => work.store.worktree.lane.as_ref()?.reason_for_weakening.clone(),
        Target::Task => of_change?.record().reason_for_weakening.clone(),
        // A run has only a fix task in which to give one.
        Target::Change => {
            let last_fix = of_change?.steps.last().filter(|step| step.fix.is_some()).map(|step| &step.record);
            [&of_change?.whole].into_iter().chain(last_fix).find_map(|record| record.reason_for_weakening.clone())
        }
    }
}

fn in_diff(pass: &Pass, inspection: &Inspection) -> Vec<Weakening> {
    let work = pass.work;
    let find = || {
        let own = work.config.verify.commands.iter().cloned();
        let planned =
            work.store.open_change().into_iter().flat_map(|change| change.step()).flat_map(|it| it.task.checks());
        let commands = own.chain(planned).chain(checking::due(work, pass.target).commands).unique().collect_vec();
        let read_old = |path: &str| work.trees.text(&inspection.edits.base, path).ok();
        gatewalk_weakening::find(&inspection.patch, &Context { commands: &commands, read_old: &read_old })
    };
    if inspection.patch.is_empty() { Vec::new() } else { inspection.weakenings.get_or_init(find).clone() }
}

/// What a runner's own count shows, unless the diff accounts for it.
fn by_count(pass: &mut Pass) -> Result<Vec<String>> {
    let work = pass.work;
    let drops = work.store.worktree.fewer_tests.iter().filter(|(tree, _)| *tree == work.now.tree).map(|(_, drop)| drop);
    let drops = drops.unique_by(|drop| &drop.command).collect_vec();
    if drops.is_empty() {
        return Ok(Vec::new());
    }
    let change = work.store.open_change().filter(|_| pass.target != Target::Lane);
    let whole = if let Some(change) = change { pass.inspect(&change.base, false)? } else { pass.latest()? };
    let takes_tests_out =
        |it: &Weakening| matches!(it.kind, Kind::TestSkipped | Kind::TestDeleted | Kind::TestExcluded);
    if in_diff(pass, &whole).iter().any(takes_tests_out) {
        return Ok(Vec::new());
    }
    // Tests that go with their code are no finding, and each of them takes at least a line along.
    let files = diff::read(&whole.patch);
    let tests = files.iter().filter(|file| weight::is_test(file.path()) || file.path().ends_with(".rs"));
    let lost = |file: &diff::FileDiff| {
        file.lines(LineKind::Removed).count().saturating_sub(file.lines(LineKind::Added).count())
    };
    let lost_lines: usize = tests.map(lost).sum();
    let clause = |FewerTests { command, before, now }: &FewerTests| {
        format!("{} ran {}, and {before} before the work", text::code(command), text::count(*now, "test"))
    };
    let is_flagged = |clause: &String| change.is_some_and(|it| it.flags.iter().any(|flag| flag.contains(clause)));
    Ok(drops
        .into_iter()
        .filter(|it| it.before - it.now > lost_lines)
        .map(clause)
        .filter(|it| !is_flagged(it))
        .collect())
}
