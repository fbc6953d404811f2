//! An installed project, with a scripted agent and a person in it.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::{GATEWALK, Ran, Sandbox};

pub const SPEC: &str = "# Cart\n## Problem\nIt is lost.\n## Options\n- Chosen: a file, because it is simple\n\
    - Rejected: a server, because there is none\n## External APIs\nNone.\n## Layers\nNone.\n## Done when\nIt is kept.\n";

/// The project's own check, which passes unless a source file says `BROKEN`.
pub const BUILD: &str = "! grep -rq BROKEN src";

/// The config that gives even a light task a review of its own, unless it is the last of several.
pub const EVERY_TASK: &str = "[review]\nevery_task = true";

pub const APPROVE: &str = "Fine.\nVERDICT: approve";
pub const CHANGES: &str = "a.txt:1 leaks.\nVERDICT: changes";

pub fn task(id: u32, file: &str) -> String {
    format!(
        "### Task {id}: Write {file}\nFiles: `{file}`\nDone when: it says ok\nVerify: `grep -q ok '{file}'`\n\n- [ ] Write it.\n"
    )
}

pub fn two_tasks() -> String {
    task(1, "src/a.txt") + &task(2, "src/b.txt")
}

/// Lines that hold `name` and differ from each other, so that none passes for a moved or renamed one.
pub fn lines(name: &str, count: usize) -> String {
    (1..=count).map(|number| format!("ok \"{name} {number}\"\n")).collect()
}

pub struct World {
    pub sandbox: Sandbox,
    pub root: PathBuf,
    pub host: &'static str,
    pub session: &'static str,
    /// The name of the subagent that makes the calls.
    pub agent: Option<&'static str>,
}

/// What a hook printed.
#[derive(Debug)]
pub struct Answer(pub Value);

impl Answer {
    pub fn denial(&self) -> Option<&str> {
        let output = &self.0["hookSpecificOutput"];
        output["permissionDecisionReason"].as_str().filter(|_| output["permissionDecision"] == "deny")
    }

    /// What the host's own dialog is to ask the person.
    pub fn question(&self) -> Option<&str> {
        let output = &self.0["hookSpecificOutput"];
        output["permissionDecisionReason"].as_str().filter(|_| output["permissionDecision"] == "ask")
    }

    pub fn context(&self) -> &str {
        self.0["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
    }

    pub fn is_block(&self) -> bool {
        self.0["decision"] == "block"
    }

    #[track_caller]
    pub fn silent(self) {
        assert_eq!(self.0, Value::Null);
    }

    /// The turn ends, and the person hears of nothing unverified or flagged.
    #[track_caller]
    pub fn ends_well(self) {
        let said = self.0["systemMessage"].as_str().unwrap_or_default();
        assert!(!self.is_block() && !said.contains("unverified") && !said.contains("Flagged"), "{self:?}");
    }

    #[track_caller]
    pub fn denied(self, text: &str) {
        assert!(
            self.denial().is_some_and(|why| why.contains(text) && why.contains("\nNext: ")),
            "{text:?} in {self:?}"
        );
    }

    #[track_caller]
    pub fn blocked(self, text: &str) {
        assert!(self.is_block() && self.0["reason"].as_str().unwrap().contains(text), "{text:?} in {self:?}");
    }

    #[track_caller]
    pub fn tells_model(self, text: &str) -> Self {
        assert!(self.denial().is_none() && self.context().contains(text), "{text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn tells_person(self, text: &str) {
        assert!(
            !self.is_block() && self.0["systemMessage"].as_str().is_some_and(|said| said.contains(text)),
            "{text:?} in {self:?}"
        );
    }
}

impl World {
    pub fn new() -> Self {
        Self::at("", "generic")
    }

    /// A project whose committed config holds `more`.
    pub fn configured(more: &str) -> Self {
        let world = Self::uncommitted("", "generic");
        world.configure(more);
        world.sandbox.commit_all("Start");
        world
    }

    /// A project in `folder` of a repository with one commit.
    pub fn at(folder: &str, platform: &str) -> Self {
        let world = Self::uncommitted(folder, platform);
        world.sandbox.commit_all("Start");
        world
    }

    pub fn uncommitted(folder: &str, platform: &str) -> Self {
        let sandbox = Sandbox::new();
        let root = sandbox.repo.join(folder).components().collect();
        let world = Self { sandbox, root, host: "claude", session: "one", agent: None };
        world.put("src/main.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
        world.put("README.md", "Read me.\n");
        world.put(".gitignore", "build/\n");
        world
            .gatewalk(&["init", "--yes", "--host", "claude,codex", "--platform", platform, "--verify", BUILD])
            .exits(0);
        world
    }

    /// Replaces the config with the project's check and `more`.
    pub fn configure(&self, more: &str) {
        self.put(
            ".gatewalk/config.toml",
            &format!("hosts = ['claude', 'codex']\n{more}\n[verify]\ncommands = ['{BUILD}']\n"),
        );
    }

    pub fn gatewalk(&self, args: &[&str]) -> Ran {
        Ran::of(self.sandbox.command(GATEWALK).current_dir(&self.root).args(args))
    }

    pub fn next(&self) -> Ran {
        self.gatewalk(&["next"])
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.gatewalk(&["status", "--json"]).exits(0).json()
    }

    #[track_caller]
    pub fn in_phase(&self, phase: &str) {
        assert_eq!(self.status()["phase"], phase);
    }

    /// The spec's, the plan's or the progress file's path.
    pub fn document(&self, key: &str) -> String {
        self.status()[key].as_str().unwrap().into()
    }

    /// A file in the active change's state folder.
    pub fn state_file(&self, name: &str) -> String {
        self.document("progress").replace("progress.md", name)
    }

    /// Writes a file with no hook, as the person does.
    pub fn put(&self, path: &str, content: &str) {
        self.sandbox.write(self.root.join(path), content);
    }

    pub fn read(&self, path: &str) -> String {
        self.sandbox.read(self.root.join(path))
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.into();
        fields["cwd"] = json!(self.root);
        if let Some(agent) = self.agent.filter(|_| fields["agent_id"].is_null()) {
            fields["agent_id"] = format!("id-{agent}").into();
            fields["agent_type"] = agent.into();
        }
        fields.to_string()
    }

    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> Answer {
        let ran =
            Ran::fed(self.sandbox.command(GATEWALK).args(["hook", self.host]), self.payload(event, fields)).exits(0);
        assert_eq!(ran.stderr, "");
        Answer(if ran.stdout.is_empty() { Value::Null } else { ran.json() })
    }

    pub fn start(&self, source: &str) -> Answer {
        self.hook("SessionStart", json!({"source": source}))
    }

    pub fn prompt(&self, text: &str) -> Answer {
        self.hook("UserPromptSubmit", json!({"prompt": text}))
    }

    /// The person types one of their commands.
    pub fn types(&self, name: &str, arguments: &str) -> Answer {
        if self.host == "codex" {
            return self.prompt(&format!("${name} {arguments}"));
        }
        let answer = self.hook("UserPromptExpansion", json!({"command_name": name, "command_args": arguments}));
        self.prompt(&format!("/{name} {arguments}")).silent();
        answer
    }

    /// The agent ends its turn with a question.
    pub fn stop(&self) -> Answer {
        self.hook("Stop", json!({"last_assistant_message": "Is that what you wanted?"}))
    }

    pub fn claims_done(&self) -> Answer {
        self.hook("Stop", json!({"last_assistant_message": "All done!"}))
    }

    pub fn call(&self, tool: &str, input: Value) -> Answer {
        self.hook("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn asks_to_write(&self, path: &str) -> Answer {
        match self.host {
            "codex" => self.call(
                "apply_patch",
                json!({"command": format!("*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n")}),
            ),
            _ => self.call("Write", json!({"file_path": self.root.join(path), "content": "x"})),
        }
    }

    pub fn asks_to_run(&self, command: &str) -> Answer {
        self.call("Bash", json!({"command": command}))
    }

    /// The agent runs a shell line, which the hook has to let through.
    #[track_caller]
    pub fn shell(&self, line: &str) -> Ran {
        self.asks_to_run(line).silent();
        let line = format!("gatewalk() {{ '{GATEWALK}' \"$@\"; }}\n{line}");
        Ran::of(self.sandbox.command("sh").current_dir(&self.root).args(["-c", &line]))
    }

    /// The agent writes a file with its edit tool.
    #[track_caller]
    pub fn edit(&self, path: &str, content: &str) {
        self.asks_to_write(path).silent();
        self.put(path, content);
    }

    /// The agent writes a file with a script, which no hook can judge.
    #[track_caller]
    pub fn generate(&self, path: &str, content: &str) {
        self.asks_to_run("python3 generate.py").silent();
        self.put(path, content);
    }

    pub fn subagent_starts(&self, name: &str) -> Answer {
        self.hook("SubagentStart", json!({"agent_id": format!("id-{name}"), "agent_type": name}))
    }

    pub fn subagent_stops(&self, name: &str, report: &str) -> Answer {
        self.hook(
            "SubagentStop",
            json!({"agent_id": format!("id-{name}"), "agent_type": name, "last_assistant_message": report}),
        )
    }

    #[track_caller]
    pub fn review(&self, reviewer: &str, report: &str) {
        self.subagent_starts(reviewer);
        self.subagent_stops(reviewer, report).silent();
    }

    /// Begins a turn, and opens the quick lane in it.
    #[track_caller]
    pub fn open_lane(&self) {
        self.prompt("Fix the typo");
        self.gatewalk(&["quick", "a typo"]).exits(0);
    }

    /// Takes a new change as far as the approval phase.
    #[track_caller]
    pub fn plan(&self, plan: &str) {
        self.prompt("Keep the cart");
        self.gatewalk(&["new", "Cart"]).exits(0);
        let status = self.status();
        self.put(status["spec"].as_str().unwrap(), SPEC);
        self.put(status["plan"].as_str().unwrap(), plan);
        self.next().exits(0).says("The plan passed");
        self.stop().silent();
    }

    /// Takes a new change as far as its first task.
    #[track_caller]
    pub fn begin(&self, plan: &str) {
        self.plan(plan);
        self.types("gw-approve", "").tells_model("is approved");
    }

    /// Does the task that writes `file`, has it approved if it gets a review of its own, and returns what closing it
    /// says.
    #[track_caller]
    pub fn finish_task(&self, file: &str) -> Ran {
        self.edit(file, "ok\n");
        let ran = self.next();
        if !ran.stdout.contains("start the `gw-reviewer` subagent") {
            return ran;
        }
        ran.exits(0);
        self.review("gw-reviewer", APPROVE);
        self.next()
    }

    /// Changes the last task's "Done when", so that the plan needs approval again.
    pub fn change_terms(&self) {
        let plan = self.document("plan");
        let text = self.read(&plan);
        let (before, after) = text.rsplit_once("Done when: ").unwrap();
        self.put(&plan, &format!("{before}Done when: as before, {after}"));
        self.in_phase("approval");
    }

    /// Takes [`two_tasks`] as far as the final review.
    #[track_caller]
    pub fn reach_final_review(&self) {
        self.begin(&two_tasks());
        self.finish_task("src/a.txt").exits(0);
        self.finish_task("src/b.txt").exits(0).says("`gw-reviewer-deep`");
    }
}
