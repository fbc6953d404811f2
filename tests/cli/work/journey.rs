//! From an idea to checked code, and picking the work up again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::world::*;
use crate::common::{GATEWALK, Ran, Sandbox};

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().into(), std::fs::read(file.path()).unwrap())).collect()
}

#[test]
fn a_change_goes_through_every_phase_in_either_host() {
    for host in ["claude", "codex"] {
        let world = World { host, ..World::new() };
        let git_before = files_in(&world.root.join(".git"));
        world.prompt("Keep the cart").silent();
        world.asks_to_write("src/a.txt").denied("no change is open");
        world.gatewalk(&["new", "Keep", "the cart"]).exits(0);
        world.asks_to_write("src/a.txt").denied("until the spec has passed");
        world.next().exits(1).says("2 faults").says("-keep-the-cart.md:3: \"Problem\" is empty");
        world.edit(&world.document("spec"), SPEC);
        world.next().exits(0);
        world.asks_to_write("src/a.txt").denied("plan gate");
        world.next().exits(1).says("task 1 has no `Verify`");
        world.edit(&world.document("plan"), &two_tasks());
        world.next().exits(0).says("say yes").says("  Verify: `grep -q ok 'src/a.txt'`");
        world.next().exits(1).says("not approved");
        world.asks_to_write("src/a.txt").denied("until the person has approved the plan");
        world.asks_to_run("gatewalk approve").denied(if host == "codex" { "`$gw-approve`" } else { "`/gw-approve`" });
        world.asks_to_run("cd . && gatewalk --yes approve").denied("not for an agent");
        world.prompt("Why a file, and not a server?");
        world.in_phase("approval");

        let approved = world.types("gw-approve", "").tells_model("Write only: `src/a.txt`");
        approved.tells_person("Task 1 (Write src/a.txt) has started");
        world.next().exits(0).says("Write only: `src/a.txt`");
        world.edit("src/a.txt", "wrong\n");
        world.next().exits(1).says("exit 1");
        world.finish_task("src/a.txt").exits(0).says("# Task 2 of 2");
        world.asks_to_run("git add -A && git commit -m done").denied("git gate");
        let status = world.status();
        assert_eq!(
            (&status["task"], &status["verified"], &status["reviewer"]),
            (&json!(2), &json!(true), &json!(null))
        );
        assert_eq!(status["tasks"][0], json!({"id": 1, "title": "Write src/a.txt", "state": "done"}));
        world.gatewalk(&["report", "--check"]).exits(1).says("not finished");
        world.finish_task("src/b.txt").exits(0);
        assert_eq!(world.status()["reviewer"], "gw-reviewer-deep");
        world.review("gw-reviewer-deep", APPROVE);
        world.next().exits(0).says("is done: 2 files changed");
        world.stop().tells_person("The project now remembers");
        world.in_phase("done");
        assert_eq!(files_in(&world.root.join(".git")), git_before);

        world.sandbox.commit_all("Keep the cart");
        world
            .gatewalk(&["report", "--check"])
            .exits(0)
            .says("- Review: gw-reviewer-deep: approve")
            .says("`grep -q ok 'src/b.txt'`, exit 0");
        world.put("src/new.txt", "later");
        world.gatewalk(&["report", "--check"]).exits(1).says("`src/new.txt` changed after the final checks");
        assert_eq!(world.status()["verified"], false);
    }
}

#[test]
fn a_conversation_is_told_where_the_work_stands() {
    let mut world = World::new();
    world.begin(&two_tasks());
    world.finish_task("src/a.txt").exits(0);
    world.gatewalk(&["note", "- Room was too slow"]).exits(0);
    let progress = world.document("progress");
    world.put(&progress, &(world.read(&progress) + "Ask about the icon.\n").replace('\n', "\r\n"));
    world.gatewalk(&["pause", "which colour?"]).exits(0);
    assert!(world.read(&progress).ends_with("## Notes\n- - Room was too slow\nAsk about the icon.\n"));
    assert!(world.read(&progress).contains("| 1 | Write src/a.txt | done |\n| 2 | Write src/b.txt | active |"));

    world.session = "two";
    for (source, lead) in [("clear", "Next"), ("compact", "Next"), ("resume", "If the next prompt is about it")] {
        let told = world.start(source).tells_model(&format!("at task 2 of 2 (Write src/b.txt). {lead}: Do task 2"));
        told.tells_model("Room was too slow\nAsk about the icon.");
    }
    world.start("startup").tells_model("Do not continue it unless the person asks");

    world.put(&progress, &(world.read(&progress) + &"long note\n".repeat(5000)));
    assert!(world.start("clear").tells_model("Next: Do task 2").context().len() < 4000);
}

#[test]
fn always_on_text_stays_within_its_budget() {
    let world = World::at("", "android");
    let title = "A title that goes on for as long as anybody would ever let it go on, and then some more";
    world.begin(&task(1, "src/a.txt").replace("Write src/a.txt", title));
    let listed = world.gatewalk(&["skills", "list", "--json"]).exits(0).json();
    let descriptions: u64 = listed["always_on_bytes"].as_u64().unwrap();
    assert!(descriptions > 500, "{listed}");
    let hooks = world.start("startup").tells_model(&title[..40]).context().len()
        + world.prompt("Go on").tells_model(&title[..40]).context().len();
    assert!(descriptions as usize + hooks <= 2500, "{descriptions} + {hooks}");
}

#[test]
fn a_repository_without_gatewalk_hears_nothing() {
    let sandbox = Sandbox::new();
    let world = World { root: sandbox.repo.clone(), sandbox, host: "claude", session: "one", agent: None };
    for answer in [
        world.start("startup"),
        world.prompt("hi"),
        world.asks_to_write("a"),
        world.asks_to_run("git commit"),
        world.stop(),
    ] {
        answer.silent();
    }
    world.next().exits(1).says("gatewalk init");
    assert!(!world.root.join(".gatewalk").exists());
}

#[test]
fn status_tells_a_failed_check_from_one_that_has_not_run() {
    let world = World::new();
    world.begin(&two_tasks());
    world.edit("src/a.txt", "wrong");
    world.gatewalk(&["status"]).exits(0).says("implement (0 of 2 tasks done)").says("have not run").says("Do task 1");
    world.next().exits(1);
    world.gatewalk(&["status"]).exits(0).says("failed on the files as they are").says("Fix what the check found");
    world.edit("src/a.txt", "ok");
    world.gatewalk(&["status"]).exits(0).says("have not run");
}

#[test]
fn looking_changes_nothing() {
    let world = World::new();
    world.begin(&two_tasks());
    world.put("src/a.txt", "ok");
    let before = files_in(&world.root);
    world.gatewalk(&["status"]).exits(0).says("Phase:    implement");
    world.gatewalk(&["report", "--json"]).exits(0);
    assert_eq!(world.gatewalk(&["explain", "--json", "sed -i s/a/b/ src/main.txt"]).exits(0).json()["gate"], "scope");
    world
        .gatewalk(&["explain", "echo 'git push' > src/a.txt"])
        .exits(0)
        .says("allow: No gate objects.\n- writes src/a.txt");
    let payload =
        json!({"cwd": world.root, "model": {"display_name": "Opus"}, "context_window": {"used_percentage": 12}});
    let line = Ran::fed(world.sandbox.command(GATEWALK).arg("statusline"), payload.to_string()).exits(0);
    assert_eq!(line.stdout, "gatewalk: implement 1/2 · Cart · Opus · context 12%\n");
    assert_eq!(files_in(&world.root), before);
}

#[test]
fn an_edited_plan_needs_approval_again_and_keeps_what_is_finished() {
    let world = World::new();
    world.begin(&two_tasks());
    world.finish_task("src/a.txt").exits(0);
    let plan = world.document("plan");
    world.edit(&plan, &two_tasks().replace("[ ]", "[x]"));
    world.asks_to_write("src/b.txt").silent();

    world.edit(&plan, &(task(1, "src/c.txt") + &task(2, "src/a.txt") + &task(3, "src/b.txt")));
    world.asks_to_write("src/b.txt").denied("has changed since the person approved it");
    world.types("gw-approve", "").tells_model("Nothing was granted").tells_person("grep -q ok 'src/c.txt'");
    world.in_phase("approval");
    world.types("gw-approve", "").tells_model("Task 1 (Write src/c.txt) has started");
    let states: Vec<_> = world.status()["tasks"].as_array().unwrap().iter().map(|task| task["state"].clone()).collect();
    assert_eq!(states, ["active", "done", "pending"]);

    world.edit(&world.document("spec"), &SPEC.replace("kept", "synced"));
    world.next().exits(1).says("changed since its approval");
    world.gatewalk(&["approve"]).exits(0);
    world.in_phase("implement");
}

#[test]
fn a_verify_line_that_was_not_approved_never_runs() {
    let world = World::new();
    world.plan(&task(1, "src/a.txt").replace("grep -q ok 'src/a.txt'", "touch ../ran"));
    world.gatewalk(&["verify"]).exits(0);
    world.put(&world.document("plan"), &two_tasks());
    world.gatewalk(&["approve"]).exits(1).says("changed since it was last shown");
    world.gatewalk(&["approve"]).exits(0);
    world.put(&world.document("plan"), &task(1, "src/a.txt").replace("grep -q ok 'src/a.txt'", "touch ../ran"));
    world.gatewalk(&["verify"]).exits(1);
    world.next().exits(1);
    assert!(!world.sandbox.base.join("ran").exists());
}

#[test]
fn a_bug_keeps_no_edit_and_gets_no_plan_until_its_cause_has_evidence() {
    let world = World::new();
    world.gatewalk(&["new", "--bug", "Crash"]).exits(0);
    let spec = |cause: &str| {
        format!(
            "## Symptom\nx\n## Expected\ny, per the README\n## Observed\nz\n## Root cause\n{cause}\n## External APIs\nNone.\n## Layers\nNone.\n## Done when\nw\n"
        )
    };
    world.put(&world.document("spec"), &spec("Maybe a race."));
    world.next().exits(1).says("gives no evidence");
    world.edit("src/main.txt", "a guess\n");
    world.next().exits(1).says("gives no evidence");
    world.put(&world.document("spec"), &spec("src/main.txt:3 counts twice."));
    world.next().exits(0);
    world.in_phase("plan");
    assert!(world.read("src/main.txt").starts_with("1\n"));
    world.asks_to_write("src/main.txt").denied("plan gate");
}

#[test]
fn changes_are_parked_resumed_and_dropped_with_nothing_lost() {
    let world = World::configured(EVERY_TASK);
    world.begin(&two_tasks());
    world.edit("src/a.txt", "ok\n");
    let (first, spec) = (world.document("change"), world.document("spec"));
    world.gatewalk(&["new", "Other"]).exits(1).says("is still open");
    world.gatewalk(&["switch"]).exits(0);
    world.asks_to_write("src/a.txt").denied("no change is open");
    world.gatewalk(&["new", "Cart"]).exits(0).says("-cart-2");
    world.gatewalk(&["switch", "crat"]).exits(1).says(&first);
    while world.stop().is_block() {}
    world.put("src/main.txt", "the person's\n");
    world.gatewalk(&["switch", "cart"]).exits(0);
    world.next().exits(0).says("`gw-reviewer` subagent (1 changed line)");
    world.gatewalk(&["drop", "cart-2"]).exits(0);
    world.gatewalk(&["drop"]).exits(0);
    assert_eq!((world.status()["phase"].as_str(), world.status()["parked"].clone()), (Some("idle"), json!([])));
    assert_eq!((world.read(&spec).as_str(), world.read("src/a.txt").as_str()), (SPEC, "ok\n"));
}

#[test]
fn after_orders_the_tasks() {
    let world = World::new();
    world.begin(&(task(1, "src/a.txt").replace("Done when", "After: 2\nDone when") + &task(2, "src/b.txt")));
    assert_eq!(world.status()["task"], 2);
    world.finish_task("src/b.txt").exits(0).says("# Task 1 of 2");
}

#[test]
fn the_demo_meets_every_gate_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let before = files_in(&sandbox.base);
    let demo = sandbox.gatewalk(&["demo"]).exits(0).says("does not count").says("This evidence holds");
    for gate in ["spec", "plan", "self", "scope", "examples", "verify", "rules", "roles", "git"] {
        assert!(demo.stdout.contains(&format!("({gate} gate)")), "{gate}");
    }
    assert_eq!(files_in(&sandbox.base), before);
}
