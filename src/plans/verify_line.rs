//! The commands of a `Verify` line. The person approves them, and Gatewalk then runs them unasked.

use std::path::Path;

use gatewalk_shell::{self as shell, Effect};

use super::markdown;

pub const CANNOT_FAIL: &str = "cannot fail, so it proves nothing";
pub const MAKE_IT_FAIL: &str =
    "give a command that ends with the status of a real check: no `true`, last `echo`, `|| echo` or `&`";

/// What is wrong, and its fix.
type Flaw = (String, &'static str);

pub fn commands(value: &str, root: &Path) -> Result<Vec<String>, Flaw> {
    let mut spans = markdown::code_spans(value);
    let joins = |lead: &str| matches!(lead.trim_matches([' ', ',', ';']), "" | "&&" | "and" | "then" | "and then");
    if spans.iter().skip(1).any(|(lead, _)| !joins(lead)) || (spans.is_empty() && value.contains('`')) {
        return Err(("it is not clear what `Verify` runs".into(), "give only the command, in one pair of backticks"));
    }
    if spans.is_empty() {
        spans.push(("", if reads_as_prose(value) { "" } else { value }));
    }
    let mut commands: Vec<String> = Vec::new();
    for (lead, command) in spans {
        let command = shell::without_comment(command);
        match commands.last_mut() {
            Some(last) if lead.contains("&&") || last.starts_with("cd ") => *last += &format!(" && {command}"),
            _ => commands.push(command.into()),
        }
    }
    commands.iter().find_map(|command| flaw(command, root)).map_or(Ok(commands), Err)
}

fn reads_as_prose(value: &str) -> bool {
    let first = value.split_whitespace().next().unwrap_or_default();
    let is_sentence = first.starts_with(|c: char| c.is_uppercase() || !c.is_ascii()) && !first.contains('=');
    is_sentence || ["none", "n/a", "manual", "manually"].contains(&first.trim_end_matches(['.', ':']))
}

fn flaw(command: &str, root: &Path) -> Option<Flaw> {
    if command.is_empty() {
        return Some(("`Verify` names no command".into(), "give one in backticks that fails until the task is done"));
    }
    // The person approves what they are shown, so nothing in it may be invisible.
    if command.contains(|c: char| c.is_control() && c != '\t') {
        return Some(("`Verify` holds a control character".into(), "take it out"));
    }
    if shell::cannot_fail(command) {
        return Some((format!("`Verify` {CANNOT_FAIL}"), MAKE_IT_FAIL));
    }
    if let Some(filter) = shell::closing_filter(command).filter(|_| !command.contains("pipefail")) {
        return Some((
            format!("`Verify` pipes its output into `{filter}`"),
            "take that off; Gatewalk shortens the output itself",
        ));
    }
    shell::effects(command, &shell::Place { cwd: root, home: None }).into_iter().find_map(|effect| match effect {
        Effect::Git { action, dir, .. } if dir.as_ref().is_none_or(|dir| dir.starts_with(root)) => {
            Some((format!("`Verify` would run {action}"), "take it out: the person commits"))
        }
        _ => None,
    })
}
