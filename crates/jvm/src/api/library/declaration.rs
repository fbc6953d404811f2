//! A declaration as a Kotlin caller sees it.

use std::fmt;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use super::levels::ApiLevel;

#[derive(Clone, Debug, Serialize)]
pub struct Declaration {
    /// The qualified name, with dots. A constructor's ends in `<init>`.
    pub name: String,
    pub kind: Kind,
    /// The signature, with short type names.
    pub signature: String,
    /// The signature, with every type's package.
    pub qualified_signature: String,
    /// What to import in order to use the declaration.
    pub import: String,
    pub archive: PathBuf,
    /// The narrowest visibility among the declaration and its enclosing classes.
    pub visibility: Visibility,
    pub deprecation: Option<Deprecation>,
    /// The markers that a caller must opt in to.
    pub opt_in: Vec<String>,
    /// The annotations that bind a caller, such as `@Composable`.
    pub annotations: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_level: Option<ApiLevel>,
    pub members: Vec<Declaration>,
    #[serde(skip)]
    pub(super) facts: Facts,
}

/// The facts about a declaration that look-ups need, and that are not shown.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    pub package: String,
    pub source_file: Option<String>,
    pub is_java: bool,
    /// Whether the member is called on its class's name, and so can be imported.
    pub is_static: bool,
    /// A class's direct supertypes, or the class that an alias stands for.
    pub supertypes: Vec<String>,
    pub nested: Vec<String>,
    pub companion: Option<String>,
    /// The class that an extension extends; for a type parameter, its bound.
    pub receiver: Option<String>,
    /// The class of a property's value.
    pub holds: Option<String>,
    /// A Java field's name, or a method's with its descriptor.
    pub jvm_member: Option<String>,
    /// The parameters' types.
    pub parameters: Vec<String>,
    /// Every annotation's class: any of them may turn out to be an opt-in marker.
    pub annotated_with: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Class,
    Interface,
    Enum,
    Annotation,
    Object,
    Companion,
    TypeAlias,
    EnumEntry,
    Constructor,
    Property,
    Function,
}

impl Kind {
    pub fn is_class(self) -> bool {
        self < Self::TypeAlias
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::EnumEntry | Self::Property)
    }
}

/// The visibilities, from the widest to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Visibility {
    Public,
    Protected,
    Internal,
    PackagePrivate,
    Private,
}

impl Visibility {
    pub(super) fn modifier(self) -> String {
        if self == Self::Public { String::new() } else { format!("{self} ") }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Deprecation {
    pub level: Level,
    pub message: Option<String>,
    pub replacement: Option<String>,
    /// What the replacement needs imported.
    pub imports: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Level {
    Warning,
    Error,
    Hidden,
}

impl Declaration {
    /// `signature` spells classes as the JVM does, `kotlin/collections/List`.
    pub(super) fn new(name: String, kind: Kind, visibility: Visibility, signature: &str, facts: Facts) -> Self {
        let mut declaration = Self {
            name,
            kind,
            signature: without_packages(signature),
            qualified_signature: signature.replace('/', "."),
            import: String::new(),
            archive: PathBuf::new(),
            visibility,
            deprecation: None,
            opt_in: Vec::new(),
            annotations: Vec::new(),
            api_level: None,
            members: Vec::new(),
            facts,
        };
        let is_importable = kind.is_class() || declaration.facts.is_static;
        let imported = declaration.owner().filter(|_| !is_importable).unwrap_or(&declaration.name);
        declaration.import = imported.split('.').map(identifier).join(".");
        declaration
    }

    pub(super) fn short_name(&self) -> &str {
        last_part(&self.name)
    }

    /// The class that it is declared in.
    pub(super) fn owner(&self) -> Option<&str> {
        self.name.rsplit_once('.').map(|(owner, _)| owner).filter(|owner| owner.len() > self.facts.package.len())
    }

    pub(super) fn level(&self) -> Option<Level> {
        self.deprecation.as_ref().map(|deprecation| deprecation.level)
    }

    /// Whether code outside the library can name it at all.
    pub(super) fn is_offered(&self) -> bool {
        self.visibility <= Visibility::Protected && self.level() != Some(Level::Hidden)
    }

    /// Takes over what an enclosing class forbids or demands.
    pub(super) fn restrict_by(&mut self, outer: &Self) {
        self.visibility = self.visibility.max(outer.visibility);
        if outer.level() > self.level() {
            self.deprecation.clone_from(&outer.deprecation);
        }
        self.facts.annotated_with.extend_from_slice(&outer.facts.annotated_with);
    }

    /// A key that an override shares with what it overrides, as do two versions that differ only in nullability.
    pub(super) fn overload(&self) -> (Kind, String, Option<String>, Vec<String>) {
        let plain = |of: &String| of.replace(['?', '!'], "").replace("(Mutable)", "").replace("Mutable", "");
        let parameters = self.facts.parameters.iter().map(plain).collect();
        (self.kind, self.short_name().to_owned(), self.facts.receiver.clone(), parameters)
    }

    /// The lines that show the declaration: its deprecation, opt-in markers, API level and signature, without members.
    pub(super) fn lines(&self) -> Vec<String> {
        let opt_in = self.opt_in.iter().map(|marker| format!("// needs @OptIn({marker}::class)"));
        let deprecation = self.deprecation.iter().map(|deprecation| format!("// {deprecation}"));
        let signature = self.annotations.iter().chain([&self.signature]).join(" ");
        let level = self.api_level.iter().map(|level| format!("// {level}"));
        deprecation.chain(opt_in).chain(level).chain([signature]).collect()
    }

    fn write_indented(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        let indent = "    ".repeat(depth);
        self.lines().iter().try_for_each(|line| write!(f, "\n{indent}{line}"))?;
        if self.members.is_empty() {
            return Ok(());
        }
        f.write_str(" {")?;
        self.members.iter().try_for_each(|member| member.write_indented(f, depth + 1))?;
        write!(f, "\n{indent}}}")
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "import {}", self.import)?;
        if let Some(owner) = self.owner().filter(|_| !self.kind.is_class() && !self.facts.is_static) {
            write!(f, "\n// member of {}", last_part(owner))?;
        }
        if self.visibility > Visibility::Protected {
            write!(f, "\n// {}: not usable outside its library", self.visibility)?;
        }
        self.write_indented(f, 0)
    }
}

impl fmt::Display for Deprecation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "deprecated ({})", self.level)?;
        if let Some(message) = &self.message {
            write!(f, ": {}", one_line(message.trim_end().trim_end_matches('.')))?;
        }
        if let Some(replacement) = &self.replacement {
            write!(f, "; replace with `{}`", one_line(replacement))?;
        }
        if !self.imports.is_empty() {
            write!(f, " (import {})", one_line(&self.imports.join(", ")))?;
        }
        Ok(())
    }
}

/// Cleans a library's own text, so that it cannot break out of its line.
pub(super) fn one_line(text: &str) -> String {
    let mut words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.join(" ")
}

/// A name as Kotlin source must spell it.
pub(super) fn identifier(name: &str) -> String {
    const KEYWORDS: [&str; 11] =
        ["as", "fun", "in", "interface", "is", "object", "typealias", "typeof", "val", "var", "when"];
    let is_plain = name.chars().all(is_name_part) && !KEYWORDS.contains(&name);
    if is_plain { name.to_owned() } else { format!("`{}`", one_line(name)) }
}

pub(super) fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn without_packages(signature: &str) -> String {
    let parts = signature.split_inclusive('/');
    parts.map(|part| part.strip_suffix('/').map_or(part, |part| part.trim_end_matches(is_name_part))).collect()
}

/// `a/b/Outer$Inner` as `a.b.Outer.Inner`: the spelling of the index.
pub(super) fn dotted(name: &str) -> String {
    name.replace(['/', '$'], ".")
}

/// The package of a JVM name, with dots.
pub(super) fn package_of(jvm_name: &str) -> String {
    jvm_name.rsplit_once('/').map_or(String::new(), |(package, _)| package.replace('/', "."))
}

pub(super) fn qualify(owner: &str, name: &str) -> String {
    if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") }
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}

pub(super) fn ends_with_parts(name: &str, end: &str) -> bool {
    name.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('.'))
}

/// The parts as `<A, B>`; empty if there are none.
pub(super) fn angled(parts: &[String]) -> String {
    if parts.is_empty() { String::new() } else { format!("<{}>", parts.join(", ")) }
}

/// `lead` and then the parts between commas; empty if there are none.
pub(super) fn listed(lead: &str, parts: &[String]) -> String {
    if parts.is_empty() { String::new() } else { format!("{lead}{}", parts.join(", ")) }
}

/// Type parameters: a lone bound stands in the brackets, and several go to a `where` clause.
#[derive(Default)]
pub(super) struct Generics {
    declared: Vec<String>,
    constraints: Vec<String>,
}

impl Generics {
    pub fn add(&mut self, modifiers: &str, name: &str, bounds: &[String]) {
        if let [bound] = bounds {
            self.declared.push(format!("{modifiers}{name} : {bound}"));
        } else {
            self.declared.push(format!("{modifiers}{name}"));
            self.constraints.extend(bounds.iter().map(|bound| format!("{name} : {bound}")));
        }
    }

    pub fn after_name(&self) -> String {
        angled(&self.declared)
    }

    pub fn before_name(&self) -> String {
        if self.declared.is_empty() { String::new() } else { format!("{} ", self.after_name()) }
    }

    pub fn where_clause(&self) -> String {
        listed(" where ", &self.constraints)
    }
}
