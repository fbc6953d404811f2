//! The alternatives that a schema allows, as one flat list, and what tells them apart.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::shape::{Choice, Kind, Schema, Shape, Shapes, Value, is_null};
use crate::description::{At, Description, MAX_DEPTH, Node};

const MAX_ALTERNATIVES: usize = 5000;
/// The JVM limits the size of the method that lists the variants with their tags.
const MAX_VARIANTS: usize = 250;
const MAX_ENUM_TAGS: usize = 12;
const TOO_MANY: &str = "it has more variants than the JVM can take";

/// The values of one key that pick a variant.
#[derive(Clone, Debug)]
pub struct Tag {
    pub key: Arc<str>,
    pub values: Arc<[Value]>,
}

/// One kind of JSON, with no choice left in it.
pub struct Alternative {
    pub schema: Schema,
    pub shape: Arc<Shape>,
    pub kind: Kind,
    pub tags: Vec<Tag>,
    /// The option of the choice, which may have a name or a title that `schema` lacks.
    pub option: At,
}

#[derive(Default)]
pub struct Alternatives {
    pub all: Vec<Alternative>,
    pub nullable: bool,
    /// Why they cannot be given a type.
    pub untyped: Option<&'static str>,
    seen: HashSet<String>,
}

/// For each parent's place, the named schemas that extend it with `allOf`.
pub struct Subtypes(HashMap<Arc<str>, Vec<At>>);

impl Subtypes {
    pub fn of(description: &Description) -> Self {
        let parents = |child: At| {
            let references = child.node.list("allOf").iter().filter_map(|part| part.text("$ref").cloned());
            references.map(|parent| (parent, child.clone())).collect_vec()
        };
        Self(description.named_schemas().into_iter().flat_map(|(_, child)| parents(child)).into_group_map())
    }

    fn below(&self, parent: &At) -> Vec<At> {
        let (mut found, mut seen, mut next) = (vec![parent.clone()], HashSet::from([&parent.place]), 0);
        while let Some(at) = found.get(next) {
            found.extend(self.0.get(&at.place).into_iter().flatten().filter(|it| seen.insert(&it.place)).cloned());
            next += 1;
        }
        found.split_off(1)
    }
}

struct Discriminator {
    key: Arc<str>,
    /// Each value of the mapping, with its schema.
    mapping: Vec<(Arc<str>, At)>,
}

impl Discriminator {
    fn of(holder: &At, description: &Description) -> Result<Option<Self>> {
        let Some(at) = holder.get("discriminator") else { return Ok(None) };
        let Some(key) = at.node.spelled().or_else(|| at.node.text("propertyName").cloned()) else { return Ok(None) };
        let mut mapping = Vec::new();
        for (value, entry) in at.entries("mapping") {
            let Node::Text(target) = &entry.node else { continue };
            let is_name = !target.contains(['/', '#']);
            let named =
                is_name.then(|| description.resolve(&description.root, &format!("#/components/schemas/{target}")));
            let found = named.and_then(Result::ok).map_or_else(|| description.resolve(&entry, target), Ok)?;
            mapping.push((value, description.follow(&found)?));
        }
        Ok(Some(Self { key, mapping }))
    }

    /// That of the union itself, or else that of the parent which all its options extend.
    fn of_choice(shapes: &mut Shapes, base: &Shape, choice: &Choice) -> Result<Option<Self>> {
        let mut inherited = Vec::new();
        for option in &choice.options {
            let (schema, _) = shapes.schema(std::slice::from_ref(option))?;
            inherited.push(shapes.of(&schema)?.discriminated.clone());
        }
        let is_common = inherited.iter().map(|it| it.as_ref().map(|it| &it.place)).all_equal();
        let own = choice.holder.node.has("discriminator").then_some(&choice.holder);
        let holder = own.or(base.discriminated.as_ref()).or(inherited[0].as_ref().filter(|_| is_common));
        holder.map_or(Ok(None), |holder| Self::of(holder, shapes.description))
    }
}

impl Alternatives {
    pub fn of(shapes: &mut Shapes, subtypes: &Subtypes, schema: &Schema) -> Result<Self> {
        let mut found = Self::default();
        found.add(
            shapes,
            subtypes,
            Step { schema: schema.clone(), option: schema.at().clone(), tags: Vec::new(), depth: 0 },
        )?;
        if found.all.iter().filter(|it| matches!(it.kind, Kind::Object | Kind::List)).count() > MAX_VARIANTS {
            found.untyped = Some(TOO_MANY);
        }
        found.tag_by_constants(shapes)?;
        Ok(found)
    }

    fn add(&mut self, shapes: &mut Shapes, subtypes: &Subtypes, step: Step) -> Result<()> {
        if step.depth > MAX_DEPTH {
            return Err(shapes.description.too_deep(&step.option));
        }
        if self.seen.len() > MAX_ALTERNATIVES {
            self.untyped = Some(TOO_MANY);
        }
        if self.untyped.is_some() || !self.seen.insert(step.schema.key()) {
            return Ok(());
        }
        let shape = shapes.of(&step.schema)?;
        self.nullable |= shape.notes.nullable;
        let mut choices = Vec::new();
        for choice in shape.choices.iter().filter(|_| shape.notes.values.is_none() && step.schema.only.is_none()) {
            choices.extend((!only_narrows(shapes, &shape, choice)?).then(|| choice.clone()));
        }
        // A subtype that is itself an option stands for itself, as its own subtypes are options too.
        let parent = step.schema.single().filter(|_| choices.is_empty() && step.tags.is_empty());
        let family = parent.map_or(Ok(None), |parent| family(parent, shapes.description, subtypes))?;
        match (&choices[..], family) {
            ([choice], _) => self.add_options(shapes, subtypes, &step, choice)?,
            ([], Some(family)) => {
                self.add_options(shapes, subtypes, &step, &family)?;
                self.add_kinds(Step { schema: step.schema.base(), ..step }, shape);
            }
            ([], None) => self.add_kinds(step, shape),
            _ => self.untyped = Some("it combines several unions"),
        }
        Ok(())
    }

    fn add_kinds(&mut self, Step { schema, option, tags, .. }: Step, shape: Arc<Shape>) {
        let kinds = schema.only.map_or_else(|| shape.kinds(), |kind| vec![kind]);
        if kinds.is_empty() && !is_null(&schema.at().node) {
            self.untyped = Some("it names no type");
        }
        for &kind in &kinds {
            let schema = Schema { only: (kinds.len() > 1).then_some(kind).or(schema.only), ..schema.clone() };
            self.all.push(Alternative {
                schema,
                shape: shape.clone(),
                kind,
                tags: tags.clone(),
                option: option.clone(),
            });
        }
    }

    fn add_options(&mut self, shapes: &mut Shapes, subtypes: &Subtypes, step: &Step, choice: &Choice) -> Result<()> {
        let base = shapes.of(&step.schema)?;
        let discriminator = Discriminator::of_choice(shapes, &base, choice)?;
        let mapped =
            discriminator.iter().flat_map(|it| &it.mapping).map(|(value, at)| (&at.place, value)).into_group_map();
        for option in &choice.options {
            let (mut schema, notes) = shapes.schema(std::slice::from_ref(option))?;
            let (shape, option) = (shapes.of(&schema)?, shapes.description.follow(option)?);
            self.nullable |= notes.nullable;
            if lacks_what_is_shared(&shape, &base) {
                schema.parts.splice(0..0, step.schema.base().parts);
            }
            let mut tags = step.tags.clone();
            if let Some(Discriminator { key, .. }) = &discriminator {
                let text = |spelled: &Arc<str>| Value { kind: Kind::Text, spelled: spelled.clone(), title: None };
                let own = values_of(shapes, &shape, key)?;
                let name = option.node.text("x-discriminator-value").cloned().or(option.name().map(Into::into));
                // An enum that all the options inherit tells nothing about this one, unless it lists its name.
                let shared = values_of(shapes, &base, key)?.map_or(usize::MAX, |it| it.len());
                let is_name =
                    |value: &&Value| name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(&value.spelled));
                let listed = own.iter().flat_map(|own| own.iter()).find(is_name).map(|value| [value.clone()].into());
                let values = match mapped.get(&option.place).or_else(|| mapped.get(&schema.at().place)) {
                    Some(values) => Some(values.iter().map(|it| text(it)).collect()),
                    None => (listed.or(own.filter(|own| own.len() < shared)))
                        .or_else(|| name.filter(|_| shape.choices.is_empty()).map(|name| [text(&name)].into())),
                };
                if let Some(values) = values {
                    tags.retain(|tag| tag.key != *key);
                    tags.push(Tag { key: key.clone(), values });
                }
            }
            self.add(shapes, subtypes, Step { schema, option, tags, depth: step.depth + 1 })?;
        }
        Ok(())
    }

    /// Where objects share a key and allow different values in it, that key tells them apart.
    fn tag_by_constants(&mut self, shapes: &mut Shapes) -> Result<()> {
        let mut objects = self.all.iter_mut().filter(|it| it.kind == Kind::Object).collect_vec();
        if objects.len() < 2 {
            return Ok(());
        }
        let spelled = |values: &Option<Arc<[Value]>>| {
            values.iter().flat_map(|it| it.iter()).map(|it| it.spelled.clone()).sorted().collect_vec()
        };
        let (mut of_each, mut of_key) = (Vec::new(), HashMap::<_, HashSet<_>>::new());
        for object in &objects {
            let mut tags = Vec::new();
            for key in object.shape.properties.keys() {
                let values = values_of(shapes, &object.shape, key)?;
                of_key.entry(key.clone()).or_default().insert(spelled(&values));
                tags.extend(values.map(|values| Tag { key: key.clone(), values }));
            }
            of_each.push(tags);
        }
        for (object, mut tags) in objects.iter_mut().zip(of_each) {
            tags.retain(|tag| of_key[&tag.key].len() > 1 && object.tags.iter().all(|old| old.key != tag.key));
            let (constants, enums): (Vec<_>, Vec<_>) = tags.into_iter().partition(|tag| tag.values.len() == 1);
            object.tags.extend(constants);
            // A new value would make the whole object unknown, so an enum is the last resort.
            let is_apart = |tag: &Tag| {
                let shares_none = |other: &Vec<_>| {
                    !other.is_empty() && tag.values.iter().all(|it| other.binary_search(&it.spelled).is_err())
                };
                tag.values.len() <= MAX_ENUM_TAGS && of_key[&tag.key].iter().any(shares_none)
            };
            if object.tags.is_empty() {
                object.tags.extend(enums.into_iter().find(is_apart));
            }
        }
        Ok(())
    }
}

/// A schema on the way down through unions within unions.
struct Step {
    schema: Schema,
    option: At,
    tags: Vec<Tag>,
    depth: usize,
}

fn values_of(shapes: &mut Shapes, shape: &Shape, key: &str) -> Result<Option<Arc<[Value]>>> {
    Ok(shape.properties.get(key).map(|uses| shapes.schema(uses)).transpose()?.and_then(|(_, notes)| notes.values))
}

/// The subtypes of a parent that has a discriminator and lists no options itself.
fn family(parent: &At, description: &Description, subtypes: &Subtypes) -> Result<Option<Choice>> {
    let Some(discriminator) = Discriminator::of(parent, description)? else { return Ok(None) };
    let mapped = discriminator.mapping.into_iter().map(|(_, at)| at);
    let options = mapped.chain(subtypes.below(parent)).filter(|at| at.place != parent.place);
    let options = options.unique_by(|at| at.place.clone()).collect_vec();
    Ok((!options.is_empty()).then(|| Choice { holder: parent.clone(), options }))
}

/// Whether the options only say which of an object's own properties go together.
fn only_narrows(shapes: &mut Shapes, base: &Shape, choice: &Choice) -> Result<bool> {
    if base.properties.is_empty() || choice.holder.node.has("discriminator") {
        return Ok(false);
    }
    for option in &choice.options {
        let (schema, _) = shapes.schema(std::slice::from_ref(option))?;
        let shape = shapes.of(&schema)?;
        let gives_a_type = |own: &At, shared: &[At]| {
            shared.iter().all(|it| it.place != own.place)
                && ["$ref", "properties", "items"].iter().any(|key| own.node.has(key))
        };
        let adds = shape.properties.iter().any(|(key, uses)| {
            base.properties.get(key).is_none_or(|shared| uses.iter().any(|own| gives_a_type(own, shared)))
        });
        if adds || !shape.choices.is_empty() || shape.kinds().iter().any(|kind| *kind != Kind::Object) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn lacks_what_is_shared(option: &Shape, base: &Shape) -> bool {
    match option.kinds()[..] {
        [] if option.choices.is_empty() => !base.kinds().is_empty(),
        [] | [Kind::Object] => base.properties.keys().any(|key| !option.properties.contains_key(key)),
        [Kind::List] => option.items.is_empty() && !base.items.is_empty(),
        _ => false,
    }
}
