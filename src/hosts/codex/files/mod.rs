//! Codex's settings and hook files.

mod trust;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gatewalk_sys::error::Fault;
use gatewalk_sys::fs;
use serde_json::{Map, Value, json};
pub use trust::ask_trust;

use crate::hosts::dialect::settings::Subscription;
use crate::hosts::files::{self, Edit, FileEdits, Format, OWN_SERVER, Places, Wiring, keys};
use crate::hosts::skills::File;
use crate::hosts::{Host, commands, dialect};

const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
pub const RULES: &str = ".codex/rules/gatewalk.rules";

const REQUIREMENTS: &str =
    if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex\requirements.toml" } else { "/etc/codex/requirements.toml" };

pub const GRANT_TRUST: &str =
    "start `codex` in the project, trust the folder, then trust the hooks (or use /hooks later)";

const MCP_VARIABLES: [&str; 5] = ["GATEWALK_HOME", "GRADLE_USER_HOME", "ANDROID_HOME", "ANDROID_SDK_ROOT", "JAVA_HOME"];

const FIRST_MATCHER: &str = "Bash|apply_patch|.*spawn_agent|mcp__.*";

const EVENTS: [Subscription; 8] = [
    ("SessionStart", None),
    ("SessionEnd", None),
    ("UserPromptSubmit", None),
    ("PreToolUse", Some(".*")),
    ("PostToolUse", Some("Bash|view_image|mcp__.*")),
    ("SubagentStart", None),
    ("SubagentStop", None),
    ("Stop", None),
];

pub const GUARDED: [&str; 5] = [HOOKS, CONFIG, ".codex/rules/*", ".codex/agents/gw-*", ".agents/skills/gw-*"];

pub fn user_folder() -> Option<PathBuf> {
    files::user_folder("CODEX_HOME", ".codex")
}

/// A linked worktree runs the main checkout's hooks, provided that it has a `.codex` folder of its own.
pub fn hooks_file(places: &Places) -> PathBuf {
    places.main_root.join(HOOKS)
}

/// The command that the hooks get, and then the one that the first release wrote.
pub fn hook_commands(binary: &str) -> Result<[Map<String, Value>; 2]> {
    let lines = [files::hook_line(binary, Host::Codex)?, format!("{} hook codex", shlex::try_quote(binary)?)];
    Ok(lines.map(dialect::settings::by_shell))
}

/// Codex would skip a changed hook until the person trusted it again, so those of the first release stay as they are.
fn hooks(wiring: &Wiring) -> Result<Vec<Edit>> {
    let [command, first_command] = hook_commands(wiring.binary)?;
    let file = hooks_file(wiring.places);
    let has_first_matcher = fs::read_text(&file).ok().flatten().is_some_and(|text| text.contains(FIRST_MATCHER));
    if !has_first_matcher || dialect::settings::tool_hook(&file, std::slice::from_ref(&first_command)).is_err() {
        return Ok(dialect::settings::hooks(&EVENTS, &command));
    }
    let events = EVENTS.map(|(event, tools)| (event, if event == "PreToolUse" { Some(FIRST_MATCHER) } else { tools }));
    Ok(dialect::settings::hooks(&events, &first_command))
}

pub fn settings(wiring: &Wiring) -> Result<Vec<FileEdits>> {
    let mut hooks = hooks(wiring)?;
    // Codex drops a hooks file that starts with a byte order mark.
    hooks.push(Edit::NoBom);

    // Setting PATH itself would freeze today's toolchain. These make the login shell add one folder to its own.
    let variable = |name, value: Option<&Path>| Edit::Offer {
        path: keys(&["shell_environment_policy", "set", name]),
        value: json!(value),
    };
    // Bash expands this variable, and zsh does not expand its own.
    let portable_script = files::below_home(wiring.path_script).map(|below| PathBuf::from(format!("$HOME/{below}")));
    let mut config = vec![
        Edit::Set { path: keys(&["features", "omit_skill_descriptions"]), value: json!(false) },
        variable("BASH_ENV", Some(portable_script.as_deref().unwrap_or(wiring.path_script))),
        variable("ZDOTDIR", start_up_folder(wiring).as_deref()),
        // The sandbox forbids `getpeername`, so an outermost bash believes that it serves a remote login, and reads
        // `.bashrc` in place of `BASH_ENV`. A nested one does not, even after Codex's `exec` has taken one level off.
        Edit::Offer { path: keys(&["shell_environment_policy", "set", "SHLVL"]), value: json!("2") },
    ];
    config.extend(wiring.server.map(|server| Edit::Offer {
        path: keys(&["mcp_servers", server.name]),
        value: json!({"url": server.url, "env_http_headers": {server.key_header: server.key_variable}}),
    }));
    // Codex expands nothing in a server's command, so a shell finds the home.
    let (command, args) = match files::below_home(Path::new(wiring.binary)).filter(|_| cfg!(unix)) {
        Some(below) => ("/bin/sh", json!(["-c", format!("exec ~/{below} mcp")])),
        None => (wiring.binary, json!(["mcp"])),
    };
    config.extend(wiring.serves_mcp.then(|| Edit::Offer {
        path: keys(&["mcp_servers", OWN_SERVER]),
        // Codex starts a server with hardly any of its environment.
        value: json!({"command": command, "args": args, "env_vars": MCP_VARIABLES}),
    }));
    Ok(vec![
        FileEdits::new(wiring.places.root.join(CONFIG), Format::Toml, config),
        FileEdits {
            only_keys: Some(&["hooks", "description"]),
            ..FileEdits::new(hooks_file(wiring.places), Format::Json, hooks)
        },
    ])
}

/// The variables that the project's config gives the agent's shell.
fn shell_variables(places: &Places) -> Value {
    let config = fs::read_text(&places.root.join(CONFIG)).ok().flatten().and_then(|text| toml::from_str(&text).ok());
    config.map_or(Value::Null, |config: Value| config["shell_environment_policy"]["set"].clone())
}

/// The same folder under another home stays, so that a machine and its dev container do not undo each other's install.
/// zsh passes over a folder that is not there.
fn start_up_folder(wiring: &Wiring) -> Option<PathBuf> {
    let own = wiring.path_script.parent()?;
    let installed = shell_variables(wiring.places)["ZDOTDIR"].as_str().map(PathBuf::from);
    let is_twin = |installed: &PathBuf| files::below_home(own).is_some_and(|below| installed.ends_with(below));
    installed.filter(is_twin).or(Some(own.into()))
}

/// Codex starts from a login shell's state, and runs each command in another shell that has the config's variables.
pub fn agent_shell(places: &Places, bin: &Path, line: &str) -> Result<Option<Command>> {
    let Some(shell) = files::probe::login_shell() else { return Ok(None) };
    let (installed, own) = (shell_variables(places), bin.with_file_name("shell"));
    // The config may have come through git, so no script but Gatewalk's is run.
    let variable = |(name, own): (&str, PathBuf)| {
        let value = installed[name].as_str()?;
        let is_own =
            Path::new(value) == own || files::below_home(&own).is_some_and(|it| value == format!("$HOME/{it}"));
        is_own.then(|| format!("{name}={value}"))
    };
    let variables = [("BASH_ENV", own.join("path.sh")), ("ZDOTDIR", own)].into_iter().filter_map(variable);
    let mut command = Command::new(&shell);
    command
        .args(["-l", "-c", "exec /usr/bin/env \"$@\"", "sh", "SHLVL=2"])
        .args(variables)
        .arg(&shell)
        .args(["-c", line]);
    // This stands for the folder that Codex puts first, which a login shell may drop.
    let path = std::env::var_os("PATH").unwrap_or_default();
    command.env("PATH", std::env::join_paths([bin.to_owned()].into_iter().chain(std::env::split_paths(&path)))?);
    Ok(Some(command))
}

/// An allowed command runs outside the sandbox, where a build can reach its caches.
pub fn rules(wiring: &Wiring) -> Option<File> {
    let rule = |command: &str, decision: &str| {
        let words: Vec<_> =
            ["gatewalk"].into_iter().chain(command.split(' ')).map(|word| format!("{word:?}")).collect();
        format!("prefix_rule(pattern=[{}], decision=\"{decision}\")\n", words.join(", "))
    };
    let header =
        "# Written by Gatewalk. These commands run only your checks, approved Verify lines and device tools.\n";
    let mut text = header.to_owned();
    text.extend(commands::allow_list().map(|command| rule(command, "allow")));
    text.extend(commands::ask_list().map(|command| rule(command, "prompt")));
    wiring.allow.then(|| File::new(RULES.into(), text))
}

pub fn obstacles(places: &Places, skills: &[&str]) -> Vec<Fault> {
    let configs = [places.root.join(CONFIG), places.main_top.join(CONFIG)];
    let mut by_precedence = configs.into_iter().chain(user_folder().map(|folder| folder.join("config.toml")));
    let switch = by_precedence.find_map(|file| Some((enables_hooks(&file)?, file)));
    let disabled = switch.filter(|(enabled, _)| !enabled).map(|(_, file)| {
        let message = "hooks are switched off under `[features]`, so Codex runs no gate";
        Fault::new(&file.to_string_lossy(), None, message, "take that key out")
    });
    let own = [user_folder(), gatewalk_sys::home::user_dir().ok().map(|home| home.join(".agents"))];
    let namesakes = |folder: PathBuf| files::namesakes(&folder.join("skills"), skills, "competes with the project's");
    disabled
        .into_iter()
        .chain(managed_obstacle(Path::new(REQUIREMENTS)))
        .chain(own.into_iter().flatten().flat_map(namesakes))
        .collect()
}

fn managed_obstacle(file: &Path) -> Option<Fault> {
    let text = fs::read_text(file).ok()??;
    let required: Value = toml::from_str(&text).ok()?;
    let is_off = enables_hooks(file) == Some(false)
        || (required["allow_managed_hooks_only"] == true && !required["hooks"].to_string().contains("gatewalk"));
    let message = "your organisation switches a project's hooks off, so Codex runs no gate";
    let fix = "ask its administrator to lift that, or to add Gatewalk's hooks to this file";
    is_off.then(|| Fault::new(&file.to_string_lossy(), None, message, fix))
}

/// A file that Codex cannot read says nothing either way.
fn enables_hooks(file: &Path) -> Option<bool> {
    let config: Value = toml::from_str(&fs::read_text(file).ok()??).ok()?;
    ["hooks", "codex_hooks"].iter().find_map(|name| config["features"][name].as_bool())
}

/// Codex ignores a project's attempt to disable a hook of the user's.
pub fn stop_hooks_of(tool: &str) -> Option<String> {
    let hooks = fs::read_text(&user_folder()?.join("hooks.json")).ok()??;
    hooks
        .contains(tool)
        .then(|| format!("{tool}'s Codex hooks serve the whole machine. Disable them with /hooks in Codex."))
}
