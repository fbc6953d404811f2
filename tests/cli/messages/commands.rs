//! The answers and the refusals of the agent's one-step commands, and of the person's.

use super::project::project;
use super::transcript::Transcript;
use crate::install::program;
use crate::work::world::{task, two_tasks};

#[test]
fn agent_commands() {
    let (world, said) = (project("generic"), Transcript::default());
    world.prompt("Keep the cart");
    said.command("Widening with nothing open", &world, "widen src/a.txt --why needed");
    said.command("Dropping with nothing open", &world, "drop");
    said.command("Resuming where there is no change", &world, "switch cart");
    world.gatewalk(&["quick", "nothing"]).exits(0);
    said.command("An untouched lane is dropped", &world, "drop");
    world.gatewalk(&["quick", "a typo"]).exits(0);
    world.edit("src/early.txt", "x\n");
    said.command("The lane is dropped", &world, "drop");
    said.command("A change takes over loose edits", &world, "new Basket");
    said.command("A second change", &world, "new Other");
    said.command("The lane while a change is active", &world, "quick 'a typo'");
    world.prompt("Leave that");
    said.command("The change is parked", &world, "switch");
    said.next("Only a parked change is left", &world);
    let parked = world.status()["parked"][0].as_str().unwrap().to_owned();
    said.command("A name with a typo", &world, &format!("switch {parked}s"));
    said.command("A name like no other", &world, "switch something-else-altogether-different");
    world.prompt("Fix a typo first");
    world.gatewalk(&["quick", "a typo"]).exits(0);
    world.edit("src/early.txt", "y\n");
    said.command("Resuming during a quick fix", &world, "switch basket");
    world.next().exits(0);
    said.command("A parked change is dropped", &world, "drop basket");
    world.stop();

    // A change of the same title from an earlier day is its folder under another date.
    for date in ["2020-01-01", "2020-01-02"] {
        world.gatewalk(&["new", "Twin"]).exits(0);
        let folder = world.root.join(world.state_file(""));
        world.gatewalk(&["switch"]).exits(0);
        std::fs::rename(&folder, folder.with_file_name(format!("{date}-twin"))).unwrap();
    }
    said.command("A name that two changes have", &world, "switch twin");

    world.begin(&two_tasks());
    said.command("A note", &world, "note 'Files, not Room.'");
    said.command("Widening", &world, "widen README.md --why 'it names the file'");
    said.command("Widening to sensitive code", &world, "widen src/auth --why 'it holds the user'");
    said.command("Widening to a path outside the project", &world, "widen ../other --why needed");
    said.command("Restoring a file that has not changed", &world, "restore README.md");
    world.edit("README.md", "Changed.\n");
    said.command("Restoring", &world, "restore README.md");
    world.edit("README.md", "Staged.\n");
    world.sandbox.git(&["add", "README.md"]);
    said.command("Restoring a file that is staged", &world, "restore README.md");
    world.asks_to_run("python3 vendor.py").silent();
    world.sandbox.git(&["clone", "-q", ".", "vendor"]);
    said.command("Restoring a nested repository", &world, "restore vendor");
    world.edit("src/a.txt", "the agent's\n");
    world.gatewalk(&["pause", "Like this?"]).exits(0);
    world.stop();
    world.put("src/a.txt", "the person's\n");
    world.prompt("Like that");
    said.command("Restoring lines that the person has edited too", &world, "restore src/a.txt");
    said.assert_snapshot("agent_commands", &world);
}

#[test]
fn person_commands() {
    let (world, said) = (project("generic"), Transcript::default());
    said.command_with(
        "The person's command in an agent's shell",
        &world,
        "approve",
        &[("CLAUDE_CODE_SESSION_ID", "one")],
    );
    said.hook("/gw-approve with nothing open", world.types("gw-approve", ""));
    said.command("The same in a terminal", &world, "approve");
    said.hook("A command in the middle of a prompt", world.prompt("Fine, /gw-approve it"));
    said.hook("/gw-commit", world.types("gw-commit", ""));
    said.hook("/gw-quick", world.types("gw-quick", ""));
    said.hook("Another conversation starts meanwhile", world.start("startup"));
    said.command("The agent opens the lane in that turn", &world, "quick 'a rename'");
    world.stop();
    for (situation, words) in [
        ("/gw-waive with a word that is no gate", "everything please"),
        ("/gw-waive with no reason", "review"),
        ("/gw-waive for the git gate", "git please"),
        ("/gw-waive for another gate that cannot be waived", "roles please"),
        ("/gw-waive", "review the reviewer is wrong"),
    ] {
        said.hook(situation, world.types("gw-waive", words));
    }

    world.plan(&two_tasks());
    let plan = world.document("plan");
    world.put(&plan, "Just do it.\n");
    said.hook("/gw-approve after the plan was broken", world.types("gw-approve", ""));
    world.put(&plan, &task(1, "src/a.txt"));
    said.hook("/gw-approve after the plan was edited", world.types("gw-approve", ""));
    said.hook("A prompt arrives while the plan awaits approval", world.prompt("Is it safe?"));
    said.command("Widening before the approval", &world, "widen README.md --why needed");
    said.hook("/gw-approve", world.types("gw-approve", ""));
    world.put(&plan, &two_tasks());
    said.command("`approve` after the plan was edited", &world, "approve");
    // `approve` runs git between showing the plan and approving it, which is when this stand-in edits the plan.
    let git = world.sandbox.bin.join("git");
    std::fs::rename(&git, world.sandbox.home.join("git")).unwrap();
    program(
        &world.sandbox,
        "git",
        &format!("echo 'Verify: `make`' >> '{}'; exec ~/git \"$@\"", world.root.join(&plan).display()),
    );
    said.command("The plan is edited while `approve` runs", &world, "approve --yes");
    std::fs::rename(world.sandbox.home.join("git"), git).unwrap();
    said.command("The person approves in a terminal", &world, "approve --yes");

    let run_lock = std::fs::File::create(world.root.join(".gatewalk/state/run.lock")).unwrap();
    run_lock.lock().unwrap();
    said.hook("/gw-quick beside a run", world.types("gw-quick", "a rename"));
    drop(run_lock);
    said.command("The person allows git", &world, "allow git");
    said.command("The person allows a quick fix", &world, "allow quick");
    said.command("The person turns the gates off", &world, "off");
    said.command("The person turns them on again", &world, "on");
    said.assert_snapshot("person_commands", &world);
}
