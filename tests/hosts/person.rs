//! What only the person grants, by a command or in plain words. A typed approval is in the journey.

use crate::rig::{CART, Heard, Host, PRICE, Stage, plan};

in_every_host!(
    commit_lasts_one_turn,
    quick_lasts_one_turn,
    waive_passes_one_gate,
    approval_is_of_the_plan_shown,
    assent_approves_only_a_plan_just_shown,
    two_commands_in_one_message,
    unclear_words_allow_no_commit
);

fn commit_lasts_one_turn(host: Host) {
    let stage = Stage::new(host);
    stage.let_host_commit();
    stage.write(CART, "class Cart\n");

    let mut agent = stage.prompt(&host.typed("gw-commit the cart"));
    agent.heard().says("Gatewalk: git is allowed for this turn.");
    // Neither a subagent's prompt nor its report begins a new turn.
    agent.delegate("gw-investigator", |_| "Only the cart has changed.");
    agent.shell("git add -A && git commit -m 'Add the cart'").exits(0);
    agent.stop();
    assert_eq!(stage.git(&["log", "--format=%s"]), "Add the cart\nOpen the shop\n");

    let head = stage.head();
    let mut agent = stage.reply("Thanks.");
    agent.knows().says("git is allowed for this turn");
    agent.shell("git commit --allow-empty -m More").refused("git").says(&host.typed("gw-commit"));
    agent.shell("git log --oneline").exits(0).says("Add the cart");
    agent.stop();
    assert_eq!(stage.head(), head);
}

fn quick_lasts_one_turn(host: Host) {
    let stage = Stage::new(host);
    let long = "note(\"More than the lane takes.\")\n".repeat(81);

    let mut agent = stage.prompt(&host.typed("gw-quick explain the cart"));
    agent.heard().says("Gatewalk: the quick lane is open for this turn, without its limits.");
    agent.write(CART, &long).exits(0);
    agent.shell("gatewalk next").exits(0).says("Passed").says("The quick fix is finished");
    agent.stop();
    assert_eq!(stage.read(CART), long);

    let mut agent = stage.reply("And the price.");
    agent.write(PRICE, &long).refused("spec");
    agent.shell("gatewalk quick 'explain the price'").exits(0);
    // A copy could be the first half of a move, so these lines are other ones.
    let long = long.replace("More", "Longer");
    agent.write(PRICE, &long).refused("spec").says("more than a quick fix").says(&host.typed("gw-quick"));
    assert!(!stage.has(PRICE));
    agent.write(PRICE, "// In cents.\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("The quick fix is finished");
    agent.stop();
}

fn waive_passes_one_gate(host: Host) {
    let stage = Stage::new(host);
    stage.approve(&[("Add the cart", CART)]);

    let mut agent = stage.prompt("Go on.");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("start the `gw-reviewer` subagent");
    agent.shell("gatewalk waive review --why 'it is small'").refused("self");
    agent.stop();

    let mut agent = stage.reply(&host.typed("gw-waive review I read it myself"));
    agent.heard().says("Gatewalk: The review gate is waived");
    agent.shell("gatewalk next").exits(0).says("is done: 1 file changed");
    agent.stop();
    stage.person(&["report"]).exits(0).says("I read it myself");
}

fn approval_is_of_the_plan_shown(host: Host) {
    let stage = Stage::new(host);
    stage.propose(&[("Add the cart", CART)]);
    let approve = host.typed("gw-approve");

    let mut agent = stage.prompt(&format!("I will type {approve} later."));
    agent.heard().says("Gatewalk: Nothing was granted");
    agent.write(stage.status()["plan"].as_str().unwrap(), &plan(&[("Add the price", PRICE)])).exits(0);
    agent.stop();

    let mut agent = stage.prompt(&approve);
    agent.heard().says("Gatewalk: Nothing was granted").says("Task 1: Add the price");
    agent.write(PRICE, "class Price\n").refused("plan");
    agent.stop();
    assert_eq!(stage.status()["phase"], "approval");

    let agent = stage.reply(&approve);
    agent.heard().says("is approved. Task 1 (Add the price) has started.");
    agent.stop();
    assert_eq!(stage.status()["phase"], "implement");
}

fn assent_approves_only_a_plan_just_shown(host: Host) {
    let stage = Stage::new(host);
    stage.propose(&[("Add the cart", CART)]);
    stage.prompt("What is a cart?").stop();

    let mut agent = stage.reply("Yes, go ahead.");
    agent.heard().says("Gatewalk: Nothing was granted");
    agent.write(CART, "class Cart\n").refused("plan");
    agent.shell("gatewalk next").says("say yes");
    agent.stop();

    let mut agent = stage.reply("Yes, go ahead.");
    agent.heard().says("is approved. Task 1 (Add the cart) has started.");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("Passed");
    agent.stop();
}

fn two_commands_in_one_message(host: Host) {
    let stage = Stage::new(host);
    stage.let_host_commit();

    let mut agent = stage.prompt(&format!("{} add a cart, then {}", host.typed("gw-quick"), host.typed("gw-commit")));
    agent.heard().says("the quick lane is open for this turn").says("git is allowed for this turn");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("The quick fix is finished");
    agent.shell("git add -A && git commit -m 'Add the cart'").exits(0);
    agent.stop();
    assert_eq!(stage.git(&["log", "--format=%s"]), "Add the cart\nOpen the shop\n");
}

/// A headless host has nobody to ask, so the question has to stop the call and reach the model.
fn unclear_words_allow_no_commit(host: Host) {
    let stage = Stage::new(host);
    stage.let_host_commit();
    stage.write(CART, "class Cart\n");
    let head = stage.head();

    let mut agent = stage.prompt("commit if Anna agrees");
    let heard = agent.shell("git add -A && git commit -m 'Add the cart'");
    let heard = heard.says("it is not clear that the person has asked for").says(&host.typed("gw-commit"));
    if !host.is_codex() {
        heard.says("Allow it?")
    } else {
        heard.refused("git")
    };
    agent.stop();
    assert_eq!(stage.head(), head);
}
