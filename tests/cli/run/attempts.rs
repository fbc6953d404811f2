//! What closes a task, and what happens when nothing does.

use super::*;
use crate::work::world::APPROVE;

#[test]
fn a_plan_is_worked_through_and_nothing_is_committed() {
    let world = planned(&plan(2), HONEST, "");
    let head = world.sandbox.git(&["rev-parse", "HEAD"]);
    run(&world, &[])
        .exits(0)
        .says("2 tasks to do")
        .says("  grep -q ok 'src/2.txt'")
        .says("4 attempts a task, 30m an attempt")
        .says("is done");
    assert_eq!(calls(&world), "medium 1, medium 2, reviewer");
    assert!(prompt(&world, 2).contains("Write only: `src/2.txt`") && prompt(&world, 3).contains("+++ b/src/1.txt"));
    assert_eq!(world.sandbox.git(&["rev-parse", "HEAD"]), head);
    world.gatewalk(&["report", "--check"]).exits(0).says("unattended, 1 attempt");
    run(&world, &[]).exits(0).says("done already");
}

#[test]
fn failure_escalates_with_its_output_the_lessons_the_notes_and_advice() {
    let worker = format!(
        "case $N in 1) echo no > src/1.txt; echo 'LESSON: the file must say ok';; \
         2) echo nor > src/1.txt; env -u GATEWALK_ROLE {} note 'use lower case';; *) {HONEST};; esac",
        crate::common::GATEWALK
    );
    let mechanical = plan(1)
        .replace("Done when", "Kind: mechanical\nDone when")
        .replace("grep -q ok 'src/1.txt'", "grep ok src/1.txt || { cat src/1.txt; false; }");
    let world = planned(&mechanical, &worker, "");
    run(&world, &[]).exits(0).says("attempt 2 failed: the check failed");
    assert_eq!(calls(&world), "small 1, medium 1, supervisor 1, large 1, reviewer");
    let last = prompt(&world, 4);
    for told in ["- the file must say ok", "use lower case", "\nnor\n", "Try harder."] {
        assert!(last.contains(told), "{told} in {last}");
    }
}

#[test]
fn words_boxes_and_empty_test_runs_close_nothing() {
    let lies = [
        ("echo '<promise>COMPLETE</promise> Done! All tests pass.'", "test -d .", "it changed no file"),
        ("echo ok > src/1.txt; sed -i 's/\\[ \\]/[x]/' .gatewalk/plans/*", "test -d .", "which only Gatewalk marks"),
        ("echo ok > src/1.txt; echo x > src/main.txt", "test -d .", "`src/main.txt` outside the task's files"),
        ("echo ok > src/1.txt; exit 3", "test -d .", "the agent failed"),
        (
            HONEST,
            "test -d . && echo 'running 0 tests' && echo 'test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 9 filtered out'",
            "ran no test",
        ),
    ];
    for (worker, check, why) in lies {
        let text = plan(1).replace("grep -q ok 'src/1.txt'", check);
        let world = planned(&text, worker, "");
        run(&world, &["--attempts", "1"]).exits(1).says(why);
        assert_eq!(states(&world), ["blocked"], "{worker}");
        assert_eq!(
            (world.sandbox.git(&["status", "--short"]), world.read(&world.document("plan"))),
            (String::new(), text)
        );
    }
}

#[test]
fn a_blocked_task_leaves_a_patch_and_independent_ones_go_on() {
    let text = plan(3).replace("Files: `src/2.txt`", "Files: `src/2.txt`\nAfter: 1");
    let world =
        planned(&text, &format!("if test $GATEWALK_TASK = 1; then echo try $N > src/1.txt; else {HONEST}; fi"), "");
    world.put("src/1.txt", "the person's draft\n");
    world.prompt("I began one");
    world.stop();
    let ran = run(&world, &["--attempts", "2"]).exits(1).says("out of attempts");
    assert_eq!(states(&world), ["blocked", "pending", "done"]);
    assert_eq!(world.read("src/1.txt"), "the person's draft\n");
    assert!(
        world.read(ran.stderr.split_whitespace().find(|word| word.ends_with(".patch")).unwrap()).contains("+try 2")
    );

    // The person takes that task over in a conversation, and hands the rest back.
    world.prompt("Do task 1");
    world.next().exits(1).says("a run gave up on task 1");
    world.gatewalk(&["switch", "cart"]).exits(0);
    world.edit("src/1.txt", "ok\n");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0).says("# Task 2 of 3");
    world.stop().ends_well();
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world), "medium 1, large 1, medium 3, medium 2, reviewer");
}

#[test]
fn identical_failures_stop_the_task_and_then_the_run() {
    let world = planned(&plan(5), "test -d .", "");
    run(&world, &["--attempts", "9"])
        .exits(1)
        .says("failed the same way 3 times")
        .says("3 tasks in a row failed alike");
    assert_eq!(states(&world), ["blocked", "blocked", "blocked", "active", "pending"]);
    script(&world, HONEST, "");
    run(&world, &[]).exits(0);
}

#[test]
fn a_weakened_check_fails_the_attempt_until_it_has_a_reason_and_then_gets_a_review() {
    let world = World::new();
    world.put("src/test/CartTest.kt", "@Test\nfun keeps() {}\n");
    world.plan(&plan(2).replace("`src/1.txt`", "`src/**`"));
    let skip = "sed -i '1i @Ignore' src/test/CartTest.kt";
    script(&world, &format!("{HONEST}; case $GATEWALK_TASK$N in 11) {skip};; 12) echo 'WEAKENS: flaky';; esac"), "");
    run(&world, &[]).exits(0).says("Flagged in task 1");
    assert!(prompt(&world, 2).contains("`WEAKENS: why`"));
    assert!(calls(&world).contains("reviewer 1") && prompt(&world, 3).contains("(the agent's reason: flaky)"));
    world.gatewalk(&["report"]).says("**Flagged** in task 1").says("CartTest.kt");
}

#[test]
fn a_check_that_cannot_fail_starts_no_run() {
    let world = World::new();
    world.put("TODO.md", "- [ ] Write src/1.txt\n");
    script(&world, HONEST, "");
    run(&world, &["TODO.md", "--verify", "true"]).exits(2).says("cannot fail");
    world.put("TODO.md", &plan(1).replace("grep -q ok 'src/1.txt'", "true"));
    run(&world, &["TODO.md"]).exits(1).says("cannot fail");
}

#[test]
fn tasks_with_disjoint_files_run_side_by_side_and_are_checked_again() {
    // Tasks 1 and 2 each wait for the other, and task 2 is green alone but red beside task 1.
    let worker = format!(
        "pwd > ~/in-$GATEWALK_TASK-$N; cat src/main.txt local.properties > ~/saw; until test -e ~/in-1-1 -a -e ~/in-2-1; do sleep 0.02; done\n\
         {HONEST}; test $GATEWALK_TASK$N != 22 || echo both > src/2.txt"
    );
    let text = plan(2).replace("grep -q ok 'src/2.txt'", "test ! -e src/1.txt || grep -q both src/2.txt")
        + &task(3, "src/3.txt").replace("`src/3.txt`", "`src/**`");
    let world = World::new();
    world.put("src/main.txt", "uncommitted\n");
    world.put(".gitignore", "local.properties\n");
    world.put("local.properties", "sdk\n");
    world.plan(&text);
    script(&world, &worker, "");
    run(&world, &["--jobs", "3"]).exits(0).says("task 2, attempt 1 failed: the check failed: ");
    let root = format!("{}\n", world.root.display());
    let places = ["1-1", "2-1", "2-2", "3-1"].map(|call| world.read(&format!("../home/in-{call}")) == root);
    assert_eq!((places, world.read("../home/saw").as_str()), ([false, false, true, true], "uncommitted\nsdk\n"));
    assert_eq!(world.sandbox.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn a_host_in_a_run_is_held_to_its_files_and_to_the_project() {
    let world = planned(&plan(1), HONEST, "");
    let call = |writable: &str, command: &str| {
        let mut hook = world.sandbox.command(crate::common::GATEWALK);
        hook.args(["hook", "claude"]).env("GATEWALK_ROLE", "medium").env("GATEWALK_WRITABLE", writable);
        Ran::fed(
            &mut hook,
            world.payload("PreToolUse", serde_json::json!({"tool_name": "Bash", "tool_input": {"command": command}})),
        )
        .exits(0)
    };
    for allowed in
        ["echo > src/1.txt", "echo > build/log", "echo > ../tmp/scratch", "./gradlew test", "gatewalk note x"]
    {
        assert_eq!(call("[\"src/1.txt\"]", allowed).stdout, "", "{allowed}");
    }
    let plan_edit = format!("echo >> {}", world.document("plan"));
    for refused in ["echo > src/2.txt", "echo > ~/.bashrc", &plan_edit, "gatewalk widen x --why y", "git commit -m x"] {
        call("[\"src/1.txt\"]", refused).says("\"deny\"");
    }
    call("[]", "echo > src/1.txt").says("roles gate");
}

#[test]
fn a_question_beside_a_run_does_not_adopt_its_agents_edits() {
    let worker = format!("{HONEST}; echo x > src/main.txt; touch ~/waiting; until test -e ~/go; do sleep 0.02; done");
    let world = planned(&plan(1), &worker, "");
    std::thread::scope(|scope| {
        let runner = scope.spawn(|| run(&world, &["--attempts", "1"]));
        eventually("the agent is at work", || world.sandbox.home.join("waiting").exists());
        world.prompt("How far is it?");
        let stop = world.stop();
        world.gatewalk(&["note", "be brief"]);
        world.put("../home/go", "");
        runner.join().unwrap().exits(1).says("`src/main.txt` outside the task's files");
        stop.silent();
    });
    assert_eq!(world.sandbox.git(&["status", "--short"]), "");
}

#[test]
fn a_missing_script_fails_the_attempt_and_a_missing_tool_pauses_the_run() {
    let text = plan(1).replace("grep -q ok 'src/1.txt'", "./src/1.txt");
    let world = planned(&text, "echo true > src/1.txt; test $N = 1 || chmod +x src/1.txt", "");
    run(&world, &[]).exits(0).says("attempt 1 failed: the check failed").says("Permission denied");

    let world = planned(&plan(1).replace("grep -q ok", "no-such-tool"), HONEST, "");
    run(&world, &[]).exits(1).says("a fault of the environment");
    assert_eq!(calls(&world), "medium 1");
}
