//! `gatewalk ui diff`

use anyhow::Result;
use gatewalk_views::render::{self, Request};
use gatewalk_views::{diff, source};
use serde_json::json;

use super::options::Drawing;
use super::{SOURCE, join, open};
use crate::cli::Cx;
use crate::flow::before;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = SOURCE)]
    before: String,
    /// Another of these. Without it, a preview or a layout is compared with how it was before the open work
    after: Option<String>,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(cx: &Cx, args: Args) -> Result<()> {
    let (request, progress) = (args.drawing.request(cx)?, |step: &str| cx.ui.progress(step));
    let Some(after) = args.after else {
        let compared = before::compare(&cx.project()?, &cx.dir, &args.before, &request, &progress)?;
        return cx.ui.result(&json!({"pictures": compared}), join(&compared, "\n\n"));
    };
    let is_drawn = |name: &str| render::names_subject(name, &cx.dir.join(name));
    let (plain, draws_any) = (Request::default(), is_drawn(&args.before) || is_drawn(&after));
    // Options for drawing apply to whichever is drawn.
    let request_for = |name| if is_drawn(name) || !draws_any { &request } else { &plain };
    // That the earlier one is out of date needs no note.
    let before = source::open_one(&cx.dir, &args.before, request_for(&args.before), &progress)?;
    let changes = diff::diff(&before.screen, &open(cx, &after, request_for(&after))?.screen);
    let text = if changes.is_empty() { "No changes.".into() } else { join(&changes, "\n") };
    cx.ui.result(&json!({"changes": changes}), text)
}
