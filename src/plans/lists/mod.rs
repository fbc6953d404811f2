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
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::{fs, text};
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
    /// By task id, what [`mark_done`] takes.
    pub keys: BTreeMap<u32, String>,
}

/// A task with no files gets `**`, and one with no check an empty `verify`.
pub fn read(text: &str, file: &str, around: &Surroundings) -> Result<List> {
    let text = fs::decode(text.as_bytes());
    if let Some(fault) = hidden_tasks(&text, file) {
        return Err(Problem::new(fault.to_string()).into());
    }
    let Some(format) = detect::format(&text, file) else {
        let hint = "write each as `- [ ] what to do`, or under a heading like `### Task 1: Add the repository`";
        return Err(Problem::new(format!("{file} holds no task")).hint(hint).into());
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
    draft.finish(format, file, around).map_err(|faults| refusal(file, format, faults).into())
}

/// Characters that an editor does not show, and behind which a task would be skipped.
fn hidden_tasks(text: &str, file: &str) -> Option<Fault> {
    let mut tasks = (1..).zip(text.lines()).filter(|(_, line)| line.contains("[ ]") || line.contains("# Task"));
    tasks.find_map(|(number, line)| match line.trim() {
        line if line.starts_with('\x1b') => {
            Some(Fault::new(file, number, "this line starts with a terminal's colour code", "take it out"))
        }
        line if line.contains('\r') => {
            Some(Fault::new(file, number, "lines end in CR alone", "save the file with LF or CRLF line ends"))
        }
        _ => None,
    })
}

fn parse(text: &str, file: &str, format: Format) -> Draft {
    match format {
        Format::Gatewalk => own::outline(text, file),
        Format::Prd => prd::parse(text, file),
        Format::Superpowers | Format::Ralphex => headed::parse(text, file),
        Format::Ralph | Format::SpecKit | Format::OpenSpec => checklist::parse(text, file, format),
    }
}

fn refusal(file: &str, format: Format, mut faults: Vec<Fault>) -> Problem {
    faults.sort_by_key(|fault| fault.line);
    let shown: Vec<_> = faults.iter().map(Fault::to_string).collect();
    let count = text::count(faults.len(), "fault");
    Problem::new(format!("{file} ({format}) has {count} to fix:\n{}", shown.join("\n")))
}

/// ASCII text that takes the place of a range, which begins and ends with an ASCII character.
type Edit = (Range<usize>, &'static str);

/// `bytes` with the task of `key` marked as done, and nothing else changed.
pub fn mark_done(bytes: &[u8], format: Format, key: &str) -> Result<Vec<u8>> {
    let (text, encoding, _) = encoding_rs::UTF_8.decode(bytes);
    let draft = parse(&text, "the task list", format);
    let Some(at) = draft.keys().iter().position(|found| found == key) else {
        let why = draft.faults.first().map_or(String::new(), |fault| format!("\n{fault}"));
        let message = format!("the task list no longer holds {}{why}", text::code(key));
        return Err(Problem::new(message).hint("mark that task as done yourself").into());
    };
    let encode = |ascii: u8| match encoding {
        _ if encoding == encoding_rs::UTF_16LE => vec![ascii, 0],
        _ if encoding == encoding_rs::UTF_16BE => vec![0, ascii],
        _ => vec![ascii],
    };
    let (width, zero) = (encode(0).len(), encode(1).iter().position(|&byte| byte == 0));
    let is_ascii = |unit: &[u8]| unit.is_ascii() && zero.is_none_or(|at| unit.get(at) == Some(&0));
    // Decoding keeps every ASCII character, even amid bytes that are no UTF-8, so they pair up in order.
    let in_text = text.bytes().enumerate().filter(|(_, byte)| byte.is_ascii()).map(|(at, _)| at);
    let in_bytes = bytes.chunks(width).enumerate().filter(|(_, unit)| is_ascii(unit)).map(|(at, _)| at * width);
    let mut pairs = in_text.zip(in_bytes).peekable();
    let mut place = |offset: usize| {
        while pairs.next_if(|&(at, _)| at < offset).is_some() {}
        pairs.peek().map_or(bytes.len(), |&(_, place)| place)
    };
    let (mut marked, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for (range, new) in &draft.entries[at].edits {
        marked.extend(&bytes[copied..place(range.start)]);
        marked.extend(new.bytes().flat_map(encode));
        copied = place(range.end - 1) + width;
    }
    marked.extend(&bytes[copied..]);
    Ok(marked)
}
