//! The two JSON files of a pack: `manifest.json` and the index of examples.

use std::path::Path;

use gatewalk_sys::glob;
use jsonc_parser::ast::Value;

use super::checks::Check;
use super::files;
use super::json::{Findings, JsonReader, Placed};
use super::layer::Layer;
use super::lock::{Pin, is_full_id};
use super::source::Source;

pub const MANIFEST: &str = "manifest.json";
pub const DEFAULT_INDEX: &str = "examples/index.json";
const FORMAT: u32 = 1;
const MAX_CHECKS: usize = 200;
const MAX_LAYERS: usize = 100;
const MAX_SKILLS: usize = 100;

pub const MANIFEST_KEYS: [&str; 12] = [
    "format",
    "name",
    "version",
    "compatible_with",
    "stack",
    "description",
    "sections",
    "examples_index",
    "overlays",
    "checks",
    "skills",
    "openapi",
];

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub stack: String,
    pub description: String,
    /// Each section's name and Markdown file.
    pub sections: Vec<(String, Placed)>,
    pub examples_index: Option<Placed>,
    pub overlays: Option<Placed>,
    pub checks: Vec<Check>,
    /// Other people's skills by name, each at a commit.
    pub skills: Vec<(String, Pin)>,
    pub openapi: gatewalk_openapi::Settings,
}

/// As much of the manifest as can be read; the rest goes into `findings`.
pub fn parse(text: &str, findings: &mut Findings) -> Option<Manifest> {
    let mut json = JsonReader::new(MANIFEST, text, findings);
    let document = json.document()?;
    let top = json.record(&document, "the manifest", &MANIFEST_KEYS)?;
    if let Some(format) = top.get("format") {
        match format.as_number_lit().and_then(|number| number.value.parse::<u32>().ok()) {
            Some(..=FORMAT) => {}
            Some(newer) => {
                let message = format!("the pack has format version {newer}, and this Gatewalk reads up to {FORMAT}");
                json.fault(json.line(format), message, "upgrade Gatewalk");
                return None;
            }
            None => json.fault(json.line(format), "`format` is no whole number", format!("write \"format\": {FORMAT}")),
        }
    }
    let line = json.line(&document);
    let version = json.required(&top, "version", line, "1.0.0");
    if let Some(version) = version.as_ref().filter(|v| semver::Version::parse(v.text.trim_start_matches('v')).is_err())
    {
        json.fault(version.line, format!("`{}` is no semantic version", version.text), "write it like \"1.0.0\"");
    }
    let sections = json.members(top.get("sections"), "`sections`").unwrap_or_default();
    Some(Manifest {
        name: text_of(json.string(top.get("name"), "`name`")),
        version: text_of(version),
        stack: text_of(json.required(&top, "stack", line, "android")),
        description: text_of(json.string(top.get("description"), "`description`")),
        sections: sections
            .into_iter()
            .filter_map(|(name, file)| Some((name.to_owned(), path(&mut json, Some(file), "a section's file")?)))
            .collect(),
        examples_index: path(&mut json, top.get("examples_index"), "`examples_index`"),
        overlays: path(&mut json, top.get("overlays"), "`overlays`"),
        checks: checks(&mut json, top.get("checks")),
        skills: skills(&mut json, top.get("skills")),
        openapi: top.get("openapi").and_then(|value| openapi(&mut json, value)).unwrap_or_default(),
    })
}

/// Only where the index lies, which is all that a hook needs. `None` leaves an unusual or damaged manifest to [`parse`].
pub fn skim(text: &str) -> Option<Manifest> {
    #[derive(serde::Deserialize)]
    struct Skimmed {
        examples_index: String,
    }
    let text = files::inside(serde_json::from_str::<Skimmed>(text).ok()?.examples_index.trim())?;
    Some(Manifest { examples_index: Some(Placed { text, line: 0 }), ..Manifest::default() })
}

fn openapi(json: &mut JsonReader, value: &Value) -> Option<gatewalk_openapi::Settings> {
    let fix = "write it like {\"data_class\": \"{name}Dto\"}, with the keys of [openapi] in the config";
    let read = serde_json::from_value(value.clone().into());
    read.map_err(|error| json.fault(json.line(value), format!("in `openapi`, {error}"), fix)).ok()
}

fn skills<'v>(json: &mut JsonReader, list: Option<&'v Value<'v>>) -> Vec<(String, Pin)> {
    let items = json.items(list, "`skills`");
    if let Some(extra) = items.get(MAX_SKILLS) {
        json.fault(json.line(extra), format!("a pack lists at most {MAX_SKILLS} skills"), "list fewer");
        return Vec::new();
    }
    let mut skills = Vec::new();
    for item in items {
        let line = json.line(item);
        let Some(skill) = json.record(item, "a skill", &["name", "source", "commit", "path"]) else { continue };
        let [name, source, commit] = [("name", "pdf"), ("source", "GIT_URL"), ("commit", "FULL_ID")]
            .map(|(key, sample)| text_of(json.required(&skill, key, line, sample)));
        let path = path(json, skill.get("path"), "`path`").map(|path| path.text);
        if !source.is_empty() && !matches!(Source::parse(&source, Path::new("")), Ok(Source::Remote(_))) {
            json.fault(line, format!("`{source}` is no git URL"), "write it with its scheme, like https://");
        } else if !commit.is_empty() && !is_full_id(&commit) {
            json.fault(line, format!("`{commit}` is not a full commit id"), "copy it from `git ls-remote URL`");
        } else {
            skills.push((name, Pin { path, commit: Some(commit), ..Pin::of(&source) }));
        }
    }
    skills
}

fn checks<'v>(json: &mut JsonReader, list: Option<&'v Value<'v>>) -> Vec<Check> {
    let items = json.items(list, "`checks`");
    if let Some(extra) = items.get(MAX_CHECKS) {
        json.fault(json.line(extra), format!("a pack holds at most {MAX_CHECKS} checks"), "join patterns with `|`");
        return Vec::new();
    }
    let mut checks: Vec<Check> = Vec::new();
    for item in items {
        let line = json.line(item);
        let Some(check) = json.record(item, "a check", &["id", "pattern", "paths", "exclude", "message"]) else {
            continue;
        };
        let id = json.required(&check, "id", line, "no-global-scope");
        if let Some(id) = id.as_ref().filter(|id| checks.iter().any(|earlier| earlier.id == id.text)) {
            json.fault(id.line, format!("two checks have the id `{}`", id.text), "rename one");
        }
        let pattern = json.required(&check, "pattern", line, "GlobalScope");
        let message = text_of(json.required(&check, "message", line, "what to write instead"));
        let (paths, exclude) =
            (globs(json, check.get("paths"), "`paths`"), globs(json, check.get("exclude"), "`exclude`"));
        if let Some(Placed { text: pattern, line }) = pattern {
            checks.push(Check { id: text_of(id), pattern, paths, exclude, message, line });
        }
    }
    checks
}

/// The layers of the index `file`, each with the places where it names its examples and sections.
pub fn parse_index(file: &str, text: &str, findings: &mut Findings) -> Vec<IndexEntry> {
    let mut json = JsonReader::new(file, text, findings);
    let Some(document) = json.document() else { return Vec::new() };
    let Some(top) = json.record(&document, "the index", &["layers", "description"]) else { return Vec::new() };
    let layers = json.members(top.get("layers"), "`layers`").unwrap_or_default();
    if let Some((_, extra)) = layers.get(MAX_LAYERS) {
        json.fault(json.line(extra), format!("a pack holds at most {MAX_LAYERS} layers"), "merge layers");
        return Vec::new();
    }
    layers.into_iter().filter_map(|(name, value)| index_entry(&mut json, name, value)).collect()
}

pub struct IndexEntry {
    pub layer: Layer,
    pub examples: Vec<Placed>,
    pub sections: Vec<Placed>,
}

fn index_entry<'v>(json: &mut JsonReader, name: &str, value: &'v Value<'v>) -> Option<IndexEntry> {
    let record =
        json.record(value, &format!("layer `{name}`"), &["description", "files", "paths", "exclude", "sections"])?;
    let files = json.strings(record.get("files"), "`files`");
    let examples: Vec<_> = files.into_iter().filter_map(|file| inside(json, file)).collect();
    let sections = json.strings(record.get("sections"), "`sections`");
    let layer = Layer {
        name: name.to_owned(),
        description: text_of(json.string(record.get("description"), "`description`")),
        paths: globs(json, record.get("paths"), "`paths`"),
        exclude: globs(json, record.get("exclude"), "`exclude`"),
        examples: examples.iter().map(|file| file.text.clone()).collect(),
        sections: sections.iter().map(|section| section.text.clone()).collect(),
    };
    Some(IndexEntry { layer, examples, sections })
}

fn text_of(placed: Option<Placed>) -> String {
    placed.map(|placed| placed.text.trim().to_owned()).unwrap_or_default()
}

fn path(json: &mut JsonReader, value: Option<&Value>, what: &str) -> Option<Placed> {
    let written = json.string(value, what)?;
    inside(json, written)
}

fn inside(json: &mut JsonReader, written: Placed) -> Option<Placed> {
    let text = files::inside(written.text.trim());
    if text.is_none() {
        let fix = "write a path from the pack's root, with `/`, like \"rules/core.md\"";
        json.fault(written.line, format!("`{}` is no path inside the pack", written.text), fix);
    }
    Some(Placed { text: text?, line: written.line })
}

/// Reads a list of globs. As in `.gitignore`, a bare `*.kt` holds at any depth and a leading `/` means the root.
fn globs(json: &mut JsonReader, value: Option<&Value>, what: &str) -> Vec<String> {
    let mut globs = Vec::new();
    for Placed { text, line } in json.strings(value, what) {
        let written = text.trim();
        let pattern = written.trim_start_matches("./").trim_start_matches('/');
        let why = glob::fault(pattern)
            .or_else(|| pattern.is_empty().then(|| "it is empty".into()))
            .or_else(|| pattern.contains("\\*").then(|| "folders are divided by `/`".into()));
        if let Some(why) = why {
            let fix = "write it like \"**/data/**/*.kt\", and put exceptions under \"exclude\"";
            json.fault(line, format!("`{written}` is no glob: {why}"), fix);
        } else if !written.contains('/') && written.contains('*') {
            globs.push(format!("**/{pattern}"));
        } else if pattern.ends_with('/') {
            globs.push(format!("{pattern}**"));
        } else {
            globs.push(pattern.to_owned());
        }
    }
    globs
}
