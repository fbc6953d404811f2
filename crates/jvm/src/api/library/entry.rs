//! Decodes one entry of an archive: a class file, Kotlin's built-ins, or a Kotlin module's table.

use std::path::Path;

use anyhow::{Context, Result};
use cafebabe::attributes::AttributeData;
use cafebabe::{AccessFlags, ClassFile, FieldAccessFlags, MethodAccessFlags, ParseOptions};

use super::declaration::Declaration;
use super::{java, kotlin};

pub const CLASS: &str = ".class";
pub const BUILT_INS: &str = ".kotlin_builtins";
pub const MODULE: &str = ".kotlin_module";

#[derive(Default)]
pub struct Decoded {
    pub declarations: Vec<Declaration>,
    /// The JVM names of a Kotlin class's or file's static members, which are what Java imports.
    pub java_statics: Vec<String>,
    /// The classes that hold the members of a facade made of several files.
    pub parts: Vec<String>,
}

/// Gives the bytes of another class of the same archive, by its JVM name.
pub type Sibling<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

pub fn decode(archive: &Path, entry: &str, bytes: &[u8], sibling: Sibling) -> Result<Decoded> {
    let mut source_file = None;
    let mut decoded = if entry.ends_with(BUILT_INS) {
        Decoded { declarations: kotlin::built_ins(bytes)?, ..Decoded::default() }
    } else if entry.ends_with(MODULE) {
        Decoded { declarations: kotlin::optional_annotations(bytes)?, ..Decoded::default() }
    } else {
        let class = parse(bytes)?;
        source_file = class.attributes.iter().find_map(|attribute| match &attribute.data {
            AttributeData::SourceFile(file) => Some(file.to_string()),
            _ => None,
        });
        match kotlin::metadata(&class) {
            Some(metadata) => Decoded { java_statics: statics(&class), ..kotlin::decode(&class, &metadata, sibling)? },
            None => {
                Decoded { declarations: java::decode(&class, sibling)?.into_iter().collect(), ..Decoded::default() }
            }
        }
    };
    let place = |declaration: &mut Declaration| {
        declaration.archive = archive.to_owned();
        declaration.facts.source_file.clone_from(&source_file);
    };
    for declaration in &mut decoded.declarations {
        place(declaration);
        declaration.members.iter_mut().for_each(place);
    }
    Ok(decoded)
}

/// How the index of members spells one. A member extension is listed both ways.
pub fn member_key(name: &str, is_extension: bool) -> String {
    if is_extension { format!(".{name}") } else { name.into() }
}

/// The keys of the members that `class` offers. Building no signatures makes this several times faster than [`decode`].
pub fn member_keys(entry: &str, class: &str, bytes: &[u8]) -> Result<Vec<String>> {
    if !entry.ends_with(CLASS) {
        let all = decode(Path::new(""), entry, bytes, &|_| None)?.declarations;
        let members = all.iter().filter(|it| it.name == class && it.is_offered()).flat_map(|it| &it.members);
        return Ok(members.filter(|it| it.is_offered()).map(|it| it.short_name().into()).collect());
    }
    let file = parse(bytes)?;
    if let Some(metadata) = kotlin::metadata(&file) {
        return kotlin::member_keys(&metadata);
    }
    let is_offered = |bits| {
        let access = AccessFlags::from_bits_truncate(bits);
        access.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED) && !access.contains(AccessFlags::SYNTHETIC)
    };
    let fields = file.fields.iter().map(|field| (&field.name, field.access_flags.bits()));
    let members = fields.chain(file.methods.iter().map(|method| (&method.name, method.access_flags.bits())));
    let members = members.filter(|(_, bits)| is_offered(*bits) && is_offered(file.access_flags.bits()));
    Ok(members.map(|(name, _)| name.to_string()).collect())
}

pub fn parse(bytes: &[u8]) -> Result<ClassFile<'_>> {
    cafebabe::parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(false))
        .context("it is not a valid class file")
}

fn statics(class: &ClassFile) -> Vec<String> {
    let fields = class.fields.iter().filter(|field| {
        field.access_flags.contains(FieldAccessFlags::STATIC) && !field.access_flags.contains(FieldAccessFlags::PRIVATE)
    });
    let methods = class.methods.iter().filter(|method| {
        method.access_flags.contains(MethodAccessFlags::STATIC)
            && !method.access_flags.intersects(MethodAccessFlags::PRIVATE | MethodAccessFlags::SYNTHETIC)
    });
    fields.map(|field| field.name.to_string()).chain(methods.map(|method| method.name.to_string())).collect()
}
