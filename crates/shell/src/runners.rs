//! Tools that run a command in an environment of their making: `uv run`, `mise exec`, `nix develop -c` and their like.

use std::rc::Rc;

use super::call::{self, Streams};
use super::options::Options;
use super::walk::Shell;
use super::wrappers::Wrapped;
use super::{Effect, among};

/// The programs that are looked for behind an option, which may or may not take a value.
const SOUGHT: &str = "git jj gh glab gatewalk sh bash zsh pwsh env rtk";
/// Common options that take no value, beside those that start with `--no-` or `--all-`.
const SWITCHES: &str = "-q -v --quiet --verbose --frozen --locked --offline --isolated --active --dev --exact";

/// Where a runner's command starts, after its verb.
#[derive(Clone, Copy)]
enum Start {
    /// After the options and this many operands.
    Operands(usize),
    /// After one of these words.
    After(&'static str),
}

struct Runner {
    /// Empty if the tool does nothing but run commands.
    verbs: &'static str,
    /// A word that may stand before the verb, as in `uv tool run`.
    group: Option<&'static str>,
    start: Start,
    /// The options whose value is a script, and those whose value is the folder to run in.
    script: &'static str,
    folder: &'static str,
}

fn runner(name: &str) -> Option<Runner> {
    let plain = |verbs| Runner { verbs, group: None, start: Start::Operands(0), script: "", folder: "" };
    Some(match name {
        "uv" => Runner { group: Some("tool"), folder: "directory", ..plain("run") },
        "poetry" => Runner { folder: "C directory", ..plain("run") },
        "conda" | "mamba" | "micromamba" => Runner { folder: "cwd", ..plain("run") },
        "pixi" => plain("run r exec x"),
        "pipenv" | "pipx" | "pdm" | "hatch" | "rye" | "devbox" | "volta" | "op" | "dotenvx" => plain("run"),
        "doppler" | "infisical" => Runner { script: "command", ..plain("run") },
        "bundle" | "asdf" | "rbenv" | "pyenv" | "nodenv" | "jenv" | "fnm" | "opam" | "stack" | "cabal" => plain("exec"),
        "direnv" | "nvm" | "aws-vault" => Runner { start: Start::Operands(1), ..plain("exec") },
        "rustup" => Runner { start: Start::Operands(1), ..plain("run") },
        "mise" | "rtx" => Runner { start: Start::After("--"), script: "c command", folder: "C cd", ..plain("exec x") },
        "nix" => Runner { start: Start::After("-c --command"), ..plain("develop shell") },
        "nix-shell" => Runner { start: Start::After(""), script: "run command", ..plain("") },
        "guix" | "flox" => Runner { start: Start::After("--"), ..plain("shell environment activate") },
        "devenv" => plain("shell"),
        "wsl" => Runner { folder: "cd", ..plain("") },
        "uvx" | "dotenv" | "pkgx" | "winpty" | "proxychains" | "proxychains4" | "strace" => plain(""),
        _ => return None,
    })
}

/// Passes over options, and returns the arguments from the first operand on. A word that follows an option may be
/// its value, so after one that is not `wanted`, only a wanted operand counts.
fn after_options(args: &[String], wanted: impl Fn(&str) -> bool) -> Option<&[String]> {
    let (mut may_be_value, mut is_sure) = (false, true);
    for (index, arg) in args.iter().enumerate() {
        if arg == "--" {
            return Some(&args[index + 1..]);
        } else if arg.starts_with(['-', '+']) {
            let is_switch = among(arg, SWITCHES) || arg.starts_with("--no-") || arg.starts_with("--all-");
            may_be_value = !is_switch && !arg.contains('=');
        } else if wanted(arg) {
            return Some(&args[index..]);
        } else if std::mem::take(&mut may_be_value) {
            is_sure = false;
        } else {
            return is_sure.then(|| &args[index..]);
        }
    }
    None
}

pub fn is_sought(program: &str) -> bool {
    among(call::base_name(program), SOUGHT)
}

impl Runner {
    /// The arguments before the command, and the command. `None` if the tool is not asked to run one.
    fn split<'a>(&self, args: &'a [String]) -> Option<(&'a [String], &'a [String])> {
        let is_verb = |word: &str| among(word, self.verbs);
        let in_group = |word: &str| Some(word) == self.group;
        let group = after_options(args, |word| in_group(word) || is_verb(word)).and_then(<[_]>::split_first);
        let from_verb = group.filter(|(word, _)| in_group(word)).map_or(args, |(_, rest)| rest);
        let rest = match self.verbs {
            "" => args,
            _ => after_options(from_verb, is_verb)?.split_first().filter(|(verb, _)| is_verb(verb))?.1,
        };
        let command = match self.start {
            Start::After(marks) => rest.iter().position(|arg| among(arg, marks)).map_or(&[][..], |at| &rest[at + 1..]),
            Start::Operands(0) => after_options(rest, is_sought).unwrap_or_default(),
            Start::Operands(count) => after_options(Options::leading(rest, "").1.get(count..)?, is_sought)?,
        };
        Some(args.split_at(args.len() - command.len()))
    }
}

impl Shell {
    pub fn runner(&mut self, name: &str, args: &[String], source: Option<&str>, streams: Streams) -> Wrapped {
        let Some(runner) = runner(name) else { return Err(streams) };
        let Some((own, command)) = runner.split(args) else { return Err(streams) };
        let own = Options::parse(own, &format!("{} {}", runner.script, runner.folder));
        let script = match command {
            [] => own.value(runner.script),
            [only] if only.contains(' ') => Some(only.as_str()),
            _ => None,
        };
        let start = self.effects.len();
        self.subshell(|shell| {
            if let Some(folder) = own.value(runner.folder) {
                shell.scope.cwd = shell.locate(folder).map(Rc::from);
            }
            match script {
                Some(script) => shell.script(script, streams),
                None => shell.program(command, source, streams),
            }
        });
        // Setting the environment up may write a lock file, and a name such as `test` may be one of the project's tasks.
        if !self.effects[start..].iter().any(|effect| matches!(effect, Effect::Unknown { .. })) {
            self.effects.push(call::unknown(name, args, None));
        }
        Ok(None)
    }

    /// rtk only shortens what a command prints.
    pub fn rtk(&mut self, args: &[String], source: Option<&str>, streams: Streams) -> Option<String> {
        let (_, command) = Options::leading(args, "");
        let (verb, rest) = command.split_first()?;
        let (options, rest) = Options::leading(rest, "c command");
        let cut = Streams { is_shown: false, ..streams.without_input() };
        self.subshell(|shell| match verb.as_str() {
            "read" | "smart" | "json" | "log" | "deps" | "gain" | "discover" => None,
            "proxy" => shell.program(rest, source, streams),
            "err" | "test" | "summary" | "run" => {
                shell.script(options.value("c command").unwrap_or(&rest.join(" ")), cut)
            }
            _ => shell.program(command, source, Streams { input: streams.input, ..cut }),
        });
        None
    }

    /// `cmd /c` has a grammar of its own, which is near enough to bash's to find git in.
    pub fn cmd(&mut self, args: &[String], streams: Streams) -> Wrapped {
        if let Some(at) = args.iter().position(|arg| among(arg, "/c /C //c //C /k /K")) {
            let start = self.effects.len();
            self.subshell(|shell| shell.script(&args[at + 1..].join(" ").replace('\\', "/"), Streams::default()));
            let found = self.effects.split_off(start);
            self.effects.extend(found.into_iter().filter(|it| matches!(it, Effect::Git { .. } | Effect::Gatewalk(_))));
        }
        Err(streams)
    }
}
