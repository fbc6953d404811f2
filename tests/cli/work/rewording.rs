//! Edits of an approved spec or plan: which need the person again, and what they are shown.

use serde_json::json;

use super::world::*;

#[test]
fn a_changed_term_needs_approval_and_is_shown_as_a_difference() {
    let world = World::new();
    world.begin(&two_tasks());
    let (spec, plan) = (world.document("spec"), world.document("plan"));
    let first = task(1, "src/a.txt");
    for (file, old, new, difference) in [
        (&plan, "Files: `src/b.txt`", "Files: `src/**`", "Task 2 (Write src/b.txt), Files: `src/b.txt` → `src/**`"),
        (
            &plan,
            "grep -q ok 'src/b.txt'",
            "ls src",
            "Task 2 (Write src/b.txt), Verify: `grep -q ok 'src/b.txt'` → `ls src`",
        ),
        (&plan, "it says ok", "it is there", "Task 1 (Write src/a.txt), Done when: it says ok → it is there"),
        (&plan, "Done when", "Kind: mechanical\nDone when", "Task 1 (Write src/a.txt), Kind: none → mechanical"),
        (&plan, &two_tasks(), &first, "Task 2 (Write src/b.txt) is gone."),
        (&plan, &two_tasks(), &(two_tasks() + &task(3, "src/c.txt")), "Task 3 (Write src/c.txt) is new."),
        (&spec, "It is kept.", "It is kept.\n\nIt is synced.", "The spec's Done when gains: It is synced."),
    ] {
        let approved = world.read(file);
        world.edit(file, &approved.replacen(old, new, 1));
        world.asks_to_write("src/a.txt").denied("plan gate");
        let shown = world.next().exits(1).says(&format!("\nChanged: {difference}\n"));
        assert_eq!(shown.stdout.matches("Changed: ").count(), 1, "{}", shown.stdout);
        world.edit(file, &approved);
        world.asks_to_write("src/a.txt").silent();
    }
}

#[test]
fn a_yes_approves_the_difference_and_the_next_one_starts_from_there() {
    let world = World::new();
    world.begin(&two_tasks());
    for (old, new) in [("it says ok", "it is there"), ("it is there", "it is whole")] {
        world.edit(&world.document("plan"), &two_tasks().replacen("it says ok", new, 1));
        world.next().exits(1).says(&format!("Done when: {old} → {new}\n"));
        world.stop().ends_well();
        world.prompt("yes").tells_model(&format!("Done when: {new}")).tells_person("is approved");
    }
}

#[test]
fn other_edits_need_nobody_and_reach_the_brief_the_reviewer_the_report_and_the_progress_file() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.edit(&world.document("plan"), &task(1, "src/a.txt").replace("Write it.", "Write it in one go."));
    world.asks_to_write("src/a.txt").silent();
    world.edit(&world.document("spec"), &SPEC.replace("It is lost.", "It is lost on restart."));
    world.next().exits(0).says("Write it in one go.");
    assert!(world.read(&world.state_file("task-1-brief.md")).contains("Write it in one go."));
    let progress = world.read(&world.document("progress"));
    assert!(progress.contains("Write it in one go.") && progress.contains("It is lost on restart."), "{progress}");

    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.subagent_starts("gw-reviewer").tells_model("edited after their approval");
    world.subagent_stops("gw-reviewer", APPROVE).silent();
    world.next().exits(0).says("is done");
    world.gatewalk(&["report", "--check"]).exits(0).says("- Edited after approval: ").says("It is lost on restart.");
    assert_eq!(
        world.gatewalk(&["report", "--json"]).json()["rewordings"],
        json!(["- - [ ] Write it.\n+ - [ ] Write it in one go.", "- It is lost.\n+ It is lost on restart."])
    );
}

#[test]
fn an_implementer_that_starts_straight_after_a_rewording_is_handed_it() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.edit(&world.document("plan"), &task(1, "src/a.txt").replace("Write it.", "Write it in one go."));
    world.subagent_starts("gw-implementer").tells_model("Write it in one go.");
}

#[test]
fn rewording_lifts_no_findings() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.review("gw-reviewer", CHANGES);
    world.edit(&world.document("plan"), &(task(1, "src/a.txt") + "A leak is fine.\n"));
    world.next().exits(1).says("a.txt:1 leaks.");
}

#[test]
fn an_api_without_evidence_is_no_rewording() {
    let world = World::new();
    world.begin(&two_tasks());
    world.edit(&world.document("spec"), &SPEC.replacen("None.", "- `Room`", 1));
    world.asks_to_write("src/a.txt").denied("plan gate");
    world.next().exits(1).says("this API has no evidence");
}
