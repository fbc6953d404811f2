//! All that Gatewalk needs to know about a host. Each host implements this in its own folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gatewalk_sys::error::Fault;

use super::event::{Decision, Override, Received};
use super::files::{FileEdits, Places, Wiring};
use super::foreign::Signs;
use super::headless::Call;
use super::headless::protocol::{Protocol, Reported};
use super::skills::{Access, Document, File, Phrases};
use crate::config::Tier;
use crate::config::run::Slot;

/// A method has a default only where leaving it out cannot open a hole in a gate.
pub trait Adapter {
    fn title(&self) -> &'static str;

    /// The names under which a shell or a package runner starts it.
    fn program_names(&self) -> &'static [&'static str];

    /// Its name in Google's Android CLI.
    fn android_cli_name(&self) -> &'static str;

    /// Its folder for the whole machine.
    fn user_folder(&self) -> Option<PathBuf>;

    // The agent's shell.

    /// The variable that holds the conversation's id.
    fn session_variable(&self) -> &'static str;

    /// The other variables that tie a process to a conversation. An agent that Gatewalk starts inherits none.
    fn conversation_variables(&self) -> &'static [&'static str];

    /// Where the conversation was started, which a `cd` does not change, if a hook can tell.
    fn launch_dir(&self) -> Option<PathBuf>;

    /// Puts a folder on the PATH of the conversation's shell, where the host lets a hook do that.
    fn extend_path(&self, _dir: &Path) -> Result<()> {
        Ok(())
    }

    // Hooks.

    /// Whether a payload comes from another program that reads this host's hooks.
    fn is_foreign(&self, _signs: &Signs) -> bool {
        false
    }

    /// Reads what the host gives a hook on stdin.
    fn read_event(&self, payload: &[u8]) -> Result<Received>;

    /// What the hook prints in answer to `payload`, the event that the host calls `event_name`.
    fn write_answer(&self, event_name: &str, payload: &[u8], decision: Decision) -> String;

    /// Whether a hook can have it ask the person about a tool call. Without a dialog, the call is refused.
    fn has_dialog(&self) -> bool {
        false
    }

    /// Whether the agent has tools that no hook sees.
    fn has_unseen_tools(&self) -> bool;

    /// Whether an override gives an agent less than its `own` model or effort.
    fn is_weaker(&self, asked: &Override, own: &str) -> bool;

    // The install.

    /// Its settings, hooks and rules, and Gatewalk's skills and agents, which the agent may not change. Each is a path
    /// in lower case from a project, a checkout or the person's home; a `*` at its end stands for any rest.
    fn guarded_paths(&self) -> &'static [&'static str];

    /// The edits to files that belong to the person.
    fn settings(&self, wiring: &Wiring) -> Result<Vec<FileEdits>>;

    /// The files that are wholly Gatewalk's, apart from skills and agents. A host's hooks may be in one.
    fn own_files(&self, _wiring: &Wiring) -> Vec<File> {
        Vec::new()
    }

    fn hooks_file(&self, places: &Places) -> PathBuf;

    /// Whether its files let the agent's commands run unasked.
    fn has_allow_list(&self, places: &Places) -> bool;

    /// The competing plugins that are switched off in this content of the hooks' file.
    fn plugins_off(&self, _settings: &[u8]) -> Vec<&'static str> {
        Vec::new()
    }

    /// What only the person can do before the hooks run.
    fn first_start(&self) -> Option<&'static str>;

    /// What only the person can do to stop the hooks of a tool that Gatewalk replaces.
    fn stop_hooks_of(&self, _tool: &str) -> Option<String> {
        None
    }

    // Trying the install out.

    /// The person's own settings and skills that would defeat the install. `skills` are the installed ones' names.
    fn obstacles(&self, places: &Places, skills: &[&str]) -> Vec<Fault>;

    /// Asks the host's own `program` whether it will run the hooks. No model is called.
    fn ask(&self, program: &Path, places: &Places) -> Result<Vec<Fault>>;

    /// The tool hook, as the host would start it. It is an error unless the installed one runs just this `binary`.
    fn installed_hook(&self, places: &Places, binary: &str) -> Result<Command>;

    /// The agent's shell, set up as the host would set it up to run `line`. `bin` holds the hooks' binary.
    fn agent_shell(&self, _places: &Places, _bin: &Path, _line: &str) -> Result<Option<Command>> {
        Ok(None)
    }

    /// What the host gives that hook before it writes `file`.
    fn write_payload(&self, cwd: &Path, file: &Path) -> String;

    /// Whether the host takes a hook's output for a refusal.
    fn is_refusal(&self, answer: &str) -> bool;

    // Skills and agents.

    fn phrases(&self) -> Phrases;

    /// Where a project keeps its skills, ending in `/`.
    fn skills_dir(&self) -> &'static str;

    /// A skill's files, in a folder of its name below `dir`, which is empty or ends in `/`.
    fn skill_files(&self, dir: &str, skill: &Document) -> Result<Vec<File>>;

    fn agent_file(&self, agent: &Document, access: Access, model: &str) -> Result<File>;

    /// How many characters of the skill's listing it would cut off.
    fn listing_overflow(&self, skill: &Document) -> usize;

    /// The frontmatter that it reads beyond the Agent Skills specification.
    fn extra_keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// The frontmatter with which a skill runs commands, or lets them run unasked.
    fn privileged_keys(&self) -> &'static [&'static str];

    /// The number of the first line that it would run as a shell command on loading a skill with this text.
    fn inline_command(&self, text: &str) -> Option<usize>;

    // Models, and headless calls.

    /// What a subagent of this tier runs on unless the config says: a model or a reasoning effort.
    fn default_model(&self, tier: Tier) -> &'static str;

    /// The model or effort of a headless call that the config leaves open. The caller sets the agent.
    fn default_slot(&self, tier: Tier) -> Slot;

    fn protocol(&self) -> Protocol;

    /// Takes in what a call that has ended left in files.
    fn read_afterwards(&self, _reported: &mut Reported, _call: &Call) {}
}
