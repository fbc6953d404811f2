//! From a crash to its fix, and to the same crash in a later build.

use crate::rig::{APPROVE, CART, Heard, Host, Stage};

in_both_hosts!(a_crash_is_fixed_and_known_again);

fn a_crash_is_fixed_and_known_again(host: Host) {
    let stage = Stage::new(host);
    stage.write(CART, "package com.shop\nfun mean() = sum / count\n");
    stage.commit_all("Add the mean");
    // Each build gives the class and its method other names.
    let crash_of_build = |class: &str, method: &str| {
        let (trace, mapping) = (stage.home.join(format!("{class}.txt")), stage.home.join(format!("{class}.map")));
        stage
            .write(&trace, format!("java.lang.ArithmeticException: / by zero\n  at {class}.{method} (SourceFile:1)\n"));
        stage.write(&mapping, format!("com.shop.CartKt -> {class}:\n    1:1:int mean():2:2 -> {method}\n"));
        format!("'{}' --mapping '{}'", trace.display(), mapping.display())
    };
    let (first, later) = (crash_of_build("a.b", "a"), crash_of_build("c.d", "e"));

    let mut agent = stage.prompt("Fix this crash.");
    agent.shell(&format!("gatewalk new --short --crash {first}")).exits(0).says("fun mean() = sum / count");
    let document = format!(
        "# An empty cart\n## Problem\nIt crashes.\n## Root cause\n`count` is zero for an empty cart.\n\
         ## Task 1: Guard the mean\nFiles: `{CART}`\nVerify: `grep -q maxOf {CART}`\nReproduce: `grep -q maxOf {CART}`\n\
         Done when: an empty cart has a mean.\n"
    );
    agent.write(stage.status()["plan"].as_str().unwrap(), &document).exits(0);
    agent.shell("gatewalk next").exits(0);
    agent.stop();
    let mut agent = stage.reply("Yes");
    agent.write(CART, "package com.shop\nfun mean() = sum / maxOf(count, 1)\n").exits(0);
    agent.shell("gatewalk next").exits(0);
    agent.delegate("gw-reviewer", |_| APPROVE);
    agent.shell("gatewalk next").exits(0).says("is done").says("now remembers");
    agent.stop();
    stage.person(&["report"]).says("it fails without the change");

    let mut agent = stage.prompt("Here is another crash.");
    agent.knows().lacks("is zero for an empty cart");
    agent
        .shell(&format!("gatewalk crash {later}"))
        .exits(0)
        .says("met this crash before")
        .says("is zero for an empty cart");
    agent.stop();
}
