//! The resources that a layout needs, picked from its module.
//!
//! Without its libraries, a module as a whole rarely links: one theme or menu that names AppCompat is enough.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use gatewalk_jvm::build::resources::{definitions, folder_kind, name};
use gatewalk_sys::error::Problem;
use gatewalk_sys::{fs, xml};
use regex::Regex;

use super::fingerprint;

/// `type/name`, with dots as underscores, as code has them.
type Name = String;
/// A file, and for a values file the element's range.
type Definition = (usize, Option<Range<usize>>);

struct ResourceFile {
    path: PathBuf,
    /// The file's text, if it is XML.
    text: Option<String>,
    /// The elements of a values file.
    values: Option<Vec<Range<usize>>>,
}

#[derive(Default)]
pub struct Resources {
    files: Vec<ResourceFile>,
    definitions: BTreeMap<Name, Vec<Definition>>,
    parents: BTreeMap<Name, String>,
    /// The ids that some layout declares with `@+id`.
    ids: BTreeSet<String>,
}

/// What goes to the compiler.
#[derive(Default)]
pub struct SelectedResources {
    /// Each source file, with the text to use where only a part of it is needed. That text keeps its line numbers.
    pub files: BTreeMap<PathBuf, Option<String>>,
    pub ids: BTreeSet<String>,
    /// The sources of custom views.
    pub classes: BTreeSet<PathBuf>,
}

pub fn parse<'a>(file: &Path, text: &'a str) -> Result<roxmltree::Document<'a>> {
    xml::parse(text).map_err(|why| {
        // The parser skips blank lines at the start, and ends its message with `at LINE:COLUMN`.
        let line =
            why.rsplit_once(" at ").and_then(|(_, at)| at.trim_start_matches("line ").split(':').next()?.parse().ok());
        let place =
            line.map(|line: usize| format!(":{}", line + skipped(text).matches('\n').count())).unwrap_or_default();
        Problem::new(format!("{}{place}: this is not well-formed XML: {why}", file.display()))
            .hint("fix it there")
            .into()
    })
}

/// What `xml::parse` leaves out before it counts places.
pub fn skipped(text: &str) -> &str {
    &text[..text.len() - text.trim_start().len()]
}

impl Resources {
    pub fn read(folders: &[PathBuf]) -> Result<Self> {
        static NEW_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@\+id/([\w.]+)").unwrap());
        let mut all = Self::default();
        let paths =
            folders.iter().flat_map(|res| fingerprint::files(res).filter(move |it| it.ancestors().nth(2) == Some(res)));
        for (at, path) in paths.enumerate() {
            let stem = path.file_name().and_then(|file| file.to_str()?.split('.').next()).unwrap_or_default();
            let kind = folder_kind(&path).unwrap_or_default();
            let is_xml = path.extension().is_some_and(|ending| ending == "xml") && kind != "raw";
            let text = if is_xml { fs::read_text(&path)? } else { None };
            all.ids.extend(text.iter().flat_map(|text| NEW_ID.captures_iter(text)).map(|found| found[1].to_owned()));
            let values = text.as_deref().filter(|_| kind == "values").map(|text| all.add_values(at, &path, text));
            let values = values.transpose()?;
            if values.is_none() {
                all.definitions.entry(name(kind, stem)).or_default().push((at, None));
            }
            all.files.push(ResourceFile { path, text, values });
        }
        Ok(all)
    }

    fn add_values(&mut self, at: usize, path: &Path, text: &str) -> Result<Vec<Range<usize>>> {
        let (document, start) = (parse(path, text)?, skipped(text).len());
        let mut ranges = Vec::new();
        for element in document.root_element().children().filter(roxmltree::Node::is_element) {
            let range = element.range().start + start..element.range().end + start;
            let (kind, own) = (element.tag_name().name(), element.attribute("name").unwrap_or_default());
            for name in definitions(element) {
                self.definitions.entry(name).or_default().push((at, Some(range.clone())));
            }
            let parent = element.attribute("parent").or(own.rsplit_once('.').map(|(parent, _)| parent));
            if let Some(parent) = parent.filter(|parent| kind == "style" && !parent.is_empty()) {
                self.parents.entry(name(kind, own)).or_insert(super::matrix::style_name(parent));
            }
            ranges.push(range);
        }
        Ok(ranges)
    }

    /// The ancestor of a theme that neither this module nor the framework has.
    pub fn foreign_ancestor<'a>(&'a self, theme: &'a str) -> Option<&'a str> {
        let line =
            std::iter::successors(Some(theme), |style| self.parents.get(&name("style", style)).map(String::as_str));
        let mut own = line.take(self.parents.len() + 1).take_while(|style| !style.starts_with("android:"));
        own.find(|style| !self.definitions.contains_key(&name("style", style)))
    }

    /// All that `roots` lead to. `class` finds the source of a class, whose own needs are followed too.
    pub fn select(
        &self,
        roots: &BTreeSet<String>,
        class: impl Fn(&str) -> Option<PathBuf>,
    ) -> Result<SelectedResources> {
        let mut selection = SelectedResources::default();
        let (mut seen, mut elements) = (BTreeSet::new(), BTreeSet::new());
        let mut waiting: Vec<_> = roots.iter().flat_map(|root| references(root)).collect();
        while let Some(wanted) = waiting.pop() {
            if !seen.insert(wanted.clone()) {
                continue;
            }
            if let Some(file) = wanted.strip_prefix("class/").and_then(&class) {
                waiting.extend(references_in_code(&wanted, &fs::read_text(&file)?.unwrap_or_default()));
                selection.classes.insert(file);
            }
            selection.ids.extend(wanted.strip_prefix("id/").and_then(|id| self.ids.get(id)).cloned());
            waiting.extend(self.parents.get(&wanted).map(|parent| name("style", parent)));
            for (at, range) in self.definitions.get(&wanted).into_iter().flatten() {
                let ResourceFile { path, text, .. } = &self.files[*at];
                let text = text.as_deref().unwrap_or_default();
                waiting.extend(references(range.clone().map_or(text, |range| &text[range])));
                elements.extend(range.as_ref().map(|range| (*at, range.start)));
                selection.files.insert(path.clone(), None);
            }
        }
        for (at, ResourceFile { path, text, values }) in self.files.iter().enumerate() {
            if let (Some(part), Some(text), Some(values)) = (selection.files.get_mut(path), text, values) {
                *part = Some(without(text, values.iter().filter(|range| !elements.contains(&(at, range.start)))));
            }
        }
        Ok(selection)
    }
}

fn without<'a>(text: &str, ranges: impl Iterator<Item = &'a Range<usize>>) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for range in ranges {
        kept.push_str(&text[from..range.start]);
        kept.extend(text[range.clone()].matches('\n'));
        from = range.end;
    }
    kept + &text[from..]
}

/// The resources and classes that `xml` refers to. It may list too many, since a name that nothing defines is passed
/// over.
fn references(xml: &str) -> Vec<Name> {
    static IGNORED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)<!--.*?-->|tools:\w+\s*=\s*"[^"]*""#).unwrap());
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let attribute = r#"(?:\?(?:attr/)?|<(?:item|attr)\s+name\s*=\s*["']|\s\w+:)(\w+)"#;
        Regex::new(&format!(r#"@\+?(\w+)/([\w.]+)|{attribute}|(?:<|class\s*=\s*["'])(\w+\.[\w.]+)"#)).unwrap()
    });
    let named = |found: regex::Captures| match (found.get(3), found.get(4)) {
        (Some(attribute), _) => name("attr", attribute.as_str()),
        (_, Some(class)) => format!("class/{}", class.as_str()),
        _ => name(&found[1], &found[2]),
    };
    NAMED.captures_iter(&IGNORED.replace_all(xml, " ")).map(named).collect()
}

/// `R.type.name`, and whatever may be a class of the module: an import, or a capitalised word in the same package.
fn references_in_code(class: &str, code: &str) -> Vec<Name> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\bR\.(\w+)\.(\w+)|import\s+(?:static\s+)?([a-z][a-z\d_.]*\.[A-Z]\w*)|\b([A-Z]\w+)").unwrap()
    });
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)/\*.*?\*/|//[^\n]*").unwrap());
    let package = class.rsplit_once('.').map_or("", |(package, _)| package);
    let named = |found: regex::Captures| match (found.get(3), found.get(4)) {
        (Some(import), _) => format!("class/{}", import.as_str()),
        (_, Some(word)) => format!("{package}.{}", word.as_str()),
        _ => name(&found[1], &found[2]),
    };
    NAMED.captures_iter(&COMMENT.replace_all(code, " ")).map(named).collect()
}
