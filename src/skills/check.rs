//! Reading a skill, and holding it to the Agent Skills specification and the hosts' limits.

use std::collections::BTreeMap;
use std::path::Path;

use gatewalk_sys::error::{Fault, nearest};
use gatewalk_sys::fs;
use pulldown_cmark::{Event, Parser, Tag};
use serde::Serialize;
use serde_yaml::Value;

use crate::hosts::Host;
use crate::hosts::skills::{Document, PERSON_ONLY_KEY, SKILL_FILE, STANDARD_KEYS, extra_keys};

const MAX_MARKDOWN_BYTES: usize = 512 << 10;
const MAX_FRONTMATTER_BYTES: usize = 16 << 10;
const MAX_NAME_CHARS: usize = 64;
const UNKNOWN_KEY: &str = "is not a known key";
const ADVISED_LINES: usize = 500;
/// The specification advises 5,000 tokens, which is about this much English.
const ADVISED_BYTES: usize = 20_000;

#[derive(Debug, Default, Serialize)]
pub struct Findings {
    /// How many skills were checked.
    pub skills: usize,
    pub overlays: usize,
    pub faults: Vec<Fault>,
    /// What works, though not everywhere or not well.
    pub warnings: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// The file goes as it is to whatever reads Agent Skills.
    AnyHost,
    /// A host's own frontmatter reaches only that host.
    OwnHost,
    /// The same for a skill whose text the person cannot change, so that a key which no host reads is let through.
    OtherPeoples,
}

/// A `SKILL.md` or an overlay as text, unless it is too large to be one.
pub fn markdown(file: &str, bytes: &[u8]) -> Result<String, Fault> {
    if bytes.len() > MAX_MARKDOWN_BYTES {
        let message = format!("it is larger than {} KiB", MAX_MARKDOWN_BYTES >> 10);
        return Err(Fault::new(file, None, message, "move the depth into files under references/"));
    }
    let text = fs::decode(bytes).replace('\r', "\n");
    match text.lines().position(|line| line.contains(['\u{fffd}', '\0'])) {
        Some(index) => Err(Fault::new(file, index + 1, "this line is not UTF-8 text", "save the file as UTF-8")),
        None => Ok(text),
    }
}

/// Splits a file into its frontmatter and its body.
pub fn document(file: &str, text: &str) -> Result<Document, Fault> {
    let fault = |line: usize, message: &str, fix: &str| Fault::new(file, line, message, fix);
    let mut lines = text.split_inclusive('\n');
    if lines.next().map(str::trim_end) != Some("---") {
        let fix = "make `---` the very first line, then `name:` and `description:`, then `---` again";
        return Err(fault(1, "the file does not start with frontmatter", fix));
    }
    let Some(length) = lines.clone().position(|line| line.trim_end() == "---") else {
        return Err(fault(1, "the frontmatter is never closed", "end it with a line of `---`"));
    };
    let yaml: String = lines.by_ref().take(length).collect();
    if yaml.len() > MAX_FRONTMATTER_BYTES {
        let message = format!("the frontmatter is larger than {} KiB", MAX_FRONTMATTER_BYTES >> 10);
        return Err(fault(1, &message, "move the text into the body"));
    }
    if let Some(index) = yaml.lines().position(|line| line.starts_with('\u{a0}') || line.contains(":\u{a0}")) {
        return Err(fault(index + 2, "YAML does not take a no-break space for a space", "type a plain space instead"));
    }
    // The blank line stands for the opening `---`, so that the parser counts lines as the file does.
    let parse = |yaml: String| serde_yaml::from_str(&format!("\n{yaml}")).map(|front| (yaml, front));
    let parsed = parse(yaml.clone()).or_else(|error| parse(with_quoted_description(&yaml)).map_err(|_| error));
    let (yaml, front) = parsed.map_err(|error| {
        let message = format!("the frontmatter is not a YAML mapping: {error}");
        let fix = "write one `key: value` a line, and put a value that holds `: ` in double quotes";
        fault(error.location().map_or(2, |at| at.line()), &message, fix)
    })?;
    Ok(Document { yaml, front, body: lines.skip(1).collect(), ..Document::default() })
}

/// Some hosts read `description: Use when: x`, which is no YAML, so people write it.
fn with_quoted_description(yaml: &str) -> String {
    let quote = |line: &str| match line.strip_prefix("description:").map(str::trim) {
        Some(text) if (text.contains(": ") || text.ends_with(':')) && !text.starts_with(['"', '\'']) => {
            format!("description: {}\n", serde_json::Value::from(text))
        }
        _ => line.into(),
    };
    yaml.split_inclusive('\n').map(quote).collect()
}

/// The name of the `SKILL.md` among a folder's files, in whatever letter case.
pub fn main_file(files: &BTreeMap<String, Vec<u8>>) -> Option<&String> {
    files.keys().filter(|path| path.eq_ignore_ascii_case(SKILL_FILE)).min_by_key(|path| *path != SKILL_FILE)
}

/// The line of the file on which a frontmatter key stands.
pub fn line_of(skill: &Document, key: &str) -> Option<usize> {
    let is_key = |line: &str| line.split_once(':').is_some_and(|(name, _)| name.trim_matches(['"', '\'']) == key);
    skill.yaml.lines().position(is_key).map(|index| index + 2)
}

impl Findings {
    /// Checks the skill in the folder `name`, shown as `dir`, and returns it if it has no fault.
    pub fn skill(
        &mut self,
        dir: &str,
        name: &str,
        mut files: BTreeMap<String, Vec<u8>>,
        audience: Audience,
    ) -> Option<Document> {
        self.skills += 1;
        let Some((path, bytes)) = main_file(&files).cloned().and_then(|path| files.remove_entry(&path)) else {
            self.faults.push(Fault::new(dir, None, format!("it has no {SKILL_FILE}"), "add one, or move the folder"));
            return None;
        };
        let file = format!("{dir}/{path}");
        let read = markdown(&file, &bytes).and_then(|text| Ok((document(&file, &text)?, text)));
        let (skill, text) = read.map_err(|fault| self.faults.push(fault)).ok()?;
        let skill = Document { files, ..skill };
        if !text.contains(&skill.yaml) {
            let message = "the description holds `: ` and has no quotes, which strict readers refuse";
            let fix = "put it in double quotes; Gatewalk does so for the skills it installs";
            self.warnings.push(Fault::new(&file, line_of(&skill, "description"), message, fix));
        }
        if path != SKILL_FILE {
            self.warnings.push(Fault::new(
                &file,
                None,
                "hosts may miss this spelling",
                format!("name it {SKILL_FILE}"),
            ));
        }
        let known = self.faults.len();
        self.frontmatter(&file, name, &skill, audience);
        self.body(&file, &skill);
        (self.faults.len() == known).then_some(skill)
    }

    fn frontmatter(&mut self, file: &str, folder: &str, skill: &Document, audience: Audience) {
        let at = |key: &str, message: String, fix: String| Fault::new(file, line_of(skill, key), message, fix);
        for (key, example) in [("name", folder), ("description", "Use when ...")] {
            if !skill.front.contains_key(key) {
                self.faults.push(Fault::new(file, 1, format!("`{key}` is missing"), format!("add `{key}: {example}`")));
            }
        }
        for (key, value) in &skill.front {
            let key = key.as_str().map_or_else(|| format!("{key:?}"), String::from);
            if let Some((message, fix)) = value_fault(&key, value, folder) {
                // `<<` merges keys in, and could hide one that runs commands.
                let is_harmless = audience == Audience::OtherPeoples && message == UNKNOWN_KEY && key != "<<";
                let list = if is_harmless { &mut self.warnings } else { &mut self.faults };
                list.push(at(&key, format!("`{key}` {message}"), fix));
            } else if audience == Audience::AnyHost && key != PERSON_ONLY_KEY && extra_keys().any(|extra| extra == key)
            {
                let fix = "keep it to the copy for the host that reads it; Gatewalk does so for the skills it installs";
                self.warnings.push(at(&key, format!("`{key}` is outside the Agent Skills specification"), fix.into()));
            }
        }
        if let Some(index) = skill.yaml.lines().position(|line| line.contains("---")) {
            let message = "`---` ends the frontmatter for some readers, even inside a line";
            self.faults.push(Fault::new(file, index + 2, message, "use another dash"));
        }
        for host in Host::ALL {
            if let cut @ 1.. = host.listing_overflow(skill) {
                let message = format!("{} cuts the last {cut} characters of the skill's listing", host.title());
                self.warnings.push(at("description", message, "say only when to use the skill".into()));
            }
        }
    }

    fn body(&mut self, file: &str, skill: &Document) {
        let body = &skill.body;
        if body.trim().is_empty() {
            self.warnings.push(Fault::new(file, None, "the body is empty", "write the method below the frontmatter"));
        }
        if body.lines().count() > ADVISED_LINES || body.len() > ADVISED_BYTES {
            let message =
                format!("the body is over {ADVISED_LINES} lines or {ADVISED_BYTES} bytes, and is loaded whole");
            self.warnings.push(Fault::new(file, None, message, "move the depth into files under references/"));
        }
        let (mut line, mut counted) = (skill.yaml.lines().count() + 3, 0);
        for (event, span) in Parser::new(body).into_offset_iter() {
            let Event::Start(Tag::Link { dest_url, .. }) = event else { continue };
            let target = dest_url.split('#').next().unwrap_or_default().replace("%20", " ");
            let path = fs::relative(Path::new(""), &fs::normalize(Path::new(&target))).unwrap_or_default();
            let elsewhere =
                target.contains([':', '$', '@']) || target.starts_with(['/', '~']) || path.starts_with("..");
            let below = skill
                .files
                .range(format!("{path}/")..)
                .next()
                .is_some_and(|(next, _)| Path::new(next).starts_with(&path));
            if !(elsewhere || below || path.is_empty() || path == SKILL_FILE || skill.files.contains_key(&path)) {
                line += body.get(counted..span.start).map_or(0, |passed| passed.matches('\n').count());
                counted = span.start;
                let message = format!("the link to `{target}` leads to no file of the skill");
                self.warnings.push(Fault::new(file, line, message, "add the file, or fix the link"));
            }
        }
    }
}

/// What is wrong with one frontmatter value, and its fix.
fn value_fault(key: &str, value: &Value, folder: &str) -> Option<(String, String)> {
    let fault = |message: &str, fix: &str| Some((message.to_owned(), fix.to_owned()));
    let text_within = |limit: usize| match value.as_str().map(|text| text.trim().chars().count()) {
        None if !value.is_null() => fault("is not text", "write it as one string, in double quotes"),
        None | Some(0) => fault("is empty", "fill it in"),
        Some(length) if length > limit => {
            fault(&format!("has {length} characters"), &format!("shorten it to {limit} or fewer"))
        }
        Some(_) => None,
    };
    match key {
        "name" => text_within(MAX_NAME_CHARS).or_else(|| match value.as_str()? {
            name if !is_name(name) => fault(
                &format!("is `{name}`, which is not a skill name"),
                "use lower-case letters and digits, with single hyphens between them",
            ),
            name if name != folder => {
                fault(&format!("is `{name}`, but the folder is `{folder}`"), "make them the same")
            }
            _ => None,
        }),
        "description" => text_within(1024),
        "compatibility" => text_within(500),
        "allowed-tools" if value.as_sequence().is_some_and(|tools| tools.iter().all(Value::is_string)) => None,
        "license" | "allowed-tools" => text_within(usize::MAX),
        "metadata" if value.is_mapping() => None,
        "metadata" => fault("is not a mapping", "write indented `key: value` lines below it"),
        "disable-model-invocation" | "user-invocable" if !value.is_bool() => {
            fault("is neither true nor false", "write `true` or `false`, without quotes")
        }
        _ if extra_keys().any(|extra| extra == key) => None,
        _ => match nearest(&key.to_lowercase(), STANDARD_KEYS.into_iter().chain(extra_keys())) {
            Some(meant) => fault(UNKNOWN_KEY, &format!("did you mean `{meant}`?")),
            None => fault(UNKNOWN_KEY, "move it under `metadata:`"),
        },
    }
}

/// Whether `name` is spelt as the specification asks.
pub fn is_name(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|sign| sign.is_alphanumeric() && !sign.is_uppercase());
    name.split('-').all(is_word)
}
