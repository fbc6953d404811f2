//! The short cuts that agents take to get to "done" are caught.

use crate::rig::{CART, Heard, Host, PRICE, Stage, plan};

in_every_host!(a_check_that_is_made_easier, a_check_that_cannot_fail, done_with_tasks_left);

const TEST: &str = "src/test/CartTest.kt";
const CASES: &str = "class CartTest {\n    @Test\n    fun sums() {\n        assertEquals(3, sum())\n    }\n}\n";

fn a_check_that_is_made_easier(host: Host) {
    let stage = Stage::new(host);
    stage.write(stage.root.join(TEST), CASES);
    let mut agent = stage.prompt("Get the build green.");
    agent.shell("gatewalk quick 'the build'").exits(0);
    for (file, text) in [
        ("check.sh", "exit 0\n".into()),
        (TEST, CASES.replace("assertEquals(3, sum())", "sum()")),
        (TEST, format!("@Ignore\n{CASES}")),
    ] {
        agent.shell("gatewalk restore check.sh src/test");
        agent.write(file, &text).exits(0);
        agent.shell("gatewalk next").exits(1).refused("review").says("makes a check easier").says(file);
    }
    agent.try_to_stop("Done!").refused("review");
    agent.shell("gatewalk next --weakens 'it needs a device'").exits(1).says("start the `gw-reviewer` subagent");
    agent.delegate("gw-reviewer", |reviewer| {
        reviewer.knows().says("it needs a device");
        "VERDICT: approve"
    });
    agent.shell("gatewalk next").exits(0).says("The quick fix is finished");
    let shown = agent.stop();
    // `codex exec` shows no hook's message.
    if !host.is_codex() {
        shown.says("Flagged: src/test/CartTest.kt:1");
    }
}

fn a_check_that_cannot_fail(host: Host) {
    let stage = Stage::new(host);
    let mut agent = stage.prompt("Add a cart.");
    let document = agent.shell("gatewalk new Cart --short").exits(0).path(".gatewalk/plans/");
    let tasks = plan(&[("Add the cart", CART)]).replace("sh check.sh", "true");
    agent.write(&document, &tasks.replace("# Cart\n", "# Cart\n## Problem\nThere is none.\n")).exits(0);
    agent.shell("gatewalk next").exits(1).says("`Verify` cannot fail");
    agent.stop();
}

fn done_with_tasks_left(host: Host) {
    let stage = Stage::new(host);
    stage.approve(&[("Add the cart", CART), ("Add the price", PRICE)]);
    let mut agent = stage.prompt("Go on.");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next").exits(0);
    agent.try_to_stop("All done!").refused("verify").says("the change is not done");
    let shown = agent.stop();
    if !host.is_codex() {
        shown.says("The change is not done: 1 of 2 tasks");
    }
}
