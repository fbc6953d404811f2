//! Our retracing against R8's own, on code that R8 has shrunk.

use std::path::Path;

use crate::common::{Ran, Sandbox};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/r8/Shop.java");
const RULES: &str = "-keep class com.shop.Shop { public static void main(java.lang.String[]); }\n\
    -keepattributes SourceFile,LineNumberTable\n-renamesourcefileattribute SourceFile\n-allowaccessmodification\n";

#[test]
#[ignore = "needs a JDK and R8; .ci/jvm provides both"]
fn every_frame_and_exception_is_retraced_as_r8_does() {
    let (sandbox, [r8, jdk]) =
        (Sandbox::new(), ["GATEWALK_TEST_R8", "GATEWALK_TEST_JDK"].map(|it| std::env::var(it).unwrap()));
    let tool = |name: &str, args: &[&str]| {
        let home = format!("{}-Duser.home={}", if name == "java" { "" } else { "-J" }, sandbox.home.display());
        Ran::of(sandbox.command(Path::new(&jdk).join("bin").join(name)).arg(home).args(args)).exits(0).stdout
    };
    sandbox.write("rules.pro", RULES);
    tool("javac", &["-Xlint:all", "-Werror", "--release", "8", "-d", "classes", SOURCE]);
    tool("jar", &["cf", "in.jar", "-C", "classes", "."]);
    let shrink =
        ["--release", "--classfile", "--lib", &jdk, "--pg-conf", "rules.pro", "--pg-map-output", "mapping.txt"];
    tool("java", &[&["-cp", &r8, "com.android.tools.r8.R8"], &shrink[..], &["--output", "out.jar", "in.jar"]].concat());
    let (traces, mut inlined) = (tool("java", &["-cp", "out.jar", "com.shop.Shop"]), 0);
    let traces: Vec<_> = traces.split_terminator("\n\n").collect();
    assert_eq!(traces.len(), 10);
    for trace in traces.iter().flat_map(|trace| [trace.to_string(), trace.replace('(', " (")]) {
        sandbox.write("trace.txt", &trace);
        let theirs = tool("java", &["-cp", &r8, "com.android.tools.r8.retrace.Retrace", "mapping.txt", "trace.txt"]);
        inlined += usize::from(theirs.lines().count() > trace.lines().count());
        let line = |line: &str| match line.trim().strip_prefix("at ") {
            Some(frame) => frame.rsplit('/').next().unwrap().replace(" (", "("),
            None => line.trim_start_matches("Caused by: ").split(':').next().unwrap().into(),
        };
        let theirs: Vec<_> = theirs.lines().filter(|line| !line.contains("... ")).map(line).collect();
        let ran = sandbox.gatewalk(&["crash", "trace.txt", "--mapping", "mapping.txt", "--json"]).exits(0);
        let (report, mut ours) = (ran.json(), Vec::new());
        for stack in report["stacks"].as_array().unwrap() {
            ours.push(stack["name"].as_str().unwrap().to_owned());
            for frame in stack["frames"].as_array().unwrap() {
                let [class, method, file] =
                    ["class", "method", "file"].map(|key| frame[key].as_str().unwrap_or("Unknown Source"));
                ours.push(format!(
                    "{class}.{method}({file}{})",
                    frame["line"].as_u64().map(|it| format!(":{it}")).unwrap_or_default()
                ));
            }
        }
        assert_eq!(ours, theirs, "{trace}");
        assert!(!ran.stdout.contains("another build"), "{ran:?}");
    }
    assert!(inlined >= 8, "R8 has inlined in only {inlined} traces");
}
