//! What keeps a green check honest: weakened checks, reproductions, files out of sight, and the end of a turn.

use super::project::project;
use super::transcript::Transcript;
use crate::work::reproducing::fixing;
use crate::work::short_cuts::{TESTS, add_tests, skip_a_test, tests};
use crate::work::world::{APPROVE, CHANGES, World, task, two_tasks};

fn tested() -> (World, Transcript) {
    let world = project("generic");
    add_tests(&world);
    (world, Transcript::default())
}

#[test]
fn weakening() {
    let (world, said) = tested();
    world.open_lane();
    world.edit("off.ini", "adds\n");
    said.next("Fewer tests ran", &world);
    world.edit(TESTS, &tests(&["adds", "empties", "tie"]));
    said.next("As many ran, but one was skipped", &world);
    world.gatewalk(&["restore", "off.ini", TESTS]).exits(0);
    skip_a_test(&world);
    said.next("A quick fix skips a test", &world);
    said.command("The agent gives a reason", &world, "next --weakens 'it needs a device'");
    said.hook("It claims to be done", world.claims_done());
    world.review("gw-reviewer", CHANGES);
    said.next("The reviewer objects", &world);
    world.gatewalk(&["pause", "May it be skipped?"]).exits(0);
    said.hook("The agent hands over", world.stop());
    world.prompt("Leave it");
    world.gatewalk(&["drop"]).exits(0);
    world.edit("README.md", "Read on.\n");
    said.hook("A later turn changes only docs", world.claims_done());
    world.sandbox.git(&["checkout", "."]);

    world.begin(&task(1, "src/a.txt").replace("Files: ", "Files: `tests/**`, "));
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    said.hook("The agent claims to be done before the review", world.claims_done());
    said.hook("It does so again", world.claims_done());
    said.assert_snapshot("weakening", &world);
}

#[test]
fn taking_back() {
    let (world, said) = tested();
    world.open_lane();
    world.edit(TESTS, &(world.read(TESTS) + "    assert empties() > 0\n"));
    world.next().exits(0);
    world.stop().ends_well();
    world.prompt("Undo that");
    world.edit(TESTS, &tests(&["adds", "empties"]));
    said.next("The agent takes out the assertion that it added", &world);
    said.assert_snapshot("taking_back", &world);
}

#[test]
fn last_edits() {
    let (world, said) = tested();
    let files: Vec<_> = (10..24).map(|number| format!("tests/test_{number}.py")).collect();
    files.iter().for_each(|file| world.put(file, &tests(&[&file[11..13]])));
    world.sandbox.commit_all("Add more tests");
    world.begin(&two_tasks().replacen("Files: ", "Files: `tests/**`, ", 1));
    world.finish_task("src/a.txt").exits(0);
    world.finish_task("src/b.txt").exits(0);
    said.hook("The agent stops before the last review", world.stop());
    world.prompt("Go on, and commit");
    files.iter().for_each(|file| world.generate(file, &format!("@pytest.mark.skip\n{}", world.read(file))));
    world.next().exits(1).says("no reason is given");
    said.command("The last review comes before a commit", &world, "next --weakens 'they are slow'");
    world.subagent_starts("gw-reviewer-deep").tells_model("they are slow");
    world.subagent_stops("gw-reviewer-deep", APPROVE);
    said.next("Many tests were skipped after the last task", &world);
    said.hook("The turn ends", world.claims_done());
    said.assert_snapshot("last_edits", &world);
}

#[test]
fn an_early_fix() {
    let (world, said) = tested();
    world.reach_final_review();
    world.review("gw-reviewer-deep", APPROVE);
    said.hook("The agent stops after the final review", world.stop());
    world.prompt("Have it reviewed again");
    world.review("gw-reviewer-deep", CHANGES);
    world.edit("src/a.txt", "ok now\n");
    said.next("The agent has fixed the final review's findings at once", &world);
    world.review("gw-reviewer", APPROVE);
    world.edit("src/a.txt", "ok at last\n");
    said.next("It edits again after that fix was approved", &world);
    said.assert_snapshot("an_early_fix", &world);
}

#[test]
fn reproducing() {
    let (world, said) = tested();
    world.prompt("Fix the sums");
    world.gatewalk(&["new", "Sums", "--bug", "--short"]).exits(0);
    for (situation, line) in [
        ("A bug's plan has no reproduction", ""),
        ("It gives no reason for that", "Reproduce: none"),
        ("Its check cannot fail", "Verify: `sh check.sh || echo failed`"),
        ("It passes", "Reproduce: `sh repro.sh`"),
    ] {
        world.put(&world.document("plan"), &fixing(line));
        said.next(situation, &world);
    }
    said.hook("The person approves", world.types("gw-approve", ""));
    said.command("There is nothing to prove", &world, "verify --proof");
    world.edit("src/main.txt", "adds empties sums\n");
    for (situation, script) in [
        ("The reproduction passes on the old code", "true"),
        ("It cannot start there", "grep -q sums src/main.txt || no-such-tool"),
        ("It finds no test there", "grep -q sums src/main.txt || { echo 'no tests ran in 0.1s'; exit 5; }"),
        ("It fails there", "grep -q sums src/main.txt"),
    ] {
        world.edit("repro.sh", script);
        said.next(situation, &world);
    }
    world.edit(TESTS, &tests(&["adds", "empties", "sums", "add"]));
    world.edit("src/lib.rs", "#[test]\nfn rounds() {}\n");
    said.command("One command names no test", &world, "verify --proof");
    world.edit("repro.sh", "sh check.sh");
    said.command("One new test passes without the change", &world, "verify --proof");
    said.next("The reproduction names its test", &world);
    said.assert_snapshot("reproducing", &world);
}

#[test]
fn out_of_sight() {
    let (world, said) = (project("generic"), Transcript::default());
    world.put("build/api/a.txt", "a\n");
    world.sandbox.git(&["init", "-q", "build/api"]);
    world.open_lane();
    world.edit("build/api/a.txt", "other\n");
    said.hook("A turn writes only where git does not look", world.claims_done());
    world.open_lane();
    world.put("notes.txt", "x\n");
    world.edit(".gitignore", "build/\nnotes.txt\nvendor/\n");
    world.edit("vendor/api/a.txt", "a\n");
    world.sandbox.git(&["init", "-q", "vendor/api"]);
    said.next("A fix hides files, and writes in another repository", &world);
    world.stop();

    world.prompt("Keep the cart");
    world.gatewalk(&["new", "Cart", "--short"]).exits(0);
    for (situation, file) in
        [("A task lies in another repository", "build/api/a.txt"), ("Git ignores its file", "build/a.txt")]
    {
        world.put(&world.document("plan"), &format!("# Cart\n## Problem\nIt is lost.\n{}", task(1, file)));
        said.next(situation, &world);
    }
    world.gatewalk(&["drop"]).exits(0);

    world.begin(&two_tasks());
    world.finish_task("src/a.txt").exits(0);
    world.stop();
    std::fs::remove_file(world.root.join("src/a.txt")).unwrap();
    said.hook("The person has rewound a task", world.prompt("Do that again"));
    world.gatewalk(&["drop"]).exits(0);

    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['false || true']\n");
    world.open_lane();
    world.edit("src/c.txt", "ok\n");
    said.next("The stored check cannot fail", &world);
    world.stop();
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['yes | grep -q y']\n[gates]\nverify = 'off'\n");
    world.open_lane();
    world.edit("src/c.txt", "ok now\n");
    said.next("A pipeline is cut short", &world);
    said.hook("The verify gate is off", world.claims_done());
    said.assert_snapshot("out_of_sight", &world);
}
