//! Claude Code's settings and hook files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gatewalk_sys::error::Fault;
use gatewalk_sys::fs;
use serde_json::{Map, Value, json};

use crate::hosts::dialect::settings::Subscription;
use crate::hosts::files::probe::question;
use crate::hosts::files::{self, Edit, FileEdits, Format, OWN_SERVER, Places, Wiring, keys};
use crate::hosts::{Host, commands, dialect};

const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

/// The tools that change no file of the project. The hook is called for every other, known or not.
macro_rules! harmless_tools {
    () => {
        "Read|Glob|Grep|LSP|WebFetch|WebSearch|ToolSearch|Skill|TodoWrite|TaskCreate|TaskGet|TaskList|TaskUpdate|\
         TaskOutput|TaskStop|AskUserQuestion|EnterPlanMode|ExitPlanMode|ListAgents|SendMessage|ReportFindings|CronList|\
         CronDelete|ListMcpResourcesTool|ReadMcpResourceTool|EnterWorktree|StructuredOutput"
    };
}
pub const HARMLESS_TOOLS: &str = harmless_tools!();

const EVENTS: [Subscription; 9] = [
    ("SessionStart", None),
    ("SessionEnd", None),
    ("UserPromptSubmit", None),
    ("UserPromptExpansion", None),
    ("PreToolUse", Some(concat!("^(?!(?:", harmless_tools!(), ")$).*"))),
    ("PostToolUse", Some("Read|Bash|PowerShell|Skill|WebFetch|EnterWorktree|mcp__.*")),
    ("SubagentStart", None),
    ("SubagentStop", None),
    ("Stop", None),
];

/// Its skills compete with ours for the same moments. It is published in two marketplaces.
const SUPERPOWERS: [&str; 2] = ["superpowers@claude-plugins-official", "superpowers@superpowers-marketplace"];

pub const GUARDED: [&str; 4] = [SHARED, LOCAL, ".claude/skills/gw-*", ".claude/agents/gw-*"];

/// Those of the plugins that Gatewalk switches off which are off in these settings.
pub fn plugins_off(settings: &[u8]) -> Vec<&'static str> {
    let settings: serde_json::Value = serde_json::from_str(&gatewalk_sys::fs::decode(settings)).unwrap_or_default();
    SUPERPOWERS.into_iter().filter(|plugin| settings["enabledPlugins"][plugin] == false).collect()
}

pub fn user_folder() -> Option<PathBuf> {
    files::user_folder("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn user_settings() -> Option<PathBuf> {
    Some(user_folder()?.join("settings.json"))
}

/// The one settings file that is read from every subfolder and every linked worktree.
pub fn hooks_file(places: &Places) -> PathBuf {
    places.main_top.join(LOCAL)
}

/// The command that the hooks get, and then the other that an install may hold.
pub fn hook_commands(binary: &str) -> Result<[Map<String, Value>; 2]> {
    let by_shell = dialect::settings::by_shell(files::hook_line(binary, Host::Claude)?);
    let direct = Map::from_iter([("command".into(), json!(binary)), ("args".into(), json!(["hook", "claude"]))]);
    // On Windows the shell may be Git's or PowerShell, and either is slow to start. Only a shell finds the home.
    let needs_shell = cfg!(unix) && files::below_home(Path::new(binary)).is_some();
    Ok(if needs_shell { [by_shell, direct] } else { [direct, by_shell] })
}

pub fn settings(wiring: &Wiring) -> Result<Vec<FileEdits>> {
    let [mut command, _] = hook_commands(wiring.binary)?;
    // Copilot CLI runs these hooks too, in a sandbox that may hide the binary. Only it reads these keys, and prefers them.
    command.extend(["bash", "powershell"].map(|shell| (shell.into(), json!("exit 0"))));
    let mut edits = dialect::settings::hooks(&EVENTS, &command);
    edits.extend(SUPERPOWERS.map(|plugin| Edit::Set { path: keys(&["enabledPlugins", plugin]), value: json!(false) }));
    if wiring.allow {
        // PowerShell is the agent's first shell on Windows.
        for tool in ["Bash"].into_iter().chain(cfg!(windows).then_some("PowerShell")) {
            edits.extend(commands::allow_list().map(|command| permission("allow", shell_rule(tool, command))));
            edits.extend(commands::ask_list().map(|command| permission("ask", shell_rule(tool, command))));
        }
    }
    let (file, mut settings) = (hooks_file(wiring.places), Vec::new());
    if let Some(tool) = wiring.replaces {
        let (root, suspend) = (&wiring.places.main_root, Edit::Suspend { manager: tool.into() });
        // In a monorepo, its hooks are in the project's own folder.
        let theirs = Some(root.join(LOCAL)).filter(|theirs| *theirs != file && theirs.is_file());
        settings.extend(theirs.map(|theirs| FileEdits::new(theirs, Format::Json, vec![suspend.clone()])));
        let switch_off = |name: String| Edit::Set { path: keys(&["skillOverrides", &name]), value: json!("off") };
        edits.extend([suspend].into_iter().chain(skills_of(tool, root).into_iter().map(switch_off)));
    }
    let mut servers = Vec::new();
    if let Some(server) = wiring.server {
        let headers = json!({server.key_header: format!("${{{}}}", server.key_variable)});
        let value = json!({"type": "http", "url": server.url, "headers": headers});
        servers.push(Edit::Offer { path: keys(&["mcpServers", server.name]), value });
    }
    if wiring.serves_mcp {
        let below_home = files::below_home(Path::new(wiring.binary)).filter(|_| cfg!(unix));
        let command = below_home.map_or(wiring.binary.into(), |below| format!("${{HOME}}/{below}"));
        let value = json!({"type": "stdio", "command": command, "args": ["mcp"]});
        servers.push(Edit::Offer { path: keys(&["mcpServers", OWN_SERVER]), value });
        // The person asked for this very server, so Claude Code need not ask again.
        edits.push(Edit::Add { path: keys(&["enabledMcpjsonServers"]), value: json!(OWN_SERVER) });
        let tools = commands::allowed_tools().filter(|_| wiring.allow);
        edits.extend(tools.map(|tool| permission("allow", format!("mcp__{OWN_SERVER}__{tool}"))));
    }
    if !servers.is_empty() {
        settings.push(FileEdits::new(wiring.places.root.join(".mcp.json"), Format::Json, servers));
    }
    settings.push(FileEdits::new(file, Format::Json, edits));
    Ok(settings)
}

fn permission(list: &str, rule: String) -> Edit {
    Edit::Add { path: keys(&["permissions", list]), value: rule.into() }
}

fn shell_rule(tool: &str, command: &str) -> String {
    format!("{tool}(gatewalk {command}:*)")
}

pub fn has_allow_list(places: &Places) -> bool {
    let settings = fs::read_text(&hooks_file(places)).ok().flatten();
    let settings: Value = settings.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let allowed = settings["permissions"]["allow"].as_array();
    allowed
        .is_some_and(|rules| commands::allow_list().all(|command| rules.contains(&shell_rule("Bash", command).into())))
}

fn skills_of(tool: &str, root: &Path) -> BTreeSet<String> {
    let entries = std::fs::read_dir(root.join(super::skills::DIR)).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| name.starts_with(tool)).collect()
}

pub fn obstacles(places: &Places, skills: &[&str]) -> Vec<Fault> {
    let by_precedence =
        [Some(places.root.join(LOCAL)), Some(hooks_file(places)), Some(places.root.join(SHARED)), user_settings()];
    let switch = by_precedence.into_iter().flatten().find_map(|file| Some((disables_hooks(&file)?, file)));
    let disabled = switch.filter(|(disabled, _)| *disabled).map(|(_, file)| {
        let message = "`disableAllHooks` is true, so Claude Code runs no gate";
        Fault::new(&file.to_string_lossy(), None, message, "take that key out")
    });
    let shadows = user_folder().map(|folder| files::namesakes(&folder.join("skills"), skills, "hides the project's"));
    disabled.into_iter().chain(super::managed::obstacles()).chain(shadows.unwrap_or_default()).collect()
}

/// A file that Claude Code cannot read says nothing either way.
fn disables_hooks(file: &Path) -> Option<bool> {
    serde_json::from_str::<Value>(&fs::read_text(file).ok()??).ok()?["disableAllHooks"].as_bool()
}

/// One known key of the wrong type makes Claude Code drop the whole file, and only its own doctor knows them all.
pub fn ask_validity(program: &Path, places: &Places) -> Result<Vec<Fault>> {
    let mut doctor = question(Command::new(program), &places.root)
        .args(["doctor"])
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    let printed = gatewalk_sys::fs::decode(&doctor.capture()?.stdout);
    let report: Vec<_> = printed.lines().collect();
    anyhow::ensure!(!report.is_empty(), "`claude doctor` gave no report");
    let file = hooks_file(places).to_string_lossy().into_owned();
    let section =
        report.iter().skip_while(|line| line.trim() != "Invalid settings").take_while(|line| !line.is_empty());
    let complaints = section.filter_map(|line| Some(line.split_once(&file)?.1.trim_start_matches([' ', '›', ':'])));
    let fix = "fix it; over a wrong type Claude Code drops the whole file, hooks included";
    Ok(complaints.map(|text| Fault::new(&file, None, format!("Claude Code says: {text}"), fix)).collect())
}
