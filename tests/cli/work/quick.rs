//! The quick lane.

use super::world::*;

fn lane() -> World {
    let world = World::new();
    world.open_lane();
    world
}

#[test]
fn a_small_fix_needs_only_green_checks() {
    let world = lane();
    world.edit("src/main.txt", "BROKEN\n");
    world.next().exits(1).says("A check failed");
    world.edit("src/main.txt", "fixed\n");
    world.next().exits(0).says("The quick fix is finished.");
    assert_eq!((world.status()["phase"].as_str(), world.status()["verified"].as_bool()), (Some("idle"), Some(true)));
    world.stop().ends_well();
    world.prompt("Thanks");
    world.asks_to_write("src/main.txt").denied("no change is open");
}

#[test]
fn prose_needs_no_build() {
    let world = lane();
    world.edit("README.md", "Better.\n");
    world.stop().ends_well();
    assert_eq!((world.status()["phase"].as_str(), world.status()["verified"].as_bool()), (Some("idle"), Some(false)));
}

#[test]
fn limits_add_up_over_a_turn_and_the_edits_move_into_a_change() {
    let world = lane();
    world.edit("src/a.txt", &"ok\n".repeat(60));
    world.next().exits(0);
    world.gatewalk(&["quick", "more"]).exits(0);
    world.edit("src/c.txt", &"more\n".repeat(21));
    world.next().exits(1).says("81 lines in 2 files").says("gatewalk new");
    world.gatewalk(&["drop"]).exits(0);
    world.gatewalk(&["quick", "afresh"]).exits(0);
    world.gatewalk(&["verify"]).exits(0);
    world.stop().blocked("more than a quick fix");

    world.gatewalk(&["new", "Cart"]).exits(0).says("`src/c.txt` are kept");
    world.put(&world.document("spec"), SPEC);
    world.put(&world.document("plan"), &task(1, "src/a.txt"));
    world.next().exits(0);
    world.types("gw-approve", "");
    world.next().exits(0).says("81 changed lines");
    assert!(world.read(&world.state_file("task-1-review.md")).contains("+++ b/src/c.txt"));
}

#[test]
fn a_new_turn_has_new_limits() {
    let world = lane();
    for file in ["a", "b", "c", "d", "e"] {
        world.edit(&format!("src/{file}.txt"), "x\n");
    }
    world.next().exits(0);
    world.stop().ends_well();
    world.prompt("One more");
    world.gatewalk(&["quick", "one more"]).exits(0);
    world.edit("src/f.txt", "x\n");
    world.next().exits(0);
}

#[test]
fn what_an_earlier_turn_left_in_the_lane_weighs_nothing_and_is_still_checked() {
    for is_committed in [false, true] {
        let world = lane();
        world.edit("src/a.txt", &(lines("a", 70) + "BROKEN\n"));
        world.gatewalk(&["pause", "like this?"]).exits(0);
        world.stop().tells_person("unverified");
        if is_committed {
            world.sandbox.commit_all("The first");
        }
        world.open_lane();
        world.shell(&format!("cat > src/b.txt <<'EOF'\n{}EOF", lines("b", 70))).exits(0);
        world.next().exits(1).says("A check failed");
        world.shell("sed -i /BROKEN/d src/a.txt").exits(0);
        world.next().exits(0).says("The quick fix is finished.");
        world.stop().ends_well();
    }
}

#[test]
fn what_is_committed_within_the_turn_weighs_nothing() {
    let world = lane();
    world.types("gw-commit", "each fix by itself");
    for name in ["a", "b"] {
        let edit = format!("cat > src/{name}.txt <<'EOF'\n{}EOF", lines(name, 70));
        world.shell(&format!("gatewalk quick {name} && {edit}")).exits(0);
        world.next().exits(0).says("The quick fix is finished.");
        world.shell("git add -A && git commit -qm Fix").exits(0);
    }
    world.stop().ends_well();
}

#[test]
fn an_edit_after_the_fix_has_finished_reopens_it() {
    let world = lane();
    world.edit("src/a.txt", &lines("a", 60));
    world.next().exits(0).says("The quick fix is finished.");
    world.edit("src/b.txt", "BROKEN\n");
    world.stop().blocked("gatewalk next");
    world.next().exits(1).says("A check failed");
    world.edit("src/b.txt", "mended\n");
    world.next().exits(0).says("The quick fix is finished.");

    world.edit("src/c.txt", &lines("c", 20));
    world.next().exits(1).says("81 lines in 3 files");
    world.gatewalk(&["new", "Cart", "--short"]).exits(0).says("`src/a.txt`, `src/b.txt`, `src/c.txt` are kept");
}

#[test]
fn an_untouched_lane_is_not_called_finished_and_ends_with_the_turn() {
    let world = lane();
    assert!(!world.next().exits(0).says("Nothing has changed").stdout.contains("finished"));
    world.in_phase("quick");
    world.stop().ends_well();
    world.in_phase("idle");
    world.prompt("Something else").silent();
    world.asks_to_write("src/a.txt").denied("no change is open");
}

#[test]
fn a_waiver_ends_with_its_lane() {
    let world = lane();
    world.edit("src/a.txt", "BROKEN\n");
    world.types("gw-waive", "verify the runner is down").tells_model("the rest of this quick fix");
    world.edit("src/a.txt", "BROKEN still\n");
    world.next().exits(0).says("unverified");
    world.stop().tells_person("waived");
    world.open_lane();
    world.edit("src/b.txt", "x\n");
    world.next().exits(1).says("A check failed");
}

#[test]
fn a_hotfix_leaves_the_parked_plans_files_alone_and_the_change_is_named_afterwards() {
    let mut world = World::new();
    world.begin(&two_tasks());
    world.edit("src/a.txt", &lines("a", 100));
    let change = world.document("change");
    world.gatewalk(&["pause", "like this?"]).exits(0);
    world.stop();

    world.prompt("First fix the crash");
    world.shell("gatewalk switch && gatewalk quick 'the crash'").exits(0);
    for file in ["src/a.txt", "src/b.txt"] {
        world.asks_to_write(file).denied(&format!("belongs to the plan of the parked change {change}"));
    }
    world.edit("src/main.txt", "mended\n");
    world.next().exits(0).says("The quick fix is finished.").says(&format!("{change} is still parked"));
    world.stop().ends_well();

    world.session = "two";
    world.start("startup").tells_model(&format!("{change} is parked"));
    world.prompt("Where were we?").tells_model(&format!("`gatewalk switch {change}`"));
    world.gatewalk(&["switch", &change]).exits(0);
    world.next().exits(0).says("(100 changed lines)");
    assert!(!world.prompt("Go on").tells_model("at task 1").context().contains("parked"));
}

#[test]
fn sensitive_code_is_never_quick() {
    let world = lane();
    world.asks_to_write("src/auth/token.txt").denied("sensitive code");
    world.edit("src/Author.kt", "val c = Cipher.getInstance(\"DES\")\n");
    world.next().exits(1).says("sensitive API `Cipher`");
}

#[test]
fn it_is_no_way_round_a_pending_approval() {
    let world = World::new();
    world.plan(&two_tasks());
    world.prompt("Hurry up");
    world.gatewalk(&["quick", "x"]).exits(1).says("is active");
    world.gatewalk(&["switch"]).exits(0);
    world.gatewalk(&["quick", "x"]).exits(0);
    world.asks_to_write("src/a.txt").denied("belongs to the plan of the parked change");
    world.generate("src/a.txt", "ok\n");
    world.next().exits(1).says("belongs to the plan of the parked change");
}

#[test]
fn the_person_can_open_it_without_limits_in_any_phase_for_one_turn() {
    for host in ["claude", "codex"] {
        let world = World { host, ..World::new() };
        world.begin(&two_tasks());
        world.stop();
        world.types("gw-quick", "regenerate auth").tells_model("without its limits");
        world.edit("src/auth/big.txt", &"line\n".repeat(500));
        world.stop().blocked("gatewalk next");
        world.gatewalk(&["pause", "is this right?"]).exits(0);
        world.stop().tells_person("unverified");
        world.prompt("Yes, go on with the plan");
        world.asks_to_write("src/auth/big.txt").denied("scope gate");
        world.finish_task("src/a.txt").exits(0);
        world.gatewalk(&["report"]).says("in the quick lane, with no review (regenerate auth): src/auth/big.txt");

        world.gatewalk(&["allow", "quick"]).exits(0);
        world.prompt("Another");
        world.edit("src/z.txt", "x");
        world.next().exits(0).says("quick fix is finished");
        world.in_phase("implement");
    }
}

#[test]
fn undoing_the_latest_fix_keeps_an_earlier_one_that_was_committed() {
    let world = World::new();
    world.prompt("Fix the title and commit it. Then tidy the file");
    world.gatewalk(&["quick", "the title"]).exits(0);
    world.edit("src/main.txt", "ok, fixed\n");
    world.next().exits(0);
    world.shell("git commit -qam Title");
    world.edit("src/main.txt", "ok, fixed and tidy\n");
    world.next().exits(0);
    world.stop().ends_well();
    world.prompt("Throw the tidying away");
    world.gatewalk(&["restore", "src/main.txt"]).exits(0);
    assert_eq!(world.read("src/main.txt"), "ok, fixed\n");
}

#[test]
fn the_latest_fix_can_be_undone_in_a_later_turn() {
    let fixed = || {
        let world = World::new();
        world.prompt("Add two files");
        for file in ["src/a.txt", "src/b.txt"] {
            world.gatewalk(&["quick", "a file"]).exits(0);
            world.edit(file, "ok\n");
            world.next().exits(0);
        }
        world.stop().ends_well();
        world
    };
    let world = fixed();
    world.prompt("Throw that away").tells_model("`gatewalk restore PATH... && gatewalk next`");
    world.gatewalk(&["restore", "src/a.txt", "src/b.txt"]).exits(0).says("brings the edit back");
    assert!(!world.root.join("src/a.txt").exists());
    world.claims_done().ends_well();

    let world = fixed();
    world.put("src/b.txt", "the person's\n");
    world.prompt("Undo that");
    world.gatewalk(&["restore", "src/b.txt"]).exits(1).says("nothing has changed the file since");
    world.gatewalk(&["restore", "src/a.txt"]).exits(0).says("Next: run `gatewalk next`");
    world.claims_done().blocked("no check has passed");
    world.next().exits(0);
    assert_eq!(world.read("src/b.txt"), "the person's\n");

    // The person says no to the dialog, so git has not made this edit.
    let world = World::new();
    world.open_lane();
    ["src/main.txt", "src/a.txt"].iter().for_each(|file| world.edit(file, "ok\n"));
    world.next().exits(0);
    world.stop().ends_well();
    world.prompt("Revert main.txt");
    assert!(world.asks_to_run("git restore src/main.txt").question().is_some());
    world.gatewalk(&["restore", "src/main.txt"]).exits(0);
    world.next().exits(0).says("Passed");
}

#[test]
fn a_file_that_one_call_makes_and_moves_away_is_judged_where_it_lands() {
    let world = World::new();
    world.prompt("Add a line to the README");
    world.asks_to_run("echo new > README.new && mv README.new README.md").silent();
    world.asks_to_run("echo new > a.new && mv a.new src/main.txt").denied("`src/main.txt` cannot be changed");
    world.asks_to_run("echo new > src/main.txt && rm src/main.txt").denied("spec gate");
    world.asks_to_run("echo a > a.new && rm a.new && echo b > a.new").denied("spec gate");
}

#[test]
fn a_move_to_a_computed_name_is_not_weighed_as_a_removal() {
    let world = World::new();
    world.put("src/version1.txt", &(0..200).map(|line| format!("ok {line}\n")).collect::<String>());
    world.sandbox.commit_all("Long");
    world.open_lane();
    world.asks_to_run("rm src/version1.txt").denied("more than a quick fix");
    world.asks_to_run("cd src && for f in version*.txt; do git mv $f v${f#version}; done").silent();
}

#[test]
fn an_edit_in_the_call_that_opens_the_lane_is_not_taken_for_the_work_of_a_later_commit() {
    for edit in ["echo BROKEN > src/main.txt", "sh edit.sh"] {
        for has_committed in [false, true] {
            let world = World::new();
            world.prompt("Fix the title and commit");
            world.asks_to_run(&format!("gatewalk quick title && {edit}")).silent();
            world.gatewalk(&["quick", "title"]).exits(0);
            world.put("src/main.txt", "BROKEN\n");
            world.asks_to_run("git commit -am Title").silent();
            if has_committed {
                world.sandbox.commit_all("Title");
            }
            world.next().exits(1).says("A check failed");
        }
    }
}
