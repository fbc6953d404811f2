//! What a call of jj does, in the terms of the git gate.

use std::rc::Rc;

use super::call::Call;
use super::options::Options;
use super::{GitKind, among, is_literal};

/// The options that take a value, and may stand anywhere.
const GLOBAL: &str = "R repository at-operation at-op color config config-file config-toml";
const VALUED: &str = "m message r revision revisions f from t to into o onto d destination A insert-after after \
    insert-before before s source b branch bookmark c change changes-in named option remote tool author \
    author-timestamp T template what name key";

/// Commands whose second word says what they do.
const GROUPS: &str = "bisect bookmark config file gerrit git operation sparse tag util workspace";

pub fn judge(call: &mut Call) {
    let (first, rest) = Options::leading(call.args, GLOBAL);
    // With no command, jj shows the log.
    let [command, rest @ ..] = rest else { return };
    let command = match command.as_str() {
        "b" => "bookmark",
        "ci" => "commit",
        "desc" => "describe",
        "op" => "operation",
        other => other,
    };
    // `-B` takes a revision everywhere but here.
    let valued = format!("{GLOBAL} {VALUED} {}", if command == "bookmark" { "" } else { "B" });
    let mut options = Options::parse(rest, &valued);
    let has_verb = among(command, GROUPS) && !options.operands.is_empty();
    let verb = if has_verb { full_verb(command, options.operands.remove(0)) } else { "" };
    if (command, verb) == ("util", "exec") {
        let program: Vec<_> = options.operands.iter().map(|word| (*word).to_owned()).collect();
        let streams = call.streams.without_input();
        call.output = call.shell.subshell(|shell| shell.program(&program, None, streams));
        return;
    }
    let has = |names| first.has(names) || options.has(names);
    if has("h help V version dry-run") || only_reads(command, verb, &options) {
        return;
    }
    let Some(kind) = kind(command, verb, &options) else { return call.unknown() };
    let is_harmless = |setting: &str| ["user.", "ui.", "signing."].iter().any(|start| setting.starts_with(start));
    let is_plain = !has("ignore-immutable at-operation at-op config-file config-toml i interactive tool")
        && first.values("config").chain(options.values("config")).all(is_harmless)
        && options.operands.iter().all(|word| is_literal(word))
        && options.names().all(is_literal);
    if let Some(repository) = options.value("R repository").or(first.value("R repository")) {
        call.cwd = call.locate(repository).map(Rc::from);
    }
    let kind = if is_plain || kind == GitKind::Discard { kind } else { GitKind::Other };
    call.git(format!("{command} {verb}").trim_end(), kind);
}

fn full_verb<'a>(command: &str, verb: &'a str) -> &'a str {
    let abbreviated = match command {
        "bookmark" => "advance create delete forget list move rename set track",
        "config" => "edit get list path set unset",
        "tag" => "delete list set",
        _ => "",
    };
    abbreviated.split(' ').find(|full| verb.len() == 1 && full.starts_with(verb)).unwrap_or(verb)
}

/// Whether the command leaves the files and the history as they are. Tracking and fetching are among these.
fn only_reads(command: &str, verb: &str, options: &Options) -> bool {
    match command {
        _ if among(command, GROUPS) && among(verb, "list help") => true,
        _ if among(command, GROUPS) && verb.is_empty() => true,
        "bookmark" => among(verb, "track untrack"),
        "config" => among(verb, "get path"),
        "file" => among(verb, "annotate search show track untrack"),
        "gerrit" => options.has("n"),
        "git" => {
            among(verb, "fetch import export root")
                || among(options.operand(0), "list status") && among(verb, "remote colocation")
        }
        "operation" => among(verb, "log show diff"),
        "resolve" => options.has("l list"),
        "util" => among(verb, "completion config-schema markdown-help snapshot"),
        "workspace" => among(verb, "root update-stale"),
        _ => among(command, "status st log show diff interdiff evolog evolution-log obslog root version help"),
    }
}

/// The kind of request that covers the command, if it is the person's to ask for.
fn kind(command: &str, verb: &str, options: &Options) -> Option<GitKind> {
    let is_working_copy = |revision: &str| revision == "@";
    let revisions: Vec<_> = options.operands.iter().copied().chain(options.values("r revision o d")).collect();
    let is_placed = options.has("A insert-after after B insert-before before");
    Some(match (command, verb) {
        // Describing the working copy and starting a new one are the two halves of a commit.
        ("commit", _) => GitKind::Commit,
        ("describe", _) if revisions.iter().copied().all(is_working_copy) => GitKind::Commit,
        ("split", _)
            if options.values("r revision").all(is_working_copy)
                && !is_placed
                && !options.has("o onto d destination") =>
        {
            GitKind::Commit
        }
        ("new", _) if is_placed => GitKind::Rebase,
        ("new", _) => match revisions.as_slice() {
            [] | ["@"] => GitKind::Commit,
            [_] => GitKind::Branch,
            _ => GitKind::Merge,
        },
        ("describe" | "metaedit" | "squash" | "absorb", _) => GitKind::Amend,
        ("edit" | "next" | "prev", _) | ("bookmark", "create") => GitKind::Branch,
        ("rebase", _) => GitKind::Rebase,
        ("duplicate", _) => GitKind::CherryPick,
        ("revert" | "backout", _) => GitKind::Revert,
        ("restore" | "abandon" | "undo" | "redo", _) | ("operation", "restore" | "revert" | "undo" | "abandon") => {
            GitKind::Discard
        }
        // The next push deletes a deleted bookmark from the remote, merged or not.
        ("bookmark" | "tag", "delete") => GitKind::Discard,
        ("bookmark" | "tag", _) if options.has("B allow-backwards allow-move overwrite-existing") => GitKind::Discard,
        // A commit of git's moves its branch along. In jj that is a step of its own.
        ("bookmark", "set" | "move" | "advance") => GitKind::Commit,
        ("bookmark", "forget") => GitKind::DeleteBranch,
        ("tag", "set") => GitKind::Tag,
        ("git", "push") if options.has("deleted") => GitKind::Discard,
        ("git", "push") if options.has("all tracked allow-private o option") => GitKind::Other,
        ("git", "push") => GitKind::Push,
        ("bookmark" | "workspace" | "gerrit" | "bisect" | "operation", _) => GitKind::Other,
        _ if among(command, "split diffedit fix arrange parallelize simplify-parents sign unsign") => GitKind::Other,
        _ => return None,
    })
}
