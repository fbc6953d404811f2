//! Finds a Kotlin declaration's annotations, which the class file keeps on its methods and fields.

use std::collections::HashMap;

use cafebabe::ClassFile;

use crate::api::library::annotation::Annotation;
use crate::api::library::java::mapping;

#[derive(Default)]
pub struct JvmAnnotations {
    class: Vec<Annotation>,
    /// The annotations of each member. A method's key is its name and descriptor, and a field's is its name.
    members: HashMap<String, Vec<Annotation>>,
}

impl JvmAnnotations {
    pub fn new(class: &ClassFile) -> Self {
        let mut jvm = Self { class: Annotation::all(&class.attributes), members: HashMap::new() };
        jvm.class.retain(|annotation| annotation.class != "kotlin.Metadata");
        jvm.add_members(class);
        jvm
    }

    pub fn add_members(&mut self, class: &ClassFile) {
        let methods =
            class.methods.iter().map(|method| (format!("{}{}", method.name, method.descriptor), &method.attributes));
        let fields = class.fields.iter().map(|field| (field.name.to_string(), &field.attributes));
        for (key, attributes) in methods.chain(fields) {
            self.members.entry(key).or_insert_with(|| Annotation::all(attributes));
        }
    }

    pub fn on_class(&self) -> Vec<Annotation> {
        self.class.clone()
    }

    pub fn on_member(&self, key: &str) -> Vec<Annotation> {
        self.members.get(key).cloned().unwrap_or_default()
    }
}

/// The descriptor that the compiler leaves out of the metadata, because it follows from the class's name.
pub fn descriptor(class: &str) -> String {
    if class == "kotlin/Unit" {
        return "V".to_owned();
    }
    for (letter, primitive) in mapping::PRIMITIVES {
        match class.strip_prefix(primitive) {
            Some("") => return letter.to_string(),
            Some("Array") => return format!("[{letter}"),
            Some(".Companion") => {
                return format!("Lkotlin/jvm/internal/{}CompanionObject;", &primitive["kotlin/".len()..]);
            }
            _ => {}
        }
    }
    let arity = |family: &str| class.strip_prefix(family).filter(|arity| arity.parse::<u8>().is_ok());
    let java = match (class, arity("kotlin/Function"), arity("kotlin/reflect/KFunction")) {
        (_, Some(arity), _) => format!("kotlin/jvm/functions/Function{arity}"),
        (_, _, Some(_)) => "kotlin/reflect/KFunction".to_owned(),
        ("kotlin/Nothing", ..) => "java/lang/Void".to_owned(),
        ("kotlin/String.Companion", ..) => "kotlin/jvm/internal/StringCompanionObject".to_owned(),
        ("kotlin/Enum.Companion", ..) => "kotlin/jvm/internal/EnumCompanionObject".to_owned(),
        _ => mapping::to_java(class).map_or_else(|| class.replace('.', "$"), str::to_owned),
    };
    format!("L{java};")
}
