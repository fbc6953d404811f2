//! Campaigns in two Gradle modules, whose wrapper fails for a module that says `BROKEN`.

use super::*;

const WRAPPER: &str = "#!/bin/sh\n! grep -r BROKEN $(echo ${1%:test} | tr -d :)/src\n";
/// Each `TODO` is a finding.
const LINTER: &str = r#"mkdir -p build; { echo '<checkstyle>'
git grep -l TODO -- '*.kt' | sed "s|.*|<file name='$PWD/&'><error source='todo' message='To do'/></file>|"
echo '</checkstyle>'; } > build/lint.xml"#;

fn modules(files: &[(&str, &str)]) -> World {
    let world = project();
    let build = [("settings.gradle", ""), ("app/build.gradle", ""), ("core/build.gradle", ""), ("gradlew", WRAPPER)];
    build.iter().chain(files).for_each(|(path, text)| world.put(path, text));
    world.put("../home/lint.sh", LINTER);
    Ran::of(world.sandbox.command("chmod").args(["+x", "gradlew"])).exits(0);
    world.sandbox.commit_all("Modules");
    world.sandbox.git(&["push", "-q", "origin", "main"]);
    world
}

fn open_lint(machine: &Machine) {
    Ran::of(machine.world.sandbox.command("sh").current_dir(&machine.root).arg("../home/lint.sh")).exits(0);
    machine.gatewalk(&["tasks", "lint", "build/lint.xml", "--verify", "sh ~/lint.sh"]).exits(0);
}

fn commands(outcome: &Value, at: usize) -> Vec<(&str, &str)> {
    let checks = outcome["branches"][at]["checks"].as_array().unwrap();
    checks.iter().map(|check| (check["command"].as_str().unwrap(), check["result"].as_str().unwrap_or("-"))).collect()
}

const FIX: &str = "case $GATEWALK_TASK in 1) echo ok > app/src/A.kt;; 2) echo ok > core/src/B.kt;; esac";

#[test]
fn scratch_checkouts_find_the_goal_also_where_the_config_is_committed() {
    let world = modules(&[("app/src/A.kt", "TODO"), ("core/src/B.kt", "TODO")]);
    world.sandbox.git(&["add", "-f", ".gatewalk/config.toml"]);
    world.sandbox.commit_all("Share");
    open_lint(&Machine { world: &world, root: world.root.clone() });
    run(&world, FIX, &["--jobs", "2"]).exits(0);
    assert_eq!(overview(&shipped(&world, &["--batch", "1"], 0)), json!([["created", [1]], ["created", [2]]]));
}

#[test]
fn shards_of_a_lint_campaign_agree_on_the_plan_wherever_they_lie() {
    let world = modules(&[("app/src/A.kt", "TODO"), ("core/src/B.kt", "TODO")]);
    for index in 1..=2 {
        let machine = Machine::new(&world, &format!("machine{index}"));
        open_lint(&machine);
        let (shard, out) = (format!("{index}/2"), format!("../out{index}"));
        machine.gatewalk(&["run", "--agent-command", &agent(FIX), "--shard", &shard, "--patch-out", &out]).exits(0);
    }
    let outcome = shipped(&world, &["--batch", "1", "--from", "../out1", "../out2"], 0);
    assert_eq!(overview(&outcome), json!([["created", [1]], ["created", [2]]]));
    let checks = commands(&outcome, 1);
    assert!(checks[0].0.starts_with("gatewalk tasks check"), "{checks:?}");
    assert_eq!(checks[1], ("./gradlew :core:test", "passed"));
}

#[test]
fn a_branch_that_breaks_its_module_without_the_fix_is_red() {
    let world = modules(&[("app/src/A.kt", "old"), ("app/src/B.kt", "calm")]);
    world.configure("[run]\nmodule_check = 'grep -q old {dir}/src/A.kt || grep -q ready {dir}/src/B.kt'\n");
    world.gatewalk(&["tasks", "match", "old", "--glob", "*.kt", "--verify", "test -d ."]).exits(0);
    run(&world, "case $GATEWALK_TASK in 1) echo new > app/src/A.kt;; 2) echo ready > app/src/B.kt;; esac", &[])
        .exits(0);
    let apart = shipped(&world, &["--batch", "1", "--skip", "2"], 1);
    assert_eq!(overview(&apart), json!([["red", [1]]]));
    assert_eq!(overview(&shipped(&world, &[], 0)), json!([["created", [1, 2]]]));
}

#[test]
fn a_shard_fixes_what_it_broke_and_not_what_other_shards_are_fixing() {
    let world = modules(&[("app/src/A.kt", "BROKEN old"), ("app/src/B.kt", "BROKEN old"), ("core/src/C.kt", "old")]);
    let worker = "echo $GATEWALK_TASK >> ~/calls; case $GATEWALK_TASK in \
        1) echo ok > app/src/A.kt;; 2) echo ok > app/src/B.kt;; 3) echo BROKEN > core/src/C.kt;; 4) echo ok > core/src/C.kt;; esac";
    let whole = "[verify]\ncommands = ['! grep -r BROKEN app core']\n";
    for index in 1..=2 {
        let machine = Machine::new(&world, &format!("machine{index}"));
        world.sandbox.write(machine.root.join(".gatewalk/config.toml"), whole);
        machine.gatewalk(&["tasks", "match", "old", "--glob", "*.kt", "--verify", "test -d ."]).exits(0);
        let (shard, out) = (format!("{index}/2"), format!("../out{index}"));
        machine
            .gatewalk(&["run", "--agent-command", &agent(worker), "--shard", &shard, "--patch-out", &out])
            .exits(0)
            .says(&format!("Flagged in shard {shard}: `./gradlew :app:test` fails with and without its work"))
            .says("`! grep -r BROKEN app core` fails with and without");
    }
    assert_eq!(world.read("../home/calls"), "1\n3\n4\n2\n");
    world.put(".gatewalk/config.toml", whole);
    let outcome = shipped(&world, &["--from", "../out1", "../out2"], 0);
    assert_eq!(overview(&outcome), json!([["created", [1, 2, 3, 4]]]));
    assert!(commands(&outcome, 0).iter().all(|(_, result)| *result == "passed"), "{outcome}");
}

#[test]
fn fixes_of_the_same_name_in_two_shards_are_both_shipped() {
    let world = modules(&[("app/src/A.kt", "old"), ("app/src/B.kt", "old")]);
    for (index, file) in [(1, "A"), (2, "B")] {
        let machine = Machine::new(&world, &format!("machine{index}"));
        machine.gatewalk(&["tasks", "match", "old", "--glob", "*.kt", "--verify", "test -d ."]).exits(0);
        // The fix is task 3 in both, since the plan has a task 2.
        let worker = format!("case $GATEWALK_TASK in 3) echo ok;; *) echo BROKEN;; esac > app/src/{file}.kt");
        let (shard, out) = (format!("{index}/2"), format!("../out{index}"));
        machine.gatewalk(&["run", "--agent-command", &agent(&worker), "--shard", &shard, "--patch-out", &out]).exits(0);
    }
    let args = ["--batch", "1", "--from", "../out1", "../out2", "--max-branches"];
    assert_eq!(overview(&shipped(&world, &[&args[..], &["1"]].concat(), 0)), json!([["created", [1, 3]]]));
    let both = json!([["created", [1, 3]], ["created", [2, 4]]]);
    assert_eq!(overview(&shipped(&world, &[&args[..], &["2"]].concat(), 0)), both);
}
