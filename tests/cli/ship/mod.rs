//! `gatewalk ship`, after runs with a shell script for an agent.

mod again;
mod branches;
mod campaigns;
mod content;
mod forges;
mod objections;
mod shards;

use serde_json::{Value, json};

use crate::common::{GATEWALK, Ran};
use crate::work::world::{World, task};

/// Does the task that [`plan`] gives it.
const HONEST: &str = "echo ok > src/$GATEWALK_TASK.txt";

/// Tasks that each write `src/N.txt`.
fn plan(tasks: u32) -> String {
    (1..=tasks).map(|id| task(id, &format!("src/{id}.txt"))).collect()
}

fn custom(id: u32, files: &str, verify: &str, more: &str) -> String {
    format!("### Task {id}: Step {id}\nFiles: {files}\nDone when: it passes\nVerify: `{verify}`\n{more}\n\n")
}

/// A project whose `main` is also in the bare remote `origin`.
fn project() -> World {
    with_remote(World::new())
}

fn with_remote(world: World) -> World {
    world.sandbox.git(&["init", "-q", "--bare", "../remote.git"]);
    world.sandbox.git(&["remote", "add", "origin", world.sandbox.base.join("remote.git").to_str().unwrap()]);
    world.sandbox.git(&["push", "-q", "origin", "main"]);
    world
}

fn agent(worker: &str) -> String {
    format!(
        "cat >/dev/null; case $GATEWALK_ROLE in reviewer) echo 'VERDICT: approve';; small|medium|large) {worker};; esac"
    )
}

fn run(world: &World, worker: &str, args: &[&str]) -> Ran {
    world.gatewalk(&[&["run", "--attempts", "1", "--agent-command", &agent(worker)], args].concat())
}

/// A project with so many finished tasks of [`plan`].
fn finished(tasks: u32) -> World {
    let world = project();
    world.plan(&plan(tasks));
    run(&world, HONEST, &[]).exits(0);
    world
}

fn ship(world: &World, args: &[&str]) -> Ran {
    world.gatewalk(&[&["ship", "--yes"], args].concat())
}

#[track_caller]
fn shipped(world: &World, args: &[&str], exit: i32) -> Value {
    ship(world, &[args, &["--json"]].concat()).exits(exit).json()
}

/// The state and the tasks of each branch.
fn overview(outcome: &Value) -> Value {
    outcome["branches"].as_array().unwrap().iter().map(|branch| json!([branch["state"], branch["tasks"]])).collect()
}

fn name(outcome: &Value, at: usize) -> &str {
    outcome["branches"][at]["name"].as_str().unwrap()
}

fn remote(world: &World, args: &[&str]) -> String {
    world.sandbox.git(&[&["--git-dir=../remote.git"], args].concat())
}

/// The branches in `git_dir`, but for `main`, each with its commit.
fn heads(world: &World, git_dir: &str) -> Vec<String> {
    let listed = world.sandbox.git(&[
        "--git-dir",
        git_dir,
        "for-each-ref",
        "--format=%(refname:short) %(objectname)",
        "refs/heads",
    ]);
    listed.lines().filter(|line| !line.starts_with("main ")).map(String::from).collect()
}

fn changes(world: &World, branch: &str) -> String {
    world.sandbox.git(&["diff", "--name-status", "--no-renames", &format!("{branch}^"), branch])
}

/// Another machine's checkout, with Gatewalk installed and no change.
struct Machine<'a> {
    world: &'a World,
    root: std::path::PathBuf,
}

impl<'a> Machine<'a> {
    fn new(world: &'a World, name: &str) -> Self {
        let top = world.sandbox.base.join(name);
        world.sandbox.git(&["clone", "-q", "--single-branch", "--no-local", "../remote.git", top.to_str().unwrap()]);
        let machine = Self { world, root: top.join(world.root.strip_prefix(&world.sandbox.repo).unwrap()) };
        machine.gatewalk(&["init", "--yes", "--host", "claude", "--verify", crate::work::world::BUILD]).exits(0);
        machine
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        let mut command = self.world.sandbox.command(GATEWALK);
        command.current_dir(&self.root).args(args);
        command
    }

    fn gatewalk(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }
}
