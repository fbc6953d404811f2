//! Asking Gradle, through an init script.

use std::path::PathBuf;

use anyhow::{Context, Result};
use gatewalk_sys::fs;
use serde::Deserialize;

use super::{BuildToAsk, Resolution, with_path};
use crate::api::classpath::scopes::Scope;
use crate::api::classpath::{Entry, Gap, Origin};
use crate::build::gradle::init_script_args;

/// What `init.gradle` writes for one project.
#[derive(Deserialize)]
struct ProjectReport {
    folder: PathBuf,
    files: Vec<Reported>,
    scopes: Vec<ReportedScope>,
    /// The folders of all modules and included builds.
    others: Vec<PathBuf>,
    /// Whether it may compile against classes that are in none of its files.
    #[serde(default)]
    unlisted: bool,
}

#[derive(Deserialize)]
struct ReportedScope {
    name: String,
    files: Vec<PathBuf>,
    absent: Vec<String>,
}

#[derive(Deserialize)]
struct Reported {
    artifact: Option<String>,
    file: PathBuf,
    sources: Option<PathBuf>,
}

pub(super) fn ask(build: &BuildToAsk, answer: &mut Resolution) -> Result<()> {
    let (script, reports) = (build.scratch.join("init.gradle"), build.scratch.join("reports"));
    fs_err::write(&script, include_str!("init.gradle"))?;
    fs_err::create_dir(&reports)?;
    let mut command = build.command()?;
    command.args(init_script_args(&script));
    if !build.options.follows_build {
        // These two options keep Gradle and its Kotlin plugin from writing in the project.
        command.arg("--project-cache-dir").arg(build.scratch.join("gradle"));
        command.arg(with_path("-Pkotlin.project.persistent.dir=", &build.scratch.join("kotlin")));
    }
    command.arg(with_path("-PgatewalkReports=", &reports));
    command.arg(format!("-PgatewalkSources={}", build.options.sources)).arg("gatewalkClasspath");
    build.run(command)?;

    let written = fs_err::read_dir(&reports)?.collect::<Result<Vec<_>, _>>()?;
    anyhow::ensure!(!written.is_empty(), "Gradle ended without listing a classpath; see {}", build.log.display());
    for file in written {
        let report: ProjectReport =
            serde_json::from_slice(&fs_err::read(file.path())?).context("Gradle's answer is damaged")?;
        for Reported { artifact, file, sources } in report.files {
            let artifact = artifact.and_then(|text| text.parse().ok());
            answer.entries.insert(file.clone(), Entry { artifact, origin: Origin::Resolved, file, sources });
        }
        let has_foreign_code = report.unlisted || report.others.iter().any(|folder| !folder.starts_with(build.root));
        for ReportedScope { name, files, absent } in report.scopes {
            let gaps: Vec<_> =
                absent.into_iter().map(|name| name.parse().map_or(Gap::Unread(name), Gap::NotCached)).collect();
            answer.gaps.extend(gaps.iter().cloned());
            let scope = |module| (Scope { module, name, entries: Vec::new(), gaps, has_foreign_code }, files);
            answer.scopes.extend(fs::relative(build.root, &report.folder).map(scope));
        }
    }
    Ok(())
}
