//! What a lint campaign has to know of Android's resources and of its lint.

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_jvm::build::file_name;

use super::reports::Finding;

/// These depend on what has been published, or on what Gradle has downloaded, and so come and go with no edit.
const ABOUT_VERSIONS: [&str; 6] = [
    "AndroidGradlePluginVersion",
    "GradleDependency",
    "NewerVersionAvailable",
    "OldTargetApi",
    "OutdatedLibrary",
    "SimilarGradleDependency",
];
const UNUSED: &str = "UnusedResources";

pub fn is_about_versions(finding: &Finding) -> bool {
    ABOUT_VERSIONS.contains(&finding.rule.as_str())
}

/// The path up to `res`, the resource's folder and its file, if `path` is a resource's.
fn parts(path: &str) -> Option<[&str; 3]> {
    let (folder, file) = path.rsplit_once('/')?;
    let (res, folder) = folder.rsplit_once('/')?;
    (res == "res" || res.ends_with("/res")).then_some([res, folder, file])
}

/// One name for a resource's file under any qualifier and in any format, so that a moved one keeps its findings.
pub fn without_qualifiers(path: &str) -> String {
    let Some([res, folder, file]) = parts(path) else { return path.into() };
    let first = |text: &'_ str, mark| text.split(mark).next().unwrap_or_default().to_owned();
    format!("{res}/{}/{}", first(folder, '-'), first(file, '.'))
}

/// Whether a fix is likely to add, move or remove a resource.
pub fn concerns_resources(finding: &Finding) -> bool {
    finding.related.iter().chain([&finding.file]).any(|file| parts(file).is_some())
        || file_name(&finding.file) == "AndroidManifest.xml"
        || finding.message.contains("resource")
}

/// For each file, the first of those that have to be fixed together with it. Unused resources refer to each other
/// without lint saying so, and a build breaks if only some of them go.
pub fn belonging_together<'a>(findings: impl Iterator<Item = &'a Finding>) -> BTreeMap<&'a str, &'a str> {
    let mut files_by_tie: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    let mut ties_by_file: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for finding in findings {
        let files = finding.related.iter().chain([&finding.file]).map(|file| without_qualifiers(file));
        for tie in files.chain((finding.rule == UNUSED).then(|| UNUSED.into())) {
            files_by_tie.entry(tie.clone()).or_default().insert(&finding.file);
            ties_by_file.entry(&finding.file).or_default().insert(tie);
        }
    }
    let mut firsts = BTreeMap::new();
    for &first in ties_by_file.keys() {
        let mut waiting = vec![first];
        while let Some(file) = waiting.pop() {
            if !firsts.contains_key(file) {
                firsts.insert(file, first);
                waiting.extend(ties_by_file[file].iter().filter_map(|tie| files_by_tie.remove(tie)).flatten());
            }
        }
    }
    firsts
}
