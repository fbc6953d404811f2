//! `--verbose` and `GATEWALK_LOG`.

use serde_json::{Value, json};

use crate::common::{GATEWALK, Ran};
use crate::work::world::{World, task};

const LOG: &str = "../home/.gatewalk/diagnostics/gatewalk.log";

fn hook(world: &World, setting: &str, event: &str, fields: Value) -> Ran {
    let mut command = world.sandbox.command(GATEWALK);
    Ran::fed(command.args(["hook", "claude"]).env("GATEWALK_LOG", setting), world.payload(event, fields)).exits(0)
}

#[test]
fn verbose_shows_the_processes_and_the_reasons_and_leaves_stdout_alone() {
    let world = World::new();
    world.configure("[gates]\nscope = 'warn'");
    world.begin(&task(1, "src/a.txt"));
    world.generate("src/stray.txt", "x\n");
    let ran = world.gatewalk(&["--verbose", "--json", "next"]).exits(1);
    assert_eq!(ran.json()["phase"], "implement");
    for told in ["program=git", "gate=scope mode=warn", "a check ran", "result=\"exit 2\"", "standing=\"red\""] {
        assert!(ran.stderr.contains(told), "{told} in {}", ran.stderr);
    }
    assert_eq!(world.next().stderr, "");
}

#[test]
fn a_hook_logs_to_a_file_and_never_a_prompt_or_a_token() {
    let (world, token) = (World::new(), format!("ghp_{:036}", 7));
    hook(&world, "off", "UserPromptSubmit", json!({"prompt": "Hello"}));
    assert!(!world.root.join(LOG).exists());

    let write = json!({"file_path": world.root.join(format!("src/{token}.txt")), "content": "PRIVATE"});
    for (event, fields) in [
        ("UserPromptSubmit", json!({"prompt": format!("PRIVATE words, and {token}")})),
        ("PreToolUse", json!({"tool_name": "Write", "tool_input": write})),
        ("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "git commit -m PRIVATE"}})),
        ("UserPromptExpansion", json!({"command_name": "gw-quick", "command_args": "a PRIVATE job"})),
    ] {
        assert_eq!(hook(&world, "1", event, fields).stderr, "");
    }
    let log = world.read(LOG);
    for told in ["event=\"prompt\"", "program=git", "gate=spec mode=enforce", "gate=git", "answer=\"deny\""] {
        assert!(log.contains(told), "{told} in {log}");
    }
    assert!(!log.contains("PRIVATE") && !log.contains(&token), "{log}");
}

#[test]
fn an_error_says_whether_it_is_a_refusal_or_a_failure() {
    let world = World::new();
    assert_eq!(world.gatewalk(&["--json", "note", "x"]).exits(1).json()["kind"], "refused");
    world.put(".git/index", "damaged");
    let failed = world.gatewalk(&["--json", "next"]).exits(1);
    assert_eq!(failed.json()["kind"], "failed");
}
