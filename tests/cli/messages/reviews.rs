//! Asking for a task's review, the verdicts that do not count, and what follows `changes`.

use serde_json::json;

use super::project::project;
use super::transcript::Transcript;
use crate::work::world::{APPROVE, CHANGES, task};

#[test]
fn reviews() {
    let (world, said) = (project("generic"), Transcript::default());
    world.configure("[review]\nevery_task = true");
    let mechanical = task(1, "src/a.txt").replace("Done when", "Kind: mechanical\nDone when");
    world.begin(&(mechanical + &task(2, "src/b.txt") + &task(3, "src/c.txt")));
    world.edit("src/a.txt", &"ok\n".repeat(401));
    said.next("A large diff", &world);
    world.edit("src/a.txt", "ok\n");
    said.next("A mechanical task", &world);
    world.review("gw-reviewer-light", APPROVE);
    said.hook("A prompt arrives after the approval", world.prompt("Go on"));
    said.next("The task closes", &world);

    world.edit("src/b.txt", "ok\n");
    said.hook("A reviewer starts before `next` has asked for one", world.subagent_starts("gw-reviewer"));
    world.subagent_stops("gw-reviewer", APPROVE);
    said.next("That reviewer has approved", &world);
    said.hook("A prompt arrives while the review is awaited", world.prompt("Go on"));
    world.review("gw-reviewer-light", APPROVE);
    said.next("Too light a reviewer has approved", &world);
    said.hook("The right reviewer starts", world.subagent_starts("gw-reviewer"));
    world.edit("src/b.txt", "ok, changed\n");
    world.next().exits(0);
    world.subagent_stops("gw-reviewer", APPROVE);
    said.next("The files changed under it", &world);
    said.hook("A reviewer ends with no verdict", world.subagent_stops("gw-reviewer", "Looks fine."));
    let again = json!({"agent_id": "a", "agent_type": "gw-reviewer", "stop_hook_active": true});
    world.hook("SubagentStop", again);
    said.next("It has done so twice", &world);

    world.review("gw-reviewer", CHANGES);
    said.hook("A prompt arrives after `changes`", world.prompt("Go on"));
    said.next("The reviewer asks for changes", &world);
    world.review("gw-reviewer", CHANGES);
    world.review("gw-reviewer", CHANGES);
    said.next("It has done so three times", &world);
    said.hook("A write to the blocked task's file", world.asks_to_write("src/b.txt"));
    said.command("The agent resumes before the person has answered", &world, "switch cart");
    world.prompt("Try once more");
    said.command("It resumes after the answer", &world, "switch cart");
    said.assert_snapshot("reviews", &world);
}
