//! What a Gradle script or a convention plugin, in Kotlin or Groovy, says about dependencies. It is read, never run.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::variables::ScriptScope;
use super::{DependencyRequest, Strength, catalog};
use crate::api::coordinate::Module;

struct Patterns {
    string: Regex,
    accessor: Regex,
    by_parts: Regex,
    kotlin_module: Regex,
    kotlin_plugin: Regex,
    declaration: Regex,
    for_tools: Regex,
    sdk_level: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let regex = |pattern: &str| Regex::new(pattern).expect("a valid pattern");
    let part = |name: &str| format!(r#"{name}\s*[:=]\s*(["'][^"'\n]+["']|[\w.]+)"#);
    Patterns {
        string: regex(r#""((?:\$\{[^}\n]*\}|[^"\n])*)"|'([^'\n]*)'"#),
        accessor: regex(r"\b[A-Za-z]\w*((?:\.\w+)+)"),
        by_parts: regex(&format!(r"{},\s*{}(?:,\s*{})?", part("group"), part("name"), part("version"))),
        kotlin_module: regex(r#"\bkotlin\("(test[\w-]*|reflect|stdlib[\w-]*)"\)"#),
        kotlin_plugin: regex(
            r#"(?:kotlin\("[\w.]+"|["']org\.jetbrains\.kotlin\.[\w.]+["'])\)?[ .]*version[ (]*(["'][^"'\n]+["']|[\w.]+)"#,
        ),
        declaration: regex(
            r#"(?m)(?:^|[{;])\s*"?(?:\w*(?:[iI]mplementation|[cC]ompileOnly)|api)"?[ (]+([A-Za-z][\w.]*)"#,
        ),
        for_tools: regex(
            r#"^\W*(?:add\W+)?(?:classpath|ksp\w*|kapt\w*|\w*[aA]nnotationProcessor|lint\w*|detekt\w*|ktlint\w*|dokka\w*|coreLibraryDesugaring|\w*[rR]untimeOnly|exclude|artifact|from|substitute)["' (]"#,
        ),
        sdk_level: regex(r"\b(compile|min)Sdk(?:Version)?\b\s*(?:\{\s*version\s*=\s*release)?[\s=(]*([^\n;}]+)"),
    }
});

#[derive(Debug, Default)]
pub struct Script {
    pub requests: Vec<DependencyRequest>,
    /// The requests that are not for tests. Tests may raise versions for themselves alone.
    pub main: Vec<DependencyRequest>,
    /// BOMs and forced versions, which are taken to hold in every module.
    pub everywhere: Vec<DependencyRequest>,
    /// Catalog aliases that were named, for whatever purpose.
    pub aliases: BTreeSet<String>,
    pub unread: Vec<String>,
    pub kotlin: Option<String>,
    /// The `compileSdk` levels that the script sets; `None` for one that is computed.
    pub compile_sdks: Vec<Option<u32>>,
    pub min_sdks: Vec<u32>,
}

/// `text` with its comments blanked. A `//` in a string, as in a URL, starts none.
pub fn without_comments(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//[^\n]*|/\*.*?\*/"#)
            .expect("a valid pattern")
    });
    let blank = |found: &regex::Captures| if found[0].starts_with('/') { " ".into() } else { found[0].to_owned() };
    TOKEN.replace_all(text, blank).into_owned()
}

pub fn is_gradle_plugin(module: &Module) -> bool {
    module.name == "gradle"
        || ["gradle-plugin", "gradle.plugin", "plugin-gradle"].iter().any(|it| module.name.contains(it))
}

pub fn kotlin_library(name: &str, version: Option<&str>) -> DependencyRequest {
    DependencyRequest::new(Module { group: "org.jetbrains.kotlin".into(), name: format!("kotlin-{name}") }, version)
}

impl Script {
    pub fn read(code: &str, scope: &ScriptScope) -> Self {
        let mut script = Self::default();
        let operand = |text: &str| match text.strip_prefix(['"', '\'']) {
            Some(quoted) => Some(scope.fill(quoted.split(['"', '\'']).next()?)),
            None => scope.value(text),
        };
        // A call that a formatter wrapped is one statement.
        let joined = code
            .lines()
            .map(str::trim)
            .fold(String::new(), |joined, line| joined + line + if line.ends_with(['(', ',']) { " " } else { "\n" });
        for statement in joined.split(['\n', ';']).flat_map(|line| line.split("{ ")) {
            let mut found = script.named_in(statement, scope);
            for parts in PATTERNS.by_parts.captures_iter(statement) {
                let [group, name, version] = [1, 2, 3].map(|at| operand(parts.get(at)?.as_str()));
                let module = group.zip(name).and_then(|(group, name)| Module::new(&group, &name));
                found.extend(module.map(|module| DependencyRequest::new(module, version.as_deref())));
            }
            found.extend(PATTERNS.kotlin_module.captures_iter(statement).map(|name| kotlin_library(&name[1], None)));
            if found.is_empty() {
                script.note_unread(statement, scope);
            }
            for request in found {
                script.add(request, statement);
            }
        }
        let applied = PATTERNS.kotlin_plugin.captures_iter(code).find_map(|found| operand(&found[1]));
        script.kotlin = applied.or(script.kotlin);
        for found in PATTERNS.sdk_level.captures_iter(code) {
            let level = |text: &str| {
                let digits = text.trim_start_matches(['"', '\'']).trim_start_matches("android-");
                digits.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
            };
            let expression = found[2].trim().trim_end_matches(" as Integer");
            let named = || scope.value(expression).or_else(|| scope.value(expression.trim_end_matches(')')));
            let level = level(expression).or_else(|| level(&named()?));
            match &found[1] {
                "min" => script.min_sdks.extend(level),
                _ => script.compile_sdks.push(level),
            }
        }
        script
    }

    /// The libraries that strings and catalog accessors name.
    fn named_in(&mut self, statement: &str, scope: &ScriptScope) -> Vec<DependencyRequest> {
        let (mut found, mut aliases) = (Vec::new(), Vec::new());
        for string in PATTERNS.string.captures_iter(statement) {
            let text = scope.fill(string.get(1).or(string.get(2)).map_or("", |text| text.as_str()));
            if let Some(request) = DependencyRequest::parse(&text) {
                // Task paths and the like have colons too.
                let has_version = request.version.as_ref().is_some_and(|it| it.starts_with(char::is_numeric));
                if text.split(':').count() > 3 {
                    self.unread.push(text);
                } else if has_version || request.module.group.contains('.') || PATTERNS.declaration.is_match(statement)
                {
                    found.push(request);
                }
            } else if statement.contains("findBundle") {
                aliases.extend(scope.catalog.exactly(&format!("bundles.{}", catalog::alias(&text))));
            } else if statement.to_lowercase().contains("lib") && !statement.contains("findVersion") {
                aliases.extend(scope.catalog.exactly(&catalog::alias(&text)));
            }
        }
        let bare = PATTERNS.string.replace_all(statement, "");
        for path in PATTERNS.accessor.captures_iter(&bare) {
            let in_catalog = path[0].to_lowercase().split_once("libs.").map(|(_, rest)| rest.to_owned());
            aliases.extend(in_catalog.map(|accessor| scope.catalog.named_by(&accessor)));
        }
        for alias in aliases.into_iter().flatten() {
            found.extend(scope.catalog.libraries.get(&alias).cloned());
            self.aliases.insert(alias);
        }
        found
    }

    fn note_unread(&mut self, statement: &str, scope: &ScriptScope) {
        let Some(found) = PATTERNS.declaration.captures(statement) else { return };
        let (first, last) = (found[1].split('.').next(), found[1].rsplit('.').next().unwrap_or_default());
        let local = ["project", "projects", "files", "fileTree", "testFixtures", "platform", "gradleApi"];
        // A constant that holds a coordinate was read where it is defined.
        let is_constant = scope.project.only(last, |value| value.contains(':')).is_some();
        if !is_constant && !first.is_some_and(|first| local.contains(&first)) {
            self.unread.push(found[1].into());
        }
    }

    fn add(&mut self, mut request: DependencyRequest, statement: &str) {
        let name = &request.module.name;
        if request.module.group == "org.jetbrains.kotlin" && name == "kotlin-gradle-plugin" {
            self.kotlin = request.version.or(self.kotlin.take());
        } else if PATTERNS.for_tools.is_match(statement) || is_gradle_plugin(&request.module) {
            // The library is not on a compile classpath.
        } else if statement.trim_start().trim_start_matches("resolutionStrategy.").starts_with("force") {
            request.strength = Strength::Forced;
            self.everywhere.push(request);
        } else if request.module.is_bom() || statement.to_lowercase().contains("platform(") {
            self.everywhere.push(request);
        } else {
            let configuration = statement.split(['(', ' ']).next().unwrap_or_default().to_lowercase();
            self.main.extend((!configuration.contains("test")).then(|| request.clone()));
            self.requests.push(request);
        }
    }
}
