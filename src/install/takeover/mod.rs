//! Taking a project over from gor-mobile. Its files are only ever read.

mod convert;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::home::{Home, user_dir};
use gatewalk_sys::project::Project;
use serde::Serialize;
use serde_json::Value;

use super::project::Request;
use super::target::InstallTarget;
use super::{Changes, InstallSummary, WriteMode, machine, step};
use crate::config::Platform;
use crate::plans::{plan_path, spec_path};
use crate::rules;
use crate::rules::{Pin, Resolver};

/// Its name, which it also puts on its hook groups and before its skills' names.
pub const TOOL: &str = "gor-mobile";
const DIR: &str = ".gor-mobile";
const MARKERS: [&str; 2] = [".gor-mobile/marker.json", ".gor-mobile.json"];

pub fn is_present(root: &Path) -> bool {
    MARKERS.iter().chain(&[DIR]).any(|name| root.join(name).exists())
}

/// The platform that its marker names.
pub fn platform(root: &Path) -> Option<Platform> {
    let marker = MARKERS.iter().find_map(|name| fs::read_text(&root.join(name)).ok()?)?;
    serde_json::from_str::<Value>(&marker).ok()?["platform"].as_str()?.parse().ok()
}

/// A change that was begun with the other tool.
pub struct Foreign {
    /// Such as `2026-03-02-cart`; a number is added if it is taken.
    pub name: String,
    pub title: String,
    /// Free text, which is not checked.
    pub spec: String,
    /// As near to our format as it could be brought; `next` lists what is left to fix.
    pub plan: String,
    pub finished: Vec<u32>,
    pub notes: String,
}

/// Makes a change of it, and returns that change's name.
pub type Adopt = fn(&Project, Foreign) -> Result<String>;

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub pack: bool,
    /// The specs and plans that were written.
    pub documents: Vec<String>,
    /// The unfinished changes, which are parked and await approval.
    pub changes: Vec<String>,
    /// What could not be imported, and why.
    pub notes: Vec<String>,
}

/// Imports its pack, specs, plans and progress into an installed project. What is there already is left alone.
pub fn import(
    target: &InstallTarget,
    home: &Home,
    summary: &mut InstallSummary,
    outcome: &mut Changes,
    adopt: Adopt,
) -> Result<Imported> {
    let mut imported = Imported::default();
    let folder = user_dir()?.join(DIR).join("rules");
    if folder.is_dir() && Pin::load(target.root())?.is_none_or(|pin| pin.is_builtin()) {
        let resolver = Resolver { home, root: Some(target.root()), platform: summary.config.platform };
        let use_pack = |pack: rules::Resolved| {
            anyhow::ensure!(rules::suits(&pack.pack()?, resolver.platform), "it is for another platform");
            super::sync(target, home, &Request { pack: Some(pack), ..Request::default() }, WriteMode::Apply)
        };
        match resolver.latest(&Pin::of(machine::as_text(&folder)?), target.root()).and_then(use_pack) {
            Ok((now, changed)) => {
                (*summary, imported.pack) = (now, true);
                outcome.saved.extend(changed.saved);
            }
            Err(error) => imported.notes.push(format!("its rules pack was not imported: {error:#}")),
        }
    }
    let _lock = machine::lock(home)?;
    let first_line = |plan: &PathBuf| fs::read_text(plan).ok()??.lines().next().map(String::from);
    let origins = step::files_below(&target.root().join(plan_path("any")).with_file_name(""))
        .iter()
        .filter_map(first_line)
        .collect();
    let mut importer =
        Importer { target, adopt, checks: &summary.config.verify.commands, used: BTreeSet::new(), origins, imported };
    let (specs, plans) = (documents(target.root(), "specs"), documents(target.root(), "plans"));
    for plan in &plans {
        let result = importer.plan(plan, &specs);
        importer.note_failure(plan, result);
    }
    for spec in &specs {
        let result = importer.lone_spec(spec);
        importer.note_failure(spec, result);
    }
    Ok(importer.imported)
}

fn documents(root: &Path, kind: &str) -> Vec<PathBuf> {
    let mut files = step::files_below(&root.join(DIR).join(kind).join(""));
    files.retain(|file| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")));
    files
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// `2026-03-02-cart-design.md` belongs to the change `2026-03-02-cart`.
fn change_of(spec: &Path) -> String {
    let stem = stem(spec);
    stem.strip_suffix("-design").unwrap_or(&stem).into()
}

fn topic(change: &str) -> &str {
    change.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '-')
}

struct Importer<'a> {
    target: &'a InstallTarget,
    adopt: Adopt,
    checks: &'a [String],
    /// The specs that went with a plan.
    used: BTreeSet<PathBuf>,
    /// The first line of each plan that Gatewalk has.
    origins: BTreeSet<String>,
    imported: Imported,
}

impl Importer<'_> {
    fn note_failure(&mut self, file: &Path, result: Result<()>) {
        let name = fs::relative(self.target.root(), file).unwrap_or_default();
        self.imported.notes.extend(result.err().map(|error| format!("{name} was not imported: {error:#}")));
    }

    fn checkpoint(&self, change: &str) -> Result<String> {
        let state = self.target.root().join(DIR).join("state");
        let before_0_3_4 = || fs::read_text(&state.join(format!("{change}.progress.md")));
        Ok(fs::read_text(&state.join(change).join("progress.md"))?.or(before_0_3_4()?).unwrap_or_default())
    }

    fn plan(&mut self, file: &Path, specs: &[PathBuf]) -> Result<()> {
        let change = stem(file);
        let checkpoint = self.checkpoint(&change)?;
        // A plan has no link to its spec, but its checkpoint has.
        let spec = (specs.iter().find(|spec| convert::names_spec(&checkpoint, &stem(spec))))
            .or_else(|| specs.iter().find(|spec| change_of(spec) == change))
            .or_else(|| specs.iter().rfind(|spec| topic(&change_of(spec)) == topic(&change)));
        self.used.extend(spec.cloned());
        // The copy may have another name, so it says where it came from.
        let origin = format!("<!-- Imported from {} -->", fs::relative(self.target.root(), file).unwrap_or_default());
        if self.origins.contains(&origin) {
            return Ok(());
        }
        let spec = spec.map(|spec| fs::read_text(spec)).transpose()?.flatten();
        let spec = spec
            .unwrap_or_else(|| format!("# {}\n\nImported from {TOOL} with no spec. See the plan.\n", topic(&change)));
        let plan = convert::plan(&format!("{origin}\n{}", fs::read_text(file)?.unwrap_or_default()), self.checks);
        match convert::finished_tasks(&plan, &checkpoint) {
            Some(finished) => {
                let title = topic(&change).replace('-', " ");
                let foreign = Foreign { name: change, title, spec, plan: plan.text, finished, notes: checkpoint };
                let change = (self.adopt)(&self.target.project(), foreign)?;
                self.imported.documents.extend([spec_path(&change), plan_path(&change)]);
                self.imported.changes.push(change);
                Ok(())
            }
            None => self.write(spec_path(&change), &spec).and_then(|()| self.write(plan_path(&change), &plan.text)),
        }
    }

    fn lone_spec(&mut self, file: &Path) -> Result<()> {
        if self.used.contains(file) {
            return Ok(());
        }
        self.write(spec_path(&change_of(file)), &fs::read_text(file)?.unwrap_or_default())
    }

    fn write(&mut self, path: String, text: &str) -> Result<()> {
        let file = self.target.root().join(&path);
        if !file.exists() {
            fs::write_atomic(&file, text)?;
            self.imported.documents.push(path);
        }
        Ok(())
    }
}
