//! Secrets, stray files and rejected work stay on the machine, however their tasks came to be closed.

use super::*;

/// Task 1 writes a token, task 2 is honest, and task 3 is blocked, so the run never gets to its closing steps.
const LEAKY: &str =
    "case $GATEWALK_TASK in 1) echo ok ghp_$(printf %036d 7) > src/1.txt;; 2) echo ok > src/2.txt;; esac";

/// A project whose first task holds a token that no gate has seen.
fn with_unseen_token() -> World {
    let world = project();
    world.configure("[gates]\nhygiene = 'off'");
    world.plan(&plan(3));
    run(&world, LEAKY, &[]).exits(1);
    world
}

fn is_published(world: &World) -> bool {
    remote(world, &["log", "--all", "-p"]).contains("ghp_")
}

#[test]
fn a_secret_is_refused_and_the_other_tasks_are_shipped() {
    let world = with_unseen_token();
    world.configure("");
    let outcome = shipped(&world, &["--push"], 1);
    assert_eq!(overview(&outcome), json!([["pushed", [2]]]));
    assert_eq!(outcome["refused"][0]["why"], "src/1.txt:1 holds a GitHub token");
    assert!(!is_published(&world));

    world.gatewalk(&["waive", "hygiene", "--why", "it is made up"]).exits(0);
    ship(&world, &["--push"]).exits(0).says("holds a GitHub token, and the hygiene gate is waived (it is made up)");
    assert!(is_published(&world));
}

#[test]
fn a_branch_that_was_made_earlier_is_scanned_before_it_is_pushed() {
    let world = with_unseen_token();
    ship(&world, &[]).exits(0);
    world.configure("");
    ship(&world, &["--push"]).exits(1).says("holds a GitHub token");
    assert!(!is_published(&world));
}

#[test]
fn what_a_task_was_allowed_is_not_asked_about_again() {
    let world = project();
    world.configure("[gates]\nhygiene = 'warn'");
    world.plan(&(plan(1) + &custom(2, "`src/run.log`", "test -e src/run.log", "")));
    run(&world, &format!("{LEAKY}; test $GATEWALK_TASK = 1 || {{ rm src/2.txt; touch src/run.log; }}"), &[]).exits(0);
    world.configure("");
    assert_eq!(overview(&shipped(&world, &[], 0)), json!([["created", [1, 2]]]));
}

#[test]
fn work_that_the_final_review_rejected_is_not_shipped() {
    let world = project();
    world.plan(&plan(2));
    let agent = format!(
        "case $GATEWALK_ROLE$GATEWALK_TASK in reviewer) printf 'It leaks.\\nVERDICT: changes\\n';; *[12]) {HONEST};; esac"
    );
    world.gatewalk(&["run", "--attempts", "1", "--agent-command", &agent]).exits(1);
    ship(&world, &[]).exits(1).says("the final review asks for changes").says("gatewalk waive review");
    world.change_terms();
    world.gatewalk(&["approve", "--yes"]).exits(0);
    ship(&world, &[]).exits(1).says("the final review asks for changes");
    assert_eq!(heads(&world, ".git"), [""; 0]);
    run(&world, HONEST, &[]).exits(0);
    ship(&world, &[]).exits(0);
}
