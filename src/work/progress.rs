//! `progress.md`: written from the log, except for its notes, which are anyone's to edit.

use std::fmt::Write;

use anyhow::Result;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, text};

use super::change::{Change, Phase, Stage};
use super::status;
use super::summary::Summary;
use crate::plans::plan_path;

const NOTES: &str = "## Notes";
const MAX_SHOWN_BYTES: usize = 3000;

pub fn path(change: &str) -> String {
    format!("{STATE}/{change}/progress.md")
}

/// The part above the notes' heading and the part below it.
fn split(progress: &str) -> Option<(&str, &str)> {
    let mut at = 0;
    progress.split_inclusive('\n').find_map(|line| {
        let start = at;
        at += line.len();
        let is_heading = line.starts_with("##") && line.trim_start_matches('#').trim().eq_ignore_ascii_case("notes");
        is_heading.then(|| (&progress[..start], &progress[at..]))
    })
}

/// The notes, or the end of long ones.
pub fn latest_notes(project: &Project, change: &str) -> Result<String> {
    let progress = fs::read_text(&project.path(&path(change)))?.unwrap_or_default();
    let notes = split(&progress).map_or("", |(_, notes)| notes).trim();
    let start = notes.ceil_char_boundary(notes.len().saturating_sub(MAX_SHOWN_BYTES));
    Ok(format!("{}{}", if start > 0 { "[cut] " } else { "" }, &notes[start..]))
}

fn bullet(note: &str) -> String {
    format!("- {}\n", note.trim().replace('\n', "\n  "))
}

pub fn add_note(project: &Project, change: &str, note: &str) -> Result<()> {
    let file = project.path(&path(change));
    let progress = fs::read_text(&file)?.unwrap_or_default();
    fs::write_atomic(&file, format!("{}\n{}", progress.trim_end(), bullet(note)))
}

pub(super) fn write(project: &Project, change: &Change, phase: Phase, summary: &Summary) -> Result<()> {
    let file = project.path(&path(&change.name));
    let old = fs::read_text(&file)?;
    let head = render(change, phase, summary);
    let notes = match old.as_deref().map(|old| (old, split(old))) {
        Some((_, Some((old_head, _)))) if old_head == head => return Ok(()),
        Some((_, Some((_, notes)))) => notes.to_owned(),
        // With the heading gone, nobody can say which part is the notes, so all of it is kept as such.
        Some((old, None)) => old.lines().map(|line| format!("> {line}\n")).collect(),
        None => change.notes.iter().map(|note| bullet(note)).collect(),
    };
    fs::write_atomic(&file, format!("{head}{NOTES}\n{notes}"))
}

fn render(change: &Change, phase: Phase, summary: &Summary) -> String {
    let name = &change.name;
    let (phase_word, next) = match change.stage {
        Stage::Dropped => ("dropped".into(), "None.".into()),
        Stage::Done => ("done".into(), "The person reads the diff and commits it.".into()),
        _ if change.parked.is_some() => {
            (format!("{phase} (parked)"), format!("Resume it with `gatewalk switch {name}`."))
        }
        _ => (phase.to_string(), summary.next_step()),
    };
    let green = change.last_green.as_ref().map_or("none yet in this change".into(), |(at, tree, commands)| {
        format!("{} on tree {tree} at {}", text::short_list(commands), at.strftime("%Y-%m-%d %H:%M UTC"))
    });
    let mut page = format!(
        "# {}\n\nGatewalk writes this file from its log. Only the notes at the end are kept as edited.\n\n\
         - Phase: {phase_word}\n- Spec: {}\n- Plan: {}\n- Last green check: {green}\n- Next: {next}\n\n",
        text::escaped(&change.title),
        change.spec_file(),
        plan_path(name),
    );
    let tasks = status::tasks(change, phase, summary.worktree.seen.as_ref().map(|seen| &seen.tree));
    if !tasks.is_empty() {
        page += "## Tasks\n\n| # | Task | State |\n|---|---|---|\n";
        for task in &tasks {
            // Writing to a string cannot fail.
            let _ = writeln!(page, "| {} | {} | {} |", task.id, text::escaped(&task.title), task.state);
        }
        page += "\n";
    }
    if !change.decisions.is_empty() {
        page += "## Decisions\n\n";
        page.extend(change.decisions.iter().map(|decision| bullet(&text::clip(&text::one_line(decision), 600))));
        page += "\n";
    }
    if !change.taken_out.is_empty() {
        page += "## Taken out\n\n";
        page.extend(change.taken_out.iter().map(|taken| bullet(&text::one_line(&taken.to_string()))));
        page += "\n";
    }
    page
}
