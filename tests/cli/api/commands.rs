//! Look-ups by hand, `api diff`, and what `api sync` does around the build tool.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::archives::{jar, zip};
use crate::common::Sandbox;

#[test]
fn a_missing_symbol_gets_the_nearest_names() {
    let sandbox = Sandbox::with_http();
    let look = |symbol| sandbox.gatewalk(&["api", symbol, "--artifact", "org.acme:http:2.0"]);
    look("Client.send").exits(0).says("// org.acme:http:2.0 (chosen)").says("fun send()");
    look("Client.sendAll").exits(1).says("there is no usable `Client.sendAll`").says("nearest: acme.http.Client.send");
    look("Client.toString").exits(1).says("is unknown");
    look("java.util.List").exits(1).says("the JDK's own classes are not read");
}

#[test]
fn libraries_can_be_named_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.gatewalk(&["api", "A"]).exits(1).says("--artifact G:A:V or --jar FILE");
    sandbox.write("a.jar", jar(&["a.A"]));
    sandbox.write("b.jar", "damaged");
    sandbox.gatewalk(&["api", "A", "--jar", "b.jar", "--jar", "a.jar"]).exits(0).says("import a.A").says("skipped");
    sandbox.gatewalk(&["api", "B", "--jar", "b.jar"]).exits(1).says("is unknown");
    sandbox.gatewalk(&["api", "A", "--jar", "c.jar"]).exits(2);
    sandbox.gatewalk(&["api", "A", "--artifact", "a:b"]).exits(2).says("GROUP:NAME:VERSION");
    sandbox.gatewalk(&["api", "A", "--artifact", "a:b:1"]).exits(1).says("fetch: mvn dependency:get -Dartifact=a:b:1");
    // What a multiplatform library publishes under its plain name.
    sandbox.in_maven_cache("a:b:1", ".jar", zip(&[("commonMain/manifest".into(), Vec::new())]));
    sandbox.gatewalk(&["api", "A", "--artifact", "a:b:1"]).exits(1).says("-Dartifact=a:b-jvm:1");
    sandbox.publish("a:b-jvm:1", &["a.A"], &[]);
    sandbox.gatewalk(&["api", "A", "--artifact", "a:b:1"]).exits(0).says("a:b-jvm:1");
}

#[test]
fn source_comes_from_the_sources_jar() {
    let sandbox = Sandbox::with_http();
    let source = || sandbox.gatewalk(&["api", "Client.send", "--source", "--artifact", "org.acme:http:2.0"]);
    source().exits(1).says("org.acme:http:2.0:jar:sources").says("fun send()");
    let text =
        "package acme.http;\npublic abstract class Client {\n  /** Sends it. */\n  public abstract void send();\n}\n";
    sandbox.in_gradle_cache(
        "org.acme:http:2.0",
        "http-2.0-sources.jar",
        zip(&[("acme/http/Client.java".into(), text.into())]),
    );
    source().exits(0).says("Sends it.");
}

#[test]
fn diff_compares_two_cached_versions() {
    let sandbox = Sandbox::with_http();
    sandbox.gatewalk(&["api", "diff", "org.acme:http:1.0", "2.0"]).exits(0).says("removed acme.http.Legacy");
    let one = sandbox.gatewalk(&["--json", "api", "diff", "org.acme:http:2.0", "3.0", "Client.stream"]).exits(0).json();
    assert_eq!(one["difference"]["added"][0]["name"], "acme.http.Client.stream");
    sandbox.gatewalk(&["api", "--json", "diff", "org.acme:http:2.0", "3.0"]).exits(0).says("\"added\"");
    sandbox.write("build.gradle", "");
    let used = |source: &str| {
        sandbox.write("src/main/kotlin/App.kt", source);
        sandbox.gatewalk(&["api", "diff", "org.acme:http:1.0", "2.0", "--used"])
    };
    used("import acme.http.Legacy\n").exits(0).says("1 removed, 0 changed, 0 added");
    used("import acme.other.Legacy\n").exits(0).says("0 removed, 0 changed, 0 added");
    sandbox.gatewalk(&["api", "diff", "org.acme:http:2.0", "9"]).exits(1).says("-Dartifact=org.acme:http:9");
}

/// The wrapper is a stand-in that writes what our init script writes; `projects` runs Gradle itself.
#[test]
fn a_sync_holds_until_a_build_file_changes() {
    let sandbox = Sandbox::with_http();
    let script = "dependencies { api 'org.acme:http:2.0' }";
    sandbox.write("build.gradle", script);
    sandbox.gatewalk(&["api", "sync"]).exits(1).says("`gradle` is not on PATH");
    let wrapper = |body: &str| {
        sandbox.write("gradlew", format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(sandbox.repo.join("gradlew"), std::fs::Permissions::from_mode(0o755)).unwrap();
    };
    let file = sandbox.home.join(".m2/repository/org/acme/http/3.0/http-3.0.jar");
    let report = json!({"folder": sandbox.repo, "others": [], "files": [{"artifact": "org.acme:http:3.0", "file": file}],
        "scopes": [{"name": "compileClasspath", "files": [file], "absent": ["a.b:c:1"]}]});
    wrapper(&format!("for a; do case $a in -PgatewalkReports=*) echo '{report}' > \"${{a#*=}}/p.json\";; esac; done"));
    sandbox.gatewalk(&["api", "sync"]).exits(0).says("Resolved 1 archive").says("unknown: a.b:c:1");

    wrapper("touch ran; echo 'FAILURE: no licence'; exit 1");
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:3.0 resolved");
    sandbox.write("build.gradle", format!("{script}\n// changed"));
    sandbox.gatewalk(&["api", "Client"]).exits(0).says("2.0 (declared)").says("the last sync is out of date");
    assert!(!sandbox.repo.join("ran").exists(), "only a sync runs the build");
    sandbox.gatewalk(&["api", "sync"]).exits(1).says("FAILURE: no licence").says("sync.log");
    sandbox.write("build.gradle", script);
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:3.0 resolved");
}

#[test]
fn the_common_part_of_a_multiplatform_library_is_not_taken_for_the_whole() {
    let sandbox = Sandbox::new();
    let common = super::archives::zip(&[("META-INF/kotlin-project-structure-metadata.json".into(), Vec::new())]);
    sandbox.in_maven_cache("org.acme:flow:1", ".jar", common);
    let marker = "<!-- do_not_remove: published-with-gradle-metadata -->";
    sandbox.in_maven_cache("org.acme:flow:1", ".pom", super::pom("org.acme:flow:1", marker));
    sandbox.write("build.gradle", "dependencies { api 'org.acme:flow:1' }");
    assert_eq!(sandbox.look_up("Stream", 1)["fetch"][1], "mvn dependency:get -Dartifact=org.acme:flow-jvm:1");
    sandbox.publish("org.acme:flow-jvm:1", &["acme.Stream"], &[]);
    assert_eq!(sandbox.home_of("Stream"), "org.acme:flow-jvm:1 declared");
}

#[test]
fn the_fetch_command_suits_googles_libraries_and_boms() {
    let sandbox = Sandbox::new();
    let fetch = |artifact| sandbox.gatewalk(&["api", "A", "--artifact", artifact]).exits(1);
    fetch("androidx.room:room-runtime:2.8.3")
        .says("-DremoteRepositories=https://maven.google.com")
        .says("room-runtime:2.8.3:aar || mvn ")
        .says("room-runtime:2.8.3:jar\n");
    fetch("org.acme:acme-bom:1").says("fetch: mvn dependency:get -Dartifact=org.acme:acme-bom:1:pom\n");
}

#[test]
fn a_member_of_a_value_whose_class_cannot_be_read_is_unknown() {
    let jar = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/kotlin/shop.jar");
    let answer = Sandbox::new().gatewalk(&["api", "Cart.owner.length", "--jar", jar]).exits(1);
    answer.says("is unknown").says("do not tell the class of `shop.Cart.owner`");
}
