//! Whatever happens to one job of `run --jobs`, the others keep their work and their cost.

use std::process::Stdio;

use super::*;

fn paid_calls(events: &str) -> usize {
    events.lines().filter(|line| serde_json::from_str::<Value>(line).unwrap()["event"] == "spent").count()
}

#[test]
fn a_pause_over_one_task_keeps_the_other_jobs_work_for_the_next_run() {
    let world = planned(&plan(2).replace("grep -q ok 'src/1.txt'", "late-tool"), HONEST, "");
    let paused = run(&world, &["--jobs", "2", "--json"]).exits(1).says("a fault of the environment");
    assert_eq!(paid_calls(&paused.stdout), 2);

    world.put("../home/calls", "");
    world.sandbox.write(world.sandbox.bin.join("late-tool"), "#!/bin/sh\n");
    std::fs::set_permissions(world.sandbox.bin.join("late-tool"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    run(&world, &[]).exits(0);
    assert_eq!((calls(&world).as_str(), world.read("src/2.txt").as_str()), ("reviewer", "ok\n"));
}

#[test]
fn a_job_that_wrecks_its_checkout_costs_the_other_nothing() {
    let wreck = "cd ..; rm -rf \"$OLDPWD\"";
    let world = planned(&plan(2), &format!("if test $GATEWALK_TASK$N = 11; then {wreck}; else {HONEST}; fi"), "");
    assert_eq!(paid_calls(&run(&world, &["--jobs", "2", "--json"]).exits(1).stdout), 2);
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world).matches("medium 2").count(), 1);
}

#[test]
fn work_that_collides_is_saved_and_made_again() {
    let world = World::new();
    world.configure("[gates]\nscope = 'off'");
    world.plan(&plan(2));
    script(&world, &format!("{HONEST}; echo from $GATEWALK_TASK >> src/shared.txt"), "");
    let ran = run(&world, &["--jobs", "2"]).exits(0).says("changed while its job ran");
    assert_eq!(world.read("src/shared.txt"), "from 1\nfrom 2\n");
    let patch = ran.stderr.split([' ', ',']).find(|word| word.ends_with(".patch")).unwrap();
    assert!(world.read(patch).contains("+from 2"));
}

#[test]
fn a_jobs_stray_never_touches_the_project_and_is_saved() {
    let world = planned(&plan(2), &format!("{HONEST}; test $GATEWALK_TASK$N != 11 || echo stray > src/main.txt"), "");
    let ran = run(&world, &["--jobs", "2"]).exits(0).says("`src/main.txt` changed outside the task's files");
    let patch = ran.stderr.split_whitespace().find_map(|word| word.strip_suffix(".patch`")).unwrap();
    assert!(world.read(&format!("{patch}.patch")).contains("+stray") && world.read("src/main.txt").starts_with("1\n"));
}

#[test]
fn a_finished_job_outlives_a_kill_and_a_changed_plan_and_is_named_to_a_conversation() {
    let world = planned(&plan(2), &format!("test $GATEWALK_TASK$N != 21 || sleep 600; {HONEST}"), "");
    let (log, mut command) = (world.state_file("log.jsonl"), world.sandbox.command(crate::common::GATEWALK));
    command.args(["run", "--jobs", "2", "--agent-command", AGENT]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut runner = command.spawn().unwrap();
    eventually("the first job ends", || world.read(&log).contains("job_ended") && calls(&world).contains("medium 2"));
    runner.kill().unwrap();
    runner.wait().unwrap();

    world.next().says("A job of `gatewalk run` has worked on task 1");
    world.change_terms();
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world).matches("medium 1").count(), 1);
}
