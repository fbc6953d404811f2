//! Someone else's skill, as each host sees it.

use crate::rig::{Host, Stage};

in_every_host!(an_added_skill_is_listed_and_its_script_runs);

fn an_added_skill_is_listed_and_its_script_runs(host: Host) {
    let stage = Stage::new(host);
    let source = stage.home.join("their skills/greet");
    stage
        .write(source.join("SKILL.md"), "---\nname: greet\ndescription: Use when: a guest arrives.\n---\nRun hello.\n");
    stage.write(source.join("hello"), "#!/bin/sh\necho Welcome\n");
    stage.person(&["skills", "add", source.to_str().unwrap(), "--yes"]).exits(0);
    let mut agent = stage.prompt("A guest is here.");
    agent.knows().says("a guest arrives");
    agent.shell(&format!("{}/greet/hello", host.skills_folder().trim_end_matches('/'))).exits(0).says("Welcome");
    agent.stop();
}
