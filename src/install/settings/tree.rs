//! A JSON or TOML document that is read as one value and edited in its own syntax.

use serde_json::{Value, json};

use super::json::Json;
use super::toml::Toml;
use super::{BOM, Flaw, line_at};
use crate::hosts::files::Format;

/// Edits to a concrete syntax. A path is a list of keys and list positions, whose parent is known to exist.
pub(super) trait Syntax {
    /// Gives a key or a position this value. The position after a list's last appends.
    fn put(&mut self, parent: &[String], key: &str, value: &Value) -> Option<()>;
    fn remove(&mut self, parent: &[String], key: &str) -> Option<()>;
    fn text(&self) -> String;
}

pub(super) struct Tree {
    pub value: Value,
    pub bom: bool,
    source: String,
    syntax: Box<dyn Syntax>,
    changed: bool,
}

pub(super) fn at<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    value.pointer(&pointer(path))
}

pub(super) fn below(path: &[String], key: impl ToString) -> Vec<String> {
    path.iter().cloned().chain([key.to_string()]).collect()
}

fn pointer(path: &[String]) -> String {
    path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}

impl Tree {
    pub fn parse(text: &str, format: Format) -> Result<Self, Flaw> {
        let source = text.strip_prefix(BOM).unwrap_or(text);
        let (value, syntax) = if format == Format::Toml { Toml::parse(source)? } else { Json::parse(source)? };
        Ok(Self { value, bom: text.starts_with(BOM), source: source.into(), syntax, changed: false })
    }

    pub fn text(&self) -> String {
        let text = if self.changed { self.syntax.text() } else { self.source.clone() };
        if self.bom { format!("{BOM}{text}") } else { text }
    }

    pub fn list(&self, path: &[String]) -> &[Value] {
        at(&self.value, path).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Sets a key, making the objects above it, or replaces an item of a list.
    pub fn set(&mut self, path: &[String], value: &Value) -> Result<(), Flaw> {
        let Some((key, parent)) = path.split_last() else { return Ok(()) };
        let Some(container) = self.value.pointer_mut(&pointer(parent)) else {
            return self.set(parent, &json!({key: value}));
        };
        match (container, key.parse::<usize>()) {
            (Value::Object(object), _) => drop(object.insert(key.clone(), value.clone())),
            (Value::Array(items), Ok(index)) if index < items.len() => items[index] = value.clone(),
            (Value::Array(items), Ok(_)) => items.push(value.clone()),
            _ => return Err(self.misshapen(parent, "hold keys and values")),
        }
        self.changed = true;
        self.syntax.put(parent, key, value).ok_or_else(|| self.misshapen(path, "be a plain value"))
    }

    pub fn push(&mut self, path: &[String], value: &Value) -> Result<(), Flaw> {
        match at(&self.value, path) {
            None => self.set(path, &json!([value])),
            Some(Value::Array(items)) => self.set(&below(path, items.len()), value),
            Some(_) => Err(self.misshapen(path, "be a list")),
        }
    }

    pub fn remove(&mut self, path: &[String]) {
        let Some((key, parent)) = path.split_last() else { return };
        match (self.value.pointer_mut(&pointer(parent)), key.parse::<usize>()) {
            (Some(Value::Object(object)), _) => drop(object.remove(key)),
            (Some(Value::Array(items)), Ok(index)) if index < items.len() => drop(items.remove(index)),
            _ => return,
        }
        self.changed |= self.syntax.remove(parent, key).is_some();
    }

    /// Removes something, and then each container that this empties, unless `original` had it.
    pub fn remove_and_prune(&mut self, path: &[String], original: &Self) {
        self.remove(path);
        let parent = &path[..path.len().saturating_sub(1)];
        let empty = at(&self.value, parent).is_some_and(|value| *value == json!({}) || *value == json!([]));
        if empty && at(&original.value, parent).is_none() {
            self.remove_and_prune(parent, original);
        }
    }

    /// The line where the keys of `path` have all been spelt, one after the other.
    pub fn line_of(&self, path: &[String]) -> Option<usize> {
        let offset = path.iter().try_fold(0, |from, key| Some(from + self.source[from..].find(key.as_str())?))?;
        Some(line_at(self.source.as_bytes(), offset))
    }

    fn misshapen(&self, path: &[String], should: &str) -> Flaw {
        let message = format!("`{}` should {should}", path.join("."));
        Flaw { line: self.line_of(path), message, fix: "fix it or take it out".into() }
    }
}
