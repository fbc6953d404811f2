//! The JUnit XML that one run wrote. Only the places where runners put it are looked at.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gatewalk_sys::fs;
use walkdir::WalkDir;

use super::Finished;
use super::tally::{Tally, scoped};
use crate::checks::junit::{self, Case, CaseResult};

const MANIFESTS: [&str; 5] = ["build.gradle", "build.gradle.kts", "pom.xml", "package.json", "pyproject.toml"];
/// Within a module.
const PLACES: [&str; 4] = ["build/test-results", "target/surefire-reports", "target/failsafe-reports", "junit.xml"];
const MAX_DEPTH: usize = 3;
const MAX_BYTES: u64 = 64 << 20;

pub fn read(run: &Finished) -> Tally {
    let mut tally = Tally::default();
    let mut seen = BTreeSet::new();
    for (module, place) in places(run) {
        for file in WalkDir::new(place).max_depth(MAX_DEPTH).sort_by_file_name().into_iter().flatten() {
            let is_fresh =
                || file.metadata().ok().and_then(|it| it.modified().ok()).is_some_and(|at| at >= run.started);
            let path = fs::normalize(file.path());
            if path.extension().is_none_or(|end| end != "xml") || !is_fresh() || !seen.insert(path.clone()) {
                continue;
            }
            let name = fs::relative(run.root, &path).unwrap_or_else(|| path.display().to_string());
            let Some(cases) = cases(&path) else {
                tally.doubt("a report cannot be read", &name);
                continue;
            };
            let folder = name.rsplit_once('/').map_or(name.as_str(), |(folder, _)| folder);
            tally.count(folder, 0, cases.iter().filter(|case| case.result != CaseResult::Skipped).count());
            tally.skipped += cases.iter().filter(|case| case.result == CaseResult::Skipped).count();
            let failed = cases.iter().filter(|case| matches!(case.result, CaseResult::Failed(_)));
            tally.named.extend(failed.map(|case| scoped(&format!("{} > {}", case.class, case.name), module)));
        }
    }
    tally
}

/// Each file or folder that may hold reports, with its module.
fn places<'a>(run: &Finished<'a>) -> Vec<(&'a str, PathBuf)> {
    let nested = run.files.iter().filter_map(|file| file.rsplit_once('/')).filter(|(_, name)| MANIFESTS.contains(name));
    let modules: BTreeSet<_> = nested.map(|(folder, _)| folder).chain([""]).collect();
    let usual = modules.into_iter().flat_map(|module| PLACES.map(|place| (module, run.root.join(module).join(place))));
    let named = regex!(r#"[^\s='"]+\.xml\b"#).find_iter(run.command).map(|file| ("", run.root.join(file.as_str())));
    usual.chain(named).collect()
}

/// XML of another kind has no cases. `None` if the file cannot be read.
fn cases(file: &Path) -> Option<Vec<Case>> {
    file.metadata().ok().filter(|file| file.len() <= MAX_BYTES)?;
    junit::read(&fs::decode(&std::fs::read(file).ok()?)).ok().map(Option::unwrap_or_default)
}
