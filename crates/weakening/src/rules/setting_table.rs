//! The settings of runners, builds and linters that decide how much a check demands.

use std::sync::OnceLock;

use regex::Regex;

use crate::{Kind, any_of, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Cargo,
    Eslint,
    Gradle,
    /// A file of patterns, such as `.eslintignore`.
    IgnoreFile,
    /// Jest, Vitest, Mocha and Playwright.
    JsRunner,
    Maven,
    Pytest,
    PythonLint,
    TypeScript,
    Xcode,
    /// Detekt, ktlint, Android Lint, SwiftLint and golangci-lint.
    OtherLint,
}

/// The tools that a file may configure.
pub fn tools(path: &str) -> &'static [Tool] {
    use Tool::*;
    let name = paths::name(path);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        "pyproject.toml" | "setup.cfg" | "tox.ini" => &[Pytest, PythonLint],
        "pytest.ini" | "pytest.toml" | "conftest.py" | ".coveragerc" => &[Pytest],
        "ruff.toml" | ".ruff.toml" | ".flake8" | "mypy.ini" | ".mypy.ini" | ".pylintrc" | "pylintrc" => &[PythonLint],
        "package.json" => &[JsRunner, Eslint],
        "pom.xml" | "maven.config" => &[Maven],
        "Cargo.toml" | "nextest.toml" | "clippy.toml" | ".clippy.toml" => &[Cargo],
        "config.toml" if path.ends_with(".cargo/config.toml") => &[Cargo],
        ".eslintignore" => &[IgnoreFile],
        "Package.swift" => &[Xcode],
        "gradle.properties" => &[Gradle],
        "lint.xml" | ".editorconfig" => &[OtherLint],
        _ if name.ends_with(".gradle") || name.ends_with(".gradle.kts") => &[Gradle],
        _ if matches!(paths::extension(path), "xctestplan" | "xcscheme") => &[Xcode],
        _ if starts(&["jest.config.", "vitest.config.", "vite.config.", ".mocharc", "playwright.config."]) => {
            &[JsRunner]
        }
        _ if starts(&[".eslintrc", "eslint.config.", "biome.json"]) => &[Eslint],
        _ if starts(&["tsconfig."]) => &[TypeScript],
        _ if starts(&[".golangci.", ".swiftlint."]) || (starts(&["detekt"]) && name.ends_with("ml")) => &[OtherLint],
        _ => &[],
    }
}

/// Which change of a setting makes the check easier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Easier {
    /// It gains a word, as a list of exclusions does.
    Grown,
    /// It loses a word.
    Shrunk,
    /// It loses a word, or appears where everything was taken before.
    Narrowed,
    Lowered,
    Raised,
}

pub struct Setting {
    pub tool: Tool,
    pub easier: Easier,
    pub kind: Kind,
    pub detail: &'static str,
    /// These are matched against a line with the lines that it is nested in before it, as in `[a] ▸ b = [ ▸ "c",`.
    /// If a pattern has a group, only the words in it count.
    patterns: &'static [&'static str],
    regex: OnceLock<Regex>,
}

impl Setting {
    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| any_of(self.patterns))
    }
}

type Outcome = (Kind, &'static str);

const EXCLUDED: Outcome = (Kind::TestExcluded, "a setting now leaves tests out");
const FORGIVEN: Outcome = (Kind::BuildSettingEdited, "a setting now lets a failure pass");
const RELAXED: Outcome = (Kind::BuildSettingEdited, "a strict setting was taken away");
const THRESHOLD: Outcome = (Kind::BuildSettingEdited, "a threshold was relaxed");
const SILENCED: Outcome = (Kind::LintSuppressed, "a setting now turns a lint rule off, or keeps it from some files");

const fn setting(tool: Tool, easier: Easier, (kind, detail): Outcome, patterns: &'static [&'static str]) -> Setting {
    Setting { tool, easier, kind, detail, patterns, regex: OnceLock::new() }
}

use Easier::*;
use Tool::*;

#[rustfmt::skip]
pub static SETTINGS: [Setting; 32] = [
    setting(Pytest, Grown, EXCLUDED, &[
        r"(?:addopts|pytest ).*(?:--ignore|--deselect|--co(?:llect-only)?\b|[ \x22'=]-k[ \x22'=]|-m[ \x22',]+not ).*",
        r"(?:norecursedirs|collect_ignore).*",
        r"pytest_ignore_collect.*|pytest_collection_modifyitems.*(?:items\[:\]|items\.(?:remove|clear|pop)|del items).*",
    ]),
    setting(Pytest, Narrowed, EXCLUDED, &[r"(?:testpaths|python_files|python_functions|python_classes) *=.*"]),
    setting(Pytest, Grown, FORGIVEN, &[r"exitstatus *= *[^=]+$|\.outcome *= *.passed|ignore_outcome *= *[tT]rue", r"commands.*(\|\| *true|[=▸] - \S+)"]),
    setting(Pytest, Shrunk, RELAXED, &[r"xfail_strict *= *[tT]rue|filterwarnings.*\b(error)(?:\x22|$)"]),
    setting(Pytest, Lowered, THRESHOLD, &[r"fail[-_]under[ =]+[0-9.]+"]),
    setting(PythonLint, Grown, SILENCED, &[
        r"(?:^|(?:ruff|flake8|lint|mypy|pyright|MESSAGES).*▸ )(?:lint\.)?(?:extend[-_])?(?:ignore|exclude|disable|disable_error_code) *=.*",
        r"per[-_]file[-_]ignores.*|ignore_errors *= *[tT]rue",
    ]),
    setting(PythonLint, Shrunk, SILENCED, &[r"(?:^|[ .-])select *=.*|(?:strict|disallow_\w+) *= *[tT]rue"]),
    setting(JsRunner, Grown, EXCLUDED, &[
        r"(?:(?:test|module)PathIgnorePatterns|testIgnore|testNamePattern|grepInvert).*",
        r"^(?:[^▸]*▸ )*test: \{(?: ▸)? exclude.*|^(?:(?:\{|module\.exports = \{) ▸ )?\x22?(?:ignore|exclude|grep)\x22?:.*",
    ]),
    setting(JsRunner, Shrunk, EXCLUDED, &[r"(?:testMatch|testRegex|\broots)\x22?:.*|test: \{(?: ▸)? include.*"]),
    setting(JsRunner, Grown, FORGIVEN, &[r"(?:passWithNoTests|dangerouslyIgnoreUnhandledErrors)\x22?: *true"]),
    setting(JsRunner, Lowered, THRESHOLD, &[r"(?:coverageThreshold|thresholds).*[0-9].*"]),
    setting(Eslint, Grown, SILENCED, &[
        r"rules\x22?:.*(?:\boff\b|: *\[? *0\b).*|\b(?:ignores|ignorePatterns|eslintIgnore|globalIgnores)\b.*",
    ]),
    setting(IgnoreFile, Grown, SILENCED, &[r"^[^!].*"]),
    setting(TypeScript, Grown, RELAXED, &[r"\x22(?:strict|noImplicit|noUnused)\w*\x22: *false|\x22noCheck\x22: *true"]),
    setting(TypeScript, Shrunk, RELAXED, &[r"\x22strict\x22: *true"]),
    setting(Gradle, Grown, FORGIVEN, &[
        r"[iI]gnoreFailures(?: *=|\.set\(|\()? *true|(?:[aA]bortOnError|[fF]ailOn\w+|checkReleaseBuilds)(?: *=|\.set\(|\()? *false",
    ]),
    setting(Gradle, Grown, EXCLUDED, &[
        r"excludeTestsMatching.*|includeTestsMatching.*|exclude(?:Tags|Categories).*",
        r"(?:\btest|Test)\b[^▸]*(?:[{.]|▸)(?: ▸ filter \{)?(?: ▸)? *(?:exclude[ (]+[\x22'][^▸]*[*/][^▸]*|(?:isE|e)nabled *=? *false|onlyIf *\{ *false.*)",
    ]),
    setting(Gradle, Shrunk, RELAXED, &[r"[wW]arningsAsErrors(?: *=|\.set\(|\()? *true|-Werror"]),
    setting(Gradle, Grown, SILENCED, &[r"(?:lint|lintOptions|ktlint) *\{.*\b(?:disable|ignore|disabledRules|baseline)\b.*"]),
    setting(Gradle, Lowered, THRESHOLD, &[r"(?:minimum *=|minBound\(|minValue *=) *\x22?[0-9.]+"]),
    setting(Maven, Grown, EXCLUDED, &[
        r"<(?:skipTests|skipITs|maven\.test\.skip)>true|-D(?:skipTests|maven\.test\.skip)",
        r"(?:surefire|failsafe).*(?:<skip>true|<exclude>|<excludedGroups>).*",
    ]),
    setting(Maven, Grown, FORGIVEN, &[r"(?:testFailureIgnore|maven\.test\.failure\.ignore)[>=]true|<fail(?:OnViolation|sOnError)>false"]),
    setting(Maven, Lowered, THRESHOLD, &[r"<minimum>[0-9.]+"]),
    setting(Cargo, Grown, EXCLUDED, &[r"(?:^|▸ )(?:test|doctest|autotests) *= *false|default-filter.*"]),
    setting(Cargo, Grown, SILENCED, &[r"lints.*▸.*\x22allow\x22.*|rustflags.*(?:\x22-A|--cap-lints).*"]),
    setting(Cargo, Raised, THRESHOLD, &[r"threshold *= *[0-9]+"]),
    setting(Xcode, Grown, EXCLUDED, &[r"skippedTests.*|<SkippedTests>.*Identifier.*|\x22enabled\x22 *: *false|skipped *= *\x22YES", r"testTarget\(.*exclude:.*?(\w+\.swift.*)"]),
    setting(Xcode, Narrowed, EXCLUDED, &[r"selectedTests.*"]),
    setting(Xcode, Shrunk, EXCLUDED, &[r"testTarget\((?: ▸)? *name: *\x22\w+"]),
    setting(OtherLint, Grown, SILENCED, &[
        r"\w+: ▸ active: *false|\b(?:disabled_rules|excluded|excludes|disable|exclusions|exclude(?:-\w+)?|skip-(?:dirs|files)):.*",
        r"ktlint\S* *= *disabled|ktlint_disabled_rules.*|<issue .*severity=\x22ignore.*|<ignore .*",
    ]),
    setting(OtherLint, Shrunk, SILENCED, &[r"(?:linters|formatters): ▸ enable:.*|(?:opt_in_rules|only_rules):.*"]),
    setting(OtherLint, Raised, THRESHOLD, &[r"(?:maxIssues|threshold): *[0-9]+"]),
];
