//! Whether what the work has changed on the screen was seen.

use anyhow::Result;
use gatewalk_sys::text;
use gatewalk_views::render;
use itertools::Itertools;

use super::{Pass, Standing, Target};
use crate::config::Platform;
use crate::flow::visible::{self, Need, Visible};
use crate::gates::{Refusal, screen};
use crate::plans::plan::Kind;
use crate::work::worktree::Picture;

pub fn stage(pass: &mut Pass) -> Result<Option<Standing>> {
    let (work, cause) = (pass.work, cause(pass)?);
    if pass.target == Target::Task && cause.is_none() {
        return Ok(None);
    }
    let changes = visible::of(work, &pass.whole()?.edits)?;
    let (pictures, of) = (work.pictures().collect_vec(), |change: &Visible| change.pictures(work));
    let (mut shown, mut unshown): (Vec<_>, Vec<_>) = (changes.iter().map(of).collect(), Vec::new());
    let mut unseen = Vec::new();
    for (change, _) in changes.iter().zip(&shown).filter(|(_, pictures)| pictures.is_empty()) {
        if is_required(pass, change) { &mut unshown } else { &mut unseen }.push(change);
    }
    let names = |changes: &[&Visible]| changes.iter().map(|change| change.name.clone()).unique().collect_vec();
    let mut refusal = None;
    match cause.filter(|_| changes.iter().all(|change| change.need == Need::Nothing)) {
        Some(_) if !pictures.is_empty() => shown.push(pictures.clone()),
        Some(cause) if work.config.platform == Platform::Android => refusal = Some(screen::without_picture(&cause)),
        Some(cause) => pass.facts.unconfirmed.push(format!("{cause}, and pictures are taken only of Android apps")),
        None => {}
    }
    if !unseen.is_empty() {
        let said = format!("no picture shows the change of {}, so it was not seen", text::short_list(&names(&unseen)));
        if pass.target == Target::Lane { &mut pass.facts.flags } else { &mut pass.facts.unconfirmed }.push(said);
    }
    let (drawable, bare): (Vec<_>, Vec<_>) = unshown.into_iter().partition(|change| !change.shown_by.is_empty());
    if !bare.is_empty() {
        refusal = Some(screen::without_preview(&names(&bare)));
    } else if !drawable.is_empty() {
        let subjects = visible::to_draw(drawable.iter().copied()).iter().map(|it| it.name.clone()).collect_vec();
        refusal = Some(screen::undrawn(&names(&drawable), &subjects));
    }
    let refusal = refusal.or_else(|| looked_at(pass, &shown));
    Ok(pass.weigh(refusal))
}

/// Why a picture is wanted even if no layout or composable has changed.
fn cause(pass: &Pass) -> Result<Option<String>> {
    Ok(match pass.target {
        Target::Lane => None,
        Target::Task => {
            let task = &pass.work.step()?.task;
            let is_due = pass.evaluator.policy.pictures_each_task && task.kind == Some(Kind::Ui);
            is_due.then(|| format!("task {} is a `Kind: ui` task", task.id))
        }
        Target::Change => {
            let mut steps = pass.work.change()?.steps.iter();
            let was_run = steps.any(|step| step.task.kind == Some(Kind::Ui) && step.attempts.count > 0);
            was_run.then(|| "a run did a `Kind: ui` task".into())
        }
    })
}

/// A quick fix asks only for a picture that one command can make.
fn is_required(pass: &Pass, change: &Visible) -> bool {
    let can_be_drawn =
        || change.shown_by.first().is_some_and(|it| render::obstacle(&pass.work.project.path(&it.file)).is_none());
    pass.work.config.platform == Platform::Android
        && change.need == Need::Picture
        && (pass.target != Target::Lane || can_be_drawn())
}

/// One picture of each of `groups` has to be opened.
fn looked_at(pass: &mut Pass, groups: &[Vec<&Picture>]) -> Option<Refusal> {
    let (opened, unopened): (Vec<&Picture>, Vec<_>) = groups
        .iter()
        .filter_map(|group| group.iter().find(|picture| picture.opened).or(group.first()).copied())
        .unique_by(|picture| &picture.image)
        .partition(|picture| picture.opened);
    pass.facts.pictures = opened.iter().map(|picture| picture.describe()).collect();
    let images = unopened.iter().map(|picture| picture.image.as_str()).collect_vec();
    let looker = match () {
        _ if images.is_empty() => return None,
        _ if !pass.evaluator.policy.pictures_each_task => "reviewer",
        _ if !pass.work.store.worktree.sees_every_tool() => "agent",
        _ => return Some(screen::unopened(&images)),
    };
    pass.facts.pictures.extend(unopened.iter().map(|picture| picture.describe()));
    pass.facts.unconfirmed.push(format!("whether the {looker} opened {}", images.join(", ")));
    None
}
