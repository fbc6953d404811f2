//! Repositories with several apps, each with checks of its own.

use serde_json::json;

use crate::common::Sandbox;
use crate::work::world::{World, task};

const CONFIG: &str = ".gatewalk/config.toml";

#[test]
fn init_gives_each_app_its_checks_and_names_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("apps/api/go.mod", "");
    sandbox.write("apps/my web/package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    let told = sandbox.gatewalk(&["init", "--yes", "--host", "claude", "--json"]).exits(0).json();
    let expected = ["cd apps/api && go build ./...", "cd apps/api && go test ./...", "cd 'apps/my web' && npm test"];
    assert_eq!((&told["verify"], &told["plugins_turned_off"]), (&json!(expected), &json!(["superpowers"])));
    assert!(sandbox.read(CONFIG).contains(r#"folders = ["apps/api", "apps/my web"]"#), "{}", sandbox.read(CONFIG));
    let told = sandbox.gatewalk(&["init", "--verify", "make test", "--json"]).exits(0).json();
    assert_eq!((&told["verify"], &told["plugins_turned_off"]), (&json!(["make test"]), &json!([])));
    sandbox.write(CONFIG, "[verify]\nfolders = ['apps/wbe']\n");
    sandbox.gatewalk(&["doctor", "--no-probes"]).exits(1).says("`apps/wbe` in verify.folders does not exist");
    sandbox.write(CONFIG, "[verify]\nfolders = ['../x']\n");
    sandbox.gatewalk(&["update"]).exits(1).says("`../x` in verify.folders is no folder");
}

fn with_two_apps() -> World {
    let world = World::new();
    ["api", "web"].iter().for_each(|app| world.put(&format!("src/{app}/a.txt"), "ok\n"));
    world.put(
        CONFIG,
        "[verify]\ncommands = ['cd src/api && grep -q ok a.txt', 'cd ./src/web/ && grep -q ok a.txt']\nfolders = ['src/api', 'src/web/']\n"
    );
    world.gatewalk(&["trust", "--yes"]).exits(0);
    world.sandbox.commit_all("Apps");
    world
}

#[test]
fn only_the_checks_of_the_touched_folders_run_and_a_shared_file_runs_all() {
    let world = with_two_apps();
    world.open_lane();
    world.edit("src/api/a.txt", "ok, still\n");
    let ran = world.next().exits(0).says("Passed `cd src/api");
    assert!(!ran.stdout.contains("src/web"), "{}", ran.stdout);
    world.stop().tells_person("the checks passed on the files as they are now");
    world.open_lane();
    world.edit("src/web/a.txt", "wrong\n");
    world.next().exits(1).says("cd ./src/web");
    world.edit("src/web/a.txt", "ok again\n");
    world.edit("src/main.txt", "shared\n");
    world.next().exits(0).says("Passed `cd src/api").says("Passed `cd ./src/web");
}

#[test]
fn the_evidence_of_a_change_holds_without_the_checks_of_other_apps() {
    let world = with_two_apps();
    world.begin(&task(1, "src/api/b.txt"));
    let ran = world.finish_task("src/api/b.txt").exits(0).says("is done");
    assert!(!ran.stdout.contains("src/web"), "{}", ran.stdout);
    world.gatewalk(&["report", "--check"]).exits(0).says("cd src/api");
}

#[test]
fn a_javascript_test_is_told_that_it_runs_in_ci_and_other_checks_are_not() {
    let world = World::new();
    world.put(CONFIG, "[verify]\ncommands = ['test -z \"$CI\"', 'npm() { test -n \"$CI\"; }; npm test']\n");
    world.gatewalk(&["trust", "--yes"]).exits(0);
    world.gatewalk(&["verify"]).exits(0);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", r#"{"scripts": {"test": "jest",}}"#);
    sandbox.write(".github/workflows/ci.yml", "jobs: [");
    let told = sandbox.gatewalk(&["init", "--yes"]).exits(0).says("from package.json: trailing comma at line 1");
    told.says("from .github/workflows/ci.yml: ");
}
