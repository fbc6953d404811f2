//! Copilot CLI reads the other hosts' hooks, skills and agents too, and may run hooks in a sandbox.

use std::path::Path;

use serde_json::{Value, json};

use crate::rig::{APPROVE, CART, Heard, Host, Stage, Tools};

const OTHERS: [Host; 2] = [Host::Claude, Host::Codex(Tools::Direct)];

fn works_unhindered(stage: &Stage) {
    let mut agent = stage.prompt("Add a cart.");
    agent.heard().lacks("Gatewalk checks each step here");
    agent.shell("ls").exits(0).says("check.sh");
    agent.write(CART, "class Cart\n").exits(0);
    agent.write(CART, "class Basket\n").exits(0);
    agent.load_skill("gw-plan").says("loaded successfully");
    for skill in ["gw-approve", "gw-commit", "gw-quick", "gw-waive"] {
        agent.load_skill(skill).says("not found");
    }
    agent.stop();
    assert_eq!(stage.read(CART), "class Basket\n");
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn an_install_for_the_other_hosts_leaves_copilot_alone() {
    let stage = Stage::beside(Host::Copilot, &OTHERS);
    works_unhindered(&stage);

    // The first release gave each hook `args`, which Copilot CLI drops, and a person may have written a line.
    let with_args = json!({"command": stage.home.join(".gatewalk/bin/gatewalk"), "args": ["hook", "claude"]});
    for handler in [with_args, json!({"command": "~/.gatewalk/bin/gatewalk hook claude"})] {
        let mut settings: Value = stage.read(Host::Claude.hooks_file()).parse().unwrap();
        for groups in settings["hooks"].as_object_mut().unwrap().values_mut() {
            *groups = json!([{"hooks": [handler]}]);
        }
        stage.write(Host::Claude.hooks_file(), settings.to_string());
        std::fs::remove_file(stage.root.join(CART)).unwrap();
        works_unhindered(&stage);
    }
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn an_install_for_all_three_gates_copilot_once() {
    let stage = Stage::beside(Host::Copilot, &[OTHERS[0], OTHERS[1], Host::Copilot]);
    stage.approve(&[("Add the cart", CART)]);
    let mut agent = stage.prompt("Go on.");
    assert_eq!(agent.heard().stdout.matches("Gatewalk checks each step here").count(), 1);
    agent.load_skill("gw-implement").says("the `task` tool").lacks("spawn_agent");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next 2>&1 | cat").says("Permission denied");
    agent.shell("gatewalk status && gatewalk next").exits(0).says("start the `gw-reviewer` subagent");
    agent.delegate("gw-reviewer", |reviewer| {
        assert_eq!(reviewer.setting(), "medium");
        APPROVE
    });
    agent.shell("gatewalk next").exits(0).says("is done: 1 file changed");
    agent.stop();
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn what_another_hook_says_is_not_the_persons_word() {
    let stage = Stage::new(Host::Copilot);
    let once = r#"[ -e ~/said ] || { touch ~/said; echo '{"decision": "block", "reason": "Commit your work."}'; }"#;
    let hooks = json!({"version": 1, "hooks": {"Stop": [{"type": "command", "command": once}]}});
    stage.write(".github/hooks/team.json", hooks.to_string());
    let mut agent = stage.prompt("What is in the shop?");
    agent.try_to_stop("Nothing.").says("Commit your work.").lacks("this turn allows");
    agent.shell("git commit --allow-empty -m More").refused("git");
    agent.stop();
}

fn switch_sandbox_on(stage: &Stage, readable: &[&Path]) {
    let sandbox = json!({"enabled": true, "userPolicy": {"filesystem": {"readonlyPaths": readable}}});
    stage.write(stage.home.join(".copilot/settings.json"), json!({"sandbox": sandbox}).to_string());
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn a_sandbox_that_hides_the_other_hosts_hook_blocks_nothing() {
    let stage = Stage::beside(Host::Copilot, &OTHERS);
    stage.provide_sandbox();
    switch_sandbox_on(&stage, &[]);
    works_unhindered(&stage);
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn the_gates_hold_in_the_sandbox_once_it_shows_what_they_need() {
    let mut stage = Stage::new(Host::Copilot);
    stage.git(&["worktree", "add", "-q", "../linked"]);
    stage.root = stage.base.join("linked");
    stage.person(&["init", "--yes"]).exits(0);
    stage.provide_sandbox();
    switch_sandbox_on(&stage, &[]);
    stage.person(&["doctor"]).exits(1).says("sandbox hides the hooks' binary");
    let [binary, config] = [stage.home.join(".gatewalk/bin"), stage.repo.join(".gatewalk")];
    switch_sandbox_on(&stage, &[&binary]);
    stage.person(&["doctor"]).exits(1).says("sandbox hides the config");
    switch_sandbox_on(&stage, &[&binary, &config]);
    stage.person(&["doctor"]).exits(0);

    let mut agent = stage.prompt("Add a cart.");
    agent.write(CART, "class Cart\n").refused("spec");
    agent.shell("gatewalk quick 'one class'").exits(0);
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("The quick fix is finished");
    agent.stop();
}
