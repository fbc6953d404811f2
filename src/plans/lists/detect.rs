//! Telling the formats apart by their content, with the path as a hint.

use super::boxes::{Page, check_box};
use super::{Format, checklist, headed};
use crate::plans::heading::{TaskHeading, task_id};
use crate::plans::markdown::Line;

/// The format of `text`; `None` if it holds no task of any format.
pub fn format(text: &str, file: &str) -> Option<Format> {
    let path = file.to_lowercase().replace('\\', "/");
    if text.trim_start().starts_with('{') || path.ends_with(".json") {
        return Some(Format::Prd);
    }
    let page = Page::read(text, file);
    let any = |test: &dyn Fn(&Line) -> bool| page.lines.iter().any(test);
    let has = |label: &str| {
        any(&|line| {
            line.field(label).is_some() || line.heading().is_some_and(|(_, words)| words.eq_ignore_ascii_case(label))
        })
    };
    let boxes: Vec<_> = page.lines.iter().filter_map(check_box).collect();
    let labelled = |format| boxes.iter().filter(|found| checklist::label(found.text, format).is_some()).count();
    let (is_ours, is_headed) =
        (any(&|line| task_id(line).is_some()), any(&|line| headed::task_heading(line).is_some()));
    let is_superpowers =
        text.contains("superpowers:") || path.contains("superpowers/") || has("run") && has("expected");
    let is_ralphex = any(&headed::opens_checks);
    // In a list of files beside "Modify:", "Verify:" names a file to look at.
    let lists_files = has("create") || has("modify");
    let is_check = |line: &Line| {
        line.field("verify").is_some_and(|value| value.starts_with('`')) && !(lists_files && line.item().is_some())
    };
    let mut in_tasks = page.lines.iter().skip_while(|line| task_id(line).is_none());
    let has_our_lines = in_tasks.any(|line| line.field("done when").is_some())
        || any(&is_check)
        || any(&|line| line.field("after").is_some_and(|value| value.starts_with(|c: char| c.is_ascii_digit())));
    let is_ralph = path.ends_with("ralph-tasks.md") || page.title().eq_ignore_ascii_case("ralph tasks");
    // A plain checklist in another language may be grouped under such headings, and each of its boxes is a task.
    let is_plan = is_superpowers || is_ralphex || has_our_lines || has("files") || boxes.is_empty();
    let counts = is_plan || any(&|line| TaskHeading::of(line).is_some_and(|heading| heading.is_english));
    let (is_ours, is_headed) = (is_ours && counts, is_headed && counts);
    Some(match () {
        _ if is_ralph && !boxes.is_empty() => Format::Ralph,
        _ if is_ours && has("done when") && has("verify") => Format::Gatewalk,
        _ if is_headed && is_ralphex => Format::Ralphex,
        _ if is_headed && is_superpowers => Format::Superpowers,
        _ if is_ours && has_our_lines => Format::Gatewalk,
        _ if labelled(Format::SpecKit) > 0
            && (path.ends_with("tasks.md") || !is_headed && labelled(Format::SpecKit) * 4 > boxes.len()) =>
        {
            Format::SpecKit
        }
        _ if path.contains("openspec/") && !boxes.is_empty() => Format::OpenSpec,
        _ if is_headed && (!is_ours || !boxes.is_empty()) => Format::Ralphex,
        _ if is_ours => Format::Gatewalk,
        _ if labelled(Format::OpenSpec) > 0 => Format::OpenSpec,
        // A block left open may hide the tasks, and the reader names its line.
        _ if !boxes.is_empty() || !page.faults.is_empty() => Format::Ralph,
        _ => return None,
    })
}

/// The first numbered heading, like `### Tehtävä 1: ...`, of a plan in which none is known as a task. As a checklist, each
/// of their steps would be taken for a task.
pub fn unknown_task_heading(text: &str, file: &str, format: Option<Format>) -> Option<(usize, String)> {
    let is_plan = format.is_none() || (format == Some(Format::Ralph) && text.contains("superpowers:"));
    let page = is_plan.then(|| Page::read(text, file))?;
    let numbered = |line: &Line| {
        let (level, words) = line.heading()?;
        let start = words.split([':', '：']).next()?;
        let is_numbered = start.contains(|it: char| it.is_numeric() || "一二三".contains(it));
        (is_numbered && (2..=6).contains(&level)).then(|| (line.number, start.to_owned()))
    };
    page.lines.iter().find_map(numbered)
}
