//! TOML, with its comments and line ends kept.

use serde_json::Value;
use similar::{Algorithm, DiffTag};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::tree::Syntax;
use super::{BOM, Flaw, line_at};

pub(super) struct Toml {
    source: String,
    document: DocumentMut,
}

impl Toml {
    pub fn parse(text: &str) -> Result<(Value, Box<dyn Syntax>), Flaw> {
        let flaw = |span: Option<std::ops::Range<usize>>, message: &str| Flaw {
            line: span.map(|span| line_at(text.as_bytes(), span.start)),
            message: format!("not valid TOML ({})", message.trim()),
            fix: "fix that line".into(),
        };
        let document = text.parse::<DocumentMut>().map_err(|error| flaw(error.span(), error.message()))?;
        let value = toml::from_str(text).map_err(|error| flaw(error.span(), error.message()))?;
        Ok((value, Box::new(Self { source: text.into(), document })))
    }

    fn table(&mut self, path: &[String]) -> Option<&mut dyn TableLike> {
        let item =
            path.iter().try_fold(self.document.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key));
        item?.as_table_like_mut()
    }
}

fn item(value: &Value) -> Option<Item> {
    Some(match value {
        Value::Bool(flag) => toml_edit::value(*flag),
        Value::String(text) => toml_edit::value(text),
        Value::Array(items) => toml_edit::value(items.iter().map(Value::as_str).collect::<Option<toml_edit::Array>>()?),
        Value::Object(keys) => {
            let mut table = keys.iter().map(|(key, value)| Some((key, item(value)?))).collect::<Option<Table>>()?;
            table.set_implicit(true);
            Item::Table(table)
        }
        _ => return None,
    })
}

impl Syntax for Toml {
    fn put(&mut self, parent: &[String], key: &str, value: &Value) -> Option<()> {
        let (table, new) = (self.table(parent)?, item(value)?);
        let Some(old) = table.get_mut(key) else {
            table.insert(key, new);
            return Some(());
        };
        let (old, mut new) = (old.as_value_mut()?, new.into_value().ok()?);
        // A value of another type could not be put back.
        (old.type_name() == new.type_name()).then(|| {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        })
    }

    fn remove(&mut self, parent: &[String], key: &str) -> Option<()> {
        self.table(parent)?.remove(key).map(drop)
    }

    fn text(&self) -> String {
        splice(&self.source, &self.document.to_string())
    }
}

/// `edited`, with what toml_edit loses of `source` put back: its BOM, its line ends, and comments above removed keys.
pub fn splice(source: &str, edited: &str) -> String {
    let body = source.strip_prefix(BOM).unwrap_or(source);
    let exact: Vec<_> = body.split_inclusive('\n').collect();
    let (old, new): (Vec<_>, Vec<_>) = (body.lines().collect(), edited.lines().collect());
    let line_end = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, from, to) = operation.as_tag_tuple();
        let lost_comment = |line: &str| line.trim_start().starts_with('#') && !new.contains(&line);
        lines.extend(from.filter(|&at| tag == DiffTag::Equal || lost_comment(old[at])).map(|at| exact[at].into()));
        if tag != DiffTag::Equal {
            lines.extend(new[to].iter().map(|line| format!("{line}{line_end}")));
        }
    }
    // Only the last line may go without an end.
    lines.iter_mut().rev().skip(1).filter(|line| !line.ends_with('\n')).for_each(|line| line.push_str(line_end));
    source[..source.len() - body.len()].to_owned() + &lines.concat()
}
