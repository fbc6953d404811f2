//! Each way in which a check can end.

use serde_json::json;

use super::project::project;
use super::transcript::Transcript;
use crate::work::world::task;

#[test]
fn checks() {
    let (world, said) = (project("generic"), Transcript::default());
    // The task's check is a script outside the project, so each situation can bring its own.
    let check = |script: &str| world.put("../home/check", script);
    let plan = task(1, "src/a.txt").replace("Files: `src/a.txt`", "Files: `src/*`");
    world.begin(&plan.replace("grep -q ok 'src/a.txt'", ". ~/check"));
    world.edit("src/a.txt", "ok\n");
    let write =
        json!({"tool_name": "Write", "tool_input": {"file_path": world.root.join("src/a.txt"), "content": "x"}});
    world.put("../home/write.json", &world.payload("PreToolUse", write));

    check("echo 'CartTest > keeps FAILED'; exit 2");
    said.next("The check fails", &world);
    said.command("The same, asked with `verify`", &world, "verify");
    check("echo 'test result: ok. 0 passed; 0 failed'");
    said.next("The check runs no test", &world);
    said.command("No test, asked with `verify`", &world, "verify");
    for (situation, script) in [
        ("The check is ended by a signal", "kill -9 $$"),
        ("The check cannot start", "echo 'SDK location not found'; exit 1"),
        ("The job that runs the check dies", "kill -9 $PPID"),
        ("Each run of the check writes another file", "echo x >> ~/runs; touch src/out$(grep -c x ~/runs)"),
        ("An agent edits during every run of the check", "gatewalk hook claude < ~/write.json; echo ok >> src/a.txt"),
    ] {
        check(script);
        said.next(situation, &world);
    }

    check("until test -e ~/go; do sleep 0.02; done");
    said.command("The check outlasts the wait", &world, "next --wait 0");
    world.put("../home/go", "");
    said.command("The check passes", &world, "verify");
    said.command("It is asked for again", &world, "verify");

    world.edit("src/a.txt", "ok, again\n");
    world.put(".gatewalk/config.toml", "[verify]\ntimeout = '50ms'\n");
    check("sleep 60");
    said.next("The check times out", &world);
    world.types("gw-waive", "verify the server is down");
    said.next("The person has waived the checks", &world);
    said.assert_snapshot("checks", &world);
}
