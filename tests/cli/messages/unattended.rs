//! What the agents of a run are refused, what `next` says after a run, and what `ship` holds back.

use serde_json::json;

use super::project::project;
use super::transcript::Transcript;
use crate::common::{GATEWALK, Ran};
use crate::work::world::{Answer, World, task};

/// Runs the plan with a shell script for the workers, and a reviewer who always gives `verdict`.
fn run(world: &World, worker: &str, verdict: &str) -> Ran {
    let agent = format!(
        "cat > /dev/null; case $GATEWALK_ROLE in reviewer) echo VERDICT: {verdict};; \
        small|medium|large) {worker};; esac"
    );
    world.gatewalk(&["run", "--attempts", "1", "--agent-command", &agent])
}

#[test]
fn run_and_ship() {
    let (world, said) = (project("generic"), Transcript::default());
    for (situation, writable, line) in [
        ("A worker writes outside its task", r#"["src/a.txt"]"#, "touch src/b.txt"),
        ("A worker writes outside the project", r#"["src/a.txt"]"#, "touch ~/notes.txt"),
        ("A worker moves the work on", r#"["src/a.txt"]"#, "gatewalk next"),
        ("A run's reviewer writes", "[]", "touch src/a.txt"),
    ] {
        let mut hook = world.sandbox.command(GATEWALK);
        hook.args(["hook", "claude"]).env("GATEWALK_ROLE", "medium").env("GATEWALK_WRITABLE", writable);
        let payload = world.payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": line}}));
        said.hook(situation, Answer(Ran::fed(&mut hook, payload).exits(0).json()));
    }

    world.configure("[gates]\nhygiene = 'off'");
    world.plan(&(task(1, "src/1.txt") + &task(2, "src/2.txt")));
    run(&world, "echo ok ghp_$(printf %036d 7) > src/1.txt", "approve").exits(1);
    world.configure("");
    said.next("A run has given a task up", &world);
    said.command("A finished task holds a secret", &world, "ship --yes");
    world.configure("[gates]\nhygiene = 'off'");
    run(&world, "test $GATEWALK_TASK = 2 && echo ok > src/2.txt", "changes").exits(1);
    said.command("The final review has asked for changes", &world, "ship --yes");
    world.configure("[gates]\nhygiene = 'warn'\nreview = 'warn'");
    said.command("Both gates only warn", &world, "ship --yes");
    world.configure("");
    world.gatewalk(&["waive", "hygiene", "--why", "it is made up"]).exits(0);
    world.sandbox.git(&["init", "-q", "--bare", "../remote.git"]);
    world.sandbox.git(&["remote", "add", "origin", "../remote.git"]);
    said.command("One gate is waived for a branch that is to be pushed", &world, "ship --push --dry-run");
    said.assert_snapshot("run_and_ship", &world);
}

#[test]
fn job_of_a_run() {
    let (world, said) = (project("generic"), Transcript::default());
    world.plan(&(task(1, "src/1.txt") + &task(2, "src/2.txt")));
    let agent = "test $GATEWALK_TASK = 2 || exit 127; echo ok > src/2.txt";
    world.gatewalk(&["run", "--jobs", "2", "--agent-command", agent]).exits(1);
    world.prompt("Go on");
    world.edit("src/1.txt", "ok\n");
    said.next("A paused run has left the work of a job for the next task", &world);
    said.assert_snapshot("job_of_a_run", &world);
}

#[test]
fn fix_task_of_a_run() {
    let (world, said) = (project("generic"), Transcript::default());
    world.configure("[gates]\nhygiene = 'off'");
    world.plan(&(task(1, "src/1.txt") + &task(2, "src/2.txt")));
    run(&world, "echo ok ghp_$(printf %036d 7) > src/1.txt", "approve").exits(1);
    world.configure("");
    run(&world, "test $GATEWALK_TASK = 2 && echo ok > src/2.txt", "approve").exits(1);
    world.gatewalk(&["switch", "cart"]).exits(0);
    said.next("A run opened a task for what the gates refuse in the whole change, and left it undone", &world);
    said.assert_snapshot("fix_task_of_a_run", &world);
}

#[test]
fn after_a_run() {
    let (world, said) = (project("android"), Transcript::default());
    world.put("settings.gradle", "include ':app'\n");
    world.put("app/build.gradle", "");
    world.sandbox.commit_all("Add the build");
    world.configure("platform = 'android'\n[run]\nmodule_check = 'grep -rq fixed {dir}/src'");
    let first = task(1, "app/src/a.txt").replace("Done when", "Kind: ui\nDone when");
    world.plan(&(first + &task(2, "app/src/b.txt")));
    run(&world, "mkdir -p app/src; echo ok > app/src/a.txt", "approve").exits(1);
    world.prompt("Finish it by hand");
    world.gatewalk(&["switch", "cart"]).exits(0);
    world.configure("platform = 'android'\n[run]\nmodule_check = 'grep -rq fixed {dir}/src'\n[gates]\nreview = 'off'");
    world.edit("app/src/b.txt", "ok\n");
    said.next("The last task is finished by hand, and a module fails its check", &world);
    world.edit("app/src/b.txt", "ok, fixed\n");
    said.next("The run did a `Kind: ui` task, and there is no picture", &world);
    world.gatewalk(&["widen", "app/src/Cart.kt", "--why", "it shows the cart"]).exits(0);
    world.generate("app/src/Cart.kt", "@Composable fun Cart() {}\n");
    said.next("The change touches a composable, and there is no picture", &world);
    said.assert_snapshot("after_a_run", &world);
}
