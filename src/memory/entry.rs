//! One thing that the project remembers, and the Markdown file that holds it.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::secrets::secret_in;
use gatewalk_sys::{glob, hash, text};
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize};
use serde_yaml::Value;
use strum::{Display, EnumString, VariantNames};

use crate::hosts::skills::Document;
use crate::skills::check;

const FORMAT: u64 = 1;
pub const MAX_TITLE_BYTES: usize = 300;
pub const MAX_BODY_BYTES: usize = 64 << 10;
pub const MAX_PATHS: usize = 50;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    /// What was chosen, and why
    Decision,
    /// What was turned down, and why
    Rejected,
    /// A crash and its cause; paste the stack trace into the body
    Crash,
    /// How things are done here
    Convention,
    /// What fixed a problem
    Solution,
}

/// One memory entry. Its keys are a public contract, in `--json` and toward a `command` provider.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    #[serde(default, deserialize_with = "null_is_empty")]
    pub body: String,
    pub date: Option<Date>,
    /// The change that it came from, or who added it.
    pub origin: Option<String>,
    /// The project that `paths` belong to, where several projects share entries.
    pub project: Option<String>,
    #[serde(default, deserialize_with = "null_is_empty")]
    pub paths: Vec<String>,
    /// The ids of the entries that this one replaces. They are kept here so that two branches never edit the older
    /// entry.
    #[serde(default, deserialize_with = "null_is_empty")]
    pub supersedes: Vec<String>,
}

/// A provider written in Go prints an empty list as `null`.
pub fn null_is_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(value: D) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

impl Entry {
    /// A new entry, dated today, and without an id until it is [sealed](Self::sealed).
    pub fn draft(kind: Kind, title: &str, body: &str, origin: &str) -> Self {
        Self {
            id: String::new(),
            kind,
            title: text::one_line(&printable(title)),
            body: printable(body).trim_start_matches('\n').trim_end().into(),
            date: Some(jiff::ZonedDateTime::now().date()),
            origin: Some(origin.into()),
            project: None,
            paths: Vec::new(),
            supersedes: Vec::new(),
        }
    }

    /// Validates the entry and derives its id from its content, so that two branches that add one file add the same
    /// bytes.
    pub fn sealed(self) -> Result<Self> {
        let refuse = |why: String, hint: &str| Err(Problem::new(why).hint(hint).into());
        if self.title.is_empty() {
            return Err(Problem::usage("an entry needs a title").hint("say in one line what to remember").into());
        }
        if self.title.len() > MAX_TITLE_BYTES {
            return refuse(format!("the title is longer than {MAX_TITLE_BYTES} bytes"), "move the detail to the body");
        }
        if self.body.len() > MAX_BODY_BYTES {
            let why = format!("the body is larger than {} KiB", MAX_BODY_BYTES >> 10);
            return refuse(why, "keep the reason, and the top of a stack trace");
        }
        if self.paths.len() > MAX_PATHS {
            return refuse(format!("an entry has at most {MAX_PATHS} paths"), "name their folder instead");
        }
        for (part, text) in [("title", &self.title), ("body", &self.body), ("paths", &self.paths.join("\n"))] {
            if let Some(secret) = secret_in(text) {
                let why = format!("the {part} holds {secret}, so nothing was stored");
                return refuse(why, "say where the secret is kept instead of quoting it");
            }
        }
        if let Err(fault) = Self::parse("", "", &self.render()) {
            return refuse(
                format!("the entry could not be read back: {}", fault.message),
                "name fewer or plainer paths",
            );
        }
        let words: String = text::slug(&self.title).chars().take(40).collect();
        Ok(Self { id: format!("{}-{}", words.trim_end_matches('-'), &hash::short(self.render())[..6]), ..self })
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        (self.kind, &self.title, &self.body) == (other.kind, &other.title, &other.body)
    }

    /// Whether it names files of the project in `root`, and all of them are gone.
    pub fn has_lost_its_files(&self, root: &Path) -> bool {
        let is_there = |path: &String| {
            let fixed: Vec<_> = path.split('/').take_while(|part| !part.contains(['*', '?', '{'])).collect();
            root.join(fixed.join("/")).exists()
        };
        !self.paths.is_empty() && !self.paths.iter().any(is_there)
    }

    pub fn concerns(&self, file: &str) -> bool {
        self.paths.iter().any(|path| glob::matches(path, file) || glob::matches(file, path))
    }

    pub fn render(&self) -> String {
        let mut front = format!("version: {FORMAT}\nkind: {}\ntitle: {}\n", self.kind, quoted(&self.title));
        front.extend(self.date.map(|date| format!("date: {date}\n")));
        for (key, value) in [("origin", &self.origin), ("project", &self.project)] {
            front.extend(value.as_ref().map(|value| format!("{key}: {}\n", quoted(value))));
        }
        front += &(list("paths", &self.paths) + &list("supersedes", &self.supersedes));
        if self.body.is_empty() { format!("---\n{front}---\n") } else { format!("---\n{front}---\n\n{}\n", self.body) }
    }

    /// Reads a file as a person may have left it. `file` names it in a fault.
    pub fn parse(id: &str, file: &str, text: &str) -> Result<Self, Fault> {
        let (above, rest) = split_above(text).ok_or_else(|| {
            Fault::new(file, 1, "the entry has no frontmatter", "start it with `---`, `kind:`, `title:` and `---`")
        })?;
        let lower = |fault: Fault| Fault { line: fault.line.map(|line| line + above.lines().count()), ..fault };
        let document = check::document(file, rest).map_err(lower)?;
        EntryFrontmatter { file, document: &document }.entry(id, above).map_err(lower)
    }
}

/// Cleans `text` of the broken and control characters of a pasted log, with which the file would not read as text.
fn printable(text: &str) -> String {
    let fix = |c| match c {
        '\r' => Some('\n'),
        '\u{fffd}'..='\u{ffff}' => Some('?'),
        _ => (!char::is_control(c) || matches!(c, '\n' | '\t')).then_some(c),
    };
    text.replace("\r\n", "\n").chars().filter_map(fix).collect()
}

/// `text` as a JSON string, which is a YAML string too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn list(key: &str, items: &[String]) -> String {
    let lines: String = items.iter().map(|item| format!("  - {}\n", quoted(item))).collect();
    if items.is_empty() { lines } else { format!("{key}:\n{lines}") }
}

/// The blank lines and the heading that may stand above the frontmatter, and the rest.
fn split_above(text: &str) -> Option<(&str, &str)> {
    let above = text.split_inclusive('\n').take_while(|line| line.trim().is_empty() || line.starts_with('#'));
    let (above, rest) = text.split_at(above.map(str::len).sum());
    (rest.lines().next()?.trim_end() == "---").then_some((above, rest))
}

/// An entry's file with `supersedes` set to `ids`, and every other line as it was.
pub fn with_supersedes(text: &str, ids: &[String]) -> Option<String> {
    let (above, rest) = split_above(text)?;
    let mut lines = rest.split_inclusive('\n');
    let mut edited = format!("{above}{}", lines.next()?);
    let mut in_old_list = false;
    for line in lines.by_ref().take_while(|line| line.trim_end() != "---") {
        in_old_list = line.to_lowercase().starts_with("supersedes:") || (in_old_list && line.starts_with([' ', '-']));
        edited.extend((!in_old_list).then_some(line));
    }
    Some(format!("{edited}{}---\n{}", list("supersedes", ids), lines.collect::<String>()))
}

struct EntryFrontmatter<'a> {
    file: &'a str,
    document: &'a Document,
}

impl EntryFrontmatter<'_> {
    fn entry(&self, id: &str, above: &str) -> Result<Entry, Fault> {
        if let Some(found) = self.value("version").and_then(Value::as_u64).filter(|&found| found > FORMAT) {
            let message = format!("it has format version {found}, and this Gatewalk reads up to {FORMAT}");
            return Err(self.fault("version", message, "upgrade Gatewalk"));
        }
        let kinds = format!("write `kind:` and one of {}", Kind::VARIANTS.join(", "));
        let kind = self.word("kind")?.ok_or_else(|| self.fault("kind", "the entry has no kind", &kinds))?;
        let kind = kind.parse().map_err(|_| self.fault("kind", format!("`{kind}` is no kind of entry"), &kinds))?;
        let body = self.document.body.trim_start_matches('\n').trim_end();
        let heading = [above, body].into_iter().find_map(|text| text.trim_start().lines().next()?.strip_prefix('#'));
        let title = self.word("title")?.or(heading.map(|heading| text::one_line(heading.trim_start_matches('#'))));
        let no_date = |date| self.fault("date", format!("`{date}` is no date"), "write it like 2026-03-02");
        Ok(Entry {
            id: id.into(),
            kind,
            title: title.ok_or_else(|| self.fault("title", "the entry has no title", "add `title:` and one line"))?,
            body: body.into(),
            date: self.word("date")?.map(|date| date.parse().map_err(|_| no_date(date))).transpose()?,
            origin: self.word("origin")?,
            project: self.word("project")?,
            paths: self.words("paths")?,
            supersedes: self.words("supersedes")?,
        })
    }

    fn value(&self, key: &str) -> Option<&Value> {
        let is_key = |name: &Value| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case(key));
        self.document.front.iter().find(|(name, _)| is_key(name)).map(|(_, value)| value)
    }

    fn word(&self, key: &str) -> Result<Option<String>, Fault> {
        self.value(key).map_or(Ok(None), |value| self.scalar(key, value))
    }

    fn words(&self, key: &str) -> Result<Vec<String>, Fault> {
        match self.value(key) {
            Some(Value::Sequence(items)) => {
                items.iter().filter_map(|item| self.scalar(key, item).transpose()).collect()
            }
            _ => Ok(self.word(key)?.into_iter().collect()),
        }
    }

    fn scalar(&self, key: &str, value: &Value) -> Result<Option<String>, Fault> {
        match value {
            Value::Null => Ok(None),
            Value::String(word) => Ok(Some(text::one_line(word)).filter(|word| !word.is_empty())),
            Value::Number(number) => Ok(Some(number.to_string())),
            _ => Err(self.fault(key, format!("`{key}` is not text"), "put the value in double quotes")),
        }
    }

    fn fault(&self, key: &str, message: impl Into<String>, fix: &str) -> Fault {
        Fault::new(self.file, check::line_of(self.document, key).unwrap_or(1), message, fix)
    }
}
