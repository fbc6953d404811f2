//! Looking an Android resource up, in the project's `res` folders and in its libraries.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use gatewalk_sys::{fs, text, xml};
use itertools::Itertools;
use regex::Regex;
use serde::Serialize;

use super::classpath::Entry;
use super::library::{most_alike, read_entry};
use crate::build::folders_above;
use crate::build::gradle::SCRIPTS;
use crate::build::resources::{definitions, folder_kind, name};

const MAX_VALUE_BYTES: usize = 200;

/// A resource as code names it.
#[derive(Debug, PartialEq, Eq)]
pub struct Resource {
    pub kind: String,
    pub name: String,
    /// The package of its `R` class, if that was given.
    pub package: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Definition {
    /// `place` is a file of the project, with its line if the file holds more than this.
    Own {
        place: String,
        text: Option<String>,
        package: Option<String>,
    },
    Library {
        artifact: String,
        package: Option<String>,
    },
}

impl Definition {
    /// The package of the `R` class that has it, if that could be read.
    pub fn package(&self) -> Option<&str> {
        let (Self::Own { package, .. } | Self::Library { package, .. }) = self;
        package.as_deref()
    }
}

/// The namespace in the script of the module that holds `file`.
fn namespace(root: &Path, file: &str) -> Option<String> {
    static NAMESPACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)^[^/\n]*\bnamespace[\s=(]*["']([\w.]+)["']"#).expect("a valid regex"));
    let mut scripts = folders_above(file).flat_map(|folder| SCRIPTS.map(|name| root.join(folder).join(name)));
    let script = scripts.find_map(|script| fs::read_text(&script).ok()?)?;
    Some(NAMESPACE.captures(&script)?[1].into())
}

pub struct Search {
    pub found: Vec<Definition>,
    /// The names of the same kind that are most alike.
    pub nearest: Vec<String>,
}

impl Resource {
    /// Reads `R.string.pay`, `@string/pay`, `?attr/colorPrimary` and their like.
    pub fn parse(symbol: &str) -> Option<Self> {
        static NAMED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?:(?:([\w.]+)\.)?R\.([a-z]+)\.|[@?]\+?(?:([\w.]+):)?([a-z]+)/|\?(?:(android):)?)([\w.]+)$")
                .expect("a valid regex")
        });
        let found = NAMED.captures(symbol.trim())?;
        let first = |groups: &[usize]| groups.iter().find_map(|at| found.get(*at)).map(|it| it.as_str());
        Some(Self {
            kind: first(&[2, 4]).unwrap_or("attr").into(),
            name: found[6].replace('.', "_"),
            package: first(&[1, 3, 5]).map(String::from),
        })
    }

    pub fn is_frameworks(&self) -> bool {
        self.package.as_deref() == Some("android")
    }

    /// The field of `android.jar` or of an `R` class.
    pub fn field(&self) -> String {
        format!("{}R.{}.{}", if self.is_frameworks() { "android." } else { "" }, self.kind, self.name)
    }

    /// `files` are the project's, from its root.
    pub fn search(&self, root: &Path, files: &BTreeSet<String>, libraries: &[Entry]) -> Search {
        let (mut found, mut others) = (Vec::new(), BTreeSet::new());
        for file in files {
            for (name, place, text) in self.of_its_kind(root, file).unwrap_or_default() {
                found.extend((name == self.name).then(|| Definition::Own {
                    place,
                    text,
                    package: namespace(root, file),
                }));
                others.insert(name);
            }
        }
        for entry in libraries.iter().filter(|entry| entry.file.extension().is_some_and(|it| it == "aar")) {
            let read = |name| read_entry(&entry.file, name).map(|bytes| fs::decode(&bytes)).unwrap_or_default();
            // Each line is like `int string ok 0x0`.
            let table = read("R.txt");
            let rows = table.lines().filter_map(|line| line.split(' ').skip(1).next_tuple());
            let names = rows.filter(|(kind, _)| *kind == self.kind).map(|(_, name)| name).collect_vec();
            if names.contains(&&*self.name) {
                let manifest = read("AndroidManifest.xml");
                let package = xml::parse(&manifest).ok();
                let package = package.as_ref().and_then(|it| it.root_element().attribute("package"));
                found.push(Definition::Library { artifact: entry.name(), package: package.map(text::one_line) });
            }
            others.extend(names.into_iter().map(String::from));
        }
        let nearest = if found.is_empty() { most_alike(&self.name, others) } else { Vec::new() };
        Search { found, nearest: nearest.iter().map(|name| format!("R.{}.{name}", self.kind)).collect() }
    }

    /// The name, place and text of each resource of this kind that `file` defines. A file that cannot be parsed has none.
    fn of_its_kind(&self, root: &Path, file: &str) -> Option<Vec<(String, String, Option<String>)>> {
        let path = Path::new(file);
        let kind = folder_kind(path).filter(|_| path.ancestors().nth(2).is_some_and(|it| it.ends_with("res")))?;
        if kind == self.kind {
            return Some(vec![(path.file_name()?.to_str()?.split('.').next()?.into(), file.into(), None)]);
        }
        if !file.ends_with(".xml") || (kind != "values" && self.kind != "id") {
            return None;
        }
        let source = fs::read_text(&root.join(file)).ok()??;
        let document = xml::parse(&source).ok()?;
        let blank_lines = source[..source.len() - source.trim_start().len()].matches('\n').count();
        let prefix = name(&self.kind, "");
        let mut all = Vec::new();
        for element in document.root_element().descendants() {
            let ids = element.attributes().filter_map(|it| it.value().strip_prefix("@+id/")).map(|id| name("id", id));
            let is_value =
                kind == "values" && element.is_element() && element.parent() == Some(document.root_element());
            let names = if is_value { definitions(element) } else { ids.collect() };
            for name in names.iter().filter_map(|name| name.strip_prefix(&prefix)) {
                // Counting lines takes a pass over the file, so it is done only for the one that is wanted.
                let line = if name == self.name { blank_lines + xml::line_of(element) } else { 0 };
                let written = text::one_line(&document.input_text()[element.range()]);
                let written = is_value.then(|| text::clip(&written, MAX_VALUE_BYTES).into());
                all.push((name.into(), format!("{file}:{line}"), written));
            }
        }
        Some(all)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_resource_is_read_as_code_and_xml_name_it() {
        for (symbol, field) in [
            ("R.string.pay", Some("R.string.pay")),
            ("com.shop.R.drawable.ic_cart", Some("R.drawable.ic_cart")),
            ("@style/Theme.Shop", Some("R.style.Theme_Shop")),
            ("@+id/title", Some("R.id.title")),
            ("?colorPrimary", Some("R.attr.colorPrimary")),
            ("?android:attr/textColor", Some("android.R.attr.textColor")),
            ("@android:color/white", Some("android.R.color.white")),
            ("@Composable", None),
            ("@androidx/compose/runtime/Composable", None),
            ("R.string", None),
        ] {
            assert_eq!(super::Resource::parse(symbol).map(|it| it.field()).as_deref(), field, "{symbol}");
        }
    }
}
