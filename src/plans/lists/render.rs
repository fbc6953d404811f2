//! Writing a plan in our format, so that other people's text in it stays text.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use itertools::Itertools;

use crate::plans::heading::task_id;
use crate::plans::plan::{self, Plan, Task};
use crate::plans::{Citation, Surroundings, markdown};

/// `plan::read` reads this back to the same tasks, except that:
/// - the steps and the preamble come back inside a code fence;
/// - a task in a layer that cites nothing cites the layer's nearest example, which is what `around` is for;
/// - a task with no check is a fault, so fill those in first, with commands that passed [`check_command`].
pub fn render(title: &str, plan: &Plan, around: &Surroundings) -> String {
    let mut page = format!("# {}\n", self::title(title));
    if markdown::lines_of(&page).iter().any(|line| task_id(line).is_some()) {
        page.insert_str(2, "Plan: ");
    }
    page += &quoted(&plan.preamble);
    for task in &plan.tasks {
        let mut lines = vec![format!("\n### Task {}: {}", task.id, self::title(&task.title))];
        lines.push(format!("Files: {}", text::codes(&task.files)));
        lines.extend(citations(task, around).iter().map(|citation| match citation {
            Citation::Examples(paths) => format!("Conforms to: {}", text::codes(paths)),
            Citation::Precedent(paths) => format!("Conforms to (project precedent): {}", text::codes(paths)),
            Citation::PerUser(words) => format!("Shape per user: {}", inline(words)),
        }));
        lines.extend(task.kind.map(|kind| format!("Kind: {}", format!("{kind:?}").to_lowercase())));
        lines.extend((!task.after.is_empty()).then(|| format!("After: {}", task.after.iter().join(", "))));
        lines.push(format!("Done when: {}", done_when(task)));
        lines.extend(task.verify.iter().map(|command| verify_line(command)));
        lines.extend(task.reproduce.iter().map(|reproduce| format!("Reproduce: {reproduce}")));
        page += &format!("{}\n{}", lines.join("\n"), quoted(&task.steps));
    }
    page
}

/// `words` in a code fence, where nothing is read as a heading, a label or a comment.
fn quoted(words: &str) -> String {
    if words.trim().is_empty() { String::new() } else { format!("\n{}\n", text::fenced("markdown", words)) }
}

fn inline(words: &str) -> String {
    text::one_line(words).replace("<!--", "&lt;!--")
}

/// `words` in a form that a heading gives back unchanged.
pub fn title(words: &str) -> String {
    let words = inline(words);
    let is_trimmed = markdown::after_separator(&words) != words || words.ends_with(['*', '_', '#', ':']);
    match () {
        _ if markdown::is_placeholder(&words) => format!("Untitled “{words}”").replace(" “”", ""),
        _ if is_trimmed => format!("“{words}”"),
        _ => words,
    }
}

pub fn done_when(task: &Task) -> String {
    match markdown::is_placeholder(&inline(&task.done_when)) {
        true => inline(&format!("This is carried out: {}", task.title)),
        false => inline(&task.done_when),
    }
}

fn citations(task: &Task, around: &Surroundings) -> Vec<Citation> {
    if !task.conforms.is_empty() {
        return task.conforms.clone();
    }
    let layered: Vec<_> = task.files.iter().filter_map(|file| Some((file, around.pack.layer_of(file)?))).collect();
    let mut examples: Vec<String> = layered
        .iter()
        .filter_map(|(file, layer)| Some(around.pack.examples_for(layer, file).first()?.to_string()))
        .collect();
    examples.sort();
    examples.dedup();
    match (layered.is_empty(), examples.is_empty()) {
        (true, _) => Vec::new(),
        (false, true) => vec![Citation::PerUser("as the task list describes it".into())],
        (false, false) => vec![Citation::Examples(examples)],
    }
}

/// A line break stays a control character, which the reader refuses. As a space it would make another command.
fn verify_line(command: &str) -> String {
    format!("Verify: {}", text::code(&command.trim().replace('\n', "\u{b}")))
}

/// Why `command` cannot be a task's check, and the fix.
pub fn flaw(command: &str, around: &Surroundings) -> Option<(String, String)> {
    if command.trim().contains('\n') {
        return Some((
            "a check cannot span lines".into(),
            "join its commands with `&&`, or put them in a script".into(),
        ));
    }
    let (plan, faults) = plan::read(&format!("# Task 1: a\n{}", verify_line(command)), "", around);
    if plan.tasks.first().is_some_and(|task| task.verify == [command.trim()]) {
        return None;
    }
    let fault = faults.into_iter().find(|fault| fault.line == Some(2) && !command.contains("<!--"));
    let unwritable = || ("this command cannot be written on a `Verify` line".into(), "put it in a script".into());
    Some(fault.map_or_else(unwritable, |fault| (fault.message, fault.fix)))
}

/// Refuses a command, such as that of `--verify`, that a plan could not hold as a check.
pub fn check_command(command: &str, around: &Surroundings) -> Result<()> {
    let refusal = |(why, fix)| Problem::usage(format!("{} is no check: {why}", text::code(command))).hint(fix);
    flaw(command, around).map_or(Ok(()), |flaw| Err(refusal(flaw).into()))
}

/// `path` as a `Files` line gives it back, or why it cannot stand there.
pub fn writable(path: &str, around: &Surroundings) -> Result<String, String> {
    if path.starts_with("~/") || path.starts_with('$') {
        return Err("lies outside the project".into());
    }
    let path = plan::writable_pattern(path, around.root)?;
    let is_plain = !path.contains(|c: char| c.is_control() || c == '`') && !path.contains("<!--");
    match is_plain && markdown::paths(&text::code(&path)) == [path.as_str()] {
        true => Ok(path),
        false => Err("does not read as one path".into()),
    }
}
