//! A Gradle version catalog.

use std::collections::BTreeMap;

use toml::{Table, Value};

use super::{DependencyRequest, Strength};
use crate::api::coordinate::Module;

/// A version catalog. Its aliases are spelled as in accessors, in lower case: `okhttp.logging`.
#[derive(Debug, Default)]
pub struct Catalog {
    pub versions: BTreeMap<String, String>,
    pub libraries: BTreeMap<String, DependencyRequest>,
    bundles: BTreeMap<String, Vec<String>>,
    /// The version of the Kotlin plugin.
    pub kotlin: Option<String>,
}

pub fn alias(text: &str) -> String {
    text.replace(['-', '_'], ".").to_lowercase()
}

impl Catalog {
    pub fn parse(text: &str) -> Result<Self, String> {
        let table: Table = text.parse().map_err(|error: toml::de::Error| {
            let line = error.span().and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count());
            format!("line {}: {}", line.unwrap_or_default() + 1, error.message())
        })?;
        const SECTIONS: [&str; 5] = ["versions", "libraries", "bundles", "plugins", "metadata"];
        if let Some(stray) = table.keys().find(|key| !SECTIONS.contains(&key.as_str())) {
            return Err(format!("`{stray}` is none of a catalog's sections ({})", SECTIONS.join(", ")));
        }
        let section = |name: &str| table.get(name).and_then(Value::as_table).into_iter().flatten();
        let mut catalog = Self::default();
        for (name, value) in section("versions") {
            catalog.versions.extend(catalog.version(value)?.map(|version| (alias(name), version)));
        }
        for (name, value) in section("libraries") {
            let request = catalog.library(value).map_err(|why| format!("library `{name}`: {why}"))?;
            catalog.libraries.insert(alias(name), request);
        }
        for (name, value) in section("bundles") {
            let members = value.as_array().into_iter().flatten().filter_map(Value::as_str);
            catalog.bundles.insert(alias(name), members.map(alias).collect());
        }
        for (_, value) in section("plugins") {
            let short = value.as_str().and_then(|text| text.split_once(':'));
            let id = short.map(|(id, _)| id).or_else(|| value.get("id")?.as_str()).unwrap_or_default();
            if id.starts_with("org.jetbrains.kotlin.") {
                let long = value.get("version").map(|version| catalog.version(version)).transpose()?.flatten();
                catalog.kotlin = short.map(|(_, version)| version.into()).or(long).or(catalog.kotlin);
            }
        }
        Ok(catalog)
    }

    /// Takes in another catalog. Where two have one alias for different things, the second stays as a library that
    /// no script names.
    pub fn absorb(&mut self, other: Self, path: &str) {
        for (alias, request) in other.libraries {
            let clashes = self.libraries.get(&alias).is_some_and(|known| *known != request);
            self.libraries.insert(if clashes { format!("{path}:{alias}") } else { alias }, request);
        }
        self.versions = other.versions.into_iter().chain(std::mem::take(&mut self.versions)).collect();
        self.bundles.extend(other.bundles);
        self.kotlin = self.kotlin.take().or(other.kotlin);
    }

    /// A strict version ends in `!!`, as in Gradle's short notation.
    fn version(&self, value: &Value) -> Result<Option<String>, String> {
        let text = |key: &str| value.get(key).and_then(Value::as_str);
        if let Some(name) = text("ref") {
            let version = self.versions.get(&alias(name)).ok_or(format!("[versions] has no `{name}`"))?;
            return Ok(Some(version.clone()));
        }
        let strict = text("strictly").filter(|version| !version.contains(',')).map(|version| format!("{version}!!"));
        let plain = value.as_str().or(text("prefer")).or(text("require")).or(text("strictly"));
        Ok(strict.or(plain.map(String::from)))
    }

    fn library(&self, value: &Value) -> Result<DependencyRequest, String> {
        let text = |key: &str| value.get(key).and_then(Value::as_str);
        let by_parts = || Some(DependencyRequest::new(Module::new(text("group")?, text("name")?)?, None));
        let request = value.as_str().or(text("module")).map_or_else(by_parts, DependencyRequest::parse);
        let request = request.ok_or("write `module = \"GROUP:NAME\"`, or `group` and `name`")?;
        Ok(match value.get("version") {
            Some(version) => DependencyRequest::new(request.module, self.version(version)?.as_deref()),
            None => request,
        })
    }

    /// The aliases of the libraries that an accessor names. Calls such as `.get` may trail it.
    pub fn named_by(&self, accessor: &str) -> Vec<String> {
        let accessor = alias(accessor);
        let mut starts = std::iter::successors(Some(&*accessor), |path| Some(path.rsplit_once('.')?.0));
        starts.find_map(|path| self.exactly(path)).unwrap_or_default()
    }

    pub fn exactly(&self, alias: &str) -> Option<Vec<String>> {
        match alias.strip_prefix("bundles.") {
            Some(bundle) => self.bundles.get(bundle).cloned(),
            None => self.libraries.contains_key(alias).then(|| vec![alias.into()]),
        }
    }
}

/// The libraries that a `gradle.lockfile` locks for compiling.
pub fn locked(text: &str) -> impl Iterator<Item = DependencyRequest> {
    let lines = text.lines().filter_map(|line| line.split_once('='));
    let compiled = lines.filter(|(_, configurations)| configurations.to_lowercase().contains("compileclasspath"));
    compiled.filter_map(|(notation, _)| {
        Some(DependencyRequest { strength: Strength::Locked, ..DependencyRequest::parse(notation)? })
    })
}
