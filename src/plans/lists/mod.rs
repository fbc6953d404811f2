//! Task lists, ours and other tools': reading one as a plan, and writing a task's status back.

mod boxes;
mod checklist;
mod detect;
mod entry;
mod expectation;
mod headed;
mod own;
mod prd;
mod render;
mod shortened;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::{fs, text};
use itertools::Itertools;
pub use render::{check_command, render, writable};
use serde::{Deserialize, Serialize};
use strum::Display;

use self::entry::Draft;
use crate::plans::Surroundings;
use crate::plans::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Gatewalk,
    #[strum(to_string = "open-ralph-wiggum")]
    Ralph,
    #[strum(to_string = "prd.json")]
    Prd,
    #[strum(to_string = "spec-kit")]
    SpecKit,
    OpenSpec,
    #[strum(to_string = "superpowers")]
    Superpowers,
    #[strum(to_string = "ralphex")]
    Ralphex,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct List {
    pub format: Format,
    pub title: String,
    /// Every task, finished or not, in the order of work. Marking one done changes no task's id or text.
    pub plan: Plan,
    pub finished: Vec<u32>,
    /// The open tasks for which the file has a mark to set.
    pub markable: Vec<u32>,
    /// The key that [`mark_done`] takes for each task, by task id.
    pub keys: BTreeMap<u32, String>,
}

/// Reads a task list of any format. A task with no files gets `**`, and one with no check an empty `verify`.
pub fn read(text: &str, file: &str, around: &Surroundings) -> Result<List> {
    let text = fs::decode(text.as_bytes());
    let format = detect::format(&text, file);
    if let Some((line, heading)) = detect::unknown_task_heading(&text, file, format) {
        let message = format!(
            "{file}:{line}: no heading opens a task, and {} is not known as one",
            text::code(&text::one_line(&heading))
        );
        return Err(Problem::new(message).hint("start each task's heading like `### Task 1:`").into());
    }
    let Some(format) = format else {
        let hint = "write each as `- [ ] what to do`, or under a heading like `### Task 1: Add the repository`";
        let cause = text::invisible_cause(&text, file).map(|cause| format!("\n{cause}")).unwrap_or_default();
        return Err(Problem::new(format!("{file} holds no task{cause}")).hint(hint).into());
    };
    let mut draft = match format {
        Format::Gatewalk => own::read(&text, file, around),
        _ => parse(&text, file, format),
    };
    if format == Format::Superpowers {
        headed::apply_ledger(&mut draft, file, around.root)?;
    }
    if draft.title.is_empty() {
        draft.title = Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into();
    }
    draft.finish(format, file, around).map_err(|faults| refusal(&text, file, format, faults).into())
}

fn parse(text: &str, file: &str, format: Format) -> Draft {
    match format {
        Format::Gatewalk => own::outline(text),
        Format::Prd => prd::parse(text, file),
        Format::Superpowers | Format::Ralphex => headed::parse(text, file),
        Format::Ralph | Format::SpecKit | Format::OpenSpec => checklist::parse(text, file, format),
    }
}

fn refusal(text: &str, file: &str, format: Format, mut faults: Vec<Fault>) -> Problem {
    faults.sort_by_key(|fault| fault.line);
    let faults = super::markdown::with_invisible_cause(text, file, faults);
    let count = text::count(faults.len(), "fault");
    Problem::new(format!("{file} ({format}) has {count} to fix:\n{}", faults.iter().join("\n")))
}

/// A range of the list's text, and what takes its place.
type Edit = (Range<usize>, &'static str);

/// `bytes` with the tasks of `keys` marked as done, and nothing else changed.
pub fn mark_done(bytes: &[u8], format: Format, keys: &[&str]) -> Result<Vec<u8>> {
    let whole = str::from_utf8(bytes).map_err(|_| {
        Problem::new("the task list is not saved as UTF-8").hint("save it as UTF-8, or mark the task as done yourself")
    })?;
    let text = whole.trim_start_matches('\u{feff}');
    let draft = parse(text, "the task list", format);
    let (found, mut edits) = (draft.keys(), Vec::new());
    for key in keys {
        let Some(at) = found.iter().position(|found| found == key) else {
            let why = draft.faults.first().map_or(String::new(), |fault| format!("\n{fault}"));
            let message = format!("the task list no longer holds {}{why}", text::code(key));
            return Err(Problem::new(message).hint("mark that task as done yourself").into());
        };
        edits.extend(&draft.entries[at].edits);
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup();
    let (mut marked, mut copied) = (whole[..whole.len() - text.len()].to_owned(), 0);
    for (range, new) in edits {
        marked.extend([&text[copied..range.start], new]);
        copied = range.end;
    }
    Ok((marked + &text[copied..]).into())
}
