//! `rules list` and `rules show`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::fs;
use gatewalk_sys::project::RULES;
use serde_json::json;

use super::{Cx, Owner, count};
use crate::work::brief;

#[derive(clap::Args)]
pub struct ShowArgs {
    /// A file of the project; it need not exist yet
    path: PathBuf,
}

pub fn list(cx: &Cx) -> Result<Exit> {
    let owner = Owner::of(cx)?;
    let (pack, pin) = (owner.pack()?, owner.pin()?.shown());
    let manifest = pack.manifest();
    let mut text = format!("{} ({pin})\n", pack.title());
    if !manifest.description.is_empty() {
        writeln!(text, "{}", manifest.description)?;
    }
    match owner.project {
        Some(_) => writeln!(text, "Its files are in {RULES}.")?,
        None => {
            writeln!(text, "There is no project here; this is the machine's default for {} projects.", manifest.stack)?
        }
    }
    let sections: Vec<_> = manifest.sections.iter().map(|(name, file)| (name, &file.text)).collect();
    let mut table = |title: &str, rows: Vec<(&String, String)>| {
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        text += &format!("\n{title}:{}\n", if rows.is_empty() { " none" } else { "" });
        text.extend(rows.iter().map(|(name, about)| format!("  {name:width$}  {about}\n")));
    };
    table("Rules", sections.iter().map(|(name, file)| (*name, file.to_string())).collect());
    let layers = pack.layers().iter().map(|layer| {
        let about = format!("{} ({})", layer.description, count(layer.examples.len(), "example"));
        (&layer.name, about.trim_start().to_owned())
    });
    table("Layers", layers.collect());
    table("Checks", pack.checks().iter().map(|check| (&check.id, check.message.clone())).collect());
    let value = json!({
        "scope": owner.scope(),
        "name": manifest.name,
        "version": manifest.version,
        "stack": manifest.stack,
        "description": manifest.description,
        "pin": pin,
        "sections": sections.iter().map(|(name, file)| json!({"name": name, "path": file})).collect::<Vec<_>>(),
        "layers": pack.layers(),
        "checks": pack.checks(),
    });
    cx.ui.result(&value, text)?;
    Ok(Exit::Done)
}

pub fn show(cx: &Cx, args: ShowArgs) -> Result<Exit> {
    let owner = Owner::of(cx)?;
    let pack = owner.pack()?;
    let root = owner.project.as_ref().map_or(&cx.dir, |project| &project.root);
    let file = fs::resolve(&cx.dir.join(&args.path));
    let outside = || Problem::new(format!("{} lies outside {}", args.path.display(), root.display()));
    let path = fs::relative(root, &file).ok_or_else(|| outside().hint("name a file of the project"))?;
    if file.is_dir() {
        let problem = Problem::new(format!("{} is a folder, and layers go by a file's name too", args.path.display()));
        return Err(problem.hint("name a file in it; it need not exist yet").into());
    }
    let layer = pack.layer_of(&path);
    let rules = pack.rules_for(layer.as_slice())?;
    let checks: Vec<_> = pack.checks().iter().filter(|check| check.covers(&path)).collect();
    let examples = layer.map(|layer| pack.examples_for(layer, &path)).unwrap_or_default();
    let examples = examples.into_iter().map(|name| Ok((name, pack.read(name)?))).collect::<Result<Vec<_>>>()?;

    let mut text = match layer {
        Some(layer) => format!("{path}\nLayer: {} ({})\n", layer.name, layer.describe_files()),
        None => format!("{path}\nLayer: none\n"),
    };
    for section in &rules {
        writeln!(text, "\n## Rules: {}\n{}", section.name, section.text.trim())?;
    }
    let further = pack.further_reading();
    if !further.is_empty() {
        writeln!(text, "\n## More rules, by topic, in {RULES}\n{}", further.join("\n"))?;
    }
    if !checks.is_empty() {
        writeln!(text, "\n## Checks on added lines")?;
        text.extend(checks.iter().map(|check| format!("- {}: {}\n", check.id, check.message)));
    }
    if !examples.is_empty() {
        writeln!(text, "\n## Examples")?;
        if owner.pin().is_ok_and(|pin| pin.is_builtin()) {
            writeln!(text, "{}", brief::SURROUNDING_CODE_WINS)?;
        }
        text.extend(examples.iter().map(|(name, code)| brief::example(name, code)));
    }
    if examples.is_empty() {
        writeln!(text, "\nThe pack has no example for this file. Follow the nearest file of its kind in the project.")?;
    }
    let value = json!({
        "path": path,
        "layer": layer.map(|layer| &layer.name),
        "rules": rules,
        "more_rules": further,
        "checks": checks,
        "examples": examples.iter().map(|(name, code)| json!({"path": name, "text": code})).collect::<Vec<_>>(),
    });
    cx.ui.result(&value, text)?;
    Ok(Exit::Done)
}
