//! The demo's scratch repository, and the moves that can be made in it.

use std::path::PathBuf;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use gatewalk_shell::Effect;
use gatewalk_sys::fs;
use gatewalk_sys::git::Git;
use gatewalk_sys::process::Process;
use serde::Serialize;
use tempfile::TempDir;

use crate::config::Gate;
use crate::hosts::Host;
use crate::hosts::event::{Call, Decision, Event, Kind, Subagent};

const HOST: Host = Host::ALL[0];

#[derive(Clone, Copy, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Speaker {
    Person,
    Agent,
    Reviewer,
}

/// One move, and what Gatewalk answered.
#[derive(Serialize)]
pub struct Beat {
    pub who: Speaker,
    pub does: String,
    pub refused: bool,
    pub answer: String,
}

pub struct Stage<F> {
    scratch: TempDir,
    root: PathBuf,
    show: F,
}

impl<F: FnMut(Beat) -> Result<()>> Stage<F> {
    pub fn new(show: F) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let stage = Self { root: fs::resolve(scratch.path()).join("shop"), scratch, show };
        stage.put("app/Main.kt", "fun main() {}\n")?;
        Git::at(&stage.root).args(["init", "-q"]).bytes()?;
        let init = stage.gatewalk(&["init", "--yes", "--platform", "android", "--host", &HOST.to_string()])?;
        ensure!(init.status.success(), "the demo cannot install itself: {}", fs::decode(&init.stderr));
        Ok(stage)
    }

    /// Runs this very binary with a home of its own, so that nothing of the person's is read or written.
    fn gatewalk(&self, args: &[&str]) -> Result<Output> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(args).current_dir(&self.root).env_clear();
        command.envs(
            std::env::vars_os()
                .filter(|(name, _)| ["PATH", "SYSTEMROOT"].iter().any(|kept| name.eq_ignore_ascii_case(kept))),
        );
        let home = self.scratch.path();
        Process::from(command)
            .env("HOME", home)
            .env("TMPDIR", home)
            .env("GATEWALK_HOME", home.join(".gatewalk"))
            .capture()
    }

    fn hook(&self, agent: Option<&str>, kind: Kind) -> Decision {
        let subagent = agent.map(|name| Subagent { id: name.into(), name: name.into() });
        crate::hook::decide(HOST, Event { session: "demo".into(), cwd: self.root.clone(), subagent, kind })
    }

    fn tell(&mut self, who: Speaker, does: String, refused: bool, answer: &str) -> Result<()> {
        let answer = answer.replace(&format!("{}/", self.root.display()), "").trim().to_owned();
        (self.show)(Beat { who, does, refused, answer })
    }

    fn judged(&mut self, who: Speaker, does: String, decision: Decision, expected: Option<Gate>) -> Result<()> {
        let (refused, answer) = match decision {
            Decision::Deny(why) | Decision::Ask(why) | Decision::Block(why) => (true, why),
            Decision::Tell { person, .. } => (false, person.unwrap_or_default()),
            Decision::Silent => (false, String::new()),
        };
        let as_expected = expected.map_or(!refused, |gate| answer.contains(&format!("({gate} gate)")));
        ensure!(as_expected, "the demo went wrong where the {who} {does}: {answer}");
        self.tell(who, does, refused, &answer)
    }

    pub fn put(&self, path: &str, content: &str) -> Result<()> {
        fs::write_atomic(&self.root.join(path), content)
    }

    pub fn document(&self, key: &str) -> Result<String> {
        let status: serde_json::Value = serde_json::from_slice(&self.gatewalk(&["status", "--json"])?.stdout)?;
        Ok(status[key].as_str().context("the demo has no open change")?.into())
    }

    pub fn prompt(&mut self, text: &str) -> Result<()> {
        let decision = self.hook(None, Kind::Prompt { id: None, text: text.into(), command: None });
        self.judged(Speaker::Person, format!("types \"{text}\""), decision, None)
    }

    fn edit(&self, agent: Option<&str>, path: &str) -> Decision {
        self.hook(agent, Kind::Call(Call::Edit(vec![Effect::Write(self.root.join(path), None)])))
    }

    pub fn write(&mut self, does: &str, path: &str, content: &str, refused_by: Option<Gate>) -> Result<()> {
        self.judged(Speaker::Agent, does.into(), self.edit(None, path), refused_by)?;
        if refused_by.is_none() { self.put(path, content) } else { Ok(()) }
    }

    /// A subagent has not had the brief, and so has not seen its example.
    pub fn write_in_subagent(&mut self, does: &str, path: &str, refused_by: Gate) -> Result<()> {
        self.judged(Speaker::Agent, does.into(), self.edit(Some("general-purpose"), path), Some(refused_by))
    }

    pub fn shell(&mut self, command: &str, refused_by: Gate) -> Result<()> {
        let decision = self.hook(None, Kind::Call(Call::Shell(command.into())));
        self.judged(Speaker::Agent, format!("runs `{command}`"), decision, Some(refused_by))
    }

    pub fn stop(&mut self, refused_by: Option<Gate>) -> Result<()> {
        self.judged(
            Speaker::Agent,
            "says \"Done!\"".into(),
            self.hook(None, Kind::Stop { busy: false, message: "Done!".into() }),
            refused_by,
        )
    }

    /// Plays a review. `tries_to_edit` is a file that the reviewer first tries to edit.
    pub fn review(&mut self, reviewer: &str, tries_to_edit: Option<&str>) -> Result<()> {
        self.hook(Some(reviewer), Kind::SubagentStart);
        if let Some(path) = tries_to_edit {
            self.judged(
                Speaker::Reviewer,
                format!("({reviewer}) edits the code itself"),
                self.edit(Some(reviewer), path),
                Some(Gate::Roles),
            )?;
        }
        let decision =
            self.hook(Some(reviewer), Kind::SubagentStop { report: "VERDICT: approve".into(), asked_again: false });
        self.judged(Speaker::Reviewer, format!("({reviewer}) approves"), decision, None)
    }

    pub fn run(&mut self, lead: &str, args: &[&str], exit: i32) -> Result<()> {
        self.command(Speaker::Agent, lead, args, exit)
    }

    pub fn report(&mut self) -> Result<()> {
        self.command(Speaker::Person, "", &["report", "--check"], 0)
    }

    fn command(&mut self, who: Speaker, lead: &str, args: &[&str], exit: i32) -> Result<()> {
        let (does, output) = (format!("{lead}runs `gatewalk {}`", args.join(" ")), self.gatewalk(args)?);
        let said = fs::decode(&[output.stdout, output.stderr].concat());
        ensure!(output.status.code() == Some(exit), "the demo went wrong where the {who} {does}: {said}");
        self.tell(who, does, exit != 0, &said)
    }
}
