//! What a call of git does.

mod branches;
mod chain;
mod kind;
mod manual;
mod spelling;

use std::path::Path;
use std::rc::Rc;

pub use branches::{BranchWork, is_trunk};
pub use chain::git_chain;
pub use kind::GitKind;

use super::call::{Call, Streams};
use super::options::Options;
use super::{HOLE, among, disk, lookups, patch, writers};

/// Commands that leave the working tree and the history as they are. Staging and fetching are among them.
const HARMLESS: &str = "status add stage fetch blame annotate shortlog describe rev-list ls-files \
    ls-tree ls-remote cat-file show-ref show-branch for-each-ref name-rev merge-base merge-tree cherry range-diff \
    diff-tree diff-index diff-files check-ignore check-attr check-mailmap check-ref-format count-objects fsck var \
    verify-commit verify-tag verify-pack hash-object write-tree update-index patch-id stripspace help version \
    diff-pairs last-modified repo request-pull show-index";

/// Commands that are for the person to ask for in every form but a dry run.
const GUARDED: &str = "commit push pull merge rebase cherry-pick revert am switch commit-tree update-ref \
    filter-branch filter-repo fast-import send-pack http-push quiltimport history replay";

/// Options of `git branch` and `git tag` that make them list, whatever follows.
const LISTING: &str = "list contains no-contains merged no-merged points-at forked";

/// Options with which `git branch NAME` makes no branch.
const NOT_CREATING: &str = "all remotes show-current set-upstream-to unset-upstream edit-description";

/// The options before the command that take a value. git takes no abbreviation of these.
const GLOBAL_VALUED: &str = "C c git-dir work-tree namespace config-env attr-source shallow-file super-prefix";

pub fn judge(call: &mut Call) {
    let (global, rest) = Options::leading(call.args, GLOBAL_VALUED);
    let [command, args @ ..] = rest else { return };
    if global.has("h help v version html-path man-path info-path list-cmds") {
        return;
    }
    let alias = alias(&global, command);
    if let Some(words) = alias.filter(|alias| !alias.starts_with('!')) {
        let words = shlex::split(words).unwrap_or_else(|| vec![HOLE.into()]);
        return run_again(call, [&call.args[..call.args.len() - rest.len()], &words, args].concat());
    }
    for folder in global.values("C") {
        call.cwd = call.locate(folder).map(Rc::from);
    }
    if let Some(script) = alias {
        return run_script(call, &format!("{} \"$@\"", &script[1..]), args, call.cwd.clone());
    }
    match command.as_str() {
        "grep" => return lookups::git_grep(call, args),
        "for-each-repo" => {
            let command = Options::leading(args, "config").1;
            return run_again(call, [&["-C".into(), HOLE.into()], command].concat());
        }
        _ => {}
    }
    let options = read_options(command, args);
    if options.has("h help help-all dry-run") || among(command, HARMLESS) {
        return;
    }
    let Some(action) = guarded(call, command, &options) else { return other(call, command, args, &options) };
    let kind = kind::of(call, &global, command, &options);
    let from_environment = call.shell.scope.variables.get("GIT_DIR").cloned();
    if let Some(git_dir) = global.value("git-dir").or(from_environment.as_deref()) {
        call.cwd = call.locate(git_dir).map(|mut folder| {
            if folder.ends_with(".git") {
                folder.pop();
            }
            folder.into()
        });
    }
    let has_settings = global.has("c config-env");
    call.git_on(&action, kind, branches::of(command, &options).filter(|_| !has_settings));
}

/// Judges a program such as `git-filter-repo`, which is what `git filter-repo` runs.
pub fn judge_dashed(call: &mut Call, command: &str) {
    if is_known(command) { run_again(call, [&[command.into()], call.args].concat()) } else { call.unknown() }
}

fn run_again(call: &mut Call, args: Vec<String>) {
    let streams = std::mem::take(&mut call.streams);
    call.output = call.shell.program(&[vec!["git".into()], args].concat(), call.source, streams);
}

fn is_known(command: &str) -> bool {
    manual::options_of(command).is_some() || among(command, GUARDED) || among(command, "bisect submodule refs")
}

/// What `-c alias.COMMAND=...` says. git ignores an alias that would hide a command of its own.
fn alias<'a>(global: &Options<'a>, command: &str) -> Option<&'a str> {
    let settings = global.values("c").filter_map(|setting| setting.split_once('='));
    let (_, alias) = settings.filter(|(key, _)| key.eq_ignore_ascii_case(&format!("alias.{command}"))).last()?;
    (!is_known(command)).then_some(alias)
}

fn read_options<'a>(command: &str, args: &'a [String]) -> Options<'a> {
    let Some(manual) = manual::options_of(command) else {
        let valued = match command {
            "config" => "f file blob type default",
            "archive" | "format-patch" => "o output",
            "log" | "show" | "diff" | "whatchanged" => "output S G grep",
            _ => "",
        };
        // The rest of `bisect run` and `submodule foreach` is another program's.
        let end = args.iter().position(|arg| among(arg, "run foreach")).filter(|_| among(command, "bisect submodule"));
        return Options::parse(end.map_or(args, |end| &args[..=end]), valued);
    };
    let mut options = spelling::read(args, manual);
    // `git stash -- list` stashes a file of that name.
    if command == "stash" && args.first().is_some_and(|first| first.starts_with('-')) {
        options.operands.insert(0, "push");
        options.before_dashes = options.before_dashes.map(|before| before + 1);
    }
    options
}

/// The name of the action, if it is one that only a person may ask for.
fn guarded(call: &Call, command: &str, options: &Options) -> Option<String> {
    let verb = options.operand(0);
    let plain = |is_guarded: bool| is_guarded.then(|| command.to_owned());
    let with = |detail: &str| Some(format!("{command} {detail}"));
    let verb_in = |verbs: &str| if among(verb, verbs) { with(verb) } else { None };
    match command {
        "commit" if options.has("short null") => None,
        "commit" if options.has("amend") => with("--amend"),
        "push" if options.has("delete") => with("--delete"),
        "push" if options.has("force") => with("--force"),
        "push" if options.has("force-with-lease") => with("--force-with-lease"),
        "clean" => plain(true),
        "rebase" | "am" => plain(!options.has("show-current-patch")),
        _ if among(command, GUARDED) => plain(true),
        "stash" if among(verb, "list show create") => None,
        "stash" => verb_in("pop apply drop clear branch").or(plain(true)),
        "branch" if options.has("D") => with("-D"),
        "branch" | "tag" if options.has("delete") => with("-d"),
        "branch" if options.has("delete-merged") => with("--delete-merged"),
        "branch" if options.has("M move") => with("-m"),
        "branch" if options.has("force") && !verb.is_empty() => with("-f"),
        "branch" => plain(!verb.is_empty() && !options.has(LISTING) && !options.has(NOT_CREATING)),
        "tag" => plain(!verb.is_empty() && !options.has(LISTING) && !options.has("n verify")),
        "checkout" | "restore" if resolves_conflicts(call, options) => None,
        "checkout" if options.has("b B orphan") => with("-b"),
        "checkout" if options.before_dashes.is_some_and(|before| before < options.operands.len()) => with("--"),
        "checkout" if verb == "." => with("."),
        "checkout" => plain(!verb.is_empty() || options.has("force patch detach pathspec-from-file")),
        "restore" => plain(options.has("worktree") || !options.has("staged")),
        "reset" => match ["hard", "merge", "keep"].into_iter().find(|mode| options.has(mode)) {
            Some(mode) => with(&format!("--{mode}")),
            None => plain(moves_head(call, options)),
        },
        "rm" if options.has("force") && !options.has("cached") => with("-f"),
        "checkout-index" if options.has("force") && !options.has("prefix") => with("-f"),
        "read-tree" if options.has("u") => with("-u"),
        "submodule" if among(verb, "update deinit") && options.has("f force") => with(&format!("{verb} --force")),
        "worktree" => verb_in("add remove move prune lock unlock repair"),
        "bisect" if verb.is_empty() || among(verb, "log terms view visualize help") => None,
        "bisect" => verb_in("start good bad new old skip reset run replay").or(plain(true)),
        "refs" => verb_in("create delete update rename"),
        "reflog" => verb_in("expire delete drop write"),
        "notes" => verb_in("add append copy edit merge remove prune"),
        "subtree" => verb_in("add merge pull push split"),
        "svn" => verb_in("dcommit rebase branch tag"),
        "p4" => verb_in("submit rebase"),
        "lfs" if verb == "migrate" && options.operand(1) != "info" => with(verb),
        "symbolic-ref" => plain(options.operands.len() > 1 || options.has("delete")),
        "replace" => plain(!verb.is_empty() && !options.has("list")),
        _ => None,
    }
}

/// Whether `git checkout` or `git restore` picks a side of a conflict. `--conflict` also goes with a switch of branches.
fn resolves_conflicts(call: &Call, options: &Options) -> bool {
    let names_paths = options.before_dashes == Some(0) || options.operands.iter().all(|it| is_path(call, it));
    options.has("ours theirs") || (options.has("conflict") && names_paths && !options.has("b B orphan detach"))
}

/// Whether `git reset` names a commit to move to, and not paths to unstage.
fn moves_head(call: &Call, options: &Options) -> bool {
    let [target] = options.operands.as_slice() else { return false };
    if among(target, "HEAD @") || options.before_dashes == Some(0) || options.has("patch") {
        return false;
    }
    options.has("soft") || options.before_dashes.is_some() || !is_path(call, target)
}

/// Whether a word that may name a commit or a path seems to name a path.
pub fn is_path(call: &Call, target: &str) -> bool {
    let has_extension = Path::new(target)
        .extension()
        .and_then(|it| it.to_str())
        .is_some_and(|extension| extension.len() > 1 && extension.bytes().all(|byte| byte.is_ascii_alphabetic()));
    has_extension || target.contains('*') || call.locate(target).is_some_and(|path| path.exists())
}

/// A command that anyone may run: it reads, or writes files as any other program might.
fn other(call: &mut Call, command: &str, args: &[String], options: &Options) {
    let verb = options.operand(0);
    match command {
        "log" | "show" | "diff" | "whatchanged" => options.values("output").for_each(|file| call.write(file)),
        "archive" => options.values("o output").for_each(|file| call.write(file)),
        "rev-parse" if args == ["--show-toplevel"] => {
            call.output = call.cwd.as_deref().and_then(disk::repository_root).and_then(Path::to_str).map(String::from);
        }
        // As the name of what is pushed, `HEAD` means the same.
        "rev-parse" if args == ["--abbrev-ref", "HEAD"] => call.output = Some("HEAD".into()),
        "branch" if args == ["--show-current"] => call.output = Some("HEAD".into()),
        "checkout" | "restore" if resolves_conflicts(call, options) => {
            for path in &options.operands {
                let is_folder = call.locate(path).is_some_and(|path| path.is_dir());
                if is_folder || path.contains('*') { call.unknown() } else { call.write(path) }
            }
        }
        "rm" if options.has("cached") => {}
        "rm" if options.has("pathspec-from-file") => call.unknown(),
        "rm" => {
            options.operands.iter().for_each(|path| if path.contains('*') { call.unknown() } else { call.remove(path) })
        }
        "mv" => writers::transfer(call, options, true),
        "apply" if options.has("cached") || options.has("check stat numstat summary") && !options.has("apply") => {}
        "apply" => patch::git_apply(call, options),
        "submodule" if verb == "foreach" => {
            let after_verb = &args[args.iter().take_while(|arg| *arg != verb).count() + 1..];
            run_script(call, &Options::leading(after_verb, "").1.join(" "), &[], None);
        }
        "submodule" => call.unknown_unless(verb.is_empty() || among(verb, "status summary")),
        "config" => call.unknown_unless(
            options.has("l list get get-all get-regexp get-urlmatch")
                || among(verb, "get list")
                || (options.operands.len() == 1
                    && verb.contains('.')
                    && !options.has("unset unset-all remove-section")),
        ),
        "remote" => call.unknown_unless(verb.is_empty() || among(verb, "show get-url update")),
        "lfs" => call.unknown_unless(among(verb, "ls-files status env version fetch")),
        "refs" => call.unknown_unless(among(verb, "list exists verify")),
        "sparse-checkout" => call.unknown_unless(verb == "list"),
        "format-patch" => call.unknown_unless(options.has("stdout")),
        // The forms of these commands that `guarded` let through only list or unstage.
        "rev-parse" | "commit" | "push" | "clean" | "rebase" | "am" | "stash" | "branch" | "tag" | "checkout" => {}
        "restore" | "reset" | "worktree" | "bisect" | "reflog" | "notes" | "symbolic-ref" | "replace" => {}
        _ => call.unknown(),
    }
}

fn run_script(call: &mut Call, script: &str, args: &[String], cwd: Option<Rc<Path>>) {
    call.shell.subshell(|shell| {
        shell.scope.cwd = cwd;
        shell.scope.arguments = Some(args.into());
        shell.script(script, Streams::default());
    });
}
