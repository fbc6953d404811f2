//! The `api` gate, in the workflow.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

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
        .exits(0)
        .says("could not confirm the evidence for far.Away: net.far:away:1 is not in");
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
    assert!(world.read(&world.state_file("task-1-review.md")).contains("Unconfirmed: the evidence for far.Away"));
}

/// The wrapper is a stand-in that writes what our init script writes; `views::real::compose` runs Gradle itself.
#[test]
fn a_gradle_check_tells_each_source_sets_classpath_and_its_errors_get_the_real_names() {
    let sandbox = Sandbox::with_http();
    sandbox.publish("org.acme:fake:1", &["acme.mock.Server send"], &[]);
    let jar = |name: &str| sandbox.home.join(format!(".m2/repository/org/acme/{name}"));
    let (http, mock) = (jar("http/2.0/http-2.0.jar"), jar("fake/1/fake-1.jar"));
    let scope = |name: &str, files| json!({"name": name, "files": files, "absent": []});
    let report = json!({"folder": sandbox.repo.join("app"), "others": [],
        "files": [{"artifact": "org.acme:http:2.0", "file": http}, {"artifact": "org.acme:fake:1", "file": mock}],
        "scopes": [scope("compileClasspath", json!([http])), scope("testCompileClasspath", json!([http, mock]))]});
    let main = "app/src/main/kotlin/App.kt";
    let wrapper = format!(
        "#!/bin/sh\necho \"$*\" >> ~/calls\n\
         for a; do case $a in -PgatewalkReports=*) echo '{report}' > \"${{a#*=}}/p.json\"; exit;; esac; done\n\
         ! grep -q Clients {main} || {{ echo \"e: file://$PWD/{main}:1:1 Unresolved reference 'Clients'.\"; exit 1; }}\n"
    );
    for (file, text) in [("settings.gradle", ""), ("app/build.gradle", ""), (main, "package shop.app\n")] {
        sandbox.write(file, text);
    }
    sandbox.write("gradlew", wrapper);
    sandbox.write(".gitignore", "build/\n");
    sandbox.write("app/build/generated/source/stubs/client/Api.kt", "");
    sandbox.gatewalk(&["init", "--yes", "--verify", "sh gradlew check"]).exits(0);
    fs_err::set_permissions(sandbox.repo.join("gradlew"), std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.commit_all("Start");

    sandbox.write(main, "package shop.app\nval a = Clients()\n");
    sandbox.gatewalk(&["verify"]).exits(1).says("no `Clients`; the nearest names are acme.http.Client");
    let imports = "import acme.mock.Server\nimport far.Away\nimport shop.db.Queries\nimport stubs.client.Api\n\
                   import java.util.List\nimport acme.http.Client\n";
    sandbox.write(main, format!("package shop.app\n{imports}"));
    sandbox.write("app/src/test/kotlin/AppTest.kt", imports);
    let checked = sandbox.gatewalk(&["api", "check"]).exits(1).says("3 refused");
    checked
        .says(
            "App.kt:2: `acme.mock.Server` is in org.acme:fake:1, which the `main` source set of app does not depend on",
        )
        .says("AppTest.kt:2: no library of the `test` source set of app has the package `far`");
    sandbox.gatewalk(&["api", "Server"]).exits(0).says("// on the classpath of the tests of `app`");
    sandbox.gatewalk(&["api", "Server", "--module", main]).exits(0).says("// only the tests of `app` can use it");
    sandbox.gatewalk(&["api", "Server", "--module", "ap"]).exits(0).says("what ap can use is not known");
    assert_eq!(sandbox.home_of("send"), "org.acme:http:2.0 resolved");
    sandbox.gatewalk(&["verify"]).exits(0);
    assert_eq!(sandbox.read(sandbox.home.join("calls")).matches("--offline").count(), 1);
}
