//! What a change has to pass after its last task, and whether a change's evidence holds.

use anyhow::Result;
use gatewalk_jvm::build::Layout;

use super::{Excuse, Pass, Stage, Standing, common, weakening};
use crate::checks::modules;
use crate::config::{Gate, Mode, Tier};
use crate::flow::Workspace;
use crate::flow::checking::{self, Due, Known};
use crate::gates::{Owner, hygiene};
use crate::work::change::{Change, Phase};
use crate::work::check_run::{self, CheckRun};
use crate::work::report::Gap;
use crate::work::review::{ReviewRequest, Ruling, Verdict};
use crate::work::weight::ToRead;
use crate::work::{package, routing};

/// Weakenings are sought before the review, which has to see them, and again once the runners have given their counts.
pub const STAGES: &[Stage] = &[
    standing_findings,
    common::gates,
    hygiene,
    module_checks,
    weakening::stage,
    review,
    common::checks,
    weakening::stage,
    super::picture::stage,
];

/// The final review's findings stand even if the agent has begun on them already.
fn standing_findings(pass: &mut Pass) -> Result<Option<Standing>> {
    let change = pass.work.change()?;
    let own = change.whole.review.answer().filter(|verdict| verdict.ruling == Ruling::Changes);
    if own.is_none() || pass.work.mode(Gate::Review) != Mode::Enforce {
        return Ok(None);
    }
    Ok(with_second_opinion(pass.work, change, own))
}

/// Each task was scanned as it closed, unless an earlier release closed it or the gate was off.
fn hygiene(pass: &mut Pass) -> Result<Option<Standing>> {
    let (change, whole) = (pass.work.change()?, pass.whole()?);
    let excused = pass.facts.excuses.iter().flat_map(|excuse| match excuse {
        Excuse::Refusal(refusal) => refusal.findings.clone(),
        _ => Vec::new(),
    });
    let meant = change.planned_paths().into_iter().chain(change.accepted.clone()).chain(excused).collect();
    let found = hygiene::scan(&pass.work.trees, &whole.edits.base, &pass.work.now.tree, &whole.patch)?;
    Ok(pass.weigh(hygiene::refuse(found, &meant, Owner::Plan)))
}

/// Once a run has worked on a change, each module that it touched is checked, whoever finishes it.
fn module_checks(pass: &mut Pass) -> Result<Option<Standing>> {
    let change = pass.work.change()?;
    if pass.are_checks_waived() || change.steps.iter().all(|step| step.attempts.count == 0) {
        return Ok(None);
    }
    let mut red = Vec::new();
    for due in modules_due(pass)?.into_iter().filter(|due| !due.commands.iter().all(|it| change.excused.contains(it))) {
        let Known::Ran(mut runs) = pass.evaluator.checker.known(pass.work, &due.commands) else {
            return Ok(Some(Standing::NeedsChecks(due)));
        };
        match runs.pop().filter(|run| !run.is_green()).map(|run| common::failure(pass, run, due.module)).transpose()? {
            Some(Standing::Red(failed)) => red.extend(failed),
            Some(other) => return Ok(Some(other)),
            None => {}
        }
    }
    Ok((!red.is_empty()).then_some(Standing::Red(red)))
}

fn modules_due(pass: &mut Pass) -> Result<Vec<Due>> {
    let (work, templates) = (pass.work, checking::module_templates(pass.work));
    if templates.is_empty() {
        return Ok(Vec::new());
    }
    if let Some((_, due)) = pass.evaluator.module_checks.as_ref().filter(|(tree, _)| *tree == work.now.tree) {
        return Ok(due.clone());
    }
    let (layout, whole) = (Layout::of(&work.project)?, pass.whole()?);
    let due: Vec<_> = modules::commands(&work.project, &templates, &layout, &whole.edits.paths)?
        .into_iter()
        .map(|(module, command)| Due {
            commands: vec![command],
            module: Some(module.folder().into()),
            ..Due::default()
        })
        .collect();
    pass.evaluator.module_checks = Some((work.now.tree.clone(), due.clone()));
    Ok(due)
}

fn review(pass: &mut Pass) -> Result<Option<Standing>> {
    let (work, change) = (pass.work, pass.work.change()?);
    let is_covered = change.reviewed_up_to() == Some(&work.now.tree);
    let objection = if is_covered && change.reviewed.as_ref() == Some(&work.now.tree) {
        None
    } else if pass.whole()?.edits.paths.is_empty() {
        pass.facts.is_empty = true;
        None
    } else if work.mode(Gate::Review) != Mode::Enforce {
        let is_skipped = !is_covered || work.config.review.second_opinion.is_some();
        pass.facts.excuses.extend(is_skipped.then_some(Excuse::NoReview));
        None
    } else if is_covered {
        with_second_opinion(work, change, None)
    } else {
        let (tree, reason, package) = (work.now.tree.clone(), "the whole change".into(), package::path(change));
        Some(Standing::NeedsReview(Some(ReviewRequest {
            tree,
            tier: final_tier(pass)?,
            reason,
            package,
            unchanged: None,
            flags: Vec::new(),
        })))
    };
    pass.facts.is_reviewed = objection.is_none();
    Ok(objection)
}

/// A short change gets the reviewer that its diff calls for, as a task would.
fn final_tier(pass: &mut Pass) -> Result<Tier> {
    let (work, whole) = (pass.work, pass.whole()?);
    if !work.change()?.form.is_short() {
        return Ok(Tier::Deep);
    }
    let lines = ToRead::of(&work.trees, &work.now.tree, &whole.patch)?.changed_lines;
    let diff = routing::MeasuredDiff { paths: &whole.edits.paths, text: &whole.patch, lines, mechanical: false };
    Ok(routing::route(&diff, &work.config.review).0)
}

/// Both sets of findings go into one fix task, so the `own` reviewer's wait for the second opinion.
fn with_second_opinion(work: &Workspace, change: &Change, own: Option<&Verdict>) -> Option<Standing> {
    if work.config.review.second_opinion.is_some() && change.second_opinion.is_none() {
        return Some(Standing::NeedsReview(None));
    }
    let second = change.second_opinion.as_ref().filter(|_| !change.second_opinion_merged);
    let against: Vec<_> = own.into_iter().chain(second).filter(|it| it.ruling == Ruling::Changes).cloned().collect();
    (!against.is_empty()).then_some(Standing::Findings(against))
}

/// Why the evidence in a change's log falls short, whatever has become of the tree since.
pub fn stored_gap(change: &Change, phase: Phase) -> Option<Gap> {
    match &change.whole.closed {
        Some((tree, _)) if phase == Phase::Done => (change.reviewed_up_to() != Some(tree)).then_some(Gap::Unreviewed),
        _ => Some(Gap::Unfinished(phase)),
    }
}

/// Why a change's evidence does not hold for the tree as it is.
pub fn gap(work: &Workspace, change: &Change, phase: Phase) -> Result<Option<Gap>> {
    let since = change.whole.closed.as_ref().map(|(tree, _)| work.trees.changed(tree, &work.now.tree)).transpose()?;
    let changed = since.filter(|paths| !paths.is_empty()).map(Gap::ChangedSince);
    Ok(stored_gap(change, phase).or(changed).or_else(|| outdated_checks(work, change)))
}

/// A final check that has failed on the same tree since, or a check that the config has gained since.
fn outdated_checks(work: &Workspace, change: &Change) -> Option<Gap> {
    let ((_, runs), worktree, now) = (change.whole.checks.as_ref()?, &work.store.worktree, &work.now.tree);
    let has_failed = |run: &&CheckRun| run.is_green() && worktree.is_red(now, &check_run::key(&run.command));
    let is_new = |command: &&String| {
        runs.iter().all(|run| run.command != **command)
            && !change.excused.contains(*command)
            && !worktree.is_green(now, &check_run::key(command))
    };
    let failed = runs.iter().find(has_failed).map(|run| Gap::FailedSince(run.command.clone()));
    failed.or_else(|| checking::configured(work, Some(&change.base)).iter().find(is_new).cloned().map(Gap::NewCheck))
}

/// Whether a review of the whole change has asked for changes, and no later verdict has lifted that.
pub fn findings_stand(change: &Change) -> bool {
    let second = change.second_opinion.as_ref().filter(|verdict| verdict.ruling == Ruling::Changes);
    let is_answered = change.reviewed_up_to().is_some() && (second.is_none() || change.second_opinion_merged);
    change.whole.review.standing_findings().or(second).is_some() && !is_answered && change.reviewed.is_none()
}
