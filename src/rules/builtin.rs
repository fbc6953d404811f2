//! The packs inside the binary.

use anyhow::Result;
use gatewalk_sys::home::Home;

use super::cache::Cache;
use super::files::{self, Files};
use crate::config::Platform;

#[derive(rust_embed::Embed)]
#[folder = "rules-default"]
struct Embedded;

fn name(platform: Platform) -> &'static str {
    match platform {
        Platform::Android => "android",
        Platform::Ios | Platform::Generic => "generic",
    }
}

pub fn files(platform: Platform) -> Files {
    let prefix = format!("{}/", name(platform));
    let file = |path: &str| Some((path.strip_prefix(&prefix)?.to_owned(), files::with_lf(&Embedded::get(path)?.data)));
    Embedded::iter().filter_map(|path| file(&path)).filter(|(path, _)| !files::is_hidden(path)).collect()
}

/// Puts the built-in packs where people can read and copy them.
pub fn seed_home(home: &Home) -> Result<()> {
    [Platform::Android, Platform::Generic]
        .into_iter()
        .try_for_each(|platform| files::write_copy(&Cache::Builtin.path(home).join(name(platform)), &files(platform)))
}
