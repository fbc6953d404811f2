use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{Failures, Finished, names_test, read};

/// What the real runner printed, in a project at `/shop`.
fn real(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/runners/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read_in(root: &Path, command: &str, output: &str) -> Failures {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, output).unwrap();
    let started = SystemTime::now() - Duration::from_secs(60);
    read(&Finished { command, root, files: &["app/build.gradle.kts"], log: log.path(), started }).unwrap()
}

fn printed(command: &str, output: &str) -> Failures {
    read_in(Path::new("/shop"), command, output)
}

const XCTEST: &str = "Test Case '-[Shop.CartTests testSums]' failed (0.003 seconds).\n\
    Test Case 'CartTests.testOk' passed (0.0 seconds)\n\t Executed 2 tests, with 3 failures (0 unexpected)";
const SWIFT_TESTING: &str = "✘ Test sums() failed after 0.001 seconds with 2 issues.\n\
    ✘ Suite Cart failed after 0.001 seconds with 2 issues.\n\
    ✘ Test run with 3 tests failed after 0.1 seconds with 2 issues.";

#[test]
fn each_runner_names_all_of_its_failures() {
    let pytest =
        ["TestCart::test_sum[a - b]", "test_clock", "test_db"].map(|name| format!("tests/test_old.py::{name}"));
    for (output, expected) in [
        (real("pytest"), pytest.join("|").as_str()),
        (real("unittest"), "test_u.Cart.test_err|test_u.Cart.test_sub (i=1)|test_u.Cart.test_sum"),
        (real("gradle"), "CartTest > loads (:test)|CartTest > sums (:test)"),
        (real("maven"), "shop.CartTest.loads|shop.CartTest.sums"),
        (real("cargo"), "tests::sum (--lib)"),
        (real("cargo-q"), "tests::sum (--lib)"),
        (real("cargo-all"), "pays (--test pay)|src/lib.rs - a (--doc)|tests::sum (--lib)"),
        (real("nextest"), "pays (shop::pay)|tests::sum (shop)"),
        (real("go"), "TestSum (shop/cart)|TestSum (shop/pay)|TestSum/two_items (shop/cart)"),
        (real("jest"), "a.jest.js › cart › sums"),
        (real("vitest"), "v.spec.mjs > cart > sums"),
        (real("mocha"), "cart > total > sums"),
        (real("node-tap"), "cart > sums (n.test.mjs)|clock (n.test.mjs)"),
        (real("node-spec"), "clock (n.test.mjs)|sums (n.test.mjs)"),
        (real("rspec"), "spec/cart_spec.rb > Cart sums"),
        (XCTEST.into(), "Shop.CartTests.testSums"),
        (SWIFT_TESTING.into(), "sums()"),
    ] {
        let failures = printed("check", &output);
        assert_eq!(failures.tests.keys().cloned().collect::<Vec<_>>().join("|"), expected);
        assert_eq!(failures.gap, None, "{expected}");
        let coloured: String = output.lines().map(|line| format!("\x1b[31m{line}\x1b[0m\r\n")).collect();
        assert_eq!(printed("check", &coloured), failures);
    }
}

#[test]
fn a_list_that_is_not_the_whole_story_says_so() {
    let lint = "* What went wrong:\nExecution failed for task ':lint'.\n> Lint found errors in the project\n";
    for (command, output, expected) in [
        ("check", "boom".into(), "names no failed test"),
        ("check", real("pytest").replace("2 failed", "3 failed"), "counts 4 failed tests and names 3"),
        ("check", real("unittest").replace("FAILED (", ""), "counts 0 failed tests and names 3"),
        ("check", real("pytest-x"), "stopped before"),
        ("check", real("nextest-ff"), "stopped before"),
        ("check", real("pytest-collect"), "built or loaded"),
        ("check", real("unittest-import"), "built or loaded"),
        ("check", real("jest-suite"), "built or loaded"),
        ("check", real("node-bad"), "built or loaded"),
        ("check", real("go") + "FAIL\tshop/tax [build failed]", "built or loaded"),
        ("check", real("go").replace("FAIL\nFAIL\tshop/pay", "panic: no\nFAIL\tshop/pay"), "stopped before"),
        ("check", real("cargo") + "error: test failed, to rerun pass `--test crash`", "stopped before"),
        ("check", real("vitest").replace("passed (2)", "passed (5)"), "stopped before"),
        ("check", real("gradle") + lint, "other than a test"),
        ("check", real("maven") + "\n[ERROR] Failed to execute goal a:maven-pmd-plugin:3:check", "other than a test"),
        ("check", real("jest") + "a.ts(1,1): error TS2322: no", "other than a test"),
        ("check", real("pytest") + "Found 2 errors.", "other than a test"),
        ("check", SWIFT_TESTING.replacen("2 issues", "1 issue", 1), "belong to no test"),
        ("go test -failfast ./...", real("go"), "first failure"),
        ("python -m unittest -f", real("unittest"), "first failure"),
        ("npm test", format!("> shop@1.0.0 test\n> mocha --bail\n{}", real("mocha")), "first failure"),
        ("pytest; ./lint", real("pytest"), "last step"),
    ] {
        let gap = printed(command, &output).gap.unwrap_or_default();
        assert!(gap.contains(expected), "{gap:?} for {command}: {output}");
    }
    assert_eq!(printed("cd app; ./gradlew check -x lint", &real("gradle")).gap, None);
}

#[test]
fn a_failure_in_the_middle_of_a_long_log_is_read() {
    let noise = format!("{}\n", "x".repeat(1 << 17)).repeat(9);
    assert_eq!(printed("check", &format!("{noise}{}{noise}", real("go"))), printed("check", &real("go")));
}

#[test]
fn later_parts_that_never_ran_are_noted() {
    for (command, output, expected) in [
        ("cargo test", real("cargo"), true),
        ("cargo test --no-fail-fast", real("cargo-all"), false),
        ("gradle test", real("gradle"), true),
        ("gradle test --continue", real("gradle"), false),
        ("mvn test", real("maven"), false),
        ("mvn test", real("maven") + "\n[INFO] app ........ SKIPPED", true),
        ("pytest && ruff check", real("pytest"), true),
        ("cd app && ruff check && pytest", real("pytest"), false),
    ] {
        assert_eq!(printed(command, &output).stopped_early, expected, "{command}");
    }
}

#[test]
fn only_reports_that_the_run_wrote_are_read() {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, name: &str, age: u64| {
        let file = root.path().join(path);
        let xml = format!(r#"<testsuite><testcase classname="shop.A" name="{name}"><failure/></testcase></testsuite>"#);
        gatewalk_sys::fs::write_atomic(&file, xml).unwrap();
        let file = std::fs::File::options().write(true).open(file).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    };
    write("app/build/test-results/test/TEST-a.xml", "sums[Cart@1b2c3d4e]", 0);
    write("app/build/test-results/test/TEST-b.xml", "stale", 600);
    write("node_modules/a/junit.xml", "foreign", 0);
    write("out/r.xml", "named", 0);
    let failures = read_in(root.path(), "check --junitxml=out/r.xml", "");
    assert_eq!(failures.tests.keys().collect::<Vec<_>>(), ["shop.A > named", "shop.A > sums[Cart@] (app)"]);
    assert_eq!(failures.gap, None);
    assert!(read_in(root.path(), "check", "9 tests completed, 2 failed").gap.is_some());
    std::fs::write(root.path().join("junit.xml"), "<testsuite><testcase").unwrap();
    assert!(read_in(root.path(), "check", "").gap.unwrap().contains("cannot be read"));
}

#[test]
fn a_task_names_a_test_by_its_name_class_or_file() {
    for (test, named, others) in [
        (
            "tests/test_old.py::TestCart::test_sum[a]",
            "Fix test_sum.|TestCart|pytest tests/test_old.py",
            "pytest tests|test_summary|a.py",
        ),
        (
            "shop.CartTest > sums() (app)",
            "--tests '*CartTest'|src/CartTest.kt|`sums`",
            "src/shop/Cart.kt|gradle :app:test",
        ),
        ("test_u.Cart.test_sub (i=1)", "test_u.py|test_sub", "python -m unittest"),
        ("TestSum/two_items (shop/cart)", "go test -run TestSum", "go test ./cart"),
        ("tests::pays (--test pay)", "tests/pay.rs|cargo test pays", "cargo test --tests|pay less"),
        ("src/a.test.js › adds two items", "make \"adds two items\" pass|src/a.test.js", "src/a.js|adds a button"),
    ] {
        named.split('|').for_each(|text| assert!(names_test(text, test), "{text}"));
        others.split('|').for_each(|text| assert!(!names_test(text, test), "{text}"));
    }
}
