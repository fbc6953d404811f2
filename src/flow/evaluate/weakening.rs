//! Work that makes a check easier to pass. It may be right, so it needs only a reason and a reviewer.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use gatewalk_sys::diff::{self, LineKind};
use gatewalk_sys::{hash, text};
use gatewalk_weakening::{Kind, Weakening};
use itertools::Itertools;

use super::{Inspection, Pass, Standing, Target};
use crate::flow::{Workspace, weakenings};
use crate::gates::review;
use crate::plans::plan::FIX_TESTS;
use crate::plans::spec::Form;
use crate::work::check_run::FewerTests;
use crate::work::review::Reason;
use crate::work::trees::Tree;
use crate::work::weight;
use crate::work::worktree::Grant;

/// More would crowd out the rest of a message, and the reviewer reads the diff anyway.
const MAX_FLAGS: usize = 12;

pub fn stage(pass: &mut Pass) -> Result<Option<Standing>> {
    let (work, latest) = (pass.work, pass.latest()?);
    let mut in_diff = in_diff(work, &latest).to_vec();
    // The expected values of a test that this change or this turn has added are still being worked out.
    let start = match pass.target {
        Target::Lane => work.store.worktree.weighed_from.as_ref(),
        Target::Task | Target::Change => Some(&work.change()?.base),
    };
    if let Some(start) = start.filter(|_| !in_diff.is_empty()) {
        let old_files = work.trees.files(&work.measure(start)?.base)?;
        in_diff.retain(|it| it.kind != Kind::ExpectationChanged || old_files.contains_key(&it.path));
    }
    // The checks are no easier than before the fix that the person takes back, so telling them is enough.
    if let Some((before, after)) = undone_fix(pass).filter(|_| !in_diff.is_empty()) {
        let holds = weakenings::holds_against(work, before)?;
        let (of_fix, later) = (work.trees.changed(before, after)?, work.trees.changed(after, &latest.edits.base)?);
        let undone = in_diff.extract_if(.., |it| of_fix.contains(&it.path) && !later.contains(&it.path) && !holds(it));
        pass.facts.flags.extend(undone.map(|it| format!("{it} (this takes back part of the previous fix)")));
    }
    if !in_diff.is_empty() && weakenings::runs_no_linter(work) {
        pass.facts.flags.extend(in_diff.extract_if(.., |it| it.kind == Kind::LintSuppressed).map(|it| it.to_string()));
    }
    let by_count = by_count(pass)?;
    let keys = in_diff.iter().map(|it| hash::short(format!("{:?} {}", it.kind, it.path)));
    let keys: BTreeSet<_> = keys.chain(by_count.iter().map(hash::short)).collect();
    let mut found = in_diff.iter().map(ToString::to_string).chain(by_count).collect_vec();
    if let Some(more) = found.len().checked_sub(MAX_FLAGS).filter(|more| *more > 1) {
        found.splice(MAX_FLAGS.., [format!("{more} more files make a check easier")]);
    }
    let reason = reason(work, pass.target).filter(|it| it.covers.is_empty() || keys.is_subset(&it.covers));
    match &reason {
        _ if found.is_empty() => {}
        Some(Reason { why, covers }) if covers.is_empty() => {
            pass.facts.reason = Some(Reason { why: why.clone(), covers: keys })
        }
        Some(_) => {}
        None => {
            if let Some(refused) = pass.weigh([review::unexplained(&found)]) {
                return Ok(Some(refused));
            }
        }
    }
    let given = reason.map_or(" (no reason was given)".into(), |it| format!(" (the agent's reason: {})", it.why));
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

fn undone_fix<'a>(pass: &Pass<'a>) -> Option<&'a (Tree, Tree)> {
    let is_asked = pass.work.turn(None).is_some_and(|turn| turn.grants.contains(&Grant::Undoing));
    pass.work.store.worktree.last_fix.as_ref().filter(|_| is_asked && pass.target == Target::Lane)
}

fn reason(work: &Workspace, target: Target) -> Option<Reason> {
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

fn in_diff<'a>(work: &Workspace, inspection: &'a Inspection) -> &'a [Weakening] {
    inspection.weakenings.get_or_init(|| weakenings::in_patch(work, &inspection.edits.base, &inspection.patch))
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
    if in_diff(work, &whole).iter().any(takes_tests_out) {
        return Ok(Vec::new());
    }
    // Tests that go with their code are no finding, and each of them takes at least a line along.
    let files = diff::read(&whole.patch);
    let tests = || files.iter().filter(|file| weight::is_test(file.path()) || file.path().ends_with(".rs"));
    // Tests that only move to another file are still meant to run.
    let kept: HashSet<_> = tests().flat_map(|file| file.lines(LineKind::Added)).map(|line| line.text.trim()).collect();
    let lost = |file: &diff::FileDiff| {
        let gone = file
            .lines(LineKind::Removed)
            .filter(|line| !line.text.trim().is_empty() && !kept.contains(line.text.trim()));
        gone.count().saturating_sub(file.lines(LineKind::Added).count())
    };
    let lost_lines: usize = tests().map(lost).sum();
    // A new test may well carry a skip of its own.
    let added = tests().flat_map(|file| file.lines(LineKind::Added)).map(|line| line.text.to_lowercase());
    let adds_a_skip =
        added.into_iter().any(|line| ["skip", "ignore", "disable", "assum"].iter().any(|it| line.contains(it)));
    let clause = |FewerTests { command, ran, skipped }: &FewerTests| match () {
        _ if ran.before > ran.now + lost_lines => Some(format!(
            "{} ran {}, and {} before the work",
            text::code(command),
            text::count(ran.now, "test"),
            ran.before
        )),
        _ if skipped.now > skipped.before && !adds_a_skip => Some(format!(
            "{} skipped {}, and {} before the work",
            text::code(command),
            text::count(skipped.now, "test"),
            skipped.before
        )),
        _ => None,
    };
    let is_flagged = |clause: &String| change.is_some_and(|it| it.flags.iter().any(|flag| flag.contains(clause)));
    Ok(drops.into_iter().filter_map(clause).filter(|it| !is_flagged(it)).collect())
}
