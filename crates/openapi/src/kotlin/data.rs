//! The classes that kotlinx.serialization reads and writes.

use itertools::Itertools;

use super::{Source, Support, text};
use crate::classes::{Class, Field, Members, Presence, UNKNOWN};
use crate::conventions::Layer;
use crate::schema::{Kind, Scalar, Tag, Type, Typed, Value};

pub(super) fn class(source: &mut Source, class: &Class) -> String {
    let name = source.class(Layer::Data, class);
    let code = match &class.members {
        Members::Fields(fields) => object(source, &name, fields),
        Members::Entries(scalar, entries) => open_enum(source, &name, *scalar, entries),
        Members::Variants(variants) => union(source, &name, variants),
    };
    text::doc("", class.model.description.as_deref()) + &code
}

fn with_own_serializer(source: &mut Source, name: &str) -> String {
    format!("{}(with = {name}.Serializer::class)", source.annotation("Serializable"))
}

fn object(source: &mut Source, name: &str, fields: &[Field]) -> String {
    let parameters = fields.iter().map(|field| parameter(source, field)).join("");
    let is_experimental = |field: &Field| is_left_out(field) || matches!(field.presence, Presence::ExtraKeys);
    let opt_in = fields
        .iter()
        .any(is_experimental)
        .then(|| source.import("kotlinx.serialization", "ExperimentalSerializationApi"));
    let opt_in = opt_in.map(|api| format!("@OptIn({api}::class)\n")).unwrap_or_default();
    match fields.last() {
        None => format!("{}\ndata object {name}\n", source.annotation("Serializable")),
        Some(Field { presence: Presence::ExtraKeys, key, .. }) => format!(
            "{opt_in}{}\n{}\ndata class {name}(\n{parameters}) {{\n    object Serializer : {}<{name}>({}) {{\n        \
             override fun generated() = generatedSerializer()\n    }}\n}}\n",
            source.annotation("KeepGeneratedSerializer"),
            with_own_serializer(source, name),
            source.shared(Support::ExtraKeysSerializer, "ExtraKeysSerializer"),
            text::string(key),
        ),
        Some(_) => format!("{opt_in}{}\ndata class {name}(\n{parameters})\n", source.annotation("Serializable")),
    }
}

/// With `encodeDefaults`, which Ktor sets, such a field would otherwise be sent as null, and a PATCH would clear it.
fn is_left_out(field: &Field) -> bool {
    matches!(field.presence, Presence::Omitted | Presence::Clearable)
}

fn parameter(source: &mut Source, field: &Field) -> String {
    let mut code = text::doc("    ", field.description.as_deref());
    if is_left_out(field) {
        code += &format!("    {}(EncodeDefault.Mode.NEVER)\n", source.annotation("EncodeDefault"));
    }
    if constant(field).is_some() {
        code += &format!("    {}\n", source.annotation("Required"));
    }
    code += &format!("    {}({})\n", source.annotation("SerialName"), text::string(&field.key));
    code + &text::wrapped("    ", &format!("val {}:", field.name), &format!("{},", declaration(source, field)))
}

/// The only value that a required field may have, as Kotlin of the field's type.
fn constant(field: &Field) -> Option<String> {
    let (Presence::Constant(value), Type::Scalar(scalar, _)) = (&field.presence, &field.typed.of) else { return None };
    match scalar {
        Scalar::String => Some(text::string(&value.spelled)),
        Scalar::Int => value.spelled.parse::<i32>().ok().map(|it| it.to_string()),
        Scalar::Long => value.spelled.parse().ok().map(long),
        Scalar::Boolean => value.spelled.parse::<bool>().ok().map(|it| it.to_string()),
        Scalar::Float | Scalar::Double => None,
    }
}

/// Kotlin has no literal for the lowest `Long`.
fn long(number: i64) -> String {
    if number == i64::MIN { "Long.MIN_VALUE".into() } else { number.to_string() }
}

/// A field's type, and its default if it has one.
pub(super) fn declaration(source: &mut Source, field: &Field) -> String {
    if let Presence::Clearable = field.presence {
        let inner = source.type_in(Layer::Data, &Typed { nullable: false, ..field.typed.clone() });
        return format!("{}<{inner}>? = null", source.shared(Support::Clearable, "Clearable"));
    }
    let default = match field.presence {
        Presence::Defaulted | Presence::Omitted if field.typed.nullable => Some("null".into()),
        Presence::Defaulted | Presence::Omitted => Some("emptyList()".into()),
        Presence::ExtraKeys => Some("emptyMap()".into()),
        Presence::Required | Presence::Constant(_) | Presence::Clearable => constant(field),
    };
    source.type_in(Layer::Data, &field.typed) + &default.map(|it| format!(" = {it}")).unwrap_or_default()
}

pub(super) fn entry_value(scalar: Scalar, value: Option<&Value>) -> String {
    match scalar {
        Scalar::String => text::string(value.map_or(UNKNOWN, |it| &it.spelled)),
        _ => value.and_then(|it| it.spelled.parse().ok()).map_or("null".into(), long),
    }
}

fn open_enum(source: &mut Source, name: &str, scalar: Scalar, entries: &[(String, Option<&Value>)]) -> String {
    let entries = entries.iter().map(|(name, value)| text::call("    ", name, &[entry_value(scalar, *value)])).join("");
    format!(
        "{}\nenum class {name}(\n    override val value: {},\n) : {} {{\n{entries}    ;\n\n    \
         object Serializer : {}<{name}>(entries, {UNKNOWN})\n}}\n",
        with_own_serializer(source, name),
        if scalar == Scalar::String { "String" } else { "Long?" },
        source.shared(Support::OpenEnumSerializer, "OpenEnum"),
        source.shared(Support::OpenEnumSerializer, "OpenEnumSerializer"),
    )
}

/// A variant wraps its value. So a class can be in several unions and in another package, and a text can be a variant.
fn union(source: &mut Source, name: &str, variants: &[(String, &Typed, &[Tag])]) -> String {
    let unknown = ("Unknown".to_owned(), &Typed { of: Type::Json, nullable: false }, &[][..]);
    let (mut classes, mut list) = (String::new(), String::new());
    for (variant, typed, tags) in variants.iter().chain([&unknown]) {
        classes += &wrapper(variant, &source.type_in(Layer::Data, typed), name);
        let pair = |tag: &Tag, value: &Value| {
            let is_bare = matches!(value.kind, Kind::Flag | Kind::Whole);
            format!(
                "{} to {}",
                text::string(&tag.key),
                if is_bare { value.spelled.to_string() } else { text::string(&value.spelled) }
            )
        };
        let tags = tags.iter().flat_map(|tag| tag.values.iter().map(move |value| pair(tag, value)));
        let arguments = [format!("::{variant}"), format!("{variant}::value")].into_iter().chain(tags).collect_vec();
        list += &text::call("                ", "variant", &arguments);
    }
    format!(
        "{}\nsealed interface {name} {{\n{classes}    object Serializer : {}<{name}>() {{\n        override fun variants() =\n            \
         listOf(\n{list}            )\n    }}\n}}\n",
        with_own_serializer(source, name),
        source.shared(Support::UnionSerializer, "UnionSerializer"),
    )
}

pub(super) fn wrapper(variant: &str, of: &str, union: &str) -> String {
    format!("    data class {variant}(\n        val value: {of},\n    ) : {union}\n\n")
}
