//! Annotations, from class files and Kotlin metadata alike, and what they mean to a caller.

use cafebabe::attributes::{self, AnnotationElementValue as Element, AttributeData, AttributeInfo};
use cafebabe::descriptors::FieldType;
use itertools::Itertools;

use super::declaration::{Declaration, Deprecation, Level, dotted, last_part, one_line};

/// The annotations that limit where a declaration can be called.
const RESTRICTING_ANNOTATIONS: [&str; 11] = [
    "androidx.compose.runtime.Composable",
    "androidx.annotation.CheckResult",
    "androidx.annotation.MainThread",
    "androidx.annotation.RequiresApi",
    "androidx.annotation.RequiresExtension",
    "androidx.annotation.RequiresPermission",
    "androidx.annotation.RestrictTo",
    "androidx.annotation.UiThread",
    "androidx.annotation.VisibleForTesting",
    "androidx.annotation.WorkerThread",
    "kotlin.SubclassOptInRequired",
];

#[derive(Clone)]
pub struct Annotation {
    pub class: String,
    pub arguments: Vec<(String, Value)>,
}

#[derive(Clone)]
pub enum Value {
    Text(String),
    Number(i64),
    /// An enum entry or a class literal, as source spells it.
    Name(String),
    Nested(Annotation),
    List(Vec<Value>),
    Other,
}

impl Annotation {
    pub fn all(attributes: &[AttributeInfo]) -> Vec<Self> {
        let lists = attributes.iter().filter_map(|attribute| match &attribute.data {
            AttributeData::RuntimeVisibleAnnotations(list) | AttributeData::RuntimeInvisibleAnnotations(list) => {
                Some(list)
            }
            _ => None,
        });
        lists.flatten().map(Self::read).collect()
    }

    pub fn read(annotation: &attributes::Annotation) -> Self {
        let class = match &annotation.type_descriptor.field_type {
            FieldType::Object(class) => dotted(class),
            _ => String::new(),
        };
        let arguments =
            annotation.elements.iter().map(|element| (element.name.to_string(), Value::read(&element.value)));
        Self { class, arguments: arguments.collect() }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.arguments.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.text().filter(|text| !text.is_empty())
    }

    pub fn list(&self, name: &str) -> &[Value] {
        if let Some(Value::List(values)) = self.get(name) { values } else { &[] }
    }

    pub fn texts(&self, name: &str) -> Vec<&str> {
        self.list(name).iter().filter_map(Value::text).collect()
    }

    fn source(&self) -> String {
        let argument = |(name, value): &(String, Value)| match self.arguments.len() {
            1 => value.source(),
            _ => format!("{name} = {}", value.source()),
        };
        let arguments: Vec<_> = self.arguments.iter().map(argument).collect();
        let arguments = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
        one_line(&format!("@{}{arguments}", last_part(&self.class)))
    }
}

impl Value {
    fn read(element: &Element) -> Self {
        match element {
            Element::StringConstant(text) => Self::Text(text.to_string()),
            Element::IntConstant(number) => Self::Number((*number).into()),
            Element::BooleanConstant(truth) => Self::Name((*truth != 0).to_string()),
            Element::EnumConstant { const_name, .. } => Self::Name(const_name.to_string()),
            Element::ClassLiteral { class_name } => Self::class(class_name.trim_end_matches(';')),
            Element::AnnotationValue(nested) => Self::Nested(Annotation::read(nested)),
            Element::ArrayValue(values) => Self::List(values.iter().map(Self::read).collect()),
            _ => Self::Other,
        }
    }

    pub fn class(jvm_name: &str) -> Self {
        Self::Name(format!("{}::class", last_part(&dotted(jvm_name))))
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    fn source(&self) -> String {
        match self {
            Self::Text(text) => format!("{text:?}"),
            Self::Number(number) => number.to_string(),
            Self::Name(name) => name.clone(),
            Self::Nested(annotation) => annotation.source(),
            Self::List(values) if values.len() == 1 => values[0].source(),
            Self::List(values) => format!("[{}]", values.iter().map(Self::source).join(", ")),
            Self::Other => "...".to_owned(),
        }
    }
}

impl Declaration {
    /// Applies `annotations` to the declaration. `language` is the Kotlin version that compiled it, by which
    /// `@DeprecatedSinceKotlin` is read.
    pub(super) fn annotated(mut self, annotations: &[Annotation], language: &[i64]) -> Self {
        self.deprecation = deprecation(annotations, language);
        let binding =
            annotations.iter().filter(|annotation| RESTRICTING_ANNOTATIONS.contains(&annotation.class.as_str()));
        self.annotations = binding.map(Annotation::source).collect();
        self.facts.annotated_with = annotations.iter().map(|annotation| annotation.class.clone()).collect();
        self
    }

    pub(super) fn is_opt_in_marker(&self) -> bool {
        let requires = ["kotlin.RequiresOptIn", "kotlin.Experimental", "androidx.annotation.RequiresOptIn"];
        self.facts.annotated_with.iter().any(|class| requires.contains(&class.as_str()))
    }
}

impl Deprecation {
    /// Java's deprecation, which has no level and no message.
    pub(super) fn plain() -> Self {
        Self { level: Level::Warning, message: None, replacement: None, imports: Vec::new() }
    }
}

fn deprecation(annotations: &[Annotation], language: &[i64]) -> Option<Deprecation> {
    let find = |class: &str| annotations.iter().find(|annotation| annotation.class == class);
    let Some(deprecated) = find("kotlin.Deprecated") else {
        return find("java.lang.Deprecated").map(|_| Deprecation::plain());
    };
    let level = match (find("kotlin.DeprecatedSinceKotlin"), deprecated.get("level")) {
        (Some(since), _) => {
            let is_reached = |version: &str| {
                let version: Vec<i64> = version.split('.').take(2).filter_map(|part| part.parse().ok()).collect();
                version.as_slice() <= language
            };
            let steps =
                [("hiddenSince", Level::Hidden), ("errorSince", Level::Error), ("warningSince", Level::Warning)];
            steps.into_iter().find(|(step, _)| since.text(step).is_some_and(is_reached))?.1
        }
        (None, Some(Value::Name(level))) if level == "HIDDEN" => Level::Hidden,
        (None, Some(Value::Name(level))) if level == "ERROR" => Level::Error,
        _ => Level::Warning,
    };
    let replace = if let Some(Value::Nested(replace)) = deprecated.get("replaceWith") { Some(replace) } else { None };
    let imports = replace.iter().flat_map(|replace| replace.texts("imports")).filter(|import| !import.is_empty());
    Some(Deprecation {
        level,
        message: deprecated.text("message").map(str::to_owned),
        replacement: replace.and_then(|replace| replace.text("expression")).map(str::to_owned),
        imports: imports.map(str::to_owned).collect(),
    })
}
