use super::{agent, calls, check, checks, plan, project};
use crate::common::{Ran, Sandbox};

/// Each line of a test's file is a case: its name, then `fail`, `skip`, or `lib` to fail as long as the library does.
const RUNNER: &str = r#"for file in app/src/test/shop/*Test.kt; do
  class=shop.$(basename $file .kt); mkdir -p app/build/results
  { echo "<testsuite name='$class'>"
  while read -r name how; do
    echo "<testcase classname='$class' name='$name'>"
    case $how in
      fail) echo '<failure message="no"/>';;
      skip) echo '<skipped/>';;
      lib) grep -q ok core/io/src/shop/io/Disk.kt || printf '<error><![CDATA[Full\n\tat shop.io.Disk.<init>(Disk.kt:3)]]></error>';;
    esac
    echo '</testcase>'
  done < $file
  echo '</testsuite>'; } > app/build/results/TEST-$class.xml
done; exit 1"#;

fn tested(cart: &str, till: &str) -> Sandbox {
    let sandbox = project(&[
        ("app/src/test/shop/CartTest.kt", cart),
        ("app/src/test/shop/TillTest.kt", till),
        ("core/io/src/shop/io/Disk.kt", ""),
    ]);
    sandbox.write("../home/test.sh", RUNNER);
    Ran::of(sandbox.command("sh").arg("../home/test.sh")).exits(1);
    sandbox.write("app/build/results/summary.xml", "<summary/>");
    sandbox
}

const TASKS: [&str; 4] = ["tests", "app/build/results", "--verify", "sh ~/test.sh {module} {class}"];

#[test]
fn the_failing_tests_must_run_and_pass() {
    let sandbox = tested("adds fail\nempties\n", "opens\n");
    let plan = plan(&sandbox, &TASKS, 1, 1);
    assert!(checks(&plan)[0].ends_with("-- 'sh ~/test.sh :app shop.CartTest'"));
    for (cart, till, said) in [
        ("adds fail\n", "opens\n", "fails: shop.CartTest adds: no"),
        ("adds skip\n", "opens\n", "did not run: shop.CartTest adds"),
        ("empties\n", "opens\n", "did not run: shop.CartTest adds"),
        ("adds\nempties fail\n", "opens\n", "fails: shop.CartTest empties"),
        ("adds\n", "opens fail\n", "fails: shop.TillTest opens"),
    ] {
        sandbox.write("app/src/test/shop/CartTest.kt", cart);
        sandbox.write("app/src/test/shop/TillTest.kt", till);
        check(&sandbox, &plan, 0).exits(1).says(said);
    }
    sandbox.write("app/src/test/shop/TillTest.kt", "opens\n");
    check(&sandbox, &plan, 0).exits(0);
    sandbox.git(&["rm", "-qf", "app/src/test/shop/CartTest.kt"]);
    check(&sandbox, &plan, 0).exits(1).says("stale report");
}

#[test]
fn a_class_that_could_not_start_is_done_once_its_tests_pass() {
    let sandbox = tested("initializationError fail\n", "opens\n");
    let plan = plan(&sandbox, &TASKS, 1, 1);
    sandbox.write("app/src/test/shop/CartTest.kt", "");
    check(&sandbox, &plan, 0).exits(1).says("did not run");
    sandbox.write("app/src/test/shop/CartTest.kt", "adds\n");
    check(&sandbox, &plan, 0).exits(0);
}

#[test]
fn a_fix_that_changes_only_tests_is_flagged() {
    let sandbox = tested("adds fail\n", "opens\n");
    plan(&sandbox, &TASKS, 1, 1);
    sandbox.gatewalk(&agent(&sandbox, "1.1) echo adds > app/src/test/shop/CartTest.kt;;")).exits(0);
    sandbox.gatewalk(&["report"]).says("**Flagged** in task 1: the fix changes only tests");
}

#[test]
fn one_cause_behind_two_classes_costs_one_agent() {
    let sandbox = tested("adds lib\n", "opens lib\n");
    let plan = plan(&sandbox, &TASKS, 2, 2);
    assert!(plan.contains("Files: `app/src/test/shop/CartTest.kt`, `app/**`, `core/io/**`"), "{plan}");
    sandbox.gatewalk(&agent(&sandbox, "1.2) echo ok > core/io/src/shop/io/Disk.kt;;")).exits(0);
    assert_eq!(calls(&sandbox), "1 1");
}
