//! What is said of files that cannot be restored, of lost snapshots, and of commands that came through git.

use super::project::project;
use super::transcript::Transcript;
use crate::work::world::task;

#[test]
fn their_files() {
    let (world, said) = (project("generic"), Transcript::default());
    world.put("build/key.txt", "the person's\n");
    world.begin(&task(1, "src/a.txt").replace("Files: ", "Files: `.gitignore`, `build/**`, "));
    world.generate("heap.bin", &"x".repeat(17 << 20));
    said.command("A large file is to be restored", &world, "restore heap.bin");
    std::fs::remove_file(world.root.join("heap.bin")).unwrap();
    world.edit(".gitignore", "\n");
    said.command("A file that git had ignored is to be restored", &world, "restore build/key.txt");
    world.edit(".gitignore", "build/\n");
    world.stop();

    world.put("README.md", "The person's, and in no commit.\n");
    world.prompt("Go on");
    world.edit("src/a.txt", "ok\n");
    world.generate("README.md", "Read me.\n");
    std::fs::remove_dir_all(world.root.join(".gatewalk/state/objects")).unwrap();
    said.next("The snapshots are lost", &world);
    said.command("The person asks the doctor", &world, "doctor --no-probes");
    said.command("The person repairs it", &world, "repair");
    world.gatewalk(&["drop"]).exits(0);
    world.stop();

    said.command("No command is new", &world, "trust");
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['test -d src']\n");
    world.sandbox.git(&["add", "--force", ".gatewalk/config.toml"]);
    world.sandbox.commit_all("Somebody else's");
    world.open_lane();
    world.edit("src/b.txt", "ok\n");
    said.next("A check came through git", &world);
    said.hook("The turn ends before the person has seen it", world.claims_done());
    said.command("The person accepts it", &world, "trust");
    said.assert_snapshot("their_files", &world);
}
