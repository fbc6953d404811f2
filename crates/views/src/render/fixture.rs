//! Data for a layout's views, by id. Its shape is checked here, and its fit by the probe.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::layout_file::layout_name;
use crate::dump::short_id;

const MAX_ROWS: usize = 500;
const SHAPE: &str = r#"a fixture is like {"title": "Cart", "pay": {"enabled": false}, "list": {"layout": "row", "rows": [{"name": "Tea"}]}}"#;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Fixture(BTreeMap<String, Fields>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fields {
    pub text: Option<String>,
    /// A string resource, so that the text follows the locale.
    pub string: Option<String>,
    pub hint: Option<String>,
    #[serde(alias = "contentDescription")]
    pub description: Option<String>,
    pub visibility: Option<Visibility>,
    pub enabled: Option<bool>,
    pub checked: Option<bool>,
    pub selected: Option<bool>,
    pub activated: Option<bool>,
    pub clickable: Option<bool>,
    pub progress: Option<i32>,
    pub image: Option<String>,
    pub background: Option<String>,
    #[serde(alias = "textColor")]
    pub text_color: Option<String>,
    pub layout: Option<String>,
    pub rows: Option<Vec<FixtureRow>>,
    pub views: Option<Fixture>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    #[serde(alias = "VISIBLE")]
    Visible,
    #[serde(alias = "INVISIBLE")]
    Invisible,
    #[serde(alias = "GONE")]
    Gone,
}

/// One row of a list. It is written as a fixture, in which `@layout` may name a layout for this row alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fixture")]
pub struct FixtureRow {
    layout: Option<String>,
    views: Fixture,
}

impl TryFrom<Fixture> for FixtureRow {
    type Error = &'static str;

    fn try_from(mut views: Fixture) -> Result<Self, Self::Error> {
        let mut named = views.0.remove("@layout");
        let layout = named.as_mut().map(|fields| fields.text.take().unwrap_or_default());
        match named.is_none_or(|rest| rest == Fields::default()) {
            true => Ok(Self { layout, views }),
            false => Err("`@layout` takes only a layout's name"),
        }
    }
}

impl Fixture {
    /// `source` is a file, `-` for stdin, or the JSON itself.
    pub fn load(dir: &Path, source: &str) -> Result<Self> {
        if source.trim_start().starts_with('{') {
            return Self::parse("the fixture", source, dir);
        }
        if source == "-" {
            let mut bytes = Vec::new();
            std::io::stdin().take(fs::MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
            return Self::parse("the fixture", &fs::decode(&bytes), dir);
        }
        let file = dir.join(source);
        let text = fs::read_text(&file)?;
        let text = text.ok_or_else(|| Problem::usage(format!("there is no fixture {source}")).hint(SHAPE))?;
        Self::parse(source, &text, file.parent().unwrap_or(dir))
    }

    /// Parses a fixture, whose pictures' paths start at `dir`.
    pub fn parse(name: &str, text: &str, dir: &Path) -> Result<Self> {
        let wrong = |why: String| Problem::usage(format!("{name}: {why}")).hint(SHAPE);
        let mut fixture: Self = serde_json::from_str(text).map_err(|error| wrong(error.to_string()))?;
        fixture.settle("", dir, &mut 0).map_err(wrong)?;
        Ok(fixture)
    }

    fn settle(&mut self, path: &str, dir: &Path, rows: &mut usize) -> Result<(), String> {
        self.0.iter_mut().try_for_each(|(id, fields)| fields.settle(&format!("{path}{id}"), dir, rows))
    }

    /// Collects the resources that the fixture names, as `@type/name`.
    pub fn references(&self, into: &mut BTreeSet<String>) {
        self.0.values().for_each(|fields| fields.references(into));
    }
}

impl Fields {
    pub fn settle(&mut self, path: &str, dir: &Path, rows: &mut usize) -> Result<(), String> {
        let at = |field: &str, why: String| format!("{path}.{field}: {why}");
        for (field, value) in [("image", &mut self.image), ("background", &mut self.background)] {
            value.iter_mut().try_for_each(|value| paint(value, Some(dir))).map_err(|why| at(field, why))?;
        }
        self.text_color.iter_mut().try_for_each(|value| paint(value, None)).map_err(|why| at("text_color", why))?;
        if let Some(string) = &mut self.string {
            if self.text.is_some() {
                return Err(at("string", "a view has either `text` or `string`".into()));
            }
            *string = if string.starts_with('@') { string.clone() } else { format!("@string/{string}") };
            require_type(string, &["string"]).map_err(|why| at("string", why))?;
        }
        self.layout = self.layout.as_deref().map(layout_name);
        if self.rows.is_some() && self.views.is_some() {
            return Err(at("views", "each of the `rows` has its own views".into()));
        }
        for (nth, row) in self.rows.iter_mut().flatten().enumerate() {
            *rows += 1;
            if *rows > MAX_ROWS {
                return Err(at("rows", format!("a fixture has at most {MAX_ROWS} rows in all")));
            }
            row.layout = row.layout.as_deref().map(layout_name).or(self.layout.clone());
            if row.layout.as_deref().is_none_or(str::is_empty) {
                return Err(at("rows", "rows need a `layout` beside them, or an `@layout` each".into()));
            }
            row.views.settle(&format!("{path}.rows[{nth}]."), dir, rows)?;
        }
        self.views.iter_mut().try_for_each(|views| views.settle(&format!("{path}.views."), dir, rows))
    }

    pub fn references(&self, into: &mut BTreeSet<String>) {
        let values = [&self.string, &self.image, &self.background, &self.text_color].into_iter().flatten();
        into.extend(values.filter(|value| value.starts_with('@')).cloned());
        let rows = self.rows.iter().flatten();
        into.extend(
            rows.clone().map(|row| &row.layout).chain([&self.layout]).flatten().map(|it| format!("@layout/{it}")),
        );
        rows.map(|row| &row.views).chain(&self.views).for_each(|views| views.references(into));
    }
}

/// Expands a colour's short form, and makes a picture's path absolute. Without `dir`, no picture is allowed.
fn paint(value: &mut String, dir: Option<&Path>) -> Result<(), String> {
    if let Some(digits) = value.strip_prefix('#') {
        *value = match digits.len() {
            3 | 4 if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
                digits.chars().fold("#".into(), |long, digit| format!("{long}{digit}{digit}"))
            }
            6 | 8 if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => value.clone(),
            _ => return Err(format!("{value} is no colour like #RRGGBB or #AARRGGBB")),
        };
    } else if value.starts_with('@') {
        require_type(value, if dir.is_some() { &["drawable", "mipmap", "color", "raw"] } else { &["color"] })?;
    } else {
        let file = dir.map(|dir| dir.join(&value)).filter(|file| file.is_file());
        let kinds = if dir.is_some() { "#RRGGBB, @drawable/NAME nor a file" } else { "#RRGGBB nor @color/NAME" };
        *value = file.ok_or_else(|| format!("{value} is neither {kinds}"))?.to_string_lossy().into();
    }
    Ok(())
}

/// Refuses a resource of another type. Android would take a string for a picture's path, and the reverse.
fn require_type(resource: &str, types: &[&str]) -> Result<(), String> {
    match resource.split_once('/').and_then(|(start, _)| start.rsplit(['@', ':']).next()) {
        Some(found) if !types.contains(&found) => Err(format!("{resource} is no resource like @{}/NAME", types[0])),
        _ => Ok(()),
    }
}

impl<'de> Deserialize<'de> for Fixture {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(FixtureReader::<Self>(PhantomData))
    }
}

/// A view's fields, or only its text.
struct FixtureEntry(Fields);

impl<'de> Deserialize<'de> for FixtureEntry {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(FixtureReader::<Self>(PhantomData))
    }
}

struct FixtureReader<T>(PhantomData<T>);

impl<'de> Visitor<'de> for FixtureReader<Fixture> {
    type Value = Fixture;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with view ids as its keys")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fixture, A::Error> {
        let mut views = BTreeMap::new();
        while let Some((id, FixtureEntry(fields))) = map.next_entry::<String, _>()? {
            if views.insert(short_id(id.trim()), fields).is_some() {
                return Err(de::Error::custom(format!("the id `{id}` is given twice")));
            }
        }
        Ok(Fixture(views))
    }
}

impl<'de> Visitor<'de> for FixtureReader<FixtureEntry> {
    type Value = FixtureEntry;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a text in quotes, or an object of fields")
    }

    fn visit_str<E>(self, text: &str) -> Result<FixtureEntry, E> {
        Ok(FixtureEntry(Fields { text: Some(text.into()), ..Fields::default() }))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<FixtureEntry, A::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map)).map(FixtureEntry)
    }
}
