//! Someone else's skill, as each host sees it.

use crate::common::Ran;
use crate::rig::{Host, Stage};

in_every_host!(an_added_skill_is_listed_and_its_script_runs);

fn an_added_skill_is_listed_and_its_script_runs(host: Host) {
    let stage = Stage::new(host);
    let source = stage.home.join("their skills/greet");
    stage
        .write(source.join("SKILL.md"), "---\nname: greet\ndescription: Use when: a guest arrives.\n---\nRun hello.\n");
    stage.write(source.join("hello"), "#!/bin/sh\necho Welcome\n");
    stage.person(&["skills", "add", source.to_str().unwrap(), "--yes"]).exits(0);
    let agent = stage.prompt("A guest is here.");
    agent.knows().says("a guest arrives");
    agent.stop();
    // A host asks the person before it runs a script, which it cannot do when it is headless.
    Ran::of(&mut stage.command(stage.repo.join(host.skills_folder()).join("greet/hello"))).exits(0).says("Welcome");
}
