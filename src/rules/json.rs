//! Reads a JSON file field by field, so that every fault is found at once and has its line.

use std::collections::HashSet;

use gatewalk_sys::error::{Fault, nearest};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use serde::Serialize;

/// What is wrong with a pack. Faults refuse it; warnings do not.
#[derive(Debug, Default, Serialize)]
pub struct Findings {
    pub faults: Vec<Fault>,
    pub warnings: Vec<Fault>,
}

/// A string and the line that it stands on.
#[derive(Clone, Debug)]
pub struct Placed {
    pub text: String,
    pub line: usize,
}

/// An object's members, in the file's order.
pub type Members<'v> = Vec<(&'v str, &'v Value<'v>)>;

/// An object with a fixed set of keys. Letter case is ignored, and `null` is as good as absent.
pub struct Record<'v>(Members<'v>);

impl<'v> Record<'v> {
    pub fn get(&self, key: &str) -> Option<&'v Value<'v>> {
        let value = self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1;
        (!matches!(value, Value::NullKeyword(_))).then_some(value)
    }
}

pub struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    line_ends: Vec<usize>,
    findings: &'a mut Findings,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a str, text: &'a str, findings: &'a mut Findings) -> Self {
        Self { file, text, line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), findings }
    }

    pub fn document(&mut self) -> Option<Value<'a>> {
        // serde_json judges the syntax and the depth; the other parser is lenient, but knows places.
        if let Err(error) = serde_json::from_str::<serde_json::Value>(self.text) {
            let fix = "write plain JSON: no comments, no trailing commas, and every backslash doubled";
            self.fault(error.line().max(1), format!("this is not JSON: {error}"), fix);
            return None;
        }
        match jsonc_parser::parse_to_ast(self.text, &Default::default(), &Default::default()) {
            Ok(parsed) => parsed.value,
            Err(error) => {
                self.fault(error.line_display(), error.to_string(), "fix that line");
                None
            }
        }
    }

    pub fn line(&self, value: &Value) -> usize {
        self.line_ends.partition_point(|&end| end < value.start()) + 1
    }

    pub fn fault(&mut self, line: usize, message: impl Into<String>, fix: impl Into<String>) {
        self.findings.faults.push(Fault::new(self.file, line, message, fix));
    }

    pub fn members<'v>(&mut self, value: Option<&'v Value<'v>>, what: &str) -> Option<Members<'v>> {
        let Value::Object(object) = value? else {
            self.fault(self.line(value?), format!("{what} is not an object"), "write it as { \"name\": ... }");
            return None;
        };
        let mut seen = HashSet::new();
        let mut members = Members::new();
        for member in &object.properties {
            let name = member.name.as_str();
            match seen.insert(name.to_lowercase()) {
                true => members.push((name, &member.value)),
                false => self.fault(self.line(&member.value), format!("`{name}` appears twice in {what}"), "keep one"),
            }
        }
        Some(members)
    }

    /// Other tools keep keys of their own in a pack, so an unknown one only earns a warning.
    pub fn record<'v>(&mut self, value: &'v Value<'v>, what: &str, keys: &[&str]) -> Option<Record<'v>> {
        let members = self.members(Some(value), what)?;
        for (name, value) in &members {
            if !name.starts_with(['$', '_']) && !keys.iter().any(|key| key.eq_ignore_ascii_case(name)) {
                let fix = match nearest(name, keys.iter().copied()) {
                    Some(key) => format!("write `{key}`, if that is what you meant"),
                    None => format!("take it out; the keys are {}", keys.join(", ")),
                };
                let warning = Fault::new(self.file, self.line(value), format!("`{name}` is ignored in {what}"), fix);
                self.findings.warnings.push(warning);
            }
        }
        Some(Record(members))
    }

    pub fn items<'v>(&mut self, value: Option<&'v Value<'v>>, what: &str) -> &'v [Value<'v>] {
        match value {
            None => &[],
            Some(Value::Array(array)) => &array.elements,
            Some(other) => {
                self.fault(self.line(other), format!("{what} is not a list"), "put it in [ ]");
                &[]
            }
        }
    }

    pub fn string(&mut self, value: Option<&Value>, what: &str) -> Option<Placed> {
        let line = self.line(value?);
        let Value::StringLit(string) = value? else {
            self.fault(line, format!("{what} is not a string"), "put it in double quotes");
            return None;
        };
        Some(Placed { text: string.value.to_string(), line })
    }

    /// A list of strings, or one string standing for a list of one.
    pub fn strings(&mut self, value: Option<&Value>, what: &str) -> Vec<Placed> {
        match value {
            Some(Value::Array(array)) => {
                let what = format!("an entry of {what}");
                array.elements.iter().filter_map(|item| self.string(Some(item), &what)).collect()
            }
            single => self.string(single, what).into_iter().collect(),
        }
    }

    /// A string that the object on `line` cannot do without.
    pub fn required(&mut self, record: &Record, key: &str, line: usize, sample: &str) -> Option<Placed> {
        let fix = format!("write it like \"{key}\": \"{sample}\"");
        if record.get(key).is_none() {
            self.fault(line, format!("`{key}` is missing"), fix);
            return None;
        }
        let found = self.string(record.get(key), &format!("`{key}`"))?;
        if found.text.trim().is_empty() {
            self.fault(found.line, format!("`{key}` is empty"), fix);
            return None;
        }
        Some(found)
    }
}
