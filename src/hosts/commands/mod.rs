//! The one table of who may run each `gatewalk` command, and of whether a host may run it unasked.
//!
//! The hook, the guard at dispatch, the hosts' allow lists and the MCP tools' annotations all read it. The tests in
//! `cli::guard` hold it to the real parser and to the docs.

mod invocation;

use CommandKind::{Builds, Internal, Notes, PersonOnly, Reads, Verifies, Works};
use gatewalk_words::TicketWork;
pub use invocation::Invocation;
#[cfg(test)]
pub use invocation::VALUE_OPTIONS;

/// What a command does, which decides who may run it. Stricter kinds come later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandKind {
    /// It changes nothing but caches, so anyone may run it.
    Reads,
    /// It drives the project's build or a device. Anyone may run it, as anyone may run the build itself.
    Builds,
    /// It records a result of the checks. An unattended run does that itself, so its agents may not.
    Verifies,
    /// It adds to the change's notes or writes what the gates allow, which a reviewer may not.
    Notes,
    /// It changes the state of the work or writes files, which neither a reviewer nor an unattended agent may.
    Works,
    /// A host or Gatewalk itself starts it, and an agent never does.
    Internal,
    /// It grants, publishes, or changes the install or the machine.
    PersonOnly,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    /// The subcommands, with a space between them.
    pub command: &'static str,
    /// If set, the row holds only for a call that has this option, and takes the place of the command's plain row.
    pub option: Option<&'static str>,
    pub kind: CommandKind,
    /// Whether a host may run it without asking, and outside its sandbox. Such a command executes nothing but the
    /// config's checks, approved `Verify` lines, and adb or the Android CLI to show the built app.
    pub unasked: bool,
    /// The MCP tool that runs it.
    pub tool: Option<&'static str>,
}

const fn asked(command: &'static str, kind: CommandKind) -> Row {
    Row { command, option: None, kind, unasked: false, tool: None }
}

const fn unasked(command: &'static str, kind: CommandKind) -> Row {
    Row { unasked: true, ..asked(command, kind) }
}

const fn dry_run(command: &'static str) -> Row {
    asked(command, Reads).with_option("--dry-run")
}

pub static TABLE: &[Row] = &[
    unasked("new", Works),
    unasked("quick", Works),
    unasked("next", Works),
    unasked("verify", Verifies),
    unasked("widen", Works),
    unasked("restore", Works),
    unasked("note", Notes),
    unasked("pause", Works),
    unasked("switch", Works),
    unasked("drop", Works),
    unasked("status", Reads).with_tool("status"),
    unasked("report", Reads),
    unasked("explain", Reads),
    asked("stats", Reads),
    asked("demo", Reads),
    asked("approve", PersonOnly),
    asked("trust", PersonOnly),
    asked("allow", PersonOnly),
    asked("waive", PersonOnly),
    asked("off", PersonOnly),
    asked("on", PersonOnly),
    asked("run", PersonOnly),
    dry_run("run"),
    asked("ship", PersonOnly),
    dry_run("ship"),
    asked("setup", PersonOnly),
    dry_run("setup"),
    asked("init", PersonOnly),
    dry_run("init"),
    asked("repair", PersonOnly),
    dry_run("repair"),
    asked("update", PersonOnly),
    dry_run("update"),
    asked("uninstall", PersonOnly),
    dry_run("uninstall"),
    asked("doctor", Reads),
    asked("completions", Reads),
    asked("statusline", Reads),
    asked("hook", Internal),
    asked("job", Internal),
    asked("mcp", Internal),
    unasked("rules list", Reads),
    unasked("rules show", Reads).with_tool("rules_for_path"),
    asked("rules diff", Reads),
    asked("rules validate", Reads),
    asked("rules check", Reads),
    asked("rules new", Works),
    asked("rules use", PersonOnly),
    dry_run("rules use"),
    asked("rules update", PersonOnly),
    dry_run("rules update"),
    unasked("skills list", Reads),
    asked("skills add", PersonOnly),
    dry_run("skills add"),
    asked("skills update", PersonOnly),
    dry_run("skills update"),
    asked("skills remove", PersonOnly),
    asked("skills check", Reads),
    asked("skills pack", Works),
    dry_run("skills pack"),
    unasked("api", Reads).with_tool("api_lookup"),
    unasked("api diff", Reads),
    unasked("api check", Reads),
    asked("api sync", Builds),
    unasked("memory add", Works).with_tool("memory_add"),
    unasked("memory search", Reads).with_tool("memory_search"),
    unasked("memory list", Reads),
    unasked("memory show", Reads),
    asked("memory supersede", Works),
    asked("memory forget", Works),
    asked("memory sync", PersonOnly),
    unasked("crash", Reads),
    // It can fetch any address.
    asked("models", Notes),
    asked("models", Reads).with_option("--list"),
    asked("models", Reads).with_option("--check"),
    unasked("ticket show", Reads).with_tool("ticket_show"),
    unasked("ticket search", Reads).with_tool("ticket_search"),
    unasked("ticket sprint", Reads).with_tool("ticket_search"),
    unasked("ticket checklist", Reads),
    // The tracker gate decides about these.
    unasked("ticket create", Works).with_tool("ticket_write"),
    unasked("ticket edit", Works).with_tool("ticket_write"),
    unasked("ticket comment", Works).with_tool("ticket_write"),
    unasked("ticket move", Works).with_tool("ticket_write"),
    unasked("ticket link", Works).with_tool("ticket_write"),
    unasked("ticket log", Works).with_tool("ticket_write"),
    // It can send any file of the machine.
    asked("ticket attach", Works).with_tool("ticket_write"),
    unasked("android screen", Builds),
    asked("android skills list", Reads),
    asked("android skills add", PersonOnly),
    dry_run("android skills add"),
    asked("android skills remove", PersonOnly),
    dry_run("android skills remove"),
    asked("android docs-mcp", PersonOnly),
    dry_run("android docs-mcp"),
    unasked("ui previews", Reads).with_tool("list_previews"),
    // Each of these builds the project when it is given a preview or a layout.
    asked("ui render", Builds).with_tool("render_layout"),
    asked("ui tree", Builds).with_tool("get_view_tree"),
    asked("ui inspect", Builds).with_tool("inspect_view"),
    asked("ui measure", Builds).with_tool("inspect_view"),
    asked("ui diff", Builds).with_tool("render_layout"),
    asked("ui check", Builds).with_tool("check_layout"),
    asked("ui stop", Builds),
    asked("tasks lint", Works),
    asked("tasks tests", Works),
    asked("tasks match", Works),
    asked("tasks review", Works),
    // These start a program that the person has not chosen.
    asked("tasks review", PersonOnly).with_option("--agent"),
    asked("tasks review", PersonOnly).with_option("--agent-command"),
    asked("tasks check", Builds),
];

impl Row {
    const fn with_option(self, option: &'static str) -> Self {
        Self { option: Some(option), ..self }
    }

    const fn with_tool(self, tool: &'static str) -> Self {
        Self { tool: Some(tool), ..self }
    }

    /// The command as it is typed after `gatewalk`, with the row's option.
    pub fn name(&self) -> String {
        self.option.map_or_else(|| self.command.into(), |option| format!("{} {option}", self.command))
    }

    /// What it writes to the tracker, if anything.
    pub fn ticket_work(&self) -> Option<TicketWork> {
        self.command.strip_prefix("ticket ")?.parse().ok()
    }

    /// Whether this is a subcommand of `parent`, at any depth. Every command is one of the empty name.
    fn is_below(&self, parent: &str) -> bool {
        parent.is_empty() || self.command.strip_prefix(parent).is_some_and(|rest| rest.starts_with(' '))
    }

    /// Whether a host's allow rule for a shorter command, which matches by prefix, also matches this one.
    fn is_below_allow_rule(&self) -> bool {
        TABLE.iter().any(|other| other.unasked && self.is_below(other.command))
    }
}

/// The strictest row among the commands that an MCP tool runs.
pub fn of_tool(tool: &str) -> Option<&'static Row> {
    TABLE.iter().filter(|row| row.tool == Some(tool)).max_by_key(|row| (row.kind, !row.unasked))
}

/// The commands that a host's allow rules name. Such a rule matches by prefix.
pub fn allow_list() -> impl Iterator<Item = &'static str> {
    TABLE.iter().filter(|row| row.unasked && !row.is_below_allow_rule()).map(|row| row.command)
}

/// The commands that an allow rule matches although the host has to ask, so that each needs a rule that says so.
pub fn ask_list() -> impl Iterator<Item = &'static str> {
    TABLE.iter().filter(|row| !row.unasked && row.is_below_allow_rule()).map(|row| row.command)
}

/// The MCP tools that a host may run unasked.
pub fn allowed_tools() -> impl Iterator<Item = &'static str> {
    TABLE.iter().filter_map(|row| row.tool).filter(|tool| of_tool(tool).is_some_and(|row| row.unasked))
}
