//! `api R.string.NAME`.

use anyhow::Result;
use gatewalk_jvm::api::classpath::{ApiCache, Gap};
use gatewalk_jvm::api::resources::{Definition, Resource, Search};
use gatewalk_jvm::build::Layout;
use gatewalk_sys::error::Exit;
use itertools::Itertools;
use serde_json::json;

use super::Cx;

/// A library repeats the resources of those that it depends on, so a common one has many holders.
const SHOWN_LIBRARIES: usize = 5;

pub fn run(cx: &Cx, site: &ApiCache, symbol: &str, resource: &Resource) -> Result<Exit> {
    let classpath = site.classpath()?;
    let Search { found, nearest } = resource.search(&site.root, &Layout::at(&site.root)?.files, &classpath.entries);
    if !found.is_empty() {
        let line = |definition: &Definition| match definition {
            Definition::Own { place, text } => [place].into_iter().chain(text).join(": "),
            Definition::Library { artifact, class } => {
                format!("{class}.{}.{} // {artifact}", resource.kind, resource.name)
            }
        };
        let own = found.iter().filter(|it| matches!(it, Definition::Own { .. })).count();
        let mut lines = found.iter().take(own + SHOWN_LIBRARIES).map(line).collect_vec();
        lines.extend((found.len() > lines.len()).then(|| format!("and {} more", found.len() - lines.len())));
        let value = json!({"status": "found", "symbol": symbol, "resources": found});
        return cx.ui.result(&value, lines.join("\n")).map(|()| Exit::Done);
    }
    let absent = classpath.gaps.iter().find(|gap| !matches!(gap, Gap::Sdk(_)) && !classpath.unused.contains(gap));
    let why = absent.map(Gap::to_string);
    let mut text = format!("there is no `{}` in the project's `res` folders or its libraries", resource.field());
    text.extend(why.iter().map(|why| format!(", but {why}")));
    text.extend((!nearest.is_empty()).then(|| format!("\nnearest: {}", nearest.join(", "))));
    let status = if why.is_some() { "unknown" } else { "missing" };
    cx.ui.result(&json!({"status": status, "symbol": symbol, "why": why, "nearest": nearest}), text)?;
    Ok(Exit::Refused)
}
