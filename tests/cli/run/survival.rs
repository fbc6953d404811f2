//! Agents that misbehave, and runners that are killed.

use std::process::Stdio;

use super::*;
use crate::common::GATEWALK;

fn has_ended(world: &World, pid_file: &str) -> bool {
    let pid = world.read(&format!("../home/{pid_file}"));
    !std::fs::read_to_string(format!("/proc/{}/status", pid.trim())).is_ok_and(|status| !status.contains("zombie"))
}

/// Starts a run, and kills it once its agent or its check has made `~/hanging`.
fn kill_when_hanging(world: &World, args: &[&str]) {
    kill_command_when_hanging(world, &[&["run", "--agent-command", AGENT], args].concat());
}

fn kill_command_when_hanging(world: &World, args: &[&str]) {
    let mut command = world.sandbox.command(GATEWALK);
    command.args(args).stdout(Stdio::null()).stderr(Stdio::null());
    let mut runner = command.spawn().unwrap();
    eventually("it hangs", || world.sandbox.home.join("hanging").exists());
    runner.kill().unwrap();
    runner.wait().unwrap();
}

#[test]
fn hanging_flooding_and_lingering_agents_are_ended() {
    for (first_attempt, flags, why) in [
        ("sleep 600", ["--idle", "2s"], "of silence"),
        ("yes 'a flood of words'", ["--timeout", "2s"], "ended after 2s"),
        ("cat; while read -r line; do :; done; exit 1", ["--timeout", "1m"], "the agent failed"),
    ] {
        let worker = format!("if test $N = 1; then sleep 600 & echo $! > ~/child; {first_attempt}; else {HONEST}; fi");
        let world = planned(&plan(1), &worker, "");
        run(&world, &flags).exits(0).says(why);
        eventually(first_attempt, || has_ended(&world, "child"));
    }
}

#[test]
fn a_killed_run_resumes_with_no_task_lost_or_done_twice() {
    for signal in ["-INT", "-KILL"] {
        let worker = "echo $GATEWALK_TASK >> src/$GATEWALK_TASK.txt\n\
                      if test $GATEWALK_TASK$N = 21; then echo $$ > ~/pid; touch ~/hanging; sleep 600; fi\n\
                      echo ok >> src/$GATEWALK_TASK.txt";
        let world = World::new();
        world.put("src/main.txt", "the person's uncommitted work\n");
        world.plan(&plan(3));
        script(&world, worker, "");
        // A test's children may inherit an ignored SIGINT, which a terminal's do not.
        let mut command = world.sandbox.command("env");
        command
            .args(["--default-signal=INT", GATEWALK, "run", "--agent-command", AGENT])
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut runner = command.spawn().unwrap();
        eventually("the second task begins", || world.sandbox.home.join("hanging").exists());
        Ran::of(world.sandbox.command("sh").args(["-c", &format!("kill {signal} {}", runner.id())])).exits(0);
        runner.wait().unwrap();
        world.put("README.md", "edited meanwhile\n");

        run(&world, &[]).exits(0);
        assert!(has_ended(&world, "pid"));
        assert_eq!(calls(&world), "medium 1, medium 2, medium 2, medium 3, reviewer");
        let files = ["src/1.txt", "src/3.txt", "src/main.txt", "README.md"].map(|file| world.read(file));
        assert_eq!(files, ["1\nok\n", "3\nok\n", "the person's uncommitted work\n", "edited meanwhile\n"]);
    }
}

#[test]
fn a_run_killed_during_a_check_does_not_ask_the_agent_again() {
    let world = planned(
        &plan(1).replace("grep -q ok 'src/1.txt'", "touch ~/checking; until test -e ~/go; do sleep 0.02; done"),
        HONEST,
        "",
    );
    let mut command = world.sandbox.command(GATEWALK);
    let mut runner =
        command.args(["run", "--agent-command", AGENT]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the check begins", || world.sandbox.home.join("checking").exists());
    run(&world, &[]).exits(1).says("another run is at work");
    runner.kill().unwrap();
    runner.wait().unwrap();
    world.put("../home/go", "");
    run(&world, &[]).exits(0);
    assert_eq!(calls(&world), "medium 1, reviewer");
}

#[test]
fn neither_an_agent_nor_a_check_gets_the_bots_token() {
    let world =
        planned(&plan(1).replace("grep -q ok 'src/1.txt'", "env > ~/check"), &format!("env > ~/agent; {HONEST}"), "");
    let mut command = world.sandbox.command(GATEWALK);
    Ran::of(command.args(["run", "--agent-command", AGENT]).env("TELEGRAM_BOT_TOKEN", "1:hush")).exits(0);
    assert!(!(world.read("../home/check") + &world.read("../home/agent")).contains("hush"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_that_left_its_group_and_its_parent_is_ended() {
    let daemon = format!(
        "{} -f sh -c 'echo $$ > ~/daemon; exec sleep 600' || exit; until test -s ~/daemon; do sleep 0.02; done",
        which::which("setsid").unwrap().display()
    );
    let world = planned(&plan(1), &format!("{daemon}; {HONEST}"), "");
    run(&world, &[]).exits(0);
    assert!(has_ended(&world, "daemon"));

    let world = planned(&plan(1), &format!("{daemon}; touch ~/hanging; sleep 600"), "");
    kill_when_hanging(&world, &[]);
    eventually("the guard ends it", || has_ended(&world, "daemon"));
}

#[test]
fn what_runs_in_a_scratch_checkout_ends_with_a_killed_gatewalk() {
    let hang = "test -e ~/hanging || { echo $$ > ~/pid; touch ~/hanging; sleep 600 && false; }";
    let text = plan(2).replace("grep -q ok 'src/1.txt'", hang);
    let world = planned(&text, &format!("test $GATEWALK_TASK = 2 || {{ {hang}; }}; {HONEST}"), "");
    kill_when_hanging(&world, &["--jobs", "2"]);
    eventually("the guard ends the agent", || has_ended(&world, "pid"));
    run(&world, &["--jobs", "2"]).exits(0);

    std::fs::remove_file(world.sandbox.home.join("hanging")).unwrap();
    kill_command_when_hanging(&world, &["ship", "--yes"]);
    eventually("the guard ends the check", || has_ended(&world, "pid"));
    world.gatewalk(&["ship", "--yes"]).exits(0);
    assert_eq!(world.sandbox.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn boxes_that_a_killed_agent_ticked_close_nothing() {
    let world = World::new();
    world.put("tasks.md", "- [ ] One\n- [ ] Two\n");
    script(&world, "sed -i 's/\\[ \\]/[x]/' tasks.md; touch ~/hanging; sleep 600", "");
    let args = ["tasks.md", "--verify", "grep -rq ok src", "--attempts", "1"];
    kill_when_hanging(&world, &args);
    script(&world, "true", "");
    run(&world, &args).exits(1).says("2 tasks to do").says("still to do: `One`, `Two`");
    script(&world, HONEST, "");
    run(&world, &args).exits(0).says("2 tasks to do");
    assert_eq!(states(&world), ["done", "done"]);
}

#[test]
fn a_plan_that_changed_under_a_killed_agent_is_pointed_out() {
    let worker = "sed -i 's/grep -q ok/test -e/' .gatewalk/plans/*; touch ~/hanging; sleep 600";
    let world = planned(&plan(1), worker, "");
    kill_when_hanging(&world, &[]);
    script(&world, HONEST, "");
    run(&world, &[]).says("the spec or the plan has changed since it began").says("  test -e 'src/1.txt'");
}
