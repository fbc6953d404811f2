//! `rules check`: the `rules` gate for CI.

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::fs;
use serde_json::json;

use super::{Cx, Owner, count};
use crate::config::{Config, Gate, Mode};
use crate::rules::{Pin, changes, checks, sarif};

#[derive(clap::Args)]
pub struct Args {
    /// Also check the commits made since this branch left REF [default: uncommitted work only]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let (project, owner) = (cx.project()?, Owner::of(cx)?);
    // The lock decides, so that an edited or stale copy cannot pass what CI would fail.
    let pack = match Pin::load(&project.installed_root)? {
        Some(pin) => owner.resolver().pinned(&pin)?.pack()?,
        None => owner.pack()?,
    };
    let patch = changes::since(&project, args.base.as_deref())?;
    let violations = checks::run(&pack, &patch)?;
    let enforced = Config::of(&project)?.mode(Gate::Rules) == Mode::Enforce;

    let mut text: String = violations.iter().map(|violation| format!("{violation}\n")).collect();
    let checks = format!("{} of {}", count(pack.checks().len(), "check"), pack.title());
    text += &match (violations.len(), &args.base) {
        (0, None) if patch.is_empty() => "Nothing is uncommitted. To check commits, add --base REF.".to_owned(),
        (0, _) if pack.checks().is_empty() => format!("{} has no checks.", pack.title()),
        (0, _) => format!("The added lines pass {checks}."),
        (found, _) if enforced => format!("{} ({checks}).", count(found, "violation")),
        (found, _) => format!("{} ({checks}); the config does not enforce the rules gate.", count(found, "violation")),
    };
    let value = json!({"pack": pack.title(), "base": args.base, "enforced": enforced, "violations": violations});
    match args.format {
        Format::Text => cx.ui.result(&value, text)?,
        Format::Json => cx.ui.print(format_args!("{value:#}"))?,
        Format::Sarif => {
            let below = fs::relative(&project.checkout.top, &project.root).filter(|below| !below.is_empty());
            let prefix = below.map(|below| below + "/").unwrap_or_default();
            cx.ui.print(format_args!("{:#}", sarif::report(pack.checks(), &violations, &prefix, enforced)))?;
        }
    }
    Ok(if enforced && !violations.is_empty() { Exit::Refused } else { Exit::Done })
}
