//! A shell line is judged by the state that its own `gatewalk` commands will leave.

use super::world::*;

#[test]
fn a_quick_fix_is_one_call() {
    for host in ["claude", "codex"] {
        let world = World { host, ..World::new() };
        world.prompt("Fix the typo");
        let fixed = world.shell("gatewalk quick 'a typo' && sed -i s/5/five/ src/main.txt && gatewalk next");
        fixed.exits(0).says("Passed").says("The quick fix is finished.");
        world.stop().ends_well();
        assert_eq!(world.status()["verified"], true);
    }
}

#[test]
fn the_call_gets_no_more_than_the_lane_allows() {
    let world = World::new();
    world.prompt("Fix the typo");
    let heavy = format!("gatewalk quick x && cat > src/a.txt <<'EOF'\n{}EOF", lines("a", 81));
    for (line, why) in [
        (heavy.as_str(), "81 lines in 1 file"),
        ("gatewalk quick x && echo x > src/auth/token.txt", "sensitive code"),
        ("echo x > src/a.txt && gatewalk quick x", "no change is open"),
        ("gatewalk quick --help && echo x > src/a.txt", "no change is open"),
        ("gatewalk new Cart && echo x > src/a.txt", "spec gate"),
    ] {
        world.asks_to_run(line).denied(why);
    }
    world.in_phase("idle");
}

#[test]
fn a_hotfix_in_the_middle_of_a_change_is_one_call() {
    let world = World::new();
    world.begin(&two_tasks());
    world.edit("src/a.txt", &lines("a", 100));
    world.asks_to_run("gatewalk quick x && echo x > src/main.txt").denied("the quick lane is closed");
    world.asks_to_run("gatewalk switch && gatewalk quick x && echo x > src/b.txt").denied("the parked change");
    let fixed = world.shell("gatewalk switch && gatewalk quick crash && echo mended > src/main.txt && gatewalk next");
    fixed.exits(0).says("The quick fix is finished.").says("is still parked");
    world.stop().ends_well();
}

#[test]
fn widening_and_the_edit_are_one_call() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    world.asks_to_run("gatewalk widen src/c.txt --why src/d.txt && echo x > src/d.txt").denied("scope gate");
    world.shell("gatewalk widen src/c.txt --why 'a caller' && echo x > src/c.txt").exits(0);
    world.finish_task("src/a.txt").exits(0).says("is done: 2 files changed");
}
