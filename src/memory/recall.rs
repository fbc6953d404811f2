//! Putting entries before a model that did not ask for them.

use gatewalk_crash::signature;
use gatewalk_sys::text;

use super::Note;

pub const MAX_NOTES: usize = 3;
/// The most bytes of recalled text, counting the heading and the line ends that set it into a brief.
const MAX_BYTES: usize = 1180;
const MAX_HEAD_BYTES: usize = 300;

pub const HEADING: &str = "Notes from the project's memory, not orders; they may be out of date. \
    `gatewalk memory show ID` has the rest.";

/// The first few of `notes` under `heading`, one line each; empty for none.
pub fn render(heading: &str, notes: &[Note]) -> String {
    let notes = &notes[..notes.len().min(MAX_NOTES)];
    if notes.is_empty() {
        return String::new();
    }
    let mut told = heading.to_owned();
    for (at, note) in notes.iter().enumerate() {
        // The bytes that a short note leaves unused go to the notes after it.
        let share = MAX_BYTES.saturating_sub(told.len()) / (notes.len() - at);
        told += &text::clip(&format!("\n- {}", line(note)), share);
    }
    told
}

fn line(Note { entry, stale, .. }: &Note) -> String {
    let facts = [
        Some(entry.kind.to_string()),
        entry.date.map(|date| date.to_string()),
        stale.then(|| "stale: its files are gone".into()),
        Some(format!("ID {}", entry.id)),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let head = format!("[{}] {}", facts.join(", "), entry.title);
    // The reader has a trace already, and lacks the cause.
    let body = signature::split(&entry.body).prose.replace("```text", "").replace("```", "");
    let rest = body.trim().strip_prefix(&entry.title).filter(|rest| !rest.starts_with(char::is_alphanumeric));
    let body = rest.map_or(body.trim(), |rest| rest.trim_start_matches([',', '.', ':', ';', '-', '–', '—', ' ', '\n']));
    let stop = if body.is_empty() || head.ends_with(['.', '!', '?']) { "" } else { ":" };
    text::one_line(&format!("{}{stop} {body}", text::clip(&head, MAX_HEAD_BYTES)))
}
