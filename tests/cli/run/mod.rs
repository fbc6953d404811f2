//! `gatewalk run`, with shell scripts for agents.

mod attempts;
mod jobs;
mod lists;
mod models;
mod one_judge;
mod survival;

use serde_json::Value;

use crate::common::Ran;
use crate::work::world::{World, task};

pub const AGENT: &str = "sh ~/agent.sh";

/// Does the task that [`plan`] gives it.
pub const HONEST: &str = "echo ok > src/$GATEWALK_TASK.txt";

/// Tasks that each write `src/N.txt`.
pub fn plan(tasks: u32) -> String {
    (1..=tasks).map(|id| task(id, &format!("src/{id}.txt"))).collect()
}

/// `worker` is the script of the three workers, and `others` holds `case` arms for the other roles.
/// Each call is a line of `~/calls`, `$N` counts a role's calls for a task, and `~/prompt-N` is the Nth prompt.
pub fn script(world: &World, worker: &str, others: &str) {
    let text = format!(
        "echo $GATEWALK_ROLE $GATEWALK_TASK >> ~/calls\ncat > ~/prompt-$(wc -l < ~/calls)\n\
         case $GATEWALK_ROLE in small|medium|large) who='(small|medium|large)';; *) who=$GATEWALK_ROLE;; esac\n\
         N=$(grep -cE \"^$who ?$GATEWALK_TASK$\" ~/calls)\n\
         case $GATEWALK_ROLE in\n{others}\nsmall|medium|large) {worker}\n;;\nreviewer) echo 'VERDICT: approve';;\nsupervisor) echo 'Try harder.';;\nesac\n"
    );
    world.put("../home/agent.sh", &text);
}

/// A project whose plan awaits approval.
pub fn planned(plan: &str, worker: &str, others: &str) -> World {
    let world = World::new();
    world.plan(plan);
    script(&world, worker, others);
    world
}

pub fn run(world: &World, args: &[&str]) -> Ran {
    world.gatewalk(&[&["run", "--agent-command", AGENT], args].concat())
}

fn calls(world: &World) -> String {
    world.read("../home/calls").lines().collect::<Vec<_>>().join(", ")
}

fn prompt(world: &World, number: usize) -> String {
    world.read(&format!("../home/prompt-{number}"))
}

fn states(world: &World) -> Vec<Value> {
    world.status()["tasks"].as_array().unwrap().iter().map(|task| task["state"].clone()).collect()
}

pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let came_true = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        holds()
    });
    assert!(came_true, "{what}");
}
