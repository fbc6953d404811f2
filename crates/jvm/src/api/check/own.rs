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
    name.split('.').any(is_generated) || name.contains(".databinding.") && name.ends_with("Binding")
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
