//! The Kotlin files of the classes.

mod data;
mod domain;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_sys::threads;
use itertools::Itertools;
use strum::VariantNames;

use crate::checksum;
use crate::classes::{Class, Members};
use crate::conventions::{Conventions, DomainType, Layer};
use crate::record::{Form, RecordedModel};
use crate::schema::{Type, Typed};

/// The names that the generated code and its support files use for other things.
pub const RESERVED: &str = "Any Array Boolean Byte Char Clearable ClearableSerializer Companion Decoder Double EncodeDefault Encoder Enum \
    ExperimentalSerializationApi ExtraKeysSerializer Float Int Json JsonElement KSerializer KeepGeneratedSerializer Lazy List \
    Long Map Nothing Number OpenEnum OpenEnumSerializer OptIn Pair PlainJson Required SerialName Serializable Serializer Set \
    Short String UnionSerializer Unit Unknown";

/// A file of code that models share. It is written only if one needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantNames)]
enum Support {
    Clearable,
    ExtraKeysSerializer,
    OpenEnumSerializer,
    PlainJson,
    UnionSerializer,
}

impl Support {
    fn code(self) -> &'static str {
        match self {
            Self::Clearable => include_str!("support/Clearable.kt"),
            Self::ExtraKeysSerializer => include_str!("support/ExtraKeysSerializer.kt"),
            Self::OpenEnumSerializer => include_str!("support/OpenEnumSerializer.kt"),
            Self::PlainJson => include_str!("support/PlainJson.kt"),
            Self::UnionSerializer => include_str!("support/UnionSerializer.kt"),
        }
    }
}

/// Such a file is the same for every description, so two may share it.
pub fn is_support_file(path: &str) -> bool {
    Support::VARIANTS.iter().any(|name| path.ends_with(&format!("/{name}.kt")))
}

pub struct Kotlin<'a> {
    pub classes: &'a [Class<'a>],
    pub conventions: &'a Conventions,
}

impl<'a> Kotlin<'a> {
    fn source(&'a self) -> Source<'a> {
        Source { kotlin: self, imports: BTreeSet::new(), support: BTreeSet::new(), support_package: String::new() }
    }

    /// The code, by its path from the source folder.
    pub fn files(&self) -> BTreeMap<String, String> {
        // Mappers go one way, so what is only sent has no domain class.
        let wanted = self.classes.iter().cartesian_product([Layer::Data, Layer::Domain, Layer::Mappers]);
        let wanted = wanted
            .filter(|(class, layer)| self.conventions.writes(*layer) && (*layer == Layer::Data || class.is_received));
        let (files, support): (Vec<_>, Vec<_>) =
            threads::map_many(&wanted.collect_vec(), &|(class, layer)| self.file(class, *layer)).into_iter().unzip();
        let support: BTreeSet<_> = support.into_iter().flatten().collect();
        files
            .into_iter()
            .chain(support.iter().map(|(package, it)| in_package(package, &format!("{it:?}"), it.code())))
            .collect()
    }

    /// With the support files that it needs, and their package.
    fn file(&self, class: &Class, layer: Layer) -> ((String, String), Vec<(String, Support)>) {
        let home = self.conventions.shared.as_ref().unwrap_or(&class.feature);
        let mut source = Source { support_package: self.conventions.package(Layer::Data, home), ..self.source() };
        let code = match layer {
            Layer::Data => data::class(&mut source, class),
            Layer::Domain => domain::class(&mut source, class),
            Layer::Mappers => domain::mapper(&mut source, class),
        };
        let (package, name) =
            (self.conventions.package(layer, &class.feature), self.conventions.class(layer, &class.name));
        let support = source.support.iter().map(|file| (source.support_package.clone(), *file)).collect();
        (in_package(&package, &name, &(source.imports(&package) + &code)), support)
    }

    pub fn data_type(&self, typed: &Typed) -> String {
        self.source().type_in(Layer::Data, typed)
    }

    pub fn record(&self, class: &Class) -> RecordedModel {
        let (form, members) = match &class.members {
            Members::Fields(all) => (
                Form::Class,
                all.iter().map(|it| (it.name.clone(), data::declaration(&mut self.source(), it))).collect(),
            ),
            Members::Entries(scalar, all) => (
                Form::Enum,
                all.iter().map(|(name, value)| (name.clone(), data::entry_value(*scalar, *value))).collect(),
            ),
            Members::Variants(all) => {
                (Form::Union, all.iter().map(|(name, typed, _)| (name.clone(), self.data_type(typed))).collect())
            }
        };
        let keys: Vec<(&str, &str)> = match &class.members {
            Members::Fields(all) => all.iter().map(|it| (&*it.name, &*it.key)).collect(),
            Members::Entries(_, all) => {
                all.iter().filter_map(|(name, value)| Some((&**name, &*(*value)?.spelled))).collect()
            }
            Members::Variants(_) => Vec::new(),
        };
        RecordedModel {
            keys: keys
                .into_iter()
                .filter(|(name, key)| name != key)
                .map(|(name, key)| (name.into(), key.into()))
                .collect(),
            is_received: class.is_received,
            place: class.model.key.clone(),
            feature: class.feature.clone(),
            form,
            is_sent: class.is_sent,
            members,
        }
    }
}

/// A file's path and its whole text.
fn in_package(package: &str, name: &str, code: &str) -> (String, String) {
    (format!("{}/{name}.kt", package.replace('.', "/")), checksum::with_header(&format!("package {package}\n\n{code}")))
}

/// One file while it is written. Each name that it uses is noted for its imports.
struct Source<'a> {
    kotlin: &'a Kotlin<'a>,
    /// Packages and names.
    imports: BTreeSet<(String, String)>,
    support: BTreeSet<Support>,
    /// Without a shared package, each feature has its own copy of the support files.
    support_package: String,
}

impl<'a> Source<'a> {
    fn import(&mut self, package: &str, name: &str) -> String {
        self.imports.insert((package.into(), name.into()));
        name.into()
    }

    fn annotation(&mut self, name: &str) -> String {
        format!("@{}", self.import("kotlinx.serialization", name))
    }

    fn shared(&mut self, file: Support, name: &str) -> String {
        self.support.insert(file);
        self.import(&self.support_package.clone(), name)
    }

    fn class(&mut self, layer: Layer, class: &Class) -> String {
        let conventions = self.kotlin.conventions;
        self.import(&conventions.package(layer, &class.feature), &conventions.class(layer, &class.name))
    }

    fn mapped(&self, typed: &Typed) -> Option<&'a DomainType> {
        let Type::Scalar(_, names) = &typed.of else { return None };
        names.iter().find_map(|name| self.kotlin.conventions.types.get(&**name))
    }

    fn type_in(&mut self, layer: Layer, typed: &Typed) -> String {
        let name = match (&typed.of, self.mapped(typed).filter(|_| layer == Layer::Domain)) {
            (_, Some(mapped)) => self.import(&mapped.package, &mapped.class),
            (Type::Scalar(scalar, _), _) => format!("{scalar:?}"),
            (Type::List(item), _) => format!("List<{}>", self.type_in(layer, item)),
            (Type::Map(value), _) => format!("Map<String, {}>", self.type_in(layer, value)),
            (Type::Model(index), _) => self.class(layer, &self.kotlin.classes[*index]),
            (Type::Json, _) if layer == Layer::Domain => return "Any?".into(),
            (Type::Json, _) => self.import("kotlinx.serialization.json", "JsonElement"),
        };
        if typed.nullable { name + "?" } else { name }
    }

    /// In ktlint's order, which has Java's and Kotlin's own last.
    fn imports(&self, own_package: &str) -> String {
        let others = self.imports.iter().filter(|(package, _)| package != own_package);
        let rank = |path: &str| ["java.", "javax.", "kotlin."].iter().position(|start| path.starts_with(start));
        let paths =
            others.map(|(package, name)| format!("{package}.{name}")).sorted_by_key(|it| (rank(it), it.clone()));
        let lines = paths.map(|path| format!("import {path}\n")).join("");
        if lines.is_empty() { lines } else { lines + "\n" }
    }
}
