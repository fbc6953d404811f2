//! What an earlier turn, or git work that the person asked for, means for the work in hand.

use super::world::*;

fn ends_with_a_question(world: &World, answer: &str) {
    world.gatewalk(&["pause", "Like this?"]).exits(0);
    world.stop();
    world.prompt(answer);
}

#[test]
fn opening_the_lane_again_forgets_neither_a_secret_nor_a_break() {
    for (text, refusal) in
        [(format!("ghp_{:036}\n", 7), "holds a GitHub token"), ("BROKEN\n".into(), "A check failed.")]
    {
        let world = World::new();
        world.open_lane();
        world.edit("src/a.txt", &text);
        ends_with_a_question(&world, "Sort it out");
        world.gatewalk(&["quick", "again"]).exits(0);
        world.edit("src/main.txt", "x\n");
        world.next().exits(1).says(refusal);
    }
}

#[test]
fn a_prompt_does_not_make_outgrown_work_fit_and_another_fix_leaves_it_behind() {
    let world = World::new();
    world.open_lane();
    world.generate("src/a.txt", &lines("a", 300));
    ends_with_a_question(&world, "No, do it properly");
    world.next().exits(1).says("more than a quick fix");
    world.gatewalk(&["quick", "a typo"]).exits(0).says("`src/a.txt` stay unchecked");
    world.edit("src/main.txt", "x\n");
    world.next().exits(0).says("The quick fix is finished.");
}

#[test]
fn a_lanes_waiver_does_not_reach_the_next_job() {
    let world = World::new();
    world.open_lane();
    world.edit("src/a.txt", "BROKEN\n");
    world.types("gw-waive", "verify it is known");
    ends_with_a_question(&world, "Now add a helper");
    world.gatewalk(&["quick", "a helper"]).exits(0);
    world.edit("src/b.txt", "x\n");
    world.next().exits(1).says("A check failed");
}

#[test]
fn leaving_a_branch_with_the_work_on_it_is_no_edit() {
    let world = World::new();
    world.open_lane();
    world.edit("src/main.txt", "x\n");
    world.next().exits(0);
    world.stop().ends_well();
    world.prompt("Commit it on a new branch");
    world.shell("git switch -qc fix && git commit -qam Fix && git switch -q main").exits(0);
    world.stop().ends_well();
}

#[test]
fn a_new_branch_takes_the_work_along_and_hides_none_of_it() {
    let (in_lane, in_change) = (World::new(), World::new());
    in_lane.open_lane();
    in_change.begin(&task(1, "src/main.txt"));
    for world in [in_lane, in_change] {
        world.types("gw-commit", "");
        world.generate("src/main.txt", "BROKEN\n");
        world.shell("git switch -qc fix && git commit -qam Fix").exits(0);
        world.next().exits(1).says("A check failed");
    }
}

#[test]
fn every_parked_plan_keeps_its_files() {
    let world = World::new();
    for file in ["src/a.txt", "src/b.txt"] {
        world.begin(&task(1, file));
        world.gatewalk(&["switch"]).exits(0);
    }
    world.open_lane();
    world.asks_to_write("src/a.txt").denied("parked change");
    world.asks_to_write("src/b.txt").denied("parked change");
}

#[test]
fn a_short_change_is_done_in_one_go_and_may_grow_once_it_has_begun() {
    let world = World::new();
    world.prompt("Keep the cart");
    world.gatewalk(&["new", "Cart", "--short"]).exits(0);
    let (file, document) = (world.document("plan"), format!("## Problem\nIt is lost.\n{}", two_tasks()));
    world.put(&file, &document);
    world.next().exits(0);
    world.prompt("yes").tells_model("In the same go, task 2");
    world.edit("src/a.txt", "ok\n");
    world.edit("src/b.txt", "not yet\n");
    world.next().exits(1).says("Task 1 is done").says("`grep -q ok 'src/b.txt'`: exit 1");
    world.put(&file, &(document + &task(3, "src/c.txt")));
    world.next().exits(1).says("Task 3 (Write src/c.txt) is new");
}

#[test]
fn docs_need_no_lane_and_still_meet_its_gates() {
    let world = World::new();
    world.prompt("Write the README");
    world.edit("README.md", &format!("ghp_{:036}\n", 7));
    world.asks_to_write("src/a.txt").denied("no change is open");
    world.stop().blocked("holds a GitHub token");
    world.edit("README.md", &lines("step", 200));
    world.stop().ends_well();
    world.in_phase("idle");
}

#[test]
fn docs_in_other_markups_need_no_lane_either() {
    let world = World::new();
    world.prompt("Write the manual");
    for path in ["README.rst", "docs/guide.adoc", "NOTES.markdown"] {
        world.edit(path, &lines("step", 200));
    }
    world.next().exits(0).says("The edit of the docs is finished.");
}

#[test]
fn a_hotfix_may_add_to_the_tests_of_a_parked_plan() {
    let world = World::new();
    world.begin(&task(1, "tests/test_cart.py"));
    world.gatewalk(&["switch"]).exits(0);
    world.open_lane();
    world.edit("tests/test_cart.py", "def test_greeting(): assert greet()\n");
    world.next().exits(0).says("The quick fix is finished.");
}

#[test]
fn a_test_that_only_the_other_branch_has_was_not_deleted() {
    let (world, old) = (World::new(), "def test_old():\n    assert old()\n");
    let commit = |text: &str| {
        world.put("tests/test_cart.py", text);
        world.sandbox.git(&["add", "tests"]);
        world.sandbox.git(&["commit", "-qm", "Tests"]);
    };
    commit(old);
    world.sandbox.git(&["switch", "-qc", "pause"]);
    commit(&format!("{old}def test_pause():\n    assert pause()\n"));
    world.prompt("Switch to main and add a test");
    world.shell("git switch -q main").exits(0);
    world.edit("tests/test_cart.py", &format!("{old}def test_total():\n    assert total()\n"));
    world.next().exits(0).says("The edit of the tests is finished.");
}

#[test]
fn tests_need_no_lane_and_are_weighed_and_checked_all_the_same() {
    let world = World::new();
    world.put("tests/test_old.py", &lines("assert total", 100));
    world.sandbox.git(&["add", "tests"]);
    world.sandbox.git(&["commit", "-qm", "Tests"]);
    world.prompt("Why is the total wrong?");
    world.edit("tests/test_total.py", "def test_total(): assert total()\n");
    world.asks_to_write("src/a.txt").denied("no change is open");
    world.stop().blocked("gatewalk next");
    world.next().exits(0).says("Passed").says("The edit of the tests is finished.");
    world.stop();
    world.prompt("Tidy the old tests");
    world.asks_to_run("rm tests/test_old.py").denied("more than a quick fix");
}

#[test]
fn a_task_is_widened_to_the_docs_that_the_agent_writes_and_to_no_others() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.edit("src/a.txt", "ok\n");
    world.edit("README.md", "How to use it\n");
    world.generate("NOTES.md", "Nobody saw this written\n");
    world.next().exits(1).says("`NOTES.md` changed outside");
    world.gatewalk(&["restore", "NOTES.md"]).exits(0);
    world.next().exits(0).says("gw-reviewer");
    world.gatewalk(&["report"]).says("**Widened** to `README.md`: docs");
}

#[test]
fn a_change_with_no_edit_yet_begins_on_the_branch_that_was_asked_for() {
    let world = World::new();
    world.sandbox.git(&["switch", "-qc", "other"]);
    world.put("tests/test_cart.py", "def test_pause():\n    assert pause()\n");
    world.sandbox.git(&["add", "tests"]);
    world.sandbox.git(&["commit", "-qm", "Tests"]);
    world.plan(&task(1, "src/main.txt"));
    world.prompt("looks good, go ahead. put it on its own branch off main");
    world.shell("git switch -qc cart main").exits(0);
    world.edit("src/main.txt", "ok, with a cart\n");
    world.next().exits(0).says("(10 changed lines)");
}

#[test]
fn a_conflict_that_the_checks_saw_unresolved_is_no_edit() {
    let world = World::new();
    for (switch, text) in [(["-qc", "cart"], "ok, a cart\n"), (["-q", "main"], "ok, a basket\n")] {
        world.sandbox.git(&["switch", switch[0], switch[1]]);
        world.put("src/main.txt", text);
        world.sandbox.git(&["commit", "-qam", "Edit"]);
    }
    world.prompt("Merge cart into main");
    world.shell("git merge cart").exits(1);
    world.edit("CHANGELOG.md", "Merged.\n");
    world.gatewalk(&["verify"]);
    world.edit("src/main.txt", "ok, a basket\n");
    world.shell("git commit -qam Merge").exits(0);
    world.gatewalk(&["verify"]).exits(0);
    world.stop().ends_well();
}

#[test]
fn a_restored_file_that_is_still_staged_is_named() {
    let world = World::new();
    world.open_lane();
    world.shell("git mv src/main.txt src/app.txt").exits(0);
    let restored = world.gatewalk(&["restore", "src"]).exits(0);
    restored.says("Git still has it staged. `git restore --staged src/app.txt src/main.txt` takes it out.");
    world.shell("git restore --staged src/app.txt src/main.txt").exits(0);
    world.shell("git diff --quiet HEAD -- src && git diff --cached --quiet").exits(0);
}
