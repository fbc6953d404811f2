//! The table of commands, held to clap's tree and to the docs.

use std::collections::BTreeSet;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, CommandFactory};

use crate::cli::Cli;
use crate::hosts::commands::{self, CommandKind, Invocation, TABLE, VALUE_OPTIONS};

/// Every node of clap's tree with its words, hidden ones and groups included.
fn tree() -> Vec<(String, clap::Command)> {
    let mut root = Cli::command();
    root.build();
    let (mut nodes, mut waiting) = (Vec::new(), vec![(String::new(), root)]);
    while let Some((name, node)) = waiting.pop() {
        for child in node.get_subcommands().filter(|child| child.get_name() != "help") {
            waiting.push((format!("{name} {}", child.get_name()).trim().into(), child.clone()));
        }
        nodes.push((name, node));
    }
    nodes
}

fn runnable() -> Vec<(String, clap::Command)> {
    tree().into_iter().filter(|(_, node)| !node.is_subcommand_required_set()).collect()
}

fn spellings(argument: &Arg) -> Vec<String> {
    let long = argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default());
    let short = argument.get_short().into_iter().chain(argument.get_all_short_aliases().unwrap_or_default());
    long.map(|name| format!("--{name}")).chain(short.map(|letter| format!("-{letter}"))).collect()
}

fn options(takes_value: bool) -> BTreeSet<String> {
    let of_node = |(_, node): (_, clap::Command)| {
        let alike = node.get_arguments().filter(|argument| argument.get_action().takes_values() == takes_value);
        alike.flat_map(spellings).collect::<Vec<_>>()
    };
    tree().into_iter().flat_map(of_node).collect()
}

/// In `line`, `$` stands for a word that is not literal.
fn read(line: &str) -> Invocation {
    Invocation::read(&line.split_whitespace().map(|word| (word != "$").then(|| word.into())).collect::<Vec<_>>())
}

fn describe(invocation: Invocation) -> String {
    match invocation {
        Invocation::Command(row) => row.name(),
        Invocation::HiddenFromAskRule(row) => format!("hidden {}", row.name()),
        other => format!("{other:?}"),
    }
}

#[test]
fn each_command_has_one_plain_row_and_no_row_is_stale() {
    let mut commands: Vec<_> = runnable().into_iter().map(|(name, _)| name).collect();
    let mut rows: Vec<_> = TABLE.iter().filter(|row| row.option.is_none()).map(|row| row.command).collect();
    commands.sort();
    rows.sort();
    assert_eq!(rows, commands, "bring hosts::commands::TABLE up to date");
    for (name, node) in tree() {
        assert_eq!(node.get_all_aliases().count(), 0, "the table knows no alias of `{name}`");
    }
}

#[test]
fn each_dry_run_has_a_row_and_no_option_is_stale() {
    let mut real = BTreeSet::new();
    for (name, node) in runnable() {
        real.extend(node.get_arguments().flat_map(spellings).map(|option| format!("{name} {option}")));
    }
    let listed: BTreeSet<_> = TABLE.iter().filter(|row| row.option.is_some()).map(|row| row.name()).collect();
    assert_eq!(Vec::from_iter(listed.difference(&real)), [""; 0], "these rows name no option of their command");
    let missing: Vec<_> = real.difference(&listed).filter(|name| name.ends_with(" --dry-run")).collect();
    assert_eq!(missing, [""; 0], "these have no row");
}

#[test]
fn the_hook_knows_which_options_take_a_value() {
    let (real, listed) = (options(true), VALUE_OPTIONS.iter().map(ToString::to_string).collect());
    assert_eq!(Vec::from_iter(real.symmetric_difference(&listed)), [""; 0], "bring VALUE_OPTIONS up to date");
    assert_eq!(Vec::from_iter(real.intersection(&options(false))), [""; 0], "these are flags in other commands");
}

/// The real tree, taking any value and requiring none, so that a test need not know what each command accepts.
fn lenient(command: clap::Command) -> clap::Command {
    let loosen = |argument: Arg| match argument.get_action().takes_values() {
        true => argument.required(false).value_parser(clap::value_parser!(String)),
        false => argument,
    };
    command.mut_args(loosen).mut_subcommands(lenient)
}

/// The row that holds for `line` as clap reads it, or why clap runs nothing.
fn row_by_clap(parser: &mut clap::Command, line: &str) -> Result<String, ErrorKind> {
    let words = ["gatewalk"].into_iter().chain(line.split_whitespace());
    let matches = parser.try_get_matches_from_mut(words).map_err(|error| error.kind())?;
    let (mut node, mut matches, mut names) = (&*parser, &matches, Vec::new());
    while let Some((name, below)) = matches.subcommand() {
        (node, matches) = (node.find_subcommand(name).unwrap(), below);
        names.push(name);
    }
    let is_given = |argument: &&Arg| {
        matches.ids().any(|id| id == argument.get_id())
            && matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let given: Vec<_> = node.get_arguments().filter(is_given).flat_map(spellings).collect();
    let command = names.join(" ");
    let with_option = |row: &&commands::Row| row.command == command && given.iter().any(|it| row.option == Some(it));
    Ok(TABLE.iter().find(with_option).map_or(command.clone(), commands::Row::name))
}

/// Each option of each command goes at each place among its words, followed by words that could mislead.
#[test]
fn the_hook_reads_a_line_as_clap_does() {
    let mut parser = lenient(Cli::command());
    let mut compared = 0;
    for (name, node) in runnable() {
        let words: Vec<_> = name.split(' ').collect();
        let odd = ["", "x", "--", "-Cdir", "-C=dir", "-yC", "-yCdir", "-hello"].map(String::from);
        for option in node.get_arguments().flat_map(spellings).chain(odd) {
            for after in ["", "status", "sync", "--help", "-h", "--dry-run", "x --dry-run"] {
                for at in 0..=words.len() {
                    let line = format!("{} {option} {after} {}", words[..at].join(" "), words[at..].join(" "));
                    let Ok(expected) = row_by_clap(&mut parser, &line) else { continue };
                    assert_eq!(describe(read(&line)).trim_start_matches("hidden "), expected, "gatewalk {line}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 2000, "clap accepted only {compared} lines");
}

#[test]
fn no_spelling_makes_a_command_freer() {
    for (line, expected) in [
        ("", "Help"),
        ("--version", "Help"),
        ("rules", "Help"),
        ("help uninstall", "Help"),
        ("android skills help remove", "Help"),
        ("uninstall --purge --help", "Help"),
        ("uninstall --purge --dry-run", "uninstall --dry-run"),
        ("--json uninstall", "uninstall"),
        ("-yC status uninstall", "uninstall"),
        ("-CdirC uninstall", "uninstall"),
        ("-C $ status", "status"),
        ("-- uninstall", "uninstall"),
        ("off --dry-run", "off"),
        ("init --verify --dry-run", "init"),
        ("rules use -- --dry-run", "rules use"),
        ("memory add --title --help", "memory add"),
        ("tasks --instructions check review u --agent=pi", "tasks review --agent"),
        ("api sync --json", "api sync"),
        ("-C x api --json sync", "api sync"),
        ("api --json sync", "hidden api sync"),
        ("api -C x sync", "hidden api sync"),
        ("api --json diff a b", "api diff"),
        ("api -- sync", "api"),
        ("api help", "api"),
        ("api $", "api sync"),
        ("note $", "note"),
        ("note --help", "Help"),
        ("note try --help", "note"),
        ("$", "NotLiteral"),
        ("$ --help", "NotLiteral"),
        ("memory $ x", "NotLiteral"),
        ("publish --dry-run", "Unknown(\"publish\")"),
        ("android skills purge", "Unknown(\"android skills purge\")"),
    ] {
        assert_eq!(describe(read(line)), expected, "gatewalk {line}");
    }
}

#[test]
fn the_allow_lists_free_exactly_the_unasked_rows() {
    for row in TABLE {
        let matches = |rule: &str| format!("{} ", row.command).starts_with(&format!("{rule} "));
        assert_eq!(commands::allow_list().any(matches) && !commands::ask_list().any(matches), row.unasked, "{row:?}");
        let is_for_agents = row.kind < CommandKind::Internal;
        assert!(is_for_agents || (!row.unasked && row.tool.is_none()), "{row:?}");
    }
}

#[test]
fn the_docs_hold_the_table() {
    let mut table = String::new();
    for kind in TABLE.iter().map(|row| row.kind).collect::<BTreeSet<_>>() {
        let who = match kind {
            CommandKind::Reads => "anyone, as it only reads",
            CommandKind::Builds => "anyone, as with the build that it drives",
            CommandKind::Verifies => "any agent in a conversation",
            CommandKind::Notes => "any agent that may write",
            CommandKind::Works => "an agent in a conversation that may write",
            CommandKind::Internal => "a host, or Gatewalk itself",
            CommandKind::PersonOnly => "only you",
        };
        let names = |unasked: bool| {
            let rows = TABLE.iter().filter(|row| row.kind == kind && row.unasked == unasked);
            rows.map(|row| format!("`{}`", row.name())).collect::<Vec<_>>().join(", ")
        };
        table += &format!("| {who} | {} | {} |\n", names(true), names(false));
    }
    assert!(include_str!("../../../docs/hosts.md").contains(&table), "docs/hosts.md should hold:\n{table}");

    for (tool, row) in TABLE.iter().filter_map(|row| Some((row.tool?, row))) {
        let line = include_str!("../../../docs/mcp.md").lines().find(|line| line.starts_with(&format!("| `{tool}` |")));
        let ending = if commands::of_tool(tool).unwrap().unasked { "| yes |" } else { "| no |" };
        let is_true = |line: &str| line.contains(&format!("`{}", row.command)) && line.ends_with(ending);
        assert!(line.is_some_and(is_true), "docs/mcp.md differs from {row:?}");
    }
}
