//! The classes that the rest of an app sees, and the mappers that make them.

use itertools::Itertools;

use super::{Source, Support, data, text};
use crate::classes::{Class, Field, Members, Presence};
use crate::conventions::Layer;
use crate::schema::{Type, Typed};

pub(super) fn class(source: &mut Source, class: &Class) -> String {
    let name = source.class(Layer::Domain, class);
    let code = match &class.members {
        Members::Fields(fields) if fields.is_empty() => format!("data object {name}\n"),
        Members::Fields(fields) => {
            let parameter = |field: &Field| {
                let of = source.type_in(Layer::Domain, &field.typed);
                text::doc("    ", field.description.as_deref())
                    + &text::wrapped("    ", &format!("val {}:", field.name), &(of + ","))
            };
            format!("data class {name}(\n{})\n", fields.iter().map(parameter).join(""))
        }
        Members::Entries(_, entries) => {
            format!("enum class {name} {{\n{}}}\n", entries.iter().map(|(entry, _)| format!("    {entry},\n")).join(""))
        }
        Members::Variants(variants) => {
            let mut wrappers =
                variants.iter().map(|(it, typed, _)| data::wrapper(it, &source.type_in(Layer::Domain, typed), &name));
            format!("sealed interface {name} {{\n{}    data object Unknown : {name}\n}}\n", wrappers.join(""))
        }
    };
    text::doc("", class.model.description.as_deref()) + &code
}

pub(super) fn mapper(source: &mut Source, class: &Class) -> String {
    let (from, to) = (source.class(Layer::Data, class), source.class(Layer::Domain, class));
    let head = format!("fun {from}.toDomain(): {to} =");
    let body = match &class.members {
        Members::Fields(fields) if fields.is_empty() => return text::wrapped("", &head, &to),
        Members::Fields(fields) => {
            let argument = |Field { name, typed, presence, .. }: &Field| {
                let value = if let Presence::Clearable = presence { format!("{name}?.value") } else { name.clone() };
                text::wrapped("        ", &format!("{name} ="), &(converted(source, &value, typed) + ","))
            };
            format!("    {to}(\n{}    )\n", fields.iter().map(argument).join(""))
        }
        Members::Entries(_, entries) => {
            text::when(&entries.iter().map(|(it, _)| (format!("{from}.{it}"), format!("{to}.{it}"))).collect_vec())
        }
        Members::Variants(variants) => {
            let known = variants.iter().map(|(it, typed, _)| {
                (format!("is {from}.{it}"), format!("{to}.{it}({})", converted(source, "value", typed)))
            });
            text::when(&known.chain([(format!("is {from}.Unknown"), format!("{to}.Unknown"))]).collect_vec())
        }
    };
    format!("{head}\n{body}")
}

/// The expression that makes the domain's form of `value`.
fn converted(source: &mut Source, value: &str, typed: &Typed) -> String {
    let dot = if typed.nullable { "?." } else { "." };
    if let Some(mapped) = source.mapped(typed) {
        let make = [source.import(&mapped.package, &mapped.class)].into_iter().chain(mapped.function.clone()).join(".");
        return if typed.nullable { format!("{value}?.let {{ {make}(it) }}") } else { format!("{make}({value})") };
    }
    let (function, each, inner) = match &typed.of {
        Type::Scalar(..) => return value.into(),
        Type::Json => return format!("{value}{dot}{}()", source.shared(Support::PlainJson, "toPlain")),
        Type::Model(index) => {
            let package = source.kotlin.conventions.package(Layer::Mappers, &source.kotlin.classes[*index].feature);
            return format!("{value}{dot}{}()", source.import(&package, "toDomain"));
        }
        Type::List(item) => ("map", "it", item),
        Type::Map(entry) => ("mapValues", "it.value", entry),
    };
    match converted(source, each, inner) {
        same if same == each => value.into(),
        inner => format!("{value}{dot}{function} {{ {inner} }}"),
    }
}
