//! How a team wants its models: where they go, what they are called, and which layers there are.

use std::collections::BTreeMap;

use gatewalk_sys::error::Problem;
use serde::Deserialize;

use crate::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[schemars(!try_from, rename_all = "lowercase")]
#[serde(try_from = "String")]
pub enum Layer {
    Data,
    Domain,
    Mappers,
}

impl TryFrom<String> for Layer {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.trim().to_lowercase().as_str() {
            "data" => Ok(Self::Data),
            "domain" => Ok(Self::Domain),
            "mappers" => Ok(Self::Mappers),
            _ => Err(format!("`{word}` is not one of data, domain, mappers")),
        }
    }
}

/// `[openapi]` in the config, and `"openapi"` in a pack's manifest.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The source folder; unless set, the first usual one that exists.
    pub out: Option<String>,
    /// Stands in for `--package`.
    pub package: Option<Package>,
    /// The package of the models that several features need.
    shared_package: Option<Package>,
    /// Where the serializable classes and the mappers go; unless set, `{package}.data.model`.
    data_package: Option<PackagePattern>,
    /// Where the domain classes go; unless set, `{package}.domain.model`.
    domain_package: Option<PackagePattern>,
    /// The name of a serializable class; unless set, `{name}Dto`.
    data_class: Option<ClassPattern>,
    /// The name of a domain class; unless set, `{name}`.
    domain_class: Option<ClassPattern>,
    /// Which of `data`, `domain` and `mappers` to write; unless set, all.
    layers: Option<Vec<Layer>>,
    /// The domain's type for a format, as in `date-time = "java.time.OffsetDateTime.parse"`.
    types: BTreeMap<String, DomainType>,
}

impl Settings {
    /// These settings, with `other`'s for each key that they lack.
    pub fn or(self, other: Self) -> Self {
        Self {
            out: self.out.or(other.out),
            package: self.package.or(other.package),
            shared_package: self.shared_package.or(other.shared_package),
            data_package: self.data_package.or(other.data_package),
            domain_package: self.domain_package.or(other.domain_package),
            data_class: self.data_class.or(other.data_class),
            domain_class: self.domain_class.or(other.domain_class),
            layers: self.layers.or(other.layers),
            types: other.types.into_iter().chain(self.types).collect(),
        }
    }

    pub fn conventions(&self) -> Result<Conventions, Problem> {
        let package = |set: &Option<PackagePattern>, usual: &str| set.as_ref().map_or(usual.into(), |it| it.0.clone());
        let class = |set: &Option<ClassPattern>, usual: &str| set.as_ref().map_or(usual.into(), |it| it.0.clone());
        let conventions = Conventions {
            data_package: package(&self.data_package, "{package}.data.model"),
            domain_package: package(&self.domain_package, "{package}.domain.model"),
            data_class: class(&self.data_class, "{name}Dto"),
            domain_class: class(&self.domain_class, "{name}"),
            layers: self.layers.clone().unwrap_or(vec![Layer::Data, Layer::Domain, Layer::Mappers]),
            types: self.types.clone(),
            shared: self.shared_package.clone(),
        };
        let has_both = conventions.writes(Layer::Data) && conventions.writes(Layer::Domain);
        if conventions.layers.is_empty() || (conventions.writes(Layer::Mappers) && !has_both) {
            let problem = Problem::new("openapi.layers is empty, or has mappers without both data and domain");
            return Err(problem.hint("write it like [\"data\"], or leave it out for all three"));
        }
        if has_both && conventions.data_class == conventions.domain_class {
            let problem = Problem::new("openapi.data_class and openapi.domain_class give the same names");
            return Err(problem.hint("give one a prefix or a suffix, like \"{name}Dto\""));
        }
        Ok(conventions)
    }
}

pub struct Conventions {
    data_package: String,
    domain_package: String,
    data_class: String,
    domain_class: String,
    layers: Vec<Layer>,
    pub(crate) types: BTreeMap<String, DomainType>,
    /// Where the models go that several features need.
    pub(crate) shared: Option<Package>,
}

impl Conventions {
    pub(crate) fn writes(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    /// Mappers lie beside the data classes.
    pub(crate) fn package(&self, layer: Layer, feature: &Package) -> String {
        if layer == Layer::Domain { &self.domain_package } else { &self.data_package }.replace("{package}", &feature.0)
    }

    pub(crate) fn class(&self, layer: Layer, name: &str) -> String {
        match layer {
            Layer::Data => self.data_class.replace("{name}", name),
            Layer::Domain => self.domain_class.replace("{name}", name),
            Layer::Mappers => self.class(Layer::Data, name) + "Mapper",
        }
    }
}

/// The Kotlin package of a feature.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub struct Package(pub(crate) String);

impl TryFrom<String> for Package {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split('.').all(names::is_identifier) {
            true => Ok(Self(text)),
            false => {
                Err(format!("`{text}` is no package like com.shop.cart, whose parts are Latin names and no keywords"))
            }
        }
    }
}

#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
struct PackagePattern(String);

impl TryFrom<String> for PackagePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Package::try_from(text.replace("{package}", "a")) {
            Ok(_) => Ok(Self(text)),
            Err(_) => Err(format!("`{text}` is no package like {{package}}.data.model")),
        }
    }
}

#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
struct ClassPattern(String);

impl TryFrom<String> for ClassPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.contains("{name}") && names::is_identifier(&text.replacen("{name}", "A", 1)) {
            true => Ok(Self(text)),
            false => Err(format!("`{text}` is no class name like {{name}}Dto or Network{{name}}")),
        }
    }
}

/// A class of the domain, and the function that makes it from a text or a number.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct DomainType {
    pub package: String,
    pub class: String,
    /// Without one, the constructor makes it.
    pub function: Option<String>,
}

impl TryFrom<String> for DomainType {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts: Vec<_> = text.split('.').collect();
        let class = parts.iter().rposition(|part| part.starts_with(char::is_uppercase));
        match class.filter(|at| *at > 0 && parts.len() <= at + 2 && parts.iter().all(|it| names::is_identifier(it))) {
            Some(at) => Ok(Self {
                package: parts[..at].join("."),
                class: parts[at].into(),
                function: parts.get(at + 1).map(ToString::to_string),
            }),
            None => Err(format!(
                "`{text}` is neither a class like java.net.URI nor its function, like java.time.Instant.parse"
            )),
        }
    }
}
