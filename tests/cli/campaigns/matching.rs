use super::{agent, calls, check, checks, plan, project};

const OLD: &str = "package shop.cart\r\nimport org.mockito.mock\r\nval a = mock()\r\nval b = relaxed\r\n";

#[test]
fn the_pattern_goes_nothing_forbidden_comes_and_the_check_passes() {
    let sandbox = project(&[("core/io/src/ATest.kt", OLD), ("app/notes.md", OLD), ("app/BTest.kt", "fine\n")]);
    let verify = "echo {module} {class} && ! grep BROKEN {file}";
    let plan = plan(
        &sandbox,
        &["match", r"mockito\.mock$|mock\(", "--glob", "*.kt", "--verify", verify, "--forbid", "relaxed"],
        1,
        2,
    );
    assert_eq!(checks(&plan)[1], "echo :core:io shop.cart.ATest && ! grep BROKEN core/io/src/ATest.kt");
    check(&sandbox, &plan, 0).exits(1).says("still there: core/io/src/ATest.kt:3: val a = mock()");
    let cases = "1.1) rm core/io/src/ATest.kt;;\n1.2) echo relaxed relaxed > core/io/src/ATest.kt;;\n\
        1.3) echo BROKEN > core/io/src/ATest.kt;;\n1.4) echo relaxed > core/io/src/ATest.kt;;";
    sandbox.gatewalk(&agent(&sandbox, cases)).exits(0);
    assert_eq!(calls(&sandbox), "1 1 1 1");
    for (attempt, said) in [(2, "deleted or emptied"), (3, "forbidden: core/io/src/ATest.kt: `relaxed`"), (4, "BROKEN")]
    {
        assert!(sandbox.read(format!("../home/prompt-1.{attempt}")).contains(said), "{said}");
    }
}

#[test]
fn a_files_name_never_becomes_a_command() {
    let names = ["-n", "app/$(touch owned) it's.kt", "app/[id];touch owned.kt"];
    let sandbox = project(&[(names[0], "old"), (names[1], "old"), (names[2], "old"), ("a`b", "old")]);
    let opened = sandbox.gatewalk(&["tasks", "match", "old", "--verify", "cat \"{file}\" >> ~/read"]).exits(0);
    opened.says("3 tasks").says("warning: `` a`b `` does not read as one path");
    let run = agent(
        &sandbox,
        "1.1) echo 1 > ./-n;;\n2.1) for f in app/\\$*; do echo 2 > \"$f\"; done;;\n3.1) for f in app/\\[*; do echo 3 > \"$f\"; done;;",
    );
    sandbox.gatewalk(&run).exits(0);
    assert!(sandbox.read("../home/read").starts_with("1\n2\n3\n"));
    assert!(!sandbox.git(&["status", "--porcelain"]).contains("??"));
}

#[test]
fn mistakes_are_named() {
    let sandbox = project(&[("app/A.kt", "old")]);
    for (args, code, said) in [
        (&["mock("][..], 2, "unclosed group"),
        (&["x*"], 2, "matches the empty text"),
        (&["absent"], 0, "nothing to do"),
        (&["old", "--glob", "src/**"], 0, "no file matches `src/**`"),
        (&["old", "--instructions", "rules.md"], 1, "there is no file rules.md"),
    ] {
        sandbox.gatewalk(&[&["tasks", "match", "--verify", "test -d ."], args].concat()).exits(code).says(said);
    }
}
