//! A quick fix needs no review, and no build if it changed only what `verify.skip` lists.

use anyhow::Result;

use super::{Pass, Stage, Standing, common};
use crate::config::Gate;
use crate::work::trees::outside;

pub const STAGES: &[Stage] = &[gates, checks];

/// Stray files count toward the lane's limits, so its size is judged only once they are gone.
fn gates(pass: &mut Pass) -> Result<Option<Standing>> {
    let mut standing = common::gates(pass)?;
    if let Some(Standing::Refused(refusals)) = &mut standing
        && refusals.iter().any(|refusal| refusal.gate == Gate::Hygiene)
    {
        refusals.retain(|refusal| refusal.gate != Gate::Spec);
    }
    Ok(standing)
}

fn checks(pass: &mut Pass) -> Result<Option<Standing>> {
    let verify = &pass.work.config.verify;
    if verify.commands.is_empty() || outside(&pass.latest()?.edits.paths, &verify.skip).is_empty() {
        return Ok(None);
    }
    common::checks(pass)
}
