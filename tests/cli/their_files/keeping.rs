//! What Gatewalk overwrites or removes can be brought back.

use std::os::unix::fs::PermissionsExt;

use super::{sh, strip_outputs, ways_back};
use crate::common::{GATEWALK, Ran};
use crate::run::{HONEST, plan, planned, run};
use crate::work::world::{World, task};

fn first_attempt(does: &str) -> String {
    format!("{HONEST}; if test $GATEWALK_TASK$N = 11; then {does}; fi")
}

#[test]
fn a_stray_comes_back_with_its_real_bytes_and_mode() {
    let world = planned(&plan(1), &first_attempt("echo more >> a.nb; echo key > key; chmod 600 key"), "");
    strip_outputs(&world);
    world.put("a.nb", "cell\nOUT hours of work\n");
    sh(&world, "git add a.nb; git commit -qm notebook; chmod 640 a.nb");
    let closing = run(&world, &[]).exits(0).stdout;
    let mode = |file| world.root.join(file).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((world.read("a.nb").as_str(), mode("a.nb"), world.root.join("key").exists()), ("cell\n", 0o640, false));

    let command = ways_back(&closing)[0];
    for record in [world.gatewalk(&["report"]).stdout, world.read(&world.document("progress"))] {
        assert_eq!(ways_back(&record), [command]);
    }
    sh(&world, command);
    assert_eq!((world.read("a.nb").as_str(), mode("key")), ("cell\nOUT hours of work\nmore\n", 0o600));
}

#[test]
fn a_job_builds_on_flagged_files_and_keeps_what_a_filter_hides() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let plan = plan(2).replacen("Files: ", "Files: `src/main.txt`, `a.nb`, ", 1);
        let world = planned(&plan, &first_attempt("echo 10 >> src/main.txt; echo more >> a.nb"), "");
        strip_outputs(&world);
        world.put("a.nb", "cell\nOUT mine\n");
        sh(&world, &format!("git add a.nb; git commit -qm nb; git update-index {flag} src/main.txt"));
        sh(&world, "sed -i s/^1$/mine/ src/main.txt");
        world.prompt("A question");
        world.stop();
        let closing = run(&world, &["--jobs", "2"]).exits(0).stdout;
        assert_eq!(world.read("src/main.txt"), "mine\n2\n3\n4\n5\n6\n7\n8\n9\n10\n");
        sh(&world, ways_back(&closing)[0]);
        assert_eq!(world.read("a.nb"), "cell\nOUT mine\n");
    }
}

#[test]
fn no_file_that_was_there_before_the_attempt_is_removed() {
    for does in ["git reset -q --soft HEAD~", "git add -f build/.env", ": > .gitignore", "git rm -q --cached mine.txt"]
    {
        // The task may write there, and fails, so that all of its work is taken out.
        let plan = task(1, "src/never.txt").replace("Files: ", "Files: `build/**`, `.gitignore`, ");
        let world = planned(&plan, &first_attempt(does), "");
        world.put("build/.env", "mine\n");
        world.put("mine.txt", "mine\n");
        world.sandbox.commit_all("Mine");
        run(&world, &["--attempts", "1"]).exits(1).says("blocked");
        assert_eq!([world.read("build/.env"), world.read("mine.txt")], ["mine\n"; 2], "{does}");
    }
}

#[test]
fn files_that_were_out_of_sight_stay_wherever_the_agent_has_moved_them() {
    for (before, does, kept) in [
        ("mkdir build; echo mine > build/data", "mv build old", "old/data"),
        ("git init -q lib; echo mine > lib/wip", "rm -rf lib/.git", "lib/wip"),
        ("head -c 17000000 /dev/zero > big", "rm README.md; mkdir README.md; mv big README.md", "README.md/big"),
    ] {
        let world = planned(&plan(1), &first_attempt(does), "");
        sh(&world, &format!("{before}; sleep 0.1"));
        run(&world, &[]).exits(0).says("is not undone");
        assert!(world.root.join(kept).exists(), "{does}");
    }
}

#[test]
fn a_private_file_that_was_moved_comes_back_private() {
    let world = planned(&plan(1), &first_attempt("mv key other"), "");
    sh(&world, "echo secret > key; chmod 600 key");
    run(&world, &[]).exits(0);
    assert_eq!(sh(&world, "ls -l key .gatewalk/state/*/strays-*.patch | grep -c '^-rw-------'"), "2\n");
}

#[test]
fn a_note_that_came_through_git_has_no_worktree_removed() {
    let world = World::new();
    sh(&world, "git worktree add -q ../gatewalk-jobs-ui");
    world.put(".gatewalk/state/jobs/scratch-checkouts.txt", "../gatewalk-jobs-ui\n");
    world.prompt("A question");
    assert!(world.sandbox.base.join("gatewalk-jobs-ui/README.md").exists());
}

#[test]
fn a_large_stray_stays_and_the_run_goes_on() {
    let world = planned(&plan(2), &first_attempt("head -c 17000000 /dev/zero > dump.bin"), "");
    run(&world, &[]).exits(0).says("the edit of `dump.bin` is not undone");
    assert_eq!(world.root.join("dump.bin").metadata().unwrap().len(), 17_000_000);
}

#[test]
fn a_large_file_of_a_task_is_shipped_whole() {
    let plan = plan(1).replace("Files: ", "Files: `model.bin`, ");
    let world = planned(&plan, &first_attempt("head -c 17000000 /dev/zero > model.bin"), "");
    run(&world, &[]).exits(0);
    let shipped = world.gatewalk(&["ship", "--yes", "--json"]).exits(0).json();
    let file = format!("{}:model.bin", shipped["branches"][0]["name"].as_str().unwrap());
    assert_eq!(world.sandbox.git(&["cat-file", "-s", &file]), "17000000\n");
    world.sandbox.commit_all("By hand");
    world.gatewalk(&["repair"]).exits(0);
    world.gatewalk(&["report", "--check"]).exits(0);
}

#[test]
fn names_are_literal_bytes() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt").replace("Files: ", "Files: `app/[id]/**`, `caf\u{e9}.txt`, `src/i.txt`, "));
    for file in ["app/[id]/page.tsx", "cafe\u{301}.txt", "src/i.txt", "src/a.txt"] {
        world.edit(file, "ok\n");
    }
    world.asks_to_write("app/i/page.tsx").denied("scope");
    world.generate("src/[id].txt", "stray\n");
    sh(&world, r#"echo stray > "$(printf 'r\351sum\351')""#);
    let refusal = world.next().exits(1).says(r"`r\xe9sum\xe9`").stdout;
    let restore = refusal.split('`').find_map(|code| code.strip_prefix("gatewalk restore ")).unwrap();
    Ran::of(world.sandbox.command("bash").args(["-c", &format!("'{GATEWALK}' restore {restore}")])).exits(0);
    assert_eq!(world.read("src/i.txt"), "ok\n");
    world.next().exits(0);
}

#[test]
fn a_moved_folder_is_shipped_whole_and_what_no_task_named_is_listed() {
    let plan = "### Task 1: Move\nFiles: `app/[id]`, `core/**`\nDone when: moved\n\
        Verify: `sed -i 's/Read me/Read  me/' README.md && date > made.txt && test -d core`\n";
    let world = planned(plan, "git mv 'app/[id]' core", "");
    world.put("app/[id]/.gitignore", "/out\n");
    world.put("app/[id]/Login.kt", "class Login\n");
    sh(&world, "touch -d 2020-01-01 app/*/*; git add -A; git commit -qm app");
    run(&world, &[]).exits(0);
    let shipped = world.gatewalk(&["ship", "--yes", "--json"]).exits(0).says("No task names `README.md`.").json();
    let files = world.sandbox.git(&["ls-tree", "-r", "--name-only", shipped["branches"][0]["name"].as_str().unwrap()]);
    assert_eq!(files, ".gitignore\nREADME.md\ncore/.gitignore\ncore/Login.kt\nsrc/main.txt\n");
}

#[test]
fn a_kill_leaves_no_scratch_checkout_and_those_change_nothing_in_the_repository() {
    let world = planned(&plan(2), &first_attempt("kill -9 $(cat ~/pid)"), "");
    let before = [".git/info/exclude", ".git/gatewalk/install.json"].map(|file| world.read(file));
    let line = format!("echo $$ > ~/pid; exec '{GATEWALK}' run --jobs 2 --agent-command 'sh ~/agent.sh'");
    assert_eq!(Ran::of(world.sandbox.command("sh").args(["-c", &line])).code, None);
    crate::run::eventually("the next command clears up", || {
        world.prompt("A question");
        world.sandbox.git(&["worktree", "list"]).lines().count() == 1
    });
    assert_eq!([".git/info/exclude", ".git/gatewalk/install.json"].map(|file| world.read(file)), before);
    assert_eq!(sh(&world, "ls $TMPDIR"), "");
}

#[test]
fn a_kill_at_the_finish_loses_no_memory_entry() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.review("gw-reviewer", crate::work::world::APPROVE);
    world.put("../home/provider.sh", "grep -q '\"put\"' && kill -9 $PPID; echo {}");
    world.put(
        "../home/.gatewalk/config.toml",
        "[memory]\nprovider = 'command'\ncommand = ['sh', '../home/provider.sh']",
    );
    assert_eq!(world.next().code, None);
    world.put("../home/.gatewalk/config.toml", "");
    world.next().exits(0).says("The project now remembers");
    assert_eq!(world.gatewalk(&["memory", "list", "--json"]).json().as_array().unwrap().len(), 2);
}
