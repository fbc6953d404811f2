//! Our own plans, in which a run lets `Files`, `Done when`, `Verify` and `Conforms to` be missing.

use std::sync::LazyLock;

use gatewalk_sys::error::Fault;
use regex::Regex;

use super::boxes::{self, Page, regex};
use super::entry::{Draft, Entry, Need};
use crate::plans::markdown::{self, Line};
use crate::plans::{Surroundings, plan};

pub fn task_number(line: &Line) -> Option<u32> {
    static TASK: LazyLock<Regex> = LazyLock::new(|| regex(r"^\P{Alphabetic}*(?i-u:x\])?\s*(?i-u:task)\s*#*([0-9]+)"));
    TASK.captures(line.heading()?.1)?[1].parse().ok()
}

/// Where the tasks stand and how far they are, without their content.
pub fn outline(text: &str, file: &str) -> Draft {
    let page = Page::own(text, file);
    let mut draft = Draft::default();
    for lines in page.lines.chunk_by(|_, next| task_number(next).is_none()) {
        let Some(id) = task_number(&lines[0]) else {
            let title = lines.iter().filter_map(Line::heading).find(|(level, _)| *level == 1);
            draft.title = title.map_or("", |(_, words)| words).into();
            continue;
        };
        let level = lines[0].heading().map_or(0, |(level, _)| level.min(6));
        let is_field = |words: &str| ["files", "done when", "verify"].contains(&&*words.to_lowercase());
        let stays = |line: &&Line| line.heading().is_none_or(|(other, words)| other > level || is_field(words));
        let lines = &lines[..=lines[1..].iter().take_while(stays).count()];
        draft.entries.push(Entry {
            line: lines[0].number,
            label: id.to_string(),
            key: format!("Task {id}"),
            done: boxes::all_ticked(lines),
            edits: page.ticks(lines, "[x]"),
            ..Entry::default()
        });
    }
    draft
}

pub fn read(text: &str, file: &str, around: &Surroundings) -> Draft {
    let (plan, mut faults) = plan::read(text, file, around);
    let is_omission = |fault: &Fault| fault.message.starts_with("task ") && fault.message.contains(" has no `");
    faults.retain(|fault| !is_omission(fault));
    let mut draft = Draft { preamble: plan.preamble, ..outline(text, file) };
    for (entry, mut task) in draft.entries.iter_mut().zip(plan.tasks) {
        task.steps = task.steps.lines().map(markdown::unticked).collect::<Vec<_>>().join("\n");
        entry.files = task.files.drain(..).map(|path| (entry.line, path)).collect();
        entry.needs = task.after.iter().map(Need::one).collect();
        entry.task = task;
    }
    if !faults.is_empty() {
        return Draft { faults, ..Draft::default() };
    }
    draft
}
