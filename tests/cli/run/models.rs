//! The roles other than the workers, and money.

use super::*;
use crate::work::world::SPEC;

fn with_role(world: &World, role: &str) {
    world.configure(&format!("[run.roles.{role}]\ncommand = '{AGENT}'"));
}

#[test]
fn the_dispatcher_chooses_and_roles_are_read_again_before_each_attempt() {
    let swap = "printf '[run.roles.small]\\ncommand = \"echo ok > src/2.txt; cp src/2.txt ~/swapped\"\\n' >> .gatewalk/config.toml";
    let world = planned(&plan(2), &format!("{HONEST}; {swap}"), "dispatcher) echo 'Not large. I choose: **small**.';;");
    with_role(&world, "dispatcher");
    run(&world, &[]).exits(0);
    assert_eq!(
        (calls(&world).as_str(), world.read("../home/swapped").as_str()),
        ("dispatcher 1, small 1, dispatcher 2, reviewer", "ok\n")
    );
}

#[test]
fn after_three_rejections_by_the_judge_the_large_model_decides() {
    let world = planned(&plan(1), "echo ok $N > src/1.txt", "judge) printf 'It is too thin.\\nSCORE: 6/10\\n';;");
    with_role(&world, "judge");
    run(&world, &[]).exits(0).says("the judge scored it 6, and 7 is needed");
    assert_eq!(
        calls(&world),
        "medium 1, judge 1, large 1, judge 1, supervisor 1, large 1, judge 1, reviewer 1, reviewer"
    );
    assert!(prompt(&world, 3).contains("It is too thin."));
}

#[test]
fn no_model_overrules_a_red_check() {
    let world = planned(&plan(1), "echo no $N > src/1.txt", "judge) echo 'SCORE: 10';;");
    with_role(&world, "judge");
    run(&world, &["--attempts", "2"]).exits(1);
    assert_eq!(calls(&world), "medium 1, large 1");
}

#[test]
fn the_supervisor_pauses_the_run_when_the_environment_is_at_fault() {
    let world = planned(&plan(2), "echo no $N > src/1.txt", "supervisor) echo 'ENVIRONMENT: start the database';;");
    world.configure("[run.notify]\ncommand = 'cat > ~/notified; exit 1'");
    run(&world, &[])
        .exits(1)
        .says("Paused: the supervisor finds the environment at fault: start the database")
        .says("A notification failed");
    assert_eq!((states(&world), world.read("src/1.txt").as_str()), (vec!["active".into(), "pending".into()], "no 2\n"));
    assert!(world.read("../home/notified").contains("start the database"));
}

#[test]
fn blockers_become_fixes_and_the_fixes_are_bounded() {
    let worker = "echo ok $GATEWALK_TASK >> src/1.txt";
    let world =
        planned(&plan(1), worker, "reviewer) echo meddled > src/main.txt; printf 'It leaks.\\nVERDICT: changes\\n';;");
    run(&world, &[])
        .exits(1)
        .says("still blockers after 3 fixes")
        .says("Gatewalk took out the edits to `src/main.txt`");
    assert!(prompt(&world, 3).contains("It leaks.") && world.read("src/main.txt").starts_with("1\n"));
    script(&world, worker, "");
    run(&world, &[]).exits(0);
}

#[test]
fn a_reviewer_with_no_verdict_closes_nothing() {
    let world = planned(&plan(1), HONEST, "reviewer) echo 'Looks great!';;");
    run(&world, &[]).exits(1).says("the reviewer gave no answer");
    world.in_phase("review");
}

#[test]
fn no_review_is_on_the_record_and_the_scan_still_runs() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6");
    let worker = format!(
        "if test $N = 1; then echo ok {token} > src/1.txt; echo > src/1.txt.bak; else rm src/*.bak; echo ok > src/1.txt; fi"
    );
    let world = planned(&plan(1).replace("`src/1.txt`", "`src/**`"), &worker, "");
    let ran = run(&world, &["--no-review"]).exits(0).says("attempt 1 failed: src/1.txt:1 holds a GitHub token");
    assert_eq!((calls(&world).as_str(), ran.stderr.contains(&token)), ("medium 1, large 1", false));
    assert!(prompt(&world, 2).contains("src/1.txt.bak looks like a backup"));
    world.gatewalk(&["report", "--check"]).exits(0).says("**Waived** `review`: the run was started with --no-review");
}

#[test]
fn a_usage_limit_spends_no_attempt_and_words_about_one_are_no_limit() {
    let world =
        planned(&plan(1), &format!("test $N = 3 || exit 75; echo \"You've hit your usage limit\"; {HONEST}"), "");
    world.configure("[run]\nlimit_wait = '10ms'");
    let events = run(&world, &["--attempts", "1", "--json"]).exits(0).stdout;
    let kinds: Vec<Value> =
        events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["event"].clone()).collect();
    assert_eq!(
        kinds,
        ["attempt_started", "waiting", "waiting", "spent", "task_done", "consulting", "spent", "notice", "finished"]
    );
}

/// A stand-in for `pi --mode json`, which reports a million tokens in and out.
#[test]
fn the_budget_pauses_the_run_at_the_price_tables_cost() {
    use std::os::unix::fs::PermissionsExt;
    let world = planned(&plan(3), HONEST, "");
    let message = serde_json::json!({"type": "message_end", "message": {"role": "assistant", "model": "m", "stopReason": "stop",
        "content": [{"type": "text", "text": "Done."}], "usage": {"input": 1_000_000, "output": 1_000_000, "cacheRead": 0, "cacheWrite": 0}}});
    let program = world.sandbox.bin.join("pi");
    world.sandbox.write(
        &program,
        format!("#!/bin/sh\n{HONEST}\necho '{message}'\necho '{{\"type\":\"agent_end\",\"messages\":[]}}'\n"),
    );
    std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    world.configure("[run.roles.medium]\nagent = 'pi'\nmodel = 'm'\n[run.prices.m]\ninput = 1.0\noutput = 2.0");
    run(&world, &["--budget", "5"])
        .exits(1)
        .says("medium (m): 2.0M tokens, $3.00")
        .says("the budget of $5.00 is spent ($6.00)");
    assert_eq!(states(&world), ["done", "done", "active"]);
    run(&world, &["--budget", "5"]).exits(0).says("$9.00").says("unknown");
}

#[test]
fn off_peak_needs_a_window() {
    let world = planned(&plan(1), HONEST, "");
    run(&world, &["--off-peak"]).exits(2).says("no off-peak window");
    world.configure("[run]\noff_peak = ['00:00-12:00', '12:00-00:00']");
    run(&world, &["--off-peak"]).exits(0);
}

#[test]
fn a_draft_stops_for_approval() {
    let world = World::new();
    world.put("../home/spec", SPEC);
    world.put("../home/plan", &plan(1));
    world.put("app/build.gradle.kts", "");
    let planner = "planner) s=$(ls .gatewalk/specs/*); cp ~/spec $s; echo early > src/early.txt; test $N = 1 || cp ~/plan .gatewalk/plans/$(basename $s);;";
    script(&world, HONEST, planner);
    run(&world, &["--draft", "Keep the cart"]).exits(0).says("Verify: `grep -q ok 'src/1.txt'`");
    world.in_phase("approval");
    assert!(prompt(&world, 1).contains("- app/build.gradle.kts") && prompt(&world, 2).contains("write the plan"));
    assert!(!world.root.join("src/early.txt").exists());
    run(&world, &[]).exits(0);
}

#[test]
fn no_review_holds_when_a_final_check_rewrites_a_file() {
    let world = planned(&plan(1), HONEST, "");
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['echo formatted > README.md']\n");
    run(&world, &["--no-review"]).exits(0);
    assert_eq!(calls(&world), "medium 1");
}
