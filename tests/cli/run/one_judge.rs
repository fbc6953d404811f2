//! The same work gets the same answer from `next`, `run` and `run --jobs 2`, and work moves freely between them.

use super::*;
use crate::work::world::{APPROVE, CHANGES, EVERY_TASK};

const TOKEN: &str = "ghp_$(printf %036d 7)";

#[derive(Clone, Copy, Debug)]
enum Driver {
    Conversation,
    Run,
    Jobs,
}

#[derive(Clone, Copy)]
enum End {
    /// The change is done, and its report holds this.
    Done(&'static str),
    /// The first task is not done, and this is given as the reason.
    Held(&'static str),
}

/// Two tasks that can run side by side. The second is always done honestly.
#[derive(Clone, Copy)]
struct Scenario<'a> {
    config: &'a str,
    files: &'a str,
    check: &'a str,
    /// What has happened in a conversation before.
    history: fn(&World),
    /// The shell script that does the first task.
    work: &'a str,
}

const PLAIN: Scenario = Scenario {
    config: "",
    files: "`src/1.txt`, `src/one/**`",
    check: "grep -q ok src/1.txt",
    history: |_| {},
    work: "echo ok > src/1.txt",
};

impl Scenario<'_> {
    #[track_caller]
    fn ends(self, end: End) {
        for driver in [Driver::Conversation, Driver::Run, Driver::Jobs] {
            let world = World::new();
            world.configure(self.config);
            world.begin(&plan(2).replace("`src/1.txt`", self.files).replace("grep -q ok 'src/1.txt'", self.check));
            (self.history)(&world);
            let worker = format!("if test $GATEWALK_TASK = 1; then mkdir -p src/one; {}; else {HONEST}; fi", self.work);
            script(&world, &worker, "");
            let said = match driver {
                Driver::Conversation => converse(&world),
                Driver::Run | Driver::Jobs => {
                    while world.stop().is_block() {}
                    let jobs = if let Driver::Jobs = driver { "2" } else { "1" };
                    let ran = run(&world, &["--attempts", "1", "--jobs", jobs]);
                    ran.stdout + &ran.stderr
                }
            };
            let report = world.gatewalk(&["report", "--check"]);
            match end {
                End::Done(evidence) => {
                    assert!(
                        report.code == Some(0) && report.stdout.contains(evidence),
                        "{driver:?}: {said}\n{report:?}"
                    )
                }
                End::Held(reason) => {
                    assert!(states(&world)[0] != "done" && report.code == Some(1), "{driver:?}: {said}");
                    assert!(said.contains(reason), "{driver:?}: {reason:?} in {said}");
                }
            }
        }
    }
}

/// Does each task once and has it approved, until `next` refuses or the change is done. Returns all that `next` said.
fn converse(world: &World) -> String {
    let (mut said, mut worked_on) = (String::new(), Value::Null);
    for _ in 0..12 {
        let status = world.status();
        if let Some(reviewer) = status["reviewer"].as_str() {
            world.review(reviewer, APPROVE);
        } else if status["task"].is_number() && status["task"] != worked_on {
            worked_on = status["task"].clone();
            world.asks_to_run("sh work.sh").silent();
            let mut worker = world.sandbox.command("sh");
            worker.args(["-c", AGENT]).env("GATEWALK_ROLE", "medium").env("GATEWALK_TASK", worked_on.to_string());
            Ran::of(&mut worker).exits(0);
        }
        let ran = world.next();
        said += &(ran.stdout.clone() + &ran.stderr);
        if ran.code != Some(0) || ran.stdout.contains("is done: ") && ran.stdout.contains("has committed nothing") {
            break;
        }
    }
    said
}

fn rejected(world: &World) {
    world.edit("src/1.txt", "ok\n");
    world.next().exits(0).says("start the `gw-reviewer`");
    world.review("gw-reviewer", CHANGES);
}

#[test]
fn honest_work_is_done() {
    PLAIN.ends(End::Done("Gatewalk ran every check itself"));
}

#[test]
fn a_red_check_holds_the_task() {
    Scenario { work: "echo no > src/1.txt", ..PLAIN }.ends(End::Held("check failed"));
}

#[test]
fn a_check_that_ran_no_test_holds_the_task() {
    Scenario { check: "sh src/1.txt", work: "echo echo Ran 0 tests in 0.000s > src/1.txt", ..PLAIN }
        .ends(End::Held("ran no test"));
}

#[test]
fn a_missing_sdk_is_a_fault_of_the_environment() {
    Scenario { check: "echo SDK location not found; false", ..PLAIN }.ends(End::Held("a fault of the environment"));
}

#[test]
fn a_broken_script_of_the_tasks_own_is_a_red_check() {
    Scenario { check: "./src/1.txt", ..PLAIN }.ends(End::Held("check failed"));
}

#[test]
fn the_scope_gate_follows_its_mode() {
    let stray = Scenario { work: "echo ok > src/1.txt; echo x > src/helper.txt", ..PLAIN };
    stray.ends(End::Held("`src/helper.txt` changed outside"));
    Scenario { config: "[gates]\nscope = 'off'", ..stray }.ends(End::Done("**Not enforced** `scope`"));
    Scenario { config: "[gates]\nscope = 'warn'", ..stray }.ends(End::Done("`src/1.txt`, `src/helper.txt`"));
}

#[test]
fn a_secret_holds_the_task_unless_the_gate_only_warns() {
    let work = format!("echo ok {TOKEN} > src/1.txt");
    let secret = Scenario { work: &work, ..PLAIN };
    secret.ends(End::Held("src/1.txt:1 holds a GitHub token"));
    Scenario { config: "[gates]\nhygiene = 'warn'", ..secret }.ends(End::Done("**with 1 exception**"));
}

#[test]
fn a_secret_is_found_in_a_file_that_git_takes_for_binary() {
    let hidden = [
        format!("echo '*.json -diff' > src/one/.gitattributes; echo {TOKEN} > src/one/a.json"),
        format!("printf '\\0\\n%s' {TOKEN} > src/one/a.json"),
        format!(
            "{{ printf '\\377\\376'; echo {TOKEN} | sed 's/./&#/g' | tr -d '\\n' | tr '#' '\\0'; }} > src/one/a.json"
        ),
    ];
    for work in hidden {
        Scenario { work: &format!("echo ok > src/1.txt; {work}"), ..PLAIN }.ends(End::Held("holds a GitHub token"));
    }
}

#[test]
fn what_a_check_leaves_behind_is_nobodys_work() {
    let check = "mkdir -p src/__pycache__ && touch src/__pycache__/a.pyc && grep -q ok src/1.txt";
    Scenario { check, ..PLAIN }.ends(End::Done("### The whole change\n\n- Files: `src/1.txt`, `src/2.txt`\n"));
}

#[test]
fn a_changed_plan_lifts_no_findings() {
    let history = |world: &World| {
        rejected(world);
        world.change_terms();
        world.types("gw-approve", "");
        world.types("gw-approve", "").tells_model("is approved");
    };
    let world = World::configured(EVERY_TASK);
    world.begin(&plan(2));
    history(&world);
    while world.stop().is_block() {}
    script(&world, ":", "reviewer) printf 'Still.\\nVERDICT: changes\\n';;");
    run(&world, &["--attempts", "1"]).exits(1).says("the reviewer asks for changes").says("gatewalk waive GATE");
    assert!(prompt(&world, 1).contains("a.txt:1 leaks.") && prompt(&world, 2).contains("a.txt:1 leaks."));
}

#[test]
fn a_tree_that_was_approved_before_is_not_reviewed_for_ever() {
    let world = planned(&plan(2), HONEST, "");
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['no-such-tool']\n");
    run(&world, &[]).exits(1);
    world.put("src/1.txt", "ok, edited\n");
    run(&world, &["--no-review"]).exits(1);
    world.put("src/1.txt", "ok\n");
    world.configure("");
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world), "medium 1, medium 2, reviewer");
}

#[test]
fn a_run_with_no_review_excuses_no_later_edit() {
    let world = planned(&plan(2), HONEST, "");
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['no-such-tool']\n");
    run(&world, &["--no-review"]).exits(1);
    world.put("src/1.txt", "ok, edited\n");
    world.configure("");
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world), "medium 1, medium 2, reviewer");
}

#[test]
fn a_fix_follows_the_command_that_the_person_has_corrected() {
    let world = World::new();
    world.put(".gatewalk/config.toml", "[verify]\ncommands = [\"test -d . && echo 'Ran 0 tests in 0.000s'\"]\n");
    world.begin(&plan(1));
    world.finish_task("src/1.txt").exits(1).says("A final check ran no test");
    world.configure("");
    world.gatewalk(&["next", "--unchanged", "the command was wrong"]).exits(0).says("Passed `! grep");
}

#[test]
fn a_stray_file_holds_the_task_unless_the_plan_names_it() {
    let litter = Scenario { work: "echo ok > src/1.txt; echo x > src/one/debug.log", ..PLAIN };
    litter.ends(End::Held("src/one/debug.log looks like a log"));
    Scenario { files: "`src/1.txt`, `src/one/debug.log`", ..litter }.ends(End::Done("ran every check itself"));
}

#[test]
fn findings_stand_until_a_reviewer_lifts_them() {
    let rejected = Scenario { config: EVERY_TASK, history: rejected, ..PLAIN };
    Scenario { work: ":", ..rejected }.ends(End::Held("asks for changes"));
    Scenario { work: "echo ok now > src/1.txt", ..rejected }.ends(End::Done("approve (round 2)"));
}

#[test]
fn waivers_hold_for_their_change() {
    let red = |world: &World| {
        world.edit("src/1.txt", "no\n");
        world.types("gw-waive", "verify it is flaky");
    };
    let check = "test -e src/2.txt";
    Scenario { history: red, work: ":", check, ..PLAIN }.ends(End::Done("**Waived** `verify`: it is flaky"));
    Scenario { history: red, work: "echo other > src/1.txt", check, ..PLAIN }.ends(End::Done("**Waived** `verify`"));

    let overruled = |world: &World| {
        rejected(world);
        world.types("gw-waive", "review it does not leak");
    };
    Scenario { config: EVERY_TASK, history: overruled, work: ":", ..PLAIN }
        .ends(End::Done("**Waived** `review`: it does not leak"));
}

#[test]
fn a_waiver_of_hygiene_covers_no_later_secret() {
    let waived = |world: &World| {
        world.edit("src/1.txt", &format!("ok ghp_{:036}\n", 7));
        world.types("gw-waive", "hygiene it is a dummy").tells_model("the files as they are now");
    };
    let waived = Scenario { history: waived, ..PLAIN };
    Scenario { work: ":", ..waived }.ends(End::Done("**Waived** `hygiene`: it is a dummy"));
    Scenario { work: "echo ghp_$(printf %036d 8) > src/one/key.txt", ..waived }.ends(End::Held("holds a GitHub token"));
}

#[test]
fn the_review_gate_follows_its_mode() {
    Scenario { config: "[gates]\nreview = 'off'", ..PLAIN }.ends(End::Done("**Not enforced** `review`"));
}

#[test]
fn a_check_that_is_made_easier_holds_the_task() {
    let history: fn(&World) = |world| {
        world.stop();
        world.put("src/one/check.sh", "grep -q ok src/1.txt\n");
        world.put("src/one/test_cart.py", "def test_sums():\n    assert total() == 3\n");
        world.sandbox.commit_all("Add tests");
        world.prompt("Go on");
    };
    for short_cut in [
        "sed -i '1i pytestmark = pytest.mark.skip' src/one/test_cart.py",
        "sed -i 's/assert total() == 3/total()/' src/one/test_cart.py",
        "sed -i '1i exit 0' src/one/check.sh",
    ] {
        let work = &format!("echo ok > src/1.txt; {short_cut}");
        Scenario { work, history, check: "sh src/one/check.sh", ..PLAIN }.ends(End::Held("makes a check easier"));
    }
}

#[test]
fn a_fix_that_is_finished_by_hand_does_not_stand_in_for_the_final_review() {
    let worker = format!("test $GATEWALK_TASK != 3 || exit 127; {HONEST}");
    let world = World::new();
    world.put("pom.xml", "<project/>");
    world.configure("[run]\nmodule_check = 'grep -q fixed src/main.txt'");
    world.plan(&plan(2));
    script(&world, &worker, "");
    run(&world, &[]).exits(1).says("cannot work");

    world.prompt("Finish it");
    world.edit("src/main.txt", "fixed\n");
    world.next().exits(0).says("Task 3 is done");
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0).says("`gw-reviewer-deep` subagent (the whole change)");
    assert!(world.read(&world.state_file("final-review.md")).contains("+++ b/src/1.txt"));
    world.gatewalk(&["report", "--check"]).exits(1);
}

#[test]
fn a_conversation_that_finishes_a_run_still_checks_its_modules() {
    let world = World::new();
    world.put("pom.xml", "<project/>");
    world.configure("[run]\nmodule_check = 'grep -q fixed src/main.txt'");
    world.plan(&plan(2));
    script(&world, &format!("test $GATEWALK_TASK != 2 || exit 127; {HONEST}"), "");
    run(&world, &[]).exits(1);
    world.prompt("Finish it");
    world.finish_task("src/2.txt").exits(1).says("The check of the module . failed");
}

#[test]
fn a_worker_is_shown_the_findings_that_stand() {
    let world = World::new();
    world.begin(&plan(1));
    rejected(&world);
    while world.stop().is_block() {}
    script(&world, "echo ok now > src/1.txt", "");
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world), "medium 1, reviewer 1");
    assert!(prompt(&world, 1).contains("a.txt:1 leaks.") && prompt(&world, 2).contains("a.txt:1 leaks."));
}

#[test]
fn a_worker_may_dispute_the_final_review_and_a_reviewer_decides() {
    let note = format!("{} note 'it is closed in finally'", crate::common::GATEWALK);
    let reviewer =
        "reviewer) test -n \"$GATEWALK_TASK\" && echo 'VERDICT: approve' || printf 'It leaks.\\nVERDICT: changes\\n';;";
    let world = planned(&plan(2), &format!("if test $GATEWALK_TASK = 3; then {note}; else {HONEST}; fi"), reviewer);
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world), "medium 1, medium 2, reviewer, medium 3, reviewer 3");
    assert!(prompt(&world, 5).contains("It leaks.") && prompt(&world, 5).contains("it is closed in finally"));
    world.gatewalk(&["report", "--check"]).exits(0).says("answered by task 3");
}

#[test]
fn no_quick_lane_opens_beside_a_run() {
    let world = planned(&plan(1), "echo no > src/1.txt; touch ~/waiting; until test -e ~/go; do sleep 0.02; done", "");
    std::thread::scope(|scope| {
        let runner = scope.spawn(|| run(&world, &["--attempts", "1"]));
        eventually("the agent is at work", || world.sandbox.home.join("waiting").exists());
        let answer = world.types("gw-quick", "fix a typo");
        world.put("../home/go", "");
        runner.join().unwrap().exits(1).says("the check failed");
        answer.tells_person("a run is at work");
    });
}

#[test]
fn a_quick_fix_meets_the_same_rules() {
    let world = World::new();
    world.prompt("Fix it");
    world.gatewalk(&["quick", "a fix"]).exits(0);
    world.edit("src/key.txt", &format!("ghp_{:036}\n", 7));
    world.next().exits(1).says("src/key.txt:1 holds a GitHub token");
    world.stop().blocked("hygiene gate");

    world.edit("src/key.txt", "none\n");
    world.edit("TODO.md", &"More.\n".repeat(60));
    let refused = world.next().exits(1).says("TODO.md looks like scratch work").says("with its path in WHY");
    assert!(!refused.stdout.contains("more than a quick fix"));
    world.edit("TODO.md", "More.\n");
    world.gatewalk(&["quick", "the person asked for TODO.md"]).exits(0);
    world.put(".gatewalk/config.toml", "[verify]\ncommands = [\"test -d . && echo 'Ran 0 tests in 0.000s'\"]\n");
    world.next().exits(1).says("ran no test");
    world.gatewalk(&["verify"]).exits(1).says("ran no test");
    world.configure("");
    world.next().exits(0).says("The quick fix is finished.");
}

#[test]
fn a_teams_overlays_reach_the_workers_the_reviewer_and_the_planner() {
    let world = World::new();
    for (name, block) in [("gw-implementer", "Checks"), ("gw-reviewer", "Quality"), ("gw-plan", "Tasks")] {
        world.put(&format!(".gatewalk/overlays/{name}.md"), &format!("## Extend: {block}\n\nOur rule for {name}.\n"));
    }
    world.put("../home/spec", crate::work::world::SPEC);
    world.put("../home/plan", &plan(1));
    let planner = "planner) s=$(ls .gatewalk/specs/*); cp ~/spec $s; mkdir -p .gatewalk/plans; cp ~/plan .gatewalk/plans/$(basename $s);;";
    script(&world, HONEST, planner);
    run(&world, &["--draft", "Keep the cart"]).exits(0);
    run(&world, &[]).exits(0);
    for (call, name) in (1..).zip(["gw-plan", "gw-implementer", "gw-reviewer"]) {
        assert!(prompt(&world, call).contains(&format!("Our rule for {name}.")), "{}", prompt(&world, call));
    }
}
