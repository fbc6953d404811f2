//! Bringing a source folder's models into line with their description.

pub mod files;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use files::FileStep;
use gatewalk_openapi::changes::{self, Change};
use gatewalk_openapi::{
    Description, Features, Generated, LOCK_FILE, Lock, Operation, Operations, Package, Record, RecordedOperation,
    Settings, is_support_file,
};
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::{Project, RULES};
use gatewalk_sys::{fs, hash, text};

use crate::config::Config;
use crate::rules::Pack;

const USUAL_FOLDERS: [&str; 5] =
    ["app/src/main/kotlin", "app/src/main/java", "src/commonMain/kotlin", "src/main/kotlin", "src/main/java"];

#[derive(clap::Args)]
pub struct Choice {
    /// Add this operation, by its id or as "METHOD /path"
    #[arg(long = "operation", value_name = "ID")]
    operations: Vec<String>,
    /// Add every operation
    #[arg(long, conflicts_with = "operations")]
    all: bool,
    /// Take this operation out, with the models that only it needs
    #[arg(long, value_name = "ID")]
    without: Vec<String>,
    /// The feature's package, such as com.shop.cart [default: openapi.package]
    #[arg(long, value_name = "P", value_parser = |text: &str| Package::try_from(text.to_owned()))]
    package: Option<Package>,
    /// The source folder [default: openapi.out, or one like app/src/main/kotlin]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(serde::Serialize)]
pub struct Plan {
    /// The project's root, or else the folder that the command runs in.
    #[serde(skip)]
    pub root: PathBuf,
    /// Only the files that are not as they should be.
    #[serde(rename = "files")]
    pub steps: Vec<FileStep>,
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
    pub features: BTreeMap<Package, BTreeMap<String, RecordedOperation>>,
    /// The routes that were named.
    #[serde(skip)]
    pub chosen: BTreeSet<String>,
}

pub fn plan(description: &Description, source: &str, dir: &Path, choice: &Choice) -> Result<Plan> {
    let project = Project::around(dir);
    let root = project.as_ref().map_or(dir, |it| &it.root).to_owned();
    let settings = project.as_ref().map(settings).transpose()?.unwrap_or_default();
    let out = choice.out.as_ref().map_or_else(|| usual_folder(&root, &settings), |out| Ok(dir.join(out)))?;
    let out = fs::resolve(&out);
    let before = Lock::load(&out.join(LOCK_FILE))?;

    let (source, package) = (lasting_name(source, dir, &root), choice.package.as_ref().or(settings.package.as_ref()));
    let (mut lock, operations) = (before.clone(), description.operations());
    let index = lock.position(&source, &description.title(), &operations, package).unwrap_or_else(|| {
        lock.descriptions.push(Record { source, ..Record::default() });
        lock.descriptions.len() - 1
    });
    let old = &lock.descriptions[index];
    let chosen = chosen(&operations, choice)?;
    if chosen.is_empty() && old.features.is_empty() {
        let problem = Problem::usage(format!("no models of this description are in {} yet", files::shown(&root, &out)));
        return Err(problem.hint("choose some with --operation ID or --all; --list shows the operations").into());
    }
    let features = features(&operations, old, &chosen, package, choice)?;
    let Generated { files, record, warnings } =
        gatewalk_openapi::generate(description, &features, old, &settings.conventions()?)?;

    let others = lock.descriptions.iter().enumerate().filter(|(at, _)| *at != index).map(|(_, other)| other);
    let theirs: BTreeMap<_, _> = others.flat_map(|it| it.files.iter().map(|file| (file, &it.source))).collect();
    if let Some((file, other)) = theirs.iter().find(|(file, _)| files.contains_key(**file) && !is_support_file(file)) {
        let problem = Problem::new(format!("{file} holds a model of another description, {other}"));
        return Err(problem.hint("give each description packages of its own, with --package").into());
    }
    let only_ours = old.files.iter().filter(|file| !theirs.contains_key(file));
    let (changes, mut steps) = (changes::between(old, &record), files::steps(&root, &out, files, only_ours)?);
    let features = record.features.clone();
    lock.descriptions[index] = record;
    lock.descriptions.retain(|it| !it.features.is_empty());
    if lock != before {
        steps.push(FileStep::of_lock(&root, &out, &lock, &before)?);
    }
    Ok(Plan { root, steps, changes, warnings, features, chosen: chosen.iter().map(|it| it.route.clone()).collect() })
}

fn settings(project: &Project) -> Result<Settings> {
    Ok(Config::of(project)?.openapi.or(Pack::open(&project.path(RULES))?.manifest().openapi.clone()))
}

fn usual_folder(root: &Path, settings: &Settings) -> Result<PathBuf> {
    let Some(out) = &settings.out else {
        let found = USUAL_FOLDERS.iter().map(|folder| root.join(folder)).find(|folder| folder.is_dir());
        let problem = || Problem::usage("there is no source folder such as app/src/main/kotlin here");
        return Ok(found.ok_or_else(|| problem().hint("name one with --out DIR, or as `out` under [openapi]"))?);
    };
    // The setting may have come through git.
    match fs::resolve(&root.join(out)) {
        folder if folder.starts_with(root) => Ok(folder),
        _ => Err(Problem::new(format!("openapi.out, {}, lies outside the project", text::code(out)))
            .hint("write it like \"app/src/main/kotlin\"")
            .into()),
    }
}

/// A name for the description that holds on a colleague's machine too.
fn lasting_name(source: &str, dir: &Path, root: &Path) -> String {
    if gatewalk_openapi::is_address(source) {
        // A query may choose among several descriptions, and may hold a token.
        return source
            .split_once('?')
            .map_or(source.into(), |(address, query)| format!("{address}?{}", hash::short(query)));
    }
    let file = fs::resolve(&dir.join(source));
    fs::relative(root, &file)
        .unwrap_or_else(|| format!("../{}", file.file_name().unwrap_or_default().to_string_lossy()))
}

fn chosen<'a>(operations: &'a Operations, choice: &Choice) -> Result<Vec<&'a Operation>> {
    match (choice.all, operations.faults.first()) {
        (true, Some(fault)) => {
            Err(Problem::new(format!("{fault:#}")).hint("correct it, or choose others with --operation").into())
        }
        (true, None) => Ok(operations.all.iter().collect()),
        (false, _) => choice.operations.iter().map(|name| Ok(operations.find(name)?)).collect(),
    }
}

/// What the features have had so far and the description still has, with the additions and without the removals.
fn features<'a>(
    operations: &'a Operations,
    old: &Record,
    chosen: &[&'a Operation],
    package: Option<&Package>,
    choice: &Choice,
) -> Result<Features<'a>> {
    let mut features = Features::new();
    for (feature, route, recorded) in
        old.features.iter().flat_map(|(it, all)| all.iter().map(move |(route, op)| (it, route, op)))
    {
        let found = match recorded.find(route, operations) {
            Some(found) => found,
            None if operations.faults.is_empty() => continue,
            // Its path may be one that cannot be read, and its models must not go for that.
            None => operations.find(route)?,
        };
        features.entry(feature.clone()).or_default().insert(&found.route, found);
    }
    if !chosen.is_empty() {
        let only = old.features.keys().next().filter(|_| old.features.len() == 1);
        let package = package.or(only).ok_or_else(|| {
            Problem::usage("the models need a package")
                .hint("give one like --package com.shop.cart, or as `package` under [openapi]")
        })?;
        features.entry(package.clone()).or_default().extend(chosen.iter().map(|it| (&*it.route, *it)));
    }
    let is_gone = |name: &&String| {
        let mut recorded = old.features.values().flatten();
        recorded
            .any(|(route, it)| (route == *name || it.id.as_ref() == Some(name)) && it.find(route, operations).is_none())
    };
    for name in choice.without.iter().filter(|name| !is_gone(name)) {
        let route = &*operations.find(name)?.route;
        let meant = features.iter_mut().filter(|(it, _)| choice.package.as_ref().is_none_or(|named| named == *it));
        if meant.filter_map(|(_, all)| all.remove(route)).count() == 0 {
            return Err(Problem::usage(format!("{route} has no models here, so none can be taken out")).into());
        }
    }
    Ok(features)
}
