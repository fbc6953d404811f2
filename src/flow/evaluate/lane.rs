//! A quick fix needs no review, and no build if it changed only what `verify.skip` lists.

use anyhow::Result;

use super::{Pass, Stage, Standing, common};
use crate::work::trees::outside;

pub const STAGES: &[Stage] = &[common::gates, checks];

fn checks(pass: &mut Pass) -> Result<Option<Standing>> {
    let verify = &pass.work.config.verify;
    if verify.commands.is_empty() || outside(&pass.latest()?.edits.paths, &verify.skip).is_empty() {
        return Ok(None);
    }
    common::checks(pass)
}
