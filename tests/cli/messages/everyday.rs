//! Light work: the lane's limits, short changes, bugs, plain words, and checks that were red before.

use serde_json::json;

use super::project::project;
use super::transcript::Transcript;
use crate::work::world::{APPROVE, SPEC, task, two_tasks};

const SHORT: &str = "# Cart\n## Problem\nIt is lost.\n";

fn numbered(count: usize) -> String {
    (0..count).map(|number| format!("ok {number}\n")).collect()
}

#[test]
fn lanes() {
    let (mut world, said) = (project("generic"), Transcript::default());
    world.prompt("Fix the typo");
    world.gatewalk(&["quick", "a typo"]).exits(0);
    said.next("The lane is untouched", &world);
    let large = json!({"file_path": world.root.join("src/a.txt"), "content": numbered(81)});
    said.hook("An edit would pass the limit", world.call("Write", large));

    said.command("A short change is opened", &world, "new Cart --short");
    said.next("Its document is still the skeleton", &world);
    let document = world.document("plan");
    world.put(&document, &format!("{SHORT}{}{}", two_tasks(), task(3, "src/c.txt")));
    said.next("It has three tasks", &world);
    world.put(&document, &format!("{SHORT}{}", two_tasks()));
    said.next("It passes", &world);
    world.stop().ends_well();
    said.hook("A conversation starts while it awaits approval", world.start("startup"));
    said.hook("The person agrees", world.prompt("Yes, go ahead"));
    world.edit("src/a.txt", "ok\n");
    said.next("The first task closes with no review of its own", &world);
    world.stop().ends_well();

    world.prompt("First fix the greeting");
    let hotfix = "gatewalk quick greeting && echo hello > src/main.txt";
    said.hook("A quick fix and its edit in one call, in the middle of a change", world.asks_to_run(hotfix));
    world.gatewalk(&["switch"]).exits(0);
    world.gatewalk(&["quick", "the greeting"]).exits(0);
    said.hook("A quick fix writes a file of the parked plan", world.asks_to_write("src/b.txt"));
    world.generate("src/b.txt", "x\n");
    said.next("A script has written that file", &world);
    world.gatewalk(&["restore", "src/b.txt"]).exits(0);
    world.edit("src/main.txt", "hello\n");
    said.next("The fix beside the parked change is finished", &world);
    world.stop().ends_well();
    said.hook("A conversation starts while the change is parked", world.start("startup"));
    world.prompt("Back to the cart");
    world.gatewalk(&["switch", "cart"]).exits(0);
    world.agent = Some("gw-implementer");
    said.hook("The implementer writes outside its task", world.asks_to_write("src/c.txt"));
    world.agent = None;
    world.edit("src/b.txt", "ok\n");
    said.next("The last task is checked", &world);
    world.review("gw-reviewer", "- Minor: `src/a.txt:1` is terse.\nVERDICT: approve");
    said.next("The one review has a minor finding", &world);
    world.stop();

    world.prompt("Fix the greeting");
    world.gatewalk(&["quick", "the greeting"]).exits(0);
    world.edit("src/main.txt", "good day\n");
    world.next().exits(0);
    world.stop();
    said.hook("The person wants the fix undone", world.prompt("Throw that away"));
    said.command("The fix is undone", &world, "restore src/main.txt");
    said.next("Nothing is left of the fix", &world);
    world.gatewalk(&["quick", "two files"]).exits(0);
    ["src/main.txt", "src/more.txt"].iter().for_each(|file| world.edit(file, "good evening\n"));
    world.next().exits(0);
    world.stop();
    world.prompt("Undo the second file");
    said.command("A part of a fix is undone", &world, "restore src/more.txt");
    world.next().exits(0);
    world.stop();
    world.prompt("Fix the typo in the manual");
    world.edit("manual.rst", "Typo\n");
    said.next("Docs that get the build", &world);
    let apart = json!({"subagent_type": "gw-implementer", "isolation": "worktree"});
    said.hook("An agent of Gatewalk's is started in a worktree of its own", world.call("Agent", apart));
    world.stop();

    world.put("src/main.txt", "BROKEN\n");
    said.command("A check fails with nothing open", &world, "verify");
    world.prompt("Fix it, and add a prototype");
    world.gatewalk(&["quick", "a prototype"]).exits(0);
    world.generate("src/main.txt", &numbered(200));
    world.gatewalk(&["pause", "Keep it?"]).exits(0);
    world.stop();
    world.prompt("Leave it, and fix the typo");
    said.command("An earlier turn has left too much in the lane", &world, "quick 'a typo'");
    world.stop();

    world.prompt("It crashes");
    said.command("A short bug is opened", &world, "new Crash --bug --short");
    world.edit("src/main.txt", "log\n");
    world.edit("src/a.txt", "log\n");
    said.hook("A turn ends with temporary edits", world.stop());
    world.gatewalk(&["pause", "What does it print?"]).exits(0);
    world.stop();
    world.put("src/a.txt", "the person's log\n");
    world.prompt("It prints null");
    said.command("The fix steps down to the quick lane", &world, "quick 'a null'");
    said.assert_snapshot("lanes", &world);
}

#[test]
fn approvals() {
    let (world, said) = (project("generic"), Transcript::default());
    world.prompt("Keep the cart");
    world.gatewalk(&["new", "Cart"]).exits(0);
    let (spec, plan) = (world.document("spec"), world.document("plan"));
    let designed = SPEC.replace("## External", "## Design\n`Cart.save` writes one file.\n## External");
    world.put(&spec, &designed);
    world.put(&plan, &two_tasks());
    said.next("A plan is handed over with the gist of its design", &world);
    world.stop();
    world.prompt("Why a file?");
    world.stop();
    said.hook("Assent comes a turn too late", world.prompt("ok, go ahead"));
    said.hook("The person wants no plan after all", world.prompt("Just do it, no plan"));
    world.stop();
    world.types("gw-approve", "");

    world.put(&spec, &designed.replace("It is kept.", "It is kept for a week."));
    world.put(&plan, &(task(1, "src/a.txt").replace("Files: `src/a.txt`", "Files: `src/**`") + &task(3, "src/c.txt")));
    said.next("The terms of the approved plan have changed", &world);
    world.put(&spec, &designed);
    world.put(&plan, &(task(2, "src/b.txt") + &task(1, "src/a.txt")));
    said.next("Its tasks have changed places", &world);
    world.put(&plan, &two_tasks().replace("Write it.", "Write it with care."));
    said.next("Only its steps were reworded", &world);

    world.edit("src/a.txt", &numbered(40));
    world.next().exits(0);
    world.review("gw-reviewer", "A file cannot be shared between devices.\nVERDICT: plan");
    said.next("The reviewer says that the plan is wrong", &world);
    world.put(&plan, &two_tasks().replace("Write it.", "Write it to a synced folder."));
    said.next("Its steps are corrected", &world);
    world.types("gw-approve", "");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0);
    world.stop();
    world.put("src/b.txt", "ok\n");
    world.prompt("I wrote the second file");
    said.command("A task needs no edit", &world, "next --unchanged 'the person wrote it'");
    said.assert_snapshot("approvals", &world);
}

#[test]
fn plain_words() {
    let (mut world, said) = (project("generic"), Transcript::default());
    said.hook("A prompt asks for a pull request", world.prompt("Looks good, open a PR"));
    said.hook("A prompt holds two commands", world.types("gw-quick", "fix the title and /gw-commit"));
    world.edit("src/main.txt", "x\n");
    said.next("The fix is finished in that turn", &world);
    world.prompt("Fix the title and the date, as two commits");
    world.asks_to_run("git commit -am title").silent();
    world.gatewalk(&["quick", "the date"]).exits(0);
    world.edit("src/main.txt", "y\n");
    said.next("The fix is finished after one of the commits", &world);
    world.edit("README.md", "Read on.\n");
    said.hook("Docs are edited after the checks", world.claims_done());
    said.hook("A commit waits for the checks", world.prompt("Commit it if the tests pass"));
    said.hook("The commit comes before them", world.asks_to_run("git commit -am done"));
    world.prompt("Commit it if Anna agrees");
    said.hook("The request was unclear", world.asks_to_run("git commit -am done"));
    let prompt = "Amend it, merge it into main and delete the branch";
    said.hook("A prompt asks for several kinds of git work", world.prompt(prompt));
    said.hook("The branch is not merged yet", world.asks_to_run("git push origin --delete cart"));
    said.hook("An order about git is in unknown words", world.prompt("Freshen my branch"));
    world.prompt("Squash the last two commits");
    said.hook("Words alone do not allow this kind", world.asks_to_run("git rebase -i HEAD~2"));
    world.prompt("Throw away my changes");
    said.hook("The request was to discard work", world.asks_to_run("git reset --hard"));
    said.hook("It may be the agent's own edit", world.asks_to_run("git restore src/main.txt"));
    world.prompt("Fix the title");
    said.hook("The agent wants to try its test without the fix", world.asks_to_run("git stash"));
    world.prompt("See how it does on master");
    said.hook("The same after unclear words", world.asks_to_run("git stash"));
    world.sandbox.commit_all("Title");
    world.put("src/main.txt", "ok, half done\n");
    world.prompt("Stash my edit, add a file, then pop the stash");
    world.shell("git stash -q").exits(0);
    world.gatewalk(&["quick", "a file"]).exits(0);
    world.edit("src/z.txt", "ok\n");
    world.next().exits(0);
    world.shell("git stash pop -q").exits(0);
    said.hook("A stash comes back after the checks", world.claims_done());
    world.host = "codex";
    world.prompt("Nice, I think we should commit");
    said.hook("An unclear request in a host with no dialog", world.asks_to_run("git commit -am done"));
    said.hook("The same in a host with no dialog", world.asks_to_run("git reset --hard"));
    said.hook("A rebase and a push", world.prompt("Rebase it on main and push"));
    said.hook("The push could lose commits", world.asks_to_run("git push --force"));
    world.claims_done();
    world.plan(&two_tasks());
    said.hook("An approval adds an order", world.prompt("Looks good, go. Add a changelog line too"));
    said.assert_snapshot("plain_words", &world);
}

#[test]
fn red_before() {
    let (world, said) = (project("generic"), Transcript::default());
    let runner = "sed 's/^/FAILED tests\\/test_cart.py::/' failing; echo \"$(grep -c . failing) failed, 4 passed in 0.01s\"; exit 1";
    world.put("runner", runner);
    world.put("failing", "test_clock\n");
    let check = |command: &str| world.put(".gatewalk/config.toml", &format!("[verify]\ncommands = [\"{command}\"]\n"));
    let fix = |why: &str, failing: &str| {
        world.prompt("Fix it");
        world.gatewalk(&["quick", why]).exits(0);
        world.edit("src/main.txt", &format!("{why}\n"));
        world.generate("failing", failing);
    };
    check("sh runner");
    fix("the total", "test_clock\ntest_total\n");
    said.next("A new failure stands beside an old one", &world);
    world.generate("failing", "test_clock\n");
    said.next("Only the old one is left", &world);
    said.hook("That turn ends", world.stop());
    fix("make test_clock pass", "test_clock\n");
    said.next("The fix names the test that still fails", &world);
    said.hook("The person waives the check", world.types("gw-waive", "verify it needs a newer clock"));
    world.next().exits(0);

    check("sh runner && echo packed");
    fix("the title", "test_clock\n");
    said.next("The old failure keeps the rest of the command from running", &world);
    world.stop();
    world.put("package.json", "{}\n");
    fix("a newer package", "test_clock\n");
    world.edit("package.json", "{\"name\": \"shop\"}\n");
    said.next("The base cannot be compared", &world);
    while world.stop().is_block() {}
    world.gatewalk(&["drop"]).exits(0);

    world.begin(&task(1, "src/a.txt"));
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    check("echo it does not build; exit 1");
    said.next("A final check was red before, and names no test", &world);
    check("sh runner");
    said.next("A change is finished with no new failures", &world);
    said.assert_snapshot("red_before", &world);
}
