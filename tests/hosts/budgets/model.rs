//! How a sensible model does a job: on its own, and in each of Gatewalk's lanes.
//!
//! It looks first either way. With Gatewalk it takes only the steps that it was told of, and `gatewalk next` takes the
//! place of its own run of the tests. It joins a command to an edit only where that edit is a shell command.

use super::jobs::{Edit, Job};
use crate::common::Ran;
use crate::rig::{APPROVE, Agent, CHECK, Heard, SPEC, Stage, plan};

const QUICK: &str = "gatewalk quick 'as asked'";
const NEXT: &str = "gatewalk next";

#[track_caller]
fn look<'a>(stage: &'a Stage, job: &Job) -> Agent<'a> {
    let mut agent = stage.prompt(job.request);
    agent.shell("cat src/Shop.kt").exits(0);
    agent
}

#[track_caller]
fn make(agent: &mut Agent, edit: &Edit) {
    let mut attempt = || match edit {
        Edit::Write { file, content } => agent.write(file, content),
        Edit::Shell { command, .. } => agent.shell(command),
    };
    let heard = attempt();
    // The first file of a layer is answered with its example, and that request counts too.
    if heard.stdout.contains("Then write again.") { attempt() } else { heard }.exits(0);
}

pub fn on_its_own(stage: &Stage, job: &Job) {
    let mut agent = look(stage, job);
    if let [Edit::Shell { command, .. }] = job.edits[..] {
        agent.shell(&format!("{command} && {CHECK}")).exits(0);
    } else {
        job.edits.iter().for_each(|edit| make(&mut agent, edit));
        if job.needs_tests {
            assert!(agent.shell(CHECK).code.is_some(), "the tests did not run");
        }
    }
    agent.stop();
}

/// Returns Gatewalk's last message.
pub fn in_the_quick_lane(stage: &Stage, job: &Job) -> Ran {
    let mut agent = look(stage, job);
    agent.knows().says("`gatewalk quick WHY`, the edit, `gatewalk next`");
    let last = if let [Edit::Shell { command, .. }] = job.edits[..] {
        agent.shell(&format!("{QUICK} && {command} && {NEXT}"))
    } else {
        let opened = agent.shell(QUICK);
        if opened.code != Some(0) {
            opened.says("`gatewalk switch && gatewalk quick WHY`");
            agent.shell(&format!("gatewalk switch && {QUICK}")).exits(0);
        }
        job.edits.iter().for_each(|edit| make(&mut agent, edit));
        agent.shell(NEXT)
    };
    let last = last.exits(0).says("The quick fix is finished");
    agent.stop();
    last
}

pub fn as_a_short_change(stage: &Stage, job: &Job) {
    let mut agent = look(stage, job);
    let file = agent.shell("gatewalk new Cart --short").exits(0).path(".gatewalk/plans/");
    let document = tasks(job).replacen("# Cart\n", "# Cart\n## Problem\nPeople lose what they meant to buy.\n", 1);
    hand_in(&mut agent, &file, &document).says("say yes").lacks("/clear");
    agent.stop();
    build(stage.reply("Yes."), job);
}

pub fn as_a_full_change(stage: &Stage, job: &Job) {
    let mut agent = look(stage, job);
    let spec = agent.shell("gatewalk new Cart").exits(0).path(".gatewalk/specs/");
    let file = hand_in(&mut agent, &spec, SPEC).path(".gatewalk/plans/");
    hand_in(&mut agent, &file, &tasks(job)).says("/clear").says("say yes");
    agent.stop();
    // A new conversation stands for `/clear`, which a headless host does not have.
    build(stage.prompt("Yes."), job);
}

fn tasks(job: &Job) -> String {
    plan(&Vec::from_iter(job.edits.iter().map(|edit| ("Add a part", edit.file()))))
}

/// The model was told to fill in a document and then run `gatewalk next`, and has just been shown its skeleton.
#[track_caller]
fn hand_in(agent: &mut Agent, file: &str, document: &str) -> Ran {
    agent.shell(&format!("cat > {file} <<'EOF'\n{document}EOF\n{NEXT}")).exits(0)
}

/// Does each task that is handed out, and starts each reviewer that is named.
fn build(mut agent: Agent, job: &Job) {
    let mut told = agent.heard().says("is approved");
    for (edit, number) in job.edits.iter().zip(1..) {
        told = told.says(&format!("task {number}"));
        make(&mut agent, edit);
        if told.stdout.contains(&format!("do task {number} and task")) {
            continue;
        }
        told = agent.shell(NEXT).exits(0);
        while let Some(reviewer) = named_reviewer(&told) {
            agent.delegate(&reviewer, |_| APPROVE);
            told = agent.shell(NEXT).exits(0);
        }
    }
    told.says("Next: tell the person what was built and checked");
    agent.stop();
}

fn named_reviewer(told: &Ran) -> Option<String> {
    Some(told.stdout.split_once("Next: start the `")?.1.split_once('`')?.0.into())
}
