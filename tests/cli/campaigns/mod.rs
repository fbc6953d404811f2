//! `gatewalk tasks`, with shell scripts for linters, test runners and agents.

mod formats;
mod lint;
mod matching;
mod modules;
mod real;
mod review;
mod testing;

use crate::common::{Ran, Sandbox};

/// Two Gradle modules. No Gradle is on PATH, so they get no check of their own.
fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let build =
        [(".gitignore", "build/\n"), ("settings.gradle", ""), ("app/build.gradle", ""), ("core/io/build.gradle", "")];
    build.iter().chain(files).for_each(|(path, content)| sandbox.write(path, content));
    install(&sandbox);
    sandbox
}

fn install(sandbox: &Sandbox) {
    sandbox.commit_all("Start");
    sandbox.gatewalk(&["init", "--yes", "--host", "claude", "--platform", "generic", "--verify", "test -d ."]).exits(0);
}

/// Opens a campaign, and returns its plan.
#[track_caller]
fn plan(sandbox: &Sandbox, args: &[&str], tasks: usize, findings: usize) -> String {
    let opened = sandbox.gatewalk(&[&["tasks", "--json"], args].concat()).exits(0).json();
    assert_eq!((&opened["tasks"], &opened["findings"]), (&tasks.into(), &findings.into()), "{opened}");
    assert_eq!(sandbox.gatewalk(&["status", "--json"]).json()["phase"], "approval");
    sandbox.read(opened["plan"].as_str().unwrap())
}

fn checks(plan: &str) -> Vec<&str> {
    plan.lines().filter_map(|line| line.strip_prefix("Verify: ")).map(|line| line.trim_matches(['`', ' '])).collect()
}

/// Runs the plan's `at`th check, from 0.
fn check(sandbox: &Sandbox, plan: &str, at: usize) -> Ran {
    let line = checks(plan)[at].replacen("gatewalk", crate::common::GATEWALK, 1);
    Ran::of(sandbox.command("bash").args(["-c", &line]))
}

/// `cases` are `case` arms over `TASK.ATTEMPT`. Each prompt is kept as `~/prompt-TASK.ATTEMPT`.
fn agent(sandbox: &Sandbox, cases: &str) -> [&'static str; 4] {
    let script = format!(
        "[ $GATEWALK_ROLE = supervisor ] && exit\necho $GATEWALK_TASK >> ~/calls\n\
         step=$GATEWALK_TASK.$(grep -cx $GATEWALK_TASK ~/calls)\ncat > ~/prompt-$step\ncase $step in\n{cases}\nesac\n"
    );
    sandbox.write("../home/agent.sh", script);
    ["run", "--no-review", "--agent-command", "sh ~/agent.sh"]
}

fn calls(sandbox: &Sandbox) -> String {
    sandbox.read("../home/calls").lines().collect::<Vec<_>>().join(" ")
}
