//! `prd.json`: user stories with a priority and a `passes` flag. It has no schema, so other keys are let be.

use gatewalk_sys::error::Fault;
use itertools::Itertools;
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use super::entry::{Draft, Entry, Need};
use crate::plans::plan::Task;
use crate::rules::json;

pub fn parse(text: &str, file: &str) -> Draft {
    let mut reader =
        StoryReader { text, file, line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), faults: Vec::new() };
    let draft = reader.document().unwrap_or_default();
    Draft { faults: reader.faults, ..draft }
}

struct StoryReader<'a> {
    text: &'a str,
    file: &'a str,
    line_ends: Vec<usize>,
    faults: Vec<Fault>,
}

/// Looks up `key`, taking `userStories`, `UserStories` and `user_stories` as one. The last of two counts, as in `jq`.
fn member<'a>(object: &'a Object, key: &str) -> Option<&'a Value<'a>> {
    let is_key = |name: &str| name.replace('_', "").eq_ignore_ascii_case(key);
    object.properties.iter().rfind(|member| is_key(member.name.as_str())).map(|member| &member.value)
}

impl StoryReader<'_> {
    fn line(&self, value: &impl Ranged) -> usize {
        self.line_ends.partition_point(|&end| end < value.start()) + 1
    }

    fn fault(&mut self, line: usize, message: impl Into<String>, fix: &str) {
        self.faults.push(Fault::new(self.file, line, message, fix));
    }

    fn document(&mut self) -> Option<Draft> {
        let root = json::parse(self.text, self.file).map_err(|fault| self.faults.push(fault)).ok()?;
        let found = root.as_object().and_then(|root| Some((root, member(root, "userStories")?.as_array()?)));
        let Some((root, stories)) = found else {
            self.fault(
                1,
                "there is no `userStories` list",
                r#"write {"userStories": [{"id": "US-001", "title": "..."}]}"#,
            );
            return None;
        };
        Some(Draft {
            title: self.texts(root, "project").join(" "),
            preamble: self.texts(root, "description").join("\n"),
            entries: stories.elements.iter().filter_map(|story| self.story(story)).collect(),
            ..Draft::default()
        })
    }

    /// One text or a list of them. A value of another type is given as it is written.
    fn texts(&self, object: &Object, key: &str) -> Vec<String> {
        let values = member(object, key)
            .map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), |list| &list.elements));
        let text = |value: &Value| match value {
            Value::StringLit(text) => text.value.trim().to_owned(),
            Value::NullKeyword(_) => String::new(),
            other => self.text[other.start()..other.end()].to_owned(),
        };
        values.iter().map(text).filter(|text| !text.is_empty()).collect()
    }

    fn story(&mut self, value: &Value) -> Option<Entry> {
        let line = self.line(value);
        let Some(story) = value.as_object() else {
            self.fault(line, "this story is no object", r#"write {"id": "US-001", "title": "...", "passes": false}"#);
            return None;
        };
        let [id, title, description, notes] =
            ["id", "title", "description", "notes"].map(|key| self.texts(story, key).join("\n"));
        let title = if title.is_empty() { description.clone() } else { title };
        if title.is_empty() {
            self.fault(line, "this story has no `title`", "say what to do");
        }
        let (done, edit) = match member(story, "passes") {
            None => (false, (story.start()..story.start() + 1, r#"{"passes": true, "#)),
            Some(flag) => {
                if !matches!(flag, Value::BooleanLit(_) | Value::NullKeyword(_)) {
                    self.fault(
                        self.line(flag),
                        "`passes` is neither true nor false",
                        "write one of them, without quotes",
                    );
                }
                (flag.as_boolean_lit().is_some_and(|flag| flag.value), (flag.start()..flag.end(), "true"))
            }
        };
        let criteria = self.texts(story, "acceptanceCriteria");
        let listed: String = criteria.iter().map(|criterion| format!("- {criterion}\n")).collect();
        let mut parts = vec![format!("{id} {title}"), description, listed, notes];
        parts.retain(|part| !part.is_empty());
        let steps = parts.iter().map(|part| part.trim()).join("\n\n");
        let needs =
            ["dependsOn", "dependencies"].iter().flat_map(|key| self.texts(story, key)).map(Need::one).collect();
        Some(Entry {
            line,
            key: if id.is_empty() { title.clone() } else { id.clone() },
            label: id,
            task: Task { title, done_when: criteria.join("; "), steps, ..Task::default() },
            done,
            rank: self.rank(story),
            needs,
            edits: vec![edit],
            ..Entry::default()
        })
    }

    /// A story with no priority goes last.
    fn rank(&mut self, story: &Object) -> i64 {
        let Some(priority) = self.texts(story, "priority").pop() else { return i64::MAX };
        let words = ["critical", "high", "medium", "low"].iter().position(|word| priority.eq_ignore_ascii_case(word));
        let number = priority.trim_start_matches(['P', 'p']).parse::<f64>().ok().or(words.map(|at| at as f64));
        if number.is_none() {
            let line = member(story, "priority").map_or(1, |value| self.line(value));
            self.fault(line, "`priority` is no number", "write 1 for the story that goes first, then 2 and so on");
        }
        // The scale keeps fractions, since someone will have put a story between two others as 1.5.
        (number.unwrap_or_default() * 1000.0) as i64
    }
}
