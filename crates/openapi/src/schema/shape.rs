//! What a schema says once its references and `allOf` are merged, and every spelling of null is one flag.

use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::description::{At, Description, MAX_DEPTH, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Text,
    Whole,
    Fraction,
    Flag,
    List,
    Object,
}

impl Kind {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "string" | "file" => Self::Text,
            "integer" => Self::Whole,
            "number" => Self::Fraction,
            "boolean" => Self::Flag,
            "array" => Self::List,
            "object" => Self::Object,
            _ => return None,
        })
    }
}

/// One of the values that `enum` or `const` allows.
#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub spelled: Arc<str>,
    pub title: Option<Arc<str>>,
}

/// What is said of one use of a schema. It never calls for a class of its own.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub nullable: bool,
    pub read_only: bool,
    pub write_only: bool,
    pub description: Option<Arc<str>>,
    pub values: Option<Arc<[Value]>>,
}

impl Notes {
    fn of(node: &Node) -> Self {
        let allowed = node.get("const").map_or(node.list("enum"), std::slice::from_ref);
        let titles = ["x-enum-varnames", "x-enumNames"].map(|key| node.list(key));
        let value = |(index, value): (usize, &Node)| {
            let kind = match value {
                Node::Whole(_) => Kind::Whole,
                Node::Fraction(_) => Kind::Fraction,
                Node::Flag(_) => Kind::Flag,
                _ => Kind::Text,
            };
            let title = titles.iter().find_map(|titles| titles.get(index)?.spelled());
            let title = title.or_else(|| node.text("title").filter(|_| allowed.len() == 1).cloned());
            Some(Value { kind, spelled: value.spelled()?, title })
        };
        let values: Arc<[_]> = allowed.iter().enumerate().filter_map(value).collect();
        Self {
            nullable: node.is_set("nullable")
                || node.is_set("x-nullable")
                || types(node).iter().chain(allowed).any(|it| matches!(it, Node::Null))
                || types(node).iter().any(is_null_type)
                || choices(node).any(is_null),
            read_only: node.is_set("readOnly"),
            write_only: node.is_set("writeOnly"),
            description: node.text("description").cloned(),
            values: (!values.is_empty()).then_some(values),
        }
    }

    /// Adds what `inner` says, where these say nothing.
    fn fall_back_on(&mut self, inner: &Self) {
        self.nullable |= inner.nullable;
        self.read_only |= inner.read_only;
        self.write_only |= inner.write_only;
        self.description = self.description.take().or_else(|| inner.description.clone());
        self.values = self.values.take().or_else(|| inner.values.clone());
    }
}

/// A `oneOf` or an `anyOf`.
#[derive(Clone, Debug)]
pub struct Choice {
    pub holder: At,
    pub options: Vec<At>,
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub notes: Notes,
    declared: Vec<Kind>,
    pub format: Option<Arc<str>>,
    /// A property has several schemas if several parts of an `allOf` speak of it.
    pub properties: IndexMap<Arc<str>, Vec<At>>,
    pub required: HashSet<Arc<str>>,
    pub items: Vec<At>,
    /// The schema of the keys that have no name here.
    pub extra: Option<At>,
    pub is_closed: bool,
    pub choices: Vec<Choice>,
    /// The schema that has the discriminator, which may be a parent.
    pub discriminated: Option<At>,
}

impl Shape {
    /// The kinds of JSON that it allows, null aside. It is empty if nothing tells.
    pub fn kinds(&self) -> Vec<Kind> {
        let is_number = matches!(self.format.as_deref(), Some("int32" | "int64" | "float" | "double"));
        match &self.notes.values {
            // This is a number that may come in quotes, which kotlinx.serialization reads as it is.
            _ if is_number && self.declared.len() > 1 => {
                self.declared.iter().copied().filter(|it| *it != Kind::Text).collect()
            }
            _ if !self.declared.is_empty() => self.declared.clone(),
            Some(values) => values.iter().map(|value| value.kind).unique().collect(),
            None if !self.properties.is_empty() || self.extra.is_some() => vec![Kind::Object],
            None => Vec::from_iter((!self.items.is_empty()).then_some(Kind::List)),
        }
    }

    /// Adds a later part, which wins where both cannot hold.
    fn merge(&mut self, later: &Self) {
        let earlier = std::mem::replace(&mut self.notes, later.notes.clone());
        self.notes.fall_back_on(&earlier);
        if !later.declared.is_empty() {
            self.declared.clone_from(&later.declared);
        }
        self.format = later.format.clone().or(self.format.take());
        for (name, schemas) in &later.properties {
            add_new(self.properties.entry(name.clone()).or_default(), schemas, |at| &at.place);
        }
        self.required.extend(later.required.iter().cloned());
        add_new(&mut self.items, &later.items, |at| &at.place);
        self.extra = later.extra.clone().or(self.extra.take());
        self.is_closed |= later.is_closed;
        self.discriminated = later.discriminated.clone().or(self.discriminated.take());
        add_new(&mut self.choices, &later.choices, |choice| &choice.options[0].place);
    }

    /// What `at` says itself, without its parts.
    fn own(at: &At, description: &Description) -> Result<Self> {
        // Descriptions in many files refer even to a whole map of properties.
        let (node, listed) = (&at.node, at.get("properties").map(|it| description.follow(&it)).transpose()?);
        let mut properties: IndexMap<_, _> =
            listed.iter().flat_map(At::own_entries).map(|(name, it)| (name, vec![it])).collect();
        // A property of a condition is there only at times, so it is not required. Both branches may give it a type.
        let branches = [at.get("then"), at.get("else")].into_iter().flatten().flat_map(|it| it.entries("properties"));
        let branches = branches.collect_vec();
        let counts = branches.iter().counts_by(|(name, _)| name.clone());
        for (name, schema) in branches {
            let schema = if counts[&name] > 1 { schema.without_type() } else { schema };
            properties.entry(name).or_insert_with(|| vec![schema]);
        }
        let patterned = at.entries("patternProperties").into_iter().exactly_one().ok().map(|(_, schema)| schema);
        let is_closed = matches!(node.get("additionalProperties"), Some(Node::Flag(false)));
        let options = ["oneOf", "anyOf"].map(|key| options(at, key));
        Ok(Self {
            notes: Notes::of(node),
            declared: types(node).iter().filter_map(|it| Kind::named(&it.spelled()?)).unique().collect(),
            format: node.text("format").cloned(),
            discriminated: node.has("discriminator").then(|| at.clone()),
            properties,
            required: node.list("required").iter().filter_map(Node::spelled).collect(),
            items: Vec::from_iter(at.get("items").filter(|_| !node.has("prefixItems"))),
            extra: at.get("additionalProperties").filter(|_| !is_closed).or(patterned),
            is_closed: is_closed && !node.has("patternProperties"),
            choices: (options.into_iter().filter(|options| is_choice(node, options)))
                .map(|options| Choice { holder: at.clone(), options })
                .collect(),
        })
    }
}

fn add_new<T: Clone>(all: &mut Vec<T>, more: &[T], place: fn(&T) -> &Arc<str>) {
    let new = more.iter().filter(|it| !all.iter().any(|old| place(old) == place(it))).cloned().collect_vec();
    all.extend(new);
}

fn types(node: &Node) -> &[Node] {
    match node.get("type") {
        Some(Node::List(types)) => types,
        other => other.map_or(&[], std::slice::from_ref),
    }
}

/// YAML reads an unquoted `null` as no text.
fn is_null_type(name: &Node) -> bool {
    name.spelled().is_none_or(|name| &*name == "null")
}

/// Whether a schema allows nothing but null.
pub fn is_null(node: &Node) -> bool {
    matches!(types(node), [only] if is_null_type(only))
        || matches!(node.list("enum"), [Node::Null])
        || matches!(node.get("const"), Some(Node::Null))
        || (node.is_set("nullable") && !tells_a_type(node))
}

fn choices(node: &Node) -> impl Iterator<Item = &Node> {
    node.list("oneOf").iter().chain(node.list("anyOf"))
}

/// The options that are not null, or none if they only add conditions, such as which keys are required.
fn options(at: &At, key: &str) -> Vec<At> {
    let options = at.items(key).into_iter().filter(|option| !is_null(&option.node)).collect_vec();
    if options.iter().any(|option| tells_a_type(&option.node)) { options } else { Vec::new() }
}

/// With a discriminator even one option is a choice, since the server may add another.
fn is_choice(holder: &Node, options: &[At]) -> bool {
    options.len() > usize::from(!holder.has("discriminator"))
}

fn tells_a_type(node: &Node) -> bool {
    let keys =
        ["$ref", "type", "properties", "items", "enum", "const", "allOf", "oneOf", "anyOf", "additionalProperties"];
    keys.iter().any(|key| node.has(key))
}

/// Whether a schema adds so much to what it refers to that it is another type.
fn has_structure(node: &Node) -> bool {
    let is_filled = |key| matches!(node.get(key), Some(Node::Map(map)) if !map.is_empty());
    ["properties", "additionalProperties", "items", "then"].into_iter().any(is_filled)
        || node.has("discriminator")
        || node.has("const")
        || node.list("enum").len() == 1
        || !node.list("required").is_empty()
}

/// Whether a schema says no more than its kind of JSON.
fn is_bare(node: &Node) -> bool {
    !["$ref", "allOf", "oneOf", "anyOf", "enum"].iter().any(|key| node.has(key)) && !has_structure(node)
}

/// A schema, or several that all hold. Equal keys mean the same type.
#[derive(Clone, Debug)]
pub struct Schema {
    /// Each with whether its choices are left out, as they are for what the options of a union share.
    pub parts: Vec<(At, bool)>,
    /// The one kind that is meant, if it allows several.
    pub only: Option<Kind>,
}

impl Schema {
    pub fn key(&self) -> String {
        let parts =
            self.parts.iter().map(|(at, is_base)| format!("{}{}", at.place, if *is_base { " (base)" } else { "" }));
        parts.chain(self.only.map(|kind| format!("{kind:?}"))).join(" & ")
    }

    pub fn at(&self) -> &At {
        &self.parts[self.parts.len() - 1].0
    }

    /// The schema itself, if it is just one, and whole.
    pub fn single(&self) -> Option<&At> {
        if let ([(at, false)], None) = (&self.parts[..], self.only) { Some(at) } else { None }
    }

    pub fn base(&self) -> Self {
        Self { parts: self.parts.iter().map(|(at, _)| (at.clone(), true)).collect(), only: None }
    }
}

pub struct Shapes<'a> {
    pub description: &'a Description,
    known: HashMap<Arc<str>, Arc<Shape>>,
    unions: HashSet<Arc<str>>,
    /// How many schemas are being merged, one inside the other.
    depth: usize,
}

impl<'a> Shapes<'a> {
    pub fn new(description: &'a Description) -> Self {
        Self { description, known: HashMap::default(), unions: HashSet::default(), depth: 0 }
    }

    /// The type that one or more schemas mean together, and what they say of this use of it.
    pub fn schema(&mut self, uses: &[At]) -> Result<(Schema, Notes)> {
        let (mut parts, mut notes) = (Vec::new(), Notes::default());
        for at in uses.iter().rev() {
            let at = self.unwrap(at, &mut notes)?;
            notes.fall_back_on(&self.merged(&at)?.notes);
            parts.push((at, false));
        }
        let mut parts = parts.into_iter().rev().unique_by(|(at, _)| at.place.clone()).collect_vec();
        // A part that adds nothing would only keep a named class from being used.
        for adds in [|node: &Node| !is_bare(node), tells_a_type] {
            if parts.iter().any(|(at, _)| adds(&at.node)) {
                parts.retain(|(at, _)| adds(&at.node));
                break;
            }
        }
        Ok((Schema { parts, only: None }, notes))
    }

    pub fn of(&mut self, schema: &Schema) -> Result<Arc<Shape>> {
        if let [(at, false)] = &schema.parts[..] {
            return self.merged(at);
        }
        let mut shape = Shape::default();
        for (at, is_base) in &schema.parts {
            let choices = shape.choices.len();
            shape.merge(&*self.merged(at)?);
            if *is_base {
                shape.choices.truncate(choices);
            }
        }
        Ok(Arc::new(shape))
    }

    /// The schemas that `at` is made of: its reference, its `allOf`, and the only option of a choice.
    fn parts(&self, at: &At) -> Result<Vec<At>> {
        let lone = ["oneOf", "anyOf"].map(|key| options(at, key)).into_iter().filter(|it| !is_choice(&at.node, it));
        Ok(self.description.target(at)?.into_iter().chain(at.items("allOf")).chain(lone.flatten()).collect())
    }

    /// Goes through schemas that only point to another and add notes, such as a `$ref` that may be null.
    fn unwrap(&mut self, start: &At, notes: &mut Notes) -> Result<At> {
        let mut at = start.clone();
        for _ in 0..MAX_DEPTH {
            let has_choice = || ["oneOf", "anyOf"].iter().any(|key| is_choice(&at.node, &options(&at, key)));
            // A union may have many options and many uses, so it is looked through only once.
            if self.unions.contains(&at.place) || has_structure(&at.node) {
                return Ok(at);
            }
            if has_choice() {
                self.unions.insert(at.place.clone());
                return Ok(at);
            }
            let is_remark = |part: &At| part.place.starts_with(&format!("{}/allOf/", at.place)) && is_bare(&part.node);
            let (remarks, real): (Vec<_>, Vec<_>) = self.parts(&at)?.into_iter().partition(is_remark);
            let Ok([inner]) = <[At; 1]>::try_from(real) else { return Ok(at) };
            // A subtype that adds nothing is still not its parent.
            if at.name().is_some() && at.node.has("allOf") && self.description.follow(&inner)?.node.has("discriminator")
            {
                return Ok(at);
            }
            [&at].into_iter().chain(&remarks).for_each(|it| notes.fall_back_on(&Notes::of(&it.node)));
            at = inner;
        }
        Err(self.description.too_deep(start))
    }

    fn merged(&mut self, at: &At) -> Result<Arc<Shape>> {
        if let Some(shape) = self.known.get(&at.place) {
            return Ok(shape.clone());
        }
        if self.depth >= MAX_DEPTH {
            return Err(self.description.too_deep(at));
        }
        self.depth += 1;
        let (mut shape, parts) = (Shape::default(), self.parts(at)?);
        for part in &parts {
            shape.merge(&*self.merged(part)?);
        }
        self.depth -= 1;
        // A parent that lists this schema as an option passes on its properties, and not the choice.
        let is_this = |option: &At| self.description.follow(option).is_ok_and(|it| it.place == at.place);
        shape.choices.retain(|choice| at.name().is_none() || !choice.options.iter().any(is_this));
        match Shape::own(at, self.description)? {
            own if parts.is_empty() => shape = own,
            own => shape.merge(&own),
        }
        let shape = Arc::new(shape);
        self.known.insert(at.place.clone(), shape.clone());
        Ok(shape)
    }
}
