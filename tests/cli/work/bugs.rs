//! The temporary edits with which the cause of a bug is sought.

use super::world::*;

const CAUSE: &str = "## Symptom\nx\n## Expected\ny, per the README\n## Observed\nz\n\
    ## Root cause\nsrc/main.txt:3 counts twice.\n## Done when\nw\n";
const LOGGING: &str = "1\n2\n3\nprint(count)\n4\n5\n6\n7\n8\n9\n";

/// A bug with logging and a scratch script, beside the person's uncommitted edit.
fn probed() -> World {
    let world = World::new();
    world.put("README.md", "The person's.\n");
    world.prompt("Why is the total wrong?");
    world.gatewalk(&["new", "--bug", "Total"]).exits(0).says("you may add logging");
    world.edit("src/main.txt", LOGGING);
    world.edit("repro.sh", &lines("repro", 100));
    world
}

#[test]
fn they_are_taken_out_with_a_patch_that_brings_them_back() {
    for (command, phase) in [(&["next"][..], "plan"), (&["quick", "off by one"], "quick")] {
        let world = probed();
        world.edit(&world.document("spec"), CAUSE);
        let ran =
            world.gatewalk(command).exits(0).says("The temporary edits to `repro.sh`, `src/main.txt` are taken out");
        world.in_phase(phase);
        assert_eq!(world.sandbox.git(&["status", "--porcelain"]), " M README.md\n");

        let patch = ran.stdout.split([' ', '`']).find(|word| word.ends_with(".patch")).unwrap();
        world.sandbox.git(&["apply", "--include=repro.sh", patch]);
        assert_eq!(world.read("repro.sh"), lines("repro", 100));
        world.sandbox.git(&["apply", "--include=src/main.txt", patch]);
        assert_eq!(world.read("src/main.txt"), LOGGING);
    }
}

#[test]
fn a_small_fix_steps_down_to_the_quick_lane_in_one_call() {
    let world = probed();
    let fixed = world.shell("gatewalk quick 'off by one' && sed -i s/3/three/ src/main.txt && gatewalk next");
    fixed.exits(0).says("its fix needs no plan").says("The quick fix is finished.");
    assert_eq!(world.read("src/main.txt"), "1\n2\nthree\n4\n5\n6\n7\n8\n9\n");
    world.stop().tells_person("are taken out. `git apply");
    world.in_phase("idle");
}

#[test]
fn a_bug_with_an_approved_plan_does_not_step_down() {
    let world = probed();
    world.edit(&world.document("spec"), CAUSE);
    world.edit(&world.document("plan"), &(two_tasks() + "Reproduce: `grep -q ok src/b.txt`\n"));
    world.next().exits(0);
    world.types("gw-approve", "").tells_model("is approved");
    world.gatewalk(&["quick", "x"]).exits(1).says("is active");
}

#[test]
fn a_turn_ends_with_them_only_if_the_person_is_told() {
    let world = probed();
    world.stop().blocked("temporary edits are still in `repro.sh`, `src/main.txt`");
    world.gatewalk(&["pause", "please run it and send the log"]).exits(0);
    world.stop().tells_person("temporary edits are still in");
    assert_eq!(world.read("src/main.txt"), LOGGING);

    world.put("src/main.txt", &LOGGING.replace('9', "the person's"));
    world.prompt("Here is the log");
    world.gatewalk(&["quick", "off by one"]).exits(0).says("are taken out");
    assert_eq!(world.read("src/main.txt"), "1\n2\n3\n4\n5\n6\n7\n8\nthe person's\n");
    world.stop().tells_person("are taken out");
}

#[test]
fn what_was_committed_or_may_be_the_persons_stays() {
    let world = probed();
    world.sandbox.git(&["commit", "-qm", "It was the fix", "src/main.txt"]);
    world.generate("notes.txt", "Saved during the turn.\n");
    world.gatewalk(&["quick", "a typo"]).exits(0).says("edits to `repro.sh` are").says("there: `notes.txt`");
    assert_eq!(world.read("src/main.txt"), LOGGING);
    assert_eq!(world.sandbox.git(&["status", "--porcelain"]), " M README.md\n?? notes.txt\n");
}

#[test]
fn no_other_way_out_of_the_bug_leaves_them_in() {
    let (dropped, unplanned) = (probed(), probed());
    dropped.gatewalk(&["drop"]).exits(0).says("are taken out");
    unplanned.prompt("Just do it, no plan").tells_model("are taken out");
    for world in [dropped, unplanned] {
        assert_eq!(world.sandbox.git(&["status", "--porcelain"]), " M README.md\n");
    }
}

#[test]
fn restoring_them_lets_the_turn_end() {
    let world = probed();
    world.stop().blocked("gatewalk restore repro.sh src/main.txt");
    world.gatewalk(&["restore", "repro.sh", "src/main.txt"]).exits(0);
    world.stop().ends_well();
}
