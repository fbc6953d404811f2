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

/// What is said beside the examples of a built-in pack.
pub const SURROUNDING_CODE_WINS: &str =
    "These examples are Gatewalk's own, not the team's. Where the surrounding code differs from them, it wins.";

pub fn path(change: &str, task: u32) -> String {
    format!("{STATE}/{change}/task-{task}-brief.md")
}

/// An example in full, in the form that [`examples_in`] recognises.
pub fn example(path: &str, code: &str) -> String {
    let language = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    format!("\n### {RULES}/{path}\n\n{}\n(end of {path})\n", text::fenced(language, code))
}

/// The examples of which one is to be seen before `file` of `layer` is written, the best first.
pub fn examples_to_follow<'a>(pack: &'a Pack, layer: &'a Layer, file: &str, cited: &[Citation]) -> Vec<&'a str> {
    let is_cited =
        |example: &&String| cited.iter().any(|it| matches!(it, Citation::Examples(all) if all.contains(example)));
    let chosen = layer.examples.iter().filter(is_cited).map(String::as_str);
    let nearest = pack.examples_for(layer, file);
    let chosen = chosen.sorted_by_key(|example| nearest.iter().position(|it| it == example).unwrap_or(usize::MAX));
    let sets_the_shape = |citation: &Citation| match citation {
        Citation::Examples(_) => false,
        Citation::Precedent(paths) => {
            paths.iter().any(|path| pack.layer_of(path).is_none_or(|its| its.name == layer.name))
        }
        Citation::PerUser(_) => true,
    };
    match chosen.collect_vec() {
        chosen if !chosen.is_empty() || cited.iter().any(sets_the_shape) => chosen,
        _ => nearest.into_iter().take(1).collect(),
    }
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
    brief.extend(
        task.reproduction()
            .map(|command| format!("Has to fail without the fix, and pass with it: {}\n", text::code(command))),
    );
    brief += &section("Step", &task.steps);
    for along in change.tasks_along() {
        let body = format!("Done when: {}\nCheck: {}\n\n{}", along.done_when, text::codes(&along.verify), along.steps);
        brief += &section(&format!("In the same go, task {}: {}", along.id, along.title), &body);
    }
    brief += &preamble(change);
    brief += &section("Design", spec.design.as_deref().filter(|_| !change.form.is_short()).unwrap_or_default());
    // The reviewer of an only task holds it to these too.
    brief += &section("The change is done when", if change.steps.len() == 1 { &spec.done_when } else { "" });
    brief += &apis(change, spec);
    Ok(brief + &guidance(&[task].into_iter().chain(change.tasks_along()).collect_vec(), &files, pack)?)
}

/// What the plan says before its tasks. In a short change that is the problem.
pub(super) fn preamble(change: &Change) -> String {
    section(if change.form.is_short() { "Background" } else { "For every task" }, &demoted(&change.preamble))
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
    let layered = files.iter().filter_map(|file| Some((pack.layer_of(file)?, file))).collect_vec();
    let layers = layered.iter().copied().unique_by(|(layer, _)| &layer.name).collect_vec();
    let rules = pack.rules_for(&layers.iter().map(|(layer, _)| *layer).collect::<Vec<_>>())?;
    let mut rules: Vec<_> = rules.iter().map(|section| demoted(&section.text)).collect();
    let further: Vec<_> = pack.further_reading().iter().map(|file| format!("{RULES}/{file}")).collect();
    if !further.is_empty() {
        rules.push(format!("More rules, to read where the task touches their subject: {}", further.join(", ")));
    }

    let citations = tasks.iter().flat_map(|task| task.conforms.clone()).collect_vec();
    let cited = citations.iter().flat_map(|it| if let Citation::Examples(paths) = it { &paths[..] } else { &[] });
    // One example of each layer comes before a second of any.
    let firsts = layers.iter().chain(&layered);
    let firsts = firsts.filter_map(|(layer, file)| examples_to_follow(pack, layer, file, &citations).first().copied());
    let examples = firsts.chain(cited.map(String::as_str)).unique().collect_vec();

    let mut shown = String::new();
    for citation in &citations {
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
    if examples.is_empty() && citations.is_empty() {
        shown += "There is no example for these files. The code around them sets the shape.\n";
    } else if !examples.is_empty() && pack.is_builtin() {
        shown += &format!("{SURROUNDING_CODE_WINS}\n");
    }
    for (at, path) in examples.iter().enumerate() {
        shown += &match pack.read(path) {
            Ok(code) if at < MAX_EXAMPLES => example(path, &code),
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
