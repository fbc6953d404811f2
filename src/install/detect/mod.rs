//! Proposals for a new project, from its CI, its task runner and its build files. Nothing is run.

mod ci;
mod commands;
mod folder;
mod gradle_tasks;
mod stacks;
#[cfg(test)]
mod tests;
mod xcode;

use std::path::Path;

use commands::{Check, Purpose};
use folder::Folder;
use gatewalk_sys::text;
use itertools::Itertools;

use crate::config::Platform;
use crate::hosts::Host;

const MAX_LINTS: usize = 3;

/// What goes under `[verify]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checks {
    pub commands: Vec<String>,
    pub folders: Vec<String>,
}

/// The hosts on this machine, or the default ones if it shows none.
pub fn hosts() -> Vec<Host> {
    let found: Vec<_> = Host::ALL.into_iter().filter(|host| host.detected()).collect();
    if found.is_empty() { Host::DEFAULT.into() } else { found }
}

pub fn platform(root: &Path) -> Platform {
    let folder = Folder::top(root);
    if folder.is_android() {
        Platform::Android
    } else if xcode::container(&folder).is_some() || folder.text("Package.swift").contains(".iOS(") {
        Platform::Ios
    } else {
        Platform::Generic
    }
}

pub fn checks(root: &Path) -> Checks {
    let (top, of_ci) = (Folder::top(root), ci::checks(root));
    let has_ci_tests = |folder: &Folder| of_ci.iter().any(|(at, it)| *at == folder.path && it.purpose == Purpose::Test);
    let own = of_folder(&top, &of_ci);
    let is_tested = own.iter().any(|check| check.purpose == Purpose::Test);
    // Tests at the top are taken to cover what lies below, unless CI tests a folder by itself.
    let is_covered = |app: &Folder| is_tested && !has_ci_tests(app) && (has_ci_tests(&top) || app.is_built_by(&own));
    let apps = top.apps().into_iter().filter(|app| !is_covered(app) && (!app.is_sample() || has_ci_tests(app)));
    let mut checks = Checks { commands: own.iter().map(|check| check.command.clone()).collect(), folders: Vec::new() };
    for app in apps {
        let (of_app, place) = (of_folder(&app, &of_ci), text::quoted(&app.path));
        checks.commands.extend(of_app.iter().map(|check| format!("cd {place} && {}", check.command)));
        checks.folders.extend((!of_app.is_empty()).then_some(app.path));
    }
    checks
}

/// Why files that would have had a say in the proposal had none.
pub fn unreadable(root: &Path) -> Vec<String> {
    let top = Folder::top(root);
    let fault = |(folder, name): (&Folder, &str)| {
        let error = serde_json::from_str::<serde_json::Value>(&folder.text(name)).err().filter(|_| folder.has(name))?;
        Some(format!("{}: {error}", Path::new(&folder.path).join(name).display()))
    };
    let apps = top.apps();
    let manifests = [&top].into_iter().chain(&apps).cartesian_product(["package.json", "composer.json"]);
    ci::unreadable(root).into_iter().chain(manifests.filter_map(fault)).collect()
}

/// What CI runs there, with the tests of the task runner or of the build files if CI shows none.
fn of_folder(folder: &Folder, of_ci: &[(String, Check)]) -> Vec<Check> {
    let here = || of_ci.iter().filter(|(at, _)| *at == folder.path).map(|(_, check)| check.clone());
    let of = |purpose| here().filter(move |check| check.purpose == purpose).unique_by(|check| check.command.clone());
    // Further runs of one program are mostly other versions or feature sets, so the plainest stands for them all.
    let tests = of(Purpose::Test).sorted_by_key(Check::rank).unique_by(|check| check.stack).collect_vec();
    let tests = match tests.first() {
        Some(first) if first.stack.is_none() => vec![first.clone()],
        Some(_) => tests.into_iter().filter(|check| check.stack.is_some()).collect(),
        None => folder.task_runner().map_or_else(|| stacks::checks(folder), |check| vec![check]),
    };
    let is_given = |purpose| tests.iter().any(|check| check.purpose == purpose);
    let lints = of(Purpose::Lint).take(MAX_LINTS);
    let build = of(Purpose::Build).filter(|build| !is_given(Purpose::Build) && build.is_needed_beside(&tests)).take(1);
    let all = lints.chain(build).chain(tests.iter().cloned()).unique_by(|check| check.command.clone());
    commands::with_gradle_joined(all.sorted_by_key(|check| check.purpose).collect())
}
