//! No command runs unseen, and what is shown is what it seems to be.

use super::sh;
use crate::common::{GATEWALK, Ran};
use crate::run::{HONEST, plan, planned};
use crate::work::world::{World, task};

const CHECK: &str = "[verify]\ncommands = ['touch ../ran && test -d src']\n";

fn has_run(world: &World) -> bool {
    world.sandbox.base.join("ran").exists()
}

fn commit_config(world: &World, config: &str) {
    world.put(".gatewalk/config.toml", config);
    sh(world, "git add -f .gatewalk/config.toml; git commit -qm config");
}

/// The same repository, as on another machine.
fn clone(world: &World) {
    sh(world, "cd ..; mv repo origin; git clone -q origin repo");
}

#[test]
fn a_check_that_git_brings_waits_for_the_person() {
    for arrival in ["git switch -q pr", "git checkout -q pr -- .gatewalk", "git merge -q --no-ff --no-commit pr 2>&1"] {
        let world = World::new();
        sh(&world, "git add -f .gatewalk/config.toml; git commit -qm ours; git switch -qc pr");
        commit_config(&world, CHECK);
        sh(&world, &format!("git switch -q main; {arrival}"));
        world.prompt("Look at this");
        world.gatewalk(&["verify"]).exits(1).says("touch ../ran").says("gatewalk trust");
        world.asks_to_run("gatewalk trust").denied("person");
        world.gatewalk(&["repair"]).exits(0);
        world.gatewalk(&["doctor", "--no-probes"]).exits(1).says("gatewalk trust");
        assert!(!has_run(&world), "{arrival}");
        world.gatewalk(&["trust"]).exits(0).says("touch ../ran");
        world.gatewalk(&["verify"]).exits(0);
        assert!(has_run(&world));
    }
}

#[test]
fn a_command_cannot_pass_for_the_persons_own() {
    for arrival in [
        "mv .gatewalk/config.toml gw.toml; (cd .gatewalk; cp -s ../gw.toml config.toml); git add -f gw.toml .gatewalk/config.toml",
        "echo oops >> .gatewalk/config.toml; git add -f .gatewalk/config.toml; git commit -qm a; sed -i /oops/d .gatewalk/config.toml",
        "git switch -qc pr; git add -f .gatewalk/config.toml; git commit -qm a; git switch -q main; git restore --source pr .",
    ] {
        let world = World::new();
        world.put(".gatewalk/config.toml", CHECK);
        sh(&world, arrival);
        world.gatewalk(&["verify"]).exits(1).says("gatewalk trust");
    }
}

#[test]
fn the_persons_own_edit_and_an_earlier_install_need_nothing() {
    for then in ["git add -f .gatewalk/config.toml", "git commit -qam mine; rm .git/gatewalk/trusted-*"] {
        let world = World::new();
        sh(&world, "git add -f .gatewalk/config.toml; git commit -qm ours");
        world.put(".gatewalk/config.toml", CHECK);
        sh(&world, then);
        world.prompt("Go on");
        sh(&world, "git commit -q --allow-empty -am later");
        world.gatewalk(&["verify"]).exits(0);
    }
}

#[test]
fn init_and_run_show_every_command_of_a_clone() {
    let config = "[run.notify]\ncommand = \"touch ../ran #\\r\\u001b[2Kmake\"\n[ship]\nprepare = 'make deps'\n\
        [run.roles.planner]\nagent = 'claude'\nargs = ['--anything-goes']\n";
    for first in [&["init", "--yes"][..], &["run", "plan.md", "--no-review", "--agent-command", "echo ok > src/1.txt"]]
    {
        let world = World::new();
        world.put("plan.md", &plan(1));
        world.sandbox.commit_all("Plan");
        commit_config(&world, config);
        clone(&world);
        let ran = world
            .gatewalk(first)
            .exits(0)
            .says(r"touch ../ran #\u000d\u001b[2K")
            .says("make deps")
            .says("--anything-goes");
        assert!(!format!("{}{}", ran.stdout, ran.stderr).contains(['\x1b', '\r']));
        world.gatewalk(&["trust"]).says("No command waits");
    }
}

#[test]
fn a_command_that_arrives_during_a_run_pauses_it() {
    let pull = "printf '[run.notify]\\ncommand = \"touch ../ran\"\\n' >> .gatewalk/config.toml; \
        git add -f .gatewalk/config.toml; git commit -qm pulled";
    let world = planned(&plan(2), &format!("{HONEST}; {pull}"), "");
    crate::run::run(&world, &[]).exits(1).says("gatewalk trust");
    assert!(!has_run(&world));
}

#[test]
fn state_counts_where_it_was_made_and_not_in_a_clone() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt").replace("grep -q", "touch ../ran; grep -q"));
    let name = world.status()["change"].as_str().unwrap().to_owned();
    sh(&world, "git add -f .gatewalk; git commit -qm everything");
    world.in_phase("implement");
    clone(&world);
    world.gatewalk(&["init", "--yes"]).exits(0);
    world.in_phase("idle");
    world.open_lane();
    world.gatewalk(&["drop"]).exits(0);
    sh(&world, &format!("git checkout -q -- .gatewalk/state/{name}"));
    world.gatewalk(&["switch", &name]).exits(1).says("came through git");
    assert!(!has_run(&world) && world.root.join(".gatewalk/saved/state-from-git-1/log.jsonl").exists());
}

#[test]
fn a_token_that_a_check_prints_reaches_no_log_and_no_model() {
    let plan = plan(1).replace("grep -q ok", "echo \"error: $MY_TOKEN was refused\"; grep -q never");
    let world = planned(&plan, HONEST, "");
    let mut command = world.sandbox.command(GATEWALK);
    command.args(["run", "--attempts", "2", "--agent-command", crate::run::AGENT]).env("MY_TOKEN", "made-up-value");
    Ran::of(&mut command).exits(1);
    assert!(world.read("../home/prompt-2").contains("error: *** was refused"));
    assert_eq!(sh(&world, "grep -rl made-up-value . ~/prompt* || true"), "");
}

#[test]
fn what_cannot_be_seen_in_a_refused_file_is_named() {
    type Spoil = fn(&str) -> String;
    let spoil: [(Spoil, &str); 3] = [
        (|text| text.replace('\n', "\r"), "bare carriage return"),
        (|text| text.lines().map(|line| format!("\x1b[32m{line}\x1b[0m\n")).collect(), "colour codes"),
        (|text| text.replace(' ', "\u{a0}"), "no-break space"),
    ];
    for (spoil, cause) in spoil {
        let world = World::new();
        world.gatewalk(&["new", "Cart"]).exits(0);
        for (document, text) in [("spec", crate::work::world::SPEC), ("plan", &format!("# Plan\n{}", plan(1)))] {
            world.put(&world.document(document), &spoil(text));
            let ran = world.next();
            assert!(ran.code == Some(0) || ran.stdout.contains(cause), "{ran:?}");
            world.put(&world.document(document), text);
        }
        world.put(".gatewalk/config.toml", &spoil(CHECK));
        world.next().exits(1).says(cause);
    }
}
