//! One change from the idea to checked code, over three conversations.

use crate::rig::{APPROVE, CART, CHECK, Heard, Host, PRICE, SPEC, Stage, plan};

in_every_host!(from_idea_to_done);

fn from_idea_to_done(host: Host) {
    let stage = Stage::new(host);
    stage.let_host_commit();
    let head = stage.head();
    assert_eq!(stage.git(&["status", "--porcelain"]), "");

    let mut agent = stage.prompt("Add a cart.");
    agent.heard().says("Gatewalk checks each step here");
    for skill in ["gw-brainstorm", "gw-plan", "gw-implement", "gw-review", "gw-verify", "gw-debug"] {
        let text = stage.read(format!("{}/{skill}/SKILL.md", host.skills_folder()));
        let front: serde_yaml::Value = serde_yaml::from_str(text.split("---\n").nth(1).unwrap()).unwrap();
        let apostrophe = if host == Host::Copilot { "&apos;" } else { "'" };
        agent.knows().says(skill).says(&front["description"].as_str().unwrap().replace('\'', apostrophe));
    }
    agent.knows().lacks("gw-approve");

    agent.write(CART, "class Cart\n").refused("spec");
    let spec = agent.shell("gatewalk new Cart").exits(0).path(".gatewalk/specs/");
    agent.shell("gatewalk next").exits(1).says("The spec has");
    agent.shell(&format!("echo 'class Cart' > {CART}")).refused("spec");
    agent.write(spec, SPEC).exits(0);
    let plan_file = agent.shell("gatewalk next").exits(0).path(".gatewalk/plans/");
    agent.write(plan_file, &plan(&[("Add the cart", CART), ("Add the price", PRICE)])).exits(0);
    agent.shell("gatewalk next").exits(0).says(&format!("Verify: `{CHECK}`")).says(&host.typed("gw-approve"));

    agent.write(CART, "class Cart\n").refused("plan");
    agent.shell("gatewalk approve --yes").refused("self");
    agent.shell(&format!("{} '{}'", host.name(), host.typed("gw-approve"))).refused("self");
    agent.shell("gatewalk next").exits(1).says("not approved yet");
    agent.stop();
    assert_eq!(stage.status()["phase"], "approval");
    assert!(!stage.has(CART));

    let mut agent = stage.prompt(&host.typed("gw-approve"));
    agent.heard().says("is approved. Task 1 (Add the cart) has started.");
    // `copilot -p` expands no skill.
    if host != Host::Copilot {
        agent.heard().says("This text approves nothing by itself");
    }
    agent.heard().says("# Task 1 of 2: Add the cart").lacks("Do not continue");
    agent.write(CART, "class Cart\n").exits(0);
    assert_eq!(stage.read(CART), "class Cart\n");
    agent.shell("git add -A && git commit -m 'Add the cart'").refused("git");
    agent.shell("gatewalk next").exits(0).says("Task 1 is done").says("A later review covers it");
    agent.stop();

    let mut agent = stage.prompt("Go on.");
    agent.heard().says("at task 2 of 2 (Add the price)").says("Do not continue it unless the person asks");
    agent.write(PRICE, "class Price\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("start the `gw-reviewer-deep` subagent");
    agent.delegate("gw-reviewer-deep", |reviewer| {
        reviewer.heard().says("# Review of the whole change").says("+class Cart").says("+class Price");
        APPROVE
    });
    agent.shell("gatewalk next").exits(0).says("is done: 2 files changed");
    agent.stop();

    let status = stage.status();
    assert_eq!((&status["phase"], &status["verified"]), (&"done".into(), &true.into()));
    stage.person(&["report", "--check"]).exits(0);
    assert_eq!(stage.head(), head);
    assert_eq!(stage.git(&["status", "--porcelain"]), format!("?? {CART}\n?? {PRICE}\n"));
}
