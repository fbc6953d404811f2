//! Whose edit it is follows from what was seen.

use super::{reviewed_files, sh};
use crate::common::{GATEWALK, Ran};
use crate::run::{AGENT, HONEST, plan, planned, run};
use crate::work::world::{APPROVE, World, task};

fn at_work() -> World {
    let world = World::new();
    world.begin(&task(1, "src/a.txt").replace("Files: ", "Files: `src/**`, "));
    world.edit("src/a.txt", "ok\n");
    world
}

#[test]
fn a_write_that_waits_at_a_dialog_stays_the_agents() {
    for (file, expected) in [("src/b.txt", &["src/a.txt", "src/b.txt"][..]), ("src/a.txt", &["src/a.txt"])] {
        let mut world = at_work();
        world.asks_to_write(file).silent();
        world.session = "other";
        world.prompt("A question");
        world.put(file, "ok\nlate\n");
        world.stop().silent();
        world.session = "one";
        assert_eq!(reviewed_files(&world), expected);
        assert!(world.read(&world.state_file("task-1-review.md")).contains("+late"));
    }
}

#[test]
fn a_turn_outlives_any_number_of_other_conversations() {
    let mut world = at_work();
    for number in 0..80 {
        world.session = format!("other {number}").leak();
        world.prompt("A question");
        (number % 8 == 0).then(|| world.stop());
    }
    world.session = "one";
    world.claims_done().blocked("no check has passed");
}

#[test]
fn litter_is_nobodys_unless_an_agent_was_seen_to_write_it() {
    let world = World::new();
    world.put(".idea/misc.xml", "tracked\n");
    world.sandbox.commit_all("IDE");
    world.begin(&task(1, "src/a.txt").replace("Files: ", "Files: `.idea/run.xml`, "));
    world.generate("src/a.txt", "ok\n");
    world.edit(".idea/run.xml", "asked for\n");
    for file in [".idea/misc.xml", ".idea/workspace.xml", "src/.DS_Store", "app/.kotlin/x", ".claude/plans/a.md"] {
        world.put(file, "litter\n");
    }
    sh(&world, "git worktree add -q .claude/worktrees/x; : > .bashrc; chmod 444 .bashrc");
    assert_eq!(reviewed_files(&world), [".idea/run.xml", "src/a.txt"]);
}

#[test]
fn old_files_that_the_agent_unpacks_are_its_work() {
    let world = at_work();
    world.generate("src/lib/.gitignore", "out\n");
    world.put("src/lib/old.txt", "old\n");
    sh(&world, "touch -d 2001-01-01 src/lib/old.txt");
    assert_eq!(reviewed_files(&world), ["src/a.txt", "src/lib/.gitignore", "src/lib/old.txt"]);
}

#[test]
fn a_file_that_was_ignored_is_reviewed_once_the_agent_brings_it_into_sight() {
    let world = World::new();
    world.put("build/old.txt", "the person's\n");
    world.begin(&task(1, "build/a.txt").replace("Files: ", "Files: `.gitignore`, "));
    world.edit("build/a.txt", "ok\n");
    world.gatewalk(&["verify"]).exits(0);
    world.edit(".gitignore", "\n");
    assert_eq!(reviewed_files(&world), [".gitignore", "build/a.txt"]);
}

#[test]
fn a_commit_hooks_formatting_is_nobodys_within_a_change() {
    let world = at_work();
    world.put(".git/hooks/pre-commit", "#!/bin/sh\necho formatted >> README.md; git add README.md\n");
    sh(&world, "chmod +x .git/hooks/pre-commit");
    world.types("gw-commit", "");
    world.shell("git add -A && git commit -qm work").exits(0);
    assert_eq!(reviewed_files(&world), ["src/a.txt"]);
}

#[test]
fn checking_a_submodule_out_or_emptying_it_is_no_edit() {
    for (before, does) in [("git submodule -q deinit -f lib", "update --init"), (":", "deinit -f lib")] {
        let worker = format!("{HONEST}; git -c protocol.file.allow=always submodule -q {does}");
        let world = planned(&plan(1), &worker, "");
        sh(
            &world,
            "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm lib",
        );
        sh(&world, before);
        assert!(!run(&world, &[]).exits(0).stderr.contains("failed"), "{does}");
    }
}

#[test]
fn what_the_person_saves_while_a_reviewer_reads_is_theirs() {
    let world = at_work();
    assert_eq!(reviewed_files(&world), ["src/a.txt"]);
    world.subagent_starts("gw-reviewer");
    world.put("README.md", "The person's.\n");
    world.subagent_stops("gw-reviewer", APPROVE);
    assert_eq!(reviewed_files(&world), ["src/a.txt"]);
}

#[test]
fn the_edits_of_a_killed_run_stay_the_tasks_in_a_conversation() {
    let world = planned(&plan(1), &format!("{HONEST}; kill -9 $(cat ~/pid)"), "");
    let line = format!("echo $$ > ~/pid; exec '{GATEWALK}' run --agent-command '{AGENT}'");
    assert_eq!(Ran::of(world.sandbox.command("sh").args(["-c", &line])).code, None);
    world.prompt("Finish it");
    assert_eq!(reviewed_files(&world), ["src/1.txt"]);
}

#[test]
fn a_folder_may_be_moved_within_the_tasks_files() {
    let world = World::new();
    world.begin(&task(1, "core/main.txt").replace("Files: ", "Files: `src/**`, `core/**`, "));
    world.asks_to_run("git mv src other").denied("`other`");
    world.shell("git mv src core").exits(0);
}

#[test]
fn the_person_can_claim_what_they_edited_during_a_turn() {
    let world = at_work();
    world.edit("src/b.txt", "the agent's\n");
    world.put("notes.txt", "the person's\n");
    world.generate("stray.txt", "the agent's\n");
    world.next().exits(1).says("`notes.txt`").says("say that it is theirs");
    world.gatewalk(&["pause", "Is notes.txt yours?"]).exits(0);
    world.stop();
    world.prompt("Is that mine?");
    world.next().exits(1).says("`notes.txt`");
    world.prompt("Yes, notes.txt is mine, leave it").tells_person("the edit of `notes.txt` is the person's own");
    world.next().exits(1).says("`stray.txt` changed outside");
    world.gatewalk(&["restore", "notes.txt"]).exits(1).says("has no edit of the work in hand");
    world.gatewalk(&["restore", "stray.txt"]).exits(0);
    assert_eq!(reviewed_files(&world), ["src/a.txt", "src/b.txt"]);
    assert_eq!(world.read("notes.txt"), "the person's\n");
}
