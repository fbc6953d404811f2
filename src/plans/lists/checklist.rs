//! Lists in which a task is a check box: open-ralph-wiggum, spec-kit and OpenSpec.

use std::sync::LazyLock;

use gatewalk_sys::error::Fault;
use gatewalk_sys::text;
use regex::Regex;

use super::Format;
use super::boxes::{self, Mark, Page, check_box, heading, regex};
use super::entry::{Draft, Entry};
use crate::plans::markdown::{Line, Region};
use crate::plans::plan::{MAX_TASKS, Task};

/// How much of the prose under a heading each of its tasks repeats.
const MAX_CONTEXT_BYTES: usize = 2000;

/// The id at the start of a box's text, and the text after it and its tags.
pub fn label(text: &str, format: Format) -> Option<(&str, &str)> {
    static SPEC_KIT: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^[*\[]*(T-?\d+(?:[.-]\d+)*[a-zA-Z]?)\b[*\]:.]*(?:\s*\[(?:P|US[^\]]*)\]\**)*\s*(?:[-–—:]\s)?(.*)")
    });
    static OPEN_SPEC: LazyLock<Regex> = LazyLock::new(|| regex(r"^\**(\d+(?:\.\d+)+[a-z]?)[*:.]*\s(.*)"));
    let found = match format {
        Format::SpecKit => SPEC_KIT.captures(text),
        Format::OpenSpec => OPEN_SPEC.captures(text),
        _ => None,
    }?;
    Some((found.get(1)?.as_str(), found.get(2)?.as_str()))
}

#[derive(Default)]
struct Section<'a> {
    level: usize,
    parent: usize,
    /// The section's heading, and the prose that is no part of a task.
    lines: Vec<&'a Line<'a>>,
    has_tasks: bool,
}

struct Item<'a> {
    section: usize,
    /// The box, and what is indented below it.
    lines: Vec<&'a Line<'a>>,
}

pub fn parse(text: &str, file: &str, format: Format) -> Draft {
    let page = Page::read(text, file);
    let (sections, items) = outline(&page.lines, format);
    let first_task = items.first().map_or(0, |item| item.lines[0].number);
    // What follows spec-kit's tasks is advice on running them with its own commands.
    let is_shared = |line: &&Line| format != Format::SpecKit || line.number < first_task;
    let general = sections.iter().filter(|section| section.level <= 1 || !section.has_tasks);
    let general = general.flat_map(|section| &section.lines[usize::from(section.level == 1)..]);
    let mut draft = Draft {
        title: page.title(),
        preamble: boxes::unticked(general.copied().filter(is_shared)),
        faults: page.faults.clone(),
        ..Draft::default()
    };
    let contexts: Vec<String> = sections
        .iter()
        .map(|section| text::clip(&boxes::unticked(section.lines.clone()), MAX_CONTEXT_BYTES).into())
        .collect();
    for item in items.iter().take(MAX_TASKS + 1) {
        let Some(mut entry) = entry(item, format) else { continue };
        let mark = check_box(item.lines[0]).map(|found| found.mark);
        if mark == Some(Mark::Unknown) {
            let fix = "write `[x]` if the task is done or not wanted, else `[ ]`";
            draft.faults.push(Fault::new(file, entry.line, "it is not clear what this box's mark means", fix));
        } else if entry.task.title.is_empty() && item.lines[1..].iter().all(|line| line.is_blank()) {
            draft.faults.push(Fault::new(file, entry.line, "this task is empty", "say what to do, or delete the line"));
        }
        let mut at = item.section;
        while sections[at].level > 1 {
            entry.task.steps = format!("{}\n\n{}", contexts[at], entry.task.steps);
            at = sections[at].parent;
        }
        draft.entries.push(entry);
    }
    draft
}

fn outline<'a>(lines: &'a [Line<'a>], format: Format) -> (Vec<Section<'a>>, Vec<Item<'a>>) {
    let (mut sections, mut items) = (vec![Section::default()], Vec::<Item>::new());
    // The indent of the task that is being read.
    let mut open: Option<usize> = None;
    for line in lines {
        let section = sections.len() - 1;
        let is_inside =
            open.is_some_and(|indent| line.indent() > indent || line.is_blank() || line.region == Region::Code);
        let is_task = check_box(line).is_some_and(|found| match format {
            Format::SpecKit => label(found.text, format).is_some(),
            _ => !is_inside,
        });
        if is_task {
            open = Some(line.indent());
            items.push(Item { section, lines: vec![line] });
            let mut at = section;
            while !std::mem::replace(&mut sections[at].has_tasks, true) {
                at = sections[at].parent;
            }
        } else if let Some(item) =
            items.last_mut().filter(|_| is_inside || open.is_some() && line.region == Region::Fence)
        {
            item.lines.push(line);
        } else if let Some((level, _)) = heading(line) {
            let mut parent = section;
            while sections[parent].level >= level {
                parent = sections[parent].parent;
            }
            open = None;
            sections.push(Section { level, parent, lines: vec![line], has_tasks: false });
        } else {
            open = None;
            sections[section].lines.extend((line.region != Region::Prose || line.text.trim() != "---").then_some(line));
        }
    }
    (sections, items)
}

fn entry(item: &Item, format: Format) -> Option<Entry> {
    let (head, lines) = (item.lines[0], || item.lines.iter().copied());
    let found = check_box(head)?;
    let plain = boxes::without_bold(found.text);
    let (id, words) = label(&plain, format).unwrap_or(("", &plain));
    let steps = boxes::unticked(lines());
    let mut needs = boxes::needs(&steps);
    needs.retain(|need| need.first.starts_with(['T', 't']) == (format == Format::SpecKit));
    Some(Entry {
        line: head.number,
        label: id.into(),
        // Only spec-kit's ids outlast the insertion of a task.
        key: if format == Format::SpecKit { id.into() } else { text::one_line(words) },
        task: Task { title: words.trim().into(), steps, ..Task::default() },
        done: if format == Format::OpenSpec { boxes::all_ticked(lines()) } else { found.mark == Mark::Done },
        rank: -i64::from(found.mark == Mark::Started),
        needs,
        edits: boxes::ticks(lines(), if format == Format::SpecKit { "[X]" } else { "[x]" }),
        ..Entry::default()
    })
}
