//! A Java class as a Kotlin caller sees it.

pub mod mapping;
mod nullness;
mod signature;

use anyhow::{Context, Result};
use cafebabe::attributes::{AttributeData, AttributeInfo, InnerClassEntry};
use cafebabe::descriptors::FieldType;
use cafebabe::{AccessFlags as Access, ClassFile, FieldInfo, MethodInfo};
use nullness::Nullness;
use signature::{Signature, Type};

use super::annotation::Annotation;
use super::declaration::{
    Declaration, Deprecation, Facts, Generics, Kind, Visibility, dotted, identifier, last_part, listed, package_of,
    qualify,
};
use super::entry::{self, Sibling};

pub const MAX_TYPE_DEPTH: usize = 64;

struct Class {
    name: String,
    package: String,
    kind: Kind,
    access: Access,
    is_inner: bool,
    /// Under JSpecify's `@NullMarked`, a type with no annotation is not null.
    is_null_marked: bool,
}

/// The declaration of a Java class; `None` for a class that no source can name.
pub fn decode(file: &ClassFile, sibling: Sibling) -> Result<Option<Declaration>> {
    let jvm_name: &str = &file.this_class;
    let inner_classes: Vec<&InnerClassEntry> = file
        .attributes
        .iter()
        .flat_map(|attribute| if let AttributeData::InnerClasses(all) = &attribute.data { &all[..] } else { &[] })
        .collect();
    let nesting = inner_classes.iter().find(|inner| inner.inner_class_info == jvm_name);
    let access =
        Access::from_bits_truncate(nesting.map_or(file.access_flags.bits(), |inner| inner.access_flags.bits()));
    let is_local = nesting.is_some_and(|inner| inner.outer_class_info.is_none());
    if is_local || access.contains(Access::SYNTHETIC) || jvm_name.ends_with("-info") {
        return Ok(None);
    }
    let (kind, keyword) = [
        (Access::ANNOTATION, Kind::Annotation, "annotation class"),
        (Access::INTERFACE, Kind::Interface, "interface"),
        (Access::ENUM, Kind::Enum, "enum class"),
    ]
    .into_iter()
    .find(|(flag, ..)| access.contains(*flag))
    .map_or((Kind::Class, "class"), |(_, kind, keyword)| (kind, keyword));
    let class = Class {
        name: if nesting.is_some() { dotted(jvm_name) } else { jvm_name.replace('/', ".") },
        package: package_of(jvm_name),
        kind,
        access,
        is_inner: nesting.is_some() && kind == Kind::Class && !access.contains(Access::STATIC),
        is_null_marked: is_null_marked(file, sibling),
    };

    let plain = || file.super_class.iter().chain(&file.interfaces).map(|name| format!("L{name};")).collect();
    let parsed = generic_or(&file.attributes, plain)?;
    let generics = class.generics(&parsed);
    let nullness = Nullness::unstated(class.is_null_marked);
    let mut shown: Vec<_> = parsed.types.iter().map(|of| nullness.text(of).trim_end_matches('!').to_owned()).collect();
    shown.retain(|of| !["kotlin/Any", "kotlin/Annotation"].contains(&of.as_str()) && !of.starts_with("kotlin/Enum<"));
    let signature = format!(
        "{}{}{}{keyword} {}{}{}{}",
        visibility(access).modifier(),
        if kind == Kind::Class { modality(access) } else { "" },
        if class.is_inner { "inner " } else { "" },
        identifier(last_part(&class.name)),
        generics.after_name(),
        listed(" : ", &shown),
        generics.where_clause()
    );
    let supertypes = file.super_class.iter().chain(&file.interfaces);
    let nested = inner_classes.iter().filter(|inner| inner.outer_class_info.as_deref() == Some(jvm_name));
    let facts = Facts {
        supertypes: supertypes.map(|name| kotlin_name(name)).collect(),
        nested: nested
            .map(|inner| dotted(&inner.inner_class_info))
            .filter(|name| name.len() > class.name.len())
            .collect(),
        ..class.facts(false)
    };
    let fields = file.fields.iter().map(|field| class.field(field));
    let members = fields.chain(file.methods.iter().map(|method| class.method(method)));
    let mut members: Vec<_> = members.filter_map(Result::transpose).collect::<Result<_>>()?;
    members.sort_by_key(|member| member.kind);
    let declaration = Declaration::new(class.name.clone(), kind, visibility(access), &signature, facts);
    Ok(Some(annotated(Declaration { members, ..declaration }, &file.attributes)))
}

fn kotlin_name(jvm_name: &str) -> String {
    dotted(&mapping::to_kotlin(jvm_name).replace("(Mutable)", "Mutable"))
}

impl Class {
    fn facts(&self, is_static: bool) -> Facts {
        Facts { package: self.package.clone(), is_java: true, is_static, ..Facts::default() }
    }

    fn generics(&self, signature: &Signature) -> Generics {
        let mut generics = Generics::default();
        for (name, bounds) in &signature.type_parameters {
            let bounds = bounds.iter().map(|bound| Nullness::unstated(self.is_null_marked).text(bound));
            generics.add(
                "",
                name,
                &bounds.filter(|bound| bound.trim_end_matches('!') != "kotlin/Any").collect::<Vec<_>>(),
            );
        }
        generics
    }

    fn field(&self, field: &FieldInfo) -> Result<Option<Declaration>> {
        let access = Access::from_bits_truncate(field.access_flags.bits());
        if access.intersects(Access::SYNTHETIC | Access::PRIVATE) {
            return Ok(None);
        }
        let (name, is_static) = (identifier(&field.name), access.contains(Access::STATIC));
        let (kind, signature) = if access.contains(Access::ENUM) {
            (Kind::EnumEntry, name)
        } else {
            let parsed = generic_or(&field.attributes, || field.descriptor.to_string())?;
            let is_const =
                field.attributes.iter().any(|attribute| matches!(attribute.data, AttributeData::ConstantValue(_)));
            let nullness = Nullness::of(&field.attributes, None, 0, self.is_null_marked || is_const);
            let signature = format!(
                "{}{}{} {name}: {}",
                visibility(access).modifier(),
                if is_static { "static " } else { "" },
                if access.contains(Access::FINAL) { "val" } else { "var" },
                nullness.text(parsed.types.first().context("a field has no type")?)
            );
            (Kind::Property, signature)
        };
        let name = qualify(&self.name, &field.name);
        let holds = match &field.descriptor.field_type {
            FieldType::Object(class) if field.descriptor.dimensions == 0 => Some(kotlin_name(class)),
            _ => None,
        };
        let declaration = Declaration::new(
            name,
            kind,
            visibility(access),
            &signature,
            Facts { holds, jvm_member: Some(field.name.to_string()), ..self.facts(is_static) },
        );
        Ok(Some(annotated(declaration, &field.attributes)))
    }

    fn method(&self, method: &MethodInfo) -> Result<Option<Declaration>> {
        let access = Access::from_bits_truncate(method.access_flags.bits());
        if access.intersects(Access::SYNTHETIC | Access::PRIVATE) || method.name == "<clinit>" {
            return Ok(None);
        }
        let (is_constructor, is_static) = (method.name == "<init>", access.contains(Access::STATIC));
        let parsed = generic_or(&method.attributes, || method.descriptor.to_string())?;
        let (result, mut types) = parsed.types.split_last().context("a method has no result")?;
        if is_constructor && self.is_inner && types.len() == method.descriptor.parameters.len() {
            // The first parameter is the outer instance.
            types = types.get(1..).unwrap_or_default();
        }
        let nullness = |parameter| Nullness::of(&method.attributes, parameter, types.len(), self.is_null_marked);
        let names = parameter_names(method, is_static);
        let mut facts =
            Facts { jvm_member: Some(format!("{}{}", method.name, method.descriptor)), ..self.facts(is_static) };
        let mut parameters = Vec::new();
        for (number, of) in types.iter().enumerate() {
            let (vararg, of) = match of {
                Type::Array(element) if access.contains(Access::VARARGS) && number + 1 == types.len() => {
                    ("vararg ", nullness(Some(number)).element_text(element))
                }
                of => ("", nullness(Some(number)).text(of)),
            };
            let name = (names.len() + number).checked_sub(types.len()).and_then(|at| names[at]);
            parameters.push(format!("{vararg}{}: {of}", name.map_or(format!("p{number}"), identifier)));
            facts.parameters.push(of);
        }
        let (modifier, name, parameters) =
            (visibility(access).modifier(), identifier(&method.name), parameters.join(", "));
        let generics = self.generics(&parsed);
        let (kind, signature) = if is_constructor {
            (Kind::Constructor, format!("{modifier}constructor{}({parameters})", generics.after_name()))
        } else if self.kind == Kind::Annotation {
            let has_default = method.attributes.iter().any(|attribute| attribute.name == "AnnotationDefault");
            let default = if has_default { " = ..." } else { "" };
            (Kind::Property, format!("val {name}: {}{default}", Nullness::unstated(true).text(result)))
        } else {
            let modality = if is_static { "static " } else { modality(access | self.access & Access::FINAL) };
            let (generics, result, constraints) =
                (generics.before_name(), nullness(None).text(result), generics.where_clause());
            (Kind::Function, format!("{modifier}{modality}fun {generics}{name}({parameters}): {result}{constraints}"))
        };
        let declaration =
            Declaration::new(qualify(&self.name, &method.name), kind, visibility(access), &signature, facts);
        Ok(Some(annotated(declaration, &method.attributes)))
    }
}

/// The parameters' names, from `-parameters` or else from debug information.
fn parameter_names<'a>(method: &'a MethodInfo, is_static: bool) -> Vec<Option<&'a str>> {
    let mut locals = Vec::new();
    for attribute in &method.attributes {
        match &attribute.data {
            AttributeData::MethodParameters(all) if all.iter().any(|parameter| parameter.name.is_some()) => {
                return all.iter().map(|parameter| parameter.name.as_deref()).collect();
            }
            AttributeData::Code(code) => locals.extend(code.attributes.iter().flat_map(|attribute| {
                if let AttributeData::LocalVariableTable(all) = &attribute.data { &all[..] } else { &[] }
            })),
            _ => {}
        }
    }
    let mut slot = usize::from(!is_static);
    let names = method.descriptor.parameters.iter().map(|parameter| {
        let local = locals.iter().find(|local| local.start_pc == 0 && usize::from(local.index) == slot);
        let is_wide = parameter.dimensions == 0 && matches!(parameter.field_type, FieldType::Long | FieldType::Double);
        slot += 1 + usize::from(is_wide);
        local.map(|local| &*local.name)
    });
    names.collect()
}

/// Whether the class, a class around it or its package is `@NullMarked`.
fn is_null_marked(file: &ClassFile, sibling: Sibling) -> bool {
    let stated = |file: &ClassFile| {
        Annotation::all(&file.attributes).iter().find_map(|annotation| match last_part(&annotation.class) {
            "NullMarked" => Some(true),
            "NullUnmarked" => Some(false),
            _ => None,
        })
    };
    let name: &str = &file.this_class;
    let package = format!("{}package-info", &name[..name.rfind('/').map_or(0, |slash| slash + 1)]);
    let mut around = name.rmatch_indices('$').map(|(at, _)| &name[..at]).chain([package.as_str()]);
    stated(file).or_else(|| around.find_map(|outer| stated(&entry::parse(&sibling(outer)?).ok()?))).unwrap_or(false)
}

fn generic_or(attributes: &[AttributeInfo], plain: impl FnOnce() -> String) -> Result<Signature> {
    let generic = attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::Signature(text) => Some(text.to_string()),
        _ => None,
    });
    signature::parse(&generic.unwrap_or_else(plain))
}

fn annotated(declaration: Declaration, attributes: &[AttributeInfo]) -> Declaration {
    let mut declaration = declaration.annotated(&Annotation::all(attributes), &[]);
    if attributes.iter().any(|attribute| matches!(attribute.data, AttributeData::Deprecated)) {
        declaration.deprecation.get_or_insert_with(Deprecation::plain);
    }
    declaration
}

fn visibility(access: Access) -> Visibility {
    let stated = [
        (Access::PUBLIC, Visibility::Public),
        (Access::PROTECTED, Visibility::Protected),
        (Access::PRIVATE, Visibility::Private),
    ];
    stated.into_iter().find(|(flag, _)| access.contains(*flag)).map_or(Visibility::PackagePrivate, |(_, stated)| stated)
}

fn modality(access: Access) -> &'static str {
    match (access.contains(Access::ABSTRACT), access.contains(Access::FINAL)) {
        (true, _) => "abstract ",
        (_, true) => "",
        _ => "open ",
    }
}
