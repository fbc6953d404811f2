//! What goes into a branch, and what never does.

use super::*;

fn edit_of_main(id: u32) -> String {
    custom(id, "`src/main.txt`", "grep -q five src/main.txt", "")
}

const EDITS_MAIN: &str = "sed -i s/5/five/ src/main.txt";

#[test]
fn the_persons_edits_before_and_after_stay_out() {
    let world = project();
    world.put("src/main.txt", "before\n2\n3\n4\n5\n6\n7\n8\n9\n");
    world.put("notes.txt", "mine\n");
    world.plan(&edit_of_main(1));
    run(&world, EDITS_MAIN, &[]).exits(0);
    world.put("src/main.txt", "before\n2\n3\n4\nfive and after\n6\n7\n8\nafter\n");

    let outcome = shipped(&world, &[], 0);
    assert_eq!(changes(&world, name(&outcome, 0)), "M\tsrc/main.txt\n");
    assert_eq!(
        world.sandbox.git(&["show", &format!("{}:src/main.txt", name(&outcome, 0))]),
        "1\n2\n3\n4\nfive\n6\n7\n8\n9\n"
    );
}

#[test]
fn work_on_the_persons_own_lines_is_refused_until_they_are_committed() {
    let world = project();
    world.put("src/main.txt", "1\n2\n3\n4\nmy 5\n6\n7\n8\n9\n");
    world.sandbox.git(&["add", "src/main.txt"]);
    world.plan(&(edit_of_main(1) + &task(2, "src/2.txt")));
    run(&world, &format!("if [ $GATEWALK_TASK = 1 ]; then {EDITS_MAIN}; else {HONEST}; fi"), &[]).exits(0);
    ship(&world, &[]).exits(1).says("Refused, task 1: `src/main.txt` has other edits").says("1 file, task 2");

    world.sandbox.git(&["commit", "-qm", "Mine"]);
    let ran = ship(&world, &["--push", "--json"]).exits(0).says("takes along 1 commit of HEAD");
    assert_eq!(overview(&ran.json()), json!([["pushed", [2]], ["pushed", [1]]]));
}

#[test]
fn a_conversations_unfinished_task_and_the_persons_edit_between_tasks_stay_out() {
    let world = project();
    let adds = |id| custom(id, "`src/main.txt`", "grep -q ok src/main.txt", "");
    world.begin(&[adds(1), adds(2), adds(3)].concat());
    let finish = |content: &str| {
        world.edit("src/main.txt", content);
        world.next().exits(0).says("is done");
    };
    finish("ok\n2\n3\n4\n5\n6\n7\n8\n9\n");
    world.stop();
    world.put("src/main.txt", "ok\n2\n3\n4\nmine\n6\n7\n8\n9\n");
    world.prompt("Go on");
    finish("ok\n2\n3\n4\nmine\n6\n7\n8\nok too\n");
    world.edit("src/main.txt", "half done\n");

    let outcome = shipped(&world, &[], 0);
    assert_eq!((overview(&outcome), &outcome["unfinished"]), (json!([["created", [1, 2]]]), &json!([3])));
    assert_eq!(
        world.sandbox.git(&["show", &format!("{}:src/main.txt", name(&outcome, 0))]),
        "ok\n2\n3\n4\n5\n6\n7\n8\nok too\n"
    );
}

/// A project below the repository's top whose checkout has CRLF, and a task that makes every kind of edit.
pub fn every_kind() -> (World, String, &'static str) {
    let world = World::uncommitted("apps/shop", "generic");
    world.sandbox.write(".gitattributes", "*.txt text eol=crlf\n");
    for file in ["src/gone.txt", "src/old.txt", "src/tool.sh", "src/flat"] {
        world.put(file, file);
    }
    world.put("src/main.txt", "4\r\n5\r\n");
    world.sandbox.commit_all("Start");
    let worker = "cd src; rm gone.txt flat; mv old.txt 'né w.txt'; chmod +x tool.sh; printf '\\0\\377\\r\\n' > logo.png; \
                  sed -i s/5/five/ main.txt; mkdir flat; echo deep > flat/file";
    (
        with_remote(world),
        custom(1, "`src/**`", "test -x src/tool.sh -a ! -e src/gone.txt -a -f src/flat/file", ""),
        worker,
    )
}

#[test]
fn every_kind_of_edit_is_committed_as_git_add_would() {
    let (world, plan, worker) = every_kind();
    world.plan(&plan);
    run(&world, worker, &[]).exits(0);
    let outcome = shipped(&world, &["--push"], 0);
    world.sandbox.git(&["add", "-A"]);
    assert_eq!(
        remote(&world, &["rev-parse", &format!("{}^{{tree}}", name(&outcome, 0))]),
        world.sandbox.git(&["write-tree"])
    );
    assert_eq!(outcome["branches"][0]["files"].as_array().unwrap().len(), 8);
}

#[test]
fn a_new_file_in_a_submodule_does_not_replace_the_submodule() {
    let world = project();
    world.sandbox.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", "../remote.git", "lib"]);
    world.sandbox.commit_all("Add a submodule");
    world.plan(&task(1, "lib/new.txt"));
    run(&world, "echo ok > lib/new.txt", &[]).exits(0);
    ship(&world, &[]).exits(1).says("`lib/new.txt` lies in a submodule");
    assert_eq!(heads(&world, ".git"), [""; 0]);
}

#[test]
fn a_fix_goes_with_the_task_whose_file_it_fixes() {
    let world = project();
    world.plan(&plan(2));
    let worker =
        "case $GATEWALK_TASK in 1) echo ok BROKEN > src/1.txt;; 2) echo ok > src/2.txt;; 3) echo ok > src/1.txt;; esac";
    run(&world, worker, &[]).exits(0);
    assert_eq!(overview(&shipped(&world, &["--batch", "1"], 0)), json!([["created", [1, 3]], ["created", [2]]]));
}
