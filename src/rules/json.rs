//! Reads a JSON file field by field, so that every fault is found at once and has its line.

use std::collections::HashSet;

use gatewalk_sys::error::{Fault, nearest};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::Serialize;

/// Other tools read these files too, so none of the parser's extensions is allowed.
const PLAIN_JSON: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The document in `text`, in which every value knows its place.
pub fn parse<'a>(text: &'a str, file: &str) -> Result<Value<'a>, Fault> {
    let fault = |line, why: &str, fix: &str| Fault::new(file, line, format!("this is not JSON: {why}"), fix);
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &PLAIN_JSON) {
        Ok(parsed) => parsed.value.ok_or_else(|| fault(1, "the file is empty", "write an object in { }")),
        Err(error) if matches!(error.kind(), ParseErrorKind::NestingDepthExceeded) => {
            Err(fault(error.line_display(), "it nests past the recursion limit", "close each [ and {"))
        }
        Err(error) => {
            let fix = "write plain JSON: no comments, no trailing commas, and every backslash doubled";
            Err(fault(error.line_display(), &error.to_string(), fix))
        }
    }
}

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

pub struct JsonReader<'a> {
    file: &'a str,
    text: &'a str,
    line_ends: Vec<usize>,
    findings: &'a mut Findings,
}

impl<'a> JsonReader<'a> {
    pub fn new(file: &'a str, text: &'a str, findings: &'a mut Findings) -> Self {
        Self { file, text, line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), findings }
    }

    pub fn document(&mut self) -> Option<Value<'a>> {
        parse(self.text, self.file).map_err(|fault| self.findings.faults.push(fault)).ok()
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
