//! Task lists of other tools.

use super::*;

const CHECK: &str = "grep -rq ok src";

fn listed(file: &str, text: &str, worker: &str) -> World {
    let world = World::new();
    world.put(file, text);
    world.sandbox.commit_all("Add the list");
    script(&world, worker, "");
    world
}

#[test]
fn each_format_is_run_and_only_its_status_is_written_back() {
    let prd = r#"{"project": "Shop", "userStories": [{"id": "US-1", "title": "Cart", "acceptanceCriteria": ["kept"], "priority": 1, "passes": false, "own": 1}]}"#;
    for (file, text, open, done) in [
        (".ralph/ralph-tasks.md", "\u{feff}# Ralph Tasks\r\n\r\n- [x] old\r\n- [ ] Cart\r\n", "[ ] Cart", "[x] Cart"),
        ("prd.json", prd, "\"passes\": false", "\"passes\": true"),
        ("specs/001-cart/tasks.md", "## Phase 1: Setup\n- [ ] T001 Add the cart\n", "[ ] T001", "[X] T001"),
        ("openspec/changes/cart/tasks.md", "## 1. Cart\n- [ ] 1.1 Add the cart\n", "[ ] 1.1", "[x] 1.1"),
    ] {
        let world = listed(file, text, "echo ok > src/anywhere.txt");
        run(&world, &[file]).exits(1).says("--verify CMD");
        assert_eq!(world.status()["change"], Value::Null);
        run(&world, &[file, "--verify", CHECK]).exits(0).says("(may write anywhere)");
        assert_eq!(world.read(file), text.replace(open, done));
        world.gatewalk(&["report", "--check"]).exits(0);
        run(&world, &[file, "--verify", CHECK]).exits(0).says("done already");
    }
}

#[test]
fn an_agents_own_tick_is_taken_back() {
    let text = "- [ ] One\n- [ ] Two\n";
    let world = listed("tasks.md", text, "echo ok > src/a.txt; sed -i 's/\\[ \\]/[x]/' tasks.md");
    run(&world, &["tasks.md", "--verify", CHECK, "--attempts", "1"]).exits(1).says("it edited `tasks.md`");
    assert_eq!(world.read("tasks.md"), text);
}

#[test]
fn a_list_that_grew_between_runs_repeats_nothing() {
    let world = listed(
        "tasks.md",
        "- [ ] One\n- [ ] Two\n",
        &format!("grep -q 'Task . of .: Two' ~/prompt-$(wc -l < ~/calls) || {HONEST}"),
    );
    let args = ["tasks.md", "--verify", CHECK, "--attempts", "1"];
    run(&world, &args).exits(1);
    world.put("tasks.md", "- [ ] Zero\n- [x] One\n- [ ] Two\n");
    world.put("notes.txt", "the person's\n");
    script(&world, "echo ok >> src/more.txt", "");
    run(&world, &args).exits(0).says("2 tasks to do, 1 done");
    assert_eq!(
        (calls(&world).as_str(), world.read("tasks.md").as_str()),
        ("medium 1, medium 2, medium 1, medium 3, reviewer", "- [x] Zero\n- [x] One\n- [x] Two\n")
    );
    assert!(!prompt(&world, 5).contains("the person's\n"));
}

#[test]
fn a_plan_of_ours_needs_no_spec_and_waits_for_an_open_change() {
    let world = listed("plan.md", &plan(2).replace("- [ ] ", ""), HONEST);
    world.gatewalk(&["new", "Other"]).exits(0);
    run(&world, &["plan.md"]).exits(1).says("is still open");
    world.gatewalk(&["switch"]).exits(0);
    run(&world, &["missing.md"]).exits(1).says("no file missing.md");
    run(&world, &["plan.md"]).exits(0);
    run(&world, &["plan.md"]).exits(0).says("done already");
    assert_eq!(calls(&world), "medium 1, medium 2, reviewer");
}

#[test]
fn a_tick_is_taken_back_also_when_the_agent_cannot_go_on() {
    let world = listed("tasks.md", "- [ ] One\n", "sed -i 's/\\[ \\]/[x]/' tasks.md; exit 127");
    run(&world, &["tasks.md", "--verify", CHECK]).exits(1).says("cannot work");
    assert_eq!(world.read("tasks.md"), "- [ ] One\n");
}

#[test]
fn a_result_that_was_thrown_away_can_be_had_again() {
    let world = listed("tasks.md", "- [ ] One\n", "echo ok > src/main.txt");
    run(&world, &["tasks.md", "--verify", CHECK]).exits(0);
    world.sandbox.git(&["checkout", "."]);
    run(&world, &["tasks.md", "--verify", CHECK]).exits(0).says("1 task to do");
    assert_eq!([world.read("src/main.txt"), world.read("tasks.md")], ["ok\n", "- [x] One\n"]);
}

#[test]
fn discarded_work_and_a_commit_are_flagged() {
    let worker = format!("git checkout -q .; git clean -qf src; {HONEST}; git commit -q --allow-empty -m mine");
    let world = listed("tasks.md", "- [ ] One\n", &worker);
    world.put("src/main.txt", "edited\n");
    world.put("src/new.txt", "new\n");
    let ran = run(&world, &["tasks.md", "--verify", CHECK]).exits(0).says("may have committed");
    let ran = ran.says("discarded uncommitted work in `src/main.txt`, `src/new.txt`");
    world.sandbox.git(&["apply", ran.stdout.split_whitespace().find(|word| word.ends_with(".patch")).unwrap()]);
    assert_eq!([world.read("src/main.txt"), world.read("src/new.txt")], ["edited\n", "new\n"]);
}

#[test]
fn a_list_that_cannot_be_ticked_keeps_its_bytes_and_is_not_done_twice() {
    let world = World::new();
    let bytes: Vec<u8> = "\u{feff}- [ ] One\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.sandbox.write("tasks.md", &bytes);
    script(&world, HONEST, "");
    let args = ["tasks.md", "--verify", "grep -rq ok src"];
    run(&world, &args).exits(0).says("not saved as UTF-8");
    run(&world, &args).exits(0).says("done already");
    assert_eq!(std::fs::read(world.root.join("tasks.md")).unwrap(), bytes);
}

#[test]
fn only_a_task_that_verifies_closes_with_no_edit() {
    let list = "- [ ] T001 Add the cart\n- [ ] T002 Run the full test suite\n- [ ] T003 Verify the address\n";
    let world = listed("tasks.md", list, "[ $GATEWALK_TASK != 1 ] || echo ok > src/a.txt");
    run(&world, &["tasks.md", "--verify", CHECK, "--attempts", "1"])
        .exits(1)
        .says("it changed no file")
        .says("task 2: it only verifies");
    assert_eq!(states(&world), ["done", "done", "blocked"]);
}

#[test]
fn a_dry_run_shows_shortened_paths_resolved_and_changes_nothing() {
    let world = World::new();
    for file in ["app/src/shop/domain/Cart.kt", "app/src/a/Util.kt", "app/src/b/Util.kt", "docs/NOTES.md"] {
        world.put(file, "");
    }
    let read = |line: &str| {
        world.put("plan.md", &format!("### Задача 1: Save\n**Files:**\n- {line}\n\n- [ ] Add save\n"));
        run(&world, &["plan.md", "--verify", CHECK, "--dry-run"])
    };
    for (line, files) in [
        ("Modify: `Cart.kt`", "`Cart.kt`, `app/src/shop/domain/Cart.kt`"),
        ("Modify: `.../domain/Cart.kt:3-9`", "`app/src/shop/domain/Cart.kt`"),
        ("Modify: `app/…/Cart.kt`", "`app/src/shop/domain/Cart.kt`"),
        ("Create: `.../domain/New.kt`", "`app/src/shop/domain/New.kt`"),
        ("Create: `app/.../fresh/New.kt`", "`app/**/fresh/New.kt`"),
        ("Modify: `app/...Cart.kt`", "`app/src/shop/domain/Cart.kt`"),
        ("Test: `Util.kt`", "`Util.kt`"),
        ("Create: `pages/[...slug].tsx`", "`pages/[...slug].tsx`"),
        ("Create: `NOTES.md`", "`NOTES.md`"),
        ("Create: `lib/new/Util.kt`", "`lib/new/Util.kt`"),
    ] {
        read(line).exits(0).says(&format!("Task 1: Save\n  Files: {files}\n  Verify: `{CHECK}`"));
    }
    read("Modify: `Util.kt`").exits(1).says("plan.md:3").says("may be any of `app/src/a/Util.kt`, `app/src/b/Util.kt`");
    assert_eq!(world.status()["change"], Value::Null);
}

#[test]
fn an_unknown_word_for_a_task_is_refused_by_name() {
    let plan = "> Use superpowers:executing-plans\n### Tehtävä 1: Kori\n**Files:**\n- Create: `a.txt`\n\n- [ ] Yksi\n";
    run(&listed("plan.md", plan, HONEST), &["plan.md", "--verify", CHECK])
        .exits(1)
        .says("plan.md:2: no heading opens a task, and `Tehtävä 1`");
}

#[test]
fn a_result_is_kept_when_the_host_lingers() {
    let world = listed("todo.md", "- [ ] One\n", "");
    let result = r#"{"type":"result","subtype":"success","is_error":false,"result":"ok"}"#;
    let host = format!(
        "case $1 in --version) echo 2.1.358; exit;; doctor) echo 'No issues.'; exit;; esac\n\
         echo '{result}'; cat > /dev/null; echo ok > src/a.txt; sleep 60"
    );
    crate::install::program(&world.sandbox, "claude", &host);
    let limits = ["--agent", "claude", "--no-review", "--idle", "3s", "--attempts", "1"];
    world.gatewalk(&[&["run", "todo.md", "--verify", CHECK], &limits[..]].concat()).exits(0);
}
