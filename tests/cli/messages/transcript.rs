//! A record of what Gatewalk says in one situation after another.

use std::cell::RefCell;

use serde_json::Value;

use crate::common::{GATEWALK, Ran};
use crate::work::world::{Answer, World};

/// This opens each line that Gatewalk said, and none of the lines that the test adds.
pub const INDENT: &str = "    ";

/// What differs from one run to the next, and what stands for it.
const FILTERS: [(&str, &str); 5] = [
    (r"\d{4}-\d\d-\d\d", "[DATE]"),
    (r"\(\d+\.\d s\)", "([TIME])"),
    (r"screens/[^/]+/", "screens/[FOLDER]/"),
    (r"\b[0-9a-f]{10,}\b", "[HASH]"),
    // This ends the ID of a memory entry, and the name of a shipped branch.
    (r"-[0-9a-f]{6}\b", "-[HASH]"),
];

#[derive(Default)]
pub struct Transcript(RefCell<String>);

impl Transcript {
    /// Runs `gatewalk` with the words of `line`, and records all that it prints.
    pub fn command(&self, situation: &str, world: &World, line: &str) {
        self.command_with(situation, world, line, &[]);
    }

    pub fn command_with(&self, situation: &str, world: &World, line: &str, variables: &[(&str, &str)]) {
        let mut command = world.sandbox.command(GATEWALK);
        let ran = Ran::of(command.args(shlex::split(line).unwrap()).envs(variables.iter().copied()));
        let heading = format!("$ gatewalk {line}  [exit {}]", ran.code.unwrap());
        self.record(situation, &[(&heading, Some(&ran.stdout)), ("on stderr:", Some(&ran.stderr))]);
    }

    pub fn next(&self, situation: &str, world: &World) {
        self.command(situation, world, "next");
    }

    /// Records a file that Gatewalk has written for the agent to fill in.
    pub fn file(&self, situation: &str, world: &World, path: &str) {
        self.record(situation, &[(&format!("{path} holds:"), Some(&world.read(path)))]);
    }

    /// Records a hook's answer. [`World::hook`] has checked that the hook exited with 0.
    #[track_caller]
    pub fn hook(&self, situation: &str, answer: Answer) {
        assert_ne!(answer.0, Value::Null, "the hook said nothing: {situation}");
        let output = &answer.0["hookSpecificOutput"];
        let asks = output["permissionDecision"] == "ask";
        let parts = [
            ("The hook denies the call:", answer.denial()),
            ("The hook has the host ask the person:", output["permissionDecisionReason"].as_str().filter(|_| asks)),
            ("The hook blocks the stop:", answer.0["reason"].as_str()),
            ("The hook tells the model:", Some(answer.context())),
            ("The hook tells the person:", answer.0["systemMessage"].as_str()),
        ];
        self.record(situation, &parts);
    }

    fn record(&self, situation: &str, parts: &[(&str, Option<&str>)]) {
        let mut text = self.0.borrow_mut();
        *text += &format!("## {situation}\n");
        for (heading, said) in parts {
            let said = said.unwrap_or_default();
            // A command's heading holds its exit code, so it stays even if nothing was printed.
            if !said.is_empty() || heading.starts_with('$') {
                *text += &format!("{heading}\n");
            }
            text.extend(said.lines().map(|line| format!("{}\n", format!("{INDENT}{line}").trim_end())));
        }
        text.push('\n');
    }

    /// Compares the transcript with `snapshots/NAME.snap`.
    pub fn assert_snapshot(self, name: &str, world: &World) {
        let text = self.0.into_inner().replace(world.sandbox.base.to_str().unwrap(), "[TEMP]");
        insta::with_settings!({filters => FILTERS, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, text);
        });
    }
}
