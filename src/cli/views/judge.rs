//! `gatewalk ui check`

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_views::check::{Exemption, MIN_TARGET_DP, Terms};
use gatewalk_views::report::Report;
use gatewalk_views::source;

use super::options::Drawing;
use crate::cli::Cx;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = super::SOURCE)]
    source: String,
    /// Draw the findings on a copy of the picture
    #[arg(long)]
    annotate: bool,
    /// The screenshot that goes with a dump [default: the one beside it]
    #[arg(long, value_name = "PNG", requires = "annotate")]
    image: Option<PathBuf>,
    /// Let a rule pass, everywhere or for one view, like cut-text:title
    #[arg(long, value_name = "RULE[:VIEW]")]
    ignore: Vec<Exemption>,
    /// The least width and height of a control
    #[arg(long, value_name = "DP", default_value_t = MIN_TARGET_DP)]
    min_target: u16,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let mut screens = source::open(&cx.dir, &args.source, &args.drawing.request(cx)?, &|step| cx.ui.progress(step))?;
    if let Some(image) = args.image {
        screens.iter_mut().for_each(|opened| opened.image = Some(cx.dir.join(&image)));
    }
    let terms = Terms { min_target_dp: args.min_target, exemptions: &args.ignore };
    let report = Report::of(&screens, &terms, args.annotate)?;
    cx.ui.result(&report, &report)?;
    Ok(if report.findings.is_empty() { Exit::Done } else { Exit::Refused })
}
