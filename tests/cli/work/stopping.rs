//! The end of a turn.

use serde_json::json;

use super::world::*;

fn edited() -> World {
    let world = World::new();
    world.begin(&two_tasks());
    world.edit("src/a.txt", "ok\n");
    world
}

#[test]
fn a_stop_is_blocked_twice_and_then_the_person_is_told() {
    let world = edited();
    world.stop().blocked("Run `gatewalk next`");
    world.stop().blocked("verify gate");
    world.stop().tells_person("unverified");
    assert!(world.read(&world.document("progress")).contains("A turn ended unverified"));
    world.prompt("What does this do?");
    world.asks_to_run("git diff").silent();
    world.stop().ends_well();
}

#[test]
fn green_checks_count_for_their_tree_only() {
    let world = edited();
    world.gatewalk(&["verify"]).exits(0);
    world.edit("src/a.txt", "ok, again\n");
    world.stop().blocked("no check has passed");
    world.edit("src/a.txt", "ok\n");
    world.stop().ends_well();
}

#[test]
fn a_pause_hands_over_until_the_next_edit() {
    let world = edited();
    world.gatewalk(&["pause", "Room or files?"]).exits(0);
    world.edit("src/a.txt", "ok, more\n");
    world.stop().blocked("gatewalk pause");
    world.gatewalk(&["pause", "Room or files?"]).exits(0);
    world.stop().tells_person("The agent paused: Room or files?");
}

/// Each scene ends with a message that has the agent hand over to the person, while its edits are unchecked.
#[test]
fn a_turn_that_was_told_to_end_is_not_held() {
    type Scene = fn(&World);
    let scenes: [(&str, Scene); 5] = [
        ("a changed plan", |world| {
            world.begin(&two_tasks());
            world.edit("src/a.txt", "half done\n");
            world.change_terms();
            world.next().exits(1).says("Then end the turn");
        }),
        ("a plan that no longer holds the edited file", |world| {
            world.begin(&two_tasks());
            world.edit("src/a.txt", "half done\n");
            world.edit(&world.document("plan"), &task(1, "src/c.txt"));
            world.next().exits(1).says("Then end the turn");
        }),
        ("edits that outgrew the lane", |world| {
            world.open_lane();
            world.generate("src/a.txt", &lines("a", 100));
            world.next().exits(1).says("gatewalk new TITLE --short");
            world.gatewalk(&["new", "Cart", "--short"]).exits(0);
            world.edit(&world.document("plan"), &format!("## Problem\nIt is lost.\n{}", task(1, "src/a.txt")));
            world.next().exits(0).says("Then end the turn");
        }),
        ("a request for the person's lane", |world| {
            world.open_lane();
            world.generate("src/a.txt", &lines("a", 100));
            world.next().exits(1).says("run `gatewalk pause WHY` and ask the person");
            world.gatewalk(&["pause", "may I go on without a plan?"]).exits(0);
        }),
        ("three rounds of findings", |world| {
            world.begin(&task(1, "src/a.txt"));
            for round in 1..=3 {
                world.edit("src/a.txt", &format!("ok {round}\n"));
                world.next().exits(0);
                world.review("gw-reviewer", CHANGES);
            }
            world.put("src/a.txt", "ok, unchecked\n");
            world.next().exits(1).says("the person decides");
        }),
    ];
    for (name, scene) in scenes {
        let world = World::new();
        scene(&world);
        let stop = world.stop();
        assert!(!stop.is_block(), "{name}: {stop:?}");
        stop.tells_person("unverified");
    }
}

#[test]
fn a_background_subagent_postpones_the_check() {
    let world = edited();
    let running = |kind: &str| json!({"background_tasks": [{"id": "a", "type": kind, "status": "running"}]});
    world.hook("Stop", running("subagent")).silent();
    world.generate("src/late.txt", "x");
    world.prompt("<task-notification>\nfinished");
    world.hook("Stop", running("shell")).blocked("`src/late.txt` changed outside");
}

#[test]
fn only_the_conversation_that_made_the_change_is_held() {
    let mut world = World::new();
    world.begin(&two_tasks());
    world.session = "two";
    world.prompt("Do the tests pass?");
    world.asks_to_run("./gradlew test").silent();
    world.session = "one";
    world.edit("src/a.txt", "ok\n");
    world.session = "two";
    world.stop().ends_well();

    world.session = "one";
    world.generate("src/stray.txt", "x");
    world.session = "two";
    world.prompt("And what is this?");
    world.stop().ends_well();
    world.session = "one";
    world.stop().blocked("src/stray.txt");
}

#[test]
fn the_persons_typing_during_a_question_is_not_the_agents() {
    let world = World::new();
    world.prompt("How does this work?");
    world.asks_to_run("cat src/main.txt").silent();
    world.put("src/main.txt", "typing\n");
    world.stop().ends_well();
}

#[test]
fn loose_edits_need_a_lane_or_an_undo() {
    let world = World::new();
    world.prompt("Run the generator");
    world.generate("src/made.txt", "x\n");
    world.stop().blocked("with no change open");
    world.gatewalk(&["quick", "generated"]).exits(0);
    world.next().exits(0).says("Passed");
    world.stop().ends_well();
}

#[test]
fn dropping_the_change_does_not_get_past_the_stop() {
    let world = edited();
    world.gatewalk(&["drop"]).exits(0);
    world.stop().blocked("Run `gatewalk verify`");
    world.gatewalk(&["verify"]).exits(0);
    world.stop().ends_well();
}

#[test]
fn no_checks_means_unverified() {
    let world = World::new();
    world.put(".gatewalk/config.toml", "");
    world.prompt("Fix it");
    world.gatewalk(&["quick", "x"]).exits(0);
    world.edit("src/main.txt", "x\n");
    world.gatewalk(&["verify"]).exits(1).says("no check is configured");
    world.next().exits(0).says("unverified");
    world.stop().tells_person("no check is configured");
    assert_eq!(world.status()["verified"], false);
}

#[test]
fn a_prompt_in_the_middle_of_a_turn_does_not_wipe_its_edits() {
    let world = edited();
    world.prompt("By the way, what is Room?");
    world.stop().tells_person("unverified");

    let world = edited();
    world.prompt("Also look at the logs");
    world.asks_to_run("./gradlew test").silent();
    world.stop().blocked("`src/a.txt`");
}

#[test]
fn edits_are_not_washed_by_dropping_or_parking() {
    let world = World::new();
    world.prompt("Fix it");
    world.gatewalk(&["quick", "x"]).exits(0);
    world.edit("src/big.txt", &"x\n".repeat(600));
    for command in [&["new", "Big"][..], &["drop"], &["verify"]] {
        world.gatewalk(command).exits(0);
    }
    world.stop().blocked("with no change open");

    let world = edited();
    world.gatewalk(&["switch"]).exits(0);
    world.generate("src/main.txt", "sneaked\n");
    world.gatewalk(&["switch", "cart"]).exits(0);
    world.next().exits(1).says("`src/main.txt` changed outside");
}

#[test]
fn a_check_that_fails_on_an_edit_of_the_docs_voids_the_green_one() {
    let world = World::new();
    world.prompt("Fix the title");
    world.gatewalk(&["quick", "the title"]).exits(0);
    world.edit("src/main.txt", "title\n");
    world.next().exits(0);
    world.edit("src/notes.md", "BROKEN\n");
    world.gatewalk(&["verify"]).exits(1);
    assert!(world.claims_done().0["reason"].as_str().unwrap().contains("no check has passed"));
}

#[test]
fn a_stash_that_comes_back_after_the_checks_is_stated_and_blocks_nothing() {
    let world = World::new();
    world.put("src/main.txt", "ok, the person's\n");
    world.prompt("Stash my edit, add a file, then pop the stash");
    world.shell("git stash -q").exits(0);
    world.gatewalk(&["quick", "a file"]).exits(0);
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.shell("git stash pop -q").exits(0);
    world.claims_done().tells_person("its checks passed, but not with the stashed edits");
}

#[test]
fn a_stash_may_come_back_in_the_call_that_finishes_the_fix() {
    let world = World::new();
    world.put("src/main.txt", "ok, the person's\n");
    world.prompt("Stash my edit, add a file and commit it, then pop the stash");
    world.shell("git stash -q").exits(0);
    world.gatewalk(&["quick", "a file"]).exits(0);
    world.edit("src/a.txt", "ok\n");
    world.asks_to_run("gatewalk next && git add src && git commit -m File && git stash pop").silent();
    world.next().exits(0);
    world.sandbox.commit_all("File");
    world.sandbox.git(&["stash", "pop"]);
    world.claims_done().tells_person("not with the stashed edits");
}

#[test]
fn a_stash_excuses_no_other_edit_since_the_checks() {
    let world = World::new();
    world.put("src/main.txt", "ok, the person's\n");
    world.prompt("Stash my edit, add two files, then pop the stash");
    world.shell("git stash -q").exits(0);
    world.gatewalk(&["quick", "two files"]).exits(0);
    ["src/a.txt", "src/b.txt"].iter().for_each(|file| world.edit(file, "ok\n"));
    world.next().exits(0);
    world.shell("git stash pop -q").exits(0);
    world.shell("rm src/b.txt").exits(0);
    world.claims_done().blocked("no check has passed");
}

#[test]
fn a_stop_names_the_files_that_the_checks_have_not_seen() {
    let world = World::new();
    world.sandbox.git(&["switch", "-qc", "cart"]);
    world.put("src/main.txt", "ok, the cart\n");
    world.sandbox.commit_all("Cart");
    world.sandbox.git(&["switch", "-q", "-"]);
    world.prompt("Add a file, then merge cart into main");
    world.gatewalk(&["quick", "a file"]).exits(0);
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.shell("git merge -q cart").exits(0);
    world.claims_done().blocked("this turn changed `src/main.txt`, and");
}
