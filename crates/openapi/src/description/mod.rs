//! A description's files, read as they are needed, and the references between them.

mod operation;
mod origin;
mod tree;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use gatewalk_sys::error::{Problem, nearest};
use gatewalk_sys::{fs, text};
pub use operation::{Operation, Operations};
pub use origin::is_address;
use origin::{Origin, without_query};
use percent_encoding::percent_decode_str;
pub use tree::Node;

/// All the files of one description count together.
const MAX_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 10_000;
/// How many references, or schemas that are made of other schemas, may follow one another.
pub const MAX_DEPTH: usize = 64;

/// A value, and where it stands.
#[derive(Clone, Debug)]
pub struct At {
    pub node: Node,
    /// `FILE#POINTER`, with no file for the description itself, so that it may be renamed.
    pub place: Arc<str>,
    file: Arc<str>,
}

impl At {
    fn child(&self, key: &str, node: &Node) -> Self {
        let step = if key.contains(['~', '/']) { &key.replace('~', "~0").replace('/', "~1") } else { key };
        let place = [&self.place, "/", step].concat();
        Self { node: node.clone(), place: place.into(), file: self.file.clone() }
    }

    /// A schema in the same place that allows anything.
    pub fn without_type(&self) -> Self {
        Self { node: Node::Flag(true), ..self.clone() }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.node.get(key).map(|node| self.child(key, node))
    }

    /// The entries of the map under `key`.
    pub fn entries(&self, key: &str) -> Vec<(Arc<str>, Self)> {
        self.get(key).map(|map| map.own_entries()).unwrap_or_default()
    }

    pub fn own_entries(&self) -> Vec<(Arc<str>, Self)> {
        let Node::Map(map) = &self.node else { return Vec::new() };
        map.iter().map(|(key, node)| (key.clone(), self.child(key, node))).collect()
    }

    /// The items of the list under `key`.
    pub fn items(&self, key: &str) -> Vec<Self> {
        let Some(inner @ Self { node: Node::List(list), .. }) = &self.get(key) else { return Vec::new() };
        list.iter().enumerate().map(|(index, node)| inner.child(&index.to_string(), node)).collect()
    }

    /// The name that the description gives it: that of a component, of a file, or of an entry at a file's top.
    pub fn name(&self) -> Option<String> {
        let (file, pointer) = self.place.split_at(if self.place.starts_with('#') { 0 } else { self.file.len() });
        let name = match pointer.split('/').skip(1).collect::<Vec<_>>()[..] {
            [] => Path::new(file).file_stem()?.to_str()?,
            ["items" | "additionalProperties" | "schema" | "requestBody"] => return None,
            [name] | ["definitions" | "responses" | "parameters", name] | ["components", _, name] => name,
            [.., "$defs", name] => name,
            _ => return None,
        };
        Some(unescape(name))
    }
}

fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

pub struct Description {
    origin: Origin,
    pub(crate) root: At,
    files: RefCell<HashMap<String, At>>,
    bytes_left: Cell<u64>,
}

impl Description {
    /// `source` is an address, or a path from `dir`.
    pub fn open(source: &str, dir: &Path) -> Result<Self> {
        let (origin, name) = Origin::of(source, dir)?;
        let root = At { node: Node::Null, place: "#".into(), file: name.as_str().into() };
        let mut description = Self { origin, root, files: RefCell::default(), bytes_left: Cell::new(MAX_BYTES) };
        description.root.node = description.read(&name).map_err(|error| match Problem::hint_of(&error) {
            Some(_) => error,
            None => Problem::new(format!("{error:#}"))
                .hint("name the description's file, or its address with https://")
                .into(),
        })?;
        description.files.get_mut().insert(without_query(&name).into(), description.root.clone());
        let version = ["openapi", "swagger"].iter().find_map(|key| description.root.node.get(key)?.spelled());
        let (what, fix) = match version {
            Some(version) if version.starts_with(['2', '3']) => return Ok(description),
            Some(version) => (format!("is of version {version}"), "Swagger 2 and OpenAPI 3 can be read"),
            None => (
                "has no `openapi` or `swagger` key at its top".into(),
                "name the description itself, such as openapi.yaml or /v3/api-docs, and not a page that shows it",
            ),
        };
        Err(Problem::new(format!("{} {what}", without_query(source))).hint(fix).into())
    }

    pub fn title(&self) -> String {
        self.root.node.get("info").and_then(|info| info.text("title")).map(ToString::to_string).unwrap_or_default()
    }

    fn read(&self, name: &str) -> Result<Node> {
        let too_large = |what: String| Problem::new(what).hint("take out the paths and schemas that you do not need");
        if self.files.borrow().len() >= MAX_FILES {
            return Err(too_large(format!("the description has more than {MAX_FILES} files")).into());
        }
        let bytes = self.origin.read(name, self.bytes_left.get())?;
        let left = self.bytes_left.get().checked_sub(bytes.len() as u64);
        self.bytes_left.set(left.ok_or_else(|| too_large(format!("the description is over {} MiB", MAX_BYTES >> 20)))?);
        Ok(Node::parse(&fs::decode(&bytes), without_query(name))?)
    }

    /// A place as it is shown to people.
    pub(crate) fn show(&self, at: &At) -> String {
        let file = if at.place.starts_with('#') { without_query(&self.root.file) } else { "" };
        text::one_line(&format!("{file}{}", at.place))
    }

    pub(crate) fn too_deep(&self, at: &At) -> anyhow::Error {
        let what = format!("{}: references or schemas go round in a circle, or over {MAX_DEPTH} deep", self.show(at));
        Problem::new(what).hint("a schema can hold itself in a property, but cannot be made of itself").into()
    }

    /// What the `reference` that stands at `from` points to.
    pub(crate) fn resolve(&self, from: &At, reference: &str) -> Result<At> {
        let broken = |why: &str| {
            Problem::new(format!("{}: the reference {} {why}", self.show(from), text::code(&text::one_line(reference))))
        };
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let name = if file.is_empty() { Some(from.file.to_string()) } else { self.origin.join(&from.file, file) };
        let name = name.ok_or_else(|| {
            broken("leaves the description's folder or site").hint("copy what it names to below the description")
        })?;
        let known = self.files.borrow().get(without_query(&name)).cloned();
        let mut at = match known {
            Some(at) => at,
            None => {
                let node = self.read(&name).map_err(|error| {
                    broken(&format!("cannot be read: {error:#}"))
                        .hint(Problem::hint_of(&error).unwrap_or("correct the reference, or add the file"))
                })?;
                let name = without_query(&name);
                let at = At { node, place: format!("{name}#").into(), file: name.into() };
                self.files.borrow_mut().insert(name.into(), at.clone());
                at
            }
        };
        for step in percent_decode_str(pointer).decode_utf8_lossy().split('/').filter(|step| !step.is_empty()) {
            let step = unescape(step);
            let next = if let Node::List(list) = &at.node {
                step.parse().ok().and_then(|it: usize| list.get(it))
            } else {
                at.node.get(&step)
            };
            let Some(next) = next else {
                let meant =
                    if let Node::Map(map) = &at.node { nearest(&step, map.keys().map(|it| &**it)) } else { None };
                let fix = meant.map_or("correct it, or add what it names".into(), |it| format!("did you mean `{it}`?"));
                return Err(broken("points to nothing").hint(fix).into());
            };
            at = at.child(&step, next);
        }
        Ok(at)
    }

    /// What `at` refers to, if it has a `$ref`.
    pub(crate) fn target(&self, at: &At) -> Result<Option<At>> {
        at.node.text("$ref").map(|reference| self.resolve(at, reference)).transpose()
    }

    /// The end of a chain of references.
    pub(crate) fn follow(&self, start: &At) -> Result<At> {
        let mut at = start.clone();
        for _ in 0..MAX_DEPTH {
            match self.target(&at)? {
                Some(target) => at = target,
                None => return Ok(at),
            }
        }
        Err(self.too_deep(start))
    }

    /// The schemas that the description's own file names.
    pub(crate) fn named_schemas(&self) -> Vec<(Arc<str>, At)> {
        self.root.get("components").map_or_else(|| self.root.entries("definitions"), |it| it.entries("schemas"))
    }
}
