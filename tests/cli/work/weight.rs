//! The quick lane goes by weight, and refuses an edit before it lands.

use serde_json::json;

use super::world::*;

const TOO_HEAVY: &str = "this edit is not made, as it would be more than a quick fix";

/// A way to put a text in place of the line `5` of `src/main.txt`, or into a new file.
type Tool = fn(&World, &str) -> Answer;

const TOOLS: [(&str, &str, Tool); 4] = [
    ("claude", "Write", |world, text| asks_to_put(world, "src/new.txt", text)),
    ("claude", "Edit", |world, text| {
        let (file, new) = (world.root.join("src/main.txt"), format!("5\n{text}"));
        world.call("Edit", json!({"file_path": file, "old_string": "5\n", "new_string": new}))
    }),
    ("codex", "apply_patch", |world, text| {
        let added: String = text.lines().map(|line| format!("+{line}\n")).collect();
        let patch = format!("*** Begin Patch\n*** Update File: src/main.txt\n@@\n 5\n{added} 6\n*** End Patch\n");
        world.call("apply_patch", json!({"command": patch}))
    }),
    ("codex", "a heredoc", |world, text| world.asks_to_run(&format!("cat >> src/main.txt <<'EOF'\n{text}EOF"))),
];

fn asks_to_put(world: &World, path: &str, text: &str) -> Answer {
    world.call("Write", json!({"file_path": world.root.join(path), "content": text}))
}

/// Unlike [`World::edit`], this shows the hook what is written.
#[track_caller]
fn write(world: &World, path: &str, text: &str) {
    asks_to_put(world, path, text).silent();
    world.put(path, text);
}

/// An open lane in a project that has these files.
fn lane(files: &[(&str, &str)]) -> World {
    let world = World::uncommitted("", "generic");
    files.iter().for_each(|(path, text)| world.put(path, text));
    world.sandbox.commit_all("Start");
    world.open_lane();
    world
}

#[test]
fn every_tool_is_refused_one_line_past_the_limit() {
    for (host, name, tool) in TOOLS {
        let world = World { host, ..World::new() };
        world.open_lane();
        let refused = tool(&world, &lines("a", 81));
        let persons_way = if host == "codex" { "`$gw-quick JOB`" } else { "`/gw-quick JOB`" };
        for text in [TOO_HEAVY, "81 lines in 1 file", "`gatewalk new TITLE --short`", persons_way] {
            assert!(refused.denial().is_some_and(|why| why.contains(text)), "{name}: {text:?} in {refused:?}");
        }
        assert!(tool(&world, &lines("a", 80)).0.is_null(), "{name}");
    }
}

#[test]
fn every_tool_is_refused_a_sensitive_api() {
    for (host, name, tool) in TOOLS {
        let world = World { host, ..World::new() };
        world.open_lane();
        let refused = tool(&world, "val c = Cipher.getInstance(\"DES\")\n");
        assert!(refused.denial().is_some_and(|why| why.contains("sensitive API `Cipher`")), "{name}: {refused:?}");
    }
}

#[test]
fn small_edits_add_up_in_lines_and_in_files() {
    for (files, each, weight) in [(4, 20, "81 lines in 5 files"), (5, 1, "6 lines in 6 files")] {
        let world = lane(&[]);
        for number in 0..files {
            write(&world, &format!("src/{number}.txt"), &lines(&number.to_string(), each));
        }
        asks_to_put(&world, "src/last.txt", "one more\n").denied(weight);
        world.next().exits(0).says("The quick fix is finished.");
    }
}

#[test]
fn writing_the_same_lines_again_adds_nothing() {
    let world = lane(&[]);
    for name in ["a", "b", "c"] {
        write(&world, "src/a.txt", &lines(name, 60));
    }
    world.next().exits(0).says("The quick fix is finished.");
}

#[test]
fn the_limits_are_the_configs() {
    let world = World::configured("[quick]\nmax_lines = 3");
    world.open_lane();
    asks_to_put(&world, "src/a.txt", &lines("a", 4)).denied("the limit is 3 lines in 5 files");
}

#[test]
fn docs_tests_lock_files_generated_and_ignored_files_weigh_nothing() {
    let world = lane(&[]);
    for path in ["README.md", "tests/cart_test.py", "yarn.lock", "src/generated/api.txt", "build/out.txt"] {
        write(&world, path, &lines(path, 200));
    }
    write(&world, "src/model.txt", &format!("// @generated\n{}", lines("model", 200)));
    write(&world, "src/a.txt", &lines("a", 80));
    world.next().exits(0).says("The quick fix is finished.");
}

#[test]
fn removing_tests_weighs() {
    let world = lane(&[("tests/cart_test.py", &lines("test", 100))]);
    world.asks_to_run("rm tests/cart_test.py").denied("100 lines in 1 file");
}

#[test]
fn a_renaming_across_many_files_weighs_nothing() {
    let paths: Vec<_> = (0..7).map(|number| format!("src/use{number}.py")).collect();
    let code = |path: &str, class: &str| lines(path, 15).replace("ok ", &format!("{class}.add(")).replace('\n', ")\n");
    let old: Vec<_> = paths.iter().map(|path| code(path, "Cart")).collect();
    let world = lane(&Vec::from_iter(paths.iter().zip(&old).map(|(path, text)| (path.as_str(), text.as_str()))));
    paths.iter().for_each(|path| write(&world, path, &code(path, "Basket")));
    world.next().exits(0).says("The quick fix is finished.");
}

#[test]
fn a_move_may_write_its_new_place_first_but_a_mere_copy_is_refused_at_next() {
    let moved = lines("moved", 150);
    let world = lane(&[("src/old.txt", &format!("stays\n{moved}"))]);
    write(&world, "src/new.txt", &moved);
    world.next().exits(1).says("this is more than a quick fix").says("150 lines in 1 file");
    write(&world, "src/old.txt", "stays\n");
    world.next().exits(0).says("The quick fix is finished.");
}

#[test]
fn work_that_has_outgrown_the_lane_may_shrink_and_may_not_grow() {
    let world = lane(&[]);
    world.generate("src/a.txt", &lines("a", 200));
    world.next().exits(1).says("200 lines in 1 file");
    asks_to_put(&world, "src/a.txt", &lines("a", 300)).denied(TOO_HEAVY);
    write(&world, "src/a.txt", &lines("a", 120));
    write(&world, "src/a.txt", &lines("a", 80));
    world.next().exits(0).says("The quick fix is finished.");
}
