//! Kotlin's own account of its declarations: `kotlin.Metadata`, built-ins and module tables.

mod declarations;
mod jvm;
mod names;
mod proto;
mod types;

use anyhow::{Context, Result};
use cafebabe::{ClassAccessFlags, ClassFile};
use declarations::DeclarationReader;
use jvm::JvmAnnotations;
use names::Names;
use prost::Message;

use super::annotation::{Annotation, Value};
use super::declaration::{Declaration, package_of, qualify};
use super::entry::{self, Decoded, Sibling};

const DAMAGED: &str = "its Kotlin metadata is damaged";
/// The kind of metadata that describes a class.
const CLASS: i64 = 1;

pub fn metadata(class: &ClassFile) -> Option<Annotation> {
    Annotation::all(&class.attributes).into_iter().find(|annotation| annotation.class == "kotlin.Metadata")
}

pub fn decode(class: &ClassFile, metadata: &Annotation, sibling: Sibling) -> Result<Decoded> {
    const FILE: i64 = 2;
    const FACADE_OF_FILES: i64 = 4;
    const PART_OF_FACADE: i64 = 5;
    let kind = metadata.get("k").and_then(Value::number).unwrap_or(CLASS);
    if kind == FACADE_OF_FILES {
        return Ok(Decoded {
            parts: metadata.texts("d1").into_iter().map(str::to_owned).collect(),
            ..Decoded::default()
        });
    }
    if ![CLASS, FILE, PART_OF_FACADE].contains(&kind) {
        return Ok(Decoded::default());
    }
    let (names, bytes) = unpack(metadata)?;
    let language: Vec<_> = metadata.list("mv").iter().filter_map(Value::number).collect();

    // An interface keeps its properties' annotations in a class beside it.
    let is_interface = class.access_flags.contains(ClassAccessFlags::INTERFACE);
    let mut jvm = JvmAnnotations::new(class);
    if is_interface && let Some(defaults) = sibling(&format!("{}$DefaultImpls", class.this_class)) {
        jvm.add_members(&entry::parse(&defaults)?);
    }
    let reader = DeclarationReader { names: &names, jvm: &jvm, language: &language };
    let declarations = if kind == CLASS {
        let message = proto::Class::decode(bytes.as_slice()).context(DAMAGED)?;
        vec![reader.class(&message, &outer_type_parameters(&class.this_class, &message, sibling)?)?]
    } else {
        let package = metadata.text("pn").map_or_else(|| package_of(&class.this_class), str::to_owned);
        reader.package(&proto::Package::decode(bytes.as_slice()).context(DAMAGED)?, &package)?
    };
    Ok(Decoded { declarations, ..Decoded::default() })
}

/// See [`entry::member_keys`].
pub fn member_keys(metadata: &Annotation) -> Result<Vec<String>> {
    if metadata.get("k").and_then(Value::number).unwrap_or(CLASS) != CLASS {
        return Ok(Vec::new());
    }
    let (names, bytes) = unpack(metadata)?;
    let class = proto::Class::decode(bytes.as_slice()).context(DAMAGED)?;
    let functions =
        class.functions.iter().map(|it| (it.name(), it.flags, it.receiver.is_some() || it.receiver_id.is_some()));
    let properties =
        class.properties.iter().map(|it| (it.name(), it.flags, it.receiver.is_some() || it.receiver_id.is_some()));
    let mut keys = Vec::new();
    for (name, flags, is_extension) in
        functions.chain(properties).chain(class.entries.iter().map(|it| (it.name(), None, false)))
    {
        if declarations::is_visible(class.flags) && declarations::is_visible(flags) {
            let name = names.string(name)?;
            keys.extend([false].into_iter().chain(is_extension.then_some(true)).map(|it| entry::member_key(name, it)));
        }
    }
    Ok(keys)
}

/// The string table, and the bytes of the message that follows it.
fn unpack(metadata: &Annotation) -> Result<(Names, Vec<u8>)> {
    let data = metadata.texts("d1").concat();
    let data = data.strip_prefix('\0').context("its Kotlin metadata is stripped, or in an unknown encoding")?;
    let bytes: Vec<u8> = data.chars().map(|c| c as u8).collect();
    let mut bytes = bytes.as_slice();
    let table = proto::StringTableTypes::decode_length_delimited(&mut bytes).context(DAMAGED)?;
    Ok((Names::of_class_file(&table, &metadata.texts("d2")), bytes.to_vec()))
}

/// An inner class mentions the type parameters of the classes around it by number; only those know the names.
fn outer_type_parameters(mut jvm_name: &str, class: &proto::Class, sibling: Sibling) -> Result<Vec<(i32, String)>> {
    let mut found = Vec::new();
    let mut is_inner = declarations::is_inner(class);
    while is_inner
        && let Some((outer, _)) = jvm_name.rsplit_once('$')
        && let Some(bytes) = sibling(outer)
        && let Some(metadata) = metadata(&entry::parse(&bytes)?)
    {
        let (names, bytes) = unpack(&metadata)?;
        let class = proto::Class::decode(bytes.as_slice()).context(DAMAGED)?;
        for parameter in &class.type_parameters {
            found.push((parameter.id(), names.string(parameter.name())?.to_owned()));
        }
        (jvm_name, is_inner) = (outer, declarations::is_inner(&class));
    }
    Ok(found)
}

/// Types such as `List` and `Int`, which have no class file.
pub fn built_ins(bytes: &[u8]) -> Result<Vec<Declaration>> {
    let (_, bytes) = version(bytes).context(DAMAGED)?;
    let fragment = proto::PackageFragment::decode(bytes).context(DAMAGED)?;
    let names = Names::of_tables(fragment.strings, fragment.qualified_names)?;
    // These files do not state the language's version, so every step of a deprecation counts as reached.
    let language = [i64::MAX];
    let reader = DeclarationReader { names: &names, jvm: &JvmAnnotations::default(), language: &language };
    let mut found = fragment.classes.iter().map(|class| reader.class(class, &[])).collect::<Result<Vec<_>>>()?;
    if let Some(package) = &fragment.package
        && let Some(name) = package.built_in_name
    {
        found.extend(reader.package(package, &names.class(name)?.replace('/', "."))?);
    }
    Ok(found)
}

/// Annotations of other platforms, such as `JsName`, which common code may import and which have no class file.
pub fn optional_annotations(bytes: &[u8]) -> Result<Vec<Declaration>> {
    let (language, module) = module(bytes)?;
    let names = Names::of_tables(module.strings, module.qualified_names)?;
    let reader = DeclarationReader { names: &names, jvm: &JvmAnnotations::default(), language: &language };
    module.optional_annotations.iter().map(|class| reader.class(class, &[])).collect()
}

/// The JVM names of the classes that hold a module's top-level declarations.
pub fn files_of_module(bytes: &[u8]) -> Result<Vec<String>> {
    let (_, module) = module(bytes)?;
    let mut files = Vec::new();
    for parts in &module.packages {
        files.extend(parts.files.iter().map(|file| qualify(parts.package(), file)));
        for (number, file) in parts.moved_files.iter().enumerate() {
            // The list of packages stops where the rest repeat its last.
            let package = parts.moved_to.get(number).or(parts.moved_to.last()).context(DAMAGED)?;
            files.push(qualify(names::at(&module.jvm_packages, *package)?, file));
        }
    }
    Ok(files.into_iter().map(|file| file.replace('.', "/")).collect())
}

fn module(bytes: &[u8]) -> Result<(Vec<i64>, proto::Module)> {
    let (language, bytes) = version(bytes).context(DAMAGED)?;
    let flag_bytes = if language.as_slice() >= [1, 4].as_slice() { 4 } else { 0 };
    let module = proto::Module::decode(bytes.get(flag_bytes..).context(DAMAGED)?).context(DAMAGED)?;
    Ok((language, module))
}

/// Splits off the counted list of numbers that these files begin with.
fn version(bytes: &[u8]) -> Option<(Vec<i64>, &[u8])> {
    let (count, rest) = bytes.split_first_chunk()?;
    let (numbers, rest) = rest.split_at_checked((u32::from_be_bytes(*count) as usize).checked_mul(4)?)?;
    Some((numbers.as_chunks().0.iter().map(|number| i32::from_be_bytes(*number).into()).collect(), rest))
}
