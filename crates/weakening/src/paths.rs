//! What a file is, going by its path.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Go,
    Java,
    /// TypeScript is read as JavaScript.
    JavaScript,
    Kotlin,
    Python,
    Rust,
    Swift,
}

pub fn language(path: &str) -> Option<Language> {
    Some(match extension(path) {
        "go" => Language::Go,
        "java" | "groovy" => Language::Java,
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Language::JavaScript,
        "kt" => Language::Kotlin,
        "py" => Language::Python,
        "rs" => Language::Rust,
        "swift" => Language::Swift,
        _ => return None,
    })
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').unwrap_or_default().0
}

/// The name up to its first dot.
pub fn stem(path: &str) -> &str {
    name(path).split('.').next().unwrap_or_default()
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').unwrap_or_default().1
}

pub fn has_folder(path: &str, names: &[&str]) -> bool {
    folder(path).split('/').any(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
}

pub fn is_prose(path: &str) -> bool {
    matches!(extension(path), "md" | "mdx" | "rst" | "adoc")
}

/// Whether the file is someone else's, or a generator's.
pub fn is_foreign(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "vendor",
        "vendored",
        "_vendor",
        "third_party",
        "third-party",
        "node_modules",
        "site-packages",
        "Pods",
        "Carthage",
        "generated",
        "__generated__",
        "dist",
        ".yarn",
    ];
    const PARTS: &[&str] = &[".pb.", "_pb2", ".min.", ".generated.", "_generated.", ".gen."];
    has_folder(path, FOLDERS) || PARTS.iter().any(|part| name(path).contains(part))
}

/// Whether the file holds tests, their helpers or their data.
pub fn is_among_tests(path: &str) -> bool {
    // What a build ships can have any name, such as `SpeedTest.kt`.
    if path.starts_with("src/main/") || path.contains("/src/main/") {
        return false;
    }
    has_folder(path, &["test", "tests", "__tests__", "spec", "e2e", "testdata"])
        || folder(path).split('/').any(|folder| folder.ends_with("Test") || folder.ends_with("Tests"))
        || is_named_as_test(path)
        || stem(path) == "conftest"
}

/// Whether the name alone tells a runner that the file holds tests.
pub fn is_named_as_test(path: &str) -> bool {
    let (name, stem) = (name(path), stem(path));
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    match extension(path) {
        "go" => stem.ends_with("_test"),
        "kt" | "java" | "groovy" | "scala" | "swift" | "m" | "cs" | "php" => {
            ends_with(&["Test", "Tests", "Spec", "IT"]) || stem.contains("Tests+")
        }
        "py" | "rs" | "rb" | "sh" | "c" | "cc" | "cpp" | "dart" | "exs" => {
            matches!(stem, "test" | "tests")
                || stem.starts_with("test_")
                || stem.starts_with("test-")
                || ends_with(&["_test", "_tests", "_spec"])
        }
        "bats" => true,
        _ => {
            language(path).is_some()
                && (stem == "test" || [".test.", ".spec.", ".test-d.", ".cy."].iter().any(|part| name.contains(part)))
        }
    }
}

/// The stem of the file that a test file is named after: `cart` for `test_cart.py`.
pub fn subject(path: &str) -> &str {
    let stem = stem(path);
    let shorter = ["_test", "_tests", "Test", "Tests", "Spec"].iter().find_map(|ending| stem.strip_suffix(ending));
    shorter.or(stem.strip_prefix("test_")).unwrap_or(stem)
}
