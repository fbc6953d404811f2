//! JSON as the hosts read it: strictly.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstContainerNode, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::tree::Syntax;
use super::{Flaw, line_at};

pub(super) struct Json(CstRootNode);

impl Json {
    pub fn parse(text: &str) -> Result<(Value, Box<dyn Syntax>), Flaw> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let value: Value = serde_json::from_str(text).map_err(|error| describe(text, &error))?;
        let flaw = |line, message| Flaw { line: Some(line), message, fix: "fix that line".into() };
        if !value.is_object() {
            return Err(flaw(1, "the settings should be one JSON object, in braces".into()));
        }
        let root = CstRootNode::parse(text, &ParseOptions::default());
        let root = root.map_err(|error| flaw(error.line_display(), error.kind().to_string()))?;
        Ok((value, Box::new(Self(root))))
    }

    fn node(&self, path: &[String]) -> Option<CstNode> {
        path.iter().try_fold(self.0.value()?, |node, key| match node.as_object() {
            Some(object) => property(&object, key)?.value(),
            None => node.as_array()?.elements().into_iter().nth(key.parse().ok()?),
        })
    }
}

fn describe(text: &str, error: &serde_json::Error) -> Flaw {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let reason = error.to_string();
    let (what, line, fix) = match reason.split(" at line ").next().unwrap_or_default() {
        _ if rest.starts_with("//") || rest.starts_with("/*") => ("a comment", error.line(), "take the comments out"),
        // The parser names the bracket that follows the comma.
        what @ "trailing comma" => {
            let above: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let comma = text.as_bytes().iter().take(above + error.column()).rposition(|&byte| byte == b',');
            (what, line_at(text.as_bytes(), comma.unwrap_or(above)), "take that comma out")
        }
        what => (what, error.line(), "fix that line"),
    };
    let message = format!("not valid JSON ({what}), so the host itself ignores this whole file");
    Flaw { line: Some(line), message, fix: fix.into() }
}

/// Of two keys with one name, the last counts.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|property| property.decoded_name().as_deref() == Some(key))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(keys) => {
            CstInputValue::Object(keys.iter().map(|(key, item)| (key.clone(), input(item))).collect())
        }
    }
}

impl Syntax for Json {
    fn put(&mut self, parent: &[String], key: &str, value: &Value) -> Option<()> {
        match self.node(parent)? {
            CstNode::Container(CstContainerNode::Object(object)) => match property(&object, key) {
                Some(property) => property.set_value(input(value)),
                None => drop(object.append(key, input(value))),
            },
            node => {
                let (list, index) = (node.as_array()?, key.parse().ok()?);
                let replaced = list.elements().into_iter().nth(index);
                if index > 2 {
                    list.ensure_multiline();
                }
                list.insert(index, input(value));
                replaced.into_iter().for_each(CstNode::remove);
            }
        }
        Some(())
    }

    fn remove(&mut self, parent: &[String], key: &str) -> Option<()> {
        let node = self.node(parent)?;
        match node.as_object() {
            Some(object) => property(&object, key)?.remove(),
            None => node.as_array()?.elements().into_iter().nth(key.parse().ok()?)?.remove(),
        }
        Some(())
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}
