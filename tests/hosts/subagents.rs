//! What subagents are handed, what they may do, and whose verdict counts.

use crate::rig::{APPROVE, CART, Heard, Host, REPOSITORY, Stage};

in_every_host!(each_is_handed_its_work, only_the_required_reviewer_counts);

fn each_is_handed_its_work(host: Host) {
    let stage = Stage::new(host);
    stage.approve(&[("Add the repository", REPOSITORY)]);
    let mut agent = stage.prompt("Go on.");

    agent.delegate("gw-investigator", |investigator| {
        investigator.heard().says(stage.status()["spec"].as_str().unwrap());
        investigator.shell(&format!("touch {REPOSITORY}")).refused("roles");
        "There is no repository yet."
    });
    assert!(!stage.has(REPOSITORY));

    agent.delegate("gw-implementer", |implementer| {
        implementer.heard().says("Your brief").says("# Task 1 of 1: Add the repository").says("(end of examples/");
        implementer.write(REPOSITORY, &"class CartRepository\n".repeat(6)).exits(0);
        "Written."
    });

    agent.shell("gatewalk next").exits(0);
    agent.delegate("gw-reviewer", |reviewer| {
        reviewer.heard().says("Your review package").says("+class CartRepository");
        reviewer.shell(&format!("echo 'class Better' > {REPOSITORY}")).refused("roles");
        reviewer.shell("gatewalk next").refused("roles");
        reviewer.read(REPOSITORY).exits(0).says("class CartRepository");
        APPROVE
    });
    agent.shell("gatewalk next").exits(0).says("is done: 1 file changed");
    agent.stop();
}

fn only_the_required_reviewer_counts(host: Host) {
    let stage = Stage::new(host);
    stage.approve(&[("Add the cart", CART)]);
    let mut agent = stage.prompt("Go on.");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("start the `gw-reviewer` subagent");

    agent.delegate_cheaply("gw-reviewer").refused("review");
    agent.delegate("gw-implementer", |_| APPROVE);
    agent.delegate("gw-reviewer-light", |reviewer| {
        let least = if host == Host::Claude { "haiku" } else { "low" };
        assert!(reviewer.setting().contains(least), "{}", reviewer.setting());
        APPROVE
    });
    agent.shell("gatewalk next").says("The verdict of `gw-reviewer-light` does not count");
    assert_eq!(stage.status()["reviewer"], "gw-reviewer");

    agent.delegate("gw-reviewer", |reviewer| {
        reviewer.try_to_stop("The cart holds nothing.").says("Give your whole review again");
        "The cart holds nothing.\nVERDICT: changes"
    });
    agent.shell("gatewalk next").exits(1).says("asks for changes").says("The cart holds nothing.");
    agent.write(CART, "class Cart(val items: List<String>)\n").exits(0);
    agent.shell("gatewalk next").exits(0);
    agent.delegate("gw-reviewer", |_| APPROVE);
    agent.shell("gatewalk next").exits(0).says("is done: 1 file changed");
    agent.stop();
}

/// There, the background is the default.
#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn claude_may_stop_while_a_subagent_works() {
    let stage = Stage::new(Host::Claude);
    stage.approve(&[("Add the cart", CART)]);
    let mut agent = stage.prompt("Go on.");
    agent.write(CART, "class Draft\n").exits(0);
    agent.delegate_and_stop("gw-implementer", |implementer| {
        implementer.write(CART, "class Cart\n").exits(0);
        "Written."
    });
    agent.try_to_stop("Done!").refused("verify");
    agent.shell("gatewalk next").exits(0);
    agent.delegate_and_stop("gw-reviewer", |_| APPROVE);
    agent.shell("gatewalk next").exits(0).says("is done: 1 file changed");
    agent.stop();
}
