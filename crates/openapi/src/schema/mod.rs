//! Turning the schemas that some operations reach into types. Nothing else in the description is looked at.

mod shape;
mod union;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use gatewalk_sys::error::Problem;
use indexmap::IndexSet;
use itertools::Itertools;
pub use shape::{Kind, Notes, Value};
use shape::{Schema, Shape, Shapes};
pub use union::Tag;
use union::{Alternative, Alternatives, Subtypes};

use crate::description::{At, Description, MAX_DEPTH};

const MAX_MODELS: usize = 50_000;
/// The JVM limits the size of the method that makes an enum's entries.
const MAX_ENTRIES: usize = 1000;
/// The JVM allows a constructor 255 parameters, of which Kotlin takes some, and a `Long` or a `Double` takes two.
const MAX_PARAMETERS: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    String,
    Int,
    Long,
    Float,
    Double,
    Boolean,
}

#[derive(Clone, Debug)]
pub enum Type {
    /// With the names by which the conventions may map it: its schema's, and its format.
    Scalar(Scalar, Arc<[Arc<str>]>),
    List(Arc<Typed>),
    Map(Arc<Typed>),
    /// An index into the models.
    Model(usize),
    Json,
}

#[derive(Clone, Debug)]
pub struct Typed {
    pub of: Type,
    pub nullable: bool,
}

impl Typed {
    /// The model that it is, or holds in lists and maps.
    pub fn model(&self) -> Option<usize> {
        match &self.of {
            Type::Model(index) => Some(*index),
            Type::List(inner) | Type::Map(inner) => inner.model(),
            Type::Scalar(..) | Type::Json => None,
        }
    }
}

/// What becomes a class.
pub struct Model {
    /// Its place in the description, by which it is known again.
    pub key: String,
    /// The words of its name.
    pub name: String,
    /// Whether the description gives that name, which then wins over one that is made up.
    pub is_named: bool,
    pub description: Option<Arc<str>>,
    pub content: Content,
}

pub enum Content {
    Object { properties: Vec<Property>, extra: Option<Typed> },
    Enum(Scalar, Vec<Value>),
    Union(Vec<Variant>),
}

impl Content {
    pub fn types(&self) -> Vec<&Typed> {
        match self {
            Self::Object { properties, extra } => properties.iter().map(|it| &it.typed).chain(extra).collect(),
            Self::Enum(..) => Vec::new(),
            Self::Union(variants) => variants.iter().map(|it| &it.typed).collect(),
        }
    }
}

pub struct Property {
    pub key: Arc<str>,
    pub typed: Typed,
    pub is_required: bool,
    pub notes: Notes,
}

pub struct Variant {
    /// The words of its name, if its type does not tell them.
    pub label: Option<String>,
    pub typed: Typed,
    pub tags: Vec<Tag>,
}

/// The content of a model that has yet to be read. Reading it later allows recursion, and needs no deep stack.
enum Pending {
    Object(Arc<Shape>),
    Union(Vec<Vec<Alternative>>),
}

pub struct Reader<'a> {
    shapes: Shapes<'a>,
    subtypes: Subtypes,
    known: HashMap<String, Typed>,
    /// The lists and maps whose items are being read.
    open: Vec<String>,
    pending: VecDeque<(usize, Pending)>,
    models: Vec<Model>,
    warnings: IndexSet<String>,
}

impl<'a> Reader<'a> {
    pub fn new(description: &'a Description) -> Self {
        let (known, open, pending, models, warnings) = Default::default();
        Self {
            shapes: Shapes::new(description),
            subtypes: Subtypes::of(description),
            known,
            open,
            pending,
            models,
            warnings,
        }
    }

    /// The type that `uses` mean together. `name` is for a class that the description does not name.
    pub fn typed(&mut self, uses: &[At], name: &str) -> Result<(Typed, Notes)> {
        let (schema, notes) = self.shapes.schema(uses)?;
        let typed = self.of_schema(&schema, name)?;
        Ok((Typed { nullable: typed.nullable || notes.nullable, ..typed }, notes))
    }

    /// Every model that the types so far reach, and the warnings.
    pub fn finish(mut self) -> Result<(Vec<Model>, Vec<String>)> {
        while let Some((index, pending)) = self.pending.pop_front() {
            if self.models.len() > MAX_MODELS {
                let problem = Problem::new(format!("the operations reach more than {MAX_MODELS} classes"));
                return Err(problem.hint("choose fewer with --operation").into());
            }
            let name = crate::names::shortened(&self.models[index].name);
            self.models[index].content = match pending {
                Pending::Object(shape) => self.object(&shape, &name)?,
                Pending::Union(groups) => self.union(&groups, &self.models[index].key.clone(), &name)?,
            };
        }
        // Freeing these piece by piece would add a tenth to the time of a command that is about to end.
        std::mem::forget((self.shapes, self.known));
        Ok((self.models, self.warnings.into_iter().collect()))
    }

    fn untyped(&mut self, at: &At, why: &str) -> Type {
        self.warnings.insert(format!("{} becomes JsonElement, as {why}", self.shapes.description.show(at)));
        Type::Json
    }

    fn of_schema(&mut self, schema: &Schema, name: &str) -> Result<Typed> {
        let key = schema.key();
        if let Some(typed) = self.known.get(&key) {
            return Ok(typed.clone());
        }
        if self.open.contains(&key) {
            return Ok(Typed { of: self.untyped(schema.at(), "it is a list or a map of itself"), nullable: false });
        }
        if self.open.len() > MAX_DEPTH {
            return Err(self.shapes.description.too_deep(schema.at()));
        }
        let own_name = schema.single().and_then(At::name);
        let model = Model {
            key: key.clone(),
            is_named: own_name.is_some(),
            name: own_name.unwrap_or_else(|| name.into()),
            description: self.shapes.of(schema)?.notes.description.clone(),
            content: Content::Union(Vec::new()),
        };
        let Alternatives { all, nullable, untyped, .. } = Alternatives::of(&mut self.shapes, &self.subtypes, schema)?;
        let groups = grouped(all);
        self.open.push(key.clone());
        let of = match (untyped, &groups[..]) {
            (Some(why), _) => self.untyped(schema.at(), why),
            (None, []) => Type::Json,
            (None, [group]) if group[0].tags.is_empty() => match &group[..] {
                [only] if only.schema.key() != key => self.of_schema(&only.schema, &model.name)?.of,
                _ => self.of_group(group, model)?,
            },
            _ => self.declare(model, Some(Pending::Union(groups))),
        };
        self.open.pop();
        self.known.insert(key, Typed { of: of.clone(), nullable });
        Ok(Typed { of, nullable })
    }

    fn declare(&mut self, model: Model, pending: Option<Pending>) -> Type {
        self.pending.extend(pending.map(|pending| (self.models.len(), pending)));
        self.models.push(model);
        Type::Model(self.models.len() - 1)
    }

    /// The type of one list, one object, or scalars of one kind.
    fn of_group(&mut self, group: &[Alternative], model: Model) -> Result<Type> {
        let Alternative { schema, shape, kind, .. } = &group[0];
        let inner = |reader: &mut Self, uses: &[At], ending: &str, why: &str| -> Result<_> {
            Ok(Arc::new(match uses {
                [] => Typed { of: reader.untyped(schema.at(), why), nullable: false },
                _ => reader.typed(uses, &format!("{} {ending}", model.name))?.0,
            }))
        };
        Ok(match kind {
            Kind::List => Type::List(inner(self, &shape.items, "item", "its items have no one type")?),
            Kind::Object if shape.properties.is_empty() && !shape.is_closed => {
                Type::Map(inner(self, shape.extra.as_slice(), "value", "its values have no type")?)
            }
            Kind::Object if self.parameters(shape)? > MAX_PARAMETERS => {
                self.untyped(schema.at(), "it has more properties than a constructor on the JVM can take")
            }
            Kind::Object => self.declare(model, Some(Pending::Object(shape.clone()))),
            _ => self.of_scalars(group, model),
        })
    }

    fn parameters(&mut self, shape: &Shape) -> Result<usize> {
        let mut count = shape.properties.len();
        for (key, uses) in shape.properties.iter().filter(|_| shape.properties.len() > MAX_PARAMETERS / 2) {
            let (schema, _) = self.shapes.schema(uses)?;
            let is_wide = matches!(self.shapes.of(&schema)?.kinds()[..], [Kind::Whole | Kind::Fraction]);
            count += usize::from(is_wide && shape.required.contains(key));
        }
        Ok(count)
    }

    fn of_scalars(&mut self, group: &[Alternative], model: Model) -> Type {
        let format = group.iter().map(|it| it.shape.format.clone()).all_equal_value().ok().flatten();
        let kind = if group.iter().any(|it| it.kind == Kind::Fraction) { Kind::Fraction } else { group[0].kind };
        let scalar = match (kind, format.as_deref()) {
            (Kind::Whole, Some("int32" | "int16" | "int8")) => Scalar::Int,
            // Identifiers and times outgrow an `Int`, and most descriptions give them no format.
            (Kind::Whole, _) => Scalar::Long,
            (Kind::Fraction, Some("float")) => Scalar::Float,
            (Kind::Fraction, _) => Scalar::Double,
            (Kind::Flag, _) => Scalar::Boolean,
            _ => Scalar::String,
        };
        let lists: Option<Vec<_>> = group.iter().map(|it| it.shape.notes.values.as_deref()).collect();
        let fits = |value: &&Value| kind == Kind::Text || (kind == Kind::Whole && value.spelled.parse::<i64>().is_ok());
        let values =
            lists.into_iter().flatten().flatten().filter(fits).unique_by(|it| &it.spelled).cloned().collect_vec();
        // A single value is a constant, and needs no class.
        if (if model.is_named { 1 } else { 2 }..=MAX_ENTRIES).contains(&values.len()) {
            let scalar = if kind == Kind::Text { Scalar::String } else { Scalar::Long };
            return self.declare(Model { content: Content::Enum(scalar, values), ..model }, None);
        }
        Type::Scalar(scalar, model.is_named.then(|| model.name.into()).into_iter().chain(format).collect())
    }

    fn object(&mut self, shape: &Shape, name: &str) -> Result<Content> {
        let mut properties = Vec::new();
        for (key, uses) in &shape.properties {
            let (typed, notes) = self.typed(uses, &format!("{name} {key}"))?;
            properties.push(Property { key: key.clone(), typed, is_required: shape.required.contains(key), notes });
        }
        let extra = shape.extra.as_ref().filter(|_| !properties.is_empty());
        let extra = extra.map(|at| self.typed(std::slice::from_ref(at), &format!("{name} value"))).transpose()?;
        Ok(Content::Object { properties, extra: extra.map(|(typed, _)| typed) })
    }

    fn union(&mut self, groups: &[Vec<Alternative>], key: &str, name: &str) -> Result<Content> {
        let mut variants = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let Alternative { schema, kind, tags, option, .. } = &group[0];
            let label = (*kind == Kind::Object).then(|| match &schema.parts[..] {
                [(_, true)] => "base".into(),
                _ => (option.name().or_else(|| tags.first().map(|tag| tag.values[0].spelled.to_string())))
                    .or_else(|| option.node.text("title").map(ToString::to_string))
                    .unwrap_or_else(|| format!("option {}", index + 1)),
            });
            let name = format!("{name} {}", label.as_deref().unwrap_or(if *kind == Kind::List { "" } else { "value" }));
            // A parent's own subtypes are variants already, so it stands here for itself alone.
            let is_parent = schema.single().is_some_and(|at| at.node.has("discriminator"));
            let of = match &group[..] {
                [_] if is_parent => self.of_schema(&schema.base(), &name)?.of,
                [_] => self.of_schema(schema, &name)?.of,
                _ => {
                    let (key, content) = (format!("{key} & {kind:?}"), Content::Union(Vec::new()));
                    self.of_scalars(group, Model { key, name, is_named: false, description: None, content })
                }
            };
            variants.push(Variant { label, typed: Typed { of, nullable: false }, tags: tags.clone() });
        }
        Ok(Content::Union(variants))
    }
}

/// Nothing in JSON tells two texts apart, or two numbers, so those go together.
fn grouped(all: Vec<Alternative>) -> Vec<Vec<Alternative>> {
    let mut groups: indexmap::IndexMap<_, Vec<_>> = indexmap::IndexMap::new();
    for (index, alternative) in all.into_iter().enumerate() {
        let key = match alternative.kind {
            Kind::List | Kind::Object => (alternative.kind, index),
            Kind::Whole => (Kind::Fraction, 0),
            kind => (kind, 0),
        };
        groups.entry(key).or_default().push(alternative);
    }
    groups.into_values().collect()
}
