//! The checks of single Gradle or Maven modules.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_jvm::build::template::{self, Values};
use gatewalk_jvm::build::{Layout, Module, Tool};
use gatewalk_sys::project::Project;

use crate::config::Config;

/// The commands that check a module of each tool, not yet filled in.
pub fn templates(project: &Project, config: &Config, is_campaign: bool) -> Vec<(Tool, String)> {
    if let Some(own) = &config.run.module_check {
        return [Tool::Gradle, Tool::Maven]
            .map(|tool| (tool, own.clone()))
            .into_iter()
            .filter(|_| !own.is_empty())
            .collect();
    }
    if !is_campaign {
        return Vec::new();
    }
    let has = |name: &str| project.path(name).is_file();
    let builds: [(_, &[&str], _, _, _); 2] = [
        (Tool::Gradle, &["settings.gradle", "settings.gradle.kts"], "gradlew", "gradle", "{module}:test"),
        (Tool::Maven, &["pom.xml"], "mvnw", "mvn", "-B -q test -pl {module} -am"),
    ];
    let command = |(tool, roots, wrapper, program, arguments): (Tool, &[&str], &str, &str, &str)| match has(wrapper) {
        true => Some((tool, format!("./{wrapper} {arguments}"))),
        false => (roots.iter().any(|root| has(root)) && which::which(program).is_ok())
            .then(|| (tool, format!("{program} {arguments}"))),
    };
    builds.into_iter().filter_map(command).collect()
}

/// A root with no sources, and build logic, have no tests that the root's build can run.
fn has_tests_to_run(project: &Project, module: &Module) -> bool {
    let has = |dir: &str, name: &str| project.path(dir).join(name).exists();
    let is_another_build = |dir: &str| {
        dir == "buildSrc" || (!dir.is_empty() && (has(dir, "settings.gradle") || has(dir, "settings.gradle.kts")))
    };
    has(module.dir, "src") && !gatewalk_jvm::build::folders_above(&module.path("")).any(is_another_build)
}

/// The modules of `files` that have a check, each with its command.
pub fn commands<'a, 'f>(
    project: &Project,
    templates: &[(Tool, String)],
    layout: &'a Layout,
    files: impl IntoIterator<Item = &'f String>,
) -> Result<Vec<(Module<'a>, String)>> {
    let mut commands = Vec::new();
    for module in files.into_iter().map(|file| layout.module_of(file)).collect::<BTreeSet<_>>() {
        let template = templates.iter().find(|(tool, _)| *tool == module.tool);
        if let Some((_, template)) = template.filter(|_| has_tests_to_run(project, &module)) {
            commands.push((module, template::fill(template, &Values { module, ..Values::default() })?));
        }
    }
    Ok(commands)
}
