//! What a preview's class file says of it. Reflection does not see its annotations, and the sources do not resolve
//! their constants.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use cafebabe::MethodInfo;
use cafebabe::attributes::{Annotation, AnnotationElementValue as Value, AttributeData, AttributeInfo};
use cafebabe::descriptors::FieldType;
use gatewalk_jvm::api::library::{parse_class, read_entry};
use gatewalk_sys::error::Problem;
use serde::Serialize;

use super::Preview;
use super::settings::Settings;

const COMPOSER: &str = "androidx/compose/runtime/Composer";
/// No annotation of these packages stands for a preview, so no jar is searched for one.
const UNRELATED: [&str; 6] =
    ["kotlin/", "java/", "org/jetbrains/annotations/", "android/", "androidx/annotation/", "androidx/compose/runtime/"];

/// A preview as the probe calls it.
#[derive(Serialize)]
pub struct Compiled {
    class: String,
    method: String,
    /// How many the method has, which tells it from an overload.
    parameters: usize,
    pub provider: Option<Provider>,
    /// One for each `@Preview` that it has, itself or through another annotation.
    #[serde(skip)]
    pub settings: Vec<Settings>,
}

#[derive(Serialize)]
pub struct Provider {
    class: String,
    position: usize,
    pub limit: usize,
}

impl Compiled {
    pub fn read(preview: &Preview, classpath: &[PathBuf]) -> Result<Self> {
        let absent = || {
            Problem::new(format!("the build has no preview {} in {}", preview.function, preview.class))
                .hint("name the variant that has its source set with --variant")
        };
        let bytes = class_bytes(classpath, &preview.class.replace('.', "/")).ok_or_else(absent)?;
        // Kotlin adds to the name of a function that is internal or takes a value class.
        let is_named = |method: &&MethodInfo| {
            method
                .name
                .strip_prefix(&preview.function)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '$']))
        };
        for method in parse_class(&bytes)?.methods.iter().filter(is_named) {
            let mut settings = Vec::new();
            collect(annotations(&method.attributes), classpath, &mut HashSet::new(), &mut settings)?;
            if settings.is_empty() {
                continue;
            }
            let (provider, types) = (provider(method), &method.descriptor.parameters);
            let composer =
                types.iter().position(|it| matches!(&it.field_type, FieldType::Object(it) if &**it == COMPOSER));
            let own = composer.ok_or_else(|| {
                Problem::new(format!("{} was not compiled as a composable", preview.function))
                    .hint("mark it with @Composable, and apply the Compose compiler's plugin to its module")
            })?;
            // After the composer comes one int for each ten parameters, and one more if any has a default.
            let has_defaults = types.len() > own + 1 + own.div_ceil(10).max(1);
            if own > usize::from(provider.is_some()) && !has_defaults {
                let problem = Problem::new(format!("{} has a parameter with no value", preview.function));
                return Err(problem.hint("give each a default, or one of them a @PreviewParameter").into());
            }
            let (class, method) = (preview.class.clone(), method.name.to_string());
            return Ok(Self { class, method, parameters: types.len(), provider, settings });
        }
        Err(absent().into())
    }
}

/// The bytes of the first class on `classpath` that is called like `shop/app/CartKt`.
pub fn class_bytes(classpath: &[PathBuf], class: &str) -> Option<Vec<u8>> {
    let name = format!("{class}.class");
    classpath.iter().find_map(|entry| read_entry(entry, &name))
}

/// The line of the class's own file that called the inlined code which a stack trace gives as `line`.
pub fn calling_line(bytes: &[u8], line: usize) -> Option<usize> {
    let class = parse_class(bytes).ok()?;
    let map = class.attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::SourceDebugExtension(map) => map.split_once("*S KotlinDebug"),
        _ => None,
    });
    // Each entry reads `CALLER[#FILE][,REPEAT]:FIRST[,COUNT]`.
    map?.1.lines().find_map(|entry| {
        let (caller, lines) = entry.split_once(':')?;
        let (first, count) = lines.split_once(',').unwrap_or((lines, "1"));
        let (first, count): (usize, usize) = (first.parse().ok()?, count.parse().ok()?);
        (first..first + count).contains(&line).then(|| caller.split(['#', ',']).next()?.parse().ok())?
    })
}

fn annotations<'a>(attributes: &'a [AttributeInfo]) -> Vec<&'a Annotation<'a>> {
    let lists = attributes.iter().filter_map(|attribute| match &attribute.data {
        AttributeData::RuntimeVisibleAnnotations(list) | AttributeData::RuntimeInvisibleAnnotations(list) => Some(list),
        _ => None,
    });
    lists.flatten().collect()
}

fn class_of<'a>(annotation: &'a Annotation) -> &'a str {
    if let FieldType::Object(class) = &annotation.type_descriptor.field_type { class } else { "" }
}

fn collect(
    found: Vec<&Annotation>,
    classpath: &[PathBuf],
    seen: &mut HashSet<String>,
    into: &mut Vec<Settings>,
) -> Result<()> {
    for annotation in found {
        let class = class_of(annotation);
        if class.ends_with("/tooling/preview/Preview") {
            into.push(settings(annotation));
        } else if class.ends_with("/tooling/preview/Preview$Container") {
            let lists = annotation.elements.iter().filter_map(|element| match &element.value {
                Value::ArrayValue(list) => Some(list),
                _ => None,
            });
            let nested =
                lists.flatten().filter_map(|it| if let Value::AnnotationValue(it) = it { Some(it) } else { None });
            into.extend(nested.map(settings));
        } else if !UNRELATED.iter().any(|package| class.starts_with(package))
            && seen.insert(class.into())
            && let Some(bytes) = class_bytes(classpath, class)
        {
            collect(annotations(&parse_class(&bytes)?.attributes), classpath, seen, into)?;
        }
    }
    Ok(())
}

fn settings(annotation: &Annotation) -> Settings {
    let mut settings = Settings::default();
    for element in &annotation.elements {
        match (&*element.name, &element.value) {
            ("name", Value::StringConstant(name)) => settings.name = name.to_string(),
            ("device", Value::StringConstant(device)) => settings.device = device.to_string(),
            ("locale", Value::StringConstant(locale)) => settings.locale = locale.to_string(),
            ("widthDp", Value::IntConstant(dp)) => settings.width = (*dp).try_into().ok(),
            ("heightDp", Value::IntConstant(dp)) => settings.height = (*dp).try_into().ok(),
            ("fontScale", Value::FloatConstant(scale)) => settings.font_scale = Some(*scale),
            ("uiMode", Value::IntConstant(mode)) => settings.ui_mode = *mode,
            ("showSystemUi", Value::BooleanConstant(shows)) => settings.fills_screen = *shows != 0,
            ("showBackground", Value::BooleanConstant(shows)) => settings.shows_background = *shows != 0,
            ("backgroundColor", Value::LongConstant(color)) => settings.background = *color as u32,
            _ => {}
        }
    }
    settings
}

fn provider(method: &MethodInfo) -> Option<Provider> {
    let lists = method.attributes.iter().filter_map(|attribute| match &attribute.data {
        AttributeData::RuntimeVisibleParameterAnnotations(list)
        | AttributeData::RuntimeInvisibleParameterAnnotations(list) => Some(list),
        _ => None,
    });
    let (position, annotation) = lists.flat_map(|list| list.iter().enumerate()).find_map(|(position, parameter)| {
        Some((position, parameter.annotations.iter().find(|it| class_of(it).ends_with("/PreviewParameter"))?))
    })?;
    let mut provider = Provider { class: String::new(), position, limit: usize::MAX };
    for element in &annotation.elements {
        match &element.value {
            Value::ClassLiteral { class_name } => {
                provider.class = class_name.strip_prefix('L')?.trim_end_matches(';').replace('/', ".")
            }
            Value::IntConstant(limit) => provider.limit = (*limit).try_into().unwrap_or_default(),
            _ => {}
        }
    }
    Some(provider)
}
