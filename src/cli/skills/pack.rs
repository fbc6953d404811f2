use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use serde_json::json;
use similar::TextDiff;

use super::count;
use crate::cli::Cx;
use crate::config::Platform;
use crate::skills::package::{self, Change, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write into; nothing in it is deleted
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
    /// The name of the plugin and its marketplace
    #[arg(long, default_value = "gatewalk")]
    name: String,
    /// Use this platform's overlay [default: the project's]
    #[arg(long, ignore_case = true)]
    platform: Option<Platform>,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let (dir, shown) = (cx.dir.join(&args.folder), args.folder.display());
    let files = package::files(&super::setting(cx, args.platform)?, args.format, &args.name)?;
    let changes = package::changes(&dir, files)?;
    let replaced: Vec<_> =
        changes.iter().filter(|change| change.old.is_some()).map(|change| &*change.file.path).collect();
    let text = if changes.is_empty() {
        format!("{shown} is up to date.")
    } else if args.dry_run {
        changes.iter().map(diff).collect()
    } else {
        let clash = format!("{shown} holds another version of {}", replaced.join(", "));
        if !replaced.is_empty() && !cx.ui.confirm(&format!("{clash}. Replace?"), false)? {
            return Err(Problem::new(clash).hint("see the difference with --dry-run, and replace with --yes").into());
        }
        package::write(&dir, &changes)?;
        format!("Wrote {} to {shown}.", count(changes.len(), "file"))
    };
    let changed: Vec<_> = changes.iter().map(|change| &change.file.path).collect();
    cx.ui.result(&json!({"dir": dir, "format": args.format, "dry_run": args.dry_run, "changed": changed}), text)?;
    Ok(Exit::Done)
}

fn diff(Change { file, old }: &Change) -> String {
    let before = if old.is_some() { &file.path } else { "/dev/null" };
    match (str::from_utf8(old.as_deref().unwrap_or_default()), str::from_utf8(&file.bytes)) {
        (Ok(old), Ok(new)) => TextDiff::from_lines(old, new).unified_diff().header(before, &file.path).to_string(),
        _ => format!("Binary file {} differs\n", file.path),
    }
}
