//! `rules new` and `rules validate`, for whoever writes a pack.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::{Exit, Fault, Problem};
use gatewalk_sys::fs;
use gatewalk_sys::project::{Project, RULES};
use serde_json::json;

use super::{Cx, count, render_skills};
use crate::rules;
use crate::rules::{MANIFEST, Pack, scaffold};

#[derive(clap::Args)]
pub struct ValidateArgs {
    /// The pack's folder [default: this folder if it is a pack, else the project's copy]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct NewArgs {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Propose layers and examples from this repository, or copy `builtin:android`
    #[arg(long, value_name = "REPO")]
    from: Option<String>,
}

pub fn validate(cx: &Cx, args: ValidateArgs) -> Result<Exit> {
    let dir = match (args.folder, Project::around(&cx.dir)) {
        (Some(folder), _) => fs::resolve(&cx.dir.join(folder)),
        (None, Some(project)) if !cx.dir.join(MANIFEST).exists() => project.installed_root.join(RULES),
        (None, _) => cx.dir.clone(),
    };
    if !dir.is_dir() {
        let problem = Problem::new(format!("there is no folder {}", dir.display()));
        return Err(problem.hint(format!("name the folder that holds {MANIFEST}")).into());
    }
    let rules::validate::Judged { files, mut findings } = rules::validate::folder(&dir)?;
    let pack = Pack::from_files(files.clone()).ok();
    let with_skills = |pack: &&Pack| pack.overlays().is_some() || !pack.manifest().skills.is_empty();
    if let Some(pack) = pack.as_ref().filter(with_skills)
        && let Err(error) = render_skills(pack, &files)
    {
        findings.faults.push(Fault::new(
            pack.overlays().unwrap_or(MANIFEST),
            None,
            format!("{error:#}"),
            "fix each of these",
        ));
    }
    let valid = findings.faults.is_empty();
    let mut text: String = findings.faults.iter().map(|fault| format!("{fault}\n")).collect();
    text.extend(findings.warnings.iter().map(|warning| format!("warning: {warning}\n")));
    if let Some(pack) = pack.filter(|_| valid) {
        let (layers, checks) = (count(pack.layers().len(), "layer"), count(pack.checks().len(), "check"));
        writeln!(text, "{} is valid: {layers}, {checks}.", pack.title())?;
    } else {
        writeln!(text, "{} in {}.", count(findings.faults.len(), "fault"), dir.display())?;
    }
    cx.ui
        .result(&json!({"dir": dir, "valid": valid, "faults": findings.faults, "warnings": findings.warnings}), text)?;
    Ok(if valid { Exit::Done } else { Exit::Refused })
}

pub fn new(cx: &Cx, args: NewArgs) -> Result<Exit> {
    let dir = fs::resolve(&cx.dir.join(&args.folder));
    let layers = scaffold::create(&dir, args.from.as_deref(), &cx.dir)?;
    let mut text = format!("Started a pack in {}.\n", dir.display());
    for layer in &layers {
        writeln!(text, "\n{}: {} in {}", layer.name, count(layer.files, "file"), layer.paths.join(", "))?;
        text.extend(layer.examples.iter().map(|example| format!("  example: {example}\n")));
    }
    if !layers.is_empty() {
        writeln!(text, "\nThese are guesses from names and sizes. Agents copy the examples, so keep only good ones.")?;
    } else if args.from.is_some_and(|from| !from.starts_with("builtin")) {
        writeln!(text, "No common layer showed in the repository's file and folder names, so none is proposed.")?;
    }
    writeln!(text, "Next: edit it as its README.md says, then run `gatewalk rules use` with its path in a project.")?;
    cx.ui.result(&json!({"dir": dir, "layers": layers}), text)?;
    Ok(Exit::Done)
}
