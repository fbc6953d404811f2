//! The settings and hook files that each host reads, and what Gatewalk wants in them.

pub mod probe;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use claude::files::{status_line, user_settings as status_line_file};
use gatewalk_sys::error::Fault;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::skills::File;
use super::{Host, claude, codex};

/// The host that can show a status line from a command.
pub const STATUS_LINE_HOST: Host = Host::Claude;

/// The name under which hosts know `gatewalk mcp`.
pub const OWN_SERVER: &str = "gatewalk";

/// A remote MCP server. Hosts read its key from a variable, so that the key is in no file.
pub struct Server {
    pub name: &'static str,
    pub url: &'static str,
    pub key_header: &'static str,
    pub key_variable: &'static str,
}

pub const DOCS_SERVER: Server = Server {
    name: "google-developer-knowledge",
    url: "https://developerknowledge.googleapis.com/mcp",
    key_header: "X-Goog-Api-Key",
    key_variable: "DEVELOPERKNOWLEDGE_API_KEY",
};

/// Folders whose removal would take guarded files along.
pub const GUARDED_FOLDERS: [&str; 9] = [
    ".claude",
    ".claude/skills",
    ".claude/agents",
    ".codex",
    ".codex/agents",
    ".codex/rules",
    ".agents",
    ".agents/skills",
    ".git/gatewalk",
];

/// Whether a path below a project, a checkout or the person's home is a host's settings, hooks or rules file, one of
/// the installed skills or agents, or the record of the install.
pub fn guarded(path: &str) -> bool {
    // On macOS and Windows, any letter case names the same file.
    let path = path.to_ascii_lowercase();
    path.starts_with(".git/gatewalk/") || claude::files::guarded(&path) || codex::files::guarded(&path)
}

/// One thing that Gatewalk wants in a file that belongs to the person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// A key has this value.
    Set { path: Vec<String>, value: Value },
    /// A key has this value, unless the person gave it another.
    Offer { path: Vec<String>, value: Value },
    /// A list holds this item.
    Add { path: Vec<String>, value: Value },
    /// An event runs this handler, and no other of Gatewalk's.
    Hook { event: String, matcher: Option<String>, handler: Value },
    /// No hook group is marked as managed by this tool.
    Suspend { manager: String },
    /// The file starts with no byte order mark.
    NoBom,
    /// A plain text file holds this line.
    Line(String),
}

pub(super) fn keys(path: &[&str]) -> Vec<String> {
    path.iter().map(|&key| key.to_owned()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    Toml,
    Lines,
}

/// The edits that one of the person's files needs.
#[derive(Clone, Debug)]
pub struct Setting {
    pub file: PathBuf,
    pub format: Format,
    pub edits: Vec<Edit>,
    /// If the host drops the whole file over any other top-level key, the ones that it accepts.
    pub only_keys: Option<&'static [&'static str]>,
}

impl Setting {
    pub fn new(file: PathBuf, format: Format, edits: Vec<Edit>) -> Self {
        Self { file, format, edits, only_keys: None }
    }
}

/// Where a project lies, as the hosts see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Places {
    pub root: PathBuf,
    /// The same folder in the main checkout: `root`, unless that lies in a linked worktree.
    pub main_root: PathBuf,
    /// The main checkout's top.
    pub main_top: PathBuf,
}

/// What connects a host to Gatewalk.
pub struct Wiring<'a> {
    pub places: &'a Places,
    pub binary: &'a str,
    /// A script that puts the binary's folder on PATH. The `.zshenv` beside it does the same for zsh.
    pub path_script: &'a Path,
    /// Whether the person agreed to let the agent's commands run unasked.
    pub allow: bool,
    pub server: Option<&'a Server>,
    pub serves_mcp: bool,
    /// A tool whose hooks Gatewalk's replace in this repository.
    pub replaces: Option<&'a str>,
}

/// An event that the hook needs, and the tools that it needs it for.
pub(super) type Event = (&'static str, Option<&'static str>);

/// Codex's trust is a hash of each handler, so these must stay the same from version to version.
pub(super) fn hooks(events: &[Event], command: &Map<String, Value>) -> Vec<Edit> {
    let hook = |&(event, matcher): &Event| {
        let mut handler = command.clone();
        handler.insert("type".into(), json!("command"));
        // Codex warns of more than three seconds at the end of a session.
        handler.insert("timeout".into(), json!(if event == "SessionEnd" { 3 } else { 60 }));
        // Only here: a Stop hook that fails closed would never let a turn end.
        if event == "PreToolUse" {
            handler.insert("onFailure".into(), json!("block"));
        }
        Edit::Hook { event: event.into(), matcher: matcher.map(Into::into), handler: handler.into() }
    };
    events.iter().map(hook).collect()
}

/// Whether a hook handler runs `gatewalk hook`, from whatever folder.
pub fn runs_gatewalk(handler: &Value) -> bool {
    let Some(command) = handler["command"].as_str() else { return false };
    let words = match handler["args"].as_array() {
        Some(args) => [command].into_iter().chain(args.iter().filter_map(Value::as_str)).map(String::from).collect(),
        None => shlex::split(command).unwrap_or_default(),
    };
    matches!(&words[..], [program, verb, _] if verb == "hook" && Path::new(program).file_stem() == Some("gatewalk".as_ref()))
}

/// A program's path as one word of a host's shell command.
pub(super) fn shell_word(path: &str) -> Result<String> {
    Ok(if cfg!(windows) { format!("\"{}\"", path.replace('\\', "/")) } else { shlex::try_quote(path)?.into() })
}

/// A host's folder for the whole machine: `variable`, else `default` in the person's home.
pub(super) fn user_folder(variable: &str, default: &str) -> Option<PathBuf> {
    let chosen = std::env::var_os(variable).filter(|dir| !dir.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(gatewalk_sys::home::user_dir().ok()?.join(default)))
}

impl Host {
    /// Its program, if that is on PATH.
    pub fn program(self) -> Option<PathBuf> {
        which::which(self.to_string()).ok()
    }

    /// Whether this machine has it, judged without running it.
    pub fn detected(self) -> bool {
        self.program().is_some() || self.user_folder().is_some_and(|folder| folder.is_dir())
    }

    fn user_folder(self) -> Option<PathBuf> {
        match self {
            Self::Claude => claude::files::user_folder(),
            Self::Codex => codex::files::user_folder(),
        }
    }

    /// Its name in Google's Android CLI.
    pub fn android_cli_name(self) -> &'static str {
        match self {
            Self::Claude => "claude-code",
            Self::Codex => "codex",
        }
    }

    /// Whether the person has this skill for all their projects.
    pub fn has_user_skill(self, name: &str) -> bool {
        let below_home = |folder: &str| Some(gatewalk_sys::home::user_dir().ok()?.join(folder));
        let folders = [self.user_folder().map(|folder| folder.join("skills")), below_home(self.skills_dir())];
        folders.into_iter().flatten().any(|folder| folder.join(name).join(super::skills::SKILL_FILE).is_file())
    }

    /// The edits to the person's files.
    pub fn settings(self, wiring: &Wiring) -> Result<Vec<Setting>> {
        match self {
            Self::Claude => Ok(claude::files::settings(wiring)),
            Self::Codex => codex::files::settings(wiring),
        }
    }

    /// The files that are wholly Gatewalk's, apart from skills and agents.
    pub fn own_files(self, wiring: &Wiring) -> Vec<File> {
        match self {
            Self::Claude => Vec::new(),
            Self::Codex => codex::files::rules(wiring).into_iter().collect(),
        }
    }

    /// Whether its files let the agent's commands run unasked.
    pub fn has_allow_list(self, places: &Places) -> bool {
        match self {
            Self::Claude => claude::files::has_allow_list(places),
            Self::Codex => places.root.join(codex::files::RULES).is_file(),
        }
    }

    /// The file that holds the hooks.
    pub fn hooks_file(self, places: &Places) -> PathBuf {
        match self {
            Self::Claude => claude::files::hooks_file(places),
            Self::Codex => codex::files::hooks_file(places),
        }
    }

    /// What only the person can do before the hooks run.
    pub fn first_start(self) -> Option<&'static str> {
        match self {
            Self::Claude => None,
            Self::Codex => Some(codex::files::GRANT_TRUST),
        }
    }

    /// What only the person can do to stop the hooks of `tool`, which Gatewalk replaces.
    pub fn stop_hooks_of(self, tool: &str) -> Option<String> {
        match self {
            Self::Claude => None,
            Self::Codex => codex::files::stop_hooks_of(tool),
        }
    }

    /// The person's own settings and skills that would defeat the install. `skills` are the installed ones' names.
    pub fn obstacles(self, places: &Places, skills: &[&str]) -> Vec<Fault> {
        match self {
            Self::Claude => claude::files::obstacles(places, skills),
            Self::Codex => codex::files::obstacles(places, skills),
        }
    }
}

/// A fault for each of `skills` that `folder`, the person's own, has as well.
pub(super) fn namesakes(folder: &Path, skills: &[&str], effect: &str) -> Vec<Fault> {
    let files = skills.iter().map(|name| (name, folder.join(name).join(super::skills::SKILL_FILE)));
    let fault = |(name, file): (_, PathBuf)| {
        let message = format!("your own skill `{name}` {effect}");
        Fault::new(&file.to_string_lossy(), None, message, "rename or remove it, or move its text into an overlay")
    };
    files.filter(|(_, file)| file.is_file()).map(fault).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_hooks_rules_and_our_skills_are_guarded() {
        for path in [
            ".claude/settings.json",
            ".Claude/Settings.local.json",
            ".claude/skills/gw-plan",
            ".claude/skills/gw-plan/references/a.md",
            ".claude/agents/gw-reviewer.md",
            ".codex/hooks.json",
            ".codex/config.toml",
            ".codex/rules/any.rules",
            ".codex/agents/gw-reviewer.toml",
            ".agents/skills/gw-plan/SKILL.md",
            ".git/gatewalk/install.json",
        ] {
            assert!(guarded(path), "{path}");
        }
        for path in [".claude/skills/mine/SKILL.md", ".claude/plans/a.md", ".codex/agents/a.toml", "docs/settings.json"]
        {
            assert!(!guarded(path), "{path}");
        }
    }

    #[test]
    fn only_our_own_handlers_are_recognised() {
        for (handler, ours) in [
            (json!({"command": "/a b/bin/gatewalk", "args": ["hook", "claude"]}), true),
            (json!({"command": "'/a b/bin/gatewalk' hook codex"}), true),
            (json!({"command": "gatewalk status"}), false),
            (json!({"command": "echo gatewalk hook codex"}), false),
            (json!({"command": "gatewalk hook codex && notify"}), false),
            (json!({"command": "/gatewalk/other hook codex"}), false),
            (json!("gatewalk hook codex"), false),
        ] {
            assert_eq!(runs_gatewalk(&handler), ours, "{handler}");
        }
    }
}
