//! The tables that metadata's numbers point into. Class names come out as `kotlin/collections/Map.Entry`.

use anyhow::{Context, Result, ensure};

use super::proto::{self, QualifiedNameTable, Record, StringTable, StringTableTypes};
use crate::api::library::annotation::{Annotation, Value};
use crate::api::library::declaration::dotted;

/// Names so common that a record gives their position here instead. The order is part of the format.
const PREDEFINED: &str = "Any Nothing Unit Throwable Number Byte Double Float Int Long Short Boolean Char \
    CharSequence String Comparable Enum Array ByteArray DoubleArray FloatArray IntArray LongArray ShortArray \
    BooleanArray CharArray Cloneable Annotation collections/Iterable collections/MutableIterable \
    collections/Collection collections/MutableCollection collections/List collections/MutableList collections/Set \
    collections/MutableSet collections/Map collections/MutableMap collections/Map.Entry \
    collections/MutableMap.MutableEntry collections/Iterator collections/MutableIterator collections/ListIterator \
    collections/MutableListIterator";

const MAX_NAME_BYTES: usize = 1000;

pub struct Names {
    strings: Vec<String>,
    /// Class files keep class names among the strings.
    classes: Option<Vec<String>>,
}

impl Names {
    pub fn of_class_file(table: &StringTableTypes, strings: &[&str]) -> Self {
        let records = table.records.iter();
        let mut records =
            records.flat_map(|record| std::iter::repeat_n(record, record.range.unwrap_or(1).max(0) as usize));
        let strings =
            strings.iter().map(|text| records.next().map_or(text.to_string(), |record| rewritten(text, record)));
        Self { strings: strings.collect(), classes: None }
    }

    pub fn of_tables(strings: Option<StringTable>, qualified: Option<QualifiedNameTable>) -> Result<Self> {
        const PACKAGE: i32 = 1;
        let strings = strings.unwrap_or_default().strings;
        let qualified = qualified.unwrap_or_default().names;
        let mut classes: Vec<String> = Vec::new();
        for name in &qualified {
            let short_name = at(&strings, name.short_name())?;
            let whole = match name.parent.filter(|parent| *parent >= 0) {
                Some(parent) => {
                    let separator = if at(&qualified, parent)?.kind.unwrap_or(PACKAGE) == PACKAGE { '/' } else { '.' };
                    format!("{}{separator}{short_name}", at(&classes, parent)?)
                }
                None => short_name.clone(),
            };
            ensure!(whole.len() <= MAX_NAME_BYTES, "a name is longer than {MAX_NAME_BYTES} bytes");
            classes.push(whole);
        }
        Ok(Self { strings, classes: Some(classes) })
    }

    pub fn string(&self, id: i32) -> Result<&str> {
        Ok(at(&self.strings, id)?)
    }

    pub fn class(&self, id: i32) -> Result<&str> {
        Ok(at(self.classes.as_ref().unwrap_or(&self.strings), id)?)
    }

    pub fn annotations(&self, annotations: &[proto::Annotation]) -> Result<Vec<Annotation>> {
        annotations.iter().map(|annotation| self.annotation(annotation)).collect()
    }

    fn annotation(&self, annotation: &proto::Annotation) -> Result<Annotation> {
        let mut arguments = Vec::new();
        for argument in &annotation.arguments {
            let value = argument.value.as_ref().map_or(Ok(Value::Other), |value| self.value(value))?;
            arguments.push((self.string(argument.name())?.to_owned(), value));
        }
        Ok(Annotation { class: dotted(self.class(annotation.class())?), arguments })
    }

    fn value(&self, value: &proto::Value) -> Result<Value> {
        Ok(match (value.kind(), &value.annotation) {
            (0..=4, _) => Value::Number(value.number()),
            (8, _) => Value::Text(self.string(value.string())?.to_owned()),
            (9, _) => Value::class(self.class(value.class())?),
            (10, _) => Value::Name(self.string(value.entry())?.to_owned()),
            (11, Some(nested)) => Value::Nested(self.annotation(nested)?),
            (12, _) => Value::List(value.elements.iter().map(|element| self.value(element)).collect::<Result<_>>()?),
            _ => Value::Other,
        })
    }
}

pub fn at<T>(table: &[T], id: i32) -> Result<&T> {
    usize::try_from(id).ok().and_then(|id| table.get(id)).context("its Kotlin metadata points outside a table")
}

fn rewritten(text: &str, record: &Record) -> String {
    const INTERNAL_NAME: i32 = 1;
    const DESCRIPTOR: i32 = 2;
    let predefined = record.predefined.and_then(|id| PREDEFINED.split(' ').nth(id as usize));
    let mut text = record.string.clone().or(predefined.map(|name| format!("kotlin/{name}"))).unwrap_or(text.to_owned());
    if let [start, end, ..] = record.substring[..] {
        let units: Vec<_> = text.encode_utf16().collect();
        text = units.get(start as usize..end as usize).map_or(text, String::from_utf16_lossy);
    }
    if let [from, to, ..] = record.replace_char[..]
        && let (Some(from), Some(to)) = (char::from_u32(from as u32), char::from_u32(to as u32))
    {
        text = text.replace(from, &to.to_string());
    }
    match record.operation() {
        INTERNAL_NAME => text.replace('$', "."),
        DESCRIPTOR => text.get(1..text.len().saturating_sub(1)).unwrap_or(&text).replace('$', "."),
        _ => text,
    }
}
