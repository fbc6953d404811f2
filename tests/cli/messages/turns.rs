//! What the hook says when a conversation or a subagent starts, and when a turn ends.

use super::project::project;
use super::transcript::Transcript;
use crate::common::Ran;
use crate::work::world::two_tasks;

#[test]
fn turns() {
    let (world, said) = (project("generic"), Transcript::default());
    said.hook("A conversation starts with nothing open", world.start("startup"));
    world.prompt("Run the generator");
    world.generate("src/made.txt", "x\n");
    said.hook("A script wrote a file with no change open", world.stop());
    world.gatewalk(&["restore", "src/made.txt"]).exits(0);
    world.stop().ends_well();

    world.begin(&two_tasks());
    world.gatewalk(&["note", "Files, not Room."]).exits(0);
    said.hook("A new conversation starts during a task", world.start("startup"));
    said.hook("A conversation is resumed during a task", world.start("resume"));
    said.hook("The context is cleared during a task", world.start("clear"));
    said.hook("The implementer starts", world.subagent_starts("gw-implementer"));
    said.hook("The investigator starts", world.subagent_starts("gw-investigator"));
    world.edit("src/a.txt", "ok\n");
    said.hook("A turn ends with unchecked edits", world.stop());
    world.stop();
    said.hook("It ends that way for the third time", world.stop());

    world.prompt("Go on");
    world.edit("src/a.txt", "ok, more\n");
    said.command("The agent pauses", &world, "pause 'Room or files?'");
    said.hook("The turn ends after the pause", world.stop());
    world.prompt("Go on");
    world.edit("src/a.txt", "ok, at last\n");
    world.gatewalk(&["switch"]).exits(0);
    said.hook("A turn ends with unchecked edits of a parked change", world.stop());
    world.gatewalk(&["switch", "cart"]).exits(0);
    world.gatewalk(&["verify"]).exits(0);
    world.stop().ends_well();

    for (branch, text) in [(&["switch", "-qc", "other"][..], "theirs\n"), (&["switch", "-q", "main"], "ours\n")] {
        world.sandbox.git(branch);
        world.put("src/main.txt", text);
        world.sandbox.git(&["commit", "-qam", text]);
    }
    Ran::of(world.sandbox.command("git").args(["merge", "other"])).exits(1);
    world.prompt("git pull");
    said.next("A merge that was asked for is under way", &world);
    world.prompt("Resolve this");
    said.next("A merge is under way", &world);
    world.edit("src/main.txt", "both\n");
    said.hook("A turn ends after it resolved conflicts", world.stop());

    world.sandbox.git(&["merge", "--abort"]);
    said.hook("The person waives the checks", world.types("gw-waive", "verify the server is down"));
    world.edit("src/a.txt", "ok, with files\n");
    said.hook("A turn ends after its checks were waived", world.stop());
    said.assert_snapshot("turns", &world);
}
