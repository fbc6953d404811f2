//! The `api` gate, in the workflow.

use crate::common::Sandbox;
use crate::work::world::{SPEC, World, task};

#[test]
fn evidence_and_imports_are_held_to_the_pinned_version() {
    let sandbox = Sandbox::with_http();
    sandbox.write("settings.gradle", "");
    sandbox.write("app/build.gradle", "dependencies {\n api 'org.acme:http:2.0'\n api 'net.far:away:1'\n}");
    sandbox.gatewalk(&["init", "--yes", "--verify", "test -d ."]).exits(0);
    let world = World { root: sandbox.repo.clone(), sandbox, host: "claude", session: "one", agent: None };
    world.gatewalk(&["new", "Cart"]).exits(0);
    let cite = |lines: &str| {
        world.put(&world.document("spec"), &SPEC.replacen("None.", lines, 1));
        world.next()
    };
    cite("- `acme.http.Client.call` - artifact: org.acme:http:2.0\n- `acme.http.Client.stream` - artifact: org.acme:http:3.0")
        .exits(1)
        .says("the evidence for 2 APIs does not hold");
    cite("- `acme.http.Client.send()` - artifact: `org.acme:http:2.0`.\n- `far.Away` - artifact: net.far:away:1")
        .exits(0);
    world.gatewalk(&["report"]).says("**Unconfirmed:** the evidence for far.Away");

    let main = "app/src/main/kotlin/App.kt";
    world.put(&world.document("plan"), &task(1, main));
    world.next().exits(0);
    world.gatewalk(&["approve"]).exits(0);
    assert!(world.next().stdout.lines().any(|line| line.starts_with("  verified: `") && line.contains("send(")));
    world.put(main, "import acme.http.Legacy // ok\n");
    world.next().exits(1).says("api gate").says("App.kt:1: `acme.http.Legacy` is not in org.acme:http:2.0");
    world.put(main, "import acme.http.Client // ok\nimport far.Away\n");
    world.next().exits(0).says("`gw-reviewer`");
}
