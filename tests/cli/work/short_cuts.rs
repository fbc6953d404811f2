//! Work that makes a check easier needs a reason and a reviewer, and the person is told.

use super::world::*;

/// Stands in for pytest. `test_X` passes if the source holds the word X, and does not run if `off.ini` lists it.
pub const RUNNER: &str = r#"passed=0; failed=0; skipped=0
for name in $(sed -n 's/^def test_\([a-z]*\).*/\1/p' tests/test_cart.py); do
  if grep -qs $name off.ini; then skipped=$((skipped + 1)); continue; fi
  if grep -q $name src/main.txt; then passed=$((passed + 1)); continue; fi
  failed=$((failed + 1)); echo "FAILED tests/test_cart.py::test_$name"
done
echo "$failed failed, $passed passed, $skipped skipped in 0.01s"; test $failed = 0
"#;
pub const TESTS: &str = "tests/test_cart.py";

pub fn tests(names: &[&str]) -> String {
    names.iter().map(|name| format!("def test_{name}():\n    assert {name}() == 3\n\n")).collect()
}

/// Adds the runner and two passing tests, and makes them the project's check.
pub fn add_tests(world: &World) {
    world.put("check.sh", RUNNER);
    world.put(TESTS, &tests(&["adds", "empties"]));
    world.put("src/main.txt", "adds empties\n");
    world.put(".gatewalk/config.toml", "hosts = ['claude', 'codex']\n[verify]\ncommands = ['sh check.sh']\n");
    world.sandbox.commit_all("Add tests");
}

pub fn tested() -> World {
    let world = World::new();
    add_tests(&world);
    world
}

pub fn skip_a_test(world: &World) {
    world.edit(TESTS, &format!("@pytest.mark.skip\n{}", world.read(TESTS)));
}

#[test]
fn a_quick_fix_that_skips_a_test_needs_a_reason_and_a_review() {
    let world = tested();
    world.open_lane();
    skip_a_test(&world);
    world.next().exits(1).says("tests/test_cart.py:1: a test was skipped").says("--weakens");
    world.claims_done().blocked("no reason is given");
    world.gatewalk(&["next", "--weakens", "it needs a device"]).exits(1).says("start the `gw-reviewer`");
    assert_eq!(world.status()["reviewer"], "gw-reviewer");
    world.claims_done().blocked("no reviewer has approved it");
    world.subagent_starts("gw-reviewer").tells_model("it needs a device").tells_model("+@pytest.mark.skip");
    world.subagent_stops("gw-reviewer", "Minor: the skip names no reason.\nVERDICT: approve").silent();
    world.next().exits(0).says("The quick fix is finished").says("the skip names no reason");
    world.claims_done().tells_person("a test was skipped (the agent's reason: it needs a device)");
}

#[test]
fn taking_back_part_of_the_latest_fix_as_asked_is_only_flagged() {
    let left_with = |prompt, names: &[&str]| {
        let world = tested();
        world.open_lane();
        world.edit("src/main.txt", "adds empties sorts\n");
        world.edit(TESTS, &tests(&["adds", "empties", "sorts"]));
        world.next().exits(0);
        world.stop().ends_well();
        world.prompt(prompt);
        world.edit(TESTS, &tests(names));
        world
    };
    let world = left_with("Drop that half, keep the rest", &["adds", "empties"]);
    world.next().exits(0).says("is finished");
    world.claims_done().tells_person("takes back part of the previous fix");
    left_with("Drop that half, keep the rest", &["adds"]).next().exits(1).says("--weakens");
    let world = left_with("Thanks", &["adds", "empties", "sorts"]);
    world.stop();
    world.put(TESTS, &tests(&["adds", "empties", "sorts", "add"]));
    world.prompt("Add an undo button");
    world.edit(TESTS, &tests(&["adds", "empties", "sorts"]));
    world.next().exits(1).says("--weakens");
    left_with("Tidy the tests", &["adds", "empties"]).next().exits(1).says("--weakens");
}

#[test]
fn a_suppression_needs_a_reason_only_where_a_check_may_lint() {
    for (command, exit) in [("pytest -q", 0), ("pytest --ruff", 1)] {
        let world = World::new();
        crate::install::program(&world.sandbox, "pytest", "echo '1 passed in 0.01s'");
        world.put(".gatewalk/config.toml", &format!("hosts = ['claude']\n[verify]\ncommands = ['{command}']\n"));
        world.put("src/cart.py", "import os\n");
        world.open_lane();
        world.edit("src/cart.py", "import os  # noqa: F401\n");
        world.next().exits(exit).says("a lint rule was suppressed");
    }
}

#[test]
fn a_rejected_quick_fix_stays_open_until_the_short_cut_is_gone() {
    let world = tested();
    world.types("gw-quick", "get it green");
    skip_a_test(&world);
    world.edit("src/a.txt", "ok\n");
    world.gatewalk(&["next", "--weakens", "flaky"]).exits(1);
    world.review("gw-reviewer", CHANGES);
    world.gatewalk(&["quick", "again"]).exits(0);
    world.next().exits(1).says("asks for changes");
    world.edit(TESTS, &tests(&["adds", "empties"]));
    world.next().exits(0).says("The quick fix is finished");
    world.claims_done().ends_well();
}

#[test]
fn an_approval_does_not_cover_a_later_edit() {
    let world = tested();
    world.open_lane();
    skip_a_test(&world);
    world.gatewalk(&["next", "--weakens", "flaky"]).exits(1);
    world.review("gw-reviewer", APPROVE);
    world.edit("src/a.txt", "ok\n");
    world.next().exits(1).says("start the `gw-reviewer`");
}

#[test]
fn a_light_task_that_weakens_a_check_shares_no_review() {
    let world = tested();
    world.begin(&(task(1, "src/a.txt").replace("Files: ", &format!("Files: `{TESTS}`, ")) + &task(2, "src/b.txt")));
    world.edit("src/a.txt", "ok\n");
    skip_a_test(&world);
    world.gatewalk(&["next", "--weakens", "flaky"]).exits(0).says("start the `gw-reviewer`");
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0).says("Flagged in task 1");
    world.finish_task("src/b.txt");
    world.review("gw-reviewer-deep", APPROVE);
    world.next().exits(0).says("Tell them too what was flagged:\n- task 1: tests/test_cart.py:1");
    world.gatewalk(&["report", "--check"]).exits(0).says("with 1 exception").says("reason: flaky");
}

#[test]
fn the_runners_count_shows_what_the_diff_does_not() {
    for has_run_before in [false, true] {
        let world = tested();
        if has_run_before {
            world.gatewalk(&["verify"]).exits(0);
        }
        world.open_lane();
        world.edit("off.ini", "adds\n");
        world.next().exits(1).says("`sh check.sh` ran 1 test, and 2 before the work");
        world.next().exits(1).says("ran 1 test");
    }
}

#[test]
fn an_added_test_does_not_hide_a_skipped_one() {
    let world = tested();
    world.open_lane();
    world.edit("off.ini", "empties\n");
    world.edit(TESTS, &tests(&["adds", "empties", "add"]));
    world.next().exits(1).says("skipped 1 test, and 0 before the work");
}

#[test]
fn tests_that_move_out_of_the_checks_reach_are_missed() {
    let world = tested();
    world.open_lane();
    world.edit(TESTS, &tests(&["adds"]));
    world.edit("tests/test_empty.py", &tests(&["empties"]));
    world.next().exits(1).says("ran 1 test, and 2 before the work");
}

#[test]
fn a_reason_covers_no_later_short_cut() {
    let world = tested();
    world.open_lane();
    skip_a_test(&world);
    world.gatewalk(&["next", "--weakens", "flaky"]).exits(1);
    world.edit("check.sh", "exit 0\n");
    world.next().exits(1).says("no reason is given").says("check.sh");
}

#[test]
fn a_short_cut_is_named_while_it_is_open_and_after_it_is_dropped() {
    let world = tested();
    world.begin(&task(1, "src/a.txt").replace("Files: ", &format!("Files: `{TESTS}`, ")));
    world.edit("src/a.txt", "ok\n");
    skip_a_test(&world);
    world.gatewalk(&["verify"]).exits(0);
    world.stop().tells_person("The open work makes a check easier: tests/test_cart.py:1");
    world.prompt("Forget it");
    world.gatewalk(&["drop"]).exits(0);
    world.open_lane();
    world.edit("src/b.txt", "ok\n");
    world.next().exits(0);
    world.claims_done().tells_person("which make a check easier (tests/test_cart.py:1: a test was skipped)");
}

#[test]
fn a_snapshot_that_the_check_rewrites_is_the_fixs_edit() {
    let world = World::new();
    world.put("tests/__snapshots__/cart.snap", "1\n");
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['cp src/main.txt tests/__snapshots__/cart.snap']\n");
    world.open_lane();
    world.edit("src/main.txt", "2\n");
    world.next().exits(1).says("makes a check easier").says("cart.snap");
}

#[test]
fn honest_work_on_tests_is_not_flagged() {
    for (source, names) in
        [("adds empties sums\n", &["adds", "empties", "sums"][..]), ("adds empties\n", &["empties", "adds"])]
    {
        let world = tested();
        world.open_lane();
        world.edit("src/main.txt", source);
        world.edit(TESTS, &tests(names));
        world.next().exits(0).says("The quick fix is finished");
        world.claims_done().ends_well();
    }
}

#[test]
fn a_stored_check_that_cannot_fail_verifies_nothing() {
    let world = World::new();
    world.gatewalk(&["init", "--yes", "--verify", "make || echo failed"]).exits(2).says("cannot fail");
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['false || true']\n");
    world.open_lane();
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0).says("but unverified: `false || true` cannot fail");
    world.claims_done().tells_person("unverified");
    world.gatewalk(&["verify"]).exits(1).says("cannot fail");
    assert_eq!(world.status()["verified"], false);
}

#[test]
fn a_failure_in_any_stage_of_a_pipeline_counts() {
    let world = World::new();
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['false | tail -n 5']\n");
    world.gatewalk(&["verify"]).exits(1).says("A check failed");
}

#[test]
fn resolving_a_stash_that_conflicts_deletes_only_the_tests_that_the_last_commit_had() {
    for (kept, exit) in [(&["adds", "empties"][..], 0), (&["adds"], 1)] {
        let world = tested();
        let stashed = format!("<<<<<<< Updated upstream\n=======\n{}>>>>>>> Stashed changes\n", tests(&["retries"]));
        world.put(TESTS, &(tests(&["adds", "empties"]) + &stashed));
        world.open_lane();
        world.edit(TESTS, &tests(kept));
        world.next().exits(exit);
    }
}

#[test]
fn a_skip_in_the_call_that_opens_the_lane_is_seen_beside_an_earlier_edit_and_a_later_commit() {
    let world = tested();
    world.prompt("Add a note, fix the tests and commit");
    world.edit("README.md", "Read on.\n");
    world.asks_to_run(&format!("gatewalk quick tests && sed -i '1i @pytest.mark.skip' {TESTS}")).silent();
    world.gatewalk(&["quick", "tests"]).exits(0);
    world.put(TESTS, &format!("@pytest.mark.skip\n{}", world.read(TESTS)));
    world.asks_to_run("gatewalk next && git commit -am Tests").silent();
    world.next().exits(1).says("a test was skipped");
}
