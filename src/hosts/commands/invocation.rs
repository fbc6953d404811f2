//! Finding the row for a call of `gatewalk`. The hook has no time to build clap's parser, so this reads the words itself.

use super::{CommandKind, Row, TABLE};

/// Every option that takes a value, in any command. Its value is never a subcommand or a flag.
#[rustfmt::skip]
pub const VALUE_OPTIONS: &[&str] = &[
    "-C", "--activity", "--agent", "--agent-command", "--apk", "--artifact", "--assignee", "--attempts", "--base",
    "--batch", "--board", "--body", "--branch", "--budget", "--crash", "--density", "--device", "--draft", "--fixture",
    "--font-scale", "--forbid", "--forge", "--format", "--from", "--glob", "--host", "--idle", "--ignore", "--image",
    "--instructions", "--jar", "--jobs", "--kind", "--launcher", "--limit", "--locale", "--mapping", "--max-branches",
    "--message", "--min-target", "--module", "--name", "--night", "--operation", "--out", "--package", "--patch-out", "--path", "--platform",
    "--query", "--ref", "--remote", "--repository", "--rule", "--shard", "--since", "--size", "--skill", "--skip",
    "--supersedes", "--theme", "--ticket", "--timeout", "--title", "--unchanged", "--until", "--variant", "--verify",
    "--wait", "--weakens", "--why", "--without",
];

/// These commands take every word after their first argument as text, even `--help`.
const TAKE_ANY_TEXT: [&str; 1] = ["note"];

/// What a call of `gatewalk` asks for.
#[derive(Debug, PartialEq, Eq)]
pub enum Invocation {
    /// The call prints help or the version, and runs no command.
    Help,
    Command(&'static Row),
    /// The host has to ask about this command, but a flag between its words hides it from the rule that says so:
    /// `api --json sync` matches the allow rule for `api`, and not the ask rule for `api sync`.
    HiddenFromAskRule(&'static Row),
    /// The table lacks the command. This holds the words up to the one that names none.
    Unknown(String),
    /// A variable or a substitution stands for the command, which could be one that some agent may not run.
    NotLiteral,
}

impl Invocation {
    /// `arguments` follow the program's name. `None` stands for a word that is not literal.
    pub fn read(arguments: &[Option<String>]) -> Self {
        let (mut command, mut options) = (String::new(), Vec::new());
        let mut words = arguments.iter().map(Option::as_deref);
        while let Some(word) = words.next() {
            match word {
                None if has_subcommands(&command) => return Self::any_below(&command),
                Some("--") if is_command(&command) => break,
                Some("-h" | "--help") => return Self::Help,
                _ if TAKE_ANY_TEXT.contains(&command.as_str()) => break,
                Some(option) if option.starts_with('-') => {
                    options.push(option.split_once('=').map_or(option, |(name, _)| name));
                    if takes_next_word(option) {
                        words.next();
                    }
                }
                Some(word) if has_subcommands(&command) => {
                    let longer = if command.is_empty() { word.into() } else { format!("{command} {word}") };
                    if is_command(&longer) || (!longer.is_empty() && has_subcommands(&longer)) {
                        command = longer;
                    } else if !is_command(&command) {
                        return if word == "help" { Self::Help } else { Self::Unknown(longer) };
                    }
                }
                _ => {}
            }
        }
        let rows =
            TABLE.iter().filter(|row| row.command == command && row.option.is_none_or(|name| options.contains(&name)));
        match rows.max_by_key(|row| (row.option.is_some(), row.kind)) {
            Some(row) if is_hidden_from_ask_rule(row, arguments) => Self::HiddenFromAskRule(row),
            Some(row) => Self::Command(row),
            // A group of commands, such as `rules`, prints its help when it is called alone.
            None => Self::Help,
        }
    }

    pub fn of_tool(tool: &str) -> Self {
        super::of_tool(tool).map_or_else(|| Self::Unknown(tool.into()), Self::Command)
    }

    /// `gatewalk api "$symbol"` is harmless whatever the variable holds, and `gatewalk memory "$verb"` is not.
    fn any_below(parent: &str) -> Self {
        let strictest = TABLE.iter().filter(|row| row.is_below(parent)).max_by_key(|row| row.kind);
        strictest.filter(|row| row.kind <= CommandKind::Builds).map_or(Self::NotLiteral, Self::Command)
    }
}

fn is_command(command: &str) -> bool {
    TABLE.iter().any(|row| row.command == command)
}

fn has_subcommands(command: &str) -> bool {
    TABLE.iter().any(|row| row.is_below(command))
}

fn takes_next_word(option: &str) -> bool {
    if option.starts_with("--") {
        return VALUE_OPTIONS.contains(&option);
    }
    // Short options can be joined. The first that takes a value takes the rest of the word, if there is any.
    let takes_value = |letter: char| VALUE_OPTIONS.contains(&format!("-{letter}").as_str());
    option.find(takes_value).is_some_and(|at| at + 1 == option.len())
}

fn is_hidden_from_ask_rule(row: &Row, arguments: &[Option<String>]) -> bool {
    let opens_with = |command: &str| {
        command.split(' ').enumerate().all(|(at, word)| arguments.get(at).and_then(Option::as_deref) == Some(word))
    };
    !row.unasked && !opens_with(row.command) && TABLE.iter().any(|other| other.unasked && opens_with(other.command))
}
