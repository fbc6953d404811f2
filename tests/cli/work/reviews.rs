//! Who reviews, which verdicts count, and what follows a bad one.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::world::*;

fn awaiting_review() -> World {
    let world = World::configured(EVERY_TASK);
    world.begin(&two_tasks());
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world
}

#[test]
fn weak_stale_and_foreign_verdicts_do_not_count() {
    let world = awaiting_review();
    assert_eq!(world.status()["tasks"][0]["state"], "review");
    world.review("gw-implementer", APPROVE);
    world.review("general-purpose", APPROVE);
    world.review("gw-reviewer-light", APPROVE);
    world.next().exits(0).says("does not count: this diff needs `gw-reviewer`");

    world.subagent_starts("gw-reviewer").tells_model("+ok").tells_model("There is no example");
    world.edit("src/a.txt", "ok, changed\n");
    world.next().exits(0);
    world.subagent_stops("gw-reviewer", APPROVE).silent();
    world.next().exits(0).says("the files changed while it was reading");

    world.review("gw-reviewer", APPROVE);
    world.edit("src/a.txt", "ok, after the verdict\n");
    world.next().exits(0).says("start the `gw-reviewer`");

    world.subagent_stops("gw-reviewer", "Looks fine.").blocked("VERDICT: approve");
    assert_eq!(world.status()["reviewer"], "gw-reviewer");
    world.review("gw-reviewer-deep", APPROVE);
    world.next().exits(0).says("Task 1 is done");
}

#[test]
fn a_package_holds_only_its_tasks_diff() {
    let world = World::configured(EVERY_TASK);
    world.begin(&(two_tasks() + &task(3, "src/c.txt")));
    for file in ["src/a.txt", "src/b.txt", "src/c.txt"] {
        world.finish_task(file).exits(0);
    }
    let (second, whole) =
        (world.read(&world.state_file("task-2-review.md")), world.read(&world.state_file("final-review.md")));
    assert!(
        second.contains("+++ b/src/b.txt") && !second.contains("+++ b/src/a.txt") && second.contains(": exit 0"),
        "{second}"
    );
    assert!(whole.contains("+++ b/src/b.txt") && whole.contains("+++ b/src/a.txt"), "{whole}");
}

#[test]
fn the_diff_and_the_widening_choose_the_tier() {
    let world = World::configured(EVERY_TASK);
    world.begin(&two_tasks().replace("Done when", "Kind: mechanical\nDone when"));
    let reviewer = || {
        world.next().exits(0);
        world.status()["reviewer"].clone()
    };
    world.edit("src/a.txt", &"ok\n".repeat(401));
    assert_eq!(reviewer(), "gw-reviewer-deep");
    world.edit("src/a.txt", "ok\n");
    assert_eq!(reviewer(), "gw-reviewer-light");
    world.review("gw-reviewer-light", APPROVE);
    world.gatewalk(&["widen", "src/payments/**", "--why", "x"]).exits(0).says("deep");
    assert_eq!(reviewer(), "gw-reviewer-deep");
}

#[test]
fn a_reviewer_cannot_be_given_a_weaker_model() {
    let mut world = World::new();
    let spawn = |world: &World, tool: &str, input| {
        world.hook("PreToolUse", json!({"tool_name": tool, "tool_input": input, "model": "claude-opus-5-6"}))
    };
    spawn(&world, "Agent", json!({"subagent_type": "gw-reviewer", "model": "haiku"})).denied("review gate");
    spawn(&world, "Agent", json!({"subagent_type": "gw-reviewer-deep", "model": "sonnet"})).denied("review gate");
    spawn(&world, "Agent", json!({"subagent_type": "gw-reviewer", "model": "opus"})).silent();
    spawn(&world, "Agent", json!({"subagent_type": "gw-implementer", "model": "haiku"})).silent();
    world.host = "codex";
    spawn(&world, "collaborationspawn_agent", json!({"agent_type": "gw-reviewer", "reasoning_effort": "low"}))
        .denied("review gate");
    spawn(&world, "spawn_agent", json!({"agent_type": "gw-reviewer", "reasoning_effort": "high"})).silent();
}

#[test]
fn after_three_rounds_the_person_decides() {
    let world = awaiting_review();
    for round in 1..=3 {
        world.edit("src/a.txt", &format!("ok {round}\n"));
        world.next().exits(0);
        world.review("gw-reviewer", CHANGES);
        world.next().exits(1).says("a.txt:1 leaks.");
    }
    assert_eq!(world.status()["tasks"][0]["state"], "blocked");
    world.asks_to_write("src/a.txt").denied("the person decides");
    world.review("gw-reviewer-deep", APPROVE);
    world.gatewalk(&["switch", "cart"]).exits(0).says("stays blocked");
    world.next().exits(1).says("the person decides");
    world.prompt("Try once more");
    world.gatewalk(&["switch", "cart"]).exits(0);
    world.finish_task("src/a.txt").exits(0).says("Task 1 is done");
}

#[test]
fn a_task_that_needs_no_edit_is_checked_and_flagged_and_gets_no_review() {
    let world = World::new();
    world.put("src/a.txt", "ok\n");
    world.begin(&task(1, "src/a.txt"));
    world.next().exits(0).says("has changed nothing yet");
    let closed = world.gatewalk(&["next", "--unchanged", "it says ok already"]).exits(0);
    closed.says("Passed `grep -q ok").says("is done: 0 files");
    world.gatewalk(&["report", "--check"]).exits(0).says("it needed no edit: it says ok already");

    world.stop();
    world.begin(&task(1, "src/b.txt"));
    world.gatewalk(&["next", "--unchanged", "nothing to do"]).exits(1).says("A check failed");
}

#[test]
fn a_failed_final_review_opens_a_fix_and_only_the_fix_is_reviewed() {
    for edits_at_once in [false, true] {
        let world = World::new();
        world.reach_final_review();
        world.review("gw-reviewer-deep", CHANGES);
        if !edits_at_once {
            world.next().exits(1).says("task 3 is open").says("a.txt:1 leaks.");
        }
        world.edit("src/a.txt", "ok, fixed\n");
        let next = world.next().exits(0).says("`gw-reviewer`");
        if edits_at_once {
            next.says("taken as its fix, which is task 3");
        }
        world.asks_to_write("src/b.txt").silent();
        world.asks_to_write("src/c.txt").denied("scope gate");
        let package = world.read(&world.state_file("task-3-review.md"));
        assert!(package.contains("+ok, fixed") && !package.contains("+++ b/src/b.txt"), "{package}");
        assert!(package.contains("a.txt:1 leaks."), "{package}");
        world.review("gw-reviewer", APPROVE);
        world.next().exits(0).says("is done");
        world.gatewalk(&["report", "--check"]).exits(0).says("gw-reviewer-deep: changes, answered by task 3");
    }
}

#[test]
fn a_failed_final_check_opens_a_fix() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.edit("src/a.txt", "ok BROKEN\n");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.next().exits(1).says("A final check failed, so task 2 is open");
    world.finish_task("src/a.txt").exits(0).says("is done");
}

#[test]
fn an_edit_after_the_final_review_voids_it() {
    let world = World::new();
    world.reach_final_review();
    world.review("gw-reviewer-deep", APPROVE);
    world.edit("src/b.txt", "ok, one more thing\n");
    world.next().exits(0).says("start the `gw-reviewer-deep`");
    world.in_phase("review");
}

/// A stand-in for `codex exec --json` that prints what the test lays ready, and counts its runs.
fn other_host_answers(world: &World, event: serde_json::Value, last: serde_json::Value) {
    let program = world.sandbox.bin.join("codex");
    world.sandbox.write(&program, "#!/bin/sh\ncat > ~/prompt\necho \"$*\" >> ~/runs\ncat ~/answer\n");
    std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    world.sandbox.write(world.sandbox.home.join("answer"), format!("{event}\n{last}\n"));
}

#[test]
fn the_second_opinion_is_asked_once_and_an_error_is_no_verdict() {
    let world = World::new();
    world.configure("[review]\nsecond_opinion = 'codex'");
    let says = |text: &str| json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}});
    other_host_answers(
        &world,
        says(APPROVE),
        json!({"type": "turn.failed", "error": {"message": "You've hit your usage limit."}}),
    );
    world.reach_final_review();
    world.review("gw-reviewer-deep", CHANGES);
    world.next().exits(1).says("no second opinion: the agent failed: You've hit your usage limit.");
    world.in_phase("review");

    other_host_answers(&world, says("b.txt:1 races.\nVERDICT: changes"), json!({"type": "turn.completed"}));
    world.next().exits(1).says("a.txt:1 leaks.").says("Findings of Codex").says("b.txt:1 races.");
    assert!(world.read("../home/prompt").contains("+++ b/src/b.txt"));
    world.edit("src/b.txt", "ok, fixed\n");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0).says("is done");
    assert_eq!(world.read("../home/runs"), "exec --json --sandbox read-only -\n".repeat(2));
}

#[test]
fn the_second_opinions_findings_outlive_a_changed_plan_and_reach_a_runs_reviewer() {
    let world = World::new();
    world.configure("[review]\nsecond_opinion = 'codex'");
    world.put(".gatewalk/overlays/gw-reviewer.md", "## Extend: Quality\n\nOur own rule.\n");
    let review = json!({"type": "agent_message", "text": "b.txt:1 races.\nVERDICT: changes"});
    other_host_answers(&world, json!({"type": "item.completed", "item": review}), json!({"type": "turn.completed"}));
    world.reach_final_review();
    world.review("gw-reviewer-deep", APPROVE);
    world.next().exits(1).says("b.txt:1 races.");
    assert!(world.read("../home/prompt").contains("Our own rule."));
    world.stop();

    world.change_terms();
    let agent = "case $GATEWALK_ROLE in reviewer) cat > ~/last-review; echo 'VERDICT: approve';; \
                 *) cat > ~/fix; echo ok now > src/b.txt;; esac";
    world.gatewalk(&["run", "--agent-command", agent]).exits(0);
    assert!(
        ["fix", "last-review"].iter().all(|name| world.read(&format!("../home/{name}")).contains("b.txt:1 races."))
    );
}

#[test]
fn an_edit_after_an_approval_is_explained_and_its_minor_findings_are_marked() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.review("gw-reviewer", "- Minor: a is short.\n- Minor: a is odd.\nVERDICT: approve");
    world.edit("src/a.txt", "ok, longer\n");
    world.next().exits(0).says("edited after the reviewer's approval");
    world.review("gw-reviewer", "- Minor: a is odd.\nVERDICT: approve");
    world.next().exits(0).says("- a is odd.\n- a is short. (edited since, so it may be fixed)");
}
