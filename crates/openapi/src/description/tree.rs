//! JSON or YAML as an untyped tree, so that an odd value harms only the schema that holds it.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use foldhash::fast::RandomState;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use indexmap::IndexMap;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// YAML's aliases may add this many values to what a file spells out.
const MAX_REPEATED_VALUES: usize = 1_000_000;
/// Brackets in prose count too, so this is far above the limit on nesting.
const MAX_OPEN_BRACKETS: usize = 2000;
/// What both parsers say past their limit on nesting.
const TOO_DEEP: &str = "recursion limit";

#[derive(Clone, Debug)]
pub enum Node {
    Null,
    Flag(bool),
    Whole(i64),
    /// Also a whole number that is too large for the above.
    Fraction(f64),
    Text(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<IndexMap<Arc<str>, Node, RandomState>>),
}

impl Node {
    pub fn parse(text: &str, file: &str) -> Result<Self, Problem> {
        let seed = Seed { values_left: &Cell::new(text.len() + MAX_REPEATED_VALUES) };
        let read = if text.trim_start().starts_with('{') {
            let mut json = serde_json::Deserializer::from_str(text);
            let read = seed.deserialize(&mut json).and_then(|node| json.end().map(|()| node));
            read.map_err(|error| (error.line(), error.to_string()))
        } else if let Some(line) = line_of_runaway_brackets(text) {
            Err((line, TOO_DEEP.into()))
        } else {
            let read = seed.deserialize(serde_yaml::Deserializer::from_str(text));
            read.map_err(|error| (error.location().map_or(1, |it| it.line()), error.to_string()))
        };
        read.map_err(|(line, what)| malformed(text, file, line, what))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Map(map) = self { map.get(key) } else { None }
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn is_set(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Self::Flag(true)))
    }

    pub fn text(&self, key: &str) -> Option<&Arc<str>> {
        if let Some(Self::Text(text)) = self.get(key) { Some(text) } else { None }
    }

    pub fn list(&self, key: &str) -> &[Self] {
        if let Some(Self::List(list)) = self.get(key) { list } else { &[] }
    }

    /// A text, a number or a flag, as it would be typed.
    pub fn spelled(&self) -> Option<Arc<str>> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Flag(flag) => Some(flag.to_string().into()),
            Self::Whole(number) => Some(number.to_string().into()),
            Self::Fraction(number) => Some(format!("{number:?}").into()),
            Self::Null | Self::List(_) | Self::Map(_) => None,
        }
    }
}

/// The YAML parser takes quadratic time over open brackets, and only then applies its own limit.
fn line_of_runaway_brackets(text: &str) -> Option<usize> {
    let mut open = 0_usize;
    let is_runaway = |line: &str| {
        line.bytes().any(|byte| {
            open = (open + usize::from(matches!(byte, b'[' | b'{'))).saturating_sub(matches!(byte, b']' | b'}').into());
            open > MAX_OPEN_BRACKETS
        })
    };
    text.lines().position(is_runaway).map(|index| index + 1)
}

fn malformed(text: &str, file: &str, line: usize, what: String) -> Problem {
    // A key that does not end is noticed on the next line.
    let near: Vec<_> = text.split('\n').take(line).skip(line.saturating_sub(2)).collect();
    let starts_with = |start| near.last().is_some_and(|line| line.trim_start_matches(' ').starts_with(start));
    let (what, fix) = match near.iter().rev().find_map(|line| text::invisible_cause(line, "")) {
        _ if what.contains(TOO_DEEP) => {
            ("it is nested more than 128 deep".into(), "give inner schemas names of their own".into())
        }
        Some(cause) => (cause.message, cause.fix),
        None if starts_with("```") => ("this is a Markdown fence".into(), "take out the lines with ```".into()),
        None if starts_with("\t") && !text.starts_with('{') => {
            ("a tab indents this line".into(), "indent YAML with spaces".into())
        }
        None => (what, "fix that line; a description is JSON or YAML".into()),
    };
    Problem::new(format!("{file}:{line}: {}", text::clip(&what, 300))).hint(fix)
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    values_left: &'a Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Node, D::Error> {
        let left = self.values_left.get().checked_sub(1);
        self.values_left.set(left.ok_or_else(|| de::Error::custom("its aliases repeat more than a million values"))?);
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that JSON could hold, with no tag")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Whole(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Node, E> {
        self.visit_i128(number.into())
    }

    fn visit_i128<E>(self, number: i128) -> Result<Node, E> {
        Ok(number.try_into().map_or(Node::Fraction(number as f64), Node::Whole))
    }

    fn visit_u128<E>(self, number: u128) -> Result<Node, E> {
        Ok(Node::Fraction(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Fraction(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Node, A::Error> {
        let mut map = IndexMap::default();
        while let Some((key, value)) = entries.next_entry_seed(self, self)? {
            let key = if let Node::Text(key) = key { key } else { key.spelled().unwrap_or_else(|| "null".into()) };
            let merged = match &value {
                Node::Map(_) if &*key == "<<" => std::slice::from_ref(&value),
                Node::List(maps) if &*key == "<<" => maps,
                _ => {
                    map.insert(key, value);
                    continue;
                }
            };
            for other in merged.iter().filter_map(|it| if let Node::Map(other) = it { Some(other) } else { None }) {
                other.iter().for_each(|(key, value)| _ = map.entry(key.clone()).or_insert_with(|| value.clone()));
            }
        }
        Ok(Node::Map(Arc::new(map)))
    }
}
