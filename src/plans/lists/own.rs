//! Our own plans, in which a run lets `Files`, `Done when`, `Verify` and `Conforms to` be missing.

use itertools::Itertools;

use super::boxes;
use super::entry::{Draft, Entry, Need};
use crate::plans::Surroundings;
use crate::plans::markdown::{self, Line};
use crate::plans::plan::{self, Labels, TaskSection};

/// Where the tasks stand and how far they are, without their content.
pub fn outline(text: &str) -> Draft {
    let lines = markdown::lines_of(text);
    let (above, sections) = plan::sections(&lines);
    let title = above.iter().filter_map(Line::heading).find(|(level, _)| *level == 1).map_or("", |(_, words)| words);
    Draft { title: title.into(), entries: sections.iter().map(status).collect(), ..Draft::default() }
}

fn status(section: &TaskSection) -> Entry {
    Entry {
        line: section.lines[0].number,
        label: section.id.to_string(),
        key: format!("Task {}", section.id),
        done: boxes::all_ticked(section.lines),
        edits: boxes::ticks(section.lines, "[x]"),
        ..Entry::default()
    }
}

pub fn read(text: &str, file: &str, around: &Surroundings) -> Draft {
    let (preamble, entries, faults) = plan::read_with(text, file, around, Labels::Optional, |section, mut task| {
        task.steps = task.steps.lines().map(markdown::unticked).join("\n");
        let entry = status(section);
        let files = task.files.drain(..).map(|path| (entry.line, path)).collect();
        Entry { files, needs: task.after.iter().map(Need::one).collect(), task, ..entry }
    });
    match faults.is_empty() {
        true => Draft { preamble, entries, ..outline(text) },
        false => Draft { faults, ..Draft::default() },
    }
}
