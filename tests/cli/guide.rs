//! The guide's commands, run in order, print what the guide says.

use crate::common::{GATEWALK, Ran, Sandbox};

const GUIDE: &str = include_str!("../../docs/guide.md");
const NEXT_COMMAND: &str = "@@ next command @@";

/// Each command of the `console` blocks, with the lines that follow it.
fn commands() -> Vec<(String, Vec<&'static str>)> {
    let blocks = GUIDE.split("```console\n").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let mut commands: Vec<(String, Vec<_>)> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (_, Some((command, _))) if command.contains("<<'EOF'") && !command.ends_with("\nEOF") => {
                *command += &format!("\n{line}");
            }
            (Some(command), _) => commands.push((command.into(), Vec::new())),
            (None, last) => last.unwrap().1.push(line),
        }
    }
    commands
}

/// `...` stands for any text, and on a line of its own for any number of lines.
fn pattern(lines: &[&str]) -> regex::Regex {
    let line = |line: &&str| match *line {
        "..." => "(.*\n)*".into(),
        _ => regex::escape(line).replace(r"\.\.\.", ".*") + "\n",
    };
    regex::Regex::new(&format!("^{}$", lines.iter().map(line).collect::<String>())).unwrap()
}

#[test]
fn the_guide_is_true() {
    let (sandbox, commands) = (Sandbox::new(), commands());
    std::os::unix::fs::symlink(GATEWALK, sandbox.bin.join("gatewalk")).unwrap();
    let script: String = commands.iter().map(|(command, _)| format!("{command}\necho '{NEXT_COMMAND}'\n")).collect();
    let ran = Ran::of(sandbox.command("sh").current_dir(&sandbox.base).args(["-c", &format!("exec 2>&1\n{script}")]));
    let printed: Vec<_> = ran.stdout.split_terminator(&format!("{NEXT_COMMAND}\n")).collect();
    assert_eq!(printed.len(), commands.len(), "{ran:?}");
    let is_wrong = |((_, lines), printed): &(&(_, Vec<_>), &str)| {
        !pattern(lines).is_match(printed) || printed.lines().any(|line| line.starts_with("error:"))
    };
    let wrong =
        commands.iter().zip(printed).filter(is_wrong).map(|((command, _), printed)| format!("$ {command}\n{printed}"));
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "the guide says otherwise than this:\n{wrong}");
}
