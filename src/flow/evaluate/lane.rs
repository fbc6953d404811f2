//! A quick fix needs no review unless it makes a check easier, and no build if it changed only what `verify.skip` lists.

use anyhow::Result;

use super::{Excuse, Pass, Stage, Standing, common, picture, weakening};
use crate::config::{Gate, Mode, Tier};
use crate::flow::lane;
use crate::work::package;
use crate::work::review::ReviewRequest;
use crate::work::trees::outside;

/// Stray files count toward the lane's limits, so the gates have them taken out before its size is judged.
pub const STAGES: &[Stage] =
    &[untouched, common::gates, limits, checks, weakening::stage, common::unseen_files, picture::stage, review];

fn untouched(pass: &mut Pass) -> Result<Option<Standing>> {
    Ok(pass.latest()?.edits.paths.is_empty().then_some(Standing::Untouched))
}

fn limits(pass: &mut Pass) -> Result<Option<Standing>> {
    Ok(pass.weigh(lane::outgrown(pass.work)?))
}

fn checks(pass: &mut Pass) -> Result<Option<Standing>> {
    let verify = &pass.work.config.verify;
    if verify.commands.is_empty() || outside(&pass.latest()?.edits.paths, &verify.skip).is_empty() {
        return Ok(None);
    }
    common::checks(pass)
}

fn review(pass: &mut Pass) -> Result<Option<Standing>> {
    let Some(review) = pass.work.store.review().filter(|_| !pass.facts.weakenings.is_empty()) else { return Ok(None) };
    if pass.work.mode(Gate::Review) != Mode::Enforce {
        pass.facts.excuses.push(Excuse::NoReview);
        return Ok(None);
    }
    let request = ReviewRequest {
        tree: pass.work.now.tree.clone(),
        tier: Tier::Standard,
        reason: "it makes a check easier".into(),
        package: package::path_of_quick_fix(),
        unchanged: None,
        flags: pass.facts.all_flags(),
    };
    Ok(common::verdict(review, request))
}
