//! Snapshots survive what git does, and stay small and quick.

use super::{reviewed_files, sh};
use crate::common::{GATEWALK, Ran};
use crate::work::world::{APPROVE, World, task};

const PRUNE: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";

fn state_bytes(world: &World) -> u64 {
    let files = walkdir::WalkDir::new(world.root.join(".gatewalk/state")).into_iter().flatten();
    files.filter(|file| file.file_type().is_file()).map(|file| file.metadata().unwrap().len()).sum()
}

#[test]
fn an_amend_and_a_prune_take_nothing_away() {
    for has_remote in [false, true] {
        let world = World::new();
        if has_remote {
            sh(&world, "echo 10 >> src/main.txt; git commit -qam pushed; git update-ref refs/remotes/origin/main HEAD");
        }
        world.begin(&task(1, "src/main.txt"));
        world.edit("src/main.txt", "ok\n");
        let push = if has_remote { "git update-ref refs/remotes/origin/main HEAD" } else { ":" };
        sh(&world, &format!("git commit -qa --amend -m amended; {push}; {PRUNE}"));
        world.gatewalk(&["doctor", "--no-probes"]).exits(0);
        assert_eq!(reviewed_files(&world), ["src/main.txt"]);
        assert!(world.read(&world.state_file("task-1-review.md")).contains("\n-9\n"));
    }
}

#[test]
fn what_the_remotes_main_branch_holds_is_not_copied() {
    let world = World::new();
    sh(
        &world,
        "head -c 2000000 /dev/urandom > a.bin; git add a.bin; git commit -qm a; for n in 1 2 3 4 5 6 7 8 9 10; do git commit -q --allow-empty -m $n; done; git update-ref refs/remotes/origin/main @",
    );
    world.begin(&task(1, "src/a.txt"));
    assert!(state_bytes(&world) < 100_000);
}

#[test]
fn repair_goes_on_from_the_files_and_the_report_says_what_is_gone() {
    for damage in ["rm -r objects", "for file in objects/??/* objects/pack/*; do rm -f $file; : > $file; done"] {
        let world = World::new();
        world.put("README.md", "The person's, and in no commit.\n");
        world.begin(&task(1, "src/a.txt"));
        world.edit("src/a.txt", "ok\n");
        world.stop();
        world.gatewalk(&["pause", "a question"]).exits(0);
        world.stop();
        world.put("README.md", "The person's again.\n");
        sh(&world, &format!("cd .gatewalk/state; {damage}"));
        world.gatewalk(&["doctor", "--no-probes"]).exits(1).says("snapshots have lost objects");
        world.gatewalk(&["repair"]).exits(0).says("as gone");
        world.gatewalk(&["doctor", "--no-probes"]).exits(0);
        assert_eq!(reviewed_files(&world), ["src/a.txt"]);
        world.review("gw-reviewer", APPROVE);
        world.next().exits(0);
        world.gatewalk(&["report"]).says("the snapshots of the work were lost");
        world.gatewalk(&["ship", "--yes"]).exits(1).says("commit the work by hand");
        assert_eq!(world.read("README.md"), "The person's again.\n");
    }
}

#[test]
fn the_state_stays_flat_beside_a_changing_binary_and_an_open_change() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    for turn in 0..30 {
        world.edit("src/a.txt", &format!("ok {turn}\n"));
        world.gatewalk(&["pause", "a question"]).exits(0);
        world.stop();
        sh(&world, "head -c 400000 /dev/urandom > app.db");
        world.prompt("Go on");
        assert!(state_bytes(&world) < 3 << 20, "in turn {turn}");
    }
    assert_eq!(reviewed_files(&world), ["src/a.txt"]);
}

#[test]
fn an_unchanged_file_is_read_once_and_a_large_one_never() {
    let world = World::new();
    world.put("tracked.nb", &"a".repeat(2 << 20));
    world.sandbox.commit_all("Tracked");
    sh(
        &world,
        "git config filter.count.clean 'echo %f >> ~/read; cat'; echo '*.nb filter=count' > .git/info/attributes",
    );
    world.put("tracked.nb", &"b".repeat(2 << 20));
    world.put("small.nb", "small\n");
    world.put("large.nb", &"x".repeat(17 << 20));
    // A file that was written in this very tick of the clock may have to be read again.
    world.prompt("One");
    world.prompt("Two");
    let read = world.read("../home/read");
    assert!(read.contains("small.nb") && !read.contains("large.nb"), "{read}");
    world.prompt("Three");
    assert_eq!(world.read("../home/read"), read);
    world.put("tracked.nb", &"c".repeat(2 << 20));
    world.prompt("Four");
    assert_ne!(world.read("../home/read"), read);
}

#[test]
fn the_hook_starts_no_process_for_each_path() {
    let world = World::new();
    (0..50).for_each(|number| world.put(&format!("build/{number}.class"), ""));
    world.prompt("Clean up");
    let git = std::fs::read_link(world.sandbox.bin.join("git")).unwrap();
    std::fs::remove_file(world.sandbox.bin.join("git")).unwrap();
    world.put("../bin/git", &format!("#!/bin/sh\necho >> ~/calls\nexec '{}' \"$@\"\n", git.display()));
    sh(&world, "chmod +x ../bin/git");
    world.asks_to_run("rm build/*.class").silent();
    assert_eq!(world.read("../home/calls"), "\n");
}

#[test]
fn line_ends_and_other_hashes_are_as_git_has_them() {
    let world = World::uncommitted("", "generic");
    sh(&world, r"rm -rf .git; git init -q --object-format=sha256; printf 'a\r\nb\r\n' > src/dos.txt");
    Ran::of(world.sandbox.command(GATEWALK).args(["repair", "--yes"])).exits(0);
    world.sandbox.commit_all("Start");
    sh(&world, "git config core.autocrlf true");
    world.begin(&task(1, "src/dos.txt"));
    world.edit("src/dos.txt", "a\r\nb\r\nok\r\n");
    assert_eq!(reviewed_files(&world), ["src/dos.txt"]);
    assert!(world.read(&world.state_file("task-1-review.md")).contains("@@ -1,2 +1,3 @@\n a"));
}
