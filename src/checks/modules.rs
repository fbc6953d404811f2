//! The checks of single Gradle or Maven modules.

use std::collections::BTreeSet;

use anyhow::Result;
use gatewalk_jvm::build::template::{self, Values};
use gatewalk_jvm::build::{BuildTool, Layout, Module, folders_above};
use gatewalk_sys::project::Project;

use crate::config::Config;

/// The commands that check a module of each tool, not yet filled in.
pub fn templates(project: &Project, config: &Config, is_campaign: bool) -> Vec<(BuildTool, String)> {
    if let Some(own) = &config.run.module_check {
        return BuildTool::ALL.map(|tool| (tool, own.clone())).into_iter().filter(|_| !own.is_empty()).collect();
    }
    if !is_campaign {
        return Vec::new();
    }
    let root = &project.root;
    let can_run =
        |tool: &BuildTool| tool.has_wrapper_in(root) || (tool.has_root_in(root) && tool.installed().is_some());
    let command = |tool: BuildTool| {
        let arguments = match tool {
            BuildTool::Gradle => "{module}:test",
            BuildTool::Maven => "-B -q test -pl {module} -am",
        };
        (tool, format!("{} {arguments}", tool.shell_word(root)))
    };
    BuildTool::ALL.into_iter().filter(can_run).map(command).collect()
}

/// A root with no sources, and build logic, have no tests that the root's build can run.
fn has_tests_to_run(project: &Project, module: &Module) -> bool {
    let is_another_build =
        |dir: &str| dir == "buildSrc" || (!dir.is_empty() && BuildTool::Gradle.has_root_in(&project.path(dir)));
    project.path(&module.path("src")).exists() && !folders_above(&module.path("")).any(is_another_build)
}

/// The modules of `files` that have a check, each with its command.
pub fn commands<'a, 'f>(
    project: &Project,
    templates: &[(BuildTool, String)],
    layout: &'a Layout,
    files: impl IntoIterator<Item = &'f String>,
) -> Result<Vec<(Module<'a>, String)>> {
    let mut commands = Vec::new();
    for module in files.into_iter().map(|file| layout.module_of(file)).collect::<BTreeSet<_>>() {
        let template = templates.iter().find(|(tool, _)| Some(*tool) == module.tool);
        if let Some((_, template)) = template.filter(|_| has_tests_to_run(project, &module)) {
            commands.push((module, template::fill(template, &Values { module, ..Values::default() })?));
        }
    }
    Ok(commands)
}
