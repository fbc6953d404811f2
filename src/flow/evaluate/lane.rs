//! A quick fix needs no review, and no build if it changed only what `verify.skip` lists.

use anyhow::Result;

use super::{Pass, Stage, Standing, common};
use crate::flow::lane;
use crate::work::trees::outside;

/// Stray files count toward the lane's limits, so the gates have them taken out before its size is judged.
pub const STAGES: &[Stage] = &[untouched, common::gates, limits, checks];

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
