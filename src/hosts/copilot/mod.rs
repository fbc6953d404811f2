//! GitHub Copilot CLI.

mod answer;
mod files;
mod headless;
mod hook;
mod obstacles;
mod prompt;
mod shell;
mod skills;
#[cfg(test)]
mod tests;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gatewalk_sys::error::Fault;
use serde_json::json;

use super::event::{Decision, Override, Received, TRIAL_SESSION};
use super::files::{FileEdits, Places, Wiring};
use super::headless::Call;
use super::headless::protocol::{Protocol, Reported};
use super::skills::{Access, Document, File, Phrases};
use super::{Adapter, Host};
use crate::config::Tier;
use crate::config::run::Slot;

pub struct Copilot;

impl Adapter for Copilot {
    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn program_names(&self) -> &'static [&'static str] {
        &["copilot"]
    }

    fn android_cli_name(&self) -> &'static str {
        "github-copilot"
    }

    fn user_folder(&self) -> Option<PathBuf> {
        files::user_folder()
    }

    fn session_variable(&self) -> &'static str {
        "COPILOT_AGENT_SESSION_ID"
    }

    fn conversation_variables(&self) -> &'static [&'static str] {
        &["COPILOT_CLI", "COPILOT_PROJECT_DIR", "COPILOT_HOOK_DIR"]
    }

    fn launch_dir(&self) -> Option<PathBuf> {
        std::env::var_os("COPILOT_PROJECT_DIR").map(PathBuf::from)
    }

    fn is_foreign(&self, signs: &super::foreign::Signs) -> bool {
        // Copilot in VS Code reads the same folder of hooks, and has other tools. Only it numbers its tool calls.
        signs.tool_use_id.is_some() && std::env::var_os("COPILOT_CLI").is_none()
    }

    fn read_event(&self, payload: &[u8]) -> Result<Received> {
        hook::read(payload)
    }

    fn write_answer(&self, event_name: &str, payload: &[u8], decision: Decision) -> String {
        answer::write(event_name, payload, decision)
    }

    fn has_dialog(&self) -> bool {
        true
    }

    fn has_unseen_tools(&self) -> bool {
        false
    }

    /// Its tiers are Codex's: the efforts of whichever model the person has chosen.
    fn is_weaker(&self, asked: &Override, own: &str) -> bool {
        Host::Codex.is_weaker(asked, own)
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

    fn first_start(&self) -> Option<&'static str> {
        Some(obstacles::GRANT_TRUST)
    }

    fn obstacles(&self, places: &Places, _skills: &[&str]) -> Vec<Fault> {
        obstacles::of_settings(places)
    }

    fn ask(&self, _program: &Path, places: &Places) -> Result<Vec<Fault>> {
        obstacles::of_trust(places)
    }

    fn installed_hook(&self, places: &Places, binary: &str) -> Result<Command> {
        super::dialect::settings::tool_hook(&files::hooks_file(places), &[files::hook_command(binary)?])
    }

    fn agent_shell(&self, _places: &Places, bin: &Path, line: &str) -> Result<Option<Command>> {
        shell::as_started(bin, line)
    }

    fn write_payload(&self, cwd: &Path, file: &Path) -> String {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": TRIAL_SESSION,
            "cwd": cwd,
            "tool_name": "Write",
            "tool_input": {"path": file, "file_text": ""},
        });
        payload.to_string()
    }

    fn is_refusal(&self, answer: &str) -> bool {
        answer::is_refusal(answer)
    }

    fn phrases(&self) -> Phrases {
        skills::PHRASES
    }

    fn skills_dir(&self) -> &'static str {
        skills::DIR
    }

    fn skill_files(&self, dir: &str, skill: &Document) -> Result<Vec<File>> {
        skills::skill_files(dir, skill)
    }

    fn agent_file(&self, agent: &Document, access: Access, model: &str) -> Result<File> {
        skills::agent_file(agent, access, model)
    }

    /// No limit is known below that of the Agent Skills specification.
    fn listing_overflow(&self, _skill: &Document) -> usize {
        0
    }

    fn extra_keys(&self) -> &'static [&'static str] {
        &skills::EXTRA_KEYS
    }

    fn privileged_keys(&self) -> &'static [&'static str] {
        &["allowed-tools"]
    }

    fn inline_command(&self, _text: &str) -> Option<usize> {
        None
    }

    fn default_model(&self, tier: Tier) -> &'static str {
        Host::Codex.default_model(tier)
    }

    fn default_slot(&self, tier: Tier) -> Slot {
        Host::Codex.default_slot(tier)
    }

    fn protocol(&self) -> Protocol {
        Protocol { prepare: headless::prepare, read: headless::read }
    }

    fn read_afterwards(&self, reported: &mut Reported, call: &Call) {
        headless::read_usage(reported, call)
    }
}
