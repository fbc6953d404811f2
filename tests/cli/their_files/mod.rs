//! Nothing of the person's is lost, blamed on the agent or run unseen.

mod authorship;
mod commands;
mod keeping;
mod property;
mod snapshots;

use crate::common::Ran;
use crate::work::world::World;

/// The person runs a line in their own terminal.
#[track_caller]
fn sh(world: &World, line: &str) -> String {
    Ran::of(world.sandbox.command("sh").current_dir(&world.root).args(["-ec", line])).exits(0).stdout
}

/// Has git keep lines that start with `OUT` out of `*.nb` files, as a notebook's filter does.
fn strip_outputs(world: &World) {
    sh(world, "git config filter.nb.clean 'sed /^OUT/d'; git config filter.nb.smudge cat");
    world.put(".git/info/attributes", "*.nb filter=nb\n");
}

/// The commands that `text` names for bringing something back.
fn ways_back(text: &str) -> Vec<&str> {
    text.split('`').filter(|code| code.starts_with("git apply ") || code.starts_with("cp ")).collect()
}

/// The files of the current task's review package.
fn reviewed_files(world: &World) -> Vec<String> {
    world.next().exits(0).says("`gw-reviewer");
    let package = world.read(&world.state_file("task-1-review.md"));
    package.lines().filter_map(|line| Some(line.strip_prefix("diff --git ")?.rsplit_once(" b/")?.1.into())).collect()
}
