//! Which of a build's libraries each source set compiles against, as Gradle has told it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Classpath, Gap};

/// One compile classpath of one module.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scope {
    /// The module's folder from the project's root, which is empty for the root itself.
    pub module: String,
    /// Gradle's name for it, like `debugUnitTestCompileClasspath`.
    pub name: String,
    /// Positions among the entries of the whole classpath.
    pub entries: Vec<usize>,
    pub gaps: Vec<Gap>,
    /// Whether it takes code from another build or a wrapped archive, whose packages are not known.
    pub has_foreign_code: bool,
}

impl Scope {
    pub fn is_for_tests(&self) -> bool {
        words(&self.name).contains("test")
    }
}

/// What one source set compiles against.
pub struct SourceSet {
    /// Like `the main code of app`.
    pub title: String,
    pub classpath: Classpath,
    /// Whether a package that is in none of the entries and none of the project's files is certainly absent.
    pub is_complete: bool,
}

/// Which of a module's code can use a library, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Main,
    Tests,
    Nothing,
}

/// `debugUnitTest` is `debug`, `unit` and `test`.
fn words(name: &str) -> BTreeSet<String> {
    let spaced: String = name.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it])).collect();
    spaced.to_lowercase().split_whitespace().filter(|it| !["main", "common"].contains(it)).map(String::from).collect()
}

/// The modules that compile against each file, and whether only their tests do.
pub fn users(whole: &Classpath, scopes: &[Scope]) -> HashMap<PathBuf, BTreeMap<String, Reach>> {
    let mut users = HashMap::<_, BTreeMap<_, _>>::new();
    for scope in scopes {
        let reach = if scope.is_for_tests() { Reach::Tests } else { Reach::Main };
        for entry in scope.entries.iter().filter_map(|at| whole.entries.get(*at)) {
            let known = users.entry(entry.file.clone()).or_default().entry(scope.module.clone()).or_insert(reach);
            *known = reach.min(*known);
        }
    }
    users
}

/// The module and the source set of a file, if it lies in one of those that `scopes` know.
pub fn place<'a>(scopes: &[Scope], path: &'a str) -> Option<(&'a str, &'a str)> {
    let starts = path.match_indices("src/").map(|(at, _)| at).filter(|at| *at == 0 || path[..*at].ends_with('/'));
    let places = starts.filter_map(|at| Some((path[..at].trim_end_matches('/'), path[at + 4..].split_once('/')?.0)));
    places.filter(|(module, _)| scopes.iter().any(|scope| scope.module == *module)).last()
}

/// All variants count, so that nothing is refused which one of them has. `None` for a source set that is not known.
pub fn source_set(whole: &Classpath, scopes: &[Scope], (module, set): (&str, &str)) -> Option<SourceSet> {
    let wanted = words(set);
    let is_test = wanted.contains("test");
    let fits = |scope: &&Scope| {
        let has = words(&scope.name);
        let is_for_a_device = |words: &BTreeSet<String>| words.contains("android") && !words.contains("unit");
        scope.module == module
            && has.is_superset(&wanted)
            && has.contains("test") == is_test
            && (set.starts_with("common") || !is_test || is_for_a_device(&has) == is_for_a_device(&wanted))
    };
    let own: Vec<_> = scopes.iter().filter(fits).collect();
    // A variant that was never built lacks files, which shared code cannot depend on alone.
    let is_complete = own.iter().any(|scope| scope.gaps.is_empty());
    let numbers: BTreeSet<_> = own.iter().flat_map(|scope| &scope.entries).copied().collect();
    let platforms = whole.entries.iter().filter(|entry| entry.is_android_jar());
    let entries = numbers.iter().filter_map(|at| whole.entries.get(*at)).chain(platforms).cloned().collect();
    let absent = own.iter().filter(|_| !is_complete).flat_map(|scope| &scope.gaps);
    let gaps = absent.chain(whole.gaps.iter().filter(|gap| matches!(gap, Gap::Sdk(_)))).cloned().collect();
    (!own.is_empty()).then(|| SourceSet {
        title: format!(
            "the `{set}` source set{}",
            if module.is_empty() { String::new() } else { format!(" of {module}") }
        ),
        classpath: Classpath { entries, gaps, ..whole.clone() },
        is_complete: is_complete && !own.iter().any(|scope| scope.has_foreign_code),
    })
}

#[cfg(test)]
mod tests {
    use super::super::{Entry, Origin};
    use super::*;

    #[test]
    fn a_source_set_gets_the_classpaths_of_its_variants_and_of_no_others() {
        let names = ["demoDebug", "paidRelease", "demoDebugUnitTest", "demoDebugAndroidTest", "jvm", "jvmTest"];
        let scope = |(at, name)| Scope {
            module: if at < 4 { "app" } else { "core/net" }.into(),
            name: format!("{name}CompileClasspath"),
            entries: vec![at],
            gaps: Vec::new(),
            has_foreign_code: false,
        };
        let scopes: Vec<_> = names.into_iter().enumerate().map(scope).collect();
        let entries = names.map(|name| Entry::new(None, Origin::Resolved, name.into())).into();
        let whole = Classpath { entries, ..Classpath::default() };
        for (path, expected) in [
            ("app/src/main/kotlin/src/a/A.kt", Some("demoDebug paidRelease")),
            ("app/src/paid/A.kt", Some("paidRelease")),
            ("app/src/test/A.kt", Some("demoDebugUnitTest")),
            ("app/src/androidTestDemo/A.kt", Some("demoDebugAndroidTest")),
            ("app/src/sharedTest/A.kt", None),
            ("core/net/src/commonMain/A.kt", Some("jvm")),
            ("core/net/src/commonTest/A.kt", Some("jvmTest")),
            ("tools/src/main/A.kt", None),
        ] {
            let found = place(&scopes, path).and_then(|place| source_set(&whole, &scopes, place));
            let files = found.map(|it| Vec::from_iter(it.classpath.entries.iter().map(Entry::name)).join(" "));
            assert_eq!(files.as_deref(), expected, "{path}");
        }
    }
}
