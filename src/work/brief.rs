//! A task's brief: all that is needed to do it, in one file.

use anyhow::Result;
use gatewalk_sys::project::{RULES, STATE};
use gatewalk_sys::text;
use itertools::Itertools;

use super::change::{Change, Step};
use crate::plans::Citation;
use crate::plans::markdown::{self, Line, Region};
use crate::plans::plan::Task;
use crate::plans::spec::{Api, Spec};
use crate::rules::{Layer, Pack};

const MAX_EXAMPLES: usize = 3;
const MAX_SIGNATURES: usize = 8;

pub fn path(change: &str, task: u32) -> String {
    format!("{STATE}/{change}/task-{task}-brief.md")
}

/// The examples that `text` holds from their first line to their last, as paths from the pack's root.
pub fn examples_in(text: &str) -> Vec<&str> {
    let ended = text.lines().filter_map(|line| line.trim_end().strip_prefix("(end of ")?.strip_suffix(')'));
    ended.filter(|path| text.contains(&format!("### {RULES}/{path}"))).collect()
}

pub fn render(change: &Change, step: &Step, spec: &Spec, pack: &Pack) -> Result<String> {
    let task = &step.task;
    let files = change.writable();
    let mut brief = format!(
        "# Task {} of {}: {}\n\nChange: {}\nWrite only: {}\nDone when: {}\nCheck, which Gatewalk runs: {}\n",
        task.id,
        change.steps.len(),
        task.title,
        change.title,
        text::codes(&files),
        task.done_when,
        text::codes(&task.verify),
    );
    brief += &section("Step", &task.steps);
    brief += &section("For every task", &change.preamble);
    brief += &apis(change, spec);
    Ok(brief + &guidance(&[task], &files, pack)?)
}

pub fn section(heading: &str, body: &str) -> String {
    if body.trim().is_empty() { String::new() } else { format!("\n## {heading}\n\n{}\n", body.trim()) }
}

pub fn bullets<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    items.into_iter().map(|item| format!("- {}\n", item.as_ref())).collect()
}

pub(super) fn apis(change: &Change, spec: &Spec) -> String {
    let entry = |api: &Api| {
        let verified = change.signatures.get(&api.text).into_iter().flatten().take(MAX_SIGNATURES);
        verified.fold(api.text.clone(), |entry, signature| format!("{entry}\n  verified: {}", text::code(signature)))
    };
    section("External APIs, with the spec's evidence", &bullets(spec.apis.iter().map(entry)))
}

/// The rules and the examples for `files`. The writer and the reviewer get the same.
pub(super) fn guidance(tasks: &[&Task], files: &[String], pack: &Pack) -> Result<String> {
    let mut layers: Vec<(&Layer, &String)> = Vec::new();
    for (layer, file) in files.iter().filter_map(|file| Some((pack.layer_of(file)?, file))) {
        if layers.iter().all(|(known, _)| known.name != layer.name) {
            layers.push((layer, file));
        }
    }
    let rules = pack.rules_for(&layers.iter().map(|(layer, _)| *layer).collect::<Vec<_>>())?;
    let mut rules: Vec<_> = rules.iter().map(|section| demoted(&section.text)).collect();
    let further: Vec<_> = pack.further_reading().iter().map(|file| format!("{RULES}/{file}")).collect();
    if !further.is_empty() {
        rules.push(format!("More rules, to read where the task touches their subject: {}", further.join(", ")));
    }

    let citations = || tasks.iter().flat_map(|task| &task.conforms);
    let cited: Vec<String> = citations()
        .flat_map(|cited| if let Citation::Examples(paths) = cited { paths.clone() } else { Vec::new() })
        .collect();
    // One example of each layer comes before a second of any.
    let first_of = |(layer, file): &(&Layer, &String)| {
        let chosen = cited.iter().find(|path| layer.examples.contains(path)).cloned();
        chosen.or_else(|| pack.examples_for(layer, file).first().map(|path| path.to_string()))
    };
    let examples = layers.iter().filter_map(first_of).chain(cited.iter().cloned()).unique().collect_vec();

    let mut shown = String::new();
    for citation in citations() {
        match citation {
            Citation::Precedent(paths) => {
                shown += &format!("Follow the project's own {}; read it first.\n", text::codes(paths))
            }
            Citation::PerUser(shape) => shown += &format!("The person chose this shape: {shape}\n"),
            Citation::Examples(_) => {}
        }
    }
    for (layer, _) in layers.iter().filter(|(layer, _)| layer.examples.is_empty()) {
        shown += &format!("The rules pack has no example of the {} layer.\n", layer.name);
    }
    if examples.is_empty() {
        shown += "There is no example for these files. The code around them sets the shape.\n";
    }
    for (at, path) in examples.iter().enumerate() {
        let language = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        shown += &match pack.read(path) {
            Ok(code) if at < MAX_EXAMPLES => {
                format!("\n### {RULES}/{path}\n\n{}\n(end of {path})\n", text::fenced(language, &code))
            }
            Ok(_) => format!("\nAlso read {RULES}/{path}\n"),
            Err(_) => format!("\nThe plan cites `{path}`, which the rules pack no longer has.\n"),
        };
    }
    Ok(section("Rules", &rules.join("\n\n")) + &section("Examples", &shown))
}

/// `rules` with its headings two levels lower, so that they fit below a second-level one.
fn demoted(rules: &str) -> String {
    let is_heading = |line: &Line| line.region == Region::Prose && line.raw.starts_with('#');
    let demote = |line: &Line| format!("{}{}", if is_heading(line) { "##" } else { "" }, line.raw);
    markdown::lines_of(rules.trim()).iter().map(demote).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_headings_outside_code_are_demoted() {
        let code = "~~~sh\n# a comment\n~~~\n````\n```\n# nested\n````";
        assert_eq!(demoted(&format!("# A\n{code}\n## B\n")), format!("### A\n{code}\n#### B"));
    }
}
