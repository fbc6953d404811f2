//! A line of an index's table: tab-separated fields, the first of which is the key.

use std::fmt;

use crate::api::library::archive::{Place, Span};
use crate::api::library::declaration::last_part;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Role {
    #[strum(serialize = "c")]
    Class,
    /// A function, property or type alias outside any class.
    #[strum(serialize = "t")]
    TopLevel,
}

pub struct Row<'a> {
    /// The qualified name, with dots for `$` too.
    pub name: &'a str,
    pub role: Role,
    pub entry: &'a str,
    pub place: Place,
}

impl<'a> Row<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split('\t').skip(1);
        let (name, role, entry) = (fields.next()?, fields.next()?.parse().ok()?, fields.next()?);
        let mut span = || {
            let mut number = || fields.next()?.parse::<u64>().ok();
            Some(Span { start: number()?, packed: number()?, size: number()?, crc: number()?.try_into().ok()? })
        };
        Some(Self { name, role, entry, place: Place { span: span()?, inner_jar: span() } })
    }
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{}\t{}\t{}", last_part(self.name), self.name, self.role, self.entry)?;
        let mut spans = [self.place.span].into_iter().chain(self.place.inner_jar);
        spans.try_for_each(|Span { start, packed, size, crc }| write!(f, "\t{start}\t{packed}\t{size}\t{crc}"))
    }
}

pub fn key(line: &str) -> &str {
    line.split_once('\t').map_or(line, |(key, _)| key)
}

/// Bisects a table that is sorted by its first fields, for the lines that begin with `fields`.
pub fn lines_with<'a>(table: &'a str, fields: &[&str]) -> impl Iterator<Item = &'a str> + use<'a> {
    let wanted = fields.join("\t") + "\t";
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let middle = table.floor_char_boundary(low + (high - low) / 2);
        let start = table[..middle].rfind('\n').map_or(0, |end| end + 1);
        let line = table[start..].split_inclusive('\n').next().unwrap_or_default();
        if line < wanted.as_str() { low = start + line.len() } else { high = start }
    }
    table[low..].lines().take_while(move |line| line.starts_with(&wanted))
}
