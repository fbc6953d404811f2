//! Turns metadata's messages into declarations.

use anyhow::Result;

use super::jvm::{self, JvmAnnotations};
use super::names::Names;
use super::proto::{self, JvmSignature, Parameter, Type};
use super::types::{Types, Use};
use crate::api::library::annotation::Annotation;
use crate::api::library::declaration::{
    Declaration, Facts, Kind, Visibility, identifier, last_part, listed, package_of, qualify,
};

/// A declaration's flags, whose bits are laid out as in the compiler's `Flags.java`.
#[derive(Clone, Copy)]
struct Flags(i32);

impl Flags {
    fn of(flags: Option<i32>) -> Self {
        const PUBLIC_FINAL: i32 = 6;
        Self(flags.unwrap_or(PUBLIC_FINAL))
    }

    fn has(self, bit: u8) -> bool {
        self.0 >> bit & 1 == 1
    }

    fn words(self, words: &[(u8, &str)]) -> String {
        words.iter().filter(|(bit, _)| self.has(*bit)).map(|(_, word)| format!("{word} ")).collect()
    }

    fn visibility(self) -> Visibility {
        match self.0 >> 1 & 7 {
            0 => Visibility::Internal,
            2 => Visibility::Protected,
            3 => Visibility::Public,
            _ => Visibility::Private,
        }
    }

    fn modality(self) -> &'static str {
        ["", "open ", "abstract ", "sealed "][(self.0 >> 4 & 3) as usize]
    }

    fn class_kind(self) -> (Kind, &'static str) {
        match self.0 >> 6 & 7 {
            1 => (Kind::Interface, "interface"),
            2 => (Kind::Enum, "enum class"),
            4 => (Kind::Annotation, "annotation class"),
            5 => (Kind::Object, "object"),
            6 => (Kind::Companion, "companion object"),
            _ => (Kind::Class, "class"),
        }
    }
}

pub fn is_visible(flags: Option<i32>) -> bool {
    Flags::of(flags).visibility() <= Visibility::Protected
}

const CLASS_WORDS: [(u8, &str); 4] = [(IS_INNER, "inner"), (10, "data"), (13, "value"), (14, "fun")];
const FUNCTION_WORDS: [(u8, &str); 4] = [(13, "suspend"), (10, "inline"), (9, "infix"), (8, "operator")];
const PROPERTY_WORDS: [(u8, &str); 2] = [(11, "const"), (12, "lateinit")];
const PARAMETER_WORDS: [(u8, &str); 2] = [(2, "crossinline"), (3, "noinline")];
const IS_INNER: u8 = 9;
const IS_VAR: u8 = 8;
const HAS_DEFAULT: u8 = 1;

pub struct DeclarationReader<'a> {
    pub names: &'a Names,
    pub jvm: &'a JvmAnnotations,
    pub language: &'a [i64],
}

/// The class or package that holds a declaration.
struct Scope<'a> {
    name: &'a str,
    package: &'a str,
    kind: Option<Kind>,
    types: Types<'a>,
}

impl Scope<'_> {
    fn facts(&self) -> Facts {
        let is_static = matches!(self.kind, None | Some(Kind::Object | Kind::Companion));
        Facts { package: self.package.to_owned(), is_static, ..Facts::default() }
    }

    fn modifiers(&self, flags: Flags) -> String {
        let modality = if self.kind == Some(Kind::Annotation) { "" } else { flags.modality() };
        format!("{}{modality}", flags.visibility().modifier())
    }
}

impl<'a> DeclarationReader<'a> {
    pub fn package(&self, package: &'a proto::Package, name: &'a str) -> Result<Vec<Declaration>> {
        let scope =
            Scope { name, package: name, kind: None, types: Types::new(self.names, package.types.as_ref(), &[]) };
        self.members(&scope, &package.aliases, &package.properties, &package.functions)
    }

    /// `outer` holds the type parameters of the classes around an inner class.
    pub fn class(&self, class: &'a proto::Class, outer: &'a [(i32, String)]) -> Result<Declaration> {
        let jvm_name = self.names.class(class.name())?;
        let (name, package) = (jvm_name.replace('/', "."), package_of(jvm_name));
        let flags = Flags::of(class.flags);
        let (kind, keyword) = flags.class_kind();
        let types = Types::new(self.names, class.types.as_ref(), outer).with(&class.type_parameters);
        let generics = types.generics(&class.type_parameters)?;
        let supertypes = types.list(&class.supertypes, &class.supertype_ids)?;
        let mut shown = types.texts(&supertypes)?;
        shown.retain(|of| {
            !["kotlin/Any", "kotlin/Annotation"].contains(&of.as_str()) && !of.starts_with("kotlin/Enum<")
        });
        let is_implied = kind != Kind::Class && flags.modality() != "sealed ";
        let signature = format!(
            "{}{}{}{keyword} {}{}{}{}",
            flags.visibility().modifier(),
            if is_implied { "" } else { flags.modality() },
            flags.words(&CLASS_WORDS),
            identifier(last_part(&name)),
            generics.after_name(),
            listed(" : ", &shown),
            generics.where_clause()
        );
        let nested = |id: &i32| Ok(qualify(&name, self.names.string(*id)?));
        let facts = Facts {
            package: package.clone(),
            supertypes: supertypes.iter().map(|of| types.erased(*of)).collect::<Result<_>>()?,
            nested: class.nested.iter().map(nested).collect::<Result<_>>()?,
            companion: class.companion.as_ref().map(nested).transpose()?,
            ..Facts::default()
        };
        let scope = Scope { name: &name, package: &package, kind: Some(kind), types };
        let mut members = class.entries.iter().map(|entry| self.entry(&scope, entry)).collect::<Result<Vec<_>>>()?;
        if matches!(kind, Kind::Class | Kind::Annotation) && flags.modality() != "sealed " {
            for constructor in &class.constructors {
                members.push(self.constructor(&scope, constructor)?);
            }
        }
        members.extend(self.members(&scope, &class.aliases, &class.properties, &class.functions)?);
        let declaration = Declaration::new(name.clone(), kind, flags.visibility(), &signature, facts);
        self.annotated(Declaration { members, ..declaration }, self.jvm.on_class(), &class.annotations)
    }

    fn members(
        &self,
        scope: &Scope,
        aliases: &[proto::TypeAlias],
        properties: &[proto::Property],
        functions: &[proto::Function],
    ) -> Result<Vec<Declaration>> {
        let aliases = aliases.iter().map(|alias| self.alias(scope, alias));
        let properties = properties.iter().map(|property| self.property(scope, property));
        aliases.chain(properties).chain(functions.iter().map(|function| self.function(scope, function))).collect()
    }

    fn entry(&self, scope: &Scope, entry: &proto::EnumEntry) -> Result<Declaration> {
        let name = self.names.string(entry.name())?;
        let facts = Facts { is_static: true, ..scope.facts() };
        let declaration =
            Declaration::new(qualify(scope.name, name), Kind::EnumEntry, Visibility::Public, &identifier(name), facts);
        self.annotated(declaration, self.jvm.on_member(name), &entry.annotations)
    }

    fn alias(&self, scope: &Scope, alias: &proto::TypeAlias) -> Result<Declaration> {
        let (name, visibility) = (self.names.string(alias.name())?, Flags::of(alias.flags).visibility());
        let types = scope.types.with(&alias.type_parameters);
        let signature = format!(
            "{}typealias {}{} = {}",
            visibility.modifier(),
            identifier(name),
            types.generics(&alias.type_parameters)?.after_name(),
            types.text(types.required(alias.underlying.as_ref(), alias.underlying_id)?)?
        );
        let expanded = types.erased(types.required(alias.expanded.as_ref(), alias.expanded_id)?)?;
        let facts = Facts { supertypes: vec![expanded], is_static: true, ..scope.facts() };
        let declaration = Declaration::new(qualify(scope.name, name), Kind::TypeAlias, visibility, &signature, facts);
        self.annotated(declaration, Vec::new(), &alias.annotations)
    }

    fn constructor(&self, scope: &Scope, constructor: &proto::Constructor) -> Result<Declaration> {
        let visibility = Flags::of(constructor.flags).visibility();
        let types = scope.types.with(&[]);
        let mut facts = scope.facts();
        let parameters = self.parameters(&types, &constructor.parameters, &mut facts.parameters)?;
        let signature = format!("{}constructor({parameters})", visibility.modifier());
        let on_jvm = self.on_method(constructor.jvm.as_ref(), "<init>", || {
            Ok(format!("({})V", descriptors(&types, None, &constructor.parameters)?))
        })?;
        let declaration =
            Declaration::new(qualify(scope.name, "<init>"), Kind::Constructor, visibility, &signature, facts);
        self.annotated(declaration, on_jvm, &constructor.annotations)
    }

    fn function(&self, scope: &Scope, function: &proto::Function) -> Result<Declaration> {
        let (name, flags) = (self.names.string(function.name())?, Flags::of(function.flags));
        let types = scope.types.with(&function.type_parameters);
        let generics = types.generics(&function.type_parameters)?;
        let receiver = types.optional(function.receiver.as_ref(), function.receiver_id)?;
        let returns = types.required(function.returns.as_ref(), function.returns_id)?;
        let mut facts = Facts { receiver: receiver.map(|of| types.erased(of)).transpose()?, ..scope.facts() };
        let signature = format!(
            "{}{}{}fun {}{}{}({}): {}{}",
            self.context(&types, &function.context, &function.context_types, &function.context_type_ids)?,
            scope.modifiers(flags),
            flags.words(&FUNCTION_WORDS),
            generics.before_name(),
            receiver.map_or(Ok(String::new()), |of| types.as_receiver(of))?,
            identifier(name),
            self.parameters(&types, &function.parameters, &mut facts.parameters)?,
            types.text(returns)?,
            generics.where_clause()
        );
        let on_jvm = self.on_method(function.jvm.as_ref(), name, || {
            let returns = jvm::descriptor(types.class(returns)?.unwrap_or_default());
            Ok(format!("({}){returns}", descriptors(&types, receiver, &function.parameters)?))
        })?;
        let declaration =
            Declaration::new(qualify(scope.name, name), Kind::Function, flags.visibility(), &signature, facts);
        self.annotated(declaration, on_jvm, &function.annotations)
    }

    fn property(&self, scope: &Scope, property: &proto::Property) -> Result<Declaration> {
        let (name, flags) = (self.names.string(property.name())?, Flags::of(property.flags));
        let types = scope.types.with(&property.type_parameters);
        let generics = types.generics(&property.type_parameters)?;
        let receiver = types.optional(property.receiver.as_ref(), property.receiver_id)?;
        let returns = types.required(property.returns.as_ref(), property.returns_id)?;
        // A caller who cannot see the setter has a `val`.
        let setter = property.setter_flags.map_or(flags, Flags).visibility();
        let is_var = flags.has(IS_VAR) && (setter <= Visibility::Protected || setter == flags.visibility());
        let signature = format!(
            "{}{}{}{} {}{}{}: {}{}{}",
            self.context(&types, &property.context, &property.context_types, &property.context_type_ids)?,
            scope.modifiers(flags),
            flags.words(&PROPERTY_WORDS),
            if is_var { "var" } else { "val" },
            generics.before_name(),
            receiver.map_or(Ok(String::new()), |of| types.as_receiver(of))?,
            identifier(name),
            types.text(returns)?,
            generics.where_clause(),
            if is_var && setter != flags.visibility() { "; protected set" } else { "" }
        );
        let mut on_jvm = Vec::new();
        for method in property.jvm.iter().flat_map(|jvm| [&jvm.annotations_holder, &jvm.getter]).flatten() {
            on_jvm.extend(self.on_method(Some(method), name, || Ok(String::new()))?);
        }
        let receiver = receiver.map(|of| types.erased(of)).transpose()?;
        let facts = Facts { receiver, holds: Some(types.erased(returns)?), ..scope.facts() };
        let declaration =
            Declaration::new(qualify(scope.name, name), Kind::Property, flags.visibility(), &signature, facts);
        self.annotated(declaration, on_jvm, &property.annotations)
    }

    fn parameters<'t>(
        &self,
        types: &Types<'t>,
        parameters: &'t [Parameter],
        kinds: &mut Vec<String>,
    ) -> Result<String> {
        let mut written = Vec::new();
        for parameter in parameters {
            let flags = Flags(parameter.flags());
            let vararg = types.optional(parameter.vararg.as_ref(), parameter.vararg_id)?;
            let of = types.text(vararg.map_or_else(|| types.required(parameter.of.as_ref(), parameter.of_id), Ok)?)?;
            written.push(format!(
                "{}{}{}: {of}{}",
                flags.words(&PARAMETER_WORDS),
                if vararg.is_some() { "vararg " } else { "" },
                identifier(self.names.string(parameter.name())?.replace("<unused var>", "_").as_str()),
                if flags.has(HAS_DEFAULT) { " = ..." } else { "" }
            ));
            kinds.push(of);
        }
        Ok(written.join(", "))
    }

    /// Context parameters, or the nameless context receivers that came before them.
    fn context<'t>(
        &self,
        types: &Types<'t>,
        named: &'t [Parameter],
        inline: &'t [Type],
        ids: &[i32],
    ) -> Result<String> {
        let context = match named {
            [] => types.texts(&types.list(inline, ids)?)?.join(", "),
            named => self.parameters(types, named, &mut Vec::new())?,
        };
        Ok(if context.is_empty() { context } else { format!("context({context}) ") })
    }

    fn on_method(
        &self,
        stated: Option<&JvmSignature>,
        name: &str,
        descriptor: impl FnOnce() -> Result<String>,
    ) -> Result<Vec<Annotation>> {
        let name = stated.and_then(|stated| stated.name).map_or(Ok(name), |id| self.names.string(id))?;
        let descriptor = match stated.and_then(|stated| stated.descriptor) {
            Some(id) => self.names.string(id)?.to_owned(),
            None => descriptor()?,
        };
        Ok(self.jvm.on_member(&format!("{name}{descriptor}")))
    }

    fn annotated(
        &self,
        declaration: Declaration,
        mut all: Vec<Annotation>,
        stored: &[proto::Annotation],
    ) -> Result<Declaration> {
        all.extend(self.names.annotations(stored)?);
        Ok(declaration.annotated(&all, self.language))
    }
}

pub fn is_inner(class: &proto::Class) -> bool {
    Flags::of(class.flags).has(IS_INNER)
}

fn descriptors<'t>(types: &Types<'t>, receiver: Option<Use<'t>>, parameters: &'t [Parameter]) -> Result<String> {
    let parameters = parameters.iter().map(|parameter| types.required(parameter.of.as_ref(), parameter.of_id));
    receiver
        .map(Ok)
        .into_iter()
        .chain(parameters)
        .map(|of| Ok(jvm::descriptor(types.class(of?)?.unwrap_or_default())))
        .collect()
}
