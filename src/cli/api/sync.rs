//! `api sync`.

use anyhow::Result;
use gatewalk_jvm::api::classpath::{Gap, SyncState};
use gatewalk_jvm::api::lookup::Libraries;
use gatewalk_jvm::api::sync::{self, Options};
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::text::count;
use serde_json::json;

use super::{Cx, site, warn};

#[derive(clap::Args)]
pub struct Args {
    /// Download nothing
    #[arg(long)]
    offline: bool,
    /// Leave out the sources jars
    #[arg(long)]
    no_sources: bool,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let site = site(cx)?;
    let options = Options { offline: args.offline, sources: !args.no_sources, follows_build: false };
    sync::run(&site, options, |tool, folder| cx.ui.progress(format_args!("Asking {tool} in {}", folder.display())))?;
    // Indexing now makes the first look-up a warm one.
    let Libraries { classpath, library, .. } = Libraries::of(&site)?;
    library.index_members();
    warn(cx, &library.warnings());
    if classpath.sync != SyncState::Current {
        return Err(Problem::new("the build files changed during the sync")
            .hint("run `gatewalk api sync` again")
            .into());
    }
    let mut entries = classpath.entries;
    entries.iter_mut().for_each(|entry| entry.sources = entry.find_sources(&site.caches));
    let with_sources = entries.iter().filter(|entry| entry.sources.is_some()).count();
    let gaps: Vec<_> = classpath.gaps.iter().map(Gap::to_string).collect();
    let mut text = format!("Resolved {}, {with_sources} with sources.", count(entries.len(), "archive"));
    text.extend(gaps.iter().map(|gap| format!("\nunknown: {gap}")));
    cx.ui.result(&json!({"archives": entries, "unavailable": gaps}), text)?;
    Ok(Exit::Done)
}
