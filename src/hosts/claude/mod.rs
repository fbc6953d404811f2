//! Claude Code.

mod files;
mod headless;
mod hook;
mod managed;
pub mod skills;
pub mod status_line;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gatewalk_sys::error::Fault;
use serde_json::json;

use super::event::{Decision, Override, Received};
use super::files::{FileEdits, Places, Wiring};
use super::headless::protocol::Protocol;
use super::skills::{Access, Document, File, Phrases};
use super::{Adapter, dialect};
use crate::config::Tier;
use crate::config::run::Slot;

pub struct Claude;

impl Adapter for Claude {
    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn program_names(&self) -> &'static [&'static str] {
        &["claude", "claude-code"]
    }

    fn android_cli_name(&self) -> &'static str {
        "claude-code"
    }

    fn user_folder(&self) -> Option<PathBuf> {
        files::user_folder()
    }

    fn session_variable(&self) -> &'static str {
        "CLAUDE_CODE_SESSION_ID"
    }

    fn conversation_variables(&self) -> &'static [&'static str] {
        &[
            "CLAUDECODE",
            "CLAUDE_CODE_ENTRYPOINT",
            "CLAUDE_CODE_SESSION_ATTENDED",
            "CLAUDE_ENV_FILE",
            "CLAUDE_PROJECT_DIR",
        ]
    }

    fn launch_dir(&self) -> Option<PathBuf> {
        std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }

    fn extend_path(&self, dir: &Path) -> Result<()> {
        hook::extend_path(dir)
    }

    /// Copilot stamps each payload. Should Claude Code ever do so, it still names the mode for every event of a gate.
    fn is_foreign(&self, signs: &super::foreign::Signs) -> bool {
        signs.timestamp.is_some() && signs.permission_mode.is_none()
    }

    fn read_event(&self, payload: &[u8]) -> Result<Received> {
        dialect::payload::read(payload, hook::kind)
    }

    fn write_answer(&self, event_name: &str, payload: &[u8], decision: Decision) -> String {
        let mended = (decision == Decision::Silent).then(|| hook::extend_powershell_path(payload)).flatten();
        mended.unwrap_or_else(|| dialect::answer::write(event_name, decision))
    }

    fn has_dialog(&self) -> bool {
        true
    }

    fn has_unseen_tools(&self) -> bool {
        false
    }

    fn is_weaker(&self, asked: &Override, own: &str) -> bool {
        hook::is_weaker(asked, own)
    }

    fn guarded_paths(&self) -> &'static [&'static str] {
        &files::GUARDED
    }

    fn settings(&self, wiring: &Wiring) -> Result<Vec<FileEdits>> {
        files::settings(wiring)
    }

    fn hooks_file(&self, places: &Places) -> PathBuf {
        files::hooks_file(places)
    }

    fn has_allow_list(&self, places: &Places) -> bool {
        files::has_allow_list(places)
    }

    fn plugins_off(&self, settings: &[u8]) -> Vec<&'static str> {
        files::plugins_off(settings)
    }

    fn first_start(&self) -> Option<&'static str> {
        None
    }

    fn obstacles(&self, places: &Places, skills: &[&str]) -> Vec<Fault> {
        files::obstacles(places, skills)
    }

    fn ask(&self, program: &Path, places: &Places) -> Result<Vec<Fault>> {
        files::ask_validity(program, places)
    }

    fn installed_hook(&self, places: &Places, binary: &str) -> Result<Command> {
        dialect::settings::tool_hook(&files::hooks_file(places), &files::hook_commands(binary)?)
    }

    fn agent_shell(&self, _places: &Places, bin: &Path, line: &str) -> Result<Option<Command>> {
        hook::agent_shell(bin, line)
    }

    fn write_payload(&self, cwd: &Path, file: &Path) -> String {
        dialect::payload::tool_call(cwd, "Write", json!({"file_path": file, "content": ""}))
    }

    fn is_refusal(&self, answer: &str) -> bool {
        dialect::answer::is_refusal(answer)
    }

    fn phrases(&self) -> Phrases {
        skills::PHRASES
    }

    fn skills_dir(&self) -> &'static str {
        skills::DIR
    }

    fn skill_files(&self, dir: &str, skill: &Document) -> Result<Vec<File>> {
        Ok(skill.folder(dir, &skill.yaml))
    }

    fn agent_file(&self, agent: &Document, access: Access, model: &str) -> Result<File> {
        skills::agent_file(".claude/agents/", agent, access, model)
    }

    fn listing_overflow(&self, skill: &Document) -> usize {
        skills::listing_overflow(skill)
    }

    fn extra_keys(&self) -> &'static [&'static str] {
        &skills::EXTRA_KEYS
    }

    fn privileged_keys(&self) -> &'static [&'static str] {
        &["hooks", "allowed-tools"]
    }

    fn inline_command(&self, text: &str) -> Option<usize> {
        skills::inline_command(text)
    }

    fn default_model(&self, tier: Tier) -> &'static str {
        match tier {
            Tier::Light => "haiku",
            Tier::Standard => "sonnet",
            Tier::Deep => "inherit",
        }
    }

    fn default_slot(&self, tier: Tier) -> Slot {
        // A headless call has no main model to inherit from.
        let model = if tier == Tier::Deep { "opus" } else { self.default_model(tier) };
        Slot { model: Some(model.into()), ..Slot::default() }
    }

    fn protocol(&self) -> Protocol {
        Protocol { prepare: headless::prepare, read: headless::read }
    }
}
