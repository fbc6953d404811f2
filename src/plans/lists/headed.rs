//! Plans in which a task is a heading and the boxes are its steps: superpowers and ralphex.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use gatewalk_sys::fs;
use regex::Regex;
use walkdir::WalkDir;

use super::boxes::{self, Page, check_box, heading, regex};
use super::entry::{Draft, Entry};
use super::expectation;
use super::shortened::Intent;
use crate::plans::heading::TaskHeading;
use crate::plans::markdown::{self, Line, Region};
use crate::plans::plan::Task;

/// In these formats a bold line is a step, so only a heading with `#` marks opens a task.
pub fn task_heading<'a>(line: &'a Line) -> Option<TaskHeading<'a>> {
    heading(line).and_then(|_| TaskHeading::of(line))
}

pub fn opens_checks(line: &Line) -> bool {
    heading(line).is_some_and(|(_, words)| words.eq_ignore_ascii_case("validation commands"))
}

pub fn parse(text: &str, file: &str) -> Draft {
    let page = Page::read(text, file);
    let mut draft = Draft { title: page.title(), faults: page.faults.clone(), ..Draft::default() };
    let mut general: Vec<&Line> = Vec::new();
    let mut rest = &page.lines[..];
    while let Some((line, below)) = rest.split_first() {
        let Some(head) = task_heading(line) else {
            if opens_checks(line) {
                let section = below.split(|line| heading(line).is_some()).next().unwrap_or_default();
                draft.checks.extend(expectation::listed(section));
            }
            // The note on top tells the reader to load another tool's skills.
            let is_noise = heading(line).is_some_and(|(level, _)| level == 1) || line.text.contains("SUB-SKILL");
            general.extend((!is_noise).then_some(line));
            rest = below;
            continue;
        };
        let ends = |line: &Line| {
            task_heading(line).is_some()
                || opens_checks(line)
                || heading(line).is_some_and(|(level, _)| level <= head.level)
        };
        let (own, after) = rest.split_at(1 + below.iter().position(ends).unwrap_or(below.len()));
        let has_parts = after.first().and_then(task_heading).is_some_and(|next| next.level > head.level);
        match has_parts && !own.iter().any(|line| check_box(line).is_some()) {
            true => general.extend(own),
            false => draft.entries.push(entry(&head, own)),
        }
        rest = after;
    }
    draft.preamble = boxes::unticked(general);
    draft
}

fn entry(head: &TaskHeading, lines: &[Line]) -> Entry {
    let body = without_commits(&lines[1..]);
    let prose = markdown::join(body.iter().copied().filter(|line| line.region == Region::Prose));
    let title = boxes::without_bold(head.title);
    let done_when = format!("Every step is carried out: {title}");
    let intent = |line: &&Line| {
        let mut verbs = [("create", Intent::Create), ("modify", Intent::Modify)].into_iter();
        verbs.find(|(verb, _)| line.field(verb).is_some()).map(|(_, intent)| (line.number, intent))
    };
    Entry {
        intents: body.iter().filter_map(intent).collect(),
        line: lines[0].number,
        label: head.label.into(),
        key: format!("Task {}", head.label),
        task: Task { title, done_when, steps: boxes::unticked(body.iter().copied()), ..Task::default() },
        done: boxes::all_ticked(body.iter().copied().chain(&lines[..1])),
        files: files(&body),
        passes: expectation::passes(&body),
        needs: boxes::needs(&prose),
        edits: boxes::ticks(lines, "[x]"),
        ..Entry::default()
    }
}

fn without_commits<'a>(lines: &'a [Line<'a>]) -> Vec<&'a Line<'a>> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)^[*\s]*step\s*\d+\w*[*:.\s–—-]*(.*)"));
    // Matches a step that makes a git commit. "Commit the transaction" does not match, since it is real work.
    static COMMIT: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)^[*\s]*(?:final |git )?commit(?: (?:the |all |your )?(?:changes?|work))?[*.\s]*(?:$|[:(`]|if |with )",
        )
    });
    let mut skipping = false;
    let keeps = |line: &&Line| {
        let boxed = check_box(line).map(|found| found.text);
        let words = boxed.or(line.heading().map(|(_, words)| words));
        if let Some(words) = words {
            let step = STEP.captures(words).and_then(|found| found.get(1));
            skipping = COMMIT.is_match(step.map_or(words, |step| step.as_str()));
        }
        !skipping
    };
    lines.iter().filter(keeps).collect()
}

/// The paths beside the `Files` label, and in the list below it.
fn files(body: &[&Line]) -> Vec<(usize, String)> {
    static LINES: LazyLock<Regex> = LazyLock::new(|| regex(r":[~L]?\d[\d,L –-]*$"));
    let is_label = |line: &Line| line.heading().is_some_and(|(_, words)| words.eq_ignore_ascii_case("files"));
    let Some(at) = body.iter().position(|line| line.field("files").is_some() || is_label(line)) else {
        return Vec::new();
    };
    let beside = body[at].field("files").filter(|value| !value.is_empty()).map(|value| (body[at].number, value));
    let below = body[at + 1..].iter().skip_while(|line| line.is_blank() && beside.is_none());
    let items = below.map_while(|line| Some((line.number, line.item().filter(|_| check_box(line).is_none())?)));
    let paths = |(number, value): (usize, &str)| {
        let verb = value.split_once(": ").filter(|(verb, _)| !verb.contains('`'));
        let value = verb.map_or(value, |(_, paths)| paths);
        let mut paths: Vec<String> = markdown::paths(value);
        if value.contains('`') && (value.contains("→") || value.contains("->")) {
            paths.extend(markdown::code_spans(value).iter().flat_map(|(_, path)| markdown::paths(path)));
        } else if !value.contains('`') {
            paths = paths.iter().map(|path| path.split(" (").next().unwrap_or(path).into()).collect();
            paths.retain(|path| path.contains(['/', '.']) && !path.contains(' ') && !path.ends_with('.'));
        }
        let is_remark = |path: &String| !path.contains(['/', '.']) && path.contains([' ', '(']);
        paths.retain(|path| !markdown::says_none(value) && !is_remark(path));
        paths.into_iter().map(move |path| (number, LINES.replace(&path, "").into_owned()))
    };
    beside.into_iter().chain(items).flat_map(paths).collect()
}

/// superpowers may note a finished task only in its ledger.
pub fn apply_ledger(draft: &mut Draft, file: &str, root: &Path) -> Result<()> {
    let found = WalkDir::new(root.join(".superpowers/sdd")).max_depth(2).into_iter().flatten();
    for ledger in found.filter(|found| found.file_name() == "progress.md") {
        let text = fs::read_text(ledger.path())?.unwrap_or_default();
        let plan = text.lines().next().and_then(|line| line.split_once("plan:")).map(|(_, plan)| plan.trim());
        if plan.is_none_or(|plan| fs::resolve(&root.join(plan)) != fs::resolve(&root.join(file))) {
            continue;
        }
        for (key, _) in text.lines().filter_map(|line| line.trim_start_matches(['-', ' ']).split_once(": complete")) {
            draft.entries.iter_mut().filter(|entry| entry.key == key).for_each(|entry| entry.done = true);
        }
    }
    Ok(())
}
