//! Checks that were red before the work began.

use serde_json::json;

use super::world::*;
use crate::common::Ran;

/// Fails the tests that `src/failing` lists, in the words of `go test`, and notes where it ran.
const RUNNER: &str = r#"for name in $(cat src/failing); do echo "--- FAIL: $name (0.00s)"; done
test -s src/failing || exit 0
printf 'FAIL\nFAIL\tshop\t0.1s\n'; exit 1"#;
const UNREADABLE: &str = "echo something is wrong; exit 1";
const CHECK: &str = "sh check.sh";

/// A project whose own check runs `script`, and is red.
fn red(script: &str) -> World {
    let world = World::uncommitted("", "generic");
    world.put(".gatewalk/config.toml", &format!("[verify]\ncommands = ['{CHECK}']\n"));
    world.put("check.sh", &format!("pwd >> '{}'\n{script}\n", world.sandbox.base.join("runs").display()));
    world.put("src/failing", "TestOld\n");
    world.sandbox.commit_all("Start");
    world
}

fn runs_on_the_base(world: &World) -> usize {
    world.read("../runs").lines().filter(|folder| world.root != std::path::Path::new(folder)).count()
}

/// A task that is checked by the project's own check.
fn checked_task(id: u32, file: &str) -> String {
    task(id, file).replace(&format!("grep -q ok '{file}'"), CHECK)
}

fn run(world: &World) -> Ran {
    let agent = "cat > /dev/null; test $GATEWALK_ROLE = reviewer || echo ok > src/a.txt; echo 'VERDICT: approve'";
    world.gatewalk(&["run", "--attempts", "1", "--agent-command", agent])
}

#[track_caller]
fn assert_done_and_not_verified(world: &World) {
    let status = world.status();
    assert_eq!((&status["phase"], &status["verified"]), (&json!("done"), &json!(false)));
    let report = world.gatewalk(&["report"]).says("**Not verified**, as these failed before too: `TestOld (shop)`");
    assert!(!report.says("exit 1, no new failures").stdout.contains("ran every check itself"));
    let report = world.gatewalk(&["report", "--json"]).json();
    let checks = report["final"]["checks"].as_array().unwrap();
    assert_eq!(checks.last().unwrap()["failed_before"], json!(["TestOld (shop)"]));
}

#[test]
fn a_quick_fix_goes_on_and_is_not_called_verified() {
    let world = red(RUNNER);
    world.open_lane();
    world.edit("src/a.txt", "ok\n");
    let finished = world.next().exits(0).says("with no new failures. Old ones remain").says("`TestOld (shop)`");
    assert!(!finished.stdout.contains("Passed"));
    world.stop().tells_person("no new failures");
    assert_eq!(world.status()["verified"], false);
    assert_eq!(world.sandbox.git(&["status", "--porcelain"]), "?? src/a.txt\n");
}

#[test]
fn a_new_failure_beside_an_old_one_is_red_and_the_base_runs_once() {
    let world = red(RUNNER);
    world.open_lane();
    for new in ["TestNew", "TestNewer"] {
        world.edit("src/failing", &format!("TestOld\n{new}\n"));
        world.next().exits(1).says(&format!("New failures: `{new} (shop)`. Leave the others"));
    }
    world.stop().blocked("verify gate");
    world.edit("src/failing", "TestOld\n\n");
    world.next().exits(0).says("no new failures");
    assert_eq!(runs_on_the_base(&world), 1);
}

#[test]
fn tasks_and_the_final_check_go_on_and_the_base_runs_once() {
    let world = red(RUNNER);
    world.begin(&(checked_task(1, "src/a.txt") + &checked_task(2, "src/b.txt")));
    world.finish_task("src/a.txt").exits(0).says("No new failures in").says("Task 1 is done");
    assert_eq!(world.status()["verified"], false);
    world.finish_task("src/b.txt").exits(0);
    world.review("gw-reviewer-deep", APPROVE);
    world.next().exits(0).says("that it has no new failures, and which old ones remain");
    assert_done_and_not_verified(&world);
    assert_eq!(runs_on_the_base(&world), 1);
}

#[test]
fn a_final_check_that_was_red_opens_no_fix() {
    let world = red(RUNNER);
    world.begin(&task(1, "src/a.txt"));
    world.finish_task("src/a.txt").exits(0).says("that it has no new failures, and which old ones remain");
    world.stop().tells_person("no new failures");
    assert_done_and_not_verified(&world);
}

#[test]
fn a_run_goes_on_and_says_so() {
    let world = red(RUNNER);
    world.plan(&checked_task(1, "src/a.txt"));
    let ran = run(&world).exits(0);
    assert_done_and_not_verified(&world);
    ran.says("no new failures");
}

#[test]
fn work_that_names_the_failing_test_is_not_excused() {
    let task = checked_task(1, "src/failing");
    for plan in [task.replace(CHECK, "sh check.sh TestOld"), task.replace("it says ok", "TestOld passes")] {
        let world = red(RUNNER);
        world.begin(&plan);
        world.edit("src/failing", "TestOld\n\n");
        world.next().exits(1).says("`TestOld (shop)` failed before too, but this work names it");
        world.edit("src/failing", "");
        world.next().exits(0).says("Passed");
    }

    let world = red(RUNNER);
    world.prompt("Fix the test");
    world
        .shell("gatewalk quick 'mend TestOld' && echo ok > src/a.txt && gatewalk next")
        .exits(1)
        .says("this work names");
    world.stop().blocked("verify gate");
}

#[test]
fn a_test_that_one_task_has_mended_is_not_excused_in_the_next() {
    let world = red(RUNNER);
    world.begin(&(checked_task(1, "src/failing") + &checked_task(2, "src/failing")));
    world.edit("src/failing", "");
    world.next().exits(0).says("Task 1 is done");
    world.edit("src/failing", "TestOld\n\n");
    world.next().exits(1).says("A check failed");
}

#[test]
fn failures_that_cannot_be_read_open_no_fix_and_name_the_waiver() {
    let world = red(UNREADABLE);
    world.begin(&task(1, "src/a.txt"));
    world.finish_task("src/a.txt").exits(1).says("as it did before this work").says("`/gw-waive verify WHY`");
    assert_eq!(world.status()["tasks"].as_array().unwrap().len(), 1);
    world.stop();
    run(&world).exits(1).says("gatewalk waive verify");
    assert_eq!(world.status()["tasks"].as_array().unwrap().len(), 1);

    world.types("gw-waive", "verify main is red");
    world.next().exits(0).says("its checks were waived");
    assert_eq!((world.status()["verified"].as_bool(), runs_on_the_base(&world)), (Some(false), 1));
}
