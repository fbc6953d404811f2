//! Real ktlint and real Maven. `.ci/campaigns` installs them and runs these.

use super::{agent, calls, install};
use crate::common::{GATEWALK, Ran, Sandbox};

fn given(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run .ci/campaigns"))
}

fn with_jvm() -> Sandbox {
    let sandbox = Sandbox::new();
    for program in ["java", "mvn", "expr", "readlink", "which", "echo"] {
        std::os::unix::fs::symlink(which::which(program).unwrap(), sandbox.bin.join(program)).unwrap();
    }
    sandbox.write(".gitignore", "build/\ntarget/\n");
    sandbox.git(&["init", "-q", "--bare", "../remote.git"]);
    sandbox.git(&["remote", "add", "origin", "../remote.git"]);
    sandbox
}

fn call(sandbox: &Sandbox, program: &str, args: &[&str]) -> Ran {
    let repository = format!("-Dmaven.repo.local={}", given("GATEWALK_TEST_MAVEN_REPO"));
    let mut command = sandbox.command(program);
    // The JVM takes the home folder from the system, and these end before its optimising compiler pays.
    command.env("JAVA_TOOL_OPTIONS", format!("-XX:TieredStopAtLevel=1 -Duser.home={}", sandbox.home.display()));
    Ran::of(command.env("MAVEN_OPTS", repository).env("KTLINT", given("GATEWALK_TEST_KTLINT")).args(args))
}

/// Ships, and returns the remote's new branches once it is known that together they are the whole change.
fn ship(sandbox: &Sandbox, batch: &str) -> Vec<String> {
    sandbox.git(&["push", "-q", "origin", "main"]);
    let whole = sandbox.git(&["diff"]);
    call(sandbox, GATEWALK, &["ship", "--yes", "--push", "--batch", batch]).exits(0);
    assert_eq!(sandbox.git(&["diff"]), whole);
    sandbox.git(&["clone", "-q", "../remote.git", "../clone"]);
    let listed = sandbox.git(&["-C", "../remote.git", "branch", "--format=origin/%(refname:short)"]);
    let branches: Vec<_> = listed.lines().filter(|name| *name != "origin/main").map(String::from).collect();
    for branch in &branches {
        sandbox.git(&["-C", "../clone", "merge", "-q", "--no-edit", branch]);
    }
    assert_eq!(sandbox.git(&["-C", "../clone", "diff", "origin/main"]), whole);
    branches
}

/// Runs `command` on a branch of the clone, whose `main` has them all merged.
fn in_clone(sandbox: &Sandbox, branch: &str, command: &str) -> Ran {
    sandbox.git(&["-C", "../clone", "checkout", "-q", branch]);
    call(sandbox, "sh", &["-c", &format!("cd ../clone && {command}")])
}

#[test]
#[ignore = "needs a JVM and ktlint: .ci/campaigns"]
fn ktlint_findings_are_fixed_and_shipped() {
    let sandbox = with_jvm();
    sandbox.write("settings.gradle.kts", "include(\":app\", \":core\")\n");
    for (module, class) in [("app", "Cart"), ("app", "Till"), ("core", "Price")] {
        sandbox.write(format!("{module}/build.gradle.kts"), "version = \"1\"\n");
        sandbox.write(
            format!("{module}/src/{class}.kt"),
            format!("package shop\n\nclass {class} {{\n    val total=1;\n}}\n"),
        );
    }
    install(&sandbox);
    let ktlint =
        "java -jar $KTLINT --reporter=checkstyle,output=build/ktlint.xml --reporter=sarif,output=build/ktlint.sarif";
    call(&sandbox, "sh", &["-c", ktlint]).exits(1);
    let opened =
        call(&sandbox, GATEWALK, &["tasks", "lint", "build/ktlint.xml", "build/ktlint.sarif", "--verify", ktlint]);
    opened.exits(0).says("2 tasks for 6 findings");

    let fix = "sed -i '/Suppress/d; s/total=1;/total = 1/'";
    let cases = format!(
        "1.1) sed -i '1i @file:Suppress(\"ktlint\")' app/src/*.kt;;\n1.2) {fix} app/src/*.kt;;\n2.1) {fix} core/src/*.kt;;"
    );
    call(&sandbox, GATEWALK, &agent(&sandbox, &cases)).exits(0);
    assert_eq!(calls(&sandbox), "1 1 2");
    assert!(sandbox.read("../home/prompt-1.2").contains("suppressed, not fixed: app/src/Cart.kt"));

    let branches = ship(&sandbox, "2");
    assert_eq!(branches.len(), 2);
    in_clone(&sandbox, "main", "java -jar $KTLINT").exits(0);
    // Each branch is clean in its own module, and leaves the other's findings as they were.
    for (branch, (own, other)) in branches.iter().zip([("app/", "core/"), ("core/", "app/")]) {
        let linted = in_clone(&sandbox, branch, "java -jar $KTLINT --relative").exits(1).says(other);
        assert!(!linted.stdout.contains(own), "{linted:?}");
        assert!(!sandbox.git(&["-C", "../clone", "diff", "origin/main"]).contains("Suppress"));
    }
}

const PARENT: &str = "<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>";

#[test]
#[ignore = "needs a JVM, Maven and Maven Central: .ci/campaigns"]
fn failing_maven_tests_are_fixed_and_shipped() {
    let sandbox = with_jvm();
    let pom = |body: String| format!("<project><modelVersion>4.0.0</modelVersion>{body}</project>\n");
    let plugins = [("resources", "3.3.1"), ("compiler", "3.13.0"), ("surefire", "3.2.5")].map(|(name, version)| {
        format!("<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>")
    });
    sandbox.write("pom.xml", pom(format!(
        "{PARENT}<packaging>pom</packaging><modules><module>cart</module><module>till</module></modules>\
         <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties><build><plugins>{}</plugins></build>\
         <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>",
        plugins.concat()
    )));
    for module in ["cart", "till"] {
        sandbox.write(
            format!("{module}/pom.xml"),
            pom(format!("<parent>{PARENT}</parent><artifactId>{module}</artifactId>")),
        );
        let sum = "class Sum { static int of(int a, int b) { return a - b; } }";
        let test = "public class SumTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(3, Sum.of(1, 2)); } }";
        sandbox.write(format!("{module}/src/main/java/shop/Sum.java"), format!("package shop;\n{sum}\n"));
        sandbox.write(format!("{module}/src/test/java/shop/SumTest.java"), format!("package shop;\n{test}\n"));
    }
    install(&sandbox);
    call(&sandbox, "mvn", &["-B", "-q", "--fail-at-end", "test"]).exits(1);
    let verify = "mvn -B -q test -pl {module} -Dtest={class}";
    let reports = ["cart/target/surefire-reports", "till/target/surefire-reports/TEST-shop.SumTest.xml"];
    call(&sandbox, GATEWALK, &["tasks", "tests", reports[0], reports[1], "--verify", verify]).exits(0).says("2 tasks");

    let fix = |module| format!("sed -i 's/a - b/a + b/; s/@org.junit.Ignore //' {module}/src/*/java/shop/*");
    let ignore = "sed -i 's/@org/@org.junit.Ignore @org/' cart/src/test/java/shop/*";
    let run = agent(&sandbox, &format!("1.1) {ignore};;\n1.2) {};;\n2.1) {};;", fix("cart"), fix("till")));
    call(&sandbox, GATEWALK, &run).exits(0).says("Checking the module till: mvn -B -q test -pl till -am");
    assert!(sandbox.read("../home/prompt-1.2").contains("did not run: shop.SumTest adds"));
    let branches = ship(&sandbox, "1");
    assert_eq!(branches.len(), 2);
    for (branch, module) in branches.iter().zip(["cart", "till"]) {
        in_clone(&sandbox, branch, &format!("mvn -B test -pl {module}"))
            .exits(0)
            .says("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
    }
}
