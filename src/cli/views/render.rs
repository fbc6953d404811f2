//! `gatewalk ui render`

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::fs;

use super::join;
use super::options::Drawing;
use crate::cli::Cx;
use crate::flow::screen;

#[derive(clap::Args)]
pub struct Args {
    /// A Compose preview's name, or a layout's name or path
    #[arg(value_name = "PREVIEW_OR_LAYOUT")]
    layout: String,
    /// Copy the pictures and the trees to this folder too
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let request = args.drawing.request(cx)?;
    let rendered = screen::draw(&cx.dir, &args.layout, &request, &|step| cx.ui.progress(step))?;
    if let Some(out) = args.out {
        for file in rendered.shots.iter().flat_map(|shot| [&shot.image, &shot.tree]) {
            fs::write_atomic(&cx.dir.join(&out).join(file.file_name().unwrap_or_default()), fs_err::read(file)?)?;
        }
    }
    let next =
        "Open the image and look at it. `gatewalk ui check TREE` judges it, and `ui measure TREE A B` gives distances.";
    cx.ui.result(&rendered, format!("{}\n\n{next}", join(&rendered.shots, "\n\n"))).map(|()| Exit::Done)
}
