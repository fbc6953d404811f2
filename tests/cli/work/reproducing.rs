//! A reproduction and new tests are tried without the fix, away from the person's files.

use super::short_cuts::{TESTS, tested, tests};
use super::world::*;

pub const BUG: &str = "# Sums\n## Problem\nIt sums wrongly.\n## Root cause\nsrc/main.txt:1 has no sums.\n";

pub fn fixing(reproduce: &str) -> String {
    format!(
        "{BUG}### Task 1: Sum\nFiles: `src/**`, `{TESTS}`, `repro.sh`\nDone when: it sums\nVerify: `sh check.sh`\n{reproduce}\n"
    )
}

fn approved(reproduce: &str) -> World {
    let world = tested();
    world.prompt("Fix the sums");
    world.gatewalk(&["new", "Sums", "--bug", "--short"]).exits(0);
    world.put(&world.document("plan"), &fixing(reproduce));
    world.next().exits(0).says("Reproduce: ");
    world.types("gw-approve", "");
    world
}

#[test]
fn a_reproduction_has_to_fail_without_the_fix_and_pass_with_it() {
    let world = approved("Reproduce: `sh check.sh`");
    world.edit("src/main.txt", "adds empties sums\n");
    world.next().exits(1).says("does not show the bug, as it passes without the change");
    world.edit(TESTS, &tests(&["adds", "empties", "sums"]));
    world.next().exits(0).says("it fails without the change, in `tests/test_cart.py::test_sums`");
    assert_eq!(world.read("src/main.txt"), "adds empties sums\n");
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0).says("is done");
    world.gatewalk(&["report", "--check"]).exits(0).says("test_sums`; with it, exit 0");
}

#[test]
fn a_new_script_that_it_names_goes_along_and_has_to_pass() {
    let world = approved("Reproduce: `sh repro.sh`");
    world.edit("repro.sh", "grep -q sums src/main.txt\n");
    world.next().exits(1).says("A check failed").says("`sh repro.sh`");
    world.edit("repro.sh", "test -f src/main.txt\n");
    world.next().exits(1).says("it passes without the change");
}

#[test]
fn it_is_not_excused_as_an_old_failure_and_an_import_error_shows_no_bug() {
    let world = approved("Reproduce: `sh check.sh`");
    world.stop();
    world.put("src/main.txt", "adds\n");
    world.prompt("Go on");
    world.edit("src/other.txt", "x\n");
    world.next().exits(1).says("A check failed");

    let world = approved("Reproduce: `sh repro.sh`");
    world.edit("src/other.txt", "x\n");
    world.edit(
        "repro.sh",
        "test -f src/other.txt || { echo '!!! Interrupted: 1 error during collection !!!'; exit 2; }",
    );
    world.next().exits(1).says("some tests could not be built or loaded");
}

#[test]
fn a_stated_reason_takes_its_place_and_is_reported() {
    let world = approved("Reproduce: none, it needs a device");
    world.edit("src/main.txt", "adds empties sums\n");
    world.next().exits(0);
    world.gatewalk(&["report"]).says("**No reproduction:** it needs a device");
}

#[test]
fn changing_it_needs_a_new_approval() {
    let world = approved("Reproduce: `sh check.sh`");
    world.put(&world.document("plan"), &fixing("Reproduce: none, too hard"));
    world.next().exits(1).says("Reproduce: `sh check.sh` → none, too hard");
}

#[test]
fn proof_says_which_new_tests_pass_without_the_change() {
    let world = tested();
    world.open_lane();
    world.edit("src/main.txt", "adds empties sums\n");
    world.edit(TESTS, &tests(&["adds", "empties", "sums", "add"]));
    let prove = || world.gatewalk(&["verify", "--proof"]).exits(0);
    prove().says("so they prove it: `test_sums`.").says("so they do not prove it: `test_add`.");
    world.next().exits(0);
    prove().says("so they prove it: `test_sums`.");
}
