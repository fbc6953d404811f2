//! Projects that the release stored in the middle of a change open whole, and go on to `done`.

use serde_json::Value;

use super::{fixtures, stored};
use crate::common::Ran;
use crate::work::world::{APPROVE, World};

/// Checks that `moment` reads as it was left, before and after `update`, and that nothing needs repair.
#[track_caller]
fn opened(moment: &str, phase: &str, tasks: &[&str]) -> World {
    let world = stored(moment);
    let reads_as_left = || {
        let status = world.status();
        let states: Vec<_> = status["tasks"].as_array().unwrap().iter().map(|task| &task["state"]).collect();
        assert!(status["phase"] == phase && states == tasks, "{status}");
        world.gatewalk(&["report"]).exits(0).stdout
    };
    let report = reads_as_left();
    let update = world.gatewalk(&["update", "--yes", "--json"]).exits(0).json();
    // A file that the release wrote is not mistaken for one that the person edited.
    assert!(update["kept"] == Value::Array(Vec::new()) && update["saved"] == update["kept"], "{update}");
    world.gatewalk(&["doctor", "--no-probes"]).exits(0);
    assert_eq!(reads_as_left(), report);
    world
}

/// Approves every review that `next` asks for, and returns the report of the finished change.
#[track_caller]
fn finish(world: &World) -> Ran {
    for _ in 0..4 {
        world.next().exits(0);
        let status = world.status();
        if status["phase"] == "done" {
            break;
        }
        world.review(status["reviewer"].as_str().unwrap(), APPROVE);
    }
    world.in_phase("done");
    world.gatewalk(&["report", "--check"]).exits(0)
}

#[test]
fn a_conversation_keeps_its_findings_and_its_record() {
    let world = opened("conversation", "implement", &["done", "active"]);
    world.start("resume").tells_model("Prices are in cents.");
    world.gatewalk(&["report"]).says("the pack is out of date");
    world.next().exits(1).says("src/b.txt:1 leaks the handle");
    world.prompt("Go on");
    world.asks_to_write("src/main.txt").denied("src/main.txt");
    world.edit("src/b.txt", "ok\n");
    let report = finish(&world).says("src/extra.txt").says("the cart needs a helper");
    // The person's edit stays theirs.
    assert!(!report.stdout.contains("README.md"), "{report:?}");
    assert_eq!(world.read("README.md"), "Read me.\nThe person wrote this.\n");
}

#[test]
fn the_hooks_hold_before_any_command_has_run() {
    let world = stored("conversation");
    world.asks_to_write("src/main.txt").denied("src/main.txt");
    world.asks_to_run("git commit -m x").denied("commit");
    world.asks_to_write("src/b.txt").silent();
}

#[test]
fn a_memory_entry_is_found_through_the_stored_index() {
    let world = stored("conversation");
    let index = fs_err::read(fixtures().join("released/projects/memory-local.sqlite")).unwrap();
    world.sandbox.write(".gatewalk/state/memory-local.sqlite", index);
    world.gatewalk(&["memory", "search", "database"]).exits(0).says("Carts live in one file");
}

#[test]
fn a_paused_run_goes_on_with_the_same_command() {
    let world = opened("paused-run", "implement", &["done", "active"]);
    let agent = "cat > /dev/null; echo $GATEWALK_TASK >> ~/tasks\n\
        case $GATEWALK_ROLE in reviewer) echo 'VERDICT: approve';; *) echo ok > src/b.txt;; esac\n";
    world.put("../home/agent.sh", agent);
    world.gatewalk(&["run", "tasks.md", "--verify", "grep -rq ok src", "--agent-command", "sh ~/agent.sh"]).exits(0);
    world.gatewalk(&["report", "--check"]).exits(0);
    assert_eq!(world.read("../home/tasks").trim(), "2");
    assert_eq!(world.read("tasks.md"), "- [x] Save the cart\n- [x] Load the cart\n");
}

#[test]
fn a_paused_run_is_finished_in_a_conversation() {
    let world = opened("paused-run", "implement", &["done", "active"]);
    world.prompt("Go on");
    world.edit("src/b.txt", "ok\n");
    finish(&world).says("Save the cart").says("Load the cart");
}

#[test]
fn a_finished_change_still_holds_and_ships() {
    let world = opened("finished", "done", &["done", "done"]);
    world.gatewalk(&["report", "--check"]).exits(0).says("gw-reviewer-deep");
    world.gatewalk(&["ship", "--yes"]).exits(0);
    let branch = world.sandbox.git(&["branch", "--list", "gatewalk/*", "--format=%(refname:short)"]);
    assert_eq!(world.sandbox.git(&["diff", "--name-only", "main", branch.trim()]), "src/a.txt\nsrc/b.txt\n");
    world.put("src/a.txt", "ok, but changed\n");
    world.gatewalk(&["report", "--check"]).exits(1);
}

#[test]
fn an_open_fix_task_is_done_and_reviewed() {
    let world = opened("open-fix", "implement", &["done", "done", "active"]);
    world.next().says("src/a.txt:1 drops the total");
    world.edit("src/a.txt", "ok, with the total\n");
    world.next().exits(0);
    assert!(world.status()["reviewer"].is_string());
    finish(&world);
}
