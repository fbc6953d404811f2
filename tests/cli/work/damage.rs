//! Crashes, damage, crowds and formats from the future.

use std::io::Write;

use super::world::*;

fn append(world: &World, file: &str, text: &str) {
    std::fs::OpenOptions::new().append(true).open(world.root.join(file)).unwrap().write_all(text.as_bytes()).unwrap();
}

fn implementing() -> World {
    let world = World::new();
    world.begin(&two_tasks());
    world
}

#[test]
fn half_a_line_from_a_killed_writer_costs_nothing() {
    let world = implementing();
    let logs = [world.state_file("log.jsonl"), ".gatewalk/state/log.jsonl".into()];
    for log in &logs {
        append(&world, log, &format!("{{\"v\":1,\"event\":\"noted\",\"text\":\"{}", "x".repeat(1000)));
    }
    world.finish_task("src/a.txt").exits(0);
    for log in &logs {
        assert!(world.read(log).lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
    }
}

#[test]
fn the_summary_and_progress_are_rebuilt_from_the_log() {
    let world = implementing();
    world.gatewalk(&["note", "kept"]).exits(0);
    let progress = world.document("progress");
    let before = world.read(&progress);
    std::fs::remove_file(world.root.join(&progress)).unwrap();
    world.put(".gatewalk/state/summary.json", "{broken");
    world.asks_to_write("src/b.txt").denied("scope gate");
    assert_eq!(world.read(&progress), before);
    world.put(&progress, &before.replace("| active |", "| done |"));
    assert_eq!(world.status()["task"], 1);
}

#[test]
fn on_damaged_state_reading_goes_on_and_writing_waits_for_repair() {
    let world = implementing();
    append(&world, &world.state_file("log.jsonl"), "not json\n");
    world.asks_to_write("src/a.txt").denied("gatewalk doctor");
    world.asks_to_run("git commit -m x").denied("git gate");
    world.asks_to_run("cat src/main.txt; ./gradlew tasks").silent();
    world.stop().tells_person("damaged");
    world.next().exits(1).says("gatewalk doctor");
    world.gatewalk(&["doctor", "--no-probes"]).exits(1).says("this line is damaged");
    world.gatewalk(&["repair"]).exits(0);
    world.finish_task("src/a.txt").exits(0);
}

#[test]
fn a_change_whose_log_was_emptied_is_closed_by_one_repair() {
    let world = implementing();
    world.put(&world.state_file("log.jsonl"), "");
    world.gatewalk(&["doctor", "--no-probes"]).exits(1).says("has lost its log");
    world.gatewalk(&["repair"]).exits(0).says("whose log is lost");
    world.in_phase("idle");
}

#[test]
fn a_broken_config_refuses_writes_and_names_its_line() {
    let world = implementing();
    world.put(".gatewalk/config.toml", "[gates]\nscope = 'maybe'\n");
    world.asks_to_write("src/a.txt").denied("config.toml:2: `maybe` is not one of enforce, warn, off");
    world.next().exits(1).says("config.toml:2");
}

#[test]
fn newer_formats_are_refused_and_left_alone() {
    let world = implementing();
    let log = world.state_file("log.jsonl");
    append(&world, &log, "{\"v\":3,\"event\":\"teleported\"}\n");
    let before = world.read(&log);
    world.next().exits(1).says("format version 3").says("upgrade Gatewalk");
    world.gatewalk(&["repair"]).exits(1);
    assert_eq!(world.read(&log), before);

    let world = World::new();
    world.put(".gatewalk/config.toml", "version = 2\nfuture = true\n");
    world.next().exits(1).says("format version 2");
}

#[test]
fn hooks_that_fire_at_once_lose_nothing() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt").replace("`src/a.txt`", "`src/**`"));
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let world = &world;
            scope.spawn(move || {
                (0..8).for_each(|file| world.edit(&format!("src/{writer}-{file}.txt"), "x"));
                world.gatewalk(&["note", &format!("from {writer}")]).exits(0);
            });
        }
    });
    assert_eq!(world.read(".gatewalk/state/log.jsonl").matches("\"event\":\"wrote\"").count(), 64);
    assert_eq!(world.read(&world.document("progress")).matches("- from ").count(), 8);
    world.finish_task("src/a.txt").exits(0).says("65 files changed");
}
