//! `next` after the last task: the final review, the second opinion and the final checks.

use serde_json::json;

use super::project::project;
use super::transcript::Transcript;
use crate::install::program;
use crate::work::world::{APPROVE, BUILD, CHANGES, SPEC, two_tasks};

#[test]
fn finishing() {
    let (world, said) = (project("generic"), Transcript::default());
    world.plan(&two_tasks());
    // The memory will not take this option when the change is finished.
    let secret = format!("- Rejected: the token ghp_{:036}, because it leaks\n## External", 7);
    world.put(&world.document("spec"), &SPEC.replace("## External", &secret));
    world.gatewalk(&["approve", "--yes"]).exits(0);
    world.prompt("Go on");
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.edit("src/b.txt", "ok\n");
    said.next("The last task closes", &world);
    said.hook("A write outside the plan's files", world.asks_to_write("src/c.txt"));
    world.edit("src/b.txt", "ok, one more thing\n");
    said.hook("A prompt arrives after an edit has voided the request", world.prompt("Go on"));
    world.next().exits(0);
    world.review("gw-reviewer-deep", CHANGES);

    world.configure("[review]\nsecond_opinion = 'codex'");
    let answer = |text: &str| {
        let message = json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}});
        world.put("../home/answer", &format!("{message}\n{}\n", json!({"type": "turn.completed"})));
    };
    program(&world.sandbox, "codex", "kill -9 $PPID");
    said.next("The job that asks for the second opinion dies", &world);
    program(&world.sandbox, "codex", "cat > ~/prompt; until test -e ~/go; do sleep 0.02; done; cat ~/answer");
    answer("Looks fine.");
    said.command("The second opinion outlasts the wait", &world, "next --wait 0");
    world.put("../home/go", "");
    said.next("It ends with no verdict", &world);
    answer("b.txt:1 races.\nVERDICT: changes");
    said.next("Both final reviews ask for changes", &world);
    said.command("The agent disputes them", &world, "next --unchanged 'neither holds'");
    world.review("gw-reviewer-deep", APPROVE);

    let final_check = |script: &str| {
        world.put("../home/check", script);
        world.put(".gatewalk/config.toml", &format!("[verify]\ncommands = ['{BUILD}', '. ~/check']\n"));
    };
    final_check("echo 'SDK location not found'; exit 1");
    said.next("The fix closes, and a final check cannot start", &world);
    said.hook("A conversation starts in that phase", world.start("clear"));
    final_check("test -e src/b.txt || exit 0; echo 'CartTest > keeps FAILED'; exit 1");
    said.next("A final check fails", &world);
    final_check("grep -q fixed src/b.txt");
    world.edit("src/b.txt", "ok, fixed\n");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['. ~/check', 'echo No tests found']\n");
    said.next("A final check runs no test", &world);
    world.types("gw-waive", "verify there are none yet");
    said.next("The change is finished", &world);
    said.hook("That turn ends", world.stop());
    said.next("The agent asks again", &world);
    said.assert_snapshot("finishing", &world);
}
