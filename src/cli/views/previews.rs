//! `gatewalk ui previews`

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_views::compose::{Code, Preview};
use gatewalk_views::render::sources_around;
use serde_json::json;

use super::join;
use crate::cli::Cx;
use crate::flow::{SnapshotCause, Workspace, visible};

#[derive(clap::Args)]
pub struct Args {
    /// Only those that the open work reaches, or with none the uncommitted edits
    #[arg(long)]
    changed: bool,
}

pub fn run(cx: &Cx, args: Args) -> Result<()> {
    let (previews, none) = if args.changed {
        let work = Workspace::read_only(&cx.project()?, SnapshotCause::Terminal)?;
        (visible::previews_reached(&work)?, "The changes reach no preview.".into())
    } else {
        let root = sources_around(&cx.dir);
        (
            Code::read(&root)?.previews().cloned().collect(),
            format!("There is no Compose preview in {}.", root.display()),
        )
    };
    let width = previews.iter().map(|preview| preview.name.chars().count()).max().unwrap_or_default();
    let line = |Preview { name, file, line, .. }: &Preview| {
        format!("{name:width$}  {}:{line}", fs::relative(&cx.dir, file).unwrap_or_else(|| file.display().to_string()))
    };
    let lines: Vec<_> = previews.iter().map(line).collect();
    cx.ui.result(&json!({"previews": previews}), if lines.is_empty() { none } else { join(&lines, "\n") })
}
