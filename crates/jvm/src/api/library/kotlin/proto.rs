//! The parts of Kotlin's metadata messages that we read. The numbers are those of `metadata.proto`,
//! `jvm_metadata.proto`, `builtins.proto` and `jvm_module.proto` in the Kotlin compiler.
//!
//! A type is either written in place or, in the field that ends in `_id`, a position in the type table.

use prost::Message;

#[derive(Message)]
pub struct StringTableTypes {
    #[prost(message, repeated, tag = "1")]
    pub records: Vec<Record>,
}

#[derive(Message)]
pub struct Record {
    #[prost(int32, optional, tag = "1")]
    pub range: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub predefined: Option<i32>,
    #[prost(string, optional, tag = "6")]
    pub string: Option<String>,
    #[prost(int32, optional, tag = "3")]
    pub operation: Option<i32>,
    #[prost(int32, repeated, tag = "4")]
    pub substring: Vec<i32>,
    #[prost(int32, repeated, tag = "5")]
    pub replace_char: Vec<i32>,
}

#[derive(Message)]
pub struct StringTable {
    #[prost(string, repeated, tag = "1")]
    pub strings: Vec<String>,
}

#[derive(Message)]
pub struct QualifiedNameTable {
    #[prost(message, repeated, tag = "1")]
    pub names: Vec<QualifiedName>,
}

#[derive(Message)]
pub struct QualifiedName {
    #[prost(int32, optional, tag = "1")]
    pub parent: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub short_name: Option<i32>,
    #[prost(int32, optional, tag = "3")]
    pub kind: Option<i32>,
}

#[derive(Message)]
pub struct PackageFragment {
    #[prost(message, optional, tag = "1")]
    pub strings: Option<StringTable>,
    #[prost(message, optional, tag = "2")]
    pub qualified_names: Option<QualifiedNameTable>,
    #[prost(message, optional, tag = "3")]
    pub package: Option<Package>,
    #[prost(message, repeated, tag = "4")]
    pub classes: Vec<Class>,
}

#[derive(Message)]
pub struct Module {
    #[prost(message, repeated, tag = "1")]
    pub packages: Vec<PackageParts>,
    #[prost(string, repeated, tag = "3")]
    pub jvm_packages: Vec<String>,
    #[prost(message, optional, tag = "4")]
    pub strings: Option<StringTable>,
    #[prost(message, optional, tag = "5")]
    pub qualified_names: Option<QualifiedNameTable>,
    #[prost(message, repeated, tag = "16")]
    pub optional_annotations: Vec<Class>,
}

#[derive(Message)]
pub struct PackageParts {
    #[prost(string, optional, tag = "1")]
    pub package: Option<String>,
    #[prost(string, repeated, tag = "2")]
    pub files: Vec<String>,
    #[prost(string, repeated, tag = "5")]
    pub moved_files: Vec<String>,
    #[prost(int32, repeated, tag = "6")]
    pub moved_to: Vec<i32>,
}

#[derive(Message)]
pub struct Package {
    #[prost(message, repeated, tag = "3")]
    pub functions: Vec<Function>,
    #[prost(message, repeated, tag = "4")]
    pub properties: Vec<Property>,
    #[prost(message, repeated, tag = "5")]
    pub aliases: Vec<TypeAlias>,
    #[prost(message, optional, tag = "30")]
    pub types: Option<TypeTable>,
    #[prost(int32, optional, tag = "151")]
    pub built_in_name: Option<i32>,
}

#[derive(Message)]
pub struct Class {
    #[prost(int32, optional, tag = "1")]
    pub flags: Option<i32>,
    #[prost(int32, optional, tag = "3")]
    pub name: Option<i32>,
    #[prost(int32, optional, tag = "4")]
    pub companion: Option<i32>,
    #[prost(message, repeated, tag = "5")]
    pub type_parameters: Vec<TypeParameter>,
    #[prost(message, repeated, tag = "6")]
    pub supertypes: Vec<Type>,
    #[prost(int32, repeated, tag = "2")]
    pub supertype_ids: Vec<i32>,
    #[prost(int32, repeated, tag = "7")]
    pub nested: Vec<i32>,
    #[prost(message, repeated, tag = "8")]
    pub constructors: Vec<Constructor>,
    #[prost(message, repeated, tag = "9")]
    pub functions: Vec<Function>,
    #[prost(message, repeated, tag = "10")]
    pub properties: Vec<Property>,
    #[prost(message, repeated, tag = "11")]
    pub aliases: Vec<TypeAlias>,
    #[prost(message, repeated, tag = "13")]
    pub entries: Vec<EnumEntry>,
    #[prost(message, optional, tag = "30")]
    pub types: Option<TypeTable>,
    #[prost(message, repeated, tag = "150")]
    pub annotations: Vec<Annotation>,
}

#[derive(Message)]
pub struct EnumEntry {
    #[prost(int32, optional, tag = "1")]
    pub name: Option<i32>,
    #[prost(message, repeated, tag = "150")]
    pub annotations: Vec<Annotation>,
}

#[derive(Message)]
pub struct Constructor {
    #[prost(int32, optional, tag = "1")]
    pub flags: Option<i32>,
    #[prost(message, repeated, tag = "2")]
    pub parameters: Vec<Parameter>,
    #[prost(message, optional, tag = "100")]
    pub jvm: Option<JvmSignature>,
    #[prost(message, repeated, tag = "150")]
    pub annotations: Vec<Annotation>,
}

#[derive(Message)]
pub struct Function {
    #[prost(int32, optional, tag = "9")]
    pub flags: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub name: Option<i32>,
    #[prost(message, optional, tag = "3")]
    pub returns: Option<Type>,
    #[prost(int32, optional, tag = "7")]
    pub returns_id: Option<i32>,
    #[prost(message, repeated, tag = "4")]
    pub type_parameters: Vec<TypeParameter>,
    #[prost(message, optional, tag = "5")]
    pub receiver: Option<Type>,
    #[prost(int32, optional, tag = "8")]
    pub receiver_id: Option<i32>,
    #[prost(message, repeated, tag = "10")]
    pub context_types: Vec<Type>,
    #[prost(int32, repeated, tag = "11")]
    pub context_type_ids: Vec<i32>,
    #[prost(message, repeated, tag = "13")]
    pub context: Vec<Parameter>,
    #[prost(message, repeated, tag = "6")]
    pub parameters: Vec<Parameter>,
    #[prost(message, optional, tag = "100")]
    pub jvm: Option<JvmSignature>,
    #[prost(message, repeated, tag = "150")]
    pub annotations: Vec<Annotation>,
}

#[derive(Message)]
pub struct Property {
    #[prost(int32, optional, tag = "11")]
    pub flags: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub name: Option<i32>,
    #[prost(message, optional, tag = "3")]
    pub returns: Option<Type>,
    #[prost(int32, optional, tag = "9")]
    pub returns_id: Option<i32>,
    #[prost(message, repeated, tag = "4")]
    pub type_parameters: Vec<TypeParameter>,
    #[prost(message, optional, tag = "5")]
    pub receiver: Option<Type>,
    #[prost(int32, optional, tag = "10")]
    pub receiver_id: Option<i32>,
    #[prost(message, repeated, tag = "12")]
    pub context_types: Vec<Type>,
    #[prost(int32, repeated, tag = "13")]
    pub context_type_ids: Vec<i32>,
    #[prost(message, repeated, tag = "17")]
    pub context: Vec<Parameter>,
    #[prost(int32, optional, tag = "8")]
    pub setter_flags: Option<i32>,
    #[prost(message, optional, tag = "100")]
    pub jvm: Option<JvmProperty>,
    #[prost(message, repeated, tag = "150")]
    pub annotations: Vec<Annotation>,
}

#[derive(Message)]
pub struct TypeAlias {
    #[prost(int32, optional, tag = "1")]
    pub flags: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub name: Option<i32>,
    #[prost(message, repeated, tag = "3")]
    pub type_parameters: Vec<TypeParameter>,
    #[prost(message, optional, tag = "4")]
    pub underlying: Option<Type>,
    #[prost(int32, optional, tag = "5")]
    pub underlying_id: Option<i32>,
    #[prost(message, optional, tag = "6")]
    pub expanded: Option<Type>,
    #[prost(int32, optional, tag = "7")]
    pub expanded_id: Option<i32>,
    #[prost(message, repeated, tag = "8")]
    pub annotations: Vec<Annotation>,
}

#[derive(Message)]
pub struct Parameter {
    #[prost(int32, optional, tag = "1")]
    pub flags: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub name: Option<i32>,
    #[prost(message, optional, tag = "3")]
    pub of: Option<Type>,
    #[prost(int32, optional, tag = "5")]
    pub of_id: Option<i32>,
    #[prost(message, optional, tag = "4")]
    pub vararg: Option<Type>,
    #[prost(int32, optional, tag = "6")]
    pub vararg_id: Option<i32>,
}

#[derive(Message)]
pub struct TypeParameter {
    #[prost(int32, optional, tag = "1")]
    pub id: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub name: Option<i32>,
    #[prost(bool, optional, tag = "3")]
    pub reified: Option<bool>,
    #[prost(int32, optional, tag = "4")]
    pub variance: Option<i32>,
    #[prost(message, repeated, tag = "5")]
    pub bounds: Vec<Type>,
    #[prost(int32, repeated, tag = "6")]
    pub bound_ids: Vec<i32>,
}

#[derive(Message)]
pub struct TypeTable {
    #[prost(message, repeated, tag = "1")]
    pub types: Vec<Type>,
    #[prost(int32, optional, tag = "2")]
    pub first_nullable: Option<i32>,
}

#[derive(Message)]
pub struct Type {
    #[prost(int32, optional, tag = "1")]
    pub flags: Option<i32>,
    #[prost(message, repeated, tag = "2")]
    pub arguments: Vec<Argument>,
    #[prost(bool, optional, tag = "3")]
    pub nullable: Option<bool>,
    #[prost(int32, optional, tag = "4")]
    pub flexible: Option<i32>,
    #[prost(int32, optional, tag = "6")]
    pub class: Option<i32>,
    #[prost(int32, optional, tag = "7")]
    pub parameter_id: Option<i32>,
    #[prost(int32, optional, tag = "9")]
    pub parameter_name: Option<i32>,
    #[prost(int32, optional, tag = "12")]
    pub alias: Option<i32>,
    #[prost(message, optional, boxed, tag = "10")]
    pub outer: Option<Box<Type>>,
    #[prost(int32, optional, tag = "11")]
    pub outer_id: Option<i32>,
    #[prost(message, optional, boxed, tag = "13")]
    pub abbreviation: Option<Box<Type>>,
    #[prost(int32, optional, tag = "14")]
    pub abbreviation_id: Option<i32>,
    #[prost(message, repeated, tag = "100")]
    pub annotations: Vec<Annotation>,
    #[prost(message, repeated, tag = "150")]
    pub built_in_annotations: Vec<Annotation>,
}

#[derive(Message)]
pub struct Argument {
    #[prost(int32, optional, tag = "1")]
    pub projection: Option<i32>,
    #[prost(message, optional, tag = "2")]
    pub of: Option<Type>,
    #[prost(int32, optional, tag = "3")]
    pub of_id: Option<i32>,
}

#[derive(Message)]
pub struct Annotation {
    #[prost(int32, optional, tag = "1")]
    pub class: Option<i32>,
    #[prost(message, repeated, tag = "2")]
    pub arguments: Vec<NamedValue>,
}

#[derive(Message)]
pub struct NamedValue {
    #[prost(int32, optional, tag = "1")]
    pub name: Option<i32>,
    #[prost(message, optional, tag = "2")]
    pub value: Option<Value>,
}

#[derive(Message)]
pub struct Value {
    #[prost(int32, optional, tag = "1")]
    pub kind: Option<i32>,
    #[prost(sint64, optional, tag = "2")]
    pub number: Option<i64>,
    #[prost(int32, optional, tag = "5")]
    pub string: Option<i32>,
    #[prost(int32, optional, tag = "6")]
    pub class: Option<i32>,
    #[prost(int32, optional, tag = "7")]
    pub entry: Option<i32>,
    #[prost(message, optional, tag = "8")]
    pub annotation: Option<Annotation>,
    #[prost(message, repeated, tag = "9")]
    pub elements: Vec<Value>,
}

#[derive(Message)]
pub struct JvmSignature {
    #[prost(int32, optional, tag = "1")]
    pub name: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub descriptor: Option<i32>,
}

#[derive(Message)]
pub struct JvmProperty {
    #[prost(message, optional, tag = "1")]
    pub field: Option<JvmSignature>,
    #[prost(message, optional, tag = "2")]
    pub annotations_holder: Option<JvmSignature>,
    #[prost(message, optional, tag = "3")]
    pub getter: Option<JvmSignature>,
}
