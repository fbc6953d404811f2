//! Giving each model its name, its feature and its Kotlin members, by how the operations use it.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gatewalk_sys::threads;

use crate::conventions::{Conventions, Layer, Package};
use crate::kotlin::RESERVED;
use crate::names::{self, Taken};
use crate::record::{Record, RecordedModel};
use crate::schema::{Content, Model, Property, Scalar, Tag, Type, Typed, Value, Variant};

pub const UNKNOWN: &str = "UNKNOWN";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Use {
    Sent,
    /// Sent with PATCH, where a null clears a field and a missing key keeps it.
    Patched,
    Received,
}

pub struct Class<'a> {
    pub model: &'a Model,
    /// Without the prefix or the suffix of a layer.
    pub name: String,
    pub feature: Package,
    /// Whether another feature imports it from this one.
    pub is_borrowed: bool,
    pub is_sent: bool,
    pub is_received: bool,
    pub members: Members<'a>,
}

pub enum Members<'a> {
    Fields(Vec<Field>),
    /// One is always `UNKNOWN`. It has a value only if the description lists that itself.
    Entries(Scalar, Vec<(String, Option<&'a Value>)>),
    Variants(Vec<(String, &'a Typed, &'a [Tag])>),
}

pub struct Field {
    pub name: String,
    pub key: Arc<str>,
    /// It is nullable if the key may be missing, too.
    pub typed: Typed,
    pub presence: Presence,
    pub description: Option<Arc<str>>,
}

pub enum Presence {
    Required,
    /// Required, with just this value.
    Constant(Value),
    /// It is null or an empty list unless it is given.
    Defaulted,
    /// The same in a request, which must not hold it unless it is given.
    Omitted,
    /// It may be left out, or sent as null.
    Clearable,
    /// It collects the keys that no other field names.
    ExtraKeys,
}

/// `roots` are the types of the operations' bodies. `reserved` are the names of all the description's schemas.
pub fn of<'a>(
    models: &'a [Model],
    roots: &[(&Package, Use, &Typed)],
    reserved: &[String],
    old: &Record,
    conventions: &Conventions,
) -> Vec<Class<'a>> {
    let (mut seen, mut uses, mut features) =
        (HashSet::default(), HashSet::default(), vec![BTreeSet::new(); models.len()]);
    for &(feature, used, typed) in roots {
        let mut next = Vec::from_iter(typed.model());
        while let Some(index) = next.pop() {
            if seen.insert((index, used, feature)) {
                uses.insert((index, used));
                features[index].insert(feature);
                next.extend(models[index].content.types().into_iter().filter_map(Typed::model));
            }
        }
    }
    let (names, taken) = class_names(models, reserved, old, conventions);
    let present: HashSet<_> = roots.iter().map(|(feature, ..)| *feature).collect();
    let class = |&(index, model): &(usize, &'a Model)| {
        let before = old.models.get(&names[index]);
        let [is_sent, is_patched, is_received] =
            [Use::Sent, Use::Patched, Use::Received].map(|it| uses.contains(&(index, it)));
        let is_sent = is_sent || is_patched;
        let members = match &model.content {
            Content::Object { properties, extra } => {
                Members::Fields(fields(properties, extra.as_ref(), before, Usage { is_sent, is_patched, is_received }))
            }
            Content::Enum(scalar, values) => Members::Entries(*scalar, entries(values, before)),
            Content::Union(all) => Members::Variants(variants(all, &names, &names[index], &taken)),
        };
        let first = features[index].first().copied().unwrap_or(roots[0].0);
        let feature = match &conventions.shared {
            Some(shared) if features[index].len() > 1 => shared,
            Some(_) => first,
            // A class stays where it was first written, and other features import it from there.
            None => before.map(|it| &it.feature).filter(|it| present.contains(it)).unwrap_or(first),
        };
        let is_borrowed = conventions.shared.is_none() && features[index].iter().any(|it| *it != feature);
        Class {
            model,
            name: names[index].clone(),
            feature: feature.clone(),
            is_borrowed,
            is_sent,
            is_received,
            members,
        }
    };
    threads::map_many(&models.iter().enumerate().collect::<Vec<_>>(), &class)
}

/// A name that was given before is kept. Of new ones, the description's own come first.
fn class_names(models: &[Model], reserved: &[String], old: &Record, conventions: &Conventions) -> (Vec<String>, Taken) {
    let (mut taken, mut classes, mut theirs) = (Taken::default(), Taken::default(), Taken::default());
    let mapped = conventions.types.values().map(|it| it.class.as_str());
    let in_use: HashSet<_> = RESERVED.split_whitespace().chain(mapped).map(str::to_ascii_lowercase).collect();
    let of_layers =
        |name: &str| [Layer::Data, Layer::Domain, Layer::Mappers].map(|layer| conventions.class(layer, name));
    let is_reserved = |name: &str| of_layers(name).iter().any(|it| in_use.contains(&it.to_ascii_lowercase()));
    let wanted = |text: &str| match names::class(text) {
        name if is_reserved(&name) => name + "Model",
        name => name,
    };
    reserved.iter().for_each(|name| theirs.add(&wanted(name)));
    let before: HashMap<_, _> = old.models.iter().map(|(name, it)| (&it.place, name)).collect();
    let kept = |model: &Model, wanted: &str| {
        // The option at some place of a union may be another one by now, which shows in the name that it wants.
        let is_of_an_option = model.key.contains("/oneOf/") || model.key.contains("/anyOf/");
        let holds = |name: &&&String| {
            is_numbered(name, wanted) || (!is_of_an_option && names::is_identifier(name) && !is_reserved(name))
        };
        before.get(&model.key).filter(holds).map(|name| name.to_string())
    };
    let mut order: Vec<_> = (models.iter().enumerate())
        .map(|(index, model)| {
            let name = wanted(&model.name);
            let kept = kept(model, &name);
            (kept.is_none(), !model.is_named, index, kept.unwrap_or(name))
        })
        .collect();
    order.sort();
    let mut names = vec![String::new(); models.len()];
    for (is_new, is_made_up, index, name) in order {
        let is_free = |name: &str| {
            let is_theirs = is_new && is_made_up && theirs.has(name);
            !is_theirs && !of_layers(name).iter().any(|it| classes.has(it))
        };
        names[index] = taken.take(&name, "", is_free);
        of_layers(&names[index]).iter().for_each(|class| classes.add(class));
    }
    (names, classes)
}

fn is_numbered(name: &str, wanted: &str) -> bool {
    name.strip_prefix(wanted).is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit() || it == b'_'))
}

/// A name for each key or value in JSON. Each keeps the one it had, so that no name silently comes to mean another key.
fn member_names(keys: &[(&str, String)], joint: &str, before: Option<&RecordedModel>) -> (Vec<String>, Taken) {
    let had: HashMap<_, _> =
        before.iter().flat_map(|it| it.members.keys().map(|name| (it.key_of(name), name))).collect();
    let mut taken = Taken::default();
    let keep = |(key, wanted): &(&str, String)| {
        Some(taken.take(had.get(key).filter(|it| is_numbered(it, wanted))?, joint, |_| true))
    };
    let kept: Vec<_> = keys.iter().map(keep).collect();
    let names = kept
        .into_iter()
        .zip(keys)
        .map(|(kept, (_, wanted))| kept.unwrap_or_else(|| taken.take(wanted, joint, |_| true)));
    (names.collect(), taken)
}

#[derive(Clone, Copy)]
struct Usage {
    is_sent: bool,
    is_patched: bool,
    is_received: bool,
}

fn fields(properties: &[Property], extra: Option<&Typed>, before: Option<&RecordedModel>, usage: Usage) -> Vec<Field> {
    let keys: Vec<_> = properties.iter().map(|it| (&*it.key, names::property(&it.key))).collect();
    let (names, mut taken) = member_names(&keys, "", before);
    let field = |(Property { key, typed, is_required, notes }, name): (&Property, String)| {
        let is_one_way = (notes.read_only && usage.is_sent) || (notes.write_only && usage.is_received);
        let is_optional = !is_required || is_one_way;
        let presence = match (notes.values.as_deref(), &typed.of) {
            _ if is_optional && typed.nullable && usage.is_patched && !notes.read_only => Presence::Clearable,
            _ if is_optional && usage.is_sent => Presence::Omitted,
            _ if is_optional => Presence::Defaulted,
            (Some([only]), Type::Scalar(..)) if usage.is_sent && !typed.nullable => Presence::Constant(only.clone()),
            // A value that equals its default is not sent, so what a request requires has none.
            _ if usage.is_sent => Presence::Required,
            (_, of) if typed.nullable || matches!(of, Type::List(_)) => Presence::Defaulted,
            _ => Presence::Required,
        };
        let typed = Typed { of: typed.of.clone(), nullable: typed.nullable || is_optional };
        Field { name, key: key.clone(), typed, presence, description: notes.description.clone() }
    };
    let mut fields: Vec<_> = properties.iter().zip(names).map(field).collect();
    if let Some(extra) = extra {
        let name = taken.take("additionalProperties", "", |name| properties.iter().all(|it| &*it.key != name));
        let typed = Typed { of: Type::Map(Arc::new(extra.clone())), nullable: false };
        fields.push(Field { key: name.as_str().into(), name, typed, presence: Presence::ExtraKeys, description: None });
    }
    fields
}

fn entries<'a>(values: &'a [Value], before: Option<&RecordedModel>) -> Vec<(String, Option<&'a Value>)> {
    let keys: Vec<_> =
        values.iter().map(|it| (&*it.spelled, names::entry(it.title.as_ref().unwrap_or(&it.spelled)))).collect();
    let (names, taken) = member_names(&keys, "_", before);
    let mut entries: Vec<_> = names.into_iter().zip(values.iter().map(Some)).collect();
    entries.extend((!taken.has(UNKNOWN)).then(|| (UNKNOWN.into(), None)));
    entries
}

fn variants<'a>(
    all: &'a [Variant],
    names: &[String],
    union: &str,
    classes: &Taken,
) -> Vec<(String, &'a Typed, &'a [Tag])> {
    fn words(typed: &Typed, names: &[String], union: &str) -> String {
        match &typed.of {
            Type::Scalar(scalar, _) => format!("{scalar:?}"),
            Type::List(item) => format!("{} list", words(item, names, union)),
            Type::Map(_) => "map".into(),
            Type::Json => "json".into(),
            Type::Model(index) => names[*index]
                .strip_prefix(union)
                .filter(|rest| rest.starts_with(char::is_uppercase))
                .unwrap_or(&names[*index])
                .into(),
        }
    }
    let mut taken = Taken::default();
    let variant = |Variant { label, typed, tags }: &'a Variant| {
        let is_bare_map = matches!(typed.of, Type::Map(_)) && tags.is_empty();
        let label = label.clone().filter(|_| !is_bare_map).unwrap_or_else(|| words(typed, names, union));
        (taken.take(&names::variant(&label), "", |name| !classes.has(name)), typed, &tags[..])
    };
    all.iter().map(variant).collect()
}
