//! The check of every touched module, after the last task.

use super::{agent, calls, plan, project};
use crate::common::Sandbox;

/// Its wrapper fails for a module whose sources say `BROKEN`.
fn migrating() -> Sandbox {
    let wrapper = "#!/bin/sh\n[ $1 != --offline ] || exit\necho $1 >> ~/built\ndir=$(echo ${1%:test} | tr : /)\n! grep -r BROKEN .$dir/src\n";
    let files =
        [("app/src/A.kt", "old"), ("core/io/src/B.kt", "old"), ("lib/build.gradle", ""), ("lib/src/C.kt", "BROKEN")];
    let sandbox = project(&[&files[..], &[("gradlew", wrapper)]].concat());
    crate::common::Ran::of(sandbox.command("chmod").args(["+x", "gradlew"])).exits(0);
    plan(&sandbox, &["match", "old", "--verify", "test -d ."], 2, 2);
    sandbox
}

const BREAK_BOTH: &str = "1.1) echo BROKEN > app/src/A.kt;;\n2.1) echo BROKEN > core/io/src/B.kt;;";

#[test]
fn each_failing_module_becomes_a_task_and_all_are_checked_again() {
    let sandbox = migrating();
    let run =
        agent(&sandbox, &format!("{BREAK_BOTH}\n3.1) echo new > app/src/A.kt;;\n4.1) echo new > core/io/src/B.kt;;"));
    sandbox
        .gatewalk(&run)
        .exits(0)
        .says("./gradlew {module}:test")
        .says("Round 1: a task is open for each of `app`, `core/io`");
    assert_eq!(calls(&sandbox), "1 2 3 4");
    assert!(sandbox.read("../home/prompt-4.1").contains("core/io/src/B.kt:BROKEN"));
    assert_eq!(sandbox.read("../home/built"), ":app:test\n:core:io:test\n:app:test\n:core:io:test\n:app:test\n");
}

#[test]
fn modules_that_keep_breaking_each_other_end_the_run() {
    let sandbox = migrating();
    let config = sandbox.read(".gatewalk/config.toml");
    // Whichever module was edited last is the one that passes.
    sandbox.write(".gatewalk/config.toml", config + "\n[run]\nmodule_check = '[ $(cat ~/last) = {dir} ]'\n");
    let edit = "echo $step > $dir/src/Fix.kt; echo $dir > ~/last";
    let cases = format!("{BREAK_BOTH}\n[357].1) dir=app; {edit};;\n[46].1) dir=core/io; {edit};;");
    sandbox.write("../home/last", "core/io");
    sandbox.gatewalk(&agent(&sandbox, &cases)).exits(1).says("modules still fail after 3 rounds");
    assert_eq!(calls(&sandbox), "1 2 3 4 5");
}

#[test]
fn a_module_check_that_cannot_be_filled_in_is_refused_before_any_task() {
    let sandbox = migrating();
    let config = sandbox.read(".gatewalk/config.toml");
    sandbox.write(".gatewalk/config.toml", config + "\n[run]\nmodule_check = 'test --tests {class}'\n");
    sandbox.gatewalk(&agent(&sandbox, BREAK_BOTH)).exits(1).says("there is no {class} to fill in");
    assert!(!sandbox.home.join("calls").exists());
}
