//! The person works in the same checkout, and projects lie in all sorts of places.

use super::world::*;
use crate::common::Ran;

/// The diff that the reviewer of task 1 gets.
#[track_caller]
fn reviewed_diff(world: &World) -> String {
    world.next().exits(0).says("start the `gw-reviewer");
    world.read(&world.state_file("task-1-review.md")).split_once("## Diff").unwrap().1.into()
}

fn numbers(first: &str, last: &str) -> String {
    format!("{first}\n2\n3\n4\n5\n6\n7\n8\n{last}\n")
}

/// Commits a file on the branch `other`, without touching the working tree.
fn commit_elsewhere(world: &World, path: &str, content: &str) {
    let other = world.sandbox.base.join("other");
    world.sandbox.git(&["worktree", "add", "-q", "-b", "other", other.to_str().unwrap()]);
    world.sandbox.write(other.join(path), content);
    for args in [&["add", "-A"][..], &["commit", "-qm", "Theirs"]] {
        Ran::of(world.sandbox.command("git").current_dir(&other).args(args)).exits(0);
    }
}

#[test]
fn the_persons_edits_between_turns_are_never_the_agents() {
    let world = World::new();
    world.begin(&task(1, "src/main.txt"));
    world.edit("src/main.txt", &numbers("ok", "9"));
    world.gatewalk(&["pause", "x"]).exits(0);
    world.stop();
    world.put("src/main.txt", &numbers("ok", "the person's"));
    world.put("notes.txt", "the person's");
    world.prompt("Go on");
    let diff = reviewed_diff(&world);
    assert!(diff.contains("+ok") && !diff.contains("person"), "{diff}");
    world.gatewalk(&["restore", "notes.txt"]).exits(1);
    world.gatewalk(&["restore", "src/main.txt"]).exits(0);
    assert_eq!(world.read("src/main.txt"), numbers("1", "the person's"));
}

#[test]
fn lines_that_both_have_edited_are_not_restored() {
    let world = World::new();
    world.begin(&two_tasks());
    world.generate("src/main.txt", &numbers("agent", "9"));
    world.gatewalk(&["pause", "x"]).exits(0);
    world.stop();
    world.put("src/main.txt", &numbers("agent, improved", "9"));
    world.prompt("Go on");
    world.gatewalk(&["restore", "src/main.txt"]).exits(1).says("the person has edited the same lines");
    world.finish_task("src/a.txt").exits(0);
}

#[test]
fn an_interrupted_turn_keeps_its_work_and_spares_the_persons() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt").replace("`src/a.txt`", "`src/a.txt`, `src/b.txt`"));
    world.edit("src/a.txt", "ok\n");
    world.generate("src/b.txt", "made\n");
    world.put("README.md", "the person's\n");
    world.prompt("Sorry, go on");
    let diff = reviewed_diff(&world);
    assert!(diff.contains("+ok") && diff.contains("+made") && !diff.contains("person"), "{diff}");
}

#[test]
fn a_commit_or_a_stash_does_not_take_work_out_of_review() {
    let world = World::new();
    world.begin(&task(1, "src/main.txt"));
    world.edit("src/main.txt", "ok\n");
    world.gatewalk(&["verify"]).exits(0);
    for person_runs in [&["stash", "-q"][..], &["stash", "pop", "-q"], &["commit", "-qam", "Half way"]] {
        world.stop();
        world.sandbox.git(person_runs);
        world.prompt("Go on");
    }
    assert!(reviewed_diff(&world).contains("+ok"));
}

#[test]
fn within_a_turn_a_pull_joins_the_baseline_and_a_commit_does_not() {
    let world = World::configured(EVERY_TASK);
    commit_elsewhere(&world, "src/theirs.txt", "theirs\n");
    world.begin(&two_tasks());
    world.types("gw-commit", "and pull");
    world.generate("src/a.txt", "ok\n");
    world.sandbox.commit_all("Mine");
    world.sandbox.git(&["rebase", "-q", "other"]);
    let diff = reviewed_diff(&world);
    assert!(diff.contains("+ok") && !diff.contains("theirs"), "{diff}");
    world.stop().ends_well();
}

#[test]
fn another_branch_parks_the_change_and_a_return_resumes_it() {
    let world = World::configured(EVERY_TASK);
    world.begin(&two_tasks());
    world.edit("src/a.txt", "ok\n");
    world.sandbox.git(&["switch", "-qc", "hotfix"]);
    world.asks_to_write("src/a.txt").denied("no change is open");
    assert_eq!(world.status()["parked"].as_array().unwrap().len(), 1);
    world.put("src/hotfix.txt", "x");
    world.sandbox.git(&["add", "src/hotfix.txt"]);
    world.sandbox.git(&["commit", "-qm", "Hotfix"]);
    world.prompt("hello");
    world.sandbox.git(&["switch", "-q", "main"]);
    world.start("clear").tells_model("at task 1 of 2");
    let diff = reviewed_diff(&world);
    assert!(diff.contains("+ok") && !diff.contains("hotfix"), "{diff}");
}

#[test]
fn conflicted_files_are_writable_in_every_phase_and_count_for_nothing() {
    for is_in_change in [false, true] {
        let world = World::configured(EVERY_TASK);
        commit_elsewhere(&world, "src/main.txt", "theirs\n");
        world.put("src/main.txt", "ours\n");
        world.sandbox.commit_all("Ours");
        if is_in_change {
            world.begin(&two_tasks());
            world.stop();
        }
        Ran::of(world.sandbox.command("git").args(["merge", "other"])).exits(1);
        world.prompt("Resolve this");
        world.asks_to_write("src/other.txt").denied("gate");
        world.edit("src/main.txt", &"both\n".repeat(100));
        world.asks_to_run("git add src/main.txt").silent();
        world.sandbox.git(&["add", "src/main.txt"]);
        if !is_in_change {
            world.edit("src/main.txt", "BROKEN\n");
            world.next().exits(1).says("A check failed");
        }
        world.edit("src/main.txt", "both\n");
        world.stop().tells_person("since the conflicts were resolved");
        world.types("gw-commit", "");
        world.asks_to_run("git commit -am Merge").silent();
        world.sandbox.commit_all("Merge");
        world.stop().ends_well();
        if is_in_change {
            world.prompt("Go on");
            world.edit("src/a.txt", "ok\n");
            assert!(!reviewed_diff(&world).contains("main.txt"));
        }
    }
}

#[test]
fn a_project_in_a_monorepo_sees_only_its_own_folder() {
    let world = World::at("apps/shop", "generic");
    world.begin(&task(1, "src/a.txt"));
    world.edit("../other/file.txt", "x");
    world.generate("src/main.txt", "stray");
    world.gatewalk(&["-C", "src", "restore", "main.txt"]).exits(0);
    assert!(world.read("src/main.txt").starts_with("1\n"));
    world.finish_task("src/a.txt").exits(0).says("is done: 1 file changed");
}

#[test]
fn a_repository_needs_no_commit() {
    let world = World::uncommitted("", "generic");
    world.begin(&task(1, "src/a.txt"));
    world.finish_task("src/a.txt").exits(0).says("is done: 1 file changed");
    assert_eq!(world.sandbox.git(&["ls-files"]), "");
}

#[test]
fn a_linked_worktree_inherits_the_config_and_has_its_own_state() {
    let mut world = World::new();
    world.begin(&two_tasks());
    world.sandbox.git(&["worktree", "add", "-q", "../linked"]);
    world.root = world.sandbox.base.join("linked");
    world.start("startup").tells_model("Gatewalk checks each step here");
    assert!(world.root.join(".claude/skills/gw-plan/SKILL.md").exists());
    world.asks_to_write("src/a.txt").denied("no change is open");
    world.begin(&task(1, "src/c.txt"));
    world.finish_task("src/c.txt").exits(0).says("is done");
    world.root = world.sandbox.repo.clone();
    world.in_phase("implement");
}

#[test]
fn shared_documents_are_no_part_of_the_tree() {
    let world = World::new();
    world.gatewalk(&["init", "--yes", "--shared"]).exits(0);
    world.sandbox.commit_all("Share");
    world.begin(&task(1, "src/a.txt"));
    world.finish_task("src/a.txt").exits(0).says("is done: 1 file changed");
    world.sandbox.commit_all("Done");
    world.gatewalk(&["report", "--check"]).exits(0);
}

#[test]
fn a_submodule_is_part_of_the_tree() {
    let world = World::new();
    let library = world.sandbox.base.join("library");
    world.sandbox.git(&["clone", "-q", ".", library.to_str().unwrap()]);
    world.sandbox.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.to_str().unwrap(),
        "src/lib",
    ]);
    world.sandbox.commit_all("Add the library");
    world.begin(&task(1, "src/lib/a.txt"));
    world.asks_to_run("cd src/lib && git reset --hard").denied("git gate");
    world.edit("src/lib/a.txt", "ok\n");
    world.generate("src/lib/README.md", "stray\n");
    world.gatewalk(&["restore", "src/lib/README.md"]).exits(0);
    assert_eq!(world.read("src/lib/README.md"), "Read me.\n");
    assert!(reviewed_diff(&world).contains("+++ b/src/lib/a.txt"));
    world.edit("src/lib/a.txt", "red\n");
    world.next().exits(1).says("A check failed");
}

#[test]
fn a_file_that_a_gitignore_edit_brings_into_view_stays_the_persons() {
    let world = World::new();
    world.put("build/.env", "SECRET=1\n");
    world.begin(&task(1, "src/a.txt").replace("`src/a.txt`", "`src/a.txt`, `.gitignore`"));
    world.edit("src/a.txt", "ok\n");
    world.edit(".gitignore", "*.log\n");
    assert!(!reviewed_diff(&world).contains("SECRET"));
    world.gatewalk(&["restore", "build/.env"]).exits(1);
    world.gatewalk(&["restore", ".gitignore"]).exits(0);
    assert!(!reviewed_diff(&world).contains("SECRET"));
}

#[test]
fn a_command_in_the_terminal_after_an_interruption_blames_nobody() {
    let world = World::configured(EVERY_TASK);
    world.begin(&two_tasks());
    world.edit("src/a.txt", "ok\n");
    world.put("README.md", "the person's\n");
    world.gatewalk(&["allow", "git"]).exits(0);
    world.gatewalk(&["waive", "examples", "--why", "x"]).exits(0);
    world.prompt("Go on");
    assert!(!reviewed_diff(&world).contains("person"));
}

#[test]
fn a_change_parked_by_a_new_branch_is_named_until_it_is_dealt_with() {
    let world = World::new();
    world.plan(&two_tasks());
    // A plan that is only text so far goes along.
    world.sandbox.git(&["switch", "-qc", "feature"]);
    world.types("gw-approve", "").tells_model("is approved");
    world.stop();
    world.stop();
    world.sandbox.git(&["switch", "-qc", "other"]);
    world.start("clear").tells_model("parked on the branch feature").tells_model("`gatewalk switch 20");
    world.gatewalk(&["switch", "cart"]).exits(0);
    assert_eq!(world.status()["phase"], "implement");
}

#[test]
fn a_stash_conflict_beside_the_project_does_not_stop_it() {
    let world = World::at("app", "generic");
    for (content, then) in [
        ("a", &["add", "-A"][..]),
        ("a", &["commit", "-qm", "a"]),
        ("b", &["stash", "-q"]),
        ("c", &["commit", "-qam", "c"]),
    ] {
        world.put("../beside.txt", content);
        world.sandbox.git(then);
    }
    Ran::of(world.sandbox.command("git").args(["stash", "pop"])).exits(1);
    world.in_phase("idle");
}
