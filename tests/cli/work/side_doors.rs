//! A result counts only for what the check saw, and no way out of a change turns its edits into verified ones.

use super::world::*;

/// Reads the sources once the test has made `~/read`, and ends once it has made `~/end`.
const STEPWISE: &str = "touch ~/began; until test -e ~/read; do sleep 0.02; done; ! grep -rq BROKEN src; code=$?; \
                        touch ~/judged; until test -e ~/end; do sleep 0.02; done; exit $code";

fn wait_for(world: &World, file: &str) {
    while !world.sandbox.home.join(file).exists() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

fn checked_by(command: &str) -> World {
    let world = World::new();
    world.put(".gatewalk/config.toml", &format!("[verify]\ncommands = ['{command}']\n"));
    world.open_lane();
    world
}

#[test]
fn a_file_that_is_changed_and_changed_back_during_a_check_voids_it() {
    let world = checked_by(STEPWISE);
    world.edit("src/a.txt", "BROKEN\n");
    world.gatewalk(&["next", "--wait", "0"]).exits(3);
    for (after, text, then) in [("began", "ok\n", "../home/read"), ("judged", "BROKEN\n", "../home/end")] {
        wait_for(&world, after);
        world.put("src/a.txt", text);
        world.put(then, "");
    }
    world.next().exits(1).says("A check failed");
}

#[test]
fn a_file_that_the_check_always_writes_costs_one_more_run_once() {
    let world = checked_by("echo run >> ~/runs; touch src/main.txt");
    for (text, runs) in [("one\n", 2), ("two\n", 3)] {
        world.edit("src/a.txt", text);
        world.next().exits(0).says("The quick fix is finished.");
        assert_eq!(world.read("../home/runs").lines().count(), runs);
    }
}

#[test]
fn what_another_process_writes_during_a_check_is_an_edit_like_any_other() {
    for in_a_task in [false, true] {
        let world = World::new();
        world.put(".gatewalk/config.toml", &format!("[verify]\ncommands = ['{STEPWISE}']\n"));
        match in_a_task {
            true => world.begin(&task(1, "src/a.txt").replace("grep -q ok 'src/a.txt'", STEPWISE)),
            false => world.open_lane(),
        }
        world.edit("src/a.txt", "ok\n");
        world.gatewalk(&["next", "--wait", "0"]).exits(3);
        wait_for(&world, "began");
        world.put("src/late.txt", &lines("late", 500));
        ["../home/read", "../home/end"].iter().for_each(|file| world.put(file, ""));
        world.next().exits(1).says(if in_a_task { "scope gate" } else { "spec gate" });
    }
}

#[test]
fn other_commands_void_a_result_and_again_runs_a_stored_one() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.finish_task("src/a.txt").exits(0).says("is done");
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['test -e ~/network']\n");
    assert_eq!(world.status()["verified"], false);
    world.gatewalk(&["report", "--check"]).exits(1).says("was added to the checks since");
    world.put("../home/network", "");
    world.gatewalk(&["verify"]).exits(0);
    world.gatewalk(&["report", "--check"]).exits(0);

    std::fs::remove_file(world.sandbox.home.join("network")).unwrap();
    world.gatewalk(&["verify"]).exits(0).says("already run");
    world.gatewalk(&["verify", "--again"]).exits(1).says("A check failed");
    world.gatewalk(&["verify"]).exits(1);
    world.gatewalk(&["report", "--check"]).exits(1);
}

#[test]
fn what_is_dropped_or_parked_is_named_until_it_is_committed() {
    for way_out in ["drop", "switch"] {
        let world = World::new();
        world.begin(&task(1, "src/a.txt"));
        world.edit("src/a.txt", "ok\n");
        world.next().exits(0);
        world.review("gw-reviewer", CHANGES);
        world.gatewalk(&[way_out]).exits(0);
        assert_eq!(world.status()["verified"], false);
        world.claims_done().blocked("no check has passed");
        world.gatewalk(&["verify"]).exits(0);
        world.claims_done().tells_person("left edits that a reviewer rejected in `src/a.txt`");

        world.prompt("Something else");
        world.gatewalk(&["new", "Price", "--short"]).exits(0);
        world.gatewalk(&["report"]).says("**Also uncommitted:** the change").says("`src/a.txt`");
        world.sandbox.commit_all("Take it anyway");
        assert!(!world.gatewalk(&["report"]).stdout.contains("src/a.txt"));
    }
}

#[test]
fn a_file_that_git_does_not_show_is_named() {
    let world = World::new();
    world.sandbox.git(&["update-index", "--skip-worktree", "src/main.txt"]);
    world.begin(&task(1, "src/a.txt").replace("Files: ", "Files: `src/build/b.txt`, `src/main.txt`, `.gitignore`, "));
    for (file, text) in [("src/a.txt", "ok\n"), ("src/build/b.txt", "b\n"), ("src/main.txt", "other\n")] {
        world.edit(file, text);
    }
    world.generate("stray.txt", "x\n");
    world.edit(".gitignore", "build/\nstray.txt\n");
    world.next().exits(0);
    let package = world.subagent_starts("gw-reviewer");
    world.subagent_stops("gw-reviewer", APPROVE);
    let (closing, report) = (world.next().exits(0).stdout, world.gatewalk(&["report"]).stdout);
    let told = world.claims_done().0["systemMessage"].to_string();
    assert!(package.context().contains("+other"), "a flag hides no file from the reviewer");
    for said in [package.context(), &closing, &report.replace('\\', ""), &told] {
        for what in ["ignores `src/build/b.txt`", "hides `stray.txt`"] {
            assert!(said.contains(what), "{what} in {said}");
        }
    }
}

#[test]
fn a_task_that_is_undone_between_turns_is_open_until_its_work_is_back() {
    let world = World::new();
    world.begin(&two_tasks());
    world.finish_task("src/a.txt").exits(0).says("Task 1 is done");
    world.stop();
    world.sandbox.git(&["stash", "-u"]);
    world.prompt("What now?").tells_model("task 1 in `src/a.txt` was undone");
    assert_eq!(world.status()["task"], 1);
    world.stop();
    world.sandbox.git(&["stash", "pop"]);
    world.prompt("Go on");
    assert_eq!(world.status()["task"], 2);
    world.stop();

    std::fs::remove_file(world.root.join("src/a.txt")).unwrap();
    world.prompt("Do that again, differently");
    world.edit("src/a.txt", "ok then\n");
    world.next().exits(0).says("Task 1 is done");
    world.finish_task("src/b.txt").exits(0);
    world.subagent_starts("gw-reviewer-deep").tells_model("+ok then");
    world.subagent_stops("gw-reviewer-deep", APPROVE);
    world.next().exits(0).says("is done: 2 files changed");
    world.gatewalk(&["report", "--check"]).exits(0);
}

#[test]
fn a_stop_with_tasks_left_and_no_question_is_blocked_once() {
    let world = World::new();
    world.begin(&two_tasks());
    world.claims_done().blocked("0 of 2 tasks finished");
    world.finish_task("src/a.txt").exits(0);
    world.claims_done().tells_person("The change is not done: 1 of 2 tasks finished, and task 2 is open.");
    world.prompt("What does the cart hold?");
    world.claims_done().silent();
    world.prompt("Go on");
    world.finish_task("src/b.txt").exits(0);
    world.stop().tells_person("its tasks are finished, but it awaits its review");
}

#[test]
fn a_turn_ends_with_a_line_only_if_it_changed_something() {
    let world = World::new();
    world.prompt("What is in src?");
    world.shell("sh -c ls");
    world.claims_done().silent();
    world.open_lane();
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.claims_done().tells_person("Gatewalk: the checks passed on the files as they are now.");
}
