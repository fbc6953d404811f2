//! The values that Gradle scripts give to names, as far as reading can tell.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::catalog::{self, Catalog};
use crate::build::properties;

/// Matches `x = "1"`, `x: '1'`, `val x: String = "1"`, `val x by extra("1")`, `extra["x"] = "1"`, `set("x", "1")` and
/// `x = 36`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name =
        r#"(?:set\(["']([\w.-]+)["'],|([A-Za-z_]\w*)(?:["']\]?)?(?::\s*(?:String|Int))?\s*(?:=|:\s|by extra\())"#;
    Regex::new(&format!(r#"{name}\s*(?:"([^"\n]*)"|'([^'\n]*)'|(\d+)\b)"#)).expect("a valid pattern")
});
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([^}]*)\}|\$([\w.]*\w)").expect("a valid pattern"));

/// Values by the last word of their name, since `Versions.okhttp` and `ext.okhttp` are set without the first.
#[derive(Default)]
pub struct Variables(BTreeMap<String, BTreeSet<String>>);

impl Variables {
    pub fn add_script(&mut self, code: &str) {
        for found in ASSIGNMENT.captures_iter(code) {
            if let [name, value] = found.iter().skip(1).flatten().collect::<Vec<_>>()[..] {
                self.set(name.as_str(), value.as_str());
            }
        }
    }

    pub fn add_properties(&mut self, text: &str) {
        for (name, value) in properties::read(text) {
            self.set(&name, &value);
        }
    }

    fn set(&mut self, name: &str, value: &str) {
        self.0.entry(name.into()).or_default().insert(value.into());
    }

    /// The one value of `name` that `fits`; `None` if there are several.
    pub fn only(&self, name: &str, fits: impl Fn(&str) -> bool) -> Option<&str> {
        let mut values = self.0.get(name)?.iter().filter(|value| fits(value));
        values.next().filter(|_| values.next().is_none()).map(String::as_str)
    }
}

/// What one script can see.
pub struct ScriptScope<'a> {
    pub own: Variables,
    pub project: &'a Variables,
    pub catalog: &'a Catalog,
}

impl ScriptScope<'_> {
    /// The value of an expression that names a version or a group.
    pub fn value(&self, expression: &str) -> Option<String> {
        if let Some((_, accessor)) = expression.split_once("versions.") {
            let name = accessor.split(".get").next()?.trim_end_matches(".asProvider()");
            if let Some(version) = self.catalog.versions.get(&catalog::alias(name)) {
                return Some(version.clone());
            }
        }
        let quoted = expression.split(['"', '\'']).nth(1);
        if expression.contains("findVersion") {
            return self.catalog.versions.get(&catalog::alias(quoted?)).cloned();
        }
        let name = quoted.or(expression.trim().trim_end_matches(".toInteger()").rsplit('.').next())?;
        let is_plain = |value: &str| !value.contains([':', '$', ' ']);
        self.own.only(name, is_plain).or_else(|| self.project.only(name, is_plain)).map(String::from)
    }

    /// `text` with the placeholders that are known filled in.
    pub fn fill(&self, text: &str) -> String {
        let filled = PLACEHOLDER.replace_all(text, |found: &Captures| {
            let expression = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
            self.value(expression).unwrap_or_else(|| "$".into())
        });
        filled.into_owned()
    }
}
