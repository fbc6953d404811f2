//! Writes a Java type as Kotlin sees it: `T`, `T?`, or `T!` where Java does not say.

use cafebabe::attributes::{
    Annotation, AttributeData, AttributeInfo, TypeAnnotationTarget, TypeAnnotationTargetPathKind as PathKind,
};
use cafebabe::descriptors::FieldType;

use super::mapping;
use super::signature::{Argument, Type};
use crate::api::library::declaration::angled;

#[derive(Clone, Copy, PartialEq)]
enum TypePathStep {
    Element,
    Argument(usize),
    Bound,
}

/// What annotations say of one type and of the types inside it.
pub struct Nullness {
    stated: Vec<(Vec<TypePathStep>, &'static str)>,
    /// The mark of a type with no annotation.
    default: &'static str,
}

impl Nullness {
    pub fn unstated(is_null_marked: bool) -> Self {
        Self { stated: Vec::new(), default: if is_null_marked { "" } else { "!" } }
    }

    /// The nullness of a method's parameter, or with `None` of its result or of a field.
    pub fn of(attributes: &[AttributeInfo], parameter: Option<usize>, count: usize, is_null_marked: bool) -> Self {
        let mut nullness = Self::unstated(is_null_marked);
        for attribute in attributes {
            match (&attribute.data, parameter) {
                (
                    AttributeData::RuntimeVisibleAnnotations(all) | AttributeData::RuntimeInvisibleAnnotations(all),
                    None,
                ) => {
                    all.iter().for_each(|annotation| nullness.note(Vec::new(), annotation));
                }
                (
                    AttributeData::RuntimeVisibleParameterAnnotations(all)
                    | AttributeData::RuntimeInvisibleParameterAnnotations(all),
                    Some(number),
                ) => {
                    // Compilers differ on whether hidden leading parameters are counted, so count from the end.
                    let own = (all.len() + number).checked_sub(count).and_then(|at| all.get(at));
                    own.iter()
                        .flat_map(|own| &own.annotations)
                        .for_each(|annotation| nullness.note(Vec::new(), annotation));
                }
                (
                    AttributeData::RuntimeVisibleTypeAnnotations(all)
                    | AttributeData::RuntimeInvisibleTypeAnnotations(all),
                    _,
                ) => {
                    let own = all.iter().filter(|annotation| match annotation.target_type {
                        TypeAnnotationTarget::Empty => parameter.is_none(),
                        TypeAnnotationTarget::FormalParameter { index } => parameter == Some(index.into()),
                        _ => false,
                    });
                    for annotation in own {
                        let path = annotation.target_path.iter().filter_map(|step| match step.path_kind {
                            PathKind::DeeperArray => Some(TypePathStep::Element),
                            PathKind::DeeperNested => None,
                            PathKind::WildcardTypeArgument => Some(TypePathStep::Bound),
                            PathKind::TypeArgument => Some(TypePathStep::Argument(step.argument_index.into())),
                        });
                        nullness.note(path.collect(), &annotation.annotation);
                    }
                }
                _ => {}
            }
        }
        nullness
    }

    fn note(&mut self, path: Vec<TypePathStep>, annotation: &Annotation) {
        let FieldType::Object(class) = &annotation.type_descriptor.field_type else { return };
        match class.rsplit(['/', '$']).next() {
            Some("Nullable" | "CheckForNull" | "RecentlyNullable" | "NullableDecl") => self.stated.push((path, "?")),
            Some("NonNull" | "NotNull" | "Nonnull" | "RecentlyNonNull") => self.stated.push((path, "")),
            _ => {}
        }
    }

    pub fn text(&self, of: &Type) -> String {
        self.write(of, &[])
    }

    pub fn element_text(&self, element: &Type) -> String {
        self.write(element, &[TypePathStep::Element])
    }

    fn write(&self, of: &Type, path: &[TypePathStep]) -> String {
        let mark = self.stated.iter().find(|(at, _)| at == path).map_or(self.default, |(_, mark)| mark);
        let below = |steps: &[TypePathStep]| [path, steps].concat();
        match of {
            Type::Primitive(name) => (*name).to_owned(),
            Type::Variable(name) => format!("{name}{mark}"),
            Type::Array(element) => match &**element {
                Type::Primitive(name) => format!("{name}Array{mark}"),
                element => {
                    format!("kotlin/Array<(out) {}>{mark}", self.write(element, &below(&[TypePathStep::Element])))
                }
            },
            Type::Class(name, arguments) => {
                let arguments = arguments.iter().enumerate().map(|(number, argument)| match argument {
                    Argument::Star => "*".to_owned(),
                    Argument::Bounded("", of) => self.write(of, &below(&[TypePathStep::Argument(number)])),
                    Argument::Bounded(variance, of) => {
                        format!(
                            "{variance}{}",
                            self.write(of, &below(&[TypePathStep::Argument(number), TypePathStep::Bound]))
                        )
                    }
                });
                format!("{}{}{mark}", mapping::to_kotlin(name), angled(&arguments.collect::<Vec<_>>()))
            }
        }
    }
}
