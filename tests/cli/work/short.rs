//! Short changes, and the sections that a spec may leave out.

use super::world::*;

const PROBLEM: &str = "# Cart\n## Problem\nIt is lost.\n";

fn opened(flags: &[&str]) -> World {
    let world = World::new();
    world.prompt("Keep the cart");
    world.gatewalk(&[&["new", "Cart"], flags].concat()).exits(0).says("## Problem");
    world
}

#[test]
fn a_short_change_has_one_document_one_approval_and_one_review() {
    let world = opened(&["--short"]);
    let document = world.document("plan");
    assert_eq!(world.document("spec"), document);
    world.next().exits(1).says("\"Problem\" is empty").says("task 1 has no `Verify`");
    world.edit(&document, &format!("{PROBLEM}{}", two_tasks()));
    assert!(!world.next().exits(0).says("  Verify: `grep -q ok 'src/b.txt'`").stdout.contains("/clear"));
    world.asks_to_write("src/a.txt").denied("plan gate");
    world.stop().ends_well();

    world.prompt("yes").tells_model("# Task 1 of 2");
    world.edit("src/a.txt", &lines("a", 60));
    world.next().exits(0).says("Task 1 is done").says("A later review covers it");
    world.edit("src/b.txt", "ok\n");
    world.next().exits(0).says("start the `gw-reviewer` subagent (the whole change)");
    world.subagent_starts("gw-reviewer").tells_model("+++ b/src/a.txt").tells_model("+++ b/src/b.txt");
    world.subagent_stops("gw-reviewer", APPROVE).silent();
    world.next().exits(0).says("is done: 2 files changed");
    world.gatewalk(&["report", "--check"]).exits(0);
}

#[test]
fn sensitive_work_in_a_short_change_gets_the_deep_reviewer() {
    let world = opened(&["--short"]);
    world.edit(&world.document("plan"), &format!("{PROBLEM}{}{}", task(1, "src/auth/a.txt"), task(2, "src/b.txt")));
    world.next().exits(0);
    world.types("gw-approve", "");
    world.finish_task("src/auth/a.txt").exits(0);
    world.finish_task("src/b.txt").exits(0).says("start the `gw-reviewer-deep`");
}

#[test]
fn a_third_task_is_too_many_for_a_short_change() {
    let world = opened(&["--short"]);
    world.edit(&world.document("plan"), &format!("{PROBLEM}{}{}", two_tasks(), task(3, "src/c.txt")));
    world.next().exits(1).says("short change");
    world.types("gw-approve", "").tells_model("Nothing was granted");
}

#[test]
fn a_short_bug_needs_a_cause_with_evidence() {
    let world = opened(&["--short", "--bug"]);
    world.edit("src/main.txt", "print(count)\n");
    for (cause, exit, said) in [
        ("", 1, "there is no \"Root cause\" section"),
        ("## Root cause\nMaybe a race.\n", 1, "gives no evidence"),
        ("## Root cause\nsrc/main.txt:3 counts twice.\n", 0, "Root cause: src/main.txt:3 counts twice."),
    ] {
        assert_eq!(world.read("src/main.txt"), "print(count)\n");
        world.edit(
            &world.document("plan"),
            &format!("{PROBLEM}{cause}{}Reproduce: `grep -q ok src/a.txt`\n", task(1, "src/a.txt")),
        );
        world.next().exits(exit).says(said);
    }
    assert!(world.read("src/main.txt").starts_with("1\n"));
    world.types("gw-approve", "");
    world.finish_task("src/a.txt").exits(0).says("is done: 1 file changed");
}

#[test]
fn a_section_that_does_not_apply_may_be_left_out_and_one_that_is_there_is_checked() {
    for (sections, exit, said) in [
        ("## Done when\nIt is kept.\n", 0, "The spec passed"),
        ("## Options\n- Chosen: a file, because it is simple\n## Done when\nIt is kept.\n", 0, "The spec passed"),
        ("## Design\n<!-- later -->\n## Layers\nNone.\n## Done when\nIt is kept.\n", 0, "The spec passed"),
        ("## Options\n- Rejected: a server\n## Done when\nIt is kept.\n", 1, "no option is chosen"),
        ("## External APIs\n- `Room`\n## Done when\nIt is kept.\n", 1, "this API has no evidence"),
        ("", 1, "there is no \"Done when\" section"),
    ] {
        let world = opened(&[]);
        world.edit(&world.document("spec"), &format!("{PROBLEM}{sections}"));
        world.next().exits(exit).says(said);
    }
}

#[test]
fn the_handover_shows_the_designs_gist_and_the_reviewer_gets_all_of_it() {
    let world = opened(&[]);
    let design = format!("A store writes the cart.\n{}It ends here.", "The screen reads it.\n".repeat(100));
    world.edit(&world.document("spec"), &format!("{SPEC}## Design\n{design}\n"));
    world.edit(&world.document("plan"), &task(1, "src/a.txt"));
    let shown = world.next().exits(0).says("\nChosen: a file, because it is simple\nDesign: A store writes the cart.");
    assert!(shown.stdout.len() < 1500, "{}", shown.stdout);
    world.types("gw-approve", "");
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.subagent_starts("gw-reviewer").tells_model(&design);
}
