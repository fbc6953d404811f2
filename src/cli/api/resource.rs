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
        let line = |definition: &Definition| {
            let place = match definition {
                Definition::Own { place, text, .. } => [place].into_iter().chain(text).join(": "),
                Definition::Library { artifact, .. } => artifact.clone(),
            };
            format!("{} // {place}", definition.package().into_iter().chain([&*resource.field()]).join("."))
        };
        let own = found.iter().filter(|it| matches!(it, Definition::Own { .. })).count();
        let mut lines = found.iter().take(own + SHOWN_LIBRARIES).map(line).collect_vec();
        lines.extend((found.len() > lines.len()).then(|| format!("and {} more", found.len() - lines.len())));
        let lacks_it = |package: &&String| found.iter().all(|it| it.package().is_some_and(|own| own != *package));
        let (mut status, mut exit) = ("found", Exit::Done);
        if let Some(package) = resource.package.as_ref().filter(lacks_it) {
            lines.insert(
                0,
                format!("`{package}.R` has it only if the build makes R classes transitive. These define it:"),
            );
            (status, exit) = ("unknown", Exit::Refused);
        }
        let value = json!({"status": status, "symbol": symbol, "resources": found});
        return cx.ui.result(&value, lines.join("\n")).map(|()| exit);
    }
    let scopes = site.scopes(&classpath)?;
    let is_for_tests =
        |gap: &Gap| !scopes.is_empty() && scopes.iter().all(|it| it.is_for_tests() || !it.gaps.contains(gap));
    let counts = |gap: &&Gap| !matches!(gap, Gap::Sdk(_)) && !classpath.unused.contains(gap) && !is_for_tests(gap);
    let absent = classpath.gaps.iter().find(counts);
    let why = absent.map(Gap::to_string);
    let mut text = format!("there is no `{}` in the project's `res` folders or its libraries", resource.field());
    text.extend(why.iter().map(|why| format!(", but {why}")));
    text.extend((!nearest.is_empty()).then(|| format!("\nnearest: {}", nearest.join(", "))));
    let status = if why.is_some() { "unknown" } else { "missing" };
    cx.ui.result(&json!({"status": status, "symbol": symbol, "why": why, "nearest": nearest}), text)?;
    Ok(Exit::Refused)
}
