//! Names that the project declares or generates, which no library can confirm or refute.

use std::collections::HashSet;

use anyhow::Result;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::Project;
use regex::Regex;

const GENERATED_NAMES: [&str; 6] = ["R", "R2", "BR", "BuildConfig", "Manifest", "DataBindingComponent"];
const GENERATED_STARTS: [&str; 5] = ["Hilt_", "Dagger", "AutoValue_", "Generated", "DataBinderMapper"];
const SOURCES: [&str; 7] = ["*.kt", "*.java", "*.groovy", "*.scala", "*.proto", "*.aidl", "*.thrift"];
const GENERATOR_SETTINGS: [&str; 6] =
    ["*.gradle", "*.gradle.kts", "*pom.xml", "*AndroidManifest.xml", "*.proto", "*.avsc"];

/// Whether `name` looks like the output of a generator that writes into a library's package. Other generators write
/// into the project's package, or one of their own.
pub fn looks_generated(name: &str) -> bool {
    let is_generated = |part: &str| {
        let has_underscore = part.starts_with(char::is_uppercase) && part.contains('_');
        GENERATED_NAMES.contains(&part)
            || GENERATED_STARTS.iter().any(|start| part.starts_with(start))
            || has_underscore && part.contains(char::is_lowercase)
    };
    name.split('.').any(|part| part == "generated" || is_generated(part))
        || name.contains(".databinding.") && name.ends_with("Binding")
}

/// The packages that source files are in, and those that build files name as places for generated code.
pub fn packages(project: &Project) -> Result<HashSet<String>> {
    let declared = r"package[ \t]+([\w.$`]+)[ \t\r]*(?:[;/]|$)";
    let configured = r#"(?:[pP]ackage|[nN]amespace|applicationId)[^.]*(?:\.set\()?["'>]([\w.$`]+)["'<]"#;
    let has_submodules = project.checkout.top.join(".gitmodules").exists();
    let mut packages = HashSet::new();
    for (pattern, files) in [(declared, &SOURCES[..]), (configured, &GENERATOR_SETTINGS[..])] {
        let pattern = Regex::new(pattern)?;
        for reach in ["--untracked"].into_iter().chain(has_submodules.then_some("--recurse-submodules")) {
            let grep = ["-c", "submodule.recurse=false", "grep", "-h", "--text", "--no-color", reach];
            let words = ["--extended-regexp", "-e", "[pP]ackage|[nN]amespace|applicationId", "--"];
            let lines = Git::at(&project.root).args(grep).args(words).args(files).answer()?.unwrap_or_default();
            let found = lines.lines().flat_map(|line| pattern.captures_iter(line));
            packages.extend(found.map(|found| found[1].replace('`', "")));
        }
    }
    Ok(packages)
}

/// Whether `package` starts as one of the project's own does, where a generator may put anything.
pub fn may_hold(own: &HashSet<String>, package: &str) -> bool {
    // Many unrelated owners share these first two parts.
    let is_shared = ["com.google.", "com.github.", "io.github."].iter().any(|start| package.starts_with(start));
    let is_domain = package.split('.').next().is_some_and(|first| first.len() <= 3);
    let parts = 1 + usize::from(is_domain) + usize::from(is_shared);
    let start = |name: &str| name.split('.').take(parts).collect::<Vec<_>>().join(".");
    let wanted = start(package);
    own.iter().any(|own| start(own) == wanted || super::is_within(package, own))
}

/// Whether a build has generated sources in `package`.
pub fn is_generated(project: &Project, package: &str) -> bool {
    let pattern = format!(":(glob)**/generate*/**/{}/*", package.replace('.', "/"));
    let found = Git::at(&project.root).args(["ls-files", "--others", "--", &pattern]).answer();
    !found.is_ok_and(|files| files.is_some_and(|files| files.is_empty()))
}
