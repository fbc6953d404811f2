//! `gatewalk ui render`

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;
use gatewalk_views::render::{self, Rendered};

use super::join;
use super::options::Drawing;
use crate::cli::Cx;
use crate::flow::screen;

#[derive(clap::Args)]
pub struct Args {
    /// The layout's name, or the path of its XML file
    layout: String,
    /// Copy the pictures and the trees to this folder too
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let request = args.drawing.request(cx)?;
    let rendered = render::render_with(&cx.dir, &args.layout, &request, &|step| cx.ui.progress(step), |file, draw| {
        // In a project, the pictures count for the `screen` gate.
        let images = |rendered: &Rendered| rendered.shots.iter().map(|shot| shot.image.clone()).collect();
        Project::around(file).map(|project| screen::record_all(&project, |folder, _| draw(folder), images))
    })?;
    if let Some(out) = args.out {
        for file in rendered.shots.iter().flat_map(|shot| [&shot.image, &shot.tree]) {
            fs::write_atomic(&cx.dir.join(&out).join(file.file_name().unwrap_or_default()), fs_err::read(file)?)?;
        }
    }
    let next =
        "Open the image and look at it. `gatewalk ui check TREE` judges it, and `ui measure TREE A B` gives distances.";
    cx.ui.result(&rendered, format!("{}\n\n{next}", join(&rendered.shots, "\n\n"))).map(|()| Exit::Done)
}
